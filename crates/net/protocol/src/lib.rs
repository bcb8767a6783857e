//! What a server and a client say to each other, and how it survives a bad link.
//!
//! Bytes and time go in, and bytes come out: nothing here touches a socket or reads a clock.

mod backup;
mod bits;
mod channel;
mod clock;
mod frame;
mod input;
mod link;
mod message;
mod prefetch;
mod queue;
mod rate_limiter;
mod state;
mod values;
mod wire;

pub use backup::{Backup, pack_backup, unpack_backup};
pub use channel::{MAX_PACKET, MAX_PAYLOAD, PacketChannel, Receipt};
pub use clock::{InputClock, ViewClock};
pub use frame::{Absence, EventDelivery, Frame, FramedChunks, ViewerKind};
pub use input::{ActionValue, ClientReport, InputPacket, InputQueue, InputReader, InputSample, PressSeries};
pub use link::{LinkConditions, MemoryLink, SimulatedLink};
pub use message::{ClientMessage, Identity, ServerMessage, TIMEOUT, VERSION, Welcome};
pub use prefetch::{PREFETCH_BATCH, prefetch};
pub use queue::Queue;
pub use rate_limiter::RateLimiter;
pub use state::{Change, ClockReport, EntityState, Publisher, Replica, Snapshot, StateDecoder};
pub use values::{
    read_edits, read_entity, read_event, read_fields, read_value, write_edits, write_entity, write_event,
    write_fields, write_value,
};
pub use wire::{Malformed, Reader, Write};
