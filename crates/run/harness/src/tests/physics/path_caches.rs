//! Compares pathfinding with a plain search that caches nothing, on random maps that keep changing.

use gaggle_catalog::{CellRange, Lattice, Tile};
use gaggle_physics::{PathOptions, find_path, next_step};
use gaggle_world::{Call, CallState, Draws, EntityId, RandomKey, Side, World};
use glam::{IVec2, Vec2, ivec2};
use pathfinding::directed::astar::astar;

use super::{files_with, game, map};
use crate::Harness;

const LAYER: EntityId = EntityId(1);
const BUSH: u32 = 5;
const BUDGET: i64 = 1 << 40;

const LATTICES: [&str; 6] = [
    r#""orthogonal""#,
    r#""isometric""#,
    r#""staggered" staggeraxis="y" staggerindex="odd""#,
    r#""staggered" staggeraxis="x" staggerindex="even""#,
    r#""hexagonal" hexsidelength="8" staggeraxis="y" staggerindex="even""#,
    r#""hexagonal" hexsidelength="8" staggeraxis="x" staggerindex="odd""#,
];

/// A room with an empty map of 40 by 36 cells.
fn room(lattice: &str) -> Harness {
    let map = map(&[&*" ".repeat(40); 36]).replace(r#""orthogonal""#, lattice);
    let mut harness = Harness::new(game(&files_with(&map, &[])).server().unwrap(), 1);
    harness.step();
    harness
}

/// Calls `work` as one rule, and returns its result and its steps.
fn as_rule<T>(world: &mut World, rule: u64, work: impl FnOnce(&mut Call) -> T) -> (T, i64) {
    let state = CallState::new(Side::Server, RandomKey::from_seed(rule), BUDGET);
    let result = work(&mut Call::new(world, &state));
    (result, BUDGET - state.steps.get())
}

fn fill(world: &mut World, cells: CellRange, tile: u32) {
    as_rule(world, 0, |call| call.fill_tiles(LAYER, cells, Tile(tile)).unwrap());
}

/// A cheapest path with its first cell, and its cost.
fn plain_search(call: &Call, [start, goal]: [IVec2; 2], options: &PathOptions) -> Option<(Vec<IVec2>, u64)> {
    let tiles = call.tile_layer(LAYER).unwrap().1;
    let grid = tiles.layer.grid;
    let bounds = call.tile_bounds(LAYER).unwrap().unwrap().union(CellRange::between(start, goal));
    let cost_of = |cell| {
        let tile = bounds.contains(cell).then(|| call.tile(LAYER, cell).unwrap().number())?;
        let usual = if tiles.is_solid(tile) { f64::INFINITY } else { 1.0 };
        Some(*options.costs.get(&tile).unwrap_or(&usual)).filter(|cost| cost.is_finite())
    };
    cost_of(goal)?;
    let corners = grid.outline();
    let sides = Vec::from_iter(corners.iter().zip(corners.iter().cycle().skip(1)).map(|(a, b)| a + b));
    let is_diagonal = options.diagonal && sides.len() == 4;
    let mut tried = 0;
    let successors = |&cell: &IVec2| {
        tried += 1;
        let step = |offset: Vec2, length: f64| {
            let next = grid.cell_at(grid.center(cell) + offset);
            Some((next, (cost_of(next)? * length) as u64))
        };
        let mut steps = Vec::from_iter(sides.iter().map(|&side| step(side, 1000.0)));
        for (a, b) in (0..4).map(|at| (at, (at + 1) % 4)).filter(|_| is_diagonal) {
            steps.push(steps[a].and(steps[b]).and_then(|_| step(sides[a] + sides[b], 1414.0)));
        }
        steps.into_iter().flatten()
    };
    let heuristic = |&cell: &IVec2| {
        if let Lattice::Staggered { .. } = grid.lattice {
            let longest = sides.iter().map(|side| side.length()).fold(1.0, f32::max);
            let steps = grid.center(cell).distance(grid.center(goal)) / longest;
            return steps as u64 * if is_diagonal { 707 } else { 1000 };
        }
        let apart = (cell - goal).abs();
        (apart.element_sum() * 1000 - if is_diagonal { apart.min_element() * 586 } else { 0 }) as u64
    };
    astar(&start, successors, heuristic, |&cell| cell == goal).filter(|_| tried <= options.limit)
}

/// Edits the map at random, and calls `check` with random ends and options after each edit.
fn each_case(mut check: impl FnMut(&mut Call, [IVec2; 2], PathOptions)) {
    for lattice in LATTICES {
        let mut harness = room(lattice);
        let mut draws = Draws::new(RandomKey::default().derive(lattice), 0, 0);
        let mut below = |most: i32| (draws.unit() * f64::from(most)) as i32;
        for round in 0..300 {
            let world = &mut harness.server.world;
            let corner = ivec2(below(46) - 3, below(42) - 3);
            let size = [ivec2(below(40), below(2)), ivec2(below(2), below(40))][below(2) as usize];
            let cells = CellRange::between(corner - size / 2, corner + size / 2);
            let tile = [0, 0, 1, 1, BUSH][below(5) as usize];
            let costs: &[_] = match below(6) {
                0 => &[(BUSH, 2.7)],
                1 => &[(BUSH, f64::INFINITY)],
                2 => &[(1, 9.0), (BUSH, f64::INFINITY)],
                _ => &[],
            };
            let options = PathOptions {
                diagonal: below(3) > 0,
                costs: costs.iter().copied().collect(),
                limit: [10_000, 10_000, 100][below(3) as usize],
            };
            let ends = [0; 2].map(|_| ivec2(below(44) - 2, below(40) - 2));
            let mut search = |world: &mut World| as_rule(world, 0, |call| check(call, ends, options.clone()));
            search(world);
            // Some edits are undone after a search has seen them.
            _ = world.transact(|world| {
                fill(world, cells, tile);
                search(world);
                if round % 4 == 0 { Err(()) } else { Ok(()) }
            });
            search(world);
            if round % 150 == 149 {
                fill(world, CellRange::between(IVec2::splat(-30), IVec2::splat(70)), 0);
            }
            harness.step();
        }
    }
}

fn centers(call: &Call, cells: [IVec2; 2]) -> [Vec2; 2] {
    cells.map(|cell| call.cell_center(LAYER, cell).unwrap())
}

#[test]
fn find_returns_the_very_path_of_a_plain_search() {
    let mut counts = [0; 2];
    each_case(|call, ends, options| {
        let wanted = plain_search(call, ends, &options).map(|(cells, _)| {
            Vec::from_iter(cells[1..].iter().map(|&cell| call.cell_center(LAYER, cell).unwrap()))
        });
        counts[usize::from(wanted.is_some())] += 1;
        let found = find_path(call, LAYER, centers(call, ends), &options).unwrap();
        assert_eq!(found, wanted, "{ends:?} {options:?}");
    });
    assert!(counts[0] > 1000 && counts[1] > 1000, "{counts:?}");
}

#[test]
fn the_next_step_is_on_a_cheapest_path() {
    let mut count = 0;
    each_case(|call, ends, options| {
        let [start, goal] = ends.map(|cell| cell.clamp(IVec2::ZERO, ivec2(39, 35)));
        let options = PathOptions { limit: 10_000, ..options };
        let cost_of = |call: &Call, ends| plain_search(call, ends, &options).map(|(_, cost)| cost);
        let step = next_step(call, LAYER, centers(call, [start, goal]), &options).unwrap();
        let parts = step.map(|step| {
            let step = call.cell_at(LAYER, step).unwrap();
            assert!((step - start).abs().max_element() <= 2 && (step != start || start == goal));
            cost_of(call, [start, step]).unwrap() + cost_of(call, [step, goal]).unwrap()
        });
        assert_eq!(parts, cost_of(call, [start, goal]), "{start} {goal} {options:?}");
        count += usize::from(step.is_some());
    });
    assert!(count > 1000, "{count}");
}

#[test]
fn the_steps_do_not_depend_on_what_is_cached() {
    /// A search, and five conversions between cells and points.
    const CALL: i64 = 20 + 5 * 4;
    let options = PathOptions::default();
    let steps_of = |world: &mut World, rule, ends| {
        as_rule(world, rule, |call| next_step(call, LAYER, centers(call, ends), &options).unwrap()).1
    };
    let goal = ivec2(5, 5);
    let [mut cold, mut warm] = [room(LATTICES[0]), room(LATTICES[0])];
    for x in 0..40 {
        steps_of(&mut warm.server.world, 1, [ivec2(39, 35), ivec2(39 - x, 5)]);
    }
    as_rule(&mut warm.server.world, 1, |call| {
        find_path(call, LAYER, [Vec2::ZERO, Vec2::splat(99.0)], &options)
    })
    .0
    .unwrap();
    for harness in [&mut cold, &mut warm] {
        harness.step();
        let world = &mut harness.server.world;
        // The goal and its 8 neighbours come before the 4 cells that are two straight moves away, in row order.
        assert_eq!(steps_of(world, 1, [ivec2(5, 3), goal]), CALL + 600 + 9 * 20);
        assert_eq!(steps_of(world, 1, [ivec2(5, 4), goal]), CALL);
        assert_eq!(steps_of(world, 1, [ivec2(5, 7), goal]), CALL + 3 * 20);
        assert_eq!(steps_of(world, 2, [ivec2(5, 3), goal]), CALL + 600 + 9 * 20, "another rule pays too");
        fill(world, CellRange::between(ivec2(30, 30), ivec2(30, 30)), 1);
        assert_eq!(
            steps_of(world, 2, [ivec2(5, 3), goal]),
            CALL + 600 + 9 * 20,
            "an edit makes it pay again"
        );
        for x in 0..32 {
            steps_of(world, 2, [ivec2(x, 9), ivec2(x, 9)]);
        }
        assert_eq!(steps_of(world, 2, [ivec2(5, 3), goal]), CALL + 600 + 9 * 20, "it was dropped");
        let ends = [Vec2::splat(8.0), Vec2::new(56.0, 8.0)];
        let (_, steps) = as_rule(world, 1, |call| find_path(call, LAYER, ends, &options).unwrap());
        assert_eq!(steps, CALL + 50 + 300 + 3 * 20);
    }
}
