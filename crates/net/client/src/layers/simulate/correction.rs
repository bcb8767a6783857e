//! The result of reconciliation, which the display and the sounds follow.

use gaggle_world::{EntityId, PredictedState, PredictedStates, limits};
use glam::Vec2;

/// A move counts as a teleport if it is this many pixels longer than the entity's speed explains.
pub(crate) const JUMP_DISTANCE: f32 = 48.0;

/// A predicted entity turned out to be elsewhere, or to have another id.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Correction {
    pub was: EntityId,
    pub is: EntityId,
    pub shift: Vec2,
    /// Whether the entity has jumped, so that the shift must not be smoothed.
    pub is_teleport: bool,
}

/// The predicted entities after the last two ticks.
#[derive(Clone, Copy)]
pub(super) struct Motion<'a> {
    pub previous: &'a PredictedStates,
    pub present: &'a PredictedStates,
}

impl Motion<'_> {
    /// In pixels a tick.
    fn speed(self, state: &PredictedState) -> f32 {
        let step = || Some(state.position?.distance(self.previous.find(state.id)?.position?));
        step().filter(|&step| step <= limits::TELEPORT).unwrap_or(0.0)
    }
}

/// Pairs each entity with itself, and each predicted spawn that is gone with the nearest new entity of its class. The replay
/// from `before` to `after` was `ticks` long.
pub(super) fn between(before: Motion, after: Motion, ticks: usize) -> Vec<Correction> {
    let mut added = Vec::from_iter(
        after.present.entities().iter().filter(|state| before.present.find(state.id).is_none()),
    );
    let corrections = before.present.entities().iter().filter_map(|old| {
        let shift = |new: &PredictedState| Some(new.position? - old.position?);
        let new = after.present.find(old.id).or_else(|| {
            let alike =
                added.iter().enumerate().filter(|(_, new)| old.id.is_local() && new.class == old.class);
            let distances = alike.filter_map(|(at, new)| Some((at, shift(new)?.length())));
            let (at, _) = distances
                .filter(|&(_, distance)| distance <= limits::TELEPORT)
                .min_by(|a, b| a.1.total_cmp(&b.1))?;
            Some(added.swap_remove(at))
        })?;
        let shift = shift(new).filter(|&shift| old.id != new.id || shift != Vec2::ZERO)?;
        // At its speed, it could have gone this far in the wrong direction and in the right one.
        let reach = JUMP_DISTANCE + (before.speed(old) + after.speed(new)) * 1.5 * ticks as f32;
        let is_teleport = shift.length() > reach || old.teleport_tick != new.teleport_tick;
        Some(Correction { was: old.id, is: new.id, shift, is_teleport })
    });
    corrections.collect()
}
