//! The contacts that have begun and ended, as events.

use std::collections::BTreeMap;

use gaggle_world::builtin::{PARTED, TOUCHED};
use gaggle_world::{EntityId, Event, Origin, Slot, Value, World};
use glam::DVec2;

use super::detection::{Contact, ContactHit};
use crate::colliders::{Colliders, Driver};
use crate::fields::rounded;

#[derive(Clone, Copy)]
pub(super) struct ContactChange {
    /// The other entity's normal, if the contact has just begun.
    pub normal: Option<DVec2>,
    pub is_touching: bool,
}

/// Each pair is stored both ways round.
#[derive(Default)]
pub(super) struct ContactChanges(pub BTreeMap<(EntityId, EntityId), ContactChange>);

impl ContactChanges {
    /// Both lists are in id order.
    pub fn compare(&mut self, id: EntityId, before: &[EntityId], now: &[Contact]) {
        if now.iter().map(|(id, _)| id).eq(before) {
            return;
        }
        for &other in before.iter().filter(|other| now.binary_search_by_key(other, |(id, _)| id).is_err()) {
            self.set(id, other, ContactChange { normal: None, is_touching: false });
        }
        for &(other, normal) in now.iter().filter(|(other, _)| before.binary_search(other).is_err()) {
            self.set(id, other, ContactChange { normal, is_touching: true });
        }
    }

    /// Adds hits between pairs that did not touch before. A pair's first normal wins, since it shows the approach.
    pub fn add_hits(&mut self, hits: impl DoubleEndedIterator<Item = ContactHit>) {
        for (id, other, normal) in hits.rev() {
            let is_touching = self.0.get(&(id, other)).is_some_and(|change| change.is_touching);
            self.set(id, other, ContactChange { normal: Some(normal), is_touching });
        }
    }

    /// A mover follows its floor, or the crate that it pushes, only in the next tick. Until then they have not
    /// parted, so this takes those changes out and returns their pairs.
    pub fn defer_mover_separations(
        &mut self,
        world: &World,
        colliders: &Colliders,
    ) -> Vec<(EntityId, EntityId)> {
        let mut waiting = Vec::new();
        self.0.retain(|&(id, other), change| {
            let (Some(a), Some(b)) = (colliders.find(world, id), colliders.find(world, other)) else {
                return true;
            };
            let has_mover = [a, b].iter().any(|collider| collider.properties.driver == Driver::Mover);
            let waits =
                change.normal.is_none() && has_mover && !a.properties.is_sensor && !b.properties.is_sensor;
            if waits {
                waiting.push((id, other));
            }
            !waits
        });
        waiting
    }

    fn set(&mut self, id: EntityId, other: EntityId, change: ContactChange) {
        self.0.insert((id, other), change);
        self.0.insert((other, id), ContactChange { normal: change.normal.map(|normal| -normal), ..change });
    }

    /// Raises the events: first the contacts that ended, then those that began, then the ends of passing hits.
    pub fn raise(&self, world: &mut World, colliders: &Colliders) {
        let mut events: [Vec<Event>; 3] = Default::default();
        for (&(id, other), change) in &self.0 {
            let Some(reporter) = colliders.find(world, id).filter(|collider| collider.properties.reports())
            else {
                continue;
            };
            let predictor = predictor(world, reporter.slot, world.slot(other));
            if !world.simulates(predictor) {
                continue;
            }
            let mut add = |phase: usize, kind, normal: Option<DVec2>| {
                let fields =
                    [id.into(), other.into()].into_iter().chain(normal.map(|normal| rounded(normal).into()));
                let origin =
                    Origin { serial: id.0.rotate_left(32) ^ other.0, ..world.origin_of(predictor, 0) };
                events[phase].push(Event {
                    origin: Some(origin),
                    ..Event::new(kind, Vec::<Value>::from_iter(fields))
                });
            };
            if change.normal.is_some() {
                add(1, TOUCHED, change.normal);
            }
            if !change.is_touching {
                add(if change.normal.is_some() { 2 } else { 0 }, PARTED, None);
            }
        }
        for event in events.into_iter().flatten() {
            world.raise(event);
        }
    }
}

/// Picks the entity by which a client can predict the event. Both sides must pick the same, so that what the
/// handlers emit is delivered once.
fn predictor(world: &World, entity: Slot, other: Option<Slot>) -> Slot {
    let claim = |slot: Slot| {
        let is_private = world.id(slot).is_local() && !world.is_predicted(slot);
        (is_private, world.owner(slot).is_some(), world.schema().class(world.class(slot)).predicted)
    };
    other.filter(|&other| claim(other) > claim(entity)).unwrap_or(entity)
}
