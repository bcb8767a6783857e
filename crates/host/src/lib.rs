//! Runs servers and clients against real threads, clocks and sockets.

mod bots;
mod clock;
mod error;
mod export;
mod home;
mod inspector;
mod local;
mod panel;
mod remote;
mod replay;
mod room;
mod session;
mod settings;
mod tape;
mod tools;
mod venue;
mod watcher;
mod web_player;
mod wire;

pub use bots::{BotsReport, run_bots};
pub use error::StartError;
pub use export::{ExportError, export_for_web};
pub use home::Home;
pub use remote::RemoteGame;
pub use replay::Replay;
pub use room::RoomThread;
pub use session::{Pacing, Session};
pub use tools::{Check, Tools};
pub use venue::{Hosting, Venue};
