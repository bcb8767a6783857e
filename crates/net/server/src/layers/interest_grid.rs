//! A grid that finds the entities that have crossed the edge of a view since the last snapshot.
//!
//! The grid stores each entity's current and previous position, so a crossing can be found from the positions alone, in a
//! loop that vectorises. Only the few entities that cross touch any state of the player's.

use gaggle_protocol::prefetch;
use gaggle_world::Slot;
use glam::Vec2;
use multiversion::multiversion;
use rustc_hash::FxHashMap;

const LANES: usize = 16;

/// Unused lanes are NaN, which is neither inside a view nor outside. Each array is one cache line.
#[derive(Clone)]
#[repr(C, align(64))]
struct PositionBlock {
    x: [f32; LANES],
    y: [f32; LANES],
    was_x: [f32; LANES],
    was_y: [f32; LANES],
    slots: [Slot; LANES],
}

#[derive(Default)]
struct Cell {
    key: [i32; 2],
    blocks: Vec<PositionBlock>,
    len: usize,
}

impl Cell {
    #[inline]
    fn get(&self, at: usize) -> [Vec2; 2] {
        let (block, lane) = (&self.blocks[at / LANES], at % LANES);
        [Vec2::new(block.x[lane], block.y[lane]), Vec2::new(block.was_x[lane], block.was_y[lane])]
    }

    #[inline]
    fn set(&mut self, at: usize, [now, was]: [Vec2; 2]) {
        let (block, lane) = (&mut self.blocks[at / LANES], at % LANES);
        block.x[lane] = now.x;
        block.y[lane] = now.y;
        block.was_x[lane] = was.x;
        block.was_y[lane] = was.y;
    }

    fn push(&mut self, slot: Slot, positions: [Vec2; 2]) {
        if self.len == self.blocks.len() * LANES {
            let (unused, slots) = ([f32::NAN; LANES], [Slot::RESOURCES; LANES]);
            self.blocks.push(PositionBlock { x: unused, y: unused, was_x: unused, was_y: unused, slots });
        }
        self.blocks[self.len / LANES].slots[self.len % LANES] = slot;
        self.set(self.len, positions);
        self.len += 1;
    }

    /// Returns the entity that has moved to index `at`.
    fn swap_remove(&mut self, at: usize) -> Option<Slot> {
        self.len -= 1;
        let last = self.len;
        let slot = self.blocks[last / LANES].slots[last % LANES];
        self.blocks[at / LANES].slots[at % LANES] = slot;
        self.set(at, self.get(last));
        self.set(last, [Vec2::NAN; 2]);
        self.blocks.truncate(last.div_ceil(LANES));
        (at < last).then_some(slot)
    }
}

#[derive(Clone, Copy)]
struct GridLocation {
    cell: u32,
    at: u32,
}

/// A view's rectangle, and the larger one that an entity must leave to be out of it again.
#[derive(Clone, Copy)]
pub(super) struct ViewBounds {
    pub inner: Vec2,
    pub outer: Vec2,
}

impl ViewBounds {
    #[inline]
    pub fn is_inside(self, offset: Vec2) -> bool {
        (offset.x.abs() <= self.inner.x) & (offset.y.abs() <= self.inner.y)
    }

    #[inline]
    fn is_near(self, offset: Vec2) -> bool {
        (offset.x.abs() <= self.outer.x) & (offset.y.abs() <= self.outer.y)
    }

    #[inline]
    fn crosses(self, now: Vec2, was: Vec2) -> bool {
        (self.is_inside(now) & !self.is_inside(was)) | (!self.is_near(now) & self.is_near(was))
    }
}

pub(super) struct InterestGrid {
    bounds: ViewBounds,
    cells_per_pixel: Vec2,
    cells: Vec<Cell>,
    free_cells: Vec<u32>,
    by_key: FxHashMap<[i32; 2], u32>,
    locations: Vec<Option<GridLocation>>,
    /// The entities whose current and previous positions differ.
    movers: Vec<Slot>,
    /// An entity that changes cells also stays in its old cell for one snapshot, so that the views that it left notice.
    departed: Vec<GridLocation>,
}

impl InterestGrid {
    pub fn new(bounds: ViewBounds) -> Self {
        // A view touches three cells along each axis.
        Self {
            bounds,
            cells_per_pixel: 1.0 / bounds.outer,
            cells: Vec::new(),
            free_cells: Vec::new(),
            by_key: FxHashMap::default(),
            locations: Vec::new(),
            movers: Vec::new(),
            departed: Vec::new(),
        }
    }

    pub fn bounds(&self) -> ViewBounds {
        self.bounds
    }

    /// Makes each current position the previous one. It skips the entities that `moves_again` says are about to be placed.
    pub fn start_snapshot(&mut self, moves_again: impl Fn(Slot) -> bool) {
        // From the back of each cell, so that `swap_remove` never moves another departed entry.
        self.departed.sort_unstable_by_key(|place| std::cmp::Reverse(place.at));
        for GridLocation { cell: index, at } in self.departed.drain(..) {
            let cell = &mut self.cells[index as usize];
            if let Some(swapped) = cell.swap_remove(at as usize) {
                self.locations[swapped.index()] = Some(GridLocation { cell: index, at });
            } else if cell.len == 0 {
                self.by_key.remove(&cell.key);
                self.free_cells.push(index);
            }
        }
        // If most blocks have a mover, a sweep in order is faster, and brings the grid into the cache for what follows.
        if self.movers.len() * LANES >= self.locations.len() + self.cells.len() * LANES {
            self.movers.clear();
            for block in self.cells.iter_mut().flat_map(|cell| &mut cell.blocks) {
                (block.was_x, block.was_y) = (block.x, block.y);
                prefetch(block.slots.first());
            }
        }
        for slot in self.movers.drain(..).filter(|&slot| !moves_again(slot)) {
            let Some(GridLocation { cell, at }) = self.locations[slot.index()] else { continue };
            let cell = &mut self.cells[cell as usize];
            cell.set(at as usize, [cell.get(at as usize)[0]; 2]);
        }
    }

    /// Moves, adds or removes an entity, at most once in a snapshot.
    #[inline]
    pub fn place(&mut self, slot: Slot, position: Option<Vec2>) {
        if slot.index() >= self.locations.len() {
            self.locations.resize(slot.index() + 1, None);
        }
        let now = position.unwrap_or(Vec2::NAN);
        let key = position.map(|position| self.key(position));
        let mut positions = [now, Vec2::NAN];
        self.movers.push(slot);
        if let Some(place @ GridLocation { cell, at }) = self.locations[slot.index()] {
            let cell = &mut self.cells[cell as usize];
            positions[1] = cell.get(at as usize)[0];
            cell.set(at as usize, positions);
            if key == Some(cell.key) {
                return;
            }
            self.departed.push(place);
        }
        self.locations[slot.index()] = key.map(|key| self.insert(slot, key, positions));
    }

    fn insert(&mut self, slot: Slot, key: [i32; 2], positions: [Vec2; 2]) -> GridLocation {
        let index = *self.by_key.entry(key).or_insert_with(|| {
            self.free_cells.pop().unwrap_or_else(|| {
                self.cells.push(Cell::default());
                self.cells.len() as u32 - 1
            })
        });
        let cell = &mut self.cells[index as usize];
        cell.key = key;
        cell.push(slot, positions);
        GridLocation { cell: index, at: cell.len as u32 - 1 }
    }

    /// The cells around zero are twice as wide, which saves a call of `floor`.
    #[inline]
    fn key(&self, position: Vec2) -> [i32; 2] {
        (position * self.cells_per_pixel).to_array().map(|cells| cells as i32)
    }

    /// Calls `crossed` for each entity that has entered the view around `center`, or left its outer bounds, since the view
    /// was around `was`. It may report an entity twice. `was` is NaN for a new view.
    pub fn each_crossing(&self, center: Vec2, was: Vec2, mut crossed: impl FnMut(Slot, bool)) {
        let mut search = |min: Vec2, max: Vec2| {
            // The slack covers the rounding of the offsets.
            let slack = self.bounds.outer * 1.001 + min.abs().max(max.abs()) * f32::EPSILON;
            let [left, top] = self.key(min - slack);
            let [right, bottom] = self.key(max + slack);
            let span = (i64::from(right) - i64::from(left) + 1)
                .saturating_mul(i64::from(bottom) - i64::from(top) + 1);
            if span > self.cells.len() as i64 {
                for cell in &self.cells {
                    scan(cell, self.bounds, center, was, &mut crossed);
                }
                return;
            }
            for y in top..=bottom {
                for index in (left..=right).filter_map(|x| self.by_key.get(&[x, y])) {
                    scan(&self.cells[*index as usize], self.bounds, center, was, &mut crossed);
                }
            }
        };
        if self.bounds.is_inside(center - was) {
            search(center.min(was), center.max(was));
        } else {
            for point in [center, was] {
                if point.is_finite() {
                    search(point, point);
                }
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn scan(cell: &Cell, bounds: ViewBounds, center: Vec2, was: Vec2, crossed: &mut dyn FnMut(Slot, bool)) {
    for block in &cell.blocks {
        let offset = |lane: usize| Vec2::new(block.x[lane] - center.x, block.y[lane] - center.y);
        let crosses = |lane: usize| {
            bounds.crosses(offset(lane), Vec2::new(block.was_x[lane] - was.x, block.was_y[lane] - was.y))
        };
        let mut lanes = (0..LANES).fold(0u32, |lanes, lane| lanes | u32::from(crosses(lane)) << lane);
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            crossed(block.slots[lane], bounds.is_inside(offset(lane)));
            lanes &= lanes - 1;
        }
    }
}
