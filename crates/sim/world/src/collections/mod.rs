//! A game's lists and maps. They are persistent trees, so a copy is free, and an edit or a comparison with an
//! earlier copy costs time in proportion to what has changed.

mod compare;
mod edit;
mod list;
mod map;
#[cfg(test)]
mod tests;
mod tree;

pub use edit::{BadPath, Edit, Operation};
pub use list::{Elements, List};
pub use map::Map;
