//! The text of a message between rooms. It may wait in a store across versions of the game, so it uses names, and gets
//! the game's migrations as a save does.

use std::sync::Arc;

use gaggle_world::{EntityId, Event, EventId};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::migration::migrate;
use crate::plan::SavePlan;
use crate::record::{Entity, Record};
use crate::values;

#[derive(Serialize, Deserialize)]
struct MessageText {
    /// How many of the game's migrations it has had.
    version: usize,
    name: String,
    fields: Map<String, Json>,
}

impl SavePlan {
    pub fn write_message(&self, message: &Event) -> Arc<str> {
        let declared = self.schema.event(message.kind);
        let mut fields = Map::new();
        for (field, value) in declared.fields().iter().zip(message.fields.iter()) {
            fields.insert(field.name.clone(), values::write(&field.ty, value, &|_| String::new()));
        }
        let text =
            MessageText { version: self.settings.migrations.len(), name: declared.name().into(), fields };
        serde_json::to_string(&text).expect("a message is plain data").into()
    }

    /// Makes the event that a message's handlers get. An error says what does not fit the game.
    pub fn read_message(&self, text: &str, is_refused: bool) -> Result<Event, String> {
        let text =
            serde_json::from_slice(text.as_bytes()).map_err(|cause| format!("it is damaged: {cause}"))?;
        let MessageText { name, mut fields, .. } = self.migrated(text)?;
        let kind = self.schema.find_event(&name).ok().filter(|&kind| self.schema.event(kind).can_be_posted());
        let kind = kind.ok_or_else(|| format!("the game has no message `{name}`"))?;
        let mut values = Vec::new();
        for field in self.schema.event(kind).fields() {
            values.push(match fields.remove(&field.name) {
                Some(json) => values::read(field, &json, &mut |_| EntityId(1))
                    .map_err(|why| format!("{name}.{} {why}", field.name))?,
                None => field.default.clone(),
            });
        }
        if let Some(unknown) = fields.keys().next() {
            return Err(format!("{name} no longer has `{unknown}`; declare the change in migrations.toml"));
        }
        // The event of its refusal is declared right after each message.
        Ok(Event::new(EventId(kind.0 + u32::from(is_refused)), values))
    }

    /// A message is migrated as if it were a component of the same name.
    fn migrated(&self, text: MessageText) -> Result<MessageText, String> {
        let MessageText { version, name, fields } = &text;
        let due =
            self.settings.migrations.get(*version..).ok_or("it was posted by a later version of the game")?;
        if due.is_empty() {
            return Ok(text);
        }
        let fields = fields.iter().map(|(field, json)| (format!("{name}.{field}"), json.clone())).collect();
        let own = Entity { added: vec![name.clone()], fields, ..Entity::default() };
        let mut record = Record { own: Some(own), ..Record::default() };
        migrate(&mut record, due, self)?;
        let Entity { mut added, fields, .. } = record.own.unwrap_or_default();
        let own_name = |path: String| path.split_once('.').map_or(path.clone(), |(_, field)| field.into());
        Ok(MessageText {
            name: added.pop().ok_or_else(|| format!("migrations.toml removes `{name}`"))?,
            fields: fields.into_iter().map(|(path, json)| (own_name(path), json)).collect(),
            ..text
        })
    }
}
