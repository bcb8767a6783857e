//! Steps a game's rooms and its clients, one tick at a time.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use gaggle_client::{Client, Status};
use gaggle_project::Diagnostics;
use gaggle_protocol::{LinkConditions, SimulatedLink};
use gaggle_rooms::{
    GameVersion, MemoryStore, Policy, Room, RoomManager, RoomObserver, RoomRunner, SHUT_DOWN, Services,
};
use gaggle_runtime::Game;
use gaggle_saves::{SaveParts, SavePlan};
use gaggle_server::Server;
use gaggle_world::builtin::FIRST_ROOM;

use crate::compare::difference;
use crate::connection::SimulatedConnection;
use crate::guest::Guest;
use crate::outside::SimulatedOutside;

/// Adjusts the server of each room before it starts.
#[derive(Clone)]
pub(crate) struct RoomSetup(pub Rc<dyn Fn(&mut Server)>);

impl RoomObserver for RoomSetup {
    fn opening(&mut self, server: &mut Server, _: &Game, _: &SaveParts) -> Result<(), String> {
        self.0(server);
        Ok(())
    }
}

/// The first room, and the manager of all the rooms.
type Rooms = (Room<SimulatedConnection>, RoomManager<SimulatedConnection>);

pub struct Harness {
    /// The server of the first room, which stays open.
    pub server: Server,
    /// In the order in which they were added.
    pub guests: Vec<Guest>,
    /// Whether `server` ticks when its own pace says, as under a real clock, and not once in each step.
    pub follows_pace: bool,
    pub outside: SimulatedOutside,
    /// Whether a client that is sent to another room goes there by itself. Otherwise it ends, and says where to.
    pub(crate) follows_transfers: bool,
    setup: RoomSetup,
    first_room: Room<SimulatedConnection>,
    pub(crate) manager: RoomManager<SimulatedConnection>,
    store: Arc<MemoryStore>,
    /// What further rooms are opened from, if there can be any.
    game: Option<Game>,
    conditions: LinkConditions,
    seed: u64,
    steps: u64,
}

impl Harness {
    /// The virtual seconds that a client may take to get in.
    const JOIN_TIMEOUT: u64 = 600;

    /// Starts the server as the only room, so a client that is sent to another room ends, and says where to. `seed` is for
    /// the links, which are perfect until [`Harness::set_conditions`].
    pub fn new(server: Server, seed: u64) -> Self {
        Self::start(server, None, RoomSetup(Rc::new(|_| {})), seed)
    }

    /// Like [`Harness::new`], but further rooms open as they do on a dedicated server, and clients go where they are sent.
    pub fn with_rooms(game: &Game, seed: u64) -> Result<Self, Diagnostics> {
        Self::with_setup(game, RoomSetup(Rc::new(|_| {})), seed)
    }

    pub(crate) fn with_setup(game: &Game, setup: RoomSetup, seed: u64) -> Result<Self, Diagnostics> {
        game.check_hub()?;
        Ok(Self::start(game.server()?, Some(game.clone()), setup, seed))
    }

    fn start(mut server: Server, game: Option<Game>, setup: RoomSetup, seed: u64) -> Self {
        let store = Arc::new(MemoryStore::default());
        let outside = SimulatedOutside::default();
        let rooms = Self::open_rooms(&mut server, &game, &store, &setup, &outside, Duration::ZERO);
        let (first_room, manager) = rooms.expect("an empty save fits any game");
        Self {
            server,
            guests: Vec::new(),
            follows_pace: false,
            outside,
            follows_transfers: game.is_some(),
            setup,
            first_room,
            manager,
            store,
            game,
            conditions: LinkConditions::default(),
            seed,
            steps: 0,
        }
    }

    fn open_rooms(
        server: &mut Server,
        game: &Option<Game>,
        store: &Arc<MemoryStore>,
        setup: &RoomSetup,
        outside: &SimulatedOutside,
        now: Duration,
    ) -> Result<Rooms, String> {
        let mut services = Services { bans: server.bans.clone(), ..Services::inline(store.clone()) };
        outside.connect(&mut services);
        let policy = Policy {
            max_rooms: if game.is_some() { usize::MAX } else { 1 },
            players_open_rooms: game.is_some(),
            keeps_first_room_open: true,
            ..Policy::default()
        };
        setup.0(server);
        let setup = setup.clone();
        let launcher = move |config| {
            RoomRunner::open(config, Box::new(setup.clone()))
                .inspect_err(|error| tracing::error!("{error}"))
                .ok()
        };
        let version = GameVersion::of_server(server, game.clone());
        let mut manager = RoomManager::new(services, policy, version, Box::new(launcher));
        let config = manager
            .lease_first_room()
            .map_err(|error| error.to_string())?
            .ok_or("the first room is taken")?;
        server.open(FIRST_ROOM, config.parts.clone())?;
        let mut first_room = Room::new(&config);
        first_room.look_outside(server);
        server.start();
        // This opens the hub.
        manager.advance(now);
        Ok((first_room, manager))
    }

    /// Stops the game, and starts it again from its saves. A crash loses all since each room's last checkpoint. The clients
    /// end, until they are reconnected.
    pub fn restart(&mut self, is_crash: bool) -> Result<(), String> {
        let game = self.game.clone().ok_or("a harness without rooms cannot restart")?;
        if !is_crash {
            self.manager.stop(self.now(), Duration::ZERO);
            while !self.first_room.is_closed()
                || self.manager.inline_rooms.iter().any(|room| !room.is_closed())
            {
                self.step();
            }
        }
        for guest in self.guests.iter_mut().filter(|guest| guest.client.ended().is_none()) {
            guest.client.end(SHUT_DOWN);
        }
        // A real server draws a new key each time.
        let game = Game { key: game.key.derive("restart"), ..game };
        self.store = Arc::new(self.store.after_restart(&SavePlan::of(&game.project.schema))?);
        self.server = game.server().map_err(|mistakes| mistakes.to_string())?;
        self.game = Some(game);
        let (now, policy) = (self.now(), std::mem::take(&mut self.manager.policy));
        (self.first_room, self.manager) =
            Self::open_rooms(&mut self.server, &self.game, &self.store, &self.setup, &self.outside, now)?;
        self.manager.policy = policy;
        Ok(())
    }

    /// Sets the date, which then advances with the ticks.
    pub fn set_date(&mut self, utc_ms: i64) {
        self.outside.set_date(utc_ms, self.now());
        let others = self.manager.inline_rooms.iter_mut().map(|room| &mut room.server);
        for server in others.chain([&mut self.server]) {
            server.surroundings.utc_ms = utc_ms;
            server.world.observe(&server.surroundings);
        }
    }

    /// Steps until a client that has been sent to another room, or is about to be, plays there.
    pub fn follow(&mut self, guest: usize) -> Result<(), String> {
        const TIMEOUT: u64 = 10;
        let deadline = self.now() + Duration::from_secs(TIMEOUT);
        while !self.guests[guest].is_sent_away {
            match self.guests[guest].client.ended() {
                Some(reason) => return Err(format!("the client was not sent to a room: {reason}")),
                None if self.now() > deadline => {
                    return Err(format!("the client was not sent to a room within {TIMEOUT} seconds"));
                }
                None => self.step(),
            }
        }
        self.reconnect(guest);
        self.step_until_playing(guest)
    }

    /// The server of an open room.
    pub fn room(&mut self, name: &str) -> Option<&mut Server> {
        if name == FIRST_ROOM {
            return Some(&mut self.server);
        }
        self.manager.inline_rooms.iter_mut().find(|room| room.name() == name).map(|room| &mut room.server)
    }

    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.steps * 1_000_000_000 / u64::from(self.server.world.tick_rate()))
    }

    /// For every link, each way, from now on.
    pub fn set_conditions(&mut self, conditions: LinkConditions) {
        self.conditions = conditions;
        for guest in &mut self.guests {
            guest.set_conditions(conditions);
        }
    }

    /// Connects a client, which joins over the next steps. Returns its index in `guests`.
    pub fn add(&mut self, client: Client) -> usize {
        self.seat(client, false)
    }

    /// Like [`Harness::add`]. A client that `is_local` counts as a player at the server's own screen.
    pub fn seat(&mut self, client: Client, is_local: bool) -> usize {
        let guest = Guest::new(client, self.connect(is_local), self.new_links());
        self.guests.push(guest);
        self.guests.len() - 1
    }

    /// Gives a client a new connection. The server is not told that the old one has ended.
    pub fn reconnect(&mut self, guest: usize) {
        let connection = self.connect(self.guests[guest].is_local());
        let links = self.new_links();
        self.guests[guest].reconnect(connection, links);
    }

    pub(crate) fn connect(&mut self, is_local: bool) -> SimulatedConnection {
        let connection = SimulatedConnection::new(is_local);
        self.manager.accept(connection.clone(), self.now());
        connection
    }

    fn new_links(&mut self) -> [SimulatedLink; 2] {
        self.seed = self.seed.wrapping_add(2);
        [self.seed, !self.seed].map(|seed| SimulatedLink::new(seed, self.conditions))
    }

    /// Adds a client and steps until it plays.
    pub fn join(&mut self, client: Client) -> Result<usize, String> {
        let index = self.add(client);
        self.step_until_playing(index).map(|()| index)
    }

    pub fn step_until_playing(&mut self, guest: usize) -> Result<(), String> {
        for _ in 0..Self::JOIN_TIMEOUT * u64::from(self.server.world.tick_rate()) {
            match self.guests[guest].client.ended() {
                // The room has sent the player on as they arrived.
                Some(_) if self.guests[guest].is_sent_away => {
                    self.reconnect(guest);
                    self.step();
                }
                Some(reason) => return Err(format!("the client could not join: {reason}")),
                None if self.guests[guest].client.is_playing() => return Ok(()),
                None => self.step(),
            }
        }
        Err(format!("the client could not join within {} seconds", Self::JOIN_TIMEOUT))
    }

    /// One tick. On a perfect link, input reaches the server and its result reaches the clients within it.
    pub fn step(&mut self) {
        let now = self.start_step();
        for guest in &mut self.guests {
            guest.act(now);
        }
        self.deliver_to_server();
        if self.follows_pace {
            while self.server.advance(now) {}
        } else {
            self.server.tick(now);
        }
        self.take_from_server();
        for index in 0..self.guests.len() {
            self.guests[index].listen(now);
            self.end_if_sent_away(index);
        }
    }

    pub fn run(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.step();
        }
    }

    /// Advances the clock by a tick, and reconnects the clients that have lost their connection or been redirected.
    pub(crate) fn start_step(&mut self) -> Duration {
        self.steps += 1;
        self.outside.advance(self.now());
        for index in 0..self.guests.len() {
            if *self.guests[index].client.status() == Status::Lost && !self.guests[index].is_cut {
                self.reconnect(index);
            }
        }
        self.now()
    }

    /// Does all that comes before the first room's tick: admits new connections, and runs the other rooms.
    pub(crate) fn deliver_to_server(&mut self) {
        let now = self.now();
        for guest in &mut self.guests {
            guest.deliver_to_server(now);
        }
        if self.manager.has_pending_connections() {
            // The caller may have reloaded the server, or changed its settings.
            self.manager.set_version(GameVersion::of_server(&self.server, self.game.clone()));
        }
        self.manager.advance(now);
        self.first_room.receive(&mut self.server, now, &mut ());
        for (seat, connection) in self.first_room.connections() {
            connection.set_seat(seat);
        }
    }

    /// Does all that comes after the first room's tick.
    pub(crate) fn take_from_server(&mut self) {
        let now = self.now();
        self.first_room.send(&mut self.server);
        // A real server would spread a large checkpoint over several ticks, but a test should not depend on that.
        if self.server.has_save_requests() || self.server.has_departures() {
            self.first_room.status().request_flush();
        }
        self.first_room.save(&mut self.server, now);
        for guest in &mut self.guests {
            guest.take_from_server(now);
        }
    }

    fn end_if_sent_away(&mut self, guest: usize) {
        let guest = &mut self.guests[guest];
        if self.follows_transfers || guest.client.destination.take().is_none() {
            return;
        }
        let id = guest.player_id();
        let mut servers = self.manager.inline_rooms.iter().map(|room| &room.server).chain([&self.server]);
        let leaving_for = servers.find_map(|server| server.destination_of(&id)).map(str::to_owned);
        if let Some(room) = leaving_for.or_else(|| self.store.sent_to(&id)) {
            guest.client.end(&format!("sent to the room {room}"));
            guest.is_sent_away = true;
        }
    }

    /// How a client's world differs from what the first room's server last framed for it, if it does.
    pub fn difference(&self, guest: usize) -> Option<String> {
        let guest = &self.guests[guest];
        match (guest.client.ended(), guest.seat().and_then(|seat| self.server.frame(seat))) {
            (None, Some(frame)) => difference(&self.server.world, frame, &guest.client.world),
            (reason, _) => Some(format!("it is not in the game: {}", reason.unwrap_or("it has not joined"))),
        }
    }
}
