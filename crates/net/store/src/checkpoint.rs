//! The statements that write a room and its players.

use gaggle_store_api::{Departure, Exit, Journal, StoreAction, StoreError};

use crate::database::Database;
use crate::messages::InboxSizes;
use crate::{bans, messages, segments};

/// Writes what the store is missing of the journal, and returns the serial of the last checkpoint that it had.
///
/// Checkpoints that a standby has lost are written again only if the store still has the lease of every player in them.
/// Otherwise a player may have brought something from a room whose own checkpoints are lost for good, and the write is
/// refused as fenced.
pub(crate) fn write(
    database: &mut Database,
    server: &str,
    journal: &Journal,
    inbox_sizes: &mut InboxSizes,
) -> Result<i64, StoreError> {
    let room = &journal.room;
    let stored = advance_serial(database, server, journal)?;
    let batch = journal.since(stored).ok_or(StoreError::Fenced)?;
    for (name, text) in &batch.parts {
        if let Some(text) = text {
            put_part(database, room, name, &text.row())?;
            segments::write(database, room, name, text)?;
        } else {
            database.run("DELETE FROM gaggle_parts WHERE room = $1 AND name = $2", &[room, name])?;
        }
    }
    for (id, fence, text) in &batch.players {
        let sql = "UPDATE gaggle_players SET data = $3, came_from = '', is_sent = 0, seen_at = NOW_MS
            WHERE id = $1 AND fence = $2 RETURNING id";
        database.first(sql, &[&&**id, fence, &&*text.row()])?.ok_or(StoreError::Fenced)?;
        segments::write(database, segments::PLAYERS, id, text)?;
    }
    for departure in &batch.departures {
        release(database, server, room, departure)?;
    }
    for action in &batch.actions {
        match action {
            StoreAction::Post(inbox, text) => messages::post(database, inbox_sizes, room, inbox, text)?,
            StoreAction::Receipt(receipt) => messages::settle(database, receipt)?,
            StoreAction::Ban(ban) => bans::add(database, ban)?,
            StoreAction::Unban(player) => bans::lift(database, player)?,
            StoreAction::ResetRoom(parts) => {
                database.run("DELETE FROM gaggle_parts WHERE room = $1", &[room])?;
                for (name, data) in parts {
                    put_part(database, room, name, data)?;
                }
            }
        }
    }
    Ok(stored)
}

/// Returns the serial that the lease had. This also locks the lease, so that no one takes the room until the transaction ends.
fn advance_serial(database: &mut Database, server: &str, journal: &Journal) -> Result<i64, StoreError> {
    let Journal { room, fence, serial, confirmed, .. } = journal;
    let usual = "UPDATE gaggle_leases SET serial = $4 WHERE room = $1 AND fence = $2 AND holder = $3 AND serial = $5 RETURNING fence";
    if database.first(usual, &[room, fence, &server, serial, confirmed])?.is_some() {
        return Ok(*confirmed);
    }
    let sql = "UPDATE gaggle_leases SET fence = fence WHERE room = $1 AND fence = $2 AND holder = $3 RETURNING serial";
    let stored = database.first(sql, &[room, fence, &server])?.ok_or(StoreError::Fenced)?.number(0);
    database.run("UPDATE gaggle_leases SET serial = $2 WHERE room = $1", &[room, serial])?;
    Ok(stored)
}

fn release(
    database: &mut Database,
    server: &str,
    room: &str,
    departure: &Departure,
) -> Result<(), StoreError> {
    let (id, fence) = (&*departure.id, &departure.fence);
    segments::drop_unused_of_player(database, id)?;
    // A player who has nothing saved leaves no trace.
    let unsaved = "DELETE FROM gaggle_players WHERE id = $1 AND fence = $2 AND data = ''";
    let moved = "UPDATE gaggle_players SET lease = 0, fence = 0, seen_at = NOW_MS, is_sent = $3, room = $4, came_from = $5
            WHERE id = $1 AND fence = $2";
    match &departure.exit {
        Exit::Left => {
            database.run(unsaved, &[&id, fence])?;
            let sql = "UPDATE gaggle_players SET lease = 0, fence = 0, seen_at = NOW_MS WHERE id = $1 AND fence = $2";
            database.run(sql, &[&id, fence])?;
        }
        Exit::SentTo(destination) => {
            database.run(moved, &[&id, fence, &1_i64, &&**destination, &room])?;
        }
        Exit::Kicked(banned) => {
            database.run(unsaved, &[&id, fence])?;
            // With no room to return to, they start where a new player does.
            database.run(moved, &[&id, fence, &0_i64, &"", &room])?;
            for subject in banned {
                let sql = "INSERT INTO gaggle_bans VALUES ($1, $2) ON CONFLICT DO NOTHING";
                database.run(sql, &[subject, &server])?;
            }
        }
    }
    Ok(())
}

pub(crate) fn put_part(
    database: &mut Database,
    room: &str,
    name: &str,
    data: &str,
) -> Result<(), StoreError> {
    let sql = "INSERT INTO gaggle_parts VALUES ($1, $2, $3) ON CONFLICT (room, name) DO UPDATE SET data = $3";
    database.run(sql, &[&room, &name, &data]).map(drop)
}
