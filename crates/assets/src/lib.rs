//! A game's files, and the decoding of its art.
//!
//! Every file comes through a [`Source`], and no path leads out of one.

mod cache;
mod folder;
mod manifest;
mod memory;
mod pack;
mod path;
mod picture;
mod source;
#[cfg(test)]
mod tests;

pub use cache::Cache;
pub use folder::{Folder, MAX_FILES};
pub use manifest::{BUNDLE_FORMAT, Entry, MAX_FILE_BYTES, MAX_MANIFEST_BYTES, Manifest, ManifestError};
pub use memory::Memory;
pub use pack::{pack, unpack};
pub use path::check_path;
pub use picture::{AssetError, MAX_IMAGE_BYTES, MAX_IMAGE_SIDE, load_image};
pub use source::{Refusal, Source, SourceError};
