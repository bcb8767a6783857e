//! Starts each room that the room manager has leased, with its recording and the author's tools.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use gaggle_rooms::{Executor, OpenError, RoomConfig, RoomObserver, RoomRunner};
use gaggle_runtime::Game;
use gaggle_saves::SaveParts;
use gaggle_server::Server;

use crate::clock::Clock;
use crate::connection::ClientConnection;
use crate::error::StartError;
use crate::events::LocalClients;
use crate::recording_writer::RecordingWriter;
use crate::saves::Saves;
use crate::thread_pool::ThreadPool;
use crate::tools::Tools;

type NativeRoom = RoomRunner<ClientConnection>;

#[derive(Clone)]
pub(crate) struct RoomLauncher {
    pub saves: Arc<Saves>,
    pub tools: Tools,
    pub local: Option<LocalClients>,
    pub clock: Clock,
    /// Without it, rooms run in the room manager's loop.
    pub pool: Option<Arc<ThreadPool>>,
}

impl RoomLauncher {
    /// Returns the room unless it has a thread of its own. `report` is called once it has started, or has failed to.
    pub fn launch(
        &self,
        config: RoomConfig<ClientConnection>,
        report: impl FnOnce(Result<(), StartError>) + Send + 'static,
    ) -> Option<NativeRoom> {
        let Some(pool) = &self.pool else { return self.open(config, report) };
        let launcher = self.clone();
        pool.execute(Box::new(move || {
            if let Some(room) = launcher.open(config, report) {
                run(room, launcher.clock);
            }
        }));
        None
    }

    fn open(
        &self,
        config: RoomConfig<ClientConnection>,
        report: impl FnOnce(Result<(), StartError>),
    ) -> Option<NativeRoom> {
        let status = config.status.clone();
        let observer = RoomTools {
            room: status.name.clone(),
            number: config.number,
            tools: self.tools.clone(),
            local: self.local.clone(),
            recording: None,
            probed_tick: None,
        };
        match RoomRunner::open(config, Box::new(observer)) {
            Ok(room) => {
                self.saves.register_room(&status);
                report(Ok(()));
                Some(room)
            }
            Err(error) => {
                report(Err(match error {
                    OpenError::Game(mistakes) => StartError::Game(mistakes),
                    OpenError::Store(cause) => self.saves.failure(cause),
                    OpenError::Other(why) => StartError::Room(why),
                }));
                None
            }
        }
    }
}

/// Follows the wall clock until the room is over.
fn run(mut room: NativeRoom, clock: Clock) {
    while !room.is_over() {
        match room.server.next_tick().checked_sub(clock.now()) {
            Some(wait) => thread::sleep(wait),
            None => _ = room.advance(clock.now()),
        }
    }
}

/// The tools at work in one room.
struct RoomTools {
    room: String,
    number: u64,
    tools: Tools,
    local: Option<LocalClients>,
    recording: Option<RecordingWriter>,
    /// The tick at which the probe last looked, while the room has a local player.
    probed_tick: Option<u64>,
}

impl RoomTools {
    /// `now` is `None` at the end.
    fn write_recording(&mut self, now: Option<Duration>) {
        let has_errors = self.local.as_ref().is_some_and(|local| local.has_errors.load(Relaxed));
        if let Some(recording) = &mut self.recording
            && !recording.write(now, has_errors)
        {
            self.recording = None;
        }
    }
}

impl RoomObserver for RoomTools {
    fn opening(&mut self, server: &mut Server, game: &Game, parts: &SaveParts) -> Result<(), String> {
        if let Some(local) = &self.local {
            let on_error = local.on_error.clone();
            server.rules.on_error = Box::new(move |error| on_error(error));
        }
        let recording = RecordingWriter::start(game, &self.tools, &self.room, self.number, parts);
        self.recording = recording.map_err(|error| error.to_string())?;
        Ok(())
    }

    fn started(&mut self, server: &mut Server) {
        if let Some(recording) = &mut self.recording {
            recording.recorder.record_start(server);
        }
    }

    fn before_tick(&mut self, server: &mut Server, has_local_player: bool) {
        let Some(probe) = &self.tools.probe else { return };
        self.probed_tick = has_local_player.then_some(server.world.tick);
        if has_local_player {
            probe.before_tick(server);
        } else {
            server.is_frozen = false;
        }
    }

    fn after_tick(&mut self, server: &mut Server, now: Duration) {
        // The world stands still while it waits for its players to load a new version.
        if let Some(probe) = &self.tools.probe
            && self.probed_tick.is_some_and(|tick| server.world.tick > tick)
        {
            probe.after_tick(server);
        }
        if let Some(recording) = &mut self.recording {
            recording.recorder.record_tick(server);
        }
        self.write_recording(Some(now));
    }

    fn reloaded(&mut self, game: &Game) {
        if let Some(recording) = &mut self.recording {
            recording.recorder.reload(game);
        }
    }
}

impl Drop for RoomTools {
    fn drop(&mut self) {
        self.write_recording(None);
    }
}
