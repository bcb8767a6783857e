//! A persistent B-tree whose nodes know how many items they hold. An edit copies only the shared nodes on its
//! path.

use std::sync::Arc;

const BRANCH_CHILDREN: usize = 16;

pub trait Item: Clone + PartialEq {
    /// What a branch keeps of each child's first item, to search by.
    type Key: Clone;

    /// The most items in a leaf. An edit of a shared leaf copies them all.
    const PER_LEAF: usize;

    fn key(&self) -> Self::Key;

    /// See [`crate::Value::weight`].
    fn weight(&self) -> usize;
}

#[derive(Clone)]
pub(super) struct Node<T: Item> {
    pub len: usize,
    pub weight: usize,
    /// Zero for a leaf. All leaves are equally deep, and only a root can be empty.
    pub height: u8,
    pub content: Content<T>,
}

#[derive(Clone)]
pub(super) enum Content<T: Item> {
    Leaf(Vec<T>),
    Branch(Vec<Child<T>>),
}

/// The length and the key are copies, so that a search reads only the child that it enters.
#[derive(Clone)]
pub(super) struct Child<T: Item> {
    pub len: usize,
    pub first: T::Key,
    pub node: Arc<Node<T>>,
}

impl<T: Item> Child<T> {
    fn new(node: Node<T>) -> Self {
        Self { len: node.len, first: node.first_key(), node: Arc::new(node) }
    }
}

/// The child that holds an index, and the index within it. The end belongs to the last child.
#[inline]
pub(super) fn locate<T: Item>(children: &[Child<T>], mut index: usize) -> (usize, usize) {
    let mut at = 0;
    while at + 1 < children.len() && index >= children[at].len {
        index -= children[at].len;
        at += 1;
    }
    (at, index)
}

impl<T: Item> Node<T> {
    fn leaf(items: Vec<T>) -> Self {
        let weight = items.iter().map(T::weight).sum();
        Self { len: items.len(), weight, height: 0, content: Content::Leaf(items) }
    }

    fn branch(children: Vec<Child<T>>) -> Self {
        Self {
            len: children.iter().map(|child| child.len).sum(),
            weight: children.iter().map(|child| child.node.weight).sum(),
            height: children[0].node.height + 1,
            content: Content::Branch(children),
        }
    }

    fn first_key(&self) -> T::Key {
        match &self.content {
            Content::Leaf(items) => items[0].key(),
            Content::Branch(children) => children[0].first.clone(),
        }
    }

    /// How many items or children it has, and how many it may have.
    fn width(&self) -> (usize, usize) {
        match &self.content {
            Content::Leaf(items) => (items.len(), T::PER_LEAF),
            Content::Branch(children) => (children.len(), BRANCH_CHILDREN),
        }
    }

    /// The items from this index to the end of their leaf.
    fn run_from(&self, mut index: usize) -> &[T] {
        let mut node = self;
        loop {
            match &node.content {
                Content::Leaf(items) => return items.get(index..).unwrap_or_default(),
                Content::Branch(children) => {
                    let (at, within) = locate(children, index);
                    node = &children[at].node;
                    index = within;
                }
            }
        }
    }

    pub fn iter_from(&self, index: usize) -> Iter<'_, T> {
        Iter { run: [].iter(), root: Some(self), next_run: index }
    }

    /// Returns the second half, if the node is too wide.
    fn split(&mut self) -> Option<Self> {
        let (width, max) = self.width();
        if width <= max {
            return None;
        }
        let second = match &mut self.content {
            Content::Leaf(items) => {
                let second = items.split_off(width / 2);
                items.shrink_to(max);
                Self::leaf(second)
            }
            Content::Branch(children) => Self::branch(children.split_off(width / 2)),
        };
        self.len -= second.len;
        self.weight -= second.weight;
        Some(second)
    }

    fn append(&mut self, next: Self) {
        self.len += next.len;
        self.weight += next.weight;
        match (&mut self.content, next.content) {
            (Content::Leaf(items), Content::Leaf(more)) => items.extend(more),
            (Content::Branch(children), Content::Branch(more)) => children.extend(more),
            _ => unreachable!("siblings are equally high"),
        }
    }

    /// Also returns the item's weight before and after.
    fn update<R>(&mut self, index: usize, change: impl FnOnce(&mut T) -> R) -> (R, usize, usize) {
        let (result, before, after) = match &mut self.content {
            Content::Leaf(items) => {
                let before = items[index].weight();
                let result = change(&mut items[index]);
                (result, before, items[index].weight())
            }
            Content::Branch(children) => {
                let (at, within) = locate(children, index);
                Arc::make_mut(&mut children[at].node).update(within, change)
            }
        };
        self.weight = self.weight - before + after;
        (result, before, after)
    }

    /// May leave the node too wide.
    fn insert(&mut self, index: usize, item: T, weight: usize) {
        self.len += 1;
        self.weight += weight;
        match &mut self.content {
            Content::Leaf(items) => items.insert(index, item),
            Content::Branch(children) => {
                let (at, within) = locate(children, index);
                Arc::make_mut(&mut children[at].node).insert(within, item, weight);
                refresh_child(children, at, within == 0);
            }
        }
    }

    /// May leave the node too narrow. Also returns the item's weight.
    fn remove(&mut self, index: usize) -> (T, usize) {
        let (item, weight) = match &mut self.content {
            Content::Leaf(items) => {
                let item = items.remove(index);
                let weight = item.weight();
                (item, weight)
            }
            Content::Branch(children) => {
                let (at, within) = locate(children, index);
                let child = Arc::make_mut(&mut children[at].node);
                let removed = child.remove(within);
                let (width, max) = child.width();
                if width < max / 4 {
                    let left = at.saturating_sub(1);
                    let right = Arc::unwrap_or_clone(children.remove(left + 1).node);
                    Arc::make_mut(&mut children[left].node).append(right);
                    refresh_child(children, left, true);
                } else {
                    refresh_child(children, at, within == 0);
                }
                removed
            }
        };
        self.len -= 1;
        self.weight -= weight;
        (item, weight)
    }
}

/// Updates a branch after an edit of one child, and splits that child if it is too wide.
fn refresh_child<T: Item>(children: &mut Vec<Child<T>>, at: usize, has_new_first: bool) {
    let child = &mut children[at];
    let second = Arc::make_mut(&mut child.node).split();
    child.len = child.node.len;
    if has_new_first {
        child.first = child.node.first_key();
    }
    if let Some(second) = second {
        children.insert(at + 1, Child::new(second));
    }
}

#[derive(Clone)]
pub(super) struct Tree<T: Item>(pub Arc<Node<T>>);

impl<T: Item> Tree<T> {
    pub fn new(items: Vec<T>) -> Self {
        if items.len() <= T::PER_LEAF {
            return Self(Arc::new(Node::leaf(items)));
        }
        let mut level = Vec::from_iter(even_groups(items, T::PER_LEAF).map(Node::leaf).map(Child::new));
        while level.len() > BRANCH_CHILDREN {
            level = even_groups(level, BRANCH_CHILDREN).map(Node::branch).map(Child::new).collect();
        }
        Self(Arc::new(Node::branch(level)))
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        self.0.run_from(index).first()
    }

    /// `change` must keep the item's key. The index must exist.
    pub fn update<R>(&mut self, index: usize, change: impl FnOnce(&mut T) -> R) -> R {
        Arc::make_mut(&mut self.0).update(index, change).0
    }

    /// The index must exist, or be the end.
    pub fn insert(&mut self, index: usize, item: T) {
        let root = Arc::make_mut(&mut self.0);
        let weight = item.weight();
        root.insert(index, item, weight);
        if let Some(second) = root.split() {
            let first = std::mem::replace(root, Node::leaf(Vec::new()));
            *root = Node::branch(vec![Child::new(first), Child::new(second)]);
        }
    }

    /// The index must exist.
    pub fn remove(&mut self, index: usize) -> T {
        let (item, _) = Arc::make_mut(&mut self.0).remove(index);
        if let Content::Branch(children) = &self.0.content
            && let [only] = &children[..]
        {
            self.0 = only.node.clone();
        }
        item
    }

    /// Visits subtrees that together hold all the items, in order: each lowest branch, or its leaves if it
    /// weighs more than `max_weight`.
    pub fn each_chunk(&self, max_weight: usize, visit: &mut dyn FnMut(Self)) {
        match &self.0.content {
            Content::Branch(children) if self.0.height > 1 || self.0.weight > max_weight => {
                for child in children {
                    Self(child.node.clone()).each_chunk(max_weight, visit);
                }
            }
            _ => visit(self.clone()),
        }
    }
}

/// Divides items into the fewest groups of at most `max`, whose sizes differ by at most one.
fn even_groups<T>(items: Vec<T>, max: usize) -> impl Iterator<Item = Vec<T>> {
    let groups = items.len().div_ceil(max);
    let mut items = items.into_iter();
    (1..=groups).rev().map(move |groups_left| {
        let size = items.len() / groups_left;
        items.by_ref().take(size).collect()
    })
}

/// Iterates over a tree or a slice. It finds each leaf from the root, and so needs no stack.
pub struct Iter<'a, T: Item> {
    run: std::slice::Iter<'a, T>,
    root: Option<&'a Node<T>>,
    next_run: usize,
}

impl<'a, T: Item> Iter<'a, T> {
    pub(super) fn of_slice(items: &'a [T]) -> Self {
        Self { run: items.iter(), root: None, next_run: 0 }
    }
}

impl<'a, T: Item> Iterator for Iter<'a, T> {
    type Item = &'a T;

    #[inline]
    fn next(&mut self) -> Option<&'a T> {
        if self.run.len() == 0 {
            self.run = self.root?.run_from(self.next_run).iter();
            self.next_run += self.run.len();
        }
        self.run.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.run.len() + self.root.map_or(0, |root| root.len - self.next_run);
        (len, Some(len))
    }
}

impl<T: Item> ExactSizeIterator for Iter<'_, T> {}
