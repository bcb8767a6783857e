//! Finds and checks what differs between two values of one type.

use super::{Bounds, Field, Type};
use crate::value::VALUE_BYTES;
use crate::{Edit, Operation, Value};

/// A step, with the old and the new value that it leads to.
type Change<'a> = (Value, Option<&'a Value>, Option<&'a Value>);

/// The changes among the children of two lists, two maps or two records.
fn changes<'a>(ty: &Type, old: &'a Value, new: &'a Value) -> Option<Vec<Change<'a>>> {
    let mut changes = Vec::new();
    match (ty, old, new) {
        (Type::List(_), Value::List(old), Value::List(new)) => {
            old.each_change(new, |index, old, new| changes.push((Value::step(index), old, new)));
        }
        (Type::Map(..), Value::Map(old), Value::Map(new)) => {
            old.each_change(new, |key, old, new| changes.push((key.clone(), old, new)));
        }
        (Type::Record(_), Value::Items(old), Value::Items(new)) if old.len() == new.len() => {
            let pairs = old.iter().zip(new.iter()).enumerate().filter(|(_, (old, new))| old != new);
            changes.extend(pairs.map(|(index, (old, new))| (Value::step(index), Some(old), Some(new))));
        }
        _ => return None,
    }
    Some(changes)
}

impl Type {
    /// The edits that turn one value of this type into another, when they are applied in order.
    pub fn diff(&self, old: &Value, new: &Value) -> Vec<Edit> {
        let mut edits = Vec::new();
        self.diff_at(&mut Vec::new(), old, new, &mut edits);
        edits
    }

    fn diff_at(&self, path: &mut Vec<Value>, old: &Value, new: &Value, edits: &mut Vec<Edit>) {
        // When little is left of a collection, it is shorter to say what is.
        let changes = changes(self, old, new).filter(|changes| changes.len() * VALUE_BYTES <= new.weight());
        let Some(changes) = changes else {
            if old != new {
                edits.push(Edit { path: path.clone(), operation: Operation::Set(new.clone()) });
            }
            return;
        };
        for (step, old, new) in changes {
            let child = self.child(&step).expect("the values are of this type");
            path.push(step);
            match (old, new) {
                (Some(old), Some(new)) => child.diff_at(path, old, new, edits),
                (None, Some(new)) => {
                    edits.push(Edit { path: path.clone(), operation: Operation::Insert(new.clone()) })
                }
                (_, None) => edits.push(Edit { path: path.clone(), operation: Operation::Remove }),
            }
            path.pop();
        }
    }

    /// Whether the value could be stored as it is.
    pub(super) fn holds(&self, bounds: &Bounds, value: &Value) -> bool {
        match (self, value) {
            (Self::Record(record), Value::Items(items)) => {
                items.len() == record.fields.len()
                    && record.fields.iter().zip(items.iter()).all(|(field, item)| field.holds(item))
            }
            (Self::List(element), Value::List(list)) => {
                let inner = bounds.for_element(element);
                list.len() <= bounds.max_len && list.iter().all(|item| element.holds(&inner, item))
            }
            (Self::Map(key_type, element), Value::Map(map)) => {
                let inner = bounds.for_element(element);
                map.len() <= bounds.max_len
                    && map.iter().all(|(key, item)| {
                        key_type.holds(&Bounds::default(), key) && element.holds(&inner, item)
                    })
            }
            _ => self.admit(bounds, value.clone()).is_ok_and(|admitted| admitted == *value),
        }
    }

    fn holds_after(&self, bounds: &Bounds, known_good: &Value, new: &Value) -> bool {
        let Some(changes) = changes(self, known_good, new) else { return self.holds(bounds, new) };
        let fits = matches!(self, Self::Record(_)) || new.child_count() <= Some(bounds.max_len);
        fits && changes.into_iter().all(|(step, old, new)| {
            let Some(new) = new else { return true };
            let Some((child, bounds)) = self.bounded_child(bounds, &step) else { return false };
            let is_key_good = self.key().is_none_or(|key| key.holds(&Bounds::default(), &step));
            is_key_good
                && old.map_or_else(|| child.holds(&bounds, new), |old| child.holds_after(&bounds, old, new))
        })
    }
}

impl Field {
    /// Like [`Field::holds`], but checks only what differs from a value that the field is known to hold.
    pub fn holds_after(&self, known_good: &Value, new: &Value) -> bool {
        self.ty.holds_after(&self.bounds, known_good, new)
    }
}
