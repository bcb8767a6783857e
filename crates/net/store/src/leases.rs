//! The statements that read and hand out leases.

use gaggle_store_api::{Ban, Leases, Login, OpenRoom, PlayerLease, PlayerRecord, RoomLease, StoreError};

use crate::database::Database;
use crate::{bans, segments};

/// A transaction that holds the fleet's lock on leases.
pub(crate) struct SqlLeases<'a> {
    pub database: &'a mut Database,
    /// This process's id in the fleet.
    pub server: &'a str,
}

impl SqlLeases<'_> {
    /// The step is random, because a promoted standby may resume from a count below fences that are in use.
    fn next_fence(&mut self) -> Result<i64, StoreError> {
        let step = 1 + i64::from(getrandom::u32().expect("the system gives random numbers") >> 4);
        let rows = self.database.run("UPDATE gaggle_fences SET last = last + $1 RETURNING last", &[&step])?;
        Ok(rows[0].number(0))
    }

    fn first_text(&mut self, sql: &'static str, parameter: &str) -> Result<Option<String>, StoreError> {
        Ok(self.database.first(sql, &[&parameter])?.map(|row| row.text(0).into()))
    }
}

impl Leases for SqlLeases<'_> {
    fn open_rooms(&mut self) -> Result<Vec<OpenRoom>, StoreError> {
        let sql =
            "SELECT room, holder, fence, (SELECT count(*) FROM gaggle_players p WHERE p.lease = l.fence)
            FROM gaggle_leases l";
        let mut rooms = Vec::new();
        for row in self.database.run(sql, &[])? {
            let holder = row.text(1);
            rooms.push(OpenRoom {
                name: row.text(0).into(),
                other_server: (holder != self.server).then(|| holder.into()),
                fence: row.number(2),
                players: row.number(3) as usize,
            });
        }
        Ok(rooms)
    }

    fn player(&mut self, id: &str) -> Result<Option<PlayerRecord>, StoreError> {
        let sql = "SELECT room, code, login, lease, fence, is_sent, NOW_MS - seen_at FROM gaggle_players WHERE id = $1";
        Ok(self.database.first(sql, &[&id])?.map(|row| PlayerRecord {
            room: row.text(0).into(),
            code: row.text(1).into(),
            credentials: row.text(2).into(),
            room_fence: row.number(3),
            fence: row.number(4),
            is_sent: row.number(5) != 0,
            idle_ms: row.number(6),
        }))
    }

    fn is_banned(&mut self, login: &Login) -> Result<bool, StoreError> {
        let sql = "SELECT subject FROM gaggle_bans
            WHERE subject IN ($1, $2) AND (holder = $3 OR holder IN (SELECT id FROM gaggle_servers))";
        Ok(self.database.first(sql, &[&login.id, &login.address, &self.server])?.is_some())
    }

    fn lasting_ban(&mut self, login: &Login) -> Result<Option<Ban>, StoreError> {
        bans::find(self.database, login)
    }

    fn has_room(&mut self, room: &str) -> Result<bool, StoreError> {
        let sql = "SELECT room FROM gaggle_leases WHERE room = $1 UNION ALL SELECT room FROM gaggle_parts WHERE room = $1
            UNION ALL SELECT recipient FROM gaggle_messages WHERE is_set_aside IN (0, 1) AND is_to_player = 0 AND recipient = $1
            LIMIT 1";
        Ok(self.first_text(sql, room)?.is_some())
    }

    fn lease_room(&mut self, room: &str) -> Result<RoomLease, StoreError> {
        let fence = self.next_fence()?;
        let sql = "INSERT INTO gaggle_leases VALUES ($1, $2, $3, 0)
            ON CONFLICT (room) DO UPDATE SET holder = $2, fence = $3, serial = 0";
        self.database.run(sql, &[&room, &self.server, &fence])?;
        Ok(RoomLease { fence, parts: segments::parts_of(self.database, room)? })
    }

    fn lease_player(
        &mut self,
        login: &Login,
        room: &str,
        room_fence: i64,
    ) -> Result<PlayerLease, StoreError> {
        let fence = self.next_fence()?;
        let sql = "INSERT INTO gaggle_players AS p (id, name, room, code, login, lease, fence, seen_at)
            VALUES ($1, $2, $3, $4, $5, $6, $7, NOW_MS)
            ON CONFLICT (id) DO UPDATE SET
                name = $2, room = $3, code = $4, login = $5, lease = $6, fence = $7, seen_at = NOW_MS, is_wanted = 0,
                came_from = CASE
                    WHEN p.came_from = $3 THEN ''
                    WHEN p.came_from = '' AND p.room <> $3 THEN p.room
                    ELSE p.came_from END
            RETURNING data, came_from";
        let Login { id, name, code, credentials, .. } = login;
        let rows = self.database.run(sql, &[id, name, &room, code, credentials, &room_fence, &fence])?;
        let data = segments::read(self.database, segments::PLAYERS, id, rows[0].text(0))?;
        Ok(PlayerLease {
            fence,
            saved: (!data.is_empty()).then_some(data),
            came_from: rows[0].text(1).into(),
        })
    }

    fn set_credentials(&mut self, login: &Login) -> Result<(), StoreError> {
        let sql = "UPDATE gaggle_players SET login = $2 WHERE id = $1";
        self.database.run(sql, &[&login.id, &login.credentials]).map(drop)
    }

    fn request_eviction(&mut self, id: &str) -> Result<(), StoreError> {
        self.database.run("UPDATE gaggle_players SET is_wanted = 1 WHERE id = $1", &[&id]).map(drop)
    }

    fn address_of(&mut self, server: &str) -> Result<Option<String>, StoreError> {
        self.first_text("SELECT address FROM gaggle_servers WHERE id = $1", server)
    }

    fn peer_with_space(&mut self) -> Result<Option<String>, StoreError> {
        let sql = "SELECT s.address FROM gaggle_servers s LEFT JOIN gaggle_leases l ON l.holder = s.id AND l.room <> '/hub'
            WHERE s.id <> $1 AND s.address <> '' AND s.expires > NOW_MS
            GROUP BY s.id, s.address, s.most_rooms HAVING count(l.room) < s.most_rooms ORDER BY count(l.room)";
        self.first_text(sql, self.server)
    }

    fn peer_with_empty_room(&mut self) -> Result<Option<String>, StoreError> {
        let sql = "SELECT s.address FROM gaggle_servers s
            WHERE s.id <> $1 AND s.address <> '' AND s.expires > NOW_MS AND s.most_rooms > (
                SELECT count(*) FROM gaggle_leases l
                WHERE l.holder = s.id AND EXISTS (SELECT 1 FROM gaggle_players p WHERE p.lease = l.fence))";
        self.first_text(sql, self.server)
    }
}
