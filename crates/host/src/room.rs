//! One server with its links, and the thread that keeps its time.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use gaggle_project::Diagnostics;
use gaggle_protocol::{FixedStep, MemoryLink};
use gaggle_server::{SeatId, Server};

use crate::StartError;

pub(crate) struct Room {
    server: Server,
    links: Vec<(SeatId, MemoryLink)>,
    step: FixedStep,
}

impl Room {
    pub fn new(mut server: Server, links: Vec<MemoryLink>) -> Self {
        server.start();
        let links = links.into_iter().map(|link| (server.connect(), link)).collect();
        Self { step: FixedStep::new(server.world.tick_rate()), server, links }
    }

    /// Runs a tick if one is due, and says whether one was.
    pub fn advance(&mut self, now: Duration) -> bool {
        if !self.step.take_tick(now) {
            return false;
        }
        for (seat, link) in &self.links {
            while let Some(packet) = link.receive() {
                self.server.receive(*seat, now, packet);
            }
        }
        self.server.tick(now);
        self.server.drain_packets(|seat, packet| {
            self.links.iter().filter(|(linked, _)| *linked == seat).for_each(|(_, link)| link.send(packet));
        });
        true
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.server.rules.log_failure_counts();
    }
}

/// A room on a thread of its own, which stops when this is dropped.
pub(crate) struct RoomThread {
    stops: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl RoomThread {
    /// Luau's compiler recurses as deep as a script nests.
    const STACK: usize = 16 << 20;

    /// The room is made on the thread, because a VM cannot move. Returns once it has started.
    pub fn spawn(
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
            let start = Instant::now();
            while !stop.load(Ordering::Relaxed) {
                if !room.advance(start.elapsed()) {
                    thread::park_timeout(room.step.next_tick().saturating_sub(start.elapsed()));
                }
            }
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
