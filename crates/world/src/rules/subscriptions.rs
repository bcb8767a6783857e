//! One entity's interest in the events about another.

use std::collections::BTreeSet;

use super::{Call, Side};
use crate::agenda::{Agenda, ENTITY_AGENDAS, Subscription};
use crate::{ComponentSet, EntityId, Event, EventId, Fault, Slot, Watch, World};

impl Call<'_> {
    /// With `subscribes` false, ends a subscription that this side made.
    pub fn subscribe(
        &mut self,
        id: EntityId,
        source: EntityId,
        kind: EventId,
        subscribes: bool,
    ) -> Result<(), Fault> {
        let declared = self.schema().event(kind);
        if declared.about().is_none() || declared.is_command() {
            let name = declared.name();
            return Err(Fault::new(format!(
                "{name} is not an event with an `entity` field, so it is about no entity"
            )));
        }
        let (slot, side) = (self.slot(id)?, self.state.side);
        let (agenda, wanted) =
            (Agenda::of(self.world, slot, side), Subscription { source: Some(source), event: kind.0 });
        self.state.charge(agenda.cost::<Subscription>(self.world))?;
        if side != Side::Client && !self.may_change(id, slot)? {
            return Ok(());
        }
        if subscribes && self.is_alive(source) {
            return agenda.replace(self.world, wanted.clone(), |old| *old == wanted);
        }
        agenda.remove(self.world, |old: &Subscription| *old == wanted);
        Ok(())
    }
}

/// Who may be subscribed to what. The agendas have the last word.
#[derive(Default)]
pub(super) struct Subscribers {
    watches: Option<[Watch; ENTITY_AGENDAS.len()]>,
    /// Source, event and subscriber.
    entries: BTreeSet<(EntityId, EventId, EntityId)>,
    sweep_at: usize,
}

impl Subscribers {
    /// In id order.
    pub fn of(&mut self, world: &mut World, event: &Event) -> Vec<EntityId> {
        let about = world.schema().event(event.kind).about();
        let Some(source) = about.and_then(|field| event.entity(field)) else { return Vec::new() };
        let watches = self
            .watches
            .get_or_insert_with(|| ENTITY_AGENDAS.map(|it| world.watch(it, ComponentSet::from_iter([it]))));
        for &mut watch in watches {
            world.drain_watch(watch, |world, slot| {
                self.entries
                    .extend(subscriptions(world, slot).map(|(source, kind)| (source, kind, world.id(slot))));
            });
        }
        let holds = |&(source, kind, id): &(EntityId, EventId, EntityId)| {
            world.slot(id).is_some_and(|slot| subscriptions(world, slot).any(|it| it == (source, kind)))
        };
        if self.entries.len() > self.sweep_at {
            self.entries.retain(holds);
            self.sweep_at = 2 * self.entries.len() + 64;
        }
        let [first, last] = [i64::MIN, i64::MAX].map(|id| (source, event.kind, EntityId(id)));
        self.entries.range(first..=last).filter(|entry| holds(entry)).map(|entry| entry.2).collect()
    }
}

fn subscriptions(world: &World, slot: Slot) -> impl Iterator<Item = (EntityId, EventId)> {
    let all = Agenda::all(world, slot).flat_map(|agenda| agenda.read::<Subscription>(world));
    all.filter_map(|it| Some((it.source?, EventId(it.event))))
}
