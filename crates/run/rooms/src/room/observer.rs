//! Hooks with which a platform follows a room, for example to record it or to show its errors.

use gaggle_runtime::Game;
use gaggle_saves::SaveParts;
use gaggle_server::Server;
use std::time::Duration;

/// It lives on its room's thread, and is dropped when the room has closed.
pub trait RoomObserver {
    /// Called before the server starts from the save in `parts`. An error keeps the room from opening.
    fn opening(&mut self, _server: &mut Server, _game: &Game, _parts: &SaveParts) -> Result<(), String> {
        Ok(())
    }

    /// Called once the first scene has started, or the backup has been restored.
    fn started(&mut self, _server: &mut Server) {}

    /// Called before each chance of a tick.
    fn before_tick(&mut self, _server: &mut Server, _has_local_player: bool) {}

    fn after_tick(&mut self, _server: &mut Server, _now: Duration) {}

    fn reloaded(&mut self, _game: &Game) {}
}

impl RoomObserver for () {}
