//! Finds what one collider touches.

use gaggle_world::{EntityId, World};
use glam::DVec2;

use crate::colliders::{Collider, Colliders, Driver};
use crate::geometry::{Gap, SLOP};
use crate::surroundings::{Obstacle, Surroundings, is_top};
use crate::work::StepBudget;

/// How near two solids must be to touch. A body leaves more room than a mover does.
const MARGIN: f64 = 0.1;
const BODY_MARGIN: f64 = 0.5;

const TOO_MUCH_AROUND: &str = "overlaps too many colliders or tiles, so its contacts are not kept up. Make it smaller, have it ignore \
    their layer, or raise `contacts` under [limits]";

/// An entity, another that it has hit since the last report, and the normal of that other. They may be apart again.
pub(crate) type ContactHit = (EntityId, EntityId, DVec2);

/// When in a tick a report is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ReportPhase {
    AfterMovers,
    AfterBodies,
}

/// Returns the contacts in id order, or `None` if the steps ran out. A tile layer has none, since its contacts
/// are found from the other side.
pub(super) fn contacts_of(
    world: &mut World,
    colliders: &Colliders,
    me: &Collider,
    budget: &mut StepBudget,
) -> Option<Vec<(EntityId, Gap)>> {
    if me.properties.is_disabled {
        return Some(Vec::new());
    }
    let is_another = |other: &Collider| other.id != me.id;
    let found = budget.spend(|work| {
        Surroundings::new(
            (world, colliders),
            me.geometry.pieces(),
            me.pose,
            Some(me.properties),
            &is_another,
            work,
        )
        .neighbours(me.pose.position, |obstacle, gap| touches(me, obstacle, gap))
    });
    if found.is_none() {
        world.report(me.slot, TOO_MUCH_AROUND);
    }
    found
}

/// The solid movers that a solid body touched in its previous pose.
pub(super) fn movers_touched_before(
    world: &World,
    colliders: &Colliders,
    body: &Collider,
    budget: &mut StepBudget,
) -> impl Iterator<Item = EntityId> + use<> {
    let is_mover = |other: &Collider| other.properties.driver == Driver::Mover && !other.properties.is_sensor;
    let found = body.previous_pose.filter(|_| !body.properties.is_sensor).and_then(|pose| {
        budget.spend(|work| {
            Surroundings::new(
                (world, colliders),
                body.geometry.pieces(),
                pose,
                Some(body.properties),
                &is_mover,
                work,
            )
            .neighbours(pose.position, |obstacle, gap| touches(body, obstacle, gap))
        })
    });
    found.into_iter().flatten().map(|(id, _)| id)
}

/// A sensor must overlap, so that one sunk flush into the floor is not set off. A one-way is touched only by what is on it.
pub(crate) fn touches(me: &Collider, obstacle: &Obstacle, Gap { width, normal }: Gap) -> bool {
    let pair = [me.properties, obstacle.of.properties];
    if pair.iter().any(|properties| properties.is_sensor) {
        return width < -SLOP;
    }
    let margin =
        if pair.iter().any(|properties| properties.driver == Driver::Body) { BODY_MARGIN } else { MARGIN };
    let is_on_top = obstacle.holds(normal) && (!me.properties.is_one_way || is_top(me, -normal));
    if obstacle.is_one_way || me.properties.is_one_way {
        is_on_top && width.abs() <= margin
    } else {
        width <= margin
    }
}
