//! STUN and TURN over UDP. The library `rtc` is the server. This gives it sockets, credentials and the games' quotas.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use gaggle_peer::{Code, random_bytes};
use gaggle_transport::limits::{CONNECTIONS, CONNECTIONS_PER_ADDRESS};
use gaggle_transport::origin_of;
use rtc::crypto::{self, RTCCryptoProvider};
use rtc::shared::{TransportContext, TransportProtocol};
use rtc::stun::attributes::ATTR_USERNAME;
use rtc::stun::error_code::{
    CODE_ALLOC_QUOTA_REACHED, CODE_INSUFFICIENT_CAPACITY, CODE_UNAUTHORIZED, ErrorCode,
};
use rtc::stun::integrity::MessageIntegrity;
use rtc::stun::message::Message;
use rtc::turn::server::{AllocationId, Authenticator, Event, Server, ServerConfig};
use socket2::SockRef;
use tokio::net::UdpSocket;
use tokio::task::AbortHandle;

use crate::UdpConfig;
use crate::credentials::{Credentials, game_number_of};
use crate::state::SharedState;

const REALM: &str = "gaggle";
const MAX_DATAGRAM_BYTES: usize = 2048;
const TRIES_FOR_A_FREE_PORT: usize = 64;

struct Policy {
    credentials: Credentials,
    provider: Arc<dyn RTCCryptoProvider>,
    public_ip: IpAddr,
    /// The addresses of this machine, whose other services may trust what comes from it.
    own_ips: Vec<IpAddr>,
}

/// The library's own rule, which refuses private, loopback and multicast addresses.
struct PublicPeersOnly;

impl Authenticator for PublicPeersOnly {
    fn credential_key(&self, _username: &str, _realm: &str) -> Option<Vec<u8>> {
        None
    }
}

impl Authenticator for Policy {
    fn credential_key(&self, username: &str, realm: &str) -> Option<Vec<u8>> {
        let password = self.credentials.password_of(username)?;
        MessageIntegrity::long_term_integrity_key(
            username.into(),
            realm.into(),
            password,
            self.provider.crypto(),
        )
        .ok()
    }

    /// What is sent to the public address never leaves the process, and reaches only other allocations.
    fn allow_peer(&self, username: &str, peer: SocketAddr) -> bool {
        peer.ip() == self.public_ip
            || !self.own_ips.contains(&peer.ip().to_canonical()) && PublicPeersOnly.allow_peer(username, peer)
    }
}

struct Allocation {
    socket: Arc<UdpSocket>,
    port: u16,
    game: Code,
    origin: IpAddr,
    reader: AbortHandle,
}

struct TurnState {
    server: Server,
    allocations: HashMap<AllocationId, Allocation>,
    by_port: HashMap<u16, AllocationId>,
}

pub(crate) struct TurnServer {
    socket: UdpSocket,
    address: SocketAddr,
    public_ip: IpAddr,
    ports: Option<RangeInclusive<u16>>,
    relay: Arc<SharedState>,
    state: Mutex<TurnState>,
}

impl TurnServer {
    pub fn new(
        socket: std::net::UdpSocket,
        config: UdpConfig,
        relay: Arc<SharedState>,
    ) -> io::Result<Arc<Self>> {
        let provider = crypto::default_provider().map_err(io::Error::other)?;
        let policy = Policy {
            credentials: relay.lock().credentials.clone(),
            provider: provider.clone(),
            public_ip: config.public_ip,
            own_ips: if_addrs::get_if_addrs()?.iter().map(if_addrs::Interface::ip).collect(),
        };
        let settings = ServerConfig {
            realm: REALM.into(),
            max_allocations: CONNECTIONS,
            // A host that hides its address has one for each of its guests.
            max_allocations_per_user: CONNECTIONS,
            max_replay_entries: 16 * CONNECTIONS,
            ..ServerConfig::default()
        };
        let server =
            Server::new(settings, Arc::new(policy), provider, Instant::now()).map_err(io::Error::other)?;
        socket.set_nonblocking(true)?;
        Ok(Arc::new(Self {
            address: socket.local_addr()?,
            socket: UdpSocket::from_std(socket)?,
            public_ip: config.public_ip,
            ports: config.ports,
            relay,
            state: Mutex::new(TurnState { server, allocations: HashMap::new(), by_port: HashMap::new() }),
        }))
    }

    pub async fn serve(self: Arc<Self>) {
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        loop {
            // An error only reports that an earlier datagram did not arrive.
            let Ok((len, client)) = self.socket.recv_from(&mut buffer).await else { continue };
            let transport = TransportContext {
                local_addr: self.address,
                peer_addr: client,
                transport_protocol: TransportProtocol::UDP,
                ecn: None,
            };
            let state = &mut *self.lock();
            state.server.handle_datagram(Instant::now(), transport, &buffer[..len]).ok();
            self.perform_events(state, &buffer[..len]);
        }
    }

    /// Call it about once a second. It releases the allocations that have expired, and those of games that are over.
    pub fn sweep(self: &Arc<Self>) {
        let state = &mut *self.lock();
        state.server.handle_timeout(Instant::now()).ok();
        {
            let mut relay = self.relay.lock();
            relay.counters.turn_allocations = state.allocations.len();
            for (&id, allocation) in &state.allocations {
                if !relay.games.contains_key(&allocation.game) {
                    state.server.close_allocation(id);
                }
            }
        }
        self.perform_events(state, &[]);
    }

    fn lock(&self) -> MutexGuard<'_, TurnState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `request` is the client's datagram that has caused them, if one has.
    fn perform_events(self: &Arc<Self>, state: &mut TurnState, request: &[u8]) {
        while let Some(event) = state.server.poll_event() {
            match event {
                Event::SendToClient { transport, data } => send(&self.socket, &data, transport.peer_addr),
                Event::SendToPeer { allocation_id, peer, data } => {
                    self.send_to_peer(state, allocation_id, peer, &data)
                }
                Event::AllocateRelay { allocation_id, client, .. } => {
                    let outcome = self.allocate(state, allocation_id, client.peer_addr.ip(), request);
                    if state.server.complete_allocate(Instant::now(), allocation_id, outcome).is_err() {
                        state.release(allocation_id);
                    }
                }
                Event::ReleaseRelay { allocation_id } => state.release(allocation_id),
                _ => {}
            }
        }
    }

    fn send_to_peer(&self, state: &mut TurnState, id: AllocationId, peer: SocketAddr, data: &[u8]) {
        let Some(allocation) =
            state.allocations.get(&id).filter(|allocation| self.charge(allocation.game, data.len()))
        else {
            return;
        };
        if peer.ip() != self.public_ip {
            send(&allocation.socket, data, peer);
        } else if let Some(&other) = state.by_port.get(&peer.port()) {
            state
                .server
                .handle_peer_data(Instant::now(), other, (self.public_ip, allocation.port).into(), data)
                .ok();
        }
    }

    /// Returns whether the game's quotas let the packet pass.
    fn charge(&self, game: Code, bytes: usize) -> bool {
        let mut relay = self.relay.lock();
        let passes = relay.charge_packet(self.relay.now(), game, bytes) == Ok(true);
        if passes {
            relay.counters.turn_packets += 1;
            relay.counters.turn_bytes += bytes as u64;
        }
        passes
    }

    fn allocate(
        self: &Arc<Self>,
        state: &mut TurnState,
        id: AllocationId,
        client: IpAddr,
        request: &[u8],
    ) -> Result<SocketAddr, ErrorCode> {
        let game = self.game_of(request).ok_or(CODE_UNAUTHORIZED)?;
        let origin = origin_of(client.to_canonical());
        let from_there = state.allocations.values().filter(|allocation| allocation.origin == origin).count();
        if from_there >= CONNECTIONS_PER_ADDRESS && !client.is_loopback() {
            return Err(CODE_ALLOC_QUOTA_REACHED);
        }
        let socket = (0..TRIES_FOR_A_FREE_PORT)
            .find_map(|_| self.bind_any_port().ok())
            .ok_or(CODE_INSUFFICIENT_CAPACITY)?;
        let port = socket.local_addr().map_err(|_| CODE_INSUFFICIENT_CAPACITY)?.port();
        let socket = Arc::new(socket);
        let reader = tokio::spawn(self.clone().read_peers(id, game, socket.clone())).abort_handle();
        state.allocations.insert(id, Allocation { socket, port, game, origin, reader });
        state.by_port.insert(port, id);
        Ok((self.public_ip, port).into())
    }

    /// The game in the user name of a request that the server has authenticated.
    fn game_of(&self, request: &[u8]) -> Option<Code> {
        let mut message = Message::new();
        message.unmarshal_binary(request).ok()?;
        let number = game_number_of(str::from_utf8(&message.get(ATTR_USERNAME).ok()?).ok()?)?;
        self.relay.lock().codes_by_number.get(&number).copied()
    }

    fn bind_any_port(&self) -> io::Result<UdpSocket> {
        let random = u32::from_le_bytes(random_bytes()) as usize;
        let port = self.ports.clone().and_then(|mut ports| ports.nth(random % ports.len().max(1)));
        let socket = std::net::UdpSocket::bind((self.address.ip(), port.unwrap_or(0)))?;
        socket.set_nonblocking(true)?;
        UdpSocket::from_std(socket)
    }

    async fn read_peers(self: Arc<Self>, id: AllocationId, game: Code, socket: Arc<UdpSocket>) {
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        loop {
            let Ok((len, peer)) = socket.recv_from(&mut buffer).await else { continue };
            let state = &mut *self.lock();
            state.server.handle_peer_data(Instant::now(), id, peer, &buffer[..len]).ok();
            // Only what a permitted peer sent comes out, so a stranger cannot use up the game's quota.
            while let Some(event) = state.server.poll_event() {
                match event {
                    Event::ReleaseRelay { allocation_id } => state.release(allocation_id),
                    Event::SendToClient { transport, data } if self.charge(game, data.len()) => {
                        send(&self.socket, &data, transport.peer_addr)
                    }
                    _ => {}
                }
            }
        }
    }
}

impl TurnState {
    fn release(&mut self, id: AllocationId) {
        if let Some(allocation) = self.allocations.remove(&id) {
            self.by_port.remove(&allocation.port);
            allocation.reader.abort();
        }
    }
}

/// A datagram that the system has no room for is lost.
fn send(socket: &UdpSocket, data: &[u8], to: SocketAddr) {
    SockRef::from(socket).send_to(data, &to.into()).ok();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turn_reaches_only_public_addresses_of_other_machines() {
        let policy = Policy {
            credentials: Credentials::new(None, None),
            provider: crypto::default_provider().unwrap(),
            public_ip: [203, 0, 113, 1].into(),
            own_ips: vec![[203, 0, 113, 2].into()],
        };
        let allows = |ip: &str| policy.allow_peer("", SocketAddr::new(ip.parse().unwrap(), 5000));
        assert!(allows("203.0.113.1") && allows("203.0.113.9") && allows("2600::1"));
        let refused = "203.0.113.2 10.1.2.3 172.16.0.1 192.168.1.1 127.0.0.1 169.254.1.1 100.64.0.1 0.0.0.0 0.1.2.3 \
                       224.0.0.1 255.255.255.255 ::1 :: fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 ::ffff:203.0.113.2";
        assert_eq!(Vec::from_iter(refused.split(' ').filter(|ip| allows(ip))), [""; 0]);
    }
}
