//! The server's end of a connection to one client.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use gaggle_protocol::{MemoryLink, Queue};

/// It carries packets, which may be lost or reordered. No call waits. Dropping it makes the client connect again.
pub trait RoomConnection: Sized {
    /// Calls `take` with each packet that has arrived, and its time of arrival. Returns whether it is still open.
    fn receive(&mut self, now: Duration, take: &mut dyn FnMut(Duration, Vec<u8>)) -> bool;

    fn send(&mut self, packet: &[u8]);

    /// Whether the client is in this process. Such a client is trusted, and has no timeout or byte budget.
    fn is_local(&self) -> bool;

    /// The player's own IP address, for bans.
    fn address(&self) -> Option<IpAddr> {
        None
    }

    /// The player's persistent id, if the connection itself has proved who they are. It replaces the id that the hello's key
    /// gives, for a local connection too. An account's id still comes first.
    fn player_id(&self) -> Option<Arc<str>> {
        None
    }

    /// Called when a room has taken its player.
    fn admitted(&mut self) {}

    /// Ends it for good, and gives the reason again in case the goodbye packets were lost.
    fn close(self, _reason: &str) {}
}

impl RoomConnection for MemoryLink {
    fn receive(&mut self, now: Duration, take: &mut dyn FnMut(Duration, Vec<u8>)) -> bool {
        // Checked first, so that the last packets of a client that has just gone are still read.
        let is_open = self.is_open();
        while let Some(packet) = MemoryLink::receive(self) {
            take(now, packet);
        }
        is_open
    }

    fn send(&mut self, packet: &[u8]) {
        MemoryLink::send(self, packet);
    }

    fn is_local(&self) -> bool {
        true
    }
}

/// Where clients connect to a server in their own process, from any thread. Its clones are the same listener.
#[derive(Clone, Default)]
pub struct LocalListener(Queue<MemoryLink>);

impl LocalListener {
    /// Returns the client's end.
    pub fn connect(&self) -> MemoryLink {
        let (client_end, server_end) = MemoryLink::pair();
        self.0.push(server_end);
        client_end
    }

    /// Returns the server's end of the next new connection.
    pub fn accept(&self) -> Option<MemoryLink> {
        self.0.pop()
    }
}
