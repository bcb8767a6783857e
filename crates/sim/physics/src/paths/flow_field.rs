//! Flow fields: a search outwards from a goal, which goes only as far as it is asked, and is kept for later calls.
//!
//! In each tick, each rule pays for the cells that it needs as if the field were new. So its steps are the same in
//! a replay, on a client and on a new host, whatever the cache holds there.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use gaggle_catalog::Grid;
use gaggle_world::{CallState, EntityId, Fault, RandomKey};
use glam::IVec2;

use super::graph::{Graph, NodeId};
use super::moves::Moves;
use super::terrain::{Terrain, WALL};
use super::tile_cache::Source;
use super::{PathOptions, STEPS_PER_CELL};

const MAX_FIELDS: usize = 32;
/// A field stops growing beyond this many chunks, which take 1.5 MiB.
const MAX_CHUNKS: usize = 256;
/// For starting a field, which reads the first chunks.
const STEPS_TO_START: i64 = 600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Target {
    pub layer: EntityId,
    pub source: Source,
    pub goal: IVec2,
}

/// The most recently used is last. A field of this tick is dropped only when all others are of this tick too, so
/// earlier ticks have no effect on who pays again.
#[derive(Default)]
pub(super) struct FlowFields(Vec<FlowField>);

impl FlowFields {
    pub fn find_or_add(&mut self, target: Target, grid: Grid, options: &PathOptions) -> &mut FlowField {
        let is_wanted = |field: &FlowField| {
            field.target == target && field.diagonal == options.diagonal && field.costs == options.costs
        };
        let field = match self.0.iter().rposition(is_wanted) {
            Some(at) => self.0.remove(at),
            None => FlowField::new(target, grid, options),
        };
        if self.0.len() == MAX_FIELDS {
            self.0.remove(0);
        }
        self.0.push_mut(field)
    }

    pub fn remove_layer(&mut self, layer: EntityId) {
        self.0.retain(|field| field.target.layer != layer);
    }

    pub fn forget_payments(&mut self) {
        for field in &mut self.0 {
            field.payer = None;
        }
    }
}

pub(super) struct FlowField {
    target: Target,
    diagonal: bool,
    costs: BTreeMap<u32, f64>,
    graph: Box<Graph>,
    candidates: BinaryHeap<Reverse<Candidate>>,
    /// How many cells it has spread from.
    tried: u32,
    /// The tick and the rule of the last call, and how many cells that rule has paid for since.
    payer: Option<(u64, RandomKey)>,
    paid: usize,
}

/// A cost in the upper half, and a node in the lower, so that one comparison orders them.
type Candidate = u128;

impl FlowField {
    fn new(target: Target, grid: Grid, options: &PathOptions) -> Self {
        Self {
            target,
            diagonal: options.diagonal,
            costs: options.costs.clone(),
            graph: Box::new(Graph::new(Moves::new(grid, options.diagonal))),
            candidates: BinaryHeap::new(),
            tried: 0,
            payer: None,
            paid: 0,
        }
    }

    /// Returns the cell after `start`, and how many cells a new field tries to find that out.
    pub fn next_cell(&mut self, terrain: &mut Terrain, start: IVec2, limit: usize) -> (Option<IVec2>, usize) {
        if !terrain.bounds.contains(start) {
            return (None, 0);
        }
        if self.graph.chunk_count() == 0 {
            self.start(terrain);
        }
        let mut found = self.graph.find(start).filter(|&node| self.graph.node(node).rank != u32::MAX);
        while found.is_none()
            && self.tried as usize <= limit
            && let Some(node) = self.grow(terrain)
        {
            found = Some(node).filter(|&node| self.graph.cell(node) == start);
        }
        match found.map(|node| *self.graph.node(node)).filter(|node| node.rank as usize <= limit) {
            Some(node) => (Some(self.graph.cell(node.parent)), node.rank as usize),
            None => (None, limit.min(self.tried as usize)),
        }
    }

    /// Charges for those of the first `cells` that the rule has not paid for in this tick.
    pub fn charge(&mut self, cells: usize, tick: u64, state: &CallState) -> Result<(), Fault> {
        let payer = Some((tick, state.key));
        let (fee, paid) = if self.payer == payer { (0, self.paid) } else { (STEPS_TO_START, 0) };
        state.charge(fee + STEPS_PER_CELL * cells.saturating_sub(paid) as i64)?;
        (self.payer, self.paid) = (payer, paid.max(cells));
        Ok(())
    }

    fn start(&mut self, terrain: &mut Terrain) {
        let id = self.graph.find_or_add(terrain, self.target.goal).expect("the bounds hold the goal");
        let goal = self.graph.node(id);
        if goal.price != WALL {
            (goal.cost, goal.parent) = (0, id);
            self.candidates.push(Reverse(id.into()));
        }
    }

    /// Makes the next nearest cell's cost final, and returns it. A wall gets a way out, but no way leads through it.
    #[inline]
    fn grow(&mut self, terrain: &mut Terrain) -> Option<NodeId> {
        if self.graph.chunk_count() > MAX_CHUNKS {
            return None;
        }
        let id = std::iter::from_fn(|| self.candidates.pop())
            .map(|Reverse(candidate)| candidate as NodeId)
            .find(|&id| self.graph.node(id).rank == u32::MAX)?;
        let node = self.graph.node(id);
        node.rank = self.tried;
        let (cost, price) = (node.cost, node.price);
        if price != WALL {
            self.tried += 1;
            for edge in self.graph.edges(terrain, id, &mut Default::default()) {
                let cost = cost + u64::from(price[usize::from(edge.is_diagonal)]);
                let before = self.graph.node(edge.to);
                if cost < before.cost {
                    (before.cost, before.parent) = (cost, id);
                    self.candidates.push(Reverse(Candidate::from(cost) << 64 | Candidate::from(edge.to)));
                }
            }
        }
        Some(id)
    }
}
