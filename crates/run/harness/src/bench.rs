//! `gaggle bench`: CPU time per layer and per rule, with simulated players.

use std::f32::consts::TAU;
use std::time::Duration;

use gaggle_present::ActionState;
use gaggle_project::Diagnostics;
use gaggle_protocol::{ActionValue, Frame, Identity};
use gaggle_runtime::Game;
use gaggle_server::LayerTimes;
use gaggle_world::{ActionKind, Draws, RuleStats, Rules};
use glam::Vec2;
use serde::Serialize;

use crate::bench_client::BenchClient;
use crate::compare::difference_without_rules;
use crate::{Guest, Harness, cpu};

/// Unmeasured ticks in which everyone joins.
const WARM_UP_TICKS: u64 = 30;

#[derive(Debug, thiserror::Error)]
pub enum BenchError {
    #[error(transparent)]
    Game(#[from] Diagnostics),
    #[error("player {0}: {1}")]
    Player(usize, String),
}

#[derive(Clone, Debug, Serialize)]
pub struct BenchReport {
    pub players: usize,
    pub ticks: u64,
    pub entities: usize,
    pub server_cpu_ms_per_tick: f64,
    pub bytes_per_player_per_tick: f64,
    pub visible_per_player: f64,
    pub client_cpu_ms_per_frame: f64,
    pub server_layers_ms_per_tick: LayerReport,
    pub rules: Vec<RuleReport>,
    /// The hash of the server's world at the end, in hexadecimal.
    pub world_hash: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct LayerReport {
    pub decode: f64,
    pub validate: f64,
    pub simulate: f64,
    pub frame: f64,
    pub encode: f64,
}

/// A rule that ran in the measured ticks.
#[derive(Clone, Debug, Serialize)]
pub struct RuleReport {
    pub name: String,
    /// "server" or "client".
    pub runs_on: &'static str,
    pub place: String,
    pub cpu_ms_per_tick: f64,
    pub calls_per_tick: f64,
    pub ns_per_call: f64,
    pub lowered: bool,
    /// The fraction of the calls that were lowered, from 0 to 1.
    pub lowered_share: f64,
    pub why_not_lowered: Option<String>,
    /// The fraction of the calls that ran as compiled code, from 0 to 1.
    pub compiled_share: f64,
    pub failures: u64,
}

/// The first player runs the game's scripts and draws. The others send input and acks, and decode in turn.
pub fn bench(game: &Game, players: usize, ticks: u64) -> Result<BenchReport, BenchError> {
    let mut server = game.server()?;
    server.settings.snapshot_rate = u32::MAX;
    server.settings.bytes_per_second = usize::MAX;
    server.settings.max_players = players;
    server.sheds_load = false;
    let mut harness = Harness::new(server, 0);
    if players > 0 {
        harness.add(game.client(Identity::local("Player 1", 1))?);
        harness.guests[0].controls =
            game.project.settings.actions.iter().map(|action| action.bindings.at_rest()).collect();
    }
    let at_rest = harness.guests.first().map(|guest| sample(&guest.controls)).unwrap_or_default();
    let mut bench_clients = Vec::new();
    for player in 2..=players {
        let identity = Identity::local(&format!("Player {player}"), player as u64);
        bench_clients.push(BenchClient::connect(&mut harness, identity, at_rest.clone()));
    }
    let draws = Draws::new(game.key.derive("bench"), 0, 0);
    let mut run = BenchRun { harness, bench_clients, draws, totals: Totals::default() };
    for _ in 0..WARM_UP_TICKS {
        run.step()?;
    }
    let before = run.start_measuring();
    for _ in 0..ticks {
        run.step()?;
    }
    for player in 0..players {
        run.verify(player)?;
    }
    Ok(run.report(ticks, &before))
}

#[derive(Default)]
struct Totals {
    server: Duration,
    client: Duration,
    visible: usize,
}

struct BenchRun {
    harness: Harness,
    bench_clients: Vec<BenchClient>,
    draws: Draws,
    totals: Totals,
}

impl BenchRun {
    fn step(&mut self) -> Result<(), BenchError> {
        self.move_players();
        let Self { harness, bench_clients, totals, .. } = self;
        let now = harness.start_step();
        timed(&mut totals.client, || {
            for guest in &mut harness.guests {
                guest.act(now);
            }
        });
        for client in bench_clients.iter_mut() {
            client.act(now, harness.server.world.tick);
        }
        harness.deliver_to_server();
        timed(&mut totals.server, || harness.server.tick(now));
        harness.take_from_server();
        for (index, client) in bench_clients.iter_mut().enumerate() {
            for packet in client.link.take_from_server() {
                client.receive(now, &packet).map_err(|why| BenchError::Player(index + 2, why.to_string()))?;
            }
        }
        timed(&mut totals.client, || {
            for guest in &mut harness.guests {
                guest.listen(now);
            }
        });

        let guest_seats = harness.guests.iter().filter_map(Guest::seat);
        let seats = guest_seats.chain(bench_clients.iter().filter_map(|client| client.link.seat()));
        totals.visible +=
            seats.filter_map(|seat| harness.server.frame(seat)).map(Frame::population).sum::<usize>();
        // Only one player is verified in each tick, so that checking does not dwarf what is measured.
        let tick = harness.server.world.tick;
        match (tick as usize).checked_rem(self.players()) {
            Some(player) if tick > WARM_UP_TICKS => self.verify(player),
            _ => Ok(()),
        }
    }

    fn players(&self) -> usize {
        self.harness.guests.len() + self.bench_clients.len()
    }

    /// Each of a player's actions changes about once a second.
    fn move_players(&mut self) {
        let world = &self.harness.server.world;
        let draws = &mut self.draws;
        let mut change = |value: &mut ActionValue, kind: ActionKind| {
            if draws.unit() * f64::from(world.tick_rate()) < 1.0 {
                let radius = if kind == ActionKind::Pointer { 200.0 } else { 1.0 };
                *value = match *value {
                    ActionValue::Vector(_) => {
                        ActionValue::Vector(radius * Vec2::from_angle(draws.unit() as f32 * TAU))
                    }
                    ActionValue::Button { down, presses } => {
                        ActionValue::Button { down: !down, presses: presses.wrapping_add((!down).into()) }
                    }
                };
            }
        };
        let kinds = || world.schema().actions().iter().map(|&(kind, _)| kind);
        for guest in &mut self.harness.guests {
            let values = sample(&guest.controls).into_iter().zip(kinds()).map(|(mut value, kind)| {
                change(&mut value, kind);
                match (value, kind) {
                    (ActionValue::Vector(point), ActionKind::Pointer) => ActionState::Pointer(point),
                    (ActionValue::Vector(axes), _) => ActionState::Axes(axes),
                    (ActionValue::Button { down, presses }, _) => ActionState::Button { down, presses },
                }
            });
            guest.controls = values.collect();
        }
        for bench_client in &mut self.bench_clients {
            for (value, kind) in bench_client.sample.iter_mut().zip(kinds()) {
                change(value, kind);
            }
        }
    }

    /// `player` counts from 0.
    fn verify(&mut self, player: usize) -> Result<(), BenchError> {
        let server = &self.harness.server;
        let difference = match player.checked_sub(1).map(|at| &mut self.bench_clients[at]) {
            None => self.harness.difference(player),
            Some(bench_client) => {
                match (bench_client.link.seat().and_then(|seat| server.frame(seat)), bench_client.catch_up())
                {
                    (Some(frame), Ok(world)) => difference_without_rules(&server.world, frame, world),
                    (None, _) => Some("it is not in the game".into()),
                    (_, Err(why)) => Some(why.to_string()),
                }
            }
        };
        match difference {
            Some(why) => {
                Err(BenchError::Player(player + 1, format!("its world differs from its frame: {why}")))
            }
            None => Ok(()),
        }
    }

    fn all_rules(&mut self) -> impl Iterator<Item = (&'static str, &mut Rules)> {
        let client = self.harness.guests.first_mut().map(|guest| ("client", &mut guest.client.rules));
        [("server", &mut self.harness.server.rules)].into_iter().chain(client)
    }

    fn rule_stats(&mut self) -> Vec<(&'static str, RuleStats)> {
        self.all_rules().flat_map(|(side, rules)| rules.stats().map(move |stats| (side, stats))).collect()
    }

    /// Returns the rules' counts so far.
    fn start_measuring(&mut self) -> Vec<(&'static str, RuleStats)> {
        self.totals = Totals::default();
        for bench_client in &mut self.bench_clients {
            bench_client.bytes_received = 0;
        }
        for guest in &mut self.harness.guests {
            guest.bytes_received = 0;
        }
        self.harness.server.stopwatch = Some(cpu::quick);
        for (_, rules) in self.all_rules() {
            rules.stopwatch = Some(cpu::quick);
        }
        self.rule_stats()
    }

    fn report(&mut self, ticks: u64, before: &[(&str, RuleStats)]) -> BenchReport {
        for (_, rules) in self.all_rules() {
            rules.log_failure_counts();
        }
        let per_tick = |amount: f64| amount / ticks.max(1) as f64;
        let ms_per_tick = |time: Duration| per_tick(time.as_secs_f64() * 1e3);
        let rules = self.rule_stats().into_iter().zip(before).filter_map(|((runs_on, now), (_, before))| {
            let calls = Some((now.calls - before.calls) as f64).filter(|&calls| calls > 0.0)?;
            Some(RuleReport {
                name: now.name,
                runs_on,
                place: now.place,
                cpu_ms_per_tick: ms_per_tick(now.time),
                calls_per_tick: per_tick(calls),
                ns_per_call: now.time.as_nanos() as f64 / calls,
                lowered: now.why_not_lowered.is_none(),
                lowered_share: (now.lowered_calls - before.lowered_calls) as f64 / calls,
                compiled_share: (now.compiled_calls - before.compiled_calls) as f64 / calls,
                why_not_lowered: now.why_not_lowered,
                failures: now.failures - before.failures,
            })
        });
        let Harness { server, guests, .. } = &self.harness;
        let totals = &self.totals;
        let per_player = |amount: f64| per_tick(amount) / self.players().max(1) as f64;
        let LayerTimes { decode, validate, simulate, frame, encode } = server.times;
        let [decode, validate, simulate, frame, encode] =
            [decode, validate, simulate, frame, encode].map(ms_per_tick);
        let bytes = guests
            .iter()
            .map(|guest| guest.bytes_received)
            .chain(self.bench_clients.iter().map(|client| client.bytes_received));
        BenchReport {
            players: self.players(),
            ticks,
            entities: server.world.population(),
            server_cpu_ms_per_tick: ms_per_tick(totals.server),
            bytes_per_player_per_tick: per_player(bytes.sum::<u64>() as f64),
            visible_per_player: per_player(totals.visible as f64),
            client_cpu_ms_per_frame: ms_per_tick(totals.client),
            server_layers_ms_per_tick: LayerReport { decode, validate, simulate, frame, encode },
            rules: rules.collect(),
            world_hash: format!("{:016x}", server.world.hash()),
        }
    }
}

fn sample(controls: &[ActionState]) -> Vec<ActionValue> {
    let values = controls.iter().map(|control| match *control {
        ActionState::Axes(vector) | ActionState::Pointer(vector) => ActionValue::Vector(vector),
        ActionState::Button { down, presses } => ActionValue::Button { down, presses },
    });
    values.collect()
}

fn timed(total: &mut Duration, work: impl FnOnce()) {
    let start = cpu::exact();
    work();
    *total += cpu::exact() - start;
}
