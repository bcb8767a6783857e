//! Runs rules in order, each call as a transaction, and their events after them.

mod bots;
mod budget;
mod call;
mod dispatch;
mod edits;
mod fault;
mod folder;
mod inbox;
mod messages;
mod outside;
mod prediction;
mod rooms;
mod rule;
mod runner;
mod search;
mod side;
mod subscriptions;
mod tiles;

use std::time::Duration;

pub use budget::{Budget, cost};
pub use call::{Call, CallState, Timing};
pub use fault::{Fault, FaultHandler, RuleError, log_rule_error};
pub use folder::{Folder, resolve_require};
pub use rule::{Body, Rule, Trigger};
use runner::{RuleRunner, RunCause};
use rustc_hash::FxHashSet;
pub use search::Area;
pub use side::Side;

use crate::builtin::SAVED;
use crate::{ComponentId, ComponentSet, EntityId, Event, EventId, Role, World};

/// Reads a clock, for profiling. The simulation does not depend on it.
pub type Stopwatch = fn() -> Duration;

/// What a rule has done so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RuleStats {
    pub name: String,
    pub place: String,
    /// Entities, events, ticks or frames that it ran for.
    pub calls: u64,
    /// Those of `calls` that took the fast path.
    pub lowered_calls: u64,
    /// The other calls that did not need the VM.
    pub compiled_calls: u64,
    pub why_not_lowered: Option<String>,
    pub failures: u64,
    /// Those of `failures` that ran out of their budget.
    pub overruns: u64,
    pub time: Duration,
}

pub struct Rules {
    runners: Vec<RuleRunner>,
    pub budget: Budget,
    pub on_error: FaultHandler,
    pub stopwatch: Option<Stopwatch>,
    /// Numbers the events and frames of a tick, so that each gets different random numbers.
    serial: i64,
    /// The steps that all rules have used in this tick, frame or predicted tick.
    spent: i64,
    /// The components that have an `on_added` or `on_removed` hook.
    hooked: ComponentSet,
    /// Components that were removed before their `on_added` could run.
    skipped_hooks: FxHashSet<(EntityId, ComponentId)>,
    /// Whether a rule has been added since the self-contained ones were looked for.
    has_new_rules: bool,
}

impl Default for Rules {
    fn default() -> Self {
        let on_error = Box::new(log_rule_error);
        Self {
            runners: Vec::new(),
            budget: Budget::default(),
            on_error,
            stopwatch: None,
            serial: 0,
            spent: 0,
            hooked: ComponentSet::EMPTY,
            skipped_hooks: FxHashSet::default(),
            has_new_rules: false,
        }
    }
}

impl Rules {
    /// `shared/` rules run first; otherwise rules run in the order in which they were added.
    pub fn add(&mut self, rule: Rule) {
        let duplicates = self.runners.iter().filter(|runner| runner.has_same_name(&rule)).count();
        if let Trigger::Added(component) | Trigger::Removed(component) = rule.trigger {
            self.hooked.insert(component);
        }
        let at = self.runners.partition_point(|runner| runner.rule.side <= rule.side);
        self.runners.insert(at, RuleRunner::new(rule, duplicates));
        self.has_new_rules = true;
    }

    pub fn stats(&self) -> impl Iterator<Item = RuleStats> {
        self.runners.iter().filter(|runner| !runner.is_idle_system()).map(RuleRunner::stats)
    }

    /// How many calls ran over their budget. This can depend on the machine's speed, so a replay may differ in
    /// it.
    pub fn overruns(&self) -> u64 {
        self.runners.iter().map(RuleRunner::overruns).sum()
    }

    /// Logs how often each rule failed in total, since each error is reported only once.
    pub fn log_failure_counts(&self) {
        for stats in self.stats().filter(|stats| stats.failures > 1) {
            tracing::warn!("{} calls of \"{}\" were rolled back", stats.failures, stats.name);
        }
    }

    /// Tells the world which components have hooks. Each tick does this too, but the first scene is placed
    /// before any tick.
    pub fn register_hooks(&self, world: &mut World) {
        world.lifecycle.hooked = self.hooked;
    }

    /// Renews the budgets, and handles what was raised since the last tick.
    pub fn start_tick(&mut self, world: &mut World) {
        self.serial = 0;
        self.spent = 0;
        self.register_hooks(world);
        self.find_self_contained_rules(world);
        self.skipped_hooks.clear();
        world.start_tick_of_events();
        let remote_changes = world.take_remote_changes();
        let is_scene_new = world.scene_tick() == 0;
        for runner in &mut self.runners {
            runner.start_tick(self.budget, is_scene_new);
        }
        for event in remote_changes.iter() {
            self.handle(world, event, 0, false);
        }
        self.handle_raised(world);
    }

    /// Handles an event that comes from outside the rules: from the engine, or from the other side.
    pub fn deliver(&mut self, world: &mut World, event: &Event) {
        self.handle_raised(world);
        if event.kind == SAVED {
            world.saves_waiting = world.saves_waiting.saturating_sub(1);
        }
        // A client runs shared handlers only to predict, since the server has run them already.
        self.handle(world, event, 0, world.role() == Role::Server || world.is_predicting);
        self.handle_raised(world);
    }

    /// Runs every rule once. A rule's events are handled after it has run for all its entities.
    pub fn run_tick(&mut self, world: &mut World) {
        self.handle_raised(world);
        let is_paused = world.is_paused();
        if is_paused && world.role() == Role::Server {
            // Clients do not know exactly which ticks were paused.
            for query in world.extrapolation.queries.clone() {
                world.matching(&query).iter().for_each(|&slot| world.extrapolation.depart(slot));
            }
            return;
        }
        world.free_empty_chunks();
        for index in 0..self.runners.len() {
            let rule = &self.runners[index].rule;
            let cause = match rule.trigger {
                Trigger::System(query) if query.with.iter().any(|id| world.is_unused(id)) => continue,
                Trigger::Each(query) | Trigger::System(query) => RunCause::Each(query),
                // A shared rule with no query is not about any local entity.
                Trigger::Tick if rule.side == Side::Shared && world.role() == Role::Client => continue,
                Trigger::Tick => RunCause::Once { dt: if is_paused { 0.0 } else { world.dt() }, serial: 0 },
                _ => continue,
            };
            self.run(index, world, cause);
            self.handle_raised(world);
        }
    }

    pub fn handles(&self, kind: EventId) -> bool {
        let triggers = [Trigger::On(kind), Trigger::Default(kind), Trigger::Subscribed(kind)];
        self.runners.iter().any(|runner| triggers.contains(&runner.rule.trigger))
    }

    /// Runs the rules of a drawn frame, `dt` seconds after the last.
    pub fn run_frame(&mut self, world: &mut World, dt: f64) {
        self.spent = 0;
        for index in 0..self.runners.len() {
            if self.runners[index].rule.trigger == Trigger::Frame {
                self.serial += 1;
                self.runners[index].renew(self.budget, false);
                self.run(index, world, RunCause::Once { dt, serial: self.serial });
                self.handle_raised(world);
            }
        }
    }

    fn run(&mut self, index: usize, world: &mut World, cause: RunCause) {
        let runner = &mut self.runners[index];
        let started = self.stopwatch.map(|now| now());
        world.lifecycle.is_in_rule = true;
        self.spent += runner.run(world, cause, self.budget.after(self.spent), &mut self.on_error);
        world.lifecycle.is_in_rule = false;
        if let Some((now, started)) = self.stopwatch.zip(started) {
            runner.add_time(now() - started);
        }
    }
}

impl Extend<Rule> for Rules {
    fn extend<I: IntoIterator<Item = Rule>>(&mut self, rules: I) {
        for rule in rules {
            self.add(rule);
        }
    }
}
