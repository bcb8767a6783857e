//! Owns the order of the layers.

use std::time::Duration;

use gaggle_present::{ActionState, DrawList};
use gaggle_protocol::{
    Change, ClientMessage, Connection, Hello, InputClock, InputPacket, InputReader, Malformed, ServerMessage,
    Snapshot, VERSION, ViewClock, Welcome,
};
use gaggle_world::builtin::{HUD_TEXT, SCENE_STARTED};
use gaggle_world::{EntityId, Event, Rules, World};

use crate::{Layers, Moment, controls};

/// Ticks that one update makes up for. A client that is further behind skips the rest.
const CATCH_UP: u64 = 8;
/// How often a client that runs no tick still sends its acks and repeats its messages.
const HEARTBEAT: Duration = Duration::from_millis(50);
const COMMAND_BYTES_PER_UPDATE: usize = 16 << 10;

/// What exists from the server's welcome on.
struct Session {
    scene: String,
    input_clock: InputClock,
    view_clock: ViewClock,
}

pub struct Client {
    pub world: World,
    pub rules: Rules,
    pub layers: Layers,
    connection: Connection,
    session: Option<Session>,
    has_resources: bool,
    is_playing: bool,
    ended: Option<String>,
    snapshot: Snapshot,
    /// From the server, for the next tick's handlers.
    events: Vec<Event>,
    input: InputPacket,
    input_reader: InputReader,
    /// What the last tick put on the HUD, and after that, what this frame did.
    hud: Vec<Event>,
    list: DrawList,
    last_sent: Option<Duration>,
    last_frame: Option<Duration>,
}

impl Client {
    pub fn new(world: World, rules: Rules, name: &str) -> Self {
        let mut connection = Connection::new(ServerMessage::MAX_BYTES);
        let hello = Hello { version: VERSION, name: name.chars().take(256).collect() };
        connection.send_message(&ClientMessage::Hello(hello).to_bytes());
        Self {
            layers: Layers::standard(world.schema()),
            world,
            rules,
            connection,
            session: None,
            has_resources: false,
            is_playing: false,
            ended: None,
            snapshot: Snapshot::default(),
            events: Vec::new(),
            input: InputPacket::default(),
            input_reader: InputReader::default(),
            hud: Vec::new(),
            list: DrawList::default(),
            last_sent: None,
            last_frame: None,
        }
    }

    /// Whether the player and the resources have arrived, and `SceneStarted` has been raised.
    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    /// Why the connection is over, if it is.
    pub fn ended(&self) -> Option<&str> {
        self.ended.as_deref()
    }

    /// Says goodbye. Updates go on repeating it until the server has it.
    pub fn leave(&mut self) {
        // Commands that were sent since the last tick still go first.
        self.rules.start_tick(&mut self.world);
        self.send_commands();
        self.end("you left the game".into());
    }

    fn end(&mut self, reason: String) {
        if self.ended.is_none() {
            self.connection.send_message(&ClientMessage::Goodbye.to_bytes());
            (self.ended, self.last_sent) = (Some(reason), None);
        }
    }

    /// Decodes a packet.
    pub fn receive(&mut self, now: Duration, packet: &[u8]) {
        if let Err(error) = self.decode(now, packet) {
            self.end(format!("the server could not be understood: {error}"));
        }
    }

    fn decode(&mut self, now: Duration, packet: &[u8]) -> Result<(), Malformed> {
        let payload = self.connection.receive(now, packet)?;
        let newest = self.connection.newest_received();
        while let Some(message) = self.connection.poll_message()? {
            match ServerMessage::read(&message)? {
                _ if self.ended.is_some() => {}
                ServerMessage::Welcome(welcome) => self.welcome(now, welcome),
                ServerMessage::Goodbye(reason) => self.ended = Some(reason.to_owned()),
                ServerMessage::State(state) => self.layers.decode.read(state, newest)?,
            }
        }
        if !payload.is_empty() && self.ended.is_none() {
            self.layers.decode.read(payload, newest)?;
        }
        Ok(())
    }

    fn welcome(&mut self, now: Duration, welcome: Welcome) {
        let (tick_rate, round_trip) =
            (self.world.tick_rate(), self.connection.round_trip().unwrap_or_default());
        self.session = Some(Session {
            scene: welcome.scene,
            input_clock: InputClock::new(tick_rate, now, welcome.tick, round_trip),
            view_clock: ViewClock::new(tick_rate, now, welcome.tick),
        });
        (self.world.me, self.world.tick, self.world.keys.public) =
            (Some(welcome.player), welcome.tick, welcome.public_key);
        self.list.background = welcome.background.0;
    }

    /// Validates and merges all that has been decoded. Every update starts with this.
    pub fn absorb(&mut self, now: Duration) {
        let Some(session) = self.session.as_mut().filter(|_| self.ended.is_none()) else { return };
        self.layers.decode.take(&mut self.snapshot);
        session.view_clock.arrived(now, self.snapshot.tick);
        for &(server_tick, input_tick) in &self.snapshot.input_reports {
            session.input_clock.report(server_tick, input_tick);
            self.input.forget_until(input_tick);
        }
        if let Err(why) = self.layers.validate.validate(&self.world, &mut self.snapshot) {
            return self.end(format!("the server is not to be trusted: {why}"));
        }
        self.layers.merge.merge(&mut self.world, &self.snapshot);
        self.layers.display.merged(&self.world, &self.snapshot);
        let brings_resources =
            |change: &Change| matches!(change, Change::Appear(state) if state.id == EntityId::RESOURCES);
        self.has_resources = self.has_resources || self.snapshot.changes.iter().any(brings_resources);
        self.events.append(&mut self.snapshot.events);
    }

    /// Merges what has arrived, runs the ticks that are due, and makes the packets to send.
    pub fn update(&mut self, now: Duration, controls: &[ActionState]) {
        self.absorb(now);
        self.connection.advance(now);
        while self.connection.poll_receipt().is_some() {}
        let has_ticked = self.run_due_ticks(now, controls);
        if has_ticked || self.last_sent.is_none_or(|last| now >= last + HEARTBEAT) {
            self.send(now, has_ticked);
        }
    }

    fn run_due_ticks(&mut self, now: Duration, controls: &[ActionState]) -> bool {
        let has_player = self.world.me.is_some_and(|me| self.world.slot(me).is_some());
        let is_ready = has_player && self.has_resources && self.ended.is_none();
        let Some(session) = self.session.as_mut().filter(|_| is_ready) else { return false };
        let due = session.input_clock.advance(now);
        let ticks = self.world.tick.max(due.saturating_sub(CATCH_UP)) + 1..=due;
        if ticks.is_empty() {
            return false;
        }
        if !std::mem::replace(&mut self.is_playing, true) {
            self.events.insert(0, Event::new(SCENE_STARTED, [session.scene.as_str().into(), false.into()]));
        }
        ticks.clone().for_each(|tick| session.input_clock.sent(tick));
        let sample = controls::sample(self.world.schema(), controls);
        for tick in ticks {
            self.input.push(tick, &sample);
            self.layers.display.before_tick(&mut self.world);
            self.world.tick = tick;
            self.layers.simulate.tick(
                &mut self.world,
                &mut self.rules,
                &self.input_reader.read(&sample),
                &self.events,
            );
            self.events.clear();
            self.hud.clear();
            self.send_commands();
            self.world.forget_changes();
        }
        true
    }

    /// Empties the world's outbox: commands go to the server, and texts to the HUD.
    fn send_commands(&mut self) {
        for event in std::mem::take(&mut self.world.outbox) {
            if event.kind == HUD_TEXT {
                self.hud.push(event);
            } else {
                let mut bytes = Vec::new();
                self.layers.encode.command(self.world.schema(), &event, &mut bytes);
                self.connection.send_message(&ClientMessage::Command(&bytes).to_bytes());
            }
        }
    }

    fn send(&mut self, now: Duration, with_input: bool) {
        let mut payload = Vec::new();
        if with_input {
            self.layers.encode.input(&self.input, &mut payload);
        }
        self.connection.send(&payload);
        self.connection.flush(COMMAND_BYTES_PER_UPDATE);
        self.last_sent = Some(now);
    }

    /// Hands over the packets made so far.
    pub fn drain_packets(&mut self, transmit: impl FnMut(&[u8])) {
        self.connection.drain_packets(transmit);
    }

    /// Runs the frame's rules and fills the draw list.
    pub fn draw(&mut self, now: Duration) -> &DrawList {
        let is_live = self.is_playing && self.ended.is_none();
        let Some(session) = self.session.as_mut().filter(|_| is_live) else { return &self.list };
        let moment =
            Moment { phase: session.input_clock.phase(), server_tick: session.view_clock.advance(now) };
        let dt = self.last_frame.replace(now).map_or(Duration::ZERO, |last| now.saturating_sub(last));
        let from_tick = self.hud.len();
        self.world.forget_changes();
        self.rules.run_frame(&mut self.world, dt.as_secs_f64());
        self.send_commands();
        self.layers.display.draw(&mut self.world, moment, &self.hud, &mut self.list);
        self.hud.truncate(from_tick);
        &self.list
    }

    /// What the last `draw` gave.
    pub fn view(&self) -> &DrawList {
        &self.list
    }
}
