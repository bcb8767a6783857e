//! Turns a draw list into pixels.
