//! Tracks which changes to predicted entities a client can work out by itself, so that the server need not send them.
//!
//! A rule is *self-contained* if its result depends only on its own entity's public fields. Every client runs those rules on
//! the state that the server has confirmed. An entity *departs* from that extrapolation when anything else changes it.

use super::World;
use crate::{Query, Slot, SlotSet};

#[derive(Default)]
pub(crate) struct Extrapolation {
    /// On the server, the queries of the self-contained rules. Without any, nothing is tracked.
    pub queries: Vec<Query>,
    /// Whether the fast path of a self-contained rule is running.
    pub is_running: bool,
    departed: SlotSet,
}

impl Extrapolation {
    /// The set to which writes must be added now, if there is one.
    #[inline]
    pub fn departures(&mut self) -> Option<&mut SlotSet> {
        (!self.queries.is_empty() && !self.is_running).then_some(&mut self.departed)
    }

    #[inline]
    pub fn depart(&mut self, slot: Slot) {
        if let Some(departed) = self.departures() {
            departed.insert(slot);
        }
    }

    pub fn forget_departures(&mut self) {
        self.departed.clear();
    }
}

impl World {
    /// Whether the fast path of a self-contained rule is running.
    pub fn is_extrapolating(&self) -> bool {
        self.extrapolation.is_running
    }

    /// On the server, whether clients run any self-contained rule for the entity.
    #[inline]
    pub fn is_extrapolated(&self, slot: Slot) -> bool {
        self.extrapolation.queries.iter().any(|query| self.matches(slot, query))
            && self.schema.class(self.class(slot)).predicted
            && slot != Slot::RESOURCES
    }

    /// On the server, whether clients work out all of the entity's changes since the last `forget_changes`.
    #[inline]
    pub fn follows_extrapolation(&self, slot: Slot) -> bool {
        self.is_extrapolated(slot) && !self.extrapolation.departed.contains(slot)
    }

    /// On the server, the entities that clients would extrapolate wrongly, even if they have not changed.
    pub fn departed(&self) -> impl Iterator<Item = Slot> {
        self.extrapolation.departed.as_slice().iter().copied().filter(|&slot| self.is_extrapolated(slot))
    }
}
