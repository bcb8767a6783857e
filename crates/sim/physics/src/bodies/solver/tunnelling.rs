//! Stops a body that was deflected or struck within a step, and so has met walls that had no contact with it.

use glam::DVec2;

use super::Scene;
use super::body::BodySet;
use crate::attachment::is_held_by;
use crate::colliders::Collider;
use crate::geometry::{Convex, Pose};
use crate::surroundings::Surroundings;
use crate::work::StepBudget;

/// Keeps each body's core on its side of every wall. The next step's contacts then push the rest of it out.
pub(super) fn stop_at_walls(Scene { world, colliders, joints, .. }: Scene, bodies: &mut BodySet) {
    let mut budget = StepBudget::new(world);
    for index in 0..bodies.bodies.len() {
        let (body, shift) = (&bodies.bodies[index], bodies.motions[index].shift);
        let Some(me) = colliders.get(body.slot).filter(|_| !body.pieces.is_empty()) else { continue };
        let core = f64::from(me.area.size().min_element()) / 4.0;
        if !shift.is_finite() || shift.length() <= core || shift.distance(body.travel) <= core {
            continue;
        }
        let is_wall = |other: &Collider| {
            let moves = bodies
                .index_of(other.slot)
                .is_some_and(|other| bodies.bodies[other].is_dynamic || !bodies.motions[other].is_still());
            !other.properties.is_sensor
                && me.meets(other)
                && !moves
                && !other.is_body()
                && !other.stands_on(world, me)
                && !is_held_by(world, other.slot, me.id)
                && !joints.stops_collision(world, me.slot, other.slot)
        };
        let probe = [Convex::new([DVec2::ZERO], core)];
        let pose = Pose::new(body.center, 0.0);
        let distance = budget.spend(|work| {
            Surroundings::new((world, colliders), &probe, pose, Some(me.properties), &is_wall, work)
                .cast(body.center, shift, &|_, sweep| !sweep.starts_inside)
                .map(|impact| impact.distance)
        });
        if let Some(distance) = distance.flatten() {
            bodies.motions[index].shift = shift.normalize() * distance;
        }
    }
}
