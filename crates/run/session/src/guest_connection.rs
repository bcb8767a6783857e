//! The connections of an [`crate::InlineServer`]: its own players', and its guests'.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use gaggle_protocol::MemoryLink;
use gaggle_rooms::RoomConnection;

/// A guest's connection, which the platform carries. Dropping it closes it, and lets the guest connect again.
pub trait GuestConnection {
    fn next_packet(&mut self) -> Option<Vec<u8>>;

    fn is_open(&self) -> bool;

    fn send(&mut self, packet: &[u8]);

    /// A room has taken its player.
    fn admitted(&mut self);

    /// Ends it for good.
    fn close(&mut self, reason: &str);
}

pub(crate) enum Connection {
    /// It has an id if the player joined as a guest, and has taken the game over.
    Local {
        link: MemoryLink,
        player_id: Option<Arc<str>>,
    },
    Guest {
        connection: Box<dyn GuestConnection>,
        player_id: Arc<str>,
        address: Option<IpAddr>,
    },
}

impl RoomConnection for Connection {
    fn receive(&mut self, now: Duration, take: &mut dyn FnMut(Duration, Vec<u8>)) -> bool {
        match self {
            Self::Local { link, .. } => RoomConnection::receive(link, now, take),
            Self::Guest { connection, .. } => {
                while let Some(packet) = connection.next_packet() {
                    take(now, packet);
                }
                connection.is_open()
            }
        }
    }

    fn send(&mut self, packet: &[u8]) {
        match self {
            Self::Local { link, .. } => MemoryLink::send(link, packet),
            Self::Guest { connection, .. } => connection.send(packet),
        }
    }

    fn is_local(&self) -> bool {
        matches!(self, Self::Local { .. })
    }

    fn address(&self) -> Option<IpAddr> {
        if let Self::Guest { address, .. } = self { *address } else { None }
    }

    fn player_id(&self) -> Option<Arc<str>> {
        match self {
            Self::Local { player_id, .. } => player_id.clone(),
            Self::Guest { player_id, .. } => Some(player_id.clone()),
        }
    }

    fn admitted(&mut self) {
        if let Self::Guest { connection, .. } = self {
            connection.admitted();
        }
    }

    fn close(self, reason: &str) {
        if let Self::Guest { mut connection, .. } = self {
            connection.close(reason);
        }
    }
}
