//! Takes a room's checkpoints to the store, one at a time, and retries each until it is there.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use gaggle_saves::{SaveChanges, SaveText};
use gaggle_server::{Checkpoint, Kick, Server};
use gaggle_store_api::{Departure, Exit, Journal, JournalBatch, SegmentedText, StoreAction, StoreError};

use super::status::RoomStatus;
use crate::exchange::Notice;
use crate::executor::Task;
use crate::services::Services;

/// The pause after a failed write.
pub(crate) const RETRY: Duration = Duration::from_secs(1);
/// A write that takes longer is reported.
const OVERDUE: Duration = Duration::from_secs(10);
/// The time between reports of the same trouble.
const REMINDER: Duration = Duration::from_secs(60);
/// The least time between two checkpoints that are taken for their messages.
const ACTION_INTERVAL: Duration = Duration::from_millis(30);
/// Rules cannot post while this many bytes of messages wait for the store.
const MAX_UNWRITTEN_BYTES: usize = 64 << 20;
/// What an action weighs beside its text.
const ACTION_BYTES: usize = 256;

type WriteTask = Task<(Box<Checkpoint>, Result<(), StoreError>)>;

enum WriteState {
    Idle,
    Writing(WriteTask),
    Failed {
        checkpoint: Box<Checkpoint>,
        retry_at: Duration,
    },
    /// The store has the checkpoint, but has not made it durable yet.
    Written(Box<Checkpoint>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SaveProgress {
    /// The store has every checkpoint that has been asked for.
    Done,
    Busy,
    /// The room's lease is gone.
    Fenced,
}

pub(super) struct Saver {
    services: Arc<Services>,
    status: Arc<RoomStatus>,
    state: WriteState,
    /// When the last checkpoint was taken.
    taken_at: Duration,
    /// Whether the last checkpoint answers [`RoomStatus::request_flush`].
    is_flush: bool,
    /// Whether a checkpoint is due, however recent the last one is.
    pub wants_checkpoint: bool,
    /// Players who are leased to the room without being in it.
    absent: Vec<Departure>,
    /// Players who have been kicked, and are still leased to the room.
    pub kicks: Vec<Kick>,
    /// The departures in the checkpoint that is being written, with the players' saves.
    pub unwritten: Vec<(Departure, Option<Arc<str>>)>,
    /// What the rules have done outside the room since the last checkpoint.
    pub actions: Vec<StoreAction>,
    action_bytes: usize,
    /// The actions of the checkpoint that is being written, and those that have been written since the room last looked.
    being_written: Vec<StoreAction>,
    pub written: Vec<StoreAction>,
    /// Whether an action makes a checkpoint due. A closing room's rules must not keep it from closing.
    pub hurries_actions: bool,
    /// Whether each checkpoint deletes the room's save.
    pub resets_room: bool,
    /// Whether no checkpoint may be taken for now.
    pub is_held: bool,
    /// See [`super::backup::RoomBackup::lease_changes`].
    pub lease_changes: u64,
    last_report: Option<Duration>,
}

impl Saver {
    pub fn new(services: Arc<Services>, status: Arc<RoomStatus>) -> Self {
        Self {
            services,
            status,
            state: WriteState::Idle,
            taken_at: Duration::ZERO,
            is_flush: false,
            wants_checkpoint: false,
            absent: Vec::new(),
            kicks: Vec::new(),
            unwritten: Vec::new(),
            actions: Vec::new(),
            action_bytes: 0,
            being_written: Vec::new(),
            written: Vec::new(),
            hurries_actions: true,
            resets_room: false,
            is_held: false,
            lease_changes: 0,
            last_report: None,
        }
    }

    /// Gives up the lease of a player who is not in the room, with the next checkpoint.
    pub fn release_absent(&mut self, id: Arc<str>, fence: i64) {
        if !self.status.players().contains_key(&id) && self.absent.iter().all(|absent| absent.id != id) {
            self.absent.push(Departure { id, fence, exit: Exit::Left });
        }
        self.wants_checkpoint = true;
    }

    pub fn note_kick(&mut self, kick: Kick) {
        match self.kicks.iter_mut().find(|earlier| earlier.id == kick.id) {
            Some(earlier) => earlier.banned.extend(kick.banned),
            None => self.kicks.push(kick),
        }
    }

    pub fn add_action(&mut self, action: StoreAction) {
        self.action_bytes +=
            ACTION_BYTES + if let StoreAction::Post(_, text) = &action { text.len() } else { 0 };
        self.actions.push(action);
    }

    pub fn is_backed_up(&self) -> bool {
        self.action_bytes > MAX_UNWRITTEN_BYTES
    }

    /// Whether the store has every checkpoint that has been taken.
    pub fn is_at_rest(&self) -> bool {
        matches!(self.state, WriteState::Idle | WriteState::Written(_))
    }

    /// Call it after each tick.
    pub fn advance(&mut self, server: &mut Server, now: Duration) -> SaveProgress {
        let is_flush = self.status.wants_flush.load(Relaxed);
        // Finishing first lets the next checkpoint start in the same tick.
        if self.continue_write(now).is_err() {
            return SaveProgress::Fenced;
        }
        self.wants_checkpoint |=
            self.hurries_actions && !self.actions.is_empty() && now >= self.taken_at + ACTION_INTERVAL;
        // A player can change rooms even while the store cannot make anything durable.
        let is_urgent = is_flush || self.wants_checkpoint || server.has_departures();
        self.confirm_if_durable(server, is_urgent);
        if matches!(self.state, WriteState::Idle) && !self.is_held {
            self.take_checkpoint(server, now, self.status.wants_flush.load(Relaxed));
            if self.continue_write(now).is_err() {
                return SaveProgress::Fenced;
            }
        }
        self.confirm_if_durable(server, false);
        match self.state {
            WriteState::Idle | WriteState::Written(_) if !self.wants_checkpoint => SaveProgress::Done,
            _ => SaveProgress::Busy,
        }
    }

    /// Fails only if the room's lease is gone.
    fn continue_write(&mut self, now: Duration) -> Result<(), StoreError> {
        self.state = match std::mem::replace(&mut self.state, WriteState::Idle) {
            WriteState::Failed { checkpoint, retry_at } if now >= retry_at => self.write(move |_| checkpoint),
            WriteState::Writing(task) => match task.poll() {
                Some((checkpoint, Ok(()))) => {
                    self.note_success(now);
                    WriteState::Written(checkpoint)
                }
                Some((_, Err(StoreError::Fenced))) => return Err(StoreError::Fenced),
                Some((checkpoint, Err(cause))) => {
                    self.services.metrics.store_failures.increment();
                    self.report(now, &cause.to_string());
                    WriteState::Failed { checkpoint, retry_at: now + RETRY }
                }
                None => {
                    if now > self.taken_at + OVERDUE {
                        self.report(now, "the store does not answer");
                    }
                    WriteState::Writing(task)
                }
            },
            state => state,
        };
        Ok(())
    }

    /// Scripts get their `Saved` events only for a durable checkpoint. If the next one `is_urgent`, it takes over theirs.
    fn confirm_if_durable(&mut self, server: &mut Server, is_urgent: bool) {
        match std::mem::replace(&mut self.state, WriteState::Idle) {
            WriteState::Written(checkpoint) if self.services.store.is_durable() => {
                server.confirm(*checkpoint)
            }
            WriteState::Written(checkpoint) if is_urgent => server.supersede(*checkpoint),
            state => self.state = state,
        }
    }

    fn take_checkpoint(&mut self, server: &mut Server, now: Duration, is_flush: bool) {
        let start = self.services.read_stopwatch();
        let checkpoint = if is_flush {
            server.take_checkpoint_at_once(now)
        } else {
            server.take_checkpoint(now, self.wants_checkpoint)
        };
        if let Some(checkpoint) = checkpoint {
            self.is_flush = is_flush;
            self.taken_at = now;
            self.wants_checkpoint = false;
            self.state = self.start_write(checkpoint, server);
        }
        self.services.metrics.longest_hold.raise_to(self.services.read_stopwatch() - start);
    }

    /// A player's release is part of the checkpoint that has them gone, which is why they are never in two saves.
    fn start_write(&mut self, mut checkpoint: Checkpoint, server: &Server) -> WriteState {
        let fences = self.status.players().clone();
        let mut staying = BTreeMap::new();
        for id in server.player_ids() {
            if let Some(&fence) = fences.get(id) {
                staying.insert(id.clone(), fence);
            }
        }
        let mut departures = Vec::new();
        for (id, &fence) in &fences {
            if !staying.contains_key(id) {
                let exit = self.take_exit(id, &mut checkpoint);
                departures.push(Departure { id: id.clone(), fence, exit });
            }
        }
        departures.append(&mut self.absent);
        *self.status.players() = staying;
        for departure in &departures {
            self.unwritten.push((departure.clone(), checkpoint.departed.get(&departure.id).cloned()));
        }

        let mut actions = std::mem::take(&mut self.actions);
        self.action_bytes = 0;
        if self.resets_room {
            actions.push(StoreAction::ResetRoom(server.save_state.parts_after_reset(&server.world)));
        }
        self.being_written.clone_from(&actions);

        // Turning the checkpoint into text is slow, so it is part of the job.
        self.write(move |journal| {
            let SaveChanges { parts, players } = checkpoint.take_changes();
            let parts = parts.into_iter().map(|(name, text)| (name, text.map(segmented))).collect();
            let mut batch = JournalBatch { parts, players: Vec::new(), departures, actions };
            for (id, data) in players {
                // A player whom an embedding program has connected to the server itself has no lease, and is not saved.
                if let Some(&fence) = fences.get(&id) {
                    batch.players.push((id, fence, segmented(data)));
                }
            }
            journal.record(batch);
            Box::new(checkpoint)
        })
    }

    fn take_exit(&mut self, id: &Arc<str>, checkpoint: &mut Checkpoint) -> Exit {
        if let Some(index) = self.kicks.iter().position(|kick| kick.id == *id) {
            return Exit::Kicked(self.kicks.swap_remove(index).banned);
        }
        checkpoint.departures.remove(id).flatten().map_or(Exit::Left, Exit::SentTo)
    }

    fn write(&self, record: impl FnOnce(&mut Journal) -> Box<Checkpoint> + Send + 'static) -> WriteState {
        let (status, services) = (self.status.clone(), self.services.clone());
        let notices = notices_of(&self.being_written);
        WriteState::Writing(self.services.with_store(move |store| {
            let checkpoint = record(&mut status.journal());
            let outcome = status.write_journal(store);
            // The receivers need not wait for this room's next tick.
            for notice in notices.into_iter().filter(|_| outcome.is_ok()) {
                services.exchange.notices.push(notice);
            }
            (checkpoint, outcome)
        }))
    }

    fn note_success(&mut self, now: Duration) {
        self.lease_changes +=
            std::mem::take(&mut self.unwritten).len() as u64 + self.being_written.len() as u64;
        self.written.append(&mut self.being_written);
        if self.is_flush {
            self.status.wants_flush.store(false, Relaxed);
        }
        self.services.metrics.checkpoints.increment();
        self.services.metrics.checkpoint_time.add_time(now.saturating_sub(self.taken_at));
        if self.last_report.take().is_some() {
            tracing::info!("the room {:?} is saved again", self.status.name);
            self.status.is_unsaved.store(false, Relaxed);
            (self.services.on_save_trouble)(None);
        }
    }

    fn report(&mut self, now: Duration, cause: &str) {
        if self.last_report.is_none_or(|last| now > last + REMINDER) {
            tracing::error!(
                "the room {:?} cannot be saved, so play goes on and it is tried again: {cause}",
                self.status.name
            );
            self.status.is_unsaved.store(true, Relaxed);
            (self.services.on_save_trouble)(Some(cause));
            self.last_report = Some(now);
        }
    }
}

fn segmented(text: SaveText) -> SegmentedText {
    SegmentedText(text.segments.into_iter().map(|segment| (segment.hash, segment.text)).collect())
}

/// What other rooms must hear once the store has these actions.
fn notices_of(actions: &[StoreAction]) -> Vec<Notice> {
    let mut notices = Vec::new();
    for action in actions {
        let notice = match action {
            StoreAction::Post(inbox, _) => Notice::Mail(inbox.clone()),
            StoreAction::Ban(ban) => Notice::Banned(ban.clone()),
            _ => continue,
        };
        if notices.last() != Some(&notice) {
            notices.push(notice);
        }
    }
    notices
}
