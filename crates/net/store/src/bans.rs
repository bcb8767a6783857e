//! The statements for bans that outlast the server.

use gaggle_store_api::{Ban, Login, StoreError};

use crate::database::{Database, Row};

pub(crate) fn add(
    database: &mut Database,
    Ban { player, address, reason, until_ms }: &Ban,
) -> Result<(), StoreError> {
    // Changing the ban of a player who is offline keeps the address that it had.
    let sql = "INSERT INTO gaggle_lasting_bans AS b VALUES ($1, $2, $3, $4) ON CONFLICT (player)
        DO UPDATE SET address = CASE WHEN $2 = '' THEN b.address ELSE $2 END, reason = $3, expires = $4";
    database.run(sql, &[player, address, reason, until_ms]).map(drop)
}

pub(crate) fn lift(database: &mut Database, player: &str) -> Result<(), StoreError> {
    database.run("DELETE FROM gaggle_lasting_bans WHERE player = $1", &[&player]).map(drop)
}

pub(crate) fn find(database: &mut Database, login: &Login) -> Result<Option<Ban>, StoreError> {
    let sql = "SELECT player, address, reason, expires FROM gaggle_lasting_bans
        WHERE player = $1 OR (address = $2 AND address <> '') ORDER BY expires DESC LIMIT 1";
    Ok(database.first(sql, &[&login.id, &login.address])?.as_ref().map(ban_in))
}

pub(crate) fn read_all(database: &mut Database) -> Result<Vec<Ban>, StoreError> {
    let sql = "SELECT player, address, reason, expires FROM gaggle_lasting_bans ORDER BY player";
    Ok(database.run(sql, &[])?.iter().map(ban_in).collect())
}

fn ban_in(row: &Row) -> Ban {
    Ban {
        player: row.text(0).into(),
        address: row.text(1).into(),
        reason: row.text(2).into(),
        until_ms: row.number(3),
    }
}
