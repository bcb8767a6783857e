//! Delivers a predicted event only once, although the prediction, each replay and the server all emit it.
//!
//! A correction may change an event's fields and move it by a few ticks, so events are matched by their kind,
//! the entity that they came from, and nearness in time.

use std::collections::VecDeque;

use gaggle_protocol::TIMEOUT;
use gaggle_world::{EntityId, EventId};

#[derive(Clone, Copy)]
pub(super) struct Emission {
    pub kind: EventId,
    pub from: EntityId,
    pub tick: u64,
}

impl Emission {
    /// A predicted spawn has another id in each replay, and on the server.
    fn matches(self, other: Self) -> bool {
        self.kind == other.kind && (self.from == other.from || self.from.is_local() || other.from.is_local())
    }
}

struct Handled {
    emission: Emission,
    /// Whether the current prediction has emitted it.
    is_predicted: bool,
    /// Whether the server's copy has come.
    is_confirmed: bool,
    /// Whether it came from a command. A late command moves by any number of ticks, so replays do not emit its events again.
    is_of_command: bool,
}

#[derive(Default)]
pub(super) struct PredictedEvents {
    handled: VecDeque<Handled>,
    /// Events of earlier connections that the server has not confirmed. Its copy may be as late as the outage
    /// was long.
    unconfirmed: VecDeque<Emission>,
}

impl PredictedEvents {
    /// Seconds for which an event is remembered: longer than the server's copy can take.
    const MEMORY: u64 = 10;
    const CAPACITY: usize = 4096;

    /// Returns whether the event is new.
    pub fn predicted(&mut self, emission: Emission, tick_rate: u32) -> bool {
        let distance = |handled: &&mut Handled| handled.emission.tick.abs_diff(emission.tick);
        let candidates = self
            .handled
            .iter_mut()
            .filter(|handled| !handled.is_predicted && handled.emission.matches(emission));
        let window = u64::from(tick_rate / 10).max(2);
        let same = candidates.filter(|same| distance(same) <= window).min_by_key(distance);
        if let Some(same) = same {
            same.is_predicted = true;
            same.emission.tick = emission.tick;
            return false;
        }
        self.add(
            Handled { emission, is_predicted: true, is_confirmed: false, is_of_command: false },
            tick_rate,
        );
        true
    }

    /// Notes an event of a command that runs for the first time.
    pub fn commanded(&mut self, emission: Emission, tick_rate: u32) {
        self.add(
            Handled { emission, is_predicted: true, is_confirmed: false, is_of_command: true },
            tick_rate,
        );
    }

    /// Returns whether the server's event is new. A late input makes it later than it was predicted, by as
    /// long as a link can be out.
    pub fn confirmed(&mut self, emission: Emission, tick_rate: u32) -> bool {
        let late = TIMEOUT.as_secs() * u64::from(tick_rate);
        let early = u64::from(tick_rate / 10).max(2);
        let window = emission.tick.saturating_sub(late)..=emission.tick + early;
        let earlier = self
            .unconfirmed
            .iter()
            .position(|earlier| earlier.matches(emission) && window.contains(&earlier.tick));
        if earlier.and_then(|at| self.unconfirmed.remove(at)).is_some() {
            return false;
        }
        let candidates = self
            .handled
            .iter_mut()
            .filter(|handled| !handled.is_confirmed && handled.emission.matches(emission));
        // Prefer a match on the same tick, and otherwise the oldest, since both sides emit in the same order.
        let same = candidates
            .filter(|same| window.contains(&same.emission.tick))
            .min_by_key(|same| same.emission.tick != emission.tick);
        if let Some(same) = same {
            same.is_confirmed = true;
            return false;
        }
        // It is in the server's past, which no replay reaches unless its state is late.
        self.add(
            Handled { emission, is_predicted: false, is_confirmed: true, is_of_command: false },
            tick_rate,
        );
        true
    }

    /// Keeps the unconfirmed events for a new connection of the same player.
    pub fn resumed(mut self) -> Self {
        self.unconfirmed.extend(
            self.handled.drain(..).filter(|handled| !handled.is_confirmed).map(|handled| handled.emission),
        );
        self.unconfirmed.drain(..self.unconfirmed.len().saturating_sub(Self::CAPACITY));
        self
    }

    /// Called when the clock has gone back.
    pub fn forget(&mut self) {
        self.handled.clear();
    }

    /// The prediction was right at `verified`, and is run again from `confirmed`.
    pub fn roll_back(&mut self, verified: u64, confirmed: u64) {
        for Handled { emission, is_predicted, is_confirmed, is_of_command } in &mut self.handled {
            let is_settled =
                *is_of_command || emission.tick <= verified || emission.tick <= confirmed && *is_confirmed;
            *is_predicted = is_settled && (*is_predicted || *is_confirmed);
        }
    }

    fn add(&mut self, handled: Handled, tick_rate: u32) {
        let forgotten = handled.emission.tick.saturating_sub(Self::MEMORY * u64::from(tick_rate));
        while self.handled.len() >= Self::CAPACITY
            || self.handled.front().is_some_and(|oldest| oldest.emission.tick < forgotten)
        {
            self.handled.pop_front();
        }
        self.handled.push_back(handled);
    }
}
