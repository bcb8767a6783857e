//! The server of one room, and the calls by which a transport drives it.

mod admission;
mod backup;
mod inbox;
mod reload;
mod replay;
mod saving;
mod snapshot;
mod tick;

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use gaggle_protocol::Frame;
use gaggle_saves::SaveState;
use gaggle_world::builtin::{FIRST_ROOM, ROOM_NAME};
use gaggle_world::{EntityId, Event, Rules, Slot, Stopwatch, Surroundings, World};

pub use self::admission::BANNED;
use self::backup::PageCache;
pub use self::inbox::{Delivery, DeliveryOutcome, Inbox};
pub use self::saving::Checkpoint;
use self::saving::SavingState;
use crate::audience::Audiences;
use crate::pace::Pace;
use crate::roster::{Presence, Roster};
use crate::seat::{Seat, SeatState};
use crate::{Arrivals, Bans, Kick, LayerTimes, Layers, SeatId, ServerSettings};

pub struct Server {
    pub world: World,
    pub rules: Rules,
    pub layers: Layers,
    pub settings: ServerSettings,
    /// Times the layers. Without one, no load is shed.
    pub stopwatch: Option<Stopwatch>,
    /// Off for a benchmark, which must do all the work however long it takes.
    pub sheds_load: bool,
    /// The total time spent in each layer so far.
    pub times: LayerTimes,
    /// While this is set, the world is paused, in the same way as when a lone player pauses it.
    pub is_frozen: bool,
    /// What entered the last tick, until it is taken.
    pub arrivals: Option<Arrivals>,
    /// The hashes of the versions of the game that have been replaced.
    pub earlier_games: BTreeSet<[u8; 32]>,
    /// In a fleet, a client may come from a server with any other version of the game, and is asked to load this one.
    pub is_in_fleet: bool,
    pub bans: Bans,
    /// The kicks that the room has not taken yet. They are collected only if it has a store.
    pub kicks: Vec<Kick>,
    pub save_state: SaveState,
    /// What the next tick sees of the date and of the other rooms.
    pub surroundings: Surroundings,
    pub inbox: Inbox,
    /// The events that answer the rules' requests, for the next tick.
    pub answers: Vec<Event>,
    /// The bots that rules have kicked, which leave in the next tick.
    kicked_bots: Vec<EntityId>,
    saving: SavingState,
    page_cache: PageCache,
    /// Whether it has restored a backup, and has not ticked since.
    is_just_restored: bool,
    /// The encoded message that lists the fleet's other servers.
    peers: Option<Vec<u8>>,
    last_snapshot: Option<u64>,
    /// No tick runs before this time while a player is still loading a new version.
    waits_until: Duration,
    pace: Pace,
    seats: BTreeMap<SeatId, Seat>,
    roster: Roster,
    audiences: Audiences,
    next_seat: u64,
    now: Duration,
    is_started: bool,
    /// `Some` once the server admits no one. It holds the reason, or `None` if clients are redirected.
    closing: Option<Option<String>>,
}

impl Server {
    pub fn new(world: World, rules: Rules, settings: ServerSettings) -> Self {
        Self {
            layers: Layers::standard(world.schema(), &settings),
            pace: Pace::new(world.tick_rate()),
            save_state: SaveState::new(world.schema(), FIRST_ROOM),
            is_in_fleet: false,
            bans: Bans::default(),
            kicks: Vec::new(),
            surroundings: Surroundings::default(),
            inbox: Inbox::default(),
            answers: Vec::new(),
            kicked_bots: Vec::new(),
            saving: SavingState::default(),
            page_cache: PageCache::default(),
            is_just_restored: false,
            peers: None,
            last_snapshot: None,
            world,
            rules,
            settings,
            stopwatch: None,
            sheds_load: true,
            times: LayerTimes::default(),
            is_frozen: false,
            arrivals: None,
            earlier_games: BTreeSet::new(),
            waits_until: Duration::ZERO,
            seats: BTreeMap::new(),
            roster: Roster::default(),
            audiences: Audiences::default(),
            next_seat: 0,
            now: Duration::ZERO,
            is_started: false,
            closing: None,
        }
    }

    /// Places the scene and raises `SceneStarted`. The first tick calls it if nothing else has.
    pub fn start(&mut self) {
        if !std::mem::replace(&mut self.is_started, true) {
            self.world.observe(&self.surroundings);
            self.layers.simulate.start(
                &mut self.world,
                &mut self.rules,
                &mut self.save_state,
                &self.settings.scene,
            );
        }
    }

    /// Adds a seat for a remote client. `address` is for bans, so give it only if it is the player's own and not a proxy's.
    pub fn connect(&mut self, now: Duration, address: Option<IpAddr>) -> SeatId {
        self.add_seat(Seat::new(now, address, false))
    }

    /// Adds a seat for a client in this process, with no rate limits, no timeout and no bandwidth budget.
    pub fn connect_local(&mut self, now: Duration) -> SeatId {
        self.add_seat(Seat::new(now, None, true))
    }

    fn add_seat(&mut self, mut seat: Seat) -> SeatId {
        if let Some(reason) = &self.closing {
            seat.end_or_redirect(reason.as_deref());
        }
        self.next_seat += 1;
        self.seats.insert(SeatId(self.next_seat), seat);
        SeatId(self.next_seat)
    }

    /// Queues a packet for the next tick.
    pub fn receive(&mut self, seat: SeatId, arrived: Duration, packet: Vec<u8>) {
        if let Some(seat) = self.seats.get_mut(&seat) {
            seat.queue(arrived, self.world.net.stamps.next(arrived), packet);
        }
    }

    /// Notes that the seat's connection is lost. Its player stays for the grace period, unless a goodbye came first.
    pub fn disconnect(&mut self, seat: SeatId) {
        if let Some(seat) = self.seats.get_mut(&seat) {
            seat.decode_inbox(self.now, &mut self.world, &mut self.roster, self.layers.decode.as_mut());
            seat.close_as_lost();
        }
    }

    /// Says goodbye to everyone. The ticks that follow repeat it until [`Server::is_empty`].
    pub fn shut_down(&mut self, reason: &str) {
        self.close(Some(reason));
    }

    /// Like [`Server::shut_down`], but the clients reconnect, and find the room wherever it opens next.
    pub fn hand_over(&mut self) {
        self.send_everyone_to(self.world.field(Slot::RESOURCES, ROOM_NAME));
    }

    /// Closes the server, and has the clients reconnect to find themselves in this room.
    pub fn send_everyone_to(&mut self, room: Option<Arc<str>>) {
        for guest in self.roster.guests.values_mut().filter(|guest| guest.presence != Presence::Leaving) {
            guest.destination.clone_from(&room);
        }
        self.close(None);
    }

    fn close(&mut self, reason: Option<&str>) {
        for seat in self.seats.values_mut() {
            seat.end_or_redirect(reason);
        }
        self.waits_until = Duration::ZERO;
        self.closing = Some(reason.map(str::to_owned));
    }

    pub fn is_empty(&self) -> bool {
        self.seats.is_empty()
    }

    /// Passes each packet that the ticks so far have made to `transmit`.
    pub fn drain_packets(&mut self, mut transmit: impl FnMut(SeatId, &[u8])) {
        for (&id, seat) in &mut self.seats {
            seat.channel.drain_packets(|packet| transmit(id, packet));
        }
    }

    /// Removes the closed seats that have nothing more to send. Call it after [`Server::drain_packets`]. With a reason, the
    /// connection has ended for good. Without one, the client may connect again.
    pub fn drain_closed(&mut self, mut close: impl FnMut(SeatId, Option<&str>)) {
        self.seats.retain(|&id, seat| {
            let Some(reason) = seat.final_reason(self.now) else { return true };
            close(id, reason);
            false
        });
    }

    /// What the seat's player was last shown.
    pub fn frame(&self, seat: SeatId) -> Option<&Frame> {
        match &self.seats.get(&seat)?.state {
            SeatState::Playing(playing) => Some(&playing.frame),
            _ => None,
        }
    }

    pub fn next_tick(&self) -> Duration {
        self.pace.next_tick()
    }

    /// Runs a tick if one is due, and says whether one was.
    pub fn advance(&mut self, now: Duration) -> bool {
        let is_due = self.pace.take_tick(now);
        if is_due {
            self.tick(now);
        }
        is_due
    }
}
