//! The narrow phase: turns pairs into the contacts that they have now, or will have within this step.

use std::ops::ControlFlow;

use gaggle_world::Slot;
use glam::{DVec2, Vec2};

use super::Scene;
use super::body::BodySet;
use super::contact::Contact;
use super::impulses::StoredImpulses;
use super::pairs::{Pair, path_area};
use super::seams::is_seam;
use super::state::BodyState;
use crate::colliders::{Collider, Driver};
use crate::geometry::{Convex, Manifold, PlacedPiece, Pose, SLOP, shifted};
use crate::surroundings::is_top;
use crate::work::{StepBudget, StepCounter};

/// Pieces that are this near have a contact, whichever way they move.
const NEAR: f64 = 0.5;
/// A body that is deeper than this in a one-way collider is on its way through.
const ONE_WAY_DEPTH: f64 = 2.0;
/// Keeps corners at whole and half pixels from rounding differently in each tick.
const KEY_OFFSET: f64 = 0.137;
const STEPS_PER_PIECE: usize = 40;
const STEPS_PER_CONTACT: usize = 100;

/// One piece of something that is not a dynamic body, as it is at the start of the step.
pub(super) struct ObstaclePiece<'a> {
    pub piece: PlacedPiece,
    pub of: &'a Collider,
    pub is_one_way: bool,
    body: usize,
    /// Tells it from the collider's other pieces, in this tick and the next.
    key: u64,
}

/// Adds the contacts in the order of `pairs`. Returns the bodies that ran out of steps.
pub(super) fn collide(
    scene: Scene,
    bodies: &mut BodySet,
    pairs: &[Pair],
    contacts: &mut Vec<Contact>,
) -> Vec<Slot> {
    let mut budget = StepBudget::new(scene.world);
    let mut blocked = Vec::new();
    let mut obstacles = Vec::new();
    let mut stored = StoredImpulses::default();
    for pairs in pairs.chunk_by(|a, b| a.body == b.body) {
        let index = pairs[0].body;
        let slot = bodies.bodies[index].slot;
        let me = scene.colliders.get(slot).expect("a body in a pair has a collider");
        stored.load(BodyState::of(scene.world, slot).impulses(scene.world));
        obstacles.clear();
        let finished = budget.spend(|work| {
            gather(scene, bodies, (index, me), pairs, &mut obstacles, work)?;
            let mut test = PairTest { scene, bodies, index, me, stored: &mut stored, contacts, work };
            test.against_bodies(pairs)?;
            test.against_obstacles(&obstacles)
        });
        if finished.is_none() {
            blocked.push(slot);
        }
    }
    blocked
}

/// Collects the obstacles' pieces along a body's path.
fn gather<'a>(
    scene: Scene<'a>,
    bodies: &mut BodySet,
    (index, me): (usize, &Collider),
    pairs: &[Pair],
    obstacles: &mut Vec<ObstaclePiece<'a>>,
    work: &StepCounter,
) -> ControlFlow<()> {
    let path = path_area(bodies, index, me.area, scene.world.dt());
    for of in pairs.iter().filter_map(|pair| scene.colliders.get(pair.other)) {
        let body = bodies.find_or_add_obstacle(scene, of);
        let obstacle = &bodies.bodies[body];
        if obstacle.is_dynamic {
            continue;
        }
        // A kinematic body has yet to move, and a platform has moved already.
        let area =
            path.union(shifted(path, if obstacle.is_free { -obstacle.travel } else { obstacle.travel }));
        let start = obstacle.start;
        of.each_piece_in(scene.world, area, work, |piece, is_one_way| {
            let corner = (of.pose.to_local(piece.corners[0]) + KEY_OFFSET).floor();
            let key = (corner.x as i64 as u64) << 20 ^ corner.y as i64 as u64;
            let piece =
                PlacedPiece::new(if start == of.pose { piece.clone() } else { moved(piece, of.pose, start) });
            obstacles.push(ObstaclePiece { piece, of, is_one_way, body, key });
            work.add(STEPS_PER_PIECE)
        })?;
    }
    ControlFlow::Continue(())
}

fn moved(piece: &Convex, from: Pose, to: Pose) -> Convex {
    Convex {
        corners: piece.corners.iter().map(|&corner| to.to_world(from.to_local(corner))).collect(),
        ..*piece
    }
}

/// Tests one body against what is around it.
struct PairTest<'a> {
    scene: Scene<'a>,
    bodies: &'a BodySet,
    index: usize,
    me: &'a Collider,
    stored: &'a mut StoredImpulses,
    contacts: &'a mut Vec<Contact>,
    work: &'a StepCounter,
}

impl PairTest<'_> {
    fn against_bodies(&mut self, pairs: &[Pair]) -> ControlFlow<()> {
        let bodies = self.bodies;
        for pair in pairs {
            let Some(other) = bodies.index_of(pair.other).filter(|&other| bodies.bodies[other].is_dynamic)
            else {
                continue;
            };
            let of = self.scene.colliders.get(pair.other).expect("a body in a pair has a collider");
            for (key, piece) in (0..).zip(&bodies.pieces[bodies.bodies[other].pieces.clone()]) {
                self.against((other, key), piece, &|manifold| {
                    !of.properties.is_one_way || is_on_top(of, -manifold.normal, manifold)
                })?;
            }
        }
        ControlFlow::Continue(())
    }

    fn against_obstacles(&mut self, obstacles: &[ObstaclePiece]) -> ControlFlow<()> {
        let work = self.work;
        for (at, obstacle) in obstacles.iter().enumerate() {
            self.against((obstacle.body, obstacle.key), &obstacle.piece, &|manifold| {
                _ = work.add(obstacles.len());
                let is_scenery = obstacle.of.properties.driver == Driver::Rules || obstacle.of.is_tiles();
                (!obstacle.is_one_way || is_on_top(obstacle.of, -manifold.normal, manifold))
                    && !(is_scenery && is_seam(obstacles, at, manifold))
            })?;
        }
        ControlFlow::Continue(())
    }

    /// Adds the contacts that the body's pieces have with one other piece, if `is_solid` accepts them.
    fn against(
        &mut self,
        (other, key): (usize, u64),
        piece: &PlacedPiece,
        is_solid: &dyn Fn(&Manifold) -> bool,
    ) -> ControlFlow<()> {
        let BodySet { bodies, motions, pieces, .. } = self.bodies;
        let dt = self.scene.world.dt();
        let swing = |index: usize| bodies[index].swing * (motions[index].spin.abs() * dt).min(1.0);
        let near = NEAR + swing(self.index) + swing(other);
        let travel = bodies[self.index].travel - bodies[other].travel;
        let reach = piece.area.union(shifted(piece.area, -travel)).grown(Vec2::splat(near as f32));
        for (own_key, own) in (0..).zip(&pieces[bodies[self.index].pieces.clone()]) {
            self.work.add(1)?;
            if !own.area.touches(reach) {
                continue;
            }
            self.work.add(STEPS_PER_CONTACT)?;
            if let Some((manifold, approach)) = first_touch(own, piece, travel, near)
                && (!self.me.properties.is_one_way || is_on_top(self.me, manifold.normal, &manifold))
                && is_solid(&manifold)
            {
                let mut contact =
                    Contact::new(self.bodies, [self.index, other], &manifold, approach, self.scene.world);
                contact.recall(key ^ own_key << 40, self.bodies, self.stored);
                self.contacts.push(contact);
            }
        }
        ControlFlow::Continue(())
    }
}

/// Whether a contact rests on a one-way collider. `normal` points out of that collider.
fn is_on_top(one_way: &Collider, normal: DVec2, manifold: &Manifold) -> bool {
    is_top(one_way, normal) && manifold.separation() > -ONE_WAY_DEPTH
}

/// The contact where a moving piece first touches another, and how far the piece moves until then. The contact
/// that it has from afar would also stop it when it only passes by.
fn first_touch(
    own: &PlacedPiece,
    other: &PlacedPiece,
    travel: DVec2,
    near: f64,
) -> Option<(Manifold, DVec2)> {
    let manifold = own.manifold(other);
    let length = travel.length();
    match manifold {
        Some(manifold) if manifold.separation() <= near => return Some((manifold, DVec2::ZERO)),
        Some(manifold) if manifold.separation() > near + travel.dot(manifold.normal) + length / 2.0 => {
            return None;
        }
        _ if length < NEAR => return None,
        _ => {}
    }
    let direction = travel / length;
    let sweep = other.convex.obstacle_to(&own.convex).sweep(DVec2::ZERO, direction, SLOP)?;
    let approach = direction * Some(sweep.distance).filter(|&distance| distance <= length + near)?;
    let arrived = PlacedPiece::new(own.convex.placed(Pose::new(approach, 0.0)));
    Some((arrived.manifold(other)?, approach))
}
