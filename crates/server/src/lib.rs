//! The server's pipeline: decode, validate, simulate, frame, encode. Bytes and time go in, bytes come out.

mod layers;
mod seat;
mod server;

pub use layers::{
    Arrivals, Bounded, Decode, DeltaEncoder, Encode, Framing, Layers, Outgoing, Simulate, Simulation,
    Validate, ViewFraming, WireDecoder,
};
pub use seat::SeatId;
pub use server::{LayerTimes, Server, ServerSettings};
