//! What searches remember about tiles. It watches the chunks, so it follows edits, undos and rollbacks alike.

use gaggle_catalog::{CHUNK_CELLS, CHUNK_SIDE, CellRange, ChunkKey, TileChanges, cell_of};
use gaggle_world::builtin::{CHUNK, CHUNK_COLUMN, CHUNK_LAYER, CHUNK_ROW};
use gaggle_world::{EntityId, Slot, Watch, World};
use rustc_hash::FxHashMap;

use crate::fields::Fields;

pub(super) const SIDE: usize = CHUNK_SIDE as usize;

/// A set of one chunk's cells: a number for each row, and in it a bit for each column.
pub(super) type CellMask = [u16; SIDE];

/// A layer's asset, and its index there.
pub(super) type Source = (u32, u32);

type Place = (EntityId, ChunkKey);

#[derive(Default)]
pub(super) struct TileCache {
    watch: Option<Watch>,
    /// A chunk that is gone no longer says where it was.
    places: FxHashMap<Slot, Place>,
    filled: FxHashMap<EntityId, FilledCells>,
    /// The cells that are not solid.
    open: FxHashMap<Place, (Source, CellMask)>,
}

/// Where rules have put tiles in one layer.
#[derive(Default)]
struct FilledCells {
    by_chunk: FxHashMap<ChunkKey, CellRange>,
    /// Their union, unless that must be worked out again.
    bounds: Option<CellRange>,
}

impl TileCache {
    /// About 8 MiB.
    const MAX_MASKS: usize = 100_000;

    /// Catches up with the world, and calls `on_edit` with each layer whose chunks have changed.
    pub fn update(&mut self, world: &mut World, mut on_edit: impl FnMut(EntityId)) {
        let watch = *self.watch.get_or_insert_with(|| world.watch(CHUNK, [CHUNK].into_iter().collect()));
        world.drain_watch(watch, |world, slot| {
            let new = place_of(world, slot);
            let old = match new {
                Some(place) => self.places.insert(slot, place),
                None => self.places.remove(&slot),
            };
            for place in new.into_iter().chain(old.filter(|&old| Some(old) != new)) {
                self.open.remove(&place);
                self.measure(world, place);
                on_edit(place.0);
            }
        });
    }

    /// The smallest rectangle that holds every tile that rules have set.
    pub fn bounds(&mut self, layer: EntityId) -> Option<CellRange> {
        let FilledCells { by_chunk, bounds } = self.filled.get_mut(&layer)?;
        if bounds.is_none() {
            *bounds = by_chunk.values().copied().reduce(CellRange::union);
        }
        *bounds
    }

    /// A chunk's cells that are not solid. `read` finds them if they are not known.
    pub fn open(&mut self, place: Place, source: Source, read: impl FnOnce() -> CellMask) -> CellMask {
        if let Some(&(_, mask)) = self.open.get(&place).filter(|(known, _)| *known == source) {
            return mask;
        }
        if self.open.len() >= Self::MAX_MASKS {
            self.open.clear();
        }
        let mask = read();
        self.open.insert(place, (source, mask));
        mask
    }

    fn measure(&mut self, world: &World, (layer, key): Place) {
        let changes = world.tile_changes(layer);
        let changed = changes.in_chunk(key);
        let mask = mask_of(|index| changed(index).is_some_and(|tile| tile.number() != 0));
        let new = range_of(&mask, key);
        let FilledCells { by_chunk, bounds } = self.filled.entry(layer).or_default();
        let old = match new {
            Some(cells) => by_chunk.insert(key, cells),
            None => by_chunk.remove(&key),
        };
        // The bounds can shrink only if tiles at their edge are removed.
        let has_shrunk = |old: &CellRange| new.is_none_or(|new| new.union(*old) != new);
        let is_kept = |bounds: &CellRange| {
            old.filter(has_shrunk).is_none_or(|old| bounds.union(old.grown(1)) == *bounds)
        };
        *bounds = bounds.filter(is_kept).map(|bounds| new.map_or(bounds, |new| bounds.union(new)));
        if by_chunk.is_empty() {
            self.filled.remove(&layer);
        }
    }
}

fn place_of(world: &World, slot: Slot) -> Option<Place> {
    let fields = Fields(world, slot);
    let layer = fields.entity(CHUNK_LAYER).filter(|_| world.is_alive(slot) && world.has(slot, CHUNK))?;
    Some((layer, (fields.number(CHUNK_ROW) as i32, fields.number(CHUNK_COLUMN) as i32)))
}

/// The cells whose indexes `is_in` picks.
pub(super) fn mask_of(mut is_in: impl FnMut(usize) -> bool) -> CellMask {
    let mut mask = CellMask::default();
    for index in 0..CHUNK_CELLS {
        mask[index / SIDE] |= u16::from(is_in(index)) << (index % SIDE);
    }
    mask
}

fn range_of(mask: &CellMask, key: ChunkKey) -> Option<CellRange> {
    let top = mask.iter().position(|&row| row != 0)?;
    let bottom = mask.iter().rposition(|&row| row != 0)?;
    let columns = mask.iter().fold(0, |all, row| all | row);
    let first = cell_of(key, top * SIDE + columns.trailing_zeros() as usize);
    Some(CellRange::between(first, cell_of(key, bottom * SIDE + columns.ilog2() as usize)))
}
