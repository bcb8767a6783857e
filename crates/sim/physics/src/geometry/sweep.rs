//! The distance from a point to a convex piece, and ray casts against one.

use glam::DVec2;

use super::Convex;

/// How deep, in pixels, a path may graze a piece without hitting it. A hit still stops at the true surface.
/// So a mover rests at whole coordinates and fits a gap of its own width, but catches on no seam in the
/// floor.
pub(crate) const SLOP: f64 = 0.03;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    /// Negative inside the piece.
    pub width: f64,
    /// The direction of the shortest way out.
    pub normal: DVec2,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    /// The distance to the surface.
    pub distance: f64,
    /// The distance to where the path is deeper than the slop. Of several pieces, the one with the least has
    /// an exposed face.
    pub depth_distance: f64,
    pub normal: DVec2,
    pub starts_inside: bool,
}

/// Where a line enters a piece, which may be behind its start.
struct RayEntry {
    distance: f64,
    normal: DVec2,
    is_at_corner: bool,
}

/// Lengths that differ by less are taken to be equal.
const EPSILON: f64 = 0.001;

#[inline]
pub(super) fn outward(a: DVec2, b: DVec2) -> DVec2 {
    -(b - a).perp().normalize_or(DVec2::Y)
}

impl Convex {
    pub fn gap(&self, point: DVec2) -> Gap {
        let mut face = Gap { width: f64::NEG_INFINITY, normal: DVec2::NEG_Y };
        for (a, b) in self.edges() {
            let normal = outward(a, b);
            if (point - a).dot(normal) > face.width {
                face = Gap { width: (point - a).dot(normal), normal };
            }
        }
        if self.corners.len() < 3 || face.width > 0.0 {
            let mut away = point - self.corners[0];
            for (a, b) in self.edges() {
                let fraction = ((point - a).dot(b - a) / (b - a).length_squared()).clamp(0.0, 1.0);
                let offset = point - (a + (b - a) * fraction);
                away = if offset.length_squared() < away.length_squared() { offset } else { away };
            }
            let width = away.length();
            face = Gap { width, normal: if width > EPSILON { away / width } else { face.normal } };
        }
        Gap { width: face.width - self.radius, ..face }
    }

    /// Casts an endless ray along a unit vector. A ray that starts inside hits at once, unless it is on its way out.
    pub fn sweep(&self, from: DVec2, direction: DVec2, slop: f64) -> Option<Sweep> {
        let RayEntry { distance, normal, is_at_corner } = self.entry(from, direction, -slop)?;
        if distance < 0.0 {
            let Gap { width, normal } = self.gap(from);
            let goes_deeper = width <= -slop / 2.0 && direction.dot(normal) < -1e-6;
            return goes_deeper.then_some(Sweep {
                distance: 0.0,
                depth_distance: 0.0,
                normal,
                starts_inside: true,
            });
        }
        // A path exactly through a seam meets one piece at a face and the next at a corner, whose normal is
        // ambiguous.
        let depth_distance = if is_at_corner { distance + 2.0 * EPSILON } else { distance };
        let distance = self.entry(from, direction, 0.0).map_or(distance, |surface| surface.distance.max(0.0));
        Some(Sweep { distance, depth_distance, normal, starts_inside: false })
    }

    /// How far a point inside must go along a unit vector to be out.
    pub fn exit(&self, from: DVec2, direction: DVec2) -> f64 {
        self.entry(from, -direction, 0.0).map_or(0.0, |entry| -entry.distance)
    }

    fn entry(&self, from: DVec2, direction: DVec2, margin: f64) -> Option<RayEntry> {
        match self.radius + margin {
            radius if radius <= 0.0 && self.corners.len() > 2 => self.sharp_entry(from, direction, radius),
            radius if radius >= 0.0 => self.round_entry(from, direction, radius),
            _ => None,
        }
    }

    /// Clips the line by each edge, moved outward by `margin`.
    fn sharp_entry(&self, from: DVec2, direction: DVec2, margin: f64) -> Option<RayEntry> {
        let mut enters = f64::NEG_INFINITY;
        let mut second = f64::NEG_INFINITY;
        let mut leaves = f64::INFINITY;
        let mut face = DVec2::ZERO;
        for (a, b) in self.edges() {
            let normal = outward(a, b);
            let height = (from - a).dot(normal) - margin;
            let approach = -direction.dot(normal);
            if approach > 0.0 {
                let distance = height / approach;
                second = second.max(distance.min(enters));
                if distance > enters {
                    enters = distance;
                    face = normal;
                }
            } else if approach < 0.0 {
                leaves = leaves.min(height / approach);
            } else if height > 0.0 {
                return None;
            }
        }
        (enters <= leaves).then_some(RayEntry {
            distance: enters,
            normal: face,
            is_at_corner: enters - second < EPSILON,
        })
    }

    fn round_entry(&self, from: DVec2, direction: DVec2, radius: f64) -> Option<RayEntry> {
        let faces = self.edges().filter_map(|(a, b)| {
            let normal = outward(a, b);
            let approach = Some(-direction.dot(normal)).filter(|&approach| approach > 0.0)?;
            let distance = ((from - a).dot(normal) - radius) / approach;
            let along = (from + direction * distance - a).dot(b - a) / (b - a).length_squared();
            (-1e-9..=1.0 + 1e-9).contains(&along).then_some(RayEntry {
                distance,
                normal,
                is_at_corner: false,
            })
        });
        let corners = self.corners.iter().filter_map(|&corner| {
            let ahead = (corner - from).dot(direction);
            let aside = (corner - from).perp_dot(direction);
            let distance =
                ahead - Some(radius * radius - aside * aside).filter(|&squared| squared > 0.0)?.sqrt();
            let normal = (from + direction * distance - corner).normalize_or(-direction);
            Some(RayEntry { distance, normal, is_at_corner: true })
        });
        faces.chain(corners).reduce(|a, b| if b.distance < a.distance { b } else { a })
    }
}
