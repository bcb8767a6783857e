//! Writes a room and its players, all or nothing.

use std::sync::Arc;

use crate::database::{Database, Purpose};
use crate::{Store, StoreError};

#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub room: String,
    pub fence: i64,
    /// Counts from 1 under one fence, so that a batch is written once, however often it is tried.
    pub serial: i64,
    /// `None` is a part that is gone.
    pub parts: Vec<(String, Option<Arc<str>>)>,
    /// Id, fence and data.
    pub players: Vec<(Arc<str>, i64, Arc<str>)>,
    pub departures: Vec<Departure>,
}

/// A player whom the room lets go.
#[derive(Clone, Debug)]
pub struct Departure {
    pub id: Arc<str>,
    pub fence: i64,
    pub destination: Option<Arc<str>>,
}

impl Store {
    /// It is durable once this returns.
    pub fn write(&self, batch: &Batch) -> Result<(), StoreError> {
        self.transact(Purpose::Write, |database| {
            // This also locks the lease, so that no one takes the room until the transaction ends.
            let sql = "UPDATE gaggle_leases SET fence = fence WHERE room = $1 AND fence = $2 RETURNING serial";
            if database.first(sql, &[&batch.room, &batch.fence])?.ok_or(StoreError::Fenced)?.number(0) >= batch.serial {
                return Ok(());
            }
            database.run("UPDATE gaggle_leases SET serial = $2 WHERE room = $1", &[&batch.room, &batch.serial])?;
            for (name, data) in &batch.parts {
                match data {
                    Some(data) => put_part(database, &batch.room, name, data)?,
                    None => drop(database.run("DELETE FROM gaggle_parts WHERE room = $1 AND name = $2", &[&batch.room, name])?),
                }
            }
            for (id, fence, data) in &batch.players {
                let sql = "UPDATE gaggle_players SET data = $3, came_from = '', is_sent = 0, seen_at = NOW_MS WHERE id = $1 AND fence = $2 RETURNING id";
                database.first(sql, &[&&**id, fence, &&**data])?.ok_or(StoreError::Fenced)?;
            }
            batch.departures.iter().try_for_each(|departure| release(database, &batch.room, departure))
        })
    }

    /// Gives up a room, and any players that it still has.
    pub fn close_room(&self, room: &str, fence: i64) -> Result<(), StoreError> {
        self.with(|database| {
            database
                .run("DELETE FROM gaggle_leases WHERE room = $1 AND fence = $2", &[&room, &fence])
                .map(drop)
        })
    }
}

pub(crate) fn put_part(
    database: &mut Database,
    room: &str,
    name: &str,
    data: &str,
) -> Result<(), StoreError> {
    database
        .run(
            "INSERT INTO gaggle_parts VALUES ($1, $2, $3) ON CONFLICT (room, name) DO UPDATE SET data = $3",
            &[&room, &name, &data],
        )
        .map(drop)
}

fn release(
    database: &mut Database,
    room: &str,
    Departure { id, fence, destination }: &Departure,
) -> Result<(), StoreError> {
    let id = &**id;
    if let Some(destination) = destination.as_deref() {
        let sql = "UPDATE gaggle_players SET lease = 0, fence = 0, seen_at = NOW_MS, is_sent = 1, room = $3, came_from = $4 WHERE id = $1 AND fence = $2";
        return database.run(sql, &[&id, fence, &destination, &room]).map(drop);
    }
    // One who has nothing saved leaves no trace.
    database.run("DELETE FROM gaggle_players WHERE id = $1 AND fence = $2 AND data = ''", &[&id, fence])?;
    database
        .run(
            "UPDATE gaggle_players SET lease = 0, fence = 0, seen_at = NOW_MS WHERE id = $1 AND fence = $2",
            &[&id, fence],
        )
        .map(drop)
}
