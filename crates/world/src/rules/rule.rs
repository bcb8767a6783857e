//! A rule: when it runs, and what it does.

use std::panic::Location;

use super::{Call, CallState, Side};
use crate::{EntityId, Event, EventId, Fault, Query, Slot, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// Every tick, for each match, in id order.
    Each(Query),
    Tick,
    /// Once for each drawn frame.
    Frame,
    /// For each event or command of a kind.
    On(EventId),
}

/// A rule's code, in whatever language.
pub trait Body {
    /// One transaction.
    fn call(&mut self, call: &mut Call) -> Result<(), Fault>;

    /// A fast path for [`Trigger::Each`]: does for as many of the first `slots` as it can just what `call`
    /// would have done, and returns how many that was. The next entity then gets a `call`. Work that is not
    /// the same for every entity is charged to `state`.
    ///
    /// Within a tick, each `slots` is a tail of the one before. Unless `is_stale`, nothing has changed since
    /// the last sweep but entities that are now behind it.
    fn sweep(&mut self, _world: &mut World, _state: &CallState, _slots: &[Slot], _is_stale: bool) -> usize {
        0
    }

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

pub struct Rule {
    /// With the side, it keys the rule's random draws.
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
