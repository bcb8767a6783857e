//! The life of each WebSocket, and what its messages do.

use std::net::IpAddr;
use std::time::Duration;

use gaggle_peer::signal::{FromRelay, GuestId, Payload, ToRelay, VERSION};
use gaggle_peer::{Code, Failure};
use gaggle_protocol::RateLimiter;
use gaggle_transport::MessageSender;
use gaggle_transport::limits::CONNECTIONS_PER_ADDRESS;

use crate::credentials::RENEWAL;
use crate::state::{HostState, Role, Socket, SocketId, State};

/// For all of a guest's messages, and for those of a host that are not packets for its guests.
const MESSAGES: RateLimiter = RateLimiter::new(1500, 4500);
/// What a packet costs beyond its own bytes, so that tiny ones are not free.
const PACKET_OVERHEAD: usize = 48;
const GREETING_TIMEOUT: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(15);

impl State {
    pub fn add_socket(&mut self, now: Duration, sender: MessageSender, origin: IpAddr) -> SocketId {
        self.last_number += 1;
        let id = self.last_number;
        let socket = Socket {
            sender,
            origin,
            role: Role::New,
            messages: MESSAGES,
            last_heard: now,
            credentials_issued: now,
        };
        self.sockets.insert(id, socket);
        let from_there = self.sockets_by_origin.entry(origin).or_default();
        *from_there += 1;
        if *from_there > CONNECTIONS_PER_ADDRESS && !origin.is_loopback() {
            self.refuse(now, id, Failure::RelayFull);
        }
        id
    }

    pub fn remove_socket(&mut self, now: Duration, id: SocketId) {
        let Some(socket) = self.sockets.remove(&id) else { return };
        if let Some(count @ 2..) = self.sockets_by_origin.remove(&socket.origin) {
            self.sockets_by_origin.insert(socket.origin, count - 1);
        }
        match socket.role {
            Role::Host(code) => self.lose_host(now, code),
            Role::Guest(code, guest) => self.remove_guest(code, guest),
            Role::New | Role::Compatible => {}
        }
    }

    /// Tells the peer why, and closes its socket.
    pub fn refuse(&mut self, now: Duration, id: SocketId, failure: Failure) {
        tracing::debug!("a connection is closed: {failure}");
        self.counters.refusals += 1;
        self.send(id, &FromRelay::Refused(failure));
        self.remove_socket(now, id);
    }

    /// Returns whether the socket is still open.
    pub fn receive(&mut self, now: Duration, id: SocketId, bytes: &[u8]) -> bool {
        if let Err(failure) = self.handle(now, id, bytes) {
            self.refuse(now, id, failure);
        }
        self.sockets.contains_key(&id)
    }

    fn handle(&mut self, now: Duration, id: SocketId, bytes: &[u8]) -> Result<(), Failure> {
        let Some(socket) = self.sockets.get_mut(&id) else { return Ok(()) };
        let message = ToRelay::read(bytes).ok_or(Failure::Malformed)?;
        let role = socket.role;
        socket.last_heard = now;
        if let (Role::Host(code), &ToRelay::Packet { guest, payload }) = (role, &message)
            && let Some(&to) = self.games.get(&code).and_then(|game| game.guests.get(&guest))
        {
            return self.pass_to_guest(now, code, to, payload);
        }
        if !socket.messages.take(now) {
            return Err(Failure::Flood);
        }
        match (role, message) {
            (Role::New, ToRelay::Version(VERSION)) => socket.role = Role::Compatible,
            (Role::New, ToRelay::Version(theirs)) => {
                return Err(if theirs < VERSION { Failure::NewerRelay } else { Failure::OlderRelay });
            }
            (Role::Compatible, ToRelay::Host(registration)) => self.register(now, id, &registration)?,
            (Role::Compatible, ToRelay::Join { code, guest }) => self.join(now, id, code, guest)?,
            (Role::Host(_) | Role::Guest(..), ToRelay::Ping) => self.send(id, &FromRelay::Pong),
            (Role::Guest(code, guest), ToRelay::Packet { payload, .. }) => {
                self.pass_to_host(now, code, guest, payload)?
            }
            (Role::Guest(code, guest), ToRelay::TakeOver) => self.promote(now, code, guest),
            (Role::Host(code), message) => self.handle_host(now, code, message)?,
            _ => return Err(Failure::Malformed),
        }
        Ok(())
    }

    fn pass_to_guest(
        &mut self,
        now: Duration,
        code: Code,
        to: SocketId,
        payload: Payload,
    ) -> Result<(), Failure> {
        let cost = payload.0.len() + PACKET_OVERHEAD;
        match self.charge_packet(now, code, cost) {
            Ok(true) => self.pass(to, 0, payload),
            Ok(false) => {
                let excess = &mut self.games.get_mut(&code).ok_or(Failure::Ended)?.excess_bytes;
                excess.spend(cost);
                if excess.left(now) == 0 {
                    return Err(Failure::Flood);
                }
            }
            Err(failure) => self.refuse(now, to, failure),
        }
        Ok(())
    }

    fn pass_to_host(
        &mut self,
        now: Duration,
        code: Code,
        guest: GuestId,
        payload: Payload,
    ) -> Result<(), Failure> {
        if let Some(HostState::Present(host)) = self.games.get(&code).map(|game| game.host)
            && self.charge_packet(now, code, payload.0.len() + PACKET_OVERHEAD)?
        {
            self.pass(host, guest, payload);
        }
        Ok(())
    }

    fn pass(&mut self, to: SocketId, guest: GuestId, payload: Payload) {
        if let Some(socket) = self.sockets.get(&to) {
            self.counters.websocket_packets += 1;
            self.counters.websocket_bytes += payload.0.len() as u64;
            socket.sender.send(FromRelay::Packet { guest, payload }.to_bytes(), true);
        }
    }

    /// Call it about once a second. It closes silent sockets, renews credentials, and forgets what has expired.
    pub fn sweep(&mut self, now: Duration) {
        let mut silent = Vec::new();
        let mut due = Vec::new();
        for (&id, socket) in &self.sockets {
            let is_new = matches!(socket.role, Role::New | Role::Compatible);
            if now > socket.last_heard + if is_new { GREETING_TIMEOUT } else { TIMEOUT } {
                silent.push(id);
            } else if now > socket.credentials_issued + RENEWAL {
                due.push(id);
            }
        }
        for id in silent {
            self.refuse(now, id, Failure::Silent);
        }
        for id in due {
            self.issue_credentials(now, id);
        }
        self.sweep_games(now);
        self.guesses.sweep(now);
        self.quotas.sweep(now);
        self.files.sweep(now);
    }

    pub fn issue_credentials(&mut self, now: Duration, id: SocketId) {
        let Some(socket) = self.sockets.get_mut(&id) else { return };
        let (Role::Host(code) | Role::Guest(code, _)) = socket.role else { return };
        socket.credentials_issued = now;
        if let Some(game) = self.games.get(&code) {
            self.send(id, &FromRelay::IceServers(self.credentials.issue(game.number, id)));
        }
    }
}
