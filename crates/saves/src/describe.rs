//! From an entity to its record.

use gaggle_world::agenda::{Entry, Timer};
use gaggle_world::builtin::*;
use gaggle_world::{Casting, ComponentSet, EntityId, FieldId, FromValue, Readable, Slot, Value, World};

use crate::names::Names;
use crate::record::Entity;
use crate::{Plan, values};

/// Each with whether it is of `shared/`.
const TIMERS: [(FieldId, bool); 4] = [
    (PUBLIC_AGENDA.field(Timer::LIST), true),
    (OWNERS_AGENDA.field(Timer::LIST), true),
    (SERVERS_AGENDA.field(Timer::LIST), false),
    (SERVERS_WORLD_AGENDA.field(Timer::LIST), false),
];

/// What is read of an entity, beside its saved fields.
pub(crate) fn engines_fields() -> impl Iterator<Item = FieldId> {
    TIMERS.into_iter().map(|(field, _)| field).chain([CHUNK_TILES, CHUNK_ROW, CHUNK_COLUMN, CHUNK_LAYER])
}

/// Whether it has a saved field, or would have but for play.
pub(crate) fn is_kept(plan: &Plan, world: &dyn Readable, slot: Slot) -> bool {
    let (class, components, _) = world.shape(slot);
    !plan.saved_among(class, components.union(plan.schema.class(class).components())).is_empty()
        || !world.shelf(slot).is_empty()
}

pub(crate) fn layer_of(world: &dyn Readable, chunk: Slot) -> Option<EntityId> {
    Option::from_value(world.read(chunk, CHUNK_LAYER)?)?
}

#[derive(Clone, Copy)]
pub(crate) struct Describer<'a> {
    pub plan: &'a Plan,
    pub names: &'a Names,
    pub world: &'a dyn Readable,
}

impl Describer<'_> {
    /// `placement` is what placed it, if anything did.
    pub fn entity(self, id: EntityId, slot: Slot, placement: Option<Casting>) -> Entity {
        let (id, (class, _, owner)) = (self.names.number(id), self.world.shape(slot));
        if let Some(layer) = layer_of(self.world, slot) {
            let tiles = World::chunk_changes(self.world, slot)
                .into_iter()
                .map(|(cell, tile)| (cell.x, cell.y, tile.0));
            return Entity { id, owner: self.names.text(layer), tiles: tiles.collect(), ..Entity::default() };
        }
        let (declared, placement) = (self.plan.schema.class(class), placement.filter(|it| it.class == class));
        Entity {
            id,
            as_placed: placement.is_some(),
            owner: owner.map(|owner| self.names.text(owner)).unwrap_or_default(),
            ..self.contents(
                slot,
                self.plan.fields_of(class),
                placement.map_or(declared.components(), |it| it.components),
            )
        }
    }

    /// What the player's class saves stays saved, whatever they have become.
    pub fn player(self, slot: Slot, clock_ms: f64) -> Entity {
        let class = self.world.shape(slot).0;
        let fields = [class, self.plan.settings.player].map(|class| self.plan.fields_of(class)).concat();
        self.contents(slot, &fields, self.plan.schema.class(class).components()).counted_from(clock_ms)
    }

    pub fn resources(self) -> Entity {
        let (class, components, _) = self.world.shape(Slot::RESOURCES);
        Entity {
            timers: Vec::new(),
            ..self.contents(Slot::RESOURCES, self.plan.fields_of(class), components)
        }
    }

    pub fn timers(self, slot: Slot) -> Entity {
        let mut timers = Vec::new();
        for (field, is_shared) in TIMERS {
            let Some(Value::Items(entries)) = self.world.read(slot, field) else { continue };
            timers.extend(
                entries
                    .iter()
                    .filter_map(Timer::unpack)
                    .map(|it| (it.name.to_string(), it.due_ms, it.period_ms, is_shared)),
            );
        }
        Entity { timers, ..Entity::default() }
    }

    fn contents(self, slot: Slot, fields: &[FieldId], usual: ComponentSet) -> Entity {
        let (schema, (class, components, _)) = (&self.plan.schema, self.world.shape(slot));
        let saved = ComponentSet::from_iter(fields.iter().map(|field| field.component));
        let names = |set: ComponentSet| {
            set.intersection(saved).iter().map(|it| schema.component(it).name.clone()).collect()
        };
        let mut entity = Entity {
            class: schema.class(class).name.clone(),
            added: names(components.difference(usual)),
            removed: names(usual.difference(components)),
            ..self.timers(slot)
        };
        let waiting =
            self.world.shelf(slot).iter().filter(|(field, _)| !components.contains(field.component)).cloned();
        for (field, value) in
            fields.iter().filter_map(|&field| Some((field, self.world.read(slot, field)?))).chain(waiting)
        {
            let (name, json) = (
                schema.field_name(field),
                values::write(&schema.field(field).ty, &value, &|id| self.names.text(id)),
            );
            // A reload may have left a field waiting that is saved no more.
            if self.plan.fields.contains_key(&name) {
                entity.fields.insert(name, json);
            }
        }
        entity
    }
}
