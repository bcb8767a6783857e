//! The scene that is playing. It is a resource, so a client hears of it as of any other.

use std::sync::Arc;

use super::World;
use crate::builtin::*;
use crate::{Color, EntityId, Scene, Slot, Value};

impl World {
    /// Removes all but the players and the resources, places the scene, and starts its clock.
    pub fn enter_scene(&mut self, scene: &Scene) {
        let number = self.scene_number();
        if number > 0 {
            self.despawn_all(|world, slot| !world.has(slot, PLAYER));
        }
        let first = self.next_id;
        let own = [
            (SCENE_NAME, scene.name.as_str().into()),
            (SCENE_BACKGROUND, scene.background.into()),
            (SCENE_NUMBER, (number as f64 + 1.0).into()),
            (SCENE_START, (self.tick as f64).into()),
            (SCENE_FIRST_ID, if number > 0 { first.0 as f64 } else { 0.0 }.into()),
            (SCENE_NEXT, "".into()),
        ];
        own.iter()
            .chain(&scene.resources)
            .for_each(|(field, value)| self.store(Slot::RESOURCES, *field, value.clone()));
        for placement in &scene.entities {
            let slot = self.spawn(placement.class);
            placement.components.iter().for_each(|component| self.add(slot, component));
            placement
                .values
                .iter()
                .for_each(|(field, value)| self.store(slot, *field, counted_from(first, value)));
        }
    }

    pub fn scene_name(&self) -> Arc<str> {
        self.field(Slot::RESOURCES, SCENE_NAME).unwrap_or_default()
    }

    pub fn background(&self) -> Color {
        self.field(Slot::RESOURCES, SCENE_BACKGROUND).unwrap_or(Color::BLACK)
    }

    /// How many scenes have started.
    pub fn scene_number(&self) -> u64 {
        self.field::<f64>(Slot::RESOURCES, SCENE_NUMBER).unwrap_or_default() as u64
    }

    /// The scene that a rule has asked for.
    pub fn next_scene(&self) -> Option<&Scene> {
        let name = self.field::<Arc<str>>(Slot::RESOURCES, SCENE_NEXT).filter(|name| !name.is_empty())?;
        self.schema.find_scene(&name).ok()
    }

    /// Whether the entity was there before this scene started.
    pub fn is_from_earlier_scene(&self, id: EntityId) -> bool {
        (id.0 as f64) < self.field(Slot::RESOURCES, SCENE_FIRST_ID).unwrap_or_default()
    }

    /// The ticks that the scene has run.
    pub fn scene_tick(&self) -> u64 {
        self.tick.saturating_sub(self.field::<f64>(Slot::RESOURCES, SCENE_START).unwrap_or_default() as u64)
    }

    pub fn scene_ms(&self) -> f64 {
        self.scene_tick() as f64 * 1000.0 / f64::from(self.tick_rate)
    }
}

/// A placement names an entity by its place in the scene.
fn counted_from(first: EntityId, value: &Value) -> Value {
    match value {
        Value::Entity(Some(place)) => EntityId(first.0 + place.0).into(),
        Value::Items(items) => Value::Items(items.iter().map(|item| counted_from(first, item)).collect()),
        value => value.clone(),
    }
}
