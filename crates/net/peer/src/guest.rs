//! A guest: finds its host at the relay, keeps a link to it, and takes over if it is asked to.

use std::collections::VecDeque;
use std::time::Duration;

use crate::backup::{HeldBackup, MAX_HELD_BYTES};
use crate::handshake::{Envelope, Initiator, Reply, Request};
use crate::link::{self, Control, Link, Route};
use crate::relay_socket::RelaySocket;
use crate::signal::{FromRelay, GuestId, IceServer, Payload, ToRelay};
use crate::wire::decode;
use crate::{
    Code, Failure, GameInfo, Network, NetworkEvent, PathConfig, PathId, Peer, PublicKey, Succession,
    random_bytes,
};

/// How long a dial, or a question about the game, waits for the host.
const DIAL_TIMEOUT: Duration = Duration::from_secs(8);
const HANDSHAKE_RETRY: Duration = Duration::from_secs(1);
/// How long a path gets to open, or to come back. Each further attempt gets twice as long.
const FIRST_PATH_WAIT: Duration = Duration::from_secs(8);
const MAX_PATH_WAIT: Duration = Duration::from_secs(300);
/// How long the host must be silent before the first standby asks to take over, and how much longer each later one waits.
const TAKE_OVER_AFTER: Duration = Duration::from_millis(1000);
const TAKE_OVER_STAGGER: Duration = Duration::from_millis(1500);
const TAKE_OVER_RETRY: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It only asks which game the host has, and gives one `Info` or `Failed`.
    Ask,
    /// `tries_paths` is off to stay on the relay's WebSocket.
    Play { tries_paths: bool, can_host: bool },
}

pub struct GuestConfig {
    pub code: Code,
    pub pin: Option<PublicKey>,
    /// Whoever has the same one is the same player.
    pub private_key: [u8; 32],
    pub purpose: Purpose,
    pub is_native: bool,
}

pub enum GuestEvent {
    /// The answer to [`Purpose::Ask`], with the key that the host has proved.
    Info(GameInfo, PublicKey),
    /// A dial has failed. It is worth trying again unless the failure is final.
    Failed(Failure),
    Opened,
    Packet(Vec<u8>),
    /// The connection has closed, for the host's reason if there is one.
    Closed(Option<String>),
    /// This guest holds the host's backups from now on, and should fetch all the game's files.
    Standby,
    /// This guest is the host now. It does nothing more as a guest.
    Promoted(Box<Succession>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ConnectionState {
    Idle,
    /// The time is `None` until the peer has next advanced.
    Dialing {
        since: Option<Duration>,
    },
    Open,
}

enum LinkState {
    None,
    Handshaking { initiator: Box<Initiator>, sent: Duration },
    Linked(Box<Link>),
}

pub struct GuestPeer<N> {
    pub network: N,
    config: GuestConfig,
    id: GuestId,
    socket: RelaySocket,
    ice_servers: Vec<IceServer>,
    /// The instance of the host that the relay last named, and whether the relay has it now.
    host: Option<u64>,
    is_host_present: bool,
    link: LinkState,
    /// Until there has been a link, any trouble is reported at once.
    was_linked: bool,
    /// The last trouble with the relay, which explains a dial that times out.
    trouble: Option<Failure>,
    hides_addresses: bool,
    next_path: PathId,
    next_path_at: Duration,
    path_wait: Duration,
    connection: u32,
    state: ConnectionState,
    backup: HeldBackup,
    host_heard: Duration,
    last_take_over: Duration,
    events: VecDeque<GuestEvent>,
}

impl<N: Network> GuestPeer<N> {
    pub fn new(network: N, config: GuestConfig) -> Self {
        let asks = config.purpose == Purpose::Ask;
        Self {
            network,
            config,
            id: new_id(),
            socket: RelaySocket::new(),
            ice_servers: Vec::new(),
            host: None,
            is_host_present: false,
            link: LinkState::None,
            was_linked: false,
            trouble: None,
            hides_addresses: false,
            next_path: 0,
            next_path_at: Duration::ZERO,
            path_wait: FIRST_PATH_WAIT,
            connection: 0,
            state: if asks { ConnectionState::Dialing { since: None } } else { ConnectionState::Idle },
            backup: HeldBackup::default(),
            host_heard: Duration::ZERO,
            last_take_over: Duration::ZERO,
            events: VecDeque::new(),
        }
    }

    pub fn poll(&mut self) -> Option<GuestEvent> {
        self.events.pop_front()
    }

    /// Starts a new connection to the host's rooms. It is quick while the link lasts.
    pub fn dial(&mut self) {
        self.hang_up();
        self.state = ConnectionState::Dialing { since: None };
        self.open_if_linked();
    }

    pub fn hang_up(&mut self) {
        if let (ConnectionState::Open, LinkState::Linked(link)) = (self.state, &mut self.link) {
            link.queue(&Control::Closed { connection: self.connection, reason: "" });
        }
        self.state = ConnectionState::Idle;
    }

    pub fn send(&mut self, now: Duration, packet: &[u8]) {
        if let (ConnectionState::Open, LinkState::Linked(link)) = (self.state, &mut self.link) {
            link.send_packet(now, &mut self.network, self.connection, packet);
        }
    }

    /// Whether packets go over a path, and not over the relay's WebSocket.
    pub fn uses_path(&self, now: Duration) -> bool {
        matches!(&self.link, LinkState::Linked(link) if link.uses_path(now))
    }

    pub fn is_closed(&self) -> bool {
        self.socket.is_closed()
    }

    /// Closes everything. The peer does nothing after this.
    pub fn close(&mut self) {
        self.state = ConnectionState::Idle;
        self.drop_link();
        self.backup = HeldBackup::default();
        self.socket.close(&mut self.network);
    }

    fn open_if_linked(&mut self) {
        if let (ConnectionState::Dialing { .. }, LinkState::Linked(_)) = (self.state, &self.link) {
            self.connection += 1;
            self.state = ConnectionState::Open;
            self.events.push_back(GuestEvent::Opened);
        }
    }

    fn drop_link(&mut self) {
        if let LinkState::Linked(mut link) = std::mem::replace(&mut self.link, LinkState::None) {
            link.close_path(&mut self.network);
        }
        if self.state == ConnectionState::Open {
            self.state = ConnectionState::Idle;
            self.events.push_back(GuestEvent::Closed(None));
        }
    }

    fn set_host_present(&mut self, is_present: bool) {
        self.is_host_present = is_present;
        if let LinkState::Linked(link) = &mut self.link {
            link.has_relay = is_present;
        }
    }

    /// Whether play goes on without the relay.
    fn has_live_path(&self, now: Duration) -> bool {
        let LinkState::Linked(link) = &self.link else { return false };
        link.path_silence(now).is_some_and(|silence| silence < FIRST_PATH_WAIT)
    }

    /// The WebSocket is over, for this reason.
    fn lose_relay(&mut self, now: Duration, failure: Failure) {
        self.set_host_present(false);
        self.socket.retry(now, &mut self.network);
        let is_fatal = failure.is_final() && (failure == Failure::Ended || !self.has_live_path(now));
        if is_fatal || !self.was_linked {
            self.give_up(failure.clone());
        }
        self.trouble = Some(failure);
    }

    fn give_up(&mut self, failure: Failure) {
        let event = match self.state {
            ConnectionState::Open => GuestEvent::Closed(Some(failure.to_string())),
            _ => GuestEvent::Failed(failure.clone()),
        };
        self.close();
        self.events.push_back(event);
        self.trouble = Some(failure);
    }

    fn handle_relay(&mut self, now: Duration, message: FromRelay) {
        match message {
            FromRelay::Packet { payload, .. } => self.handle_envelope(now, payload.0),
            FromRelay::Refused(failure) => self.lose_relay(now, failure),
            FromRelay::IceServers(servers) => self.ice_servers = servers,
            FromRelay::Joined { key, .. } if *self.config.pin.get_or_insert(key) != key => {
                self.lose_relay(now, Failure::WrongHost)
            }
            FromRelay::Joined { instance, .. } => {
                if self.host.replace(instance) != Some(instance) {
                    self.drop_link();
                    self.backup = HeldBackup::default();
                }
                self.socket.accepted();
                self.trouble = None;
                self.set_host_present(true);
                self.shake_hands(now);
            }
            FromRelay::HostAway => {
                self.socket.accepted();
                self.set_host_present(false);
            }
            FromRelay::Promoted { backup_key, epoch } => {
                let parts = std::mem::take(&mut self.backup).open(&backup_key);
                let succession = parts.and_then(|parts| Succession::from_parts(parts, epoch));
                if let Some(succession) =
                    succession.filter(|it| Some(it.config.secret.public_key()) == self.config.pin)
                {
                    self.events.push_back(GuestEvent::Promoted(succession.into()));
                }
            }
            _ => {}
        }
    }

    /// Starts a handshake if there is no link, or repeats one that has had no answer.
    fn shake_hands(&mut self, now: Duration) {
        let (true, Some(pin)) = (self.is_host_present, &self.config.pin) else { return };
        match &mut self.link {
            LinkState::None => {
                let request = Request {
                    wants_link: self.config.purpose != Purpose::Ask,
                    is_native: self.config.is_native,
                    can_host: matches!(self.config.purpose, Purpose::Play { can_host: true, .. }),
                };
                let Some(initiator) = Initiator::new(&self.config.private_key, pin, request) else {
                    return self.give_up(Failure::WrongHost);
                };
                self.link = LinkState::Handshaking { initiator: initiator.into(), sent: now };
            }
            LinkState::Handshaking { sent, .. } if now >= *sent + HANDSHAKE_RETRY => *sent = now,
            _ => return,
        }
        if let LinkState::Handshaking { initiator, .. } = &self.link {
            let packet = ToRelay::Packet { guest: 0, payload: Payload(&initiator.initiation) };
            self.socket.send(&mut self.network, &packet);
        }
    }

    fn handle_envelope(&mut self, now: Duration, bytes: &[u8]) {
        let has_live_path = self.has_live_path(now);
        match (decode(bytes), &mut self.link) {
            (Some(Envelope::Response(response)), LinkState::Handshaking { initiator, .. }) => {
                match initiator.read_response(response.0) {
                    Some(reply) => self.finish_handshake(now, reply),
                    None if !self.was_linked => self.give_up(Failure::WrongHost),
                    // It may answer an earlier handshake.
                    None => {}
                }
            }
            (Some(Envelope::Reset), LinkState::Linked(_)) if !has_live_path => self.drop_link(),
            (Some(Envelope::Data { .. }), _) => self.receive(now, Route::Relay, bytes),
            _ => {}
        }
    }

    fn finish_handshake(&mut self, now: Duration, reply: Reply) {
        let LinkState::Handshaking { initiator, .. } = std::mem::replace(&mut self.link, LinkState::None)
        else {
            return;
        };
        let (Some(cipher), Some(pin)) = (initiator.finish(), self.config.pin) else { return };
        if self.config.purpose == Purpose::Ask {
            self.close();
            return self.events.push_back(GuestEvent::Info(reply.info, pin));
        }
        let mut link = Link::new(now, 0, cipher, MAX_HELD_BYTES);
        link.uses_datagrams = self.config.is_native && reply.is_native;
        self.link = LinkState::Linked(link.into());
        self.was_linked = true;
        self.host_heard = now;
        self.hides_addresses = reply.hides_addresses;
        self.next_path_at = now;
        self.path_wait = FIRST_PATH_WAIT;
        self.open_if_linked();
        self.keep_path(now);
    }

    fn receive(&mut self, now: Duration, route: Route, bytes: &[u8]) {
        let LinkState::Linked(link) = &mut self.link else { return };
        let is_current = |state, connection| state == ConnectionState::Open && connection == self.connection;
        if let Some((connection, packet)) = link.receive(now, route, bytes)
            && is_current(self.state, connection)
        {
            self.events.push_back(GuestEvent::Packet(packet));
        }
        self.host_heard = link.last_heard;
        while let Some(message) = link.poll_control().transpose() {
            match message.as_deref().ok().and_then(decode) {
                Some(Control::Path { attempt, signal }) => {
                    link.receive_signal(&mut self.network, attempt, signal)
                }
                Some(Control::Closed { connection, reason }) if is_current(self.state, connection) => {
                    self.state = ConnectionState::Idle;
                    self.events
                        .push_back(GuestEvent::Closed((!reason.is_empty()).then(|| reason.to_owned())));
                }
                Some(Control::Closed { .. }) => {}
                Some(Control::BackupPart(id, sealed)) => self.backup.add(id, sealed.0),
                Some(Control::BackupComplete { parts, rank, is_last }) => {
                    if self.backup.rank.is_none() {
                        self.events.push_back(GuestEvent::Standby);
                    }
                    self.backup.complete(parts, rank);
                    self.backup.is_last = is_last;
                }
                None => return self.give_up(Failure::Malformed),
            }
        }
    }

    /// Offers a path, and a new one whenever the last has not worked for a while.
    fn keep_path(&mut self, now: Duration) {
        let (LinkState::Linked(link), Purpose::Play { tries_paths: true, .. }) =
            (&mut self.link, self.config.purpose)
        else {
            return;
        };
        if link.uses_path(now) {
            self.path_wait = FIRST_PATH_WAIT;
            self.next_path_at = now + FIRST_PATH_WAIT;
        } else if now >= self.next_path_at && link.has_relay {
            self.next_path_at = now + self.path_wait;
            self.path_wait = MAX_PATH_WAIT.min(2 * self.path_wait);
            self.next_path += 1;
            let config = PathConfig {
                servers: self.ice_servers.clone(),
                makes_offer: true,
                uses_turn: true,
                is_relay_only: self.hides_addresses,
                uses_datagrams: link.uses_datagrams,
            };
            link.open_path(&mut self.network, self.next_path, self.next_path, config);
        }
    }

    /// The relay agrees only if it has lost the host too.
    fn ask_to_take_over(&mut self, now: Duration) {
        let (Some(rank), Purpose::Play { can_host: true, .. }) = (self.backup.rank, self.config.purpose)
        else {
            return;
        };
        let is_next = self.backup.is_last && rank == 0;
        let has_waited = now >= self.host_heard + TAKE_OVER_AFTER + TAKE_OVER_STAGGER * rank.into();
        if (is_next || has_waited) && now >= self.last_take_over + TAKE_OVER_RETRY {
            self.last_take_over = now;
            self.socket.send(&mut self.network, &ToRelay::TakeOver);
        }
    }
}

/// It is short enough for eight bytes on the wire.
fn new_id() -> GuestId {
    u64::from_le_bytes(random_bytes()) >> 8
}

impl<N: Network> Peer for GuestPeer<N> {
    fn handle(&mut self, now: Duration, event: NetworkEvent<'_>) {
        let path = if let LinkState::Linked(link) = &self.link { link.path_id() } else { None };
        match event {
            NetworkEvent::RelayOpened => {
                let greeting = ToRelay::Join { code: self.config.code, guest: self.id };
                self.socket.opened(now, &mut self.network, &greeting);
            }
            NetworkEvent::RelayMessage(bytes) => {
                self.socket.heard(now);
                match FromRelay::read(bytes) {
                    Some(message) => self.handle_relay(now, message),
                    None => {
                        self.lose_relay(now, Failure::RelayUnreachable("it is not a Gaggle relay".into()))
                    }
                }
            }
            NetworkEvent::RelayClosed(cause) => self.lose_relay(now, Failure::RelayUnreachable(cause.into())),
            NetworkEvent::Signal(id, signal) => {
                if let (true, LinkState::Linked(link)) = (path == Some(id), &mut self.link) {
                    link.send_signal(now, &mut self.network, signal);
                }
            }
            NetworkEvent::PathPacket(id, bytes) if path == Some(id) => self.receive(now, Route::Path, bytes),
            NetworkEvent::PathPacket(..) => {}
        }
    }

    fn advance(&mut self, now: Duration) {
        if !self.socket.advance(now, &mut self.network, false) {
            self.lose_relay(now, Failure::RelayUnreachable("it does not answer".into()));
        }
        match &mut self.link {
            LinkState::Linked(link) if now > link.last_heard + link::TIMEOUT => self.drop_link(),
            LinkState::Linked(link) => link.advance(now, &mut self.network),
            _ => self.shake_hands(now),
        }
        self.keep_path(now);
        self.ask_to_take_over(now);

        if let ConnectionState::Dialing { since } = &mut self.state {
            let has_given_up = self.socket.is_closed();
            if has_given_up || now > *since.get_or_insert(now) + DIAL_TIMEOUT {
                self.state = ConnectionState::Idle;
                self.events
                    .push_back(GuestEvent::Failed(self.trouble.clone().unwrap_or(Failure::HostSilent)));
            }
        }
    }
}
