//! The saves as a flat map of texts, which is how a browser's database holds them.

use std::collections::BTreeMap;
use std::sync::Arc;

use gaggle_saves::{SaveParts, SavePlan};
use gaggle_store_api::{SegmentedText, join_segments, segment_ids};

/// The keys. A room's part is under the room's name and its own, with a newline between them.
const FORMAT: &str = "format";
pub(super) const SHAPE: &str = "shape";
/// Each of these is followed by a space and a player's id.
pub(super) const PLAYER: &str = "player";
pub(super) const NAME: &str = "name";
pub(super) const ROOM: &str = "room";
pub(super) const CAME_FROM: &str = "came from";
/// This is followed by a segment's id, a tab, and the key of its save.
const SEGMENT: &str = "\tsegment ";

const THIS_FORMAT: &str = "2";
/// It has one player, who has no name, and whose keys have no id.
const FIRST_FORMAT: &str = "1";
pub(super) const FIRST_PLAYER: &str = "local:1";

#[derive(Default)]
pub(super) struct Entries {
    /// With the large saves joined.
    pub all: SaveParts,
    /// What the database holds in place of each large save.
    manifests: SaveParts,
    /// What has changed since it was last taken, if the entries are kept anywhere. `None` is a key to delete.
    pub changes: Option<BTreeMap<String, Option<Arc<str>>>>,
}

pub(super) fn player_key(kind: &str, id: &str) -> String {
    format!("{kind} {id}")
}

pub(super) fn part_key(room: &str, part: &str) -> String {
    format!("{room}\n{part}")
}

fn segment_key(id: &str, key: &str) -> String {
    format!("{SEGMENT}{id}\t{key}")
}

/// The player's id in a key of this kind.
pub(super) fn player_in<'a>(key: &'a str, kind: &str) -> Option<&'a str> {
    key.strip_prefix(kind)?.strip_prefix(' ').filter(|id| !id.contains('\n'))
}

impl Entries {
    /// Reads a JSON object of any format, and upgrades it to this one.
    pub fn read(json: &str) -> Result<Self, String> {
        let stored: SaveParts =
            serde_json::from_slice(json.as_bytes()).map_err(|cause| format!("it is damaged: {cause}"))?;
        let mut entries = Self { changes: Some(BTreeMap::new()), ..Self::default() };
        for (key, row) in stored.iter().filter(|(key, _)| !key.starts_with(SEGMENT)) {
            if segment_ids(row).next().is_some() {
                entries.manifests.insert(key.clone(), row.clone());
            }
            let text = join_segments(row, |id| stored.get(&segment_key(id, key)).map(|text| &**text));
            entries.all.insert(key.clone(), text);
        }
        match entries.all.get(FORMAT).map(|format| &**format) {
            None | Some(THIS_FORMAT) => {}
            Some(FIRST_FORMAT) => {
                for kind in [PLAYER, ROOM, CAME_FROM] {
                    let text = entries.all.get(kind).cloned();
                    entries.set_for_player(kind, FIRST_PLAYER, text);
                    entries.set(kind.into(), None);
                }
            }
            Some(_) => return Err("it needs a newer Gaggle".into()),
        }
        entries.set(FORMAT.into(), Some(THIS_FORMAT.into()));
        Ok(entries)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(&self.all).expect("they are plain data")
    }

    pub fn verify(&self, plan: &SavePlan) -> Result<(), String> {
        for (key, text) in &self.all {
            if key.contains('\n') || player_in(key, PLAYER).is_some() {
                plan.verify(text)?;
            }
        }
        Ok(())
    }

    pub fn rename_rooms(&mut self, plan: &SavePlan, shape: &str) {
        let mut renamed = Vec::new();
        for (key, text) in self.all.clone() {
            if let Some((room, part)) = key.split_once('\n') {
                let new_key = format!("{}\n{part}", plan.rename_room(shape, room));
                if new_key != key {
                    self.set(key, None);
                    renamed.push((new_key, text));
                }
            } else if player_in(&key, ROOM).or(player_in(&key, CAME_FROM)).is_some() {
                renamed.push((key, plan.rename_room(shape, &text).into()));
            }
        }
        // Last, since one room may take the name that another gives up.
        for (key, text) in renamed {
            self.set(key, Some(text));
        }
    }

    pub fn set(&mut self, key: String, value: Option<Arc<str>>) {
        self.set_segmented(key, value.map(SegmentedText::from));
    }

    /// Of a large save, only the segments that are new count as changes.
    pub fn set_segmented(&mut self, key: String, text: Option<SegmentedText>) {
        let value = text.as_ref().map(SegmentedText::joined);
        let old = match &value {
            Some(value) => self.all.insert(key.clone(), value.clone()),
            None => self.all.remove(&key),
        };
        let Some(changes) = self.changes.as_mut().filter(|_| old != value) else { return };
        let old_manifest = self.manifests.remove(&key).unwrap_or_default();
        let row = text.as_ref().map(SegmentedText::row);
        let manifest = row.clone().filter(|row| segment_ids(row).next().is_some()).unwrap_or_default();
        for id in segment_ids(&old_manifest).filter(|id| !manifest.contains(id)) {
            changes.insert(segment_key(id, &key), None);
        }
        for (id, segment) in
            text.iter().flat_map(SegmentedText::stored_apart).filter(|(id, _)| !old_manifest.contains(id))
        {
            changes.insert(segment_key(&id, &key), Some(segment.clone()));
        }
        if !manifest.is_empty() {
            self.manifests.insert(key.clone(), manifest);
        }
        changes.insert(key, row);
    }

    pub fn parts_of(&self, room: &str) -> SaveParts {
        let prefix = part_key(room, "");
        let mut parts = SaveParts::new();
        for (key, text) in self.all.range(prefix.clone()..) {
            let Some(part) = key.strip_prefix(&prefix) else { break };
            parts.insert(part.into(), text.clone());
        }
        parts
    }

    pub fn set_part(&mut self, room: &str, part: &str, text: Option<Arc<str>>) {
        self.set(part_key(room, part), text);
    }

    pub fn of_player(&self, kind: &str, id: &str) -> Option<&Arc<str>> {
        self.all.get(&player_key(kind, id))
    }

    pub fn set_for_player(&mut self, kind: &str, id: &str, value: Option<Arc<str>>) {
        self.set(player_key(kind, id), value);
    }

    /// The numbers and the names of the local players who have a name.
    pub fn names(&self) -> impl Iterator<Item = (u64, &str)> {
        self.all.iter().filter_map(|(key, name)| {
            let number = player_in(key, NAME)?.strip_prefix("local:")?.parse().ok()?;
            Some((number, &**name))
        })
    }
}
