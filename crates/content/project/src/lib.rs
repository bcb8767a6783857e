//! Reads a game folder into a schema, classes and scenes, with diagnostics.
//!
//! A load goes on after a mistake, so that the author sees all of them at once. Throughout the crate, a
//! reader that returns `None` has already reported why, and what it was reading is left out.

mod assignment;
mod bundle;
mod classes;
mod components;
mod data;
mod dependencies;
mod diagnostic;
mod document;
mod http;
mod ignored_files;
mod input;
pub mod keys;
mod layout;
mod looks;
mod maps;
mod mentions;
mod names;
mod paths;
mod physics;
mod project;
mod redact;
mod report;
mod saves;
mod scenes;
mod schema;
mod secrets;
mod settings;
mod sheets;
mod sound;
mod source_files;
mod styles;
#[cfg(test)]
mod tests;
mod text;
mod values;

pub use bundle::Bundle;
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use paths::{GAME_FILE, MIGRATIONS_FILE, SCHEMA_FILE, is_game_path};
pub use project::Project;
pub use settings::{Accounts, Settings};
pub use source_files::SourceFiles;
pub use text::ScriptFile;
