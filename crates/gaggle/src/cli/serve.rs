//! `gaggle serve`, and the arguments that `host` shares with it.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use gaggle::Game;
use gaggle::host::{Home, Hosting, RoomThread, StartError, Tools, Venue};
use gaggle::transport::{ListenError, Url};

use super::Failure;
use super::game::{GameArguments, RecordArguments};
use super::process::{allow_many_sockets, reload_on_signal, say, stop_on_signals};

const DEFAULT_PORT: u16 = 7460;
const SIGNAL_POLL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    pub game: GameArguments,
    /// Where to listen; port 0 picks one [default: port 7460, on loopback or, for `host`, the local network]
    #[arg(long, value_name = "ADDRESS:PORT")]
    bind: Option<SocketAddr>,
    /// Where players reach the server, through a proxy, a tunnel or a name
    #[arg(long, value_name = "URL")]
    public_url: Option<Url>,
    /// A certificate chain in PEM, in place of the server key that the link pins
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// Let anyone in: the link has no secret
    #[arg(long)]
    open: bool,
    /// In place of the game's own limit
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    max_players: Option<u16>,
    /// Reload the game whenever its files are saved, as `host` always does
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    record: RecordArguments,
}

impl Arguments {
    pub fn tools(&self) -> Tools {
        Tools {
            watches: self.watch,
            #[cfg(feature = "player")]
            vet: Some(gaggle::check::shaders),
            ..self.game.tools(&self.record)
        }
    }

    pub fn listen(&self, game: &Game, default_address: impl FnOnce() -> IpAddr) -> Result<Venue, Failure> {
        if self.cert.is_some() && self.public_url.as_ref().is_some_and(|url| url.scheme() == "http") {
            return Err(Failure::Usage("with --cert, --public-url must start with https://".into()));
        }
        allow_many_sockets();
        let hosting = Hosting {
            address: self.bind.unwrap_or_else(|| (default_address(), DEFAULT_PORT).into()),
            public_url: self.public_url.clone(),
            certificate: self.cert.clone().zip(self.key.clone()).map(Into::into),
            is_open: self.open,
            max_players: self.max_players.map(Into::into),
        };
        let venue = Venue::open(game, hosting, &Home::of_user()?).map_err(|error| match error {
            StartError::PublicUrl(_) => Failure::Usage(error.to_string()),
            StartError::Listen(ListenError::Bind { .. }) => {
                Failure::fault(format_args!("{error}; choose another with --bind"))
            }
            error => error.into(),
        })?;
        tracing::info!("Gaggle {} listens on {}", env!("CARGO_PKG_VERSION"), venue.address());
        Ok(venue)
    }
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let game = arguments.game.load(None)?;
    let venue = arguments.listen(&game, || Ipv4Addr::LOCALHOST.into())?;
    let (link, stops) = (venue.link.clone(), Arc::default());
    let _server =
        RoomThread::serve(game, venue, Tools { asked: Some(reload_on_signal()), ..arguments.tools() })?;
    stop_on_signals(&stops);
    say(link);
    while !stops.load(Ordering::Relaxed) {
        std::thread::sleep(SIGNAL_POLL);
    }
    Ok(())
}
