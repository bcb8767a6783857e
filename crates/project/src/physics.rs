//! The `[physics]` table of `game.toml`.

use gaggle_world::Schema;

use crate::document::Node;
use crate::values::ValueReader;

pub fn layer_names(_table: Option<&Node>) -> Vec<String> {
    Vec::new()
}

pub fn read_physics(_table: Option<&Node>, _schema: &mut Schema, _values: &mut ValueReader) {}
