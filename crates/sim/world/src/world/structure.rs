//! Spawning and despawning entities, and changing their components, class and owner.

use super::memory::inactive_bytes;
use super::undo::Undo;
use super::{Header, InactiveFields, World};
use crate::builtin::{ADDED, CHUNK, HIDDEN, INPUT, PLAYER, REMOVED, TILEMAP, VISIBILITY};
use crate::{ClassId, ComponentId, ComponentSet, EntityId, FieldId, Slot, Value};

impl World {
    pub fn spawn(&mut self, class: ClassId) -> Slot {
        let id = self.take_id();
        let slot = self.insert(id, class, self.schema.class(class).components());
        self.set_predicted(slot, self.is_predicting);
        slot
    }

    /// Reserves an id. The entity may be inserted later, or never.
    pub fn take_id(&mut self) -> EntityId {
        self.next_id.0 += 1;
        self.log(Undo::TookId);
        EntityId(self.next_id.0 - 1)
    }

    /// Adds an entity whose id was chosen elsewhere, with its class's values.
    pub fn insert(&mut self, id: EntityId, class: ClassId, components: ComponentSet) -> Slot {
        let blank = Header {
            components: ComponentSet::EMPTY,
            class,
            owner: None,
            is_alive: false,
            is_predicted: false,
        };
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.ids.push(id);
            self.headers.push(blank);
            Slot(self.ids.len() as u32 - 1)
        });
        self.ids[slot.index()] = id;
        self.headers[slot.index()] = blank;
        for component in components.iter() {
            self.link_new_row(slot, class, component);
        }
        self.set_header(slot, Header { components, is_alive: true, ..blank });
        self.log(Undo::Inserted(slot));
        self.raise_hook_events(ADDED, slot, components);
        slot
    }

    pub fn despawn(&mut self, slot: Slot) {
        assert!(slot != Slot::RESOURCES && self.is_alive(slot), "only a living entity can be despawned");
        self.drop_chunks(slot);
        self.set_inactive_fields(self.id(slot), InactiveFields::new());
        self.edit_header(slot, |header| header.is_alive = false);
        self.raise_hook_events(REMOVED, slot, self.components(slot));
    }

    /// Despawns each entity for which `is_match` returns true.
    pub fn despawn_all(&mut self, is_match: impl Fn(&Self, Slot) -> bool) {
        for slot in Vec::from_iter(self.entities().filter(|&slot| is_match(self, slot))) {
            // A chunk may have gone with its layer.
            if self.is_alive(slot) {
                self.despawn(slot);
            }
        }
    }

    /// Gives the entity a component with its class's values, unless it has it.
    pub fn add(&mut self, slot: Slot, component: ComponentId) {
        if !self.has(slot, component) {
            self.link_new_row(slot, self.class(slot), component);
            self.log(Undo::Linked(slot, component));
            self.edit_header(slot, |header| header.components.insert(component));
            self.raise_hook_events(ADDED, slot, ComponentSet::from_iter([component]));
        }
    }

    pub fn remove(&mut self, slot: Slot, component: ComponentId) {
        if component == TILEMAP {
            self.drop_chunks(slot);
        }
        if self.has(slot, component) {
            self.raise_hook_events(REMOVED, slot, ComponentSet::from_iter([component]));
            let row = self.table_mut(component).unlink(slot);
            if self.in_transaction {
                self.log(Undo::Unlinked { slot, component, row });
            } else {
                self.free_row(component, row);
            }
            self.edit_header(slot, |header| header.components.remove(component));
        }
    }

    pub fn set_owner(&mut self, slot: Slot, owner: Option<EntityId>) {
        if self.owner(slot) != owner {
            self.edit_header(slot, |header| header.owner = owner);
        }
    }

    pub fn set_predicted(&mut self, slot: Slot, is_predicted: bool) {
        if self.is_predicted(slot) != is_predicted {
            self.edit_header(slot, |header| header.is_predicted = is_predicted);
        }
    }

    /// Makes the entity a fresh instance of a class with these components. The components in `keep` stay as
    /// they are.
    pub fn reset(&mut self, slot: Slot, class: ClassId, components: ComponentSet, keep: ComponentSet) {
        for component in self.components(slot).difference(keep).iter() {
            self.remove(slot, component);
        }
        self.edit_header(slot, |header| header.class = class);
        for component in components.iter() {
            self.add(slot, component);
        }
    }

    /// Changes the class, and keeps the id, the owner, `Player`, `Input` and saved fields. A saved field whose
    /// component is not in the new class stays inactive until the entity has that component again.
    pub fn change_class(&mut self, slot: Slot, class: ClassId) {
        let schema = self.schema.clone();
        let id = self.id(slot);
        let listed = [self.class(slot), class].map(|class| &schema.class(class).saved);
        let mut saved = self.inactive_by_entity.get(&id).cloned().unwrap_or_default();
        saved.retain(|(field, _)| !self.has(slot, field.component));
        for (field, declared) in self.components(slot).iter().flat_map(|component| schema.fields(component)) {
            if declared.saved || listed.iter().any(|fields| fields.contains(&field)) {
                saved.extend(self.value(slot, field).map(|value| (field, value)));
            }
        }
        // A class change must not reveal the entity to players from whom it was hidden.
        let initial = schema.initial(self.class(slot), VISIBILITY);
        let mut visibility: InactiveFields = schema
            .fields(VISIBILITY)
            .filter_map(|(field, _)| Some((field, self.value(slot, field)?)))
            .collect();
        let is_set_by_rules = |(field, value): &(FieldId, Value)| *value != initial[usize::from(field.index)];
        // The lists only make sense together with the `hidden` flag, so keep that too.
        let has_lists = visibility.iter().any(is_set_by_rules) && !self.replays_format_1;
        visibility.retain(|entry| is_set_by_rules(entry) || has_lists && *entry == (HIDDEN, true.into()));
        self.reset(slot, class, schema.class(class).components(), [PLAYER, INPUT].into_iter().collect());
        for (field, value) in visibility {
            self.add(slot, VISIBILITY);
            self.store(slot, field, value);
        }
        self.store_saved_fields(slot, saved);
    }

    /// The living entities that have inactive saved fields.
    pub fn with_inactive_fields(&self) -> Vec<Slot> {
        self.inactive_by_entity.keys().filter_map(|&id| self.slot(id)).collect()
    }

    /// The living entities that have an owner.
    pub fn owned(&self) -> impl Iterator<Item = Slot> {
        self.owned.iter().filter(|&slot| self.is_alive(slot))
    }

    /// Restores the inactive saved fields whose component the entity now has.
    pub fn restore_inactive_fields(&mut self, slot: Slot) {
        let Some(inactive_fields) = self.inactive_by_entity.get(&self.id(slot)).cloned() else { return };
        self.set_inactive_fields(self.id(slot), InactiveFields::new());
        self.store_saved_fields(slot, inactive_fields);
    }

    /// Stores saved values. Those whose component is missing replace the entity's inactive fields.
    pub fn store_saved_fields(&mut self, slot: Slot, values: InactiveFields) {
        let (kept, mut inactive_fields): (InactiveFields, InactiveFields) =
            values.into_iter().partition(|(field, _)| self.has(slot, field.component));
        for (field, value) in kept {
            self.store(slot, field, value);
        }
        inactive_fields.sort_unstable_by_key(|&(field, _)| field);
        self.set_inactive_fields(self.id(slot), inactive_fields);
        self.mark_snapshot_dirty(slot);
    }

    fn set_inactive_fields(&mut self, id: EntityId, inactive_fields: Vec<(FieldId, Value)>) {
        if !inactive_fields.is_empty() || self.inactive_by_entity.contains_key(&id) {
            let old = self.swap_inactive_fields(id, inactive_fields);
            if self.in_transaction {
                self.memory.undo += inactive_bytes(&old);
            }
            self.log(Undo::SetInactiveFields(id, old));
        }
    }

    pub(super) fn swap_inactive_fields(
        &mut self,
        id: EntityId,
        inactive_fields: InactiveFields,
    ) -> InactiveFields {
        self.memory.permanent += inactive_bytes(&inactive_fields);
        let old = if inactive_fields.is_empty() {
            self.inactive_by_entity.remove(&id)
        } else {
            self.inactive_by_entity.insert(id, inactive_fields)
        };
        let old = old.unwrap_or_default();
        self.memory.permanent -= inactive_bytes(&old);
        old
    }

    fn link_new_row(&mut self, slot: Slot, class: ClassId, component: ComponentId) {
        let row = self.allocate_row(class, component);
        self.table_mut(component).link(slot, row);
    }

    fn edit_header(&mut self, slot: Slot, edit: impl FnOnce(&mut Header)) {
        let old = self.headers[slot.index()];
        let mut new = old;
        edit(&mut new);
        self.set_header(slot, new);
        self.log(Undo::Reshaped(slot, old));
    }

    /// Every header change goes through here, so that all indexes stay up to date.
    pub(super) fn set_header(&mut self, slot: Slot, new: Header) {
        let old = std::mem::replace(&mut self.headers[slot.index()], new);
        let id = self.id(slot);
        self.alive.set(slot, new.is_alive);
        self.owned.set(slot, new.owner.is_some());
        if new.is_alive && !old.is_alive {
            assert!(self.slots.insert(id, slot).is_none(), "entity {id} exists already");
        } else if old.is_alive && !new.is_alive {
            self.slots.remove(&id);
            self.dead.insert(id, slot);
        }
        if new.is_alive && new.is_predicted {
            self.predicted.insert(id.0 as u64, slot);
        } else if old.is_alive && old.is_predicted {
            self.predicted.remove(&(id.0 as u64));
        }
        if slot != Slot::RESOURCES {
            let [before, after] = [old, new].map(|header| header.is_alive.then_some(header.components));
            self.queries.update(slot, before, after);
        }
        if old.components.contains(CHUNK) || new.components.contains(CHUNK) {
            self.index_chunk(slot);
        }
        self.mark_reshaped_dirty(slot, old.components.union(new.components));
        self.changed.insert(slot);
        self.reshaped.insert(slot);
        self.extrapolation.depart(slot);
        self.mark_snapshot_dirty(slot);
        if let Some(moved) = &mut self.moved {
            moved.insert(slot);
        }
    }
}
