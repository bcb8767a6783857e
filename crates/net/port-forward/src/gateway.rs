//! Finds the router in the system's routing table.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};

use crate::ForwardError;

const SSDP_MULTICAST: (Ipv4Addr, u16) = (Ipv4Addr::new(239, 255, 255, 250), 1900);
/// Linux's other routing tables apply only to some traffic.
const MAIN_TABLE: u32 = 254;

/// Every address that is needed to ask for a port.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gateway {
    /// The router, which is asked by NAT-PMP and PCP.
    pub ip: Ipv4Addr,
    /// Where the search for a UPnP router is sent.
    pub search_address: SocketAddr,
    /// This machine, as the router sees it.
    pub client: Ipv4Addr,
}

impl Gateway {
    /// Finds the best default route whose router can reach a server that listens on `local`. It sends nothing.
    pub fn find(local: Ipv4Addr) -> Result<Self, ForwardError> {
        let mut routes = netroute::list_routes()?;
        routes.retain(|route| route.destination.prefix_len == 0);
        routes.sort_by_key(|route| (route.table.is_some_and(|table| table != MAIN_TABLE), route.metric));
        let mut gateways = Vec::new();
        for route in routes {
            if let Some(IpAddr::V4(ip)) = route.gateway
                && !ip.is_unspecified()
                && let Ok(IpAddr::V4(client)) = source_address(ip)
            {
                gateways.push(Self { ip, search_address: SSDP_MULTICAST.into(), client });
            }
        }
        Self::choose(&gateways, local)
    }

    /// A router forwards only to the address that asks, so the server must listen on that one.
    pub fn choose(gateways: &[Self], local: Ipv4Addr) -> Result<Self, ForwardError> {
        if gateways.is_empty() {
            return Err(ForwardError::NoGateway);
        }
        let found = gateways.iter().find(|gateway| local.is_unspecified() || gateway.client == local);
        found.copied().ok_or(ForwardError::UnreachableAddress(local))
    }
}

/// Connecting a UDP socket makes the system choose its source address, without sending a packet.
fn source_address(destination: Ipv4Addr) -> io::Result<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?;
    socket.connect((destination, crab_nat::GATEWAY_PORT))?;
    Ok(socket.local_addr()?.ip())
}
