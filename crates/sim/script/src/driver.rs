//! The interface through which a game's tests control a server and its clients.

use std::time::Duration;

use gaggle_world::http::{HttpRequest, HttpResponse};
use gaggle_world::{RuleError, Value, World};

/// A server and its clients, which a test controls. Clients are numbered from 0 in the order in which they join.
pub trait TestDriver {
    /// Returns a client's world, or the server's for `None`.
    fn world(&mut self, client: Option<usize>) -> Option<&mut World>;
    /// Returns the client's number. A client that `is_local` plays on the server's own machine.
    fn join(&mut self, name: &str, is_local: bool, room: &str) -> Result<usize, String>;
    /// Gives a number to a room's name, or to the hub for `None`. The first room's is 0.
    fn room_number(&mut self, name: Option<&str>) -> usize;
    /// Fails unless the room is open.
    fn room_world(&mut self, room: usize) -> Result<&mut World, String>;
    /// Steps until the client plays in the room that it has been sent to.
    fn follow(&mut self, client: usize) -> Result<(), String>;
    fn restart(&mut self, is_crash: bool) -> Result<(), String>;
    fn set_time(&mut self, utc_ms: i64);
    /// The HTTP requests since the last call, each with its number.
    fn take_requests(&mut self) -> Vec<(usize, HttpRequest)>;
    fn answer_request(&mut self, number: usize, outcome: Result<HttpResponse, String>) -> Result<(), String>;
    fn step(&mut self, ticks: u64);
    fn network(&mut self, latency: Duration, jitter: Duration, loss: f64);
    fn take_errors(&mut self) -> Vec<RuleError>;
    /// `action` is an index into the schema's actions.
    fn input(&self, client: usize, action: usize) -> Value;
    fn set_input(&mut self, client: usize, action: usize, value: Value);
    fn leave(&mut self, client: usize);
    /// Drops the client's connection without telling the server.
    fn cut(&mut self, client: usize);
    /// Steps until the client has joined again over a new connection.
    fn reconnect(&mut self, client: usize) -> Result<(), String>;
    /// The reason why the client was disconnected for good, if it was.
    fn ended(&self, client: usize) -> Option<String>;
}
