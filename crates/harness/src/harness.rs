//! Steps everyone, one tick at a time.

use std::time::Duration;

use gaggle_client::Client;
use gaggle_present::Controls;
use gaggle_protocol::{Conditions, SimulatedLink};
use gaggle_server::{SeatId, Server};

/// A client, with its two links.
pub struct Guest {
    pub client: Client,
    pub seat: SeatId,
    /// They hold until changed.
    pub controls: Controls,
    /// Whether a frame is drawn in each step.
    pub draws: bool,
    /// All that the server has sent it, if it is being kept.
    pub wiretap: Option<Vec<u8>>,
    pub bytes_received: u64,
    up: SimulatedLink,
    down: SimulatedLink,
}

impl Guest {
    /// Ticks, draws and sends.
    pub fn act(&mut self, now: Duration) {
        self.client.update(now, &self.controls);
        if self.draws {
            self.client.draw(now);
        }
        self.client.drain_packets(|packet| self.up.send(now, packet));
    }

    /// Takes in what has arrived.
    pub fn listen(&mut self, now: Duration) {
        while let Some(packet) = self.down.receive(now) {
            self.client.receive(now, &packet);
        }
        self.client.absorb(now);
    }
}

pub struct Harness {
    pub server: Server,
    /// In the order in which they were added.
    pub guests: Vec<Guest>,
    conditions: Conditions,
    seed: u64,
    steps: u64,
}

impl Harness {
    /// Virtual seconds that a client may take to get in.
    const JOIN_PATIENCE: u64 = 600;

    /// Starts the server. `seed` is for the links, which are perfect until [`Harness::set_conditions`].
    pub fn new(mut server: Server, seed: u64) -> Self {
        server.start();
        Self { server, guests: Vec::new(), conditions: Conditions::default(), seed, steps: 0 }
    }

    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.steps * 1_000_000_000 / u64::from(self.server.world.tick_rate()))
    }

    /// For every link, each way, from now on.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.conditions = conditions;
        for guest in &mut self.guests {
            (guest.up.conditions, guest.down.conditions) = (conditions, conditions);
        }
    }

    /// Connects a client, which joins over the next steps. Returns its index in `guests`.
    pub fn add(&mut self, client: Client) -> usize {
        let index = self.guests.len();
        let seed = self.seed.wrapping_mul(1 << 20).wrapping_add(2 * index as u64);
        let [up, down] = [seed, seed | 1].map(|seed| SimulatedLink::new(seed, self.conditions));
        let (seat, controls) = (self.server.connect(), Controls::new());
        self.guests.push(Guest {
            client,
            seat,
            controls,
            draws: true,
            wiretap: None,
            bytes_received: 0,
            up,
            down,
        });
        index
    }

    /// Adds a client and steps until it plays.
    pub fn join(&mut self, client: Client) -> Result<usize, String> {
        let index = self.add(client);
        self.step_until_playing(index).map(|()| index)
    }

    pub fn step_until_playing(&mut self, guest: usize) -> Result<(), String> {
        for _ in 0..Self::JOIN_PATIENCE * u64::from(self.server.world.tick_rate()) {
            match self.guests[guest].client.ended() {
                Some(reason) => return Err(format!("the client could not join: {reason}")),
                None if self.guests[guest].client.is_playing() => return Ok(()),
                None => self.step(),
            }
        }
        Err(format!("the client could not join within {} seconds", Self::JOIN_PATIENCE))
    }

    /// One tick: on a perfect link, input reaches the server and its result the clients within it.
    pub fn step(&mut self) {
        let now = self.next_moment();
        self.guests.iter_mut().for_each(|guest| guest.act(now));
        self.deliver_to_server();
        self.server.tick(now);
        self.take_from_server();
        self.guests.iter_mut().for_each(|guest| guest.listen(now));
    }

    pub fn run(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| self.step());
    }

    pub(crate) fn next_moment(&mut self) -> Duration {
        self.steps += 1;
        self.now()
    }

    pub(crate) fn deliver_to_server(&mut self) {
        let now = self.now();
        for guest in &mut self.guests {
            while let Some(packet) = guest.up.receive(now) {
                self.server.receive(guest.seat, now, packet);
            }
        }
    }

    pub(crate) fn take_from_server(&mut self) {
        let now = self.now();
        self.server.drain_packets(|seat, packet| {
            let Ok(index) = self.guests.binary_search_by_key(&seat, |guest| guest.seat) else { return };
            let guest = &mut self.guests[index];
            guest.bytes_received += packet.len() as u64;
            guest.wiretap.iter_mut().for_each(|wiretap| wiretap.extend_from_slice(packet));
            guest.down.send(now, packet);
        });
    }

    /// How a client's world differs from what the server last framed for it, if it does.
    pub fn difference(&self, guest: usize) -> Option<String> {
        let Guest { client, seat, .. } = &self.guests[guest];
        match (client.ended(), self.server.frame(*seat)) {
            (None, Some(frame)) => crate::difference(&self.server.world, frame, &client.world),
            (reason, _) => Some(format!("it is not in the game: {}", reason.unwrap_or("it has not joined"))),
        }
    }
}
