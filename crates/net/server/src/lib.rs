//! The server's pipeline: decode, validate, simulate, frame, encode. Bytes and time go in, bytes come out.

mod audience;
mod backlog;
mod layers;
mod pace;
mod pending_connection;
mod roster;
mod seat;
mod seat_id;
mod server;
mod settings;
mod ticket;
mod visibility;

pub use layers::{
    Arrivals, Bounded, Decode, DeltaEncoder, Encode, Framing, Join, Layers, Leave, Outgoing, PlayerInput,
    SaveRequest, Simulate, Simulation, Validate, ViewFraming, WireDecoder,
};
pub use pace::LayerTimes;
pub use pending_connection::PendingConnection;
pub use roster::{Bans, Kick, MAX_NAME_CHARS, plain_name};
pub use seat_id::SeatId;
pub use server::{BANNED, Checkpoint, Delivery, DeliveryOutcome, Inbox, Server};
pub use settings::{ServerSettings, guards};
pub use ticket::PlayerTicket;
