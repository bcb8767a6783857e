//! The file that keeps a host's secret at a relay, so that its code outlasts the process.

use std::fs::{self, File};
use std::path::PathBuf;

use gaggle_peer::HostSecret;

use crate::error::StartError;
use crate::home::{Home, file_error, replace_privately};

/// Only one process at a time hosts with it.
pub(crate) struct StoredSecret {
    path: PathBuf,
    lock: File,
}

impl Home {
    /// The secret with which this user last hosted the game at that relay, if it has been kept.
    pub fn last_host_secret(&self, identity: &str, relay: &str) -> Option<HostSecret> {
        let text = fs::read_to_string(self.host_secret_file(identity, relay)).ok()?;
        Some(HostSecret(blake3::Hash::from_hex(text.trim()).ok()?.into()))
    }

    /// Makes this process the one that plays as the game's first host, until the file is dropped. `None` if another process
    /// of this user is that player now, as the host or as a guest.
    pub fn lock_first_host(&self, identity: &str, relay: &str) -> Result<Option<File>, StartError> {
        Ok(StoredSecret::lock(self, identity, relay)?.map(|stored| stored.lock))
    }

    fn host_secret_file(&self, identity: &str, relay: &str) -> PathBuf {
        self.file_of("hosts", &format!("{identity}\n{relay}"), "secret")
    }
}

impl StoredSecret {
    /// `None` if another process is hosting with it.
    pub fn lock(home: &Home, identity: &str, relay: &str) -> Result<Option<Self>, StartError> {
        let path = home.host_secret_file(identity, relay);
        let lock_path = path.with_extension("lock");
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder).map_err(file_error(folder))?;
        let lock = File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(&lock_path)
            .map_err(file_error(&lock_path))?;
        Ok(lock.try_lock().is_ok().then_some(Self { path, lock }))
    }

    pub fn write(&self, secret: &HostSecret) -> Result<(), StartError> {
        let text = format!("{}\n", blake3::Hash::from(secret.0));
        replace_privately(&self.path, text.as_bytes()).map_err(file_error(&self.path))
    }

    /// The next game that is hosted here gets a new code.
    pub fn forget(self) {
        fs::remove_file(self.path).ok();
    }

    /// Notes whether a game is being hosted with it. The note outlasts a process that crashes.
    pub fn set_in_use(&self, is_in_use: bool) {
        self.lock.set_len(is_in_use.into()).ok();
    }

    /// Whether the last process that hosted with it has ended without leaving its game.
    pub fn was_in_use(&self) -> bool {
        self.lock.metadata().is_ok_and(|lock| lock.len() > 0)
    }
}
