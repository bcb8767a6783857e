//! A rigid-body solver that a client can roll back, because all that it remembers is in fields.
//!
//! A body's result depends only on the fields of what is near it or joined to it. Contacts and joints are
//! solved in id order, a fixed number of times. The method is the "soft step" of Box2D 3.

mod body;
mod collision;
mod contact;
mod impulses;
mod islands;
mod joint;
mod joint_rows;
mod pairs;
mod seams;
mod sleep;
mod state;
mod tunnelling;

use body::BodySet;
use contact::{Contact, Softness};
use gaggle_world::builtin::*;
use gaggle_world::{Query, Slot, World};
use glam::Vec2;
use islands::Islands;
use joint::Joints;
use joint_rows::JointRows;
use state::BodyState;
pub(crate) use state::recall_previous_poses;

use super::{MAX_WEIGHT, add_crossings};
use crate::attachment::is_held;
use crate::colliders::{ColliderChanges, Colliders, Driver, is_hidden};
use crate::contacts::ContactHit;
use crate::fields::{Fields, write};
use crate::gravity::gravity;
use crate::work::StepCounter;

const TOO_MUCH_IN_THE_WAY: &str = "has too many colliders or tiles in its way, so it passes through some. Make it smaller or slower, \
    have it ignore their layer, or raise `contacts` under [limits]";

/// How many substeps a tick is divided into.
fn substeps(world: &World) -> u32 {
    const PER_SECOND: u32 = 240;
    const MOST: u32 = 32;
    PER_SECOND.div_ceil(world.tick_rate()).min(MOST)
}

/// What a step reads before it moves anything.
#[derive(Clone, Copy)]
struct Scene<'a> {
    world: &'a World,
    colliders: &'a Colliders,
    changes: &'a ColliderChanges,
    joints: &'a Joints,
}

/// Buffers that are kept to save allocations. Nothing in them affects the next step.
#[derive(Default)]
pub(super) struct Solver {
    bodies: BodySet,
    contacts: Vec<Contact>,
}

impl Solver {
    /// `slots` are the entities with a `Body` that this pass simulates.
    pub fn step(&mut self, world: &mut World, colliders: &mut Colliders, slots: &[Slot]) -> Vec<ContactHit> {
        let changes = colliders.take_changes(world);
        joint::detach_removed(world);
        let joints = Joints::read(world);
        let movers = world.matching(&Query::with([MOVER, COLLIDER]));
        let free = free_bodies(world, colliders, slots);
        let scene = Scene { world, colliders, changes: &changes, joints: &joints };

        self.bodies.clear();
        self.contacts.clear();
        for slot in sleep::awake_bodies(scene, &free) {
            self.bodies.add_free(scene, slot);
        }
        let mut islands = Islands::default();
        let mut blocked = Vec::new();
        let pairs = pairs::find(scene, &mut self.bodies, &mut islands, &mut blocked);
        self.add_mover_weights(scene, &movers);
        blocked.extend(collision::collide(scene, &mut self.bodies, &pairs, &mut self.contacts));
        for contact in &self.contacts {
            contact.mark_driven(&mut self.bodies);
        }
        let mut rows = JointRows::new(scene, &mut self.bodies);
        self.solve(world, &mut rows);
        tunnelling::stop_at_walls(scene, &mut self.bodies);

        let mut hits = Vec::from_iter(self.contacts.iter().filter_map(|contact| contact.hit(&self.bodies)));
        let sleepers = sleep::settle(world, &mut self.bodies, &mut islands);
        joints.store_ends(world);
        self.write_back(world);
        for slot in blocked {
            world.report(slot, TOO_MUCH_IN_THE_WAY);
        }
        colliders.update(world);
        colliders.forget_moves(world);

        self.store_previous_poses(world, colliders, &movers);
        for slot in sleepers {
            let signature =
                sleep::signature(Scene { world, colliders, changes: &changes, joints: &joints }, slot);
            BodyState::of(world, slot).store_signature(world, signature);
        }
        let starts = self.bodies.free().map(|body| (body.slot, body.start.position.as_vec2()));
        add_crossings(world, colliders, starts, &mut hits);
        hits
    }

    fn solve(&mut self, world: &World, joints: &mut JointRows) {
        let substeps = substeps(world);
        let dt = world.dt() / f64::from(substeps);
        let softness = Softness::new(dt);
        let motions = &mut self.bodies.motions[..];
        for _ in 0..substeps {
            for (body, motion) in self.bodies.bodies.iter().zip(motions.iter_mut()) {
                body.accelerate(motion, dt);
            }
            for contact in &self.contacts {
                contact.warm_start(motions);
            }
            joints.prepare(&self.bodies.bodies, motions, dt);
            joints.solve(motions, true);
            for contact in &mut self.contacts {
                contact.solve(motions, &softness, true);
            }
            for motion in motions.iter_mut() {
                motion.advance(dt);
            }
            // Without this second pass, the speed that corrects an overlap would stay in the bodies.
            joints.solve(motions, false);
            for contact in &mut self.contacts {
                contact.solve(motions, &softness, false);
            }
        }
        for contact in &mut self.contacts {
            contact.bounce(motions);
        }
    }

    /// A standing mover only adds its weight to the body under it. If they collided, the body could not rise.
    fn add_mover_weights(&mut self, scene: Scene, movers: &[Slot]) {
        let Scene { world, colliders, .. } = scene;
        let mut weights = Vec::new();
        for &slot in movers {
            let mover = Fields(world, slot);
            let floor = mover.entity(MOVER_FLOOR).and_then(|floor| colliders.find(world, floor));
            if let Some(floor) = floor.filter(|_| !is_hidden(world, slot))
                && let Some(index) = self.bodies.index_of(floor.slot)
            {
                let mass =
                    mover.number(MOVER_MASS).min(MAX_WEIGHT * Fields(world, floor.slot).number(BODY_MASS));
                let weight = gravity(world).as_dvec2() * mass * mover.number(MOVER_GRAVITY_SCALE);
                let foot = mover.vec2(POSITION).max(floor.area.min).min(floor.area.max);
                weights.push((world.id(slot).0 as u64, index, weight, foot.as_dvec2()));
            }
        }
        weights.sort_unstable_by_key(|&(id, ..)| id);
        for (_, index, weight, foot) in weights {
            self.bodies.add_force(index, weight, foot);
        }
    }

    fn write_back(&mut self, world: &mut World) {
        // A body's contacts are next to each other.
        let mut impulses = vec![&[][..]; self.bodies.bodies.len()];
        for contacts in self.contacts.chunk_by(|a, b| a.a == b.a) {
            impulses[contacts[0].a] = contacts;
        }
        let mut packed = Vec::new();
        for (index, body) in self.bodies.bodies.iter().enumerate().filter(|(_, body)| body.is_free) {
            let motion = &self.bodies.motions[index];
            body.write(world, motion);
            packed.clear();
            for contact in impulses[index] {
                contact.pack_impulses(motion.inverse_mass, &mut packed);
            }
            BodyState::of(world, body.slot).store(world, body.resting_ticks, &packed);
        }
    }

    /// Movers follow a body's move in the next tick, so a client must be able to recall the move after a rollback.
    fn store_previous_poses(&self, world: &mut World, colliders: &Colliders, movers: &[Slot]) {
        const REACH: Vec2 = Vec2::splat(4.0);
        let mut is_near_mover = vec![false; self.bodies.bodies.len()];
        if self.bodies.free().next().is_some() {
            for mover in movers.iter().filter_map(|&slot| colliders.get(slot)) {
                if is_hidden(world, mover.slot) {
                    continue;
                }
                colliders.each_solid_near(
                    world,
                    mover,
                    mover.area.grown(REACH),
                    &StepCounter::unlimited(),
                    |other| {
                        if let Some(index) = self.bodies.index_of(other.slot) {
                            is_near_mover[index] = true;
                        }
                    },
                );
            }
        }
        for (body, is_near_mover) in
            self.bodies.bodies.iter().zip(is_near_mover).filter(|(body, _)| body.is_free)
        {
            let collider =
                colliders.get(body.slot).filter(|collider| is_near_mover && collider.pose != body.start);
            let previous = collider.and_then(|collider| collider.previous_pose);
            let previous = previous.map(|pose| (pose.position.as_vec2(), body.start_rotation));
            BodyState::of(world, body.slot).store_previous_pose(world, previous);
        }
    }
}

/// Picks the bodies that move by themselves, and stops those that a parent holds.
fn free_bodies(world: &mut World, colliders: &Colliders, slots: &[Slot]) -> Vec<Slot> {
    let mut free = Vec::with_capacity(slots.len());
    for &slot in slots {
        if body::is_free(world, colliders, slot) {
            free.push(slot);
            continue;
        }
        if is_held(world, slot) && Driver::of(world, slot) == Driver::Body {
            write(world, slot, BODY_VELOCITY, Vec2::ZERO);
            write(world, slot, BODY_SPIN, 0.0);
            write(world, slot, BODY_ASLEEP, false);
        }
        BodyState::of(world, slot).clear(world);
    }
    free
}
