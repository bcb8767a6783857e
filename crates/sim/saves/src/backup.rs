//! A running room's [`SaveState`] as plain data, for a backup that another host restores.

use std::sync::Arc;

use gaggle_world::{EntityId, Scene, World};

use crate::names::{NameTable, PersistentName};
use crate::record::{DORMANT, Record, SaveParts};
use crate::scene::ActiveScene;
use crate::state::SaveState;

/// All of a [`SaveState`] that cannot be worked out from its world, apart from [`SaveState::departed`].
pub struct SaveStateBackup {
    /// An entity with no name in `names` has this number plus its id.
    pub first_number: u64,
    pub names: Vec<(EntityId, PersistentName)>,
    /// The parts of inactive scenes, and of entities that are attached to absent players.
    pub stash: Arc<SaveParts>,
    /// The current scene's saved data for placements that it no longer has.
    pub dormant: Option<Arc<str>>,
    pub has_room_state: bool,
}

impl SaveState {
    /// The room must have started.
    pub fn backup(&self) -> SaveStateBackup {
        let scene = &self.active_scene;
        let (first_number, names) = self.name_table.names.to_list();
        SaveStateBackup {
            first_number,
            names,
            stash: self.stash.clone(),
            dormant: scene.fixed.get(&format!("{}/{DORMANT}", scene.scene)).cloned(),
            has_room_state: self.has_room_state,
        }
    }

    /// `world` has been restored from the same backup, and is in `scene`. It fails if any record does not fit the game.
    pub fn from_backup(
        world: &World,
        room: &str,
        scene: &Scene,
        backup: SaveStateBackup,
    ) -> Result<Self, String> {
        let mut state = Self::new(world.schema(), room);
        for text in backup.stash.values().chain(&backup.dormant) {
            state.plan.verify(text)?;
        }
        state.name_table = NameTable::from_list(room, backup.first_number, backup.names);
        if state.plan.saves_scenes() {
            let dormant = match &backup.dormant {
                Some(text) => Record::read(text, &state.plan)?,
                None => Record::default(),
            };
            state.active_scene =
                ActiveScene::new(&state.plan, &state.name_table.names, world, scene, dormant).into();
        }
        state.stash = backup.stash;
        state.has_room_state = backup.has_room_state;
        Ok(state)
    }
}
