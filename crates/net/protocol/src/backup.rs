//! A backup of a whole game, as the rooms hand it to whatever carries it to the next host.

use std::sync::Arc;

use crate::wire::{Malformed, Reader, Write};

/// Named parts. A part that has not changed since the last backup has the same bytes.
pub type Backup = Vec<(String, Arc<[u8]>)>;

/// Joins the parts into one string of bytes, for a page whose rooms and whose links are in separate modules.
pub fn pack_backup(backup: &Backup) -> Vec<u8> {
    let mut out = Vec::new();
    for (name, bytes) in backup {
        out.text(name);
        out.sized(bytes);
    }
    out
}

pub fn unpack_backup(packed: &[u8]) -> Result<Backup, Malformed> {
    let mut reader = Reader(packed);
    let mut backup = Backup::new();
    while !reader.is_empty() {
        backup.push((reader.text()?.into(), reader.sized()?.into()));
    }
    Ok(backup)
}
