//! Runs servers: their threads and their clocks.

mod local;
mod room;

pub use local::{LocalGame, Pacing, StartError};
