//! The value of a `list<T>`.

use std::fmt;
use std::sync::Arc;

use super::tree::{Item, Iter, Tree};
use crate::Value;
use crate::value::VALUE_BYTES;

/// How far a comparison looks ahead for the place where two lists agree again.
const LOOKAHEAD: usize = 32;
/// How many elements must agree there, so that a repeated element does not mislead it.
const AGREEING: usize = 4;

impl Item for Value {
    type Key = ();

    const PER_LEAF: usize = 32;

    fn key(&self) {}

    fn weight(&self) -> usize {
        VALUE_BYTES + Value::weight(self)
    }
}

#[derive(Clone, PartialEq)]
pub struct List(pub(super) Tree<Value>);

impl List {
    pub fn len(&self) -> usize {
        self.0.0.len
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, index: usize) -> Option<&Value> {
        self.0.get(index)
    }

    pub fn iter(&self) -> Iter<'_, Value> {
        self.0.0.iter_from(0)
    }

    pub(crate) fn weight(&self) -> usize {
        self.0.0.weight
    }

    /// Visits consecutive pieces of a few hundred elements, or fewer where those weigh more than `max_weight`.
    /// An edit leaves the [`List::identity`] of the other pieces unchanged.
    pub fn each_chunk(&self, max_weight: usize, mut visit: impl FnMut(Self)) {
        self.0.each_chunk(max_weight, &mut |chunk| visit(Self(chunk)));
    }

    /// A number that only copies of this list have, for as long as one of them exists.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0.0).addr()
    }

    /// Whether a copy of it exists, by itself or as a piece of a longer list.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0.0) > 1
    }

    /// Visits the changes that turn this list into `new`, each as an index with the old and the new element.
    /// An index assumes that the earlier changes have been made.
    pub(crate) fn each_change<'a>(
        &'a self,
        new: &'a Self,
        mut visit: impl FnMut(usize, Option<&'a Value>, Option<&'a Value>),
    ) {
        self.0.each_unshared(&new.0, &mut |mut index, mut old, mut new| {
            let prefix = agreeing(old, new);
            let suffix = old[prefix..].iter().rev().zip(new[prefix..].iter().rev());
            let suffix = suffix.take_while(|(old, new)| old == new).count();
            old = &old[prefix..old.len() - suffix];
            new = &new[prefix..new.len() - suffix];
            index += prefix;
            while !old.is_empty() || !new.is_empty() {
                let (removed, added) = resync(old, new);
                for at in 0..removed.max(added) {
                    let (old, new) = (old[..removed].get(at).copied(), new[..added].get(at).copied());
                    if old != new {
                        visit(index, old, new);
                    }
                    index += usize::from(new.is_some());
                }
                let same = agreeing(&old[removed..], &new[added..]);
                old = &old[removed + same..];
                new = &new[added + same..];
                index += same;
            }
        });
    }
}

fn agreeing(old: &[&Value], new: &[&Value]) -> usize {
    old.iter().zip(new).take_while(|(old, new)| old == new).count()
}

/// How many old and new elements come before the two agree again.
fn resync(old: &[&Value], new: &[&Value]) -> (usize, usize) {
    let agree_after = |&(removed, added): &(usize, usize)| {
        removed < old.len()
            && added < new.len()
            && old[removed..].iter().zip(&new[added..]).take(AGREEING).all(|(old, new)| old == new)
    };
    let mut skips = (1..=LOOKAHEAD).flat_map(|count| [(count, count), (count, 0), (0, count)]);
    skips.find(agree_after).unwrap_or((old.len().min(LOOKAHEAD), new.len().min(LOOKAHEAD)))
}

impl Default for List {
    fn default() -> Self {
        Self(Tree::new(Vec::new()))
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(elements: I) -> Self {
        Self(Tree::new(Vec::from_iter(elements)))
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// The elements of a game's list or of a built-in one.
#[derive(Clone, Copy)]
pub enum Elements<'a> {
    Flat(&'a [Value]),
    Tree(&'a List),
}

impl<'a> Elements<'a> {
    #[inline]
    pub fn iter(self) -> Iter<'a, Value> {
        match self {
            Self::Flat(items) => Iter::of_slice(items),
            Self::Tree(list) => list.iter(),
        }
    }

    pub fn len(self) -> usize {
        self.iter().len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }
}
