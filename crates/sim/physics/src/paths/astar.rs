//! A* search for one path.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use gaggle_world::{CallState, Fault};
use glam::IVec2;

use super::STEPS_PER_CELL;
use super::graph::{Graph, NodeId};
use super::moves::Moves;
use super::terrain::{Terrain, WALL};

const STEPS_PER_CHUNK: i64 = 300;
/// Bounds the memory of one search at about 100 MiB, however large its rule's budget is.
const MAX_CHUNKS: usize = 16_384;

/// The greatest has the lowest estimate, and of those it has come furthest.
struct Candidate {
    estimate: u64,
    cost: u64,
    node: NodeId,
}

impl Candidate {
    #[inline(always)]
    fn priority(&self) -> u128 {
        u128::from(!self.estimate) << 64 | u128::from(self.cost)
    }
}

impl Ord for Candidate {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        self.priority().cmp(&other.priority())
    }
}

impl PartialOrd for Candidate {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.priority() == other.priority()
    }
}

impl Eq for Candidate {}

/// The cells of a cheapest path, without the first. `None` if trying `limit` cells finds none.
pub(super) fn search(
    terrain: &mut Terrain,
    moves: Moves,
    [start, goal]: [IVec2; 2],
    limit: usize,
    state: &CallState,
) -> Result<Option<Vec<IVec2>>, Fault> {
    let mut graph = Graph::new(moves);
    let first = graph.find_or_add(terrain, start).expect("the bounds hold both ends");
    graph.node(first).cost = 0;
    let mut candidates = BinaryHeap::from([Candidate { estimate: 0, cost: 0, node: first }]);
    let mut edges = Default::default();
    let mut tried = 0;
    let mut paid_chunks = 0;
    while let Some(Candidate { cost, node, .. }) = candidates.pop() {
        let cell = graph.cell(node);
        if cell == goal {
            return Ok(Some(path_between(&mut graph, first, node)));
        }
        if cost > graph.node(node).cost {
            continue;
        }
        if tried == limit || graph.chunk_count() > MAX_CHUNKS {
            break;
        }
        tried += 1;
        state.charge(STEPS_PER_CELL + STEPS_PER_CHUNK * (graph.chunk_count() - paid_chunks) as i64)?;
        paid_chunks = graph.chunk_count();
        for edge in graph.edges(terrain, node, &mut edges) {
            let next = graph.node(edge.to);
            let cost = cost + u64::from(next.price[usize::from(edge.is_diagonal)]);
            if cost < next.cost && next.price != WALL {
                (next.cost, next.parent) = (cost, node);
                let estimate = cost + graph.moves.heuristic(cell + edge.offset, goal);
                candidates.push(Candidate { estimate, cost, node: edge.to });
            }
        }
    }
    Ok(None)
}

fn path_between(graph: &mut Graph, first: NodeId, mut last: NodeId) -> Vec<IVec2> {
    let mut cells = Vec::new();
    while last != first {
        cells.push(graph.cell(last));
        last = graph.node(last).parent;
    }
    cells.reverse();
    cells
}
