//! Keeps one entity's rapier body in step with its components.

use gaggle_world::builtin::*;
use gaggle_world::{EntityId, Slot, World, limits};
use glam::{DVec2, Vec2};
use rapier2d::prelude::{
    ActiveHooks, CoefficientCombineRule, ColliderBuilder, Group, InteractionGroups, InteractionTestMode,
    MassProperties, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, RigidBodyType,
};

use super::hooks::{owner_of, user_data};
use super::shapes::{RapierShape, parts_of, to_rapier};
use super::terrain::Terrain;
use crate::colliders::{Collider, Colliders, Driver, read_pose};
use crate::contacts::ContactHit;
use crate::fields::{Fields, write};
use crate::geometry::{MAX_DISTANCE, MassDistribution, Pose};

/// The fields of a `Body` other than its current motion.
#[derive(Clone, Copy, PartialEq)]
struct BodySettings {
    driver: Driver,
    /// `None` if rapier does not move the entity.
    kind: Option<RigidBodyType>,
    mass: f32,
    friction: f32,
    bounce: f32,
    damping: [f32; 2],
    gravity_scale: f32,
    has_fixed_rotation: bool,
    collider_revision: Option<u64>,
}

/// The state that an entity's rapier body should have.
pub(super) struct BodyDesc<'a> {
    pub slot: Slot,
    collider: Option<&'a Collider>,
    settings: BodySettings,
    pose: Pose,
    velocity: Vec2,
    spin: f32,
}

impl<'a> BodyDesc<'a> {
    /// `None` if the entity needs no rapier body.
    pub fn read(world: &World, colliders: &'a Colliders, slot: Slot) -> Option<Self> {
        let fields = Fields(world, slot);
        let driver = Driver::of(world, slot);
        let collider = colliders.get(slot);
        let pose = read_pose(world, slot, driver);
        let number = |field| fields.number(field) as f32;
        let is_free = driver == Driver::Body && world.has(slot, TRANSFORM);
        let is_solid = collider.is_some_and(|collider| !collider.properties.is_sensor);
        if is_solid && collider.is_some_and(|collider| collider.properties.is_disabled) {
            return None;
        }
        let is_dynamic = fields.choice(BODY_KIND) == DYNAMIC && !collider.is_some_and(Collider::is_tiles);
        let kind = if is_dynamic { RigidBodyType::Dynamic } else { RigidBodyType::KinematicVelocityBased };
        // The lower of two frictions applies, so a static collider leaves a body with its own.
        let friction = match driver {
            Driver::Mover => 0.0,
            _ => world.field(slot, BODY_FRICTION).unwrap_or(f32::MAX),
        };
        let settings = BodySettings {
            driver,
            kind: is_free.then_some(kind),
            mass: number(BODY_MASS),
            friction,
            bounce: number(BODY_BOUNCE),
            damping: [BODY_DAMPING, BODY_SPIN_DAMPING].map(number),
            gravity_scale: number(BODY_GRAVITY_SCALE),
            has_fixed_rotation: fields.flag(BODY_FIXED_ROTATION),
            collider_revision: collider.map(|collider| collider.revision),
        };
        let spin = if settings.has_fixed_rotation { 0.0 } else { number(BODY_SPIN) };
        let desc = Self { slot, collider, settings, pose, velocity: fields.vec2(BODY_VELOCITY), spin };
        ((is_free || is_solid) && pose.position.abs().max_element() <= MAX_DISTANCE).then_some(desc)
    }
}

pub(super) struct RapierBody {
    pub slot: Slot,
    pub handle: RigidBodyHandle,
    settings: Option<BodySettings>,
    /// The pose that the fields had last. If they differ now, a rule has moved the entity.
    pub pose: Pose,
    pub terrain: Option<Terrain>,
}

impl RapierBody {
    pub fn new(id: EntityId, desc: &BodyDesc, rapier: &mut PhysicsWorld) -> Self {
        let body = RigidBodyBuilder::fixed().pose(to_rapier(desc.pose)).user_data(user_data(id, false));
        Self {
            slot: desc.slot,
            handle: rapier.insert_body(body),
            settings: None,
            pose: desc.pose,
            terrain: None,
        }
    }

    pub fn is_dynamic(&self) -> bool {
        self.settings.is_some_and(|settings| settings.kind == Some(RigidBodyType::Dynamic))
    }

    /// Returns whether anything may have changed.
    pub fn update(&mut self, desc: &BodyDesc, rapier: &mut PhysicsWorld) -> bool {
        // A mover picks up the jitter of the pile that it stands on, and would keep the pile awake with it.
        const JITTER: f64 = 0.1;
        let is_still =
            self.pose.turn == desc.pose.turn && self.pose.position.distance(desc.pose.position) < JITTER;
        if self.settings != Some(desc.settings) {
            self.apply_settings(desc, rapier);
        } else if desc.settings.driver == Driver::Mover && is_still {
            return false;
        }
        let is_jointed = rapier.impulse_joints.attached_joints(self.handle).next().is_some();
        let body = &mut rapier.bodies[self.handle];
        let was = std::mem::replace(&mut self.pose, desc.pose);
        if was != desc.pose {
            // A platform gets a velocity, so that it carries things. A mover gets none, since nothing could
            // resist it, unless it pulls something by a joint.
            let is_platform =
                desc.settings.driver == Driver::Rules || desc.settings.driver == Driver::Mover && is_jointed;
            if is_platform && was.position.distance(desc.pose.position) <= limits::TELEPORT.into() {
                body.set_body_type(RigidBodyType::KinematicPositionBased, true);
                body.set_next_kinematic_position(to_rapier(desc.pose));
            } else {
                body.set_position(to_rapier(desc.pose), true);
            }
        }
        body.set_linvel(desc.velocity, true);
        body.set_angvel(desc.spin, true);
        true
    }

    fn apply_settings(&mut self, desc: &BodyDesc, rapier: &mut PhysicsWorld) {
        let settings = desc.settings;
        let body = &mut rapier.bodies[self.handle];
        let is_mover = settings.driver == Driver::Mover;
        let unmoved = if is_mover { RigidBodyType::KinematicPositionBased } else { RigidBodyType::Fixed };
        body.set_body_type(settings.kind.unwrap_or(unmoved), true);
        body.set_linear_damping(settings.damping[0]);
        body.set_angular_damping(settings.damping[1]);
        body.set_gravity_scale(settings.gravity_scale, true);
        body.lock_rotations(settings.has_fixed_rotation, true);
        // The setters wake the body, but do not reset its sleep timer.
        body.wake_up(true);
        if settings.kind.is_some() {
            let MassDistribution { center, inertia } =
                MassDistribution::of(desc.collider.map_or(&[], |collider| collider.geometry.pieces()));
            let mass = MassProperties::new(center.as_vec2(), settings.mass, settings.mass * inertia as f32);
            body.set_additional_mass_properties(mass, true);
        }
        let surface = |settings: BodySettings| {
            (settings.driver, settings.friction, settings.bounce, settings.collider_revision)
        };
        if self.settings.replace(settings).map(surface) != Some(surface(settings)) {
            self.terrain = None;
            self.set_shapes(desc.collider, desc.collider.map(parts_of).unwrap_or_default(), rapier);
        }
    }

    pub fn set_shapes(
        &self,
        collider: Option<&Collider>,
        parts: Vec<RapierShape>,
        rapier: &mut PhysicsWorld,
    ) {
        for old in rapier.bodies[self.handle].colliders().to_vec() {
            rapier.remove_collider(old);
        }
        let (Some(collider), Some(settings)) =
            (collider.filter(|collider| !collider.properties.is_sensor), self.settings)
        else {
            return;
        };
        let [layer, meets] =
            [collider.properties.layer, !collider.properties.ignores].map(Group::from_bits_retain);
        for RapierShape { shape, pose, is_one_way } in parts {
            let mut hooks = ActiveHooks::empty();
            hooks.set(ActiveHooks::FILTER_CONTACT_PAIRS, settings.driver == Driver::Mover || is_one_way);
            hooks.set(ActiveHooks::MODIFY_SOLVER_CONTACTS, settings.driver == Driver::Rules || is_one_way);
            let part = ColliderBuilder::new(shape)
                .position(pose)
                .density(0.0)
                .friction(settings.friction)
                .friction_combine_rule(CoefficientCombineRule::Min)
                .restitution(settings.bounce)
                .restitution_combine_rule(CoefficientCombineRule::Max)
                .collision_groups(InteractionGroups::new(layer, meets, InteractionTestMode::And))
                .active_hooks(hooks)
                .user_data(user_data(collider.id, is_one_way));
            rapier.insert_collider(part, Some(self.handle));
        }
    }

    pub fn write_back(&mut self, world: &mut World, rapier: &PhysicsWorld) {
        let Some(settings) = self.settings.filter(|settings| settings.kind.is_some()) else { return };
        let body = &rapier.bodies[self.handle];
        let slot = self.slot;
        write(world, slot, POSITION, body.translation() + 0.0);
        if !settings.has_fixed_rotation {
            write(world, slot, ROTATION, body.rotation().angle() + 0.0);
        }
        write(world, slot, BODY_VELOCITY, body.linvel() + 0.0);
        write(world, slot, BODY_SPIN, body.angvel() + 0.0);
        write(world, slot, BODY_ASLEEP, body.is_sleeping());
        self.pose = read_pose(world, slot, Driver::Body);
    }

    /// Collects what has pushed on the body in this step. A ball may have bounced clear of it by now.
    pub fn add_hits(&self, id: EntityId, rapier: &PhysicsWorld, hits: &mut Vec<ContactHit>) {
        for &part in rapier.bodies[self.handle].colliders().iter().filter(|_| self.is_dynamic()) {
            for pair in
                rapier.narrow_phase.contact_pairs_with(part).filter(|pair| pair.has_any_active_contact())
            {
                let (impulse, normal) = pair.max_impulse();
                let (other, normal) =
                    if pair.collider1 == part { (pair.collider2, -normal) } else { (pair.collider1, normal) };
                if let Some(other) =
                    rapier.colliders.get(other).filter(|_| impulse > 0.0 && normal.is_finite())
                {
                    hits.push((id, owner_of(other.user_data), DVec2::from(normal)));
                }
            }
        }
    }
}
