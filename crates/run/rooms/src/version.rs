//! The version of a game that rooms play. A hot reload replaces it.

use std::collections::BTreeSet;
use std::sync::Arc;

use gaggle_runtime::Game;
use gaggle_saves::SaveSettings;
use gaggle_server::{Server, ServerSettings};
use gaggle_world::Schema;

#[derive(Clone)]
pub struct GameVersion {
    pub(crate) schema: Arc<Schema>,
    /// The hash by which clients know this version.
    pub(crate) hash: [u8; 32],
    /// The hashes of the versions that it has replaced.
    pub(crate) earlier: BTreeSet<[u8; 32]>,
    /// The limit for each room.
    pub(crate) max_players: usize,
    /// Without it, no server can be made for a further room.
    pub(crate) game: Option<Game>,
}

impl GameVersion {
    pub fn of_game(game: Game, hash: [u8; 32]) -> Self {
        let max_players = game.project.settings.max_players;
        Self {
            schema: game.project.schema.clone(),
            hash,
            earlier: BTreeSet::new(),
            max_players: max_players.map_or(ServerSettings::MAX_PLAYERS, |max| max as usize),
            game: Some(game),
        }
    }

    /// The version that a server plays which the caller has made. `game` is for any further rooms.
    pub fn of_server(server: &Server, game: Option<Game>) -> Self {
        Self {
            schema: server.world.schema().clone(),
            hash: server.settings.game,
            earlier: server.earlier_games.clone(),
            max_players: server.settings.max_players,
            game,
        }
    }

    pub(crate) fn followed_by(&self, game: Game, hash: [u8; 32]) -> Self {
        let mut next = Self::of_game(game, hash);
        next.earlier = self.earlier.clone();
        next.earlier.insert(self.hash);
        // A player in this process starts with no hash.
        next.earlier.insert([0; 32]);
        next
    }

    /// Whether the game uses the store's inboxes.
    pub(crate) fn crosses_rooms(&self) -> bool {
        self.schema.attached::<SaveSettings>().is_some_and(|settings| settings.crosses_rooms)
    }

    pub(crate) fn has_hub(&self) -> bool {
        self.game.as_ref().is_some_and(Game::has_hub)
    }

    /// The game with the random key of the room that opens after `number` others.
    pub(crate) fn game_for_room(&self, number: u64) -> Option<Game> {
        self.game.as_ref().map(|game| game.for_room(number))
    }
}
