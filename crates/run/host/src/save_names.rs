//! Which file in the data folder holds a game's saves.
//!
//! A game with no id is filed under its title or its folder's path, and both can change. So the data folder has a record of what each
//! such game was last filed under, and its saves are copied when that changes. They are not moved, since another game may share the old name.

use std::fs;
use std::path::{Path, PathBuf};

use gaggle_project::Settings;
use gaggle_runtime::Game;
use gaggle_saves::SavePlan;
use gaggle_store::{Access, Location, Store, StoreError};
use serde::{Deserialize, Serialize};

use crate::error::StartError;
use crate::home::{Home, replace_privately};

/// The subfolder of the data folder that holds the records.
const RECORDS: &str = "games";

/// Returns an id for a new game in this folder. It inherits no saves from a game that was there before.
pub fn new_game_id(home: Option<&Home>, folder: &Path) -> String {
    if let Some(home) = home {
        fs::remove_file(record_file(home, &full_path(folder))).ok();
    }
    format!("{:016x}", getrandom::u64().expect("the system gives random numbers"))
}

/// The name that a game's saves are stored under: its save name, its id, its title, or else its folder.
pub fn save_name(game: &Game, folder: &Path) -> String {
    let settings = &game.project.settings;
    match SavePlan::of(&game.project.schema).settings.name.or_else(|| settings.id.clone()) {
        Some(name) => name,
        None if settings.title != Settings::UNTITLED => settings.title.clone(),
        None => full_path(folder),
    }
}

/// A game's own file in the data folder.
#[derive(Clone)]
pub struct SaveFile {
    pub path: PathBuf,
    /// The record is not written until the game saves something, which a hot reload may bring about.
    unwritten: Option<Box<(Home, GameRecord)>>,
}

impl SaveFile {
    /// The game's saves are copied to it if the game had another name before. For an export, `folder` is its package.
    pub fn of(home: &Home, game: &Game, folder: &Path) -> Result<Self, StartError> {
        let plan = SavePlan::of(&game.project.schema);
        let record = GameRecord::of(game, folder);
        let has_id = game.project.settings.id.is_some();
        let mut file = Self { path: save_file(home, &record.name), unwritten: None };
        if plan.settings.name.is_some() {
            return Ok(file);
        }
        if plan.needs_store() {
            file.path = follow_rename(home, &plan, record, has_id)?;
        } else if !has_id {
            file.unwritten = Some(Box::new((home.clone(), record)));
        }
        Ok(file)
    }

    /// Called when a hot reload makes the game save for the first time.
    pub(crate) fn write_record(&self) {
        if let Some((home, record)) = self.unwritten.as_deref() {
            record.write(home);
        }
    }
}

/// Copies the game's saves and updates its record if its name has changed. Returns the file to use.
fn follow_rename(
    home: &Home,
    plan: &SavePlan,
    mut record: GameRecord,
    has_id: bool,
) -> Result<PathBuf, StartError> {
    let file = save_file(home, &record.name);
    let records = read_records(home);
    let last = record.find_last(&records);
    if let Some(last) = last {
        record.earlier_names.clone_from(&last.earlier_names);
    }
    if let Some(last) = last.filter(|last| last.name != record.name) {
        // Saves under an earlier name are an older state of this game, unless another game has taken the name since.
        let replaces = last.earlier_names.contains(&record.name)
            && records.iter().all(|other| other.name != record.name);
        let old_file = save_file(home, &last.name);
        match copy_saves(plan, &old_file, &file, replaces) {
            Ok(true) => record.earlier_names.push(last.name.clone()),
            Ok(false) => {}
            // A server that started before the change still writes there, so a copy would miss its later saves.
            Err(StoreError::InUse) => return Ok(old_file),
            Err(cause) => return Err(StartError::Saves { place: old_file.display().to_string(), cause }),
        }
    }
    // A game with an id needs no record: its saves stay where they are, and another id is another game.
    if !has_id && last != Some(&record) {
        record.write(home);
    }
    if let Some(last) = last.filter(|last| has_id || last.folder != record.folder) {
        fs::remove_file(record_file(home, &last.folder)).ok();
    }
    Ok(file)
}

/// Returns whether anything was copied. Existing saves are overwritten, after a backup, only if `replaces` is set.
fn copy_saves(plan: &SavePlan, from: &Path, to: &Path, replaces: bool) -> Result<bool, StoreError> {
    let open = |path: &Path, access| Store::open(Location::File(path.into()), access, Store::DEFAULT_LEASE);
    if !from.exists() || !replaces && to.exists() && !open(to, Access::Read)?.is_empty()? {
        return Ok(false);
    }
    // It stays locked until the copy is made.
    let old = open(from, Access::Write)?;
    if old.is_empty()? {
        return Ok(false);
    }
    let dump = old.export(None)?;
    if let Err(why) = dump.verify(&|text| plan.verify(text)) {
        tracing::warn!(
            "the game does not start from the saves that its folder had under another name, in {}: {why}",
            from.display()
        );
        return Ok(false);
    }
    open(to, Access::Write)?.import(&dump)?;
    tracing::info!(
        "the game has a new title, id or folder, so its saves have been copied from {}",
        from.display()
    );
    Ok(true)
}

/// A game's folder and name when it last opened its saves.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct GameRecord {
    folder: String,
    /// The folder's inode and creation time, which survive a move within one disk.
    stamp: Option<String>,
    /// The hash of the game's source files, which survives a move to another disk.
    digest: String,
    name: String,
    /// The names from which its saves have been copied.
    earlier_names: Vec<String>,
}

impl GameRecord {
    fn of(game: &Game, folder: &Path) -> Self {
        let mut digest = blake3::Hasher::new();
        for (path, bytes) in game.project.source_files.iter() {
            digest.update(path.as_bytes()).update(blake3::hash(bytes).as_bytes());
        }
        Self {
            folder: full_path(folder),
            stamp: stamp(folder),
            digest: digest.finalize().to_string(),
            name: save_name(game, folder),
            earlier_names: Vec::new(),
        }
    }

    /// Finds this game's previous record: the one for the same folder, or else the one for a folder that has moved here.
    fn find_last<'a>(&self, records: &'a [Self]) -> Option<&'a Self> {
        if let Some(own) = records.iter().find(|record| record.folder == self.folder) {
            return Some(own);
        }
        let gone = Vec::from_iter(records.iter().filter(|record| !Path::new(&record.folder).exists()));
        if let Some(moved) = gone.iter().find(|record| record.stamp.is_some() && record.stamp == self.stamp) {
            return Some(moved);
        }
        let mut alike = gone.into_iter().filter(|record| record.digest == self.digest);
        alike.next().filter(|_| alike.next().is_none())
    }

    fn write(&self, home: &Home) {
        let json = serde_json::to_vec(self).expect("it is plain data");
        if let Err(cause) = replace_privately(&record_file(home, &self.folder), &json) {
            tracing::debug!(
                "the game's folder cannot be recorded, so its saves will not follow a new title: {cause}"
            );
        }
    }
}

/// Damaged records are skipped.
fn read_records(home: &Home) -> Vec<GameRecord> {
    let files = fs::read_dir(home.data.join(RECORDS)).into_iter().flatten().flatten();
    files.filter_map(|file| serde_json::from_slice(&fs::read(file.path()).ok()?).ok()).collect()
}

fn stamp(folder: &Path) -> Option<String> {
    let metadata = fs::metadata(folder).ok()?;
    let created = metadata.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos();
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let inode = 0;
    Some(format!("{inode}:{created}"))
}

fn full_path(folder: &Path) -> String {
    folder.canonicalize().unwrap_or_default().to_string_lossy().into_owned()
}

fn save_file(home: &Home, name: &str) -> PathBuf {
    home.file_of("saves", name, "sqlite")
}

fn record_file(home: &Home, folder: &str) -> PathBuf {
    home.file_of(RECORDS, folder, "json")
}
