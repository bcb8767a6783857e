//! `gaggle run`.

use std::time::Duration;

use gaggle::devtools::Inspector;
use gaggle::host::{Home, Hosting, Pacing, Session, Tools};
use gaggle::player::MAX_SEATS;
use gaggle::protocol::LinkConditions;

use super::checker::findings_in_subprocess;
use super::failure::Failure;
use super::game::GameArguments;
use super::relay_argument::RelayArgument;
use super::screen::{Screen, ScreenArguments};
use super::storage::{CopySaves, StorageArguments};

/// With much more packet loss, joining would almost never finish.
const MAX_LOSS: f64 = 0.9;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    /// Local players, each with a view of their own
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=MAX_SEATS as i64))]
    players: u8,
    /// Delay every packet by this much, each way
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = clap::value_parser!(u16).range(..=2000))]
    latency_ms: u16,
    /// Lose this share of the packets, each way: 0.1 is one in ten
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = parse_loss)]
    loss: f64,
    #[command(flatten)]
    relay: RelayArgument,
    #[command(flatten)]
    storage: StorageArguments,
    #[command(flatten)]
    screen: ScreenArguments,
}

fn parse_loss(text: &str) -> Result<f64, String> {
    let share = text.parse().ok().filter(|share| (0.0..=MAX_LOSS).contains(share));
    share.ok_or_else(|| format!("must be a number from 0 to {MAX_LOSS}"))
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.screen.check()?;
    let game = arguments.game.load(None)?;
    let relay = arguments.relay.or(game.project.settings.relay.as_deref());
    let players = arguments.players.into();
    let screen = Screen::new(&arguments.screen, &game, players);
    let pacing = if arguments.screen.is_unwatched() { Pacing::InStep } else { Pacing::RealTime };
    let latency = Duration::from_millis(arguments.latency_ms.into());
    let conditions = LinkConditions { latency, loss: arguments.loss, ..LinkConditions::default() };
    let copy_saves = if arguments.game.sets_values() {
        CopySaves::ForOption("--set")
    } else if arguments.screen.has_last_frame() {
        CopySaves::ForOption("--frames")
    } else {
        CopySaves::IfInUse
    };
    let tools = arguments.storage.tools_or_copy(&game, &arguments.game.dir, copy_saves)?;
    let inspector = Inspector::default();
    let tools = Tools { probe: Some(inspector.probe()), ..with_dev_tools(tools) };
    if pacing == Pacing::RealTime {
        let session = Session::alone(game, players, pacing, conditions, tools)?;
        return screen.play(session.with_hosting(Hosting::of_player(relay), None).with_overlay(inspector));
    }
    // The run must be repeatable, so there is no hot reload, and the checker's findings are only logged.
    let project = game.project.clone();
    let folder = tools.folder.clone();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for finding in findings_in_subprocess(&folder, &project).iter() {
                tracing::warn!("`gaggle check` finds:\n{finding}");
            }
        });
        let tools = Tools { watches: false, check: None, ..tools };
        screen.play(Session::alone(game, players, pacing, conditions, tools)?.with_overlay(inspector))
    })
}

/// Adds the tools that `run` and `host` share: hot reload, checks, and recordings of errors.
pub fn with_dev_tools(tools: Tools) -> Tools {
    let error_recordings = Home::of_user().ok().map(|home| home.data.join("recordings"));
    Tools {
        watches: true,
        error_recordings,
        precheck: Some(gaggle::check::shaders),
        check: Some(findings_in_subprocess),
        ..tools
    }
}
