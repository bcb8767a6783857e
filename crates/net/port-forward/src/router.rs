//! One interface to a router, whichever protocol it speaks.

use std::net::{IpAddr, Ipv4Addr, SocketAddrV4};
use std::num::NonZeroU16;

use crate::ForwardError;
use crate::pcp::{NatPmpClient, PcpClient};
use crate::upnp::UpnpClient;

/// How long a mapping outlives a host that was killed.
pub(crate) const LEASE_SECONDS: u32 = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Protocol {
    Udp,
    Tcp,
}

/// What the router granted, which may not be what was asked for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lease {
    pub address: SocketAddrV4,
    pub seconds: u32,
}

pub(crate) enum Router {
    NatPmp(NatPmpClient),
    Pcp(Box<PcpClient>),
    Upnp(Box<UpnpClient>),
}

impl Router {
    /// Adds or renews a mapping from the external `port`.
    pub async fn map(&mut self, protocol: Protocol, port: u16) -> Result<Lease, ForwardError> {
        match self {
            Self::NatPmp(client) => client.map(protocol, NonZeroU16::new(port)).await,
            Self::Pcp(client) => client.map(protocol, NonZeroU16::new(port)).await,
            Self::Upnp(client) => client.map(protocol, port).await,
        }
    }

    /// Removes a mapping. A failure is ignored, since the lease then runs out by itself.
    pub async fn unmap(&self, protocol: Protocol, port: u16) {
        match self {
            Self::NatPmp(client) => client.unmap(protocol).await,
            Self::Pcp(client) => client.unmap(protocol).await,
            Self::Upnp(client) => client.unmap(protocol, port).await,
        }
    }
}

/// Checks that the address that a router gives as its own can be reached from the internet.
pub(crate) fn public_ip(ip: IpAddr) -> Result<Ipv4Addr, ForwardError> {
    let IpAddr::V4(ip) = ip else { return Err(ForwardError::NoPublicAddress) };
    match ip.octets() {
        _ if ip.is_private() => Err(ForwardError::PrivateAddress(ip)),
        // These are the shared address space of RFC 6598, and the range that DS-Lite and 464XLAT use.
        [100, 64..=127, ..] | [192, 0, 0, 0..=7] => Err(ForwardError::CarrierGradeNat(ip)),
        // These are the unspecified, loopback, link-local, multicast and reserved ranges.
        [0 | 127 | 224.., ..] | [169, 254, ..] => Err(ForwardError::NoPublicAddress),
        _ => Ok(ip),
    }
}
