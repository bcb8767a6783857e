//! The constraint that keeps two touching pieces apart, with friction and bounce.

use std::f64::consts::TAU;

use glam::DVec2;

use super::body::{BodySet, Motion};
use crate::contacts::ContactHit;
use crate::geometry::Manifold;

/// The top speed at which an overlap is undone, in pixels per second.
const MAX_PUSH_SPEED: f64 = 96.0;

/// A contact acts as a stiff and heavily damped spring.
pub(super) struct Softness {
    /// Between two dynamic bodies, and against an obstacle.
    springs: [Spring; 2],
    inverse_dt: f64,
}

#[derive(Clone, Copy)]
struct Spring {
    bias_rate: f64,
    mass_scale: f64,
}

impl Softness {
    pub fn new(dt: f64) -> Self {
        const DAMPING_RATIO: f64 = 10.0;
        let spring = |cycles_per_substep: f64| {
            let angle = TAU * cycles_per_substep;
            let damping = 2.0 * DAMPING_RATIO + angle;
            Spring { bias_rate: angle / dt / damping, mass_scale: angle * damping / (1.0 + angle * damping) }
        };
        Self { springs: [spring(1.0 / 6.0), spring(1.0 / 3.0)], inverse_dt: 1.0 / dt }
    }
}

/// One direction in which a point pushes.
#[derive(Clone, Copy, Default)]
struct Axis {
    /// The lever arm on each body.
    arms: [f64; 2],
    mass: f64,
    impulse: f64,
}

impl Axis {
    fn new(direction: DVec2, anchors: [DVec2; 2], a: &Motion, b: &Motion) -> Self {
        let arms = [anchors[0].perp_dot(direction), anchors[1].perp_dot(direction)];
        let turning = a.inverse_inertia * arms[0] * arms[0] + b.inverse_inertia * arms[1] * arms[1];
        Self { arms, mass: 1.0 / (a.inverse_mass + b.inverse_mass + turning), impulse: 0.0 }
    }

    /// How fast the bodies move apart along it.
    #[inline(always)]
    fn speed(&self, direction: DVec2, a: &Motion, b: &Motion) -> f64 {
        (b.velocity - a.velocity).dot(direction) + b.spin * self.arms[1] - a.spin * self.arms[0]
    }

    #[inline(always)]
    fn push(&self, direction: DVec2, impulse: f64, a: &mut Motion, b: &mut Motion) {
        a.velocity -= direction * (impulse * a.inverse_mass);
        a.spin -= impulse * self.arms[0] * a.inverse_inertia;
        b.velocity += direction * (impulse * b.inverse_mass);
        b.spin += impulse * self.arms[1] * b.inverse_inertia;
    }

    #[inline(always)]
    fn set_impulse(&mut self, direction: DVec2, impulse: f64, a: &mut Motion, b: &mut Motion) {
        self.push(direction, impulse - self.impulse, a, b);
        self.impulse = impulse;
    }
}

#[derive(Clone, Copy, Default)]
struct Point {
    normal: Axis,
    tangent: Axis,
    /// At the start of the step.
    separation: f64,
    /// The speed with which it should leave, or zero.
    bounce_speed: f64,
    has_pushed: bool,
    key: u32,
}

pub(super) struct Contact {
    /// A dynamic body, which stores the contact's impulses.
    pub a: usize,
    b: usize,
    /// Points from `a` to `b`.
    normal: DVec2,
    friction: f64,
    points: [Point; 2],
    count: usize,
    has_bounced: bool,
}

impl Contact {
    /// `manifold` is the one that the bodies have after `a` has moved by `approach`.
    pub fn new(bodies: &BodySet, [a, b]: [usize; 2], manifold: &Manifold, approach: DVec2, dt: f64) -> Self {
        let (first, second) = (&bodies.bodies[a], &bodies.bodies[b]);
        let (motion_a, motion_b) = (&bodies.motions[a], &bodies.motions[b]);
        let normal = manifold.normal;
        let bounce = first.bounce.max(second.bounce);
        let pull = (first.acceleration - second.acceleration).dot(normal);
        // A body that rests under gravity must not hop.
        let min_bounce_speed = 1.0 + 2.0 * dt * first.acceleration.length().max(second.acceleration.length());
        let mut points = [Point::default(); 2];
        for (point, found) in points.iter_mut().zip(manifold.points()) {
            let on_a = found.position - normal * found.separation - approach;
            let anchors = [on_a - first.center, found.position - second.center];
            point.normal = Axis::new(normal, anchors, motion_a, motion_b);
            point.tangent = Axis::new(normal.perp(), anchors, motion_a, motion_b);
            point.separation = found.separation + approach.dot(normal);
            let closing = -point.normal.speed(normal, motion_a, motion_b);
            if bounce > 0.0 && closing > min_bounce_speed {
                // It gains speed on the rest of its way.
                let squared = closing * closing + 2.0 * pull * point.separation.max(0.0);
                point.bounce_speed = bounce * squared.max(0.0).sqrt();
            }
        }
        let friction = first.friction.min(second.friction);
        Self { a, b, normal, friction, points, count: manifold.points().len(), has_bounced: false }
    }

    /// Starts from the impulses of the last tick, without which a stack would sag and slip.
    pub fn recall(&mut self, pieces_key: u64, bodies: &BodySet, stored: &mut StoredImpulses) {
        const MIX: u64 = 0x9E37_79B9_7F4A_7C15;
        let hash = ((bodies.bodies[self.b].id.0 as u64).wrapping_mul(MIX) ^ pieces_key).wrapping_mul(MIX);
        let key = (hash >> (64 - KEY_BITS)) as u32;
        for (index, point) in (0..).zip(&mut self.points[..self.count]) {
            point.key = key ^ index;
            if let Some((speed, grip)) = stored.take(point.key) {
                point.normal.impulse = speed / bodies.motions[self.a].inverse_mass;
                point.tangent.impulse = grip * self.friction * point.normal.impulse;
            }
        }
    }

    /// Keeps a body awake while something that is not a dynamic body moves against it, however slowly.
    pub fn mark_driven(&self, bodies: &mut BodySet) {
        bodies.bodies[self.a].is_driven |=
            !bodies.bodies[self.b].is_dynamic && !bodies.motions[self.b].is_still();
    }

    /// A bounce is over, so it leaves nothing to start from.
    pub fn pack_impulses(&self, inverse_mass: f64, packed: &mut Vec<u32>) {
        for point in &self.points[..self.count] {
            let speed = point.normal.impulse * inverse_mass;
            if speed >= MIN_STORED_SPEED && !self.has_bounced {
                let limit = self.friction * point.normal.impulse;
                packed.push(pack(
                    point.key,
                    speed,
                    if limit > 0.0 { point.tangent.impulse / limit } else { 0.0 },
                ));
            }
        }
    }

    #[inline]
    fn motions<'a>(&self, motions: &'a mut [Motion]) -> [&'a mut Motion; 2] {
        let (low, high) = motions.split_at_mut(self.a.max(self.b));
        if self.a < self.b { [&mut low[self.a], &mut high[0]] } else { [&mut high[0], &mut low[self.b]] }
    }

    #[inline]
    pub fn warm_start(&self, motions: &mut [Motion]) {
        let [a, b] = self.motions(motions);
        for point in &self.points[..self.count] {
            point.normal.push(self.normal, point.normal.impulse, a, b);
            point.tangent.push(self.normal.perp(), point.tangent.impulse, a, b);
        }
    }

    /// With `corrects`, it also pushes overlapping bodies apart.
    #[inline]
    pub fn solve(&mut self, motions: &mut [Motion], softness: &Softness, corrects: bool) {
        let [a, b] = self.motions(motions);
        let normal = self.normal;
        let spring = softness.springs[usize::from(b.inverse_mass == 0.0)];
        let parted = (b.shift - a.shift).dot(normal);
        let points = &mut self.points[..self.count];
        for point in points.iter_mut() {
            let axis = &mut point.normal;
            let separation = point.separation + parted + b.angle * axis.arms[1] - a.angle * axis.arms[0];
            let (bias, scale) = if separation > 0.0 {
                // They may close the gap, but no more.
                (separation * softness.inverse_dt, 1.0)
            } else if corrects {
                ((separation * spring.bias_rate).max(-MAX_PUSH_SPEED), spring.mass_scale)
            } else {
                (0.0, 1.0)
            };
            let impulse = (scale * (axis.impulse - axis.mass * (axis.speed(normal, a, b) + bias))).max(0.0);
            axis.set_impulse(normal, impulse, a, b);
            point.has_pushed |= impulse > 0.0;
        }
        let tangent = normal.perp();
        for point in points {
            let limit = self.friction * point.normal.impulse;
            let axis = &mut point.tangent;
            let impulse = (axis.impulse - axis.mass * axis.speed(tangent, a, b)).min(limit).max(-limit);
            axis.set_impulse(tangent, impulse, a, b);
        }
    }

    pub fn bounce(&mut self, motions: &mut [Motion]) {
        /// Two points must agree, or a box that lands flat would leave with a spin.
        const ITERATIONS: usize = 8;
        let bounces = |point: &Point| point.has_pushed && point.bounce_speed > 0.0;
        self.has_bounced = self.points.iter().any(bounces);
        if !self.has_bounced {
            return;
        }
        let [a, b] = self.motions(motions);
        for _ in 0..if self.count == 1 { 1 } else { ITERATIONS } {
            for point in self.points.iter_mut().filter(|point| bounces(point)) {
                let axis = &mut point.normal;
                let impulse = axis.impulse - axis.mass * (axis.speed(self.normal, a, b) - point.bounce_speed);
                axis.set_impulse(self.normal, impulse.max(0.0), a, b);
            }
        }
    }

    /// Reports the contact if the bodies met in this step. They may be apart again by its end.
    pub fn hit(&self, bodies: &BodySet) -> Option<ContactHit> {
        const APART: f64 = 0.1;
        let points = &self.points[..self.count];
        let is_new = self.has_bounced || points.iter().all(|point| point.separation > APART);
        (is_new && points.iter().any(|point| point.has_pushed) && self.normal.is_finite())
            .then(|| (bodies.bodies[self.a].id, bodies.bodies[self.b].id, -self.normal))
    }
}

// A point's impulses are stored in 32 bits, since they are sent to clients: its key, then the speed that it gave
// the body as a small float, then its friction as a share of the most that it could have.
const KEY_BITS: u32 = 10;
const SPEED_BITS: u32 = 14;
const GRIP_BITS: u32 = 8;
/// The bits of an `f32` that are dropped from a speed.
const DROPPED_BITS: u32 = 14;
const MIN_STORED_SPEED: f64 = 1.0 / 1024.0;
const FULL_GRIP: f64 = 127.0;

fn pack(key: u32, speed: f64, grip: f64) -> u32 {
    let bits = (speed as f32).to_bits() - (MIN_STORED_SPEED as f32).to_bits() + (1 << (DROPPED_BITS - 1));
    let speed = (bits >> DROPPED_BITS).min((1 << SPEED_BITS) - 1);
    let grip = (grip * FULL_GRIP + 0.5_f64.copysign(grip)) as i8;
    (key << SPEED_BITS | speed) << GRIP_BITS | u32::from(grip as u8)
}

/// The impulses of one body from the last tick that no point has taken yet.
#[derive(Default)]
pub(super) struct StoredImpulses(Vec<u32>);

impl StoredImpulses {
    pub fn load(&mut self, packed: impl Iterator<Item = u32>) {
        self.0.clear();
        self.0.extend(packed);
    }

    /// Returns the speed and the grip. Points come in the same order in each tick, so two may share a key.
    fn take(&mut self, key: u32) -> Option<(f64, f64)> {
        let at = self.0.iter().position(|packed| packed >> (SPEED_BITS + GRIP_BITS) == key)?;
        let packed = self.0.remove(at);
        let speed = packed >> GRIP_BITS & ((1 << SPEED_BITS) - 1);
        let speed = f32::from_bits((speed << DROPPED_BITS) + (MIN_STORED_SPEED as f32).to_bits());
        Some((speed.into(), f64::from(packed as u8 as i8) / FULL_GRIP))
    }
}
