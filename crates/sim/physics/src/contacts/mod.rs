//! Tracks which colliders touch, and raises events when that changes.

mod changes;
mod crossings;
mod detection;
mod index;
mod pairs;

use std::collections::BTreeMap;

use changes::ContactChanges;
pub(crate) use crossings::passed_through;
use detection::{Contact, find_contacts_of};
pub(crate) use detection::{ContactHit, ReportPhase, touches};
use gaggle_world::{EntityId, Role, Slot, World};
use index::ContactIndex;

use crate::colliders::{Colliders, with_colliders};
use crate::work::StepBudget;

/// On a client: what each local entity touched before.
type Touching = BTreeMap<EntityId, Vec<EntityId>>;

#[derive(Default)]
struct Contacts {
    hits: Vec<ContactHit>,
    index: ContactIndex,
    local: Touching,
}

pub(crate) fn record_hits(world: &mut World, hits: Vec<ContactHit>) {
    world.with_cache(|contacts: &mut Contacts, _| contacts.hits.extend(hits));
}

/// At the start of a predicted tick, treats the current contacts as those of the tick before. `moved` are the
/// bodies whose last move the movers have yet to follow.
pub(crate) fn rebuild_previous(world: &mut World, slots: &[Slot], moved: &[Slot]) {
    with_contacts(world, |contacts, colliders, world| contacts.index.recall(world, colliders, slots, moved));
}

/// Raises `Touched` and `Parted` for all that has changed since the last report.
pub(crate) fn report(world: &mut World, slots: &[Slot], phase: ReportPhase) {
    with_contacts(world, |contacts, colliders, world| {
        let hits = std::mem::take(&mut contacts.hits);
        let changes = if world.role() == Role::Server || world.is_predicting() {
            contacts.index.update(world, colliders, slots, hits, phase)
        } else {
            let mut changes = ContactChanges::default();
            let known = &mut contacts.local;
            let before = |id| known.get(&id).map_or(&[][..], Vec::as_slice);
            let mut now =
                find_contacts(world, colliders, slots, known, |id, now| changes.compare(id, before(id), now));
            changes.add_hits(hits.into_iter().filter(|(id, other, _)| !before(*id).contains(other)));
            if phase == ReportPhase::AfterBodies {
                for (id, other) in changes.defer_mover_separations(world, colliders) {
                    if let Some(touching) = now.get_mut(&id) {
                        touching.insert(touching.partition_point(|&before| before < other), other);
                    }
                }
            }
            // Colliders that a pause skips keep their contacts.
            if world.is_paused() {
                known.extend(now)
            } else {
                *known = now
            }
            changes
        };
        changes.raise(world, colliders);
    });
}

fn with_contacts(world: &mut World, work: impl FnOnce(&mut Contacts, &mut Colliders, &mut World)) {
    with_colliders(world, |colliders, world| {
        colliders.limit_crowds(world);
        world.with_cache(|contacts, world| work(contacts, colliders, world));
    });
}

/// Finds the contacts of `slots`. A collider that runs out of steps keeps its `known` ones.
fn find_contacts(
    world: &mut World,
    colliders: &Colliders,
    slots: &[Slot],
    known: &Touching,
    mut visit: impl FnMut(EntityId, &[Contact]),
) -> Touching {
    let mut budget = StepBudget::new(world);
    let mut now = Vec::new();
    let touching = slots.iter().filter_map(|&slot| colliders.get(slot)).map(|collider| {
        let before = known.get(&collider.id).map_or(&[][..], Vec::as_slice);
        if !find_contacts_of((world, colliders), collider, before, &mut budget, &mut now) {
            return (collider.id, before.to_vec());
        }
        visit(collider.id, &now);
        (collider.id, now.iter().map(|&(other, _)| other).collect())
    });
    touching.collect()
}
