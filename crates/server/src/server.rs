//! Owns the order of the layers.

use std::collections::BTreeMap;
use std::time::Duration;

use gaggle_protocol::{Frame, ServerMessage, Welcome};
use gaggle_world::{Audience, ClassId, EntityId, Event, Rules, Scene, Slot, Stopwatch, World};
use glam::Vec2;

use crate::seat::{Playing, Seat, Stage};
use crate::{Arrivals, Layers, Outgoing, SeatId};

#[derive(Clone, Debug)]
pub struct ServerSettings {
    pub scene: Scene,
    pub player_class: ClassId,
    /// The full width and height of what a player sees. `None` shows everything.
    pub view: Option<Vec2>,
    /// Snapshots a second. There is at most one a tick.
    pub snapshot_rate: u32,
    /// About the most that one player is sent in a snapshot.
    pub bytes_per_snapshot: usize,
}

impl ServerSettings {
    pub fn new(scene: Scene, player_class: ClassId) -> Self {
        Self { scene, player_class, view: None, snapshot_rate: u32::MAX, bytes_per_snapshot: 256 << 10 }
    }
}

/// The time spent in each layer so far, by the server's stopwatch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LayerTimes {
    pub decode: Duration,
    pub validate: Duration,
    pub simulate: Duration,
    pub frame: Duration,
    pub encode: Duration,
}

pub struct Server {
    pub world: World,
    pub rules: Rules,
    pub layers: Layers,
    pub settings: ServerSettings,
    pub stopwatch: Option<Stopwatch>,
    pub times: LayerTimes,
    seats: BTreeMap<SeatId, Seat>,
    next_seat: u64,
    is_started: bool,
    /// Gains the snapshot rate each tick, and pays the tick rate for a snapshot.
    snapshot_credit: u32,
}

impl Server {
    pub fn new(world: World, rules: Rules, settings: ServerSettings) -> Self {
        Self {
            layers: Layers::standard(world.schema(), &settings),
            world,
            rules,
            settings,
            stopwatch: None,
            times: LayerTimes::default(),
            seats: BTreeMap::new(),
            next_seat: 0,
            is_started: false,
            snapshot_credit: 0,
        }
    }

    /// Places the scene and raises `SceneStarted`. The first tick does it if no one has.
    pub fn start(&mut self) {
        if !std::mem::replace(&mut self.is_started, true) {
            self.layers.simulate.start(&mut self.world, &mut self.rules, &self.settings.scene);
        }
    }

    pub fn connect(&mut self) -> SeatId {
        self.next_seat += 1;
        self.seats.insert(SeatId(self.next_seat), Seat::new());
        SeatId(self.next_seat)
    }

    /// Queues a packet that arrived at `now` for the next tick.
    pub fn receive(&mut self, seat: SeatId, now: Duration, packet: Vec<u8>) {
        if let Some(seat) = self.seats.get_mut(&seat) {
            seat.inbox.push((now, packet));
        }
    }

    /// Hands over the packets that the ticks so far have made.
    pub fn drain_packets(&mut self, mut transmit: impl FnMut(SeatId, &[u8])) {
        self.seats.retain(|&id, seat| {
            seat.connection.drain_packets(|packet| transmit(id, packet));
            !matches!(seat.stage, Stage::Over { player: None })
        });
    }

    /// What the seat's player was last shown.
    pub fn frame(&self, seat: SeatId) -> Option<&Frame> {
        match &self.seats.get(&seat)?.stage {
            Stage::Playing(playing) => Some(&playing.frame),
            _ => None,
        }
    }

    /// Runs one tick, and sends a snapshot if one is due.
    pub fn tick(&mut self, now: Duration) {
        self.start();
        self.world.tick += 1;
        let stopwatch = self.stopwatch.unwrap_or(|| Duration::ZERO);
        let mut last = stopwatch();
        let mut lap = |total: &mut Duration| *total += stopwatch_lap(stopwatch, &mut last);

        for seat in self.seats.values_mut() {
            seat.decode_inbox(self.world.schema(), self.layers.decode.as_mut());
            seat.connection.advance(now);
        }
        lap(&mut self.times.decode);
        let arrivals = self.validate();
        lap(&mut self.times.validate);
        self.simulate(&arrivals);
        lap(&mut self.times.simulate);

        let tick_rate = self.world.tick_rate();
        self.snapshot_credit += self.settings.snapshot_rate.min(tick_rate);
        if self.snapshot_credit >= tick_rate {
            self.snapshot_credit -= tick_rate;
            self.frame_players();
            lap(&mut self.times.frame);
            self.encode();
            lap(&mut self.times.encode);
        }
    }

    fn validate(&mut self) -> Arrivals {
        let (world, validate, mut arrivals) = (&self.world, &mut self.layers.validate, Arrivals::default());
        for (&id, seat) in &mut self.seats {
            for mut command in seat.commands.drain(..) {
                match validate.command(world, &mut command) {
                    Ok(()) => arrivals.commands.push(command),
                    Err(why) => tracing::debug!("a command is refused: {why}"),
                }
            }
            match &mut seat.stage {
                Stage::Greeting => {}
                Stage::Joining { name } => arrivals.joins.push(name.clone()),
                Stage::Playing(playing) => {
                    let (player, mut fields) = (playing.frame.player(), seat.inputs.take(world.tick));
                    validate.input(world, player, &mut fields);
                    arrivals.inputs.push((player, fields));
                }
                Stage::Over { player } => {
                    arrivals.leaves.extend(player.take());
                    self.layers.encode.forget(id);
                }
            }
        }
        arrivals
    }

    fn simulate(&mut self, arrivals: &Arrivals) {
        let past_events = self.world.outbox.len();
        let joined = self.layers.simulate.tick(&mut self.world, &mut self.rules, arrivals);
        let joining = self.seats.values_mut().filter(|seat| matches!(seat.stage, Stage::Joining { .. }));
        for (player, seat) in joined.into_iter().zip(joining) {
            let Scene { name, background, .. } = &self.settings.scene;
            let (tick, public_key) = (self.world.tick, self.world.keys.public);
            let welcome = Welcome { player, tick, public_key, scene: name.clone(), background: *background };
            seat.connection.send_message(&ServerMessage::Welcome(welcome).to_bytes());
            seat.connection.send(&[]);
            seat.stage = Stage::Playing(Box::new(Playing { frame: Frame::new(player), past_events }));
        }
    }

    fn frame_players(&mut self) {
        self.world.index_moves();
        let events = std::mem::take(&mut self.world.outbox);
        let world = &self.world;
        let dead: Vec<Slot> =
            world.reshaped().as_slice().iter().copied().filter(|&slot| !world.is_alive(slot)).collect();
        let recipients: Vec<Recipients> = events.iter().map(|event| Recipients::of(event, world)).collect();
        self.layers.frame.prepare(world);
        for seat in self.seats.values_mut() {
            let Stage::Playing(playing) = &mut seat.stage else { continue };
            let Playing { frame, past_events } = playing.as_mut();
            self.layers.frame.frame(world, frame);
            frame.seal(world, &dead);
            for (event, recipients) in events.iter().zip(&recipients).skip(std::mem::take(past_events)) {
                if recipients.include(frame) {
                    frame.events.push(Event::new(event.kind, event.fields.clone()));
                }
            }
        }
    }

    fn encode(&mut self) {
        self.layers.encode.prepare(&self.world);
        for (&id, seat) in &mut self.seats {
            let Stage::Playing(playing) = &mut seat.stage else { continue };
            let outgoing = Outgoing {
                seat: id,
                frame: &playing.frame,
                input_tick: seat.inputs.newest(),
                budget: self.settings.bytes_per_snapshot,
                connection: &mut seat.connection,
            };
            self.layers.encode.encode(&self.world, outgoing);
            playing.frame.advance();
        }
        self.world.forget_changes();
    }
}

fn stopwatch_lap(stopwatch: Stopwatch, last: &mut Duration) -> Duration {
    let now = stopwatch();
    now - std::mem::replace(last, now)
}

enum Recipients<'a> {
    All,
    Players(&'a [EntityId]),
    ViewersOf(Slot),
}

impl<'a> Recipients<'a> {
    fn of(event: &'a Event, world: &World) -> Self {
        match (&event.to, world.schema().event(event.kind).audience) {
            (Some(players), _) => Self::Players(players),
            (None, Audience::All) => Self::All,
            (None, Audience::Viewers(about)) => {
                let slot = event.entity(about.into()).and_then(|id| world.last_slot(id));
                slot.map_or(Self::Players(&[]), Self::ViewersOf)
            }
            (None, _) => Self::Players(&[]),
        }
    }

    fn include(&self, frame: &Frame) -> bool {
        match *self {
            Self::All => true,
            Self::Players(players) => players.contains(&frame.player()),
            Self::ViewersOf(slot) => frame.has_seen(slot),
        }
    }
}
