//! Captures, restores and compares the state of the predicted entities.

use gaggle_protocol::{EntityState, ViewerKind};
use gaggle_world::builtin::PLAYER;
use gaggle_world::{ComponentSet, EntityId, Misprediction, SeenBy, Slot, Value, World};

use crate::layers::merge::Overwrite;

/// Marks the server's entities that this client predicts, among those that a merge has reshaped.
pub(super) fn mark_predicted(world: &mut World) {
    let reshaped = world
        .reshaped()
        .as_slice()
        .iter()
        .filter(|&&slot| world.is_alive(slot) && !world.id(slot).is_local());
    let marks: Vec<(Slot, bool)> =
        reshaped.map(|&slot| (slot, world.me.is_some_and(|me| world.is_predicted_by(slot, me)))).collect();
    for (slot, is_predicted) in marks {
        world.set_predicted(slot, is_predicted);
    }
}

/// Drops spawns that this client will not predict. The server's copy is drawn in the past, so they would jump back.
pub(super) fn drop_unpredictable_spawns(world: &mut World) {
    let is_predictable =
        |slot| !world.id(slot).is_local() || world.me.is_some_and(|me| world.is_predicted_by(slot, me));
    let others: Vec<Slot> = world.predicted().filter(|&slot| !is_predictable(slot)).collect();
    for slot in others {
        world.despawn(slot);
    }
}

/// Copies the predicted entities, in the order in which rules visit them.
pub(super) fn capture(world: &World) -> Vec<EntityState> {
    let state = |slot| {
        let is_other_player = world.has(slot, PLAYER) && world.me != Some(world.id(slot));
        let input = world.schema().actions().iter().map(|&(_, held)| held).filter(|_| is_other_player);
        let fields = ViewerKind::Owner.fields(world, slot).chain(input);
        let values = fields.filter_map(|field| Some((field, world.value(slot, field)?)));
        let id = world.id(slot);
        let class = world.class(slot);
        let owner = world.owner(slot);
        let components = shared_components(world, slot);
        EntityState { id, class, owner, components, values: values.collect() }
    };
    world.predicted().map(state).collect()
}

/// Leaves out the client's own components, which are not predicted.
fn shared_components(world: &World, slot: Slot) -> ComponentSet {
    world.components(slot).intersection(world.schema().visible_to(SeenBy::Owner))
}

/// Restores these states. With `despawns_others`, all other predicted entities are despawned.
pub(super) fn restore(world: &mut World, states: &[EntityState], despawns_others: bool) {
    if despawns_others {
        let is_kept =
            |slot| states.binary_search_by_key(&(world.id(slot).0 as u64), |state| state.id.0 as u64).is_ok();
        let others: Vec<Slot> = world.predicted().filter(|&slot| !is_kept(slot)).collect();
        for slot in others {
            world.despawn(slot);
        }
    }
    for state in states {
        let has_shape = |&slot: &Slot| {
            (world.class(slot), world.owner(slot), shared_components(world, slot))
                == (state.class, state.owner, state.components)
        };
        match world.slot(state.id).filter(has_shape) {
            Some(slot) => {
                for (field, value) in &state.values {
                    world.store(slot, *field, value.clone());
                }
            }
            None => {
                let slot = Overwrite::replace(world, state);
                world.set_predicted(slot, true);
            }
        }
    }
}

/// Finds the first misprediction. An entity that starts or stops being predicted does not count, and nor does a predicted
/// spawn that the server's own has replaced.
pub(super) fn misprediction(
    world: &World,
    predicted: &[EntityState],
    confirmed: &[EntityState],
    is_given_up: impl Fn(EntityId) -> bool,
) -> Option<Misprediction> {
    let mut added: Vec<&EntityState> =
        confirmed.iter().filter(|state| find(predicted, state).is_none()).collect();
    let is_compared = |guess: &&EntityState| find(confirmed, guess).is_some() || !is_given_up(guess.id);
    predicted.iter().filter(is_compared).find_map(|guess| {
        let truth = find(confirmed, guess).or_else(|| {
            let index = added.iter().position(|state| guess.id.is_local() && state.class == guess.class)?;
            Some(added.remove(index))
        });
        let Some(truth) = truth.filter(|truth| {
            (truth.class, truth.owner, truth.components) == (guess.class, guess.owner, guess.components)
        }) else {
            return Some(Misprediction::Entity);
        };
        let names_spawn = |value: &Value| matches!(value, Value::Entity(Some(id)) if id.is_local());
        let is_sent = |field| world.schema().field(field).seen_by == SeenBy::All || truth.owner == world.me;
        let mut values = guess.values.iter().zip(&truth.values);
        let wrong =
            values.find(|(guess, truth)| guess != truth && !names_spawn(&guess.1) && is_sent(guess.0));
        wrong.map(|((field, _), _)| Misprediction::Field(*field))
    })
}

pub(super) fn find<'a>(states: &'a [EntityState], like: &EntityState) -> Option<&'a EntityState> {
    states.binary_search_by_key(&(like.id.0 as u64), |state| state.id.0 as u64).ok().map(|at| &states[at])
}
