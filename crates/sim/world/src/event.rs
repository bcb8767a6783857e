//! One emitted event, or one command.

use std::sync::Arc;

use crate::{EntityId, EventId, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub kind: EventId,
    /// One value for each declared field.
    pub fields: Arc<[Value]>,
    /// If set, these players receive it instead of its type's audience.
    pub to: Option<Vec<EntityId>>,
    /// The player who sent a command.
    pub sender: Option<EntityId>,
    pub origin: Option<Origin>,
}

/// The entity whose `shared/` rule led to an event. A client that predicts it emits the event too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub entity: EntityId,
    pub tick: u64,
    pub owner: Option<EntityId>,
    /// Whether players other than its owner may predict it.
    pub is_predicted: bool,
    /// Seeds the handlers' random numbers. It is the same on the server and the client.
    pub serial: i64,
}

impl Event {
    pub fn new(kind: EventId, fields: impl Into<Arc<[Value]>>) -> Self {
        Self { kind, fields: fields.into(), to: None, sender: None, origin: None }
    }

    /// The entity in one of the fields.
    pub fn entity(&self, field: usize) -> Option<EntityId> {
        match self.fields.get(field) {
            Some(Value::Entity(id)) => *id,
            _ => None,
        }
    }
}

/// The events of this tick and of the one before.
#[derive(Default)]
pub(crate) struct RecentEvents {
    tick: u64,
    pub this_tick: Vec<Event>,
    pub last_tick: Vec<Event>,
}

impl RecentEvents {
    /// Moves on to this tick. Returns false if it had already started.
    pub fn start_tick(&mut self, tick: u64) -> bool {
        let is_new = std::mem::replace(&mut self.tick, tick) != tick;
        if is_new {
            std::mem::swap(&mut self.last_tick, &mut self.this_tick);
            self.this_tick.clear();
            self.this_tick.shrink_to(2 * self.last_tick.len() + 1024);
        }
        is_new
    }
}
