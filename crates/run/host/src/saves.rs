//! Opens a game's store, and migrates it if what the game saves has changed.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use gaggle_rooms::RoomStatus;
use gaggle_runtime::Game;
use gaggle_saves::SavePlan;
use gaggle_store::{Access, Location, Store, StoreError};

use crate::error::StartError;
use crate::save_names::SaveFile;

const FLUSH_TIMEOUT: Duration = Duration::from_secs(10);

/// Where to keep a game's saves.
#[derive(Clone)]
pub enum SavesAt {
    /// This file, if the game saves anything.
    Default(SaveFile),
    /// A temporary copy of this file, which another process may have open.
    CopyOf(PathBuf),
    Chosen(Location),
}

impl SavesAt {
    pub fn location(&self) -> Location {
        match self {
            Self::Default(SaveFile { path, .. }) | Self::CopyOf(path) => Location::File(path.clone()),
            Self::Chosen(location) => location.clone(),
        }
    }
}

pub struct Saves {
    pub(crate) store: Arc<Store>,
    rooms: Mutex<Vec<Weak<RoomStatus>>>,
    /// At most one backup is made, so that an author's many reloads do not each copy the whole store.
    has_backup: AtomicBool,
    at: SavesAt,
}

impl Saves {
    pub const LEASE: Duration = Store::DEFAULT_LEASE;

    /// Fails, without changing anything, unless the game can load everything that is saved.
    pub fn open(game: &Game, name: &str, at: SavesAt, lease: Duration) -> Result<Self, StartError> {
        let stays_in_memory =
            !matches!(at, SavesAt::Chosen(_)) && !SavePlan::of(&game.project.schema).needs_store();
        let location = if stays_in_memory { Location::Memory } else { at.location() };
        let failed = |cause| StartError::Saves { place: location.to_string(), cause };
        let store = match &at {
            SavesAt::CopyOf(path) if !stays_in_memory => copy_in_memory(path),
            _ => Store::open(location.clone(), Access::Write, lease),
        };
        let saves = Self {
            store: Arc::new(store.map_err(failed)?),
            rooms: Mutex::default(),
            has_backup: AtomicBool::default(),
            at,
        };
        if !matches!(saves.store.location(), Location::Memory) {
            tracing::info!("the saves are in {location}");
        }
        let owner = if saves.store.is_shared() {
            saves.store.get_or_init_setting("game", name).map_err(failed)?
        } else {
            name.into()
        };
        if owner != name {
            let advice = "each game needs a database of its own; if this is that game, put that under `[game]` as its `id`, or under `[saves]` as its `name`";
            return Err(failed(StoreError::Refused(format!("they are those of {owner:?}, and {advice}"))));
        }
        saves.adopt(game)?;
        Ok(saves)
    }

    /// Saves that last only as long as the process.
    pub fn in_memory(game: &Game) -> Result<Self, StartError> {
        Self::open(game, "", SavesAt::Chosen(Location::Memory), Self::LEASE)
    }

    /// Prepares the store for a version of the game that is about to play.
    pub(crate) fn adopt(&self, game: &Game) -> Result<(), StartError> {
        let plan = SavePlan::of(&game.project.schema);
        let store = &self.store;
        let adopt = || {
            if let (SavesAt::Default(file), Location::Memory) = (&self.at, store.location())
                && plan.needs_store()
            {
                if file.path.exists() {
                    return Err(StoreError::Refused(
                        "there are some from before, so start the game again to load them".into(),
                    ));
                }
                store.move_to(&file.path)?;
                file.write_record();
            }
            let old = store.shape()?;
            let shape = plan.shape();
            if old.as_ref().is_some_and(|old| !plan.migrates(old)) {
                return if old.as_ref() == Some(&shape) { Ok(()) } else { store.set_shape(&shape) };
            }
            self.flush()?;
            store.verify(&|text| plan.verify(text))?;
            let backs_up = !self.has_backup.load(Relaxed) && !matches!(store.location(), Location::Memory);
            let backup = store.migrate(old.as_deref(), &shape, backs_up, &|room| {
                plan.rename_room(old.as_deref().unwrap_or(&shape), room)
            })?;
            if let Some(number) = backup {
                tracing::info!("what the game saves has changed, so backup {number} has been made");
                self.has_backup.store(true, Relaxed);
            }
            Ok(())
        };
        adopt().and_then(|()| store.upgrade()).map_err(|cause| self.failure(cause))
    }

    pub(crate) fn register_room(&self, room: &Arc<RoomStatus>) {
        let mut rooms = self.rooms.lock().unwrap_or_else(PoisonError::into_inner);
        rooms.retain(|room| room.strong_count() > 0);
        rooms.push(Arc::downgrade(room));
    }

    /// Waits until every open room has written a checkpoint.
    fn flush(&self) -> Result<(), StoreError> {
        let rooms = Vec::from_iter(
            self.rooms.lock().unwrap_or_else(PoisonError::into_inner).iter().filter_map(Weak::upgrade),
        );
        let start = Instant::now();
        for room in &rooms {
            room.request_flush();
        }
        while !rooms.iter().all(|room| room.is_flushed()) {
            if start.elapsed() > FLUSH_TIMEOUT {
                return Err(StoreError::Failed("the rooms cannot be saved just now".into()));
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }

    pub(crate) fn failure(&self, cause: StoreError) -> StartError {
        StartError::Saves { place: self.at.location().to_string(), cause }
    }
}

/// It takes no lock, so a server can be running on the file, or start on it later.
fn copy_in_memory(path: &Path) -> Result<Store, StoreError> {
    let copy = Store::open(Location::Memory, Access::Write, Saves::LEASE)?;
    if path.exists() {
        copy.import(&Store::open(Location::File(path.into()), Access::Read, Saves::LEASE)?.export(None)?)?;
    }
    Ok(copy)
}
