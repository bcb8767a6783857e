//! `gaggle host`.

use std::net::Ipv4Addr;

use gaggle::host::Session;
use gaggle::transport::local_network_address;

use super::process::say;
use super::screen::{Screen, ScreenArguments};
use super::{Failure, serve};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    serve: serve::Arguments,
    /// Your name in the game
    #[arg(long, default_value = "Host")]
    name: String,
    #[command(flatten)]
    screen: ScreenArguments,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.screen.check()?;
    let game = arguments.serve.game.load(None)?;
    let venue = arguments.serve.listen(&game, || {
        local_network_address().unwrap_or_else(|| {
            tracing::warn!("this machine is on no network, so only it can join");
            Ipv4Addr::LOCALHOST.into()
        })
    })?;
    let (link, screen) = (venue.link.clone(), Screen::new(&arguments.screen, &game, 1));
    let session =
        Session::host(game, &arguments.name, venue, super::run::for_an_author(arguments.serve.tools()))?;
    say(link);
    screen.play(session)
}
