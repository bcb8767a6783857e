//! Rounded convex polygons, which all colliders are made of, and poses.

use gaggle_catalog::Area;
use glam::DVec2;
use smallvec::SmallVec;

use super::bounds::area_between;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pose {
    pub position: DVec2,
    /// The cosine and the sine of its rotation.
    pub turn: DVec2,
}

impl Pose {
    pub fn new(position: DVec2, rotation: f64) -> Self {
        Self { position, turn: if rotation == 0.0 { DVec2::X } else { DVec2::from_angle(rotation) } }
    }

    pub fn at(self, position: DVec2) -> Self {
        Self { position, ..self }
    }

    #[inline]
    pub fn to_world(self, point: DVec2) -> DVec2 {
        self.position + self.turn.rotate(point)
    }

    #[inline]
    pub fn to_local(self, point: DVec2) -> DVec2 {
        DVec2::new(self.turn.x, -self.turn.y).rotate(point - self.position)
    }

    /// The same pose, in the frame of another.
    #[inline]
    pub fn seen_from(self, other: Self) -> Self {
        Self { position: other.to_local(self.position), turn: other.at(DVec2::ZERO).to_local(self.turn) }
    }
}

/// All that is within `radius` of a convex polygon. One corner makes a circle, and two a capsule or a line.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Convex {
    /// In clockwise order on the screen, without duplicates.
    pub corners: SmallVec<[DVec2; 6]>,
    pub radius: f64,
}

impl Convex {
    /// Corners nearer than this are merged, since the edge between them would have no reliable direction.
    const MIN_EDGE: f64 = 0.001;

    /// The corners are those of a convex polygon, either way round. There is at least one.
    pub fn new(corners: impl IntoIterator<Item = DVec2>, radius: f64) -> Self {
        let mut convex = Self { corners: corners.into_iter().collect(), radius };
        let is_same = |a: DVec2, b: DVec2| a.distance(b) < Self::MIN_EDGE;
        convex.corners.dedup_by(|a, b| is_same(*a, *b));
        while matches!(convex.corners[..], [first, .., last] if is_same(first, last)) {
            convex.corners.pop();
        }
        let first = convex.corners[0];
        let winding: f64 = convex.edges().map(|(a, b)| (a - first).perp_dot(b - first)).sum();
        if convex.corners.len() > 2 && winding.abs() < Self::MIN_EDGE.powi(2) {
            let furthest = |from: DVec2| {
                let further = |a: DVec2, b: DVec2| if b.distance(from) > a.distance(from) { b } else { a };
                convex.corners.iter().copied().fold(from, further)
            };
            return Self::new([furthest(first), furthest(furthest(first))], radius);
        }
        if winding < 0.0 {
            convex.corners.reverse();
        }
        convex
    }

    /// A line has two edges, one each way. A point has none.
    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        let corners = &self.corners[..];
        (0..self.edge_count()).map(move |at| (corners[at], *corners.get(at + 1).unwrap_or(&corners[0])))
    }

    #[inline]
    fn edge_count(&self) -> usize {
        if self.corners.len() == 1 { 0 } else { self.corners.len() }
    }

    pub fn area(&self) -> Area {
        self.bounds(|corner| corner)
    }

    /// The area that it would have if it were placed.
    pub fn area_at(&self, pose: Pose) -> Area {
        self.bounds(|corner| pose.to_world(corner))
    }

    #[inline]
    fn bounds(&self, place: impl Fn(DVec2) -> DVec2) -> Area {
        let (mut min, mut max) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        for &corner in &self.corners[..] {
            let corner = place(corner);
            (min, max) = (min.min(corner), max.max(corner));
        }
        area_between(min - self.radius, max + self.radius)
    }

    pub fn placed(&self, pose: Pose) -> Self {
        let mut corners = SmallVec::from_slice(&self.corners);
        for corner in &mut corners[..] {
            *corner = pose.to_world(*corner);
        }
        Self { corners, ..*self }
    }

    /// The positions at which `moving` would overlap this: their Minkowski difference.
    pub fn obstacle_to(&self, moving: &Self) -> Self {
        let ours = CornerCycle::new(&self.corners, 1.0);
        let theirs = CornerCycle::new(&moving.corners, -1.0);
        let mut corners = SmallVec::new();
        let mut i = 0;
        let mut j = 0;
        // Merges the edges of both in the order of their directions.
        loop {
            corners.push(ours.corner(i) + theirs.corner(j));
            let turn = match (i < self.edge_count(), j < moving.edge_count()) {
                (true, true) => ours.edge(i).perp_dot(theirs.edge(j)),
                (true, false) => 1.0,
                (false, _) => -1.0,
            };
            let is_parallel = turn == 0.0;
            if turn > 0.0 {
                i += 1;
            } else {
                i += usize::from(is_parallel);
                j += 1;
            }
            if i >= self.edge_count() && j >= moving.edge_count() {
                return Self { corners, radius: self.radius + moving.radius };
            }
        }
    }
}

/// A polygon's corners from its topmost on, perhaps mirrored in the origin.
struct CornerCycle<'a> {
    corners: &'a [DVec2],
    sign: f64,
    first: usize,
}

impl<'a> CornerCycle<'a> {
    #[inline]
    fn new(corners: &'a [DVec2], sign: f64) -> Self {
        let key = |at: usize| (corners[at].y * sign, corners[at].x * sign);
        let first = (1..corners.len()).fold(0, |first, at| if key(at) < key(first) { at } else { first });
        Self { corners, sign, first }
    }

    #[inline]
    fn corner(&self, at: usize) -> DVec2 {
        // It goes round at most once, and a division is slow.
        let at = self.first + at;
        self.corners[at.checked_sub(self.corners.len()).unwrap_or(at)] * self.sign
    }

    #[inline]
    fn edge(&self, at: usize) -> DVec2 {
        self.corner(at + 1) - self.corner(at)
    }
}
