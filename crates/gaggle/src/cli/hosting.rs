//! The arguments that `host` and `serve` share.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use gaggle::Game;
use gaggle::host::{Home, Hosting, ListenServer, RelayOptions, StartError, TokenKeys, Tools};
use gaggle::transport::{ListenError, Url};

use super::failure::Failure;
use super::process::allow_many_sockets;

const TOKEN_SECRET: &str = "GAGGLE_TOKEN_SECRET";

#[derive(clap::Args)]
pub struct HostingArguments {
    /// Where to listen; port 0 picks one [default: port 7460, on loopback or, for `host`, the local network]
    #[arg(long, value_name = "ADDRESS:PORT")]
    pub bind: Option<SocketAddr>,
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
    /// The most players in one room, in place of the game's own limit
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    max_players: Option<u16>,
    /// The key that verifies players' tokens: a public key in PEM, or a JWK set. A shared secret goes in GAGGLE_TOKEN_SECRET
    #[arg(long, value_name = "FILE")]
    token_key: Option<PathBuf>,
    /// Ask the router to forward the port, by UPnP or NAT-PMP, and put its public address in the link
    #[arg(long, conflicts_with = "public_url")]
    forward: bool,
    /// List the game at its relay, under this title or else the game's own, for anyone to join
    #[arg(long, value_name = "TITLE", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    public: Option<String>,
    /// Send all play through the relay, so that players never learn each other's addresses
    #[arg(long, conflicts_with_all = ["bind", "forward"])]
    hide_addresses: bool,
}

impl HostingArguments {
    /// The settings of a server that has one room and is not part of a fleet.
    /// With a `relay` it opens a port only if an argument asks for one.
    pub fn hosting(
        &self,
        relay: Option<String>,
        default_address: impl FnOnce() -> IpAddr,
    ) -> Result<Hosting, Failure> {
        if relay.is_none() && (self.public.is_some() || self.hide_addresses) {
            return Err(Failure::Usage("--public and --hide-addresses need a relay; give --relay".into()));
        }
        let keeps_port =
            self.bind.is_some() || self.forward || self.public_url.is_some() || self.cert.is_some();
        let default_address = || match relay {
            _ if self.forward => Ipv4Addr::UNSPECIFIED.into(),
            Some(_) if !keeps_port => Ipv4Addr::LOCALHOST.into(),
            _ => default_address(),
        };
        let address = self.bind.unwrap_or_else(|| (default_address(), Hosting::DEFAULT_PORT).into());
        if self.cert.is_some() && self.public_url.as_ref().is_some_and(|url| url.scheme() == "http") {
            return Err(Failure::Usage("with --cert, --public-url must start with https://".into()));
        }
        let token_keys = match (&self.token_key, std::env::var(TOKEN_SECRET)) {
            (Some(path), _) => Some(TokenKeys::from_file(path).map_err(Failure::fault)?),
            (None, Ok(secret)) => Some(
                TokenKeys::from_secret(&secret)
                    .map_err(|why| Failure::Usage(format!("{TOKEN_SECRET}: {why}")))?,
            ),
            (None, Err(_)) => None,
        };
        Ok(Hosting {
            address,
            public_url: self.public_url.clone(),
            certificate: self.cert.clone().zip(self.key.clone()).map(Into::into),
            is_open: self.open,
            max_players: self.max_players.map(Into::into),
            max_rooms: 1,
            own_url: None,
            token_keys,
            forwards_port: self.forward,
            relay: relay.map(|url| RelayOptions {
                url,
                public_title: self.public.clone(),
                hides_addresses: self.hide_addresses,
                is_dedicated: false,
            }),
            keeps_port,
        })
    }
}

pub fn listen(game: &Game, hosting: Hosting, tools: &Tools) -> Result<ListenServer, StartError> {
    allow_many_sockets();
    let listen_server = ListenServer::open(game, hosting, &Home::of_user()?, tools.saves.as_deref())?;
    let version = env!("CARGO_PKG_VERSION");
    match listen_server.address() {
        Some(address) => tracing::info!("Gaggle {version} listens on {address}"),
        None => tracing::info!("Gaggle {version} hosts at the relay {}", listen_server.link.base()),
    }
    Ok(listen_server)
}

/// Adds the argument that would help.
pub fn listen_failure(error: StartError) -> Failure {
    match error {
        StartError::PublicUrl(_) | StartError::Accounts(_) => Failure::Usage(error.to_string()),
        StartError::Listen(ListenError::Bind { .. }) => {
            Failure::fault(format_args!("{error}; choose another with --bind"))
        }
        StartError::Relay(_) => {
            Failure::fault(format_args!("{error}, or host on your own network with --relay none"))
        }
        error => error.into(),
    }
}
