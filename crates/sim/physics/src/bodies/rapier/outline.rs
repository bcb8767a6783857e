//! Merges many pieces into one outline, because a body catches on the internal edges where pieces meet.

use std::collections::BTreeMap;

use glam::{DVec2, Vec2};
use rapier2d::parry::shape::{Polyline, PolylineFlags};
use rapier2d::prelude::SharedShape;

/// A point in fixed-point steps, so that collinear edges are found exactly.
type Point = [i64; 2];
pub(super) type Edge = [Point; 2];

const STEPS_PER_PIXEL: f64 = 64.0;

/// The ends are within [`crate::geometry::MAX_DISTANCE`] of the origin.
pub(super) fn edge(from: DVec2, to: DVec2) -> Edge {
    [from, to].map(|end| (end * STEPS_PER_PIXEL).round().to_array().map(|steps| steps as i64))
}

/// Edges that run against each other cancel, and those that continue each other join.
pub(super) fn merged(edges: impl IntoIterator<Item = Edge>) -> Vec<Edge> {
    // For each point of each line: the change there in the number of edges that run forward.
    let mut changes: BTreeMap<(Point, i64, Point), i32> = BTreeMap::new();
    for [from, to] in edges.into_iter().filter(|[from, to]| from != to) {
        let first = from.min(to);
        let last = from.max(to);
        let span = [last[0] - first[0], last[1] - first[1]];
        let direction = span.map(|axis| axis / greatest_common_divisor(span[0].abs(), span[1].abs()));
        let line = direction[0] * first[1] - direction[1] * first[0];
        *changes.entry((direction, line, from)).or_default() += 1;
        *changes.entry((direction, line, to)).or_default() -= 1;
    }
    let mut merged = Vec::new();
    let mut start = [0; 2];
    let mut forward = 0_i32;
    for ((.., point), change) in changes {
        if (forward + change).signum() != forward.signum() {
            if forward != 0 {
                merged.push(if forward > 0 { [start, point] } else { [point, start] });
            }
            start = point;
        }
        forward += change;
    }
    merged
}

fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// With `has_outside`, each edge is solid only from its left, as the screen shows it.
pub(super) fn polyline(edges: &[Edge], has_outside: bool) -> Option<SharedShape> {
    let mut indices = BTreeMap::new();
    let mut points = Vec::new();
    let mut index_of = |point: Point| {
        *indices.entry(point).or_insert_with(|| {
            points.push(Vec2::from(point.map(|steps| (steps as f64 / STEPS_PER_PIXEL) as f32)));
            points.len() as u32 - 1
        })
    };
    let mut ends = Vec::from_iter(edges.iter().map(|edge| edge.map(&mut index_of)));
    ends.retain(|&[from, to]| points[from as usize] != points[to as usize]);
    let flags = if has_outside { PolylineFlags::ORIENTED } else { PolylineFlags::empty() };
    (!ends.is_empty()).then(|| SharedShape::new(Polyline::with_flags(points, Some(ends), flags)))
}
