//! The bodies and obstacles of one step, read from their fields and written back.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use gaggle_world::builtin::*;
use gaggle_world::{EntityId, Slot, World, limits};
use glam::DVec2;

use super::Scene;
use super::state::BodyState;
use crate::attachment::is_held;
use crate::colliders::{Collider, Colliders, Driver, read_pose};
use crate::fields::{Fields, rounded, write};
use crate::geometry::{MAX_DISTANCE, MassDistribution, PlacedPiece, Pose};
use crate::gravity::gravity;

/// In pixels per second.
const MAX_BODY_SPEED: f64 = 12_800.0;
/// In radians per second.
const MAX_SPIN: f64 = 1000.0;

/// Whether the running pass moves the entity as a body.
pub(super) fn is_free(world: &World, colliders: &Colliders, slot: Slot) -> bool {
    let collider = colliders.get(slot);
    let is_left_out = |collider: &Collider| collider.properties.is_disabled && !collider.properties.is_sensor;
    let is_in_range =
        || world.position(slot).is_some_and(|at| f64::from(at.abs().max_element()) <= MAX_DISTANCE);
    Driver::of(world, slot) == Driver::Body
        && world.simulates(slot)
        && !collider.is_some_and(is_left_out)
        && !is_held(world, slot)
        && is_in_range()
        && (!world.is_paused() || world.ignores_pause(slot))
}

/// Whether a free body responds to forces.
pub(super) fn is_dynamic(world: &World, colliders: &Colliders, slot: Slot) -> bool {
    Fields(world, slot).choice(BODY_KIND) == DYNAMIC && !colliders.get(slot).is_some_and(Collider::is_tiles)
}

/// The part of a body that constraints read and change.
#[derive(Clone, Copy, Default)]
pub(super) struct Motion {
    pub velocity: DVec2,
    pub spin: f64,
    /// How far its centre has moved in this step.
    pub shift: DVec2,
    /// How far it has turned in this step.
    pub angle: f64,
    pub inverse_mass: f64,
    pub inverse_inertia: f64,
}

impl Motion {
    #[inline]
    pub fn advance(&mut self, dt: f64) {
        self.shift += self.velocity * dt;
        self.angle += self.spin * dt;
    }

    pub fn is_still(&self) -> bool {
        self.velocity == DVec2::ZERO && self.spin == 0.0
    }
}

pub(super) struct Body {
    pub id: EntityId,
    pub slot: Slot,
    /// Whether this step moves it. Otherwise it is an obstacle, which may move as something else has moved it.
    pub is_free: bool,
    pub is_dynamic: bool,
    pub start: Pose,
    pub start_rotation: f32,
    /// Its centre of mass at the start, in the world.
    pub center: DVec2,
    /// How far a turn of one radian can move its outline. It is zero for a circle.
    pub swing: f64,
    /// The distance from its centre to its furthest point.
    pub reach: f64,
    /// How far it would move in this step if it hit nothing.
    pub travel: DVec2,
    pub friction: f64,
    pub bounce: f64,
    pub acceleration: DVec2,
    angular_acceleration: f64,
    damping: [f64; 2],
    /// Its solid pieces among [`BodySet::pieces`]. Only dynamic bodies have them there.
    pub pieces: Range<usize>,
    /// Whether a platform is moving against it.
    pub is_driven: bool,
    pub resting_ticks: u32,
    pub falls_asleep: bool,
}

impl Body {
    fn obstacle(id: EntityId, slot: Slot, start: Pose) -> Self {
        Self {
            id,
            slot,
            is_free: false,
            is_dynamic: false,
            start,
            start_rotation: 0.0,
            center: start.position,
            swing: 0.0,
            reach: 0.0,
            travel: DVec2::ZERO,
            friction: 0.0,
            bounce: 0.0,
            acceleration: DVec2::ZERO,
            angular_acceleration: 0.0,
            damping: [0.0; 2],
            pieces: 0..0,
            is_driven: false,
            resting_ticks: 0,
            falls_asleep: false,
        }
    }

    #[inline]
    pub fn accelerate(&self, motion: &mut Motion, dt: f64) {
        if self.is_dynamic {
            motion.velocity = (motion.velocity + self.acceleration * dt) / (1.0 + self.damping[0] * dt);
            motion.spin = (motion.spin + self.angular_acceleration * dt) / (1.0 + self.damping[1] * dt);
            motion.velocity = motion.velocity.clamp_length_max(MAX_BODY_SPEED);
            motion.spin = motion.spin.clamp(-MAX_SPIN, MAX_SPIN);
        }
    }

    /// Where it is after a motion.
    pub fn pose(&self, motion: &Motion) -> Pose {
        if motion.angle == 0.0 {
            return self.start.at(self.start.position + motion.shift);
        }
        let turn = DVec2::from_angle(motion.angle);
        let arm = self.start.position - self.center;
        Pose {
            position: self.start.position + motion.shift + (turn.rotate(arm) - arm),
            turn: turn.rotate(self.start.turn),
        }
    }

    pub fn write(&self, world: &mut World, motion: &Motion) {
        let is_centered = self.center == self.start.position;
        let position = if is_centered { self.center + motion.shift } else { self.pose(motion).position };
        write(world, self.slot, POSITION, rounded(position));
        if motion.angle != 0.0 {
            write(
                world,
                self.slot,
                ROTATION,
                wrapped(f64::from(self.start_rotation) + motion.angle) as f32 + 0.0,
            );
        }
        write(world, self.slot, BODY_VELOCITY, rounded(motion.velocity));
        write(world, self.slot, BODY_SPIN, motion.spin as f32 + 0.0);
        write(world, self.slot, BODY_ASLEEP, self.falls_asleep);
    }
}

/// The same angle, within half a turn of zero.
pub(super) fn wrapped(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { angle - (angle / TAU).round() * TAU }
}

/// The angle by which one rotation is ahead of another.
pub(super) fn angle_from(from: DVec2, to: DVec2) -> f64 {
    from.perp_dot(to).atan2(from.dot(to))
}

/// How a collider's mass is spread, in its own frame.
#[derive(Clone, Copy, Default)]
struct MassShape {
    revision: u64,
    center: DVec2,
    inertia: f64,
    swing: f64,
    reach: f64,
}

impl MassShape {
    fn of(collider: Option<&Collider>) -> Self {
        let pieces = collider.map_or(&[][..], |collider| collider.geometry.pieces());
        let MassDistribution { center, inertia } = MassDistribution::of(pieces);
        // Rounding errors would make a symmetric shape lopsided.
        let center = (center * 4096.0).round() / 4096.0;
        let mut shape =
            Self { revision: collider.map_or(0, |it| it.revision), center, inertia, ..Self::default() };
        for piece in pieces {
            for corner in &piece.corners {
                shape.swing = shape.swing.max(corner.distance(center));
                shape.reach = shape.reach.max(corner.distance(center) + piece.radius);
            }
        }
        if pieces.is_empty() {
            shape.reach = (2.0 * inertia).sqrt();
        }
        shape
    }
}

#[derive(Default)]
pub(super) struct BodySet {
    pub bodies: Vec<Body>,
    /// One for each of `bodies`.
    pub motions: Vec<Motion>,
    pub pieces: Vec<PlacedPiece>,
    /// By slot.
    indexes: Vec<Option<u32>>,
    /// By slot. An entry is valid while its collider has the same revision.
    mass_shapes: Vec<MassShape>,
}

impl BodySet {
    pub fn clear(&mut self) {
        for body in self.bodies.drain(..) {
            if let Some(index) = self.indexes.get_mut(body.slot.index()) {
                *index = None;
            }
        }
        self.motions.clear();
        self.pieces.clear();
    }

    #[inline]
    pub fn index_of(&self, slot: Slot) -> Option<usize> {
        Some((*self.indexes.get(slot.index())?)? as usize)
    }

    pub fn free(&self) -> impl Iterator<Item = &Body> {
        self.bodies.iter().filter(|body| body.is_free)
    }

    /// Adds a free body that is not in the set yet, and returns its index.
    pub fn add_free(&mut self, Scene { world, colliders, .. }: Scene, slot: Slot) -> usize {
        let fields = Fields(world, slot);
        let collider = colliders.get(slot);
        let start = collider.map_or_else(|| read_pose(world, slot, Driver::Body), |collider| collider.pose);
        let shape = self.mass_shape(slot, collider);
        let turns = !fields.flag(BODY_FIXED_ROTATION);
        let mut motion = Motion {
            velocity: fields.vec2(BODY_VELOCITY).as_dvec2().clamp_length_max(MAX_BODY_SPEED),
            spin: if turns { fields.number(BODY_SPIN) } else { 0.0 },
            ..Motion::default()
        };
        let mut body = Body {
            is_free: true,
            is_dynamic: is_dynamic(world, colliders, slot),
            start_rotation: fields.number(ROTATION) as f32,
            center: start.to_world(shape.center),
            swing: shape.swing,
            reach: shape.reach,
            friction: fields.number(BODY_FRICTION),
            bounce: fields.number(BODY_BOUNCE),
            resting_ticks: if fields.flag(BODY_ASLEEP) {
                0
            } else {
                BodyState::of(world, slot).resting_ticks(world)
            },
            ..Body::obstacle(world.id(slot), slot, start)
        };
        if body.is_dynamic {
            motion.inverse_mass = 1.0 / fields.number(BODY_MASS);
            motion.inverse_inertia = if turns { motion.inverse_mass / shape.inertia } else { 0.0 };
            body.acceleration = gravity(world).as_dvec2() * fields.number(BODY_GRAVITY_SCALE);
            body.damping = [fields.number(BODY_DAMPING), fields.number(BODY_SPIN_DAMPING)];
            let first = self.pieces.len();
            if let Some(solid) = collider.filter(|collider| !collider.properties.is_sensor) {
                for piece in solid.geometry.pieces() {
                    self.pieces.push(PlacedPiece::new(piece.placed(start)));
                }
            }
            body.pieces = first..self.pieces.len();
        }
        body.travel =
            (motion.velocity + body.acceleration * world.dt()).clamp_length_max(MAX_BODY_SPEED) * world.dt();
        self.insert(body, motion)
    }

    /// Returns the index of a collider, which is added as an obstacle if it is not in the set.
    pub fn find_or_add_obstacle(
        &mut self,
        Scene { world, changes, .. }: Scene,
        collider: &Collider,
    ) -> usize {
        if let Some(index) = self.index_of(collider.slot) {
            return index;
        }
        let driver = collider.properties.driver;
        // A platform gets a velocity, so that it carries things. A mover gets none, since nothing could resist it.
        let is_platform = driver == Driver::Rules || driver == Driver::Body && is_held(world, collider.slot);
        let before = if is_platform { changes.pose_before(collider) } else { None };
        let (mut body, motion) = Self::moving(world, collider.slot, before, collider.pose);
        if driver != Driver::Mover {
            // The lower of two frictions applies, so a plain collider leaves a body with its own.
            body.friction = world.field(collider.slot, BODY_FRICTION).unwrap_or(f64::MAX);
        }
        body.bounce = Fields(world, collider.slot).number(BODY_BOUNCE);
        if body.start != collider.pose {
            body.swing = self.mass_shape(collider.slot, Some(collider)).swing;
        }
        self.insert(body, motion)
    }

    /// Adds what a joint is attached to, when this step does not move it. It is not found by its slot.
    pub fn add_anchor(&mut self, world: &World, slot: Slot, before: Option<Pose>, pose: Pose) -> usize {
        let (body, motion) = Self::moving(world, slot, before, pose);
        self.bodies.push(body);
        self.motions.push(motion);
        self.bodies.len() - 1
    }

    pub fn add_force(&mut self, index: usize, force: DVec2, point: DVec2) {
        let (body, motion) = (&mut self.bodies[index], &self.motions[index]);
        body.acceleration += force * motion.inverse_mass;
        body.angular_acceleration += (point - body.center).perp_dot(force) * motion.inverse_inertia;
    }

    /// An obstacle that goes from one pose to another during the step. A teleport gives it no speed.
    fn moving(world: &World, slot: Slot, before: Option<Pose>, pose: Pose) -> (Body, Motion) {
        let is_near = |before: &Pose| before.position.distance(pose.position) <= limits::TELEPORT.into();
        let start = before.filter(|before| is_near(before) && !world.has_teleported(slot)).unwrap_or(pose);
        let travel = pose.position - start.position;
        let angle = if start.turn == pose.turn { 0.0 } else { angle_from(start.turn, pose.turn) };
        let motion = Motion { velocity: travel / world.dt(), spin: angle / world.dt(), ..Motion::default() };
        (Body { travel, ..Body::obstacle(world.id(slot), slot, start) }, motion)
    }

    fn insert(&mut self, body: Body, motion: Motion) -> usize {
        let index = self.bodies.len();
        if self.indexes.len() <= body.slot.index() {
            self.indexes.resize(body.slot.index() + 1, None);
        }
        self.indexes[body.slot.index()] = Some(index as u32);
        self.bodies.push(body);
        self.motions.push(motion);
        index
    }

    fn mass_shape(&mut self, slot: Slot, collider: Option<&Collider>) -> MassShape {
        let Some(collider) = collider else { return MassShape::of(None) };
        if self.mass_shapes.len() <= slot.index() {
            self.mass_shapes.resize(slot.index() + 1, MassShape::default());
        }
        let shape = &mut self.mass_shapes[slot.index()];
        if shape.revision != collider.revision {
            *shape = MassShape::of(Some(collider));
        }
        *shape
    }
}
