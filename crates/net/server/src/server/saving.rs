//! Decides when checkpoints are due, and takes them. Only one is being stored at a time.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use gaggle_saves::{CheckpointWriter, SaveChanges, SaveParts, SaveState};
use gaggle_world::Slot;
use gaggle_world::builtin::ROOM_NAME;

use super::Server;
use crate::layers::SaveRequest;

/// How long a due checkpoint waits for its snapshot to catch up, which makes it quick to take.
const MAX_CHECKPOINT_DELAY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct SavingState {
    /// Without a store, players who leave are remembered for as long as the server runs, and every save is durable at once.
    pub has_store: bool,
    pub requests: Vec<SaveRequest>,
    /// The requests that the checkpoint which is being stored answers.
    pub being_written: Vec<SaveRequest>,
    pub confirmed: Vec<SaveRequest>,
    pub departures: BTreeMap<Arc<str>, Option<Arc<str>>>,
    writer: Option<CheckpointWriter>,
    last: Option<Duration>,
    due_since: Option<Duration>,
}

/// The saved state of a room and its players at the end of one tick. It can be sent to any thread.
pub struct Checkpoint {
    /// The ids of the players who have left since the last checkpoint, each with the room that they were sent to.
    pub departures: BTreeMap<Arc<str>, Option<Arc<str>>>,
    /// The saves of those players, until [`Checkpoint::take_changes`].
    pub departed: BTreeMap<Arc<str>, Arc<str>>,
    writer: CheckpointWriter,
}

impl Checkpoint {
    /// Call it once. The changes must be stored in one transaction, however many tries that takes.
    pub fn take_changes(&mut self) -> SaveChanges {
        let mut changes = self.writer.write();
        changes
            .players
            .extend(std::mem::take(&mut self.departed).into_iter().map(|(id, text)| (id, text.into())));
        changes
    }
}

impl Server {
    /// Makes this the server of a room that is saved in a store. If it has not started, it will start from the save in
    /// `parts`. An error names what does not fit the game.
    pub fn open(&mut self, room: &str, parts: SaveParts) -> Result<(), String> {
        if !self.is_started {
            self.restore(room, &parts)?;
        }
        self.saving.has_store = true;
        self.saving.writer = Some(CheckpointWriter::new(parts));
        Ok(())
    }

    fn restore(&mut self, room: &str, parts: &SaveParts) -> Result<(), String> {
        let schema = self.world.schema().clone();
        self.save_state = SaveState::open(&schema, room, parts, &self.settings.presets)?;
        let scene = self.save_state.last_scene(&self.world).or_else(|| schema.scene_of_room(room).ok()?);
        if let Some(scene) = scene
            && scene.name != self.settings.scene.name
        {
            self.settings.scene = scene.clone();
        }
        self.world.store(Slot::RESOURCES, ROOM_NAME, room.into());
        Ok(())
    }

    /// Whether a player has left since the last checkpoint.
    pub fn has_departures(&self) -> bool {
        !self.saving.departures.is_empty()
    }

    /// Whether a script is waiting for the next checkpoint.
    pub fn has_save_requests(&self) -> bool {
        !self.saving.requests.is_empty()
    }

    /// Call it after each tick. It returns a checkpoint every few seconds, and soon after a player has left, a rule has asked
    /// for one, or `is_wanted` is set.
    pub fn take_checkpoint(&mut self, now: Duration, is_wanted: bool) -> Option<Checkpoint> {
        let Self { saving, world, save_state, .. } = self;
        let is_quick = saving.writer.as_mut()?.update_snapshot(world, save_state);
        let is_asked = is_wanted || !saving.requests.is_empty() || !saving.departures.is_empty();
        if is_asked || now >= *saving.last.get_or_insert(now) + save_state.plan.settings.interval {
            saving.due_since.get_or_insert(now);
        }
        saving.due_since.take_if(|since| is_quick || now >= *since + MAX_CHECKPOINT_DELAY)?;
        self.take_checkpoint_at_once(now)
    }

    /// Takes a checkpoint now, however long that takes. Returns `None` until the last one is confirmed or superseded.
    pub fn take_checkpoint_at_once(&mut self, now: Duration) -> Option<Checkpoint> {
        let Self { saving, world, save_state, .. } = self;
        let mut writer = saving.writer.take()?;
        writer.capture(world, save_state);
        saving.last = Some(now);
        saving.being_written = std::mem::take(&mut saving.requests);
        Some(Checkpoint {
            departures: std::mem::take(&mut saving.departures),
            departed: std::mem::take(&mut save_state.departed),
            writer,
        })
    }

    /// Lets the next checkpoint be taken before this one is durable. Its changes must be stored no later than the next one's.
    pub fn supersede(&mut self, Checkpoint { writer, .. }: Checkpoint) {
        self.saving.requests.splice(..0, self.saving.being_written.drain(..));
        self.saving.writer = Some(writer);
    }

    /// Notes that the checkpoint is durable, so that scripts get their `Saved` events.
    pub fn confirm(&mut self, Checkpoint { writer, .. }: Checkpoint) {
        self.saving.confirmed.append(&mut self.saving.being_written);
        self.saving.writer = Some(writer);
    }
}
