//! Tells which of an edited scene's entities are the ones that it had before, for reloads and saves alike.

use std::collections::VecDeque;
use std::hash::Hash;

use glam::Vec2;
use rustc_hash::FxHashMap;

use crate::builtin::{POSITION, TILEMAP_NAME};
use crate::{Scene, Schema, Value};

/// Pairs of entities among which the nearest are still looked for.
const MOST_COMPARED: usize = 250_000;

/// What a scene's file says of a placement, beside its values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    /// The author's, or the map editor's. Empty if there is none.
    pub key: String,
    /// Of all that is written but its `Transform`.
    pub digest: u32,
}

/// What a placement is known by.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mark {
    pub label: Label,
    pub class: String,
    /// The name of a map's layer.
    pub layer: Option<String>,
    pub position: Vec2,
}

impl Scene {
    pub fn marks(&self, schema: &Schema) -> Vec<Mark> {
        let marks = self.entities.iter().enumerate().map(|(at, placement)| Mark {
            label: self.labels.get(at).cloned().unwrap_or_default(),
            class: schema.class(placement.class).name.clone(),
            layer: if let Some(Value::Text(name)) = placement.value(TILEMAP_NAME) {
                Some(name.to_string())
            } else {
                None
            },
            position: if let Some(&Value::Vec2(position)) = placement.value(POSITION) {
                position
            } else {
                Vec2::ZERO
            },
        });
        marks.collect()
    }
}

/// For each new mark, the place of its old one. A key decides. Of those that had none, the unchanged are paired first, then those
/// that stayed, then those that only moved, and last the rest of each class. An old one that `must_be_unchanged` gets only the first chance.
pub fn pair_marks(
    old: &[Mark],
    new: &[Mark],
    must_be_unchanged: impl Fn(usize) -> bool,
) -> Vec<Option<usize>> {
    let mut pairing = Pairing { old, new, pairs: vec![None; new.len()], is_taken: vec![false; old.len()] };
    pairing.by(|it| Some(&*it.label.key).filter(|key| !key.is_empty()));
    old.iter().zip(&mut pairing.is_taken).for_each(|(it, is_taken)| *is_taken |= !it.label.key.is_empty());

    let likeness = |place: bool, digest: bool| {
        move |it: &Mark| {
            let spot = it.position.to_array().map(f32::to_bits);
            let place = place.then(|| (it.layer.clone(), it.layer.is_none().then_some(spot)));
            Some((it.class.clone(), it.layer.is_some(), place, digest.then_some(it.label.digest)))
        }
    };
    pairing.by(likeness(true, true));
    pairing.is_taken.iter_mut().enumerate().for_each(|(at, is_taken)| *is_taken |= must_be_unchanged(at));
    [(true, false), (false, true), (false, false)]
        .into_iter()
        .for_each(|(place, digest)| pairing.by(likeness(place, digest)));
    pairing.pairs
}

struct Pairing<'a> {
    old: &'a [Mark],
    new: &'a [Mark],
    pairs: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
    /// Pairs the free ones that have the same key: in order if there are as many of each, and else by nearness in the file and in the world.
    fn by<K: Hash + Eq>(&mut self, key: impl Fn(&'a Mark) -> Option<K>) {
        // What is edited in place still follows the same entity in the file.
        let (mut old_follows, mut new_follows) = (vec![None; self.old.len()], vec![None; self.new.len()]);
        (1..self.old.len())
            .for_each(|at| old_follows[at] = self.is_taken[at - 1].then_some(at - 1).or(old_follows[at - 1]));
        (1..self.new.len()).for_each(|at| new_follows[at] = self.pairs[at - 1].or(new_follows[at - 1]));
        let mut groups = FxHashMap::<K, [VecDeque<usize>; 2]>::default();
        for at in (0..self.old.len()).filter(|&at| !self.is_taken[at]) {
            key(&self.old[at]).into_iter().for_each(|key| groups.entry(key).or_default()[0].push_back(at));
        }
        for at in (0..self.new.len()).filter(|&at| self.pairs[at].is_none()) {
            key(&self.new[at])
                .and_then(|key| groups.get_mut(&key))
                .into_iter()
                .for_each(|it| it[1].push_back(at));
        }
        for [olds, news] in groups.into_values() {
            if olds.len() == news.len() || olds.len() * news.len() > MOST_COMPARED {
                olds.into_iter().zip(news).for_each(|(old, new)| self.join(old, new));
                continue;
            }
            let distance = |old: usize, new: usize| {
                (
                    old_follows[old] != new_follows[new],
                    self.old[old].position.distance(self.new[new].position).to_bits(),
                )
            };
            let all =
                olds.iter().flat_map(|&old| news.iter().map(move |&new| (distance(old, new), old, new)));
            let mut all = Vec::from_iter(all);
            all.sort_unstable();
            all.into_iter().for_each(|(_, old, new)| self.join(old, new));
        }
    }

    fn join(&mut self, old: usize, new: usize) {
        if !self.is_taken[old] && self.pairs[new].is_none() {
            (self.is_taken[old], self.pairs[new]) = (true, Some(old));
        }
    }
}
