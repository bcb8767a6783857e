//! A layer as one search sees it: which cells are walls, and what the others cost.

use std::collections::BTreeMap;

use gaggle_catalog::{CHUNK_CELLS, CHUNK_SIDE, CellRange, ChunkKey, TileChanges, TileLayer, cell_of, locate};
use gaggle_world::{EntityId, World};
use glam::IVec2;

use super::PathOptions;
use super::moves::{DIAGONAL, STRAIGHT};
use super::tile_cache::{CellMask, SIDE, Source, TileCache, mask_of};

/// The cost of entering a cell by a straight and by a diagonal move.
pub(super) type Price = [u32; 2];

pub(super) const WALL: Price = [0; 2];
const PLAIN: Price = [STRAIGHT, DIAGONAL];

/// The entity must have a `Tilemap`.
pub(super) fn source_of(world: &World, layer: EntityId) -> Source {
    world.slot(layer).and_then(|slot| world.tile_source(slot)).expect("it has a Tilemap")
}

pub(super) fn tiles_of(world: &World, layer: EntityId) -> TileLayer<'_> {
    let (map, index) = source_of(world, layer);
    world.schema().catalog().layer(map, index)
}

pub(super) struct Terrain<'a> {
    world: &'a World,
    cache: &'a mut TileCache,
    layer: EntityId,
    source: Source,
    costs: &'a BTreeMap<u32, f64>,
    /// Whether `costs` opens a solid tile or closes another.
    has_own_walls: bool,
    /// Every cell outside is a wall.
    pub bounds: CellRange,
}

impl<'a> Terrain<'a> {
    pub fn new(
        world: &'a World,
        cache: &'a mut TileCache,
        layer: EntityId,
        bounds: CellRange,
        PathOptions { costs, .. }: &'a PathOptions,
    ) -> Self {
        let has_own_walls =
            costs.iter().any(|(&tile, cost)| tiles_of(world, layer).is_solid(tile) == cost.is_finite());
        Self { world, cache, layer, source: source_of(world, layer), costs, has_own_walls, bounds }
    }

    pub fn is_open(&mut self, cell: IVec2) -> bool {
        let (key, index) = locate(cell);
        self.open(key)[index / SIDE] >> (index % SIDE) & 1 != 0
    }

    /// The cells of a chunk that can be entered.
    pub fn open(&mut self, key: ChunkKey) -> CellMask {
        let corner = cell_of(key, 0);
        let first = self.bounds.first.saturating_sub(corner).max(IVec2::ZERO);
        let last = self.bounds.last.saturating_sub(corner).min(IVec2::splat(CHUNK_SIDE - 1));
        if first.cmpgt(last).any() {
            return CellMask::default();
        }
        let Self { world, layer, source, costs, .. } = *self;
        let read = |costs: &BTreeMap<u32, f64>| {
            let prices = read_prices(world, layer, key, costs);
            mask_of(|index| prices[index] != WALL)
        };
        let mut mask = match self.has_own_walls {
            true => read(costs),
            false => self.cache.open((layer, key), source, || read(&BTreeMap::new())),
        };
        let columns = u16::MAX << first.x & u16::MAX >> (CHUNK_SIDE - 1 - last.x);
        for (y, row) in (0..).zip(&mut mask) {
            *row &= if first.y <= y && y <= last.y { columns } else { 0 };
        }
        mask
    }

    pub fn prices(&mut self, key: ChunkKey) -> [Price; CHUNK_CELLS] {
        let open = self.open(key);
        let mut prices = match self.costs.is_empty() {
            true => [PLAIN; CHUNK_CELLS],
            false => read_prices(self.world, self.layer, key, self.costs),
        };
        for (row, prices) in open.into_iter().zip(prices.chunks_mut(SIDE)).filter(|(row, _)| *row != u16::MAX)
        {
            for (_, price) in prices.iter_mut().enumerate().filter(|(x, _)| row >> x & 1 == 0) {
                *price = WALL;
            }
        }
        prices
    }
}

fn read_prices(
    world: &World,
    layer: EntityId,
    key: ChunkKey,
    costs: &BTreeMap<u32, f64>,
) -> [Price; CHUNK_CELLS] {
    let tiles = tiles_of(world, layer);
    let price_of = |tile: u32| match costs.get(&tile) {
        Some(cost) if cost.is_finite() => PLAIN.map(|length| (cost * f64::from(length)) as u32),
        None if !tiles.is_solid(tile) => PLAIN,
        _ => WALL,
    };
    let own = tiles.layer.chunks().get(&key).map_or(&[][..], Vec::as_slice);
    let changes = world.tile_changes(layer);
    let changed = changes.in_chunk(key);
    // Looking a tile up is slow, and a chunk has few kinds.
    let mut known = [None; 16];
    std::array::from_fn(|index| {
        let tile = changed(index).or_else(|| own.get(index).copied()).unwrap_or_default().number();
        match &mut known[tile as usize % 16] {
            Some((known, price)) if *known == tile => *price,
            entry => entry.insert((tile, price_of(tile))).1,
        }
    })
}
