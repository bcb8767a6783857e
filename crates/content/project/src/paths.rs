//! The names of the files and folders that make up a game.

use gaggle_assets::ASSET_FOLDER;

pub const GAME_FILE: &str = "game.toml";
pub const SCHEMA_FILE: &str = "schema.toml";
pub const MIGRATIONS_FILE: &str = "migrations.toml";
pub const TOP_FILES: [&str; 3] = [GAME_FILE, SCHEMA_FILE, MIGRATIONS_FILE];

pub const TOML_FOLDERS: [&str; 8] =
    ["classes", "data", "scenes", "materials", "effects", "particles", "styles", "audio"];
pub const SCRIPT_FOLDERS: [&str; 5] = ["client", "hub", "server", "shared", "tests"];

/// Whether a name at the top of a game's folder is one that the engine reads.
pub fn is_game_path(name: &str) -> bool {
    [&TOP_FILES[..], &TOML_FOLDERS, &SCRIPT_FOLDERS, &[ASSET_FOLDER]].concat().contains(&name)
}
