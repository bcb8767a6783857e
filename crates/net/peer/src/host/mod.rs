//! A host: registers its game at the relay, and turns its guests' links into connections.

mod backups;
mod guests;

use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use self::backups::Departure;
use self::guests::Guest;
use crate::backup::BackupSource;
use crate::link::Route;
use crate::relay_socket::RelaySocket;
use crate::signal::{
    FileHash, FromRelay, GuestId, IceServer, Listing, MAX_TITLE_CHARS, Registration, ToRelay,
};
use crate::{Failure, HostConfig, Network, NetworkEvent, PathId, Peer, random_bytes};

/// How long a new host keeps trying while the relay still has the one that it replaces.
const CODE_WAIT: Duration = Duration::from_secs(6);
const MAX_GAME_ID_CHARS: usize = 200;

/// A host never uses the same one twice.
pub type ConnectionId = u32;

pub enum HostEvent {
    /// Guests can join. It comes again after each `RelayLost`.
    Registered,
    /// The relay is lost, for this reason. Guests with a path play on, and the host keeps trying.
    RelayLost(Failure),
    /// The game is not hosted at the relay, and will not be.
    Failed(Failure),
    /// `address` is a pseudonym, which is the same for guests who share an IP address.
    Connected {
        connection: ConnectionId,
        player_id: String,
        address: Option<IpAddr>,
    },
    Packet(ConnectionId, Vec<u8>),
    Disconnected(ConnectionId),
    /// Upload the file to the relay with this ticket, or call [`HostPeer::lacks_file`].
    FileWanted {
        hash: FileHash,
        ticket: [u8; 16],
    },
}

pub struct HostPeer<N> {
    pub network: N,
    /// Its `info` and `settings` may be changed at any time.
    pub config: HostConfig,
    /// How many players the public list shows.
    pub players: u32,
    /// The game's files with its secrets, which a successor needs. They go with the backups.
    pub game_files: Arc<[u8]>,
    is_native: bool,
    instance: u64,
    socket: RelaySocket,
    /// It is present while the relay has this host.
    ticket: Option<[u8; 16]>,
    /// Until the game has been registered, by this host or an earlier one, any trouble is final.
    was_registered: bool,
    started: Option<Duration>,
    ice_servers: Vec<IceServer>,
    listing: Option<Listing>,
    guests: BTreeMap<GuestId, Guest>,
    by_connection: BTreeMap<ConnectionId, GuestId>,
    by_path: BTreeMap<PathId, GuestId>,
    last_connection: ConnectionId,
    last_path: PathId,
    backups: Option<BackupSource>,
    /// The guests who hold backups, in the order in which they would take over.
    standbys: Vec<GuestId>,
    last_backup: Duration,
    departure: Option<Departure>,
    events: VecDeque<HostEvent>,
}

impl<N: Network> HostPeer<N> {
    pub fn new(network: N, config: HostConfig, is_native: bool) -> Self {
        Self {
            network,
            players: 0,
            game_files: Arc::default(),
            is_native,
            instance: u64::from_le_bytes(random_bytes()),
            socket: RelaySocket::new(),
            ticket: None,
            was_registered: config.epoch > 0,
            started: None,
            ice_servers: Vec::new(),
            listing: None,
            guests: BTreeMap::new(),
            by_connection: BTreeMap::new(),
            by_path: BTreeMap::new(),
            last_connection: 0,
            last_path: 0,
            backups: config.migrates.then(BackupSource::new),
            standbys: Vec::new(),
            last_backup: Duration::ZERO,
            departure: None,
            events: VecDeque::new(),
            config,
        }
    }

    pub fn poll(&mut self) -> Option<HostEvent> {
        self.events.pop_front()
    }

    pub fn lacks_file(&mut self, hash: FileHash) {
        self.socket.send(&mut self.network, &ToRelay::NoFile(hash));
    }

    /// Whether it has failed or left, and does nothing more.
    pub fn is_closed(&self) -> bool {
        self.socket.is_closed()
    }

    fn close_all(&mut self) {
        self.socket.close(&mut self.network);
        while let Some((&id, _)) = self.guests.first_key_value() {
            self.remove_guest(id);
        }
    }

    fn lose_relay(&mut self, now: Duration, failure: Failure) {
        let was_listed = self.ticket.take().is_some();
        self.listing = None;
        for guest in self.guests.values_mut() {
            guest.set_relay(false);
        }
        self.socket.retry(now, &mut self.network);
        let waits_for_code = failure == Failure::CodeTaken && now < self.started.unwrap_or(now) + CODE_WAIT;
        if failure == Failure::Superseded || !self.was_registered && !waits_for_code {
            self.events.push_back(HostEvent::Failed(failure));
            self.close_all();
        } else if was_listed {
            self.events.push_back(HostEvent::RelayLost(failure));
        }
    }

    fn handle_relay(&mut self, now: Duration, message: FromRelay) {
        match message {
            FromRelay::Packet { guest, payload } => self.handle_envelope(now, guest, payload.0),
            FromRelay::Refused(failure) => self.lose_relay(now, failure),
            FromRelay::Hosting { ticket } => {
                self.socket.accepted();
                self.ticket = Some(ticket);
                self.was_registered = true;
                self.announce_standbys();
                self.events.push_back(HostEvent::Registered);
            }
            FromRelay::IceServers(servers) => self.ice_servers = servers,
            FromRelay::GuestJoined { guest, address } => self.add_guest(guest, address.map(IpAddr::from)),
            FromRelay::GuestLeft(id) => self.handle_guest_left(now, id),
            FromRelay::WantFile(hash) => {
                self.events.extend(self.ticket.map(|ticket| HostEvent::FileWanted { hash, ticket }))
            }
            _ => {}
        }
    }

    fn update_listing(&mut self) {
        let settings = &self.config.settings;
        let title = settings.public_title.as_ref().filter(|_| !settings.is_locked && self.ticket.is_some());
        let listing = title.map(|title| Listing {
            game: settings.game.chars().take(MAX_GAME_ID_CHARS).collect(),
            title: title.chars().take(MAX_TITLE_CHARS).collect(),
            players: self.players,
            max_players: settings.max_players,
        });
        if listing != self.listing {
            self.socket.send(&mut self.network, &ToRelay::List(listing.clone()));
            self.listing = listing;
        }
    }
}

impl<N: Network> Peer for HostPeer<N> {
    fn handle(&mut self, now: Duration, event: NetworkEvent<'_>) {
        match event {
            NetworkEvent::RelayOpened => {
                let registration = Registration {
                    claim: self.config.secret.claim(),
                    key: self.config.secret.public_key(),
                    epoch: self.config.epoch,
                    instance: self.instance,
                    backup_key: self.backups.as_ref().map(|backups| backups.key),
                };
                self.socket.opened(now, &mut self.network, &ToRelay::Host(registration));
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
            NetworkEvent::Signal(path, signal) => {
                if let Some(link) = self.by_path.get(&path).and_then(|id| self.guests.get_mut(id)?.link()) {
                    link.send_signal(now, &mut self.network, signal);
                }
            }
            NetworkEvent::PathPacket(path, bytes) => {
                if let Some(&id) = self.by_path.get(&path) {
                    self.receive(now, id, Route::Path, bytes);
                }
            }
        }
    }

    fn advance(&mut self, now: Duration) {
        self.started.get_or_insert(now);
        if !self.socket.advance(now, &mut self.network, true) {
            self.lose_relay(now, Failure::RelayUnreachable("it does not answer".into()));
        }
        self.send_backups();
        self.advance_guests(now);
        self.update_listing();
        self.continue_departure(now);
    }
}
