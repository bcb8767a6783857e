//! What a manager gives a room: everything that it starts from, and the commands that follow.

use std::sync::Arc;

use gaggle_protocol::Queue;
use gaggle_saves::SaveParts;
use gaggle_server::{PlayerTicket, Server};

use super::backup::RoomBackup;
use super::status::RoomStatus;
use crate::backup::RestoredRoom;
use crate::exchange::Notice;
use crate::join_attempt::JoinAttempt;
use crate::services::Services;
use crate::version::GameVersion;

/// A room that is leased and has not started. A Luau VM cannot move between threads, but this can.
pub struct RoomConfig<C> {
    pub status: Arc<RoomStatus>,
    /// The room's save.
    pub parts: SaveParts,
    /// How many rooms the manager has opened before this one.
    pub number: u64,
    pub(crate) services: Arc<Services>,
    pub(crate) version: Arc<GameVersion>,
    pub(crate) closes_when_idle: bool,
    pub(crate) commands: Queue<RoomCommand<C>>,
    /// Where the room puts those whom it cannot take, for the manager to route again.
    pub(crate) turned_away: Queue<Box<JoinAttempt<C>>>,
    /// Where the room puts its answers to [`RoomCommand::Backup`].
    pub(crate) backups: Queue<(u64, Option<RoomBackup>)>,
    pub(crate) restored: Option<RestoredRoom>,
}

impl<C> RoomConfig<C> {
    /// Whether the room goes on from a backup. It then has no `parts`, and does not start its scene.
    pub fn is_restored(&self) -> bool {
        self.restored.is_some()
    }

    /// Has a server that has not started take the room's save, or its backup. An error names what does not fit the game.
    pub fn load(&self, server: &mut Server) -> Result<(), String> {
        let name = &self.status.name;
        if let Some(restored) = &self.restored {
            server.restore_backup(name, &restored.parts)?;
            // A room that was stalled may still have a player who has moved on.
            for id in Vec::from_iter(server.player_ids().cloned()) {
                if restored.players.leased.iter().all(|(leased, _)| *leased != id) {
                    server.evict(&id);
                }
            }
        }
        server.open(name, self.parts.clone())
    }
}

pub(crate) enum RoomCommand<C> {
    Admit(NewPlayer<C>),
    Notice(Notice),
    /// `apply` is [`Server::reload`]. It is passed here so that a browser, whose rooms never reload, does not download it.
    Reload {
        version: Arc<GameVersion>,
        apply: fn(&mut Server, Server),
    },
    /// Clients know the version that is playing by this hash from now on.
    SetGameHash([u8; 32]),
    /// The player with this id has logged in to another room.
    Evict(String),
    /// A player who was leased to the room will not come.
    Release {
        id: Arc<str>,
        fence: i64,
    },
    /// The addresses of the fleet's servers, one on each line.
    SetPeers(Arc<str>),
    /// The last one is for a host that quits, and also cuts the room off from its remote players.
    Backup {
        request: u64,
        is_last: bool,
    },
    Close(CloseReason),
    /// Another room needs its place.
    CloseIfEmpty,
}

pub(crate) struct NewPlayer<C> {
    pub attempt: Box<JoinAttempt<C>>,
    pub ticket: PlayerTicket,
    /// The fence of the player's lease.
    pub fence: i64,
    /// Whether they get in only because they gave the room's code.
    pub is_by_code: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CloseReason {
    /// The room is saved, and its players are told that the server has shut down.
    ShutDown,
    /// The room is saved, and its players connect again to find it wherever it opens next.
    HandOver,
    /// Like `HandOver`, but the room can no longer be saved, so play since its last checkpoint is lost.
    LeaseLost,
}
