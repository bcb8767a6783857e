//! Entities and their components as scripts hold them: bits in a light userdata, which cost no allocation
//! and compare with `==`.

use gaggle_world::{ComponentId, EntityId};

use crate::vm::{Stack, Tag};

/// Which world a handle is into. A game's scripts have only the one; a test also has each client's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Realm(pub u16);

impl Realm {
    pub const HOME: Self = Self(0);
    pub const COUNT: usize = 1 << 10;

    pub fn of_client(client: usize) -> Self {
        Self(client as u16 + 1)
    }

    pub fn client(self) -> Option<usize> {
        usize::from(self.0).checked_sub(1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Handle {
    pub realm: Realm,
    pub id: EntityId,
}

impl Handle {
    /// From the top: 45 bits of id, 10 of realm, 8 of component, and a 1.
    #[inline]
    fn pack(self, component: u8) -> usize {
        const { assert!(usize::BITS == 64, "a handle needs 64 bits") };
        (self.id.0 as usize) << 19 | usize::from(self.realm.0) << 9 | usize::from(component) << 1 | 1
    }

    #[inline]
    fn unpack(bits: usize) -> (Self, ComponentId) {
        let realm = Realm(((bits >> 9) % Realm::COUNT) as u16);
        (Self { realm, id: EntityId(bits as i64 >> 19) }, ComponentId((bits >> 1) as u8))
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

impl Realm {
    /// Pushes a handle, or nil.
    #[inline]
    pub fn push_entity(self, stack: Stack, id: Option<EntityId>) {
        match id {
            Some(id) => stack.push_handle(Tag::Entity, Handle { realm: self, id }.pack(0)),
            None => stack.push_nil(),
        }
    }
}
