//! The host's side of each guest: the handshake, the link, and the connection in it.

use std::net::IpAddr;
use std::time::Duration;

use gaggle_protocol::RateLimiter;

use super::{ConnectionId, HostEvent, HostPeer};
use crate::backup::Standby;
use crate::handshake::{self, Envelope, Reply};
use crate::link::{self, Control, Link, Route};
use crate::signal::{GuestId, Payload, ToRelay};
use crate::wire::{decode, encode};
use crate::{Failure, Network, PathConfig, PathSignal, PublicKey};

const MAX_GUESTS: usize = 8192;
/// The largest control message of a guest is an SDP.
const MAX_CONTROL_BYTES: usize = 16 << 10;
/// The server has the same limit for the game's packets alone.
const PACKETS: RateLimiter = RateLimiter::new(1200, 3600);
/// Each of these costs the host real work: a handshake, a path or a connection.
const REQUESTS: RateLimiter = RateLimiter::new(4, 40);
const HANDSHAKE_COST: usize = 4;
const PATH_COST: usize = 12;

pub(super) struct Guest {
    address: Option<IpAddr>,
    packets: RateLimiter,
    requests: RateLimiter,
    /// The last initiation and its response, which is repeated if the initiation is.
    handshake: Option<[Vec<u8>; 2]>,
    pub linked: Option<LinkedGuest>,
}

pub(super) struct LinkedGuest {
    pub link: Link,
    key: PublicKey,
    pub can_host: bool,
    /// Whether a room has taken its player, and has not sent them away for good since.
    pub is_playing: bool,
    /// The guest's own number for its latest connection, and this host's while it is open.
    number: u32,
    pub connection: Option<ConnectionId>,
    /// When the link was made.
    pub since: Duration,
    pub standby: Standby,
}

impl Guest {
    pub fn link(&mut self) -> Option<&mut Link> {
        self.linked.as_mut().map(|linked| &mut linked.link)
    }

    pub fn set_relay(&mut self, has_relay: bool) {
        if let Some(link) = self.link() {
            link.has_relay = has_relay;
        }
    }
}

fn can_afford(limiter: &mut RateLimiter, now: Duration, cost: usize) -> bool {
    let has_enough = limiter.left(now) >= cost;
    limiter.spend(cost);
    has_enough
}

impl<N: Network> HostPeer<N> {
    pub fn send(&mut self, now: Duration, connection: ConnectionId, packet: &[u8]) {
        if let Some(linked) =
            self.by_connection.get(&connection).and_then(|id| self.guests.get_mut(id)?.linked.as_mut())
        {
            linked.link.send_packet(now, &mut self.network, linked.number, packet);
        }
    }

    /// With an empty reason, the guest may connect again.
    pub fn close(&mut self, connection: ConnectionId, reason: &str) {
        let Some(&id) = self.by_connection.get(&connection) else { return };
        self.disconnect(Some(connection));
        let Some(linked) = self.guests.get_mut(&id).and_then(|guest| guest.linked.as_mut()) else { return };
        linked.connection = None;
        linked.link.queue(&Control::Closed { connection: linked.number, reason });
        if !reason.is_empty() {
            linked.is_playing = false;
            self.dismiss_standby(id);
        }
    }

    pub(super) fn add_guest(&mut self, id: GuestId, address: Option<IpAddr>) {
        if let Some(guest) = self.guests.get_mut(&id) {
            guest.set_relay(true);
        } else if self.guests.len() < MAX_GUESTS {
            self.guests.insert(
                id,
                Guest { address, packets: PACKETS, requests: REQUESTS, handshake: None, linked: None },
            );
        }
    }

    /// A guest whose path works plays on without the relay.
    pub(super) fn handle_guest_left(&mut self, now: Duration, id: GuestId) {
        match self.guests.get_mut(&id).and_then(Guest::link) {
            Some(link) if link.path_silence(now).is_some() => link.has_relay = false,
            _ => self.remove_guest(id),
        }
    }

    pub(super) fn remove_guest(&mut self, id: GuestId) {
        self.drop_link(id);
        self.guests.remove(&id);
    }

    fn drop_link(&mut self, id: GuestId) {
        let Some(guest) = self.guests.get_mut(&id) else { return };
        guest.handshake = None;
        let Some(mut linked) = guest.linked.take() else { return };
        if let Some(path) = linked.link.path_id() {
            self.by_path.remove(&path);
        }
        linked.link.close_path(&mut self.network);
        self.dismiss_standby(id);
        self.disconnect(linked.connection);
    }

    fn disconnect(&mut self, connection: Option<ConnectionId>) {
        if let Some(connection) = connection {
            self.by_connection.remove(&connection);
            self.events.push_back(HostEvent::Disconnected(connection));
        }
    }

    /// Tells the guest why, over its link and through the relay, and forgets it.
    fn kick(&mut self, now: Duration, id: GuestId, failure: Failure) {
        if let Some(linked) = self.guests.get_mut(&id).and_then(|guest| guest.linked.as_mut()) {
            linked.link.queue(&Control::Closed { connection: linked.number, reason: &failure.to_string() });
            linked.link.flush(now, &mut self.network, false);
        }
        self.socket.send(&mut self.network, &ToRelay::Kick(id, failure));
        self.remove_guest(id);
    }

    fn reply(&mut self, guest: GuestId, envelope: &[u8]) {
        self.socket.send(&mut self.network, &ToRelay::Packet { guest, payload: Payload(envelope) });
    }

    pub(super) fn handle_envelope(&mut self, now: Duration, id: GuestId, bytes: &[u8]) {
        let Some(guest) = self.guests.get(&id) else { return };
        match decode(bytes) {
            Some(Envelope::Data { .. }) if guest.linked.is_some() => {
                self.receive(now, id, Route::Relay, bytes)
            }
            Some(Envelope::Data { .. }) => self.reply(id, &encode(&Envelope::Reset)),
            Some(Envelope::Initiation(initiation)) => self.shake_hands(now, id, initiation.0),
            _ => self.kick(now, id, Failure::Malformed),
        }
    }

    fn shake_hands(&mut self, now: Duration, id: GuestId, initiation: &[u8]) {
        let Some(guest) = self.guests.get_mut(&id) else { return };
        if let Some([known, response]) = &guest.handshake
            && known == initiation
        {
            let response = response.clone();
            return self.reply(id, &response);
        }
        // The relay cannot end a link that works without it. A host that is leaving lets guests wait for its successor.
        if guest.link().is_some_and(|link| link.uses_path(now)) || self.departure.is_some() {
            return;
        }
        if !can_afford(&mut guest.requests, now, HANDSHAKE_COST) {
            return self.kick(now, id, Failure::Flood);
        }
        let reply = Reply {
            info: self.config.info.clone(),
            is_native: self.is_native,
            hides_addresses: self.config.settings.hides_addresses,
        };
        let Some(accepted) = handshake::respond(&self.config.secret.private_key(), initiation, &reply) else {
            return self.kick(now, id, Failure::WrongHost);
        };
        self.reply(id, &accepted.response);
        self.drop_link(id);
        let Some(guest) = self.guests.get_mut(&id) else { return };
        guest.handshake = Some([initiation.to_vec(), accepted.response]);
        if accepted.request.wants_link {
            let mut link = Link::new(now, id, accepted.cipher, MAX_CONTROL_BYTES);
            link.uses_datagrams = self.is_native && accepted.request.is_native;
            guest.linked = Some(LinkedGuest {
                link,
                key: accepted.guest_key,
                can_host: accepted.request.can_host,
                is_playing: false,
                number: 0,
                connection: None,
                since: now,
                standby: Standby::default(),
            });
        }
    }

    pub(super) fn receive(&mut self, now: Duration, id: GuestId, route: Route, bytes: &[u8]) {
        let Some(guest) = self.guests.get_mut(&id) else { return };
        if !guest.packets.take(now) {
            return self.kick(now, id, Failure::Flood);
        }
        let packet = guest.link().and_then(|link| link.receive(now, route, bytes));
        let outcome = packet.map_or(Ok(()), |(number, packet)| self.handle_packet(now, id, number, packet));
        if let Err(failure) = outcome.and_then(|()| self.read_control(now, id)) {
            self.kick(now, id, failure);
        }
    }

    /// A packet with a higher number than any before starts a new connection.
    fn handle_packet(
        &mut self,
        now: Duration,
        id: GuestId,
        number: u32,
        packet: Vec<u8>,
    ) -> Result<(), Failure> {
        let Some(Guest { linked: Some(linked), requests, address, .. }) = self.guests.get_mut(&id) else {
            return Ok(());
        };
        if number > linked.number && self.departure.is_none() {
            if !requests.take(now) {
                return Err(Failure::Flood);
            }
            self.last_connection += 1;
            let connection = self.last_connection;
            let player_id = self.config.player_id(&linked.key);
            let address = *address;
            linked.number = number;
            let replaced = linked.connection.replace(connection);
            self.disconnect(replaced);
            self.by_connection.insert(connection, id);
            self.events.push_back(HostEvent::Connected { connection, player_id, address });
            self.events.push_back(HostEvent::Packet(connection, packet));
        } else if let Some(connection) = linked.connection.filter(|_| number == linked.number) {
            self.events.push_back(HostEvent::Packet(connection, packet));
        }
        Ok(())
    }

    fn read_control(&mut self, now: Duration, id: GuestId) -> Result<(), Failure> {
        while let Some(Guest { linked: Some(linked), requests, .. }) = self.guests.get_mut(&id)
            && let Some(message) = linked.link.poll_control().map_err(|_| Failure::Malformed)?
        {
            match decode(&message).ok_or(Failure::Malformed)? {
                Control::Path { attempt, signal } => {
                    if attempt > linked.link.attempt() && matches!(signal, PathSignal::Description(_)) {
                        if !can_afford(requests, now, PATH_COST) {
                            return Err(Failure::Flood);
                        }
                        if let Some(old) = linked.link.path_id() {
                            self.by_path.remove(&old);
                        }
                        self.last_path += 1;
                        self.by_path.insert(self.last_path, id);
                        let config = PathConfig {
                            servers: self.ice_servers.clone(),
                            makes_offer: false,
                            uses_turn: self.config.settings.hides_addresses,
                            is_relay_only: self.config.settings.hides_addresses,
                            uses_datagrams: linked.link.uses_datagrams,
                        };
                        linked.link.open_path(&mut self.network, self.last_path, attempt, config);
                    }
                    linked.link.receive_signal(&mut self.network, attempt, signal);
                }
                Control::Closed { connection: number, .. } => {
                    let closed = linked.connection.take_if(|_| number == linked.number);
                    self.disconnect(closed);
                }
                Control::BackupPart(..) | Control::BackupComplete { .. } => return Err(Failure::Malformed),
            }
        }
        Ok(())
    }

    pub(super) fn advance_guests(&mut self, now: Duration) {
        let mut silent = Vec::new();
        for (&id, guest) in &mut self.guests {
            match guest.link() {
                Some(link) if now > link.last_heard + link::TIMEOUT => silent.push(id),
                Some(link) => link.advance(now, &mut self.network),
                // The relay names its guests again when it is back.
                None if self.ticket.is_none() => silent.push(id),
                None => {}
            }
        }
        for id in silent {
            self.kick(now, id, Failure::Silent);
        }
    }
}
