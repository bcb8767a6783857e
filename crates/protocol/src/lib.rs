//! Messages, deltas, acks, and the in-memory and simulated links.
