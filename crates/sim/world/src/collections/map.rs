//! The value of a `map<K, V>`.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use super::tree::{Content, Item, Tree};
use crate::Value;
use crate::value::VALUE_BYTES;

/// Sixteen bytes that sort as their key does, so that a search seldom reads a string. The last byte is a
/// string's length or one of the constants below.
type Prefix = [u64; 2];

/// The only kind of key that its prefix does not identify.
const LONG_TEXT: u8 = 16;
const NUMBER: u8 = 17;
const OTHER: u8 = 18;

fn prefix_of(key: &Value) -> Prefix {
    match key {
        Value::Text(text) => {
            let mut bytes = [0; 16];
            let len = text.len().min(15);
            bytes[..len].copy_from_slice(&text.as_bytes()[..len]);
            bytes[15] = text.len().min(LONG_TEXT.into()) as u8;
            let bits = u128::from_be_bytes(bytes);
            [(bits >> 64) as u64, bits as u64]
        }
        Value::Number(number) => {
            // Adding zero turns a negative zero into the positive one.
            let bits = (number + 0.0).to_bits();
            [if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }, NUMBER.into()]
        }
        other => [other.cell().unwrap_or_default(), OTHER.into()],
    }
}

#[inline(always)]
fn bits([high, low]: Prefix) -> u128 {
    (high as u128) << 64 | low as u128
}

/// How many of the sorted items have a key that is at most this one.
#[inline(always)]
fn rank<T>(items: &[T], key_of: impl Fn(&T) -> &Key, prefix: Prefix, key: &Value) -> usize {
    // Counting takes no branches and loads the items in parallel, which beats a binary search in a large map.
    let mut count = 0;
    for item in items {
        count += usize::from(bits(key_of(item).prefix) <= bits(prefix));
    }
    if prefix[1] as u8 != LONG_TEXT {
        return count;
    }
    items[..count].partition_point(|item| key_of(item).order(prefix, key).is_le())
}

#[derive(Clone)]
pub(super) struct Key {
    prefix: Prefix,
    value: Value,
}

impl Key {
    #[inline]
    fn order(&self, prefix: Prefix, key: &Value) -> Ordering {
        match (bits(self.prefix).cmp(&bits(prefix)), &self.value, key) {
            (Ordering::Equal, Value::Text(own), Value::Text(other)) if prefix[1] as u8 == LONG_TEXT => {
                own.cmp(other)
            }
            (order, ..) => order,
        }
    }

    #[inline]
    fn compare(&self, other: &Self) -> Ordering {
        self.order(other.prefix, &other.value)
    }
}

#[derive(Clone)]
pub(super) struct Entry {
    key: Key,
    pub value: Value,
}

impl Entry {
    pub fn new(key: Value, value: Value) -> Self {
        Self { key: Key { prefix: prefix_of(&key), value: key }, value }
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.key.compare(&other.key).is_eq() && self.value == other.value
    }
}

impl Item for Entry {
    type Key = Key;

    const PER_LEAF: usize = 16;

    fn key(&self) -> Key {
        self.key.clone()
    }

    fn weight(&self) -> usize {
        Map::ENTRY_BYTES + self.key.value.weight() + self.value.weight()
    }
}

/// Entries in the order of their keys: strings by their bytes, numbers by size, and choices as declared.
#[derive(Clone, PartialEq)]
pub struct Map(pub(super) Tree<Entry>);

impl Map {
    pub(crate) const ENTRY_BYTES: usize = size_of::<Prefix>() + 2 * VALUE_BYTES;

    pub fn len(&self) -> usize {
        self.0.0.len
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, key: &Value) -> Option<&Value> {
        self.search(key).1
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Value, &Value)> {
        self.0.0.iter_from(0).map(|entry| (&entry.key.value, &entry.value))
    }

    pub(crate) fn last_key(&self) -> Option<&Value> {
        Some(&self.0.get(self.len().checked_sub(1)?)?.key.value)
    }

    pub(crate) fn weight(&self) -> usize {
        self.0.0.weight
    }

    /// See [`crate::List::each_chunk`].
    pub fn each_chunk(&self, max_weight: usize, mut visit: impl FnMut(Self)) {
        self.0.each_chunk(max_weight, &mut |chunk| visit(Self(chunk)));
    }

    /// See [`crate::List::identity`].
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0.0).addr()
    }

    /// See [`crate::List::is_shared`].
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0.0) > 1
    }

    /// The index that the key has or would have, and its value.
    pub(crate) fn search(&self, key: &Value) -> (usize, Option<&Value>) {
        let prefix = prefix_of(key);
        let mut node = &*self.0.0;
        let mut index = 0;
        loop {
            match &node.content {
                Content::Branch(children) => {
                    let at = rank(&children[1..], |child| &child.first, prefix, key);
                    for child in &children[..at] {
                        index += child.len;
                    }
                    node = &children[at].node;
                }
                Content::Leaf(entries) => {
                    let end = rank(entries, |entry| &entry.key, prefix, key);
                    return match entries[..end].last() {
                        Some(entry) if entry.key.order(prefix, key).is_eq() => {
                            (index + end - 1, Some(&entry.value))
                        }
                        _ => (index + end, None),
                    };
                }
            }
        }
    }

    /// Visits each key whose entry differs in `new`, with its old and its new value.
    pub(crate) fn each_change<'a>(
        &'a self,
        new: &'a Self,
        mut visit: impl FnMut(&'a Value, Option<&'a Value>, Option<&'a Value>),
    ) {
        self.0.each_unshared(&new.0, &mut |_, mut old, mut new| {
            loop {
                let order = match (old.first(), new.first()) {
                    (Some(old), Some(new)) => old.key.compare(&new.key),
                    (Some(_), None) => Ordering::Less,
                    (None, Some(_)) => Ordering::Greater,
                    (None, None) => return,
                };
                let before = if order.is_le() { old.split_off_first().copied() } else { None };
                let after = if order.is_ge() { new.split_off_first().copied() } else { None };
                let values = [before, after].map(|entry| entry.map(|entry| &entry.value));
                if let Some(entry) = after.or(before).filter(|_| values[0] != values[1]) {
                    visit(&entry.key.value, values[0], values[1]);
                }
            }
        });
    }
}

impl Default for Map {
    fn default() -> Self {
        Self(Tree::new(Vec::new()))
    }
}

/// Of two entries with one key, the first is kept.
impl FromIterator<(Value, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Value, Value)>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries.into_iter().map(|(key, value)| Entry::new(key, value)));
        entries.sort_by(|a, b| a.key.compare(&b.key));
        entries.dedup_by(|a, b| a.key.compare(&b.key).is_eq());
        Self(Tree::new(entries))
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
