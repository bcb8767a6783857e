//! The native client: the players at a desktop, who play alone, host others or join a server.

mod host_events;
mod overlay;
mod public_games;
mod remote;
mod session;
mod settings;
mod start_screen;

pub use overlay::ToolOverlay;
pub use public_games::PublicGames;
pub use remote::{RemoteGame, RemoteSocket};
pub use session::{GOODBYE_TIME, Pacing, Session, SessionStopper};
pub use start_screen::{StartAction, StartPage, StartScreen};
