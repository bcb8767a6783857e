//! The server's pipeline: decode, validate, simulate, frame, encode. Bytes and time go in, bytes come out.

mod audience;
mod layers;
mod pace;
mod roster;
mod seat;
mod server;
mod settings;

pub use layers::{
    Arrivals, Bounded, Decode, DeltaEncoder, Encode, Framing, Layers, Outgoing, PlayerInput, Simulate,
    Simulation, Validate, ViewFraming, WireDecoder,
};
pub use pace::{LayerTimes, Pace};
pub use seat::SeatId;
pub use server::Server;
pub use settings::{ServerSettings, guards};
