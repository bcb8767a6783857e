//! Finds out quickly that there is no path. It floods from both ends in turn, a chunk at a time, until the floods
//! meet or one runs dry. So its time follows the smaller of two separate regions.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use gaggle_catalog::{ChunkKey, locate};
use gaggle_world::{CallState, Fault};
use glam::IVec2;
use rustc_hash::FxHashMap;

use super::PathOptions;
use super::moves::Moves;
use super::terrain::Terrain;
use super::tile_cache::{CellMask, SIDE};

const STEPS_PER_FILL: i64 = 50;
/// A fill takes about as long as A* does for this many cells.
const CELLS_PER_FILL: usize = 3;
const MAX_FILLS: usize = 16_384;

/// One row of a chunk, with a bit more at each end for the cells beside the chunk.
type WideRow = u32;
/// A chunk with the ring of cells around it.
type WideMask = [WideRow; SIDE + 2];

/// Whether there is certainly no path. The goal must be open.
pub(super) fn are_apart(
    terrain: &mut Terrain,
    moves: &Moves,
    [start, goal]: [IVec2; 2],
    options: &PathOptions,
    state: &CallState,
) -> Result<bool, Fault> {
    let spread = Spread::new(moves);
    let mut floods = Floods { targets: [locate(goal).0, locate(start).0], ..Floods::default() };
    // A path may start in a wall, so the first flood also starts beside it.
    let starts = moves.straight(start).iter().chain([&IVec2::ZERO]).map(|&offset| (0, start + offset));
    for (side, cell) in starts.chain([(1, goal)]) {
        let (key, index) = locate(cell);
        let mut seeds = CellMask::default();
        seeds[index / SIDE] = 1 << (index % SIDE);
        floods.seed(terrain, side, key, &seeds);
    }
    for turn in 0..MAX_FILLS.min(options.limit / CELLS_PER_FILL) {
        if floods.have_met {
            break;
        }
        let side = turn % 2;
        let Some(Reverse((_, chunk))) = floods.queues[side].pop() else { return Ok(true) };
        state.charge(STEPS_PER_FILL)?;
        floods.fill(terrain, &spread, side, chunk as usize);
    }
    Ok(false)
}

struct Chunk {
    key: ChunkKey,
    open: CellMask,
    /// The cells that each flood has come to.
    reached: [CellMask; 2],
    /// For each flood, a bit for each row from which it has yet to spread.
    pending: [u32; 2],
}

#[derive(Default)]
struct Floods {
    chunks: Vec<Chunk>,
    indexes: FxHashMap<ChunkKey, u32>,
    /// Each flood heads for the other's first chunk, so that they meet soon if they can.
    targets: [ChunkKey; 2],
    /// The chunks with pending rows, by their distance from the target.
    queues: [BinaryHeap<Reverse<(u32, u32)>>; 2],
    have_met: bool,
}

impl Floods {
    /// Adds the open cells among `seeds` to one flood.
    fn seed(&mut self, terrain: &mut Terrain, side: usize, key: ChunkKey, seeds: &CellMask) {
        let index = *self.indexes.entry(key).or_insert_with(|| {
            let open = terrain.open(key);
            self.chunks.push(Chunk { key, open, reached: Default::default(), pending: [0; 2] });
            self.chunks.len() as u32 - 1
        });
        let chunk = &mut self.chunks[index as usize];
        let new: CellMask = std::array::from_fn(|y| seeds[y] & chunk.open[y] & !chunk.reached[side][y]);
        if new == CellMask::default() {
            return;
        }
        if chunk.pending[side] == 0 {
            let (row, column) = self.targets[side];
            self.queues[side].push(Reverse((key.0.abs_diff(row) + key.1.abs_diff(column), index)));
        }
        for (y, &row) in new.iter().enumerate() {
            chunk.reached[side][y] |= row;
            chunk.pending[side] |= u32::from(row != 0) << y;
        }
        self.have_met |= overlap(&chunk.reached);
    }

    /// Spreads one flood all through a chunk, and seeds the chunks around it.
    fn fill(&mut self, terrain: &mut Terrain, spread: &Spread, side: usize, index: usize) {
        let chunk = &mut self.chunks[index];
        let pending = std::mem::take(&mut chunk.pending[side]);
        let touched = spread.fill(&chunk.open, &mut chunk.reached[side], pending);
        self.have_met |= overlap(&chunk.reached);
        if self.have_met {
            return;
        }
        let (row, column) = chunk.key;
        for across in -1..=1 {
            let part = |row: WideRow| match across {
                -1 => ((row & 1) << (SIDE - 1)) as u16,
                0 => (row >> 1) as u16,
                _ => (row >> (SIDE + 1)) as u16,
            };
            for down in -1..=1 {
                let mut seeds = CellMask::default();
                match down {
                    -1 => seeds[SIDE - 1] = part(touched[0]),
                    1 => seeds[0] = part(touched[SIDE + 1]),
                    _ if across != 0 => seeds = std::array::from_fn(|y| part(touched[y + 1])),
                    _ => {}
                }
                if seeds != CellMask::default() {
                    self.seed(terrain, side, (row + down, column + across), &seeds);
                }
            }
        }
    }
}

fn overlap([first, second]: &[CellMask; 2]) -> bool {
    first.iter().zip(second).fold(0, |shared, (first, second)| shared | first & second) != 0
}

/// The straight moves, for a whole row of cells at once.
struct Spread {
    /// For even and odd rows, and each move down and across from -1 to 1, the columns that have that move.
    columns: [[[WideRow; 3]; 3]; 2],
    /// What [`Self::fill`] returns for a chunk that has no walls.
    from_everywhere: WideMask,
}

impl Spread {
    fn new(moves: &Moves) -> Self {
        const EVEN_COLUMNS: WideRow = 0x5555 << 1;
        let mut spread = Self { columns: Default::default(), from_everywhere: Default::default() };
        for cell in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
            for offset in moves.straight(cell).iter().map(|offset| offset + 1) {
                spread.columns[cell.y as usize][offset.y as usize][offset.x as usize] |=
                    EVEN_COLUMNS << cell.x;
            }
        }
        for y in 0..SIDE {
            for down in 0..3 {
                spread.from_everywhere[y + down] |= spread.step(u16::MAX, y, down);
            }
        }
        spread
    }

    /// The cells that are one move from these cells of row `y`, in row `y + down - 1`.
    #[inline(always)]
    fn step(&self, cells: u16, y: usize, down: usize) -> WideRow {
        let cells = WideRow::from(cells) << 1;
        let [left, straight, right] = self.columns[y % 2][down];
        (cells & left) >> 1 | cells & straight | (cells & right) << 1
    }

    /// Adds to `reached` all that it leads to within the chunk. Returns the cells that were one move away.
    fn fill(&self, open: &CellMask, reached: &mut CellMask, mut pending: u32) -> WideMask {
        if *open == [u16::MAX; SIDE] {
            *reached = *open;
            return self.from_everywhere;
        }
        let joins_columns = self.columns[0][1] != [0; 3];
        let mut touched = WideMask::default();
        while pending != 0 {
            let y = pending.trailing_zeros() as usize % SIDE;
            pending &= pending - 1;
            if joins_columns {
                reached[y] = whole_runs(reached[y], open[y]);
                touched[y + 1] |= self.step(reached[y], y, 1);
            }
            for down in [0, 2] {
                let cells = self.step(reached[y], y, down);
                touched[y + down] |= cells;
                let next = (y + down).wrapping_sub(1);
                if next < SIDE {
                    let new = (cells >> 1) as u16 & open[next] & !reached[next];
                    reached[next] |= new;
                    pending |= u32::from(new != 0) << next;
                }
            }
        }
        touched
    }
}

/// The runs of bits in `open` that hold one of `cells`.
#[inline(always)]
fn whole_runs(cells: u16, open: u16) -> u16 {
    // A carry runs up to the end of a run. Downwards, the distance doubles with each step.
    let mut filled = (open.wrapping_add(cells) ^ open) & open | cells;
    let mut passable = open;
    for distance in [1, 2, 4, 8] {
        filled |= filled >> distance & passable;
        passable &= passable >> distance;
    }
    filled
}
