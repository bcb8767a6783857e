//! The part of encoding that is specific to one player: choosing what to send them next.

use gaggle_world::World;
use glam::Vec2;

use super::ack_table::{AckTable, EntityAcks, Presence};
use super::format::{ClockReport, Header, ItemKind};
use super::fragments::{self, MAX_FRAGMENTED};
use super::packer::Packer;
use super::publisher::Publisher;
use crate::prefetch::prefetch;
use crate::values::{write_entity, write_event};
use crate::wire::Write;
use crate::{Absence, EventDelivery, Frame, PacketChannel, ServerMessage};

/// An event counts as this many snapshots of waiting for the entities that it names.
const EVENT_PRIORITY: u32 = 1000;
/// With this many bytes in the reliable stream, a large entity waits rather than hold up the events further.
const LONG_BACKLOG: usize = 16 << 10;

#[derive(Default)]
pub struct Replica {
    acks: AckTable,
    /// The end offset of the last reliable message that held the exact entities.
    exact_end_offset: u64,
    /// The bodies of unreliable events.
    events: Vec<Vec<u8>>,
}

/// Writes one snapshot to a connection.
struct SnapshotWriter<'a> {
    acks: &'a mut AckTable,
    packer: Packer,
    channel: &'a mut PacketChannel,
    /// Only the first packet has the exact flag and the clock report.
    header: Header,
    /// The bytes of the budget that have been used.
    spent: usize,
}

impl Replica {
    /// Brings the state of a batch of players into the CPU cache. Each must then be sent this snapshot.
    pub fn prefetch(world: &World, publisher: &mut Publisher, batch: &mut [(&mut Self, &Frame)]) {
        for (replica, frame) in batch.iter_mut() {
            replica.acks.prefetch_lists();
            prefetch(frame.left().first());
            prefetch(frame.entered().first());
        }
        for (replica, frame) in batch.iter_mut() {
            replica.acks.search_for_changes(world, publisher, frame);
        }
        for (replica, frame) in batch.iter() {
            replica.acks.prefetch_entries(publisher, frame);
        }
        for (replica, frame) in batch.iter() {
            replica.acks.prefetch_lookups(world, frame);
        }
    }

    /// Sends one snapshot. Exact entities that fit in a few packets are always sent. The other entities and the reliable
    /// stream share about `budget` bytes, and what does not fit waits. Returns the bytes that those two took. With no
    /// budget, the snapshot is skipped, and its changes and events are sent with the next one.
    pub fn send(
        &mut self,
        (world, publisher): (&World, &mut Publisher),
        frame: &Frame,
        report: ClockReport,
        budget: Option<usize>,
        channel: &mut PacketChannel,
    ) -> usize {
        self.acks.read_receipts(channel);
        self.acks.apply_frame(world, publisher, frame);
        let header = Header {
            tick: world.tick,
            report: Some(report),
            commands_applied: frame.commands_applied,
            ..Header::default()
        };
        let packer = std::mem::take(&mut publisher.packer);
        let mut writer = SnapshotWriter { acks: &mut self.acks, packer, channel, header, spent: 0 };
        for delivery in &frame.events {
            let body = event_body(writer.acks, world, delivery);
            if world.schema().event(delivery.event.kind).reliable
                || ItemKind::MAX_HEAD + body.len() > Packer::ROOM
            {
                writer.packer.add_event(&body);
            } else {
                self.events.push(body);
            }
        }
        if writer.packer.len() > 0 {
            writer.send_reliably(false);
        }
        if let Some(budget) = budget {
            writer.send_entities(world, publisher, &mut self.exact_end_offset, budget);
            for body in self.events.drain(..) {
                writer.make_room(body.len());
                if writer.spent < budget {
                    writer.spent += body.len();
                    writer.packer.add_event(&body);
                }
            }
            writer.send_packet();
            let sent = writer.channel.bytes_sent();
            writer.channel.flush(budget.saturating_sub(writer.spent).max(1));
            writer.spent += (writer.channel.bytes_sent() - sent) as usize;
            writer.keep_waiting(world, frame);
        }
        publisher.packer = writer.packer;
        writer.spent
    }

    /// Releases the records that this player was viewing.
    pub fn close(self, publisher: &mut Publisher) {
        for entry in self.acks.entries {
            if let Presence::Seen(viewer) = entry.presence {
                publisher.remove_viewer(entry.slot, viewer);
            }
        }
    }
}

impl SnapshotWriter<'_> {
    fn send_entities(
        &mut self,
        world: &World,
        publisher: &mut Publisher,
        exact_end_offset: &mut u64,
        budget: usize,
    ) {
        let mut due = std::mem::take(&mut self.acks.due);
        let entries = &self.acks.entries;
        // Equal priorities are in id order, which keeps the id deltas short.
        due.sort_unstable_by_key(|&index| {
            let entry = &entries[index as usize];
            (!entry.is_exact, !entry.priority, entry.id)
        });
        let (exact, others) = due.split_at(due.partition_point(|&index| entries[index as usize].is_exact));
        if self.channel.is_delivered(*exact_end_offset) {
            for &index in exact {
                self.add(world, publisher, index, false);
            }
            match self.packer.len() {
                len if len <= Packer::ROOM => self.header.is_exact = true,
                len if len <= MAX_FRAGMENTED => self.send_fragments(),
                _ => *exact_end_offset = self.send_reliably(true),
            }
        }
        let budget = budget - self.channel.backlog().min(budget / 2);
        for &index in others {
            if self.spent >= budget {
                break;
            }
            self.add(world, publisher, index, true);
            if self.packer.len() > Packer::ROOM {
                self.send_reliably(false);
            }
        }
        self.acks.due = due;
    }

    #[inline]
    fn add(&mut self, world: &World, publisher: &mut Publisher, index: u32, can_wait: bool) {
        let entry = &mut self.acks.entries[index as usize];
        let (item, body) = match entry.presence {
            _ if entry.is_streaming => return,
            Presence::Seen(viewer) => publisher.item(world, entry.slot, viewer, entry.acked),
            Presence::Absent(Absence::OutOfView) => (ItemKind::OutOfView, &[][..]),
            Presence::Absent(Absence::Despawned) => (ItemKind::Despawned, &[][..]),
            Presence::Free => unreachable!("a free entry is never due"),
        };
        if can_wait && body.len() > Packer::ROOM && self.channel.backlog() > LONG_BACKLOG {
            return;
        }
        entry.sent = world.tick;
        let id = entry.id;
        if can_wait {
            self.make_room(body.len());
            self.spent += body.len() + ItemKind::TYPICAL_HEAD;
        }
        self.packer.add(item, id, body);
        self.packer.entries.push(index);
    }

    fn make_room(&mut self, body: usize) {
        if self.packer.is_too_full_for(body) {
            self.send_packet();
        }
    }

    fn send_packet(&mut self) {
        let tick = self.header.tick;
        let payload = self.packer.finish(self.header);
        let sequence = self.channel.send(payload);
        self.acks.sent_in_packets(sequence, 1, tick, &mut self.packer.entries);
        self.header = Header { tick, ..Header::default() };
    }

    fn send_fragments(&mut self) {
        let tick = self.header.tick;
        let payload = self.packer.finish(Header { is_exact: true, report: None, ..self.header });
        let (mut sequence, mut count) = (0, 0);
        for fragment in fragments::split(tick, payload) {
            sequence = self.channel.send(&fragment);
            count += 1;
        }
        self.acks.sent_in_packets(sequence, count, tick, &mut self.packer.entries);
    }

    fn send_reliably(&mut self, is_exact: bool) -> u64 {
        let tick = self.header.tick;
        let payload = self.packer.finish(Header { is_exact, report: None, ..self.header });
        let end_offset = self.channel.send_message(&ServerMessage::State(payload).to_bytes());
        self.acks.sent_in_message(end_offset, tick, &mut self.packer.entries);
        end_offset
    }

    /// Leaves in `due` what is exact, and what did not fit.
    fn keep_waiting(&mut self, world: &World, frame: &Frame) {
        let AckTable { due, entries, .. } = self.acks;
        due.retain(|&index| {
            let entry = &mut entries[index as usize];
            let has_waited = entry.sent != world.tick;
            entry.priority =
                if has_waited { entry.priority.saturating_add(urgency(world, frame, entry)) } else { 0 };
            entry.is_due = entry.is_exact || has_waited;
            entry.is_due
        });
    }
}

/// The priority that an entry gains for each snapshot that it waits: at least 1, and more near the player.
fn urgency(world: &World, frame: &Frame, entry: &EntityAcks) -> u32 {
    const MAX_URGENCY: f32 = 4.0;
    const NEAR: f32 = 150.0;
    let center: Option<Vec2> = world.slot(frame.player()).and_then(|slot| world.position(slot));
    let position = world.position(entry.slot).filter(|_| matches!(entry.presence, Presence::Seen(_)));
    let distance = position.zip(center).map_or(0.0, |(position, center)| position.distance(center));
    (MAX_URGENCY * NEAR / distance.max(NEAR)).max(1.0) as u32
}

fn event_body(acks: &mut AckTable, world: &World, delivery: &EventDelivery) -> Vec<u8> {
    let mut awaited = Vec::new();
    for value in delivery.event.fields.iter() {
        value.each_entity(&mut |id| {
            let Some(entry) = acks.find(id) else { return };
            if let Some(changed_at) = entry.unacked_change() {
                entry.priority = entry.priority.max(EVENT_PRIORITY);
                awaited.push((id, changed_at));
            }
        });
    }
    let mut body = Vec::new();
    body.uint(world.tick - delivery.tick);
    write_entity(&mut body, delivery.predicted_from);
    body.uint(awaited.len() as u64);
    for (id, changed_at) in awaited {
        body.uint(id.0 as u64);
        body.uint(world.tick - changed_at);
    }
    write_event(&mut body, world.schema(), &delivery.event);
    body
}
