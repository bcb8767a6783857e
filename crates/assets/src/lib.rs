//! A game's files, and the decoding of its art.
