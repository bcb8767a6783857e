//! The user's data and cache folders, which hold keys and downloaded games.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use gaggle_assets::DownloadCache;
use gaggle_transport::{Secret, new_server_key};
use tempfile::NamedTempFile;

use crate::error::StartError;

/// Twice the size limit of a game.
const MAX_CACHED_BYTES: u64 = 2 << 30;

#[derive(Clone, Debug)]
pub struct Home {
    pub data: PathBuf,
    pub cache: PathBuf,
}

impl Home {
    pub fn of_user() -> Result<Self, StartError> {
        let folders = etcetera::choose_base_strategy().map_err(|_| StartError::NoHome)?;
        Ok(Self { data: folders.data_dir().join("gaggle"), cache: folders.cache_dir().join("gaggle") })
    }

    /// The path of a game's file in one of the data folders. The identity is untrusted, so only its ASCII letters and digits are used.
    pub fn file_of(&self, folder: &str, identity: &str, extension: &str) -> PathBuf {
        let plain =
            String::from_iter(identity.chars().filter(char::is_ascii_alphanumeric).take(32)).to_lowercase();
        self.data
            .join(folder)
            .join(format!("{plain}-{}.{extension}", &blake3::hash(identity.as_bytes()).to_hex()[..16]))
    }

    pub fn open_cache(&self) -> Result<DownloadCache, StartError> {
        let folder = self.cache.join("files");
        prune(&folder, MAX_CACHED_BYTES);
        DownloadCache::open(folder).map_err(file_error(&self.cache))
    }

    pub(crate) fn server_key(&self) -> Result<String, StartError> {
        self.read_or_create("server.key", new_server_key)
    }

    /// Each game has its own secret, so that the link to one game does not open another.
    pub(crate) fn link_secret(&self, identity: &str) -> Result<Secret, StartError> {
        let mut secret = [0; 16];
        self.keyed_hasher("link.secret")?.update(identity.as_bytes()).finalize_xof().fill(&mut secret);
        Ok(Secret(secret))
    }

    /// The key that identifies this user as a guest. It differs for each server and each name.
    pub fn guest_key(&self, server: &[u8], name: &str) -> Result<[u8; 32], StartError> {
        let mut hasher = self.keyed_hasher("guest.secret")?;
        Ok(hasher.update(blake3::hash(server).as_bytes()).update(name.as_bytes()).finalize().into())
    }

    /// Reserves the first of `Guest 1`, `Guest 2` and so on that no local process is using on that server.
    /// The name stays reserved while the returned file is open, so even a crash frees it.
    pub fn take_free_name(&self, server: &[u8]) -> Result<(String, File), StartError> {
        let folder = self.cache.join("names");
        fs::create_dir_all(&folder).map_err(file_error(&folder))?;
        let mut number = 0;
        loop {
            number += 1;
            let path = folder.join(format!("{}-{number}", blake3::hash(server)));
            let file = File::create(&path).map_err(file_error(&path))?;
            match file.try_lock() {
                Ok(()) => return Ok((format!("Guest {number}"), file)),
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(cause)) => return Err(file_error(&path)(cause)),
            }
        }
    }

    fn keyed_hasher(&self, name: &str) -> Result<blake3::Hasher, StartError> {
        let text = self.read_or_create(name, || {
            let mut key = [0; 32];
            getrandom::fill(&mut key).expect("the system gives random numbers");
            format!("{}\n", blake3::Hash::from(key))
        })?;
        let damaged = |_| {
            file_error(&self.data.join(name))(io::Error::other("it is damaged; delete it to get a new one"))
        };
        Ok(blake3::Hasher::new_keyed(blake3::Hash::from_hex(text.trim()).map_err(damaged)?.as_bytes()))
    }

    /// Reads a file, creating it first if it is missing. If two processes race, both get the winner's text.
    fn read_or_create(&self, name: &str, make: impl FnOnce() -> String) -> Result<String, StartError> {
        let path = self.data.join(name);
        let create = || {
            fs::create_dir_all(&self.data)?;
            // Only its owner can read a temporary file.
            let mut file = NamedTempFile::new_in(&self.data)?;
            file.write_all(make().as_bytes())?;
            file.as_file().sync_all()?;
            file.persist_noclobber(&path).map(drop).map_err(io::Error::from)
        };
        if !path.exists()
            && let Err(cause) = create()
            && cause.kind() != io::ErrorKind::AlreadyExists
        {
            return Err(file_error(&path)(cause));
        }
        fs::read_to_string(&path).map_err(file_error(&path))
    }
}

/// Deletes the least recently used files until the rest fit. A game that still needs one downloads it again.
fn prune(folder: &Path, max_bytes: u64) {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if let Ok(metadata) = entry.metadata() {
            files.push((
                metadata.accessed().ok().max(metadata.modified().ok()),
                metadata.len(),
                entry.path(),
            ));
        }
    }
    files.sort();
    let mut kept_bytes = 0;
    for (_, bytes, path) in files.into_iter().rev() {
        kept_bytes += bytes;
        if kept_bytes > max_bytes {
            fs::remove_file(path).ok();
        }
    }
}

pub(crate) fn file_error(path: &Path) -> impl FnOnce(io::Error) -> StartError + use<> {
    let path = path.to_owned();
    |cause| StartError::File { path, cause }
}

/// Replaces a file atomically. Only its owner can read the new file.
pub fn replace_privately(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.persist(&path).map(drop)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn home(folder: &tempfile::TempDir) -> Home {
        Home { data: folder.path().join("data"), cache: folder.path().join("cache") }
    }

    #[test]
    fn a_key_lasts_and_differs_by_user_server_and_name() {
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let key = |user: usize, server: &str, name| {
            home(&folders[user]).guest_key(server.as_bytes(), name).unwrap()
        };
        assert_eq!(key(0, "here", "Ann"), key(0, "here", "Ann"));
        for other in
            [key(1, "here", "Ann"), key(0, "there", "Ann"), key(0, "here", "Bo"), key(0, "hereA", "nn")]
        {
            assert_ne!(key(0, "here", "Ann"), other);
        }
        let secret = |title| home(&folders[0]).link_secret(title).unwrap().0;
        assert!(secret("Geese") == secret("Geese") && secret("Geese") != secret("Arena"));
    }

    #[test]
    fn the_least_recently_used_downloads_are_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let day = |number: u64| std::time::UNIX_EPOCH + std::time::Duration::from_secs(number * 86_400);
        for (name, written, read) in [("old", 1, 1), ("read again", 1, 4), ("newer", 2, 2), ("newest", 3, 3)]
        {
            let mut file = File::create(folder.path().join(name)).unwrap();
            file.write_all(&[0; 10]).unwrap();
            file.set_times(fs::FileTimes::new().set_modified(day(written)).set_accessed(day(read))).unwrap();
        }
        prune(folder.path(), 29);
        let is_kept = |name| folder.path().join(name).exists();
        assert_eq!(["old", "read again", "newer", "newest"].map(is_kept), [false, true, false, true]);
    }

    #[test]
    fn a_free_name_is_free_again_once_its_holder_is_gone() {
        let folder = tempfile::tempdir().unwrap();
        let take = || home(&folder).take_free_name(b"here").unwrap();
        let (first, second) = (take(), take());
        assert_eq!([&*first.0, &*second.0], ["Guest 1", "Guest 2"]);
        drop(first);
        assert_eq!(take().0, "Guest 1");
    }

    #[test]
    #[cfg(unix)]
    fn only_their_owner_reads_the_keys() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        home(&folder).server_key().unwrap();
        let mode = fs::metadata(folder.path().join("data/server.key")).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);
    }
}
