//! A disk cache of downloaded files, each stored under its hash.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use tempfile::NamedTempFile;

use super::path::is_below;
use crate::{Entry, Manifest, Source, SourceError, SourceErrorKind, check_path};

pub type Download = dyn Fn(&Entry) -> io::Result<Vec<u8>> + Send + Sync;

/// Any number of games and processes can share one cache. Paths from a server are never used on disk.
#[derive(Clone, Debug)]
pub struct DownloadCache {
    folder: PathBuf,
}

impl DownloadCache {
    pub fn open(folder: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        Ok(Self { folder })
    }

    /// Whether the file is there and undamaged.
    pub fn has(&self, entry: &Entry) -> bool {
        self.read(entry).is_ok()
    }

    /// Fails if the bytes do not match the entry. The write is atomic, so a reader never sees half a file.
    pub fn store(&self, entry: &Entry, bytes: &[u8]) -> io::Result<()> {
        check(entry, bytes)?;
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        file.persist(self.path_of(entry))?;
        Ok(())
    }

    /// A source that reads from the cache. A file that is missing is fetched with `download`, which blocks,
    /// and then stored.
    pub fn into_source(self, manifest: Manifest, download: Box<Download>) -> impl Source {
        CachedGame { cache: self, manifest, download }
    }

    /// Fails if the file is missing or damaged.
    pub fn read(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(self.path_of(entry))?.take(entry.size as u64 + 1).read_to_end(&mut bytes)?;
        check(entry, &bytes)?;
        Ok(bytes)
    }

    fn path_of(&self, entry: &Entry) -> PathBuf {
        self.folder.join(entry.hash.to_string())
    }
}

fn check(entry: &Entry, bytes: &[u8]) -> io::Result<()> {
    if entry.describes(bytes) {
        Ok(())
    } else {
        Err(io::Error::new(io::ErrorKind::InvalidData, "its bytes do not match its hash"))
    }
}

struct CachedGame {
    cache: DownloadCache,
    manifest: Manifest,
    download: Box<Download>,
}

impl CachedGame {
    fn fetch(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        self.cache.read(entry).or_else(|_| {
            let bytes = (self.download)(entry)?;
            self.cache.store(entry, &bytes)?;
            Ok(bytes)
        })
    }

    fn paths(&self) -> impl Iterator<Item = &str> {
        self.manifest.entries().iter().map(|entry| entry.path.as_str())
    }
}

impl Source for CachedGame {
    fn top_level(&self) -> Result<Vec<String>, SourceError> {
        let names: BTreeSet<&str> = self.paths().filter_map(|path| path.split('/').next()).collect();
        Ok(names.into_iter().map(str::to_owned).collect())
    }

    fn list(&self, folder: &str) -> Result<Vec<String>, SourceError> {
        check_path(folder)?;
        Ok(self.paths().filter(|path| is_below(path, folder)).map(str::to_owned).collect())
    }

    fn read(&self, path: &str, max_bytes: usize) -> Result<Vec<u8>, SourceError> {
        check_path(path)?;
        match self.manifest.find(path) {
            None => Err(SourceErrorKind::NotFound.of(path)),
            Some(entry) if entry.size > max_bytes => Err(SourceErrorKind::TooLarge { max_bytes }.of(path)),
            Some(entry) => self.fetch(entry).map_err(|error| SourceErrorKind::Io(error).of(path)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_bytes_that_were_hashed_go_in_or_come_out() {
        let folder = tempfile::tempdir().unwrap();
        let cache = DownloadCache::open(folder.path().join("files")).unwrap();
        let entry = Entry::of("shared/a.luau", b"return 1");
        assert!(cache.store(&entry, b"return 2").is_err() && !cache.has(&entry));

        cache.store(&entry, b"return 1").unwrap();
        let game = cache
            .clone()
            .into_source(Manifest::new(vec![entry.clone()]).unwrap(), Box::new(|_| Ok(b"return 2".into())));
        assert_eq!(game.top_level().unwrap(), ["shared"]);
        assert_eq!(game.list("shared").unwrap(), ["shared/a.luau"]);
        assert_eq!(game.read("shared/a.luau", 8).unwrap(), b"return 1");
        assert!(game.read("shared/a.luau", 7).is_err());

        fs::write(cache.path_of(&entry), "return 1 + 1").unwrap();
        assert!(!cache.has(&entry) && game.read("shared/a.luau", 8).is_err());
        cache.store(&entry, b"return 1").unwrap();
        assert!(cache.has(&entry));
    }
}
