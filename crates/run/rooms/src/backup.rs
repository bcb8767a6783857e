//! The layout of a whole game's backup, and the game that is read from one.
//!
//! ```text
//! "game"              the number of parts, how many rooms have opened, each open room's name and fence, the bans,
//!                     and the players whom a lock lets in
//! "room\nROOM\nPART"  a part of an open room
//! "save\nROOM\nPART"  a part of a closed room's save
//! "player\nID"        a player's record and save in the store
//! "message\nNUMBER"   a message in an inbox
//! "ban\nID"           a lasting ban
//! ```
//!
//! The store is read at another moment than the rooms. Where they disagree about a player, the fences decide.

use std::sync::Arc;

use gaggle_protocol::Backup;
use gaggle_protocol::{Malformed, Reader, Write};
use gaggle_runtime::Game;
use gaggle_store_api::{PlayerRecord, StoreContents, StoredPart, StoredPlayer};
use gaggle_world::builtin::MAX_ROOM_CHARS;

use crate::memory_store::{MemoryStore, to_json};
use crate::room::backup::{MAX_LIST, PLAYERS_PART, RoomPlayers, read_fence, read_texts, write_texts};

/// Each open room costs its host a VM, and perhaps a thread.
const MAX_ROOMS: u64 = 256;
const MAX_PARTS: usize = 1 << 20;
/// The most players in all the open rooms together. The store finds a leased player by a linear search.
const MAX_LEASES: usize = 8192;
const TOO_LARGE: Malformed = Malformed("it is too large");
const DAMAGED: Malformed = Malformed("a message or a ban is damaged");
const MISSING: Malformed = Malformed("a part is missing");

/// An open room in a backup.
pub(crate) struct OpenRoomParts {
    pub name: String,
    pub fence: i64,
    pub parts: Arc<Backup>,
}

/// Joins the parts of the rooms and of the store into one backup.
pub(crate) fn assemble(
    rooms: &[OpenRoomParts],
    store: &Backup,
    rooms_opened: u64,
    bans: &[String],
    known_players: &[String],
) -> Backup {
    let mut backup = store.clone();
    for room in rooms {
        for (name, bytes) in room.parts.iter() {
            backup.push((format!("room\n{}\n{name}", room.name), bytes.clone()));
        }
    }
    let mut out = Vec::new();
    out.uint(backup.len() as u64 + 1);
    out.uint(rooms_opened);
    out.uint(rooms.len() as u64);
    for room in rooms {
        out.text(&room.name);
        out.uint(room.fence as u64);
    }
    write_texts(&mut out, bans);
    write_texts(&mut out, known_players);
    backup.push(("game".into(), out.into()));
    backup
}

/// The parts for a store's contents. An open room's save is left out, since its first checkpoint writes all of it again.
pub(crate) fn store_parts(contents: StoreContents, open_rooms: &[String]) -> Backup {
    let mut backup = Backup::new();
    for StoredPart { room, name, data } in contents.parts {
        if !open_rooms.contains(&room) {
            backup.push((format!("save\n{room}\n{name}"), data.into()));
        }
    }
    for StoredPlayer { id, name, record, came_from, saved } in contents.players {
        let mut out = Vec::new();
        for text in [&name, &came_from, &record.room, &record.code, &record.credentials] {
            out.text(text);
        }
        out.uint(record.room_fence as u64);
        out.uint(record.fence as u64);
        out.push(record.is_sent.into());
        out.optional_text(saved.as_deref());
        backup.push((format!("player\n{id}"), out.into()));
    }
    for message in contents.messages {
        backup.push((format!("message\n{}", message.number), to_json(&message).into()));
    }
    for ban in contents.bans {
        backup.push((format!("ban\n{}", ban.player), to_json(&ban).into()));
    }
    backup
}

fn read_player(id: &str, mut reader: Reader) -> Result<StoredPlayer, Malformed> {
    let player = StoredPlayer {
        id: id.into(),
        name: reader.text()?.into(),
        came_from: reader.text()?.into(),
        record: PlayerRecord {
            room: reader.text()?.into(),
            code: reader.text()?.into(),
            credentials: reader.text()?.into(),
            room_fence: read_fence(&mut reader)?,
            fence: read_fence(&mut reader)?,
            is_sent: reader.flag()?,
            idle_ms: 0,
        },
        saved: reader.optional_text()?.map(Into::into),
    };
    reader.finish().map(|()| player)
}

/// A room that was open, as [`crate::RoomRunner::open`] restores it.
pub(crate) struct RestoredRoom {
    pub name: String,
    pub fence: i64,
    pub parts: Arc<Backup>,
    pub players: RoomPlayers,
}

/// A game that has been read from a backup. Make a [`crate::RoomManager`] on its store, and pass it to
/// [`crate::RoomManager::lease_restored_rooms`].
pub struct RestoredGame {
    pub store: Arc<MemoryStore>,
    pub(crate) rooms: Vec<RestoredRoom>,
    pub(crate) rooms_opened: u64,
    /// Ids and addresses.
    pub(crate) bans: Vec<String>,
    pub(crate) known_players: Vec<String>,
}

impl RestoredGame {
    /// Checks the backup's structure and fills the store. Each open room's world is checked when the room opens, and each
    /// save when it is next loaded.
    pub fn read(backup: &Backup, game: &Game) -> Result<Self, String> {
        let max_bytes = game.project.settings.limits.memory_bytes;
        Self::read_within(backup, max_bytes).map_err(|why| format!("the backup cannot be read: {why}"))
    }

    fn read_within(backup: &Backup, max_bytes: usize) -> Result<Self, Malformed> {
        let bytes: u64 = backup.iter().map(|(name, bytes)| name.len() as u64 + bytes.len() as u64).sum();
        if bytes > max_bytes as u64 || backup.len() > MAX_PARTS {
            return Err(TOO_LARGE);
        }
        let mut head = Reader(&backup.iter().find(|(name, _)| name == "game").ok_or(MISSING)?.1);
        if head.uint()? != backup.len() as u64 {
            return Err(MISSING);
        }
        let rooms_opened = head.counter()?;
        let mut rooms = read_room_list(&mut head)?;
        let bans = read_texts(&mut head, MAX_LIST)?;
        let known_players = read_texts(&mut head, MAX_LIST)?;
        head.finish()?;

        let mut contents = StoreContents::default();
        for (name, bytes) in backup.iter().filter(|(name, _)| name != "game") {
            let (kind, rest) = name.split_once('\n').unwrap_or_default();
            match (kind, rest.split_once('\n')) {
                ("room", Some((room, part))) => {
                    let room = rooms.iter_mut().find(|other| other.name == room).ok_or(MISSING)?;
                    Arc::make_mut(&mut room.parts).push((part.into(), bytes.clone()));
                }
                ("save", Some((room, part))) => {
                    let data = str::from_utf8(bytes).map_err(|_| Malformed("a save is not UTF-8"))?;
                    contents.parts.push(StoredPart {
                        room: room.into(),
                        name: part.into(),
                        data: data.into(),
                    });
                }
                ("player", None) => contents.players.push(read_player(rest, Reader(bytes))?),
                ("message", None) => {
                    contents.messages.push(serde_json::from_slice(bytes).map_err(|_| DAMAGED)?)
                }
                ("ban", None) => contents.bans.push(serde_json::from_slice(bytes).map_err(|_| DAMAGED)?),
                _ => return Err(Malformed("a part is of no known kind")),
            }
        }
        let mut leases = 0;
        for room in &mut rooms {
            let (_, bytes) = room.parts.iter().find(|(name, _)| name == PLAYERS_PART).ok_or(MISSING)?;
            room.players = RoomPlayers::read(Reader(bytes))?;
            leases += room.players.leased.len() + room.players.unwritten.len() + room.players.kicks.len();
            if leases > MAX_LEASES {
                return Err(TOO_LARGE);
            }
        }
        let store = Arc::new(MemoryStore::restored(contents, &mut rooms, &bans));
        Ok(Self { store, rooms, rooms_opened, bans, known_players })
    }
}

fn read_room_list(reader: &mut Reader) -> Result<Vec<RestoredRoom>, Malformed> {
    let mut rooms = Vec::<RestoredRoom>::new();
    for _ in 0..reader.below(MAX_ROOMS + 1)? {
        let (name, fence) = (reader.text()?, read_fence(reader)?);
        let is_plain =
            (1..=MAX_ROOM_CHARS).contains(&name.chars().count()) && !name.contains(char::is_control);
        if !is_plain || fence == 0 || rooms.iter().any(|room| room.name == name || room.fence == fence) {
            return Err(Malformed("a room's name or fence is impossible"));
        }
        rooms.push(RestoredRoom {
            name: name.into(),
            fence,
            parts: Arc::default(),
            players: RoomPlayers::default(),
        });
    }
    Ok(rooms)
}
