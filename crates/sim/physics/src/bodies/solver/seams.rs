//! Finds the contacts with sides and corners that a neighbouring piece covers. A body that slides from one
//! tile or collider to the next would catch on those.

use glam::DVec2;

use super::collision::ObstaclePiece;
use crate::colliders::Driver;
use crate::geometry::{Manifold, area_between};

/// Pieces that are this near count as joined.
const JOINED: f64 = 0.1;
/// How far along a face it is checked for being exposed.
const PROBE: f64 = 0.5;

/// `manifold` is a body's contact with the obstacle at index `at`.
pub(super) fn is_seam(obstacles: &[ObstaclePiece], at: usize, manifold: &Manifold) -> bool {
    obstacles.len() > 1
        && manifold.points().iter().all(|point| is_covered(obstacles, at, point.position, -manifold.normal))
}

fn is_covered(obstacles: &[ObstaclePiece], at: usize, point: DVec2, normal: DVec2) -> bool {
    let own = &obstacles[at];
    let around = area_between(point - JOINED, point + JOINED);
    let own_gap = |point| own.piece.convex.gap(point).width;
    obstacles.iter().enumerate().any(|(index, other)| {
        let gap = |point| other.piece.convex.gap(point).width;
        let is_hidden = |side: f64| {
            let beside = point + normal.perp() * side;
            own_gap(beside) > 1e-4 || gap(beside) < JOINED
        };
        index != at
            && other.piece.area.touches(around)
            && (other.of.properties.driver == Driver::Rules || other.of.is_tiles())
            && (own.is_one_way || !other.is_one_way)
            && gap(point + normal) < own_gap(point + normal) - 1e-6
            && gap(point) < JOINED
            && is_hidden(PROBE)
            && is_hidden(-PROBE)
    })
}
