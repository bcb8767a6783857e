//! `gaggle run`.

use std::path::PathBuf;
use std::time::Duration;

use gaggle::host::{LocalGame, Pacing, StartError};
use gaggle::player::{MOST_SEATS, Options, play_headless, play_in_window};

use super::Failure;
use super::game::GameArguments;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    /// Local players, each with a view of their own
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=MOST_SEATS as i64))]
    players: u8,
    /// Open no window, and render offscreen; with --frames, a tick a frame and as fast as can be
    #[arg(long)]
    headless: bool,
    /// Stop after this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Save the last frame as a PNG
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    if arguments.headless && arguments.screenshot.is_some() && arguments.frames.is_none() {
        return Err(Failure::Usage(
            "with --headless, --screenshot needs --frames to say which frame is the last".into(),
        ));
    }
    let game = arguments.game.load(None)?;
    let settings = &game.project.settings;
    tracing::info!("Gaggle {} plays {}", env!("CARGO_PKG_VERSION"), settings.title);
    let options = Options {
        title: settings.title.clone(),
        size: settings.window_size,
        actions: settings.actions.clone(),
        seats: arguments.players.into(),
        frames: arguments.frames,
        screenshot: arguments.screenshot.clone(),
    };
    let tick = Duration::from_secs(1) / settings.tick_rate;
    let pacing =
        if arguments.headless && arguments.frames.is_some() { Pacing::InStep } else { Pacing::RealTime };
    let mut local = LocalGame::start(game, options.seats, pacing).map_err(|error| match error {
        StartError::Game(diagnostics) => diagnostics.into(),
        error => Failure::fault(error),
    })?;
    let played = if arguments.headless {
        play_headless(&options, tick, &mut local)
    } else {
        play_in_window(&options, &mut local)
    };
    played.map_err(Failure::fault)
}
