//! The loop of a peer's task, which is the same for a host and a guest.

use std::time::{Duration, Instant};

use gaggle_peer::Peer;
use tokio::sync::mpsc;
use tokio::time::{MissedTickBehavior, interval};

use crate::network::{NativeNetwork, Report};

const ADVANCE_INTERVAL: Duration = Duration::from_millis(25);

pub(crate) trait PeerTask {
    type Command;

    fn peer(&mut self) -> &mut dyn Peer;

    fn network(&self) -> &NativeNetwork;

    fn perform(&mut self, now: Duration, command: Self::Command);

    /// Passes on the peer's events, and returns whether the task goes on.
    fn deliver(&mut self, now: Duration) -> bool;

    /// The program has dropped its end.
    fn abandon(&mut self, now: Duration);
}

/// The peer's clock reads zero at `epoch`.
pub(crate) async fn drive<T: PeerTask>(
    mut task: T,
    mut commands: mpsc::UnboundedReceiver<T::Command>,
    mut reports: mpsc::Receiver<Report>,
    epoch: Instant,
) {
    let mut timer = interval(ADVANCE_INTERVAL);
    timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            command = commands.recv() => match command {
                Some(command) => task.perform(epoch.elapsed(), command),
                None => return task.abandon(epoch.elapsed()),
            },
            Some(report) = reports.recv() => {
                if let Some(event) = task.network().event_of(&report) {
                    task.peer().handle(epoch.elapsed(), event);
                }
            }
            _ = timer.tick() => task.peer().advance(epoch.elapsed()),
        }
        if !task.deliver(epoch.elapsed()) {
            return;
        }
    }
}
