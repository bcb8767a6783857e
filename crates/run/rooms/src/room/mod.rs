//! One room, from when it is leased until it is given up: its connections, its lifecycle and its checkpoints.

pub(crate) mod backup;
mod config;
mod mailbox;
mod observer;
mod outside;
mod runner;
mod saver;
mod status;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use gaggle_protocol::Queue;
use gaggle_server::{SeatId, Server};
use gaggle_store_api::{Inbox, StoreAction};
use tracing::Span;

use self::backup::{LastBackup, RoomBackup};
pub use self::config::RoomConfig;
pub(crate) use self::config::{CloseReason, NewPlayer, RoomCommand};
use self::mailbox::Mailbox;
pub use self::observer::RoomObserver;
pub use self::runner::{OpenError, RoomRunner};
pub(crate) use self::saver::RETRY;
use self::saver::{SaveProgress, Saver};
pub(crate) use self::status::Occupancy;
pub use self::status::RoomStatus;
use crate::connection::RoomConnection;
use crate::executor::Task;
use crate::join_attempt::JoinAttempt;
use crate::services::Services;
use crate::version::GameVersion;

pub const SHUT_DOWN: &str = "the server has shut down";
const KICKED: &str = "you were kicked from this room, and cannot join it again while it is open";

enum RoomState {
    Open {
        last_occupied: Duration,
    },
    /// Its players are leaving.
    Emptying,
    /// Its last checkpoint is being written.
    Saving,
    /// Its lease is being given up.
    Releasing(Task<()>),
    Released,
}

/// Around each tick of the room's server, call `receive` before and `send` and `save` after. A [`RoomRunner`] does so.
pub struct Room<C> {
    services: Arc<Services>,
    status: Arc<RoomStatus>,
    commands: Queue<RoomCommand<C>>,
    turned_away: Queue<Box<JoinAttempt<C>>>,
    backups: Queue<(u64, Option<RoomBackup>)>,
    last_backup: LastBackup,
    /// The request for a backup that is waiting for a write to finish, and the last request that was answered.
    awaited_backup: Option<u64>,
    answered_backup: u64,
    number: u64,
    /// How long it stays open with no players. `None` is for ever.
    idle_timeout: Option<Duration>,
    connections: BTreeMap<SeatId, C>,
    saver: Saver,
    mailbox: Mailbox,
    /// Whether its save is deleted with its last checkpoint.
    is_deleted: bool,
    state: RoomState,
    /// The ids of the players whom the room's code no longer lets in.
    kicked: Vec<Arc<str>>,
    /// Names the room in everything that it logs.
    span: Span,
}

impl<C: RoomConnection> Room<C> {
    /// The caller must have its server take the save in `config`, with [`RoomConfig::load`].
    pub fn new(config: &RoomConfig<C>) -> Self {
        let game = config.version.game.as_ref().filter(|_| config.closes_when_idle);
        let mut room = Self {
            services: config.services.clone(),
            status: config.status.clone(),
            commands: config.commands.clone(),
            turned_away: config.turned_away.clone(),
            backups: config.backups.clone(),
            last_backup: LastBackup::NotAsked,
            awaited_backup: None,
            answered_backup: 0,
            number: config.number,
            idle_timeout: game.map(|game| Duration::from_millis(game.project.settings.idle_ms.into())),
            connections: BTreeMap::new(),
            saver: Saver::new(config.services.clone(), config.status.clone()),
            mailbox: Mailbox::default(),
            is_deleted: false,
            state: RoomState::Open { last_occupied: Duration::MAX },
            kicked: Vec::new(),
            span: tracing::error_span!("room", name = config.status.name),
        };
        if let Some(restored) = &config.restored {
            room.restore_players(&restored.players);
        }
        if config.version.crosses_rooms() {
            room.mailbox.woken.insert(Inbox::Room(config.status.name.clone()));
        }
        room
    }

    pub fn status(&self) -> &RoomStatus {
        &self.status
    }

    pub fn connections(&self) -> impl Iterator<Item = (SeatId, &C)> {
        self.connections.iter().map(|(&seat, connection)| (seat, connection))
    }

    /// Whether it has been saved and given up, and has said its goodbyes over the network.
    pub fn is_over(&self) -> bool {
        matches!(self.state, RoomState::Released) && self.connections.values().all(C::is_local)
    }

    /// Whether it has been saved and given up, or has lost its lease.
    pub fn is_closed(&self) -> bool {
        matches!(self.state, RoomState::Releasing(_) | RoomState::Released)
    }

    /// Carries out the manager's commands, and gives the server the packets that have arrived.
    pub fn receive(&mut self, server: &mut Server, now: Duration, observer: &mut dyn RoomObserver) {
        self.status.heartbeats.fetch_add(1, Relaxed);
        while let Some(command) = self.commands.pop() {
            match command {
                RoomCommand::Notice(notice) => self.hear(server, notice),
                RoomCommand::Admit(player) => self.admit(server, player),
                RoomCommand::Reload { version, apply } => self.reload(server, &version, apply, observer),
                RoomCommand::SetGameHash(hash) => server.settings.game = hash,
                RoomCommand::Evict(id) => server.evict(&id),
                RoomCommand::Release { id, fence } => self.saver.release_absent(id, fence),
                RoomCommand::SetPeers(addresses) => server.set_peers(&addresses),
                RoomCommand::Backup { request, is_last: false } => self.awaited_backup = Some(request),
                RoomCommand::Backup { request, is_last: true } => self.last_backup = LastBackup::Due(request),
                RoomCommand::Close(reason) => {
                    // The manager may have given up waiting for the last backup, and used an earlier one.
                    if std::mem::replace(&mut self.last_backup, LastBackup::NotAsked) != LastBackup::NotAsked
                    {
                        self.drop_remote_connections(server);
                    }
                    self.close(server, reason);
                }
                RoomCommand::CloseIfEmpty => {
                    if let Occupancy::EmptySince(_) = self.occupancy(server) {
                        tracing::debug!("the room is empty, and closes to make space");
                        self.close(server, CloseReason::HandOver);
                    }
                }
            }
        }
        self.connections.retain(|&seat, connection| {
            let is_open =
                connection.receive(now, &mut |arrived, packet| server.receive(seat, arrived, packet));
            if !is_open {
                server.disconnect(seat);
            }
            is_open
        });
        self.look_outside(server);
        self.continue_backups(server);
    }

    /// Sends the server's packets, and drops the connections that it has finished with.
    pub fn send(&mut self, server: &mut Server) {
        server.drain_packets(|seat, packet| {
            if let Some(connection) = self.connections.get_mut(&seat) {
                connection.send(packet);
            }
        });
        server.drain_closed(|seat, reason| {
            if let (Some(connection), Some(reason)) = (self.connections.remove(&seat), reason) {
                connection.close(reason);
            }
        });
    }

    /// Takes a checkpoint if one is due, and closes the room if it has been empty for long enough.
    pub fn save(&mut self, server: &mut Server, now: Duration) {
        if self.last_backup == LastBackup::Taken {
            return;
        }
        for kick in server.kicks.drain(..) {
            if !kick.is_refusal {
                self.kicked.push(kick.id.clone());
            }
            self.saver.note_kick(kick);
        }
        self.report_outside(server);
        self.update_state(server, now);
        if !self.is_closed() {
            self.saver.is_held = self.is_held_for_backup(server);
            self.saver.hurries_actions = !matches!(self.state, RoomState::Saving);
            let progress = self.saver.advance(server, now);
            self.mailbox.note_written(&std::mem::take(&mut self.saver.written));
            match progress {
                SaveProgress::Fenced => self.close(server, CloseReason::LeaseLost),
                SaveProgress::Done if matches!(self.state, RoomState::Saving) => self.release(),
                SaveProgress::Done | SaveProgress::Busy => {}
            }
        }
        *self.status.occupancy() = self.occupancy(server);
    }

    fn update_state(&mut self, server: &mut Server, now: Duration) {
        let is_empty = server.player_ids().next().is_none();
        let is_busy = self.mailbox.is_busy(server);
        match &mut self.state {
            RoomState::Open { last_occupied } if !is_empty || is_busy || *last_occupied > now => {
                *last_occupied = now
            }
            RoomState::Open { last_occupied } => {
                let is_idle = self.idle_timeout.is_some_and(|timeout| now > *last_occupied + timeout);
                if is_idle && !self.status.is_unsaved.load(Relaxed) {
                    tracing::debug!("the room {:?} is idle, and closes", self.status.name);
                    self.close(server, CloseReason::HandOver);
                }
            }
            RoomState::Emptying if is_empty => {
                self.state = RoomState::Saving;
                self.saver.wants_checkpoint = true;
                if let Some(receipt) = self.mailbox.deletion.take().filter(|_| self.is_deleted) {
                    self.saver.actions.push(StoreAction::Receipt(receipt));
                    self.saver.resets_room = true;
                }
            }
            RoomState::Releasing(task) if task.poll().is_some() => self.state = RoomState::Released,
            _ => {}
        }
    }

    fn occupancy(&self, server: &Server) -> Occupancy {
        if self.status.is_unsaved.load(Relaxed) {
            return Occupancy::Needed;
        }
        match self.state {
            RoomState::Open { .. } if self.idle_timeout.is_none() || server.player_ids().next().is_some() => {
                Occupancy::Needed
            }
            RoomState::Open { .. } if self.mailbox.is_busy(server) => Occupancy::Needed,
            RoomState::Open { last_occupied } => Occupancy::EmptySince(last_occupied),
            _ => Occupancy::Closing,
        }
    }

    fn admit(&mut self, server: &mut Server, player: NewPlayer<C>) {
        let NewPlayer { mut attempt, ticket, fence, is_by_code } = player;
        // A second lease for a player who is here means that the store has lost the first, and perhaps what they brought.
        let is_leased_twice = !ticket.is_back && self.status.players().contains_key(&ticket.id);
        if is_leased_twice && server.save_state.plan.saves_anything() {
            self.close(server, CloseReason::LeaseLost);
        }
        if !matches!(self.state, RoomState::Open { .. }) {
            return self.turned_away.push(attempt);
        }
        let is_barred = is_by_code && self.kicked.contains(&ticket.id);
        let has_left_meanwhile = ticket.is_back && server.player_ids().all(|id| *id != ticket.id);
        if is_barred {
            attempt.pending.refuse(KICKED);
        }
        if is_barred || has_left_meanwhile {
            self.saver.release_absent(ticket.id, fence);
            return self.turned_away.push(attempt);
        }
        if !ticket.is_back {
            self.kicked.retain(|id| *id != ticket.id);
            self.status.players().insert(ticket.id.clone(), fence);
            self.saver.lease_changes += 1;
            self.services.metrics.joins.increment();
            if server.save_state.plan.settings.crosses_rooms {
                self.mailbox.woken.insert(Inbox::Player(ticket.id.to_string()));
            }
        }
        attempt.connection.admitted();
        let seat = server.accept(attempt.pending, ticket);
        self.connections.insert(seat, attempt.connection);
    }

    fn reload(
        &mut self,
        server: &mut Server,
        version: &GameVersion,
        apply: fn(&mut Server, Server),
        observer: &mut dyn RoomObserver,
    ) {
        let (RoomState::Open { .. }, Some(game)) = (&self.state, version.game_for_room(self.number)) else {
            return;
        };
        match game.server_of_room(&self.status.name) {
            Ok(mut fresh) => {
                // Their ids are of the old schema.
                self.report_outside(server);
                fresh.settings.game = version.hash;
                server.rules.log_failure_counts();
                apply(server, fresh);
                server.earlier_games.clone_from(&version.earlier);
                observer.reloaded(&game);
                tracing::info!("reloaded after tick {}", server.world.tick);
            }
            Err(mistakes) => {
                tracing::error!("the room {:?} cannot load the new version:\n{mistakes}", self.status.name);
                self.close(server, CloseReason::HandOver);
            }
        }
    }

    fn close(&mut self, server: &mut Server, reason: CloseReason) {
        match reason {
            CloseReason::ShutDown => server.shut_down(SHUT_DOWN),
            CloseReason::HandOver | CloseReason::LeaseLost => server.hand_over(),
        }
        match (&self.state, reason) {
            (RoomState::Open { .. } | RoomState::Emptying | RoomState::Saving, CloseReason::LeaseLost) => {
                tracing::warn!(
                    "the lease of the room {:?} is gone, so it goes on from its last checkpoint",
                    self.status.name
                );
                self.services.metrics.lost_rooms.increment();
                self.release();
            }
            (RoomState::Open { .. }, _) => self.state = RoomState::Emptying,
            _ => {}
        }
    }

    fn release(&mut self) {
        self.status.players().clear();
        self.status.is_unsaved.store(false, Relaxed);
        self.state =
            RoomState::Releasing(self.services.release_room(self.status.name.clone(), self.status.fence));
    }

    /// Gives up a room whose server could not start, and refuses the players who are waiting for it.
    fn abandon(&mut self) {
        self.services.store.close_room(&self.status.name, self.status.fence).ok();
        self.status.has_failed.store(true, Relaxed);
        self.status.is_over.store(true, Relaxed);
        while let Some(command) = self.commands.pop() {
            if let RoomCommand::Admit(NewPlayer { mut attempt, .. }) = command {
                attempt.pending.refuse("the room cannot be opened, as the server's log explains");
                self.turned_away.push(attempt);
            }
        }
    }
}

impl<C> Drop for Room<C> {
    fn drop(&mut self) {
        self.status.is_over.store(true, Relaxed);
    }
}
