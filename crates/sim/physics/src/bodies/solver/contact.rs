//! The constraint that keeps two touching pieces apart, with friction and bounce.

use std::f64::consts::TAU;

use gaggle_world::World;
use glam::DVec2;

use super::body::{BodySet, Motion};
use super::impulses::{KEY_BITS, MIN_STORED_SPEED, StoredImpulses, pack};
use super::substeps;
use crate::contacts::ContactHit;
use crate::geometry::Manifold;
use crate::gravity::gravity;

/// The top speed at which an overlap is undone, in pixels per second.
const MAX_PUSH_SPEED: f64 = 96.0;

/// At 0, the two points of a contact yield independently. At 1, they do not yield to tipping at all, and a stack
/// never stops rocking.
const TIPPING_RESISTANCE: f64 = 0.5;
/// Two stacked bodies count as level up to this slope. Beyond twice this, their true slope applies.
const LEVEL: f64 = 0.1;

/// A contact acts as a stiff and heavily damped spring.
pub(super) struct Softness {
    /// Between two dynamic bodies, and against an obstacle.
    springs: [Spring; 2],
    inverse_dt: f64,
}

#[derive(Clone, Copy)]
struct Spring {
    bias_rate: f64,
    give: f64,
}

/// The least speed with which a point should move apart.
#[derive(Clone, Copy, Default)]
struct Goal {
    speed: f64,
    /// How much it yields to a load. At zero it is rigid.
    give: f64,
}

impl Softness {
    pub fn new(dt: f64) -> Self {
        const DAMPING_RATIO: f64 = 10.0;
        let spring = |cycles_per_substep: f64| {
            let angle = TAU * cycles_per_substep;
            let damping = 2.0 * DAMPING_RATIO + angle;
            Spring { bias_rate: angle / dt / damping, give: 1.0 / (angle * damping) }
        };
        Self { springs: [spring(1.0 / 7.0), spring(2.0 / 7.0)], inverse_dt: 1.0 / dt }
    }
}

/// One direction in which a point pushes.
#[derive(Clone, Copy, Default)]
struct Axis {
    /// The lever arm on each body.
    arms: [f64; 2],
    /// How much its speed changes for each unit of impulse.
    response: f64,
    mass: f64,
    impulse: f64,
}

impl Axis {
    fn new(direction: DVec2, anchors: [DVec2; 2], a: &Motion, b: &Motion) -> Self {
        let arms = [anchors[0].perp_dot(direction), anchors[1].perp_dot(direction)];
        let turning = a.inverse_inertia * arms[0] * arms[0] + b.inverse_inertia * arms[1] * arms[1];
        let response = a.inverse_mass + b.inverse_mass + turning;
        Self { arms, response, mass: 1.0 / response, impulse: 0.0 }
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
    pub fn new(
        bodies: &BodySet,
        [a, b]: [usize; 2],
        manifold: &Manifold,
        approach: DVec2,
        world: &World,
    ) -> Self {
        let (first, second) = (&bodies.bodies[a], &bodies.bodies[b]);
        let (motion_a, motion_b) = (&bodies.motions[a], &bodies.motions[b]);
        let normal = manifold.normal;
        let bounce = first.bounce.max(second.bounce);
        let pull = (first.acceleration - second.acceleration).dot(normal);
        let dt = world.dt();
        // Each substep changes the speed before the position, so the speed is half a substep behind.
        let lag = pull * dt / f64::from(substeps(world)) / 2.0;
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
                let squared = (closing + lag) * (closing + lag) + 2.0 * pull * point.separation.max(0.0);
                point.bounce_speed = bounce * squared.max(0.0).sqrt() + lag;
            }
        }
        let friction = first.friction.min(second.friction);
        let is_stacked = second.is_dynamic && manifold.points().len() == 2 && friction > 2.0 * LEVEL;
        let normal = if is_stacked { levelled(normal, gravity(world).as_dvec2()) } else { normal };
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
        let mut goals = [Goal::default(); 2];
        for (goal, point) in goals.iter_mut().zip(&self.points[..self.count]) {
            let arms = point.normal.arms;
            let separation = point.separation + parted + b.angle * arms[1] - a.angle * arms[0];
            if separation > 0.0 {
                // They may close the gap, but no more.
                goal.speed = -separation * softness.inverse_dt;
            } else if corrects {
                *goal =
                    Goal { speed: (-separation * spring.bias_rate).min(MAX_PUSH_SPEED), give: spring.give };
            }
        }
        self.push_apart(goals, a, b);
        let tangent = normal.perp();
        for point in &mut self.points[..self.count] {
            point.has_pushed |= point.normal.impulse > 0.0;
            let limit = self.friction * point.normal.impulse;
            let axis = &mut point.tangent;
            let impulse = (axis.impulse - axis.mass * axis.speed(tangent, a, b)).min(limit).max(-limit);
            axis.set_impulse(tangent, impulse, a, b);
        }
    }

    pub fn bounce(&mut self, motions: &mut [Motion]) {
        self.has_bounced = self.points.iter().any(|point| point.has_pushed && point.bounce_speed > 0.0);
        if self.has_bounced {
            let [a, b] = self.motions(motions);
            // A point that has not touched is free to come nearer.
            let goal = |point: &Point| Goal {
                speed: if point.has_pushed { point.bounce_speed } else { -1e9 },
                give: 0.0,
            };
            self.push_apart(self.points.each_ref().map(goal), a, b);
        }
    }

    /// Sets the impulses along the normal. Two points are solved together, or a box that lands flat would turn.
    #[inline(always)]
    fn push_apart(&mut self, goals: [Goal; 2], a: &mut Motion, b: &mut Motion) {
        let normal = self.normal;
        if self.count == 2 {
            let [Point { normal: first, .. }, Point { normal: second, .. }] = &mut self.points;
            let coupling = a.inverse_mass
                + b.inverse_mass
                + a.inverse_inertia * first.arms[0] * second.arms[0]
                + b.inverse_inertia * first.arms[1] * second.arms[1];
            // Points that act almost alike cannot be told apart.
            if coupling * coupling < 0.999 * first.response * second.response {
                // How far each would fall short of its goal with no impulses at all.
                let shortfall = |own: &Axis, other: &Axis, goal: Goal| {
                    goal.speed - own.speed(normal, a, b)
                        + own.response * own.impulse
                        + coupling * other.impulse
                };
                let shortfalls = [shortfall(first, second, goals[0]), shortfall(second, first, goals[1])];
                // They yield partly together, which makes a stack harder to bend.
                let gives = [first.response * goals[0].give, second.response * goals[1].give];
                let shared = gives[0].min(gives[1]) * TIPPING_RESISTANCE / 2.0;
                let responses = [first.response + gives[0] - shared, second.response + gives[1] - shared];
                let impulses = solve_pair(responses, coupling + shared, shortfalls);
                first.set_impulse(normal, impulses[0], a, b);
                second.set_impulse(normal, impulses[1], a, b);
                return;
            }
        }
        for (point, goal) in self.points[..self.count].iter_mut().zip(&goals) {
            let axis = &mut point.normal;
            let impulse =
                (axis.impulse + axis.mass * (goal.speed - axis.speed(normal, a, b))) / (1.0 + goal.give);
            axis.set_impulse(normal, impulse.max(0.0), a, b);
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

/// Turns a normal that is almost vertical upright. Contacts are springs, so a tall stack would otherwise lean
/// further the more it leans, and fall where a rigid one stands.
fn levelled(normal: DVec2, gravity: DVec2) -> DVec2 {
    let down = gravity.normalize_or_zero();
    let (along, lean) = (down.dot(normal), down.perp_dot(normal));
    if down == DVec2::ZERO || lean.abs() >= 2.0 * LEVEL {
        return normal;
    }
    let lean = (2.0 * (lean.abs() - LEVEL)).max(0.0).copysign(lean);
    (down * along + down.perp() * lean).normalize()
}

/// The two impulses that make up the shortfalls, given that neither may pull.
#[inline(always)]
fn solve_pair(responses: [f64; 2], coupling: f64, shortfalls: [f64; 2]) -> [f64; 2] {
    let first = responses[1] * shortfalls[0] - coupling * shortfalls[1];
    let second = responses[0] * shortfalls[1] - coupling * shortfalls[0];
    if first >= 0.0 && second >= 0.0 {
        let scale = 1.0 / (responses[0] * responses[1] - coupling * coupling);
        [first * scale, second * scale]
    } else if shortfalls[0] > 0.0 && second <= 0.0 {
        [shortfalls[0] / responses[0], 0.0]
    } else {
        [0.0, shortfalls[1].max(0.0) / responses[1]]
    }
}
