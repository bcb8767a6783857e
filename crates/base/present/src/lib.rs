//! Plain types between a client and its devices: what to draw, what to play, and what the player is pressing.

mod assets;
mod binding;
mod draw;
mod input;
mod interface;
mod pixels;
mod play;
mod rect;
mod session;
mod signal;
mod socket;
mod sound;

pub use assets::{AssetDelivery, AssetId, AssetSupplier, DecodedAsset};
pub use binding::{Action, AxesSource, Bindings, ButtonSource, Key, MouseButton, PadButton, Stick};
pub use draw::*;
pub use input::{ActionState, Controls};
pub use interface::*;
pub use pixels::{Pixels, Rgba};
pub use play::{Notice, Play};
pub use rect::Rect;
pub use session::{PublicGame, SessionError, SessionRequest, SessionState, SessionStatus, sentence};
pub use signal::{CaretMove, Edit, InputCapture, InputClaims, Nav, Request, Signal, TextField, WindowState};
pub use socket::{Socket, SocketEvent};
pub use sound::*;
