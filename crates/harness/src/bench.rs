//! `gaggle bench`: CPU time per layer and per rule, with simulated players.

use std::time::Duration;

use gaggle_present::{ActionState, Bindings};
use gaggle_project::Diagnostics;
use gaggle_runtime::Game;
use gaggle_server::LayerTimes;
use gaggle_world::{Draws, RuleStats, Rules};
use glam::Vec2;
use serde::Serialize;

use crate::{Harness, cpu};

/// Unmeasured ticks after everyone has joined.
const WARM_UP: u64 = 30;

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
    /// Of the server's world at the end, in hexadecimal.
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
    /// The part of the calls that did without the VM, from 0 to 1.
    pub lowered_share: f64,
    pub why_not_lowered: Option<String>,
    pub failures: u64,
}

/// The first player runs the game's scripts and draws. The others decode, merge and acknowledge.
pub fn bench(game: &Game, players: usize, ticks: u64) -> Result<BenchReport, BenchError> {
    let mut server = game.server()?;
    (server.settings.snapshot_rate, server.settings.bytes_per_second) = (u32::MAX, usize::MAX);
    (server.settings.max_players, server.sheds_load) = (players, false);
    let mut harness = Harness::new(server, 0);
    for player in 0..players {
        let name = format!("Player {}", player + 1);
        harness.add(if player == 0 { game.client(&*name)? } else { game.bot(&*name) });
        harness.guests[player].draws = player == 0;
    }
    (0..players).try_for_each(|player| {
        harness.step_until_playing(player).map_err(|why| BenchError::Player(player + 1, why))
    })?;

    let mut run =
        Run { game, harness, draws: Draws::new(game.key.derive("bench"), 0, 0), totals: Totals::default() };
    (0..WARM_UP).try_for_each(|_| run.step())?;
    let before = run.start_measuring();
    (0..ticks).try_for_each(|_| run.step())?;
    (0..players).try_for_each(|player| run.verify(player))?;
    Ok(run.report(ticks, &before))
}

#[derive(Default)]
struct Totals {
    server: Duration,
    client: Duration,
    visible: usize,
}

struct Run<'a> {
    game: &'a Game,
    harness: Harness,
    draws: Draws,
    totals: Totals,
}

impl Run<'_> {
    fn step(&mut self) -> Result<(), BenchError> {
        self.move_players();
        let (harness, totals) = (&mut self.harness, &mut self.totals);
        let now = harness.next_moment();
        let measured = harness.guests.len().min(1);
        harness.guests[measured..].iter_mut().for_each(|guest| guest.act(now));
        timed(&mut totals.client, || harness.guests[..measured].iter_mut().for_each(|guest| guest.act(now)));
        harness.deliver_to_server();
        timed(&mut totals.server, || harness.server.tick(now));
        harness.take_from_server();
        timed(&mut totals.client, || {
            harness.guests[..measured].iter_mut().for_each(|guest| guest.listen(now))
        });
        harness.guests[measured..].iter_mut().for_each(|guest| guest.listen(now));

        let frames = harness.guests.iter().filter_map(|guest| harness.server.frame(guest.seat));
        // The resources are in every frame, but are no entity.
        totals.visible += frames.map(|frame| frame.visible().len() - 1).sum::<usize>();
        // Each player in turn, so that checking does not dwarf what is measured.
        let turn = (harness.server.world.tick as usize).checked_rem(harness.guests.len());
        turn.map_or(Ok(()), |player| self.verify(player))
    }

    /// Each of a player's actions changes about once a second.
    fn move_players(&mut self) {
        let settings = &self.game.project.settings;
        for guest in &mut self.harness.guests {
            if guest.controls.is_empty() {
                guest.controls =
                    settings.actions.iter().map(|action| Bindings::at_rest(&action.bindings)).collect();
            }
            for control in &mut guest.controls {
                if self.draws.unit() * f64::from(settings.tick_rate) >= 1.0 {
                    continue;
                }
                let direction = Vec2::from_angle(self.draws.unit() as f32 * std::f32::consts::TAU);
                *control = match *control {
                    ActionState::Axes(_) => ActionState::Axes(direction),
                    ActionState::Pointer(_) => {
                        ActionState::Pointer(guest.client.view().camera.position + 200.0 * direction)
                    }
                    ActionState::Button { down, presses } => {
                        ActionState::Button { down: !down, presses: presses.wrapping_add((!down).into()) }
                    }
                };
            }
        }
    }

    fn verify(&self, player: usize) -> Result<(), BenchError> {
        let differs =
            |why| Err(BenchError::Player(player + 1, format!("its world differs from its frame: {why}")));
        self.harness.difference(player).map_or(Ok(()), differs)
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
        self.harness.guests.iter_mut().for_each(|guest| guest.bytes_received = 0);
        self.harness.server.stopwatch = Some(cpu::quick);
        self.all_rules().for_each(|(_, rules)| rules.stopwatch = Some(cpu::quick));
        self.rule_stats()
    }

    fn report(&mut self, ticks: u64, before: &[(&str, RuleStats)]) -> BenchReport {
        self.all_rules().for_each(|(_, rules)| rules.log_failure_counts());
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
                why_not_lowered: now.why_not_lowered,
                failures: now.failures - before.failures,
            })
        });
        let (Harness { server, guests, .. }, totals) = (&self.harness, &self.totals);
        let per_player = |amount: f64| per_tick(amount) / guests.len().max(1) as f64;
        let LayerTimes { decode, validate, simulate, frame, encode } = server.times;
        let [decode, validate, simulate, frame, encode] =
            [decode, validate, simulate, frame, encode].map(ms_per_tick);
        BenchReport {
            players: guests.len(),
            ticks,
            entities: server.world.population(),
            server_cpu_ms_per_tick: ms_per_tick(totals.server),
            bytes_per_player_per_tick: per_player(
                guests.iter().map(|guest| guest.bytes_received as f64).sum(),
            ),
            visible_per_player: per_player(totals.visible as f64),
            client_cpu_ms_per_frame: ms_per_tick(totals.client),
            server_layers_ms_per_tick: LayerReport { decode, validate, simulate, frame, encode },
            rules: rules.collect(),
            world_hash: format!("{:016x}", server.world.hash()),
        }
    }
}

fn timed(total: &mut Duration, work: impl FnOnce()) {
    let start = cpu::exact();
    work();
    *total += cpu::exact() - start;
}
