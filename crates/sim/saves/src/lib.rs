//! Saves a world and its players as JSON, and restores them. Everything is stored under the names that the
//! author gave it.
//!
//! A room is split into [`SaveParts`], so that a checkpoint writes only what has changed. A player is saved as one
//! text. This crate does no I/O. Each error is a sentence that names what does not fit the game.

mod attached;
mod backup;
mod builtins;
mod checkpoint;
mod game_values;
mod large_values;
mod load;
mod messages;
mod migration;
mod names;
mod plan;
mod record;
mod restore;
mod restore_scene;
mod scene;
mod serialize;
mod settings;
mod state;
mod text;
mod values;

pub use backup::SaveStateBackup;
pub use checkpoint::{CheckpointWriter, SaveChanges};
pub use names::PersistentName;
pub use plan::SavePlan;
pub use record::{SaveParts, reset_parts, summary};
pub use settings::{SaveMigration, SaveSettings};
pub use state::SaveState;
pub use text::{SaveText, Segment};
