//! A game's rooms and its clients in one thread and in virtual time, over real encoding and seeded links.

mod bench;
mod bench_client;
mod compare;
mod connection;
mod cpu;
mod fake_sessions;
mod game_tests;
mod guest;
mod harness;
mod outside;
#[cfg(test)]
mod tests;

pub use bench::{BenchError, BenchReport, LayerReport, RuleReport, bench};
pub use compare::difference;
pub use game_tests::{TestOutcome, run_tests};
pub use guest::Guest;
pub use harness::Harness;
pub use outside::SimulatedOutside;
