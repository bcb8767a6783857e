//! The broad phase: finds what each awake body may hit in this step, and wakes the bodies among those.

use gaggle_catalog::Area;
use gaggle_world::Slot;
use gaggle_world::builtin::BODY_VELOCITY;
use glam::{DVec2, Vec2};

use super::Scene;
use super::body::{BodySet, is_dynamic, is_free};
use super::islands::Islands;
use crate::attachment::is_held_by;
use crate::colliders::Collider;
use crate::fields::Fields;
use crate::geometry::shifted;
use crate::work::StepBudget;

/// Colliders that come this near to a body's path are tested against it.
const MARGIN: f64 = 1.0;
const STEPS_PER_NEIGHBOUR: usize = 10;

/// A dynamic body, and a collider that it may hit. Of two dynamic bodies, the older is first.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    ids: [u64; 2],
    pub body: usize,
    pub other: Slot,
}

/// The bounds of all that a body covers on its way, if it hits nothing.
pub(super) fn path_area(bodies: &BodySet, index: usize, area: Area, dt: f64) -> Area {
    let body = &bodies.bodies[index];
    let swing = body.swing * (bodies.motions[index].spin.abs() * dt).min(1.0);
    area.union(shifted(area, body.travel)).grown(Vec2::splat((MARGIN + swing) as f32))
}

/// Returns the pairs in id order. Afterwards, `bodies` holds every body that is awake. Those that ran out of
/// steps are added to `blocked`.
pub(super) fn find(
    scene: Scene,
    bodies: &mut BodySet,
    islands: &mut Islands,
    blocked: &mut Vec<Slot>,
) -> Vec<Pair> {
    let Scene { world, colliders, joints, .. } = scene;
    let mut pairs = Vec::new();
    let mut near: Vec<&Collider> = Vec::new();
    let mut budget = StepBudget::new(world);
    let mut next = 0;
    while let Some(body) = bodies.bodies.get(next) {
        let (index, slot, travel, is_body_dynamic) = (next, body.slot, body.travel, body.is_dynamic);
        next += 1;
        if !is_body_dynamic && bodies.motions[index].is_still() {
            continue;
        }
        for other in joints.partners(slot) {
            if let Some(other) = wake(scene, bodies, other) {
                islands.join(index, other);
            }
        }
        let Some(me) = colliders.get(slot).filter(|me| !me.properties.is_sensor) else { continue };
        let path = path_area(bodies, index, me.area, world.dt());
        // Of two bodies that move towards each other, the faster finds the slower.
        let reach = path.grown(Vec2::splat(travel.length() as f32));
        near.clear();
        let search = budget.spend(|work| {
            colliders.each_solid_near(world, me, reach, work, |other| near.push(other));
            work.add(STEPS_PER_NEIGHBOUR * near.len())
        });
        if search.is_none() {
            blocked.push(slot);
            continue;
        }
        // The order of waking decides which bodies the budget is spent on.
        near.sort_unstable_by_key(|other| other.id.0 as u64);
        for &other in &near {
            if !can_collide(scene, me, other) {
                continue;
            }
            let is_body = other.is_body();
            let other_travel = match is_body {
                true => Fields(world, other.slot).vec2(BODY_VELOCITY).as_dvec2() * world.dt(),
                false => DVec2::ZERO,
            };
            // The grid's bounds include earlier moves, which differ between a server and a client.
            let other_path = other.area.union(shifted(other.area, other_travel));
            let is_near = other.is_tiles() || (other.area.touches(reach) && other_path.touches(path));
            if !is_near {
                continue;
            }
            let ids = [me.id.0 as u64, other.id.0 as u64];
            let forward = Pair { ids, body: index, other: other.slot };
            match if is_body { wake(scene, bodies, other.slot) } else { None } {
                Some(woken) => {
                    islands.join(index, woken);
                    let backward = Pair { ids: [ids[1], ids[0]], body: woken, other: slot };
                    pairs.push(if is_body_dynamic && ids[0] < ids[1] { forward } else { backward });
                }
                None if is_body_dynamic => pairs.push(forward),
                None => {}
            }
        }
    }
    pairs.sort_unstable_by_key(|pair| pair.ids);
    pairs.dedup_by_key(|pair| pair.ids);
    pairs
}

/// Returns an entity's index if it is a dynamic body of this step, and adds it if it was asleep.
fn wake(scene: Scene, bodies: &mut BodySet, slot: Slot) -> Option<usize> {
    let Scene { world, colliders, .. } = scene;
    match bodies.index_of(slot) {
        Some(index) => bodies.bodies[index].is_dynamic.then_some(index),
        None if is_free(world, colliders, slot) && is_dynamic(world, colliders, slot) => {
            Some(bodies.add_free(scene, slot))
        }
        None => None,
    }
}

fn can_collide(Scene { world, joints, .. }: Scene, body: &Collider, other: &Collider) -> bool {
    !other.stands_on(world, body)
        && !is_held_by(world, other.slot, body.id)
        && !joints.stops_collision(world, body.slot, other.slot)
}
