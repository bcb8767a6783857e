//! Polygons and lines, as triangles.

use gaggle_catalog::Area;
use gaggle_present::{Instance, Rgba};
use gaggle_world::Value;
use glam::{Affine2, Vec2};

use super::sketch::Sketch;

/// A sharp corner reaches no further than this many half widths.
const LONGEST_MITRE: f32 = 3.0;

/// A list's points, with none twice in a row.
pub(super) fn points_of(values: &[Value], is_closed: bool) -> Vec<Vec2> {
    let mut points = Vec::from_iter(
        values.iter().filter_map(|value| if let Value::Vec2(point) = value { Some(*point) } else { None }),
    );
    points.dedup();
    if is_closed && points.len() > 1 && points.first() == points.last() {
        points.pop();
    }
    points
}

pub(super) fn around(points: &[Vec2]) -> Area {
    Area::of(points.iter().copied())
}

impl Sketch<'_> {
    pub fn polygon(&mut self, transform: Affine2, points: &[Vec2], color: Rgba) {
        if points.len() >= 3 && around(points).transformed(transform).touches(self.view) {
            Instance::polygon(
                points,
                |point| transform.transform_point2(point),
                color,
                &mut self.list.instances,
            );
        }
    }

    /// One strip, so that a faint line is no darker where it bends.
    pub fn line(&mut self, transform: Affine2, points: &[Vec2], width: f32, is_closed: bool, color: Rgba) {
        let (count, is_closed) = (points.len(), is_closed && points.len() > 2);
        if count < 2
            || width <= 0.0
            || !around(points)
                .grown(Vec2::splat(width * LONGEST_MITRE))
                .transformed(transform)
                .touches(self.view)
        {
            return;
        }
        let segments = if is_closed { count } else { count - 1 };
        let normal =
            |segment: usize| (points[(segment + 1) % count] - points[segment]).normalize_or_zero().perp();
        let sides = |at: usize| {
            let before = normal(if is_closed { (at + count - 1) % count } else { at.saturating_sub(1) });
            let mean = (before + normal(at.min(segments - 1))).try_normalize().unwrap_or(before);
            let reach = mean * (width / 2.0 / mean.dot(before).max(1.0 / LONGEST_MITRE));
            [points[at] + reach, points[at] - reach].map(|point| transform.transform_point2(point))
        };
        for segment in 0..segments {
            let ([left, right], [next_left, next_right]) = (sides(segment), sides((segment + 1) % count));
            let [is_first, is_last] = [0, segments - 1].map(|end| !is_closed && segment == end);
            self.list.instances.extend(Instance::triangle(
                [left, right, next_right],
                [is_first, true, false],
                color,
            ));
            self.list.instances.extend(Instance::triangle(
                [left, next_right, next_left],
                [false, is_last, true],
                color,
            ));
        }
    }
}
