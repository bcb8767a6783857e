//! From devices to each seat's controls.

mod keys;
mod mapping;
#[cfg(test)]
mod tests;

pub use keys::key;
pub use mapping::Mapping;
#[cfg(not(target_family = "wasm"))]
pub use mapping::at_rest;
