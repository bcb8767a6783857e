//! What joins a client to its server.

mod memory;
mod network;

use std::time::Duration;

use gaggle_client::Client;
use gaggle_present::ActionState;

pub(crate) use self::memory::MemoryLine;
pub(crate) use self::network::NetworkLine;

pub(crate) trait Line {
    /// Gives the client what has arrived, updates it, and sends what it has to say.
    fn exchange(&mut self, client: &mut Client, now: Duration, controls: &[ActionState]);
}
