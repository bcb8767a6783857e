//! What is drawn, back to front. It is sorted only when that changes.

use std::sync::Arc;

use gaggle_world::builtin::{SHAPE, SHAPE_LAYER, SPRITE, SPRITE_LAYER, TRANSFORM};
use gaggle_world::{EntityId, Query, Slot, World};

pub(super) struct Item {
    pub id: EntityId,
    /// The layer's cell when the order was sorted.
    pub layer: u64,
    pub slot: Slot,
    pub is_sprite: bool,
}

#[derive(Default)]
pub(super) struct DrawOrder {
    /// The shapes and the sprites. The world hands out new lists when they change.
    matches: [Arc<Vec<Slot>>; 2],
    items: Vec<Item>,
}

impl DrawOrder {
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    pub fn refresh(&mut self, world: &mut World) {
        let matches = [SHAPE, SPRITE].map(|component| world.matching(&Query::with([TRANSFORM, component])));
        if matches.iter().zip(&self.matches).any(|(new, old)| !Arc::ptr_eq(new, old)) {
            self.matches = matches;
            self.sort(world);
        }
    }

    /// Within a layer: the server's entities, then local ones, each from oldest to newest; an entity's
    /// shape is under its sprite.
    pub fn sort(&mut self, world: &World) {
        self.items.clear();
        for (slots, field) in self.matches.iter().zip([SHAPE_LAYER, SPRITE_LAYER]) {
            let (layers, is_sprite) = (world.cells(field), field == SPRITE_LAYER);
            let item = |&slot: &Slot| Item {
                id: world.id(slot),
                layer: layers.get(slot).unwrap_or(0),
                slot,
                is_sprite,
            };
            self.items.extend(slots.iter().map(item));
        }
        self.items.sort_by_key(|item| (f64::from_bits(item.layer) as i32, item.id.0 as u64));
    }
}
