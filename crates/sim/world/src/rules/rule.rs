//! A rule: when it runs, and what it does.

use std::panic::Location;

use super::{Call, CallState, Side};
use crate::{ComponentId, EntityId, Event, EventId, Fault, Query, Schema, Slot, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// Every tick, for each match, in id order.
    Each(Query),
    /// Every tick, for all matches at once: see [`Rule::system`].
    System(Query),
    Tick,
    /// Once for each drawn frame.
    Frame,
    /// For each event or command of a kind.
    On(EventId),
    /// Like `On`, but runs before any other handler.
    Default(EventId),
    /// Like `On`, but runs after `Default`, once for each entity that subscribed to the event.
    Subscribed(EventId),
    /// After the component was added to an entity. The event holds a [`crate::ComponentChange`].
    Added(ComponentId),
    Removed(ComponentId),
}

/// A rule's code, in whatever language.
pub trait Body {
    /// Runs the rule once, inside a transaction.
    fn call(&mut self, call: &mut Call) -> Result<(), Fault>;

    /// A fast path for [`Trigger::Each`]. It processes as many of the leading `slots` as it can, exactly as
    /// `call` would, and returns how many. The next entity then gets a `call`. Work that varies between
    /// entities is charged to `state`.
    ///
    /// Within a tick, each `slots` is a suffix of the one before. Unless `is_stale` is set, only entities that
    /// were already processed have changed since the last sweep.
    fn sweep(&mut self, _world: &mut World, _state: &CallState, _slots: &[Slot], _is_stale: bool) -> usize {
        0
    }

    /// Whether `sweep` reads nothing but the tick and its own entity's public fields, and has a fixed cost.
    fn is_self_contained(&self, _schema: &Schema) -> bool {
        false
    }

    /// Runs once a call has failed and been undone.
    fn failed(&mut self, _world: &mut World) {}

    /// Why the rule has no fast path, if it could have had one.
    fn why_not_lowered(&self) -> Option<&str> {
        Some("it is written in Rust")
    }
}

impl<F: FnMut(&mut Call) -> Result<(), Fault>> Body for F {
    fn call(&mut self, call: &mut Call) -> Result<(), Fault> {
        self(call)
    }
}

struct System<F>(F);

impl<F: FnMut(&mut World, &[Slot])> Body for System<F> {
    fn call(&mut self, _: &mut Call) -> Result<(), Fault> {
        unreachable!("a system's sweep processes every entity")
    }

    fn sweep(&mut self, world: &mut World, _: &CallState, slots: &[Slot], _: bool) -> usize {
        self.0(world, slots);
        slots.len()
    }
}

pub struct Rule {
    /// The name and the side together seed the rule's random numbers.
    pub name: String,
    pub side: Side,
    pub trigger: Trigger,
    /// `file:line` of the declaration.
    pub place: String,
    pub body: Box<dyn Body>,
}

impl Rule {
    /// Runs every tick, for each match.
    #[track_caller]
    pub fn each(
        name: &str,
        side: Side,
        query: Query,
        mut body: impl FnMut(&mut Call, EntityId) -> Result<(), Fault> + 'static,
    ) -> Self {
        Self::new(name, side, Trigger::Each(query), move |call| {
            let entity = call.subject().expect("a query's rule is called for an entity");
            body(call, entity)
        })
    }

    /// A built-in system. It runs every tick, outside any transaction or budget, once the query's components
    /// have been used. It gets all matches in id order, limits its own work, and reports a game's mistakes
    /// through [`World::report`]. On a client, a `Side::Shared` system runs twice, like any shared rule: for
    /// predicted entities, and then for local ones.
    #[track_caller]
    pub fn system(
        name: &str,
        side: Side,
        query: Query,
        body: impl FnMut(&mut World, &[Slot]) + 'static,
    ) -> Self {
        Self { body: Box::new(System(body)), ..Self::new(name, side, Trigger::System(query), |_| Ok(())) }
    }

    /// Handles an event or a command.
    #[track_caller]
    pub fn on(
        name: &str,
        side: Side,
        kind: EventId,
        mut body: impl FnMut(&mut Call, &Event) -> Result<(), Fault> + 'static,
    ) -> Self {
        Self::new(name, side, Trigger::On(kind), move |call| {
            let event = call.event().expect("a handler is called for an event");
            body(call, event)
        })
    }

    #[track_caller]
    pub fn new(
        name: &str,
        side: Side,
        trigger: Trigger,
        body: impl FnMut(&mut Call) -> Result<(), Fault> + 'static,
    ) -> Self {
        let place = format!("{}:{}", Location::caller().file(), Location::caller().line());
        Self { name: name.to_owned(), side, trigger, place, body: Box::new(body) }
    }
}
