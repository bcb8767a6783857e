//! A rigid body that no client predicts. The solver changes its rotation, velocity and spin in every tick, and their low
//! bits are noise. So each is rounded while it keeps changing, and is sent exactly once it stops.

use std::collections::VecDeque;

use gaggle_world::builtin::{
    BODY_ASLEEP, BODY_KIND, COLLIDER_OFFSET, COLLIDER_POINTS, COLLIDER_SIZE, DYNAMIC, MAP_OBJECT, MOVER,
    SCALE, TILEMAP,
};
use gaggle_world::{FieldId, FromValue, Slot, Value, World};
use glam::Vec2;

use super::body_delta::{BODY_FIELDS, BodyDelta, FieldDelta, to_pair, to_value};
use super::low_bits::{Moved, quantise, to_steps};
use super::motion::{Motion, TOLERANCE};

/// The values of [`BODY_FIELDS`].
type Pairs = [Vec2; 3];
const ROTATION: usize = 0;
const VELOCITY: usize = 1;

pub(super) struct BodyRecord {
    /// The true values at the last snapshot, and whether each had changed since the one before.
    last: Pairs,
    is_changing: [bool; 3],
    /// The values that viewers get, and the tick from which they have.
    sent: (u64, Pairs),
    /// The earlier ones, newest first. A viewer may hold any since its last ack.
    earlier: VecDeque<(u64, Pairs)>,
}

impl BodyRecord {
    /// `None` if the entity is no body.
    pub fn new(world: &World, slot: Slot) -> Option<Self> {
        let last = read(world, slot)?;
        Some(Self { last, is_changing: [false; 3], sent: (world.tick, last), earlier: VecDeque::new() })
    }

    /// Takes the values of a new snapshot.
    pub fn refresh(&mut self, world: &World, slot: Slot) {
        let now = read(world, slot).expect("the shape is unchanged");
        let is_simulated = world.field(slot, BODY_KIND) == Some(DYNAMIC)
            && world.field(slot, BODY_ASLEEP) == Some(false)
            && !world.has(slot, MOVER);
        let mut sent = now;
        for at in 0..BODY_FIELDS.len() {
            let is_changing = is_simulated && !is_same(now[at], self.last[at]);
            let was_changing = std::mem::replace(&mut self.is_changing[at], is_changing);
            if was_changing
                && is_changing
                && let Some(per_unit) = steps_per_unit(world, slot, at)
            {
                sent[at] = quantise(now[at], per_unit);
            }
        }
        self.last = now;
        if !sent.iter().zip(self.sent.1).all(|(&new, old)| is_same(new, old)) {
            self.earlier.truncate(Motion::EARLIER_KEYS - 1);
            self.earlier.push_front(std::mem::replace(&mut self.sent, (world.tick, sent)));
        }
    }

    /// Whether it needs a `refresh` in the next snapshot even if nothing is written to it.
    pub fn is_changing(&self) -> bool {
        self.is_changing.contains(&true)
    }

    pub fn is_accelerating(&self) -> bool {
        self.is_changing[VELOCITY]
    }

    /// What viewers get for the field, if it is one of [`BODY_FIELDS`].
    #[inline]
    pub fn value(&self, field: FieldId) -> Option<Value> {
        let at = BODY_FIELDS.iter().position(|own| own.id == field)?;
        Some(to_value(field, self.sent.1[at]))
    }

    /// All that has changed after `baseline`, if a delta can hold it.
    pub fn delta(&self, motion: &Motion, baseline: u64) -> Option<BodyDelta> {
        let position = if motion.key().tick > baseline { Some(motion.moved_since(baseline)?) } else { None };
        let held = self.earlier.range(..=self.earlier.iter().position(|&(tick, _)| tick <= baseline)?);
        let mut fields = [None; 3];
        for (at, field) in BODY_FIELDS.iter().enumerate() {
            let value = self.sent.1[at];
            if held.clone().all(|(_, earlier)| is_same(earlier[at], value)) {
                continue;
            }
            let grid = field.grid_of(value)?;
            let mut moved = Moved::to(to_steps(value, field.grids[grid]));
            for (_, earlier) in held.clone() {
                moved.include(to_steps(earlier[at], field.grids[grid]));
            }
            fields[at] = Some(FieldDelta { grid, moved });
        }
        BodyDelta::new(position, fields)
    }
}

fn read(world: &World, slot: Slot) -> Option<Pairs> {
    let [rotation, velocity, spin] = BODY_FIELDS.map(|field| world.value(slot, field.id));
    Some([to_pair(&rotation?), to_pair(&velocity?), to_pair(&spin?)])
}

#[inline]
fn is_same(a: Vec2, b: Vec2) -> bool {
    a.to_array().map(f32::to_bits) == b.to_array().map(f32::to_bits)
}

/// A rotation gets the coarsest steps that move no point of the collider by more than a position may be off.
fn steps_per_unit(world: &World, slot: Slot, at: usize) -> Option<f32> {
    let needed = if at == ROTATION { reach(world, slot)? / (2.0 * TOLERANCE) } else { 0.0 };
    BODY_FIELDS[at].grids.iter().copied().find(|&per_unit| per_unit >= needed)
}

/// How far the collider extends from the entity's position. `None` if a map may give its shape.
fn reach(world: &World, slot: Slot) -> Option<f32> {
    if world.has(slot, TILEMAP) || world.has(slot, MAP_OBJECT) {
        return None;
    }
    let vector = |field| world.field::<Vec2>(slot, field);
    let points = world.elements(slot, COLLIDER_POINTS).iter().cloned().filter_map(Vec2::from_value);
    let radius = points.map(Vec2::length).fold(vector(COLLIDER_SIZE)?.length() / 2.0, f32::max);
    Some((radius + vector(COLLIDER_OFFSET)?.length()) * vector(SCALE)?.abs().max_element())
}
