//! Hot reload: copies a world's state into a world for a new version of the game.

use std::mem::discriminant;

use gaggle_catalog::{CellRange, Renumbering, TilesetLabel};
use rustc_hash::FxHashMap;

use super::{Role, World};
use crate::builtin::{
    INPUT, OWNER_SCHEDULE, PLAYER, PUBLIC_SCHEDULE, TILEMAP, TILEMAP_INDEX, TILEMAP_SOURCE,
};
use crate::schedule::{EnteredState, Playhead, Schedule, ScheduleEntry, Subscription, Timer, Tween};
use crate::{ClassId, EventId, FieldId, Migration, Placement, Query, ReadWorld, Side, Slot, Value};

impl World {
    /// Fills this new world from the old one. A value that was still the class's takes the class's new value,
    /// and on the server placed entities follow the edited scene. Saved fields keep their values, as they would
    /// across a restart.
    pub fn inherit(&mut self, old: &World) {
        let schema = self.schema.clone();
        let migration = Migration::new(&old.schema, &schema);
        // No hooks run, since these entities are not new to the game.
        let hooked = std::mem::take(&mut self.lifecycle.hooked);
        self.tick = old.tick;
        self.keys = old.keys;
        self.outside.surroundings.utc_ms = old.outside.surroundings.utc_ms;
        self.me = old.me;
        self.next_id = old.next_id;
        self.net = old.net.clone();
        self.lifecycle.scene = old.lifecycle.scene;
        self.net.mispredicted = None;

        self.inherit_values(&migration, old, Slot::RESOURCES, Slot::RESOURCES, None);
        let placements = old.schema.find_scene(&old.scene_name()).map_or(&[][..], |scene| &scene.entities);
        let placements = FxHashMap::from_iter(old.placed.iter().zip(placements));
        // A client drops its predicted spawns, and predicts them again.
        for old_slot in old.entities().filter(|&slot| !(old.is_predicted(slot) && old.id(slot).is_local())) {
            let class = migration.class(old.class(old_slot));
            let had = migration.components(old.schema.class(old.class(old_slot)).components());
            // An entity whose class is gone keeps its components.
            let has =
                if schema.class(class).name.is_empty() { had } else { schema.class(class).components() };
            let placement = placements
                .get(&old.id(old_slot))
                .copied()
                .filter(|placement| placement.class == old.class(old_slot));
            let pinned = placement.map_or([PLAYER, INPUT].into_iter().collect(), |placement| {
                migration.components(placement.components)
            });
            let lost = had.difference(has).difference(pinned);
            let components =
                migration.components(old.components(old_slot)).difference(lost).union(has.difference(had));
            let slot = self.insert(old.id(old_slot), class, components);
            self.set_owner(slot, old.owner(old_slot));
            self.inherit_values(&migration, old, old_slot, slot, placement);
        }
        let events = |events: &[_]| events.iter().filter_map(|event| migration.event(event)).collect();
        self.events = events(&old.events);
        self.recent.this_tick = events(&old.recent.this_tick);

        self.lifecycle.hooked = hooked;
        match self.role {
            Role::Server => self.reload_scene(&migration, &old.placed),
            Role::Client => self.reload_overlays(&migration),
        }
        if !self.replays_format_1 {
            self.inherit_tiles(old);
        }
        self.record_positions();
    }

    /// Renumbers the tiles that rules have set, in case the map's tilesets changed, and reloads hidden layers
    /// from their maps.
    fn inherit_tiles(&mut self, old: &World) {
        for &layer in self.matching(&Query::with([TILEMAP])).iter() {
            let Some(old_slot) = old.slot(self.id(layer)).filter(|_| self.simulates(layer)) else {
                self.load_secret_tiles(layer);
                continue;
            };
            let renumbering =
                Renumbering::new(&World::tileset_labels(old, old_slot), &World::tileset_labels(self, layer));
            if renumbering.changes_nothing()
                && !old.has_secret_tiles(old_slot)
                && !self.has_secret_tiles(layer)
            {
                continue;
            }
            self.drop_chunks(layer);
            self.load_secret_tiles(layer);
            for (_, chunk) in old.chunks_in(old.id(old_slot), CellRange::ALL) {
                for (cell, tile) in World::edited_tiles(old, old_slot, chunk) {
                    if let Some(tile) = renumbering.tile(tile) {
                        self.set_tile(layer, cell, tile);
                    }
                }
            }
        }
    }

    /// The tilesets that a layer's numbers refer to.
    pub fn tileset_labels(world: &dyn ReadWorld, layer: Slot) -> Vec<TilesetLabel> {
        match (world.read(layer, TILEMAP_SOURCE), world.read(layer, TILEMAP_INDEX)) {
            (Some(Value::Choice(source)), Some(Value::Number(index))) => {
                world.schema().catalog().tileset_labels(source, index as u32)
            }
            _ => Vec::new(),
        }
    }

    fn inherit_values(
        &mut self,
        migration: &Migration,
        old: &World,
        old_slot: Slot,
        slot: Slot,
        placement: Option<&Placement>,
    ) {
        let class = self.class(slot);
        let keeps_class = class != ClassId::EMPTY || old.class(old_slot) == ClassId::EMPTY;
        let inactive =
            old.inactive_fields(old_slot).iter().filter(|(field, _)| !old.has(old_slot, field.component));
        let mut saved = Vec::from_iter(inactive.filter_map(|(field, value)| migration.value(*field, value)));
        for component in old.components(old_slot).iter() {
            let is_saved = |field| migration.field(field).is_some_and(|new| migration.to.saves(class, new));
            for ((field, declared), initial) in
                old.schema.fields(component).zip(old.schema.initial(old.class(old_slot), component))
            {
                // A field with no declared default keeps its value, even if a different choice is now the
                // first.
                let is_unset = |new: FieldId| {
                    matches!(initial, Value::Choice(_) | Value::Items(_) | Value::List(_) | Value::Map(_))
                        && *initial == declared.ty.zero()
                        && migration.to.initial(class, new.component)[usize::from(new.index)]
                            == migration.to.field(new).ty.zero()
                };
                let is_pinned = || {
                    placement.is_some_and(|placement| placement.value(field).is_some())
                        || migration.field(field).is_some_and(is_unset)
                };
                let own = old
                    .value(old_slot, field)
                    .filter(|value| value != initial || !keeps_class || is_pinned() || is_saved(field));
                match own.and_then(|value| migration.value(field, &value)) {
                    Some(value) if is_saved(field) => saved.push(value),
                    Some((field, value)) => self.store(slot, field, value),
                    None => {}
                }
            }
        }
        self.store_saved_fields(slot, saved);
        for schedule in Schedule::all(self, slot) {
            self.renumber(migration, schedule);
        }
        for schedule in Schedule::all(self, slot)
            .filter(|schedule| [PUBLIC_SCHEDULE, OWNER_SCHEDULE].contains(&schedule.component))
        {
            self.move_shared_entries::<Timer>(schedule, |_| None);
            self.move_shared_entries::<Playhead>(schedule, |_| None);
            self.move_shared_entries::<Subscription>(schedule, |_| None);
            self.move_shared_entries(schedule, |tween: &Tween| Some(tween.field));
            self.move_shared_entries(schedule, |state: &EnteredState| Some(state.field));
        }
    }

    /// Moves `shared/` entries to the right schedule. That depends on who predicts the entity and who sees the
    /// entry's field, and a reload can change both.
    fn move_shared_entries<T: ScheduleEntry>(&mut self, from: Schedule, field: impl Fn(&T) -> Option<u32>) {
        let target = |world: &Self, entry: &T| match field(entry) {
            Some(bits) => Schedule::about(world, from.slot, Side::Shared, FieldId::from_bits(bits)),
            None => Schedule::of(world, from.slot, Side::Shared),
        };
        let (staying, moving): (Vec<T>, Vec<T>) =
            from.read(self).partition(|entry| target(self, entry) == from);
        from.write(self, staying);
        for entry in moving {
            target(self, &entry).replace(self, entry, |_| false).ok();
        }
    }

    /// Updates the ids of fields, states and events in a schedule.
    fn renumber(&mut self, migration: &Migration, schedule: Schedule) {
        let tweens = schedule.read(self).filter_map(|tween: Tween| {
            let old = FieldId::from_bits(tween.field);
            let new = migration.field(old)?;
            (discriminant(&migration.from.field(old).ty) == discriminant(&migration.to.field(new).ty))
                .then(|| Tween { field: new.to_bits(), ..tween })
        });
        schedule.write(self, Vec::from_iter(tweens));
        let states = schedule.read(self).filter_map(|entered: EnteredState| {
            let old = FieldId::from_bits(entered.field);
            let state = Value::Choice(entered.state);
            migration.from.checked_field(old).filter(|field| field.holds(&state))?;
            let (new, Value::Choice(state)) = migration.value(old, &state)? else { return None };
            Some(EnteredState { field: entered.field ^ old.to_bits() | new.to_bits(), state, ..entered })
        });
        schedule.write(self, Vec::from_iter(states));
        let subscriptions = schedule.read(self).filter_map(|subscription: Subscription| {
            Some(Subscription { event: migration.event_kind(EventId(subscription.event))?.0, ..subscription })
        });
        schedule.write(self, Vec::from_iter(subscriptions));
    }
}
