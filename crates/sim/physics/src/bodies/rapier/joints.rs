//! Joints between bodies, or between a body and the world.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use gaggle_world::builtin::*;
use gaggle_world::{EntityId, Query, World, limits};
use glam::Vec2;
use rapier2d::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, PhysicsWorld, Pose, RigidBodyBuilder,
    RigidBodyHandle, RopeJoint, SpringJoint,
};
use rustc_hash::FxHashMap;

use super::rapier_body::RapierBody;
use super::shapes::to_rapier;
use crate::colliders::{Driver, read_pose};
use crate::fields::Fields;
use crate::geometry::MAX_DISTANCE;

const TOO_MANY_JOINTS: &str =
    "has too many joints, so the newest of them do not hold; raise `contacts` under [limits]";

/// In the order of the choices of `Joint.kind`.
#[derive(Clone, Copy, PartialEq)]
enum JointKind {
    Fixed,
    Hinge,
    Slider,
    Rope,
    Spring,
}

/// What is joined, and where. If any of this changes, the joint is made again from the current poses.
#[derive(Clone, Copy, PartialEq)]
struct JointEnds {
    kind: JointKind,
    a: EntityId,
    b: Option<EntityId>,
    anchors: [Vec2; 2],
    axis: Vec2,
}

#[derive(Clone, Copy, PartialEq)]
struct JointSettings {
    limits: Option<[f32; 2]>,
    motor_speed: f32,
    motor_force: f32,
    length: f32,
    stiffness: f32,
    damping: f32,
    collides: bool,
}

struct RapierJoint {
    ends: JointEnds,
    settings: JointSettings,
    /// The local frames on `b` and on `a`, in that order so that a motor drives `a`.
    frames: [Pose; 2],
    first_length: f32,
    /// Kinematic bodies for the ends that have no rapier body, because they are neither solids nor bodies.
    proxies: Vec<(EntityId, RigidBodyHandle)>,
    handle: ImpulseJointHandle,
}

pub(super) struct Joints {
    /// A fixed body that represents the world.
    ground: RigidBodyHandle,
    joints: BTreeMap<EntityId, RapierJoint>,
}

impl Joints {
    pub fn new(ground: RigidBodyHandle) -> Self {
        Self { ground, joints: BTreeMap::new() }
    }

    pub fn update(
        &mut self,
        world: &mut World,
        rapier: &mut PhysicsWorld,
        rapier_bodies: &BTreeMap<EntityId, RapierBody>,
    ) {
        self.joints.retain(|&id, rapier_joint| {
            let slot = world.slot(id).filter(|&slot| world.has(slot, JOINT));
            let is_valid = slot.is_some_and(|slot| JointEnds::read(Fields(world, slot)) == rapier_joint.ends)
                && rapier_joint.ends.b.is_none_or(|b| world.slot(b).is_some())
                && rapier.impulse_joints.contains(rapier_joint.handle)
                && rapier_joint.proxies.iter().all(|&(id, proxy)| {
                    !rapier_bodies.contains_key(&id) && move_proxy(world, rapier, id, proxy).is_some()
                });
            if !is_valid {
                rapier.remove_impulse_joint(rapier_joint.handle);
                for &(_, proxy) in &rapier_joint.proxies {
                    rapier.remove_body(proxy);
                }
            }
            is_valid
        });
        // Rapier's work grows with the square of one body's joints.
        let max_joints = world.limits.contacts / 400;
        let mut counts = None;
        for &slot in world.matching(&Query::with([JOINT])).iter() {
            let id = world.id(slot);
            let fields = Fields(world, slot);
            match (self.joints.get_mut(&id), JointSettings::read(fields)) {
                (Some(rapier_joint), settings) if rapier_joint.settings == settings => {}
                (Some(rapier_joint), settings) => {
                    rapier_joint.settings = settings;
                    if let Some(joint) = rapier.impulse_joints.get_mut(rapier_joint.handle, true) {
                        joint.data = rapier_joint.joint();
                    }
                    rapier_joint.strengthen_motor(rapier);
                }
                (None, settings) => {
                    let ends = JointEnds::read(fields);
                    let counts = counts.get_or_insert_with(|| self.counts());
                    if let Some(full) =
                        ends.entities().find(|end| counts.get(end).is_some_and(|&count| count >= max_joints))
                    {
                        world.report(world.slot(full).unwrap_or(slot), TOO_MANY_JOINTS);
                    } else if let Some(rapier_joint) = self.join(world, rapier, rapier_bodies, ends, settings)
                    {
                        for end in ends.entities() {
                            *counts.entry(end).or_default() += 1;
                        }
                        self.joints.insert(id, rapier_joint);
                    }
                }
            }
        }
    }

    /// How many joints hold each entity.
    fn counts(&self) -> FxHashMap<EntityId, u32> {
        let mut counts = FxHashMap::default();
        for end in self.joints.values().flat_map(|rapier_joint| rapier_joint.ends.entities()) {
            *counts.entry(end).or_default() += 1;
        }
        counts
    }

    /// `None` while an end is missing.
    fn join(
        &self,
        world: &World,
        rapier: &mut PhysicsWorld,
        rapier_bodies: &BTreeMap<EntityId, RapierBody>,
        ends: JointEnds,
        settings: JointSettings,
    ) -> Option<RapierJoint> {
        let pose_of = |id| match rapier_bodies.get(&id) {
            Some(rapier_body) => Some(to_rapier(rapier_body.pose)),
            None => pose_of_entity(world, id),
        };
        let a_pose = pose_of(ends.a)?;
        let b_pose = ends.b.map_or(Some(Pose::IDENTITY), pose_of)?;
        if ends.b == Some(ends.a) {
            return None;
        }
        let mut proxies = Vec::new();
        let mut body_of = |id, pose| match rapier_bodies.get(&id) {
            Some(rapier_body) => rapier_body.handle,
            None => {
                proxies
                    .push_mut((
                        id,
                        rapier.insert_body(RigidBodyBuilder::kinematic_position_based().pose(pose)),
                    ))
                    .1
            }
        };
        let (a, b) = (body_of(ends.a, a_pose), ends.b.map_or(self.ground, |b| body_of(b, b_pose)));
        let a_frame = Pose::new(
            ends.anchors[0],
            if ends.kind == JointKind::Slider { ends.axis.to_angle() } else { 0.0 },
        );
        let b_frame = match ends.kind {
            JointKind::Rope | JointKind::Spring => Pose::from_translation(ends.anchors[1]),
            JointKind::Fixed | JointKind::Hinge | JointKind::Slider => b_pose.inv_mul(&(a_pose * a_frame)),
        };
        let first_length = (a_pose * a_frame).translation.distance((b_pose * b_frame).translation);
        let mut rapier_joint = RapierJoint {
            ends,
            settings,
            frames: [b_frame, a_frame],
            first_length,
            proxies,
            handle: ImpulseJointHandle::invalid(),
        };
        rapier_joint.handle = rapier.insert_impulse_joint(b, a, rapier_joint.joint());
        rapier_joint.strengthen_motor(rapier);
        Some(rapier_joint)
    }
}

fn pose_of_entity(world: &World, id: EntityId) -> Option<Pose> {
    let pose = read_pose(world, world.slot(id)?, Driver::Rules);
    (pose.position.abs().max_element() <= MAX_DISTANCE).then(|| to_rapier(pose))
}

fn move_proxy(world: &World, rapier: &mut PhysicsWorld, id: EntityId, proxy: RigidBodyHandle) -> Option<()> {
    let pose = pose_of_entity(world, id)?;
    let was = *rapier.bodies.get(proxy)?.position();
    if pose.translation.distance(was.translation) > limits::TELEPORT {
        rapier.bodies[proxy].set_position(pose, true);
    } else if pose != was {
        rapier.bodies[proxy].set_next_kinematic_position(pose);
    }
    Some(())
}

impl JointEnds {
    fn entities(self) -> impl Iterator<Item = EntityId> {
        std::iter::once(self.a).chain(self.b)
    }

    fn read(fields: Fields) -> Self {
        let kinds =
            [JointKind::Fixed, JointKind::Hinge, JointKind::Slider, JointKind::Rope, JointKind::Spring];
        Self {
            kind: kinds[fields.choice(JOINT_KIND) as usize],
            a: fields.entity(JOINT_A).unwrap_or(fields.0.id(fields.1)),
            b: fields.entity(JOINT_B),
            anchors: [JOINT_ANCHOR_A, JOINT_ANCHOR_B].map(|field| fields.vec2(field)),
            axis: fields.vec2(JOINT_AXIS),
        }
    }
}

impl JointSettings {
    fn read(fields: Fields) -> Self {
        let number = |field| fields.number(field) as f32;
        let (min, max) = (number(JOINT_MIN), number(JOINT_MAX));
        Self {
            limits: fields.flag(JOINT_LIMITED).then_some([min.min(max), min.max(max)]),
            motor_speed: number(JOINT_MOTOR_SPEED),
            motor_force: number(JOINT_MOTOR_FORCE),
            length: number(JOINT_LENGTH),
            stiffness: number(JOINT_STIFFNESS),
            damping: number(JOINT_DAMPING),
            collides: fields.flag(JOINT_COLLIDES),
        }
    }
}

impl RapierJoint {
    /// So high that only `motor_force` keeps a motor from its speed.
    const MOTOR_GAIN: f32 = 1e6;

    /// Adds solver iterations. Each drives a body as if it turned about its centre, so lifting an arm takes many.
    fn strengthen_motor(&self, rapier: &mut PhysicsWorld) {
        const ITERATIONS: usize = 48;
        let is_driven = self.ends.kind == JointKind::Hinge && self.settings.motor_force > 0.0;
        let joint = rapier.impulse_joints.get(self.handle).filter(|_| is_driven);
        for body in joint.into_iter().flat_map(|joint| [joint.body1(), joint.body2()]) {
            rapier.bodies[body].set_additional_pgs_iterations(ITERATIONS);
        }
    }

    fn joint(&self) -> GenericJoint {
        let settings = self.settings;
        let length = if settings.length > 0.0 { settings.length } else { self.first_length };
        let (mut joint, free) = match self.ends.kind {
            JointKind::Fixed => (GenericJoint::new(JointAxesMask::LOCKED_FIXED_AXES), None),
            JointKind::Hinge => {
                (GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES), Some(JointAxis::AngX))
            }
            JointKind::Slider => {
                (GenericJoint::new(JointAxesMask::LOCKED_PRISMATIC_AXES), Some(JointAxis::LinX))
            }
            JointKind::Rope => (RopeJoint::new(length).data, None),
            JointKind::Spring => (SpringJoint::new(length, settings.stiffness, settings.damping).data, None),
        };
        joint
            .set_local_frame1(self.frames[0])
            .set_local_frame2(self.frames[1])
            .set_contacts_enabled(settings.collides);
        if let Some(axis) = free {
            if let Some(limits) =
                settings.limits.filter(|[min, max]| axis != JointAxis::AngX || max - min < TAU)
            {
                joint.set_limits(axis, limits);
            }
            if settings.motor_force > 0.0 {
                joint.set_motor_velocity(axis, settings.motor_speed, Self::MOTOR_GAIN);
                joint.set_motor_max_force(axis, settings.motor_force);
            }
        }
        joint
    }
}
