//! Handles, which are how scripts hold entities and components.
//!
//! A handle is packed into a light userdata, so it needs no allocation and compares with `==`.

use gaggle_world::{ComponentId, EntityId};

use crate::vm::{BROWSER_HANDLE_BITS, Stack, Tag};

/// The world that a handle points into. A game's scripts see only one world. A test also sees each client's,
/// and each room's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WorldId(pub u16);

impl WorldId {
    pub const MAIN: Self = Self(0);
    pub const MAX_CLIENTS: usize = (1 << 10) - 1;
    const COUNT: usize = 1 << 12;

    pub fn of_client(client: usize) -> Self {
        Self(client as u16 + 1)
    }

    /// Room 0 is the first room. `None` if the number is too high.
    pub fn of_room(room: usize) -> Option<Self> {
        let id = if room == 0 { 0 } else { Self::MAX_CLIENTS + room };
        (id < Self::COUNT).then_some(Self(id as u16))
    }

    pub fn client(self) -> Option<usize> {
        usize::from(self.0).checked_sub(1).filter(|&client| client < Self::MAX_CLIENTS)
    }

    /// The room's number, if this is not a client's world.
    pub fn room(self) -> usize {
        usize::from(self.0).saturating_sub(Self::MAX_CLIENTS)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Handle {
    pub world_id: WorldId,
    pub id: EntityId,
}

impl Handle {
    /// Enough for the local ids, and for three years of 10,000 spawns a second.
    const ID_BITS: u32 = Self::MAIN_WORLD_BITS - u8::BITS;
    /// The bits of the id and the component. A handle into the main world needs no others.
    const MAIN_WORLD_BITS: u32 = BROWSER_HANDLE_BITS;

    /// The layout from the highest bit is a 1, the world, the id and the component. Luau hashes the low 32 bits,
    /// so a table with entities as keys has the same order in a browser.
    #[inline]
    fn pack(self, component: u8) -> u64 {
        const LIMIT: i64 = 1 << (Handle::ID_BITS - 1);
        // An id that does not fit must not alias another, so it becomes an id that no entity ever has.
        let id = if (-LIMIT..LIMIT).contains(&self.id.0) { self.id.0 } else { -LIMIT };
        let id = id as u64 % (1 << Self::ID_BITS);
        1 << 63 | u64::from(self.world_id.0) << Self::MAIN_WORLD_BITS | id << u8::BITS | u64::from(component)
    }

    #[inline]
    fn unpack(bits: u64) -> (Self, ComponentId) {
        let world_id = WorldId((bits >> Self::MAIN_WORLD_BITS) as u16 % WorldId::COUNT as u16);
        let id = (bits << (u64::BITS - Self::MAIN_WORLD_BITS)) as i64 >> (u64::BITS - Self::ID_BITS);
        (Self { world_id, id: EntityId(id) }, ComponentId(bits as u8))
    }

    #[inline]
    pub fn entity_at(stack: Stack, index: i32) -> Option<Self> {
        stack.handle(index, Tag::Entity).map(|bits| Self::unpack(bits).0)
    }

    #[inline]
    pub fn component_at(stack: Stack, index: i32) -> Option<(Self, ComponentId)> {
        stack.handle(index, Tag::Component).map(Self::unpack)
    }

    #[inline]
    pub fn push_component(self, stack: Stack, component: ComponentId) {
        stack.push_handle(Tag::Component, self.pack(component.0));
    }
}

impl WorldId {
    /// Pushes a handle, or nil.
    #[inline]
    pub fn push_entity(self, stack: Stack, id: Option<EntityId>) {
        match id {
            Some(id) => stack.push_handle(Tag::Entity, Handle { world_id: self, id }.pack(0)),
            None => stack.push_nil(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unpacking_gives_the_same_handle_or_one_of_no_entity() {
        let back = |world_id, id| Handle::unpack(Handle { world_id, id: EntityId(id) }.pack(255));
        for id in [0, 1, -1, 1 << 32, (1 << 40) - 1, -999_999_999_999] {
            let world_id = WorldId::of_client(1022);
            assert_eq!(back(world_id, id), (Handle { world_id, id: EntityId(id) }, ComponentId(255)));
        }
        assert!(back(WorldId::MAIN, (1 << 41) + 1).0.id.0 < -999_999_999_999);
    }
}
