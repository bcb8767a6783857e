//! What a client runs ahead of the server, and what the server does so that the two agree.

use rustc_hash::FxHashMap;

use super::runner::RunCause;
use super::{Rules, Side, Trigger};
use crate::builtin::INPUT;
use crate::{Event, EventId, Origin, Role, SeenBy, Slot, SlotSet, World};

impl Rules {
    /// Handles a tick's commands. Their `shared/` handlers get the same random numbers on the server and on the sender.
    pub fn deliver_commands(&mut self, world: &mut World, commands: &[Event]) {
        let mut counts = FxHashMap::default();
        for command in commands {
            let is_predicted = !world.replays_format_1 && self.predicts(command.kind);
            let origin = command.sender.filter(|_| is_predicted).map(|sender| {
                let count = counts.entry(sender).or_insert(0_i64);
                *count += 1;
                let serial = sender.0 ^ !*count << 44;
                Origin { entity: sender, tick: world.tick, owner: None, is_predicted, serial }
            });
            self.deliver(world, &Event { origin, ..command.clone() });
        }
    }

    /// Whether `shared/` handles the command, so that its sender runs it at once.
    pub fn predicts(&self, command: EventId) -> bool {
        let mut rules = self.runners.iter().map(|runner| &runner.rule);
        rules.any(|rule| rule.side == Side::Shared && rule.trigger == Trigger::On(command))
    }

    /// On a client, handles its own commands of this tick, and runs the `shared/` rules and handlers for the predicted
    /// entities. Returns the events that they emitted, which the `client/` handlers have not seen yet.
    pub fn run_prediction(&mut self, world: &mut World, commands: &[Event]) -> Vec<Event> {
        let waiting_events = std::mem::take(&mut world.events);
        let waiting_outbox = std::mem::take(&mut world.outbox);
        let shared = self.runners.partition_point(|runner| runner.rule.side == Side::Shared);
        for runner in &mut self.runners[..shared] {
            runner.renew(self.budget, false);
        }
        let spent = std::mem::take(&mut self.spent);
        world.is_predicting = true;
        self.deliver_commands(world, commands);
        let running = if world.is_paused() { 0 } else { shared };
        for index in 0..running {
            let cause = match self.runners[index].rule.trigger {
                Trigger::System(query) if !query.with.iter().any(|id| world.is_unused(id)) => {
                    RunCause::Each(query)
                }
                Trigger::Each(query) => RunCause::Each(query),
                Trigger::Tick if world.schema().predicts_all() => {
                    RunCause::Once { dt: world.dt(), serial: 0 }
                }
                _ => continue,
            };
            self.run(index, world, cause);
            self.handle_raised(world);
        }
        world.is_predicting = false;
        self.spent = spent;
        world.events = waiting_events;
        std::mem::replace(&mut world.outbox, waiting_outbox)
    }

    pub(super) fn find_self_contained_rules(&mut self, world: &mut World) {
        let schema = world.schema().clone();
        if !std::mem::take(&mut self.has_new_rules) || !schema.classes().iter().any(|class| class.predicted) {
            return;
        }
        let mut public = schema.visible_to(SeenBy::All);
        public.remove(INPUT);
        for runner in &mut self.runners {
            if let (Side::Shared, Trigger::Each(query)) = (runner.rule.side, runner.rule.trigger)
                && query.with.union(query.without).difference(public).is_empty()
                && runner.rule.body.is_self_contained(&schema)
            {
                runner.self_contained = Some(query);
            }
        }
        if world.role() == Role::Server {
            world.extrapolation.queries =
                self.runners.iter().filter_map(|runner| runner.self_contained).collect();
        }
    }

    /// On a client, brings the server's state of entities with a `predicted` class up to the tick `until`, with the
    /// self-contained rules. `known_at` gives the tick that each one is at. Returns the entities that the rules have run for.
    pub fn extrapolate(
        &mut self,
        world: &mut World,
        until: u64,
        known_at: impl Fn(&World, Slot) -> u64,
    ) -> SlotSet {
        /// No connection lasts this long without an exact snapshot, unless its server is hostile.
        const MAX_SECONDS: u64 = 120;
        self.find_self_contained_rules(world);
        let mut work = Vec::new();
        for (index, runner) in self.runners.iter().enumerate() {
            let Some(query) = runner.self_contained else { continue };
            let matches = world.matching(&query);
            let is_sent = |&&slot: &&Slot| {
                !world.id(slot).is_local() && world.schema().class(world.class(slot)).predicted
            };
            work.push((
                index,
                Vec::from_iter(matches.iter().filter(is_sent).map(|&slot| (slot, known_at(world, slot)))),
            ));
        }
        let (mut extrapolated, mut oldest) = (SlotSet::default(), until);
        for &(slot, known) in work.iter().flat_map(|(_, entities)| entities) {
            extrapolated.insert(slot);
            oldest = oldest.min(known);
        }

        let present = world.tick;
        let mut slots = Vec::new();
        for tick in oldest.max(until.saturating_sub(MAX_SECONDS * u64::from(world.tick_rate()))) + 1..=until {
            world.tick = tick;
            for (index, entities) in &work {
                slots.clear();
                slots.extend(entities.iter().filter(|&&(_, known)| known < tick).map(|&(slot, _)| slot));
                self.runners[*index].extrapolate(world, &slots);
            }
        }
        world.tick = present;
        extrapolated
    }
}

impl World {
    /// On a client, takes the commands that were sent outside any tick or frame, as a test sends them.
    pub fn take_commands(&mut self) -> Vec<Event> {
        let schema = self.schema().clone();
        self.events.extract_if(.., |event| schema.event(event.kind).is_command()).collect()
    }
}
