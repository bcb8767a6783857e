//! `gaggle relay`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use gaggle::host::player_resources;
use gaggle::peer::relay_base;
use gaggle::relay::{ExternalTurn, Relay, RelayConfig, RelayError, RelayLimits, UdpConfig};
use gaggle::transport::{Certificates, Url, local_network_address};

use super::failure::Failure;
use super::process::{allow_many_sockets, print_line};
use super::relay_argument::is_local_url;
use super::signals::{reload_on_signal, stop_on_signals, wait_for};

const TURN_SECRET: &str = "GAGGLE_TURN_SECRET";
const UNIT: &str = include_str!("relay.service");

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Where to listen, for HTTP over TCP and for STUN and TURN over UDP; port 0 picks one
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:7470")]
    bind: SocketAddr,
    /// Where players reach the relay, through a proxy or a name
    #[arg(long, value_name = "URL")]
    public_url: Option<Url>,
    /// A certificate chain in PEM, to serve HTTPS without a proxy
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// Print a systemd unit for the relay, and exit
    #[arg(long)]
    print_unit: bool,
    #[command(flatten, next_help_heading = "STUN and TURN")]
    udp: UdpArguments,
    #[command(flatten, next_help_heading = "Limits")]
    limits: LimitArguments,
}

#[derive(clap::Args)]
struct UdpArguments {
    /// Where STUN and TURN listen, if not at --bind
    #[arg(long, value_name = "ADDRESS:PORT")]
    udp_bind: Option<SocketAddr>,
    /// The address at which players reach STUN and TURN [default: that of --public-url, or else of this machine]
    #[arg(long, value_name = "ADDRESS")]
    public_ip: Option<IpAddr>,
    /// The UDP ports that TURN hands out [default: any free ones]
    #[arg(long, value_name = "FIRST-LAST", value_parser = parse_ports)]
    turn_ports: Option<RangeInclusive<u16>>,
    /// Offer this TURN server instead of the relay's own; can be repeated. Its shared secret goes in GAGGLE_TURN_SECRET
    #[arg(long, value_name = "URL", value_parser = parse_turn_url)]
    turn: Vec<String>,
}

#[derive(clap::Args)]
struct LimitArguments {
    /// The most games at once
    #[arg(long, value_name = "N", default_value_t = RelayLimits::default().games)]
    max_games: usize,
    /// The most games that are hosted at one address
    #[arg(long, value_name = "N", default_value_t = RelayLimits::default().games_per_address)]
    max_games_per_address: usize,
    /// The memory for games' files; one file may take half of it
    #[arg(long, value_name = "N", default_value_t = (RelayLimits::default().cache_bytes >> 20) as u16)]
    cache_mib: u16,
    /// The most that is relayed for one game in a second
    #[arg(long, value_name = "N", default_value_t = (RelayLimits::default().game_bytes_per_second >> 10) as u32, value_parser = clap::value_parser!(u32).range(8..))]
    game_kib_per_second: u32,
    /// The most that is relayed and downloaded in a day, for the games of one address
    #[arg(long, value_name = "N", default_value_t = (RelayLimits::default().address_bytes_per_day >> 30) as u32)]
    address_gib_per_day: u32,
    /// The most that is relayed and downloaded in a day, for all games
    #[arg(long, value_name = "N", default_value_t = (RelayLimits::default().total_bytes_per_day >> 30) as u32)]
    total_gib_per_day: u32,
}

fn parse_ports(text: &str) -> Result<RangeInclusive<u16>, String> {
    let range = text.split_once('-').and_then(|(first, last)| Some(first.parse().ok()?..=last.parse().ok()?));
    range
        .filter(|range| !range.is_empty() && !range.contains(&0))
        .ok_or_else(|| "must be a range of ports, such as 50000-54000".into())
}

fn parse_turn_url(text: &str) -> Result<String, String> {
    let is_turn = text.starts_with("turn:") || text.starts_with("turns:");
    if is_turn && !text.contains('/') {
        Ok(text.into())
    } else {
        Err("must look like turn:example.com:3478 or turns:example.com:443".into())
    }
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    if arguments.print_unit {
        let program = std::env::current_exe().map_err(Failure::fault)?;
        print_line(UNIT.trim_end().replace("{program}", &program.to_string_lossy()));
        return Ok(());
    }
    allow_many_sockets();
    let relay = Relay::start(arguments.config()?).map_err(|error| match error {
        RelayError::Bind { .. } => {
            Failure::fault(format_args!("{error}; choose another with --bind or --udp-bind"))
        }
        error => Failure::fault(error),
    })?;
    let stops = Arc::default();
    stop_on_signals(&stops);
    // Certificates are read again by themselves, and the signal that tools send for that must not end the relay.
    reload_on_signal();
    tracing::info!("Gaggle {}'s relay listens on {}", env!("CARGO_PKG_VERSION"), relay.address);
    match relay.udp_address {
        Some(address) => tracing::info!("players reach STUN and TURN at {address}, over UDP"),
        None => tracing::warn!(
            "UDP is on loopback, so most play goes through the relay; give --udp-bind 0.0.0.0:3478"
        ),
    }
    print_line(match &arguments.public_url {
        Some(url) => relay_base(url.as_str()),
        None => {
            let scheme = if arguments.cert.is_some() { "https" } else { "http" };
            format!("{scheme}://{}/", SocketAddr::new(reachable(relay.address.ip()), relay.address.port()))
        }
    });
    wait_for(&stops);
    Ok(())
}

fn reachable(bound: IpAddr) -> IpAddr {
    if bound.is_unspecified() { local_network_address().unwrap_or(Ipv4Addr::LOCALHOST.into()) } else { bound }
}

impl Arguments {
    fn config(&self) -> Result<RelayConfig, Failure> {
        let scheme = self.public_url.as_ref().map(Url::scheme);
        match (scheme, &self.cert) {
            (Some("http"), Some(_)) => {
                return Err(Failure::Usage("with --cert, --public-url must start with https://".into()));
            }
            (None | Some("http" | "https"), _) => {}
            _ => return Err(Failure::Usage("--public-url must start with http:// or https://".into())),
        }
        let certificates = self
            .cert
            .as_ref()
            .zip(self.key.as_ref())
            .map(|(chain, key)| Certificates::from_files(chain, key));
        let external_turn = match (&self.udp.turn[..], std::env::var(TURN_SECRET)) {
            ([], _) => None,
            (urls, Ok(secret)) if !secret.is_empty() => Some(ExternalTurn { urls: urls.into(), secret }),
            _ => {
                return Err(Failure::Usage(format!(
                    "--turn needs that server's shared secret in {TURN_SECRET}"
                )));
            }
        };
        let limits = &self.limits;
        Ok(RelayConfig {
            address: self.bind,
            certificates: certificates.transpose().map_err(Failure::fault)?,
            // Others can reach loopback, or an `https` URL with no certificate here, only through something in front.
            is_proxied: self.cert.is_none() && (scheme == Some("https") || self.is_behind_local_proxy()),
            udp: self.udp_config()?,
            external_turn,
            limits: RelayLimits {
                games: limits.max_games,
                games_per_address: limits.max_games_per_address,
                cache_bytes: usize::from(limits.cache_mib) << 20,
                game_bytes_per_second: (limits.game_kib_per_second as usize) << 10,
                address_bytes_per_day: u64::from(limits.address_gib_per_day) << 30,
                total_bytes_per_day: u64::from(limits.total_gib_per_day) << 30,
            },
            resources: player_resources(),
        })
    }

    fn is_behind_local_proxy(&self) -> bool {
        self.bind.ip().is_loopback()
            && self.public_url.as_ref().is_some_and(|url| !is_local_url(url.as_str()))
    }

    /// `None` if players could not reach STUN and TURN.
    fn udp_config(&self) -> Result<Option<UdpConfig>, Failure> {
        let UdpArguments { udp_bind, public_ip, turn_ports, .. } = &self.udp;
        if udp_bind.is_none() && self.is_behind_local_proxy() {
            return Ok(None);
        }
        let bound = udp_bind.unwrap_or(self.bind).ip();
        let public_ip = match (public_ip, &self.public_url) {
            (Some(ip), _) => *ip,
            (None, Some(url)) => {
                let found = url
                    .socket_addrs(|| None)
                    .unwrap_or_default()
                    .into_iter()
                    .find(|address| address.is_ipv4() == bound.is_ipv4());
                let advice = || {
                    Failure::Usage(
                        "the name in --public-url has no address that STUN can use; give --public-ip".into(),
                    )
                };
                found.ok_or_else(advice)?.ip()
            }
            (None, None) => reachable(bound),
        };
        Ok(Some(UdpConfig { address: *udp_bind, public_ip, ports: turn_ports.clone() }))
    }
}
