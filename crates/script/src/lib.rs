//! The Luau VM and its bindings.
