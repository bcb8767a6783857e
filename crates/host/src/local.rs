//! Playing alone, or side by side: the whole pipeline over in-memory links.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use gaggle_client::Client;
use gaggle_present::{Controls, DrawList, ImageId, Notice, Pixels, Play};
use gaggle_project::Diagnostics;
use gaggle_protocol::MemoryLink;
use gaggle_runtime::Game;
use gaggle_world::{FaultHandler, RuleError, log_rule_error};

use crate::room::{Room, RoomThread};

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Game(#[from] Diagnostics),
    #[error("cannot start the server's thread: {0}")]
    Thread(std::io::Error),
    #[error("{0}")]
    Ended(String),
}

/// Where the server's time comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pacing {
    /// It has a thread and follows the wall clock.
    RealTime,
    /// It runs in the caller's loop and follows the caller's clock, so that a run can be repeated.
    InStep,
}

enum Backend {
    Thread { _running: RoomThread },
    InStep(Box<Room>),
}

pub struct LocalGame {
    game: Game,
    backend: Backend,
    seats: Vec<(Client, MemoryLink)>,
    /// How long joining took. The players' clock starts there.
    head_start: Duration,
    reports: Receiver<RuleError>,
    errors: Vec<RuleError>,
    notices: Vec<Notice>,
}

impl LocalGame {
    /// Returns once every player is in, so that the first frame shows the game.
    pub fn start(game: Game, players: usize, pacing: Pacing) -> Result<Self, StartError> {
        let (reporter, reports) = channel();
        let (mut seats, mut links) = (Vec::new(), Vec::new());
        for number in 1..=players {
            let (mut client, (near, far)) = (game.client(&format!("Player {number}"))?, MemoryLink::pair());
            client.rules.on_error = report_to(reporter.clone());
            seats.push((client, near));
            links.push(far);
        }
        let servers_game = game.clone();
        let make_room = move || {
            let mut server = servers_game.server()?;
            server.rules.on_error = report_to(reporter);
            server.settings.bytes_per_snapshot = usize::MAX;
            Ok(Room::new(server, links))
        };
        let backend = match pacing {
            Pacing::RealTime => Backend::Thread { _running: RoomThread::spawn(make_room)? },
            Pacing::InStep => Backend::InStep(Box::new(make_room()?)),
        };
        let (errors, notices) = Default::default();
        let mut local = Self { game, backend, seats, head_start: Duration::ZERO, reports, errors, notices };
        local.join().map_err(StartError::Ended)?;
        Ok(local)
    }

    fn join(&mut self) -> Result<(), String> {
        let (start, tick) = (Instant::now(), Duration::from_secs(1) / self.game.project.settings.tick_rate);
        while !self.seats.iter().all(|(client, _)| client.is_playing()) {
            self.head_start = match self.backend {
                Backend::InStep(_) => self.head_start + tick,
                Backend::Thread { .. } => {
                    std::thread::sleep(Duration::from_millis(1));
                    start.elapsed()
                }
            };
            self.exchange(self.head_start, &[])?;
        }
        Ok(())
    }

    fn exchange(&mut self, now: Duration, controls: &[Controls]) -> Result<(), String> {
        for (seat, (client, link)) in self.seats.iter_mut().enumerate() {
            while let Some(packet) = link.receive() {
                client.receive(now, &packet);
            }
            client.update(now, controls.get(seat).map_or(&[], Vec::as_slice));
            client.drain_packets(|packet| link.send(packet));
            client.ended().map_or(Ok(()), |reason| Err(reason.to_owned()))?;
        }
        if let Backend::InStep(room) = &mut self.backend {
            while room.advance(now) {}
        }
        Ok(())
    }

    /// Several players' clients may each report the same error.
    fn collect_errors(&mut self) {
        for error in self.reports.try_iter() {
            if !self.errors.iter().any(|known| known.is_like(&error)) {
                log_rule_error(&error);
                self.notices
                    .push(Notice { headline: error.fault.to_string(), details: error.details().collect() });
                self.errors.push(error);
            }
        }
    }
}

fn report_to(reporter: Sender<RuleError>) -> FaultHandler {
    Box::new(move |error| drop(reporter.send(error.clone())))
}

impl Play for LocalGame {
    fn advance(&mut self, now: Duration, seats: &[Controls]) -> Result<(), String> {
        let now = self.head_start + now;
        self.exchange(now, seats)?;
        for (client, _) in &mut self.seats {
            client.draw(now);
        }
        self.collect_errors();
        Ok(())
    }

    fn view(&self, seat: usize) -> &DrawList {
        self.seats[seat].0.view()
    }

    fn notices(&self) -> &[Notice] {
        &self.notices
    }

    fn image(&mut self, image: ImageId) -> Option<Pixels> {
        self.game.image(image)
    }
}

impl Drop for LocalGame {
    fn drop(&mut self) {
        self.collect_errors();
        self.seats.iter().take(1).for_each(|(client, _)| client.rules.log_failure_counts());
    }
}
