//! The current scene: which of its entities are saved, and the parts that they are written to.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use gaggle_world::builtin::{PLAYER, TILEMAP};
use gaggle_world::{EntityId, Slot, World};
use rustc_hash::{FxHashMap, FxHashSet};
use siphasher::sip::SipHasher13;

use crate::attached::parent_of;
use crate::builtins;
use crate::record::{Entity, Placed, Record, SaveParts};
use crate::serialize::{EntitySource, PlacedAs, RecordBuilder, layer_of, private_fields};
use crate::text::SaveText;

/// The most entities in one part.
const PAGE: u64 = 512;

/// For each page number, a hash of the page's entities and its JSON text.
pub(crate) type Pages = FxHashMap<u64, (u64, SaveText)>;

/// An entity that is saved with its scene.
#[derive(Clone, Copy)]
pub(crate) struct SavedEntity {
    pub id: EntityId,
    pub slot: Slot,
    /// The layer that it belongs to, if it is a chunk of changed tiles.
    pub layer: Option<Slot>,
}

/// What a checkpoint needs to know about the current scene's placements.
#[derive(Default)]
pub(crate) struct ActiveScene {
    pub scene: String,
    pub placements: FxHashMap<EntityId, PlacedAs>,
    /// How each placement is identified in the save, in the scene's order.
    pub placed: Vec<Placed>,
    /// Saved data for placements and tilesets that the scene no longer has. It is kept in case they come back.
    pub dormant: Record,
    /// `placed` and `dormant` as parts. They change only when the scene is entered or reloaded.
    pub fixed: SaveParts,
    /// See [`World::replays_format_1`].
    pub is_format_1: bool,
}

impl ActiveScene {
    /// Selects the entities that are saved, sorted by their persistent numbers.
    pub fn saved_entities(
        &self,
        RecordBuilder { plan, names, world, .. }: RecordBuilder,
        among: &[(EntityId, Slot)],
    ) -> Vec<SavedEntity> {
        let is_players = |slot| slot == Slot::RESOURCES || world.shape(slot).1.contains(PLAYER);
        let mut saved_entities = Vec::new();
        let mut layers = FxHashMap::default();
        let mut chunks = Vec::new();
        for &(id, slot) in among.iter().filter(|&&(_, slot)| !is_players(slot)) {
            let is_layer = world.shape(slot).1.contains(TILEMAP);
            let placement = self.placements.get(&id);
            let is_saved = plan.saves_entity(world, slot)
                || placement.map_or(is_layer && !self.is_format_1, |placed| placed.is_saved(plan));
            if is_saved {
                saved_entities.push(SavedEntity { id, slot, layer: None });
            }
            if is_layer && (is_saved || placement.is_some()) {
                layers.insert(id, slot);
            }
            if let Some(layer) = layer_of(world, slot) {
                chunks.push((id, slot, layer));
            }
        }

        // The spawned parents of a spawned entity are saved too, even if they have no saved field.
        let spawned_parent = |child: &SavedEntity| {
            let parent = parent_of(world, child.slot).filter(|_| !self.is_format_1)?;
            [child.id, parent].iter().all(|id| !self.placements.contains_key(id)).then_some(parent)
        };
        let mut parents = Vec::from_iter(saved_entities.iter().filter_map(spawned_parent));
        if !parents.is_empty() {
            let mut others = FxHashMap::from_iter(among.iter().copied());
            for entity in &saved_entities {
                others.remove(&entity.id);
            }
            while let Some(id) = parents.pop() {
                if let Some(slot) = others.remove(&id).filter(|&slot| !is_players(slot)) {
                    let parent = SavedEntity { id, slot, layer: None };
                    parents.extend(spawned_parent(&parent));
                    saved_entities.push(parent);
                }
            }
        }

        for (id, slot, layer) in chunks {
            if let Some(&layer) = layers.get(&layer) {
                saved_entities.push(SavedEntity { id, slot, layer: Some(layer) });
            }
        }
        saved_entities.sort_by_cached_key(|entity| names.number(entity.id));
        saved_entities
    }

    fn source(&self, id: EntityId) -> EntitySource {
        self.placements.get(&id).map_or(EntitySource::Spawned, |&placed| EntitySource::Placed(placed))
    }

    /// Builds an entity's record. Returns `None` for a chunk that no longer changes any tile.
    pub fn record_of(
        &self,
        builder: RecordBuilder,
        SavedEntity { id, slot, layer }: SavedEntity,
    ) -> Option<Entity> {
        let Some(layer) = layer else {
            let entity = builder.entity(id, slot, self.source(id));
            let builtin =
                if self.is_format_1 { Default::default() } else { builder.builtins(slot, self.source(id)) };
            return Some(Entity { builtin, ..entity });
        };
        let tilesets =
            if self.is_format_1 { Vec::new() } else { World::tileset_labels(builder.world, layer) };
        Some(Entity { tilesets, ..builder.chunk(id, slot, layer)? })
    }

    /// The numbers of the saved placed entities that were despawned during play.
    fn gone(
        &self,
        RecordBuilder { plan, names, .. }: RecordBuilder,
        saved_entities: &[SavedEntity],
    ) -> Vec<u64> {
        let alive = FxHashSet::from_iter(
            saved_entities.iter().map(|entity| entity.id).filter(|id| self.placements.contains_key(id)),
        );
        let gone = self.placements.iter().filter(|(id, placed)| placed.is_saved(plan) && !alive.contains(id));
        let mut gone = Vec::from_iter(gone.map(|(&id, _)| names.number(id)));
        gone.sort_unstable();
        gone
    }

    /// Whether the room itself, apart from its players, has anything to save.
    pub fn needs_parts(&self, builder: RecordBuilder) -> bool {
        let has_scene_state = || {
            self.placements.values().any(|placed| placed.is_saved(builder.plan))
                || !builder.timers(Slot::RESOURCES).timers.is_empty()
                || !self.saved_entities(builder, &builder.world.living()).is_empty()
        };
        builder.plan.settings.scenes == Some(true)
            || builder.has_room_state()
            || builder.plan.saves_scenes() && has_scene_state()
    }

    /// Builds all of the scene's parts. `pages` caches their text, so unchanged pages are not serialised again.
    pub fn parts(
        &self,
        builder: RecordBuilder,
        clock_ms: f64,
        pages: &mut Pages,
    ) -> BTreeMap<String, SaveText> {
        let saved_entities = self.saved_entities(builder, &builder.world.living());
        let blank = || Record { scene: self.scene.clone(), ..Record::new(builder.plan) };
        let page_of = |entity: &SavedEntity| builder.names.number(entity.id) / PAGE;
        let mut parts =
            BTreeMap::from_iter(self.fixed.iter().map(|(name, text)| (name.clone(), text.clone().into())));
        let mut known = std::mem::take(pages);
        for page in saved_entities.chunk_by(|a, b| page_of(a) == page_of(b)) {
            let number = page_of(&page[0]);
            let hash = self.hash_of(builder, page);
            let text = match known.remove(&number) {
                Some((old, text)) if old == hash => text,
                _ => {
                    let entities =
                        page.iter().filter_map(|&entity| self.record_of(builder, entity)).collect();
                    builder.text(&Record { entities, ..blank() })
                }
            };
            parts.insert(format!("{}/{number}", self.scene), text.clone());
            pages.insert(number, (hash, text));
        }
        let own = Some(builder.timers(Slot::RESOURCES));
        let state = Record { clock_ms, own, gone: self.gone(builder, &saved_entities), ..blank() };
        parts.insert(format!("{}/state", self.scene), builder.text(&state));
        parts
    }

    fn hash_of(&self, builder: RecordBuilder, page: &[SavedEntity]) -> u64 {
        let RecordBuilder { plan, world, .. } = builder;
        let mut hasher = SipHasher13::new();
        for &SavedEntity { id, slot, layer } in page {
            let shape @ (class, components, _) = world.shape(slot);
            (id, shape, world.inactive_fields(slot)).hash(&mut hasher);
            let builtins = builtins::components(self.source(id), components).iter();
            let builtins = builtins
                .filter(|&&component| components.contains(component))
                .flat_map(|&component| builtins::fields(&plan.schema, component));
            let fields = plan.fields_of(class).iter().copied().chain(private_fields());
            for field in fields.filter(|field| components.contains(field.component)).chain(builtins) {
                if let Some(value) = world.read(slot, field) {
                    builder.hash_value(field, &value, &mut hasher);
                }
            }
            if let Some(layer) = layer {
                for field in builtins::fields(&plan.schema, TILEMAP) {
                    world.read(layer, field).hash(&mut hasher);
                }
            }
        }
        hasher.finish()
    }
}
