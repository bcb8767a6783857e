//! `gaggle serve` as a program of its own, which needs no graphics libraries. Beside a packed game, it is that game's server.

#[path = "../cli/failure.rs"]
mod failure;
#[path = "../cli/game.rs"]
#[expect(dead_code, reason = "the other commands use the rest")]
mod game;
#[path = "../cli/hosting.rs"]
mod hosting;
#[path = "../cli/process.rs"]
mod process;
#[path = "../cli/relay.rs"]
mod relay;
#[path = "../cli/relay_argument.rs"]
mod relay_argument;
#[path = "../cli/serve.rs"]
mod serve;
#[path = "../cli/signals.rs"]
#[expect(dead_code, reason = "the commands that play use the rest")]
mod signals;
#[path = "../cli/storage.rs"]
#[expect(dead_code, reason = "`run` and `host` use the rest")]
mod storage;

use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use failure::Failure;
use gaggle::host::{Package, PackageContents};

/// A dedicated server for a Gaggle game
#[derive(Parser)]
#[command(
    name = "gaggle-server",
    version,
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Arguments,
    /// Log debug messages too
    #[arg(long, global = true)]
    debug_log: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run a relay instead, as `gaggle relay` does
    Relay(relay::Arguments),
}

/// The dedicated server of this game. It prints the link that players join with
#[derive(Parser)]
#[command(name = "Gaggle", version)]
struct Exported {
    #[command(flatten)]
    serving: serve::ServingArguments,
    #[command(flatten)]
    saves: storage::SavesArgument,
    #[command(flatten)]
    world: game::WorldArguments,
    /// Log debug messages too
    #[arg(long)]
    debug_log: bool,
}

fn main() -> ExitCode {
    process::abort_on_bugs(|| false);
    signals::survive_file_size_limit();
    let outcome = match Package::beside_this_program() {
        Some(package) => serve_exported(&package),
        None => {
            let Arguments { command, serve, debug_log } = Arguments::parse();
            process::log_to_stderr(debug_log, true);
            match command {
                Some(Command::Relay(arguments)) => relay::run(&arguments),
                None => serve::run(&serve, None),
            }
        }
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn serve_exported(file: &Path) -> Result<(), Failure> {
    let Exported { serving, saves, world, debug_log } = Exported::parse();
    process::log_to_stderr(debug_log, true);
    let Package { contents: PackageContents::Game(mut game), relay, .. } = Package::open(file)? else {
        return Err(Failure::fault(format_args!(
            "{} holds only a link, and no game to serve",
            file.display()
        )));
    };
    game.project.settings.relay = relay;
    // There is nothing to reload, but left uncaught the signal would end the server unsaved.
    signals::reload_on_signal();
    serve::serve(world.apply(*game, None)?, &serving, |game, lease| saves.tools(game, file, lease))
}
