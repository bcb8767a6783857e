//! The part of encoding that all players share: finding what changed, and writing each change once.

use std::ops::Range;

use gaggle_world::{Schema, Slot, SlotSet, World};
use smallvec::SmallVec;

use super::format::{FieldNumbers, ItemKind};
use super::packer::Packer;
use super::record::EntityRecord;
use crate::ViewerKind;
use crate::prefetch::prefetch;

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
    /// The entities whose key says that they move, which is wrong as soon as they stop.
    moving: Vec<Slot>,
    spare: Vec<Slot>,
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
            spare: Vec::new(),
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
        for &slot in world.changed().as_slice().iter().chain(&settled) {
            let Some(all) = self.published.get_mut(slot.index()).filter(|_| world.is_alive(slot)) else {
                continue;
            };
            for Published { record, .. } in all.iter_mut().flatten().map(Box::as_mut) {
                record.refresh(world, slot);
                record.is_extrapolated = record.is_exact && world.follows_extrapolation(slot);
                if record.body.as_ref().is_some_and(|body| body.is_changing()) {
                    self.unsettled.push(slot);
                }
            }
            if all[ViewerKind::Public as usize]
                .as_ref()
                .is_some_and(|public| public.record.has_news(world.tick))
            {
                self.fresh.insert(slot);
            }
        }
        let mut was_moving = std::mem::replace(&mut self.moving, std::mem::take(&mut self.spare));
        let not_displaced = |slot: &&Slot| !world.displaced().contains(**slot);
        // Adding a Transform moves an entity without a write to its position.
        let reshaped = world.reshaped().as_slice().iter().filter(not_displaced);
        let stopped =
            was_moving.iter().filter(not_displaced).filter(|&&slot| !world.reshaped().contains(slot));
        for &slot in world.displaced().as_slice().iter().chain(reshaped).chain(stopped) {
            self.update_position(world, slot);
        }
        for slot in world.departed() {
            for published in self.published.get_mut(slot.index()).into_iter().flatten().flatten() {
                published.record.mark_departed(world.tick);
                self.fresh.insert(slot);
            }
        }
        was_moving.clear();
        self.spare = was_moving;
        self.previous_tick = world.tick;
    }

    #[inline]
    fn update_position(&mut self, world: &World, slot: Slot) {
        let Some([public, exact @ ..]) =
            self.published.get_mut(slot.index()).filter(|_| world.is_alive(slot))
        else {
            return;
        };
        for published in exact.iter_mut().flatten() {
            published.record.refresh_position(world, slot);
        }
        let Some(Published { record, .. }) = public.as_deref_mut() else { return };
        if let Some((motion, position)) = record.motion.as_mut().zip(world.position(slot)) {
            let is_accelerating = record.body.as_ref().is_some_and(|body| body.is_accelerating());
            let has_new_key = motion.update_position(
                world.tick,
                world.tick - self.previous_tick,
                position,
                is_accelerating,
            );
            if motion.key.moves() {
                self.moving.push(slot);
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
    pub(super) fn prefetch(&self, slot: Slot) {
        if let Some([Some(public), ..]) = self.published.get(slot.index()) {
            prefetch(Some(&public.viewers));
            prefetch(Some(&public.record.changed_at));
            prefetch(public.whole.as_ref().map(|(tick, ..)| tick));
            prefetch(public.update.as_ref().map(|(tick, ..)| tick));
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
        &published.record
    }

    pub(super) fn remove_viewer(&mut self, slot: Slot, viewer: ViewerKind) {
        self.published[slot.index()][viewer as usize].take_if(|published| {
            published.viewers -= 1;
            published.viewers == 0
        });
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
