//! Hooks that make rapier ignore contacts: through one-ways, under standing movers, and at seams.

use std::collections::BTreeSet;

use gaggle_world::{EntityId, World};
use glam::{DVec2, Vec2};
use rapier2d::prelude::{
    ContactModificationContext, PairFilterContext, PhysicsHooks, SolverContact, SolverFlags,
};

use crate::colliders::{Collider, Colliders, Driver};
use crate::geometry::{Convex, Pose};
use crate::surroundings::Surroundings;
use crate::work::StepCounter;

pub(super) fn user_data(id: EntityId, is_one_way: bool) -> u128 {
    u128::from(id.0 as u64) | u128::from(is_one_way) << 64
}

pub(super) fn owner_of(user_data: u128) -> EntityId {
    EntityId(user_data as i64)
}

fn is_one_way(user_data: u128) -> bool {
    user_data >> 64 != 0
}

pub(super) struct Hooks<'a> {
    pub world: &'a World,
    pub colliders: &'a Colliders,
    pub standing_movers: &'a BTreeSet<(EntityId, EntityId)>,
}

impl PhysicsHooks for Hooks<'_> {
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        // Rapier's CCD calls this too, and must not stop a body that is moving up through a one-way.
        const MIN_RISE_SPEED: f32 = 100.0;
        let sides = [(context.collider1, context.rigid_body1), (context.collider2, context.rigid_body2)];
        let [a, b] = sides.map(|(collider, body)| {
            (&context.colliders[collider], body.map_or(Vec2::ZERO, |body| context.bodies[body].linvel()))
        });
        let passes = [(a, b), (b, a)].into_iter().any(|((one, its_velocity), (other, velocity))| {
            let rise = (velocity - its_velocity).dot(one.position().rotation * Vec2::NEG_Y);
            self.standing_movers.contains(&(owner_of(one.user_data), owner_of(other.user_data)))
                || is_one_way(one.user_data) && rise > MIN_RISE_SPEED
        });
        (!passes).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let [first, second] =
            [context.collider1, context.collider2].map(|collider| &context.colliders[collider]);
        if is_one_way(first.user_data) || is_one_way(second.user_data) {
            // The normal points out of the first collider, and is in its frame.
            let normal = match is_one_way(first.user_data) {
                true => Vec2::NEG_Y,
                false => first.position().inverse_transform_vector(second.position().rotation * Vec2::Y),
            };
            context.update_as_oneway_platform(normal, std::f32::consts::FRAC_PI_3);
        }
        let [first, second] =
            [first, second].map(|collider| self.colliders.find(self.world, owner_of(collider.user_data)));
        let (Some(first), Some(second), Some(manifold)) = (first, second, context.rigid_mut()) else {
            return;
        };
        let normal = manifold.normal.as_dvec2();
        let is_in_seam = |contact: &SolverContact| match first.properties.driver {
            Driver::Rules => self.is_seam([first, second], contact.anchor1.as_dvec2(), normal),
            _ => self.is_seam([second, first], contact.anchor2.as_dvec2(), -normal),
        };
        if manifold.solver_contacts.iter().all(is_in_seam) {
            manifold.solver_contacts.clear();
        }
    }
}

impl Hooks<'_> {
    /// Whether a contact is with a corner of a static collider, on a side that a neighbour covers. A body
    /// that slides from one collider to the other would catch on that corner.
    fn is_seam(&self, [scenery, body]: [&Collider; 2], point: DVec2, normal: DVec2) -> bool {
        let viewer = Some(body.properties);
        let work = StepCounter::up_to(1_000_000);
        let nearest = |filter: &dyn Fn(&Collider) -> bool, at: DVec2| {
            let probe = [Convex::new([DVec2::ZERO], 0.0)];
            let pose = Pose::new(at, 0.0);
            let mut surroundings =
                Surroundings::new((self.world, self.colliders), &probe, pose, viewer, filter, &work);
            surroundings.gaps(at).map(|(_, gap)| gap.width).fold(f64::INFINITY, f64::min)
        };
        let is_other = |collider: &Collider| {
            collider.id != scenery.id
                && collider.properties.driver == Driver::Rules
                && !collider.properties.is_sensor
                && collider.meets(body)
        };
        let is_scenery = |collider: &Collider| collider.id == scenery.id;
        let is_clear = |side: f64| nearest(&is_scenery, point + normal.perp() * side) > 0.05;
        point.is_finite()
            && nearest(&is_other, point) < 0.1
            && nearest(&is_other, point + normal) < nearest(&is_scenery, point + normal) - 1e-6
            && (is_clear(0.5) || is_clear(-0.5))
    }
}
