//! Chooses, restores and compares the predicted entities.

use gaggle_protocol::EntityState;
use gaggle_world::{EntityId, Misprediction, PredictedState, PredictedStates, SeenBy, Slot, Value, World};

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

/// Restores these states. With `despawns_others`, all other predicted entities are despawned.
pub(super) fn restore(world: &mut World, states: &PredictedStates, despawns_others: bool) {
    if despawns_others {
        let others: Vec<Slot> =
            world.predicted().filter(|&slot| states.find(world.id(slot)).is_none()).collect();
        for slot in others {
            world.despawn(slot);
        }
    }
    for state in states.entities() {
        let &PredictedState { id, class, owner, components, .. } = state;
        let has_shape = |&slot: &Slot| {
            (world.class(slot), world.owner(slot), world.predicted_components(slot))
                == (class, owner, components)
        };
        match world.slot(id).filter(has_shape) {
            Some(slot) => world.restore_predicted(slot, states, state),
            None => {
                let values = states.fields(world, state);
                let slot = Overwrite::replace(world, &EntityState { id, class, owner, components, values });
                world.set_predicted(slot, true);
            }
        }
    }
}

/// Finds the first misprediction. An entity that starts or stops being predicted does not count, and nor does a predicted
/// spawn that the server's own has replaced.
pub(super) fn misprediction(
    world: &World,
    predicted: &PredictedStates,
    confirmed: &PredictedStates,
    is_given_up: impl Fn(EntityId) -> bool,
) -> Option<Misprediction> {
    let mut added =
        Vec::from_iter(confirmed.entities().iter().filter(|state| predicted.find(state.id).is_none()));
    let is_compared = |guess: &&PredictedState| confirmed.find(guess.id).is_some() || !is_given_up(guess.id);
    predicted.entities().iter().filter(is_compared).find_map(|guess| {
        let truth = confirmed.find(guess.id).or_else(|| {
            let index = added.iter().position(|state| guess.id.is_local() && state.class == guess.class)?;
            Some(added.remove(index))
        });
        let Some(truth) = truth.filter(|truth| {
            (truth.class, truth.owner, truth.components) == (guess.class, guess.owner, guess.components)
        }) else {
            return Some(Misprediction::Entity);
        };
        if predicted.contents(guess) == confirmed.contents(truth) {
            return None;
        }
        let names_spawn = |value: &Value| matches!(value, Value::Entity(Some(id)) if id.is_local());
        let is_sent = |field| world.schema().field(field).seen_by == SeenBy::All || truth.owner == world.me;
        let mut values = predicted.fields(world, guess).into_iter().zip(confirmed.fields(world, truth));
        let wrong =
            values.find(|(guess, truth)| guess != truth && !names_spawn(&guess.1) && is_sent(guess.0));
        wrong.map(|((field, _), _)| Misprediction::Field(field))
    })
}
