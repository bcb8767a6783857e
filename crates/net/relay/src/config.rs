//! What a relay is started with.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;

use gaggle_transport::{Certificates, Resource};

pub struct RelayConfig {
    /// For HTTP. Port 0 picks one.
    pub address: SocketAddr,
    pub certificates: Option<Certificates>,
    /// Connections come from a proxy, which gives each client's address last in `X-Forwarded-For`.
    pub is_proxied: bool,
    /// Without it, the relay has no STUN or TURN of its own.
    pub udp: Option<UdpConfig>,
    pub external_turn: Option<ExternalTurn>,
    pub limits: RelayLimits,
    /// The invitation page, whose name is `""`, and its files.
    pub resources: HashMap<String, Resource>,
}

pub struct UdpConfig {
    /// Without it, STUN and TURN have the address and the port number of HTTP.
    pub address: Option<SocketAddr>,
    /// Where players reach this machine.
    pub public_ip: IpAddr,
    /// The ports that TURN hands out. Without it, the system picks them.
    pub ports: Option<RangeInclusive<u16>>,
}

/// Another server, such as coturn, that shares a secret with this relay. It is offered in place of the relay's own TURN.
pub struct ExternalTurn {
    pub urls: Vec<String>,
    pub secret: String,
}

#[derive(Clone, Copy)]
pub struct RelayLimits {
    pub games: usize,
    /// For one IPv4 address or one IPv6 /64. Loopback is exempt from each such limit.
    pub games_per_address: usize,
    pub cache_bytes: usize,
    /// For one game's packets, in both directions together.
    pub game_bytes_per_second: usize,
    /// For the packets and downloads of all games that are hosted at one address, and of all games.
    pub address_bytes_per_day: u64,
    pub total_bytes_per_day: u64,
}

impl Default for RelayLimits {
    fn default() -> Self {
        Self {
            games: 1000,
            games_per_address: 16,
            cache_bytes: 512 << 20,
            game_bytes_per_second: 16 << 20,
            address_bytes_per_day: 20 << 30,
            total_bytes_per_day: 200 << 30,
        }
    }
}

impl RelayConfig {
    /// A plain HTTP relay with no page, whose STUN and TURN are at the same address.
    pub fn at(address: SocketAddr) -> Self {
        Self {
            address,
            certificates: None,
            is_proxied: false,
            udp: Some(UdpConfig { address: None, public_ip: address.ip(), ports: None }),
            external_turn: None,
            limits: RelayLimits::default(),
            resources: HashMap::new(),
        }
    }
}
