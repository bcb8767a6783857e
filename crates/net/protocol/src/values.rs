//! Encodes field values and events as bytes. Both sides know the schema, so no types are sent.

use gaggle_world::{
    Color, EntityId, Event, EventId, Field, NumberType, Schema, Type, TypedValue, Value, limits,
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
            for item in items {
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
        Type::List(element) => {
            let len = reader.below(limits::MAX_LEN as u64 + 1)?;
            Value::Items((0..len).map(|_| read_value(reader, element)).collect::<Result<_, _>>()?)
        }
    })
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
