//! What the player last wrote. The name says who they are on a server, so it is kept for them.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Answers {
    pub name: String,
    pub link: String,
    #[serde(skip)]
    file: Option<PathBuf>,
}

impl Answers {
    /// A file that is missing or damaged leaves them blank.
    pub fn kept_in(file: PathBuf) -> Self {
        let kept = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        Self { file: Some(file), ..kept.unwrap_or_default() }
    }

    pub fn keep(&self) {
        if let Some(Err(cause)) = self.file.as_deref().map(|file| self.write(file)) {
            tracing::warn!("the name will not be remembered: {cause}");
        }
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        // Only its owner can read a temporary file, and a link has a secret.
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        Ok(file.persist(path).map(drop)?)
    }
}
