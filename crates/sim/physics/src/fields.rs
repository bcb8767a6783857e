//! Helpers that read and write the fields of built-in components.

use std::sync::Arc;

use gaggle_world::{EntityId, FieldId, Slot, Value, World, cell};
use glam::{DVec2, Vec2};

/// One entity's fields. Those of a missing component read as zero or empty.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a>(pub &'a World, pub Slot);

impl Fields<'_> {
    #[inline]
    pub fn flag(self, field: FieldId) -> bool {
        self.bits(field) != 0
    }

    #[inline]
    pub fn number(self, field: FieldId) -> f64 {
        f64::from_bits(self.bits(field))
    }

    #[inline]
    pub fn choice(self, field: FieldId) -> u32 {
        self.0.field(self.1, field).unwrap_or_default()
    }

    #[inline]
    pub fn vec2(self, field: FieldId) -> Vec2 {
        cell::to_vec2(self.bits(field))
    }

    #[inline]
    pub fn entity(self, field: FieldId) -> Option<EntityId> {
        Some(EntityId(self.bits(field) as i64)).filter(|id| id.0 != 0)
    }

    pub fn list(self, field: FieldId) -> Arc<[Value]> {
        self.0.field(self.1, field).unwrap_or_default()
    }

    /// The caller knows the field's type, so no `Value` need be made.
    #[inline]
    fn bits(self, field: FieldId) -> u64 {
        self.0.cells(field).get(self.1).unwrap_or(0)
    }
}

/// Stores a value only if the field admits it, so that physics cannot put a NaN into the world.
pub(crate) fn write(world: &mut World, slot: Slot, field: FieldId, value: impl Into<Value>) {
    if let Ok(value) = world.schema().field(field).admit(value.into()) {
        world.store(slot, field, value);
    }
}

/// Converts to `f32` without negative zeros, which a script would print and a snapshot would send as a change.
pub(crate) fn rounded(vector: DVec2) -> Vec2 {
    vector.as_vec2() + 0.0
}

/// A hash of numbers that is the same on every machine.
#[derive(Default)]
pub(crate) struct Digest(u64);

impl Digest {
    #[inline]
    pub fn add(&mut self, number: f64) {
        // Adding zero makes the two zeros alike.
        let mixed = (self.0 ^ (number + 0.0).to_bits()).wrapping_add(1);
        self.0 = (mixed ^ mixed >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
    }

    #[inline]
    pub fn add_vector(&mut self, vector: DVec2) {
        self.add(vector.x);
        self.add(vector.y);
    }

    pub fn finish(self) -> u32 {
        (self.0 ^ self.0 >> 32) as u32
    }
}
