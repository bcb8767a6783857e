//! Position history for lag compensation: where entities were in the last quarter of a second.

use std::collections::VecDeque;

use glam::Vec2;

use super::World;
use crate::builtin::TELEPORT_TICK;
use crate::{EntityId, Slot, limits};

struct Trail {
    id: EntityId,
    /// Each position holds until the next one's tick.
    points: VecDeque<(u64, Vec2)>,
}

#[derive(Default)]
pub(super) struct PositionHistory {
    trails: Vec<Option<Trail>>,
    /// The longest step of each recent tick.
    steps: VecDeque<f32>,
}

impl World {
    /// Turns on [`World::record_positions`], which costs a little for each entity that moves.
    pub fn enable_position_history(&mut self) {
        self.history.get_or_insert_default();
    }

    pub fn has_position_history(&self) -> bool {
        self.history.is_some()
    }

    /// Records the positions at the end of a tick.
    pub fn record_positions(&mut self) {
        let Some(mut history) = self.history.take() else { return };
        let kept_ticks = u64::from(limits::REWIND_MS * self.tick_rate).div_ceil(1000) + 1;
        let mut longest = 0f32;
        history.trails.resize_with(self.slot_count(), || None);
        for &slot in self.displaced.as_slice().iter().chain(self.reshaped.as_slice()) {
            let id = self.id(slot);
            let position = self.position(slot).filter(|_| self.is_alive(slot));
            let trail = &mut history.trails[slot.index()];
            if position.is_none() || trail.as_ref().is_some_and(|trail| trail.id != id) {
                *trail = None;
            }
            let Some(position) = position else { continue };
            let points = &mut trail.get_or_insert_with(|| Trail { id, points: VecDeque::new() }).points;
            if points.back().is_none_or(|&(_, last)| last != position) {
                if let Some((_, last)) = points.back() {
                    longest = longest.max(last.distance(position));
                }
                points.push_back((self.tick, position));
            }
            while points.get(1).is_some_and(|&(tick, _)| tick + kept_ticks <= self.tick) {
                points.pop_front();
            }
        }
        history.steps.push_front(longest);
        history.steps.truncate(kept_ticks as usize);
        self.history = Some(history);
    }

    /// Where the entity was after a tick, which may have a fraction. `None` if it had no position then.
    pub fn past_position(&self, slot: Slot, tick: f64) -> Option<Vec2> {
        let trail = self
            .history
            .as_ref()?
            .trails
            .get(slot.index())?
            .as_ref()
            .filter(|trail| trail.id == self.id(slot))?;
        let at = |tick: u64| {
            trail.points.iter().rfind(|&&(since, _)| since <= tick).map(|&(_, position)| position)
        };
        let before = at(tick as u64)?;
        let after = at(tick as u64 + 1)?;
        // Clients do not interpolate a teleport, so this does not either.
        let is_jump = before.distance(after) > limits::TELEPORT
            || self.field(slot, TELEPORT_TICK) == Some(tick.floor() + 1.0);
        Some(if is_jump { after } else { before + (after - before) * tick.fract() as f32 })
    }

    /// An upper bound on how far any recorded position is from the entity's latest one.
    pub(crate) fn history_reach(&self) -> f64 {
        self.history.iter().flat_map(|history| &history.steps).map(|&step| f64::from(step)).sum()
    }
}
