//! Records what a tick has had from outside its room, and plays it back. A game that uses none of it records nothing.

use std::sync::Arc;

use gaggle_saves::SavePlan;
use gaggle_server::Arrivals;
use gaggle_world::builtin::{HTTP_ANSWERED, ROOM_CREATED};
use gaggle_world::{EntityId, Event, EventId, Message, RoomListing, Schema, Surroundings, World};
use serde::{Deserialize, Serialize};

use super::playback::{DAMAGED, decode_fields};
use super::recorder::encode_fields;

/// The events that answer requests, by their numbers in a recording.
const ANSWERS: [EventId; 2] = [ROOM_CREATED, HTTP_ANSWERED];

/// Each option is there only if it has changed. The date and the rooms must also have been read.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct OutsideRecord {
    utc_ms: Option<i64>,
    rooms: Option<Vec<RoomListing>>,
    /// See [`SavePlan::write_changes`].
    game_values: Option<String>,
    is_outbox_full: Option<bool>,
    /// Each message's name, player and encoded fields.
    messages: Vec<(String, Option<i64>, Vec<u8>)>,
    answers: Vec<(usize, Vec<u8>)>,
}

impl OutsideRecord {
    /// `recorded` is what a replay has so far, and is updated.
    pub fn new(world: &mut World, arrivals: &Arrivals, recorded: &mut Surroundings) -> Self {
        let mut record = Self::default();
        let now = &arrivals.surroundings;
        if std::mem::take(&mut world.outside.has_read_date) && recorded.utc_ms != now.utc_ms {
            recorded.utc_ms = now.utc_ms;
            record.utc_ms = Some(now.utc_ms);
        }
        if std::mem::take(&mut world.outside.has_read_rooms) && recorded.rooms != now.rooms {
            recorded.rooms = now.rooms.clone();
            record.rooms = Some(now.rooms.to_vec());
        }
        if std::mem::replace(&mut recorded.is_outbox_full, now.is_outbox_full) != now.is_outbox_full {
            record.is_outbox_full = Some(now.is_outbox_full);
        }
        let schema = world.schema();
        if !now.game_values.is_empty() && !Arc::ptr_eq(&recorded.game_values, &now.game_values) {
            let old = std::mem::replace(&mut recorded.game_values, now.game_values.clone());
            record.game_values = Some(SavePlan::write_changes(schema, Some(&old), &now.game_values));
        }
        let encode = |event: &Event| encode_fields(schema.event(event.kind).fields(), &event.fields);
        for Message { event, .. } in &arrivals.messages {
            record.messages.push((
                schema.event(event.kind).name().into(),
                event.sender.map(|id| id.0),
                encode(event),
            ));
        }
        for event in &arrivals.answers {
            record.answers.extend(
                ANSWERS.iter().position(|&kind| kind == event.kind).map(|number| (number, encode(event))),
            );
        }
        record
    }

    pub fn update(&self, schema: &Schema, surroundings: &mut Surroundings) {
        surroundings.utc_ms = self.utc_ms.unwrap_or(surroundings.utc_ms);
        surroundings.is_outbox_full = self.is_outbox_full.unwrap_or(surroundings.is_outbox_full);
        if let Some(rooms) = &self.rooms {
            surroundings.rooms = rooms[..].into();
        }
        if let Some(changes) = &self.game_values {
            surroundings.game_values = SavePlan::apply_changes(schema, &surroundings.game_values, changes);
        }
    }

    /// Adds the messages and the answers to a tick's arrivals. `player` checks a player's id.
    pub fn add_events(
        &self,
        schema: &Schema,
        arrivals: &mut Arrivals,
        player: impl Fn(i64) -> Result<EntityId, String>,
    ) -> Result<(), String> {
        let decode = |kind, bytes| {
            decode_fields(schema.event(kind).fields(), bytes).map(|fields| Event::new(kind, fields))
        };
        for (name, recipient, bytes) in &self.messages {
            let kind = schema
                .find_event(name)
                .ok()
                .filter(|&kind| schema.event(kind).is_message())
                .ok_or(DAMAGED)?;
            let event = Event { sender: recipient.map(&player).transpose()?, ..decode(kind, bytes)? };
            // Only the messages that were tried are recorded.
            arrivals.messages.push(Message { event, is_last_try: true });
        }
        for (number, bytes) in &self.answers {
            arrivals.answers.push(decode(*ANSWERS.get(*number).ok_or(DAMAGED)?, bytes)?);
        }
        Ok(())
    }
}
