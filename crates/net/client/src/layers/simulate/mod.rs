//! The simulate layer: prediction, reconciliation with the server, and the client's local rules.

mod commands;
mod correction;
mod predicted_events;
mod states;

use std::collections::VecDeque;

use commands::PendingCommands;
pub use correction::Correction;
pub(crate) use correction::JUMP_DISTANCE;
use correction::Motion;
use gaggle_protocol::{Absence, Change, EventDelivery, Snapshot};
use gaggle_world::builtin::INPUT;
use gaggle_world::{EntityId, Event, PredictedStates, Rules, Value, World};
use predicted_events::{Emission, PredictedEvents};

pub trait Simulate {
    /// Runs before a snapshot is merged. It must put the server's entities back in their confirmed state.
    fn roll_back(&mut self, _world: &mut World) {}

    /// Runs after the merge, and takes the snapshot's events.
    fn reconcile(&mut self, world: &mut World, rules: &mut Rules, snapshot: &Snapshot) -> Vec<Correction>;

    /// Takes a command that `shared/` handles. The server runs it at the start of `tick` if it arrives in time, and then
    /// reports `count` in [`Snapshot::commands_applied`].
    fn add_command(&mut self, _command: Event, _tick: u64, _count: u64) {}

    /// Starts the tick that `world.tick` names, with the player's `Input` fields.
    fn predict(&mut self, world: &mut World, rules: &mut Rules, input: Vec<Value>);

    /// Finishes the tick with the local rules. A client that is far behind does this only for its last few ticks.
    fn run_local(&mut self, world: &mut World, rules: &mut Rules, events: &[Event]);

    /// Called when the clock has gone back, which makes the history of ticks useless.
    fn forget_ticks(&mut self) {}

    /// Called on a new connection, when the server's entities are gone.
    fn reset(&mut self) {}

    /// Like `reset`, but for the same player. Events that have arrived must still be handled, and missed ones
    /// will follow.
    fn resume(&mut self) {
        self.reset();
    }
}

struct PastTick {
    tick: u64,
    input: Vec<Value>,
    /// The predicted entities after this tick.
    states: PredictedStates,
}

/// Predicts with the `shared/` rules. Where the server's state differs, it rolls back and runs them again.
#[derive(Default)]
pub struct Simulation {
    /// The predicted entities as the server had them after `confirmed_tick`.
    confirmed: PredictedStates,
    confirmed_tick: u64,
    /// From `confirmed_tick` on.
    history: VecDeque<PastTick>,
    /// The predicted entities as they were before `roll_back`.
    present: PredictedStates,
    /// Whether `roll_back` has undone changes to entities that are not predicted. Only a replay brings them back.
    has_undone_foreign_changes: bool,
    commands: PendingCommands,
    predicted_events: PredictedEvents,
    /// Events that are waiting for the client's handlers.
    events: Vec<Event>,
}

impl Simulation {
    /// Seconds of ticks that can be run again.
    const HISTORY: usize = 2;

    fn run_shared(
        &mut self,
        world: &mut World,
        rules: &mut Rules,
        input: &[Value],
        is_replay: bool,
    ) -> PredictedStates {
        if !is_replay {
            self.commands.start(world.tick);
        }
        if let Some(me) = world.me.and_then(|me| world.slot(me)) {
            for (index, value) in (0..).zip(input) {
                world.store(me, INPUT.field(index), value.clone());
            }
        }
        for event in rules.run_prediction(world, &self.commands.of_tick(world.tick)) {
            if self.is_new(world, &event, is_replay) {
                self.events.push(event);
            }
        }
        states::drop_unpredictable_spawns(world);
        world.capture_predicted()
    }

    fn is_new(&mut self, world: &World, event: &Event, is_replay: bool) -> bool {
        let Some(origin) = event.origin else { return !is_replay };
        let emission = Emission { kind: event.kind, from: origin.entity, tick: world.tick };
        // A player's own rules have the player as their owner too.
        let is_of_command = Some(origin.entity) == world.me && origin.owner.is_none();
        if !is_of_command {
            return self.predicted_events.predicted(emission, world.tick_rate());
        }
        if !is_replay {
            self.predicted_events.commanded(emission, world.tick_rate());
        }
        !is_replay
    }

    fn replay(&mut self, world: &mut World, rules: &mut Rules) {
        let present_tick = world.tick;
        let mut history = std::mem::take(&mut self.history);
        states::restore(world, &self.confirmed, true);
        for past in &mut history {
            world.tick = past.tick;
            past.states = match past.tick > self.confirmed_tick {
                true => self.run_shared(world, rules, &past.input, true),
                false => self.confirmed.clone(),
            };
        }
        world.tick = present_tick;
        self.history = history;
    }

    /// Replays, and returns how that has changed the present.
    fn correct(&mut self, world: &mut World, rules: &mut Rules) -> Vec<Correction> {
        let last_but_one = self.history.len().checked_sub(2);
        let previous =
            last_but_one.map(|at| std::mem::take(&mut self.history[at].states)).unwrap_or_default();
        self.replay(world, rules);
        world.net.rollback_ticks =
            self.history.iter().filter(|past| past.tick > self.confirmed_tick).count() as u64;
        let states_at = |at: Option<usize>| at.map_or(&self.confirmed, |at| &self.history[at].states);
        let before = Motion { previous: &previous, present: &self.present };
        let after = Motion {
            previous: states_at(last_but_one),
            present: states_at(self.history.len().checked_sub(1)),
        };
        let corrections = correction::between(before, after, self.history.len());

        let smoothed = corrections.iter().filter(|correction| !correction.is_teleport);
        let size = smoothed.map(|correction| correction.shift.length()).fold(0.0, f32::max);
        if size > 0.0 {
            world.net.correction_px = size;
            world.net.max_correction_px = world.net.max_correction_px.max(size);
        }
        for correction in corrections.iter().filter(|correction| correction.was != correction.is) {
            world.transfer_local_state(correction.was, correction.is);
        }
        corrections
    }
}

impl Simulate for Simulation {
    fn roll_back(&mut self, world: &mut World) {
        self.present = world.capture_predicted();
        self.has_undone_foreign_changes = world.undo_foreign_changes();
        states::restore(world, &self.confirmed, false);
    }

    fn reconcile(&mut self, world: &mut World, rules: &mut Rules, snapshot: &Snapshot) -> Vec<Correction> {
        for &EventDelivery { ref event, tick, predicted_from } in &snapshot.events {
            let emission = predicted_from.map(|from| Emission { kind: event.kind, from, tick });
            if emission.is_none_or(|emission| self.predicted_events.confirmed(emission, world.tick_rate())) {
                self.events.push(event.clone());
            }
        }
        states::mark_predicted(world);
        let confirmed = world.capture_predicted().without_spawns();
        let verified_tick = self.confirmed_tick;
        self.confirmed_tick = snapshot.exact_tick.unwrap_or(verified_tick);
        while self.history.pop_front_if(|past| past.tick < self.confirmed_tick).is_some() {}

        let predicted =
            self.history.front().filter(|past| past.tick == self.confirmed_tick).map(|past| &past.states);
        let is_right = match predicted {
            Some(predicted) => *predicted == confirmed,
            None => snapshot.exact_tick.is_none() && self.confirmed == confirmed,
        };
        // A command that ran in another tick has usually had the same effect.
        let is_mistimed =
            snapshot.exact_tick.is_some_and(|tick| self.commands.confirm(snapshot.commands_applied, tick));
        let is_given_up = |id| {
            let is_leave = |change: &Change| matches!(change, Change::Leave { id: gone, why: Absence::OutOfView } if *gone == id);
            !EntityId::is_local(id) && world.slot(id).is_some() || snapshot.changes.iter().any(is_leave)
        };
        let wrong = predicted.filter(|_| !is_right && !is_mistimed);
        if let Some(wrong) =
            wrong.and_then(|predicted| states::misprediction(world, predicted, &confirmed, is_given_up))
        {
            world.net.corrections += 1;
            world.net.mispredicted = Some(wrong);
            world.net.correction_px = 0.0;
        }
        self.confirmed = confirmed;
        if is_right && !is_mistimed && !self.has_undone_foreign_changes {
            states::restore(world, &self.present, true);
            return Vec::new();
        }
        self.predicted_events.roll_back(verified_tick, self.confirmed_tick);
        self.correct(world, rules)
    }

    fn add_command(&mut self, command: Event, tick: u64, count: u64) {
        self.commands.push(command, tick, count);
    }

    fn predict(&mut self, world: &mut World, rules: &mut Rules, input: Vec<Value>) {
        let states = self.run_shared(world, rules, &input, false);
        self.history.push_back(PastTick { tick: world.tick, input, states });
        if self.history.len() > Self::HISTORY * world.tick_rate() as usize {
            self.history.pop_front();
        }
    }

    fn run_local(&mut self, world: &mut World, rules: &mut Rules, events: &[Event]) {
        rules.start_tick(world);
        for event in events.iter().chain(&self.events) {
            rules.deliver(world, event);
        }
        self.events.clear();
        rules.run_tick(world);
    }

    fn forget_ticks(&mut self) {
        self.history.clear();
        self.commands.forget_ticks();
        self.predicted_events.forget();
    }

    fn reset(&mut self) {
        *self = Self::default();
    }

    fn resume(&mut self) {
        let Self { events, predicted_events, .. } = std::mem::take(self);
        self.events = events;
        self.predicted_events = predicted_events.resumed();
    }
}
