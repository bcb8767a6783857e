//! Interpolation: where entities are drawn, between two client ticks or between two server snapshots.

use std::collections::VecDeque;
use std::f32::consts::{PI, TAU};
use std::time::Duration;

use gaggle_protocol::{Change, Snapshot};
use gaggle_world::builtin::*;
use gaggle_world::{Cells, EntityId, Query, Slot, World, cell, limits};
use glam::{Affine2, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::passengers::PlatformPassengers;
use super::time::FrameTime;
use crate::Correction;
use crate::layers::simulate::JUMP_DISTANCE;

/// The seconds in which the remaining error of a small correction halves. An error of `LARGE_ERROR` pixels or more takes
/// twice as long, so that it slides and does not dart.
const HALF_LIFE: f32 = 0.04;
const LARGE_ERROR: f32 = 64.0;
/// Seconds of snapshots that are kept when no frame is drawn.
const HISTORY_SECONDS: u64 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Pose {
    pub position: Vec2,
    pub scale: Vec2,
    pub rotation: f32,
}

impl Pose {
    pub const ORIGIN: Self = Self { position: Vec2::ZERO, scale: Vec2::ONE, rotation: 0.0 };

    pub fn transform(self) -> Affine2 {
        Affine2::from_scale_angle_translation(self.scale, self.rotation, self.position)
    }

    /// Applies this pose to `inner`, a pose that is relative to it.
    pub fn then(self, inner: Self) -> Self {
        let rotation = self.rotation + inner.rotation * self.scale.element_product().signum();
        Self {
            position: self.transform().transform_point2(inner.position),
            scale: self.scale * inner.scale,
            rotation,
        }
    }

    #[inline(always)]
    fn lerp(self, next: Self, fraction: f32) -> Self {
        let step = next.position - self.position;
        if (self.scale == next.scale) & (self.rotation == next.rotation) {
            return Self { position: self.position + step * fraction, ..next };
        }
        let mut turn = next.rotation - self.rotation;
        if turn.abs() > PI {
            turn = (turn + PI).rem_euclid(TAU) - PI;
        }
        // A sprite that flips does so at once, instead of shrinking through zero.
        let mirrors = (self.scale * next.scale).min_element() < 0.0;
        let scale = if mirrors { next.scale } else { self.scale + (next.scale - self.scale) * fraction };
        Self { position: self.position + step * fraction, scale, rotation: self.rotation + turn * fraction }
    }
}

pub(super) struct PoseColumns<'a> {
    world: &'a World,
    cells: [Cells<'a>; 3],
}

impl<'a> PoseColumns<'a> {
    pub fn of(world: &'a World) -> Self {
        Self { world, cells: [POSITION, SCALE, ROTATION].map(|field| world.cells(field)) }
    }

    #[inline]
    fn get(&self, slot: Slot) -> Option<Pose> {
        let [position, scale, rotation] = &self.cells;
        let row = position.row(slot)?;
        let rotation = f64::from_bits(rotation.at(row)) as f32;
        Some(Pose {
            position: cell::to_vec2(position.at(row)),
            scale: cell::to_vec2(scale.at(row)),
            rotation,
        })
    }
}

#[derive(Default)]
pub(super) struct Interpolation {
    /// By slot: an entity, and its pose before the last tick or the last snapshot.
    before: Vec<Option<(EntityId, Pose)>>,
    /// The server's entities that have moved lately, with their poses at its ticks.
    histories: FxHashMap<EntityId, VecDeque<(u64, Pose)>>,
    last_snapshot: u64,
    /// The visual offset that is left on each predicted entity after corrections.
    errors: FxHashMap<EntityId, Vec2>,
    last_frame: Duration,
    passengers: PlatformPassengers,
}

impl Interpolation {
    pub fn remember_local(&mut self, world: &mut World) {
        let slots = world.matching(&Query::with([TRANSFORM]));
        let columns = PoseColumns::of(world);
        self.before.resize(world.slot_count(), None);
        let local = &slots[..slots.partition_point(|&slot| world.id(slot).is_local())];
        let mut remember = |slot: Slot| {
            self.before[slot.index()] = columns.get(slot).map(|pose| (world.id(slot), pose));
        };
        for &slot in local {
            remember(slot);
        }
        for slot in world.predicted() {
            remember(slot);
        }
    }

    pub fn correct(&mut self, world: &World, corrections: &[Correction]) {
        self.before.resize(world.slot_count(), None);
        for &Correction { was, is, shift, is_teleport } in corrections {
            let (Some(old_slot), Some(slot)) = (world.last_slot(was), world.slot(is)) else { continue };
            let before = self.before[old_slot.index()].take().filter(|&(known, _)| known == was);
            let error = self.errors.remove(&was).unwrap_or_default() - shift;
            self.before[slot.index()] =
                before.map(|(_, pose)| (is, Pose { position: pose.position + shift, ..pose }));
            if !is_teleport {
                self.errors.insert(is, error);
            }
        }
    }

    pub fn record_snapshot(&mut self, world: &World, snapshot: &Snapshot) {
        let columns = PoseColumns::of(world);
        let tick = snapshot.tick;
        self.before.resize(world.slot_count(), None);
        for slot in world.reshaped().as_slice().iter().filter(|&&slot| !world.is_alive(slot)) {
            self.before[slot.index()] = None;
        }
        let teleported = FxHashSet::from_iter(snapshot.changes.iter().filter_map(teleported_by));
        for change in &snapshot.changes {
            let id = match change {
                Change::Appear(state) => state.id,
                Change::Set { id, field, .. } if field.component == TRANSFORM => *id,
                Change::Set { .. } => continue,
                Change::Leave { id, .. } => {
                    self.histories.remove(id);
                    continue;
                }
            };
            let Some((slot, pose)) = world.slot(id).and_then(|slot| Some((slot, columns.get(slot)?))) else {
                continue;
            };
            if world.is_predicted(slot) {
                self.histories.remove(&id);
                continue;
            }
            let before = self.before[slot.index()].replace((id, pose));
            let Some((_, old)) = before.filter(|&(known, old)| known == id && old != pose) else { continue };
            let history = self.histories.entry(id).or_default();
            while history.pop_back_if(|(last, _)| *last == tick).is_some() {}
            // It stood still until the snapshot before this one.
            let still_until = self.last_snapshot.min(tick.saturating_sub(1));
            if history.back().is_none_or(|(last, _)| *last < still_until) {
                history.push_back((still_until, old));
            }
            if is_jump(history, tick, pose) || teleported.contains(&id) {
                history.push_back((tick, old));
            }
            history.push_back((tick, pose));
            while history
                .pop_front_if(|(first, _)| *first + HISTORY_SECONDS * u64::from(world.tick_rate()) < tick)
                .is_some()
            {}
        }
        self.last_snapshot = tick;
        self.follow_foreign_moves(world);
        self.passengers.record_snapshot(world, snapshot);
    }

    /// An entity that a predicted rule has moved is drawn where it is, and stays there when the server agrees.
    fn follow_foreign_moves(&mut self, world: &World) {
        for slot in world.moved_by_prediction().filter(|&slot| !world.is_predicted(slot)) {
            self.before.resize(world.slot_count(), None);
            self.before[slot.index()] = PoseColumns::of(world).get(slot).map(|pose| (world.id(slot), pose));
            self.histories.remove(&world.id(slot));
        }
    }

    pub fn start_frame(&mut self, world: &mut World, frame_time: FrameTime) {
        self.follow_foreign_moves(world);
        if !world.is_unused(TELEPORT) {
            for &slot in world.matching(&Query::with([TELEPORT])).iter() {
                if world.has_teleported(slot) && (world.is_predicted(slot) || world.id(slot).is_local()) {
                    self.before.get_mut(slot.index()).map(Option::take);
                    self.errors.remove(&world.id(slot));
                }
            }
        }
        // An entity that a frame rule has moved is not interpolated.
        for slot in world.displaced().as_slice().iter().chain(world.changed().as_slice()) {
            if let Some(before) = self.before.get_mut(slot.index()).filter(|_| world.id(*slot).is_local()) {
                *before = None;
            }
        }
        let elapsed = frame_time.now.saturating_sub(std::mem::replace(&mut self.last_frame, frame_time.now));
        self.errors.retain(|_, error| {
            let half_life = HALF_LIFE * (1.0 + (error.length() / LARGE_ERROR).min(1.0));
            *error *= (-elapsed.as_secs_f32() / half_life).exp2();
            error.length() > 0.05
        });
        self.histories.retain(|_, history| {
            while history.get(1).is_some_and(|(tick, _)| *tick as f64 <= frame_time.server_tick) {
                history.pop_front();
            }
            history.len() > 1
        });
        let mut passengers = std::mem::take(&mut self.passengers);
        passengers.start_frame(world, frame_time.server_tick, elapsed.as_secs_f32(), |world, slot| {
            self.with_parents(world, slot, frame_time).position
        });
        self.passengers = passengers;
    }

    #[inline(always)]
    pub fn at(&self, columns: &PoseColumns, id: EntityId, slot: Slot, frame_time: FrameTime) -> Pose {
        let now = columns.get(slot).unwrap_or_default();
        if !id.is_local() && !columns.world.is_predicted(slot) {
            let pose = self.interpolated(id, frame_time).unwrap_or(now);
            return Pose { position: pose.position + self.passengers.shift(id), ..pose };
        }
        let is_step = |before: Pose| {
            (now.position - before.position).length_squared() <= limits::TELEPORT * limits::TELEPORT
        };
        let mut pose = match self.before.get(slot.index()) {
            Some(&Some((known, before))) if known == id && is_step(before) => {
                before.lerp(now, frame_time.phase)
            }
            _ => now,
        };
        if !self.errors.is_empty() {
            pose.position += self.errors.get(&id).copied().unwrap_or_default();
        }
        pose
    }

    /// Like `at`, but a child is drawn on its parent, though the two may be smoothed in different ways.
    pub fn with_parents(&self, world: &World, slot: Slot, frame_time: FrameTime) -> Pose {
        let own = |slot| {
            if world.has(slot, TRANSFORM) {
                self.at(&PoseColumns::of(world), world.id(slot), slot, frame_time)
            } else {
                Pose::ORIGIN
            }
        };
        let on_parent = |child: Slot| {
            let parent = world
                .slot(world.field::<Option<EntityId>>(child, PARENT_ENTITY)??)
                .filter(|&parent| world.has(parent, TRANSFORM))?;
            let position = world.field(child, PARENT_POSITION)?;
            let scale = world.field(child, PARENT_SCALE)?;
            Some((parent, Pose { position, scale, rotation: world.field(child, PARENT_ROTATION)? }))
        };
        let Some((mut top, mut pose)) = on_parent(slot) else { return own(slot) };
        for _ in 0..limits::PARENTS {
            let Some((parent, local)) = on_parent(top) else { return own(top).then(pose) };
            top = parent;
            pose = local.then(pose);
        }
        own(slot)
    }

    #[inline(never)]
    fn interpolated(&self, id: EntityId, frame_time: FrameTime) -> Option<Pose> {
        let history = self.histories.get(&id)?;
        let &(start, from) = history.front()?;
        let &(end, to) = history.get(1)?;
        let elapsed = (frame_time.server_tick - start as f64) as f32;
        Some(if elapsed <= 0.0 { from } else { from.lerp(to, elapsed / (end - start) as f32) })
    }
}

fn teleported_by(change: &Change) -> Option<EntityId> {
    match change {
        Change::Appear(state) => state.components.contains(TELEPORT).then_some(state.id),
        Change::Set { id, field, .. } => (*field == TELEPORT_TICK).then_some(*id),
        Change::Leave { .. } => None,
    }
}

/// Whether the step to `pose` is much longer than the entity's recent speed explains.
fn is_jump(history: &VecDeque<(u64, Pose)>, tick: u64, pose: Pose) -> bool {
    let mut recent = history.iter().rev();
    let Some(&(last_tick, last)) = recent.next() else { return false };
    let speed = recent.find(|(earlier, _)| *earlier < last_tick).map_or(0.0, |(earlier_tick, earlier)| {
        (earlier.position.distance(last.position) / (last_tick - earlier_tick) as f32).min(limits::TELEPORT)
    });
    pose.position.distance(last.position) > JUMP_DISTANCE + 2.0 * speed * (tick - last_tick) as f32
}
