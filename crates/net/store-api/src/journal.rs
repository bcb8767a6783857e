//! What a room has saved under one lease, so that a store that is missing some of it can be brought up to date.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Ban, Inbox, Receipt, SegmentedText};

/// How many departures are remembered for a store that can lose confirmed writes.
const MAX_DEPARTURES: usize = 1024;
/// Likewise for actions.
const MAX_ACTIONS: usize = 4096;

/// What has changed from one checkpoint to the next.
#[derive(Clone, Debug, Default)]
pub struct JournalBatch {
    /// By their names. `None` deletes a part.
    pub parts: Vec<(String, Option<SegmentedText>)>,
    /// Each player's id, fence and data.
    pub players: Vec<(Arc<str>, i64, SegmentedText)>,
    pub departures: Vec<Departure>,
    pub actions: Vec<StoreAction>,
}

/// Something that a room's rules have done outside the room. It is stored with their other effects, or not at all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StoreAction {
    /// If the inbox is full, the message goes to the room's own instead, marked as refused.
    Post(Inbox, Arc<str>),
    /// The write is refused as fenced if the message is not there, which happens only when a standby has lost it.
    Receipt(Receipt),
    Ban(Ban),
    /// With the player's id.
    Unban(String),
    /// Deletes the room's save, and leaves it with these parts.
    ResetRoom(Vec<(String, Arc<str>)>),
}

/// A player whom the room lets go.
#[derive(Clone, Debug)]
pub struct Departure {
    pub id: Arc<str>,
    pub fence: i64,
    pub exit: Exit,
}

#[derive(Clone, Debug)]
pub enum Exit {
    Left,
    SentTo(Arc<str>),
    /// With the ids and the addresses that are banned, if any.
    Kicked(Vec<String>),
}

/// Each entry has the serial of the checkpoint that made it. Serials count from 1 under one lease.
#[derive(Debug, Default)]
pub struct Journal {
    pub room: String,
    pub fence: i64,
    /// The serial of the last checkpoint.
    pub serial: i64,
    /// The serial of the last checkpoint that the store has confirmed.
    pub confirmed: i64,
    /// Entries up to this serial may have been forgotten.
    forgotten: i64,
    parts: BTreeMap<String, (i64, Option<SegmentedText>)>,
    /// By their fences, with their ids and data.
    players: BTreeMap<i64, (i64, Arc<str>, SegmentedText)>,
    departures: VecDeque<(i64, Departure)>,
    actions: VecDeque<(i64, StoreAction)>,
}

impl Journal {
    pub fn new(room: &str, fence: i64) -> Self {
        Self { room: room.into(), fence, ..Self::default() }
    }

    /// Adds the next checkpoint.
    pub fn record(&mut self, JournalBatch { parts, players, departures, actions }: JournalBatch) {
        self.serial += 1;
        for (name, data) in parts {
            self.parts.insert(name, (self.serial, data));
        }
        for (id, fence, data) in players {
            self.players.insert(fence, (self.serial, id, data));
        }
        for departure in departures {
            self.departures.push_back((self.serial, departure));
        }
        for action in actions {
            self.actions.push_back((self.serial, action));
        }
    }

    /// Whether a checkpoint that the store has not confirmed has any action.
    pub fn has_new_actions(&self) -> bool {
        self.actions.back().is_some_and(|&(serial, _)| serial > self.confirmed)
    }

    /// The changes since the checkpoint with the serial `stored`. `None` if some of that has been forgotten.
    pub fn since(&self, stored: i64) -> Option<JournalBatch> {
        if stored < self.forgotten {
            return None;
        }
        let mut batch = JournalBatch::default();
        for (name, (serial, data)) in &self.parts {
            if *serial > stored {
                batch.parts.push((name.clone(), data.clone()));
            }
        }
        for (&fence, (serial, id, data)) in &self.players {
            if *serial > stored {
                batch.players.push((id.clone(), fence, data.clone()));
            }
        }
        for (serial, departure) in &self.departures {
            if *serial > stored {
                batch.departures.push(departure.clone());
            }
        }
        let first = self.actions.partition_point(|&(serial, _)| serial <= stored);
        batch.actions.extend(self.actions.range(first..).map(|(_, action)| action.clone()));
        Some(batch)
    }

    /// Notes that the store has everything. `may_lose_it` is for a store that can fail over to a standby.
    pub fn confirm(&mut self, may_lose_it: bool) {
        self.confirmed = self.serial;
        if !may_lose_it {
            self.forgotten = self.serial;
            self.parts.clear();
            self.players.clear();
            self.departures.clear();
            self.actions.clear();
        }
        let excess = self.actions.len().saturating_sub(MAX_ACTIONS);
        for (serial, _) in self.actions.drain(..excess) {
            self.forgotten = self.forgotten.max(serial);
        }
        let excess = self.departures.len().saturating_sub(MAX_DEPARTURES);
        for (serial, departure) in self.departures.drain(..excess) {
            self.players.remove(&departure.fence);
            self.forgotten = self.forgotten.max(serial);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_store_that_is_further_behind_than_the_journal_reaches_is_not_written() {
        let mut journal = Journal::new("main", 1);
        for fence in 1..=MAX_DEPARTURES as i64 + 2 {
            journal.record(JournalBatch {
                parts: vec![("head".into(), Some(fence.to_string().into()))],
                players: vec![("ann".into(), fence, "{}".into())],
                departures: vec![Departure { id: "ann".into(), fence, exit: Exit::Left }],
                actions: Vec::new(),
            });
            journal.confirm(true);
        }
        assert!(journal.since(1).is_none());
        let JournalBatch { parts, players, departures, .. } = journal.since(2).unwrap();
        assert_eq!(parts, [("head".into(), Some("1026".into()))]);
        assert_eq!([players.len(), departures.len(), journal.players.len()], [MAX_DEPARTURES; 3]);
    }
}
