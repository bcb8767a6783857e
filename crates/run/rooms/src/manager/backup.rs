//! Gathers a backup from the rooms and the store, and opens the rooms of one.
//!
//! No player is routed meanwhile. So none can leave one room after its answer and be in another's too, and the store
//! gains only departures, which the rooms' answers overrule.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use gaggle_protocol::Backup;
use gaggle_protocol::Queue;
use gaggle_saves::SaveParts;
use gaggle_store_api::{RoomLease, StoreError};

use super::RoomManager;
use super::shutdown::Shutdown;
use crate::backup::{OpenRoomParts, RestoredGame, assemble, store_parts};
use crate::connection::RoomConnection;
use crate::executor::Task;
use crate::room::backup::RoomBackup;
use crate::room::{RETRY, RoomCommand, RoomConfig};

/// How long a backup waits for a room, before it uses the room's previous answer.
const ROOM_TIMEOUT: Duration = Duration::from_millis(250);
/// How long the last backup waits for each of its steps.
const LAST_TIMEOUT: Duration = Duration::from_secs(2);

/// The manager's end of one room's backups.
#[derive(Default)]
pub(super) struct RoomBackups {
    /// Each answer has its request's number.
    pub answers: Queue<(u64, Option<RoomBackup>)>,
    /// The request that the room has not answered yet.
    awaited: Option<u64>,
    /// The last answer, and its request.
    latest: Option<RoomBackup>,
    answered: u64,
}

#[derive(Default)]
pub(super) struct Backups {
    step: Step,
    /// When the step began.
    since: Duration,
    /// The number of the latest request.
    request: u64,
    /// The store's parts, and what was true of the rooms when they were read.
    store: Option<(StoreVersion, Backup)>,
    finished: Option<Backup>,
    last: Option<Backup>,
}

#[derive(Default)]
enum Step {
    #[default]
    Idle,
    /// It starts in the first `advance` from this time on, after the waiting players have had a turn.
    Requested(Duration),
    /// The player who is being routed has to reach their room first.
    AwaitingRouting,
    AwaitingRooms,
    AwaitingStore(Vec<OpenRoomParts>, StoreVersion, Task<Result<Backup, StoreError>>),
}

/// While this is unchanged, the store gains only checkpoints of the open rooms and their players, which a backup has anyway.
#[derive(PartialEq)]
struct StoreVersion {
    rooms_opened: u64,
    /// The fence of each open room, and its [`RoomBackup::lease_changes`].
    rooms: Vec<(i64, Option<u64>)>,
}

impl Backups {
    pub fn holds_routing(&self) -> bool {
        !matches!(self.step, Step::Idle | Step::Requested(_))
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.step, Step::Idle)
    }

    pub fn cancel(&mut self) {
        self.step = Step::Idle;
    }

    fn enter(&mut self, step: Step, now: Duration) {
        self.step = step;
        self.since = now;
    }
}

impl<C: RoomConnection> RoomManager<C> {
    /// Starts to gather a backup of the whole game in [`RoomManager::advance`], unless one is being gathered.
    pub fn request_backup(&mut self) {
        if self.backups.is_idle() && self.close_reason().is_none() && !self.is_quitting {
            self.backups.step = Step::Requested(Duration::ZERO);
        }
    }

    /// The backup that was requested, once the rooms and the store have answered.
    pub fn take_backup(&mut self) -> Option<Backup> {
        self.backups.finished.take()
    }

    /// Quits so that another host can go on with nothing lost. The local players leave. Then each room takes a last backup,
    /// and in the same tick drops its remote connections without a goodbye. After that it is like [`RoomManager::stop`].
    pub fn stop_with_backup(&mut self, now: Duration) {
        if self.close_reason().is_none() && !self.is_quitting {
            self.stop(now, Duration::ZERO);
            self.shutdown = Some(Shutdown::BackingUp);
            self.is_quitting = true;
            self.backups.finished = None;
            self.backups.enter(Step::AwaitingRouting, now);
        }
    }

    /// The backup of [`RoomManager::stop_with_backup`]. It is ready before [`RoomManager::advance`] returns `Some`, unless
    /// the store has never been readable.
    pub fn take_last_backup(&mut self) -> Option<Backup> {
        self.backups.last.take()
    }

    /// Takes the place of [`RoomManager::lease_first_room`] in a manager whose store is the restored game's. The caller starts
    /// each room with [`crate::RoomRunner::open`], which restores it.
    pub fn lease_restored_rooms(&mut self, restored: RestoredGame) -> Result<Vec<RoomConfig<C>>, StoreError> {
        if !std::ptr::addr_eq(Arc::as_ptr(&self.services.store), Arc::as_ptr(&restored.store)) {
            return Err(StoreError::Refused("a restored game needs its own store".into()));
        }
        self.services.bans.extend(&restored.bans);
        self.known_players = restored.known_players.into_iter().map(Into::into).collect();
        let mut configs = Vec::new();
        for room in restored.rooms {
            let mut config =
                self.add_room(&room.name, RoomLease { fence: room.fence, parts: SaveParts::new() });
            // The store has no save of the room yet, so until it answers, its next backup is the one that it came from.
            if let Some(handle) = self.rooms.last_mut() {
                handle.backups.latest = Some(RoomBackup { parts: room.parts.clone(), lease_changes: 0 });
            }
            config.restored = Some(room);
            configs.push(config);
        }
        self.rooms_opened = self.rooms_opened.max(restored.rooms_opened);
        Ok(configs)
    }

    /// Call it after routing, and before the inline rooms run.
    pub(super) fn ask_rooms_for_backup(&mut self, now: Duration) {
        if matches!(self.backups.step, Step::Requested(time) if now >= time) {
            self.backups.enter(Step::AwaitingRouting, now);
        }
        let is_routing =
            (self.query.is_some() || self.messaging.is_leasing()) && !self.is_last_backup_late(now);
        if !matches!(self.backups.step, Step::AwaitingRouting) || is_routing {
            return;
        }
        self.backups.request += 1;
        let request = self.backups.request;
        self.services.exchange.held_for_backup.store(request, Relaxed);
        for room in &mut self.rooms {
            room.backups.take_answers();
            // A room that is stalled is not asked again, and is not waited for again.
            if room.backups.awaited.is_none() || self.is_quitting {
                room.backups.awaited = Some(request);
                room.commands.push(RoomCommand::Backup { request, is_last: self.is_quitting });
            }
        }
        self.backups.enter(Step::AwaitingRooms, now);
    }

    pub(super) fn continue_backup(&mut self, now: Duration) {
        self.gather_backup(now);
        if !matches!(self.backups.step, Step::AwaitingRooms | Step::AwaitingStore(..)) {
            self.services.exchange.held_for_backup.store(0, Relaxed);
        }
    }

    fn gather_backup(&mut self, now: Duration) {
        if let Step::AwaitingRooms = self.backups.step {
            let mut is_waiting = false;
            for room in &mut self.rooms {
                room.backups.take_answers();
                is_waiting |= room.backups.awaited == Some(self.backups.request);
            }
            let timeout = if self.is_quitting { LAST_TIMEOUT } else { ROOM_TIMEOUT };
            if !is_waiting || now > self.backups.since + timeout {
                // With a room's earlier answer, a message that it has since posted or handled would be doubled or lost.
                let is_complete = self.rooms.iter().all(|room| room.backups.answered == self.backups.request);
                if is_complete || self.is_quitting || !self.version.crosses_rooms() {
                    self.read_store_if_changed(now);
                } else {
                    self.backups.step = Step::Requested(now + ROOM_TIMEOUT);
                }
            }
        }
        let Step::AwaitingStore(.., task) = &self.backups.step else { return };
        let answer = task.poll();
        if answer.is_none() && !self.is_last_backup_late(now) {
            return;
        }
        let Step::AwaitingStore(rooms, version, _) = std::mem::take(&mut self.backups.step) else { return };
        match answer {
            Some(Ok(parts)) => self.backups.store = Some((version, parts)),
            Some(Err(cause)) if !self.is_quitting => {
                self.note_store_result(Some(&cause), now);
                self.backups.step = Step::Requested(now + RETRY);
                return;
            }
            _ => tracing::error!("the store cannot be read, so the next host gets older saves"),
        }
        self.finish_backup(&rooms);
    }

    fn is_last_backup_late(&self, now: Duration) -> bool {
        self.is_quitting && now > self.backups.since + LAST_TIMEOUT
    }

    fn read_store_if_changed(&mut self, now: Duration) {
        let mut version = StoreVersion { rooms_opened: self.rooms_opened, rooms: Vec::new() };
        let mut rooms = Vec::new();
        for room in &self.rooms {
            let (status, latest) = (&room.status, room.backups.latest.as_ref());
            version.rooms.push((status.fence, latest.map(|backup| backup.lease_changes)));
            // A room that has never answered counts as closed, and comes back from its save.
            if let Some(RoomBackup { parts, .. }) = latest {
                rooms.push(OpenRoomParts {
                    name: status.name.clone(),
                    fence: status.fence,
                    parts: parts.clone(),
                });
            }
        }
        if self.backups.store.as_ref().is_some_and(|(known, _)| *known == version) {
            return self.finish_backup(&rooms);
        }
        let names = Vec::from_iter(rooms.iter().map(|room| room.name.clone()));
        let task = self.services.with_store(move |store| Ok(store_parts(store.contents()?, &names)));
        self.backups.enter(Step::AwaitingStore(rooms, version, task), now);
    }

    fn finish_backup(&mut self, rooms: &[OpenRoomParts]) {
        self.backups.step = Step::Idle;
        let Some((_, store)) = &self.backups.store else { return };
        let known_players = Vec::from_iter(self.known_players.iter().map(ToString::to_string));
        let backup =
            Some(assemble(rooms, store, self.rooms_opened, &self.services.bans.to_list(), &known_players));
        if self.is_quitting {
            self.backups.last = backup;
        } else {
            self.backups.finished = backup;
        }
    }
}

impl RoomBackups {
    fn take_answers(&mut self) {
        while let Some((request, backup)) = self.answers.pop() {
            self.awaited.take_if(|awaited| *awaited == request);
            self.latest = backup;
            self.answered = request;
        }
    }
}
