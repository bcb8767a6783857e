//! A host and its guests, who meet at a relay. Natives and browsers run this same code.
//!
//! Each peer has a WebSocket to the relay, which carries [`signal`] messages. Through it, a guest and the host make a
//! *link*: a Noise session that the relay cannot read. Play starts over the relay at once. The two ends then exchange
//! WebRTC's descriptions over the link, and move their packets to the *path* that ICE finds, for as long as it works.
//!
//! Nothing here touches a socket or a clock. The platform provides a [`Network`], and passes its events to a [`Peer`].

mod backup;
mod code;
mod failure;
mod guest;
mod handshake;
mod host;
mod invitation;
mod keys;
mod link;
mod network;
mod relay_socket;
pub mod signal;
mod succession;
mod wire;

pub use code::Code;
pub use failure::Failure;
pub use guest::{GuestConfig, GuestEvent, GuestPeer, Purpose};
pub use handshake::GameInfo;
pub use host::{ConnectionId, HostEvent, HostPeer};
pub use invitation::{Invitation, relay_base};
pub use keys::{HostSecret, PublicKey, public_key, random_bytes};
pub use network::{Network, NetworkEvent, PathConfig, PathId, PathSignal, Peer};
pub use succession::{HostConfig, HostSettings, Succession};
