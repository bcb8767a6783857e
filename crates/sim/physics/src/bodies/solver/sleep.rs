//! Puts resting bodies to sleep, and decides when they wake.
//!
//! A sleeping body stores a *signature*, a hash of all that holds it in place. It wakes when that changes. So
//! waking depends only on the present fields, and not on which of them a rollback has rewritten.

use std::ops::ControlFlow;

use gaggle_catalog::Area;
use gaggle_world::builtin::*;
use gaggle_world::{Slot, SlotSet, World};
use glam::{DVec2, Vec2};

use super::Scene;
use super::body::{BodySet, Motion};
use super::islands::Islands;
use super::state::BodyState;
use crate::colliders::Collider;
use crate::fields::{Digest, Fields};
use crate::geometry::Convex;
use crate::work::StepCounter;

/// A body is at rest while no point of it is faster than this, in pixels per second.
const RESTING_SPEED: f64 = 1.6;
/// What is this near to a sleeping body counts towards its signature.
const MARGIN: Vec2 = Vec2::splat(0.5);
/// Set in the signature of a body with joints. Their changes have no place, so it is checked in every tick.
const HAS_JOINTS: u32 = 1;

/// Returns those of the `free` bodies that are awake, or that something has disturbed.
pub(super) fn awake_bodies(scene: Scene, free: &[Slot]) -> Vec<Slot> {
    let world = scene.world;
    let is_asleep = |&slot: &Slot| Fields(world, slot).flag(BODY_ASLEEP);
    let (asleep, mut awake): (Vec<Slot>, Vec<Slot>) = free.iter().copied().partition(is_asleep);
    let suspects = near_changes(scene, asleep.len());
    for slot in asleep {
        let stored = BodyState::of(world, slot).signature(world);
        let is_suspect = suspects.as_ref().is_none_or(|suspects| suspects.contains(slot))
            || stored & HAS_JOINTS != 0
            || scene.joints.of(slot).next().is_some()
            || scene.colliders.get(slot).is_none();
        if is_suspect && signature(scene, slot) != stored {
            awake.push(slot);
        }
    }
    awake
}

/// The only colliders whose signatures can have changed. `None` if it is quicker to check all the sleepers.
fn near_changes(Scene { world, colliders, changes, .. }: Scene, sleepers: usize) -> Option<SlotSet> {
    if changes.is_everywhere || changes.slots().len() >= sleepers {
        return None;
    }
    let mut near = SlotSet::default();
    let work = StepCounter::up_to(i64::from(world.limits.contacts));
    for (slot, before) in changes.slots() {
        let collider = colliders.get(slot);
        if collider.is_some_and(Collider::is_tiles) {
            return None;
        }
        near.insert(slot);
        for area in before.into_iter().chain(collider.map(|collider| collider.area)) {
            let search = colliders.each_near(area.grown(2.0 * MARGIN), None, &work, |other| {
                near.insert(other.slot);
            });
            search.continue_value()?;
        }
    }
    Some(near)
}

pub(super) fn signature(Scene { world, colliders, joints, .. }: Scene, slot: Slot) -> u32 {
    let fields = Fields(world, slot);
    let mut own = Digest::default();
    own.add_vector(fields.vec2(POSITION).as_dvec2());
    own.add_vector(fields.vec2(BODY_VELOCITY).as_dvec2());
    own.add(f64::from(fields.choice(BODY_KIND) << 1 | u32::from(fields.flag(BODY_FIXED_ROTATION))));
    for field in [ROTATION, BODY_SPIN, BODY_MASS, BODY_FRICTION, BODY_GRAVITY_SCALE] {
        own.add(fields.number(field));
    }
    // A sum, because neighbours come in no particular order.
    let mut sum = own.finish();
    if let Some(me) = colliders.get(slot).filter(|me| !me.properties.is_sensor) {
        sum = sum.wrapping_add(area_digest(me.area).finish());
        let area = me.area.grown(MARGIN);
        colliders.each_solid_near(world, me, area, &StepCounter::unlimited(), |other| {
            let friction = Fields(world, other.slot).number(BODY_FRICTION);
            let work = StepCounter::up_to(i64::from(world.limits.contacts));
            _ = other.each_piece_in(world, area, &work, |piece, is_one_way| {
                sum = sum.wrapping_add(piece_digest(piece, friction, is_one_way));
                ControlFlow::Continue(())
            });
        });
    }
    let mut has_joints = 0;
    for joint in joints.of(slot) {
        sum = sum.wrapping_add(joint.digest(world));
        has_joints = HAS_JOINTS;
    }
    sum & !HAS_JOINTS | has_joints
}

fn area_digest(area: Area) -> Digest {
    let mut digest = Digest::default();
    digest.add_vector(area.min.as_dvec2());
    digest.add_vector(area.max.as_dvec2());
    digest
}

fn piece_digest(piece: &Convex, friction: f64, is_one_way: bool) -> u32 {
    let mut digest = Digest::default();
    digest.add_vector(DVec2::new(piece.radius, if is_one_way { -1.0 - friction } else { friction }));
    for &corner in &piece.corners {
        digest.add_vector(corner);
    }
    digest.finish()
}

/// Counts how long each body has rested, and returns those that now fall asleep.
pub(super) fn settle(world: &World, bodies: &mut BodySet, islands: &mut Islands) -> Vec<Slot> {
    let needed = world.tick_rate().div_ceil(2);
    let mut is_restless = vec![false; bodies.bodies.len()];
    for (index, (body, motion)) in bodies.bodies.iter_mut().zip(&bodies.motions).enumerate() {
        let speed = motion.velocity.length() + motion.spin.abs() * body.reach;
        // Pushing an overlap apart leaves no velocity.
        let drift = (motion.shift.length() + motion.angle.abs() * body.reach) / world.dt();
        let rests = if body.is_dynamic { speed.max(drift / 2.0) < RESTING_SPEED } else { motion.is_still() };
        body.resting_ticks = if rests && !body.is_driven { needed.min(body.resting_ticks + 1) } else { 0 };
        if body.is_free && body.resting_ticks < needed {
            is_restless[islands.root(index)] = true;
        }
    }
    let mut sleepers = Vec::new();
    for (index, (body, motion)) in bodies.bodies.iter_mut().zip(&mut bodies.motions).enumerate() {
        body.falls_asleep = body.is_free && !is_restless[islands.root(index)];
        if body.falls_asleep {
            // A mover on top would follow one last move in the next tick, and so wake it again.
            *motion = Motion { inverse_mass: motion.inverse_mass, ..Motion::default() };
            sleepers.push(body.slot);
        }
    }
    sleepers
}
