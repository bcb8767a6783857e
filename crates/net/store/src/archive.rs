//! Operations on all the saves at once: verify, migrate, export and import.

use std::collections::BTreeMap;

use gaggle_store_api::{Ban, StoredMessage};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::backups::{back_up, shape_setting};
use crate::checkpoint::put_part;
use crate::database::{Database, TransactionKind};
use crate::rows::select_all_rows;
use crate::store::FORMAT;
use crate::{Store, StoreError, bans, messages, rows, segments};

/// All the saves, as an exported file holds them. A damaged save is in it as a string, so that it can be fixed by hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dump {
    pub format: u32,
    /// The name that the saves are stored under. Only a file that a browser wrote has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub game: Option<String>,
    /// See [`Store::shape`].
    #[serde(default)]
    pub shape: Option<String>,
    /// Each room's parts, by the room's name.
    pub rooms: BTreeMap<String, BTreeMap<String, Json>>,
    /// Each player, by their id.
    pub players: BTreeMap<String, SavedPlayer>,
    /// The messages that wait in inboxes or are set aside, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<StoredMessage>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bans: Vec<Ban>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SavedPlayer {
    pub name: String,
    pub room: String,
    pub code: String,
    pub came_from: String,
    pub data: Json,
}

impl Default for Dump {
    fn default() -> Self {
        Self {
            format: FORMAT,
            game: None,
            shape: None,
            rooms: BTreeMap::new(),
            players: BTreeMap::new(),
            messages: Vec::new(),
            bans: Vec::new(),
        }
    }
}

impl Dump {
    /// Checks every save with `verify`, whose error is a sentence that says what does not fit the game.
    pub fn verify(&self, verify: &dyn Fn(&str) -> Result<(), String>) -> Result<(), StoreError> {
        for (room, parts) in &self.rooms {
            for data in parts.values() {
                verify(&text_of(data)).map_err(|why| load_error("room", room, &why))?;
            }
        }
        for (id, player) in &self.players {
            verify(&text_of(&player.data)).map_err(|why| load_error("player", id, &why))?;
        }
        Ok(())
    }
}

impl Store {
    /// The description of the saved fields, from the game that last opened the store.
    pub fn shape(&self) -> Result<Option<String>, StoreError> {
        self.with(|database| database.setting("shape"))
    }

    pub fn set_shape(&self, shape: &str) -> Result<(), StoreError> {
        self.with(|database| database.set("shape", shape))
    }

    /// Like [`Dump::verify`], but it reads a few rows at a time.
    pub fn verify(&self, verify: &dyn Fn(&str) -> Result<(), String>) -> Result<(), StoreError> {
        let parts = "SELECT room, name, data FROM gaggle_parts WHERE (room, name) > ($1, $2) ORDER BY room, name LIMIT 64";
        let players = "SELECT id, name, data FROM gaggle_players WHERE id > $1 AND length($2) >= 0 AND data <> '' ORDER BY id LIMIT 1024";
        for (kind, sql) in [("room", parts), ("player", players)] {
            let mut after = [String::new(), String::new()];
            loop {
                // A manifest and its segments must be read at one moment.
                let page = self.transact(TransactionKind::Read, |database| {
                    let mut page = Vec::new();
                    for row in database.run(sql, &[&after[0], &after[1]])? {
                        let [first, name] = [row.text(0), row.text(1)];
                        let (room, key) =
                            if kind == "room" { (first, name) } else { (segments::PLAYERS, first) };
                        page.push((
                            [first, name].map(str::to_owned),
                            segments::read(database, room, key, row.text(2))?,
                        ));
                    }
                    Ok(page)
                })?;
                if page.is_empty() {
                    break;
                }
                for (key, text) in page {
                    verify(&text).map_err(|why| load_error(kind, &key[0], &why))?;
                    after = key;
                }
            }
        }
        Ok(())
    }

    /// Backs the saves up if asked to, renames their rooms, and gives them the new shape. Returns the backup's number, unless there was nothing
    /// to back up or another process has done all this. It fails while other servers are running, which would not understand them.
    pub fn migrate(
        &self,
        old: Option<&str>,
        new: &str,
        makes_backup: bool,
        rename_room: &dyn Fn(&str) -> String,
    ) -> Result<Option<i64>, StoreError> {
        self.transact(TransactionKind::Exclusive, |database| {
            if database.setting("shape")?.as_deref() != old {
                return Ok(None);
            }
            self.require_no_other_server(database)?;
            database.run("DELETE FROM gaggle_leases WHERE holder <> $1", &[&self.id])?;
            let backup = if makes_backup { back_up(database)? } else { None };
            let rooms = database.run("SELECT room FROM gaggle_parts UNION SELECT room FROM gaggle_players UNION SELECT came_from FROM gaggle_players UNION SELECT recipient FROM gaggle_messages WHERE is_to_player = 0", &[])?;
            for row in &rooms {
                let from = row.text(0);
                let to = rename_room(from);
                if from == to {
                    continue;
                }
                if database.first("SELECT name FROM gaggle_parts WHERE room = $1 LIMIT 1", &[&to])?.is_some() {
                    return Err(StoreError::Refused(format!("the room {from:?} is to become {to:?}, which is saved too; reset one of them")));
                }
                database.run("UPDATE gaggle_parts SET room = $2 WHERE room = $1", &[&from, &to])?;
                database.run("DELETE FROM gaggle_segments WHERE room = $1", &[&to])?;
                database.run("UPDATE gaggle_segments SET room = $2 WHERE room = $1", &[&from, &to])?;
                database.run("UPDATE gaggle_messages SET recipient = $2 WHERE is_to_player = 0 AND recipient = $1", &[&from, &to])?;
                database.run("UPDATE gaggle_players SET room = $2 WHERE room = $1", &[&from, &to])?;
                database.run("UPDATE gaggle_players SET came_from = $2 WHERE came_from = $1", &[&from, &to])?;
            }
            database.set("shape", new)?;
            Ok(backup)
        })
    }

    /// Marks saves of an earlier format as the current format. Call it before writing anything that an earlier Gaggle would misread.
    pub fn upgrade(&self) -> Result<(), StoreError> {
        self.transact(TransactionKind::Exclusive, |database| {
            if database.setting("format")? == Some(FORMAT.to_string()) {
                return Ok(());
            }
            self.require_no_other_server(database)?;
            database.set("format", &FORMAT.to_string())
        })
    }

    fn require_no_other_server(&self, database: &mut Database) -> Result<(), StoreError> {
        const WHY: &str =
            "this version changes what is saved, so the fleet's other servers have to be stopped first";
        match database
            .first("SELECT id FROM gaggle_servers WHERE id <> $1 AND expires > NOW_MS", &[&self.id])?
        {
            Some(_) => Err(StoreError::Refused(WHY.into())),
            None => Ok(()),
        }
    }

    /// Whether it has no room, player, message or ban.
    pub fn is_empty(&self) -> Result<bool, StoreError> {
        let sql = "SELECT name FROM gaggle_parts UNION ALL SELECT name FROM gaggle_players WHERE data <> ''
            UNION ALL SELECT recipient FROM gaggle_messages UNION ALL SELECT player FROM gaggle_lasting_bans LIMIT 1";
        Ok(self.with(|database| database.first(sql, &[]))?.is_none())
    }

    /// Reads a consistent snapshot of the saves, or one of their backups.
    pub fn export(&self, backup: Option<i64>) -> Result<Dump, StoreError> {
        let rows = self.with(|database| match backup {
            Some(number) => database.run(
                "SELECT id, name, room, code, came_from, data FROM gaggle_backups WHERE number = $1",
                &[&number],
            ),
            None => database.run(select_all_rows!(), &[]),
        })?;
        if let Some(number) = backup.filter(|_| rows.is_empty()) {
            return Err(StoreError::Refused(format!("there is no backup {number}")));
        }
        let shape = backup.map_or_else(|| "shape".into(), shape_setting);
        let mut dump = Dump { shape: self.with(|database| database.setting(&shape))?, ..Dump::default() };
        rows::fill(&mut dump, &rows);
        Ok(dump)
    }

    /// Backs up all the saves and replaces them. Returns the backup's number. It fails while a server is running.
    pub fn import(&self, dump: &Dump) -> Result<Option<i64>, StoreError> {
        if !(1..=FORMAT).contains(&dump.format) {
            return Err(StoreError::Refused(format!(
                "the file is in format {}, which needs a newer Gaggle",
                dump.format
            )));
        }
        self.transact(TransactionKind::Exclusive, |database| {
            if database.first("SELECT id FROM gaggle_servers WHERE expires > NOW_MS", &[])?.is_some() {
                return Err(StoreError::InUse);
            }
            // This fences off any server that is only frozen.
            database.batch("DELETE FROM gaggle_leases")?;
            let backup = back_up(database)?;
            for table in ["parts", "players", "segments", "messages", "lasting_bans"] {
                database.batch(&format!("DELETE FROM gaggle_{table}"))?;
            }
            database.set("format", &FORMAT.to_string())?;
            if let Some(shape) = &dump.shape {
                database.set("shape", shape)?;
            }
            for (room, parts) in &dump.rooms {
                for (name, data) in parts {
                    put_part(database, room, name, &text_of(data))?;
                }
            }
            for (id, SavedPlayer { name, room, code, came_from, data }) in &dump.players {
                let sql = "INSERT INTO gaggle_players (id, name, room, code, came_from, data) VALUES ($1, $2, $3, $4, $5, $6)";
                database.run(sql, &[id, name, room, code, came_from, &text_of(data)])?;
            }
            for message in &dump.messages {
                messages::import(database, message)?;
            }
            for ban in &dump.bans {
                bans::add(database, ban)?;
            }
            Ok(backup)
        })
    }
}

fn load_error(kind: &str, name: &str, why: &str) -> StoreError {
    StoreError::Refused(format!("the {kind} {name:?} cannot be loaded: {why}"))
}

fn text_of(data: &Json) -> String {
    data.as_str().map_or_else(|| data.to_string(), str::to_owned)
}
