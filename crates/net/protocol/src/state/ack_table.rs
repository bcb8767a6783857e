//! Tracks, for one client, which state of each entity has been sent and acked.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use gaggle_world::{EntityId, Slot, World};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::publisher::Publisher;
use crate::prefetch::{MAX_PREFETCHES, prefetch, prefetch_end};
use crate::{Absence, Frame, PacketChannel, Receipt, ViewerKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    Seen(ViewerKind),
    Absent(Absence),
    /// The entry is not in use.
    Free,
}

/// Aligned to one cache line, because with many players nearly every access to an entry is a miss.
#[repr(align(64))]
pub(super) struct EntityAcks {
    pub id: EntityId,
    pub slot: Slot,
    pub presence: Presence,
    /// The tick at which `presence` began. Acks of earlier items are ignored, as they may be for another entity.
    since: u64,
    /// The last change that the client should get.
    changed_at: u64,
    pub acked: Option<u64>,
    pub sent: u64,
    pub is_exact: bool,
    /// Whether it is in `due`.
    pub is_due: bool,
    /// Whether an item for it is in the reliable stream. No other is sent until that one is acked.
    pub is_streaming: bool,
    pub priority: u32,
}

impl EntityAcks {
    /// The tick of the latest change, unless the client is known to have it.
    #[inline]
    pub fn unacked_change(&self) -> Option<u64> {
        (self.acked < Some(self.changed_at)).then_some(self.changed_at)
    }
}

/// The items of one packet or reliable message that is in flight.
struct SentBatch {
    /// The last packet's sequence number, or the message's end offset.
    receipt: u64,
    /// How many packets it has, and how many of those are not acked yet.
    packets: u8,
    unacked: u8,
    tick: u64,
    /// Where its entries start in the queue that all batches share.
    start: u64,
    len: usize,
}

#[derive(Default)]
struct SentBatches {
    batches: VecDeque<SentBatch>,
    entries: VecDeque<u32>,
    /// How many entries have left the queue.
    popped: u64,
}

impl SentBatches {
    fn push(&mut self, receipt: u64, packets: u8, tick: u64, entries: &mut Vec<u32>) {
        let start = self.popped + self.entries.len() as u64;
        self.batches.push_back(SentBatch {
            receipt,
            packets,
            unacked: packets,
            tick,
            start,
            len: entries.len(),
        });
        self.entries.extend(entries.drain(..));
    }

    fn entries(&self, batch: &SentBatch) -> impl Iterator<Item = u32> {
        let start = (batch.start - self.popped) as usize;
        self.entries.range(start..start + batch.len).copied()
    }

    fn pop(&mut self) {
        let len = self.batches.pop_front().map_or(0, |batch| batch.len);
        self.entries.drain(..len);
        self.popped += len as u64;
    }
}

#[derive(Default)]
pub(super) struct AckTable {
    pub entries: Vec<EntityAcks>,
    /// A dense copy of each entry's slot, which makes the search for changes fast.
    slots: Vec<Slot>,
    free: Vec<u32>,
    /// Indices into `entries`, by the hash of their id. Storing no keys makes it a quarter of a map's size.
    by_id: HashTable<u32>,
    /// The entries that the player owns or predicts with a parent. The publisher's list of changes leaves them out.
    owned: Vec<u32>,
    /// The entries that the player's predicted rules have changed, with the tick. They count as exact until it is acked.
    foreign: Vec<(u32, u64)>,
    /// The entries to send. An exact one stays here until it is acknowledged.
    pub due: Vec<u32>,
    /// The entries that may have changed in this snapshot, if `has_searched`.
    found: SmallVec<[u32; 6]>,
    has_searched: bool,
    packets: SentBatches,
    messages: SentBatches,
}

impl AckTable {
    pub fn find(&mut self, id: EntityId) -> Option<&mut EntityAcks> {
        self.index_of(id).map(|index| &mut self.entries[index as usize])
    }

    #[inline]
    fn index_of(&self, id: EntityId) -> Option<u32> {
        self.by_id.find(hash(id), |&index| self.entries[index as usize].id == id).copied()
    }

    /// The entries went in `count` packets, of which `sequence` is the last.
    pub fn sent_in_packets(&mut self, sequence: u64, count: u8, tick: u64, entries: &mut Vec<u32>) {
        self.packets.push(sequence, count, tick, entries);
    }

    pub fn sent_in_message(&mut self, end_offset: u64, tick: u64, entries: &mut Vec<u32>) {
        for &index in entries.iter() {
            self.entries[index as usize].is_streaming = true;
        }
        self.messages.push(end_offset, 0, tick, entries);
    }

    #[inline]
    pub fn prefetch_lists(&mut self) {
        const SLOTS_IN_A_LINE: usize = 16;
        prefetch(self.packets.batches.front().map(|batch| &batch.tick));
        prefetch(self.packets.entries.front());
        prefetch_end(&mut self.due);
        prefetch(self.free.last());
        prefetch(self.owned.first());
        for slot in self.slots.iter().step_by(SLOTS_IN_A_LINE).take(MAX_PREFETCHES) {
            prefetch(Some(slot));
        }
    }

    /// Prefetches the entries and the records that a snapshot is sure to need.
    #[inline]
    pub fn prefetch_entries(&self, publisher: &Publisher, frame: &Frame) {
        for &index in self.packets.entries.iter().take(MAX_PREFETCHES).chain(self.free.last()) {
            prefetch(Some(&self.entries[index as usize].since));
        }
        for &index in self.found.iter().take(MAX_PREFETCHES) {
            prefetch(Some(&self.entries[index as usize].since));
            publisher.prefetch(self.slots[index as usize], ViewerKind::Public);
        }
        for &slot in crossed(frame) {
            publisher.prefetch(slot, ViewerKind::Public);
        }
        publisher.prefetch(frame.player_slot(), ViewerKind::Owner);
    }

    #[inline]
    pub fn prefetch_lookups(&self, world: &World, frame: &Frame) {
        for &slot in crossed(frame) {
            // Accepting the first candidate saves a branch on its entry, which has not arrived yet.
            let candidate = self.by_id.find(hash(world.id(slot)), |_| true);
            prefetch(candidate.map(|&index| &self.entries[index as usize].since));
        }
    }

    /// Finds the entries whose public record has changed, unless that is done for this snapshot.
    pub fn search_for_changes(&mut self, world: &World, publisher: &mut Publisher, frame: &Frame) {
        if std::mem::replace(&mut self.has_searched, true) {
            return;
        }
        // Search the shorter list, so that the cost depends on what changed and who sees it.
        let mut found = std::mem::take(&mut publisher.found);
        found.resize(found.len().max(self.slots.len()), 0);
        let fresh = publisher.fresh();
        let mut count = 0;
        if fresh.as_slice().len() * 4 < self.slots.len() {
            let seen = fresh.as_slice().iter().filter(|&&slot| frame.contains(slot));
            for index in seen.filter_map(|&slot| self.index_of(world.id(slot))) {
                found[count] = index;
                count += 1;
            }
        } else {
            // This loop has no branch, since every match would be a misprediction.
            for (index, &slot) in (0..).zip(&self.slots) {
                found[count] = index;
                count += usize::from(fresh.contains(slot));
            }
        }
        self.found.extend_from_slice(&found[..count]);
        publisher.found = found;
    }

    pub fn read_receipts(&mut self, channel: &mut PacketChannel) {
        let mut packets = std::mem::take(&mut self.packets);
        while let Some(receipt) = channel.poll_receipt() {
            let (Receipt::Acked(sequence) | Receipt::Lost(sequence)) = receipt;
            let at = packets.batches.partition_point(|batch| batch.receipt < sequence);
            let Some(batch) = packets
                .batches
                .get_mut(at)
                .filter(|batch| batch.receipt - sequence < u64::from(batch.packets))
            else {
                continue;
            };
            if matches!(receipt, Receipt::Acked(_)) {
                batch.unacked = batch.unacked.saturating_sub(1);
                if batch.unacked > 0 {
                    continue;
                }
            }
            let batch = &packets.batches[at];
            for index in packets.entries(batch) {
                if matches!(receipt, Receipt::Acked(_)) {
                    self.acknowledge(index, batch.tick);
                } else if self.entries[index as usize].sent == batch.tick {
                    self.make_due(index);
                }
            }
        }
        while packets.batches.front().is_some_and(|oldest| oldest.receipt < channel.oldest_awaited()) {
            packets.pop();
        }
        self.packets = packets;

        while let Some(batch) =
            self.messages.batches.front().filter(|batch| channel.is_delivered(batch.receipt))
        {
            let tick = batch.tick;
            let entries: Vec<u32> = self.messages.entries(batch).collect();
            for index in entries {
                self.entries[index as usize].is_streaming = false;
                self.acknowledge(index, tick);
            }
            self.messages.pop();
        }
        self.due.retain(|&index| {
            let entry = &mut self.entries[index as usize];
            entry.is_due = entry.presence != Presence::Free && entry.unacked_change().is_some();
            entry.is_due
        });
    }

    #[inline]
    fn acknowledge(&mut self, index: u32, tick: u64) {
        let entry = &mut self.entries[index as usize];
        if entry.since > tick {
            return;
        }
        entry.acked = entry.acked.max(Some(tick));
        if matches!(entry.presence, Presence::Absent(_)) && !entry.is_streaming {
            entry.presence = Presence::Free;
            if let Ok(listed) = self.by_id.find_entry(hash(entry.id), |&listed| listed == index) {
                listed.remove();
            }
            self.free.push(index);
        }
    }

    #[inline]
    fn make_due(&mut self, index: u32) {
        if !std::mem::replace(&mut self.entries[index as usize].is_due, true) {
            self.due.push(index);
        }
    }

    pub fn apply_frame(&mut self, world: &World, publisher: &mut Publisher, frame: &Frame) {
        self.forget_acked_foreign_changes(publisher);
        for &slot in frame.left() {
            let why = if world.is_alive(slot) { Absence::OutOfView } else { Absence::Despawned };
            self.set_presence(world, publisher, frame, slot, Presence::Absent(why));
        }
        self.search_for_changes(world, publisher, frame);
        self.found.extend_from_slice(&self.owned);
        for at in 0..self.found.len() {
            self.check(world, publisher, frame, self.found[at]);
        }
        self.found.clear();
        self.has_searched = false;
        for &slot in frame.entered() {
            self.set_presence(world, publisher, frame, slot, Presence::Seen(frame.viewer_kind(world, slot)));
        }
        for &(index, _) in &self.foreign {
            self.entries[index as usize].is_exact = true;
        }
    }

    fn forget_acked_foreign_changes(&mut self, publisher: &Publisher) {
        self.foreign.retain(|&(index, tick)| {
            let entry = &mut self.entries[index as usize];
            let is_acked = entry.acked >= Some(tick);
            if is_acked && let Presence::Seen(viewer) = entry.presence {
                entry.is_exact = publisher.record(entry.slot, viewer).is_exact;
            }
            !is_acked
        });
    }

    #[inline]
    fn note_foreign_change(&mut self, world: &World, frame: &Frame, index: u32) {
        let entry = &self.entries[index as usize];
        if !entry.is_exact && world.has_change_predicted_by(entry.slot, frame.player()) {
            self.foreign.push((index, world.tick));
        }
    }

    #[inline]
    fn check(&mut self, world: &World, publisher: &mut Publisher, frame: &Frame, index: u32) {
        let entry = &mut self.entries[index as usize];
        let (Presence::Seen(viewer), slot) = (entry.presence, entry.slot) else { return };
        let record = publisher.record(slot, viewer);
        if (record.shaped_at == world.tick || record.has_parent) && frame.viewer_kind(world, slot) != viewer {
            self.set_presence(world, publisher, frame, slot, Presence::Seen(frame.viewer_kind(world, slot)));
        } else if record.has_news(world.tick) {
            entry.changed_at = world.tick;
            entry.is_exact = record.is_exact;
            self.note_foreign_change(world, frame, index);
            self.make_due(index);
        }
    }

    fn set_presence(
        &mut self,
        world: &World,
        publisher: &mut Publisher,
        frame: &Frame,
        slot: Slot,
        presence: Presence,
    ) {
        let id = world.id(slot);
        let tick = world.tick;
        let index = self.index_of(id).unwrap_or_else(|| self.add(id, slot));
        let entry = &mut self.entries[index as usize];
        if let Presence::Seen(viewer) = entry.presence {
            entry.is_exact = publisher.record(slot, viewer).is_exact;
            publisher.remove_viewer(slot, viewer);
            if viewer != ViewerKind::Public {
                self.owned.retain(|&owned| owned != index);
            }
        }
        if let Presence::Seen(viewer) = presence {
            // An entity that the client has predicted so far changes hands in an exact payload.
            if matches!(entry.presence, Presence::Seen(_)) && entry.is_exact {
                self.foreign.push((index, tick));
            }
            entry.is_exact = publisher.add_viewer(world, slot, viewer).is_exact;
            if viewer != ViewerKind::Public {
                self.owned.push(index);
            }
        }
        entry.presence = presence;
        entry.since = tick;
        entry.changed_at = tick;
        entry.acked = None;
        self.note_foreign_change(world, frame, index);
        self.make_due(index);
    }

    fn add(&mut self, id: EntityId, slot: Slot) -> u32 {
        let entry = EntityAcks {
            id,
            slot,
            presence: Presence::Free,
            since: 0,
            changed_at: 0,
            acked: None,
            sent: 0,
            is_exact: false,
            is_due: false,
            is_streaming: false,
            priority: 0,
        };
        let index = if let Some(index) = self.free.pop() {
            self.entries[index as usize] = entry;
            self.slots[index as usize] = slot;
            index
        } else {
            self.entries.push(entry);
            self.slots.push(slot);
            self.entries.len() as u32 - 1
        };
        self.by_id.insert_unique(hash(id), index, |&index| hash(self.entries[index as usize].id));
        index
    }
}

#[inline]
fn crossed(frame: &Frame) -> impl Iterator<Item = &Slot> {
    frame.left().iter().chain(frame.entered()).take(MAX_PREFETCHES)
}

#[inline]
fn hash(id: EntityId) -> u64 {
    FxBuildHasher.hash_one(id)
}
