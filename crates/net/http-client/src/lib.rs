//! Sends a game's HTTP requests: only to the hosts that it lists, never to a private address unless the operator
//! allows it, within limits, and with its secrets kept out of the answers.
//!
//! ureq writes what it sends, secrets included, to the `log` crate. Gaggle installs no logger for that crate, and a
//! program that does must leave out the targets `ureq` and `ureq_proto`.

mod address;
mod agent;
mod client;
mod environment;
mod error;
mod exchange;
mod hosts;
mod limiter;
mod policy;
mod redactor;
mod redirect;
mod request;
mod resolver;

pub use client::HttpClient;
pub use environment::HttpEnvironment;
