//! Hosts and joins through a relay, natively. It gives `gaggle-peer` a WebSocket, WebRTC and a clock.

mod client;
mod driver;
mod guest;
mod host;
mod network;
mod path;

pub use bytes::Bytes;
pub use client::RelayClient;
pub use guest::{GuestOptions, Migration, RelaySocket};
pub use host::{FileSource, RelayConnection, RelayHost, RelayHostEvent};
