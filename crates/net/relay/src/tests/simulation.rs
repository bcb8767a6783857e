use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

use gaggle_peer::signal::{FromRelay, ToRelay, VERSION};
use gaggle_peer::{
    ConnectionId, Failure, GameInfo, GuestConfig, GuestEvent, GuestPeer, HostConfig, HostEvent, HostPeer,
    HostSecret, HostSettings, Network, NetworkEvent, PathConfig, PathId, PathSignal, Peer, PublicKey,
    Purpose, Succession,
};
use gaggle_transport::{MessageQueue, message_queue};
use tokio::sync::mpsc::error::TryRecvError;

use crate::RelayLimits;
use crate::credentials::Credentials;
use crate::state::{SocketId, State};

const STEP: Duration = Duration::from_millis(10);
pub const SECRET: HostSecret = HostSecret([1; 32]);

enum Action {
    Connect,
    Close,
    ToRelay(Vec<u8>),
    Offer(PathId),
    Described(PathId, String),
    OnPath(PathId, Vec<u8>),
}

#[derive(Default)]
pub struct FakeNetwork {
    actions: Vec<Action>,
    pub configs: HashMap<PathId, PathConfig>,
}

impl Network for FakeNetwork {
    fn connect_relay(&mut self) {
        self.actions.extend([Action::Close, Action::Connect]);
    }

    fn close_relay(&mut self) {
        self.actions.push(Action::Close);
    }

    fn send_to_relay(&mut self, message: &[u8], _may_be_lost: bool) {
        self.actions.push(Action::ToRelay(message.into()));
    }

    fn open_path(&mut self, path: PathId, config: PathConfig) {
        self.actions.extend(config.makes_offer.then_some(Action::Offer(path)));
        self.configs.insert(path, config);
    }

    fn signal_path(&mut self, path: PathId, signal: PathSignal) {
        if let PathSignal::Description(text) = signal {
            self.actions.push(Action::Described(path, text));
        }
    }

    fn send_on_path(&mut self, path: PathId, packet: &[u8]) {
        self.actions.push(Action::OnPath(path, packet.into()));
    }

    fn close_path(&mut self, path: PathId) {
        self.configs.remove(&path);
    }
}

enum Role {
    Host(Box<HostPeer<FakeNetwork>>),
    Guest(Box<GuestPeer<FakeNetwork>>),
}

/// A machine, and what its peer has reported. A host echoes each packet, and a guest dials whenever it is not connected.
pub struct Node {
    role: Role,
    origin: IpAddr,
    socket: Option<(SocketId, MessageQueue)>,
    /// The node and the path at the other end of each path.
    paths: HashMap<PathId, (usize, PathId)>,
    /// It does nothing and hears nothing, but its socket stays open.
    pub is_frozen: bool,
    pub failures: Vec<Failure>,
    pub reasons: Vec<String>,
    pub packets: Vec<Vec<u8>>,
    pub players: HashMap<ConnectionId, (String, Option<IpAddr>)>,
    pub succession: Option<Succession>,
}

impl Node {
    pub fn host(&mut self) -> &mut HostPeer<FakeNetwork> {
        let Role::Host(host) = &mut self.role else { panic!("it is a guest") };
        host
    }

    pub fn guest(&mut self) -> &mut GuestPeer<FakeNetwork> {
        let Role::Guest(guest) = &mut self.role else { panic!("it is a host") };
        guest
    }

    pub fn peer(&mut self) -> &mut dyn Peer {
        match &mut self.role {
            Role::Host(host) => &mut **host,
            Role::Guest(guest) => &mut **guest,
        }
    }

    fn network(&mut self) -> &mut FakeNetwork {
        match &mut self.role {
            Role::Host(host) => &mut host.network,
            Role::Guest(guest) => &mut guest.network,
        }
    }

    fn read_socket(&mut self, now: Duration) {
        while let Some((_, queue)) = &mut self.socket {
            match queue.try_take() {
                Ok(bytes) => self.peer().handle(now, NetworkEvent::RelayMessage(&bytes)),
                Err(TryRecvError::Empty) => return,
                Err(TryRecvError::Disconnected) => {
                    self.socket = None;
                    self.peer().handle(now, NetworkEvent::RelayClosed("it was cut"));
                }
            }
            // A socket that the peer has dropped reports nothing more.
            if self.network().actions.iter().any(|action| matches!(action, Action::Close)) {
                return;
            }
        }
    }

    fn take_events(&mut self, now: Duration) {
        match &mut self.role {
            Role::Host(host) => {
                while let Some(event) = host.poll() {
                    match event {
                        HostEvent::Connected { connection, player_id, address } => {
                            host.mark_playing(connection);
                            self.players.insert(connection, (player_id, address));
                        }
                        HostEvent::Disconnected(connection) => _ = self.players.remove(&connection),
                        HostEvent::Packet(connection, packet) => host.send(now, connection, &packet),
                        HostEvent::Failed(failure) => self.failures.push(failure),
                        _ => {}
                    }
                }
            }
            Role::Guest(guest) => {
                while let Some(event) = guest.poll() {
                    match event {
                        GuestEvent::Opened => guest.send(now, b"hello"),
                        GuestEvent::Packet(packet) => self.packets.push(packet),
                        GuestEvent::Closed(Some(reason)) => self.reasons.push(reason),
                        GuestEvent::Closed(None) => guest.dial(),
                        GuestEvent::Failed(failure) => {
                            if !guest.is_closed() {
                                guest.dial();
                            }
                            self.failures.push(failure);
                        }
                        GuestEvent::Promoted(succession) => self.succession = Some(*succession),
                        GuestEvent::Info(..) | GuestEvent::Standby => {}
                    }
                }
            }
        }
    }
}

pub struct Simulation {
    pub now: Duration,
    pub relay: State,
    pub is_relay_up: bool,
    pub has_udp: bool,
    pub nodes: Vec<Node>,
    /// All that peers have sent to the relay and over paths.
    pub traffic: Vec<Vec<u8>>,
}

fn new_state(limits: RelayLimits) -> State {
    State::new(limits, Credentials::new("192.0.2.1:3478".parse().ok(), None))
}

pub fn address(number: u8) -> IpAddr {
    [198, 51, 100, number].into()
}

pub fn host_config(secret: HostSecret, migrates: bool) -> HostConfig {
    HostConfig::new(secret, GameInfo::default(), HostSettings::default(), migrates, "local:1".into())
}

impl Simulation {
    pub fn new(limits: RelayLimits) -> Self {
        Self {
            now: Duration::ZERO,
            relay: new_state(limits),
            is_relay_up: true,
            has_udp: true,
            nodes: Vec::new(),
            traffic: Vec::new(),
        }
    }

    /// Node 0 hosts with [`SECRET`], and the others have joined it in order.
    pub fn with_guests(guests: u8, migrates: bool) -> Self {
        let mut simulation = Self::new(RelayLimits::default());
        simulation.add_host(host_config(SECRET, migrates), address(0));
        for number in 1..=guests {
            simulation.add_guest(SECRET, Some(SECRET.public_key()), [number; 32]);
        }
        simulation.run(1000);
        simulation
    }

    pub fn add_host(&mut self, config: HostConfig, origin: IpAddr) -> usize {
        self.add(Role::Host(HostPeer::new(FakeNetwork::default(), config, true).into()), origin)
    }

    pub fn add_guest(&mut self, game: HostSecret, pin: Option<PublicKey>, private_key: [u8; 32]) -> usize {
        let purpose = Purpose::Play { tries_paths: true, can_host: true };
        let config = GuestConfig { code: game.code(), pin, private_key, purpose, is_native: true };
        let mut guest = GuestPeer::new(FakeNetwork::default(), config);
        guest.dial();
        self.add(Role::Guest(guest.into()), address(self.nodes.len() as u8))
    }

    fn add(&mut self, role: Role, origin: IpAddr) -> usize {
        self.nodes.push(Node {
            role,
            origin,
            socket: None,
            paths: HashMap::new(),
            is_frozen: false,
            failures: Vec::new(),
            reasons: Vec::new(),
            packets: Vec::new(),
            players: HashMap::new(),
            succession: None,
        });
        self.run(100);
        self.nodes.len() - 1
    }

    /// A socket that is no peer's, and has sent its version and then `greeting`.
    pub fn raw_socket(&mut self, origin: IpAddr, greeting: &ToRelay) -> (SocketId, MessageQueue) {
        let (sender, queue) = message_queue(8192);
        let id = self.relay.add_socket(self.now, sender, origin);
        self.relay.receive(self.now, id, &ToRelay::Version(VERSION).to_bytes());
        self.relay.receive(self.now, id, &greeting.to_bytes());
        (id, queue)
    }

    pub fn socket_of(&self, node: usize) -> SocketId {
        self.nodes[node].socket.as_ref().unwrap().0
    }

    /// Its process ends, so the system closes its socket.
    pub fn kill(&mut self, node: usize) {
        self.nodes[node].is_frozen = true;
        self.perform(node, Action::Close);
    }

    pub fn stop_relay(&mut self) {
        self.is_relay_up = false;
        self.relay.sockets.clear();
        self.relay = State { last_number: self.relay.last_number, ..new_state(self.relay.limits) };
    }

    /// Whether a packet of the guest's comes back from its host.
    pub fn echoes(&mut self, guest: usize, packet: &[u8]) -> bool {
        self.nodes[guest].packets.clear();
        self.nodes[guest].guest().send(self.now, packet);
        self.run(50);
        self.nodes[guest].packets.iter().any(|echo| echo == packet)
    }

    pub fn has_carried(&self, text: &[u8]) -> bool {
        self.traffic.iter().any(|bytes| bytes.windows(text.len()).any(|part| part == text))
    }

    pub fn run(&mut self, ms: u64) {
        let end = self.now + Duration::from_millis(ms);
        while self.now < end {
            self.now += STEP;
            if self.now.subsec_millis() == 0 {
                self.relay.sweep(self.now);
            }
            for at in 0..self.nodes.len() {
                let node = &mut self.nodes[at];
                if node.is_frozen {
                    continue;
                }
                node.read_socket(self.now);
                node.peer().advance(self.now);
                node.take_events(self.now);
                for action in std::mem::take(&mut node.network().actions) {
                    self.perform(at, action);
                }
            }
        }
    }

    /// A path's description is the number of its node and its own.
    fn perform(&mut self, at: usize, action: Action) {
        let now = self.now;
        let node = &mut self.nodes[at];
        let describe = |path| NetworkEvent::Signal(path, PathSignal::Description(format!("{at} {path}")));
        match action {
            Action::Connect if self.is_relay_up => {
                let (sender, queue) = message_queue(8192);
                node.socket = Some((self.relay.add_socket(now, sender, node.origin), queue));
                node.peer().handle(now, NetworkEvent::RelayOpened);
            }
            Action::Connect => node.peer().handle(now, NetworkEvent::RelayClosed("it is down")),
            Action::Close => {
                if let Some((id, _)) = node.socket.take() {
                    self.relay.remove_socket(now, id);
                }
            }
            Action::ToRelay(bytes) => {
                if let Some((id, _)) = node.socket {
                    self.relay.receive(now, id, &bytes);
                    self.traffic.push(bytes);
                }
            }
            Action::Offer(path) => node.peer().handle(now, describe(path)),
            Action::Described(path, text) => {
                let (other, its_path) = text.split_once(' ').unwrap();
                node.paths.insert(path, (other.parse().unwrap(), its_path.parse().unwrap()));
                if matches!(node.role, Role::Host(_)) {
                    node.peer().handle(now, describe(path));
                }
            }
            Action::OnPath(path, bytes) => {
                if let Some(&(other, its_path)) = node.paths.get(&path)
                    && self.has_udp
                    && !self.nodes[other].is_frozen
                {
                    self.nodes[other].peer().handle(now, NetworkEvent::PathPacket(its_path, &bytes));
                    self.traffic.push(bytes);
                }
            }
        }
    }
}

/// Why the relay has closed a raw socket, if it has.
pub fn refusal(queue: &mut MessageQueue) -> Option<Failure> {
    std::iter::from_fn(|| queue.try_take().ok()).find_map(|bytes| match FromRelay::read(&bytes) {
        Some(FromRelay::Refused(failure)) => Some(failure),
        _ => None,
    })
}
