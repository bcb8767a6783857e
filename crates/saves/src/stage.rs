//! The scene that is playing: how it is restored, and what a checkpoint needs to know of its placements.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use gaggle_world::{Casting, EntityId, Readable, Scene, Slot, World, pair_marks};
use rustc_hash::{FxHashMap, FxHashSet};
use siphasher::sip::SipHasher13;

use crate::Plan;
use crate::describe::{Describer, engines_fields, is_kept, layer_of};
use crate::names::{Name, Names};
use crate::record::{DORMANT, Entity, Parts, Placed, Record};
use crate::restore::Restorer;

/// The most entities in one part.
const PAGE: u64 = 512;

/// By their numbers: a hash of what each was made from, and its text.
pub(crate) type Pages = FxHashMap<u64, (u64, Arc<str>)>;

#[derive(Default)]
pub(crate) struct Stage {
    pub scene: String,
    placements: FxHashMap<EntityId, Casting>,
    placed: Vec<Placed>,
    dormant: Record,
    /// Those two as parts.
    fixed: Parts,
}

/// A scene as it was saved, with its timers counted from then.
#[derive(Default)]
pub(crate) struct SavedScene {
    pub awake: Record,
    pub dormant: Record,
}

impl SavedScene {
    pub fn add(&mut self, name: &str, part: Record) {
        let all = if name.ends_with(DORMANT) { &mut self.dormant } else { &mut self.awake };
        all.clock_ms = all.clock_ms.max(part.clock_ms);
        all.own = all.own.take().or(part.own);
        all.placed.extend(part.placed);
        all.gone.extend(part.gone);
        all.entities.extend(part.entities);
    }
}

impl Stage {
    /// Of a scene that has been placed.
    fn new(plan: &Plan, names: &Names, world: &World, scene: &Scene, dormant: Record) -> Self {
        let usual = scene.entities.iter().map(|it| Casting {
            class: it.class,
            components: plan.schema.class(it.class).components().union(it.components),
        });
        let placed = world
            .placed()
            .iter()
            .zip(scene.marks(&plan.schema))
            .map(|(&id, mark)| Placed::new(names.number(id), mark));
        let blank = Record { scene: scene.name.clone(), ..Record::new(plan) };
        let placed = Record { placed: placed.collect(), ..blank.clone() };
        let dormant =
            Record { placed: dormant.placed, gone: dormant.gone, entities: dormant.entities, ..blank };
        let parts = [("placed", &placed), (DORMANT, &dormant)]
            .into_iter()
            .filter(|(_, it)| it.placed.len() + it.entities.len() > 0);
        let fixed = parts.map(|(name, it)| (format!("{}/{name}", scene.name), it.to_text())).collect();
        Self {
            scene: scene.name.clone(),
            placements: world.placed().iter().copied().zip(usual).collect(),
            placed: placed.placed,
            dormant,
            fixed,
        }
    }

    /// Makes the world enter the scene, as it was saved.
    pub fn enter(mut restorer: Restorer, scene: &Scene, SavedScene { awake, dormant }: SavedScene) -> Self {
        let (plan, awake_count) = (restorer.plan, awake.placed.len());
        let placed = [awake.placed, dormant.placed].concat();
        let pairs =
            pair_marks(&Vec::from_iter(placed.iter().map(Placed::mark)), &scene.marks(&plan.schema), |at| {
                at >= awake_count
            });
        let numbers = Vec::from_iter(pairs.into_iter().map(|pair| Some(placed[pair?].0)));
        let gone = FxHashSet::from_iter(awake.gone.into_iter().chain(dormant.gone));
        let mut entities = Vec::from_iter(
            awake.entities.into_iter().map(|it| it.counted_from(awake.clock_ms)).chain(dormant.entities),
        );
        entities.sort_unstable_by_key(|entity| entity.id);
        entities.dedup_by_key(|entity| entity.id);
        let record_of =
            |number| entities.binary_search_by_key(&number, |entity| entity.id).ok().map(|at| &entities[at]);

        restorer.world.enter_scene_as(scene, &|at, usual| match numbers[at] {
            Some(number) if gone.contains(&number) => None,
            number => {
                number.and_then(record_of).map_or(Some(usual), |entity| entity.casting(plan, Some(usual)))
            }
        });
        let mut ids = FxHashMap::from_iter(
            numbers.iter().zip(restorer.world.placed()).filter_map(|(number, &id)| Some(((*number)?, id))),
        );
        let were_placed = FxHashSet::from_iter(placed.iter().map(|it| it.0));
        for entity in entities.iter().filter(|it| !were_placed.contains(&it.id) && it.tiles.is_empty()) {
            if let Some(Casting { class, components }) = entity.casting(plan, None) {
                let id = restorer.world.take_id();
                restorer.world.insert(id, class, components);
                ids.insert(entity.id, id);
            }
        }
        ids.iter()
            .for_each(|(&number, &id)| restorer.directory.bind(Name::Number(number), id, restorer.world));
        awake
            .own
            .into_iter()
            .for_each(|timers| restorer.fill(Slot::RESOURCES, &timers.counted_from(awake.clock_ms)));
        let rest = Record { placed, gone: gone.into_iter().collect(), entities, ..Record::default() };
        let dormant = wake(&mut restorer, rest, &ids);
        Self::new(plan, &restorer.directory.names, restorer.world, scene, dormant)
    }

    /// After a reload. What it has taken out of the scene becomes dormant, and what it has put back wakes.
    pub fn follow(&self, old: Describer, old_world: &World, mut restorer: Restorer, scene: &Scene) -> Self {
        let (mut dormant, now) =
            (self.dormant.clone(), FxHashSet::from_iter(restorer.world.placed().iter().copied()));
        let marks = scene.marks(&restorer.plan.schema);
        let (new_ids, new_marks): (Vec<EntityId>, Vec<_>) = restorer
            .world
            .placed()
            .iter()
            .copied()
            .zip(marks)
            .filter(|(id, _)| !self.placements.contains_key(id))
            .unzip();
        let pairs =
            pair_marks(&Vec::from_iter(dormant.placed.iter().map(Placed::mark)), &new_marks, |_| true);
        let ids = FxHashMap::from_iter(
            pairs.into_iter().zip(new_ids).filter_map(|(pair, id)| Some((dormant.placed[pair?].0, id))),
        );
        for (&number, &id) in &ids {
            restorer.directory.bind(Name::Number(number), id, restorer.world);
        }
        let gone = dormant.gone.iter().filter_map(|number| restorer.world.slot(*ids.get(number)?));
        Vec::from_iter(gone).into_iter().for_each(|slot| restorer.world.despawn(slot));

        let clock_ms = old_world.clock_ms(Slot::RESOURCES);
        let is_cut = |id: EntityId| self.placements.contains_key(&id) && !now.contains(&id);
        dormant.placed.extend(
            old_world
                .placed()
                .iter()
                .zip(&self.placed)
                .filter(|(id, _)| is_cut(**id))
                .map(|(_, it)| it.clone()),
        );
        for (id, slot) in
            self.kept(old).into_iter().filter(|&(id, slot)| is_cut(layer_of(old_world, slot).unwrap_or(id)))
        {
            dormant
                .entities
                .push(old.entity(id, slot, self.placements.get(&id).copied()).counted_from(clock_ms));
        }
        let gone = self
            .placements
            .iter()
            .filter(|&(&id, it)| is_cut(id) && is_saved(old.plan, it) && old_world.slot(id).is_none());
        dormant.gone.extend(gone.map(|(&id, _)| old.names.number(id)));
        let dormant = wake(&mut restorer, dormant, &ids);
        Self::new(restorer.plan, &restorer.directory.names, restorer.world, scene, dormant)
    }

    /// The entities that are saved with the scene, by their numbers.
    fn kept(&self, Describer { plan, names, world }: Describer) -> Vec<(EntityId, Slot)> {
        let is_saved = |id, slot| {
            let is_placed_so = self.placements.get(&id).is_some_and(|it| is_saved(plan, it));
            slot != Slot::RESOURCES
                && !world.shape(slot).1.contains(gaggle_world::builtin::PLAYER)
                && (is_placed_so || is_kept(plan, world, slot))
        };
        let living = world.living();
        let mut kept = Vec::from_iter(living.iter().copied().filter(|&(id, slot)| is_saved(id, slot)));
        let chunks =
            Vec::from_iter(living.iter().filter_map(|&(id, slot)| Some((id, slot, layer_of(world, slot)?))));
        let spawned = FxHashSet::from_iter(kept.iter().map(|&(id, _)| id).filter(|_| !chunks.is_empty()));
        kept.extend(
            chunks
                .into_iter()
                .filter(|(.., layer)| self.placements.contains_key(layer) || spawned.contains(layer))
                .map(|(id, slot, _)| (id, slot)),
        );
        let mut numbered = Vec::from_iter(kept.into_iter().map(|(id, slot)| (names.number(id), id, slot)));
        numbered.sort_unstable();
        numbered.into_iter().map(|(_, id, slot)| (id, slot)).collect()
    }

    /// All of the scene's. `pages` spares it describing again what has not changed.
    pub fn parts(&self, describer: Describer, clock_ms: f64, pages: &mut Pages) -> Parts {
        let (Describer { plan, names, world }, kept) = (describer, self.kept(describer));
        let blank = || Record { scene: self.scene.clone(), ..Record::new(plan) };
        let (mut parts, mut known) = (self.fixed.clone(), std::mem::take(pages));
        for page in kept.chunk_by(|a, b| names.number(a.0) / PAGE == names.number(b.0) / PAGE) {
            let (number, hash) = (names.number(page[0].0) / PAGE, hash_of(plan, world, page));
            let text =
                known.remove(&number).filter(|(old, _)| *old == hash).map(|(_, text)| text).unwrap_or_else(
                    || {
                        let entities = page
                            .iter()
                            .map(|&(id, slot)| describer.entity(id, slot, self.placements.get(&id).copied()));
                        // A chunk whose changes have all been undone has nothing to say.
                        let entities = entities.zip(page).filter(|(it, (_, slot))| {
                            !it.tiles.is_empty() || layer_of(world, *slot).is_none()
                        });
                        Record { entities: entities.map(|(it, _)| it).collect(), ..blank() }.to_text()
                    },
                );
            parts.insert(format!("{}/{number}", self.scene), text.clone());
            pages.insert(number, (hash, text));
        }
        let alive = FxHashSet::from_iter(
            kept.iter().map(|&(id, _)| id).filter(|id| self.placements.contains_key(id)),
        );
        let gone = self.placements.iter().filter(|(id, it)| is_saved(plan, it) && !alive.contains(id));
        let mut gone = Vec::from_iter(gone.map(|(&id, _)| names.number(id)));
        gone.sort_unstable();
        let state = Record { clock_ms, own: Some(describer.timers(Slot::RESOURCES)), gone, ..blank() };
        parts.insert(format!("{}/state", self.scene), state.to_text());
        parts
    }
}

fn is_saved(plan: &Plan, placement: &Casting) -> bool {
    !plan.saved_among(placement.class, placement.components).is_empty()
}

/// Fills the entities that have `ids`, and returns what is left that is worth keeping.
fn wake(restorer: &mut Restorer, mut all: Record, ids: &FxHashMap<u64, EntityId>) -> Record {
    let placed = FxHashSet::from_iter(all.placed.iter().map(|it| it.0));
    all.entities.retain(|entity: &Entity| match ids.get(&entity.id) {
        _ if !entity.tiles.is_empty() => !restorer.lay_tiles(entity),
        Some(&id) => restorer.world.slot(id).inspect(|&slot| restorer.fill(slot, entity)).is_none(),
        None => placed.contains(&entity.id),
    });
    all.gone.retain(|number| placed.contains(number) && !ids.contains_key(number));
    all.gone.sort_unstable();
    let layer = |it: &Entity| {
        if let Name::Number(layer) = restorer.directory.parse(&it.owner) { layer } else { it.id }
    };
    let wanted = all.entities.iter().map(|it| if it.tiles.is_empty() { it.id } else { layer(it) });
    let wanted = FxHashSet::from_iter(wanted.chain(all.gone.iter().copied()));
    all.placed.retain(|it| wanted.contains(&it.0) && !ids.contains_key(&it.0));
    all
}

fn hash_of(plan: &Plan, world: &dyn Readable, page: &[(EntityId, Slot)]) -> u64 {
    let mut hasher = SipHasher13::new();
    for &(id, slot) in page {
        let shape = world.shape(slot);
        (id, shape, world.shelf(slot)).hash(&mut hasher);
        let fields = plan
            .fields_of(shape.0)
            .iter()
            .copied()
            .chain(engines_fields())
            .filter(|field| shape.1.contains(field.component));
        fields.for_each(|field| world.read(slot, field).hash(&mut hasher));
    }
    hasher.finish()
}
