//! Takes a room's checkpoints to the store, one at a time, and tries each until it is there.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use gaggle_saves::Changes;
use gaggle_server::{Checkpoint, Server};
use gaggle_store::{Batch, Departure, StoreError};

use super::Status;
use crate::clock::stopwatch;
use crate::hall::Common;
use crate::watcher::News;

const RETRY: Duration = Duration::from_secs(1);
/// A write that takes longer is reported.
const OVERDUE: Duration = Duration::from_secs(10);
/// Between reports of the same trouble.
const REMINDER: Duration = Duration::from_secs(60);

type Parcel = Box<(Checkpoint, Batch)>;

enum Flight {
    Writing(Receiver<(Parcel, Result<(), StoreError>)>),
    Resting { parcel: Parcel, until: Duration },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    /// The store has all that has been taken.
    Done,
    Busy,
    Fenced,
}

pub(super) struct Saver {
    common: Arc<Common>,
    status: Arc<Status>,
    serial: i64,
    /// With when it was taken.
    flight: Option<(Flight, Duration)>,
    /// Leases that the store thinks the room has, and that it does not know of.
    strays: Vec<Departure>,
    /// Whether one is to be taken at once.
    pub is_wanted: bool,
    /// Whether the one that is out answers [`Status::is_flushing`].
    flushes: bool,
    last_report: Option<Duration>,
}

impl Saver {
    pub fn new(common: Arc<Common>, status: Arc<Status>) -> Self {
        Self {
            common,
            status,
            serial: 0,
            flight: None,
            strays: Vec::new(),
            is_wanted: false,
            flushes: false,
            last_report: None,
        }
    }

    /// Lets go of a player who is not here.
    pub fn disown(&mut self, id: Arc<str>, fence: i64) {
        if !self.status.players().contains_key(&id) && self.strays.iter().all(|stray| stray.id != id) {
            self.strays.push(Departure { id, fence, destination: None });
        }
        self.is_wanted = true;
    }

    /// After each tick.
    pub fn advance(&mut self, server: &mut Server, now: Duration) -> Progress {
        let (start, is_flushing) = (stopwatch(), self.status.is_flushing.load(Relaxed));
        if self.flight.is_none()
            && let Some(checkpoint) = server.take_checkpoint(now, self.is_wanted || is_flushing)
        {
            self.flushes = is_flushing;
            self.flight = Some((self.send_off(checkpoint, server), now));
        }
        self.common.metrics.longest_hold.raise_time(stopwatch() - start);
        let Some((flight, taken)) = self.flight.take() else {
            return if self.is_wanted { Progress::Busy } else { Progress::Done };
        };
        let flight = match flight {
            Flight::Resting { parcel, until } if now >= until => self.write(move || parcel),
            Flight::Writing(outcome) => match outcome.try_recv() {
                Ok((parcel, Ok(()))) => {
                    server.confirm(parcel.0);
                    self.succeed(now - taken);
                    return if self.is_wanted { Progress::Busy } else { Progress::Done };
                }
                Ok((_, Err(StoreError::Fenced))) => return Progress::Fenced,
                Ok((parcel, Err(cause))) => {
                    self.common.metrics.store_failures.count();
                    self.report(now, &cause.to_string());
                    Flight::Resting { parcel, until: now + RETRY }
                }
                Err(_) => {
                    (now > taken + OVERDUE).then(|| self.report(now, "the store does not answer"));
                    Flight::Writing(outcome)
                }
            },
            resting => resting,
        };
        self.flight = Some((flight, taken));
        Progress::Busy
    }

    fn send_off(&mut self, mut checkpoint: Checkpoint, server: &Server) -> Flight {
        let fences = std::mem::take(&mut *self.status.players());
        let staying =
            HashMap::from_iter(server.present().filter_map(|id| Some((id.clone(), *fences.get(id)?))));
        let left = fences.iter().filter(|(id, _)| !staying.contains_key(*id));
        let left = left.map(|(id, &fence)| Departure {
            id: id.clone(),
            fence,
            destination: checkpoint.departures.remove(id).flatten(),
        });
        let departures = left.chain(self.strays.drain(..)).collect();
        (*self.status.players(), self.serial, self.is_wanted) = (staying, self.serial + 1, false);
        let (room, fence, serial) = (self.status.name.clone(), self.status.fence, self.serial);
        self.write(move || {
            let Changes { parts, players } = checkpoint.take_changes();
            let players = players
                .into_iter()
                .map(|(id, data)| (id.clone(), *fences.get(&id).expect("each player is leased"), data))
                .collect();
            Box::new((checkpoint, Batch { room, fence, serial, parts, players, departures }))
        })
    }

    fn write(&self, make: impl FnOnce() -> Parcel + Send + 'static) -> Flight {
        let saves = self.common.saves.clone();
        Flight::Writing(self.common.crew.run(move || {
            let mut parcel = make();
            // It may be large, so it is freed here and not in a tick.
            let outcome = saves.store.write(&parcel.1).map(|()| parcel.1 = Batch::default());
            (parcel, outcome)
        }))
    }

    fn succeed(&mut self, time: Duration) {
        self.status.is_flushing.fetch_and(!self.flushes, Relaxed);
        self.common.metrics.checkpoints.count();
        self.common.metrics.checkpoint_time.add_time(time);
        if self.last_report.take().is_some() {
            tracing::info!("the room {:?} is saved again", self.status.name);
            self.status.is_unsaved.store(false, Relaxed);
            self.common.tell(News::Trouble(None));
        }
    }

    fn report(&mut self, now: Duration, cause: &str) {
        if self.last_report.is_none_or(|last| now > last + REMINDER) {
            tracing::error!(
                "the room {:?} cannot be saved, so play goes on and it is tried again: {cause}",
                self.status.name
            );
            self.status.is_unsaved.store(true, Relaxed);
            self.common.tell(News::Trouble(Some(cause.into())));
            self.last_report = Some(now);
        }
    }
}
