//! The statements that keep track of the servers that share a PostgreSQL database. Only the database's clock counts.

use std::time::Duration;

use gaggle_store_api::{Eviction, FleetMember, Heartbeat, StoreError};

use crate::database::Database;

/// Renews all of a server's leases for the length of `lease`.
pub(crate) fn heartbeat(
    database: &mut Database,
    server: &str,
    lease: Duration,
    member: &FleetMember,
) -> Result<Heartbeat, StoreError> {
    let sql = "INSERT INTO gaggle_servers VALUES ($1, $2, $3, NOW_MS + $4)
        ON CONFLICT (id) DO UPDATE SET most_rooms = $3, expires = NOW_MS + $4";
    database
        .run(sql, &[&server, &member.address, &(member.max_rooms as i64), &(lease.as_millis() as i64)])?;

    let mut heartbeat = Heartbeat::default();
    let sql = "SELECT address FROM gaggle_servers
        WHERE id <> $1 AND address <> '' AND most_rooms > 0 AND expires > NOW_MS ORDER BY id LIMIT 16";
    for row in database.run(sql, &[&server])? {
        heartbeat.peers.push(row.text(0).into());
    }
    let sql = "SELECT p.id, l.room, l.fence FROM gaggle_leases l JOIN gaggle_players p ON p.lease = l.fence
        WHERE l.holder = $1 AND p.is_wanted = 1";
    for row in database.run(sql, &[&server])? {
        let eviction =
            Eviction { id: row.text(0).into(), room: row.text(1).into(), room_fence: row.number(2) };
        heartbeat.evictions.push(eviction);
    }
    Ok(heartbeat)
}

/// A server's notices wait in an unlogged table, since none is needed after the database has crashed.
pub(crate) fn exchange_notices(
    database: &mut Database,
    server: &str,
    outgoing: Option<&str>,
) -> Result<Vec<String>, StoreError> {
    if let Some(text) = outgoing {
        let sql = "INSERT INTO gaggle_notices (server, data) SELECT id, $2 FROM gaggle_servers WHERE id <> $1 AND expires > NOW_MS";
        database.run(sql, &[&server, &text])?;
    }
    let mut rows =
        database.run("DELETE FROM gaggle_notices WHERE server = $1 RETURNING number, data", &[&server])?;
    rows.sort_by_key(|row| row.number(0));
    Ok(rows.iter().map(|row| row.text(1).into()).collect())
}

/// Frees the rooms of other servers whose leases have run out. It waits for any checkpoint that they are writing.
pub(crate) fn free_expired_leases(
    database: &mut Database,
    server: &str,
    lease: Duration,
) -> Result<(), StoreError> {
    if !database.is_shared() {
        return Ok(());
    }
    // No server could renew while the database was down, so after it starts they all get time to do so.
    let sql = "DELETE FROM gaggle_servers WHERE id <> $1 AND expires < NOW_MS
        AND NOW_MS > (extract(epoch FROM pg_postmaster_start_time()) * 1000)::bigint + $2 RETURNING id";
    if !database.run(sql, &[&server, &(lease.as_millis() as i64)])?.is_empty() {
        database
            .run("DELETE FROM gaggle_notices WHERE server NOT IN (SELECT id FROM gaggle_servers)", &[])?;
    }
    let sql =
        "DELETE FROM gaggle_leases WHERE holder <> $1 AND holder NOT IN (SELECT id FROM gaggle_servers)";
    database.run(sql, &[&server]).map(drop)
}

/// Gives every server a lease's time to renew, if this is the first connection since a standby was promoted or the database crashed.
/// The postmaster's start time shows neither event, but both empty an unlogged table.
pub(crate) fn extend_leases_after_recovery(
    database: &mut Database,
    lease: Duration,
) -> Result<(), StoreError> {
    database.batch("CREATE UNLOGGED TABLE IF NOT EXISTS gaggle_recovery (is_seen BIGINT PRIMARY KEY)")?;
    let sql = "WITH noticed AS (INSERT INTO gaggle_recovery VALUES (1) ON CONFLICT DO NOTHING RETURNING is_seen)
        UPDATE gaggle_servers SET expires = greatest(expires, NOW_MS + $1) WHERE EXISTS (SELECT 1 FROM noticed)";
    database.run(sql, &[&(lease.as_millis() as i64)]).map(drop)
}
