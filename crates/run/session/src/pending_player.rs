//! A player who is joining another game, while the one on the screen goes on.

use std::time::Duration;

use gaggle_client::Client;
use gaggle_present::SessionError;
use gaggle_project::Diagnostics;
use gaggle_protocol::Identity;
use gaggle_rooms::LOCKED;
use gaggle_runtime::Game;

use crate::ClientTransport;

/// Once they have joined, pass them to [`crate::LocalPlayers::switch_to`].
pub struct PendingPlayer {
    pub(crate) game: Game,
    pub client: Client,
    pub(crate) transport: Box<dyn ClientTransport>,
}

impl PendingPlayer {
    pub fn new(
        game: Game,
        identity: Identity,
        transport: impl ClientTransport + 'static,
    ) -> Result<Self, Diagnostics> {
        Ok(Self { client: game.client(identity)?, game, transport: Box::new(transport) })
    }

    /// Exchanges packets, and returns whether the player has joined.
    pub fn advance(&mut self, now: Duration) -> Result<bool, SessionError> {
        self.transport.exchange(&mut self.client, now, &[]);
        match self.client.ended() {
            Some(reason) => {
                Err(SessionError::new(if reason == LOCKED { "locked" } else { "refused" }, reason))
            }
            None if *self.client.status() == gaggle_client::Status::Outdated => {
                Err(SessionError::new("version", "the host has just changed the game; join again"))
            }
            None => Ok(self.client.is_playing()),
        }
    }
}
