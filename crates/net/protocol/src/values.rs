//! Encodes field values and events as bytes. Both sides know the schema, so no types are sent.

use gaggle_world::{
    Color, Edit, EntityId, Event, EventId, Field, NumberType, Operation, Schema, Type, TypedValue, Value,
    limits,
};
use glam::Vec2;

use crate::wire::{Malformed, Reader, Write};

pub fn write_value(out: &mut Vec<u8>, ty: &Type, value: &Value) {
    match ty.view(value) {
        TypedValue::Bool(flag) => out.push(flag.into()),
        TypedValue::Number(NumberType::U8, number) => out.push(number as u8),
        TypedValue::Number(NumberType::U16 | NumberType::U32, number) => out.uint(number as u64),
        TypedValue::Number(NumberType::I32, number) => out.int(number as i64),
        TypedValue::Number(NumberType::F32, number) => out.f32(number as f32),
        TypedValue::Number(NumberType::F64, number) => out.extend(number.to_le_bytes()),
        TypedValue::Vec2(vector) => write_vec2(out, vector),
        TypedValue::Color(color) => out.extend(color.0),
        TypedValue::Entity(id) => write_entity(out, id),
        TypedValue::Choice(_, index) => out.uint(index.into()),
        TypedValue::Text(text) => out.sized(text.as_bytes()),
        TypedValue::Record(record, items) => write_fields(out, &record.fields, items),
        TypedValue::List(element, items) => {
            out.uint(items.len() as u64);
            for item in items.iter() {
                write_value(out, element, item);
            }
        }
        TypedValue::Map(key_type, element, map) => {
            out.uint(map.len() as u64);
            for (key, item) in map.iter() {
                write_value(out, key_type, key);
                write_value(out, element, item);
            }
        }
    }
}

/// Reads a value of this type. Its bounds are checked later, by the validation layer.
pub fn read_value(reader: &mut Reader, ty: &Type) -> Result<Value, Malformed> {
    Ok(match ty {
        Type::Bool => Value::Bool(reader.below(2)? == 1),
        Type::Number(NumberType::U8) => Value::Number(reader.byte()?.into()),
        Type::Number(NumberType::U16 | NumberType::U32) => Value::Number(reader.uint()? as f64),
        Type::Number(NumberType::I32) => Value::Number(reader.int()? as f64),
        Type::Number(NumberType::F32) => Value::Number(reader.f32()?.into()),
        Type::Number(NumberType::F64) => Value::Number(f64::from_le_bytes(reader.array()?)),
        Type::Vec2 => Value::Vec2(read_vec2(reader)?),
        Type::Color => Value::Color(Color(reader.array()?)),
        Type::Text => reader.text()?.into(),
        Type::Entity => Value::Entity(read_entity(reader)?),
        Type::Choice(choices) => Value::Choice(reader.below(choices.names().len() as u64)? as u32),
        Type::Record(record) => Value::Items(read_fields(reader, &record.fields)?.into()),
        Type::Array(element) | Type::List(element) => {
            let len = read_len(reader)?;
            ty.list_of((0..len).map(|_| read_value(reader, element)).collect::<Result<_, _>>()?)
        }
        Type::Map(key, element) => {
            let len = read_len(reader)?;
            let entries = (0..len).map(|_| Ok((read_value(reader, key)?, read_value(reader, element)?)));
            Value::Map(entries.collect::<Result<_, _>>()?)
        }
    })
}

/// An empty record takes no bytes, so a short list may have more elements than there are bytes left.
fn read_len(reader: &mut Reader) -> Result<u64, Malformed> {
    reader.below(reader.0.len().clamp(limits::MAX_LEN, limits::MAX_COLLECTION_LEN) as u64 + 1)
}

const SET: u64 = 0;
const INSERT: u64 = 1;
const REMOVE: u64 = 2;

/// Writes edits of a value of this type: their count, and for each `steps * 4 + operation`, the steps and any
/// value.
pub fn write_edits(out: &mut Vec<u8>, ty: &Type, edits: &[Edit]) {
    out.uint(edits.len() as u64);
    for Edit { path, operation } in edits {
        let code = match operation {
            Operation::Set(_) => SET,
            Operation::Insert(_) => INSERT,
            Operation::Remove => REMOVE,
        };
        out.uint((path.len() as u64) << 2 | code);
        let mut ty = ty;
        for step in path {
            write_value(out, ty.key().unwrap_or(&Type::U32), step);
            ty = ty.child(step).expect("the edit is of this type");
        }
        if let Some(value) = operation.value() {
            write_value(out, ty, value);
        }
    }
}

/// Reads edits that keep a value of this type. Their paths may still not exist in it.
pub fn read_edits(reader: &mut Reader, ty: &Type) -> Result<Vec<Edit>, Malformed> {
    (0..reader.count()?).map(|_| read_edit(reader, ty)).collect()
}

fn read_edit(reader: &mut Reader, mut ty: &Type) -> Result<Edit, Malformed> {
    const MISFIT: Malformed = Malformed("an edit does not fit its field");
    let head = reader.uint()?;
    let mut path = Vec::new();
    let mut can_resize = false;
    for _ in 0..head >> 2 {
        let step = read_value(reader, ty.key().unwrap_or(&Type::U32))?;
        can_resize = ty.content().is_some();
        ty = ty.child(&step).ok_or(MISFIT)?;
        path.push(step);
    }
    let operation = match head & 3 {
        SET => Operation::Set(read_value(reader, ty)?),
        INSERT if can_resize => Operation::Insert(read_value(reader, ty)?),
        REMOVE if can_resize => Operation::Remove,
        _ => return Err(MISFIT),
    };
    Ok(Edit { path, operation })
}

pub(crate) fn write_vec2(out: &mut Vec<u8>, vector: Vec2) {
    out.f32(vector.x);
    out.f32(vector.y);
}

pub(crate) fn read_vec2(reader: &mut Reader) -> Result<Vec2, Malformed> {
    Ok(Vec2::new(reader.f32()?, reader.f32()?))
}

pub fn write_entity(out: &mut Vec<u8>, id: Option<EntityId>) {
    out.uint(id.map_or(0, |id| id.0.max(0) as u64));
}

pub fn read_entity(reader: &mut Reader) -> Result<Option<EntityId>, Malformed> {
    Ok(Some(reader.below(1 << 44)? as i64).filter(|&id| id != 0).map(EntityId))
}

pub fn write_fields(out: &mut Vec<u8>, fields: &[Field], values: &[Value]) {
    for (field, value) in fields.iter().zip(values) {
        write_value(out, &field.ty, value);
    }
}

pub fn read_fields(reader: &mut Reader, fields: &[Field]) -> Result<Vec<Value>, Malformed> {
    fields.iter().map(|field| read_value(reader, &field.ty)).collect()
}

/// Writes an event or a command: its kind, then its fields in order.
pub fn write_event(out: &mut Vec<u8>, schema: &Schema, event: &Event) {
    out.uint(event.kind.0.into());
    write_fields(out, schema.event(event.kind).fields(), &event.fields);
}

pub fn read_event(reader: &mut Reader, schema: &Schema) -> Result<Event, Malformed> {
    let kind = EventId(reader.below(schema.events().len() as u64)? as u32);
    Ok(Event::new(kind, read_fields(reader, schema.event(kind).fields())?))
}
