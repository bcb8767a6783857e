//! Finds what a fast collider has passed through within one tick.

use gaggle_world::{EntityId, World};
use glam::DVec2;

use crate::colliders::{Collider, Colliders};
use crate::surroundings::Surroundings;
use crate::work::StepCounter;

/// The colliders on a path that `lets_it_pass` picks, with their normals. A path that is too short to have
/// skipped anything gives none.
pub(crate) fn passed_through(
    (world, colliders): (&World, &Colliders),
    me: &Collider,
    path: &[DVec2],
    lets_it_pass: &dyn Fn(&Collider) -> bool,
    work: &StepCounter,
) -> Vec<(EntityId, DVec2)> {
    const MAX_HITS: usize = 256;
    /// This pays for the four events that a hit causes.
    const STEPS_PER_HIT: usize = 200;
    let mut found = Vec::new();
    let legs = || path.windows(2).map(|ends| (ends[0], ends[1] - ends[0]));
    if legs().map(|(_, leg)| leg.length()).sum::<f64>() > f64::from(me.area.size().min_element()) / 2.0 {
        let filter = |other: &Collider| me.meets(other) && lets_it_pass(other);
        let mut surroundings = Surroundings::new(
            (world, colliders),
            me.geometry.pieces(),
            me.pose,
            Some(me.properties),
            &filter,
            work,
        );
        for (from, leg) in legs() {
            while found.len() < MAX_HITS
                && let Some(impact) = surroundings
                    .cast(from, leg, &|obstacle, _| found.iter().all(|&(id, _)| id != obstacle.of.id))
            {
                _ = work.add(STEPS_PER_HIT + found.len() * found.len() / 4);
                found.push((impact.with.id, impact.normal));
            }
        }
    }
    found
}
