//! `gaggle serve` as a program of its own, which needs no graphics libraries.

#[path = "../cli/failure.rs"]
mod failure;
#[path = "../cli/game.rs"]
#[expect(dead_code, reason = "the other commands use the rest")]
mod game;
#[path = "../cli/hosting.rs"]
mod hosting;
#[path = "../cli/keeping.rs"]
mod keeping;
#[path = "../cli/process.rs"]
mod process;
#[path = "../cli/serve.rs"]
mod serve;

use std::process::ExitCode;

use clap::Parser;
use failure::Failure;

/// A dedicated server for a Gaggle game
#[derive(Parser)]
#[command(name = "gaggle-server", version)]
struct Arguments {
    #[command(flatten)]
    serve: serve::Arguments,
    /// Log one-off happenings too
    #[arg(long)]
    debug_log: bool,
}

fn main() -> ExitCode {
    let Arguments { serve, debug_log } = Arguments::parse();
    process::abort_on_bugs();
    process::log_to_stderr(debug_log, true);
    serve::run(&serve).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
