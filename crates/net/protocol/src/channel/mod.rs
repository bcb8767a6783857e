//! Numbered, acknowledged packets that carry an unreliable payload and a reliable stream of messages.
//!
//! ```text
//! packet = sequence  counts  ack*  piece*  payload
//! counts = one byte: acks in the low five bits, pieces in the high three
//! ack    = distance  length    a run of received sequence numbers. The first distance is the run's end,
//!                              and each later one is the gap down to the next run's end.
//! piece  = offset  length  bytes    a part of the stream
//! ```

mod acks;
mod stream;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

pub(crate) use acks::REORDER_WINDOW;
use acks::ReceivedPackets;
use stream::{StreamReceiver, StreamSender};

use crate::prefetch::{prefetch, prefetch_end};
use crate::wire::{Malformed, Reader, Write};

/// Fits a WebTransport datagram on any path.
pub const MAX_PACKET: usize = 1150;
/// Leaves room for the header and a few acks.
pub const MAX_PAYLOAD: usize = 1100;

const MAX_PIECES: usize = 7;
/// The most that a piece's offset and length take.
const PIECE_HEADER: usize = 10;
/// How long an ack is still looked for after a packet was taken as lost.
const LATE_ACK: Duration = Duration::from_secs(3);

/// What happened to a packet, by its sequence number. One that was reported lost may still be acked later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receipt {
    Acked(u64),
    Lost(u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PacketState {
    InFlight,
    Lost,
    Acked,
}

struct SentPacket {
    at: Duration,
    state: PacketState,
    pieces: Vec<Range<u64>>,
}

pub struct PacketChannel {
    now: Duration,
    last_received: Duration,
    last_acked: Duration,
    bytes_sent: u64,
    /// The packets from `first_sent` on.
    sent: VecDeque<SentPacket>,
    first_sent: u64,
    /// Packets before this one are known to be acked or lost.
    first_in_flight: u64,
    receipts: VecDeque<Receipt>,
    received: ReceivedPackets,
    /// The payloads of packets before this one are of an earlier epoch.
    first_in_epoch: u64,
    sender: StreamSender,
    receiver: StreamReceiver,
    round_trip: Option<Duration>,
    variation: Duration,
    outgoing: Vec<u8>,
    outgoing_ends: Vec<usize>,
}

impl PacketChannel {
    /// The peer's messages may be `max_message` bytes long at most.
    pub fn new(now: Duration, max_message: usize) -> Self {
        Self {
            now,
            last_received: now,
            last_acked: now,
            bytes_sent: 0,
            sent: VecDeque::new(),
            first_sent: 0,
            first_in_flight: 0,
            receipts: VecDeque::new(),
            received: ReceivedPackets::default(),
            first_in_epoch: 0,
            sender: StreamSender::default(),
            receiver: StreamReceiver::new(max_message),
            round_trip: None,
            variation: Duration::ZERO,
            outgoing: Vec::new(),
            outgoing_ends: Vec::new(),
        }
    }

    /// Smoothed. It includes the time that the peer held its acks.
    pub fn round_trip(&self) -> Option<Duration> {
        self.round_trip
    }

    /// When a new packet last arrived, or else when the connection was made.
    pub fn last_received(&self) -> Duration {
        self.last_received
    }

    /// When the peer last acked a packet, or else when the connection was made.
    pub fn last_acked(&self) -> Duration {
        self.last_acked
    }

    pub fn bytes_sent(&self) -> u64 {
        self.bytes_sent
    }

    /// The fraction of the peer's recent packets that has not arrived.
    pub fn loss(&self) -> f64 {
        self.received.loss()
    }

    /// The highest sequence number received.
    pub fn newest_received(&self) -> u64 {
        self.received.newest()
    }

    /// No receipt will come any more for a packet before this one.
    pub fn oldest_awaited(&self) -> u64 {
        self.first_sent
    }

    /// Advances the clock, and marks overdue packets as lost.
    pub fn advance(&mut self, now: Duration) {
        self.now = now;
        let margin = 4 * self.variation + Duration::from_millis(20);
        let timeout = self.round_trip.map_or(Duration::from_millis(250), |round_trip| round_trip + margin);
        while let Some(sent) = self.sent.get_mut((self.first_in_flight - self.first_sent) as usize) {
            if sent.state == PacketState::InFlight {
                if now.saturating_sub(sent.at) <= timeout {
                    break;
                }
                sent.state = PacketState::Lost;
                for piece in &sent.pieces {
                    self.sender.lost(piece.clone());
                }
                self.receipts.push_back(Receipt::Lost(self.first_in_flight));
            }
            self.first_in_flight += 1;
        }
        let is_settled =
            |sent: &SentPacket| sent.state == PacketState::Acked || now.saturating_sub(sent.at) > LATE_ACK;
        while self.first_sent < self.first_in_flight && self.sent.front().is_some_and(is_settled) {
            self.sent.pop_front();
            self.first_sent += 1;
        }
    }

    /// Takes a packet in and returns its payload, which is empty if the packet is a duplicate or very late.
    pub fn receive<'a>(&mut self, now: Duration, packet: &'a [u8]) -> Result<&'a [u8], Malformed> {
        if packet.len() > MAX_PACKET {
            return Err(Malformed("a packet is too long"));
        }
        let mut reader = Reader(packet);
        let sequence = reader.counter()?;
        let counts = reader.byte()?;
        if !self.received.insert(sequence) {
            return Ok(&[]);
        }
        self.last_received = self.last_received.max(now);
        let mut below = None;
        for _ in 0..counts & 31 {
            let run = acks::read_run(&mut reader, below)?;
            below = Some(run.start);
            self.acknowledge(now, run);
        }
        for _ in 0..counts >> 5 {
            self.receiver.insert(reader.counter()?, reader.sized()?)?;
        }
        Ok(if sequence < self.first_in_epoch { &[] } else { reader.0 })
    }

    /// Drops the payload of any packet that was sent before the newest so far, should one still come.
    pub fn start_epoch(&mut self) {
        self.first_in_epoch = self.newest_received() + 1;
    }

    fn acknowledge(&mut self, now: Duration, run: Range<u64>) {
        let end = run.end.min(self.first_sent + self.sent.len() as u64);
        for sequence in run.start.max(self.first_sent)..end {
            let sent = &mut self.sent[(sequence - self.first_sent) as usize];
            if std::mem::replace(&mut sent.state, PacketState::Acked) == PacketState::Acked {
                continue;
            }
            for piece in sent.pieces.drain(..) {
                self.sender.acked(piece);
            }
            self.receipts.push_back(Receipt::Acked(sequence));
            self.last_acked = self.last_acked.max(now);
            let sample = now.saturating_sub(sent.at);
            let smoothed = self.round_trip.unwrap_or(sample);
            self.variation = (3 * self.variation + smoothed.abs_diff(sample)) / 4;
            self.round_trip = Some((7 * smoothed + sample) / 8);
        }
    }

    /// Brings what sending and receiving use into the CPU cache.
    #[inline]
    pub fn prefetch(&self) {
        prefetch(self.sent.back().map(|sent| &sent.state));
        prefetch(self.receipts.front());
        self.received.prefetch();
    }

    /// Also prefetches the place of the next packet.
    #[inline]
    pub fn prefetch_for_sending(&mut self) {
        self.prefetch();
        prefetch_end(&mut self.outgoing);
        prefetch_end(&mut self.outgoing_ends);
    }

    pub fn poll_receipt(&mut self) -> Option<Receipt> {
        self.receipts.pop_front()
    }

    pub fn poll_message(&mut self) -> Result<Option<Vec<u8>>, Malformed> {
        self.receiver.poll()
    }

    /// Queues a message, which arrives once and in order. Returns its end offset in the stream, for
    /// [`PacketChannel::is_delivered`].
    pub fn send_message(&mut self, message: &[u8]) -> u64 {
        self.sender.push(message)
    }

    pub fn is_delivered(&self, end_offset: u64) -> bool {
        self.sender.delivered() >= end_offset
    }

    /// The bytes of messages that the peer has not acknowledged.
    pub fn backlog(&self) -> usize {
        self.sender.backlog()
    }

    /// Makes a packet of the payload and as much of the stream as fits. Returns its sequence number.
    pub fn send(&mut self, payload: &[u8]) -> u64 {
        assert!(payload.len() <= MAX_PAYLOAD, "a payload must fit a packet");
        let sequence = self.first_sent + self.sent.len() as u64;
        let out = &mut self.outgoing;
        let end = out.len() + MAX_PACKET - payload.len();
        out.uint(sequence);
        let counts_at = out.len();
        out.push(0);
        let acks = self.received.write(out, end);
        let mut pieces = Vec::new();
        while pieces.len() < MAX_PIECES && out.len() + PIECE_HEADER < end {
            let Some(piece) = self.sender.write(out, end - out.len() - PIECE_HEADER) else { break };
            pieces.push(piece);
        }
        out[counts_at] = acks | (pieces.len() as u8) << 5;
        out.extend_from_slice(payload);
        self.bytes_sent += (out.len() - self.outgoing_ends.last().unwrap_or(&0)) as u64;
        self.outgoing_ends.push(out.len());
        self.sent.push_back(SentPacket { at: self.now, state: PacketState::InFlight, pieces });
        sequence
    }

    /// Sends what is left of the stream, as far as `budget` bytes go.
    pub fn flush(&mut self, budget: usize) {
        let limit = self.outgoing.len().saturating_add(budget);
        while self.sender.has_more() && self.outgoing.len() < limit {
            self.send(&[]);
        }
    }

    /// Hands over the packets made so far.
    pub fn drain_packets(&mut self, mut transmit: impl FnMut(&[u8])) {
        let mut start = 0;
        for end in self.outgoing_ends.drain(..) {
            transmit(&self.outgoing[std::mem::replace(&mut start, end)..end]);
        }
        self.outgoing.clear();
    }
}
