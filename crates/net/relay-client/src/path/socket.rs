//! A path's UDP socket, with its STUN and TURN client. It gathers the local candidates, which `rtc` leaves to its user.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use gaggle_peer::PathConfig;
use gaggle_peer::signal::IceServer;
use rtc::ice::url::{ProtoType, SchemeType, Url};
use rtc::sansio::Protocol;
use rtc::shared::{TaggedBytesMut, TransportContext, TransportProtocol};
use rtc::turn::client::{Client, ClientConfig, Event};
use socket2::SockRef;
use tokio::net::{UdpSocket, lookup_host};
use tokio::time::timeout;

use super::Outcome;

const LOOKUP_TIMEOUT: Duration = Duration::from_secs(2);
const RECEIVE_BUFFER_BYTES: usize = 1 << 20;

pub(super) enum SocketEvent {
    /// It has come from the other end, directly or through TURN.
    Datagram(TaggedBytesMut),
    /// The STUN or TURN server has answered, so there may be a new candidate.
    Answered,
}

pub(super) struct PathSocket {
    socket: UdpSocket,
    local: SocketAddr,
    is_relay_only: bool,
    /// The addresses of the STUN and TURN servers.
    servers: Vec<SocketAddr>,
    client: Client,
    relayed: Option<SocketAddr>,
    candidates: VecDeque<String>,
}

/// The first server of this kind that this socket can reach. TURN over TCP is left out, since the relay's WebSocket does as well.
async fn find_server(
    servers: &[IceServer],
    scheme: SchemeType,
    own_ip: IpAddr,
) -> Option<(SocketAddr, &IceServer)> {
    for server in servers {
        let Some(url) = Url::parse_url(&server.url)
            .ok()
            .filter(|url| url.scheme == scheme && url.proto == ProtoType::Udp)
        else {
            continue;
        };
        if let Ok(Ok(mut found)) =
            timeout(LOOKUP_TIMEOUT, lookup_host((url.host.trim_matches(['[', ']']), url.port))).await
            && let Some(address) = found.find(|address| address.is_ipv4() == own_ip.is_ipv4())
        {
            return Some((address, server));
        }
    }
    None
}

impl PathSocket {
    pub async fn open(own_ip: IpAddr, config: &PathConfig) -> Outcome<Self> {
        let socket = UdpSocket::bind((own_ip, 0)).await?;
        SockRef::from(&socket).set_recv_buffer_size(RECEIVE_BUFFER_BYTES).ok();
        let local = socket.local_addr()?;
        let turn = find_server(&config.servers, SchemeType::Turn, own_ip).await;
        // A TURN server answers STUN too.
        let stun = find_server(&config.servers, SchemeType::Stun, own_ip)
            .await
            .or(turn)
            .filter(|_| !config.is_relay_only);
        let turn = turn.filter(|_| config.uses_turn);

        let address_of = |server: Option<(SocketAddr, _)>| {
            server.map(|(address, _)| address.to_string()).unwrap_or_default()
        };
        let settings = ClientConfig {
            stun_serv_addr: address_of(stun),
            turn_serv_addr: address_of(turn),
            local_addr: local,
            username: turn.map(|(_, server)| server.username.clone()).unwrap_or_default(),
            password: turn.map(|(_, server)| server.credential.clone()).unwrap_or_default(),
            ..ClientConfig::default()
        };
        let mut client = Client::new(settings, rtc::crypto::default_provider()?)?;
        if stun.is_some() {
            client.send_binding_request(Instant::now())?;
        }
        if turn.is_some() {
            client.allocate(Instant::now())?;
        }
        let mut opened = Self {
            socket,
            local,
            is_relay_only: config.is_relay_only,
            servers: stun.into_iter().chain(turn).map(|(address, _)| address).collect(),
            client,
            relayed: None,
            candidates: VecDeque::new(),
        };
        if !config.is_relay_only {
            opened.candidates.push_back(format!(
                "candidate:1 1 udp 2130706431 {} {} typ host",
                local.ip(),
                local.port()
            ));
        }
        opened.flush_client();
        Ok(opened)
    }

    pub fn take_candidate(&mut self) -> Option<String> {
        self.candidates.pop_front()
    }

    pub fn deadline(&mut self) -> Option<Instant> {
        self.client.poll_timeout()
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        self.client.handle_timeout(now).ok();
        self.flush_client();
    }

    /// `from` is the local candidate. Errors are ignored, since ICE tries addresses that cannot be reached.
    pub fn send(&mut self, from: SocketAddr, to: SocketAddr, data: &[u8]) {
        if Some(from) == self.relayed {
            let now = Instant::now();
            if let Ok(mut relay) = self.client.relay(from)
                && relay.send_to(now, data, to).is_err()
            {
                relay.create_permission(now, to).ok();
            }
            self.flush_client();
        } else if !self.is_relay_only {
            SockRef::from(&self.socket).send_to(data, &to.into()).ok();
        }
    }

    /// Waits for the next datagram. It gives `None` only if the socket is broken.
    pub async fn receive(&mut self, buffer: &mut [u8]) -> Option<SocketEvent> {
        loop {
            self.socket.readable().await.ok()?;
            // An error only reports that an earlier datagram did not arrive.
            let Ok((len, from)) = self.socket.try_recv_from(buffer) else { continue };
            let datagram = tagged(self.local, from, &buffer[..len]);
            if self.servers.contains(&from) {
                self.client.handle_read(datagram).ok();
                return Some(self.read_client_events());
            }
            if !self.is_relay_only {
                return Some(SocketEvent::Datagram(datagram));
            }
        }
    }

    fn read_client_events(&mut self) -> SocketEvent {
        let mut outcome = SocketEvent::Answered;
        while let Some(event) = self.client.poll_event() {
            match (event, self.relayed) {
                (Event::DataIndicationOrChannelData(_, from, data), Some(relayed)) => {
                    outcome = SocketEvent::Datagram(tagged(relayed, from, &data));
                }
                (Event::BindingResponse(_, public), _) if public != self.local => {
                    let base = format!("raddr {} rport {}", self.local.ip(), self.local.port());
                    self.candidates.push_back(format!(
                        "candidate:2 1 udp 1694498815 {} {} typ srflx {base}",
                        public.ip(),
                        public.port()
                    ));
                }
                (Event::AllocateResponse(_, relayed), _) => {
                    self.relayed = Some(relayed);
                    // The related address would tell the other end where this player is.
                    let address = format!("{} {}", relayed.ip(), relayed.port());
                    self.candidates.push_back(format!(
                        "candidate:3 1 udp 16777215 {address} typ relay raddr 0.0.0.0 rport 0"
                    ));
                }
                (Event::AllocateError(_, cause), _) => tracing::debug!("TURN gives no port: {cause}"),
                _ => {}
            }
        }
        self.flush_client();
        outcome
    }

    fn flush_client(&mut self) {
        while let Some(datagram) = self.client.poll_write() {
            SockRef::from(&self.socket).send_to(&datagram.message, &datagram.transport.peer_addr.into()).ok();
        }
    }
}

/// Gives the TURN server its port back.
impl Drop for PathSocket {
    fn drop(&mut self) {
        if let Some(mut relay) = self.relayed.and_then(|relayed| self.client.relay(relayed).ok()) {
            relay.close(Instant::now()).ok();
        }
        self.flush_client();
    }
}

fn tagged(local_addr: SocketAddr, peer_addr: SocketAddr, data: &[u8]) -> TaggedBytesMut {
    let transport =
        TransportContext { local_addr, peer_addr, transport_protocol: TransportProtocol::UDP, ecn: None };
    TaggedBytesMut { now: Instant::now(), transport, message: data.into() }
}
