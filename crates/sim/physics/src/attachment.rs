//! What a `Parent` means to physics: a child goes where its parent puts it, and is not in its parent's way.

use gaggle_world::builtin::PARENT_ENTITY;
use gaggle_world::{EntityId, Slot, World, limits};

use crate::fields::Fields;

fn parent_of(world: &World, slot: Slot) -> Option<EntityId> {
    Fields(world, slot).entity(PARENT_ENTITY).filter(|_| !world.replays_format_1)
}

/// Whether a parent places the entity, so that it does not move by itself.
pub(crate) fn is_held(world: &World, slot: Slot) -> bool {
    parent_of(world, slot).is_some()
}

/// Whether `holder` is the entity's parent, or a parent of that.
pub(crate) fn is_held_by(world: &World, mut slot: Slot, holder: EntityId) -> bool {
    for _ in 0..limits::PARENTS {
        let Some(parent) = parent_of(world, slot) else { break };
        if parent == holder {
            return true;
        }
        let Some(above) = world.slot(parent) else { break };
        slot = above;
    }
    false
}
