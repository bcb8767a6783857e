//! One change inside a value. Scripts' writes, the undo log and deltas are all made of these.

use std::sync::Arc;

use super::map::Entry;
use crate::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// Each step is a map's key, or the index from 0 of a list's element or a record's field.
    pub path: Vec<Value>,
    pub operation: Operation,
}

/// In a map, `Set` and `Insert` both add or replace the entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    Set(Value),
    /// Moves a list's later elements up. The index may be the list's length.
    Insert(Value),
    Remove,
}

impl Operation {
    /// The value that it stores.
    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Set(value) | Self::Insert(value) => Some(value),
            Self::Remove => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an edit's path does not exist")]
pub struct BadPath;

impl Value {
    /// The step of a path that leads to this index.
    pub fn step(index: usize) -> Self {
        Self::Number(index as f64)
    }

    /// The inverse of [`Value::step`].
    #[inline]
    pub fn as_index(&self) -> Option<usize> {
        match *self {
            Self::Number(number) if f64::from(number as u32) == number => Some(number as usize),
            _ => None,
        }
    }

    /// The element, field or entry that one step of a path leads to.
    pub fn child(&self, step: &Self) -> Option<&Self> {
        match self {
            Self::Items(items) => items.get(step.as_index()?),
            Self::List(list) => list.get(step.as_index()?),
            Self::Map(map) => map.get(step),
            _ => None,
        }
    }

    /// How many elements, fields or entries it has, if it is a container.
    pub fn child_count(&self) -> Option<usize> {
        match self {
            Self::Items(items) => Some(items.len()),
            Self::List(list) => Some(list.len()),
            Self::Map(map) => Some(map.len()),
            _ => None,
        }
    }

    /// Makes an edit, and returns the edit that undoes it. It checks neither types nor bounds. After an error,
    /// the value is unchanged.
    pub fn apply(&mut self, edit: &Edit) -> Result<Edit, BadPath> {
        let operation = self.apply_at(&edit.path, &edit.operation)?;
        Ok(Edit { path: edit.path.clone(), operation })
    }

    /// Returns the operation that undoes this one.
    pub(crate) fn apply_at(&mut self, path: &[Self], operation: &Operation) -> Result<Operation, BadPath> {
        let Some((step, rest)) = path.split_first() else {
            let Operation::Set(value) = operation else { return Err(BadPath) };
            return Ok(Operation::Set(std::mem::replace(self, value.clone())));
        };
        let index_below = |limit: usize| step.as_index().filter(|&index| index < limit).ok_or(BadPath);
        match (self, operation, rest) {
            (Self::List(list), Operation::Insert(value), []) => {
                list.0.insert(index_below(list.len() + 1)?, value.clone());
                Ok(Operation::Remove)
            }
            (Self::List(list), Operation::Remove, []) => {
                Ok(Operation::Insert(list.0.remove(index_below(list.len())?)))
            }
            (Self::List(list), ..) => {
                list.0.update(index_below(list.len())?, |item| item.apply_at(rest, operation))
            }
            (Self::Items(items), Operation::Insert(value), []) => {
                let (before, after) = items.split_at(index_below(items.len() + 1)?);
                *items = before.iter().chain([value]).chain(after).cloned().collect();
                Ok(Operation::Remove)
            }
            (Self::Items(items), Operation::Remove, []) => {
                let index = index_below(items.len())?;
                let removed = items[index].clone();
                *items = items[..index].iter().chain(&items[index + 1..]).cloned().collect();
                Ok(Operation::Insert(removed))
            }
            (Self::Items(items), ..) => {
                let index = index_below(items.len())?;
                Arc::make_mut(items)[index].apply_at(rest, operation)
            }
            (Self::Map(map), ..) => {
                let (index, old) = map.search(step);
                match (old.is_some(), operation.value(), rest) {
                    (true, None, []) => Ok(Operation::Insert(map.0.remove(index).value)),
                    (true, Some(value), []) => Ok(Operation::Set(
                        map.0.update(index, |entry| std::mem::replace(&mut entry.value, value.clone())),
                    )),
                    (true, ..) => map.0.update(index, |entry| entry.value.apply_at(rest, operation)),
                    (false, Some(value), []) => {
                        map.0.insert(index, Entry::new(step.clone(), value.clone()));
                        Ok(Operation::Remove)
                    }
                    (false, ..) => Err(BadPath),
                }
            }
            _ => Err(BadPath),
        }
    }
}
