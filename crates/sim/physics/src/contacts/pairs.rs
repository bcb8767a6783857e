//! The set of the pairs that touch.

use gaggle_world::EntityId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// For each entity, those that it touches, in id order.
#[derive(Default)]
pub(super) struct Pairs(FxHashMap<EntityId, SmallVec<[EntityId; 6]>>);

impl Pairs {
    pub fn touching(&self, id: EntityId) -> &[EntityId] {
        self.0.get(&id).map_or(&[], |others| others)
    }

    pub fn contains(&self, (id, other): (EntityId, EntityId)) -> bool {
        self.touching(id).binary_search(&other).is_ok()
    }

    /// Adds a pair one way round. Returns whether it is new.
    pub fn insert(&mut self, (id, other): (EntityId, EntityId)) -> bool {
        let others = self.0.entry(id).or_default();
        let Err(at) = others.binary_search(&other) else { return false };
        others.insert(at, other);
        true
    }

    /// Removes a pair one way round. Returns whether it was there.
    pub fn remove(&mut self, (id, other): (EntityId, EntityId)) -> bool {
        let Some(others) = self.0.get_mut(&id) else { return false };
        let Ok(at) = others.binary_search(&other) else { return false };
        others.remove(at);
        if others.is_empty() {
            self.0.remove(&id);
        }
        true
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
