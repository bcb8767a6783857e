//! With a packed game beside it, this program runs as that game, with none of the engine's commands or tools.

mod arguments;
mod exported_game;
mod launcher;

use std::path::Path;

use arguments::{Arguments, PlayMode, parse};
use exported_game::ExportedGame;
use gaggle::host::{Home, Pacing, Package, PackageContents, Session, StartError};
use launcher::{show_failure, start};

use super::failure::Failure;
use super::host::rejoin;
use super::hosting::listen_failure;
use super::process::log_to_stderr;
use super::screen::Screen;

pub fn run(file: &Path) -> Result<(), Failure> {
    let package = Package::open(file);
    let arguments = parse(package.as_ref().ok());
    log_to_stderr(arguments.debug_log, true);
    arguments.screen.check()?;
    let mut package = match package {
        Ok(package) => package,
        Err(error) if arguments.mode.is_none() => return Err(show_failure(error.into(), &arguments.screen)),
        Err(error) => return Err(error.into()),
    };
    if let PackageContents::Game(game) = package.contents {
        package.contents = PackageContents::Game(arguments.world.apply(*game, None)?.into());
    }
    let export = ExportedGame { file, package, arguments };
    let Arguments { mode, link, name, screen, joining, .. } = &export.arguments;
    let usage = |advice: &str| Err(Failure::Usage(advice.into()));
    let without_start_screen = if export.own_server().is_some() { PlayMode::Join } else { PlayMode::Play };
    let mode = mode.or(Some(without_start_screen).filter(|_| !export.package.start_screen));
    match (mode, link.as_deref(), export.own_server()) {
        (Some(PlayMode::Play | PlayMode::Host), Some(_), _) => usage("only `join` takes a link"),
        (_, Some(_), Some(_)) => usage("this game joins its own server, so it takes no link"),
        (Some(PlayMode::Join), None, None) => usage("`join` needs the link or the code that the host has"),
        (Some(PlayMode::Join), Some(link), None) | (Some(PlayMode::Join), None, Some(link)) => {
            let home = Home::of_user()?;
            let remote = joining.fetch(link, export.relay().as_deref(), &home)?;
            Screen::new(screen, &remote.game, 1).play(Session::join(&remote, name.as_deref(), &home)?)
        }
        (Some(PlayMode::Play), ..) => {
            let pacing = if screen.is_unwatched() { Pacing::InStep } else { Pacing::RealTime };
            Screen::new(screen, export.game()?, 1).play(export.alone(pacing)?)
        }
        (Some(PlayMode::Host), ..) => {
            let pending = match export.opener(false)?() {
                Err(StartError::TakenOver(invitation)) => {
                    return rejoin(*invitation, name.as_deref().unwrap_or("Host"), screen);
                }
                opened => opened.map_err(listen_failure)?,
            };
            let lines = pending.listen_server.lines();
            let session = export.host(pending, name.as_deref())?;
            Screen::new(screen, export.game()?, 1).play_with_link(session, &lines)
        }
        (None, ..) if screen.is_headless() && !screen.is_unwatched() => usage(
            "with --headless no one can answer the start screen; name a way to play, as --help lists them",
        ),
        (None, ..) => start(&export),
    }
}
