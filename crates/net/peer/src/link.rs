//! The encrypted link between a guest and its host, over the relay or over a path, whichever works.
//!
//! It carries the game's packets, which may be lost, and control messages, which arrive once and in order.

use std::time::Duration;

use gaggle_protocol::{MAX_PACKET, PacketChannel, RateLimiter};
use serde::{Deserialize, Serialize};
use snow::StatelessTransportState;

use crate::backup::PartId;
use crate::handshake::Envelope;
use crate::signal::{GuestId, Payload, ToRelay};
use crate::wire::{decode, encode};
use crate::{Network, PathConfig, PathId, PathSignal};

/// A link that is silent for this long is dropped.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(10);
const KEEP_ALIVE: Duration = Duration::from_millis(200);
/// A path that is silent for this long is left for the relay, until it is heard again.
const PATH_SILENCE: Duration = Duration::from_millis(500);
const TAG_BYTES: usize = 16;
/// Room for the largest packet, with its frame and its tag.
const MAX_FRAME_BYTES: usize = MAX_PACKET + 32;
const CONTROL_BYTES: RateLimiter = RateLimiter::new(512 << 10, 32 << 10);
/// A path takes one description and this many candidates, so that a peer cannot have it probe a whole network.
const MAX_SIGNALS: u32 = 40;
/// The payload of a control packet that only acknowledges others, and so needs no answer.
const ACK_ONLY: &[u8] = &[0];

#[derive(Serialize, Deserialize)]
struct Frame<'a> {
    /// Whether the sender has lately heard the receiver over the path.
    hears_path: bool,
    #[serde(borrow)]
    body: Body<'a>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Body<'a> {
    /// A guest numbers its connections, and makes a new one for each room.
    Game {
        connection: u32,
        #[serde(borrow)]
        packet: Payload<'a>,
    },
    Control(Payload<'a>),
    KeepAlive,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Control<'a> {
    /// A guest numbers its attempts to open a path.
    Path { attempt: u32, signal: PathSignal },
    /// Without a reason, the guest may connect again.
    Closed { connection: u32, reason: &'a str },
    /// One encrypted part of the next backup.
    BackupPart(PartId, Payload<'a>),
    /// These parts make a whole backup. The guest with the lowest `rank` tries to take over first. If it `is_last`,
    /// the host is leaving.
    BackupComplete { parts: Vec<PartId>, rank: u8, is_last: bool },
}

/// How a packet came.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Route {
    Relay,
    Path,
}

struct Path {
    id: PathId,
    attempt: u32,
    signals: u32,
    last_heard: Option<Duration>,
    /// What the other end last said of it.
    is_heard: bool,
    last_sent: Duration,
}

pub(crate) struct Link {
    /// What packets for the relay are addressed to.
    guest: GuestId,
    cipher: StatelessTransportState,
    next_nonce: u64,
    /// One more than the highest nonce received. A packet below it may be a replay, and is no sign of life.
    fresh_nonce: u64,
    /// A data channel is encrypted already, by keys that the link has vouched for. Datagrams are not.
    pub uses_datagrams: bool,
    /// Whether the relay can reach the other end.
    pub has_relay: bool,
    path: Option<Path>,
    control: PacketChannel,
    control_bytes: RateLimiter,
    owes_ack: bool,
    pub last_heard: Duration,
    last_sent: Duration,
}

impl Link {
    /// The other end's control messages may be `max_message` bytes long.
    pub fn new(now: Duration, guest: GuestId, cipher: StatelessTransportState, max_message: usize) -> Self {
        Self {
            guest,
            cipher,
            next_nonce: 0,
            fresh_nonce: 0,
            uses_datagrams: false,
            has_relay: true,
            path: None,
            control: PacketChannel::new(now, max_message),
            control_bytes: CONTROL_BYTES,
            owes_ack: false,
            last_heard: now,
            last_sent: now,
        }
    }

    pub fn path_id(&self) -> Option<PathId> {
        self.path.as_ref().map(|path| path.id)
    }

    /// The number of the latest attempt to open a path, or 0.
    pub fn attempt(&self) -> u32 {
        self.path.as_ref().map_or(0, |path| path.attempt)
    }

    /// Whether the path works in both directions.
    pub fn uses_path(&self, now: Duration) -> bool {
        self.hears_path(now) && self.path.as_ref().is_some_and(|path| path.is_heard)
    }

    fn hears_path(&self, now: Duration) -> bool {
        self.path_silence(now).is_some_and(|silence| silence < PATH_SILENCE)
    }

    /// `None` if no path has ever been heard from.
    pub fn path_silence(&self, now: Duration) -> Option<Duration> {
        Some(now.saturating_sub(self.path.as_ref()?.last_heard?))
    }

    /// Replaces any earlier path.
    pub fn open_path(&mut self, network: &mut dyn Network, id: PathId, attempt: u32, config: PathConfig) {
        self.close_path(network);
        self.path = Some(Path {
            id,
            attempt,
            signals: 0,
            last_heard: None,
            is_heard: false,
            last_sent: Duration::ZERO,
        });
        network.open_path(id, config);
    }

    pub fn close_path(&mut self, network: &mut dyn Network) {
        if let Some(path) = self.path.take() {
            network.close_path(path.id);
        }
    }

    /// Sends a signal of this end's path to the other end.
    pub fn send_signal(&mut self, now: Duration, network: &mut dyn Network, signal: PathSignal) {
        self.queue(&Control::Path { attempt: self.attempt(), signal });
        self.flush(now, network, false);
    }

    pub fn receive_signal(&mut self, network: &mut dyn Network, attempt: u32, signal: PathSignal) {
        if let Some(path) =
            self.path.as_mut().filter(|path| path.attempt == attempt && path.signals < MAX_SIGNALS)
        {
            path.signals += 1;
            network.signal_path(path.id, signal);
        }
    }

    pub fn send_packet(&mut self, now: Duration, network: &mut dyn Network, connection: u32, packet: &[u8]) {
        self.send(now, network, Body::Game { connection, packet: Payload(packet) });
    }

    /// Returns a number for [`Link::is_delivered`].
    pub fn queue(&mut self, message: &Control) -> u64 {
        self.control.send_message(&encode(message))
    }

    pub fn is_delivered(&self, message: u64) -> bool {
        self.control.is_delivered(message)
    }

    /// Sends the control messages that are queued or lost. If it `is_urgent`, no limit on their rate applies,
    /// and they take both routes.
    pub fn flush(&mut self, now: Duration, network: &mut dyn Network, is_urgent: bool) {
        self.control.advance(now);
        while self.control.poll_receipt().is_some() {}
        self.control.flush(if is_urgent { usize::MAX } else { self.control_bytes.left(now) });
        if std::mem::take(&mut self.owes_ack) {
            self.control.send(ACK_ONLY);
        }
        let mut packets = Vec::new();
        self.control.drain_packets(|packet| packets.push(packet.to_vec()));
        for packet in packets {
            self.control_bytes.spend(packet.len());
            let body = Body::Control(Payload(&packet));
            self.send(now, network, body);
            if is_urgent && self.has_relay && self.uses_path(now) {
                self.send_over(now, network, Route::Relay, body);
            }
        }
    }

    /// Sends what is due: control messages, and signs of life on the route in use and on the path.
    pub fn advance(&mut self, now: Duration, network: &mut dyn Network) {
        self.flush(now, network, false);
        if now >= self.last_sent + KEEP_ALIVE {
            self.send(now, network, Body::KeepAlive);
        }
        if self.path.as_ref().is_some_and(|path| now >= path.last_sent + KEEP_ALIVE) {
            self.send_over(now, network, Route::Path, Body::KeepAlive);
        }
    }

    fn send(&mut self, now: Duration, network: &mut dyn Network, body: Body) {
        self.last_sent = now;
        let route = if self.has_relay && !self.uses_path(now) { Route::Relay } else { Route::Path };
        self.send_over(now, network, route, body);
    }

    fn send_over(&mut self, now: Duration, network: &mut dyn Network, route: Route, body: Body) {
        let mut bytes = encode(&Frame { hears_path: self.hears_path(now), body });
        if route == Route::Relay || self.uses_datagrams {
            let Some(sealed) = self.seal(&bytes) else { return };
            bytes = sealed;
        }
        if route == Route::Relay {
            let message = ToRelay::Packet { guest: self.guest, payload: Payload(&bytes) };
            network.send_to_relay(&message.to_bytes(), true);
        } else if let Some(path) = &mut self.path {
            path.last_sent = now;
            network.send_on_path(path.id, &bytes);
        }
    }

    fn seal(&mut self, frame: &[u8]) -> Option<Vec<u8>> {
        let mut sealed = [0; MAX_FRAME_BYTES + TAG_BYTES];
        let nonce = self.next_nonce;
        self.next_nonce += 1;
        let len = self.cipher.write_message(nonce, frame, &mut sealed).ok()?;
        Some(encode(&Envelope::Data { nonce, sealed: Payload(&sealed[..len]) }))
    }

    /// Returns the game's packet in `bytes`, if there is one, with the number of its connection. Anything that is forged or
    /// damaged is ignored, since anyone can send a datagram.
    pub fn receive(&mut self, now: Duration, route: Route, bytes: &[u8]) -> Option<(u32, Vec<u8>)> {
        let mut opened = [0; MAX_FRAME_BYTES];
        let mut is_fresh = true;
        let frame: Frame = if route == Route::Relay || self.uses_datagrams {
            let Envelope::Data { nonce, sealed } = decode(bytes)? else { return None };
            let len = self.cipher.read_message(nonce, sealed.0, &mut opened).ok()?;
            is_fresh = nonce >= self.fresh_nonce;
            self.fresh_nonce = self.fresh_nonce.max(nonce.saturating_add(1));
            decode(&opened[..len])?
        } else {
            decode(bytes)?
        };
        if is_fresh {
            self.last_heard = now;
        }
        // A path may be slower than the relay, so that all its packets are overtaken.
        if let Some(path) = self.path.as_mut().filter(|_| route == Route::Path) {
            path.last_heard = Some(now);
            path.is_heard = frame.hears_path;
        }
        match frame.body {
            Body::Game { connection, packet } => return Some((connection, packet.0.to_vec())),
            Body::Control(packet) => self.owes_ack |= self.control.receive(now, packet.0).ok()? != ACK_ONLY,
            Body::KeepAlive => {}
        }
        None
    }

    /// The next control message, to be decoded as a [`Control`]. It fails if the other end has broken the protocol.
    pub fn poll_control(&mut self) -> Result<Option<Vec<u8>>, gaggle_protocol::Malformed> {
        self.control.poll_message()
    }
}
