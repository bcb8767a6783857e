//! A game's files, and the decoding of its art.
//!
//! Every file comes through a [`Source`], and no path leads out of one.

mod folder;
mod memory;
mod path;
mod picture;
mod source;
#[cfg(test)]
mod tests;

pub use folder::{Folder, MAX_FILES};
pub use memory::Memory;
pub use path::check_path;
pub use picture::{AssetError, MAX_IMAGE_BYTES, MAX_IMAGE_SIDE, load_image};
pub use source::{Refusal, Source, SourceError};
