//! Lets moving platforms carry and push a mover.

use gaggle_world::EntityId;
use glam::DVec2;
use smallvec::SmallVec;

use super::motion::{MAX_SLIDES, Motion, slide};
use crate::colliders::Collider;
use crate::geometry::area_between;

impl Motion<'_> {
    pub fn follow_platforms(&mut self, floor: Option<&Collider>) {
        if let Some(floor) = floor.filter(|floor| floor.has_moved()) {
            let center = self.surroundings.extent.center().as_dvec2();
            let half = self.surroundings.extent.size().as_dvec2() / 2.0;
            self.give_way(floor.carry(self.position + center - self.settings.up * half), floor.id);
        }
        let near = self
            .surroundings
            .cover(area_between(self.position, self.position))
            .iter()
            .map(|obstacle| obstacle.of);
        let mut pushers: SmallVec<[&Collider; 4]> = near
            .filter(|other| other.has_moved() && floor.is_none_or(|floor| floor.id != other.id))
            .collect();
        pushers.dedup_by_key(|pusher| pusher.id);
        for pusher in pushers {
            // Relative to the pusher, the mover has moved the opposite way.
            let shift = pusher.shift();
            let drops = self.settings.drops;
            let impact = self.surroundings.cast(self.position + shift, -shift, &|obstacle, _| {
                obstacle.of.id == pusher.id && !(drops && obstacle.is_one_way)
            });
            if let Some(impact) = impact {
                let rest = shift - shift.normalize_or_zero() * impact.distance;
                self.impacts.push(impact);
                self.give_way(impact.normal * rest.dot(impact.normal), pusher.id);
            }
        }
    }

    /// Slides the mover without changing its velocity.
    pub fn give_way(&mut self, mut motion: DVec2, to: EntityId) {
        for _ in 0..MAX_SLIDES {
            let impact = self.surroundings.cast(self.position, motion, &|obstacle, _| obstacle.of.id != to);
            let Some((impact, rest)) = self.stop_at(impact, motion) else { return };
            motion = slide(impact.normal, rest);
        }
    }
}
