//! A copy of some of a world's fields, for another thread to save. Taking it costs a tick very little, however
//! large the world is: inline columns are copied whole, and everything else is copied a little at a time.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Header, InactiveFields, World};
use crate::table::Table;
use crate::{ClassId, ComponentId, ComponentSet, EntityId, FieldId, Schema, Slot, SlotSet, Value};

/// Read access to a world, or to a snapshot of one.
pub trait ReadWorld {
    fn schema(&self) -> &Arc<Schema>;

    /// The living entities, and the resources.
    fn living(&self) -> Vec<(EntityId, Slot)>;

    /// An entity's class, components and owner.
    fn shape(&self, slot: Slot) -> (ClassId, ComponentSet, Option<EntityId>);

    fn read(&self, slot: Slot, field: FieldId) -> Option<Value>;

    /// The entity's saved fields whose component it does not have now.
    fn inactive_fields(&self, slot: Slot) -> &[(FieldId, Value)];
}

pub struct SaveSnapshot {
    schema: Arc<Schema>,
    /// By slot.
    entities: Vec<Option<(EntityId, Header)>>,
    /// For each component, the indexes of the copied fields and their table.
    tables: BTreeMap<ComponentId, (Vec<u8>, Table)>,
    inactive_by_entity: BTreeMap<Slot, InactiveFields>,
}

impl SaveSnapshot {
    /// Starts an empty snapshot that still has every entity to copy. A world has only one at a time.
    pub fn of(world: &mut World, fields: impl IntoIterator<Item = FieldId>) -> Self {
        let schema = world.schema.clone();
        let mut tables = BTreeMap::new();
        for FieldId { component, index } in fields {
            let (columns, _) = tables
                .entry(component)
                .or_insert_with(|| (Vec::new(), Table::new(schema.component(component))));
            columns.push(index);
        }
        let snapshot_dirty = world.snapshot_dirty.insert(SlotSet::default());
        // Insert in reverse, so that slots are popped in rising order and the copy grows gradually.
        for slot in (0..world.ids.len() as u32).rev() {
            snapshot_dirty.insert(Slot(slot));
        }
        Self { schema, entities: Vec::new(), tables, inactive_by_entity: BTreeMap::new() }
    }

    /// Whether it belongs to this world, rather than to one that a reload has replaced.
    pub fn is_of(&self, world: &World) -> bool {
        world.snapshot_dirty.is_some()
    }

    /// How many entities it has still to copy.
    pub fn backlog(&self, world: &World) -> usize {
        world.snapshot_dirty.as_ref().map_or(0, |dirty| dirty.as_slice().len())
    }

    /// Copies at most `max_entities` entities. Returns whether the snapshot has caught up.
    pub fn catch_up(&mut self, world: &mut World, max_entities: usize) -> bool {
        self.entities.reserve(world.ids.len().saturating_sub(self.entities.len()));
        for _ in 0..max_entities {
            let Some(slot) = world.snapshot_dirty.as_mut().and_then(SlotSet::pop) else { return true };
            let id = world.id(slot);
            let header = world.headers[slot.index()];
            self.entities.resize(self.entities.len().max(slot.index() + 1), None);
            self.entities[slot.index()] = header.is_alive.then_some((id, header));
            for (&component, (columns, table)) in &mut self.tables {
                table.copy_row(world.table(component), slot, columns);
            }
            match world.inactive_by_entity.get(&id) {
                Some(inactive_fields) => self.inactive_by_entity.insert(slot, inactive_fields.clone()),
                None => self.inactive_by_entity.remove(&slot),
            };
        }
        false
    }

    /// Brings the snapshot fully up to date.
    pub fn complete(&mut self, world: &mut World) {
        self.catch_up(world, usize::MAX);
        for (&component, (columns, table)) in &mut self.tables {
            table.copy_cells(world.table(component), columns);
        }
    }
}

impl World {
    #[inline]
    pub(super) fn mark_snapshot_dirty(&mut self, slot: Slot) {
        if let Some(snapshot_dirty) = &mut self.snapshot_dirty {
            snapshot_dirty.insert(slot);
        }
    }
}

impl ReadWorld for SaveSnapshot {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn living(&self) -> Vec<(EntityId, Slot)> {
        self.entities
            .iter()
            .zip(0..)
            .filter_map(|(entity, slot)| Some((entity.as_ref()?.0, Slot(slot))))
            .collect()
    }

    fn shape(&self, slot: Slot) -> (ClassId, ComponentSet, Option<EntityId>) {
        let (_, header) = self.entities[slot.index()].as_ref().expect("it is one of the living");
        (header.class, header.components, header.owner)
    }

    fn read(&self, slot: Slot, field: FieldId) -> Option<Value> {
        let (_, table) =
            self.tables.get(&field.component).filter(|(columns, _)| columns.contains(&field.index))?;
        Some(table.read(field.index.into(), table.row(slot)?, &self.schema.field(field).ty))
    }

    fn inactive_fields(&self, slot: Slot) -> &[(FieldId, Value)] {
        self.inactive_by_entity.get(&slot).map_or(&[], Vec::as_slice)
    }
}

impl ReadWorld for World {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn living(&self) -> Vec<(EntityId, Slot)> {
        self.alive.iter().map(|slot| (self.id(slot), slot)).collect()
    }

    fn shape(&self, slot: Slot) -> (ClassId, ComponentSet, Option<EntityId>) {
        (self.class(slot), self.components(slot), self.owner(slot))
    }

    fn read(&self, slot: Slot, field: FieldId) -> Option<Value> {
        self.value(slot, field)
    }

    fn inactive_fields(&self, slot: Slot) -> &[(FieldId, Value)] {
        self.inactive_by_entity.get(&self.id(slot)).map_or(&[], Vec::as_slice)
    }
}
