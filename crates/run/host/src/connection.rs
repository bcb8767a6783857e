//! The server's end of a connection, from this process or from the network.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use gaggle_protocol::MemoryLink;
use gaggle_relay_client::RelayConnection;
use gaggle_rooms::RoomConnection;
use gaggle_transport::CloseReason;

use crate::clock::Clock;

pub(crate) enum ClientConnection {
    /// It has an id if the player joined as a guest, and has taken the game over.
    Local {
        link: MemoryLink,
        player_id: Option<Arc<str>>,
    },
    Relayed {
        connection: RelayConnection,
        clock: Clock,
    },
    Remote {
        socket: gaggle_transport::Connection,
        address: Option<IpAddr>,
        clock: Clock,
    },
}

impl RoomConnection for ClientConnection {
    fn receive(&mut self, now: Duration, take: &mut dyn FnMut(Duration, Vec<u8>)) -> bool {
        match self {
            Self::Local { link, .. } => RoomConnection::receive(link, now, take),
            Self::Relayed { connection, clock } => {
                connection.receive(|packet| take(clock.at(packet.arrived).min(now), packet.bytes))
            }
            Self::Remote { socket, clock, .. } => {
                while let Some(packet) = socket.receive() {
                    take(clock.at(packet.arrived).min(now), packet.bytes);
                }
                if let Some(CloseReason::ByLimit(reason)) = socket.ending() {
                    tracing::info!("a guest is dropped: {reason}");
                }
                socket.ending().is_none()
            }
        }
    }

    fn send(&mut self, packet: &[u8]) {
        match self {
            Self::Local { link, .. } => MemoryLink::send(link, packet),
            Self::Relayed { connection, .. } => connection.send(packet),
            Self::Remote { socket, .. } => socket.send(packet),
        }
    }

    fn is_local(&self) -> bool {
        matches!(self, Self::Local { .. })
    }

    fn address(&self) -> Option<IpAddr> {
        match self {
            Self::Local { .. } => None,
            Self::Relayed { connection, .. } => connection.address,
            Self::Remote { address, .. } => *address,
        }
    }

    fn player_id(&self) -> Option<Arc<str>> {
        match self {
            Self::Local { player_id, .. } => player_id.clone(),
            Self::Relayed { connection, .. } => Some(connection.player_id.clone()),
            Self::Remote { .. } => None,
        }
    }

    fn admitted(&mut self) {
        if let Self::Relayed { connection, .. } = self {
            connection.mark_playing();
        }
    }

    fn close(self, reason: &str) {
        match self {
            Self::Local { .. } => {}
            Self::Relayed { connection, .. } => connection.close(reason),
            Self::Remote { socket, .. } => socket.close(reason),
        }
    }
}
