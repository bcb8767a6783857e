//! The broad phase, a hierarchical grid. Each collider is in one cell, at the finest level whose cells can hold it.

use std::ops::{ControlFlow, Range};

use gaggle_catalog::{Area, CellRange};
use gaggle_world::Slot;
use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::collider::ColliderProperties;

pub(super) const ALL_LEVELS: Range<usize> = 0..usize::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct GridCell {
    pub level: usize,
    cell: IVec2,
}

impl GridCell {
    /// `area` must be finite.
    pub fn of(area: Area) -> Self {
        let size = area.size().max_element();
        let mut level = 0;
        while side(level) < size {
            level += 1;
        }
        Self { level, cell: cell_at(area.center(), level) }
    }
}

#[inline]
fn side(level: usize) -> f32 {
    (32_u64 << level) as f32
}

#[inline]
fn cell_at(point: Vec2, level: usize) -> IVec2 {
    // `floor` is a call into the maths library, which is slow for something done this often.
    let floor = |number: f32| (number as i32).saturating_sub(i32::from((number as i32 as f32) > number));
    let side = side(level);
    IVec2::new(floor(point.x / side), floor(point.y / side))
}

/// The colliders of one cell that have the same properties, so that a search can skip them all at once.
struct Group {
    properties: ColliderProperties,
    slots: Vec<Slot>,
}

#[derive(Default)]
pub(super) struct Grid {
    levels: Vec<FxHashMap<IVec2, Vec<Group>>>,
    /// For each slot, its index in its group.
    indexes: Vec<u32>,
}

impl Grid {
    pub fn insert(&mut self, slot: Slot, GridCell { level, cell }: GridCell, properties: ColliderProperties) {
        self.levels.resize_with(self.levels.len().max(level + 1), FxHashMap::default);
        self.indexes.resize(self.indexes.len().max(slot.index() + 1), 0);
        let groups = self.levels[level].entry(cell).or_default();
        let group = match groups.iter().position(|group| group.properties == properties) {
            Some(at) => &mut groups[at],
            None => groups.push_mut(Group { properties, slots: Vec::new() }),
        };
        self.indexes[slot.index()] = group.slots.len() as u32;
        group.slots.push(slot);
    }

    pub fn remove(&mut self, slot: Slot, GridCell { level, cell }: GridCell, properties: ColliderProperties) {
        let groups = self.levels[level].get_mut(&cell).expect("it was inserted there");
        let at =
            groups.iter().position(|group| group.properties == properties).expect("it was inserted there");
        let slots = &mut groups[at].slots;
        let index = self.indexes[slot.index()];
        slots.swap_remove(index as usize);
        if let Some(moved) = slots.get(index as usize) {
            self.indexes[moved.index()] = index;
        }
        // Otherwise a crowd that passes through would leave its capacity behind in every cell.
        if slots.capacity() > 4 * slots.len() + 64 {
            slots.shrink_to(2 * slots.len());
        }
        if slots.is_empty() {
            groups.swap_remove(at);
        }
        if groups.is_empty() {
            self.levels[level].remove(&cell);
        }
    }

    /// Visits the groups of these levels, in no particular order.
    pub fn each_near(
        &self,
        area: Area,
        levels: Range<usize>,
        visit: &mut dyn FnMut(ColliderProperties, &[Slot]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for (level, cells) in self.levels.iter().enumerate() {
            if cells.is_empty() || !levels.contains(&level) {
                continue;
            }
            let margin = side(level) / 2.0 + 1.0;
            let span =
                CellRange::between(cell_at(area.min - margin, level), cell_at(area.max + margin, level));
            if (span.last.as_vec2() - span.first.as_vec2() + 1.0).element_product() > cells.len() as f32 {
                for (&cell, groups) in cells {
                    if span.contains(cell) {
                        visit_groups(groups, visit)?;
                    }
                }
                continue;
            }
            for y in span.first.y..=span.last.y {
                for x in span.first.x..=span.last.x {
                    if let Some(groups) = cells.get(&IVec2::new(x, y)) {
                        visit_groups(groups, visit)?;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }
}

#[inline]
fn visit_groups(
    groups: &[Group],
    visit: &mut dyn FnMut(ColliderProperties, &[Slot]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    for group in groups {
        visit(group.properties, &group.slots)?;
    }
    ControlFlow::Continue(())
}
