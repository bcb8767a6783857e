//! The servers that share a PostgreSQL. Only the database's clock counts.

use crate::database::{Database, Purpose};
use crate::{Store, StoreError};

/// What a server says of itself.
#[derive(Clone, Debug)]
pub struct Member {
    /// Where players reach it. Empty if they cannot.
    pub address: String,
    /// 0 while it drains.
    pub most_rooms: usize,
}

#[derive(Debug, Default)]
pub struct Pulse {
    /// The addresses of the others that take players.
    pub peers: Vec<String>,
    /// Rooms of this server's, each with a player who has logged in elsewhere.
    pub wanted: Vec<(String, String)>,
}

impl Store {
    /// Renews all of this server's leases. It is due several times within one.
    pub fn beat(&self, member: &Member) -> Result<Pulse, StoreError> {
        self.with_spare(|database| {
            self.renew(database, member)?;
            let peers = "SELECT address FROM gaggle_servers WHERE id <> $1 AND address <> '' AND most_rooms > 0 AND expires > NOW_MS ORDER BY id LIMIT 16";
            let wanted = "SELECT l.room, p.id FROM gaggle_leases l JOIN gaggle_players p ON p.lease = l.fence WHERE l.holder = $1 AND p.is_wanted = 1";
            Ok(Pulse {
                peers: database.run(peers, &[&self.id])?.iter().map(|row| row.text(0).into()).collect(),
                wanted: database.run(wanted, &[&self.id])?.iter().map(|row| (row.text(0).into(), row.text(1).into())).collect(),
            })
        })
    }

    /// Gives up all that this server has.
    pub fn retire(&self) -> Result<(), StoreError> {
        self.transact(Purpose::Write, |database| {
            database.run("DELETE FROM gaggle_leases WHERE holder = $1", &[&self.id])?;
            database.run("DELETE FROM gaggle_servers WHERE id = $1", &[&self.id]).map(drop)
        })
    }

    fn renew(&self, database: &mut Database, member: &Member) -> Result<(), StoreError> {
        let sql = "INSERT INTO gaggle_servers VALUES ($1, $2, $3, NOW_MS + $4) ON CONFLICT (id) DO UPDATE SET most_rooms = $3, expires = NOW_MS + $4";
        database
            .run(
                sql,
                &[&self.id, &member.address, &(member.most_rooms as i64), &(self.lease.as_millis() as i64)],
            )
            .map(drop)
    }

    /// Frees the rooms of the others whose leases have run out. It waits for any checkpoint that they are in the middle of.
    pub(crate) fn bury_the_dead(&self, database: &mut Database) -> Result<(), StoreError> {
        // No one could renew while the database was down, so after its start all get the time to.
        let expired = "DELETE FROM gaggle_servers WHERE id <> $1 AND expires < NOW_MS
            AND NOW_MS > (extract(epoch FROM pg_postmaster_start_time()) * 1000)::bigint + $2";
        if database.is_shared() {
            database.run(expired, &[&self.id, &(self.lease.as_millis() as i64)])?;
            database.run("DELETE FROM gaggle_leases WHERE holder <> $1 AND holder NOT IN (SELECT id FROM gaggle_servers)", &[&self.id])?;
        }
        Ok(())
    }
}
