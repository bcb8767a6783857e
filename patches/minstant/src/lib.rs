//! Stands in for `minstant`, which `luau-syntax` brings along for a profiler that Gaggle never starts.
//! The real crate spins for 10 ms before `main` to calibrate its clock.

pub use web_time::Instant;
