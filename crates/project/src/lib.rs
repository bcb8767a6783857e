//! Reads a game folder into a schema, classes and scenes, with diagnostics.
