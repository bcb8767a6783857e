//! A store in memory, for tests and for a browser, whose page copies what changes to its own database.

mod backup;
mod entries;
mod file;
mod inboxes;
mod state;

use std::sync::{Arc, Mutex, MutexGuard};

use gaggle_saves::{SaveParts, SavePlan};
use gaggle_store_api::{
    Inbox, Journal, LeaseTransaction, Leases, RoomStore, StoreContents, StoreError, StoredMessage,
};

use self::entries::{Entries, FIRST_PLAYER, NAME, PLAYER, SHAPE};
use self::state::StoreState;
use crate::lock::lock;

pub(crate) fn to_json(value: &impl serde::Serialize) -> Arc<str> {
    serde_json::to_string(value).expect("it is plain data").into()
}

/// The default one is kept nowhere else, and counts each write as durable at once.
#[derive(Default)]
pub struct MemoryStore(Mutex<StoreState>);

impl MemoryStore {
    /// Opens a JSON object of everything that [`MemoryStore::take_writes`] has given. It also returns whether that is
    /// being migrated, and so should be backed up. An error names what does not fit the game.
    pub fn open(json: &str, plan: &SavePlan) -> Result<(Self, bool), String> {
        let mut entries = Entries::read(json)?;
        entries.verify(plan)?;
        let old_shape = entries.all.get(SHAPE).filter(|shape| plan.migrates(shape)).cloned();
        if let Some(shape) = &old_shape {
            entries.rename_rooms(plan, shape);
        }
        entries.set(SHAPE.into(), Some(plan.shape().into()));
        let store = Self::default();
        store.state().entries = entries;
        let rename = |room: &str| {
            old_shape.as_ref().map_or_else(|| room.into(), |shape| plan.rename_room(shape, room))
        };
        store.state().index_entries(&rename)?;
        Ok((store, old_shape.is_some()))
    }

    /// The store as the next process would find it, if it were a database.
    pub fn after_restart(&self, plan: &SavePlan) -> Result<Self, String> {
        let (store, _) = Self::open(&self.to_json(), plan)?;
        let mut records = self.state().players.clone();
        records.iter_mut().for_each(|(_, record)| (record.room_fence, record.fence) = (0, 0));
        store.state().players = records;
        Ok(store)
    }

    /// All the saves, as [`MemoryStore::open`] takes them.
    pub fn to_json(&self) -> String {
        self.state().entries.to_json()
    }

    /// The changes to write next, in one transaction, as a JSON object. A null is a key to delete.
    pub fn take_writes(&self) -> Option<String> {
        let mut state = self.state();
        let changes = std::mem::take(state.entries.changes.as_mut().filter(|changes| !changes.is_empty())?);
        state.is_writing = true;
        Some(serde_json::to_string(&changes).expect("they are plain data"))
    }

    /// Notes that all the writes that have been taken are durable.
    pub fn confirm_writes(&self) {
        self.state().is_writing = false;
    }

    /// The room that a player has been sent to, and has not joined yet.
    pub fn sent_to(&self, id: &str) -> Option<String> {
        let record = self.state().player(id).ok()??;
        (record.is_sent && record.room_fence == 0).then_some(record.room)
    }

    /// The names of the local players who have played, the first player's first.
    pub fn names(&self) -> Vec<String> {
        self.state().entries.names().map(|(_, name)| name.to_owned()).collect()
    }

    /// Returns the number of the local player with this name, who is added if they are new. A saved player who has no
    /// name is whoever played last, if `last_name` tells that, and otherwise this one.
    pub fn choose_player(&self, name: &str, last_name: &str) -> u64 {
        let entries = &mut self.state().entries;
        let is_nameless = entries.of_player(PLAYER, FIRST_PLAYER).is_some()
            && entries.of_player(NAME, FIRST_PLAYER).is_none();
        if is_nameless && !last_name.is_empty() {
            entries.set_for_player(NAME, FIRST_PLAYER, Some(last_name.into()));
        }
        if let Some((number, _)) = entries.names().find(|&(_, other)| other == name) {
            return number;
        }
        let mut number = 1;
        while entries.of_player(NAME, &format!("local:{number}")).is_some() {
            number += 1;
        }
        entries.set_for_player(NAME, &format!("local:{number}"), Some(name.into()));
        number
    }

    fn state(&self) -> MutexGuard<'_, StoreState> {
        lock(&self.0)
    }
}

impl RoomStore for MemoryStore {
    fn with_leases(&self, work: &mut LeaseTransaction) -> Result<(), StoreError> {
        work(&mut *self.state())
    }

    fn write(&self, journal: &mut Journal) -> Result<i64, StoreError> {
        self.state().write(journal).map(|()| 0)
    }

    fn close_room(&self, _room: &str, fence: i64) -> Result<(), StoreError> {
        self.state().close_room(fence);
        Ok(())
    }

    fn retire(&self) -> Result<(), StoreError> {
        self.state().retire();
        Ok(())
    }

    fn contents(&self) -> Result<StoreContents, StoreError> {
        Ok(self.state().contents())
    }

    fn parts_of(&self, room: &str) -> Result<SaveParts, StoreError> {
        Ok(self.state().entries.parts_of(room))
    }

    fn read_inbox(&self, inbox: &Inbox) -> Result<Vec<StoredMessage>, StoreError> {
        Ok(self.state().inboxes.read(inbox))
    }

    fn waiting_inboxes(&self) -> Result<Vec<Inbox>, StoreError> {
        let state = self.state();
        let playing = state.players.iter().filter(|(_, record)| record.room_fence != 0);
        let players = playing
            .map(|(id, _)| Inbox::Player(id.clone()))
            .filter(|inbox| state.inboxes.has_messages(inbox));
        Ok(state.inboxes.of_rooms().cloned().chain(players).collect())
    }

    fn retry_messages(&self) -> Result<(), StoreError> {
        self.state().retry_messages();
        Ok(())
    }

    fn is_durable(&self) -> bool {
        let state = self.state();
        !state.is_writing && state.entries.changes.as_ref().is_none_or(|changes| changes.is_empty())
    }
}
