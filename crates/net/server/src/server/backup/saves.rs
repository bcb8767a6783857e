//! A backup's saved state, and what is waiting for the next checkpoint.

use std::sync::Arc;

use gaggle_protocol::{Malformed, Reader, Write, read_entity, write_entity};
use gaggle_saves::{PersistentName, SaveParts, SaveState, SaveStateBackup};
use gaggle_world::limits;

use super::entities::TOO_LARGE;
use super::{Backup, part, read_id};
use crate::{SaveRequest, Server};

const STASH_PREFIX: &str = "stash/";

impl Server {
    pub(super) fn write_saving(&self, out: &mut Vec<u8>) {
        let saving = &self.saving;
        // The new host's first checkpoint answers the requests that this host is still writing.
        write_requests(out, &[&saving.being_written[..], &saving.requests].concat());
        write_requests(out, &saving.confirmed);
        out.uint(saving.departures.len() as u64);
        for (id, destination) in &saving.departures {
            out.text(id);
            out.optional_text(destination.as_deref());
        }
    }

    pub(super) fn read_saving(&mut self, mut reader: Reader) -> Result<(), Malformed> {
        self.saving.requests = read_requests(&mut reader)?;
        self.saving.confirmed = read_requests(&mut reader)?;
        for _ in 0..read_len(&mut reader, limits::SAVES_WAITING)? {
            self.saving.departures.insert(reader.text()?.into(), reader.optional_text()?.map(Into::into));
        }
        reader.finish()
    }

    pub(super) fn restore_save_state(&mut self, room: &str, backup: &Backup) -> Result<(), String> {
        let (state, departed) = read_save_state(backup).map_err(|why| why.to_string())?;
        let scene = self.world.schema().find_scene(&self.world.scene_name()).unwrap_or(&self.settings.scene);
        self.save_state = SaveState::from_backup(&self.world, room, scene, state)?;
        for (id, saved) in departed {
            self.save_state.plan.verify(saved)?;
            self.save_state.departed.insert(id.into(), saved.into());
        }
        Ok(())
    }
}

fn write_requests(out: &mut Vec<u8>, requests: &[SaveRequest]) {
    out.uint(requests.len() as u64);
    for (name, entity) in requests {
        out.text(name);
        write_entity(out, *entity);
    }
}

fn read_requests(reader: &mut Reader) -> Result<Vec<SaveRequest>, Malformed> {
    let mut requests = Vec::new();
    // One tick's calls are counted only after it, so they can pass the limit.
    for _ in 0..read_len(reader, 10 * limits::SAVES_WAITING)? {
        requests.push((reader.text()?.into(), read_entity(reader)?));
    }
    Ok(requests)
}

pub(super) fn write_save_state(save_state: &SaveState, backup: &mut Backup) {
    let SaveStateBackup { first_number, names, stash, dormant, has_room_state } = save_state.backup();
    let mut out = Vec::new();
    out.uint(first_number);
    out.push(has_room_state.into());
    out.optional_text(dormant.as_deref());
    out.uint(names.len() as u64);
    for (id, name) in names {
        write_entity(&mut out, Some(id));
        match name {
            PersistentName::Other(text) => out.optional_text(Some(&text)),
            PersistentName::Number(number) => {
                out.optional_text(None);
                out.uint(number);
            }
        }
    }
    out.uint(save_state.departed.len() as u64);
    for (id, saved) in &save_state.departed {
        out.text(id);
        out.text(saved);
    }
    backup.push(("names".into(), out.into()));
    for (name, text) in stash.iter() {
        backup.push((format!("{STASH_PREFIX}{name}"), text.clone().into()));
    }
}

/// The id and the save of each player who has left since the last checkpoint.
type Departed<'a> = Vec<(&'a str, &'a str)>;

fn read_save_state(backup: &Backup) -> Result<(SaveStateBackup, Departed<'_>), Malformed> {
    let mut reader = part(backup, "names")?;
    let first_number = reader.counter()?;
    let has_room_state = reader.flag()?;
    let dormant = reader.optional_text()?.map(Into::into);
    let mut names = Vec::new();
    for _ in 0..read_len(&mut reader, 4 * limits::ENTITIES)? {
        let id = read_id(&mut reader)?;
        let name = match reader.optional_text()? {
            Some(text) => PersistentName::Other(text.into()),
            None => PersistentName::Number(reader.uint()?),
        };
        names.push((id, name));
    }
    let mut departed = Vec::new();
    for _ in 0..read_len(&mut reader, limits::SAVES_WAITING)? {
        departed.push((reader.text()?, reader.text()?));
    }
    reader.finish()?;

    let mut stash = SaveParts::new();
    for (name, bytes) in backup {
        if let Some(name) = name.strip_prefix(STASH_PREFIX) {
            let text = str::from_utf8(bytes).map_err(|_| Malformed("a save is not UTF-8"))?;
            stash.insert(name.into(), text.into());
        }
    }
    Ok((SaveStateBackup { first_number, names, stash: Arc::new(stash), dormant, has_room_state }, departed))
}

fn read_len(reader: &mut Reader, max: usize) -> Result<usize, Malformed> {
    Some(reader.count()?).filter(|&count| count <= max).ok_or(TOO_LARGE)
}
