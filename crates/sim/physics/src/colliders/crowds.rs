//! Keeps crowds within the world's limit, since the contacts of a crowd grow with the square of its size.
//!
//! A collider's *load* is the cost of its neighbours of at least its own size, so a floor under thousands of
//! crates has none. Each collider has some free load, and all share the limit for the excess. Over the limit,
//! the class with the most excess is *restricted* to the free load: its newest colliders are disabled until
//! there is room for them.

use std::collections::{BTreeSet, BinaryHeap};
use std::ops::ControlFlow;

use gaggle_world::builtin::BODY;
use gaggle_world::{ClassId, EntityId, Role, Slot, SlotBits, SlotSet, World};
use glam::Vec2;
use rustc_hash::FxHashMap;

use super::{Collider, ColliderProperties, Colliders, Driver};
use crate::work::StepCounter;

/// The load of two pieces whose boxes overlap. One that is only near has a load of 1.
const OVERLAP: usize = 16;
/// An overlap with a body takes several times as much memory and time.
const BODY_OVERLAP: usize = 4 * OVERLAP;
const MAX_FREE_LOAD: usize = 64 * OVERLAP;
/// Bodies are paired with shapes that are about this far apart.
const MARGIN: Vec2 = Vec2::splat(2.0);
/// How many disabled colliders are checked for room in one tick.
const TRIED_PER_TICK: usize = 1024;

const TOO_CROWDED: &str = "is in too large a crowd, so the newest of its colliders there are left out: they touch nothing, and bodies \
                       among them stand still. Spread them out, have them ignore their own layer, or raise `contacts` under [limits]";

#[derive(Default)]
pub(super) struct Crowds {
    /// The colliders whose load may have changed.
    pub due: SlotSet,
    free_load: usize,
    has_bodies: bool,
    /// Each collider's load beyond the free load, if it had any when last measured. Of two neighbours, the
    /// one that moved last has counted the other.
    excesses: FxHashMap<Slot, usize>,
    total_excess: usize,
    disabled: BTreeSet<EntityId>,
    restricted: Vec<ClassId>,
    tick: u64,
}

/// The colliders that are still to be measured. The largest come first, then non-static ones, then the newest.
#[derive(Default)]
struct MeasureQueue {
    heap: BinaryHeap<(usize, bool, u64, Slot)>,
    is_queued: SlotBits,
}

impl MeasureQueue {
    fn push(&mut self, world: &World, colliders: &Colliders, slot: Slot) {
        // A client works out contacts only for what it moves itself.
        let is_ours = world.role() == Role::Server || world.is_predicted(slot) || world.id(slot).is_local();
        if let Some(collider) =
            colliders.get(slot).filter(|collider| is_ours && !collider.properties.is_disabled)
            && self.is_queued.set(slot, true)
        {
            self.heap.push((
                colliders.level_of(slot),
                collider.properties.reports(),
                collider.id.0 as u64,
                slot,
            ));
        }
    }

    fn pop(&mut self) -> Option<Slot> {
        let (.., slot) = self.heap.pop()?;
        self.is_queued.set(slot, false);
        Some(slot)
    }
}

impl Crowds {
    pub fn update(&mut self, world: &mut World, colliders: &mut Colliders) {
        let limit = world.limits.contacts as usize * OVERLAP;
        self.set_free_load(world, colliders, limit);
        if !self.disabled.is_empty() && std::mem::replace(&mut self.tick, world.tick) != world.tick {
            self.re_enable(world, colliders);
        }
        let mut queue = MeasureQueue::default();
        while let Some(slot) = self.due.pop() {
            self.set_excess(slot, 0);
            queue.push(world, colliders, slot);
        }
        let mut are_excesses_fresh = false;
        while let Some(slot) = queue.pop() {
            self.set_excess(slot, 0);
            let is_restricted = self.restricted.contains(&world.class(slot));
            let max_load =
                self.free_load + if is_restricted { 0 } else { limit.saturating_sub(self.total_excess) };
            let load = self.load(world, colliders, slot, max_load);
            if load > max_load && is_restricted {
                self.disabled.insert(world.id(slot));
                colliders.set_disabled(world, slot, true);
                continue;
            }
            self.set_excess(slot, load.saturating_sub(self.free_load));
            if load > max_load {
                // A resting collider's neighbours may have left, so all are measured again before a class is
                // restricted.
                if std::mem::replace(&mut are_excesses_fresh, true) {
                    self.restrict_worst_class(world, colliders);
                }
                for slot in std::mem::take(&mut self.excesses).into_keys() {
                    queue.push(world, colliders, slot);
                }
                self.total_excess = 0;
            } else if load > 4 * OVERLAP {
                queue_smaller_neighbours(world, colliders, slot, &mut queue);
            }
        }
    }

    /// With very many colliders the free load shrinks, so that its total is about four times the limit.
    fn set_free_load(&mut self, world: &World, colliders: &Colliders, limit: usize) {
        let count = colliders.count.saturating_sub(self.disabled.len()).max(1);
        let free_load = 1 << (limit / count).saturating_mul(4).clamp(OVERLAP, 2 * MAX_FREE_LOAD).ilog2();
        let has_bodies = world.role() == Role::Server && !world.is_unused(BODY);
        // A count that hovers about a power of two must not cause everything to be measured again each time.
        if free_load < self.free_load || free_load > 2 * self.free_load || has_bodies != self.has_bodies {
            self.free_load = free_load.min(MAX_FREE_LOAD);
            self.has_bodies = has_bodies;
            for entry in colliders.by_slot.iter().flatten() {
                self.due.insert(entry.collider.slot);
            }
        }
    }

    fn set_excess(&mut self, slot: Slot, excess: usize) {
        let old = if excess > 0 { self.excesses.insert(slot, excess) } else { self.excesses.remove(&slot) };
        self.total_excess = self.total_excess + excess - old.unwrap_or(0);
    }

    fn restrict_worst_class(&mut self, world: &mut World, colliders: &Colliders) {
        let mut by_class = Vec::new();
        let class_of = |slot| world.class(slot).0 as usize;
        for (&slot, excess) in &self.excesses {
            by_class.resize(by_class.len().max(class_of(slot) + 1), 0);
            by_class[class_of(slot)] += excess;
        }
        let rank = |slot: Slot| (by_class[class_of(slot)], self.excesses[&slot], world.id(slot));
        let all = || self.excesses.keys().copied();
        let worst = all().max_by_key(|&slot| rank(slot)).expect("one has just gone over the limit");
        // Prefer the largest collider nearby, since one under a pile of larger ones did not cause the crowd.
        let area = |slot| colliders.get(slot).expect("it has a collider").area;
        let near = all().filter(|&slot| area(slot).touches(area(worst)));
        let worst = near.max_by_key(|&slot| (colliders.level_of(slot), rank(slot))).unwrap_or(worst);
        self.restricted.push(world.class(worst));
        world.report(worst, TOO_CROWDED);
    }

    /// Enables the colliders that have room again. A class stays restricted while any of its colliders is disabled.
    fn re_enable(&mut self, world: &World, colliders: &mut Colliders) {
        let turns = self.disabled.len().div_ceil(TRIED_PER_TICK) as u64;
        self.restricted.clear();
        let mut disabled = std::mem::take(&mut self.disabled);
        disabled.retain(|&id| {
            let Some(slot) = colliders
                .find(world, id)
                .filter(|collider| collider.properties.is_disabled)
                .map(|collider| collider.slot)
            else {
                return false;
            };
            let has_room = id.0 as u64 % turns == world.tick % turns
                && self.load(world, colliders, slot, self.free_load) <= self.free_load;
            if has_room {
                colliders.set_disabled(world, slot, false);
                self.due.insert(slot);
            } else if !self.restricted.contains(&world.class(slot)) {
                self.restricted.push(world.class(slot));
            }
            !has_room
        });
        self.disabled = disabled;
    }

    /// Measures a collider's load, and stops counting just over `max_load`.
    fn load(&self, world: &World, colliders: &Colliders, slot: Slot, max_load: usize) -> usize {
        let me = colliders.get(slot).expect("it has a collider");
        let work = StepCounter::up_to(max_load as i64);
        if me.is_tiles() {
            return (colliders.tile_layers.len() * BODY_OVERLAP).min(max_load + 1);
        }
        let can_stop_bodies = |properties: ColliderProperties| {
            self.has_bodies && !properties.is_sensor && !properties.is_disabled
        };
        let ours = ColliderProperties { is_disabled: false, ..me.properties };
        // Each piece is tested by itself.
        let pieces = me.geometry.pieces().len().saturating_sub(1);
        _ = work.add(if can_stop_bodies(ours) { pieces * OVERLAP } else { 0 });
        let area = me.area.grown(MARGIN);
        let levels = colliders.level_of(slot)..usize::MAX;
        _ = colliders.grid.each_near(area, levels, &mut |theirs, slots| {
            let are_both_solid = can_stop_bodies(ours) && can_stop_bodies(theirs);
            if !ours.notices(theirs) {
                // Even a pair that cannot touch takes some time to rule out.
                return work.add(if are_both_solid { slots.len() } else { 0 });
            }
            let has_body = ours.driver == Driver::Body || theirs.driver == Driver::Body;
            let weight = if are_both_solid && has_body { BODY_OVERLAP } else { OVERLAP };
            for other in
                slots.iter().filter(|&&other| other != slot).filter_map(|&other| colliders.get(other))
            {
                work.add(1)?;
                if other.area.touches(area) {
                    measure_pair(world, me, other, weight, &work)?;
                }
            }
            ControlFlow::Continue(())
        });
        work.steps().min(max_load as i64 + 1) as usize
    }
}

fn measure_pair(
    world: &World,
    me: &Collider,
    other: &Collider,
    weight: usize,
    work: &StepCounter,
) -> ControlFlow<()> {
    if me.geometry.pieces().len() == 1 && other.geometry.pieces().len() == 1 {
        return work.add(weight);
    }
    other.each_piece(world, me.area.grown(MARGIN), work, |piece, _| {
        me.each_piece(world, piece.area().grown(MARGIN), work, |_, _| work.add(weight))
    })
}

/// Smaller neighbours count this collider in their load, and may now be under a whole pile of such colliders.
fn queue_smaller_neighbours(world: &World, colliders: &Colliders, slot: Slot, queue: &mut MeasureQueue) {
    let me = colliders.get(slot).expect("it has a collider");
    _ = colliders.grid.each_near(me.area.grown(MARGIN), 0..colliders.level_of(slot), &mut |theirs, slots| {
        if me.properties.notices(theirs) {
            for &other in slots {
                queue.push(world, colliders, other);
            }
        }
        ControlFlow::Continue(())
    });
}
