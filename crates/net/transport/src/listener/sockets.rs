//! Binds the listener's sockets, and finds this machine's address on the local network.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};

use if_addrs::Interface;
use socket2::SockRef;
use tokio::net::{TcpListener, TcpSocket};

use crate::limits;

const TRIES_FOR_A_FREE_PORT: usize = 32;
/// All clients' datagrams pass through one socket, in bursts. The system may grant less.
const UDP_BUFFER_BYTES: usize = 4 << 20;
/// The name prefixes of the interfaces of containers and virtual machines.
const VIRTUAL_PREFIXES: [&str; 7] = ["br-", "bridge", "docker", "vboxnet", "veth", "virbr", "vmnet"];

pub fn bind_tcp_and_udp(address: SocketAddr) -> io::Result<(TcpListener, UdpSocket)> {
    let retries = if address.port() == 0 { TRIES_FOR_A_FREE_PORT } else { 0 };
    (0..retries).find_map(|_| bind_both(address).ok()).map_or_else(|| bind_both(address), Ok)
}

fn bind_both(address: SocketAddr) -> io::Result<(TcpListener, UdpSocket)> {
    let udp = bind_udp(address)?;
    Ok((bind_tcp(udp.local_addr()?)?, udp))
}

pub fn bind_udp(address: SocketAddr) -> io::Result<UdpSocket> {
    let udp = UdpSocket::bind(address)?;
    SockRef::from(&udp).set_recv_buffer_size(UDP_BUFFER_BYTES).ok();
    Ok(udp)
}

pub fn bind_tcp(address: SocketAddr) -> io::Result<TcpListener> {
    let tcp = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // This lets a restarted server bind without waiting for its old connections. On Windows it would allow
    // sharing the port.
    tcp.set_reuseaddr(cfg!(unix))?;
    tcp.bind(address)?;
    tcp.listen(limits::CONNECTIONS as u32)
}

/// The address at which others on the local network most likely reach this machine. It sends nothing.
pub fn local_network_address() -> Option<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().ok()?;
    let ranked =
        interfaces.iter().filter(|interface| interface.is_oper_up()).filter_map(|interface: &Interface| {
            match interface.ip() {
                IpAddr::V4(address) => Some((rank(&interface.name, interface.is_p2p(), address)?, address)),
                IpAddr::V6(_) => None,
            }
        });
    ranked.min().map(|(_, address)| address.into())
}

/// The lowest is best: a real interface before a tunnel or a bridge, a private address before a public one.
fn rank(name: &str, is_tunnel: bool, address: Ipv4Addr) -> Option<[bool; 3]> {
    let is_virtual = VIRTUAL_PREFIXES.iter().any(|prefix| name.to_lowercase().starts_with(prefix));
    let is_usable = !address.is_loopback() && !address.is_link_local();
    is_usable.then_some([is_virtual, is_tunnel, !address.is_private()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_home_network_comes_before_tunnels_and_containers() {
        let best_first = [
            rank("wlan0", false, [192, 168, 1, 5].into()),
            rank("eth0", false, [203, 0, 113, 5].into()),
            rank("tun0", true, [10, 8, 0, 2].into()),
            rank("docker0", false, [172, 17, 0, 1].into()),
        ];
        assert!(best_first[0].is_some() && best_first.is_sorted_by(|a, b| a < b));
        assert_eq!(rank("lo", false, Ipv4Addr::LOCALHOST), None);
    }
}
