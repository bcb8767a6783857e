//! Rigid bodies and joints.

mod rapier;
mod solver;

use gaggle_world::builtin::*;
use gaggle_world::{Role, Slot, World};
use glam::Vec2;
use solver::Solver;
pub(crate) use solver::recall_previous_poses;

use crate::colliders::{Colliders, with_colliders};
use crate::contacts::{ContactHit, passed_through, record_hits};
use crate::fields::Fields;
use crate::work::StepBudget;

/// A mover weighs on a body with at most this many times the body's mass, since more would make it jitter.
const MAX_WEIGHT: f64 = 4.0;

pub(crate) fn step(world: &mut World, slots: &[Slot]) {
    if slots.is_empty() && world.role() == Role::Client {
        return world.with_cache(|colliders: &mut Colliders, world| colliders.stop_tracking_changes(world));
    }
    let hits = with_colliders(world, |colliders, world| {
        colliders.limit_crowds(world);
        // A browser plays no recordings, so its download leaves rapier out.
        if cfg!(not(target_family = "wasm")) && world.replays_format_1 {
            return rapier::step(world, colliders);
        }
        world.with_cache(|solver: &mut Solver, world| solver.step(world, colliders, slots))
    });
    record_hits(world, hits);
}

/// Adds the sensors that fast bodies have crossed since they were at these positions.
fn add_crossings(
    world: &World,
    colliders: &Colliders,
    starts: impl Iterator<Item = (Slot, Vec2)>,
    hits: &mut Vec<ContactHit>,
) {
    let mut budget = StepBudget::new(world);
    for (slot, start) in starts {
        let Some(me) = colliders.get(slot).filter(|me| !me.properties.is_disabled) else { continue };
        let path = [start.as_dvec2(), Fields(world, slot).vec2(POSITION).as_dvec2()];
        let crossed = budget.spend(|work| {
            passed_through(
                (world, colliders),
                me,
                &path,
                &|other| me.properties.is_sensor || other.properties.is_sensor,
                work,
            )
        });
        hits.extend(crossed.into_iter().flatten().map(|(other, normal)| (me.id, other, normal)));
    }
}
