//! Solves joints. Each is a few *rows*, and a row constrains one relative speed of the two ends.
//!
//! A joint's rows are made independent of each other, so one pass solves a lone joint exactly. Otherwise a
//! motor would drive an arm as if it turned about its own centre.

use std::f64::consts::TAU;

use gaggle_world::Slot;
use gaggle_world::builtin::*;
use glam::DVec2;

use super::Scene;
use super::body::{Body, BodySet, Motion, angle_from, wrapped};
use super::joint::{Joint, JointKind, moves_itself, pose_of};
use crate::fields::Fields;

/// The passes over all joints, which carry a pull along a chain.
const ITERATIONS: usize = 4;
/// The share of its error that a joint corrects in one substep.
const CORRECTION: f64 = 0.5;
/// In pixels or radians per second.
const MAX_CORRECTION_SPEED: f64 = 4000.0;

/// A joint with at least one end that is an awake dynamic body.
struct ActiveJoint<'a> {
    joint: &'a Joint,
    ends: [usize; 2],
    /// A slider's direction, in the frame of `b`.
    axis: DVec2,
    limits: Option<[f64; 2]>,
    motor_speed: f64,
    motor_force: f64,
    stiffness: f64,
    damping: f64,
}

#[derive(Clone, Copy)]
struct Row {
    ends: [usize; 2],
    direction: DVec2,
    /// The lever arm on each end.
    arms: [f64; 2],
    /// The speed that it wants, without and with the correction of its error.
    targets: [f64; 2],
    bounds: [f64; 2],
    /// How much it gives way to an impulse. It is zero except for a spring.
    compliance: f64,
    mass: f64,
    impulse: f64,
}

pub(super) struct JointRows<'a> {
    joints: Vec<ActiveJoint<'a>>,
    rows: Vec<Row>,
}

impl<'a> JointRows<'a> {
    pub fn new(scene: Scene<'a>, bodies: &mut BodySet) -> Self {
        let mut joints = Vec::new();
        for joint in &scene.joints.all {
            let free =
                |end: Option<Slot>| bodies.index_of(end?).filter(|&index| bodies.bodies[index].is_free);
            let ends = [(Some(joint.a), free(Some(joint.a))), (joint.b, free(joint.b))];
            if !ends.iter().any(|(_, index)| index.is_some_and(|index| bodies.bodies[index].is_dynamic)) {
                continue;
            }
            let ends = [0, 1].map(|side| {
                let (end, index) = ends[side];
                index.unwrap_or_else(|| {
                    let pose = pose_of(scene.world, end);
                    let is_tracked = end.is_some_and(|end| !moves_itself(scene.world, end));
                    let before = is_tracked.then(|| pose.at(joint.positions_before[side]));
                    bodies.add_anchor(scene.world, end.unwrap_or(Slot::RESOURCES), before, pose)
                })
            });
            let fields = Fields(scene.world, joint.slot);
            let (min, max) = (fields.number(JOINT_MIN), fields.number(JOINT_MAX));
            let is_limited =
                fields.flag(JOINT_LIMITED) && (joint.kind != JointKind::Hinge || (max - min).abs() < TAU);
            let axis = fields.vec2(JOINT_AXIS).as_dvec2().normalize_or(DVec2::X);
            joints.push(ActiveJoint {
                joint,
                ends,
                axis: DVec2::from_angle(joint.angle).rotate(axis),
                limits: is_limited.then_some([min.min(max), min.max(max)]),
                motor_speed: fields.number(JOINT_MOTOR_SPEED),
                motor_force: fields.number(JOINT_MOTOR_FORCE),
                stiffness: fields.number(JOINT_STIFFNESS),
                damping: fields.number(JOINT_DAMPING),
            });
        }
        Self { joints, rows: Vec::new() }
    }

    /// Makes the rows for the poses that the bodies have now.
    pub fn prepare(&mut self, bodies: &[Body], motions: &[Motion], dt: f64) {
        self.rows.clear();
        for joint in &self.joints {
            joint.add_rows(
                bodies,
                &mut RowWriter { first: self.rows.len(), rows: &mut self.rows, motions, dt },
            );
        }
    }

    pub fn solve(&mut self, motions: &mut [Motion], corrects: bool) {
        for _ in 0..ITERATIONS {
            for row in &mut self.rows {
                row.solve(motions, corrects);
            }
        }
    }
}

impl ActiveJoint<'_> {
    fn add_rows(&self, bodies: &[Body], writer: &mut RowWriter) {
        let [(pose_a, point_a, center_a), (pose_b, point_b, center_b)] = [0, 1].map(|side| {
            let (body, motion) = (&bodies[self.ends[side]], &writer.motions[self.ends[side]]);
            let pose = body.pose(motion);
            (pose, pose.to_world(self.joint.anchors[side]), body.center + motion.shift)
        });
        let apart = point_a - point_b;
        let along = |direction: DVec2, on_b: DVec2| {
            let arms = [(point_a - center_a).perp_dot(direction), (on_b - center_b).perp_dot(direction)];
            Row::new(self.ends, direction, arms)
        };
        let turning = Row::new(self.ends, DVec2::ZERO, [1.0, 1.0]);
        let angle = || angle_from(pose_b.turn, pose_a.turn) - self.joint.angle;
        match self.joint.kind {
            JointKind::Fixed | JointKind::Hinge => {
                writer.lock(along(DVec2::X, point_b), apart.x);
                writer.lock(along(DVec2::Y, point_b), apart.y);
                if self.joint.kind == JointKind::Fixed {
                    writer.lock(turning, wrapped(angle()));
                } else {
                    let middle = self.limits.map_or(0.0, |[min, max]| (min + max) / 2.0);
                    self.add_motor_and_limits(writer, turning, middle + wrapped(angle() - middle));
                }
            }
            JointKind::Slider => {
                let axis = pose_b.turn.rotate(self.axis);
                writer.lock(turning, wrapped(angle()));
                writer.lock(along(axis.perp(), point_a), apart.dot(axis.perp()));
                self.add_motor_and_limits(writer, along(axis, point_a), apart.dot(axis));
            }
            JointKind::Rope => {
                writer.limit(along(-apart.normalize_or_zero(), point_b), self.joint.length - apart.length());
            }
            JointKind::Spring => {
                let resistance = self.damping + writer.dt * self.stiffness;
                if resistance > 0.0 {
                    let speed = (self.joint.length - apart.length()) * self.stiffness / resistance;
                    let compliance = 1.0 / (writer.dt * resistance);
                    writer.add(Row {
                        targets: [speed; 2],
                        compliance,
                        ..along(apart.normalize_or_zero(), point_b)
                    });
                }
            }
        }
    }

    fn add_motor_and_limits(&self, writer: &mut RowWriter, row: Row, position: f64) {
        if self.motor_force > 0.0 {
            let most = self.motor_force * writer.dt;
            writer.add(Row { targets: [self.motor_speed; 2], bounds: [-most, most], ..row });
        }
        if let Some([min, max]) = self.limits {
            writer.limit(row, position - min);
            writer.limit(Row::new(row.ends, -row.direction, row.arms.map(|arm| -arm)), max - position);
        }
    }
}

/// Adds the rows of one joint.
struct RowWriter<'a> {
    rows: &'a mut Vec<Row>,
    first: usize,
    motions: &'a [Motion],
    dt: f64,
}

impl RowWriter<'_> {
    fn correction(&self, error: f64) -> f64 {
        (-error * CORRECTION / self.dt).clamp(-MAX_CORRECTION_SPEED, MAX_CORRECTION_SPEED)
    }

    /// Adds a row that keeps an error at zero.
    fn lock(&mut self, row: Row, error: f64) {
        self.add(Row { targets: [0.0, self.correction(error)], ..row });
    }

    /// Adds a row that keeps a distance from going below zero.
    fn limit(&mut self, row: Row, room: f64) {
        let targets = if room > 0.0 { [-room / self.dt; 2] } else { [0.0, self.correction(room)] };
        self.add(Row { targets, bounds: [0.0, f64::INFINITY], ..row });
    }

    fn add(&mut self, mut row: Row) {
        let alone = row.coupling(&row, self.motions);
        for locked in self.rows[self.first..].iter().filter(|other| other.bounds == Row::UNBOUNDED) {
            let share = row.coupling(locked, self.motions) * locked.mass;
            row.direction -= locked.direction * share;
            for index in 0..2 {
                row.arms[index] -= locked.arms[index] * share;
                row.targets[index] -= locked.targets[index] * share;
            }
        }
        // Nothing is left of a row that the ends cannot move along.
        let response = row.coupling(&row, self.motions);
        if response > alone * 1e-12 {
            self.rows.push(Row { mass: 1.0 / (response + row.compliance), ..row });
        }
    }
}

impl Row {
    const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    fn new(ends: [usize; 2], direction: DVec2, arms: [f64; 2]) -> Self {
        let bounds = Self::UNBOUNDED;
        Self { ends, direction, arms, targets: [0.0; 2], bounds, compliance: 0.0, mass: 0.0, impulse: 0.0 }
    }

    /// How much an impulse along another row changes this row's speed.
    fn coupling(&self, other: &Self, motions: &[Motion]) -> f64 {
        let (a, b) = (&motions[self.ends[0]], &motions[self.ends[1]]);
        self.direction.dot(other.direction) * (a.inverse_mass + b.inverse_mass)
            + self.arms[0] * other.arms[0] * a.inverse_inertia
            + self.arms[1] * other.arms[1] * b.inverse_inertia
    }

    #[inline]
    fn solve(&mut self, motions: &mut [Motion], corrects: bool) {
        let (a, b) = (&motions[self.ends[0]], &motions[self.ends[1]]);
        let speed =
            (a.velocity - b.velocity).dot(self.direction) + a.spin * self.arms[0] - b.spin * self.arms[1];
        let change =
            self.mass * (self.targets[usize::from(corrects)] - speed - self.compliance * self.impulse);
        let total = (self.impulse + change).max(self.bounds[0]).min(self.bounds[1]);
        let impulse = total - std::mem::replace(&mut self.impulse, total);
        for (side, impulse) in [(0, impulse), (1, -impulse)] {
            let motion = &mut motions[self.ends[side]];
            motion.velocity += self.direction * (impulse * motion.inverse_mass);
            motion.spin += impulse * self.arms[side] * motion.inverse_inertia;
        }
    }
}
