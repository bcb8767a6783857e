//! A copy of the predicted entities. A client makes one in every tick that it predicts or replays, so it holds raw cells.

use std::ops::Range;

use glam::Vec2;

use super::World;
use crate::builtin::{INPUT, TELEPORT_TICK};
use crate::{ClassId, ComponentId, ComponentSet, EntityId, FieldId, SeenBy, Slot, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct PredictedState {
    pub id: EntityId,
    pub class: ClassId,
    pub owner: Option<EntityId>,
    /// Without the client's own components, which are not predicted.
    pub components: ComponentSet,
    pub position: Option<Vec2>,
    pub teleport_tick: Option<u64>,
    cells: Range<usize>,
    values: Range<usize>,
}

/// In the order in which rules visit them: the server's entities, and then the predicted spawns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PredictedStates {
    entities: Vec<PredictedState>,
    cells: Vec<u64>,
    /// The strings, lists and records.
    values: Vec<Value>,
}

impl PredictedStates {
    pub fn entities(&self) -> &[PredictedState] {
        &self.entities
    }

    pub fn find(&self, id: EntityId) -> Option<&PredictedState> {
        let at = self.entities.binary_search_by_key(&(id.0 as u64), |state| state.id.0 as u64).ok()?;
        Some(&self.entities[at])
    }

    pub fn without_spawns(mut self) -> Self {
        while let Some(spawn) = self.entities.pop_if(|state| state.id.is_local()) {
            self.cells.truncate(spawn.cells.start);
            self.values.truncate(spawn.values.start);
        }
        self
    }

    /// The entity's fields, without their types, for comparing.
    pub fn contents(&self, state: &PredictedState) -> (&[u64], &[Value]) {
        (&self.cells[state.cells.clone()], &self.values[state.values.clone()])
    }

    pub fn fields(&self, world: &World, state: &PredictedState) -> Vec<(FieldId, Value)> {
        let (cells, values) = self.contents(state);
        let (mut cells, mut values) = (cells.iter(), values.iter());
        let components = world.copied_components(state.id, state.components);
        let fields = components.flat_map(|component| world.schema.fields(component));
        let copied = fields.filter(|(_, field)| field.seen_by != SeenBy::Client).filter_map(|(id, field)| {
            let value =
                if field.ty.is_inline() { field.ty.value_in(*cells.next()?) } else { values.next()?.clone() };
            Some((id, value))
        });
        copied.collect()
    }
}

impl World {
    /// The components of the entity that a [`PredictedState`] lists.
    pub fn predicted_components(&self, slot: Slot) -> ComponentSet {
        self.components(slot).intersection(self.schema.visible_to(SeenBy::Owner))
    }

    /// The player's own input is not state. It is given to each tick.
    fn copied_components(
        &self,
        id: EntityId,
        mut components: ComponentSet,
    ) -> impl Iterator<Item = ComponentId> + use<> {
        if self.me == Some(id) {
            components.remove(INPUT);
        }
        components.iter()
    }

    pub fn capture_predicted(&self) -> PredictedStates {
        const TYPICAL_CELLS: usize = 32;
        let mut entities = Vec::with_capacity(self.predicted.len());
        let (mut cells, mut values) = (Vec::with_capacity(self.predicted.len() * TYPICAL_CELLS), Vec::new());
        for slot in self.predicted() {
            let (id, components) = (self.id(slot), self.predicted_components(slot));
            let (first_cell, first_value) = (cells.len(), values.len());
            for component in self.copied_components(id, components) {
                self.table(component).append_row(
                    slot,
                    &self.schema.component(component).fields,
                    &mut cells,
                    &mut values,
                );
            }
            entities.push(PredictedState {
                id,
                class: self.class(slot),
                owner: self.owner(slot),
                components,
                position: self.position(slot),
                teleport_tick: self.cells(TELEPORT_TICK).get(slot),
                cells: first_cell..cells.len(),
                values: first_value..values.len(),
            });
        }
        PredictedStates { entities, cells, values }
    }

    /// Restores the fields of an entity that has the components of `state`.
    pub fn restore_predicted(&mut self, slot: Slot, states: &PredictedStates, state: &PredictedState) {
        let schema = self.schema.clone();
        let (cells, values) = states.contents(state);
        let (mut cells, mut values) = (cells.iter(), values.iter());
        for component in self.copied_components(state.id, state.components) {
            for (id, field) in schema.fields(component).filter(|(_, field)| field.seen_by != SeenBy::Client) {
                let value = match field.ty.is_inline() {
                    true => cells
                        .next()
                        .filter(|&&cell| self.cells(id).get(slot) != Some(cell))
                        .map(|&cell| field.ty.value_in(cell)),
                    false => values.next().cloned(),
                };
                if let Some(value) = value {
                    self.store(slot, id, value);
                }
            }
        }
    }
}
