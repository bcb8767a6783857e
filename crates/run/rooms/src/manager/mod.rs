//! All the rooms of one process, and the connections that are on their way to them.

mod admission;
mod backup;
mod fleet;
mod game_view;
mod gossip;
mod messages;
mod shutdown;
mod watchdog;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use gaggle_protocol::Queue;
use gaggle_runtime::Game;
use gaggle_server::Server;
use gaggle_store_api::{HUB, RoomLease, StoreError};
use gaggle_world::RoomListing;
use gaggle_world::builtin::FIRST_ROOM;

pub use self::admission::LOCKED;
use self::admission::RouteQuery;
use self::backup::{Backups, RoomBackups};
use self::fleet::Fleet;
use self::gossip::Gossip;
use self::messages::Messaging;
use self::shutdown::Shutdown;
pub use self::watchdog::STALL;
use self::watchdog::Watchdog;
use crate::connection::RoomConnection;
use crate::join_attempt::JoinAttempt;
use crate::policy::Policy;
use crate::room::{CloseReason, Occupancy, RoomCommand, RoomConfig, RoomRunner, RoomStatus};
use crate::services::Services;
use crate::version::GameVersion;

/// Starts a room that a player needs. It returns the room if that is to run in the manager's own loop, and `None` if
/// the room runs on another thread or has failed to open.
pub type Launcher<C> = Box<dyn FnMut(RoomConfig<C>) -> Option<RoomRunner<C>>>;

/// The manager's end of a room.
struct RoomHandle<C> {
    status: Arc<RoomStatus>,
    /// A room that is over drops any connection that it is sent, whose client then connects again.
    commands: Queue<RoomCommand<C>>,
    watchdog: Watchdog,
    backups: RoomBackups,
}

impl<C> RoomHandle<C> {
    fn is_hub(&self) -> bool {
        self.status.name == HUB
    }

    fn occupancy(&self) -> Occupancy {
        if self.watchdog.is_stalled() { Occupancy::Needed } else { *self.status.occupancy() }
    }
}

pub struct RoomManager<C> {
    services: Arc<Services>,
    pub policy: Policy,
    /// The ids of those who have played, in a game that a player hosts. They get past its lock.
    known_players: Vec<Arc<str>>,
    version: Arc<GameVersion>,
    launcher: Launcher<C>,
    rooms: Vec<RoomHandle<C>>,
    /// The rooms that run in [`RoomManager::advance`], and not on threads of their own.
    pub inline_rooms: Vec<RoomRunner<C>>,
    rooms_opened: u64,
    /// The connections that have no room yet, oldest first, each with a number that is not reused.
    attempts: Vec<(u64, Box<JoinAttempt<C>>)>,
    attempts_made: u64,
    turned_away: Queue<Box<JoinAttempt<C>>>,
    query: Option<RouteQuery>,
    /// When it was last logged that the store is down, while it is.
    last_store_report: Option<Duration>,
    fleet: Fleet,
    gossip: Gossip,
    messaging: Messaging,
    last_occupied: Duration,
    shutdown: Option<Shutdown>,
    backups: Backups,
    /// Whether it stops with a last backup, for another host to go on from.
    is_quitting: bool,
}

impl<C: RoomConnection> RoomManager<C> {
    pub fn new(services: Services, policy: Policy, version: GameVersion, launcher: Launcher<C>) -> Self {
        Self {
            services: Arc::new(services),
            policy,
            known_players: Vec::new(),
            version: Arc::new(version),
            launcher,
            rooms: Vec::new(),
            inline_rooms: Vec::new(),
            rooms_opened: 0,
            attempts: Vec::new(),
            attempts_made: 0,
            turned_away: Queue::default(),
            query: None,
            last_store_report: None,
            fleet: Fleet::default(),
            gossip: Gossip::default(),
            messaging: Messaging::default(),
            last_occupied: Duration::ZERO,
            shutdown: None,
            backups: Backups::default(),
            is_quitting: false,
        }
    }

    /// Waits for the store, and leases `main` unless another server has it. The caller starts that room itself, so that
    /// it hears of a game or a save that cannot be loaded.
    pub fn lease_first_room(&mut self) -> Result<Option<RoomConfig<C>>, StoreError> {
        let store = &*self.services.store;
        if self.services.is_in_fleet() {
            store.heartbeat(&self.fleet_member())?;
        }
        self.load_game_values()?;
        let lease = store.open_room(FIRST_ROOM)?;
        let config = lease.map(|lease| self.add_room(FIRST_ROOM, lease));
        self.update_listings();
        Ok(config)
    }

    /// Takes a new connection. It reaches a room once its hello has come and the store has answered.
    pub fn accept(&mut self, connection: C, now: Duration) {
        self.add_attempt(JoinAttempt::new(connection, now));
    }

    pub fn has_pending_connections(&self) -> bool {
        !self.attempts.is_empty()
    }

    /// Has every room hot reload a new version of the game, which clients know by `hash`.
    pub fn reload(&mut self, game: Game, hash: [u8; 32]) {
        self.version = Arc::new(self.version.followed_by(game, hash));
        self.migrate_game_values();
        self.messaging.note_new_version();
        for room in &self.rooms {
            room.commands.push(RoomCommand::Reload { version: self.version.clone(), apply: Server::reload });
        }
    }

    /// Lets guests into a game that has been played alone so far. They know it by `hash`.
    pub fn open_to_guests(&mut self, hash: [u8; 32]) {
        Arc::make_mut(&mut self.version).hash = hash;
        for room in &self.rooms {
            room.commands.push(RoomCommand::SetGameHash(hash));
        }
    }

    /// The players in all rooms, counting those who are waited for.
    pub fn player_count(&self) -> usize {
        self.rooms.iter().map(|room| room.status.players().len()).sum()
    }

    /// Changes the version that new players and new rooms get, for a caller that reloads its server itself.
    pub fn set_version(&mut self, version: GameVersion) {
        self.version = Arc::new(version);
    }

    /// Call it every few milliseconds. Once a [`RoomManager::stop`] has finished, it returns whether everything was saved.
    pub fn advance(&mut self, now: Duration) -> Option<bool> {
        for room in self.rooms.extract_if(.., |room| room.status.is_over.load(Relaxed)) {
            self.services.exchange.has_new_listings.store(true, Relaxed);
            self.messaging.note_end(&room.status, now);
        }
        self.pass_messages(now);
        self.route_connections(now);
        self.update_listings();
        self.gossip(now);
        self.ask_rooms_for_backup(now);
        for room in &mut self.inline_rooms {
            while room.advance(now) {}
        }
        self.inline_rooms.retain(|room| !room.is_over());
        self.continue_backup(now);
        for room in &mut self.rooms {
            room.watchdog.check(&room.status, &self.services, now);
        }
        self.update_metrics();
        if self.services.metrics.players.get() > 0 {
            self.last_occupied = now;
        }
        if self.close_reason().is_none() || self.awaits_rooms() {
            self.send_heartbeat(now);
        }
        self.continue_shutdown(now)
    }

    fn update_metrics(&self) {
        let metrics = &self.services.metrics;
        metrics.rooms.set(self.rooms.iter().filter(|room| !room.is_hub()).count());
        metrics.players.set(self.player_count());
        metrics.stalled_rooms.set(self.rooms.iter().filter(|room| room.watchdog.is_stalled()).count());
        metrics
            .unsaved_rooms
            .set(self.rooms.iter().filter(|room| room.status.is_unsaved.load(Relaxed)).count());
        metrics.last_advance.raise_to(self.services.read_stopwatch());
    }

    fn room(&self, name: &str) -> Option<&RoomHandle<C>> {
        self.rooms.iter().find(|room| room.status.name == name)
    }

    fn room_with_fence(&self, name: &str, fence: i64) -> Option<&RoomHandle<C>> {
        self.room(name).filter(|room| room.status.fence == fence)
    }

    /// Registers a room that has just been leased. It can be sent commands before it has started.
    fn add_room(&mut self, name: &str, RoomLease { fence, parts }: RoomLease) -> RoomConfig<C> {
        if let Some(index) = self.rooms.iter().position(|room| room.status.name == name) {
            self.rooms.remove(index).commands.push(RoomCommand::Close(CloseReason::LeaseLost));
        }
        let status = Arc::new(RoomStatus::new(name, fence));
        if name != HUB {
            let first_scene = self.version.game.as_ref().map_or("", |game| &game.project.settings.scene);
            let scene = self
                .version
                .schema
                .scene_of_room(name)
                .ok()
                .flatten()
                .map_or(first_scene, |scene| &scene.name);
            *status.listing() =
                Some(RoomListing { name: name.into(), scene: scene.into(), ..RoomListing::default() });
            self.services.exchange.has_new_listings.store(true, Relaxed);
        }
        let commands = Queue::default();
        if let Some(addresses) = &self.fleet.addresses {
            commands.push(RoomCommand::SetPeers(addresses.clone()));
        }
        let backups = RoomBackups::default();
        let answers = backups.answers.clone();
        self.rooms.push(RoomHandle {
            status: status.clone(),
            commands: commands.clone(),
            watchdog: Watchdog::default(),
            backups,
        });
        let number = self.rooms_opened;
        self.rooms_opened += 1;
        RoomConfig {
            status,
            parts,
            number,
            services: self.services.clone(),
            version: self.version.clone(),
            closes_when_idle: !(name == HUB || name == FIRST_ROOM && self.policy.keeps_first_room_open),
            commands,
            turned_away: self.turned_away.clone(),
            backups: answers,
            restored: None,
        }
    }

    fn add_attempt(&mut self, attempt: Box<JoinAttempt<C>>) {
        self.attempts_made += 1;
        self.attempts.push((self.attempts_made, attempt));
    }

    /// Logs when the store goes down, now and then while it is down, and when it is back.
    fn note_store_result(&mut self, failure: Option<&StoreError>, now: Duration) {
        const REMINDER: Duration = Duration::from_secs(60);
        let Some(cause) = failure else {
            if self.last_store_report.take().is_some() {
                tracing::info!("the store is back");
            }
            return;
        };
        self.services.metrics.store_failures.increment();
        if self.last_store_report.is_none_or(|last| now > last + REMINDER) {
            tracing::error!("the store cannot be used, so those who join have to wait: {cause}");
            self.last_store_report = Some(now);
        }
    }
}
