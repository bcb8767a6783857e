//! The window, the input devices and the main loop.

mod error;
mod headless;
mod input;
mod options;
mod picture;
mod window;

pub use error::PlayError;
pub use headless::play_headless;
pub use options::{MOST_SEATS, Options};
pub use window::play_in_window;
