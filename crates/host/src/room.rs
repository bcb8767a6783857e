//! One server with its links, and the thread that keeps its time.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gaggle_protocol::MemoryLink;
use gaggle_runtime::Game;
use gaggle_server::{SeatId, Server};
use gaggle_session::Reporter;
use gaggle_transport::{Connection, Ending, Listener};

use crate::clock::{Clock, stopwatch};
use crate::inspector::Probe;
use crate::tape::Tape;
use crate::watcher::{Edition, News, Watcher};
use crate::{StartError, Tools, Venue};

pub(crate) const SHUT_DOWN: &str = "the server has shut down";
/// How long a goodbye is repeated.
pub(crate) const FAREWELL: Duration = Duration::from_secs(1);

/// Luau's compiler recurses as deep as a script nests.
pub(crate) const STACK: usize = 16 << 20;

/// How a room and the players in its process stay in touch, apart from their links.
pub(crate) struct Neighbours {
    pub links: Vec<MemoryLink>,
    pub on_error: Reporter,
    pub news: Sender<News>,
    pub has_errors: Arc<AtomicBool>,
    pub probe: Option<Probe>,
}

pub(crate) struct Room {
    server: Server,
    clock: Clock,
    locals: BTreeMap<SeatId, MemoryLink>,
    neighbours: Option<Neighbours>,
    watcher: Watcher,
    /// Whether the last save was refused, which says more than what is then found in it.
    has_refused: bool,
    tape: Option<Tape>,
    /// In place of the game's own limit.
    max_players: Option<usize>,
    guests: BTreeMap<SeatId, Connection>,
    /// After the guests, so that it is still there to see them out when the room is dropped.
    listener: Option<Listener>,
}

impl Room {
    pub fn new(
        game: &Game,
        mut neighbours: Option<Neighbours>,
        venue: Option<Venue>,
        tools: &Tools,
    ) -> Result<Self, StartError> {
        let (mut server, max_players) = (game.server()?, venue.as_ref().and_then(|venue| venue.max_players));
        server.settings.game = venue.as_ref().map_or([0; 32], |venue| venue.game_hash);
        server.settings.max_players = max_players.unwrap_or(server.settings.max_players);
        let (listener, site) = venue.map(|venue| (venue.listener, venue.site)).unzip();
        let (tape, watcher) = (Tape::start(game, tools)?, Watcher::start(game, site, tools)?);
        neighbours.iter().for_each(|it| server.rules.on_error = it.on_error.clone().into_handler());
        server.start();
        let links = neighbours.iter_mut().flat_map(|it| std::mem::take(&mut it.links));
        let locals = links.map(|link| (server.connect_local(Duration::ZERO), link)).collect();
        let (clock, guests) = (Clock::start(), BTreeMap::new());
        Ok(Self {
            server,
            clock,
            locals,
            neighbours,
            watcher,
            has_refused: false,
            tape,
            max_players,
            guests,
            listener,
        })
    }

    /// Runs a tick if one is due, and says whether one was.
    pub fn advance(&mut self, now: Duration) -> bool {
        while let Ok(news) = self.watcher.news.try_recv() {
            self.hear(news);
        }
        self.take_in(now);
        let probe = self.neighbours.as_ref().and_then(|it| it.probe.as_ref());
        probe.iter().for_each(|probe| probe.steer(&mut self.server));
        let (tick, has_ticked) = (self.server.world.tick, self.server.advance(now));
        probe.iter().filter(|_| self.server.world.tick > tick).for_each(|probe| probe.read(&self.server));
        self.tape.iter_mut().for_each(|tape| tape.recorder.note(&mut self.server));
        self.write_tape(Some(now));
        self.send_out();
        has_ticked
    }

    fn write_tape(&mut self, now: Option<Duration>) {
        let has_errors = self.neighbours.as_ref().is_some_and(|it| it.has_errors.load(Ordering::Relaxed));
        self.tape.take_if(|tape| !tape.write(now, has_errors));
    }

    fn hear(&mut self, mut news: News) {
        if let News::Edition(edition) = &mut news
            && let Err(mistakes) = self.reload(edition)
        {
            news = News::Refusal(mistakes);
        }
        match news {
            News::Findings(_) if self.has_refused => return,
            _ => self.has_refused = matches!(news, News::Refusal(_)),
        }
        match &news {
            News::Edition(edition) => {
                tracing::info!("reloaded after tick {}", self.server.world.tick);
                edition.game.project.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
            }
            News::Refusal(mistakes) => {
                tracing::error!("the old version plays on, since this one has mistakes:\n{mistakes}")
            }
            News::Findings(findings) if findings.is_empty() => {}
            News::Findings(findings) => tracing::warn!("`gaggle check` finds:\n{findings}"),
        }
        self.neighbours.as_ref().map(|it| it.news.send(news));
    }

    fn reload(
        &mut self,
        Edition { game, hash, resources }: &mut Edition,
    ) -> Result<(), gaggle_project::Diagnostics> {
        let mut fresh = game.server()?;
        (fresh.settings.game, fresh.settings.max_players) =
            (*hash, self.max_players.unwrap_or(fresh.settings.max_players));
        self.server.rules.log_failure_counts();
        self.server.reload(fresh);
        self.listener
            .iter()
            .zip(resources.take())
            .for_each(|(listener, resources)| listener.serve(resources));
        self.tape.iter_mut().for_each(|tape| tape.recorder.reload(game));
        Ok(())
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
        self.write_tape(None);
    }
}

/// A server on a thread of its own. Dropping this tells the players, and stops it.
pub struct RoomThread {
    stops: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl RoomThread {
    /// A dedicated server. Returns once it has started.
    pub fn serve(game: Game, venue: Venue, tools: Tools) -> Result<Self, StartError> {
        Self::spawn(move || Room::new(&game, None, Some(venue), &tools))
    }

    /// The room is made on the thread, because a VM cannot move.
    pub(crate) fn spawn(
        make: impl FnOnce() -> Result<Room, StartError> + Send + 'static,
    ) -> Result<Self, StartError> {
        let (stops, (report, started)) = (Arc::new(AtomicBool::new(false)), channel());
        let stop = stops.clone();
        let run = move || {
            let mut room = match make() {
                Ok(room) => room,
                Err(error) => return drop(report.send(Err(error))),
            };
            report.send(Ok(())).ok();
            room.server.stopwatch = Some(stopwatch);
            room.run_until(|_| stop.load(Ordering::Relaxed));
            room.say_goodbye();
        };
        let thread = thread::Builder::new().name("server".into()).stack_size(STACK).spawn(run);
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
