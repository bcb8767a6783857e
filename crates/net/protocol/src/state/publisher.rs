//! The part of encoding that all players share: finding what changed, and writing each change once.

use std::ops::Range;

use gaggle_world::{Schema, Slot, SlotBits, SlotSet, World};
use smallvec::SmallVec;

use super::format::{FieldNumbers, ItemKind};
use super::motion::Track;
use super::packer::Packer;
use super::record::EntityRecord;
use crate::ViewerKind;
use crate::prefetch::{PREFETCH_BATCH, prefetch};

struct Published {
    record: EntityRecord,
    viewers: u32,
    /// The last update that was written: its tick, its baseline, its kind and its range in the publisher's bytes.
    update: Option<(u64, u64, ItemKind, Range<usize>)>,
    /// The item for a new viewer, with its tick. It stays valid for as long as the entity is unchanged and at rest.
    whole: Option<(u64, ItemKind, SmallVec<[u8; 24]>)>,
}

/// Only entities that someone sees have a record, so the rest cost nothing.
pub struct Publisher {
    numbers: FieldNumbers,
    /// Indexed by slot, then by the kind of viewer.
    published: Vec<[Option<Box<Published>>; 3]>,
    /// The entities whose public record changed in this snapshot.
    fresh: SlotSet,
    /// The entities whose key says that they move, which is wrong as soon as they stop. Most follow their key, and
    /// their copy here shows that without a visit to their record.
    moving: Vec<(Slot, Track)>,
    /// Those of `moving` whose record still exists.
    is_moving: SlotBits,
    /// The entities that have a record besides the public one.
    has_private_record: SlotBits,
    /// The bodies whose values may be rounded, which must be made exact as soon as they stop changing.
    unsettled: Vec<Slot>,
    previous_tick: u64,
    bytes: Vec<u8>,
    /// Scratch space, which all replicas share so that it stays in the CPU cache.
    pub(super) packer: Packer,
    pub(super) found: Vec<u32>,
}

impl Publisher {
    pub fn new(schema: &Schema) -> Self {
        Self {
            numbers: FieldNumbers::new(schema),
            published: Vec::new(),
            fresh: SlotSet::default(),
            moving: Vec::new(),
            is_moving: SlotBits::default(),
            has_private_record: SlotBits::default(),
            unsettled: Vec::new(),
            previous_tick: 0,
            bytes: Vec::new(),
            packer: Packer::default(),
            found: Vec::new(),
        }
    }

    /// Starts a snapshot, with the world's changes since the last one.
    pub fn publish(&mut self, world: &World) {
        self.fresh.clear();
        self.bytes.clear();
        let mut settled = std::mem::take(&mut self.unsettled);
        settled.retain(|&slot| !world.changed().contains(slot));
        for batch in world.changed().as_slice().chunks(PREFETCH_BATCH).chain(settled.chunks(PREFETCH_BATCH)) {
            for slot in batch {
                for published in self.published.get(slot.index()).into_iter().flatten().flatten() {
                    published.record.prefetch_entries();
                }
            }
            for &slot in batch {
                self.refresh(world, slot);
            }
        }
        self.update_positions(world);
        for slot in world.departed() {
            for published in self.published.get_mut(slot.index()).into_iter().flatten().flatten() {
                published.record.mark_departed(world.tick);
                self.fresh.insert(slot);
            }
        }
        self.previous_tick = world.tick;
    }

    fn refresh(&mut self, world: &World, slot: Slot) {
        let Some(all) = self.published.get_mut(slot.index()).filter(|_| world.is_alive(slot)) else {
            return;
        };
        for Published { record, .. } in all.iter_mut().flatten().map(Box::as_mut) {
            record.refresh(world, slot);
            record.is_extrapolated = record.is_exact && world.follows_extrapolation(slot);
            if record.body.as_ref().is_some_and(|body| body.is_changing()) {
                self.unsettled.push(slot);
            }
        }
        if all[ViewerKind::Public as usize].as_ref().is_some_and(|public| public.record.has_news(world.tick))
        {
            self.fresh.insert(slot);
        }
    }

    fn update_positions(&mut self, world: &World) {
        let elapsed = (world.tick - self.previous_tick).max(1) as f32;
        let (displaced, reshaped) = (world.displaced(), world.reshaped());
        let mut stopped = Vec::new();
        self.moving.retain_mut(|&mut (slot, ref mut track)| {
            if !self.is_moving.contains(slot) {
                return false;
            }
            let position = world.position(slot).filter(|_| !reshaped.contains(slot));
            if position.is_some_and(|position| track.follow(world.tick, elapsed, position)) {
                return true;
            }
            self.is_moving.set(slot, false);
            let public = self.published[slot.index()][ViewerKind::Public as usize].as_mut();
            if let Some(motion) = public.and_then(|public| public.record.motion.as_mut()) {
                motion.track = *track;
            }
            stopped.extend((!displaced.contains(slot) && !reshaped.contains(slot)).then_some(slot));
            false
        });
        // Adding a Transform moves an entity without a write to its position.
        let only_reshaped = reshaped.as_slice().iter().filter(|&&slot| !displaced.contains(slot));
        let mut private = Vec::new();
        for &slot in displaced.as_slice().iter().chain(only_reshaped).chain(&stopped) {
            if !self.is_moving.contains(slot) {
                self.update_public_position(world, slot, elapsed);
            }
            private.extend(self.has_private_record.contains(slot).then_some(slot));
        }
        for batch in private.chunks(PREFETCH_BATCH) {
            for slot in batch {
                for published in self.published[slot.index()][1..].iter().flatten() {
                    published.record.prefetch_position();
                }
            }
            for &slot in batch.iter().filter(|&&slot| world.is_alive(slot)) {
                for published in self.published[slot.index()][1..].iter_mut().flatten() {
                    published.record.refresh_position(world, slot);
                }
            }
        }
    }

    #[inline]
    fn update_public_position(&mut self, world: &World, slot: Slot, elapsed: f32) {
        let Some([public, ..]) = self.published.get_mut(slot.index()).filter(|_| world.is_alive(slot)) else {
            return;
        };
        let Some(Published { record, .. }) = public.as_deref_mut() else { return };
        if let Some((motion, position)) = record.motion.as_mut().zip(world.position(slot)) {
            let is_accelerating = record.body.as_ref().is_some_and(|body| body.is_accelerating());
            let has_new_key = motion.update_position(world.tick, elapsed, position, is_accelerating);
            if motion.key().moves() {
                self.moving.push((slot, motion.track));
                self.is_moving.set(slot, true);
            }
            if has_new_key {
                record.mark_changed(world.tick);
            }
        } else {
            record.refresh_position(world, slot);
        }
        if record.has_news(world.tick) {
            self.fresh.insert(slot);
        }
    }

    pub(super) fn fresh(&self) -> &SlotSet {
        &self.fresh
    }

    #[inline]
    pub(super) fn prefetch(&self, slot: Slot, viewer: ViewerKind) {
        if let Some(published) =
            self.published.get(slot.index()).and_then(|all| all[viewer as usize].as_ref())
        {
            // These reads have no branch, which would wait for the one before.
            let Published { record, viewers, update, whole } = &**published;
            prefetch(Some(&(*viewers, record.changed_at, record.is_exact, record.motion.is_some())));
            prefetch(Some(&(update.is_some(), whole.is_some())));
        }
    }

    pub(super) fn add_viewer(&mut self, world: &World, slot: Slot, viewer: ViewerKind) -> &EntityRecord {
        if self.published.len() <= slot.index() {
            self.published.resize_with(world.slot_count(), Default::default);
        }
        let new = || {
            Box::new(Published {
                record: EntityRecord::new(world, slot, viewer),
                viewers: 0,
                update: None,
                whole: None,
            })
        };
        let published = self.published[slot.index()][viewer as usize].get_or_insert_with(new);
        published.viewers += 1;
        if viewer != ViewerKind::Public {
            self.has_private_record.set(slot, true);
        }
        &published.record
    }

    pub(super) fn remove_viewer(&mut self, slot: Slot, viewer: ViewerKind) {
        let all = &mut self.published[slot.index()];
        let removed = all[viewer as usize].take_if(|published| {
            published.viewers -= 1;
            published.viewers == 0
        });
        if removed.is_none() {
            return;
        }
        if viewer == ViewerKind::Public {
            self.is_moving.set(slot, false);
        } else {
            self.has_private_record.set(slot, all[1..].iter().any(Option::is_some));
        }
    }

    #[inline]
    pub(super) fn record(&self, slot: Slot, viewer: ViewerKind) -> &EntityRecord {
        &self.published[slot.index()][viewer as usize].as_ref().expect("a viewer keeps its record").record
    }

    /// The item that brings a viewer up to date from the tick that it has acknowledged.
    #[inline]
    pub(super) fn item(
        &mut self,
        world: &World,
        slot: Slot,
        viewer: ViewerKind,
        acked: Option<u64>,
    ) -> (ItemKind, &[u8]) {
        let Published { record, update, whole, .. } =
            self.published[slot.index()][viewer as usize].as_deref_mut().expect("a viewer keeps its record");
        let start = self.bytes.len();
        let Some(baseline) = record.baseline(acked) else {
            whole.take_if(|&mut (tick, ..)| tick != world.tick && !record.has_rested_since(tick));
            let (_, item, body) = whole.get_or_insert_with(|| {
                let item = record.write(&mut self.bytes, world, None, &self.numbers);
                (world.tick, item, self.bytes.drain(start..).collect())
            });
            return (*item, body);
        };
        update.take_if(|&mut (tick, written_for, ..)| (tick, written_for) != (world.tick, baseline));
        let (.., item, range) = update.get_or_insert_with(|| {
            let item = record.write(&mut self.bytes, world, Some(baseline), &self.numbers);
            (world.tick, baseline, item, start..self.bytes.len())
        });
        (*item, &self.bytes[range.clone()])
    }
}
