//! A script's value in compiled code. It is two scalars, so that it is passed in registers.

use gaggle_world::{ComponentId, EntityId, cell};
use glam::Vec2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Nil,
    False,
    True,
    Number,
    /// Its z is zero. An operation that could give another z bails.
    Vector,
    Entity,
    Component,
    Text,
    Table,
    /// Something in a constant table that compiled code cannot hold. Reading it bails.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Val {
    pub(super) kind: Kind,
    /// A string's or a table's index in the heap.
    pub(super) bits: u64,
}

impl Val {
    pub const NIL: Self = Self { kind: Kind::Nil, bits: 0 };
    pub(super) const OPAQUE: Self = Self { kind: Kind::Opaque, bits: 0 };

    #[inline(always)]
    pub fn of_component(id: EntityId, component: ComponentId) -> Self {
        Self { kind: Kind::Component, bits: (id.0 << u8::BITS) as u64 | u64::from(component.0) }
    }

    #[inline(always)]
    pub(super) fn in_heap(kind: Kind, index: usize) -> Self {
        Self { kind, bits: index as u64 }
    }

    #[inline(always)]
    pub(super) fn is_nil(self) -> bool {
        self.kind == Kind::Nil
    }

    #[inline(always)]
    pub(super) fn is_truthy(self) -> bool {
        !matches!(self.kind, Kind::Nil | Kind::False)
    }

    #[inline(always)]
    fn bits_of(self, kind: Kind) -> Option<u64> {
        (self.kind == kind).then_some(self.bits)
    }

    #[inline(always)]
    pub(super) fn number(self) -> Option<f64> {
        self.bits_of(Kind::Number).map(f64::from_bits)
    }

    #[inline(always)]
    pub(super) fn vector(self) -> Option<Vec2> {
        self.bits_of(Kind::Vector).map(cell::to_vec2)
    }

    #[inline(always)]
    pub(super) fn entity(self) -> Option<EntityId> {
        self.bits_of(Kind::Entity).map(|bits| EntityId(bits as i64))
    }

    #[inline(always)]
    pub(super) fn component(self) -> Option<(EntityId, ComponentId)> {
        self.bits_of(Kind::Component).map(|bits| (EntityId(bits as i64 >> u8::BITS), ComponentId(bits as u8)))
    }

    #[inline(always)]
    pub(super) fn text(self) -> Option<usize> {
        self.bits_of(Kind::Text).map(|bits| bits as usize)
    }

    #[inline(always)]
    pub(super) fn table(self) -> Option<usize> {
        self.bits_of(Kind::Table).map(|bits| bits as usize)
    }

    /// A list's position, as an index from 0.
    #[inline(always)]
    pub(super) fn index(self) -> Option<usize> {
        let number = self.number()?;
        let position = number as u32;
        (f64::from(position) == number).then_some(position as usize)?.checked_sub(1)
    }
}

impl From<bool> for Val {
    #[inline(always)]
    fn from(flag: bool) -> Self {
        Self { kind: if flag { Kind::True } else { Kind::False }, bits: 0 }
    }
}

impl From<f64> for Val {
    #[inline(always)]
    fn from(number: f64) -> Self {
        Self { kind: Kind::Number, bits: number.to_bits() }
    }
}

impl From<Vec2> for Val {
    #[inline(always)]
    fn from(vector: Vec2) -> Self {
        Self { kind: Kind::Vector, bits: cell::from_vec2(vector) }
    }
}

impl From<EntityId> for Val {
    #[inline(always)]
    fn from(id: EntityId) -> Self {
        Self { kind: Kind::Entity, bits: id.0 as u64 }
    }
}

impl From<Option<EntityId>> for Val {
    #[inline(always)]
    fn from(id: Option<EntityId>) -> Self {
        id.map_or(Self::NIL, Self::from)
    }
}
