//! The arguments of the commands whose world is real: where it is saved, and where it is recorded.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use gaggle::Game;
use gaggle::host::{Home, Saves, SavesAt, Tools};

use super::Failure;

#[derive(clap::Args)]
pub struct SavesArgument {
    /// An SQLite file, a postgres:// URL, or `none` [default: the game's own file in your data folder]
    // Parsed later, since the parser's errors would repeat it, password and all.
    #[arg(long, value_name = "PATH_OR_URL", env = "GAGGLE_SAVES", hide_env_values = true)]
    saves: Option<String>,
}

impl SavesArgument {
    /// With the name that the game's saves go by.
    pub fn place(&self, game: &Game, dir: &Path) -> Result<(SavesAt, String), Failure> {
        let name = Saves::name_of(game, dir);
        let at = match &self.saves {
            Some(text) => {
                SavesAt::Chosen(text.parse().map_err(|why| Failure::Usage(format!("--saves: {why}")))?)
            }
            None => SavesAt::home(&Home::of_user()?, &name),
        };
        Ok((at, name))
    }

    /// Opens the saves, and adds no other tool.
    pub fn tools(&self, game: &Game, dir: &Path, lease: Duration) -> Result<Tools, Failure> {
        let (at, name) = self.place(game, dir)?;
        let saves = Some(Arc::new(Saves::open(game, &name, at, lease)?));
        Ok(Tools { folder: dir.into(), saves, ..Tools::default() })
    }
}

#[derive(clap::Args)]
pub struct KeepingArguments {
    #[command(flatten)]
    saves: SavesArgument,
    /// Write all that enters the world to this file, for `gaggle replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl KeepingArguments {
    /// Opens the saves.
    pub fn tools(&self, game: &Game, dir: &Path, lease: Duration) -> Result<Tools, Failure> {
        Ok(Tools { record: self.record.clone(), ..self.saves.tools(game, dir, lease)? })
    }
}
