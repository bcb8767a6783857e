//! Parses the arguments, runs a command, and turns its outcome into an exit status.

mod bench;
mod bots;
mod check;
mod checker;
mod completion_files;
mod completions;
mod desktop;
mod edit;
mod export;
mod failure;
mod game;
mod game_files;
mod host;
mod hosting;
mod join;
mod new;
mod process;
mod relay;
mod relay_argument;
mod render;
mod render_sound;
mod replay;
mod run;
mod saves;
mod screen;
mod serve;
mod signals;
mod storage;
mod test;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use gaggle::editor::Log;
use gaggle::host::Package;

use self::failure::Failure;

/// A 2D game engine in which every game is multiplayer from its first line
#[derive(Parser)]
#[command(name = "gaggle", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Log debug messages too, as `run` always does
    #[arg(long, global = true)]
    debug_log: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Create a playable game from a template
    New(new::Arguments),
    /// Play a game alone, opening no socket unless its menu hosts or joins
    Run(run::Arguments),
    /// Open the editor
    Edit(edit::Arguments),
    /// Play a game, and let others in
    Host(host::Arguments),
    /// Run a dedicated server
    Serve(serve::Arguments),
    /// Join a game by its link or code, fetching it from its host
    Join(join::Arguments),
    /// Run a relay, at which players anywhere host and join games by code
    Relay(relay::Arguments),
    /// Load-test a server with simulated players, over real sockets
    Bots(bots::Arguments),
    /// Find a game's mistakes without running it
    Check(check::Arguments),
    /// Run a game's tests
    Test(test::Arguments),
    /// Measure CPU time per layer and per rule, with simulated players
    Bench(bench::Arguments),
    /// Draw a map or an image to a PNG, or play a sound to a WAV
    Render(render::Arguments),
    /// Play a recording, or verify that it replays exactly
    Replay(replay::Arguments),
    /// List, export, import or reset a game's saves
    Saves(saves::Arguments),
    /// Make a folder that runs without Gaggle installed
    Export(export::Arguments),
    /// Print a script that completes these commands in a shell
    Completions(completions::Arguments),
}

pub fn main() -> ExitCode {
    process::abort_on_bugs(gaggle::check::is_analysing);
    signals::survive_file_size_limit();
    if let Some(package) = Package::beside_this_program() {
        return desktop::run(&package).map_or_else(Failure::report, |()| ExitCode::SUCCESS);
    }
    let Arguments { command, debug_log } = Arguments::parse();
    let with_debug = debug_log || matches!(command, Command::Run(_));
    // The editor shows the log in a panel, because a text editor may be using its terminal.
    let panel = Log::default();
    match command {
        Command::Edit(_) => process::log_to(panel.clone(), true, true),
        _ => process::log_to_stderr(
            with_debug,
            debug_log || !matches!(command, Command::Bench(_) | Command::Test(_)),
        ),
    }
    let outcome = match command {
        Command::New(arguments) => new::run(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Edit(arguments) => edit::run(arguments, panel),
        Command::Host(arguments) => host::run(&arguments),
        Command::Serve(arguments) => serve::run(&arguments, Some(gaggle::check::shaders)),
        Command::Join(arguments) => join::run(&arguments),
        Command::Relay(arguments) => relay::run(&arguments),
        Command::Bots(arguments) => bots::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Test(arguments) => test::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::Replay(arguments) => replay::run(&arguments),
        Command::Saves(arguments) => saves::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments, Arguments::command()),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
