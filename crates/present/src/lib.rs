//! Plain types between a client and its devices: what to draw, and what the player is pressing.

mod binding;
mod draw;
mod input;
mod play;
mod supply;

pub use binding::{Action, AxesSource, Bindings, ButtonSource, Key, MouseButton, PadButton, Stick};
pub use draw::{Align, Batch, Camera, DrawList, Form, Instance, Pixels, Rgba, Text};
pub use input::{ActionState, Controls};
pub use play::{Notice, Play};
pub use supply::{Art, AssetId, Delivery, Supply};
