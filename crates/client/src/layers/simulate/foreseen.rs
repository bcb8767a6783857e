//! Lets a predicted event through once, though prediction, each replay and the server all emit it.
//!
//! A correction may change an event's fields and move it by a few ticks, so events are matched by their kind
//! and by nearness in time.

use std::collections::VecDeque;

use gaggle_world::EventId;

struct Handled {
    kind: EventId,
    tick: u64,
    /// Whether the prediction as it now stands has emitted it.
    is_predicted: bool,
    /// Whether the server's copy has come.
    is_confirmed: bool,
}

#[derive(Default)]
pub(super) struct Foreseen(VecDeque<Handled>);

impl Foreseen {
    /// Seconds for which an event is remembered: longer than the server's copy can take.
    const MEMORY: u64 = 10;
    const CAPACITY: usize = 4096;

    /// Returns whether the event is new.
    pub fn predicted(&mut self, kind: EventId, tick: u64, tick_rate: u32) -> bool {
        let twin =
            self.nearest(kind, tick, u64::from(tick_rate / 10).max(2), |handled| !handled.is_predicted);
        let is_new = twin.map(|twin| (twin.is_predicted, twin.tick) = (true, tick)).is_none();
        is_new && self.add(Handled { kind, tick, is_predicted: true, is_confirmed: false }, tick_rate)
    }

    /// Returns whether the server's event is new. A late input makes it later than it was predicted.
    pub fn confirmed(&mut self, kind: EventId, tick: u64, tick_rate: u32) -> bool {
        // Both sides keep their order, so the oldest in reach is the twin even when a later one is nearer.
        let reach = u64::from(tick_rate / 2).max(4);
        let is_twin = |handled: &&mut Handled| {
            handled.kind == kind && !handled.is_confirmed && handled.tick.abs_diff(tick) <= reach
        };
        let is_new = self.0.iter_mut().find(is_twin).map(|twin| twin.is_confirmed = true).is_none();
        // It is in the server's past, which no replay reaches unless its state is late.
        is_new && self.add(Handled { kind, tick, is_predicted: false, is_confirmed: true }, tick_rate)
    }

    /// The prediction was right at `verified`, and is run again from `confirmed`.
    pub fn roll_back(&mut self, verified: u64, confirmed: u64) {
        for handled in &mut self.0 {
            let is_settled = handled.tick <= verified || handled.tick <= confirmed && handled.is_confirmed;
            handled.is_predicted = is_settled && (handled.is_predicted || handled.is_confirmed);
        }
    }

    fn nearest(
        &mut self,
        kind: EventId,
        tick: u64,
        reach: u64,
        is_free: fn(&Handled) -> bool,
    ) -> Option<&mut Handled> {
        let candidates = self.0.iter_mut().filter(|handled| handled.kind == kind && is_free(handled));
        candidates
            .filter(|handled| handled.tick.abs_diff(tick) <= reach)
            .min_by_key(|handled| handled.tick.abs_diff(tick))
    }

    fn add(&mut self, handled: Handled, tick_rate: u32) -> bool {
        let forgotten = handled.tick.saturating_sub(Self::MEMORY * u64::from(tick_rate));
        while self.0.len() >= Self::CAPACITY || self.0.front().is_some_and(|oldest| oldest.tick < forgotten) {
            self.0.pop_front();
        }
        self.0.push_back(handled);
        true
    }
}
