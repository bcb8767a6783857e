//! What is drawn, back to front. It is sorted only when that changes.

use std::sync::Arc;

use gaggle_world::builtin::{SHAPE, SHAPE_LAYER, SPRITE, SPRITE_LAYER, TILEMAP, TILEMAP_LAYER, TRANSFORM};
use gaggle_world::{EntityId, FieldId, Query, Slot, World};

/// In the order in which one entity's are drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Tiles,
    Shape,
    Sprite,
}

impl Part {
    pub const LAYERS: [(Self, FieldId); 3] =
        [(Self::Tiles, TILEMAP_LAYER), (Self::Shape, SHAPE_LAYER), (Self::Sprite, SPRITE_LAYER)];
}

pub(super) struct Item {
    pub id: EntityId,
    /// The layer's cell when the order was sorted.
    pub layer: u64,
    pub slot: Slot,
    pub part: Part,
}

#[derive(Default)]
pub(super) struct DrawOrder {
    /// For each part. The world hands out new lists when they change.
    matches: [Arc<Vec<Slot>>; 3],
    items: Vec<Item>,
}

impl DrawOrder {
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    pub fn refresh(&mut self, world: &mut World) {
        let queries =
            [Query::with([TILEMAP]), Query::with([TRANSFORM, SHAPE]), Query::with([TRANSFORM, SPRITE])];
        let matches = queries.map(|query| world.matching(&query));
        if matches.iter().zip(&self.matches).any(|(new, old)| !Arc::ptr_eq(new, old)) {
            self.matches = matches;
            self.sort(world);
        }
    }

    /// Within a layer: the server's entities, then local ones, each from oldest to newest.
    pub fn sort(&mut self, world: &World) {
        self.items.clear();
        for (slots, (part, field)) in self.matches.iter().zip(Part::LAYERS) {
            let layers = world.cells(field);
            let item =
                |&slot: &Slot| Item { id: world.id(slot), layer: layers.get(slot).unwrap_or(0), slot, part };
            self.items.extend(slots.iter().map(item));
        }
        self.items.sort_by_key(|item| (f64::from_bits(item.layer) as i32, item.id.0 as u64));
    }
}
