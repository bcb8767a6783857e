//! A line to a server in this process, as bad as it is asked to be.

use std::time::Duration;

use gaggle_client::Client;
use gaggle_present::ActionState;
use gaggle_protocol::{Conditions, MemoryLink, SimulatedLink};

use super::Line;

pub struct MemoryLine {
    link: MemoryLink,
    up: SimulatedLink,
    down: SimulatedLink,
}

impl MemoryLine {
    /// The line, and the server's end of it.
    pub fn new(seed: u64, conditions: Conditions) -> (Self, MemoryLink) {
        let (link, far) = MemoryLink::pair();
        let [up, down] = [2 * seed, 2 * seed + 1].map(|seed| SimulatedLink::new(seed, conditions));
        (Self { link, up, down }, far)
    }
}

impl Line for MemoryLine {
    fn exchange(&mut self, client: &mut Client, now: Duration, controls: &[ActionState]) {
        while let Some(packet) = self.link.receive() {
            self.down.send(now, &packet);
        }
        while let Some(packet) = self.down.receive(now) {
            client.receive(now, &packet);
        }
        client.update(now, controls);
        client.drain_packets(|packet| self.up.send(now, packet));
        while let Some(packet) = self.up.receive(now) {
            self.link.send(&packet);
        }
    }
}
