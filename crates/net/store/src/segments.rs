//! The statements that read and write the segments of large saves.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gaggle_store_api::{SegmentedText, StoreError, join_segments, segment_ids};

use crate::database::Database;

/// Stands for a room's name in the key of a player's segments.
pub(crate) const PLAYERS: &str = "";

/// Adds the segments that are new, and deletes those that the text no longer has. A text of one segment takes no statement:
/// [`drop_unused`] deletes what it leaves behind.
pub(crate) fn write(
    database: &mut Database,
    room: &str,
    name: &str,
    text: &SegmentedText,
) -> Result<(), StoreError> {
    let wanted = BTreeMap::from_iter(text.stored_apart());
    if wanted.is_empty() {
        return Ok(());
    }
    let rows =
        database.run("SELECT id FROM gaggle_segments WHERE room = $1 AND name = $2", &[&room, &name])?;
    let stored = BTreeSet::from_iter(rows.iter().map(|row| row.text(0)));
    for id in stored.iter().filter(|id| !wanted.contains_key(**id)) {
        database.run(
            "DELETE FROM gaggle_segments WHERE room = $1 AND name = $2 AND id = $3",
            &[&room, &name, id],
        )?;
    }
    for (id, data) in wanted.iter().filter(|(id, _)| !stored.contains(id.as_str())) {
        database
            .run("INSERT INTO gaggle_segments VALUES ($1, $2, $3, $4)", &[&room, &name, id, &&***data])?;
    }
    Ok(())
}

/// The whole text of a save whose own row holds `row`.
pub(crate) fn read(
    database: &mut Database,
    room: &str,
    name: &str,
    row: &str,
) -> Result<Arc<str>, StoreError> {
    if segment_ids(row).next().is_none() {
        return Ok(row.into());
    }
    let rows = database
        .run("SELECT id, data FROM gaggle_segments WHERE room = $1 AND name = $2", &[&room, &name])?;
    let segments = BTreeMap::from_iter(rows.iter().map(|row| (row.text(0), row.text(1))));
    Ok(join_segments(row, |id| segments.get(id).copied()))
}

pub(crate) fn parts_of(
    database: &mut Database,
    room: &str,
) -> Result<BTreeMap<String, Arc<str>>, StoreError> {
    let mut parts = BTreeMap::new();
    for row in database.run("SELECT name, data FROM gaggle_parts WHERE room = $1", &[&room])? {
        parts.insert(row.text(0).into(), read(database, room, row.text(0), row.text(1))?);
    }
    Ok(parts)
}

/// Deletes the segments of a room's parts that are gone or have become small. Only the holder of its lease may call it.
pub(crate) fn drop_unused(database: &mut Database, room: &str) -> Result<(), StoreError> {
    let sql = "DELETE FROM gaggle_segments WHERE room = $1
        AND name NOT IN (SELECT name FROM gaggle_parts WHERE room = $1 AND data LIKE 'segments %')";
    database.run(sql, &[&room]).map(drop)
}

/// Likewise for a player.
pub(crate) fn drop_unused_of_player(database: &mut Database, id: &str) -> Result<(), StoreError> {
    let sql = "DELETE FROM gaggle_segments WHERE room = '' AND name = $1
        AND name NOT IN (SELECT id FROM gaggle_players WHERE id = $1 AND data LIKE 'segments %')";
    database.run(sql, &[&id]).map(drop)
}
