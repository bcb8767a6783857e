//! A tile layer's shapes in rapier: the outline of the chunks that bodies have come near.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use gaggle_catalog::{Area, CHUNK_CELLS, CellRange, ChunkKey, cell_of, locate};
use gaggle_world::World;
use glam::ivec2;
use rapier2d::prelude::Pose;

use super::outline::{Edge, edge, merged, polyline};
use super::shapes::RapierShape;
use crate::colliders::{Collider, Geometry, Tiles};
use crate::geometry::MAX_DISTANCE;

/// The kinds of edge, each of which makes a shape of its own.
const SOLID: usize = 0;
const LINE: usize = 1;
const ONE_WAY: usize = 2;

pub(super) struct Terrain {
    revision: u64,
    /// Until this tick it is kept even if it is full.
    kept_until: u64,
    pub edges: usize,
    /// Whether a chunk was skipped because of the limit on edges.
    pub is_full: bool,
    chunks: BTreeMap<ChunkKey, [Vec<Edge>; 3]>,
}

impl Terrain {
    /// The limit on the chunks under one huge body.
    const MAX_CHUNKS: usize = 256;

    pub fn new(layer: &Collider) -> Self {
        Self { revision: layer.revision, kept_until: 0, edges: 0, is_full: false, chunks: BTreeMap::new() }
    }

    /// Whether it must be rebuilt. Rebuilding a full terrain drops the chunks that bodies have left.
    pub fn is_stale(&self, world: &World, layer: &Collider) -> bool {
        self.revision != layer.revision || self.is_full && world.tick >= self.kept_until
    }

    /// Adds the chunks that `areas` cover. Returns whether any was new.
    pub fn extend_over(&mut self, world: &World, layer: &Collider, areas: &[Area], max_edges: usize) -> bool {
        let (Geometry::Tiles(tiles), known) = (&layer.geometry, self.chunks.len()) else { return false };
        for cells in areas.iter().map(|&area| tiles.cells_in(layer.pose, area)) {
            let [first, last] = [cells.first, cells.last].map(|cell| locate(cell).0);
            for chunk in CellRange::between(ivec2(first.1, first.0), ivec2(last.1, last.0))
                .cells()
                .take(Self::MAX_CHUNKS)
            {
                let key = (chunk.y, chunk.x);
                if self.is_full || self.chunks.contains_key(&key) {
                    continue;
                }
                let Some(edges) = read_chunk(world, layer, tiles, key) else { continue };
                self.is_full = self.edges >= max_edges;
                if !self.is_full {
                    self.edges += edges.iter().map(Vec::len).sum::<usize>();
                    self.chunks.insert(key, edges);
                }
            }
        }
        // Rebuilding would not help until the bodies have moved.
        if self.is_full && known == 0 && self.kept_until == 0 {
            self.kept_until = world.tick + 10 * u64::from(world.tick_rate());
        }
        self.chunks.len() > known
    }

    pub fn shapes(&self) -> Vec<RapierShape> {
        let part = |kind: usize| {
            let edges = merged(self.chunks.values().flat_map(|chunk| &chunk[kind]).copied());
            Some(RapierShape {
                shape: polyline(&edges, kind != LINE)?,
                pose: Pose::IDENTITY,
                is_one_way: kind == ONE_WAY,
            })
        };
        [SOLID, LINE, ONE_WAY].into_iter().filter_map(part).collect()
    }
}

/// `None` if it has no tiles.
fn read_chunk(world: &World, layer: &Collider, tiles: &Tiles, key: ChunkKey) -> Option<[Vec<Edge>; 3]> {
    let mut edges = None;
    let cells = CellRange::between(cell_of(key, 0), cell_of(key, CHUNK_CELLS - 1));
    let _ = tiles.each_shape((world, layer.slot), cells, |tile, center| {
        let edges: &mut [Vec<Edge>; 3] = edges.get_or_insert_default();
        for piece in tile.pieces.iter().filter(|_| center.abs().max_element() <= MAX_DISTANCE) {
            for (from, to) in piece.edges() {
                let kind = if tile.is_one_way || layer.properties.is_one_way {
                    // Corners go clockwise, so a top runs to the right.
                    ((to - from).normalize_or_zero().x > 0.5).then_some(ONE_WAY)
                } else if piece.corners.len() == 2 {
                    (from.to_array() < to.to_array()).then_some(LINE)
                } else {
                    Some(SOLID)
                };
                if let Some(kind) = kind {
                    edges[kind].push(edge(center + from, center + to));
                }
            }
        }
        ControlFlow::Continue(())
    });
    edges.map(|edges| edges.map(merged))
}
