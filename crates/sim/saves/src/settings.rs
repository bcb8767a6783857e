//! The save settings and migrations that a game declares.

use std::time::Duration;

use gaggle_world::ClassId;

/// A game's save settings. They are attached to its schema.
#[derive(Clone, Debug, PartialEq)]
pub struct SaveSettings {
    /// The name that the saves are stored under, instead of the game's title.
    pub name: Option<String>,
    /// Whether a scene's entities, tiles and timers are saved. If unset, they are saved if any field is.
    pub scenes: Option<bool>,
    /// The time between checkpoints.
    pub interval: Duration,
    pub player: ClassId,
    pub migrations: Vec<SaveMigration>,
    /// Whether the game has a hub, messages or lasting bans, or deletes rooms.
    pub crosses_rooms: bool,
}

impl Default for SaveSettings {
    fn default() -> Self {
        Self {
            name: None,
            scenes: None,
            interval: Duration::from_secs(5),
            player: ClassId::EMPTY,
            migrations: Vec::new(),
            crosses_rooms: false,
        }
    }
}

/// Ends a path of `rename_values` that stands for a map's keys. A second one stands for those of the maps inside it.
pub(crate) const KEYS: &str = "[key]";

/// One entry of `migrations.toml`. A path is `Component`, `Component.field` or `Component.field.member` and
/// so on, where a member is in a record, or in each record inside lists and maps. The steps run in the order of these fields, so
/// `remove` uses the old names and the last two use the new ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SaveMigration {
    pub remove: Vec<String>,
    /// Fields that one class no longer saves.
    pub remove_for_class: Vec<(String, Vec<String>)>,
    pub remove_classes: Vec<String>,
    /// Each pair is the old name and the new name.
    pub rename: Vec<[String; 2]>,
    pub rename_classes: Vec<[String; 2]>,
    pub rename_scenes: Vec<[String; 2]>,
    pub rename_values: Vec<(String, Vec<[String; 2]>)>,
    /// Fields whose values are rounded, clamped, shortened or converted to fit. A value that cannot be
    /// converted gets the default.
    pub fit: Vec<String>,
}
