//! What this program is beside a packed game: that game, with none of the engine's commands or tools.

mod launcher;
mod ways;

use std::path::Path;

use clap::{CommandFactory, FromArgMatches, Parser};
use gaggle::host::{Contents, Home, Pacing, Package, Session};
use launcher::{show_trouble, start};

use super::Failure;
use super::game::WorldArguments;
use super::hosting::HostingArguments;
use super::join::JoiningArguments;
use super::keeping::SavesArgument;
use super::process::log_to_stderr;
use super::screen::{Screen, ScreenArguments};

#[derive(Parser)]
#[command(name = "Gaggle", version)]
struct Arguments {
    /// Without it, a start screen asks
    way: Option<Way>,
    /// The link to join
    // Parsed later, since the parser's errors would repeat it, secret and all.
    link: Option<String>,
    /// Your name among other players; on a server, the same name comes back as the same player
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    screen: ScreenArguments,
    /// Log one-off happenings too
    #[arg(long)]
    debug_log: bool,
    #[command(flatten, next_help_heading = "Joining")]
    joining: JoiningArguments,
    #[command(flatten, next_help_heading = OWN_WORLD)]
    saves: SavesArgument,
    #[command(flatten)]
    world: WorldArguments,
    #[command(flatten, next_help_heading = HOSTING)]
    hosting: HostingArguments,
}

const OWN_WORLD: &str = "Playing alone or hosting";
const HOSTING: &str = "Hosting";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Way {
    /// Play alone, opening no socket
    #[value(alias = "run")]
    Play,
    /// Play, let others in, and print their link
    Host,
    /// Play on someone else's server
    Join,
}

/// An export, as it was asked to run.
struct Desktop<'a> {
    file: &'a Path,
    package: Package,
    arguments: Arguments,
}

pub fn run(file: &Path) -> Result<(), Failure> {
    let package = Package::open(file);
    let arguments = parse(package.as_ref().ok());
    log_to_stderr(arguments.debug_log, true);
    arguments.screen.check()?;
    let mut package = match package {
        Ok(package) => package,
        Err(error) if arguments.way.is_none() => return Err(show_trouble(error.into(), &arguments.screen)),
        Err(error) => return Err(error.into()),
    };
    if let Contents::Game(game) = package.contents {
        package.contents = Contents::Game(arguments.world.apply(*game, None)?.into());
    }
    let desktop = Desktop { file, package, arguments };
    let Arguments { way, link, name, screen, joining, .. } = &desktop.arguments;
    let usage = |advice: &str| Err(Failure::Usage(advice.into()));
    match (way, link.as_deref(), desktop.own_server()) {
        (Some(Way::Play | Way::Host), Some(_), _) => usage("only `join` takes a link"),
        (_, Some(_), Some(_)) => usage("this game joins its own server, so it takes no link"),
        (Some(Way::Join), None, None) => usage("`join` needs the link that the host has"),
        (Some(Way::Join), Some(link), None) | (Some(Way::Join), None, Some(link)) => {
            let home = Home::of_user()?;
            let remote = joining.fetch(link, &home)?;
            Screen::new(screen, &remote.game, 1).play(Session::join(&remote, name.as_deref(), &home)?)
        }
        (Some(Way::Play), ..) => {
            let pacing = if screen.is_unwatched() { Pacing::InStep } else { Pacing::RealTime };
            Screen::new(screen, desktop.game()?, 1).play(desktop.alone(pacing)?)
        }
        (Some(Way::Host), ..) => {
            let invitation = desktop.invite()?;
            let link = invitation.link();
            let session = desktop.host(invitation, name.as_deref())?;
            Screen::new(screen, desktop.game()?, 1).play_with_link(session, Some(link))
        }
        (None, ..) if screen.is_headless() && !screen.is_unwatched() => usage(
            "with --headless no one can answer the start screen; name a way to play, as --help lists them",
        ),
        (None, ..) => start(&desktop),
    }
}

/// The help tells only of what this export can do.
fn parse(package: Option<&Package>) -> Arguments {
    let mut command = Arguments::command().about(package.map(|it| it.title.clone()).unwrap_or_default());
    if package.is_some_and(|it| matches!(it.contents, Contents::Link(_))) {
        command = command.mut_args(|it| match it.get_id().as_str() {
            "way" => it.value_name("join").hide_possible_values(true),
            "link" => it.hide(true),
            _ if matches!(it.get_help_heading(), Some(OWN_WORLD | HOSTING)) => it.hide(true),
            _ => it,
        });
    }
    Arguments::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
}
