//! A room together with its server, which ticks at the server's own pace.

use std::time::Duration;

use gaggle_project::Diagnostics;
use gaggle_server::Server;
use gaggle_store_api::StoreError;

use super::Room;
use super::config::RoomConfig;
use super::observer::RoomObserver;
use crate::connection::RoomConnection;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(transparent)]
    Game(#[from] Diagnostics),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{0}")]
    Other(String),
}

pub struct RoomRunner<C> {
    pub server: Server,
    observer: Box<dyn RoomObserver>,
    /// Last, so that the observer has finished its work before the manager sees that the room is over.
    room: Room<C>,
}

impl<C: RoomConnection> RoomRunner<C> {
    /// Makes the room's server and starts it. If that fails, the room is given up and its players are refused.
    pub fn open(config: RoomConfig<C>, mut observer: Box<dyn RoomObserver>) -> Result<Self, OpenError> {
        let mut room = Room::new(&config);
        let _span = room.span.clone().entered();
        let mut server = Self::make_server(config, &mut *observer).inspect_err(|_| room.abandon())?;
        server.bans = room.services.bans.clone();
        server.stopwatch = room.services.stopwatch;
        server.is_in_fleet = room.services.is_in_fleet();
        room.look_outside(&mut server);
        server.start();
        observer.started(&mut server);
        room.report_outside(&mut server);
        Ok(Self { server, observer, room })
    }

    fn make_server(config: RoomConfig<C>, observer: &mut dyn RoomObserver) -> Result<Server, OpenError> {
        let RoomConfig { status, parts, number, version, .. } = &config;
        let name = &status.name;
        let Some(game) = version.game_for_room(*number) else {
            return Err(OpenError::Other(format!("there is no game to open the room {name:?} with")));
        };
        let mut server = game.server_of_room(name)?;
        server.settings.game = version.hash;
        server.earlier_games = version.earlier.clone();
        if let Err(why) = config.load(&mut server) {
            return Err(StoreError::Refused(format!("the room {name:?} cannot be loaded: {why}")).into());
        }
        observer.opening(&mut server, &game, parts).map_err(OpenError::Other)?;
        Ok(server)
    }

    pub fn name(&self) -> &str {
        &self.room.status.name
    }

    /// Runs a tick if one is due, and returns whether one was.
    pub fn advance(&mut self, now: Duration) -> bool {
        let Self { room, server, observer } = self;
        let _span = room.span.clone().entered();
        let start = room.services.read_stopwatch();
        room.receive(server, now, &mut **observer);
        observer.before_tick(server, room.connections.values().any(C::is_local));
        if !server.advance(now) {
            return false;
        }
        observer.after_tick(server, now);
        room.send(server);
        room.save(server, now);
        room.services.metrics.ticks.increment();
        room.services.metrics.tick_time.add_time(room.services.read_stopwatch() - start);
        true
    }

    /// Takes a checkpoint without waiting for a tick.
    pub fn flush(&mut self, now: Duration) {
        self.room.status.request_flush();
        self.room.save(&mut self.server, now);
    }

    pub fn is_closed(&self) -> bool {
        self.room.is_closed()
    }

    pub fn is_over(&self) -> bool {
        self.room.is_over()
    }
}

impl<C> Drop for RoomRunner<C> {
    fn drop(&mut self) {
        let _span = self.room.span.enter();
        self.server.rules.log_failure_counts();
    }
}
