//! The saves of one who plays alone in a browser. They are all in memory, and the page writes what changes.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use gaggle_saves::{Changes, Parts, Plan};
use gaggle_server::Pass;
use gaggle_world::Schema;
use gaggle_world::builtin::FIRST_ROOM;

/// The keys. A room's part is under its room's name and its own, with a line's end between.
const FORMAT: &str = "format";
const SHAPE: &str = "shape";
const PLAYER: &str = "player";
const ROOM: &str = "room";
const CAME_FROM: &str = "came from";

const THIS_FORMAT: &str = "1";

/// Its clones are the same. The default one is written nowhere.
#[derive(Clone, Default)]
pub struct Vault(Rc<RefCell<Contents>>);

#[derive(Default)]
struct Contents {
    entries: Parts,
    unwritten: BTreeMap<String, Option<Arc<str>>>,
    is_written: bool,
    is_wanted: bool,
    /// Counts of checkpoints.
    put: u32,
    taken: u32,
    durable: u32,
}

impl Contents {
    fn set(&mut self, key: String, value: Option<Arc<str>>) {
        let old = match &value {
            Some(value) => self.entries.insert(key.clone(), value.clone()),
            None => self.entries.remove(&key),
        };
        if self.is_written && old != value {
            self.unwritten.insert(key, value);
        }
    }
}

impl Vault {
    /// From an object of all that has been written. It also says whether that is about to be migrated, and so wants a backup.
    /// An error names what does not fit.
    pub fn open(json: &str, plan: &Plan) -> Result<(Self, bool), String> {
        let entries: Parts =
            serde_json::from_slice(json.as_bytes()).map_err(|cause| format!("it is damaged: {cause}"))?;
        if entries.get(FORMAT).is_some_and(|format| **format != *THIS_FORMAT) {
            return Err("it needs a newer Gaggle".into());
        }
        entries
            .iter()
            .filter(|(key, _)| *key == PLAYER || key.contains('\n'))
            .try_for_each(|(_, text)| plan.verify(text))?;
        let shape = entries.get(SHAPE).filter(|shape| plan.migrates(shape)).cloned();
        let mut contents = Contents { entries, is_written: true, ..Contents::default() };
        for (key, text) in shape.iter().flat_map(|_| contents.entries.clone()).collect::<Vec<_>>() {
            let rename = |room| plan.rename_room(shape.as_deref().unwrap_or_default(), room);
            match key.split_once('\n') {
                Some((room, part)) if rename(room) != room => {
                    contents.set(format!("{}\n{part}", rename(room)), Some(text));
                    contents.set(key, None);
                }
                None if [ROOM, CAME_FROM].contains(&&*key) => {
                    contents.set(key.clone(), Some(rename(&text).into()))
                }
                _ => {}
            }
        }
        contents.set(FORMAT.into(), Some(THIS_FORMAT.into()));
        contents.set(SHAPE.into(), Some(plan.shape().into()));
        Ok((Self(Rc::new(contents.into())), shape.is_some()))
    }

    /// Asks for a checkpoint at once.
    pub fn hurry(&self) {
        self.0.borrow_mut().is_wanted = true;
    }

    /// What is to be written next, in one transaction, as JSON. A null is a key to delete.
    pub fn take_writes(&self) -> Option<String> {
        let mut contents = self.0.borrow_mut();
        let is_due = contents.taken != contents.put;
        contents.taken = contents.put;
        is_due.then(|| {
            serde_json::to_string(&std::mem::take(&mut contents.unwritten)).expect("they are plain data")
        })
    }

    /// All that has been taken is durable.
    pub fn confirm(&self) {
        let mut contents = self.0.borrow_mut();
        contents.durable = contents.taken;
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.0.borrow().is_wanted
    }

    pub(crate) fn is_durable(&self, checkpoint: u32) -> bool {
        let contents = self.0.borrow();
        !contents.is_written || contents.durable >= checkpoint
    }

    /// The one that the player has been sent to, or the zone that they were last in.
    pub(crate) fn room(&self, schema: &Schema) -> (String, Parts) {
        let Contents { entries, put, .. } = &*self.0.borrow();
        let is_sent = *put > 0;
        let room = entries
            .get(ROOM)
            .filter(|room| is_sent || matches!(schema.scene_of_room(room), Ok(Some(_))))
            .map_or(FIRST_ROOM, |room| room);
        let parts = entries.iter().filter_map(|(key, text)| {
            Some((key.strip_prefix(room)?.strip_prefix('\n')?.to_owned(), text.clone()))
        });
        (room.to_owned(), parts.collect())
    }

    pub(crate) fn complete(&self, pass: Pass) -> Pass {
        let entries = &self.0.borrow().entries;
        Pass {
            saved: entries.get(PLAYER).cloned(),
            from: entries.get(CAME_FROM).map(|it| it.to_string()).unwrap_or_default(),
            ..pass
        }
    }

    /// Returns the checkpoint's number.
    pub(crate) fn put(
        &self,
        room: &str,
        Changes { parts, players }: Changes,
        destination: Option<&str>,
    ) -> u32 {
        let mut contents = self.0.borrow_mut();
        parts.into_iter().for_each(|(name, text)| contents.set(format!("{room}\n{name}"), text));
        for text in players.into_values() {
            contents.set(PLAYER.into(), Some(text));
            contents.set(CAME_FROM.into(), None);
        }
        if let Some(destination) = destination {
            contents.set(ROOM.into(), Some(destination.into()));
            contents.set(CAME_FROM.into(), (destination != room).then(|| room.into()));
        }
        (contents.put, contents.is_wanted) = (contents.put + 1, false);
        contents.put
    }
}
