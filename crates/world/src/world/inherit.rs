//! Carries a world over to another version of its game.

use super::{Role, World};
use crate::agenda::{Agenda, Entered, Subscription, Tween};
use crate::builtin::{INPUT, PLAYER};
use crate::{EventId, FieldId, Migration, Slot, Value};

impl World {
    /// Fills this new world with all that is in the old one. An instance follows its class wherever it had not
    /// changed a value, and on the server what was placed follows its scene.
    pub fn inherit(&mut self, old: &World) {
        let schema = self.schema.clone();
        let migration = Migration::new(&old.schema, &schema);
        // To the game, these entities have been there all along.
        let hooked = std::mem::take(&mut self.lifecycle.hooked);
        (self.tick, self.keys, self.me, self.next_id) = (old.tick, old.keys, old.me, old.next_id);
        (self.net, self.lifecycle.scene) = (old.net.clone(), old.lifecycle.scene);
        self.net.mispredicted = None;

        self.inherit_values(&migration, old, Slot::RESOURCES, Slot::RESOURCES);
        // A client predicts anew.
        for was in old.entities().filter(|&slot| !(old.is_predicted(slot) && old.id(slot).is_local())) {
            let class = migration.class(old.class(was));
            let had = migration.components(old.schema.class(old.class(was)).components());
            // What is left of a class that is gone stays as it is.
            let has =
                if schema.class(class).name.is_empty() { had } else { schema.class(class).components() };
            let lost = had.difference(has).difference([PLAYER, INPUT].into_iter().collect());
            let components =
                migration.components(old.components(was)).difference(lost).union(has.difference(had));
            let slot = self.insert(old.id(was), class, components);
            self.set_owner(slot, old.owner(was));
            self.inherit_values(&migration, old, was, slot);
        }
        for (&id, shelf) in &old.shelves {
            let mut shelf =
                Vec::from_iter(shelf.iter().filter_map(|(field, value)| migration.value(*field, value)));
            shelf.sort_by_key(|&(field, _)| field);
            self.swap_shelf(id, shelf);
        }
        let events = |events: &[_]| events.iter().filter_map(|event| migration.event(event)).collect();
        (self.events, self.recent.this_tick) = (events(&old.events), events(&old.recent.this_tick));

        self.lifecycle.hooked = hooked;
        match self.role {
            Role::Server => self.restage(&migration, &old.placed),
            Role::Client => self.restage_overlays(&migration),
        }
        self.record_past();
    }

    fn inherit_values(&mut self, migration: &Migration, old: &World, was: Slot, slot: Slot) {
        let keeps_class = old.schema.class(old.class(was)).name == migration.to.class(self.class(slot)).name;
        for component in old.components(was).iter() {
            for ((field, _), initial) in
                old.schema.fields(component).zip(old.schema.initial(old.class(was), component))
            {
                let own = old.value(was, field).filter(|value| value != initial || !keeps_class);
                if let Some((field, value)) = own.and_then(|value| migration.value(field, &value)) {
                    self.store(slot, field, value);
                }
            }
        }
        Agenda::all(self, slot).for_each(|agenda| self.renumber(migration, agenda));
    }

    /// An agenda names fields, states and events by their numbers.
    fn renumber(&mut self, migration: &Migration, agenda: Agenda) {
        let tweens = agenda.read(self).filter_map(|tween: Tween| {
            let (old, new) =
                (FieldId::from_bits(tween.field), migration.field(FieldId::from_bits(tween.field))?);
            (migration.from.field(old).ty == migration.to.field(new).ty)
                .then(|| Tween { field: new.to_bits(), ..tween })
        });
        agenda.write(self, Vec::from_iter(tweens));
        let states = agenda.read(self).filter_map(|entered: Entered| {
            let (old, state) = (FieldId::from_bits(entered.field), Value::Choice(entered.state));
            migration.from.checked_field(old).filter(|field| field.holds(&state))?;
            let (new, Value::Choice(state)) = migration.value(old, &state)? else { return None };
            Some(Entered { field: entered.field ^ old.to_bits() | new.to_bits(), state, ..entered })
        });
        agenda.write(self, Vec::from_iter(states));
        let subscriptions = agenda.read(self).filter_map(|subscription: Subscription| {
            Some(Subscription { event: migration.event_kind(EventId(subscription.event))?.0, ..subscription })
        });
        agenda.write(self, Vec::from_iter(subscriptions));
    }
}
