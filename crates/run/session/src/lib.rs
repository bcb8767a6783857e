//! The players at one screen, and their connections to a server: what playing natively and in a browser have in common.

mod asset_tracker;
mod guest_connection;
mod inline_server;
mod local_players;
mod notices;
mod pending_player;
mod preferences;
mod sounds;
mod toasts;
mod transport;

pub use gaggle_ui::qr_modules;
pub use guest_connection::GuestConnection;
pub use inline_server::{Clocks, InlineServer};
pub use local_players::LocalPlayers;
pub use notices::Reporter;
pub use pending_player::PendingPlayer;
pub use transport::{ClientTransport, MemoryTransport, NetworkTransport};
