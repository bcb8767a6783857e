//! The server's pipeline: decode, validate, simulate, frame, encode.
