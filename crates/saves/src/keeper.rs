//! A room's saved state, as the simulation meets it: when a scene starts or ends, and when a player comes or goes.

use std::collections::BTreeMap;
use std::sync::Arc;

use gaggle_world::builtin::{PLAYER, PLAYER_ID};
use gaggle_world::{FieldId, Query, Scene, Schema, Slot, World};

use crate::Plan;
use crate::describe::Describer;
use crate::names::{Directory, Name};
use crate::record::{Entity, HEAD, Parts, Record};
use crate::restore::{Restorer, report_misfit};
use crate::stage::{Pages, SavedScene, Stage};

/// For a game that saves nothing, it does nothing.
pub struct Keeper {
    pub plan: Arc<Plan>,
    /// By their ids, the players who have left, until someone takes them.
    pub departed: BTreeMap<Arc<str>, Arc<str>>,
    pub(crate) directory: Directory,
    pub(crate) stage: Arc<Stage>,
    /// The parts of the scenes that are not playing.
    pub(crate) stash: Arc<Parts>,
    /// Until the first scene starts.
    head: Option<Record>,
}

impl Keeper {
    /// Of a room that has no save.
    pub fn new(schema: &Arc<Schema>, room: &str) -> Self {
        let (departed, stage, stash, head) = Default::default();
        Self {
            plan: Plan::of(schema).into(),
            departed,
            directory: Directory::new(room, 0),
            stage,
            stash,
            head,
        }
    }

    /// It fails unless every part fits. The resources in `preset` keep the values that they have.
    pub fn open(schema: &Arc<Schema>, room: &str, parts: &Parts, preset: &[FieldId]) -> Result<Self, String> {
        let (mut keeper, mut stash) = (Self::new(schema, room), Parts::new());
        for (name, text) in parts {
            let mut record = Record::read(text, &keeper.plan)?;
            record.verify(&keeper.plan)?;
            if let Some((_, part)) = name.rsplit_once('/') {
                if stash.insert(format!("{}/{part}", record.scene), record.to_text()).is_some() {
                    return Err(format!(
                        "migrations.toml renames a scene to `{}`, which is saved too",
                        record.scene
                    ));
                }
            } else if name == HEAD {
                preset.iter().for_each(|&field| {
                    record.own.iter_mut().for_each(|own| _ = own.fields.remove(&schema.field_name(field)))
                });
                (keeper.directory, keeper.head) = (Directory::new(room, record.next_id), Some(record));
            }
        }
        Ok(Self { stash: stash.into(), ..keeper })
    }

    /// The scene that was playing, if the room is to start there.
    pub fn last_scene(&self) -> Option<&Scene> {
        let name = &self.head.as_ref().filter(|it| self.plan.saves_scenes() && !it.scene.is_empty())?.scene;
        let found = self.plan.schema.find_scene(name).ok().filter(|scene| scene.overlay.is_none());
        found.or_else(|| {
            tracing::warn!(
                "the room was in the scene `{name}`, which the game no longer has; its save is kept"
            );
            None
        })
    }

    /// Puts the scene that ends by, and makes the world enter this one. Says whether it had a save.
    pub fn enter_scene(&mut self, world: &mut World, scene: &Scene) -> bool {
        let (plan, mut saved, mut is_restored) = (
            self.plan.clone(),
            SavedScene::default(),
            self.head.as_ref().is_some_and(|head| head.own.is_some()),
        );
        if plan.saves_scenes() {
            let ended = (world.scene_number() > 0).then(|| {
                self.stage.parts(
                    self.describer(world),
                    world.clock_ms(Slot::RESOURCES),
                    &mut Pages::default(),
                )
            });
            let (stash, prefix) = (Arc::make_mut(&mut self.stash), format!("{}/", scene.name));
            stash.extend(ended.into_iter().flatten());
            is_restored = false;
            for (name, text) in stash.extract_if(.., |name, _| name.starts_with(&prefix)) {
                Record::read(&text, &plan).map(|part| saved.add(&name, part)).unwrap_or_else(report_misfit);
                is_restored = true;
            }
            self.stage = Stage::enter(self.restorer(world), scene, saved).into();
        } else {
            world.enter_scene(scene);
        }
        self.head
            .take()
            .and_then(|head| head.own)
            .inspect(|own| self.restorer(world).fill(Slot::RESOURCES, own));
        self.directory.relink(world, &plan);
        is_restored
    }

    /// Spawns a player's entity, as it was if there is a save, which [`Plan::verify`] must have passed.
    pub fn spawn_player(
        &mut self,
        world: &mut World,
        class: gaggle_world::ClassId,
        id: &Arc<str>,
        saved: Option<&str>,
    ) -> Slot {
        let saved = saved
            .and_then(|text| Record::read(text, &self.plan).map_err(report_misfit).ok()?.own)
            .unwrap_or_default();
        let (entity, components) =
            (world.take_id(), saved.components(&self.plan, self.plan.schema.class(class).components()));
        let slot = world.insert(entity, class, components);
        if self.plan.saves_anything() {
            self.directory.bind(Name::Other(id.clone()), entity, world);
            self.restorer(world).fill(slot, &Entity { owner: String::new(), ..saved });
            self.directory.relink(world, &self.plan);
        }
        slot
    }

    /// Before a player's entity is despawned.
    pub fn see_off(&mut self, world: &World, slot: Slot) {
        if self.plan.saves_anything() {
            let own = Some(self.describer(world).player(slot, world.clock_ms(slot)));
            self.departed.insert(
                world.field(slot, PLAYER_ID).unwrap_or_default(),
                Record { own, ..Record::new(&self.plan) }.to_text(),
            );
        }
    }

    /// For a world that has just inherited from the old one.
    pub fn reload(&mut self, old: &World, world: &mut World) {
        let (old_plan, names) = (
            std::mem::replace(&mut self.plan, Plan::of(world.schema()).into()),
            self.directory.names.clone(),
        );
        let (plan, stage) = (self.plan.clone(), self.stage.clone());
        for &slot in world.matching(&Query::with([PLAYER])).iter().filter(|_| plan.saves_anything()) {
            self.directory.bind(
                Name::Other(world.field(slot, PLAYER_ID).unwrap_or_default()),
                world.id(slot),
                world,
            );
        }
        if let Some(scene) = plan.schema.find_scene(&world.scene_name()).ok().filter(|_| plan.saves_scenes())
        {
            self.stage = stage
                .follow(
                    Describer { plan: &old_plan, names: &names, world: old },
                    old,
                    self.restorer(world),
                    scene,
                )
                .into();
        }
        self.directory.relink(world, &plan);
    }

    fn describer<'a>(&'a self, world: &'a World) -> Describer<'a> {
        Describer { plan: &self.plan, names: &self.directory.names, world }
    }

    fn restorer<'a>(&'a mut self, world: &'a mut World) -> Restorer<'a> {
        Restorer { plan: &self.plan, directory: &mut self.directory, world }
    }
}
