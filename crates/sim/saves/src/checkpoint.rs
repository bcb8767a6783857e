//! Checkpoints. The tick's thread only takes a snapshot of the world, and another thread can serialise it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gaggle_world::builtin::{BOT, PLAYER};
use gaggle_world::{ReadWorld, SaveSnapshot, Slot, World};

use crate::large_values::LargeValues;
use crate::names::PersistentNames;
use crate::plan::SavePlan;
use crate::record::{HEAD, Record, SaveParts};
use crate::scene::{ActiveScene, Pages};
use crate::serialize::{RecordBuilder, private_fields};
use crate::state::SaveState;
use crate::text::SaveText;
use crate::{attached, builtins};

/// The most entities that are copied into the snapshot in one tick.
const COPIES_PER_TICK: usize = 4096;
/// This many entities can wait for the checkpoint itself. The snapshot would otherwise share their lists and maps,
/// and each tick's first edit would have to copy its path.
const FEW_ENTITIES: usize = 256;

/// What a store must write to hold the room and its players as they were at the end of one tick.
#[derive(Clone, Debug, Default)]
pub struct SaveChanges {
    /// The changed parts. `None` means that the part is deleted.
    pub parts: Vec<(String, Option<SaveText>)>,
    /// The changed players' saves, by player id.
    pub players: BTreeMap<Arc<str>, SaveText>,
}

#[derive(Default)]
pub struct CheckpointWriter {
    save_snapshot: Option<SaveSnapshot>,
    captured: Option<CapturedState>,
    /// The cached pages, and the scene that they belong to.
    pages: (Arc<ActiveScene>, Pages),
    large_values: LargeValues,
    /// The plan that `large_values` was filled under.
    plan: Option<Arc<SavePlan>>,
    /// The parts and players that the store already has.
    parts: BTreeMap<String, SaveText>,
    players: BTreeMap<Arc<str>, SaveText>,
}

/// The state that a checkpoint needs besides the snapshot, captured in the same tick.
struct CapturedState {
    plan: Arc<SavePlan>,
    names: PersistentNames,
    active_scene: Arc<ActiveScene>,
    stash: Arc<SaveParts>,
    scene: Arc<str>,
    clock_ms: f64,
    next_id: u64,
    has_room_state: bool,
}

impl CheckpointWriter {
    /// `parts` are those that the store has.
    pub fn new(parts: SaveParts) -> Self {
        Self { parts: parts.into_iter().map(|(name, text)| (name, text.into())).collect(), ..Self::default() }
    }

    /// Updates the snapshot a little. Call it after each tick. Returns whether [`CheckpointWriter::capture`]
    /// would now be quick.
    pub fn update_snapshot(&mut self, world: &mut World, state: &SaveState) -> bool {
        if !state.plan.saves_anything()
            || self.save_snapshot.as_ref().is_some_and(|snapshot| !snapshot.is_of(world))
        {
            self.save_snapshot = None;
        }
        if self.save_snapshot.is_none() && state.plan.saves_anything() {
            let plan = &state.plan;
            let builtins = builtins::all_fields(&plan.schema).filter(|_| plan.saves_scenes());
            let fields =
                BTreeSet::from_iter(plan.fields.values().copied().chain(private_fields()).chain(builtins));
            self.save_snapshot = Some(SaveSnapshot::of(world, fields));
        }
        self.save_snapshot.as_mut().is_none_or(|snapshot| {
            snapshot.backlog(world) <= FEW_ENTITIES || snapshot.catch_up(world, COPIES_PER_TICK)
        })
    }

    /// Captures the world as it is now, for the next `write`.
    pub fn capture(&mut self, world: &mut World, state: &SaveState) {
        self.update_snapshot(world, state);
        let Some(snapshot) = &mut self.save_snapshot else {
            self.captured = None;
            return;
        };
        snapshot.complete(world);
        let names = state.name_table.names.clone();
        self.captured = Some(CapturedState {
            plan: state.plan.clone(),
            active_scene: state.active_scene.clone(),
            stash: state.stash.clone(),
            scene: world.scene_name(),
            clock_ms: world.clock_ms(Slot::RESOURCES),
            next_id: names.number(world.next_id()),
            names,
            has_room_state: state.has_room_state,
        });
    }

    /// Serialises the last capture. These changes must reach the store before the next ones do.
    pub fn write(&mut self) -> SaveChanges {
        let (Some(captured), Some(world)) = (self.captured.take(), &self.save_snapshot) else {
            return SaveChanges::default();
        };
        let CapturedState { plan, names, active_scene, stash, scene, clock_ms, next_id, has_room_state } =
            captured;
        let mut players = BTreeMap::new();
        let is_same_plan = self.plan.replace(plan.clone()).is_some_and(|old| Arc::ptr_eq(&old, &plan));
        if !is_same_plan || !Arc::ptr_eq(&self.pages.0, &active_scene) {
            self.pages = (active_scene.clone(), Pages::default());
            self.large_values = LargeValues::default();
        }
        let builder =
            RecordBuilder { plan: &plan, names: &names, world, large_values: Some(&self.large_values) };
        let mut parts = BTreeMap::new();
        // A room that has never had anything to save has no parts.
        if has_room_state || !self.parts.is_empty() || active_scene.needs_parts(builder) {
            parts.extend(stash.iter().map(|(name, text)| (name.clone(), SaveText::from(text.clone()))));
            if plan.saves_scenes() {
                let is_playing =
                    |name: &str| name.rsplit_once('/').is_some_and(|(scene, _)| scene == active_scene.scene);
                parts.retain(|name: &String, _| !is_playing(name) || attached::is_part(name));
                parts.extend(active_scene.parts(builder, clock_ms, &mut self.pages.1));
            }
            let own = Some(builder.resources());
            let head = Record {
                scene: scene.to_string(),
                next_id,
                is_hub: names.is_of_hub(),
                own,
                ..Record::new(&plan)
            };
            parts.insert(HEAD.into(), builder.text(&head));
        }
        let is_person = |slot| world.shape(slot).1.contains(PLAYER) && !world.shape(slot).1.contains(BOT);
        for (id, slot) in world.living().into_iter().filter(|&(_, slot)| is_person(slot)) {
            players.insert(
                names.text(id).into(),
                builder.text(&Record { own: Some(builder.player(slot, clock_ms)), ..Record::new(&plan) }),
            );
        }

        self.large_values.prune();

        let old_parts = std::mem::replace(&mut self.parts, parts);
        let old_players = std::mem::replace(&mut self.players, players.clone());
        players.retain(|id, text| old_players.get(id) != Some(text));
        let changed = self
            .parts
            .iter()
            .filter(|&(name, text)| old_parts.get(name) != Some(text))
            .map(|(name, text)| (name.clone(), Some(text.clone())));
        let gone =
            old_parts.keys().filter(|name| !self.parts.contains_key(*name)).map(|name| (name.clone(), None));
        SaveChanges { parts: changed.chain(gone).collect(), players }
    }
}
