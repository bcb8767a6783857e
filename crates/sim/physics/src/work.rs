//! Limits the time that movers and contacts take. It counts steps, so every machine gives the same result.

use std::cell::Cell;
use std::ops::ControlFlow;

use gaggle_world::World;

/// Counts the steps of one search, up to a limit.
pub(crate) struct StepCounter {
    done: Cell<i64>,
    limit: i64,
}

impl StepCounter {
    pub fn up_to(limit: i64) -> Self {
        Self { done: Cell::new(0), limit }
    }

    /// For a search that the limit on crowds keeps small.
    pub fn unlimited() -> Self {
        Self::up_to(i64::MAX)
    }

    #[inline]
    pub fn add(&self, steps: usize) -> ControlFlow<()> {
        self.done.update(|done| done + steps as i64);
        if self.is_exhausted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn steps(&self) -> i64 {
        self.done.get()
    }

    #[inline]
    pub fn is_exhausted(&self) -> bool {
        self.done.get() > self.limit
    }
}

/// What one system may spend in a tick. Each collider has enough steps of its own for ordinary surroundings,
/// so one that uses up the shared steps delays only other expensive ones.
pub(crate) struct StepBudget {
    shared: i64,
    /// The most that one collider may take of the shared steps.
    share: i64,
}

impl StepBudget {
    const OWN_STEPS: i64 = 4096;
    const STEPS_PER_CONTACT: i64 = 100;

    pub fn new(world: &World) -> Self {
        let shared = i64::from(world.limits.contacts) * Self::STEPS_PER_CONTACT;
        Self { shared, share: shared / 4 }
    }

    /// Runs a search that may use only a collider's own steps. Returns `None` if it needs more.
    pub fn try_own_steps<T>(search: impl FnOnce(&StepCounter) -> T) -> Option<T> {
        let work = StepCounter::up_to(Self::OWN_STEPS);
        Some(search(&work)).filter(|_| !work.is_exhausted())
    }

    /// Returns `None` if `search` ran out of steps.
    pub fn spend<T>(&mut self, search: impl FnOnce(&StepCounter) -> T) -> Option<T> {
        let work = StepCounter::up_to(Self::OWN_STEPS + self.shared.clamp(0, self.share));
        let found = search(&work);
        self.shared -= (work.done.get() - Self::OWN_STEPS).max(0);
        (!work.is_exhausted()).then_some(found)
    }
}
