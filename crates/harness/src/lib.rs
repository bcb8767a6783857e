//! Server and clients in virtual time, for tests and benchmarks.
