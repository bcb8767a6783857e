//! Rigid bodies and joints in replays of format 1, which must come out as they were recorded. Each solid has a
//! rapier body, which is updated from the world before a step and written back after it.

mod hooks;
mod joints;
mod outline;
mod rapier_body;
mod shapes;
mod terrain;

use std::collections::{BTreeMap, BTreeSet};

use gaggle_world::builtin::*;
use gaggle_world::{EntityId, Query, Slot, Watch, World};
use glam::Vec2;
use hooks::{Hooks, owner_of};
use joints::Joints;
use rapier_body::{BodyDesc, RapierBody};
use rapier2d::prelude::{PhysicsWorld, RigidBodyBuilder};
use rustc_hash::FxHashMap;

use super::MAX_WEIGHT;
use crate::colliders::Colliders;
use crate::contacts::ContactHit;
use crate::fields::Fields;
use crate::gravity::gravity;

/// Rapier's tolerances are made for things of about a metre.
const PIXELS_PER_METRE: f32 = 32.0;
const TOO_MANY_EDGES: &str = "has too many edges of tiles near bodies, so some of those fall through it; raise `contacts` under [limits]";

struct Bodies {
    rapier: PhysicsWorld,
    watches: [Watch; 2],
    rapier_bodies: BTreeMap<EntityId, RapierBody>,
    ids: FxHashMap<Slot, EntityId>,
    joints: Joints,
    /// Each mover that stands on a body, with that body.
    standing_movers: BTreeSet<(EntityId, EntityId)>,
}

pub(super) fn step(world: &mut World, colliders: &mut Colliders) -> Vec<ContactHit> {
    world.with_cache(|bodies: &mut Option<Bodies>, world| {
        bodies.get_or_insert_with(|| Bodies::new(world)).step(world, colliders)
    })
}

impl Bodies {
    fn new(world: &mut World) -> Self {
        let mut rapier = PhysicsWorld { gravity: gravity(world), ..PhysicsWorld::default() };
        let parameters = &mut rapier.integration_parameters;
        parameters.dt = world.dt() as f32;
        parameters.length_unit = PIXELS_PER_METRE;
        // The iterations are substeps, so a long tick needs more of them.
        parameters.num_solver_iterations *= 60_u32.div_ceil(world.tick_rate()).min(8) as usize;
        let described_by = [BODY, COLLIDER, TRANSFORM, TILEMAP, MAP_OBJECT].into_iter().collect();
        let watches = [BODY, COLLIDER].map(|component| world.watch(component, described_by));
        let joints = Joints::new(rapier.insert_body(RigidBodyBuilder::fixed()));
        Self {
            rapier,
            watches,
            rapier_bodies: BTreeMap::new(),
            ids: FxHashMap::default(),
            joints,
            standing_movers: BTreeSet::new(),
        }
    }

    fn step(&mut self, world: &mut World, colliders: &mut Colliders) -> Vec<ContactHit> {
        let changed = self.update_rapier_bodies(world, colliders);
        self.joints.update(world, &mut self.rapier, &self.rapier_bodies);
        self.apply_mover_weights(world, colliders, &changed);
        // Bodies that were just added or woken are not among the active ones yet.
        let mut moving = changed;
        moving.extend(self.awake());
        self.update_terrain(world, colliders, &moving);

        self.rapier
            .step_with_events(&Hooks { world, colliders, standing_movers: &self.standing_movers }, &());
        // Rapier has disabled these because of non-finite numbers, and has put them back where they were.
        for handle in self.rapier.quarantine().bodies().to_vec() {
            if let Some(body) = self.rapier.bodies.get_mut(handle) {
                body.set_enabled(true);
            }
        }

        moving.extend(self.awake());
        let mut hits = Vec::new();
        for id in moving {
            if let Some(rapier_body) = self.rapier_bodies.get_mut(&id) {
                rapier_body.write_back(world, &self.rapier);
                rapier_body.add_hits(id, &self.rapier, &mut hits);
            }
        }
        // Rapier already has the values that were just written, so those changes are discarded.
        for watch in self.watches {
            world.drain_watch(watch, |_, _| {});
        }
        hits
    }

    fn awake(&self) -> impl Iterator<Item = EntityId> {
        self.rapier
            .islands
            .active_bodies()
            .filter_map(|handle| Some(owner_of(self.rapier.bodies.get(handle)?.user_data)))
    }

    /// Updates the rapier bodies in id order, since rapier's results depend on the order. Returns the ids
    /// that changed.
    fn update_rapier_bodies(&mut self, world: &mut World, colliders: &mut Colliders) -> BTreeSet<EntityId> {
        let mut changed = BTreeSet::new();
        while let Some(slot) = colliders.switched.pop() {
            changed.insert(world.id(slot));
        }
        for watch in self.watches {
            world.drain_watch(watch, |world, slot| {
                changed.extend([world.id(slot)].iter().chain(self.ids.get(&slot)))
            });
        }
        changed.retain(|&id| {
            let desc = world.slot(id).and_then(|slot| BodyDesc::read(world, colliders, slot));
            let is_misplaced =
                |rapier_body: &RapierBody| desc.as_ref().is_none_or(|desc| desc.slot != rapier_body.slot);
            if let Some(rapier_body) =
                self.rapier_bodies.get(&id).filter(|rapier_body| is_misplaced(rapier_body))
            {
                self.rapier.remove_body(rapier_body.handle);
                if self.ids.get(&rapier_body.slot) == Some(&id) {
                    self.ids.remove(&rapier_body.slot);
                }
                self.rapier_bodies.remove(&id);
            }
            desc.is_some_and(|desc| {
                self.ids.insert(desc.slot, id);
                let rapier_body = self
                    .rapier_bodies
                    .entry(id)
                    .or_insert_with(|| RapierBody::new(id, &desc, &mut self.rapier));
                rapier_body.update(&desc, &mut self.rapier)
            })
        });
        changed
    }

    /// A standing mover only adds its weight to the body under it. If they collided, the body could not rise.
    fn apply_mover_weights(
        &mut self,
        world: &mut World,
        colliders: &Colliders,
        changed: &BTreeSet<EntityId>,
    ) {
        for (_, floor) in std::mem::take(&mut self.standing_movers) {
            if let Some(body) = self
                .rapier_bodies
                .get(&floor)
                .and_then(|rapier_body| self.rapier.bodies.get_mut(rapier_body.handle))
            {
                body.reset_forces(false);
                body.reset_torques(false);
            }
        }
        for &slot in world.matching(&Query::with([MOVER, COLLIDER])).iter() {
            let mover = Fields(world, slot);
            let floor = mover.entity(MOVER_FLOOR).and_then(|floor| colliders.find(world, floor));
            let rapier_body = floor
                .and_then(|floor| self.rapier_bodies.get(&floor.id))
                .filter(|rapier_body| rapier_body.is_dynamic());
            let (Some(floor), Some(rapier_body)) = (floor, rapier_body) else { continue };
            let mass = mover.number(MOVER_MASS).min(MAX_WEIGHT * Fields(world, floor.slot).number(BODY_MASS));
            let weight = self.rapier.gravity * (mass * mover.number(MOVER_GRAVITY_SCALE)) as f32;
            let foot = mover.vec2(POSITION).max(floor.area.min).min(floor.area.max);
            self.rapier.bodies[rapier_body.handle].add_force_at_point(
                weight,
                foot,
                changed.contains(&world.id(slot)),
            );
            self.standing_movers.insert((world.id(slot), floor.id));
        }
    }

    fn update_terrain(&mut self, world: &mut World, colliders: &Colliders, moving: &BTreeSet<EntityId>) {
        let mut layers = Vec::from_iter(colliders.tile_layers());
        layers.sort_unstable_by_key(|layer| layer.id);
        let mut edges_left = 2 * world.limits.contacts as usize;
        for layer in layers {
            let Some(mut terrain) =
                self.rapier_bodies.get_mut(&layer.id).map(|rapier_body| rapier_body.terrain.take())
            else {
                continue;
            };
            let reach = |rapier_body: &RapierBody| {
                let collider = colliders
                    .get(rapier_body.slot)
                    .filter(|collider| rapier_body.is_dynamic() && collider.meets(layer))?;
                let travel = self.rapier.bodies[rapier_body.handle].linvel().length() * world.dt() as f32;
                Some(collider.area.grown(Vec2::splat(PIXELS_PER_METRE + 2.0 * travel)))
            };
            let is_stale = terrain.as_ref().is_none_or(|terrain| terrain.is_stale(world, layer));
            let areas: Vec<_> = match is_stale || layer.has_moved() || moving.contains(&layer.id) {
                true => self.rapier_bodies.values().filter_map(reach).collect(),
                false => moving.iter().filter_map(|id| reach(self.rapier_bodies.get(id)?)).collect(),
            };
            let mut terrain = terrain.take_if(|_| !is_stale).unwrap_or_else(|| terrain::Terrain::new(layer));
            let rapier_body = self.rapier_bodies.get_mut(&layer.id).expect("its terrain was just taken");
            if terrain.extend_over(world, layer, &areas, edges_left) || is_stale {
                rapier_body.set_shapes(Some(layer), terrain.shapes(), &mut self.rapier);
            }
            if is_stale && terrain.is_full {
                world.report(layer.slot, TOO_MANY_EDGES);
            }
            edges_left = edges_left.saturating_sub(terrain.edges);
            rapier_body.terrain = Some(terrain);
        }
    }
}
