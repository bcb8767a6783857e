//! How much work a rule may do in a tick.

use rustc_hash::FxHashSet;

use crate::EntityId;

/// The cost of the engine's operations, in steps. A step is one loop iteration or function call: a few
/// nanoseconds.
pub mod cost {
    pub const CALL: i64 = 10;
    pub const FIELD: i64 = 4;
    /// A spawn, a despawn, or a change of components, class or owner.
    pub const RESHAPE: i64 = 40;
    pub const EVENT: i64 = 40;
    pub const SEARCH: i64 = 20;
    /// Writing one cell.
    pub const TILE: i64 = 10;
    pub const FAILURE: i64 = 200;
    /// Bytes copied or allocated for one step.
    pub const BYTES_PER_STEP: usize = 16;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The steps that each rule may use in each tick.
    pub steps: i64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { steps: 5_000_000 }
    }
}

impl Budget {
    /// The larger budget for loading a script or building a scene, which happen only once.
    pub fn one_off_steps(self) -> i64 {
        self.steps.saturating_mul(40)
    }

    /// The budget of the next rule, when earlier rules have used `spent` steps in this tick. It shrinks once
    /// the tick is overloaded, or each further slow rule would make the tick longer by a whole budget.
    pub(super) fn after(self, spent: i64) -> Self {
        let is_short = spent / 10 >= self.steps.max(Self::default().steps);
        if is_short { Self { steps: self.steps / 100 } } else { self }
    }
}

/// Tracks the steps that one rule has used.
#[derive(Default)]
pub(super) struct StepAccount {
    pub left: i64,
    /// Whether it has the one-off budget, whose steps do not count against the other rules.
    pub is_one_off: bool,
    /// The steps used since `Rules` last collected this count.
    pub spent: i64,
    /// For this many more ticks, a single call gets only a tenth of the budget. Otherwise an endless loop would
    /// use a whole budget in every tick.
    throttled_ticks: u32,
    /// The sender of the last command that was handled.
    sender: Option<EntityId>,
    /// How often the budget was refilled after an overrun in this tick.
    refills: u8,
}

impl StepAccount {
    const MAX_REFILLS: u8 = 10;

    pub fn is_spent(&self) -> bool {
        self.left < 0 && self.refills == Self::MAX_REFILLS
    }

    pub fn start_tick(&mut self) {
        self.throttled_ticks = self.throttled_ticks.saturating_sub(1);
        self.refills = 0;
    }

    /// Refills part of the budget after an overrun. Events and commands are never retried, so one that overruns
    /// must not make the others fail. Only further commands from the same sender get no refill.
    pub fn start_event(&mut self, sender: Option<EntityId>, budget: Budget) {
        let is_another = std::mem::replace(&mut self.sender, sender) != sender || sender.is_none();
        if is_another && self.left < 0 && self.refills < Self::MAX_REFILLS {
            self.left = budget.steps / 10;
            self.refills += 1;
        }
    }

    /// Caps the remaining steps at a budget that may have shrunk.
    pub fn limit_to(&mut self, budget: Budget) {
        if !self.is_one_off {
            self.left = self.left.min(budget.steps);
        }
    }

    pub fn spend(&mut self, steps: i64) {
        self.left -= steps;
        if !self.is_one_off {
            self.spent += steps;
        }
    }

    /// Adds steps for each entity that a rule matches, so that a large world is not mistaken for an endless loop.
    pub fn add_entities(&mut self, count: usize, budget: Budget) {
        /// This many entities double the budget.
        const ENTITIES: i64 = 25_000;
        if self.left >= 0 {
            self.left = self.left.saturating_add((budget.steps / ENTITIES).saturating_mul(count as i64));
        }
    }

    /// The most that one call may use.
    pub fn allowance(&self, budget: Budget) -> i64 {
        match self.throttled_ticks {
            0 if self.is_one_off => self.left,
            0 => self.left.min(budget.steps),
            _ => self.left.min(budget.steps / 10),
        }
    }

    pub fn overrun(&mut self, tick_rate: u32) {
        self.left = -1;
        if self.throttled_ticks == 0 {
            self.throttled_ticks = tick_rate;
        }
    }
}

/// The entities for which a rule keeps failing. A failure is slow and changes nothing, so when there are very
/// many, most are skipped in each tick. All are tried again as soon as one of them succeeds.
#[derive(Default)]
pub(super) struct FailingEntities {
    last_tick: FxHashSet<EntityId>,
    this_tick: FxHashSet<EntityId>,
}

impl FailingEntities {
    const ALWAYS_TRIED: usize = 500;
    /// The others are tried once in this many ticks.
    const TURN: u64 = 16;

    pub fn start_tick(&mut self) {
        std::mem::swap(&mut self.last_tick, &mut self.this_tick);
        self.this_tick.clear();
    }

    /// Whether so many fail that some may be skipped in this tick.
    pub fn has_many(&self) -> bool {
        self.last_tick.len() > Self::ALWAYS_TRIED
    }

    #[inline]
    pub fn should_skip(&mut self, id: EntityId, tick: u64) -> bool {
        let should_skip = self.has_many()
            && self.this_tick.len() >= Self::ALWAYS_TRIED
            && id.0 as u64 % Self::TURN != tick % Self::TURN
            && self.last_tick.contains(&id);
        should_skip && self.this_tick.insert(id)
    }

    #[inline]
    pub fn record(&mut self, id: EntityId, has_failed: bool) {
        if has_failed {
            self.this_tick.insert(id);
        } else if !self.last_tick.is_empty() && self.last_tick.contains(&id) {
            self.last_tick.clear();
        }
    }
}
