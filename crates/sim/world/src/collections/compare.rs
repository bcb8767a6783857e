//! Compares two trees without reading the nodes that they share.

use std::ptr;

use rustc_hash::FxHashMap;

use super::tree::{Content, Item, Node, Tree, locate};

impl<T: Item> PartialEq for Tree<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.len == other.0.len
            && self.0.weight == other.0.weight
            && matches(&self.0, self.0.len, &other.0, 0)
    }
}

/// Whether `other` has the `len` items of `node` from the index `start`.
fn matches<T: Item>(node: &Node<T>, len: usize, mut other: &Node<T>, mut start: usize) -> bool {
    loop {
        if start == 0 && ptr::eq(node, other) {
            return true;
        }
        let Content::Branch(children) = &other.content else { break };
        let (at, within) = locate(children, start);
        if within + len > children[at].len {
            break;
        }
        other = &children[at].node;
        start = within;
    }
    match &node.content {
        Content::Leaf(items) => items.iter().zip(other.iter_from(start)).all(|(a, b)| a == b),
        Content::Branch(children) => children.iter().all(|child| {
            start += child.len;
            matches(&child.node, child.len, other, start - child.len)
        }),
    }
}

/// A node with its length, which is known without reading the node.
type Subtree<'a, T> = (usize, &'a Node<T>);

/// Takes a region's first index in the new tree, its old items and its new items.
type RegionVisitor<'v, 'a, T> = &'v mut dyn FnMut(usize, &[&'a T], &[&'a T]);

impl<T: Item> Tree<T> {
    /// Visits the regions that lie between shared nodes, in order.
    pub fn each_unshared<'a>(&'a self, new: &'a Self, visit: RegionVisitor<'_, 'a, T>) {
        between_shared(&[(self.0.len, &*self.0)], &[(new.0.len, &*new.0)], 0, visit);
    }
}

fn between_shared<'a, T: Item>(
    old: &[Subtree<'a, T>],
    new: &[Subtree<'a, T>],
    mut start: usize,
    visit: RegionVisitor<'_, 'a, T>,
) {
    const SEARCHED: usize = 64;
    let indexed = if old.len() > SEARCHED { old } else { &[] };
    let positions =
        FxHashMap::from_iter(indexed.iter().enumerate().map(|(at, old)| (ptr::from_ref(old.1), at)));
    let (mut old_from, mut new_from) = (0, 0);
    let mut end = start;
    for (new_at, &(len, node)) in new.iter().enumerate() {
        end += len;
        let shared = if positions.is_empty() {
            (old_from..old.len()).find(|&at| ptr::eq(old[at].1, node))
        } else {
            positions.get(&ptr::from_ref(node)).copied().filter(|&at| at >= old_from)
        };
        if let Some(old_at) = shared {
            descend(&old[old_from..old_at], &new[new_from..new_at], start, visit);
            (old_from, new_from) = (old_at + 1, new_at + 1);
            start = end;
        }
    }
    descend(&old[old_from..], &new[new_from..], start, visit);
}

/// Opens the higher of two runs of nodes, or both if they are equally high.
fn descend<'a, T: Item>(
    old: &[Subtree<'a, T>],
    new: &[Subtree<'a, T>],
    start: usize,
    visit: RegionVisitor<'_, 'a, T>,
) {
    let height_of = |nodes: &[Subtree<T>]| nodes.first().map(|(_, node)| node.height);
    let Some(height) = height_of(old).max(height_of(new)) else { return };
    if height == 0 {
        let items =
            |nodes: &[Subtree<'a, T>]| Vec::from_iter(nodes.iter().flat_map(|(_, leaf)| leaf.iter_from(0)));
        return visit(start, &items(old), &items(new));
    }
    let open = |nodes: &[Subtree<'a, T>]| {
        let mut opened = Vec::new();
        for &(len, node) in nodes {
            match &node.content {
                Content::Branch(children) if node.height == height => {
                    opened.extend(children.iter().map(|child| (child.len, &*child.node)));
                }
                _ => opened.push((len, node)),
            }
        }
        opened
    };
    between_shared(&open(old), &open(new), start, visit);
}
