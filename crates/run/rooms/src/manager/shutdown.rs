//! A graceful stop: players get time to leave, the rooms are saved, and the leases are given up.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::RoomManager;
use crate::connection::RoomConnection;
use crate::executor::Task;
use crate::room::{CloseReason, RoomCommand};

/// How long a server that stops goes on trying to save. Kubernetes allows 30 seconds unless told otherwise.
const SAVE_TIMEOUT: Duration = Duration::from_secs(20);
/// For this long after the last player has left a room, they may be on their way to another.
const TRANSFER_TIME: Duration = Duration::from_secs(2);

pub(super) enum Shutdown {
    /// No room opens, and the open ones play on until they are empty or the time is up.
    Draining { until: Duration },
    /// The last backup is being gathered.
    BackingUp,
    /// `retirement` gives up the leases once the rooms are saved.
    Closing { reason: CloseReason, since: Duration, retirement: Option<Task<()>> },
}

impl<C: RoomConnection> RoomManager<C> {
    /// Opens no more rooms, and gives players up to `drain` to leave by themselves.
    pub fn stop(&mut self, now: Duration, drain: Duration) {
        self.shutdown.get_or_insert(Shutdown::Draining { until: now + drain });
        self.services.metrics.is_draining.store(true, Relaxed);
        // It must know whether there is another server to hand its rooms over to.
        if self.services.is_in_fleet() {
            self.fleet.refresh(now);
        }
    }

    /// Why the rooms are closing, once they are.
    pub(super) fn close_reason(&self) -> Option<CloseReason> {
        if let Some(Shutdown::Closing { reason, .. }) = self.shutdown { Some(reason) } else { None }
    }

    /// Whether any room may still write to the store.
    pub(super) fn awaits_rooms(&self) -> bool {
        self.rooms.iter().any(|room| !room.watchdog.has_given_up())
    }

    /// Once the stop has finished, it returns whether everything was saved.
    pub(super) fn continue_shutdown(&mut self, now: Duration) -> Option<bool> {
        let awaits_rooms = self.awaits_rooms();
        match self.shutdown.as_mut()? {
            &mut Shutdown::Draining { until } => {
                let knows_peers = !self.fleet.is_refreshing || now > until + TRANSFER_TIME;
                if knows_peers && (now >= until || now > self.last_occupied + TRANSFER_TIME) {
                    self.close_rooms(now);
                }
                None
            }
            Shutdown::BackingUp => {
                if self.backups.is_idle() {
                    self.close_rooms(now);
                }
                None
            }
            Shutdown::Closing { since, retirement, .. } => {
                if !awaits_rooms && retirement.is_none() && self.fleet.is_idle() {
                    *retirement = Some(self.services.with_store(|store| _ = store.retire()));
                }
                let is_retired = retirement.as_ref().and_then(Task::poll).is_some();
                if !is_retired && now <= *since + SAVE_TIMEOUT {
                    return None;
                }
                for room in &self.rooms {
                    let name = &room.status.name;
                    tracing::error!(
                        "the room {name:?} could not be saved, so all since its last checkpoint is lost"
                    );
                }
                Some(self.rooms.is_empty())
            }
        }
    }

    fn close_rooms(&mut self, now: Duration) {
        let reason =
            if self.fleet.random_peer().is_some() { CloseReason::HandOver } else { CloseReason::ShutDown };
        for room in &self.rooms {
            room.commands.push(RoomCommand::Close(reason));
        }
        self.backups.cancel();
        self.shutdown = Some(Shutdown::Closing { reason, since: now, retirement: None });
    }
}
