//! Groups the bodies that are near or joined to each other, since they must fall asleep together.

/// A union-find over the indexes of a step's bodies.
#[derive(Default)]
pub(super) struct Islands {
    parents: Vec<usize>,
}

impl Islands {
    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b)] = a.min(b);
    }

    /// The one body that stands for all those in an island.
    pub fn root(&mut self, mut index: usize) -> usize {
        self.parents.extend(self.parents.len()..=index);
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }
}
