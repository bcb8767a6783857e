//! The relay: one process at which the hosts and guests of any number of games meet. It runs none of their scripts, can
//! read none of their play, and stores nothing.

mod config;
mod credentials;
mod files;
mod games;
mod guesses;
mod http;
mod metrics;
mod quota;
mod relay;
mod sockets;
mod state;
#[cfg(test)]
mod tests;
mod turn;

pub use config::{ExternalTurn, RelayConfig, RelayLimits, UdpConfig};
pub use relay::{Relay, RelayError};
