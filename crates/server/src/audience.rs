//! What holds after any framing: `Visibility`, the end of the dead, and who gets which event.

use std::sync::Arc;

use gaggle_protocol::{Delivery, Frame};
use gaggle_world::builtin::{HIDDEN, HIDDEN_FROM, SHOWN_TO, VISIBILITY};
use gaggle_world::{Audience, EntityId, Event, Query, Slot, Value, World};

use crate::Framing;

enum Recipients {
    All,
    Players(Vec<EntityId>),
    ViewersOf(Slot),
}

/// Worked out once for each snapshot.
#[derive(Default)]
pub(crate) struct Audiences {
    dead: Vec<Slot>,
    /// The entities that have a `Visibility`, and those whose `Visibility` may have changed.
    overridden: Arc<Vec<Slot>>,
    reviewed: Vec<Slot>,
    events: Vec<(Event, Recipients)>,
}

impl Audiences {
    /// Takes the world's outgoing events.
    pub fn gather(&mut self, world: &mut World) {
        let before = std::mem::replace(&mut self.overridden, world.matching(&Query::with([VISIBILITY])));
        self.dead.clear();
        self.dead.extend(world.reshaped().as_slice().iter().filter(|&&slot| !world.is_alive(slot)));
        self.reviewed.clear();
        let lost =
            before.iter().filter(|&&slot| world.reshaped().contains(slot) && !world.has(slot, VISIBILITY));
        self.reviewed
            .extend(self.overridden.iter().filter(|&&slot| world.changed().contains(slot)).chain(lost));
        let events = std::mem::take(&mut world.outbox).into_iter().map(|mut event| {
            let recipients = match (event.to.take(), world.schema().event(event.kind).audience) {
                (Some(players), _) => Recipients::Players(players),
                (None, Audience::All) => Recipients::All,
                (None, Audience::Viewers(about)) => {
                    let slot = event.entity(about.into()).and_then(|id| world.last_slot(id));
                    slot.map_or(Recipients::Players(Vec::new()), Recipients::ViewersOf)
                }
                (None, _) => Recipients::Players(Vec::new()),
            };
            (event, recipients)
        });
        self.events = events.collect();
    }

    /// `past_events` came before the player joined.
    pub fn complete(&self, world: &World, framing: &dyn Framing, frame: &mut Frame, past_events: usize) {
        let player = frame.player();
        let reviewed = if frame.is_first() { &self.overridden } else { &self.reviewed };
        let has_overrides = !self.overridden.is_empty();
        frame.seal(world, &self.dead, reviewed, |slot| {
            has_overrides.then(|| forced(world, slot, player)).flatten()
        });

        for (event, recipients) in &self.events[past_events.min(self.events.len())..] {
            let gets_it = match recipients {
                Recipients::All => true,
                Recipients::Players(players) => players.contains(&player),
                &Recipients::ViewersOf(slot) if world.is_alive(slot) => frame.contains(slot),
                &Recipients::ViewersOf(slot) => forced(world, slot, player).unwrap_or_else(|| {
                    frame.left().contains(&slot) || framing.would_show(world, player, slot)
                }),
            };
            if gets_it {
                let is_seen = |id| {
                    world
                        .last_slot(id)
                        .is_some_and(|slot| frame.contains(slot) || frame.left().contains(&slot))
                };
                let origin = event.origin.filter(|origin| {
                    origin.owner == Some(player) || origin.is_predicted && is_seen(origin.entity)
                });
                let (tick, foreseen_from) =
                    (origin.map_or(world.tick, |origin| origin.tick), origin.map(|origin| origin.entity));
                frame.events.push(Delivery {
                    event: Event::new(event.kind, event.fields.clone()),
                    tick,
                    foreseen_from,
                });
            }
        }
    }
}

/// What an entity's `Visibility` says for one player, if anything.
pub(crate) fn forced(world: &World, slot: Slot, player: EntityId) -> Option<bool> {
    let lists = |field| matches!(world.value(slot, field), Some(Value::Items(players)) if players.contains(&player.into()));
    let is_hidden =
        lists(HIDDEN_FROM) || world.value(slot, HIDDEN) == Some(Value::Bool(true)) && !lists(SHOWN_TO);
    if is_hidden && world.owner(slot) != Some(player) { Some(false) } else { lists(SHOWN_TO).then_some(true) }
}
