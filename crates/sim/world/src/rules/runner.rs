//! Runs one rule, and tracks its budget, errors and statistics.

use std::time::Duration;

use super::budget::{FailingEntities, StepAccount};
use super::fault::SeenFaults;
use super::{Budget, Call, CallState, Fault, FaultHandler, Rule, RuleError, RuleStats, Side, Trigger, cost};
use crate::builtin::SCENE_STARTED;
use crate::{Draws, EntityId, Event, Query, RandomKey, Role, Slot, World};

/// What a rule is run for.
pub(super) enum RunCause<'a> {
    Each(Query),
    Once { dt: f64, serial: i64 },
    Event { event: &'a Event, chain: u32, serial: i64, subject: Option<EntityId> },
}

pub(super) struct RuleRunner {
    pub rule: Rule,
    /// The text from which the rule's random key is derived.
    identity: String,
    /// The world's key, and the rule's own that was derived from it.
    keys: Option<(RandomKey, RandomKey)>,
    account: StepAccount,
    failing: FailingEntities,
    seen: SeenFaults,
    stats: RuleStats,
    /// Its query, if it is a `shared/` rule whose result clients work out by themselves.
    pub self_contained: Option<Query>,
    /// The error of its last call for a message, until it is taken.
    pub last_fault: Option<Fault>,
}

impl RuleRunner {
    /// `duplicates` counts the earlier rules with the same name and side, so that each gets its own random key.
    pub fn new(rule: Rule, duplicates: usize) -> Self {
        let stats = RuleStats { name: rule.name.clone(), place: rule.place.clone(), ..RuleStats::default() };
        let identity = format!("{}#{duplicates}", rule.name);
        Self {
            rule,
            identity,
            keys: None,
            account: StepAccount::default(),
            failing: FailingEntities::default(),
            seen: SeenFaults::default(),
            stats,
            self_contained: None,
            last_fault: None,
        }
    }

    pub fn has_same_name(&self, rule: &Rule) -> bool {
        self.rule.side == rule.side && self.rule.name == rule.name
    }

    /// Whether its budget is used up, so that it handles no more events in this tick.
    pub fn is_spent(&self) -> bool {
        self.account.is_spent()
    }

    /// Whether it has used half of its budget, so that a further call might overrun through no fault of its own.
    pub fn is_low_on_steps(&self, budget: Budget) -> bool {
        self.account.left < budget.steps / 2
    }

    pub fn is_idle_system(&self) -> bool {
        matches!(self.rule.trigger, Trigger::System(_)) && self.stats.calls == 0
    }

    pub fn stats(&self) -> RuleStats {
        let why = match self.rule.trigger {
            Trigger::Each(_) => self.rule.body.why_not_lowered(),
            Trigger::System(_) => None,
            _ => Some("it has no query"),
        };
        RuleStats { why_not_lowered: why.map(str::to_owned), ..self.stats.clone() }
    }

    pub fn overruns(&self) -> u64 {
        self.stats.overruns
    }

    pub fn add_time(&mut self, time: Duration) {
        self.stats.time += time;
    }

    pub fn start_tick(&mut self, budget: Budget, is_scene_new: bool) {
        self.account.start_tick();
        self.failing.start_tick();
        self.renew(budget, is_scene_new);
    }

    pub fn renew(&mut self, budget: Budget, is_scene_new: bool) {
        let is_one_off =
            matches!(self.rule.trigger, Trigger::On(SCENE_STARTED) | Trigger::Default(SCENE_STARTED))
                || is_scene_new && matches!(self.rule.trigger, Trigger::Added(_));
        self.account.is_one_off = is_one_off;
        self.account.left = if is_one_off { budget.one_off_steps() } else { budget.steps };
    }

    /// Returns the steps that it used.
    pub fn run(
        &mut self,
        world: &mut World,
        cause: RunCause,
        budget: Budget,
        on_error: &mut FaultHandler,
    ) -> i64 {
        self.account.limit_to(budget);
        let mut state = CallState::new(self.rule.side, self.key(world), 0);
        state.dt = world.dt();
        match cause {
            RunCause::Each(query) => self.run_each(world, &mut state, &query, budget, on_error),
            RunCause::Once { dt, serial } => {
                state.dt = dt;
                self.call(world, &state, serial, budget, on_error);
            }
            RunCause::Event { event, chain, serial, subject } => {
                self.account.start_event(event.sender, budget);
                state.subject = subject.and_then(|id| Some((id, world.slot(id)?)));
                state.event = Some(event.clone());
                state.chain = chain;
                self.call(world, &state, serial, budget, on_error);
            }
        }
        if !world.faults.is_empty() {
            for (_, fault) in std::mem::take(&mut world.faults) {
                if self.seen.is_new(&fault) {
                    self.report(fault, on_error);
                }
            }
        }
        std::mem::take(&mut self.account.spent)
    }

    fn run_each(
        &mut self,
        world: &mut World,
        state: &mut CallState,
        query: &Query,
        budget: Budget,
        on_error: &mut FaultHandler,
    ) {
        let matches = world.matching(query);
        let mut rest: &[Slot] = &matches;
        let own: Vec<Slot>;
        if self.rule.side == Side::Shared && world.role() == Role::Client {
            own = if world.is_predicting {
                world.predicted().filter(|&slot| world.matches(slot, query)).collect()
            } else {
                let local = &rest[..rest.partition_point(|&slot| world.id(slot).is_local())];
                local.iter().copied().filter(|&slot| !world.is_predicted(slot)).collect()
            };
            rest = &own;
        }
        let unpaused: Vec<Slot>;
        if world.is_paused() {
            unpaused = rest.iter().copied().filter(|&slot| world.ignores_pause(slot)).collect();
            rest = &unpaused;
        }
        self.account.add_entities(rest.len(), budget);
        let mut is_stale = true;
        let is_lowered = self.rule.body.why_not_lowered().is_none();
        while self.account.left >= 0 {
            // The fast path cannot skip failing entities.
            let sweeps = !self.failing.has_many();
            state.steps.set(self.account.left);
            world.extrapolation.is_running = self.self_contained.is_some() && world.role() == Role::Server;
            let swept = if sweeps { self.rule.body.sweep(world, state, rest, is_stale) } else { 0 };
            world.extrapolation.is_running = false;
            // If no steps are left, the next call overruns and reports it.
            self.account.spend(self.account.left - state.steps.get().max(0));
            self.stats.calls += swept as u64;
            self.stats.lowered_calls += swept as u64;
            let Some((&slot, after)) = rest[swept..].split_first() else { return };
            rest = after;
            if self.self_contained.is_some() {
                world.extrapolation.depart(slot);
            }
            state.changed_others.set(false);
            let id = world.id(slot);
            let failures = self.stats.failures;
            if world.matches(slot, query) && !self.failing.should_skip(id, world.tick) {
                state.subject = Some((id, slot));
                state.timing.is_followed = !rest.is_empty() && !is_lowered;
                self.call(world, state, id.0, budget, on_error);
                self.failing.record(id, self.stats.failures > failures);
            }
            is_stale = state.changed_others.get() || !sweeps;
        }
        if self.self_contained.is_some() {
            rest.iter().for_each(|&slot| world.extrapolation.depart(slot));
        }
    }

    /// Runs the fast path of a self-contained rule for these entities. It leaves out any that would need a call, since
    /// the server sends those.
    pub fn extrapolate(&mut self, world: &mut World, slots: &[Slot]) {
        /// The cost of such a rule is fixed, and a slow moment must not leave an entity behind.
        const UNLIMITED_STEPS: i64 = 1 << 50;
        let mut state = CallState::new(self.rule.side, self.key(world), UNLIMITED_STEPS);
        state.dt = world.dt();
        let mut rest = slots;
        world.extrapolation.is_running = true;
        while !rest.is_empty() {
            let swept = self.rule.body.sweep(world, &state, rest, true);
            rest = rest.get(swept + 1..).unwrap_or_default();
        }
        world.extrapolation.is_running = false;
    }

    #[inline]
    fn call(
        &mut self,
        world: &mut World,
        state: &CallState,
        serial: i64,
        budget: Budget,
        on_error: &mut FaultHandler,
    ) {
        if self.account.left < 0 {
            return;
        }
        let allowance = self.account.allowance(budget);
        state.steps.set(allowance);
        state.emitted.set(0);
        state.draws.set(Draws::new(state.key, world.tick, serial));
        let result = world.transact_or_join(|world| {
            self.rule.body.call(&mut Call::new(world, state))?;
            // An overrun fails the call even if the script caught the error.
            state.charge(cost::CALL)
        });
        self.stats.calls += 1;
        self.stats.compiled_calls += u64::from(state.is_compiled.take());
        self.account.spend(allowance - state.steps.get().max(0));
        if let Err(fault) = result {
            if state.event.as_ref().is_some_and(|event| world.schema().event(event.kind).is_message()) {
                self.last_fault = Some(fault.clone());
            }
            self.rule.body.failed(world);
            self.fail(fault, state.steps.get() < 0, world.tick_rate(), on_error);
            // The time spent on undoing and reporting must not be charged to the next call.
            state.timing.started.set(None);
        }
    }

    #[cold]
    pub fn fail(&mut self, mut fault: Fault, is_overrun: bool, tick_rate: u32, on_error: &mut FaultHandler) {
        self.stats.failures += 1;
        self.stats.overruns += u64::from(is_overrun);
        self.account.spend(cost::FAILURE);
        fault.place.get_or_insert_with(|| self.rule.place.clone());
        let is_new = if is_overrun {
            self.account.overrun(tick_rate);
            // An endless loop is stopped at a different line in each tick, so ignore the place.
            self.seen.is_new(&CallState::overrun())
        } else {
            self.seen.is_new(&fault)
        };
        if is_new {
            self.report(fault, on_error);
        }
    }

    fn report(&self, fault: Fault, on_error: &mut FaultHandler) {
        let rule = match self.rule.trigger {
            Trigger::Each(_) | Trigger::System(_) | Trigger::Tick | Trigger::Frame => {
                format!("rule \"{}\"", self.rule.name)
            }
            _ => self.rule.name.clone(),
        };
        on_error(&RuleError { rule, fault });
    }

    fn key(&mut self, world: &World) -> RandomKey {
        let root = if self.rule.side == Side::Shared { world.keys.public } else { world.keys.private };
        if self.keys.is_some_and(|(known, _)| known != root) {
            self.keys = None;
        }
        self.keys.get_or_insert_with(|| (root, root.derive(&self.identity))).1
    }
}
