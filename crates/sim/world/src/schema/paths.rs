//! Follows a path through a field's type, and checks an edit before it is made.

use std::fmt::Write;

use super::{Bounds, Field, Type};
use crate::{Edit, Operation, Value};

impl Type {
    /// The type that one step of a path leads to.
    pub fn child(&self, step: &Value) -> Option<&Self> {
        match self {
            Self::Record(record) => Some(&record.fields.get(step.as_index()?)?.ty),
            Self::Array(element) | Self::List(element) | Self::Map(_, element) => Some(element),
            _ => None,
        }
    }

    /// Like [`Type::child`], with the bounds that apply there.
    pub(super) fn bounded_child(&self, bounds: &Bounds, step: &Value) -> Option<(&Self, Bounds)> {
        if let Self::Record(record) = self {
            return record.fields.get(step.as_index()?).map(|field| (&field.ty, field.bounds));
        }
        self.child(step).map(|element| (element, bounds.for_element(element)))
    }

    /// A path as a script writes it after the field's name, such as `.wolves.kills[2]`.
    pub fn describe_path(&self, path: &[Value]) -> String {
        let mut text = String::new();
        let mut ty = self;
        for step in path {
            let Some(child) = ty.child(step) else { break };
            _ = match (ty, step.as_index()) {
                (Self::Record(record), Some(index)) => write!(text, ".{}", record.fields[index].name),
                (Self::Map(key, _), _) => match key.key_text(step) {
                    name if matches!(step, Value::Number(_)) => write!(text, "[{name}]"),
                    name if is_name(&name) => write!(text, ".{name}"),
                    name => write!(text, "[{:?}]", &name[..name.floor_char_boundary(60)]),
                },
                (_, index) => write!(text, "[{}]", index.map_or(0, |index| index as u64 + 1)),
            };
            ty = child;
        }
        text
    }

    /// A map's key of this type, as files write it.
    pub fn key_text(&self, key: &Value) -> String {
        match (self, key) {
            (Self::Choice(choices), &Value::Choice(index)) if (index as usize) < choices.names().len() => {
                choices.name(index).into()
            }
            (_, Value::Text(text)) => text.to_string(),
            (_, Value::Number(number)) => number.to_string(),
            (_, other) => format!("{other:?}"),
        }
    }

    /// The inverse of [`Type::key_text`]. It accepts only one spelling of each key.
    pub fn parse_key(&self, text: &str) -> Option<Value> {
        let key = match self {
            Self::Choice(choices) => Value::Choice(choices.find(text)?),
            Self::Number(_) => {
                Value::Number(text.parse::<i64>().ok().filter(|number| number.to_string() == text)? as f64)
            }
            _ => text.into(),
        };
        self.admit_key(key).ok()
    }

    /// A key is never clamped, since that would merge two entries.
    pub(super) fn admit_key(&self, key: Value) -> Result<Value, String> {
        self.admit(&Bounds::default(), key).map_err(|why| format!("has a key that {why}"))
    }
}

fn is_name(text: &str) -> bool {
    text.len() <= 60
        && text.starts_with(|letter: char| !letter.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

impl Field {
    /// Checks an edit inside `current` as [`Field::admit`] checks a whole value. It returns the edits to make:
    /// none if nothing would change, and two if a full collection must drop its last element. The error is
    /// worded to be appended to the field's name.
    pub(crate) fn admit_edit(&self, current: &Value, edit: Edit) -> Result<[Option<Edit>; 2], String> {
        let Edit { mut path, operation } = edit;
        let refuse = |path: &[Value], why: &str| format!("{} {why}", self.ty.describe_path(path));
        let Some(last) = path.len().checked_sub(1) else {
            return Err(refuse(&[], "cannot be inserted or removed"));
        };
        let (mut ty, mut bounds, mut parent) = (&self.ty, self.bounds, current);
        for (depth, step) in path[..last].iter().enumerate() {
            let child = ty.bounded_child(&bounds, step).zip(parent.child(step));
            ((ty, bounds), parent) =
                child.ok_or_else(|| refuse(&path[..=depth], "is nil; assign it first"))?;
        }
        let Some(((child, child_bounds), len)) =
            ty.bounded_child(&bounds, &path[last]).zip(parent.child_count())
        else {
            return Err(refuse(&path[..last], &format!("is {}, which has no such part", ty.describe())));
        };
        if let Some(key) = ty.key().filter(|_| operation.value().is_some()) {
            path[last] = key.admit_key(path[last].clone()).map_err(|why| refuse(&path[..last], &why))?;
        }
        let admit = |value| child.admit(&child_bounds, value).map_err(|why| refuse(&path, &why));
        let step = &path[last];
        let index = step.as_index().unwrap_or(usize::MAX);
        let is_full = len >= bounds.max_len;
        // The step to the element that is dropped afterward, if the collection would be too long.
        let mut overflow = None;
        let operation = match (ty, parent, operation) {
            (Type::Record(_), _, Operation::Set(value)) => Operation::Set(admit(value)?),
            (Type::Record(_), ..) => return Err(refuse(&path, "cannot be inserted or removed")),
            (_, Value::Map(map), Operation::Remove) if map.get(step).is_none() => return Ok([None, None]),
            (_, Value::Map(_), Operation::Remove) => Operation::Remove,
            (_, Value::Map(map), Operation::Set(value) | Operation::Insert(value)) => {
                if is_full && let (index, None) = map.search(step) {
                    overflow = map.last_key().filter(|_| index < len).or(Some(step)).cloned();
                }
                Operation::Set(admit(value)?)
            }
            (.., Operation::Remove) if index < len => Operation::Remove,
            (.., Operation::Set(value)) if index < len => Operation::Set(admit(value)?),
            (.., Operation::Set(value) | Operation::Insert(value)) if index <= len => {
                overflow = is_full.then(|| Value::step(len));
                Operation::Insert(admit(value)?)
            }
            _ => return Err(refuse(&path, &format!("is past the end of a list of {len}"))),
        };
        if overflow.is_some() && !bounds.clamp {
            return Err(refuse(&path[..last], &ty.too_long(&bounds, len + 1)));
        }
        let drop_last = overflow
            .map(|step| Edit { path: [&path[..last], &[step]].concat(), operation: Operation::Remove });
        Ok([Some(Edit { path, operation }), drop_last])
    }
}
