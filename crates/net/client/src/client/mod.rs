//! The `Client` type, and the state of its connection.

mod frames;
mod incoming;
mod interface;
mod reload;
mod ticks;

use std::collections::BTreeSet;
use std::time::Duration;

use gaggle_present::DrawList;
use gaggle_protocol::{ClientMessage, Identity, PacketChannel, ServerMessage, Snapshot, TIMEOUT};
use gaggle_world::{EntityId, Event, MessageKind, Rules, Stopwatch, Value, World};

use crate::commands::CommandQueue;
use crate::controls::InputState;
use crate::event_acks::EventAcks;
use crate::session::ServerSession;
use crate::sounds::Sounds;
use crate::stats::StatsOverlay;
use crate::{LayerTimes, Layers};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Joining,
    /// The player and the resources have arrived.
    Playing,
    /// The server timed out, or sent the client to another room. Open a new link and reconnect.
    Lost,
    /// The server has a new version of the game: load it, and [`Client::reload`].
    Outdated,
    /// The connection has ended permanently, for this reason.
    Ended(String),
}

pub struct Client {
    pub world: World,
    pub rules: Rules,
    pub layers: Layers,
    /// How long the server may be silent. Use `None` for a server in the same process.
    pub timeout: Option<Duration>,
    /// How much of the round trip is hidden by delaying the player's input, instead of by prediction.
    pub input_delay: Duration,
    pub stopwatch: Option<Stopwatch>,
    pub times: LayerTimes,
    /// Whether frames show the network overlay.
    pub shows_stats: bool,
    /// `draw` events that the caller adds to every frame.
    pub annotations: Vec<Event>,
    /// Supplies the fields of `Input` for a tick in place of the controls. Replays use it.
    pub autopilot: Option<Box<dyn Fn(u64) -> Vec<Value>>>,
    /// The address that the server has sent the client to, until the caller takes it. Empty means the same one.
    pub destination: Option<String>,
    /// The addresses of all servers in the fleet.
    pub peers: Vec<String>,
    /// A sentence from the server for the player, until the caller takes it.
    pub toast: Option<String>,
    /// When the client began to change rooms.
    moved_at: Option<Duration>,
    /// After a reload, the replicated entities that the server has not sent again yet.
    stale: Option<BTreeSet<EntityId>>,
    /// When the client began to wait for a reload.
    outdated_at: Option<Duration>,
    identity: Identity,
    status: Status,
    /// Created by the first update or packet, since it needs the time.
    channel: Option<PacketChannel>,
    session: Option<ServerSession>,
    input: InputState,
    commands: CommandQueue,
    event_acks: EventAcks,
    goodbye: GoodbyeState,
    snapshot: Snapshot,
    /// The number of the scene that has started here.
    scene: Option<u64>,
    /// Events that the engine raised, for the next tick's handlers.
    events: Vec<Event>,
    /// The HUD events of the last tick, followed by those of this frame.
    hud: Vec<Event>,
    list: DrawList,
    sounds: Sounds,
    overlay: StatsOverlay,
    frames: u64,
    now: Duration,
    last_sent: Option<Duration>,
    last_frame: Option<Duration>,
}

/// The progress of the goodbye message that ends a connection.
#[derive(Clone, Copy, PartialEq, Eq)]
enum GoodbyeState {
    None,
    /// The goodbye will be sent once all commands have been.
    Due,
    Sent {
        end_offset: u64,
    },
}

/// A server's text is untrusted, and may be printed to a terminal.
fn printable(text: &str) -> String {
    const MAX_CHARS: usize = 400;
    text.chars().filter(|c| !c.is_control()).take(MAX_CHARS).collect()
}

impl Client {
    pub fn new(world: World, rules: Rules, identity: impl Into<Identity>) -> Self {
        let mut identity = identity.into();
        identity.name.truncate(identity.name.floor_char_boundary(256));
        Self {
            layers: Layers::standard(world.schema()),
            world,
            rules,
            timeout: Some(TIMEOUT),
            input_delay: Duration::ZERO,
            stopwatch: None,
            times: LayerTimes::default(),
            shows_stats: false,
            annotations: Vec::new(),
            autopilot: None,
            stale: None,
            destination: None,
            peers: Vec::new(),
            toast: None,
            moved_at: None,
            outdated_at: None,
            identity,
            status: Status::Joining,
            channel: None,
            session: None,
            input: InputState::default(),
            commands: CommandQueue::new(),
            event_acks: EventAcks::default(),
            goodbye: GoodbyeState::None,
            snapshot: Snapshot::default(),
            scene: None,
            events: Vec::new(),
            hud: Vec::new(),
            list: DrawList::default(),
            sounds: Sounds::default(),
            overlay: StatsOverlay::default(),
            frames: 0,
            now: Duration::ZERO,
            last_sent: None,
            last_frame: None,
        }
    }

    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// Changes the hash that the next hello gives for the game that this client has.
    pub fn set_game_hash(&mut self, hash: [u8; 32]) {
        self.identity.game = hash;
    }

    pub fn status(&self) -> &Status {
        &self.status
    }

    pub fn is_playing(&self) -> bool {
        self.status == Status::Playing
    }

    /// Whether the client is on its way to another room.
    pub fn is_changing_rooms(&self) -> bool {
        self.moved_at.is_some() && self.ended().is_none()
    }

    /// Why the connection ended, if it has ended permanently.
    pub fn ended(&self) -> Option<&str> {
        if let Status::Ended(reason) = &self.status { Some(reason) } else { None }
    }

    /// Starts a new connection as the same guest. No packet of the old one may be received after this.
    pub fn reconnect(&mut self) {
        self.status = Status::Joining;
        self.channel = None;
        self.session = None;
        self.goodbye = GoodbyeState::None;
        self.last_sent = None;
        self.layers.decode.reset();
    }

    /// Sends a goodbye after the commands so far. Keep updating until [`Client::is_settled`], so that it arrives.
    pub fn leave(&mut self) {
        self.rules.start_tick(&mut self.world);
        self.drain_outbox();
        self.disconnect(Self::LEFT);
    }

    /// Whether no goodbye is waiting to be sent or acked.
    pub fn is_settled(&self) -> bool {
        match (self.goodbye, &self.channel) {
            (GoodbyeState::Sent { end_offset }, Some(channel)) => channel.is_delivered(end_offset),
            (goodbye, channel) => goodbye == GoodbyeState::None || channel.is_none(),
        }
    }

    /// Marks the connection as ended by the server, for this reason.
    pub fn end(&mut self, reason: &str) {
        if self.ended().is_none() {
            self.status = Status::Ended(printable(reason));
        }
    }

    /// Ends the connection from this side, and queues a goodbye.
    fn disconnect(&mut self, reason: &str) {
        if self.ended().is_none() {
            self.end(reason);
            self.goodbye = GoodbyeState::Due;
            self.last_sent = None;
        }
    }

    /// Takes the connection out of `self`. The first call creates it and queues the hello.
    fn open(&mut self, now: Duration) -> PacketChannel {
        self.now = self.now.max(now);
        self.channel.take().unwrap_or_else(|| {
            let mut channel = PacketChannel::new(now, ServerMessage::MAX_BYTES);
            channel.send_message(&ClientMessage::Hello(self.identity.clone()).to_bytes());
            self.world.net.stamps.queued(MessageKind::Hello, now);
            channel
        })
    }

    fn timed<T>(
        &mut self,
        layer: fn(&mut LayerTimes) -> &mut Duration,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let stopwatch = self.stopwatch.unwrap_or(|| Duration::ZERO);
        let start = stopwatch();
        let result = work(self);
        *layer(&mut self.times) += stopwatch() - start;
        result
    }
}
