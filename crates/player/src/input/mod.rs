//! From devices to each seat's controls.

mod desk;
mod gamepads;
mod mapping;
#[cfg(test)]
mod tests;

pub use desk::{key, mouse_button};
pub use gamepads::Gamepads;
pub use mapping::{Mapping, at_rest};
