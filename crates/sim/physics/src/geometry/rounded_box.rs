//! The distance between rectangles and circles, which is much quicker to find than that between any two pieces.

use glam::DVec2;

use super::{Convex, Pose, Shape, ShapeKind};

/// A rectangle or a circle, in its collider's frame.
#[derive(Clone, Copy)]
pub(crate) struct RoundedBox {
    center: DVec2,
    /// Half a rectangle's size, or zero.
    half: DVec2,
    /// A circle's radius, or zero.
    radius: f64,
}

impl RoundedBox {
    /// `pieces` are those of the shape.
    pub fn of(shape: &Shape, pieces: &[Convex]) -> Option<Self> {
        let [Convex { corners, radius }] = pieces else { return None };
        let (first, last) = match (shape.kind, &corners[..]) {
            (ShapeKind::Rect, &[first, _, last, _]) => (first, last),
            (ShapeKind::Circle, &[center]) => (center, center),
            _ => return None,
        };
        Some(Self { center: (first + last) / 2.0, half: (last - first).abs() / 2.0, radius: *radius })
    }

    /// Whether the gap between two is at most `width`, which is negative for an overlap. `None` if it is so near
    /// to that width that [`Convex::gap`] might round it the other way.
    #[inline]
    pub fn is_within(&self, pose: Pose, other: &Self, other_pose: Pose, width: f64) -> Option<bool> {
        const DOUBT: f64 = 0.001;
        let width = width + self.radius + other.radius;
        let (pose, other_pose) =
            (pose.at(pose.to_world(self.center)), other_pose.at(other_pose.to_world(other.center)));
        let gap = if other.half == DVec2::ZERO {
            self.gap_to(pose.to_local(other_pose.position))
        } else if self.half == DVec2::ZERO {
            other.gap_to(other_pose.to_local(pose.position))
        } else {
            let (theirs, ours) = (other_pose.seen_from(pose), pose.seen_from(other_pose));
            let between_faces = self.face_gap(other, theirs).max(other.face_gap(self, ours));
            // The true gap is wider only where they are apart, and corner to corner.
            match between_faces > 0.0 && between_faces < width + DOUBT {
                true => self.corner_gap(other, theirs).min(other.corner_gap(self, ours)),
                false => between_faces,
            }
        };
        ((gap - width).abs() >= DOUBT).then_some(gap < width)
    }

    /// From the rectangle to a point that is relative to its centre. It is negative inside.
    #[inline]
    fn gap_to(&self, point: DVec2) -> f64 {
        let outside = point.abs() - self.half;
        if outside.min_element() > 0.0 { outside.length() } else { outside.max_element() }
    }

    /// How far another rectangle is outside the face that it is furthest outside of.
    #[inline]
    fn face_gap(&self, other: &Self, pose: Pose) -> f64 {
        let turn = pose.turn.abs();
        let extent = turn * other.half.x + DVec2::new(turn.y, turn.x) * other.half.y;
        (pose.position.abs() - extent - self.half).max_element()
    }

    /// The gap to the nearest corner of another rectangle.
    fn corner_gap(&self, other: &Self, pose: Pose) -> f64 {
        let (first, second) = (other.half, DVec2::new(other.half.x, -other.half.y));
        let gap = |corner| self.gap_to(pose.to_world(corner));
        gap(first).min(gap(second)).min(gap(-first)).min(gap(-second))
    }
}
