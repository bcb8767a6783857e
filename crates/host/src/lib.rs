//! Runs a server on its own thread and clock.
