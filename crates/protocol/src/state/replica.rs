//! The part of encoding that is one player's: what they have acknowledged, and what to send them next.

use std::collections::VecDeque;

use gaggle_world::{EntityId, Slot, World};
use glam::Vec2;
use rustc_hash::FxHashMap;

use super::Publisher;
use super::format::{Header, Item, Report};
use crate::values::write_event;
use crate::wire::Write;
use crate::{Absence, Connection, Delivery, Frame, MAX_PAYLOAD, Receipt, ServerMessage, Sight};

/// The room for items in one packet.
const ROOM: usize = MAX_PAYLOAD - Header::MAX_BYTES;
/// An event counts as this many snapshots of waiting for the entities that it names.
const EVENT_PRIORITY: u32 = 1000;

#[derive(Clone, Copy)]
enum Presence {
    Seen(Slot, Sight),
    Absent(Absence),
}

struct Entry {
    presence: Presence,
    /// When `presence` began. Acks of earlier items say nothing about it.
    since: u64,
    acked: Option<u64>,
    sent: u64,
    is_exact: bool,
    /// Whether it is in `due`.
    is_due: bool,
    /// Whether an item for it is in the reliable stream. It gets no other meanwhile.
    is_streaming: bool,
    priority: u32,
}

/// Items on their way, by their packet's sequence number or their message's mark.
struct Parcel {
    receipt: u64,
    tick: u64,
    ids: Vec<EntityId>,
}

/// What one client holds of the world, as far as the server can tell.
#[derive(Default)]
pub struct Replica {
    entries: FxHashMap<EntityId, Entry>,
    /// The entities to send. An exact one stays here until it is acknowledged.
    due: Vec<EntityId>,
    packets: VecDeque<Parcel>,
    messages: VecDeque<Parcel>,
    /// The mark of the last message that held the exact entities.
    exact_mark: u64,
    skipped_events: Vec<Vec<u8>>,
    payload: Vec<u8>,
    items: Vec<u8>,
    ids: Vec<EntityId>,
    spare_ids: Vec<Vec<EntityId>>,
}

impl Replica {
    /// Sends one snapshot of about `budget` bytes at most. What does not fit waits, and gains priority.
    /// With no budget the snapshot is skipped: its changes and its reliable events go with the next.
    pub fn send(
        &mut self,
        (world, publisher): (&World, &mut Publisher),
        frame: &Frame,
        report: Report,
        budget: Option<usize>,
        connection: &mut Connection,
    ) {
        self.read_receipts(publisher, connection);
        self.follow_frame(world, publisher, frame);
        let unreliable_events = self.send_events(world, publisher, frame, connection);
        let Some(budget) = budget else { return self.skipped_events.extend(unreliable_events) };
        let unreliable_events = std::mem::take(&mut self.skipped_events).into_iter().chain(unreliable_events);

        let mut header = Header { tick: world.tick, is_exact: false, report: Some(report) };
        let mut due = std::mem::take(&mut self.due);
        due.sort_unstable_by_key(|id| {
            self.entries.get(id).map(|e| (!e.is_exact, u32::MAX - e.priority, *id))
        });
        let exact = due.partition_point(|id| self.entries.get(id).is_none_or(|entry| entry.is_exact));
        if connection.is_delivered(self.exact_mark) {
            header.is_exact = true;
            due[..exact].iter().for_each(|&id| self.add_item(world, publisher, id));
            if self.items.len() > ROOM {
                self.exact_mark = self.send_reliably(header, connection);
                header.is_exact = false;
            }
        }
        let mut spent = 0;
        for &id in &due[exact..] {
            if spent + self.items.len() >= budget {
                break;
            }
            let (start, count) = (self.items.len(), self.ids.len());
            self.add_item(world, publisher, id);
            if self.items.len() > ROOM {
                let (item, id) = (self.items.split_off(start), self.ids.split_off(count));
                spent += self.send_packet(&mut header, connection);
                self.items.extend(item);
                self.ids.extend(id);
                if self.items.len() > ROOM {
                    spent += self.items.len();
                    self.send_reliably(header, connection);
                }
            }
        }
        for event in unreliable_events {
            if self.items.len() + event.len() > ROOM {
                spent += self.send_packet(&mut header, connection);
            }
            if spent < budget {
                self.items.extend(event);
            }
        }
        spent += self.send_packet(&mut header, connection);
        connection.flush(budget.saturating_sub(spent).max(budget / 4).max(1));

        let center = world.slot(frame.player()).and_then(|slot| world.position(slot));
        due.retain(|id| {
            self.entries.get_mut(id).is_some_and(|entry| {
                entry.is_due = entry.is_due && (entry.is_exact || entry.sent != world.tick);
                entry.priority = if entry.is_due {
                    entry.priority.saturating_add(entry.urgency(world, center))
                } else {
                    0
                };
                entry.is_due
            })
        });
        self.due = due;
    }

    /// Lets go of the records that this player was viewing.
    pub fn close(self, publisher: &mut Publisher) {
        for entry in self.entries.into_values() {
            if let Presence::Seen(slot, sight) = entry.presence {
                publisher.remove_viewer(slot, sight);
            }
        }
    }

    fn read_receipts(&mut self, publisher: &Publisher, connection: &mut Connection) {
        while let Some(receipt) = connection.poll_receipt() {
            let (Receipt::Acked(sequence) | Receipt::Lost(sequence)) = receipt;
            let Ok(at) = self.packets.binary_search_by_key(&sequence, |parcel| parcel.receipt) else {
                continue;
            };
            let (tick, ids) = (self.packets[at].tick, std::mem::take(&mut self.packets[at].ids));
            for &id in &ids {
                if matches!(receipt, Receipt::Acked(_)) {
                    self.acknowledge(id, tick);
                } else if self.entries.get(&id).is_some_and(|entry| entry.sent == tick) {
                    self.make_due(id);
                }
            }
            self.packets[at].ids = ids;
        }
        while let Some(mut parcel) =
            self.packets.pop_front_if(|old| old.receipt < connection.oldest_awaited())
        {
            parcel.ids.clear();
            self.spare_ids.push(parcel.ids);
        }
        while let Some(parcel) = self.messages.pop_front_if(|parcel| connection.is_delivered(parcel.receipt))
        {
            for id in parcel.ids {
                self.entries.entry(id).and_modify(|entry| entry.is_streaming = false);
                self.acknowledge(id, parcel.tick);
            }
        }
        self.due.retain(|id| {
            self.entries.get_mut(id).is_some_and(|entry| {
                entry.is_due = entry.unacked_change(publisher).is_some();
                entry.is_due
            })
        });
    }

    fn acknowledge(&mut self, id: EntityId, tick: u64) {
        let Some(entry) = self.entries.get_mut(&id).filter(|entry| entry.since <= tick) else { return };
        entry.acked = entry.acked.max(Some(tick));
        if matches!(entry.presence, Presence::Absent(_)) && !entry.is_streaming {
            self.entries.remove(&id);
        }
    }

    fn make_due(&mut self, id: EntityId) {
        if let Some(entry) = self.entries.get_mut(&id).filter(|entry| !entry.is_due) {
            entry.is_due = true;
            self.due.push(id);
        }
    }

    fn follow_frame(&mut self, world: &World, publisher: &mut Publisher, frame: &Frame) {
        // Whichever list is shorter, so that the cost follows what changed and who sees it.
        let fresh = publisher.fresh();
        let mut ids = std::mem::take(&mut self.ids);
        if fresh.as_slice().len() < frame.visible().len() {
            ids.extend(
                fresh.as_slice().iter().filter(|&&slot| frame.contains(slot)).map(|&slot| world.id(slot)),
            );
        } else {
            ids.extend(
                frame.visible().iter().filter(|&&slot| fresh.contains(slot)).map(|&slot| world.id(slot)),
            );
        }
        for id in ids.drain(..) {
            let Some(entry) = self.entries.get_mut(&id) else { continue };
            let Presence::Seen(slot, sight) = entry.presence else { continue };
            let record = publisher.record(slot, sight);
            if frame.sight(world, slot) != sight {
                self.set_presence(world, publisher, id, Presence::Seen(slot, frame.sight(world, slot)));
            } else if record.changed_at == world.tick {
                entry.is_exact = record.is_exact;
                self.make_due(id);
            }
        }
        self.ids = ids;
        for &slot in frame.left() {
            let why = if world.is_alive(slot) { Absence::OutOfView } else { Absence::Despawned };
            self.set_presence(world, publisher, world.id(slot), Presence::Absent(why));
        }
        for &slot in frame.entered() {
            self.set_presence(
                world,
                publisher,
                world.id(slot),
                Presence::Seen(slot, frame.sight(world, slot)),
            );
        }
    }

    fn set_presence(&mut self, world: &World, publisher: &mut Publisher, id: EntityId, presence: Presence) {
        let entry = self.entries.entry(id).or_insert(Entry {
            presence: Presence::Absent(Absence::OutOfView),
            since: 0,
            acked: None,
            sent: 0,
            is_exact: false,
            is_due: false,
            is_streaming: false,
            priority: 0,
        });
        if let Presence::Seen(slot, sight) = presence {
            entry.is_exact = publisher.add_viewer(world, slot, sight).is_exact;
        }
        if let Presence::Seen(slot, sight) = entry.presence {
            publisher.remove_viewer(slot, sight);
        }
        (entry.presence, entry.since, entry.acked) = (presence, world.tick, None);
        self.make_due(id);
    }

    /// Queues the reliable events, and returns the others as items.
    fn send_events(
        &mut self,
        world: &World,
        publisher: &Publisher,
        frame: &Frame,
        connection: &mut Connection,
    ) -> Vec<Vec<u8>> {
        let mut unreliable = Vec::new();
        for delivery @ Delivery { event, .. } in &frame.events {
            let item = self.event_item(world, publisher, delivery);
            if world.schema().event(event.kind).reliable || item.len() > ROOM {
                self.items.extend(item);
            } else {
                unreliable.push(item);
            }
        }
        if !self.items.is_empty() {
            self.send_reliably(Header { tick: world.tick, ..Header::default() }, connection);
        }
        unreliable
    }

    fn event_item(&mut self, world: &World, publisher: &Publisher, delivery: &Delivery) -> Vec<u8> {
        let event = &delivery.event;
        let mut awaited = Vec::new();
        for value in event.fields.iter() {
            value.each_entity(&mut |id| {
                let Some(entry) = self.entries.get_mut(&id) else { return };
                if let Some(changed_at) = entry.unacked_change(publisher) {
                    entry.priority = entry.priority.max(EVENT_PRIORITY);
                    awaited.push((id, changed_at));
                }
            });
        }
        let mut item = Vec::new();
        Item::Event.write(&mut item, EntityId(delivery.is_foreseen.into()));
        item.uint(awaited.len() as u64);
        for (id, changed_at) in awaited {
            item.uint(id.0 as u64);
            item.uint(world.tick - changed_at);
        }
        write_event(&mut item, world.schema(), event);
        item
    }

    fn add_item(&mut self, world: &World, publisher: &mut Publisher, id: EntityId) {
        let Some(entry) = self.entries.get_mut(&id).filter(|entry| !entry.is_streaming) else { return };
        match entry.presence {
            Presence::Seen(slot, sight) => {
                self.items.extend_from_slice(publisher.item(world, slot, sight, entry.acked))
            }
            Presence::Absent(Absence::OutOfView) => Item::OutOfView.write(&mut self.items, id),
            Presence::Absent(Absence::Despawned) => Item::Despawned.write(&mut self.items, id),
        }
        entry.sent = world.tick;
        self.ids.push(id);
    }

    fn take_parcel(&mut self, header: Header) -> Vec<EntityId> {
        self.payload.clear();
        header.write(&mut self.payload);
        self.payload.append(&mut self.items);
        std::mem::replace(&mut self.ids, self.spare_ids.pop().unwrap_or_default())
    }

    /// Only a snapshot's first packet speaks for the exact entities and the input.
    fn send_packet(&mut self, header: &mut Header, connection: &mut Connection) -> usize {
        let ids = self.take_parcel(*header);
        self.packets.push_back(Parcel { receipt: connection.send(&self.payload), tick: header.tick, ids });
        *header = Header { tick: header.tick, ..Header::default() };
        self.payload.len()
    }

    fn send_reliably(&mut self, header: Header, connection: &mut Connection) -> u64 {
        let ids = self.take_parcel(Header { report: None, ..header });
        for id in &ids {
            self.entries.entry(*id).and_modify(|entry| entry.is_streaming = true);
        }
        let mark = connection.send_message(&ServerMessage::State(&self.payload).to_bytes());
        self.messages.push_back(Parcel { receipt: mark, tick: header.tick, ids });
        mark
    }
}

impl Entry {
    /// What a snapshot of waiting adds to the priority: more for what is near the player, and never nothing.
    fn urgency(&self, world: &World, center: Option<Vec2>) -> u32 {
        const MOST: f32 = 4.0;
        const NEAR: f32 = 150.0;
        let position = if let Presence::Seen(slot, _) = self.presence { world.position(slot) } else { None };
        let distance = position.zip(center).map_or(0.0, |(position, center)| position.distance(center));
        (MOST * NEAR / distance.max(NEAR)).max(1.0) as u32
    }

    /// The tick of the latest change, unless the client is known to have it.
    fn unacked_change(&self, publisher: &Publisher) -> Option<u64> {
        let changed_at = match self.presence {
            Presence::Seen(slot, sight) => publisher.record(slot, sight).changed_at.max(self.since),
            Presence::Absent(_) => self.since,
        };
        self.acked.is_none_or(|acked| acked < changed_at).then_some(changed_at)
    }
}
