//! Opens a game's store, and makes sure that the two fit.

use std::path::PathBuf;
use std::time::Duration;

use gaggle_runtime::Game;
use gaggle_saves::Plan;
use gaggle_store::{Access, Location, Store, StoreError};

use crate::{Home, StartError};

/// Where a game's saves are wanted.
#[derive(Clone)]
pub enum SavesAt {
    /// This file, if the game saves anything.
    Default(PathBuf),
    Chosen(Location),
}

impl SavesAt {
    /// `name` is the game's.
    pub fn home(home: &Home, name: &str) -> Self {
        Self::Default(home.file_of("saves", name, "sqlite"))
    }

    pub fn location(&self) -> Location {
        match self {
            Self::Default(path) => Location::File(path.clone()),
            Self::Chosen(location) => location.clone(),
        }
    }
}

pub struct Saves {
    pub(crate) store: Store,
    pub(crate) lease: Duration,
    /// The game's.
    pub(crate) name: String,
    at: SavesAt,
}

impl Saves {
    pub const LEASE: Duration = Duration::from_secs(10);

    /// It fails, having changed nothing, unless the game can load all that is saved.
    pub fn open(game: &Game, name: &str, at: SavesAt, lease: Duration) -> Result<Self, StartError> {
        let is_needless =
            matches!(at, SavesAt::Default(_)) && !Plan::of(&game.project.schema).saves_anything();
        let location = if is_needless { Location::Memory } else { at.location() };
        let failed = |cause| StartError::Saves { place: location.to_string(), cause };
        let saves = Self {
            store: Store::open(location.clone(), Access::Write, lease).map_err(failed)?,
            lease,
            name: name.into(),
            at,
        };
        if !matches!(location, Location::Memory) {
            tracing::info!("the saves are in {location}");
        }
        saves.adopt(game).map(|()| saves)
    }

    /// They last as long as the process.
    pub fn in_memory(game: &Game) -> Result<Self, StartError> {
        Self::open(game, "", SavesAt::Chosen(Location::Memory), Self::LEASE)
    }

    /// Before a version of the game plays.
    pub(crate) fn adopt(&self, game: &Game) -> Result<(), StartError> {
        let (plan, store) = (Plan::of(&game.project.schema), &self.store);
        let adopt = || {
            if let (SavesAt::Default(path), Location::Memory, true) =
                (&self.at, store.location(), plan.saves_anything())
            {
                if path.exists() {
                    return Err(StoreError::Refused(
                        "there are some from before, so start the game again to load them".into(),
                    ));
                }
                store.move_to(path)?;
            }
            let old = store.shape()?;
            if old.as_ref().is_none_or(|shape| plan.migrates(shape)) {
                store.verify(&|text| plan.verify(text))?;
                store.back_up()?.inspect(|number| {
                    tracing::info!("what the game saves has changed, so backup {number} has been made")
                });
            }
            if old == Some(plan.shape()) { Ok(()) } else { store.set_shape(&plan.shape()) }
        };
        adopt().map_err(|cause| self.failure(cause))
    }

    pub(crate) fn failure(&self, cause: StoreError) -> StartError {
        StartError::Saves { place: self.at.location().to_string(), cause }
    }
}
