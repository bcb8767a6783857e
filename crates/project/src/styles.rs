//! `styles/NAME.toml`: the UI's style classes.

use gaggle_world::Schema;

use crate::document::Node;
use crate::layout::Named;
use crate::values::ValueReader;

/// `roots` has the content of the files that could be read.
pub fn read_styles(
    _files: &[Named],
    _roots: &[Option<Node>],
    _schema: &mut Schema,
    _values: &mut ValueReader,
) {
}

/// The images and fonts that the styles name. Every scene wants them.
pub fn assets(_schema: &Schema) -> Vec<u32> {
    Vec::new()
}
