//! Finds the points at which two convex pieces press on each other.

use gaggle_catalog::Area;
use glam::DVec2;
use smallvec::SmallVec;

use super::Convex;
use super::sweep::outward;

/// A piece in its place in the world, with what each test against it needs.
#[derive(Clone)]
pub(crate) struct PlacedPiece {
    pub convex: Convex,
    pub area: Area,
    /// The outward normal of the edge that starts at each corner.
    normals: SmallVec<[DVec2; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ManifoldPoint {
    /// On the surface of the second piece.
    pub position: DVec2,
    /// Negative where the pieces overlap.
    pub separation: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Manifold {
    /// Points from the first piece to the second.
    pub normal: DVec2,
    /// In their order along the surface, so that an index means the same point in the next tick.
    points: [ManifoldPoint; 2],
    count: usize,
}

/// A face must be better than another by this much to be chosen, so that the choice does not flicker.
const TOLERANCE: f64 = 0.01;

impl PlacedPiece {
    pub fn new(convex: Convex) -> Self {
        let mut normals = SmallVec::new();
        for (a, b) in convex.edges() {
            normals.push(outward(a, b));
        }
        Self { area: convex.area(), normals, convex }
    }

    /// `None` if they are corner to corner, so that no face of one is across from the other.
    pub fn manifold(&self, other: &Self) -> Option<Manifold> {
        match (&self.convex.corners[..], &other.convex.corners[..]) {
            (_, &[center]) => {
                let gap = self.convex.gap(center);
                let radius = other.convex.radius;
                Some(Manifold::at_point(gap.normal, center - gap.normal * radius, gap.width - radius))
            }
            (&[center], _) => {
                let gap = other.convex.gap(center);
                let separation = gap.width - self.convex.radius;
                Some(Manifold::at_point(-gap.normal, center - gap.normal * gap.width, separation))
            }
            _ => {
                let (ours, theirs) = (self.furthest_face(other), other.furthest_face(self));
                match ours.1 > theirs.1 + TOLERANCE {
                    true => self.clip(ours, other),
                    false => other.clip(theirs, self).map(Manifold::reversed),
                }
            }
        }
    }

    /// The face that the other piece is furthest outside of, and how far that is.
    fn furthest_face(&self, other: &Self) -> (usize, f64) {
        let (corners, normals, others) =
            (&self.convex.corners[..], &self.normals[..], &other.convex.corners[..]);
        let mut best = (0, f64::NEG_INFINITY);
        for (face, &normal) in normals.iter().enumerate() {
            let mut least = f64::INFINITY;
            for corner in others {
                least = least.min(corner.dot(normal));
            }
            let separation = least - corners[face].dot(normal);
            if separation > best.1 {
                best = (face, separation);
            }
        }
        best
    }

    fn edge(&self, face: usize) -> [DVec2; 2] {
        let corners = &self.convex.corners[..];
        [corners[face], *corners.get(face + 1).unwrap_or(&corners[0])]
    }

    /// Cuts the other piece's most opposed edge to the width of one of our faces.
    fn clip(&self, (face, separation): (usize, f64), other: &Self) -> Option<Manifold> {
        let normal = self.normals[face];
        let mut opposed = (0, f64::INFINITY);
        for (index, other_normal) in other.normals.iter().enumerate() {
            if other_normal.dot(normal) < opposed.1 {
                opposed = (index, other_normal.dot(normal));
            }
        }
        let [start, end] = self.edge(face);
        // Edges that face each other run in opposite directions.
        let [last, first] = other.edge(opposed.0);
        let tangent = normal.perp();
        let width = (end - start).dot(tangent);
        let (from, to) = ((first - start).dot(tangent), (last - start).dot(tangent));
        let radius = self.convex.radius + other.convex.radius;
        let point = |along: f64, unclipped: DVec2| {
            let is_across = to - from > 1e-9;
            let core = if is_across { first.lerp(last, (along - from) / (to - from)) } else { unclipped };
            let position = core - normal * other.convex.radius;
            ManifoldPoint { position, separation: (core - start).dot(normal) - radius }
        };
        let clipped = (from <= width && to >= 0.0).then(|| Manifold {
            normal,
            points: [point(from.max(0.0), first), point(to.min(width), last)],
            count: 2,
        });
        if radius == 0.0 || separation < 0.0 && clipped.is_some() {
            return clipped;
        }
        // Rounded ends can be nearer to each other than any part of the faces is.
        let mut nearest = (start, first);
        for (ours, theirs) in [(start, last), (end, first), (end, last)] {
            if ours.distance_squared(theirs) < nearest.0.distance_squared(nearest.1) {
                nearest = (ours, theirs);
            }
        }
        let separation = nearest.0.distance(nearest.1) - radius;
        let normal = (nearest.1 - nearest.0).normalize_or(normal);
        let at_ends = Manifold::at_point(normal, nearest.1 - normal * other.convex.radius, separation);
        Some(clipped.filter(|clipped| clipped.separation() < separation + TOLERANCE).unwrap_or(at_ends))
    }
}

impl Manifold {
    fn at_point(normal: DVec2, position: DVec2, separation: f64) -> Self {
        Self { normal, points: [ManifoldPoint { position, separation }; 2], count: 1 }
    }

    /// The same contact with the pieces swapped.
    fn reversed(self) -> Self {
        let across = |point: ManifoldPoint| ManifoldPoint {
            position: point.position - self.normal * point.separation,
            ..point
        };
        Self { normal: -self.normal, points: [across(self.points[1]), across(self.points[0])], ..self }
    }

    pub fn points(&self) -> &[ManifoldPoint] {
        &self.points[..self.count]
    }

    pub fn separation(&self) -> f64 {
        self.points[0].separation.min(self.points[1].separation)
    }
}
