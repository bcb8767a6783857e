//! Converts field values to and from JSON.

use gaggle_world::{Bounds, Color, EntityId, Field, NumberType, Record, Type, TypedValue, Value};
use glam::Vec2;
use serde_json::{Map, Value as Json};

/// The key of the object that stands for an entity.
const ENTITY: &str = "$entity";
/// The key of the object that holds a map's entries. It tells a map from a record, for migrations.
pub(crate) const MAP: &str = "$map";

fn map_of(entries: impl Iterator<Item = (String, Json)>) -> Json {
    Map::from_iter([(MAP.into(), Map::from_iter(entries).into())]).into()
}

pub(crate) fn entity_name(json: &Json) -> Option<&str> {
    json[ENTITY].as_str()
}

pub(crate) fn write(ty: &Type, value: &Value, name: &dyn Fn(EntityId) -> String) -> Json {
    match ty.view(value) {
        TypedValue::Bool(flag) => flag.into(),
        TypedValue::Number(kind, number) if kind.is_integer() => (number as i64).into(),
        TypedValue::Number(_, number) => number.into(),
        TypedValue::Vec2(vector) => vector.as_dvec2().to_array().to_vec().into(),
        TypedValue::Color(color) => color.to_string().into(),
        TypedValue::Entity(None) => Json::Null,
        TypedValue::Entity(Some(id)) => Map::from_iter([(ENTITY.into(), name(id).into())]).into(),
        TypedValue::Text(text) => text.into(),
        TypedValue::Choice(choices, index) => choices.name(index).into(),
        TypedValue::Record(record, items) => {
            let member = |(field, item): (&Field, &Value)| (field.name.clone(), write(&field.ty, item, name));
            Map::from_iter(record.fields.iter().zip(items).map(member)).into()
        }
        TypedValue::List(element, items) => items.iter().map(|item| write(element, item, name)).collect(),
        TypedValue::Map(key_type, element, map) => {
            map_of(map.iter().map(|(key, item)| (key_type.key_text(key), write(element, item, name))))
        }
    }
}

/// Reads a saved value without rounding or clamping it. The error is worded to follow the field's name.
pub(crate) fn read(
    field: &Field,
    json: &Json,
    find: &mut dyn FnMut(&str) -> EntityId,
) -> Result<Value, String> {
    let value = convert(&field.ty, json, find)?;
    match field.admit(value.clone())? {
        admitted if admitted == value || !field.bounds.clamp => Ok(admitted),
        _ => Field { bounds: Bounds { clamp: false, ..field.bounds }, ..field.clone() }.admit(value),
    }
}

pub(crate) fn convert(
    ty: &Type,
    json: &Json,
    find: &mut dyn FnMut(&str) -> EntityId,
) -> Result<Value, String> {
    let converted = match ty {
        Type::Bool => json.as_bool().map(Value::from),
        Type::Number(NumberType::F32) => exact_f32(json).map(Value::from),
        Type::Number(_) => json.as_f64().map(Value::from),
        Type::Vec2 => json.as_array().and_then(|axes| {
            let [x, y] = &axes[..] else { return None };
            Some(Vec2::new(exact_f32(x)?, exact_f32(y)?).into())
        }),
        Type::Color => json.as_str().and_then(Color::parse).map(Value::from),
        Type::Text => json.as_str().map(Value::from),
        Type::Entity if json.is_null() => Some(Value::Entity(None)),
        Type::Entity => entity_name(json).map(|name| find(name).into()),
        Type::Choice(choices) => json.as_str().and_then(|name| choices.find(name)).map(Value::Choice),
        Type::Record(record) => {
            json.as_object().map(|members| read_record(record, members, find)).transpose()?
        }
        Type::Array(element) | Type::List(element) => {
            let items = elements(element, json).iter().map(|item| convert(element, item, find));
            Some(ty.list_of(items.collect::<Result<_, _>>()?))
        }
        Type::Map(key, element) => {
            json[MAP].as_object().map(|entries| read_map(key, element, entries, find)).transpose()?
        }
    };
    converted.ok_or_else(|| {
        let wanted = if *ty == Type::F32 { "a number that an f32 holds".into() } else { ty.describe() };
        let found = json.to_string();
        format!("must be {wanted}, not {}", &found[..found.floor_char_boundary(60)])
    })
}

fn read_map(
    key_type: &Type,
    element: &Type,
    entries: &Map<String, Json>,
    find: &mut dyn FnMut(&str) -> EntityId,
) -> Result<Value, String> {
    let entry = |(name, json): (&String, &Json)| {
        let key = key_type.parse_key(name).ok_or_else(|| format!("cannot have the key `{name:.60}`"))?;
        Ok((key, convert(element, json, find).map_err(|why| format!("entry `{name}` {why}"))?))
    };
    entries.iter().map(entry).collect::<Result<_, _>>().map(Value::Map)
}

/// A field that the save does not have gets its default.
fn read_record(
    record: &Record,
    members: &Map<String, Json>,
    find: &mut dyn FnMut(&str) -> EntityId,
) -> Result<Value, String> {
    if let Some(unknown) = members.keys().find(|name| record.find_field(name).is_err()) {
        return Err(format!("has a `{unknown}`, which {} no longer has", record.name));
    }
    let member = |field: &Field| match members.get(&field.name) {
        Some(json) => read(field, json, find).map_err(|why| format!("has a `{}` that {why}", field.name)),
        None => Ok(field.default.clone()),
    };
    Ok(Value::Items(record.fields.iter().map(member).collect::<Result<_, _>>()?))
}

/// The elements of a saved list. A single value counts as a list of one, so a field can become a list.
fn elements<'a>(element: &Type, json: &'a Json) -> &'a [Json] {
    match json {
        Json::Array(items) if *element != Type::Vec2 || items.iter().all(Json::is_array) => items,
        _ => std::slice::from_ref(json),
    }
}

/// The number as an `f32`, if that is exact or prints as the same decimal.
fn exact_f32(json: &Json) -> Option<f32> {
    let (number, rounded) = json.as_f64().map(|number| (number, number as f32))?;
    (f64::from(rounded) == number || rounded.to_string().parse() == Ok(number)).then_some(rounded)
}

/// Converts a saved value to the nearest one that the field accepts. Returns `None` if it cannot be converted.
pub(crate) fn fit(field: &Field, json: &Json) -> Option<Json> {
    nearest(&field.ty, field.bounds, json)
}

/// A list or a map drops what cannot be converted.
fn nearest(ty: &Type, bounds: Bounds, json: &Json) -> Option<Json> {
    let value = match (ty, json) {
        (Type::Record(record), _) => {
            let member = |field: &Field| Some((field.name.clone(), fit(field, json.get(&field.name)?)?));
            return json.is_object().then(|| Map::from_iter(record.fields.iter().filter_map(member)).into());
        }
        (Type::Array(element) | Type::List(element), _) => {
            let items = elements(element, json)
                .iter()
                .filter_map(|item| nearest(element, bounds.for_element(element), item));
            return Some(items.take(bounds.max_len).collect());
        }
        (Type::Map(key_type, element), _) => {
            let entries = json[MAP].as_object()?;
            // A map of the keys puts them in order, so that the last ones are dropped.
            let keys = entries.keys().filter_map(|name| Some((key_type.parse_key(name)?, true.into())));
            let keys: gaggle_world::Map = keys.collect();
            let fitted = keys.iter().map(|(key, _)| key_type.key_text(key)).filter_map(|name| {
                let item = nearest(element, bounds.for_element(element), &entries[&name])?;
                Some((name, item))
            });
            return Some(map_of(fitted.take(bounds.max_len)));
        }
        (Type::Number(kind), _) => {
            let number = json
                .as_f64()
                .or_else(|| json.as_str()?.trim().parse().ok())
                .or(json.as_bool().map(f64::from))?;
            Value::Number(if kind.is_integer() { number.round() } else { number })
        }
        (Type::Text, Json::Number(_) | Json::Bool(_)) => json.to_string().as_str().into(),
        (Type::Bool, Json::Number(_)) => (json.as_f64() != Some(0.0)).into(),
        _ => convert(ty, json, &mut |_| EntityId(1)).ok()?,
    };
    let bounds = Bounds { clamp: true, ..bounds };
    let value = Field { bounds, ..Field::new("", ty.clone()) }.admit(value).ok()?;
    Some(write(ty, &value, &|_| entity_name(json).unwrap_or_default().into()))
}
