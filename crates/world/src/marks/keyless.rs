//! Pairs the entities that have no key, by their values, their positions and their order in the file.
//!
//! One is recognised if it is unchanged, has only been moved, or has only been given other values. Where the evidence points two ways,
//! as when two chests may have swapped their places or their gold, neither is.

use rustc_hash::FxHashMap;

use super::neighbours::Neighbours;
use super::shift::Shift;
use super::{Group, Mark, Pairing, hash};

/// An entity has been nudged if no other like it is within this many times the distance.
const NUDGE_MARGIN: f32 = 4.0;
/// Each round can use the pairs of those before it as landmarks.
const ROUNDS: usize = 4;

impl Mark {
    pub(super) fn is_keyless(&self) -> bool {
        self.label.key.is_empty() && self.layer.is_none()
    }

    /// It is the same for entities that differ only in their `Transform`.
    pub(super) fn values(&self) -> u64 {
        hash((&self.class, self.label.digest))
    }
}

impl Pairing<'_> {
    pub(super) fn by_evidence(&mut self) {
        self.join_groups(&unchanged_old, &|at, it| unchanged_new(at, &it.at_origin()?), |_| true);
        // A level that is moved whole puts some entities just where others were, so that is looked for first.
        if !self.is_mostly_unchanged() && self.by_shift() == Shift::Ambiguous {
            return;
        }
        self.join_groups(&unchanged_old, &unchanged_new, |_| true);
        for _ in 0..ROUNDS {
            match self.by_shift() {
                Shift::Ambiguous => return,
                Shift::Found => {}
                Shift::None if self.join_undisputed() => {}
                Shift::None => return,
            }
        }
    }

    /// Whether it is still to be paired, and may have been edited.
    pub(super) fn is_open_old(&self, at: usize) -> bool {
        at < self.present && !self.is_taken[at] && self.old[at].is_keyless()
    }

    pub(super) fn is_open_new(&self, at: usize) -> bool {
        self.pairs[at].is_none() && self.new[at].is_keyless()
    }

    fn is_mostly_unchanged(&self) -> bool {
        let groups = self.groups(&unchanged_old, &unchanged_new);
        let unchanged: usize = groups.iter().map(|group| group.in_order().count()).sum();
        2 * unchanged > (0..self.new.len()).filter(|&at| self.is_open_new(at)).count()
    }

    /// Takes each pair for which there is evidence, unless other evidence gives either of the two another partner. Says if there was any.
    fn join_undisputed(&mut self) -> bool {
        let mut proposed = [self.edited_in_place(), self.moved_in_order(), self.nudged()].concat();
        proposed.sort_unstable();
        proposed.dedup();
        let mut old_partners = vec![0; self.old.len()];
        let mut new_partners = vec![0; self.new.len()];
        for &(old, new) in &proposed {
            old_partners[old] += 1;
            new_partners[new] += 1;
        }
        proposed.retain(|&(old, new)| old_partners[old] == 1 && new_partners[new] == 1);
        proposed.iter().for_each(|&(old, new)| self.join(old, new));
        !proposed.is_empty()
    }

    /// The same class at the same position.
    fn edited_in_place(&self) -> Vec<(usize, usize)> {
        let place = |it: &Mark| hash((&it.class, it.spot()));
        let groups = self.groups(&|at, it| self.is_open_old(at).then(|| place(it)), &|at, it| {
            self.is_open_new(at).then(|| place(it))
        });
        groups.iter().filter(|group| group.is_single()).flat_map(Group::in_order).collect()
    }

    /// The same values at the same place in the file. Of several in a row, each must also be nearest to where it was.
    fn moved_in_order(&self) -> Vec<(usize, usize)> {
        let follows = self.predecessors();
        let groups = self.groups(
            &|at, it| self.is_open_old(at).then(|| hash((it.values(), follows.old[at]))),
            &|at, it| self.is_open_new(at).then(|| hash((it.values(), follows.new[at]))),
        );
        let keeps_its_order = |group: &&Group| {
            let olds = Neighbours::of(self.old, &group.olds);
            group.in_order().all(|(old, new)| olds.nearest(self.new[new].position, 1.0) == Some(old))
        };
        groups
            .iter()
            .filter(|group| group.is_even())
            .filter(keeps_its_order)
            .flat_map(Group::in_order)
            .collect()
    }

    /// The same values, and each much nearer to the other than to any other with those values.
    fn nudged(&self) -> Vec<(usize, usize)> {
        let mut alike = FxHashMap::<u64, Group>::default();
        for at in (0..self.new.len()).filter(|&at| self.is_open_new(at)) {
            alike.entry(self.new[at].values()).or_default();
        }
        if alike.is_empty() {
            return Vec::new();
        }
        for (at, mark) in self.old[..self.present].iter().enumerate() {
            alike.entry(mark.values()).and_modify(|group| group.olds.push(at));
        }
        for (at, mark) in self.new.iter().enumerate() {
            alike.entry(mark.values()).and_modify(|group| group.news.push(at));
        }

        let mut nudged = Vec::new();
        for group in alike.values() {
            let olds = Neighbours::of(self.old, &group.olds);
            let news = Neighbours::of(self.new, &group.news);
            for &new in group.news.iter().filter(|&&at| self.is_open_new(at)) {
                if let Some(old) = olds.nearest(self.new[new].position, NUDGE_MARGIN)
                    && self.is_open_old(old)
                    && news.nearest(self.old[old].position, NUDGE_MARGIN) == Some(new)
                {
                    nudged.push((old, new));
                }
            }
        }
        nudged
    }
}

fn unchanged_old(at: usize, mark: &Mark) -> Option<u64> {
    unchanged_new(at, mark).filter(|_| mark.label.key.is_empty())
}

/// It may have gained a key.
fn unchanged_new(_: usize, mark: &Mark) -> Option<u64> {
    mark.label.level.is_none().then(|| hash((mark.values(), mark.spot())))
}
