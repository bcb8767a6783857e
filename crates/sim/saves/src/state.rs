//! A room's saved state. The simulation calls it when a scene starts or ends, and when a player joins or
//! leaves.

use std::collections::BTreeMap;
use std::sync::Arc;

use gaggle_catalog::CellRange;
use gaggle_world::builtin::{PLAYER, PLAYER_ID};
use gaggle_world::{ClassId, FieldId, Query, Scene, Schema, Slot, World};
use rustc_hash::FxHashMap;

use crate::attached;
use crate::names::{NameTable, PersistentName};
use crate::plan::SavePlan;
use crate::record::{Entity, HEAD, Record, SaveParts};
use crate::restore::{Restorer, log_mismatch};
use crate::restore_scene::{SavedScene, restore_entities};
use crate::scene::{ActiveScene, Pages};
use crate::serialize::RecordBuilder;

/// In a game that saves nothing, its only job is to keep a `Visibility` pointing at a player who leaves and
/// returns.
pub struct SaveState {
    pub plan: Arc<SavePlan>,
    /// The saves of players who have left, by player id. The server takes them for its next checkpoint.
    pub departed: BTreeMap<Arc<str>, Arc<str>>,
    pub(crate) name_table: NameTable,
    pub(crate) active_scene: Arc<ActiveScene>,
    /// The parts of inactive scenes, and of entities that are attached to absent players.
    pub(crate) stash: Arc<SaveParts>,
    /// Whether the room has ever had anything to save. From then on, its scenes start as `restored`.
    pub(crate) has_room_state: bool,
    /// The saved `head` part. It is consumed when the first scene starts.
    head: Option<Record>,
}

impl SaveState {
    /// Creates the state of a room that has no save.
    pub fn new(schema: &Arc<Schema>, room: &str) -> Self {
        Self {
            plan: SavePlan::of(schema).into(),
            departed: BTreeMap::new(),
            name_table: NameTable::new(room, 0),
            active_scene: Arc::default(),
            stash: Arc::default(),
            has_room_state: false,
            head: None,
        }
    }

    /// Loads a room's save, and fails if any part does not fit the game. The resource fields in `preset` keep
    /// their current values.
    pub fn open(
        schema: &Arc<Schema>,
        room: &str,
        parts: &SaveParts,
        preset: &[FieldId],
    ) -> Result<Self, String> {
        let mut state = Self::new(schema, room);
        let mut stash = SaveParts::new();
        for (name, text) in parts {
            let mut record = Record::read(text, &state.plan)?;
            record.verify(&state.plan)?;
            if let Some((_, part)) = name.rsplit_once('/') {
                if stash.insert(format!("{}/{part}", record.scene), record.to_text()).is_some() {
                    return Err(format!(
                        "migrations.toml renames a scene to `{}`, which is saved too",
                        record.scene
                    ));
                }
            } else if name == HEAD {
                if let Some(resources) = &mut record.own {
                    for &field in preset {
                        resources.fields.remove(&schema.field_name(field));
                    }
                }
                state.name_table = NameTable::new(room, record.next_id);
                state.head = Some(record);
            }
        }
        Ok(Self { stash: stash.into(), has_room_state: !parts.is_empty(), ..state })
    }

    /// The saved scene that the room should resume in. A scene with nothing saved, such as a title screen, is
    /// resumed only if the game asks for that.
    pub fn last_scene(&self, world: &World) -> Option<&Scene> {
        let name =
            &self.head.as_ref().filter(|head| self.plan.saves_scenes() && !head.scene.is_empty())?.scene;
        let holds_entities = |(_, text): (_, &Arc<str>)| {
            Record::read(text, &self.plan)
                .is_ok_and(|part| !part.entities.is_empty() || !part.gone.is_empty())
        };
        let prefix = format!("{name}/");
        let is_resumed = self.plan.settings.scenes == Some(true)
            || world.replays_format_1
            || self
                .stash
                .iter()
                .filter(|(name, _)| name.starts_with(&prefix) && !attached::is_part(name))
                .any(holds_entities);
        if !is_resumed {
            return None;
        }
        let found = self.plan.schema.find_scene(name).ok().filter(|scene| scene.overlay.is_none());
        if found.is_none() {
            tracing::warn!(
                "the room was in the scene `{name}`, which the game no longer has; its save is kept"
            );
        }
        found
    }

    /// Saves the current scene and enters this one. Returns whether the new scene was restored from a save.
    pub fn enter_scene(&mut self, world: &mut World, scene: &Scene) -> bool {
        let mut is_restored = self.head.as_ref().is_some_and(|head| head.own.is_some());
        if self.plan.saves_scenes() {
            if world.scene_number() > 0 {
                self.note_room_state(world);
                let clock_ms = world.clock_ms(Slot::RESOURCES);
                let ended = self.active_scene.parts(self.builder(world), clock_ms, &mut Pages::default());
                Arc::make_mut(&mut self.stash)
                    .extend(ended.into_iter().map(|(name, text)| (name, text.joined())));
            }
            let saved = self.take_scene(world, &scene.name);
            is_restored = saved.is_some();
            self.active_scene =
                ActiveScene::enter(self.restorer(world), scene, saved.unwrap_or_default()).into();
            for &slot in world.matching(&Query::with([PLAYER])).iter() {
                let player: Arc<str> = world.field(slot, PLAYER_ID).unwrap_or_default();
                self.reattach(world, &player);
            }
        } else {
            world.enter_scene(scene);
        }
        if let Some(resources) = self.head.take().and_then(|head| head.own) {
            self.restorer(world).restore_values(Slot::RESOURCES, &resources);
        }
        self.name_table.relink(world, &self.plan);
        is_restored
    }

    /// Call this after a scene's handlers have built it. What they spawned must not be spawned again on a
    /// restore, even if it is gone by the first checkpoint.
    pub fn note_room_state(&mut self, world: &World) {
        self.has_room_state = self.has_room_state
            || self.plan.saves_anything() && self.active_scene.needs_parts(self.builder(world));
    }

    /// Takes a scene's parts out of the stash, except for entities that are attached to absent players.
    fn take_scene(&mut self, world: &World, scene: &str) -> Option<SavedScene> {
        let prefix = format!("{scene}/");
        let mut saved = None::<SavedScene>;
        let is_wanted = |name: &String, _: &mut _| name.starts_with(&prefix) && !attached::is_part(name);
        for (name, text) in Arc::make_mut(&mut self.stash).extract_if(.., is_wanted) {
            let saved = saved.get_or_insert_default();
            match Record::read(&text, &self.plan) {
                Ok(part) => saved.add(&name, part),
                Err(why) => log_mismatch(why),
            }
        }
        let active = &mut saved.as_mut()?.active;
        let waiting = attached::split_off(
            &mut active.entities,
            |number| self.name_table.names.text_of_number(number),
            |name| self.name_table.is_absent_player(name, world),
        );
        for (player, entities) in waiting {
            self.stash_attached(scene, &player, entities, active.clock_ms);
        }
        saved
    }

    /// Stores a player's attached entities until the player is in the scene again.
    fn stash_attached(&mut self, scene: &str, player: &str, entities: Vec<Entity>, clock_ms: f64) {
        if entities.is_empty() {
            return;
        }
        let name = attached::part_name(scene, player);
        let stash = Arc::make_mut(&mut self.stash);
        let earlier =
            stash.get(&name).and_then(|text| Record::read(text, &self.plan).map_err(log_mismatch).ok());
        let mut part = earlier.unwrap_or_else(|| Record { scene: scene.into(), ..Record::new(&self.plan) });
        part.entities.extend(entities.into_iter().map(|entity| entity.counted_from(clock_ms)));
        stash.insert(name, part.to_text());
        self.has_room_state = true;
    }

    /// Restores the attached entities of a player who is now in the scene.
    fn reattach(&mut self, world: &mut World, player: &str) {
        let name = attached::part_name(&self.active_scene.scene, player);
        let Some(text) = self.stash.get(&name) else { return };
        let Ok(part) = Record::read(text, &self.plan).map_err(log_mismatch) else { return };
        Arc::make_mut(&mut self.stash).remove(&name);
        let mut restorer = self.restorer(world);
        let ids = FxHashMap::from_iter(restorer.spawn(&part.entities));
        restorer.bind(&ids);
        let unusable_tiles = restore_entities(&mut restorer, part, &ids).entities;
        attached::unparent_orphans(world, ids.into_values());
        self.stash_attached(&self.active_scene.scene.clone(), player, unusable_tiles, 0.0);
    }

    /// Spawns a player's entity, from their save if they have one. The save must have passed [`SavePlan::verify`].
    pub fn spawn_player(
        &mut self,
        world: &mut World,
        class: ClassId,
        id: &Arc<str>,
        saved: Option<&str>,
    ) -> Slot {
        let saved = saved
            .and_then(|text| Record::read(text, &self.plan).map_err(log_mismatch).ok()?.own)
            .unwrap_or_default();
        let entity = world.take_id();
        let components = saved.components(&self.plan, self.plan.schema.class(class).components());
        let slot = world.insert(entity, class, components);
        self.name_table.bind(PersistentName::Other(id.clone()), entity, world);
        if self.plan.saves_anything() {
            self.reattach(world, id);
            self.restorer(world).restore_values(slot, &Entity { owner: String::new(), ..saved });
        }
        self.name_table.relink(world, &self.plan);
        if !self.plan.saves_anything() {
            self.name_table.forget_unused(world);
        }
        slot
    }

    /// Saves a player who is leaving. Call it before their entity is despawned.
    pub fn save_leaving_player(&mut self, world: &mut World, slot: Slot) {
        if !self.plan.saves_anything() {
            return;
        }
        let player: Arc<str> = world.field(slot, PLAYER_ID).unwrap_or_default();
        let own = Some(self.builder(world).player(slot, world.clock_ms(slot)));
        self.departed.insert(player.clone(), Record { own, ..Record::new(&self.plan) }.to_text());
        self.has_room_state |= self.builder(world).refers_to_room(slot);
        if self.plan.saves_scenes() && !world.replays_format_1 {
            self.detach(world, slot, &player);
        }
    }

    /// Moves a player's saved attached entities from the world to the stash. An entity that the scene placed is
    /// unparented and stays.
    fn detach(&mut self, world: &mut World, slot: Slot, player: &str) {
        let active_scene = self.active_scene.clone();
        let id = world.id(slot);
        let all = attached::descendants(world, id);
        for placed in active_scene.saved_entities(self.builder(world), &all) {
            if active_scene.placements.contains_key(&placed.id) {
                attached::unparent(world, placed.slot);
            }
        }
        let mut all = if all.is_empty() { all } else { attached::descendants(world, id) };
        all.retain(|(id, _)| !active_scene.placements.contains_key(id));
        let chunks = all.iter().flat_map(|&(layer, _)| world.chunks_in(layer, CellRange::ALL));
        all.extend(Vec::from_iter(chunks.map(|(_, chunk)| (world.id(chunk), chunk))));
        let saved_entities = active_scene.saved_entities(self.builder(world), &all);
        let entities = saved_entities
            .iter()
            .filter_map(|&entity| active_scene.record_of(self.builder(world), entity))
            .collect();
        self.stash_attached(&active_scene.scene, player, entities, world.clock_ms(Slot::RESOURCES));
        // Despawn them now. Otherwise a rule could reparent one, and it would exist twice.
        for entity in saved_entities.iter().filter(|entity| entity.layer.is_none()) {
            world.despawn(entity.slot);
        }
    }

    /// What is left of a deleted room. Players' saves may still name its entities, whose numbers must not be given again.
    pub fn parts_after_reset(&self, world: &World) -> Vec<(String, Arc<str>)> {
        let head =
            Record { next_id: self.name_table.names.number(world.next_id()), ..Record::new(&self.plan) };
        Vec::from_iter(self.plan.references().next().map(|_| (HEAD.into(), head.to_text())))
    }

    /// Updates the state after a hot reload. Call it once `world` has inherited from `old`.
    pub fn reload(&mut self, old: &World, world: &mut World) {
        let old_plan = std::mem::replace(&mut self.plan, SavePlan::of(world.schema()).into());
        let plan = self.plan.clone();
        let active_scene = self.active_scene.clone();
        let names = self.name_table.names.clone();
        if let Some(scene) = plan.schema.find_scene(&world.scene_name()).ok().filter(|_| plan.saves_scenes())
        {
            let builder = RecordBuilder { plan: &old_plan, names: &names, world: old, large_values: None };
            self.active_scene = active_scene.after_reload(builder, old, self.restorer(world), scene).into();
            if scene.name != active_scene.scene {
                self.move_attached(&active_scene.scene, &scene.name);
            }
        }
        self.name_table.relink(world, &plan);
    }

    /// Moves the parts of attached entities to a scene's new name.
    fn move_attached(&mut self, from: &str, to: &str) {
        let prefix = format!("{from}/");
        let stash = Arc::make_mut(&mut self.stash);
        let parts = stash.extract_if(.., |name, _| name.starts_with(&prefix) && attached::is_part(name));
        for (name, text) in Vec::from_iter(parts) {
            if let Ok(part) = Record::read(&text, &self.plan).map_err(log_mismatch) {
                stash.insert(
                    format!("{to}{}", &name[from.len()..]),
                    Record { scene: to.into(), ..part }.to_text(),
                );
            }
        }
    }

    fn builder<'a>(&'a self, world: &'a World) -> RecordBuilder<'a> {
        RecordBuilder { plan: &self.plan, names: &self.name_table.names, world, large_values: None }
    }

    fn restorer<'a>(&'a mut self, world: &'a mut World) -> Restorer<'a> {
        Restorer { plan: &self.plan, name_table: &mut self.name_table, world }
    }
}
