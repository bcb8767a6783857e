//! What a room shares with its manager, which may be on another thread.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use gaggle_protocol::Queue;
use gaggle_store_api::{Inbox, Journal, RoomStore, StoreError};
use gaggle_world::{Event, RoomListing};

use crate::lock::lock;

/// Whether a room can close to make space for another.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Occupancy {
    /// It has players, is kept open, or cannot be saved.
    #[default]
    Needed,
    EmptySince(Duration),
    Closing,
}

#[derive(Default)]
pub struct RoomStatus {
    pub name: String,
    pub(crate) fence: i64,
    /// The fences of the players who are leased to the room, by their ids.
    players: Mutex<BTreeMap<Arc<str>, i64>>,
    occupancy: Mutex<Occupancy>,
    /// What other rooms see of it. The hub, and a room that is closing, have none.
    listing: Mutex<Option<RoomListing>>,
    /// The events that answer its rules' requests.
    pub(crate) answers: Queue<Event>,
    /// It is here so that the manager can write the last checkpoint of a room that hangs.
    journal: Mutex<Journal>,
    /// It grows for as long as the room gets through its ticks.
    pub(crate) heartbeats: AtomicU64,
    /// Whether a checkpoint is failing or overdue.
    pub(crate) is_unsaved: AtomicBool,
    pub(crate) is_over: AtomicBool,
    /// Whether it is over because it could not start.
    pub(crate) has_failed: AtomicBool,
    pub(crate) wants_flush: AtomicBool,
}

impl RoomStatus {
    pub(crate) fn new(name: &str, fence: i64) -> Self {
        Self { name: name.into(), fence, journal: Journal::new(name, fence).into(), ..Self::default() }
    }

    /// Asks for a checkpoint at once, however long taking it holds up a tick.
    pub fn request_flush(&self) {
        self.wants_flush.store(true, Relaxed);
    }

    /// Whether the store has a checkpoint from after the last [`RoomStatus::request_flush`], or the room has closed.
    pub fn is_flushed(&self) -> bool {
        !self.wants_flush.load(Relaxed) || self.is_over.load(Relaxed)
    }

    pub(crate) fn players(&self) -> MutexGuard<'_, BTreeMap<Arc<str>, i64>> {
        lock(&self.players)
    }

    pub(crate) fn occupancy(&self) -> MutexGuard<'_, Occupancy> {
        lock(&self.occupancy)
    }

    pub(crate) fn listing(&self) -> MutexGuard<'_, Option<RoomListing>> {
        lock(&self.listing)
    }

    /// The fence of the lease by which the room has this inbox, if it does.
    pub(crate) fn fence_of(&self, inbox: &Inbox) -> Option<i64> {
        match inbox {
            Inbox::Room(name) => (*name == self.name).then_some(self.fence),
            Inbox::Player(id) => self.players().get(id.as_str()).copied(),
        }
    }

    /// The lock is held while the store is written, so neither a tick nor the manager may wait for it.
    pub(crate) fn journal(&self) -> MutexGuard<'_, Journal> {
        lock(&self.journal)
    }

    /// Waits until the store has the room's last checkpoint.
    pub(crate) fn write_journal(&self, store: &dyn RoomStore) -> Result<(), StoreError> {
        let lost = store.write(&mut self.journal())?;
        if lost > 0 {
            tracing::warn!(
                "the store had lost {lost} checkpoints of the room {:?}, which have been written again",
                self.name
            );
        }
        Ok(())
    }
}
