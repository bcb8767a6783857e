//! An index of contacts by both entities, which is updated only where colliders have changed. On the server,
//! `Collider.touching` holds the same contacts. A client indexes those of its predicted entities.

use gaggle_world::builtin::COLLIDER_TOUCHING;
use gaggle_world::{EntityId, Role, Slot, Value, World, limits};

use super::changes::ContactChanges;
use super::detection::{ContactHit, ReportPhase, find_contacts_of, movers_touched_before};
use super::pairs::Pairs;
use crate::colliders::{Colliders, is_hidden};
use crate::fields::Fields;
use crate::work::StepBudget;

#[derive(Default)]
pub(super) struct ContactIndex {
    /// Each pair is stored both ways round.
    pairs: Pairs,
    has_read_fields: bool,
    /// On a client, the colliders that were predicted at the start of the last tick.
    predicted: Vec<EntityId>,
}

impl ContactIndex {
    /// Updates the contacts of those colliders in `all` that have changed.
    pub fn update(
        &mut self,
        world: &mut World,
        colliders: &mut Colliders,
        all: &[Slot],
        hits: Vec<ContactHit>,
        phase: ReportPhase,
    ) -> ContactChanges {
        let is_server = world.role() == Role::Server;
        if is_server && !std::mem::replace(&mut self.has_read_fields, true) {
            for &slot in all {
                self.read_field(world, slot);
            }
        }
        let mut dirty = std::mem::take(&mut colliders.dirty);
        // A client finds contacts only from the side of what it predicts.
        let is_foreign =
            |&slot: &Slot| colliders.get(slot).is_some() && !world.simulates(slot) && !is_hidden(world, slot);
        if dirty.has_layer_changed || !is_server && dirty.changed.as_slice().iter().any(is_foreign) {
            for &slot in all {
                dirty.changed.insert(slot);
            }
        }
        for slot in hits.iter().filter_map(|&(id, ..)| world.slot(id)) {
            dirty.changed.insert(slot);
        }
        let mut changed =
            Vec::from_iter(dirty.changed.as_slice().iter().filter_map(|&slot| colliders.get(slot)));
        changed.retain(|collider| world.simulates(collider.slot));
        changed.sort_unstable_by_key(|collider| collider.id.0 as u64);

        let mut changes = ContactChanges::default();
        let mut stale = Vec::new();
        let mut now = Vec::new();
        for id in dirty.gone.into_iter().filter(|&id| colliders.find(world, id).is_none()) {
            changes.compare(id, self.pairs.touching(id), &[]);
        }
        let mut budget = StepBudget::new(world);
        let mut deferred = Vec::new();
        for collider in changed.into_iter().filter(|collider| !collider.is_tiles()) {
            let before = self.pairs.touching(collider.id);
            if !find_contacts_of((world, colliders), collider, before, &mut budget, &mut now) {
                deferred.push(collider.slot);
                continue;
            }
            changes.compare(collider.id, before, &now);
            // A change of class empties the field.
            let listed = if collider.properties.reports() { before.len() } else { 0 };
            if is_server && world.elements(collider.slot, COLLIDER_TOUCHING).len() != listed {
                stale.push(collider.id);
            }
        }
        for slot in deferred {
            colliders.dirty.changed.insert(slot);
        }
        changes.add_hits(hits.into_iter().filter(|&(id, other, _)| !self.pairs.contains((id, other))));
        if phase == ReportPhase::AfterBodies {
            for (id, _) in changes.defer_mover_separations(world, colliders) {
                colliders.dirty.changed.insert(world.slot(id).expect("it has a collider"));
            }
        }

        self.record(world, colliders, &changes, stale);
        changes
    }

    /// On a client, makes the index hold what the server's held at the end of the last tick. The `moved` bodies
    /// still touch the movers that they touched before they moved.
    pub fn recall(&mut self, world: &mut World, colliders: &mut Colliders, all: &[Slot], moved: &[Slot]) {
        let ids = all.iter().map(|&slot| world.id(slot));
        if !ids.clone().eq(self.predicted.iter().copied()) {
            self.predicted = ids.collect();
            self.pairs.clear();
            colliders.dirty.has_layer_changed = true;
        }
        self.update(world, colliders, all, Vec::new(), ReportPhase::AfterMovers);
        let mut budget = StepBudget::new(world);
        for &slot in moved {
            let body = colliders.get(slot).expect("it has a collider");
            let mut has_lingering = false;
            for mover in movers_touched_before(world, colliders, body, &mut budget) {
                has_lingering |= self.pairs.insert((body.id, mover));
                self.pairs.insert((mover, body.id));
            }
            if has_lingering {
                colliders.dirty.changed.insert(slot);
            }
        }
    }

    /// Stores the changes. `stale` lists the entities whose field must be written in any case.
    fn record(
        &mut self,
        world: &mut World,
        colliders: &Colliders,
        changes: &ContactChanges,
        mut stale: Vec<EntityId>,
    ) {
        for (&pair, change) in &changes.0 {
            let has_changed =
                if change.is_touching { self.pairs.insert(pair) } else { self.pairs.remove(pair) };
            if has_changed && world.role() == Role::Server {
                stale.push(pair.0);
            }
        }
        stale.sort_unstable();
        stale.dedup();
        for id in stale {
            let reports = colliders.find(world, id).is_some_and(|collider| collider.properties.reports());
            let listed = if reports { limits::MAX_LEN } else { 0 };
            let list = self.pairs.touching(id).iter().take(listed).map(|&other| Value::from(other));
            if let Some(slot) = world.slot(id) {
                world.store(slot, COLLIDER_TOUCHING, Value::Items(list.collect()));
            }
        }
    }

    fn read_field(&mut self, world: &World, slot: Slot) {
        let id = world.id(slot);
        Value::Items(Fields(world, slot).list(COLLIDER_TOUCHING)).each_entity(&mut |other| {
            self.pairs.insert((id, other));
            self.pairs.insert((other, id));
        });
    }
}
