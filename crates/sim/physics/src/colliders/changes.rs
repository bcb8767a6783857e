//! The colliders that have changed since the bodies last moved.

use gaggle_catalog::Area;
use gaggle_world::{EntityId, Slot};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Collider;
use crate::geometry::Pose;

/// A slot's collider before its first change. The pose is the one before the first move that counts.
struct Before {
    pose: Option<(EntityId, Pose)>,
    area: Option<Area>,
}

#[derive(Default)]
pub(crate) struct ColliderChanges {
    before: FxHashMap<Slot, Before>,
    /// Whether something has changed that has no bounds, such as a tile layer.
    pub is_everywhere: bool,
}

impl ColliderChanges {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { before: FxHashMap::with_capacity_and_hasher(capacity, FxBuildHasher), is_everywhere: false }
    }

    pub(super) fn everywhere() -> Self {
        Self { is_everywhere: true, ..Self::default() }
    }

    pub(super) fn record(&mut self, slot: Slot, old: Option<&Collider>) {
        self.is_everywhere |= old.is_some_and(Collider::is_tiles);
        let before = self.before.entry(slot).or_insert(Before { pose: None, area: old.map(|old| old.area) });
        before.pose = before.pose.or(old.map(|old| (old.id, old.pose)));
    }

    /// Makes the moves so far count as teleports.
    pub(super) fn forget_poses(&mut self) {
        for before in self.before.values_mut() {
            before.pose = None;
        }
    }

    /// Where a collider was, if it has moved.
    pub fn pose_before(&self, collider: &Collider) -> Option<Pose> {
        let (id, pose) = self.before.get(&collider.slot)?.pose?;
        (id == collider.id && pose != collider.pose).then_some(pose)
    }

    /// The changed slots, each with the bounds that its collider had, in no particular order.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = (Slot, Option<Area>)> {
        self.before.iter().map(|(&slot, before)| (slot, before.area))
    }
}
