//! Tile layers. A layer's original tiles are in the shared catalog. Changed tiles are stored in entities, one
//! for each chunk, so they are undone, hashed and replicated like any other state.

use std::collections::BTreeSet;

use gaggle_catalog::{
    Area, CHUNK_CELLS, CellRange, ChunkKey, Tile, TileChanges, TileLayer, cell_of, each_chunk_in, locate,
};
use glam::{Affine2, IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::World;
use super::undo::Undo;
use crate::builtin::*;
use crate::{ClassId, EntityId, FieldId, FromValue, ReadWorld, Role, Slot, SlotSet, Value, cost};

#[derive(Default)]
pub(super) struct ChunkIndex {
    by_place: FxHashMap<(EntityId, ChunkKey), Slot>,
    /// The keys of `by_place`, for visiting an area.
    sorted: BTreeSet<(EntityId, ChunkKey)>,
    places: FxHashMap<Slot, (EntityId, ChunkKey)>,
    revision: u64,
    /// Chunks that may no longer hold any change.
    maybe_empty: SlotSet,
}

/// Decodes a chunk's element, which is 0 for an unchanged cell, and otherwise the tile plus one.
fn changed_tile(element: &Value) -> Option<Tile> {
    let &Value::Number(number) = element else { return None };
    (number as u32).checked_sub(1).map(Tile)
}

impl World {
    /// `None` if the entity has no `Tilemap`.
    #[inline]
    pub fn tile_layer(&self, slot: Slot) -> Option<TileLayer<'_>> {
        self.tile_source(slot).map(|(source, index)| self.schema.catalog().layer(source, index))
    }

    /// A layer's asset, and its index there.
    #[inline]
    pub fn tile_source(&self, slot: Slot) -> Option<(u32, u32)> {
        let source = self.cells(TILEMAP_SOURCE).get(slot)?;
        let index = self.cells(TILEMAP_INDEX).get(slot)?;
        Some((source as u32, f64::from_bits(index) as u32))
    }

    /// The transform from a layer's pixels to world space, without parallax.
    pub fn layer_transform(&self, slot: Slot) -> Affine2 {
        let scale = self.field(slot, SCALE).unwrap_or(Vec2::ONE);
        let rotation = self.field(slot, ROTATION).unwrap_or(0.0);
        Affine2::from_scale_angle_translation(scale, rotation as f32, self.position(slot).unwrap_or_default())
    }

    /// How far parallax moves a layer, for a camera at this point.
    pub fn parallax_shift(&self, slot: Slot, camera: Vec2) -> Vec2 {
        camera * (1.0 - self.field(slot, TILEMAP_PARALLAX).unwrap_or(Vec2::ONE))
    }

    /// The cells of a layer that can show in a view.
    pub fn cells_in_view(&self, slot: Slot, view: Area) -> Option<CellRange> {
        let layer = self.tile_layer(slot)?.layer;
        let shift = self.parallax_shift(slot, view.center());
        let area =
            view.transformed((Affine2::from_translation(shift) * self.layer_transform(slot)).inverse());
        Some(layer.grid.cells_in(area.grown(Vec2::splat(layer.reach()))))
    }

    #[inline]
    pub fn tile(&self, slot: Slot, cell: IVec2) -> Tile {
        let (chunk, index) = locate(cell);
        let changed = self.tile_changes(self.id(slot)).in_chunk(chunk)(index);
        changed.or_else(|| Some(self.tile_layer(slot)?.layer.tile(cell))).unwrap_or_default()
    }

    /// The smallest rectangle that holds the layer's original cells and every tile that rules have set.
    pub fn tile_bounds<E>(
        &self,
        slot: Slot,
        charge: impl Fn(i64) -> Result<(), E>,
    ) -> Result<Option<CellRange>, E> {
        let mut bounds = self.tile_layer(slot).and_then(|tiles| tiles.layer.cells);
        let changes = self.tile_changes(self.id(slot));
        for chunk in changes.chunks_in(CellRange::ALL) {
            charge(cost::FIELD)?;
            if bounds.is_some_and(|span| {
                [0, CHUNK_CELLS - 1].iter().all(|&corner| span.contains(cell_of(chunk, corner)))
            }) {
                continue;
            }
            charge(cost::SEARCH)?;
            let changed = changes.in_chunk(chunk);
            let filled =
                (0..CHUNK_CELLS).filter(|&index| changed(index).is_some_and(|tile| tile.number() != 0));
            let cells = filled.map(|index| cell_of(chunk, index)).map(|cell| CellRange::between(cell, cell));
            bounds = cells.chain(bounds).reduce(CellRange::union);
        }
        Ok(bounds)
    }

    /// The entity that holds the changes of this cell's chunk, if it has any.
    #[inline]
    pub(crate) fn chunk_at(&self, slot: Slot, cell: IVec2) -> Option<Slot> {
        self.chunks.by_place.get(&(self.id(slot), locate(cell).0)).copied()
    }

    pub fn set_tile(&mut self, slot: Slot, cell: IVec2, tile: Tile) {
        let Some(own) = self.tile_layer(slot).map(|tiles| tiles.layer.tile(cell)) else { return };
        let (key, index) = locate(cell);
        let layer = self.id(slot);
        let is_known = tile == own && (tile == Tile::EMPTY || !self.has_secret_tiles(slot));
        let chunk = match self.chunks.by_place.get(&(layer, key)) {
            Some(&chunk) => chunk,
            None if is_known => return,
            None => self.add_chunk(layer, key),
        };
        let element = if is_known { 0 } else { tile.0.saturating_add(1) };
        self.store_element(chunk, CHUNK_TILES, index, f64::from(element).into());
        if element == 0 {
            self.chunks.maybe_empty.insert(chunk);
        }
    }

    /// Despawns the chunks in which every cell has its original tile again. Call it before the systems run, so
    /// that they still see each chunk's last change.
    pub(crate) fn free_empty_chunks(&mut self) {
        while let Some(chunk) = self.chunks.maybe_empty.pop() {
            let is_ours = self.role == Role::Server || self.id(chunk).is_local();
            if is_ours
                && !self.replays_format_1
                && self.chunks.places.contains_key(&chunk)
                && self.elements(chunk, CHUNK_TILES).iter().all(|element| changed_tile(element).is_none())
            {
                self.despawn(chunk);
            }
        }
    }

    fn add_chunk(&mut self, layer: EntityId, (row, column): ChunkKey) -> Slot {
        let chunk = self.spawn(ClassId::EMPTY);
        self.add(chunk, CHUNK);
        self.store(chunk, CHUNK_TILES, Value::Items(vec![Value::Number(0.0); CHUNK_CELLS].into()));
        self.store(chunk, CHUNK_ROW, f64::from(row).into());
        self.store(chunk, CHUNK_COLUMN, f64::from(column).into());
        self.store(chunk, CHUNK_LAYER, layer.into());
        chunk
    }

    /// Writes one element of a list of numbers, without copying the rest.
    pub(super) fn store_element(&mut self, slot: Slot, field: FieldId, index: usize, value: Value) {
        let Some(old) = self.table_mut(field.component).swap_element(field.index.into(), slot, index, value)
        else {
            return;
        };
        self.mark_written(slot, field);
        self.mark_snapshot_dirty(slot);
        if self.logs_writes_to(slot) {
            self.log(Undo::WroteElement { slot, field, index, old });
        }
    }

    /// The entities that hold a layer's changes among these cells.
    pub fn chunks_in(&self, layer: EntityId, cells: CellRange) -> impl Iterator<Item = (ChunkKey, Slot)> {
        each_chunk_in(cells, move |key| {
            let &(found, key) = self.chunks.sorted.range((layer, key)..).next()?;
            (found == layer).then(|| (key, self.chunks.by_place[&(layer, key)]))
        })
    }

    /// The cells that a chunk's entity changes, with their tiles.
    pub fn chunk_changes(world: &dyn ReadWorld, chunk: Slot) -> Vec<(IVec2, Tile)> {
        let number = |field| world.read(chunk, field).and_then(f64::from_value).unwrap_or_default() as i32;
        let key = (number(CHUNK_ROW), number(CHUNK_COLUMN));
        let Some(Value::Items(tiles)) = world.read(chunk, CHUNK_TILES) else { return Vec::new() };
        tiles
            .iter()
            .enumerate()
            .filter_map(|(index, element)| Some((cell_of(key, index), changed_tile(element)?)))
            .collect()
    }

    /// A counter that changes whenever a chunk is added or removed. It is 0 until the first one is added.
    pub fn chunk_revision(&self) -> u64 {
        self.chunks.revision
    }

    pub fn tile_changes(&self, layer: EntityId) -> impl TileChanges {
        LayerChanges { world: self, layer }
    }

    /// Despawns a layer's chunks. A client leaves that to the server, unless the layer is local.
    pub(super) fn drop_chunks(&mut self, slot: Slot) {
        if self.has(slot, TILEMAP) && (self.role == Role::Server || self.id(slot).is_local()) {
            for (_, chunk) in Vec::from_iter(self.chunks_in(self.id(slot), CellRange::ALL)) {
                self.despawn(chunk);
            }
        }
    }

    /// Updates the chunk index after a chunk changed. A new chunk is indexed once its layer is set, which
    /// happens last.
    pub(super) fn index_chunk(&mut self, slot: Slot) {
        let number = |field| self.field::<f64>(slot, field).unwrap_or_default() as i32;
        let is_chunk = self.is_alive(slot) && self.components(slot).contains(CHUNK);
        let layer = self.field::<Option<EntityId>>(slot, CHUNK_LAYER).flatten().filter(|_| is_chunk);
        let place = layer.map(|layer| (layer, (number(CHUNK_ROW), number(CHUNK_COLUMN))));
        let index = &mut self.chunks;
        if let Some(old) = index.places.remove(&slot).filter(|old| index.by_place.get(old) == Some(&slot)) {
            index.by_place.remove(&old);
            index.sorted.remove(&old);
        }
        if let Some(place) = place {
            index.places.insert(slot, place);
            index.by_place.insert(place, slot);
            index.sorted.insert(place);
        }
        index.revision += 1;
        // A reload may create an empty chunk.
        index.maybe_empty.insert(slot);
    }
}

struct LayerChanges<'a> {
    world: &'a World,
    layer: EntityId,
}

impl TileChanges for LayerChanges<'_> {
    fn chunks_in(&self, cells: CellRange) -> impl Iterator<Item = ChunkKey> {
        self.world.chunks_in(self.layer, cells).map(|(key, _)| key)
    }

    fn in_chunk(&self, key: ChunkKey) -> impl Fn(usize) -> Option<Tile> {
        let chunk = self.world.chunks.by_place.get(&(self.layer, key));
        let elements =
            chunk.and_then(|&chunk| self.world.table(CHUNK).elements(CHUNK_TILES.index.into(), chunk));
        move |index| changed_tile(elements?.get(index)?)
    }
}
