//! The colliders around one shape, as obstacles to its position. Movers, contacts and queries all use this.

use std::ops::ControlFlow;

use gaggle_catalog::Area;
use gaggle_world::{EntityId, World};
use glam::{DVec2, Vec2};
use smallvec::SmallVec;

use crate::colliders::{Collider, ColliderProperties, Colliders, is_hidden};
use crate::geometry::{Convex, Gap, Pose, SLOP, Sweep, area_between, area_of, shifted};
use crate::work::StepCounter;

pub(crate) struct Obstacle<'a> {
    pub of: &'a Collider,
    /// The positions at which the shape would overlap one piece of it.
    pub outline: Convex,
    pub is_one_way: bool,
    area: Area,
}

impl Obstacle<'_> {
    /// Whether a surface that faces this way is solid.
    pub fn holds(&self, normal: DVec2) -> bool {
        !self.is_one_way || is_top(self.of, normal)
    }
}

pub(crate) fn is_top(one_way: &Collider, normal: DVec2) -> bool {
    normal.dot(one_way.top()) > 0.5
}

#[derive(Clone, Copy)]
pub(crate) struct Impact<'a> {
    pub with: &'a Collider,
    pub distance: f64,
    pub normal: DVec2,
}

pub(crate) struct Surroundings<'a> {
    world: &'a World,
    colliders: &'a Colliders,
    viewer: Option<ColliderProperties>,
    filter: &'a dyn Fn(&Collider) -> bool,
    /// The shape's pieces, rotated and at the origin.
    pieces: SmallVec<[Convex; 1]>,
    pub extent: Area,
    /// The positions for which `obstacles` is complete.
    covered: Option<Area>,
    obstacles: Vec<Obstacle<'a>>,
    pub slop: f64,
    /// Once this is exhausted, the results are incomplete and must not be used.
    work: &'a StepCounter,
    /// The steps that a rule is charged.
    pub charge: i64,
}

impl<'a> Surroundings<'a> {
    /// A long cast gathers obstacles again after each stretch of this many pixels.
    const STRETCH: f64 = 64.0;
    /// The limit for each tile layer.
    const MAX_TILES: usize = 16_384;
    const STEPS_TO_GATHER: usize = 40;
    const STEPS_PER_CORNER: usize = 5;
    const STEPS_TO_TRY: usize = 2;
    /// The cost of an exact test against one nearby obstacle.
    const STEPS_TO_MEASURE: usize = 12;
    /// The most that [`Self::neighbours`] counts for one collider, if it and the shape are rectangles or circles.
    pub const MOST_STEPS_PER_BOX: usize =
        3 + Self::STEPS_TO_GATHER + Self::STEPS_TO_TRY + Self::STEPS_TO_MEASURE;

    /// `filter` selects among the colliders that the `viewer` notices.
    pub fn new(
        (world, colliders): (&'a World, &'a Colliders),
        pieces: &[Convex],
        pose: Pose,
        viewer: Option<ColliderProperties>,
        filter: &'a dyn Fn(&Collider) -> bool,
        work: &'a StepCounter,
    ) -> Self {
        let pieces = SmallVec::from_iter(pieces.iter().map(|piece| piece.placed(pose.at(DVec2::ZERO))));
        let extent = area_of(pieces.iter().cloned());
        Self {
            world,
            colliders,
            viewer,
            filter,
            pieces,
            extent,
            covered: None,
            obstacles: Vec::new(),
            slop: SLOP,
            work,
            charge: 0,
        }
    }

    /// Returns at least the obstacles that reach into these positions, or have just passed through them.
    pub fn cover(&mut self, positions: Area) -> &[Obstacle<'a>] {
        if self.covered.is_none_or(|covered| covered.union(positions) != covered) && !self.pieces.is_empty() {
            self.covered = Some(positions);
            _ = self.gather(positions);
        }
        if self.work.add(Self::STEPS_TO_TRY * self.obstacles.len()).is_break() {
            self.obstacles.clear();
        }
        &self.obstacles
    }

    fn gather(&mut self, positions: Area) -> ControlFlow<()> {
        let Self { world, filter, pieces, obstacles, work, charge, .. } = self;
        let passed_by = |own: Area| Area { min: positions.min + own.min, max: positions.max + own.max };
        let area = passed_by(self.extent).grown(Vec2::ONE);
        let mut near: SmallVec<[&Collider; 8]> = SmallVec::new();
        *charge += Self::STEPS_TO_GATHER as i64;
        work.add(Self::STEPS_TO_GATHER)?;
        self.colliders.each_near(area, self.viewer, work, |collider| {
            *charge += 1;
            if !is_hidden(world, collider.slot) && filter(collider) {
                near.push(collider);
            }
        })?;
        // Predicted spawns come last, as they will on the server.
        near.sort_unstable_by_key(|collider| collider.id.0 as u64);
        obstacles.clear();
        for of in near {
            let mut count = 0;
            _ = of.each_piece(world, area, work, |piece, is_one_way| {
                // When the shape has many pieces, only a few are near this one.
                let reach = (pieces.len() > 1).then(|| {
                    let reach = piece.area().grown(Vec2::splat(4.0));
                    reach.union(shifted(reach, -of.shift()))
                });
                work.add(pieces.len())?;
                for moving in
                    pieces.iter().filter(|own| reach.is_none_or(|reach| reach.touches(passed_by(own.area()))))
                {
                    let outline = piece.obstacle_to(moving);
                    let steps = Self::STEPS_PER_CORNER * outline.corners.len();
                    *charge += steps as i64;
                    obstacles.push(Obstacle {
                        of,
                        area: outline.area().grown(Vec2::ONE),
                        outline,
                        is_one_way,
                    });
                    work.add(steps.max(Self::STEPS_TO_GATHER))?;
                }
                count += 1;
                if count < Self::MAX_TILES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            work.add(0)?;
        }
        ControlFlow::Continue(())
    }

    /// The obstacles within about a pixel of a position, collider by collider.
    pub fn gaps(&mut self, position: DVec2) -> impl Iterator<Item = (&Obstacle<'a>, Gap)> {
        let here = area_between(position, position);
        let work = self.work;
        let near = self.cover(here).iter().filter(move |obstacle| obstacle.area.touches(here));
        near.map(move |obstacle| {
            _ = work.add(Self::STEPS_TO_MEASURE);
            (obstacle, obstacle.outline.gap(position))
        })
    }

    /// Returns the first hit among the obstacles that `stops` accepts.
    pub fn cast(
        &mut self,
        from: DVec2,
        motion: DVec2,
        stops: &dyn Fn(&Obstacle, &Sweep) -> bool,
    ) -> Option<Impact<'a>> {
        let length = Some(motion.length()).filter(|&length| length > 1e-9)?;
        let slop = self.slop;
        let direction = motion / length;
        let mut done = 0.0;
        let work = self.work;
        while done < length && !self.work.is_exhausted() {
            let end = length.min(done + Self::STRETCH);
            let stretch = area_between(from + direction * done, from + direction * end);
            let near = self.cover(stretch).iter().filter(|obstacle| obstacle.area.touches(stretch));
            let sweeps = near.filter_map(|obstacle| {
                _ = work.add(Self::STEPS_TO_MEASURE);
                Some((obstacle, obstacle.outline.sweep(from, direction, slop)?))
            });
            let solid = sweeps.filter(|(obstacle, sweep)| {
                obstacle.holds(sweep.normal)
                    && !(obstacle.is_one_way && sweep.starts_inside)
                    && stops(obstacle, sweep)
            });
            let first = solid.reduce(|a, b| if b.1.depth_distance < a.1.depth_distance { b } else { a });
            if let Some((obstacle, Sweep { distance, normal, .. })) =
                first.filter(|(_, sweep)| sweep.distance <= end)
            {
                return Some(Impact { with: obstacle.of, distance, normal });
            }
            done = end;
        }
        None
    }

    /// The colliders that `is_near` picks at a position, in id order, each with the way out of its nearest piece.
    pub fn neighbours(
        &mut self,
        position: DVec2,
        is_near: impl Fn(&Obstacle, Gap) -> bool,
    ) -> Vec<(EntityId, Gap)> {
        let mut found: Vec<(EntityId, Gap)> = Vec::new();
        for (obstacle, gap) in self.gaps(position).filter(|&(obstacle, gap)| is_near(obstacle, gap)) {
            match found.last_mut().filter(|(id, _)| *id == obstacle.of.id) {
                Some((_, nearest)) if gap.width < nearest.width => *nearest = gap,
                Some(_) => {}
                None => found.push((obstacle.of.id, gap)),
            }
        }
        let spawns = found.iter().filter(|(id, _)| id.is_local()).count();
        found.rotate_right(spawns);
        found
    }
}
