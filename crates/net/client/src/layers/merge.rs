//! The merge layer, which applies a snapshot to the client's world.

use gaggle_protocol::{Change, EntityState, Snapshot};
use gaggle_world::builtin::INPUT;
use gaggle_world::{Slot, World};

pub trait Merge {
    fn merge(&mut self, world: &mut World, snapshot: &Snapshot);
}

/// The standard merge, which applies every change as it is.
pub struct Overwrite;

impl Overwrite {
    pub fn apply(world: &mut World, change: &Change) {
        match change {
            Change::Appear(state) => {
                Self::replace(world, state);
            }
            Change::Set { id, field, value } => {
                if let Some(slot) = world.slot(*id) {
                    world.store(slot, *field, value.clone());
                }
            }
            Change::Leave { id, .. } => {
                if let Some(slot) = world.slot(*id) {
                    world.despawn(slot);
                }
            }
        }
    }

    pub(crate) fn replace(world: &mut World, state: &EntityState) -> Slot {
        // The client keeps its own input, and the components that are never sent, such as the camera.
        let mut own = world.schema().client_only_components();
        let components =
            state.components.union(world.schema().class(state.class).components().intersection(own));
        let slot = match world.slot(state.id) {
            Some(slot) => {
                if world.me == Some(state.id) && state.components.contains(INPUT) {
                    own.insert(INPUT);
                }
                world.reset(slot, state.class, components, own);
                slot
            }
            None => world.insert(state.id, state.class, components),
        };
        world.set_owner(slot, state.owner);
        for (field, value) in &state.values {
            world.store(slot, *field, value.clone());
        }
        slot
    }
}

impl Merge for Overwrite {
    fn merge(&mut self, world: &mut World, snapshot: &Snapshot) {
        for change in &snapshot.changes {
            Self::apply(world, change);
        }
    }
}
