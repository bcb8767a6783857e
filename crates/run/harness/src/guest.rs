//! One simulated player: a client, its controls, and a link in each direction.

use std::time::Duration;

use gaggle_client::Client;
use gaggle_present::Controls;
use gaggle_protocol::{LinkConditions, SimulatedLink};
use gaggle_rooms::RoomConnection;
use gaggle_server::{PlayerTicket, SeatId};

use crate::connection::SimulatedConnection;

pub struct Guest {
    pub client: Client,
    /// The state of its actions, which holds until it is changed.
    pub controls: Controls,
    /// Whether a frame is drawn in each step.
    pub draws: bool,
    /// If it is `Some`, it collects every byte that the server sends this client.
    pub wiretap: Option<Vec<u8>>,
    pub bytes_received: u64,
    /// While this is set, nothing passes either way, and the client does not reconnect by itself.
    pub is_cut: bool,
    /// How fast its clock runs, where 1 is the server's.
    pub clock_pace: f64,
    /// Whether it has ended because it was sent to another room.
    pub(crate) is_sent_away: bool,
    connection: SimulatedConnection,
    up: SimulatedLink,
    down: SimulatedLink,
}

impl Guest {
    pub(crate) fn new(
        client: Client,
        connection: SimulatedConnection,
        [up, down]: [SimulatedLink; 2],
    ) -> Self {
        Self {
            client,
            controls: Controls::new(),
            draws: true,
            wiretap: None,
            bytes_received: 0,
            is_cut: false,
            clock_pace: 1.0,
            is_sent_away: false,
            connection,
            up,
            down,
        }
    }

    pub(crate) fn reconnect(&mut self, connection: SimulatedConnection, links: [SimulatedLink; 2]) {
        self.connection = connection;
        [self.up, self.down] = links;
        self.is_cut = false;
        self.is_sent_away = false;
        self.client.destination = None;
        self.client.reconnect();
    }

    /// Its seat in the first room's server, once it has been admitted there.
    pub fn seat(&self) -> Option<SeatId> {
        self.connection.seat()
    }

    pub(crate) fn is_local(&self) -> bool {
        self.connection.is_local()
    }

    pub(crate) fn player_id(&self) -> String {
        PlayerTicket::of_guest(self.client.identity(), self.is_local()).id.to_string()
    }

    pub(crate) fn set_conditions(&mut self, conditions: LinkConditions) {
        self.up.conditions = conditions;
        self.down.conditions = conditions;
    }

    /// Updates the client, draws, and puts its packets on the link.
    pub fn act(&mut self, now: Duration) {
        self.client.update(self.own_time(now), &self.controls);
        if self.draws {
            self.client.draw(self.own_time(now));
        }
        self.client.drain_packets(|packet| {
            if !self.is_cut {
                self.up.send(now, packet);
            }
        });
    }

    /// Gives the client the packets that have arrived.
    pub fn listen(&mut self, now: Duration) {
        while let Some(packet) = self.down.receive(now) {
            if !self.is_cut {
                self.client.receive(self.own_time(now), &packet);
            }
        }
        self.client.apply_snapshots(self.own_time(now));
    }

    pub(crate) fn deliver_to_server(&mut self, now: Duration) {
        while let Some(packet) = self.up.receive(now) {
            self.connection.send_to_server(packet);
        }
    }

    pub(crate) fn take_from_server(&mut self, now: Duration) {
        for packet in self.connection.take_from_server() {
            self.bytes_received += packet.len() as u64;
            if let Some(wiretap) = &mut self.wiretap {
                wiretap.extend_from_slice(&packet);
            }
            self.down.send(now, &packet);
        }
    }

    fn own_time(&self, now: Duration) -> Duration {
        now.mul_f64(self.clock_pace)
    }
}
