//! From a record to its entity.

use gaggle_catalog::Tile;
use gaggle_world::agenda::{Agenda, Timer};
use gaggle_world::builtin::TILEMAP;
use gaggle_world::{Casting, Side, Slot, World};
use glam::ivec2;

use crate::Plan;
use crate::names::Directory;
use crate::record::Entity;

pub(crate) struct Restorer<'a> {
    pub plan: &'a Plan,
    pub directory: &'a mut Directory,
    pub world: &'a mut World,
}

/// All that is loaded has been verified. So this is what a reload has just made unfit, and has taken from the living as well.
pub(crate) fn report_misfit(why: String) {
    tracing::error!("since the reload, {why}");
}

impl Entity {
    /// `placement` is what its placement would make.
    pub fn casting(&self, plan: &Plan, placement: Option<Casting>) -> Option<Casting> {
        let class = self.class(plan).map_err(report_misfit).ok()?;
        let Casting { class, components } = placement
            .filter(|it| self.as_placed || it.class == class)
            .unwrap_or(Casting { class, components: plan.schema.class(class).components() });
        Some(Casting { class, components: self.components(plan, components) })
    }
}

impl Restorer<'_> {
    /// The record's timers count from now.
    pub fn fill(&mut self, slot: Slot, entity: &Entity) {
        let Self { plan, directory, world } = self;
        let values = entity.values(plan, &mut |name| directory.find(name, world), &mut report_misfit);
        world.store_or_shelve(slot, values);
        if !entity.owner.is_empty() && slot != Slot::RESOURCES {
            let owner = directory.find(&entity.owner, world);
            world.set_owner(slot, Some(owner));
        }
        for (name, due_ms, period_ms, is_shared) in &entity.timers {
            let timer = Timer {
                name: name.as_str().into(),
                due_ms: world.clock_ms(slot) + due_ms,
                period_ms: *period_ms,
            };
            let agenda = Agenda::of(world, slot, if *is_shared { Side::Shared } else { Side::Server });
            agenda
                .replace(world, timer, |old| *old.name == **name)
                .unwrap_or_else(|why| tracing::warn!("a saved timer is left out: {why}"));
        }
    }

    /// Says whether their layer is here.
    pub fn lay_tiles(&mut self, chunk: &Entity) -> bool {
        let layer = self.directory.find(&chunk.owner, self.world);
        let layer = self.world.slot(layer).filter(|&slot| self.world.has(slot, TILEMAP));
        layer
            .inspect(|&layer| {
                chunk
                    .tiles
                    .iter()
                    .for_each(|&(x, y, tile)| self.world.set_tile(layer, ivec2(x, y), Tile(tile)))
            })
            .is_some()
    }
}
