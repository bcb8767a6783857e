//! What each platform provides: one WebSocket to the relay, and a WebRTC connection for each path.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::signal::IceServer;

/// A peer never uses the same one twice.
pub type PathId = u32;

/// No call waits, and none calls back into the peer.
pub trait Network {
    /// Opens the WebSocket, and drops any earlier one with its events.
    fn connect_relay(&mut self);

    /// Closes the WebSocket once what is queued has been sent.
    fn close_relay(&mut self);

    /// A message that `may_be_lost` is dropped instead of waiting long behind others.
    fn send_to_relay(&mut self, message: &[u8], may_be_lost: bool);

    fn open_path(&mut self, path: PathId, config: PathConfig);

    fn signal_path(&mut self, path: PathId, signal: PathSignal);

    /// The packet is dropped if the path is not open or is congested.
    fn send_on_path(&mut self, path: PathId, packet: &[u8]);

    fn close_path(&mut self, path: PathId);
}

pub struct PathConfig {
    pub servers: Vec<IceServer>,
    /// The guest makes the offer and opens the data channel, which is unordered and unreliable.
    pub makes_offer: bool,
    /// Whether to ask TURN for a port. One end's is enough, unless both must hide their addresses.
    pub uses_turn: bool,
    /// Whether to use only TURN, and reveal no other address.
    pub is_relay_only: bool,
    /// Between two natives, packets go straight over the pair of addresses that ICE has chosen, because a data channel
    /// slows down on a lossy link.
    pub uses_datagrams: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PathSignal {
    /// The SDP of an offer or an answer.
    Description(String),
    Candidate(String),
}

pub enum NetworkEvent<'a> {
    RelayOpened,
    RelayMessage(&'a [u8]),
    /// The WebSocket has closed, or could not be opened, for this cause.
    RelayClosed(&'a str),
    /// It is for the other end of the path.
    Signal(PathId, PathSignal),
    PathPacket(PathId, &'a [u8]),
}

/// A host or a guest.
pub trait Peer {
    fn handle(&mut self, now: Duration, event: NetworkEvent<'_>);

    /// Call it at least every 50 ms.
    fn advance(&mut self, now: Duration);
}
