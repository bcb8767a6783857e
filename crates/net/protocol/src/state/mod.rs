//! Replication of the world's state.
//!
//! An update holds every field of an entity that changed since the last one that the client acknowledged.
//! So any newer update replaces any older one, and loss, duplication and reordering need no other care.
//!
//! ```text
//! payload = tick  flags  [input]  [speed]  [commands]  item*
//! input   = the newest tick that the player's input has reached, minus `tick`
//! speed   = the server's pace in hundredths, unless that is 100
//! commands = how many of the player's commands have been applied, up to the last predicted one
//! item    = head ((the id minus the last item's) * 8 + kind), then
//!           update:  field+
//!           appear:  class  owner  count * 4 + has_fields * 2 + is_owner  component*  field*
//!                    the components and fields in which the entity differs from its class
//!           delta:   the low 8 or 12 bits of a key at rest; the client's last key gives the other bits
//!           body:    the low bits of a rigid body's position, rotation, velocity and spin
//!           event:   age  origin  count  (id  age)*  kind  value*    it waits until these entities are that new
//!           out of view, despawned: nothing
//! field   = number * 4 + key * 2 + more, then a value, a built-in list's changes, patches or a movement key
//! ```
//!
//! The payload that has the `EXACT` flag holds all unacknowledged changes to the entities that the client
//! predicts, so that it then knows all of them as of `tick`. It leaves out the changes that the client extrapolates, and it
//! adds those that the player's predicted rules have made to other entities.

mod ack_table;
mod arrays;
mod bodies;
mod body_delta;
mod decoder;
mod format;
mod fragments;
mod low_bits;
mod motion;
mod packer;
mod patches;
mod publisher;
mod record;
mod replica;

pub use decoder::{Change, EntityState, Snapshot, StateDecoder};
pub use format::ClockReport;
pub use publisher::Publisher;
pub use replica::Replica;
