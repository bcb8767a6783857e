//! The client's pipeline: decode, validate, merge, simulate, display, encode.
