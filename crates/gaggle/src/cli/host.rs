//! `gaggle host`.

use std::net::{IpAddr, Ipv4Addr};

use gaggle::host::{GameLink, Home, RemoteGame, Saves, Session, StartError};
use gaggle::peer::Invitation;
use gaggle::transport::local_network_address;

use super::failure::Failure;
use super::game::GameArguments;
use super::hosting::{HostingArguments, listen, listen_failure};
use super::relay_argument::RelayArgument;
use super::screen::{Screen, ScreenArguments};
use super::storage::{CopySaves, StorageArguments};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    hosting: HostingArguments,
    #[command(flatten)]
    relay: RelayArgument,
    #[command(flatten)]
    storage: StorageArguments,
    /// Your name in the game
    #[arg(long, default_value = "Host")]
    name: String,
    #[command(flatten)]
    screen: ScreenArguments,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.screen.check()?;
    let game = arguments.game.load(None)?;
    let hosting =
        arguments.hosting.hosting(arguments.relay.or(game.project.settings.relay.as_deref()), own_address)?;
    // Guests expect their progress to last, so only a run that ends by itself is taken for an experiment.
    let tools = if arguments.screen.has_last_frame() {
        arguments.storage.tools_or_copy(&game, &arguments.game.dir, CopySaves::ForOption("--frames"))?
    } else {
        arguments.storage.tools(&game, &arguments.game.dir, Saves::LEASE)?
    };
    let listen_server = match listen(&game, hosting.clone(), &tools) {
        Err(StartError::TakenOver(invitation)) => {
            drop(tools);
            return rejoin(*invitation, &arguments.name, &arguments.screen);
        }
        opened => opened.map_err(listen_failure)?,
    };
    let lines = listen_server.lines();
    let screen = Screen::new(&arguments.screen, &game, 1);
    let session = Session::host(game, &arguments.name, listen_server, super::run::with_dev_tools(tools))?;
    screen.play_with_link(session.with_hosting(hosting, None), &lines)
}

/// Joins the game that was last hosted here, which a guest has taken over.
pub fn rejoin(invitation: Invitation, name: &str, screen: &ScreenArguments) -> Result<(), Failure> {
    tracing::info!(
        "another player has taken over the game that was last hosted here, so you join it as a guest; \
         to start a new game, quit and host again"
    );
    let lines = [invitation.to_string(), invitation.code.to_string()];
    let home = Home::of_user()?;
    let remote = RemoteGame::fetch(GameLink::Relay(invitation), None, &home)?;
    Screen::new(screen, &remote.game, 1).play_with_link(Session::join(&remote, Some(name), &home)?, &lines)
}

/// Where friends on the local network reach this machine.
pub fn own_address() -> IpAddr {
    local_network_address().unwrap_or_else(|| {
        tracing::warn!("this machine is on no network, so only it can join");
        Ipv4Addr::LOCALHOST.into()
    })
}
