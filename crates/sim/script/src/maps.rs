//! Makes a map's frozen copy, and any clone of it, iterate in the order of its keys.

use std::convert::Infallible;
use std::sync::Arc;

use gaggle_world::{Choices, Fault, Type, cost};

use crate::native::Ref;
use crate::vm::{Stack, ValueKind};

/// The metatable of the maps with one order of keys.
pub(crate) struct MapOrder {
    /// The choices that the keys are, unless they are plain strings or numbers.
    choices: Option<Arc<Choices>>,
    metatable: Ref,
    identity: usize,
}

#[derive(PartialEq, PartialOrd)]
enum SortKey {
    Number(f64),
    Text(Vec<u8>),
    /// Only a clone can have such a key.
    Other,
}

pub(crate) fn push_metatable(stack: Stack, key: &Type) {
    let choices = if let Type::Choice(choices) = key { Some(choices) } else { None };
    let orders = &stack.host().map_orders;
    let is_same = |order: &&MapOrder| order.choices.as_ref().map(Arc::as_ptr) == choices.map(Arc::as_ptr);
    if let Some(order) = orders.borrow().iter().find(is_same) {
        return stack.push_ref(order.metatable);
    }
    // It has no `__metatable`, which would make `table.clone` fail.
    let metatable = stack.push_table(0, 2);
    stack.push_native(c"__iter", iterate);
    stack.set_field(metatable, "__iter");
    stack.push_native(c"__len", count);
    stack.set_field(metatable, "__len");
    stack.freeze(metatable);
    stack.push_copy(metatable);
    let order = MapOrder {
        choices: choices.cloned(),
        identity: stack.identity(metatable),
        metatable: stack.pop_ref(),
    };
    orders.borrow_mut().push(order);
}

/// Replaces `pairs`, which ignores `__iter`.
pub(crate) fn install_pairs(stack: Stack, globals: i32) {
    stack.push_field(globals, "next");
    stack.push_closure(c"pairs", 1, |stack| {
        require_table(stack, "pairs")?;
        if order_of(stack).is_some() {
            return iterate(stack);
        }
        stack.push_copy(stack.captured(0));
        stack.push_copy(1);
        stack.push_nil();
        Ok(3)
    });
    stack.set_field(globals, "pairs");
}

fn require_table(stack: Stack, function: &str) -> Result<(), Fault> {
    if stack.kind(1) == ValueKind::Table {
        return Ok(());
    }
    let found = stack.describe(1);
    let found = found.rsplit(' ').next().unwrap_or_default();
    Err(Fault::new(format!("invalid argument #1 to '{function}' (table expected, got {found})")))
}

/// The index of the first argument's order, if it is a map.
fn order_of(stack: Stack) -> Option<usize> {
    let identity = stack.identity(stack.push_metatable(1)?);
    stack.pop();
    stack.host().map_orders.borrow().iter().position(|order| order.identity == identity)
}

fn count(stack: Stack) -> Result<i32, Fault> {
    require_table(stack, "__len")?;
    let mut count = 0;
    let Ok(()) = stack.each_pair(1, |_, _| {
        count += 1;
        Ok::<_, Infallible>(())
    });
    stack.charge(count)?;
    stack.push_number(count as f64);
    Ok(1)
}

/// Sorts the keys that the table has now, and returns a function that goes through them.
fn iterate(stack: Stack) -> Result<i32, Fault> {
    require_table(stack, "__iter")?;
    let choices = order_of(stack).and_then(|order| stack.host().map_orders.borrow()[order].choices.clone());
    let unsorted = stack.push_table(0, 0);
    let mut order = Vec::new();
    stack.each_pair(1, |key, _| {
        let bytes = stack.with_bytes(key, <[u8]>::len).unwrap_or_default();
        stack.charge((order.len() + 2).ilog2() as usize * (1 + bytes / cost::BYTES_PER_STEP))?;
        let choice = choices.as_ref().and_then(|choices| stack.with_text(key, |name| choices.find(name))?);
        let number = stack.number(key).or(choice.map(f64::from)).map(SortKey::Number);
        let sort_key = number.or_else(|| stack.with_bytes(key, <[u8]>::to_vec).map(SortKey::Text));
        order.push((sort_key.unwrap_or(SortKey::Other), order.len() + 1));
        stack.push_copy(key);
        stack.set_element(unsorted, order.len());
        Ok::<_, Fault>(())
    })?;
    order.sort_by(|a, b| a.partial_cmp(b).expect("a table's key is never NaN"));

    stack.push_copy(1);
    // The keys are in reverse, so that the next one is always the last.
    let keys = stack.push_table(order.len(), 0);
    for ((_, from), to) in order.iter().rev().zip(1..) {
        stack.push_element(unsorted, *from);
        stack.set_element(keys, to);
    }
    stack.push_closure(c"next", 2, next_entry);
    Ok(1)
}

/// Skips the keys that have been removed since the loop began.
fn next_entry(stack: Stack) -> Result<i32, Fault> {
    let keys = stack.captured(1);
    for position in (1..=stack.len(keys)).rev() {
        let key = stack.push_element(keys, position);
        stack.push_nil();
        stack.set_element(keys, position);
        stack.push_copy(key);
        if stack.kind(stack.push_at_key(stack.captured(0))) != ValueKind::Nil {
            return Ok(2);
        }
        stack.truncate(key - 1);
    }
    stack.push_nil();
    Ok(1)
}
