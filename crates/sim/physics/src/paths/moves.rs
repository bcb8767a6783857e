//! The moves from cell to cell, on any lattice.

use gaggle_catalog::{Grid, Lattice};
use glam::{IVec2, Vec2};

/// Costs are whole numbers, so that ties break the same way on every machine.
pub(super) const STRAIGHT: u32 = 1000;
pub(super) const DIAGONAL: u32 = 1414;

/// The most moves from one cell.
pub(super) const MAX_MOVES: usize = 8;

pub(super) struct Moves {
    grid: Grid,
    /// The moves through each side in turn, and then through the corner after each side. On a staggered lattice
    /// they differ between even and odd columns and rows.
    offsets: [[IVec2; MAX_MOVES]; 4],
    pub sides: usize,
    pub diagonal: bool,
    longest_side: f32,
}

impl Moves {
    pub fn new(grid: Grid, diagonal: bool) -> Self {
        let corners = grid.outline();
        let sides = Vec::from_iter(corners.iter().zip(corners.iter().cycle().skip(1)).map(|(a, b)| a + b));
        let diagonal = diagonal && sides.len() == 4;
        let offsets_from = |cell: IVec2| {
            // A catalog may come from a stranger, so its grid may put a neighbour anywhere.
            let offset = |shift: Vec2, most: i32| {
                (grid.cell_at(grid.center(cell) + shift) - cell)
                    .clamp(IVec2::splat(-most), IVec2::splat(most))
            };
            std::array::from_fn(|at| match sides.get(at) {
                Some(&side) => offset(side, 1),
                None if diagonal => offset(sides[at % 4] + sides[(at + 1) % 4], 2),
                None => IVec2::ZERO,
            })
        };
        let offsets = match grid.lattice {
            Lattice::Staggered { .. } => [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(offsets_from),
            _ => [offsets_from(IVec2::ZERO); 4],
        };
        let longest_side = sides.iter().map(|side| side.length()).fold(1.0, f32::max);
        Self { grid, offsets, sides: sides.len(), diagonal, longest_side }
    }

    #[inline]
    pub fn offsets(&self, cell: IVec2) -> &[IVec2; MAX_MOVES] {
        &self.offsets[((cell.y & 1) * 2 + (cell.x & 1)) as usize]
    }

    /// The moves through a cell's sides. A diagonal move reaches nothing that two of these do not.
    pub fn straight(&self, cell: IVec2) -> &[IVec2] {
        &self.offsets(cell)[..self.sides]
    }

    /// The least that a path between two cells can cost.
    #[inline]
    pub fn heuristic(&self, from: IVec2, to: IVec2) -> u64 {
        let [straight, diagonal] = [u64::from(STRAIGHT), u64::from(DIAGONAL)];
        if let Lattice::Staggered { .. } = self.grid.lattice {
            let steps = self.grid.center(from).distance(self.grid.center(to)) / self.longest_side;
            // A diamond's long diagonal is nearly two of its steps, for the price of one and a half.
            return u64::from(steps as u32) * if self.diagonal { diagonal / 2 } else { straight };
        }
        let (x, y) = (u64::from(from.x.abs_diff(to.x)), u64::from(from.y.abs_diff(to.y)));
        let corners = if self.diagonal { x.min(y) } else { 0 };
        (x + y - 2 * corners) * straight + corners * diagonal
    }
}
