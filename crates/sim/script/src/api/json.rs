//! `json.encode` and `json.decode`.

use gaggle_world::{Fault, cost};
use serde_json::{Map, Value as Json};

use crate::native::Native;
use crate::vm::{Stack, ValueKind};

pub(super) const NATIVES: &[Native] = &[
    Native::function(c"json.encode", |stack| {
        stack.push_text(
            &encode(stack, 1).map_err(|fault| Fault::new(format!("json.encode: {}", fault.message)))?,
        );
        Ok(1)
    }),
    Native::function(c"json.decode", decode),
];

const MAX_DEPTH: usize = 64;
/// The most that one call reads or writes.
const MAX_BYTES: usize = 4 << 20;

/// An object's keys are sorted, so the text is the same everywhere.
pub(super) fn encode(stack: Stack, index: i32) -> Result<String, Fault> {
    Ok(Encoder { stack, bytes: 0 }.value(index, 0)?.to_string())
}

struct Encoder<'vm> {
    stack: Stack<'vm>,
    /// A lower bound of the text's length so far.
    bytes: usize,
}

impl Encoder<'_> {
    fn value(&mut self, index: i32, depth: usize) -> Result<Json, Fault> {
        let stack = self.stack;
        let bytes = 2 + if stack.kind(index) == ValueKind::String { stack.len(index) } else { 0 };
        self.bytes += bytes;
        stack.charge(2 * cost::FIELD as usize + bytes / cost::BYTES_PER_STEP)?;
        if self.bytes > MAX_BYTES {
            return Err(Fault::new(format!("the text would be over {} MiB", MAX_BYTES >> 20)));
        }
        Ok(match stack.kind(index) {
            ValueKind::Nil => Json::Null,
            ValueKind::Bool => stack.boolean(index).into(),
            ValueKind::Number => number(stack.number(index).unwrap_or_default())?,
            ValueKind::Vector => {
                let [x, y, _] = stack.vector(index).unwrap_or_default();
                vec![number(x.into())?, number(y.into())?].into()
            }
            ValueKind::String => stack
                .with_text(index, |text| Json::from(text))
                .ok_or_else(|| Fault::new("a string is not valid UTF-8"))?,
            ValueKind::Table if depth == MAX_DEPTH => {
                return Err(Fault::new(format!(
                    "tables are nested more than {MAX_DEPTH} deep; does one contain itself?"
                )));
            }
            ValueKind::Table => self.table(index, depth + 1)?,
            _ => return Err(Fault::new(format!("JSON cannot hold {}", stack.describe(index)))),
        })
    }

    /// A table whose keys are 1 to its length is an array, and so is an empty one.
    fn table(&mut self, table: i32, depth: usize) -> Result<Json, Fault> {
        let stack = self.stack;
        let mut elements = Vec::new();
        let mut members = Map::new();
        stack.each_pair(table, |key, value| {
            let json = self.value(value, depth)?;
            match self.value(key, MAX_DEPTH) {
                Ok(Json::String(key)) => _ = members.insert(key, json),
                Ok(Json::Number(key)) if key.is_i64() => {
                    elements.push((key.as_i64().unwrap_or_default(), json))
                }
                Err(fault) if stack.kind(key) == ValueKind::String => return Err(fault),
                _ => return Err(Fault::new("a key must be a string or a whole number")),
            }
            Ok(())
        })?;
        if members.is_empty() && elements.iter().all(|&(key, _)| (1..=elements.len() as i64).contains(&key)) {
            let mut array = vec![Json::Null; elements.len()];
            for (key, json) in elements {
                array[key as usize - 1] = json;
            }
            return Ok(array.into());
        }
        members.extend(elements.into_iter().map(|(key, json)| (key.to_string(), json)));
        members.sort_keys();
        Ok(members.into())
    }
}

fn number(number: f64) -> Result<Json, Fault> {
    const MAX_EXACT: f64 = (1_u64 << 53) as f64;
    match number {
        _ if !number.is_finite() => Err(Fault::new(format!("JSON cannot hold the number {number}"))),
        _ if number.fract() == 0.0 && number.abs() <= MAX_EXACT => Ok((number as i64).into()),
        _ => Ok(number.into()),
    }
}

/// Text that is not JSON is not the script's mistake, so it gives nil and a reason, and does not fail the call.
fn decode(stack: Stack) -> Result<i32, Fault> {
    let bytes = stack.bytes(1).ok_or_else(|| stack.argument_error(1, "the text", "a string"))?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let parsed = match bytes.len() {
        0..=MAX_BYTES => {
            stack.charge(bytes.len())?;
            serde_json::from_slice(bytes).map_err(|cause| format!("it is not JSON: {cause}"))
        }
        _ => Err(format!("it is over {} MiB", MAX_BYTES >> 20)),
    };
    match parsed {
        Ok(json) => {
            push_json(stack, &json);
            Ok(1)
        }
        Err(why) => {
            stack.push_nil();
            stack.push_text(&why);
            Ok(2)
        }
    }
}

/// The parser has limited the depth.
fn push_json(stack: Stack, json: &Json) {
    match json {
        Json::Null => stack.push_nil(),
        Json::Bool(flag) => stack.push_bool(*flag),
        Json::Number(number) => stack.push_number(number.as_f64().unwrap_or_default()),
        Json::String(text) => stack.push_text(text),
        Json::Array(elements) => stack.push_list(elements, |element| push_json(stack, element)),
        Json::Object(members) => {
            let table = stack.push_table(0, members.len());
            for (key, member) in members {
                push_json(stack, member);
                stack.set_field(table, key);
            }
        }
    }
}
