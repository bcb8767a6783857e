//! Turns an entity into its save record.

use std::hash::{Hash, Hasher};

use gaggle_world::builtin::*;
use gaggle_world::schedule::{ScheduleEntry, Timer};
use gaggle_world::{
    ClassId, ComponentSet, EntityId, FieldId, FromValue, PlacementOverride, ReadWorld, Slot, Value, World,
};

use crate::large_values::LargeValues;
use crate::names::PersistentNames;
use crate::plan::SavePlan;
use crate::record::{Entity, Record};
use crate::text::SaveText;
use crate::values;

/// The fields that hold timers, each with whether its timers belong to `shared/` rules.
const TIMERS: [(FieldId, bool); 4] = [
    (PUBLIC_SCHEDULE.field(Timer::LIST), true),
    (OWNER_SCHEDULE.field(Timer::LIST), true),
    (SERVER_SCHEDULE.field(Timer::LIST), false),
    (SERVER_WORLD_SCHEDULE.field(Timer::LIST), false),
];

/// The private fields that saving reads, in addition to an entity's saved fields.
pub(crate) fn private_fields() -> impl Iterator<Item = FieldId> {
    TIMERS.into_iter().map(|(field, _)| field).chain([CHUNK_TILES, CHUNK_ROW, CHUNK_COLUMN, CHUNK_LAYER])
}

pub(crate) fn layer_of(world: &dyn ReadWorld, chunk: Slot) -> Option<EntityId> {
    Option::from_value(world.read(chunk, CHUNK_LAYER)?)?
}

#[derive(Clone, Copy)]
pub(crate) struct RecordBuilder<'a> {
    pub plan: &'a SavePlan,
    pub names: &'a PersistentNames,
    pub world: &'a dyn ReadWorld,
    /// With it, a record is valid only as [`RecordBuilder::text`].
    pub large_values: Option<&'a LargeValues>,
}

/// The entity that a placement spawns, before play changes it.
#[derive(Clone, Copy)]
pub(crate) struct PlacedAs {
    pub spawned_as: PlacementOverride,
    pub is_hidden: bool,
}

impl PlacedAs {
    pub fn is_saved(&self, plan: &SavePlan) -> bool {
        !plan.saved_among(self.spawned_as.class, self.spawned_as.components).is_empty()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum EntitySource {
    Placed(PlacedAs),
    Spawned,
}

impl EntitySource {
    /// The entity's placement, unless the entity has since become another class.
    pub fn placed_as(self, class: ClassId) -> Option<PlacedAs> {
        match self {
            Self::Placed(placed) if placed.spawned_as.class == class => Some(placed),
            _ => None,
        }
    }
}

impl RecordBuilder<'_> {
    pub fn text(self, record: &Record) -> SaveText {
        match self.large_values {
            Some(large_values) => large_values.splice(record.to_text()),
            None => record.to_text().into(),
        }
    }

    /// Hashes a value without reading the parts of it that have not changed, if it is large.
    pub fn hash_value(self, field: FieldId, value: &Value, hasher: &mut impl Hasher) {
        let ty = &self.plan.schema.field(field).ty;
        match self.large_values.and_then(|large| large.segments(ty, value, &|id| self.names.text(id))) {
            Some(segments) => {
                for segment in segments {
                    segment.hash.hash(hasher);
                }
            }
            None => value.hash(hasher),
        }
    }

    pub fn entity(self, id: EntityId, slot: Slot, source: EntitySource) -> Entity {
        let (class, _, owner) = self.world.shape(slot);
        let placed = source.placed_as(class);
        let usual =
            placed.map_or(self.plan.schema.class(class).components(), |placed| placed.spawned_as.components);
        Entity {
            id: self.names.number(id),
            as_placed: placed.is_some(),
            owner: owner.map(|owner| self.names.text(owner)).unwrap_or_default(),
            ..self.contents(slot, self.plan.fields_of(class), usual)
        }
    }

    /// The record of a chunk of changed tiles, or `None` if it changes no tile.
    pub fn chunk(self, id: EntityId, slot: Slot, layer: Slot) -> Option<Entity> {
        let changes = World::edited_tiles(self.world, layer, slot);
        let tiles = Vec::from_iter(changes.into_iter().map(|(cell, tile)| (cell.x, cell.y, tile.0)));
        let owner = self.names.text(layer_of(self.world, slot)?);
        (!tiles.is_empty()).then(|| Entity { id: self.names.number(id), owner, tiles, ..Entity::default() })
    }

    /// Whether a saved resource is not at its default, or a player's save names one of the room's entities.
    pub fn has_room_state(self) -> bool {
        let schema = &self.plan.schema;
        let is_changed = |&field: &FieldId| {
            self.is_own(field)
                && self
                    .world
                    .read(Slot::RESOURCES, field)
                    .is_some_and(|value| value != schema.field(field).default)
        };
        let mut players =
            self.world.living().into_iter().filter(|&(_, slot)| self.world.shape(slot).1.contains(PLAYER));
        self.plan.fields.values().any(is_changed) || players.any(|(_, slot)| self.refers_to_room(slot))
    }

    pub fn refers_to_room(self, player: Slot) -> bool {
        let held = self.plan.references().filter_map(|field| self.world.read(player, field));
        let mut refers = false;
        for value in held.chain(self.world.inactive_fields(player).iter().map(|(_, value)| value.clone())) {
            value.each_entity(&mut |id| refers |= self.names.is_of_room(id));
        }
        refers
    }

    /// A player's record. Fields that the game's player class saves stay saved after a class change.
    pub fn player(self, slot: Slot, clock_ms: f64) -> Entity {
        let class = self.world.shape(slot).0;
        let fields = [class, self.plan.settings.player].map(|class| self.plan.fields_of(class)).concat();
        self.contents(slot, &fields, self.plan.schema.class(class).components()).counted_from(clock_ms)
    }

    pub fn resources(self) -> Entity {
        let (class, components, _) = self.world.shape(Slot::RESOURCES);
        let fields =
            Vec::from_iter(self.plan.fields_of(class).iter().copied().filter(|&field| self.is_own(field)));
        Entity { timers: Vec::new(), ..self.contents(Slot::RESOURCES, &fields, components) }
    }

    /// Whether the room's value is its own, and not a copy of the hub's.
    fn is_own(self, field: FieldId) -> bool {
        !self.plan.schema.field(field).is_game_wide || self.names.is_of_hub()
    }

    pub fn timers(self, slot: Slot) -> Entity {
        let mut timers = Vec::new();
        for (field, is_shared) in TIMERS {
            let Some(Value::Items(entries)) = self.world.read(slot, field) else { continue };
            for timer in entries.iter().filter_map(Timer::unpack) {
                timers.push((timer.name.to_string(), timer.due_ms, timer.period_ms, is_shared));
            }
        }
        Entity { timers, ..Entity::default() }
    }

    fn contents(self, slot: Slot, fields: &[FieldId], usual: ComponentSet) -> Entity {
        let schema = &self.plan.schema;
        let (class, components, _) = self.world.shape(slot);
        let saved = ComponentSet::from_iter(fields.iter().map(|field| field.component));
        let names = |set: ComponentSet| {
            set.intersection(saved).iter().map(|id| schema.component(id).name.clone()).collect()
        };
        let mut entity = Entity {
            class: schema.class(class).name.clone(),
            added: names(components.difference(usual)),
            removed: names(usual.difference(components)),
            ..self.timers(slot)
        };
        let waiting = self
            .world
            .inactive_fields(slot)
            .iter()
            .filter(|(field, _)| !components.contains(field.component))
            .cloned();
        for (field, value) in
            fields.iter().filter_map(|&field| Some((field, self.world.read(slot, field)?))).chain(waiting)
        {
            let name = schema.field_name(field);
            let ty = &schema.field(field).ty;
            let entity_name = |id| self.names.text(id);
            let placeholder = self.large_values.and_then(|large| large.placeholder(ty, &value, &entity_name));
            let json = placeholder.unwrap_or_else(|| values::write(ty, &value, &entity_name));
            // After a reload, an inactive field may no longer be saved.
            if self.plan.fields.contains_key(&name) {
                entity.fields.insert(name, json);
            }
        }
        entity
    }
}
