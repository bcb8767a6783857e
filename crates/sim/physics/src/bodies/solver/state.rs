//! What the solver remembers about a body between ticks. It is in a private component, so it is rolled back.

use gaggle_world::builtin::*;
use gaggle_world::{ComponentId, FieldId, Slot, Value, World};
use glam::Vec2;

use crate::colliders::{Collider, Colliders};
use crate::fields::Fields;
use crate::geometry::Pose;

/// Reads and writes one body's state, in the component that goes to exactly those who predict the body.
#[derive(Clone, Copy)]
pub(super) struct BodyState {
    slot: Slot,
    component: ComponentId,
}

impl BodyState {
    #[inline]
    pub fn of(world: &World, slot: Slot) -> Self {
        let is_public = world.schema().class(world.class(slot)).predicted;
        Self { slot, component: if is_public { PUBLIC_BODY_STATE } else { OWNER_BODY_STATE } }
    }

    /// The field of its component that matches one of the public component.
    #[inline]
    fn field(self, like: FieldId) -> FieldId {
        self.component.field(like.index)
    }

    pub fn resting_ticks(self, world: &World) -> u32 {
        Fields(world, self.slot).choice(self.field(BODY_STATE_RESTING_TICKS))
    }

    pub fn signature(self, world: &World) -> u32 {
        Fields(world, self.slot).choice(self.field(BODY_STATE_SIGNATURE))
    }

    pub fn impulses(self, world: &World) -> impl Iterator<Item = u32> {
        let number = |value: &Value| if let Value::Number(number) = value { *number as u32 } else { 0 };
        world.elements(self.slot, self.field(BODY_STATE_IMPULSES)).iter().map(number)
    }

    pub fn store(self, world: &mut World, resting_ticks: u32, impulses: &[u32]) {
        if !world.has(self.slot, self.component) {
            world.add(self.slot, self.component);
        }
        let impulses = &impulses[..impulses.len().min(MAX_STORED_IMPULSES)];
        world.store(self.slot, self.field(BODY_STATE_RESTING_TICKS), f64::from(resting_ticks).into());
        if !self.impulses(world).eq(impulses.iter().copied()) {
            let list = impulses.iter().map(|&impulse| Value::Number(impulse.into())).collect();
            world.store(self.slot, self.field(BODY_STATE_IMPULSES), Value::Items(list));
        }
    }

    pub fn store_signature(self, world: &mut World, signature: u32) {
        world.store(self.slot, self.field(BODY_STATE_SIGNATURE), f64::from(signature).into());
    }

    pub fn store_previous_pose(self, world: &mut World, pose: Option<(Vec2, f32)>) {
        if pose.is_some() || Fields(world, self.slot).flag(self.field(BODY_STATE_HAS_MOVED)) {
            let (position, rotation) = pose.unwrap_or_default();
            world.store(self.slot, self.field(BODY_STATE_HAS_MOVED), pose.is_some().into());
            world.store(self.slot, self.field(BODY_STATE_POSITION), position.into());
            world.store(self.slot, self.field(BODY_STATE_ROTATION), rotation.into());
        }
    }

    pub fn clear(self, world: &mut World) {
        if world.has(self.slot, self.component) {
            self.store(world, 0, &[]);
            self.store_previous_pose(world, None);
        }
    }

    fn previous_pose(self, world: &World) -> Option<Pose> {
        let fields = Fields(world, self.slot);
        fields.flag(self.field(BODY_STATE_HAS_MOVED)).then(|| {
            let position = fields.vec2(self.field(BODY_STATE_POSITION));
            Pose::new(position.as_dvec2(), fields.number(self.field(BODY_STATE_ROTATION)))
        })
    }
}

/// On a client, gives bodies back the moves that movers have yet to follow. Returns the slots of those bodies.
pub(crate) fn recall_previous_poses(world: &World, colliders: &mut Colliders, slots: &[Slot]) -> Vec<Slot> {
    let mut moved = Vec::new();
    for &slot in slots {
        if let Some(pose) = BodyState::of(world, slot).previous_pose(world)
            && colliders.get(slot).is_some_and(Collider::is_body)
        {
            colliders.set_previous_pose(slot, pose);
            moved.push(slot);
        }
    }
    moved
}
