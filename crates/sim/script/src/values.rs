//! Converts field values between Luau and the world.

use gaggle_catalog::Catalog;
use gaggle_world::{
    ChoiceKind, Choices, Color, Constant, Fault, Record, Type, TypedValue, Value, cost, did_you_mean, limits,
};
use glam::Vec2;

use crate::handle::{Handle, WorldId};
use crate::maps;
use crate::vm::{Stack, ValueKind};

/// Lists, maps and records are pushed as frozen copies.
#[inline]
pub(crate) fn push_value(stack: Stack, world_id: WorldId, ty: &Type, value: &Value) {
    match (ty, value) {
        (_, Value::Bool(flag)) => stack.push_bool(*flag),
        (_, Value::Number(number)) => stack.push_number(*number),
        (_, Value::Vec2(vector)) => stack.push_vector([vector.x, vector.y, 0.0]),
        (_, Value::Entity(id)) => world_id.push_entity(stack, *id),
        _ => push_allocated(stack, world_id, ty, value),
    }
}

fn push_allocated(stack: Stack, world_id: WorldId, ty: &Type, value: &Value) {
    match ty.view(value) {
        TypedValue::Bool(_) | TypedValue::Number(..) | TypedValue::Vec2(_) | TypedValue::Entity(_) => {
            unreachable!("`push_value` pushes these itself")
        }
        TypedValue::Color(color) => stack.push_text(&color.to_string()),
        TypedValue::Text(text) => stack.push_text(text),
        TypedValue::Choice(choices, index) => stack.push_text(choices.name(index)),
        TypedValue::Record(record, items) => {
            let table = push_fields(stack, world_id, record, items);
            stack.push_ref(stack.host().records.get());
            stack.set_metatable(table);
            stack.freeze(table);
        }
        TypedValue::List(element, items) => {
            let table = stack.push_table(items.len(), 0);
            for (item, position) in items.iter().zip(1..) {
                push_value(stack, world_id, element, item);
                stack.set_element(table, position);
            }
            stack.freeze(table);
        }
        TypedValue::Map(key_type, element, map) => {
            let table = stack.push_table(0, map.len());
            for (key, item) in map.iter() {
                push_value(stack, world_id, key_type, key);
                push_value(stack, world_id, element, item);
                stack.set_at_key(table);
            }
            maps::push_metatable(stack, key_type);
            stack.set_metatable(table);
            stack.freeze(table);
        }
    }
}

pub(crate) fn push_record(stack: Stack, world_id: WorldId, record: &Record, values: &[Value]) {
    stack.freeze(push_fields(stack, world_id, record, values));
}

fn push_fields(stack: Stack, world_id: WorldId, record: &Record, values: &[Value]) -> i32 {
    let table = stack.push_table(0, values.len());
    for (field, value) in record.fields.iter().zip(values) {
        push_value(stack, world_id, &field.ty, value);
        stack.set_field(table, &field.name);
    }
    table
}

/// Each read of a record makes a new table, so records get an `__eq` that compares their fields. `table.find`
/// uses it too.
pub(crate) fn install_records(stack: Stack) {
    let metatable = stack.push_table(0, 1);
    stack.push_native(c"__eq", |stack| {
        // `table.find` compares a whole list in one step, so each comparison is charged here.
        stack.charge(cost::FIELD as usize)?;
        let are_equal = are_equal(stack, 1, 2, 0)?;
        stack.push_bool(are_equal);
        Ok(1)
    });
    stack.set_field(metatable, "__eq");
    stack.freeze(metatable);
    stack.host().records.set(stack.pop_ref());
}

/// Compares tables by their contents. A clone may contain itself, so it goes no deeper than a field can nest.
fn are_equal(stack: Stack, a: i32, b: i32, depth: usize) -> Result<bool, Fault> {
    if stack.are_same(a, b) {
        return Ok(true);
    }
    if stack.kind(a) != ValueKind::Table || stack.kind(b) != ValueKind::Table || depth >= limits::NESTING {
        return Ok(false);
    }
    let base = stack.top();
    // The error is `None` at the first difference.
    let compare = |own, other, compares_values: bool| {
        stack.each_pair(own, |key, value| {
            stack.charge(usize::from(depth > 0))?;
            stack.push_copy(key);
            let found = stack.push_at_key(other);
            let is_same = if compares_values {
                are_equal(stack, value, found, depth + 1)?
            } else {
                stack.kind(found) != ValueKind::Nil
            };
            if is_same { Ok(()) } else { Err(None::<Fault>) }
        })
    };
    let outcome = compare(a, b, true).and_then(|()| compare(b, a, false));
    stack.truncate(base);
    outcome.map_or_else(|fault| fault.map_or(Ok(false), Err), |()| Ok(true))
}

pub(crate) fn push_constant(stack: Stack, constant: &Constant) {
    match constant {
        Constant::Bool(flag) => stack.push_bool(*flag),
        Constant::Number(number) => stack.push_number(*number),
        Constant::Text(text) => stack.push_text(text),
        Constant::List(items) => {
            let table = stack.push_table(items.len(), 0);
            for (item, position) in items.iter().zip(1..) {
                push_constant(stack, item);
                stack.set_element(table, position);
            }
            stack.freeze(table);
        }
        Constant::Table(entries) => push_constants(stack, entries),
    }
}

pub(crate) fn push_constants(stack: Stack, entries: &[(String, Constant)]) {
    let table = stack.push_table(0, entries.len());
    for (key, value) in entries {
        push_constant(stack, value);
        stack.set_field(table, key);
    }
    stack.freeze(table);
}

/// Reads a value of the given type. The world checks its bounds later. An error is written to follow the field's
/// name: "must be a number, not a string".
#[inline]
pub(crate) fn read_value(stack: Stack, index: i32, ty: &Type) -> Result<Value, String> {
    let value = match ty {
        Type::Bool => stack.boolean(index).map(Value::Bool),
        Type::Number(_) => stack.number(index).map(Value::Number),
        Type::Vec2 => stack.vector(index).map(|[x, y, _]| Value::Vec2(Vec2::new(x, y))),
        Type::Entity if stack.kind(index) == ValueKind::Nil => Some(Value::Entity(None)),
        Type::Entity => Handle::entity_at(stack, index).map(|handle| handle.id.into()),
        Type::Text | Type::Color | Type::Choice(_) if stack.kind(index) == ValueKind::String => {
            Some(read_text(stack, index, ty)?)
        }
        Type::Record(record) if stack.kind(index) == ValueKind::Table => {
            let values =
                read_record(stack, index, record).map_err(|why| format!("is no valid record: {why}"))?;
            Some(Value::Items(values.into()))
        }
        Type::Array(element) | Type::List(element) if stack.kind(index) == ValueKind::Table => {
            let max_len = if let Type::List(_) = ty { limits::MAX_COLLECTION_LEN } else { limits::MAX_LEN };
            Some(ty.list_of(read_list(stack, index, element, max_len)?))
        }
        Type::Map(key, element) if stack.kind(index) == ValueKind::Table => {
            Some(read_map(stack, index, key, element)?)
        }
        Type::Text
        | Type::Color
        | Type::Choice(_)
        | Type::Record(_)
        | Type::Array(_)
        | Type::List(_)
        | Type::Map(..) => None,
    };
    value.ok_or_else(|| format!("must be {}, not {}", ty.describe(), stack.describe(index)))
}

fn read_text(stack: Stack, index: i32, ty: &Type) -> Result<Value, String> {
    let not_utf8 = "must be valid UTF-8; was it cut in the middle of a letter?";
    let shown = || {
        let shorten = |text: &str| text[..text.floor_char_boundary(60)].to_owned();
        stack.with_text(index, shorten).unwrap_or_default()
    };
    match ty {
        Type::Color => {
            let color = stack.with_text(index, Color::parse).ok_or(not_utf8)?;
            color.map(Value::Color).ok_or_else(|| format!("must be {}, not \"{}\"", ty.describe(), shown()))
        }
        Type::Choice(choices) => match stack.with_text(index, |text| choices.find(text)).ok_or(not_utf8)? {
            Some(asset) if choices.kind == ChoiceKind::Asset => {
                for problem in stack.host().schema.catalog().take_problems(asset) {
                    tracing::warn!("{}: `assets/{}` {problem}", stack.caller_place(), shown());
                }
                Ok(Value::Choice(asset))
            }
            Some(choice) => Ok(Value::Choice(choice)),
            None if choices.kind == ChoiceKind::Asset => missing_asset(stack, &shown(), choices),
            None => {
                let advice = did_you_mean(stack.text(index).unwrap_or_default(), choices.names());
                Err(format!("cannot be \"{}\"{advice}", shown()))
            }
        },
        _ => {
            stack.charge(stack.len(index) / cost::BYTES_PER_STEP).map_err(|fault| fault.message)?;
            Ok(stack.with_text(index, |text| Value::from(text)).ok_or(not_utf8)?)
        }
    }
}

/// A missing asset is logged, and does not stop the game.
fn missing_asset(stack: Stack, name: &str, assets: &Choices) -> Result<Value, String> {
    if name.starts_with(['/', '\\']) || name.split(['/', '\\']).any(|part| part == "..") {
        return Err(format!("cannot be \"{name}\": an asset's path stays below assets/"));
    }
    warn_of_missing(stack, name, || format!("there is no asset `{name}`{}", assets.asset_advice(name)));
    Ok(Value::Choice(Catalog::MISSING))
}

/// Logs a warning, once for each name.
pub(crate) fn warn_of_missing(stack: Stack, name: &str, message: impl FnOnce() -> String) {
    const MAX_LOGGED: usize = 100;
    let mut logged = stack.host().missing_assets.borrow_mut();
    if logged.len() < MAX_LOGGED && logged.insert(name.to_owned()) {
        tracing::warn!("{}: {}", stack.caller_place(), message());
    }
}

/// Fields that are left out take their defaults.
pub(crate) fn read_record(stack: Stack, table: i32, record: &Record) -> Result<Vec<Value>, String> {
    let mut values: Vec<Value> = record.defaults();
    // A default list or map costs the script nothing to give, and must still be checked.
    let collections = values.iter().filter(|value| matches!(value, Value::List(_) | Value::Map(_)));
    stack
        .charge(collections.map(Value::weight).sum::<usize>() / cost::BYTES_PER_STEP)
        .map_err(|fault| fault.message)?;
    stack.each_pair(table, |key, value| {
        let found = stack.with_text(key, |name| record.find_field(name));
        let found = found.ok_or_else(|| format!("{} takes its fields by name", record.name))?;
        let index = usize::from(found.map_err(|fault| fault.message)?);
        let field = &record.fields[index];
        let read = read_value(stack, value, &field.ty);
        values[index] = read.map_err(|why| format!("{}.{} {why}", record.name, field.name))?;
        Ok::<_, String>(())
    })?;
    Ok(values)
}

fn read_list(stack: Stack, table: i32, element: &Type, max_len: usize) -> Result<Vec<Value>, String> {
    let len = stack.len(table);
    let mut pairs = 0;
    if len > max_len {
        return Err(format!("holds at most {max_len} elements, not {len}"));
    }
    stack.charge(len).map_err(|fault| fault.message)?;
    let ragged = || "must be a list from 1, with no gaps and no named keys".to_owned();
    stack.each_pair(table, |key, _| {
        pairs += 1;
        stack
            .number(key)
            .filter(|&at| at >= 1.0 && at <= len as f64 && pairs <= len)
            .map(drop)
            .ok_or_else(ragged)
    })?;
    // The elements may all be one long string, of which each becomes a copy.
    let mut weight = 0;
    let items = (1..=len).map(|position| {
        let index = stack.push_element(table, position);
        let item = if stack.kind(index) == ValueKind::Nil {
            Err(ragged())
        } else {
            read_value(stack, index, element)
        };
        stack.truncate(index - 1);
        add_weight(&mut weight, item.as_ref().map_or(0, Value::weight))?;
        item.map_err(|why| format!("element {position} {why}"))
    });
    items.collect()
}

fn read_map(stack: Stack, table: i32, key_type: &Type, element: &Type) -> Result<Value, String> {
    let mut entries = Vec::new();
    let mut weight = 0;
    stack.each_pair(table, |key, value| {
        // The entries are sorted afterward.
        stack.charge((entries.len() + 2).ilog2() as usize).map_err(|fault| fault.message)?;
        let key = read_value(stack, key, key_type).map_err(|why| format!("has a key that {why}"))?;
        let value = read_value(stack, value, element)
            .map_err(|why| format!("entry `{:.60}` {why}", key_type.key_text(&key)))?;
        add_weight(&mut weight, key.weight() + value.weight())?;
        entries.push((key, value));
        Ok::<_, String>(())
    })?;
    Ok(Value::Map(entries.into_iter().collect()))
}

fn add_weight(total: &mut usize, weight: usize) -> Result<(), String> {
    *total += weight;
    if *total > limits::VALUE_BYTES {
        return Err(format!("holds at most {} MiB", limits::VALUE_BYTES >> 20));
    }
    Ok(())
}
