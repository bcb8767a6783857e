//! The player's commands that are predicted, until the server has applied them.

use std::collections::VecDeque;

use gaggle_world::Event;

struct Pending {
    command: Event,
    /// The tick in which the prediction runs it.
    tick: u64,
    /// How many of the player's commands it completes.
    count: u64,
    has_run: bool,
}

#[derive(Default)]
pub(super) struct PendingCommands(VecDeque<Pending>);

impl PendingCommands {
    pub fn push(&mut self, command: Event, tick: u64, count: u64) {
        self.0.push_back(Pending { command, tick, count, has_run: false });
    }

    /// Call it for a tick that is predicted for the first time.
    pub fn start(&mut self, tick: u64) {
        for pending in self.0.iter_mut().filter(|pending| !pending.has_run && pending.tick <= tick) {
            pending.tick = tick;
            pending.has_run = true;
        }
    }

    pub fn of_tick(&self, tick: u64) -> Vec<Event> {
        let pending = self.0.iter().filter(|pending| pending.has_run && pending.tick == tick);
        pending.map(|pending| pending.command.clone()).collect()
    }

    /// Drops the commands that the server had applied by this tick, and moves those that are late to the next one. Returns
    /// whether any has run in another tick than was predicted.
    pub fn confirm(&mut self, applied: u64, tick: u64) -> bool {
        let mut is_mistimed = false;
        while let Some(done) = self.0.pop_front_if(|pending| pending.count <= applied) {
            is_mistimed |= done.tick > tick;
        }
        for late in self.0.iter_mut().filter(|pending| pending.tick <= tick) {
            is_mistimed = true;
            late.tick = tick + 1;
        }
        is_mistimed
    }

    /// Called when the clock has gone back, and the history of ticks is gone.
    pub fn forget_ticks(&mut self) {
        for pending in &mut self.0 {
            pending.tick = 0;
            pending.has_run = false;
        }
    }
}
