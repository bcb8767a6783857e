//! The connection between a simulated client and the rooms.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use gaggle_rooms::RoomConnection;
use gaggle_server::SeatId;

/// Its clones are the same connection: a room has one, and the client's side has another. It never reports that it is
/// closed, so a server finds out about a lost client as it would on a network, by its silence.
#[derive(Clone, Default)]
pub(crate) struct SimulatedConnection(Rc<Shared>);

#[derive(Default)]
struct Shared {
    is_local: bool,
    player_id: Option<Arc<str>>,
    seat: Cell<Option<SeatId>>,
    to_server: RefCell<Vec<Vec<u8>>>,
    to_client: RefCell<Vec<Vec<u8>>>,
}

impl SimulatedConnection {
    pub fn new(is_local: bool) -> Self {
        Self(Rc::new(Shared { is_local, ..Shared::default() }))
    }

    /// A connection that has proved who its player is.
    #[cfg(test)]
    pub fn with_player_id(is_local: bool, id: &str) -> Self {
        Self(Rc::new(Shared { is_local, player_id: Some(id.into()), ..Shared::default() }))
    }

    /// Its seat in the first room's server, once it has one.
    pub fn seat(&self) -> Option<SeatId> {
        self.0.seat.get()
    }

    pub fn set_seat(&self, seat: SeatId) {
        self.0.seat.set(Some(seat));
    }

    pub fn send_to_server(&self, packet: Vec<u8>) {
        // Nothing would ever read the packets of a connection that the rooms have dropped.
        if Rc::strong_count(&self.0) > 1 {
            self.0.to_server.borrow_mut().push(packet);
        }
    }

    pub fn take_from_server(&self) -> Vec<Vec<u8>> {
        self.0.to_client.take()
    }
}

impl RoomConnection for SimulatedConnection {
    fn receive(&mut self, now: Duration, take: &mut dyn FnMut(Duration, Vec<u8>)) -> bool {
        for packet in self.0.to_server.borrow_mut().drain(..) {
            take(now, packet);
        }
        true
    }

    fn send(&mut self, packet: &[u8]) {
        if Rc::strong_count(&self.0) > 1 {
            self.0.to_client.borrow_mut().push(packet.to_vec());
        }
    }

    fn is_local(&self) -> bool {
        self.0.is_local
    }

    fn player_id(&self) -> Option<Arc<str>> {
        self.0.player_id.clone()
    }
}
