//! Lets a blocking mover shove another out of its way.

use gaggle_world::builtin::*;
use gaggle_world::{Slot, World};
use glam::DVec2;

use super::motion::{Motion, MoverSettings};
use super::stops;
use crate::attachment::is_held;
use crate::colliders::{Collider, Colliders};
use crate::fields::Fields;
use crate::surroundings::{Impact, Surroundings};
use crate::work::StepCounter;

/// A mover does not give way at all to one that is this many times lighter.
const IMMOVABLE: f64 = 10.0;

/// It moves the other directly, since the rule that steers a mover would overwrite a velocity.
#[derive(Clone, Copy)]
pub(super) struct Shove {
    pub other: Slot,
    pub shift: DVec2,
    /// The part of the shover's velocity that goes into the other, and that it keeps.
    pub velocity: DVec2,
}

impl Shove {
    /// `wall` is another mover, and `blocked` is the part of the mover's motion that it could not make.
    pub fn of(mover: Fields, wall: Impact, up: DVec2, blocked: DVec2, velocity: DVec2) -> Option<Self> {
        let Fields(world, _) = mover;
        let other = wall.with.slot;
        let is_movable = mover.flag(MOVER_BLOCKS)
            && world.simulates(other)
            && !is_held(world, other)
            && !world.replays_format_1;
        let (mass, other_mass) = (mover.number(MOVER_MASS), Fields(world, other).number(MOVER_MASS));
        let share = mass / (mass + other_mass);
        // Under gravity, it is shoved only sideways.
        let direction = (up * wall.normal.dot(up) - wall.normal).normalize_or_zero();
        let distance = blocked.dot(direction) * share;
        (is_movable && other_mass < mass * IMMOVABLE && distance > 0.0).then(|| Self {
            other,
            shift: direction * distance,
            velocity: direction * (velocity.dot(direction) * share),
        })
    }

    /// Where the other mover ends up. Walls stop it.
    pub fn destination(
        self,
        world: &World,
        colliders: &Colliders,
        gravity: DVec2,
        work: &StepCounter,
    ) -> Option<DVec2> {
        let me = colliders.get(self.other)?;
        let stops_it = |other: &Collider| me.meets(other) && stops(world, me, other);
        let pieces = me.geometry.pieces();
        let surroundings =
            Surroundings::new((world, colliders), pieces, me.pose, Some(me.properties), &stops_it, work);
        let settings = MoverSettings::read(Fields(world, self.other), gravity);
        let mut motion = Motion::new(surroundings, settings, me.pose.position, self.shift, 1.0);
        motion.give_way(self.shift, me.id);
        Some(motion.position)
    }
}
