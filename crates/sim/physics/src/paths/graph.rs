//! The cells that a search has come near, as numbered nodes. They are stored by chunk, so that most neighbours are
//! found without a lookup.

use gaggle_catalog::{CHUNK_CELLS, CHUNK_SIDE, ChunkKey, cell_of, locate};
use glam::IVec2;
use rustc_hash::FxHashMap;

use super::moves::{MAX_MOVES, Moves};
use super::terrain::{Price, Terrain, WALL};

pub(super) type NodeId = u32;

#[derive(Clone, Copy)]
pub(super) struct Node {
    /// The cost of the best path that is known between it and where the search began.
    pub cost: u64,
    pub price: Price,
    /// The node from which the search came.
    pub parent: NodeId,
    /// How many cells a flow field had tried when this one's cost became final, or `u32::MAX` until then.
    pub rank: u32,
}

/// One move from a cell. The cell that it leads to may be a wall.
#[derive(Clone, Copy, Default)]
pub(super) struct Edge {
    pub to: NodeId,
    pub offset: IVec2,
    pub is_diagonal: bool,
}

pub(super) struct Graph {
    pub moves: Moves,
    /// Each chunk's first cell, and its nodes.
    chunks: Vec<(IVec2, Box<[Node; CHUNK_CELLS]>)>,
    first_nodes: FxHashMap<ChunkKey, NodeId>,
}

impl Graph {
    pub fn new(moves: Moves) -> Self {
        Self { moves, chunks: Vec::new(), first_nodes: FxHashMap::default() }
    }

    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    #[inline(always)]
    pub fn node(&mut self, id: NodeId) -> &mut Node {
        &mut self.chunks[id as usize / CHUNK_CELLS].1[id as usize % CHUNK_CELLS]
    }

    #[inline(always)]
    pub fn cell(&self, id: NodeId) -> IVec2 {
        let index = (id as usize % CHUNK_CELLS) as i32;
        self.chunks[id as usize / CHUNK_CELLS].0 + IVec2::new(index % CHUNK_SIDE, index / CHUNK_SIDE)
    }

    pub fn find(&self, cell: IVec2) -> Option<NodeId> {
        let (key, index) = locate(cell);
        Some(self.first_nodes.get(&key)? + index as NodeId)
    }

    /// `None` if the cell is out of bounds.
    pub fn find_or_add(&mut self, terrain: &mut Terrain, cell: IVec2) -> Option<NodeId> {
        terrain.bounds.contains(cell).then(|| self.find(cell).unwrap_or_else(|| self.add(terrain, cell)))
    }

    /// Writes the moves from a node that cut no corner into `edges`, and returns them.
    #[inline(always)]
    pub fn edges<'a>(
        &mut self,
        terrain: &mut Terrain,
        from: NodeId,
        edges: &'a mut [Edge; MAX_MOVES],
    ) -> &'a [Edge] {
        let cell = self.cell(from);
        let within = cell & (CHUNK_SIDE - 1);
        let sides = self.moves.sides;
        let mut is_open = [false; MAX_MOVES];
        let mut count = 0;
        for at in 0..if self.moves.diagonal { MAX_MOVES } else { sides } {
            let is_diagonal = at >= sides;
            if is_diagonal && !(is_open[at % 4] && is_open[(at + 1) % 4]) {
                continue;
            }
            let offset = self.moves.offsets(cell)[at];
            let to = if (((within.x + offset.x) | (within.y + offset.y)) as u32) < CHUNK_SIDE as u32 {
                from.wrapping_add_signed(offset.y * CHUNK_SIDE + offset.x)
            } else if let Some(to) = self.find_or_add(terrain, cell + offset) {
                to
            } else {
                continue;
            };
            is_open[at] = self.node(to).price != WALL;
            edges[count] = Edge { to, offset, is_diagonal };
            count += 1;
        }
        &edges[..count]
    }

    #[cold]
    fn add(&mut self, terrain: &mut Terrain, cell: IVec2) -> NodeId {
        let (key, index) = locate(cell);
        let first = (self.chunks.len() * CHUNK_CELLS) as NodeId;
        let nodes =
            terrain.prices(key).map(|price| Node { cost: u64::MAX, price, parent: 0, rank: u32::MAX });
        self.chunks.push((cell_of(key, 0), Box::new(nodes)));
        self.first_nodes.insert(key, first);
        first + index as NodeId
    }
}
