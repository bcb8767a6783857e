//! The character mover. The server and a predicting client run this same code on the same bits.

mod depenetrate;
mod motion;
mod platforms;
mod shove;

use gaggle_world::builtin::*;
use gaggle_world::{EntityId, Slot, Value, World};
use glam::{DVec2, Vec2};
use motion::{Motion, MoverSettings};
use shove::Shove;

use crate::attachment::{is_held, is_held_by};
use crate::colliders::{Collider, Colliders, Driver, with_colliders};
use crate::contacts::{passed_through, record_hits};
use crate::fields::{Fields, rounded, write};
use crate::gravity::gravity;
use crate::surroundings::{Impact, Surroundings};
use crate::work::{StepBudget, StepCounter};

const TOO_MUCH_IN_THE_WAY: &str = "has too many colliders or tiles in its way, so it does not move. Make it smaller or slower, have it \
    ignore their layer, or raise `contacts` under [limits]";

/// The result of one mover's tick.
#[derive(Default)]
struct MoveResult {
    position: DVec2,
    velocity: DVec2,
    floor: Option<(EntityId, DVec2)>,
    wall: Option<DVec2>,
    is_on_ceiling: bool,
    is_crushed: bool,
    /// All that it ran into or through, with the normals.
    hits: Vec<(EntityId, DVec2)>,
    /// A body that it pushed, with that body's new velocity.
    pushed: Option<(Slot, DVec2)>,
    shove: Option<Shove>,
}

pub(crate) fn move_all(world: &mut World, slots: &[Slot]) {
    let gravity = gravity(world).as_dvec2();
    let mut hits = Vec::new();
    with_colliders(world, |colliders, world| {
        colliders.limit_crowds(world);
        let mut budget = StepBudget::new(world);
        // Movers that others can stand on go first, so that those others keep up.
        for blocks in [true, false] {
            for &slot in slots {
                if Fields(world, slot).flag(MOVER_BLOCKS) == blocks {
                    let Some(outcome) = move_and_shove(world, colliders, slot, gravity, &mut budget) else {
                        world.report(slot, TOO_MUCH_IN_THE_WAY);
                        continue;
                    };
                    let id = world.id(slot);
                    outcome.store(world, slot);
                    hits.extend(outcome.hits.into_iter().map(|(other, normal)| (id, other, normal)));
                    if blocks {
                        colliders.update(world);
                    }
                }
            }
        }
    });
    record_hits(world, hits);
}

/// `None` if the steps ran out.
fn move_and_shove(
    world: &mut World,
    colliders: &mut Colliders,
    slot: Slot,
    gravity: DVec2,
    budget: &mut StepBudget,
) -> Option<MoveResult> {
    let outcome = budget.spend(|work| move_one(world, colliders, slot, gravity, work))?;
    let Some(shove) = outcome.shove else { return Some(outcome) };
    let destination = budget.spend(|work| shove.destination(world, colliders, gravity, work)).flatten();
    let position = Fields(world, shove.other).vec2(POSITION);
    let Some(destination) = destination.map(rounded).filter(|&destination| destination != position) else {
        return Some(outcome);
    };
    write(world, shove.other, POSITION, destination);
    colliders.update(world);
    let mut outcome = budget.spend(|work| move_one(world, colliders, slot, gravity, work))?;
    if outcome.shove.is_some() {
        outcome.velocity += shove.velocity;
    }
    Some(outcome)
}

fn move_one(
    world: &World,
    colliders: &Colliders,
    slot: Slot,
    gravity: DVec2,
    work: &StepCounter,
) -> MoveResult {
    let fields = Fields(world, slot);
    let dt = world.dt();
    let pull = gravity * fields.number(MOVER_GRAVITY_SCALE);
    let velocity = fields.vec2(MOVER_VELOCITY).as_dvec2() + pull * dt;
    let velocity = velocity.clamp(DVec2::splat(-MAX_SPEED), DVec2::splat(MAX_SPEED));
    let start = fields.vec2(POSITION).as_dvec2();
    if is_held(world, slot) {
        return MoveResult { position: start, ..MoveResult::default() };
    }
    let Some(me) = colliders.get(slot).filter(|me| !me.is_tiles()) else {
        return MoveResult { position: start + velocity * dt, velocity, ..MoveResult::default() };
    };

    let stops_it = |other: &Collider| {
        let is_noticed = !me.properties.is_disabled || other.properties.driver == Driver::Rules;
        is_noticed && me.meets(other) && stops(world, me, other)
    };
    let surroundings = Surroundings::new(
        (world, colliders),
        me.geometry.pieces(),
        me.pose,
        Some(me.properties),
        &stops_it,
        work,
    );
    let mut motion = Motion::new(surroundings, MoverSettings::read(fields, gravity), start, velocity, dt);
    let was_on_floor = fields.flag(MOVER_ON_FLOOR) && pull != DVec2::ZERO;
    let floor = fields.entity(MOVER_FLOOR).filter(|_| was_on_floor).and_then(|id| colliders.find(world, id));
    motion.follow_platforms(floor);
    let is_crushed = motion.depenetrate();
    let goal = motion.position + velocity * dt;
    match (pull == DVec2::ZERO, was_on_floor) {
        (true, _) => motion.float(velocity * dt),
        (false, true) => motion.run(velocity * dt),
        (false, false) => motion.fly(velocity * dt),
    }

    let mut outcome = MoveResult {
        position: motion.position,
        velocity: motion.velocity,
        floor: motion.floor.map(|floor| (floor.with.id, floor.normal)),
        wall: motion.wall.map(|wall| wall.normal),
        is_on_ceiling: motion.ceiling.is_some(),
        is_crushed,
        ..MoveResult::default()
    };
    if !me.properties.is_disabled {
        outcome.hits.extend(motion.impacts.iter().map(|impact| (impact.with.id, impact.normal)));
        let lets_it_pass = |other: &Collider| !stops(world, me, other);
        outcome.hits.extend(passed_through((world, colliders), me, &motion.path, &lets_it_pass, work));
    }
    if let Some(impact) = motion.wall.or(motion.ceiling) {
        outcome.push_body(fields, impact, velocity);
    }
    if let Some(wall) = motion.wall.filter(|wall| wall.with.properties.driver == Driver::Mover) {
        outcome.shove = Shove::of(fields, wall, motion.settings.up, goal - motion.position, velocity);
    }
    outcome
}

fn stops(world: &World, mover: &Collider, other: &Collider) -> bool {
    let is_solid = !mover.properties.is_sensor && !other.properties.is_sensor;
    is_solid
        && (other.properties.driver != Driver::Mover || Fields(world, other.slot).flag(MOVER_BLOCKS))
        && !is_held_by(world, other.slot, mover.id)
}

impl MoveResult {
    /// Gives a mover and the dynamic body that it hit a shared velocity, weighted by their masses.
    fn push_body(&mut self, mover: Fields, impact: Impact, velocity: DVec2) {
        let body = Fields(mover.0, impact.with.slot);
        let direction = -impact.normal;
        let theirs = body.vec2(BODY_VELOCITY).as_dvec2();
        let share = mover.number(MOVER_MASS);
        let closing = (velocity - theirs).dot(direction);
        let is_loose = impact.with.is_body() && !is_held(mover.0, impact.with.slot);
        if is_loose && body.choice(BODY_KIND) == DYNAMIC && closing > 0.0 {
            let theirs = theirs + direction * (closing * share / (share + body.number(BODY_MASS)));
            self.velocity += direction * (theirs - self.velocity).dot(direction).max(0.0);
            self.pushed = Some((impact.with.slot, theirs));
        }
    }

    fn store(&self, world: &mut World, slot: Slot) {
        let values: [(_, Value); 9] = [
            (POSITION, rounded(self.position).into()),
            (MOVER_VELOCITY, rounded(self.velocity).into()),
            (MOVER_ON_FLOOR, self.floor.is_some().into()),
            (MOVER_ON_WALL, self.wall.is_some().into()),
            (MOVER_ON_CEILING, self.is_on_ceiling.into()),
            (MOVER_FLOOR, self.floor.map(|(id, _)| id).into()),
            (MOVER_FLOOR_NORMAL, self.floor.map_or(Vec2::ZERO, |(_, normal)| rounded(normal)).into()),
            (MOVER_WALL_NORMAL, self.wall.map_or(Vec2::ZERO, rounded).into()),
            (MOVER_CRUSHED, self.is_crushed.into()),
        ];
        for (field, value) in values {
            write(world, slot, field, value);
        }
        if let Some((body, velocity)) = self.pushed.filter(|&(body, _)| world.simulates(body)) {
            write(world, body, BODY_VELOCITY, rounded(velocity));
        }
    }
}
