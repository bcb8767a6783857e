//! The client's pipeline: decode, validate, merge, simulate, display, and encode for the way back.
//! Bytes, time and controls go in; bytes and a draw list come out.

mod client;
mod controls;
mod layers;

pub use client::Client;
pub use layers::{
    Bounded, Decode, Display, Encode, Layers, Merge, Moment, Overwrite, Simulate, Simulation, SmoothDisplay,
    Validate, WireEncoder,
};
