//! Finds what may be in an area. Each collider is in one cell, of the finest grid whose cells are as large as it is.

use gaggle_catalog::{Area, Span};
use gaggle_world::Slot;
use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    level: usize,
    cell: IVec2,
}

impl Place {
    /// The area is finite.
    pub fn of(area: Area) -> Self {
        let level =
            ((area.size().max_element() / side(0)).ceil() as u32).next_power_of_two().ilog2() as usize;
        Self { level, cell: cell_at(area.center(), level) }
    }
}

fn side(level: usize) -> f32 {
    (32_u64 << level) as f32
}

fn cell_at(point: Vec2, level: usize) -> IVec2 {
    (point / side(level)).floor().as_ivec2()
}

#[derive(Default)]
pub(super) struct Grid {
    levels: Vec<FxHashMap<IVec2, Vec<Slot>>>,
}

impl Grid {
    pub fn insert(&mut self, slot: Slot, Place { level, cell }: Place) {
        self.levels.resize_with(self.levels.len().max(level + 1), FxHashMap::default);
        self.levels[level].entry(cell).or_default().push(slot);
    }

    pub fn remove(&mut self, slot: Slot, Place { level, cell }: Place) {
        let slots = self.levels[level].get_mut(&cell).expect("it was inserted there");
        slots.retain(|&other| other != slot);
        if slots.is_empty() {
            self.levels[level].remove(&cell);
        }
    }

    /// In no particular order.
    pub fn each_near(&self, area: Area, mut visit: impl FnMut(Slot)) {
        for (level, cells) in self.levels.iter().enumerate().filter(|(_, cells)| !cells.is_empty()) {
            let reach = area.grown(Vec2::splat(side(level) / 2.0 + 1.0));
            let span = Span::between(cell_at(reach.min, level), cell_at(reach.max, level));
            if (span.last.as_vec2() - span.first.as_vec2() + 1.0).element_product() > cells.len() as f32 {
                let within = cells.iter().filter(|&(&cell, _)| span.contains(cell));
                within.flat_map(|(_, slots)| slots).copied().for_each(&mut visit);
            } else {
                span.cells().filter_map(|cell| cells.get(&cell)).flatten().copied().for_each(&mut visit);
            }
        }
    }
}
