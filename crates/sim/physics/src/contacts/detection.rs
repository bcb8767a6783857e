//! Finds what one collider touches.

use std::cell::RefCell;

use gaggle_catalog::Area;
use gaggle_world::{EntityId, World};
use glam::{DVec2, Vec2};

use crate::colliders::{Collider, Colliders, Driver};
use crate::geometry::{Gap, SLOP};
use crate::surroundings::{Obstacle, Surroundings, is_top};
use crate::work::{StepBudget, StepCounter};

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

/// Another collider that one touches. Only a contact that has just begun is sure to have the other's normal.
pub(super) type Contact = (EntityId, Option<DVec2>);

/// Puts the contacts into `found` in id order, or returns false if the steps ran out. `before` are the earlier
/// ones, in id order. A tile layer has none, since its contacts are found from the other side.
pub(super) fn find_contacts_of(
    (world, colliders): (&mut World, &Colliders),
    me: &Collider,
    before: &[EntityId],
    budget: &mut StepBudget,
    found: &mut Vec<Contact>,
) -> bool {
    found.clear();
    if me.properties.is_disabled {
        return true;
    }
    // The shortcut counts at least the steps of the full search, so it never changes who runs out of them.
    let shortcut = |work: &StepCounter| add_box_contacts((world, colliders), me, before, work, found);
    if is_simple_box(me) && StepBudget::try_own_steps(shortcut).is_some() {
        return true;
    }
    found.clear();
    let is_another = |other: &Collider| other.id != me.id;
    let is_done =
        budget.spend(|work| add_contacts((world, colliders), me, &is_another, work, found)).is_some();
    if !is_done {
        world.report(me.slot, TOO_MUCH_AROUND);
    }
    is_done
}

/// Adds the contacts with the colliders that `filter` picks.
fn add_contacts(
    scene: (&World, &Colliders),
    me: &Collider,
    filter: &dyn Fn(&Collider) -> bool,
    work: &StepCounter,
    found: &mut Vec<Contact>,
) {
    let mut surroundings =
        Surroundings::new(scene, me.geometry.pieces(), me.pose, Some(me.properties), filter, work);
    let neighbours = surroundings.neighbours(me.pose.position, |obstacle, gap| touches(me, obstacle, gap));
    found.extend(neighbours.into_iter().map(|(id, gap)| (id, Some(gap.normal))));
}

/// Adds all the contacts of a simple box. Most of its neighbours are clearly apart or still touch, and these need
/// no full test.
fn add_box_contacts(
    scene: (&World, &Colliders),
    me: &Collider,
    before: &[EntityId],
    work: &StepCounter,
    found: &mut Vec<Contact>,
) {
    let kept = RefCell::new(std::mem::take(found));
    let needs_test = |other: &Collider| {
        if other.id == me.id {
            return false;
        }
        match boxes_touch(me, other) {
            Some(false) => {}
            Some(true) if before.binary_search(&other.id).is_ok() => kept.borrow_mut().push((other.id, None)),
            _ => return true,
        }
        _ = work.add(Surroundings::MOST_STEPS_PER_BOX);
        false
    };
    let mut tested = Vec::new();
    add_contacts(scene, me, &needs_test, work, &mut tested);
    *found = kept.into_inner();
    found.append(&mut tested);
    found.sort_unstable_by_key(|&(id, _)| id);
}

/// Whether it is a rectangle or a circle that is solid from all sides, and near enough for exact bounds.
#[inline]
fn is_simple_box(collider: &Collider) -> bool {
    const MAX_EXTENT: f32 = 500_000.0;
    collider.geometry.rounded_box().is_some()
        && !collider.properties.is_one_way
        && collider.area.touches(Area::around(Vec2::ZERO, Vec2::splat(MAX_EXTENT)))
        && collider.area.size().max_element() < MAX_EXTENT
}

/// What [`touches`] would say about a simple box and another collider, if that is clear without the full test.
#[inline]
fn boxes_touch(me: &Collider, other: &Collider) -> Option<bool> {
    let theirs = other.geometry.rounded_box().filter(|_| is_simple_box(other))?;
    me.geometry.rounded_box()?.is_within(me.pose, theirs, other.pose, widest_gap(me, other))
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
    let margin = widest_gap(me, obstacle.of);
    if me.properties.is_sensor || obstacle.of.properties.is_sensor {
        return width < margin;
    }
    let is_on_top = obstacle.holds(normal) && (!me.properties.is_one_way || is_top(me, -normal));
    if obstacle.is_one_way || me.properties.is_one_way {
        is_on_top && width.abs() <= margin
    } else {
        width <= margin
    }
}

/// The gap up to which two colliders touch.
#[inline]
fn widest_gap(a: &Collider, b: &Collider) -> f64 {
    if a.properties.is_sensor || b.properties.is_sensor {
        -SLOP
    } else if a.is_body() || b.is_body() {
        BODY_MARGIN
    } else {
        MARGIN
    }
}
