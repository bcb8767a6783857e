//! Encodes each player's frame into packets.

use gaggle_protocol::{ClockReport, Frame, PacketChannel, Publisher, Replica};
use gaggle_world::{Schema, World};

use crate::seat_id::SeatId;

/// One player's snapshot.
pub struct Outgoing<'a> {
    pub seat: SeatId,
    pub frame: &'a Frame,
    pub report: ClockReport,
    /// Roughly how many bytes the updates that are not urgent may take. `None` means that the client skips this snapshot.
    pub budget: Option<usize>,
    pub channel: &'a mut PacketChannel,
}

pub trait Encode {
    /// Runs once for each snapshot, before any player's is encoded.
    fn prepare(&mut self, _world: &World) {}

    /// Says which players are encoded next, in the order of their seats, so that their state can be brought into the CPU cache.
    fn prefetch(&mut self, _world: &World, _batch: &[(SeatId, &Frame)]) {}

    /// Sends at least one packet if there is a budget, and takes the connection's receipts.
    /// Returns how much of the budget it has used.
    fn encode(&mut self, world: &World, outgoing: Outgoing) -> usize;

    /// Called when the seat's connection has closed.
    fn forget(&mut self, _seat: SeatId) {}
}

/// Sends each player what changed since what they have acknowledged.
pub struct DeltaEncoder {
    publisher: Publisher,
    /// Sorted, so that the replicas lie in memory in the order in which they are encoded.
    seats: Vec<SeatId>,
    replicas: Vec<Replica>,
}

impl DeltaEncoder {
    pub fn new(schema: &Schema) -> Self {
        Self { publisher: Publisher::new(schema), seats: Vec::new(), replicas: Vec::new() }
    }
}

impl Encode for DeltaEncoder {
    fn prepare(&mut self, world: &World) {
        self.publisher.publish(world);
    }

    fn prefetch(&mut self, world: &World, batch: &[(SeatId, &Frame)]) {
        let start = batch.first().map_or(0, |(first, _)| self.seats.partition_point(|seat| seat < first));
        let mut replicas = self.seats[start..].iter().zip(&mut self.replicas[start..]).peekable();
        let mut known = Vec::with_capacity(batch.len());
        for &(seat, frame) in batch {
            while replicas.next_if(|(id, _)| **id < seat).is_some() {}
            known.extend(replicas.next_if(|(id, _)| **id == seat).map(|(_, replica)| (replica, frame)));
        }
        Replica::prefetch(world, &mut self.publisher, &mut known);
    }

    fn encode(&mut self, world: &World, outgoing: Outgoing) -> usize {
        let Outgoing { seat, frame, report, budget, channel } = outgoing;
        let at = self.seats.binary_search(&seat).unwrap_or_else(|at| {
            self.seats.insert(at, seat);
            self.replicas.insert(at, Replica::default());
            at
        });
        self.replicas[at].send((world, &mut self.publisher), frame, report, budget, channel)
    }

    fn forget(&mut self, seat: SeatId) {
        if let Ok(at) = self.seats.binary_search(&seat) {
            self.seats.remove(at);
            self.replicas.remove(at).close(&mut self.publisher);
        }
    }
}
