//! Simulated players over real sockets.

use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::TAU;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use gaggle_client::Client;
use gaggle_host::Clock;
use gaggle_native::{GOODBYE_TIME, RemoteGame, RemoteSocket};
use gaggle_present::{ActionState, Controls};
use gaggle_protocol::Identity;
use gaggle_session::{ClientTransport, NetworkTransport};
use gaggle_world::{Draws, RandomKey};
use glam::Vec2;
use serde::Serialize;

/// More handshakes than this would slow each other until they fell back or timed out.
const JOINING_AT_ONCE: usize = 32;
/// The distance from the origin at which a bot aims its pointer.
const POINTER_DISTANCE: f32 = 200.0;

#[derive(Clone, Debug, Serialize)]
pub struct BotsReport {
    pub count: usize,
    pub joined: usize,
    /// How many were playing at the end.
    pub stayed: usize,
    /// How many times a bot lost its connection and reconnected.
    pub reconnects: usize,
    /// `quic`, `webrtc`, `websocket`, `mixed` or `none`.
    pub transport: &'static str,
    /// The time measured, from when every bot had joined or failed to.
    pub seconds: f64,
    /// This and the next two are means over the bots that stayed.
    pub snapshots_per_second: f64,
    pub bytes_per_second: f64,
    pub round_trip_ms: f64,
    /// How many were refused or disconnected, by reason.
    pub ended: BTreeMap<String, usize>,
}

struct Bot {
    client: Client,
    transport: NetworkTransport<RemoteSocket>,
    controls: Controls,
    has_joined: bool,
    /// The counts of snapshots and bytes when measuring began.
    before: [u64; 2],
}

struct BotGroup {
    bots: Vec<Bot>,
    clock: Clock,
    tick_rate: u32,
    next_step: Duration,
    draws: Draws,
}

/// Joins, plays for that long unless `stops` is set, and leaves. Each bot is a new guest with no scripts.
pub fn run_bots(remote: &RemoteGame, count: usize, duration: Duration, stops: &AtomicBool) -> BotsReport {
    let clock = Clock::start();
    let settings = &remote.game.project.settings;
    let draws = Draws::new(RandomKey::from_seed(0), 0, 0);
    let mut group =
        BotGroup { bots: Vec::new(), clock, tick_rate: settings.tick_rate, next_step: Duration::ZERO, draws };
    while !stops.load(Ordering::Relaxed) {
        let joining = group.bots.iter().filter(|bot| !bot.has_joined && bot.client.ended().is_none()).count();
        if joining == 0 && group.bots.len() == count {
            break;
        }
        for number in (group.bots.len() + 1..=count).take(JOINING_AT_ONCE - joining) {
            let Identity { name, key, .. } = format!("Bot {number}").as_str().into();
            let (identity, transport) = remote.dial(&name, key, clock, None);
            let client = remote.game.bot(identity);
            let controls = settings.actions.iter().map(|action| action.bindings.at_rest()).collect();
            group.bots.push(Bot { client, transport, controls, has_joined: false, before: [0; 2] });
        }
        group.step();
    }

    for bot in &mut group.bots {
        bot.before = bot.totals();
    }
    let start = clock.now();
    group.run_until(start + duration, |bot| stops.load(Ordering::Relaxed) || bot.client.ended().is_some());
    let report = group.report(count, (clock.now() - start).as_secs_f64());

    for bot in &mut group.bots {
        bot.client.leave();
    }
    group.run_until(clock.now() + GOODBYE_TIME, |bot| bot.client.is_settled());
    report
}

impl BotGroup {
    fn run_until(&mut self, deadline: Duration, is_done: impl Fn(&Bot) -> bool) {
        while self.clock.now() < deadline && !self.bots.iter().all(&is_done) {
            self.step();
        }
    }

    fn step(&mut self) {
        self.clock.sleep_until(self.next_step);
        for bot in &mut self.bots {
            // Each action changes about once a second.
            for control in &mut bot.controls {
                if self.draws.unit() * f64::from(self.tick_rate) < 1.0 {
                    *control = changed(*control, Vec2::from_angle(self.draws.unit() as f32 * TAU));
                }
            }
            bot.transport.exchange(&mut bot.client, self.clock.now(), &bot.controls);
            if *bot.client.status() == gaggle_client::Status::Outdated {
                bot.client.end("the server has reloaded the game");
            }
            bot.has_joined |= bot.client.is_playing();
        }
        self.next_step = self.clock.now().max(self.next_step + Duration::from_secs(1) / self.tick_rate);
    }

    fn report(&self, count: usize, seconds: f64) -> BotsReport {
        let stayed: Vec<&Bot> = self
            .bots
            .iter()
            .filter(|bot| bot.client.is_playing() || bot.has_joined && bot.client.is_changing_rooms())
            .collect();
        let mean = |of: &dyn Fn(&Bot) -> f64| {
            stayed.iter().fold(0.0, |sum, bot| sum + of(bot)) / stayed.len().max(1) as f64
        };
        let rate =
            |at: usize| mean(&|bot| (bot.totals()[at] - bot.before[at]) as f64) / seconds.max(f64::EPSILON);
        let transports =
            BTreeSet::from_iter(stayed.iter().filter_map(|bot| bot.transport.socket.transport_name()));
        let mut ended = BTreeMap::new();
        for reason in self.bots.iter().filter_map(|bot| bot.client.ended()) {
            *ended.entry(reason.to_owned()).or_default() += 1;
        }
        BotsReport {
            count,
            joined: self.bots.iter().filter(|bot| bot.has_joined).count(),
            stayed: stayed.len(),
            reconnects: self.bots.iter().map(|bot| bot.transport.losses).sum(),
            transport: if transports.len() > 1 { "mixed" } else { transports.first().unwrap_or(&"none") },
            seconds,
            snapshots_per_second: rate(0),
            bytes_per_second: rate(1),
            round_trip_ms: mean(&|bot| bot.client.world.net.round_trip.as_secs_f64() * 1000.0),
            ended,
        }
    }
}

impl Bot {
    fn totals(&self) -> [u64; 2] {
        [self.client.world.net.snapshots, self.client.world.net.bytes_received]
    }
}

fn changed(control: ActionState, direction: Vec2) -> ActionState {
    match control {
        ActionState::Axes(_) => ActionState::Axes(direction),
        ActionState::Pointer(_) => ActionState::Pointer(POINTER_DISTANCE * direction),
        ActionState::Button { down, presses } => {
            ActionState::Button { down: !down, presses: presses.wrapping_add((!down).into()) }
        }
    }
}
