//! Owns the order of the layers.

use std::time::Duration;

use gaggle_present::{ActionState, DrawList};
use gaggle_protocol::{
    Absence, Change, ClientMessage, Connection, Identity, Malformed, ServerMessage, Snapshot, TIMEOUT,
    Welcome,
};
use gaggle_world::builtin::{HUD_TEXT, SCENE_STARTED, VANISHED};
use gaggle_world::{EntityId, Event, MessageKind, Rules, Slot, Stopwatch, Value, World};

use crate::commands::Commands;
use crate::session::Session;
use crate::stats::{Overlay, Totals};
use crate::{LayerTimes, Layers, Moment};

/// Ticks for which one update runs the local rules. A client that is further behind only predicts the rest.
const CATCH_UP: u64 = 8;
/// How often a client that runs no tick still sends its acks and repeats its messages.
const HEARTBEAT: Duration = Duration::from_millis(50);
const STREAM_BYTES_PER_SEND: usize = 8 << 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Joining,
    /// The player and the resources have arrived.
    Playing,
    /// The server has been silent for too long: open a new link, and reconnect.
    Lost,
    /// For good, and for this reason.
    Ended(String),
}

pub struct Client {
    pub world: World,
    pub rules: Rules,
    pub layers: Layers,
    /// How long the server may be silent. `None` suits one in the same process.
    pub timeout: Option<Duration>,
    pub stopwatch: Option<Stopwatch>,
    pub times: LayerTimes,
    /// Whether frames have the network overlay.
    pub shows_stats: bool,
    identity: Identity,
    status: Status,
    /// Made at the first update or packet, which tells the time.
    connection: Option<Connection>,
    session: Option<Session>,
    commands: Commands,
    goodbye: Goodbye,
    snapshot: Snapshot,
    /// The engine's own, for the next tick's handlers.
    events: Vec<Event>,
    /// What the last tick put on the HUD, and after that, what this frame did.
    hud: Vec<Event>,
    list: DrawList,
    overlay: Overlay,
    frames: u64,
    now: Duration,
    last_sent: Option<Duration>,
    last_frame: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goodbye {
    None,
    /// It follows the commands.
    Due,
    Sent {
        mark: u64,
    },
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
            stopwatch: None,
            times: LayerTimes::default(),
            shows_stats: false,
            identity,
            status: Status::Joining,
            connection: None,
            session: None,
            commands: Commands::new(),
            goodbye: Goodbye::None,
            snapshot: Snapshot::default(),
            events: Vec::new(),
            hud: Vec::new(),
            list: DrawList::default(),
            overlay: Overlay::default(),
            frames: 0,
            now: Duration::ZERO,
            last_sent: None,
            last_frame: None,
        }
    }

    pub fn status(&self) -> &Status {
        &self.status
    }

    pub fn is_playing(&self) -> bool {
        self.status == Status::Playing
    }

    /// Why the connection is over for good, if it is.
    pub fn ended(&self) -> Option<&str> {
        if let Status::Ended(reason) = &self.status { Some(reason) } else { None }
    }

    /// Starts a new connection as the same guest. No packet of the old one may be received after this.
    pub fn reconnect(&mut self) {
        (self.status, self.connection, self.session) = (Status::Joining, None, None);
        (self.goodbye, self.last_sent) = (Goodbye::None, None);
        self.layers.decode.reset();
    }

    /// Says goodbye, after the commands that were sent so far. Updates repeat it until [`Client::is_settled`].
    pub fn leave(&mut self) {
        self.rules.start_tick(&mut self.world);
        self.empty_outbox();
        self.refuse("you left the game");
    }

    pub fn is_settled(&self) -> bool {
        match (self.goodbye, &self.connection) {
            (Goodbye::Sent { mark }, Some(connection)) => connection.is_delivered(mark),
            (goodbye, connection) => goodbye == Goodbye::None || connection.is_none(),
        }
    }

    /// The server has ended the connection for this reason.
    pub fn end(&mut self, reason: &str) {
        const LONGEST: usize = 400;
        if self.ended().is_none() {
            // It is a stranger's text, and goes to a terminal.
            self.status = Status::Ended(reason.chars().filter(|c| !c.is_control()).take(LONGEST).collect());
        }
    }

    fn refuse(&mut self, reason: &str) {
        if self.ended().is_none() {
            self.end(reason);
            (self.goodbye, self.last_sent) = (Goodbye::Due, None);
        }
    }

    fn open(&mut self, now: Duration) -> Connection {
        self.now = self.now.max(now);
        self.connection.take().unwrap_or_else(|| {
            let mut connection = Connection::new(now, ServerMessage::MAX_BYTES);
            connection.send_message(&ClientMessage::Hello(self.identity.clone()).to_bytes());
            self.world.net.stamps.queued(MessageKind::Hello, now);
            connection
        })
    }

    fn timed<T>(
        &mut self,
        layer: fn(&mut LayerTimes) -> &mut Duration,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let stopwatch = self.stopwatch.unwrap_or(|| Duration::ZERO);
        let (start, result) = (stopwatch(), work(self));
        *layer(&mut self.times) += stopwatch() - start;
        result
    }

    /// Decodes a packet that arrived at `now`.
    pub fn receive(&mut self, now: Duration, packet: &[u8]) {
        let mut connection = self.open(now);
        self.world.net.bytes_received += packet.len() as u64;
        if let Err(error) =
            self.timed(|times| &mut times.decode, |this| this.decode(now, &mut connection, packet))
        {
            self.refuse(&format!("the server could not be understood: {error}"));
        }
        self.connection = Some(connection);
    }

    fn decode(&mut self, now: Duration, connection: &mut Connection, packet: &[u8]) -> Result<(), Malformed> {
        let payload = connection.receive(now, packet)?;
        while let Some(message) = connection.poll_message()? {
            match ServerMessage::read(&message)? {
                ServerMessage::Goodbye(reason) => {
                    self.world.net.stamps.queued(MessageKind::Goodbye, now);
                    self.end(reason);
                    self.goodbye = Goodbye::None;
                }
                _ if self.ended().is_some() => {}
                ServerMessage::Welcome(_) if self.session.is_some() => {
                    return Err(Malformed("a second welcome came"));
                }
                ServerMessage::Welcome(welcome) => {
                    self.welcome(now, &welcome, connection.round_trip().unwrap_or_default())
                }
                ServerMessage::State(state) => {
                    self.layers.decode.read(state, connection.newest_received())?
                }
                ServerMessage::Load(times) => self.overlay.server_times = times,
            }
        }
        if !payload.is_empty() && self.ended().is_none() {
            self.world.net.stamps.queued(MessageKind::Snapshot, now);
            self.layers.decode.read(payload, connection.newest_received())?;
        }
        Ok(())
    }

    /// A player who is back keeps their local entities. For a new one the scene starts.
    fn welcome(&mut self, now: Duration, welcome: &Welcome, round_trip: Duration) {
        let world = &mut self.world;
        let is_back = welcome.resumed.is_some() && world.me == Some(welcome.player);
        let is_stale = |slot| !is_back || !world.simulates(slot);
        world
            .entities()
            .filter(|&slot| is_stale(slot))
            .collect::<Vec<Slot>>()
            .into_iter()
            .for_each(|slot| world.despawn(slot));
        (world.me, world.tick, world.keys.public) = (Some(welcome.player), welcome.tick, welcome.public_key);
        world.net.stamps.queued(MessageKind::Welcome, now);
        if !is_back {
            self.events = vec![Event::new(SCENE_STARTED, [welcome.scene.as_str().into(), false.into()])];
        }
        self.layers.simulate.reset();
        self.layers.display.reset();
        self.commands.restart(welcome.resumed);
        self.session = Some(Session::new(now, welcome, world.tick_rate(), round_trip));
        self.list.background = welcome.background.0;
    }

    /// Validates and merges all that has been decoded. Every update starts with this.
    pub fn absorb(&mut self, now: Duration) {
        let is_live = self.ended().is_none();
        let Some(session) = self.session.as_mut().filter(|_| is_live) else { return };
        let last_tick = self.snapshot.tick;
        self.layers.decode.take(&mut self.snapshot);
        let Snapshot { tick, exact_tick, changes, events, reports } = &self.snapshot;
        if *tick == last_tick
            && exact_tick.is_none()
            && changes.is_empty()
            && events.is_empty()
            && reports.is_empty()
        {
            return;
        }
        session.set_clocks(now, &self.snapshot);
        session.has_resources |= changes
            .iter()
            .any(|change| matches!(change, Change::Appear(state) if state.id == EntityId::RESOURCES));
        let net = &mut self.world.net;
        net.snapshots += reports.len() as u64;
        net.stamps.received(MessageKind::Snapshot, now);
        for delivery in events {
            net.stamps.queued(MessageKind::Event(delivery.event.kind), now);
            net.stamps.received(MessageKind::Event(delivery.event.kind), now);
        }
        let verdict = self.timed(
            |times| &mut times.validate,
            |this| this.layers.validate.validate(&this.world, &mut this.snapshot),
        );
        match verdict {
            Ok(()) => self.timed(|times| &mut times.merge, Self::merge),
            Err(why) => self.refuse(&format!("the server is not to be trusted: {why}")),
        }
    }

    fn merge(&mut self) {
        let Self { world, rules, layers, snapshot, .. } = self;
        layers.simulate.unwind(world);
        layers.merge.merge(world, snapshot);
        for change in &snapshot.changes {
            let &Change::Leave { id, why } = change else { continue };
            let Some(slot) = world.last_slot(id).filter(|_| rules.handles(VANISHED)) else { continue };
            let (class, position) =
                (&*world.schema().class(world.class(slot)).name, world.position(slot).unwrap_or_default());
            let fields: [Value; 4] =
                [id.into(), (why == Absence::Despawned).into(), class.into(), position.into()];
            self.events.push(Event::new(VANISHED, fields));
        }
        let corrections = layers.simulate.reconcile(world, rules, snapshot);
        layers.display.merged(world, snapshot, &corrections);
        world.forget_changes();
    }

    /// Merges what has arrived, runs the ticks that are due, and makes the packets to send.
    pub fn update(&mut self, now: Duration, controls: &[ActionState]) {
        let mut connection = self.open(now);
        self.absorb(now);
        connection.advance(now);
        while connection.poll_receipt().is_some() {}
        let patience = self.timeout.map(|timeout| if self.is_playing() { timeout } else { 2 * timeout });
        if self.ended().is_none() && patience.is_some_and(|patience| now > connection.last_heard() + patience)
        {
            self.status = Status::Lost;
        }
        let has_ticked = self.timed(|times| &mut times.simulate, |this| this.run_due_ticks(now, controls));
        if has_ticked || self.last_sent.is_none_or(|last| now >= last + HEARTBEAT) {
            self.send(now, &mut connection, has_ticked);
        }
        (self.world.net.round_trip, self.world.net.loss) =
            (connection.round_trip().unwrap_or_default(), connection.loss());
        self.connection = Some(connection);
    }

    fn run_due_ticks(&mut self, now: Duration, controls: &[ActionState]) -> bool {
        let Some(mut session) = self.session.take() else { return false };
        let has_player = self.world.me.is_some_and(|me| self.world.slot(me).is_some());
        let is_ready =
            has_player && session.has_resources && matches!(self.status, Status::Joining | Status::Playing);
        let has_ticked = is_ready && self.run_ticks(now, &mut session, controls);
        self.session = Some(session);
        has_ticked
    }

    fn run_ticks(&mut self, now: Duration, session: &mut Session, controls: &[ActionState]) -> bool {
        let (due, tick_rate) = (session.input_clock.advance(now), self.world.tick_rate());
        session.note_update(now, tick_rate);
        if due < self.world.tick {
            self.world.tick = due.saturating_sub(1);
            self.layers.simulate.forget_ticks();
            session.input.start_epoch();
        }
        let ticks = self.world.tick.max(due.saturating_sub(u64::from(tick_rate).max(CATCH_UP))) + 1..=due;
        if ticks.is_empty() {
            return false;
        }
        self.status = Status::Playing;
        let sample = session.sampler.sample(self.world.schema(), controls);
        for tick in ticks {
            session.input_clock.sent(tick);
            session.input.push(tick, &sample);
            let runs_local = tick + CATCH_UP > due;
            if runs_local {
                self.layers.display.before_tick(&mut self.world);
            }
            self.world.tick = tick;
            self.layers.simulate.predict(
                &mut self.world,
                &mut self.rules,
                session.input_reader.read(&sample),
            );
            if runs_local {
                self.layers.simulate.run_local(&mut self.world, &mut self.rules, &self.events);
                self.events.clear();
                self.hud.clear();
                self.empty_outbox();
            }
            self.world.forget_changes();
        }
        let ms = |ticks: f64| ticks * 1000.0 / f64::from(tick_rate);
        session.input.wishes.lag_ms = ms(due as f64 - session.view_clock.advance(now)).round() as u8;
        session.input.wishes.wants_load = self.shows_stats;
        self.world.net.delay = Duration::from_secs_f64(ms(session.view_clock.delay()) / 1000.0);
        true
    }

    /// Commands go to the server, and texts to the HUD.
    fn empty_outbox(&mut self) {
        for event in std::mem::take(&mut self.world.outbox) {
            if event.kind == HUD_TEXT {
                self.hud.push(event);
            } else {
                let mut bytes = Vec::new();
                self.layers.encode.command(self.world.schema(), &event, &mut bytes);
                self.commands.push(event.kind, ClientMessage::Command(&bytes).to_bytes());
                self.world.net.stamps.queued(MessageKind::Event(event.kind), self.now);
                self.world.net.commands_waiting += 1;
            }
        }
    }

    fn send(&mut self, now: Duration, connection: &mut Connection, with_input: bool) {
        let mut payload = Vec::new();
        if let Some(session) = &self.session {
            self.commands.flush(now, connection, &mut self.world.net);
            if with_input {
                self.layers.encode.input(&session.input, &mut payload);
                self.world.net.stamps.queued(MessageKind::Input, now);
            }
        }
        if self.goodbye == Goodbye::Due && (self.session.is_none() || self.commands.is_all_sent()) {
            self.goodbye =
                Goodbye::Sent { mark: connection.send_message(&ClientMessage::Goodbye.to_bytes()) };
        }
        connection.send(&payload);
        connection.flush(STREAM_BYTES_PER_SEND);
        self.last_sent = Some(now);
    }

    /// Hands over the packets made so far.
    pub fn drain_packets(&mut self, transmit: impl FnMut(&[u8])) {
        if let Some(connection) = &mut self.connection {
            connection.drain_packets(transmit);
        }
    }

    /// Runs the frame's rules and fills the draw list. Without a connection, the last frame stays.
    pub fn draw(&mut self, now: Duration) -> &DrawList {
        self.frames += 1;
        let is_playing = self.is_playing();
        if let Some(session) = self.session.as_mut().filter(|_| is_playing) {
            let moment = Moment {
                now,
                phase: session.input_clock.phase(),
                server_tick: session.view_clock.advance(now),
            };
            self.timed(|times| &mut times.display, |this| this.display(moment));
        }
        self.list.banner = match &self.status {
            Status::Playing => None,
            Status::Joining | Status::Lost if self.last_frame.is_none() => Some("Joining…".into()),
            Status::Joining | Status::Lost => Some("The connection is lost. Reconnecting…".into()),
            Status::Ended(reason) => Some(format!("Disconnected: {reason}")),
        };
        if now >= self.overlay.last.at + Overlay::REFRESH {
            let (net, bytes_by_component) =
                (&self.world.net, self.layers.decode.bytes_by_component().to_vec());
            let totals = Totals {
                at: now,
                frames: self.frames,
                snapshots: net.snapshots,
                bytes: net.bytes_received,
                bytes_by_component,
                times: self.times,
            };
            self.overlay.refresh(&self.world, totals);
        }
        if self.shows_stats {
            self.list.stats.clone_from(&self.overlay.lines)
        } else {
            self.list.stats.clear()
        }
        &self.list
    }

    fn display(&mut self, moment: Moment) {
        let dt = self
            .last_frame
            .replace(moment.now)
            .map_or(Duration::ZERO, |last| moment.now.saturating_sub(last));
        let from_tick = self.hud.len();
        self.world.forget_changes();
        self.rules.run_frame(&mut self.world, dt.as_secs_f64());
        self.empty_outbox();
        self.layers.display.draw(&mut self.world, moment, &self.hud, &mut self.list);
        self.hud.truncate(from_tick);
    }

    /// What the last `draw` gave.
    pub fn view(&self) -> &DrawList {
        &self.list
    }
}
