//! One server with its links, and the thread that keeps its time.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gaggle_project::Diagnostics;
use gaggle_protocol::MemoryLink;
use gaggle_runtime::Game;
use gaggle_server::{SeatId, Server};
use gaggle_transport::{Connection, Ending, Listener};

use crate::clock::{Clock, stopwatch};
use crate::{StartError, Venue};

pub(crate) const SHUT_DOWN: &str = "the server has shut down";
/// How long a goodbye is repeated.
pub(crate) const FAREWELL: Duration = Duration::from_secs(1);

pub(crate) struct Room {
    server: Server,
    clock: Clock,
    locals: BTreeMap<SeatId, MemoryLink>,
    guests: BTreeMap<SeatId, Connection>,
    /// After the guests, so that it is still there to see them out when the room is dropped.
    listener: Option<Listener>,
}

impl Room {
    pub fn new(mut server: Server, links: Vec<MemoryLink>, venue: Option<Venue>) -> Self {
        let listener = venue.map(|venue| {
            server.settings.game = venue.game_hash;
            server.settings.max_players = venue.max_players.unwrap_or(server.settings.max_players);
            venue.listener
        });
        server.start();
        let locals = links.into_iter().map(|link| (server.connect_local(Duration::ZERO), link)).collect();
        Self { server, clock: Clock::start(), locals, guests: BTreeMap::new(), listener }
    }

    /// Runs a tick if one is due, and says whether one was.
    pub fn advance(&mut self, now: Duration) -> bool {
        self.take_in(now);
        let has_ticked = self.server.advance(now);
        self.send_out();
        has_ticked
    }

    fn take_in(&mut self, now: Duration) {
        while let Some((connection, address)) = self.listener.as_ref().and_then(Listener::accept) {
            self.guests.insert(self.server.connect(now, address), connection);
        }
        for (&seat, link) in &self.locals {
            while let Some(packet) = link.receive() {
                self.server.receive(seat, now, packet);
            }
        }
        self.guests.retain(|&seat, connection| {
            while let Some(packet) = connection.receive() {
                self.server.receive(seat, self.clock.at(packet.arrived).min(now), packet.bytes);
            }
            let Some(ending) = connection.ending() else { return true };
            if let Ending::Dropped(reason) = ending {
                tracing::info!("a guest is dropped: {reason}");
            }
            self.server.disconnect(seat);
            false
        });
    }

    fn send_out(&mut self) {
        self.server.drain_packets(|seat, packet| {
            self.locals.get(&seat).inspect(|link| link.send(packet));
            self.guests.get(&seat).inspect(|connection| connection.send(packet));
        });
        self.server.drain_closed(|seat, reason| {
            if let (Some(connection), Some(reason)) = (self.guests.remove(&seat), reason) {
                connection.close(reason);
            }
        });
    }

    /// Follows the wall clock. Unparking the thread makes it look at `is_done` at once.
    fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        while !is_done(self) {
            match self.server.next_tick().checked_sub(self.clock.now()) {
                Some(wait) => thread::park_timeout(wait),
                None => drop(self.advance(self.clock.now())),
            }
        }
    }

    fn say_goodbye(&mut self) {
        self.server.shut_down(SHUT_DOWN);
        let deadline = self.clock.now() + FAREWELL;
        self.run_until(|room| room.guests.is_empty() || room.clock.now() > deadline);
        std::mem::take(&mut self.guests).into_values().for_each(|connection| connection.close(SHUT_DOWN));
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.server.rules.log_failure_counts();
    }
}

/// A server on a thread of its own. Dropping this tells the players, and stops it.
pub struct RoomThread {
    stops: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl RoomThread {
    /// Luau's compiler recurses as deep as a script nests.
    const STACK: usize = 16 << 20;

    /// A dedicated server. Returns once it has started.
    pub fn serve(game: Game, venue: Venue) -> Result<Self, StartError> {
        Self::spawn(move || Ok(Room::new(game.server()?, Vec::new(), Some(venue))))
    }

    /// The room is made on the thread, because a VM cannot move.
    pub(crate) fn spawn(
        make: impl FnOnce() -> Result<Room, Diagnostics> + Send + 'static,
    ) -> Result<Self, StartError> {
        let (stops, (report, started)) = (Arc::new(AtomicBool::new(false)), channel());
        let stop = stops.clone();
        let run = move || {
            let mut room = match make() {
                Ok(room) => room,
                Err(diagnostics) => return drop(report.send(Err(diagnostics))),
            };
            report.send(Ok(())).ok();
            room.server.stopwatch = Some(stopwatch);
            room.run_until(|_| stop.load(Ordering::Relaxed));
            room.say_goodbye();
        };
        let thread = thread::Builder::new().name("server".into()).stack_size(Self::STACK).spawn(run);
        let running = Self { stops, thread: Some(thread.map_err(StartError::Thread)?) };
        started.recv().expect("the thread reports before it ends")?;
        Ok(running)
    }
}

impl Drop for RoomThread {
    fn drop(&mut self) {
        self.stops.store(true, Ordering::Relaxed);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            thread.join().ok();
        }
    }
}
