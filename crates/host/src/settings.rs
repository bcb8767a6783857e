//! The file in which a game's settings outlast it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use gaggle_session::Party;
use tempfile::NamedTempFile;

use crate::Home;

const MOST_BYTES: u64 = 1 << 20;

/// Nothing that goes wrong with it stops a game.
pub(crate) struct SettingsFile {
    folder: PathBuf,
    path: PathBuf,
}

impl SettingsFile {
    pub fn of(home: &Home, title: &str) -> Self {
        Self { path: home.file_of("settings", title, "json"), folder: home.data.join("settings") }
    }

    pub fn restore(&self, party: &mut Party) {
        let mut json = String::new();
        let restored =
            match File::open(&self.path).and_then(|file| file.take(MOST_BYTES).read_to_string(&mut json)) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
                read => read.map_err(|cause| cause.to_string()).and_then(|_| party.restore_settings(&json)),
            };
        if let Err(cause) = restored {
            tracing::warn!(
                "{} cannot be read, so the game has its usual settings: {cause}",
                self.path.display()
            );
        }
    }

    /// It is replaced whole, so that no crash leaves half of it.
    pub fn save(&self, json: &str) {
        let write = || {
            fs::create_dir_all(&self.folder)?;
            let mut file = NamedTempFile::new_in(&self.folder)?;
            file.write_all(json.as_bytes())?;
            file.persist(&self.path).map(drop).map_err(io::Error::from)
        };
        if let Err(cause) = write() {
            tracing::warn!("the settings could not be saved in {}: {cause}", self.path.display());
        }
    }
}
