//! Why a port could not be forwarded.

use std::io;
use std::net::Ipv4Addr;

/// Why a port could not be forwarded, and what to do instead. No message quotes text from the router.
#[derive(Debug, thiserror::Error)]
pub enum ForwardError {
    #[error("port 0 cannot be forwarded; choose a port from 1 to 65535")]
    PortZero,
    #[error("this machine has no IPv4 route to a router; connect it to a network, or use a relay")]
    NoGateway,
    #[error("no router leads to {0}; listen on 0.0.0.0 instead, or use a relay")]
    UnreachableAddress(Ipv4Addr),
    #[error(
        "no router answered; turn on UPnP or NAT-PMP in the router's settings, forward the port by hand, \
         or use a relay"
    )]
    NoAnswer,
    #[error(
        "the router refused to forward the port; allow this machine to use UPnP or NAT-PMP in the router's \
         settings, forward the port by hand, or use a relay"
    )]
    Refused,
    #[error(
        "the router has no port free for both UDP and TCP; choose another port, remove old forwarding rules \
         in the router's settings, or use a relay"
    )]
    PortTaken,
    #[error(
        "the router reports no public address, so it is offline or behind another router; check its \
         connection, or use a relay"
    )]
    NoPublicAddress,
    #[error(
        "the router's own address, {0}, is private, so it is behind another router and forwarding a port on \
         it cannot help; use a relay, or forward the port by hand on both routers"
    )]
    PrivateAddress(Ipv4Addr),
    #[error(
        "the router's own address, {0}, is behind the internet provider's carrier-grade NAT, so forwarding a \
         port cannot help; use a relay, or ask the provider for a public IPv4 address"
    )]
    CarrierGradeNat(Ipv4Addr),
    #[error("the router could not be asked ({0}); forward the port by hand, or use a relay")]
    Io(#[from] io::Error),
}

impl ForwardError {
    /// Keeps this error unless it only says that nothing answered.
    pub(crate) fn or(self, other: Self) -> Self {
        if matches!(self, Self::NoAnswer) { other } else { self }
    }
}
