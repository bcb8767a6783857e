//! The game-wide resources as JSON, for the other servers of a fleet and for recordings.
//!
//! A text maps each changed field's name to its edits. An edit is `[operation, path, value]`.

use gaggle_world::{Edit, EntityId, Field, FieldId, GameValues, Operation, Schema, Type, Value};
use serde_json::{Map, Value as Json, json};

use crate::plan::SavePlan;
use crate::record::{HEAD, Record, SaveParts};
use crate::values;

impl SavePlan {
    /// The values that the hub starts with, from its save.
    pub fn saved_game_values(&self, parts: &SaveParts) -> Result<GameValues, String> {
        let head = parts.get(HEAD).map(|text| Record::read(text, self)).transpose()?.unwrap_or_default();
        head.verify(self)?;
        let saved = head.own.unwrap_or_default().values(self, &mut |_| EntityId(1), &mut drop);
        Ok(with_defaults(&self.schema, &saved).into())
    }

    /// Without `old`, it has all the values.
    pub fn write_changes(
        schema: &Schema,
        old: Option<&[(FieldId, Value)]>,
        new: &[(FieldId, Value)],
    ) -> String {
        let mut changes = Map::new();
        for (field, value) in new {
            let ty = &schema.field(*field).ty;
            let edits = match old.unwrap_or_default().iter().find(|(other, _)| other == field) {
                Some((_, old)) if old == value => continue,
                Some((_, old)) => ty.diff(old, value),
                None => vec![Edit { path: Vec::new(), operation: Operation::Set(value.clone()) }],
            };
            changes
                .insert(schema.field_name(*field), edits.iter().map(|edit| write_edit(ty, edit)).collect());
        }
        Json::from(changes).to_string()
    }

    /// A field whose changes do not fit, as when they come from another version of the game, keeps its value.
    pub fn apply_changes(schema: &Schema, old: &[(FieldId, Value)], changes: &str) -> GameValues {
        let changes: Json = serde_json::from_slice(changes.as_bytes()).unwrap_or_default();
        let mut values = with_defaults(schema, old);
        for (id, value) in &mut values {
            let field = schema.field(*id);
            let Some(edits) = changes[schema.field_name(*id)].as_array() else { continue };
            let mut new = value.clone();
            let are_applied =
                edits.iter().all(|json| read_edit(field, json).is_some_and(|edit| new.apply(&edit).is_ok()));
            if are_applied && field.holds_after(value, &new) {
                *value = new;
            }
        }
        values.into()
    }
}

fn with_defaults(schema: &Schema, known: &[(FieldId, Value)]) -> Vec<(FieldId, Value)> {
    let value_of = |field| {
        known
            .iter()
            .find(|(other, _)| *other == field)
            .map_or(&schema.field(field).default, |(_, value)| value)
    };
    schema.game_wide_fields().map(|field| (field, value_of(field).clone())).collect()
}

fn write_edit(mut ty: &Type, Edit { path, operation }: &Edit) -> Json {
    let write = |ty: &Type, value: &Value| values::write(ty, value, &|_| String::new());
    let mut steps = Vec::new();
    for step in path {
        steps.push(match (ty, step) {
            (Type::Map(key, _), _) => write(key, step),
            (Type::Record(record), &Value::Number(index)) => {
                record.fields[index as usize].name.as_str().into()
            }
            _ => write(&Type::U32, step),
        });
        ty = ty.child(step).expect("an edit follows its value's type");
    }
    match operation {
        Operation::Set(value) => json!(["set", steps, write(ty, value)]),
        Operation::Insert(value) => json!(["insert", steps, write(ty, value)]),
        Operation::Remove => json!(["remove", steps]),
    }
}

fn read_edit(field: &Field, json: &Json) -> Option<Edit> {
    let read = |ty: &Type, json: &Json| values::convert(ty, json, &mut |_| EntityId(1)).ok();
    let mut ty = &field.ty;
    let mut path = Vec::new();
    for json in json[1].as_array()? {
        let step = match ty {
            Type::Map(key, _) => read(key, json)?,
            Type::Record(record) => u32::from(record.find_field(json.as_str()?).ok()?).into(),
            _ => read(&Type::U32, json)?,
        };
        ty = ty.child(&step)?;
        path.push(step);
    }
    let operation = match json[0].as_str()? {
        "set" => Operation::Set(read(ty, &json[2])?),
        "insert" => Operation::Insert(read(ty, &json[2])?),
        _ => Operation::Remove,
    };
    Some(Edit { path, operation })
}
