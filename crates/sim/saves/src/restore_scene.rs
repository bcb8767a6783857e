//! Restores a scene from its save, and updates that save after a hot reload.

use std::collections::BTreeSet;

use gaggle_catalog::{Renumbering, Tile};
use gaggle_world::{
    EntityId, PlacementOverride, ReadWorld, Scene, Slot, World, match_placements, warn_of_unsure_matches,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attached::unparent_orphans;
use crate::names::{PersistentName, PersistentNames};
use crate::plan::SavePlan;
use crate::record::{DORMANT, Entity, Placed, Record};
use crate::restore::Restorer;
use crate::scene::ActiveScene;
use crate::serialize::{PlacedAs, RecordBuilder};

/// A scene's parts, merged into one record for its active entities and one for its dormant ones.
#[derive(Default)]
pub(crate) struct SavedScene {
    pub active: Record,
    pub dormant: Record,
}

impl SavedScene {
    pub fn add(&mut self, name: &str, part: Record) {
        let all = if name.ends_with(DORMANT) { &mut self.dormant } else { &mut self.active };
        all.clock_ms = all.clock_ms.max(part.clock_ms);
        all.own = all.own.take().or(part.own);
        all.placed.extend(part.placed);
        all.gone.extend(part.gone);
        all.entities.extend(part.entities);
    }
}

impl ActiveScene {
    /// The scene's entities must already be placed in the world.
    pub fn new(
        plan: &SavePlan,
        names: &PersistentNames,
        world: &World,
        scene: &Scene,
        dormant: Record,
    ) -> Self {
        let usual = scene.entities.iter().map(|placement| {
            let components = plan.schema.class(placement.class).components().union(placement.components);
            let is_hidden = placement.starts_hidden(&plan.schema);
            PlacedAs { spawned_as: PlacementOverride { class: placement.class, components }, is_hidden }
        });
        let placed = world
            .placed()
            .iter()
            .zip(scene.placement_ids(&plan.schema))
            .map(|(&id, placement_id)| Placed::new(names.number(id), placement_id));
        let blank = Record { scene: scene.name.clone(), ..Record::new(plan) };
        let placed = Record { placed: placed.collect(), ..blank.clone() };
        let dormant =
            Record { placed: dormant.placed, gone: dormant.gone, entities: dormant.entities, ..blank };
        let parts = [("placed", &placed), (DORMANT, &dormant)]
            .into_iter()
            .filter(|(_, record)| !record.placed.is_empty() || !record.entities.is_empty());
        let fixed =
            parts.map(|(name, record)| (format!("{}/{name}", scene.name), record.to_text())).collect();
        Self {
            scene: scene.name.clone(),
            placements: world.placed().iter().copied().zip(usual).collect(),
            placed: placed.placed,
            dormant,
            fixed,
            is_format_1: world.replays_format_1,
        }
    }

    /// Makes the world enter the scene, as it was saved.
    pub fn enter(mut restorer: Restorer, scene: &Scene, SavedScene { active, dormant }: SavedScene) -> Self {
        let plan = restorer.plan;
        let active_count = active.placed.len();
        let placed = [active.placed, dormant.placed].concat();
        let old_placements = Vec::from_iter(placed.iter().map(Placed::placement_id));
        let new_placements = scene.placement_ids(&plan.schema);
        let pairs =
            match_placements(&old_placements, active_count, &new_placements, restorer.world.replays_format_1);
        let numbers =
            Vec::from_iter(pairs.iter().map(|pair| Some(placed[pair.filter(|pair| pair.is_sure)?.old].0)));
        let gone = FxHashSet::from_iter(active.gone.into_iter().chain(dormant.gone));
        let mut entities = Vec::from_iter(
            active
                .entities
                .into_iter()
                .map(|entity| entity.counted_from(active.clock_ms))
                .chain(dormant.entities),
        );
        entities.sort_unstable_by_key(|entity| entity.id);
        entities.dedup_by_key(|entity| entity.id);
        let find_record =
            |number| entities.binary_search_by_key(&number, |entity| entity.id).ok().map(|at| &entities[at]);

        restorer.world.enter_scene_as(scene, &|at, usual| match numbers[at] {
            Some(number) if gone.contains(&number) => None,
            number => number
                .and_then(find_record)
                .map_or(Some(usual), |entity| entity.spawned_as(plan, Some(usual))),
        });
        let mut ids = FxHashMap::from_iter(
            numbers.iter().zip(restorer.world.placed()).filter_map(|(number, &id)| Some(((*number)?, id))),
        );
        let were_placed = FxHashSet::from_iter(placed.iter().map(|placed| placed.0));
        let spawned = restorer.spawn(entities.iter().filter(|entity| !were_placed.contains(&entity.id)));
        ids.extend(spawned.iter().copied());
        restorer.bind(&ids);
        if let Some(timers) = active.own {
            restorer.restore_values(Slot::RESOURCES, &timers.counted_from(active.clock_ms));
        }
        let unsure = Vec::from_iter(pairs.iter().zip(&new_placements).filter_map(|(pair, new)| {
            let old = pair.filter(|pair| !pair.is_sure)?.old;
            Some((placed[old].0, &old_placements[old], new))
        }));
        let unsure_numbers = FxHashSet::from_iter(unsure.iter().map(|&(number, ..)| number));
        let removed = placed[..active_count].iter().map(|placed| placed.0).zip(&old_placements);
        let removed = Vec::from_iter(
            removed.filter(|(number, _)| !ids.contains_key(number) && !unsure_numbers.contains(number)),
        );
        let rest = Record { placed, gone: gone.into_iter().collect(), entities, ..Record::default() };
        let dormant = restore_entities(&mut restorer, rest, &ids);
        unparent_orphans(restorer.world, spawned.into_iter().map(|(_, id)| id));

        let has_save = FxHashSet::from_iter(dormant.placed.iter().map(|placed| placed.0));
        let unsure = unsure.into_iter().filter(|(number, ..)| has_save.contains(number));
        warn_of_unsure_matches(&scene.name, &Vec::from_iter(unsure.map(|(_, old, new)| (old, new))));
        let removed = Vec::from_iter(removed.into_iter().filter(|(number, _)| has_save.contains(number)));
        if let Some((_, first)) = removed.first() {
            let others =
                if removed.len() > 1 { format!(" and {} more", removed.len() - 1) } else { String::new() };
            tracing::info!(
                "the scene `{}` no longer has {first}{others}; what was saved is kept",
                scene.name
            );
        }
        Self::new(plan, &restorer.name_table.names, restorer.world, scene, dormant)
    }

    /// Updates the scene after a hot reload. The saves of removed placements become dormant, and placements
    /// that were put back get their saves again.
    pub fn after_reload(
        &self,
        old: RecordBuilder,
        old_world: &World,
        mut restorer: Restorer,
        scene: &Scene,
    ) -> Self {
        let mut dormant = self.dormant.clone();
        let now = FxHashSet::from_iter(restorer.world.placed().iter().copied());
        let placement_ids = scene.placement_ids(&restorer.plan.schema);
        let (new_ids, new_placements): (Vec<EntityId>, Vec<_>) = restorer
            .world
            .placed()
            .iter()
            .copied()
            .zip(placement_ids)
            .filter(|(id, _)| !self.placements.contains_key(id))
            .unzip();
        let old_placements = Vec::from_iter(dormant.placed.iter().map(Placed::placement_id));
        let pairs =
            match_placements(&old_placements, 0, &new_placements, self.is_format_1).into_iter().zip(new_ids);
        let ids =
            FxHashMap::from_iter(pairs.filter_map(|(pair, id)| {
                Some((dormant.placed[pair.filter(|pair| pair.is_sure)?.old].0, id))
            }));
        restorer.bind(&ids);
        let gone = dormant.gone.iter().filter_map(|number| restorer.world.slot(*ids.get(number)?));
        for slot in Vec::from_iter(gone) {
            restorer.world.despawn(slot);
        }

        let clock_ms = old_world.clock_ms(Slot::RESOURCES);
        let is_removed = |id: EntityId| self.placements.contains_key(&id) && !now.contains(&id);
        dormant.placed.extend(
            old_world
                .placed()
                .iter()
                .zip(&self.placed)
                .filter(|(id, _)| is_removed(**id))
                .map(|(_, placed)| placed.clone()),
        );
        let saved_entities = self.saved_entities(old, &old_world.living());
        for &saved in &saved_entities {
            let layer = saved.layer.map(|slot| old_world.id(slot));
            if is_removed(layer.unwrap_or(saved.id)) {
                dormant
                    .entities
                    .extend(self.record_of(old, saved).map(|entity| entity.counted_from(clock_ms)));
            } else if let Some(layer) = layer.and_then(|id| restorer.world.slot(id))
                && let Some(chunk) = self.record_of(old, saved)
            {
                dormant.entities.extend(unusable_tiles(&mut restorer, chunk, layer));
            }
        }
        let gone = self.placements.iter().filter(|&(&id, placed)| {
            is_removed(id) && placed.is_saved(old.plan) && old_world.slot(id).is_none()
        });
        dormant.gone.extend(gone.map(|(&id, _)| old.names.number(id)));
        let dormant = restore_entities(&mut restorer, dormant, &ids);
        if !self.is_format_1 {
            unparent_orphans(
                restorer.world,
                saved_entities.iter().map(|entity| entity.id).filter(|id| !now.contains(id)),
            );
        }
        Self::new(restorer.plan, &restorer.name_table.names, restorer.world, scene, dormant)
    }
}

/// Returns a record of the chunk's tiles whose tileset a reload has removed from their layer.
fn unusable_tiles(restorer: &mut Restorer, mut chunk: Entity, layer: Slot) -> Option<Entity> {
    let renumbering = Renumbering::new(&chunk.tilesets, &World::tileset_labels(restorer.world, layer));
    chunk.tiles.retain(|&(.., tile)| renumbering.tile(Tile(tile)).is_none());
    // The chunk still exists under its own number, so this record needs a new one.
    (!chunk.tiles.is_empty()).then(|| Entity { id: restorer.take_number(), is_stale: true, ..chunk })
}

fn report_missing_tilesets(restorer: &mut Restorer, left: &[Entity]) {
    let mut names = BTreeSet::new();
    for chunk in left.iter().filter(|chunk| chunk.is_stale) {
        let layer = restorer.name_table.find(&chunk.owner, restorer.world);
        if let Some(layer) = restorer.world.slot(layer) {
            let now = World::tileset_labels(restorer.world, layer);
            names.extend(Renumbering::new(&chunk.tilesets, &now).missing(&chunk.tilesets).map(str::to_owned));
        }
    }
    if !names.is_empty() {
        tracing::warn!(
            "the map no longer has the tilesets {names:?}, so the saved tiles that need them are kept until it does"
        );
    }
}

/// Restores the values of the entities in `ids`, and all tiles. Returns the rest of the record that is worth
/// keeping as dormant.
pub(crate) fn restore_entities(
    restorer: &mut Restorer,
    mut all: Record,
    ids: &FxHashMap<u64, EntityId>,
) -> Record {
    let placed = FxHashSet::from_iter(all.placed.iter().map(|placed| placed.0));
    all.entities.retain(|entity| match ids.get(&entity.id) {
        _ if !entity.tiles.is_empty() => true,
        Some(&id) => {
            let Some(slot) = restorer.world.slot(id) else { return true };
            restorer.restore_values(slot, entity);
            false
        }
        None => placed.contains(&entity.id),
    });
    // Tiles come second, because a layer has its tilesets only once its values are restored.
    all.entities.retain_mut(|entity| entity.tiles.is_empty() || !restorer.restore_tiles(entity));
    report_missing_tilesets(restorer, &all.entities);
    all.gone.retain(|number| placed.contains(number) && !ids.contains_key(number));
    all.gone.sort_unstable();
    let layer = |chunk: &Entity| {
        if let PersistentName::Number(layer) = restorer.name_table.parse(&chunk.owner) {
            layer
        } else {
            chunk.id
        }
    };
    let wanted =
        all.entities.iter().map(|entity| if entity.tiles.is_empty() { entity.id } else { layer(entity) });
    let wanted = FxHashSet::from_iter(wanted.chain(all.gone.iter().copied()));
    all.placed.retain(|placed| wanted.contains(&placed.0) && !ids.contains_key(&placed.0));
    all
}
