//! What holds after any framing: `Visibility`, the end of the dead, and who gets which event.

use gaggle_protocol::{Delivery, Frame};
use gaggle_world::builtin::{HIDDEN, HIDDEN_FROM, SHOWN_TO, VISIBILITY};
use gaggle_world::{Audience, EntityId, Event, Query, Slot, Value, World};
use rustc_hash::FxHashMap;

use crate::Framing;

enum Recipients {
    All,
    Players(Vec<EntityId>),
    ViewersOf(Slot),
}

/// Worked out once for a snapshot.
#[derive(Default)]
pub(crate) struct Audiences {
    dead: Vec<Slot>,
    /// Hidden from all who are not shown it.
    hidden: Vec<Slot>,
    shown_to: FxHashMap<EntityId, Vec<Slot>>,
    hidden_from: FxHashMap<EntityId, Vec<Slot>>,
    events: Vec<(Event, Recipients)>,
}

impl Audiences {
    /// Takes the world's outgoing events.
    pub fn of(world: &mut World) -> Self {
        let dead =
            world.reshaped().as_slice().iter().copied().filter(|&slot| !world.is_alive(slot)).collect();
        let mut audiences = Self { dead, ..Self::default() };
        for &slot in world.matching(&Query::with([VISIBILITY])).iter() {
            audiences
                .hidden
                .extend(Some(slot).filter(|_| world.value(slot, HIDDEN) == Some(Value::Bool(true))));
            for (field, by_player) in
                [(SHOWN_TO, &mut audiences.shown_to), (HIDDEN_FROM, &mut audiences.hidden_from)]
            {
                let mut add = |player| by_player.entry(player).or_default().push(slot);
                world.value(slot, field).iter().for_each(|players| players.each_entity(&mut add));
            }
        }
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
        Self { events: events.collect(), ..audiences }
    }

    /// `past_events` came before the player joined.
    pub fn complete(&self, world: &World, framing: &dyn Framing, frame: &mut Frame, past_events: usize) {
        let player = frame.player();
        let [shown, hidden_from] =
            [&self.shown_to, &self.hidden_from].map(|map| map.get(&player).map_or(&[][..], Vec::as_slice));
        shown.iter().for_each(|&slot| frame.show(slot));
        let hidden = self.hidden.iter().filter(|slot| !shown.contains(slot)).chain(hidden_from);
        let hidden = hidden.filter(|&&slot| world.owner(slot) != Some(player));
        frame.seal(world, hidden.chain(&self.dead).copied());

        for (event, recipients) in &self.events[past_events.min(self.events.len())..] {
            let gets_it = match recipients {
                Recipients::All => true,
                Recipients::Players(players) => players.contains(&player),
                &Recipients::ViewersOf(slot) if world.is_alive(slot) => frame.contains(slot),
                &Recipients::ViewersOf(slot) => forced(world, slot, player)
                    .unwrap_or_else(|| frame.had(slot) || framing.would_show(world, player, slot)),
            };
            if gets_it {
                let is_foreseen =
                    event.origin.is_some_and(|origin| origin.is_predicted || origin.owner == Some(player));
                frame.events.push(Delivery {
                    event: Event::new(event.kind, event.fields.clone()),
                    tick: world.tick,
                    is_foreseen,
                });
            }
        }
    }
}

/// What an entity's `Visibility` says for one player, if anything.
fn forced(world: &World, slot: Slot, player: EntityId) -> Option<bool> {
    let lists = |field| matches!(world.value(slot, field), Some(Value::Items(players)) if players.contains(&player.into()));
    let is_hidden =
        lists(HIDDEN_FROM) || world.value(slot, HIDDEN) == Some(Value::Bool(true)) && !lists(SHOWN_TO);
    if is_hidden && world.owner(slot) != Some(player) { Some(false) } else { lists(SHOWN_TO).then_some(true) }
}
