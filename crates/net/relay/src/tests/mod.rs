//! The relay's state with real hosts and guests, on a simulated network and in simulated time.

mod bad_input;
mod joining;
mod migration;
mod simulation;
