//! A line that holds its own server and runs it in the client's loop, for where there are no threads.

use std::time::Duration;

use gaggle_client::Client;
use gaggle_present::ActionState;
use gaggle_server::{SeatId, Server};

use super::Line;

pub struct DirectLine {
    server: Server,
    seat: SeatId,
}

impl DirectLine {
    pub fn new(mut server: Server) -> Self {
        server.start();
        Self { seat: server.connect_local(Duration::ZERO), server }
    }
}

impl Line for DirectLine {
    fn exchange(&mut self, client: &mut Client, now: Duration, controls: &[ActionState]) {
        client.update(now, controls);
        client.drain_packets(|packet| self.server.receive(self.seat, now, packet.to_vec()));
        while self.server.advance(now) {
            self.server.drain_packets(|_, packet| client.receive(now, packet));
        }
    }
}
