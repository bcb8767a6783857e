//! Connection statistics. They are not simulation state, so they are neither hashed nor undone.

use std::time::Duration;

use crate::{EventId, FieldId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageKind {
    Hello,
    Welcome,
    Goodbye,
    Input,
    Snapshot,
    /// An event or a command.
    Event(EventId),
}

impl MessageKind {
    pub const NAMED: [(&str, Self); 5] = [
        ("hello", Self::Hello),
        ("welcome", Self::Welcome),
        ("goodbye", Self::Goodbye),
        ("input", Self::Input),
        ("snapshot", Self::Snapshot),
    ];

    fn index(self) -> usize {
        match self {
            Self::Event(kind) => Self::NAMED.len() + kind.0 as usize,
            _ => Self::NAMED.iter().position(|&(_, kind)| kind == self).unwrap_or_default(),
        }
    }
}

/// The latest timestamps of one kind of message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    /// When one was last queued on this side, either for sending or on arrival.
    pub queued: Option<Duration>,
    /// When this side's pipeline last took one from the queue, or a command was last acknowledged.
    pub received: Option<Duration>,
    /// How many have been queued.
    pub count: u64,
}

/// Timestamps for every kind of message. They are unique and never cleared, so a reader can tell which are new
/// and which came first.
#[derive(Clone, Debug, Default)]
pub struct Stamps {
    latest: Vec<Stamp>,
    last: Duration,
}

impl Stamps {
    pub fn get(&self, kind: MessageKind) -> Stamp {
        self.latest.get(kind.index()).copied().unwrap_or_default()
    }

    /// Returns a time that is no earlier than `now`, and later than every time returned before.
    pub fn next(&mut self, now: Duration) -> Duration {
        // Times that are a microsecond apart are still distinct when a script reads them as milliseconds.
        self.last = now.max(self.last + Duration::from_micros(1));
        self.last
    }

    /// `at` came from [`Stamps::next`] when the message was queued, which may be before its kind was known.
    pub fn queued_at(&mut self, kind: MessageKind, at: Duration) {
        let stamp = self.entry(kind);
        stamp.queued = stamp.queued.max(Some(at));
        stamp.count += 1;
    }

    pub fn queued(&mut self, kind: MessageKind, now: Duration) {
        let at = self.next(now);
        self.queued_at(kind, at);
    }

    pub fn received(&mut self, kind: MessageKind, now: Duration) {
        self.entry(kind).received = Some(self.next(now));
    }

    fn entry(&mut self, kind: MessageKind) -> &mut Stamp {
        if self.latest.len() <= kind.index() {
            self.latest.resize(kind.index() + 1, Stamp::default());
        }
        &mut self.latest[kind.index()]
    }
}

/// The state of a client's connection. A server fills in only `stamps`.
#[derive(Clone, Debug, Default)]
pub struct Net {
    pub stamps: Stamps,
    pub round_trip: Duration,
    /// The fraction of the server's recent packets that did not arrive.
    pub loss: f64,
    /// How far behind the newest snapshot other entities are drawn.
    pub delay: Duration,
    pub snapshots: u64,
    pub bytes_received: u64,
    /// Commands that the server does not have yet.
    pub commands_waiting: usize,
    /// How often the server's state differed from what was predicted.
    pub corrections: u64,
    pub mispredicted: Option<Misprediction>,
    /// The farthest that the latest correction, and any so far, has moved an entity. Teleports do not count.
    pub correction_px: f32,
    pub max_correction_px: f32,
    /// How many ticks the latest snapshot made the client run again, and how long merging it took with them.
    pub rollback_ticks: u64,
    pub rollback_time: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misprediction {
    Field(FieldId),
    /// An entity's existence, class, owner or components differed.
    Entity,
}

impl Misprediction {
    pub fn describe(self, schema: &crate::Schema) -> String {
        if let Self::Field(field) = self { schema.field_name(field) } else { "an entity".into() }
    }
}
