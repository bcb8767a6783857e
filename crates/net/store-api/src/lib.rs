//! What rooms need of a store. `gaggle-store` provides it with SQL, and `gaggle-rooms` has a store in memory.
//!
//! A room is leased to a process, and a player to a room. Each lease has a *fence*, a number that is never given twice,
//! and a write whose fence is not the current one is refused. So a player is never saved by two rooms.

mod bans;
mod contents;
mod error;
mod fleet;
mod journal;
mod leases;
mod messages;
mod segments;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub use bans::Ban;
pub use contents::{StoreContents, StoredPart, StoredPlayer};
pub use error::StoreError;
pub use fleet::{Eviction, FleetMember, Heartbeat};
pub use journal::{Departure, Exit, Journal, JournalBatch, StoreAction};
pub use leases::{Leases, Login, OpenRoom, PlayerLease, PlayerRecord, RoomLease};
pub use messages::{HUB, INBOX_PAGE, Inbox, Receipt, StoredMessage};
pub use segments::{SegmentedText, join_segments, segment_ids};

/// The body of a transaction. See [`RoomStore::with_leases`].
pub type LeaseTransaction<'a> = dyn FnMut(&mut dyn Leases) -> Result<(), StoreError> + 'a;

/// Where rooms and players are saved. Any call may block, and can be tried again after a failure.
pub trait RoomStore: Send + Sync {
    /// Runs `work` as one transaction, during which nobody else hands out a lease.
    fn with_leases(&self, work: &mut LeaseTransaction) -> Result<(), StoreError>;

    /// Writes the checkpoints in the journal that the store does not have yet, all or nothing. Returns how many
    /// checkpoints the store had confirmed and then lost, which happens when a lagging standby takes over.
    fn write(&self, journal: &mut Journal) -> Result<i64, StoreError>;

    /// Gives up a room's lease, and the leases of any players who are still in it.
    fn close_room(&self, room: &str, fence: i64) -> Result<(), StoreError>;

    /// Gives up all of this process's leases.
    fn retire(&self) -> Result<(), StoreError>;

    /// Reads all the saves, and where each player belongs, as they are at one moment.
    fn contents(&self) -> Result<StoreContents, StoreError>;

    /// Reads a room's save without leasing the room.
    fn parts_of(&self, room: &str) -> Result<BTreeMap<String, Arc<str>>, StoreError>;

    /// The oldest messages in an inbox, up to [`INBOX_PAGE`], without those that are set aside.
    fn read_inbox(&self, inbox: &Inbox) -> Result<Vec<StoredMessage>, StoreError>;

    /// The inboxes that have messages, among those of all rooms and of the players whom this process has.
    fn waiting_inboxes(&self) -> Result<Vec<Inbox>, StoreError>;

    /// Puts the messages that were set aside back in their inboxes.
    fn retry_messages(&self) -> Result<(), StoreError>;

    /// Sends a text to each other server of the fleet, and returns those that have come for this one. Each server's
    /// arrive in order, and at most once.
    fn exchange_notices(&self, _outgoing: Option<&str>) -> Result<Vec<String>, StoreError> {
        Ok(Vec::new())
    }

    /// Leases a room to this process before any player needs it. `None` if another server has it.
    fn open_room(&self, name: &str) -> Result<Option<RoomLease>, StoreError> {
        let mut lease = None;
        self.with_leases(&mut |leases| {
            if !leases.open_rooms()?.iter().any(|room| room.name == name && room.other_server.is_some()) {
                lease = Some(leases.lease_room(name)?);
            }
            Ok(())
        })?;
        Ok(lease)
    }

    /// Whether everything that has been written would survive a crash. A database only returns from a write once it
    /// would, but a browser's storage catches up later.
    fn is_durable(&self) -> bool {
        true
    }

    /// If a fleet of servers shares the store, how long the others wait for one that has gone silent.
    fn fleet_timeout(&self) -> Option<Duration> {
        None
    }

    /// Renews this process's leases in a fleet. It is due several times within [`RoomStore::fleet_timeout`].
    fn heartbeat(&self, _member: &FleetMember) -> Result<Heartbeat, StoreError> {
        Ok(Heartbeat::default())
    }
}
