//! Carries packets over WebTransport or WebSocket, and files over HTTP, all on one port number.
//!
//! A [`Listener`] and a [`Dialer`] each own a network thread, which only queues packets and records when they
//! came. Nothing here knows what the bytes mean.

mod connection;
mod crypto;
mod dialer;
pub mod http_server;
pub mod limits;
mod link;
mod listener;
mod message_socket;
mod native_socket;
mod network;
mod quic;
mod resource;
mod status_port;
#[cfg(test)]
mod tests;
mod watched_files;
mod websocket;

pub use connection::{CloseReason, Connection, Packet, Transport};
pub use dialer::{DialError, Dialer, HttpClient, PendingDial};
pub use link::{JoinLink, LinkError, Pin, Secret};
pub use listener::{
    Certificates, ConnectionLimiter, ConnectionPermit, ListenError, Listener, ListenerConfig, bind_tcp,
    bind_tcp_and_udp, bind_udp, local_network_address, new_server_key, origin_of,
};
pub use message_socket::{MessageQueue, MessageSender, MessageSocket, message_queue};
pub use native_socket::NativeSocket;
pub use network::{NetworkThread, OpenConnections, is_network_thread};
pub use resource::Resource;
pub use status_port::StatusPort;
pub use url::Url;
pub use watched_files::WatchedFiles;
