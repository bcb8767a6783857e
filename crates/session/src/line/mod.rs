//! What joins a client to its server.

mod direct;
mod memory;
mod network;

use std::time::Duration;

use gaggle_client::Client;
use gaggle_present::ActionState;

pub use self::direct::DirectLine;
pub use self::memory::MemoryLine;
pub use self::network::{NetworkLine, News, Wire};

pub trait Line {
    /// Gives the client what has arrived, updates it, and sends what it has to say.
    fn exchange(&mut self, client: &mut Client, now: Duration, controls: &[ActionState]);
}
