//! The `--saves` and `--record` arguments, which say where a game is saved and recorded.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use gaggle::Game;
use gaggle::host::{Home, SaveFile, Saves, SavesAt, StartError, Tools, save_name};
use gaggle::saves::SavePlan;
use gaggle::store::StoreError;

use super::failure::Failure;

#[derive(clap::Args)]
pub struct SavesArgument {
    /// An SQLite file, a postgres:// URL, or `none` [default: the game's own file in your data folder]
    // Parsed later, since the parser's errors would repeat it, password and all.
    #[arg(long, value_name = "PATH_OR_URL", env = "GAGGLE_SAVES", hide_env_values = true)]
    saves: Option<String>,
}

impl SavesArgument {
    pub fn place(&self, game: &Game, dir: &Path) -> Result<SavesAt, Failure> {
        Ok(match &self.saves {
            Some(text) => {
                SavesAt::Chosen(text.parse().map_err(|why| Failure::Usage(format!("--saves: {why}")))?)
            }
            None => SavesAt::Default(SaveFile::of(&Home::of_user()?, game, dir)?),
        })
    }

    /// Opens the saves, and adds no other tool.
    pub fn tools(&self, game: &Game, dir: &Path, lease: Duration) -> Result<Tools, Failure> {
        Ok(open(game, dir, self.place(game, dir)?, lease)?)
    }
}

fn open(game: &Game, dir: &Path, at: SavesAt, lease: Duration) -> Result<Tools, StartError> {
    let saves = Some(Arc::new(Saves::open(game, &save_name(game, dir), at, lease)?));
    Ok(Tools { folder: dir.into(), saves, ..Tools::default() })
}

/// When a game plays on a throwaway copy of its own saves. Those that `--saves` names are never copied.
#[derive(Clone, Copy)]
pub enum CopySaves {
    /// Because this option was given.
    ForOption(&'static str),
    /// Only if another process has the saves open.
    IfInUse,
}

#[derive(clap::Args)]
pub struct StorageArguments {
    #[command(flatten)]
    saves: SavesArgument,
    /// Record the session to this file, for `gaggle replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl StorageArguments {
    /// Opens the saves.
    pub fn tools(&self, game: &Game, dir: &Path, lease: Duration) -> Result<Tools, Failure> {
        Ok(Tools { record: self.record.clone(), ..self.saves.tools(game, dir, lease)? })
    }

    /// Opens the saves, or a copy of them.
    pub fn tools_or_copy(&self, game: &Game, dir: &Path, copy_saves: CopySaves) -> Result<Tools, Failure> {
        let open = |at| Ok(Tools { record: self.record.clone(), ..open(game, dir, at, Saves::LEASE)? });
        let file = match self.saves.place(game, dir)? {
            SavesAt::Default(file) => file,
            chosen => return open(chosen).map_err(StartError::into),
        };
        let reason = match copy_saves {
            CopySaves::ForOption(option) => format!("{option} is given without --saves"),
            CopySaves::IfInUse => match open(SavesAt::Default(file.clone())) {
                Err(StartError::Saves { cause: StoreError::InUse, .. }) => {
                    "another process has them open".into()
                }
                opened => return Ok(opened?),
            },
        };
        if SavePlan::of(&game.project.schema).needs_store() {
            tracing::info!(
                "this run plays on a throwaway copy of the saves in {}, since {reason}",
                file.path.display()
            );
        }
        Ok(open(SavesAt::CopyOf(file.path))?)
    }
}
