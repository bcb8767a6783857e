//! A game that is a folder on disk.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::path::is_ignored;
use crate::{Refusal, Source, SourceError, check_path};

/// The most files and folders that one listing visits. Links can make a small folder all but endless.
pub const MAX_FILES: usize = 100_000;

#[derive(Clone, Debug)]
pub struct Folder {
    /// Free of links, so that a place is inside the game exactly when its real path starts with this.
    root: PathBuf,
}

impl Folder {
    pub fn open(dir: &Path) -> Result<Self, SourceError> {
        let refused = |why: Refusal| why.of(&dir.to_string_lossy());
        let root = dir.canonicalize().map_err(|error| refused(error.into()))?;
        if root.is_dir() { Ok(Self { root }) } else { Err(refused(Refusal::NotAFolder)) }
    }

    /// The real place of a path. Each name is looked up in its folder's listing, because some file systems
    /// would open it in any letter case.
    fn locate(&self, path: &str) -> Result<PathBuf, Refusal> {
        if is_ignored(path) {
            return Err(Refusal::NotFound);
        }
        path.split_terminator('/').try_fold(self.root.clone(), |folder, name| {
            let mut entries = fs::read_dir(folder)?.flatten();
            let entry = entries.find(|entry| entry.file_name().to_string_lossy() == name);
            self.resolve(&entry.ok_or(Refusal::NotFound)?.path())
        })
    }

    fn resolve(&self, place: &Path) -> Result<PathBuf, Refusal> {
        let real = place.canonicalize()?;
        if real.starts_with(&self.root) { Ok(real) } else { Err(Refusal::LinkToOutside) }
    }

    fn read_file(&self, path: &str, max_bytes: usize) -> Result<Vec<u8>, Refusal> {
        let place = self.locate(path)?;
        // Opening a pipe would wait for its writer.
        if !place.is_file() {
            return Err(Refusal::NotAFile);
        }
        let mut bytes = Vec::new();
        File::open(place)?.take((max_bytes as u64).saturating_add(1)).read_to_end(&mut bytes)?;
        if bytes.len() > max_bytes { Err(Refusal::TooLarge { max_bytes }) } else { Ok(bytes) }
    }

    fn walk(&self, folder: &str, start: &Path) -> Result<Vec<String>, SourceError> {
        let path_of = |place: &Path| {
            let below = place.strip_prefix(start).unwrap_or(place).iter().map(|name| name.to_string_lossy());
            folder.split_terminator('/').map(Into::into).chain(below).collect::<Vec<_>>().join("/")
        };
        let is_wanted = |entry: &walkdir::DirEntry| {
            let leads_up = entry.path_is_symlink()
                && self.resolve(entry.path()).is_ok_and(|target| start.starts_with(target));
            !leads_up && !is_ignored(&path_of(entry.path()))
        };
        let entries = WalkDir::new(start).min_depth(1).follow_links(true).sort_by_file_name();
        let mut paths = BTreeSet::new();
        for (visited, entry) in entries.into_iter().filter_entry(is_wanted).enumerate() {
            if visited == MAX_FILES {
                return Err(Refusal::TooManyFiles.of(folder));
            }
            match entry {
                Ok(entry) => {
                    let path = path_of(entry.path());
                    if entry.path_is_symlink() {
                        self.resolve(entry.path()).map_err(|why| why.of(&path))?;
                    }
                    paths.extend((!entry.file_type().is_dir()).then_some(path));
                }
                Err(error) => {
                    let place = error.path().unwrap_or(start).to_owned();
                    let path = path_of(&place);
                    match error.into_io_error() {
                        // A loop, whose files are listed under their shorter names.
                        None => {}
                        Some(_) if is_ignored(&path) => {}
                        // A broken link is listed, so that whoever needs the file hears what is wrong.
                        Some(_) if place.is_symlink() && !place.exists() => paths.extend([path]),
                        Some(error) => return Err(Refusal::from(error).of(&path)),
                    }
                }
            }
        }
        Ok(paths.into_iter().collect())
    }
}

impl Source for Folder {
    fn top_level(&self) -> Result<Vec<String>, SourceError> {
        let entries = fs::read_dir(&self.root);
        let entries = entries.map_err(|error| Refusal::from(error).of(&self.root.to_string_lossy()))?;
        let names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
        Ok(names.filter(|name| !is_ignored(name)).collect::<BTreeSet<_>>().into_iter().collect())
    }

    fn list(&self, folder: &str) -> Result<Vec<String>, SourceError> {
        check_path(folder)?;
        match self.locate(folder) {
            Ok(start) if start.is_dir() => self.walk(folder, &start),
            Ok(_) | Err(Refusal::NotFound) => Ok(Vec::new()),
            Err(why) => Err(why.of(folder)),
        }
    }

    fn read(&self, path: &str, max_bytes: usize) -> Result<Vec<u8>, SourceError> {
        check_path(path)?;
        self.read_file(path, max_bytes).map_err(|why| why.of(path))
    }

    fn link_target(&self, path: &str) -> Option<String> {
        let place = self.root.join(path).canonicalize().ok()?;
        let names = place.strip_prefix(&self.root).ok()?.iter().map(|name| name.to_string_lossy());
        Some(names.collect::<Vec<_>>().join("/")).filter(|target| target != path)
    }
}
