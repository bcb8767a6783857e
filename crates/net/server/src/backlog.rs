//! A player's reliable events. Each is kept until the client acknowledges it, so it arrives once even across reconnections.

use std::collections::VecDeque;
use std::sync::Arc;

use gaggle_protocol::EventDelivery;
use gaggle_world::{EntityId, Event, EventId, Migration, Schema, Value};

use crate::guards;

#[derive(Default)]
pub(crate) struct EventBacklog {
    /// `None` stands for a sent event whose kind a reload has removed. It keeps the count right until the client's next ack.
    events: VecDeque<Option<StoredEvent>>,
    /// How many events the client has acknowledged. They came before those in `events`.
    confirmed: u64,
    /// How many of `events` have been sent.
    sent: usize,
    /// The connection is new, and the client has not yet said which of the sent events it received.
    awaits_first_ack: bool,
    /// It comes from a backup, and the client has not yet said how many events the old host went on to send.
    is_restored: bool,
    bytes: usize,
}

impl EventBacklog {
    /// Stores the reliable events of a snapshot. If the player `is_listening`, `events` also gets the stored ones that
    /// are still unsent. Otherwise the reliable ones are taken out of it.
    pub fn exchange(&mut self, schema: &Schema, events: &mut Vec<EventDelivery>, is_listening: bool) {
        let is_reliable = |delivery: &EventDelivery| schema.event(delivery.event.kind).reliable;
        let unsent = self.sent..self.events.len();
        for delivery in events.iter().filter(|delivery| is_reliable(delivery)) {
            let stored = StoredEvent::of(delivery);
            self.bytes += stored.bytes();
            self.events.push_back(Some(stored));
        }
        if !is_listening || self.awaits_first_ack {
            events.retain(|delivery| !is_reliable(delivery));
            return;
        }
        if !unsent.is_empty() {
            events.splice(..0, self.events.range(unsent).flatten().map(StoredEvent::delivery));
        }
        self.sent = self.events.len();
    }

    /// Call it for a new connection. Returns the number of events that the client has acknowledged.
    pub fn restart(&mut self) -> u64 {
        self.awaits_first_ack = self.sent > 0 || self.is_restored;
        self.confirmed
    }

    /// Notes that the client has received `count` events in total.
    pub fn confirm(&mut self, count: u64) {
        let newly_acked = count.saturating_sub(self.confirmed).min(self.sent as u64) as usize;
        self.bytes -= self.events.drain(..newly_acked).flatten().map(|event| event.bytes()).sum::<usize>();
        self.confirmed += newly_acked as u64;
        self.sent -= newly_acked;
        if std::mem::take(&mut self.awaits_first_ack) {
            self.events.retain(Option::is_some);
            self.sent = 0;
        }
        if std::mem::take(&mut self.is_restored) {
            self.confirmed = self.confirmed.max(count);
        }
    }

    /// How many events have been acknowledged, how many of the others have been sent, and those others.
    pub fn backup(&self) -> (u64, usize, impl ExactSizeIterator<Item = Option<EventDelivery>>) {
        (self.confirmed, self.sent, self.events.iter().map(|event| event.as_ref().map(StoredEvent::delivery)))
    }

    /// The inverse of [`EventBacklog::backup`].
    pub fn from_backup(confirmed: u64, sent: usize, deliveries: &[Option<EventDelivery>]) -> Self {
        let events = VecDeque::from_iter(deliveries.iter().map(|event| event.as_ref().map(StoredEvent::of)));
        Self {
            confirmed,
            sent: sent.min(events.len()),
            awaits_first_ack: false,
            is_restored: true,
            bytes: events.iter().flatten().map(StoredEvent::bytes).sum(),
            events,
        }
    }

    pub fn migrate(&mut self, migration: &Migration) {
        let migrated = |old: &StoredEvent| {
            let old = old.delivery();
            let event =
                migration.event(&old.event).filter(|event| migration.to.event(event.kind).reliable)?;
            Some(StoredEvent::of(&EventDelivery { event, ..old }))
        };
        let mut events = VecDeque::new();
        for (index, old) in self.events.iter().enumerate() {
            let new = old.as_ref().and_then(migrated);
            if new.is_some() || index < self.sent {
                events.push_back(new);
            }
        }
        self.events = events;
        self.bytes = self.events.iter().flatten().map(StoredEvent::bytes).sum();
    }

    pub fn is_too_long(&self) -> bool {
        self.bytes > guards::BACKLOG
    }
}

/// A [`EventDelivery`] in a third of the memory.
struct StoredEvent {
    kind: EventId,
    fields: Arc<[Value]>,
    tick: u64,
    predicted_from: Option<EntityId>,
}

impl StoredEvent {
    fn of(&EventDelivery { ref event, tick, predicted_from }: &EventDelivery) -> Self {
        Self { kind: event.kind, fields: event.fields.clone(), tick, predicted_from }
    }

    fn delivery(&self) -> EventDelivery {
        let event = Event::new(self.kind, self.fields.clone());
        EventDelivery { event, tick: self.tick, predicted_from: self.predicted_from }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.fields.iter().map(Value::weight).sum::<usize>()
    }
}
