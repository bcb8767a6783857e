//! Host migration: a backup of a whole game, which a new host restores.

mod damaged;
mod messages;
mod players;
mod rooms;
mod worlds;

use std::sync::Arc;
use std::time::Duration;

use gaggle_protocol::{Identity, LinkConditions, Queue, SimulatedLink};
use gaggle_rooms::{
    Backup, Executor, GameVersion, MemoryStore, Policy, RestoredGame, RoomManager, RoomRunner, Services,
};
use gaggle_runtime::Game;
use gaggle_server::Server;
use gaggle_world::{EntityId, FromValue, World};

use crate::Guest;
use crate::connection::SimulatedConnection;

/// A store call waits for this many steps, as on another thread.
const STORE_DELAY: u64 = 3;

#[derive(Clone, Default)]
struct SlowExecutor(Queue<Box<dyn FnOnce() + Send>>);

impl Executor for SlowExecutor {
    fn execute(&self, job: Box<dyn FnOnce() + Send>) {
        self.0.push(job);
    }
}

/// The rooms of one host.
struct Host {
    manager: RoomManager<SimulatedConnection>,
    store: Arc<MemoryStore>,
    executor: SlowExecutor,
}

impl Host {
    fn without_rooms(game: &Game, store: Arc<MemoryStore>) -> Self {
        let executor = SlowExecutor::default();
        let services = Services { executor: Arc::new(executor.clone()), ..Services::inline(store.clone()) };
        let policy = Policy { max_rooms: 8, players_open_rooms: true, ..Policy::default() };
        let launcher = Box::new(|config| RoomRunner::open(config, Box::new(())).ok());
        let manager =
            RoomManager::new(services, policy, GameVersion::of_game(game.clone(), [0; 32]), launcher);
        Self { manager, store, executor }
    }

    fn restore(game: &Game, backup: &Backup) -> Result<Self, String> {
        // A successor has the same files, and a random key of its own.
        let game = game.clone().with_seed(99);
        let restored = RestoredGame::read(backup, &game)?;
        let mut host = Self::without_rooms(&game, restored.store.clone());
        for config in host.manager.lease_restored_rooms(restored).unwrap() {
            let room = RoomRunner::open(config, Box::new(())).map_err(|error| error.to_string())?;
            host.manager.inline_rooms.push(room);
        }
        Ok(host)
    }
}

/// Players, and whichever host they have now.
struct Session {
    game: Game,
    host: Host,
    guests: Vec<Guest>,
    /// The index of the guest who is at the host's own screen.
    local: Option<usize>,
    conditions: LinkConditions,
    steps: u64,
    /// What the host's last `advance` returned.
    stopped: Option<bool>,
}

impl Session {
    /// The first of the players is the host's own.
    fn start(game: &Game, names: &[&str], conditions: LinkConditions) -> Self {
        let host = Host::without_rooms(game, Arc::default());
        let game = game.clone();
        let mut session =
            Self { game, host, guests: Vec::new(), local: Some(0), conditions, steps: 0, stopped: None };
        for name in names {
            session.join(name);
        }
        session
    }

    fn join(&mut self, name: &str) -> usize {
        let index = self.guests.len();
        let (connection, links) = self.connect(index, name);
        let client = self.game.client(Identity::from(name)).unwrap();
        self.guests.push(Guest::new(client, connection, links));
        self.run_until(|session| {
            session.guests[index].client.is_playing() || session.guests[index].client.ended().is_some()
        });
        index
    }

    /// The connection proves the player's id, which is their name.
    fn connect(&mut self, guest: usize, name: &str) -> (SimulatedConnection, [SimulatedLink; 2]) {
        let connection = SimulatedConnection::with_player_id(self.local == Some(guest), name);
        self.host.manager.accept(connection.clone(), self.now());
        let seed = 100 * self.steps + guest as u64;
        (connection, [seed, !seed].map(|seed| SimulatedLink::new(seed, self.conditions)))
    }

    fn reconnect(&mut self, guest: usize) {
        let name = self.guests[guest].client.identity().name.clone();
        let (connection, links) = self.connect(guest, &name);
        self.guests[guest].reconnect(connection, links);
    }

    fn now(&self) -> Duration {
        Duration::from_secs(self.steps) / 60
    }

    fn run(&mut self, steps: u64) {
        for _ in 0..steps {
            self.steps += 1;
            let now = self.now();
            for index in 0..self.guests.len() {
                if self.guests[index].client.destination.is_some() && !self.guests[index].is_cut {
                    self.reconnect(index);
                }
                self.guests[index].act(now);
                self.guests[index].deliver_to_server(now);
            }
            while let Some(job) =
                self.steps.is_multiple_of(STORE_DELAY).then(|| self.host.executor.0.pop()).flatten()
            {
                job();
            }
            self.stopped = self.host.manager.advance(now);
            for guest in &mut self.guests {
                guest.take_from_server(now);
                guest.listen(now);
            }
        }
    }

    #[track_caller]
    fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        for _ in 0..1200 {
            if is_done(self) {
                return;
            }
            self.run(1);
        }
        panic!("it did not happen in 20 seconds");
    }

    #[track_caller]
    fn backup(&mut self) -> Backup {
        let mut backup = None;
        self.host.manager.request_backup();
        self.run_until(|session| {
            backup = session.host.manager.take_backup();
            backup.is_some()
        });
        backup.unwrap()
    }

    /// Replaces the host with the guest `successor`. The old host's player does not follow.
    fn migrate(&mut self, backup: &Backup, successor: usize) {
        self.host = Host::restore(&self.game, backup).unwrap();
        if let Some(old_host) = self.local.replace(successor) {
            self.guests[old_host].is_cut = true;
        }
        for index in 0..self.guests.len() {
            if !self.guests[index].is_cut && self.guests[index].client.ended().is_none() {
                self.reconnect(index);
            }
        }
    }

    fn room(&mut self, name: &str) -> Option<&mut Server> {
        self.host
            .manager
            .inline_rooms
            .iter_mut()
            .find(|room| room.name() == name)
            .map(|room| &mut room.server)
    }

    fn main(&mut self) -> &mut World {
        &mut self.room("main").unwrap().world
    }

    fn me(&self, guest: usize) -> EntityId {
        self.guests[guest].client.world.me.unwrap()
    }

    /// A field of the player's own entity, or of a resource, as their client has it.
    #[track_caller]
    fn seen<T: FromValue>(&self, guest: usize, field: &str) -> T {
        let world = &self.guests[guest].client.world;
        let is_resource =
            world.schema().component(world.schema().find_field(field).unwrap().component).is_resource;
        get(world, if is_resource { EntityId::RESOURCES } else { self.me(guest) }, field)
    }
}

#[track_caller]
fn get<T: FromValue>(world: &World, id: EntityId, field: &str) -> T {
    world.get(id, world.schema().find_field(field).unwrap()).unwrap()
}

#[track_caller]
fn set(world: &mut World, id: EntityId, field: &str, value: impl Into<gaggle_world::Value>) {
    world.store(world.slot(id).unwrap(), world.schema().find_field(field).unwrap(), value.into());
}
