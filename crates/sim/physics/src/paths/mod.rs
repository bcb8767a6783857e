//! Pathfinding over a tile layer's cells: single paths, and flow fields for crowds.
//!
//! The caches here save time only. A result, and the steps that it is charged, never depend on what they hold.

mod astar;
mod flood;
mod flow_field;
mod graph;
mod moves;
mod terrain;
mod tile_cache;

use std::collections::BTreeMap;

use flow_field::{FlowFields, Target};
use gaggle_catalog::{CellRange, MAX_CELL};
use gaggle_world::{Call, EntityId, Fault, World, cost};
use glam::{IVec2, Vec2};
use moves::Moves;
use terrain::Terrain;
use tile_cache::TileCache;

use crate::queries::checked_position;

#[derive(Clone, Debug)]
pub struct PathOptions {
    /// Whether a path may step diagonally, where both cells beside the step are open.
    pub diagonal: bool,
    /// The cost of entering a cell, by tile: at least 1, or infinite for a wall. Other tiles cost 1 unless solid.
    pub costs: BTreeMap<u32, f64>,
    /// How many cells the search tries before it gives up.
    pub limit: usize,
}

impl Default for PathOptions {
    fn default() -> Self {
        Self { diagonal: true, costs: BTreeMap::new(), limit: 10_000 }
    }
}

pub const MAX_TILE_COST: f64 = 1_000_000.0;

const STEPS_PER_CELL: i64 = 20;

#[derive(Default)]
struct Caches {
    tiles: TileCache,
    fields: FlowFields,
}

/// The centres of the cells to go through after the first, or `None` if there is no way.
pub fn find_path(
    call: &mut Call,
    layer: EntityId,
    ends: [Vec2; 2],
    options: &PathOptions,
) -> Result<Option<Vec<Vec2>>, Fault> {
    let [start, goal] = start_search(call, layer, ends, options)?;
    let state = call.state;
    let cells = with_caches(call, |Caches { tiles: cache, .. }, world| {
        let tiles = terrain::tiles_of(world, layer).layer;
        // A layer that rules have made has no edge, so a way may lead around all its tiles.
        let margin = i32::from(tiles.cells.is_none());
        let ends = CellRange::between(start, goal);
        let bounds = cache.bounds(layer).into_iter().chain(tiles.cells).reduce(CellRange::union);
        let bounds = bounds.map_or(ends, |bounds| bounds.grown(margin).union(ends));
        let mut terrain = Terrain::new(world, cache, layer, bounds, options);
        let moves = Moves::new(tiles.grid, options.diagonal);
        if !terrain.is_open(goal) || flood::are_apart(&mut terrain, &moves, [start, goal], options, state)? {
            return Ok(None);
        }
        astar::search(&mut terrain, moves, [start, goal], options.limit, state)
    })?;
    cells.map(|cells| cells.into_iter().map(|cell| call.cell_center(layer, cell)).collect()).transpose()
}

/// The centre of the next cell on a cheapest path, or the goal itself from within its cell. `None` if there is no
/// way, or if the start is not among the `limit` cells that are nearest to the goal.
pub fn next_step(
    call: &mut Call,
    layer: EntityId,
    ends: [Vec2; 2],
    options: &PathOptions,
) -> Result<Option<Vec2>, Fault> {
    let [start, goal] = start_search(call, layer, ends, options)?;
    let state = call.state;
    let next = with_caches(call, |Caches { tiles: cache, fields }, world| {
        let tiles = terrain::tiles_of(world, layer).layer;
        let target = Target { layer, source: terrain::source_of(world, layer), goal };
        let field = fields.find_or_add(target, tiles.grid, options);
        // A field serves every start, so its bounds cannot depend on one.
        let bounds = match tiles.cells {
            Some(cells) => cache.bounds(layer).map_or(cells, |filled| filled.union(cells)),
            None => CellRange::between(IVec2::splat(-MAX_CELL), IVec2::splat(MAX_CELL)),
        };
        let bounds = bounds.union(CellRange::between(goal, goal));
        let mut terrain = Terrain::new(world, cache, layer, bounds, options);
        let (next, cells) = field.next_cell(&mut terrain, start, options.limit);
        field.charge(cells, world.tick, state).map(|()| next)
    })?;
    next.map(|cell| if start == goal { Ok(ends[1]) } else { call.cell_center(layer, cell) }).transpose()
}

/// Makes rules pay for their flow fields again. A client runs a tick again after a rollback, with the same number.
pub(crate) fn start_tick(world: &mut World) {
    if world.cache::<Caches>().is_some() {
        world.with_cache(|caches: &mut Caches, _| caches.fields.forget_payments());
    }
}

/// Checks the arguments, and returns the cells of the two ends.
fn start_search(
    call: &Call,
    layer: EntityId,
    [from, to]: [Vec2; 2],
    options: &PathOptions,
) -> Result<[IVec2; 2], Fault> {
    let is_valid = |cost: f64| (1.0..=MAX_TILE_COST).contains(&cost) || cost == f64::INFINITY;
    if let Some((tile, cost)) = options.costs.iter().find(|(_, cost)| !is_valid(**cost)) {
        let range = format!("from 1 to {MAX_TILE_COST}, or math.huge for a wall");
        return Err(Fault::new(format!("the cost of tile {tile} must be {range}, not {cost}")));
    }
    checked_position(from).and(checked_position(to))?;
    call.state.charge(cost::SEARCH)?;
    Ok([call.cell_at(layer, from)?, call.cell_at(layer, to)?])
}

/// Brings the caches up to date with the tiles, and calls `work` with them.
fn with_caches<R>(call: &mut Call, work: impl FnOnce(&mut Caches, &World) -> R) -> R {
    call.with_cache(|caches: &mut Caches, world| {
        caches.tiles.update(world, |layer| caches.fields.remove_layer(layer));
        work(caches, world)
    })
}
