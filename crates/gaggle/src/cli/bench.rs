//! `gaggle bench`.

use gaggle::harness::{BenchError, BenchReport, LayerReport, bench};

use super::failure::Failure;
use super::game::{FIXED_SEED, GameArguments};
use super::process::print_line;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    /// Simulated players
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(..=10_000))]
    players: u16,
    /// Ticks to measure, after a warm-up
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..))]
    ticks: u64,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let game = arguments.game.load(Some(FIXED_SEED))?;
    let report = bench(&game, arguments.players.into(), arguments.ticks).map_err(|error| match error {
        BenchError::Game(diagnostics) => diagnostics.into(),
        error => Failure::fault(error),
    })?;
    if arguments.json {
        print_line(serde_json::to_string(&report).expect("a report is plain data"));
    } else {
        print_table(&report);
    }
    Ok(())
}

fn print_table(report: &BenchReport) {
    print_line(format_args!(
        "{} players, {} entities, {} ticks\n",
        report.players, report.entities, report.ticks
    ));
    print_line(format_args!("server      {:9.3} ms of CPU a tick", report.server_cpu_ms_per_tick));
    let LayerReport { decode, validate, simulate, frame, encode } = report.server_layers_ms_per_tick;
    for (layer, ms) in [
        ("decode", decode),
        ("validate", validate),
        ("simulate", simulate),
        ("frame", frame),
        ("encode", encode),
    ] {
        print_line(format_args!("  {layer:<9} {ms:9.3}"));
    }
    print_line(format_args!("one client  {:9.3} ms of CPU a frame", report.client_cpu_ms_per_frame));
    let bytes = report.bytes_per_player_per_tick;
    let visible = report.visible_per_player;
    print_line(format_args!("one player  {bytes:9.1} bytes a tick, for {visible:.1} entities in view\n"));

    let width = report.rules.iter().map(|rule| rule.name.chars().count()).fold(4, usize::max);
    print_line(format_args!(
        "{:width$}  runs on  ms a tick  calls a tick  ns a call  compiled  lowered",
        "rule"
    ));
    for rule in &report.rules {
        let share = || format!("{:.0}% of calls", rule.lowered_share * 100.0);
        let lowered = rule.why_not_lowered.as_ref().map_or_else(share, |why| format!("no: {why}"));
        print_line(format_args!(
            "{:width$}  {:7}  {:9.3}  {:12.1}  {:9.1}  {:7.0}%  {lowered}",
            rule.name,
            rule.runs_on,
            rule.cpu_ms_per_tick,
            rule.calls_per_tick,
            rule.ns_per_call,
            rule.compiled_share * 100.0
        ));
    }
}
