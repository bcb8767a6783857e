//! Runs servers and clients against real threads, clocks and sockets.

mod bots;
mod clock;
mod error;
mod home;
mod line;
mod notices;
mod remote;
mod room;
mod session;
mod venue;
mod version;

pub use bots::{BotsReport, run_bots};
pub use error::StartError;
pub use home::Home;
pub use remote::RemoteGame;
pub use room::RoomThread;
pub use session::{Pacing, Session};
pub use venue::{Hosting, Venue};
