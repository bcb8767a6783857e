//! Colliders, movers, bodies and paths.
