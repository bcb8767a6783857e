//! Shaping, wrapping and font fallback.
