//! A room's share of a backup: its server's parts, and what the room itself knows of its players.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use gaggle_protocol::Backup;
use gaggle_protocol::{Malformed, Reader, Write};
use gaggle_server::{Kick, Server};
use gaggle_store_api::{Departure, Exit, StoreAction};

use super::{Room, SHUT_DOWN};
use crate::connection::RoomConnection;

/// The name of the part that holds the [`RoomPlayers`]. A server has no part of this name.
pub(crate) const PLAYERS_PART: &str = "leases";
/// The most players, kicks or bans in one list of a backup.
pub(crate) const MAX_LIST: u64 = 1 << 16;
/// A ban covers an id and an address, and a rule may repeat it before the player has left.
const MAX_BANS_PER_KICK: u64 = 256;

/// A room's answer to a request for a backup.
#[derive(Clone)]
pub(crate) struct RoomBackup {
    pub parts: Arc<Backup>,
    /// It grows whenever a player's lease to the room begins or ends in the store, or the room's rules act on the store. That
    /// must then be read again.
    pub lease_changes: u64,
}

/// How far a room has got with the last backup of a host that quits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LastBackup {
    NotAsked,
    /// The request with this number is answered once the local players have left.
    Due(u64),
    /// The room writes nothing until it is closed, so that the manager finds the store as it was then.
    Taken,
}

#[derive(Default)]
pub(crate) struct RoomPlayers {
    /// The id and the fence of each player whose state is in the server's parts.
    pub leased: Vec<(Arc<str>, i64)>,
    /// The players who have left in a checkpoint that the store may not have yet, with their saves.
    pub unwritten: Vec<(Departure, Option<Arc<str>>)>,
    /// The kicks that no checkpoint has taken yet.
    pub kicks: Vec<Kick>,
    /// The players whom the room's code no longer lets in.
    pub kicked: Vec<String>,
    /// The posts, receipts and bans that no checkpoint has taken yet.
    pub actions: Vec<StoreAction>,
}

impl RoomPlayers {
    fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        out.uint(self.leased.len() as u64);
        for (id, fence) in &self.leased {
            out.text(id);
            out.uint(*fence as u64);
        }
        out.uint(self.unwritten.len() as u64);
        for (Departure { id, fence, exit }, saved) in &self.unwritten {
            out.text(id);
            out.uint(*fence as u64);
            out.optional_text(saved.as_deref());
            match exit {
                Exit::Left => out.push(0),
                Exit::SentTo(room) => {
                    out.push(1);
                    out.text(room);
                }
                Exit::Kicked(banned) => {
                    out.push(2);
                    write_texts(&mut out, banned);
                }
            }
        }
        out.uint(self.kicks.len() as u64);
        for kick in &self.kicks {
            out.text(&kick.id);
            write_texts(&mut out, &kick.banned);
        }
        write_texts(&mut out, &self.kicked);
        out.text(&serde_json::to_string(&self.actions).expect("they are plain data"));
        out
    }

    pub fn read(mut reader: Reader) -> Result<Self, Malformed> {
        let reader = &mut reader;
        let mut players = Self::default();
        for _ in 0..reader.below(MAX_LIST)? {
            players.leased.push((reader.text()?.into(), read_fence(reader)?));
        }
        for _ in 0..reader.below(MAX_LIST)? {
            let (id, fence) = (reader.text()?.into(), read_fence(reader)?);
            let saved = reader.optional_text()?.map(Into::into);
            let exit = match reader.below(3)? {
                0 => Exit::Left,
                1 => Exit::SentTo(reader.text()?.into()),
                _ => Exit::Kicked(read_texts(reader, MAX_BANS_PER_KICK)?),
            };
            players.unwritten.push((Departure { id, fence, exit }, saved));
        }
        for _ in 0..reader.below(MAX_LIST)? {
            players.kicks.push(Kick {
                id: reader.text()?.into(),
                banned: read_texts(reader, MAX_BANS_PER_KICK)?,
                is_refusal: false,
            });
        }
        players.kicked = read_texts(reader, MAX_LIST)?;
        players.actions =
            serde_json::from_slice(reader.sized()?).map_err(|_| Malformed("a message is damaged"))?;
        reader.finish().map(|()| players)
    }
}

pub(crate) fn write_texts(out: &mut Vec<u8>, texts: &[String]) {
    out.uint(texts.len() as u64);
    for text in texts {
        out.text(text);
    }
}

pub(crate) fn read_texts(reader: &mut Reader, limit: u64) -> Result<Vec<String>, Malformed> {
    let mut texts = Vec::new();
    for _ in 0..reader.below(limit)? {
        texts.push(reader.text()?.into());
    }
    Ok(texts)
}

/// The limit leaves room for the fences that the new store goes on to give.
pub(crate) fn read_fence(reader: &mut Reader) -> Result<i64, Malformed> {
    Ok(reader.below(1 << 62)? as i64)
}

impl<C: RoomConnection> Room<C> {
    /// A message must be in exactly one of the rooms and the store. So in a game that has messages, a room answers only
    /// between two writes, and starts no other until the store has been read.
    pub(super) fn is_held_for_backup(&self, server: &Server) -> bool {
        let is_asked = self.awaited_backup.is_some() || matches!(self.last_backup, LastBackup::Due(_));
        let request = self.services.exchange.held_for_backup.load(Relaxed);
        server.save_state.plan.settings.crosses_rooms
            && (is_asked || request != 0 && request == self.answered_backup)
    }

    fn can_answer_backup(&self, server: &Server) -> bool {
        !server.save_state.plan.settings.crosses_rooms || self.saver.is_at_rest() || self.is_closed()
    }

    /// A room that has been given up answers `None`, since the store has all that is left of it.
    fn answer_backup(&mut self, server: &mut Server, request: u64) {
        self.answered_backup = request;
        let backup = (!self.is_closed()).then(|| self.backup(server));
        self.backups.push((request, backup));
    }

    fn backup(&self, server: &mut Server) -> RoomBackup {
        let mut players = RoomPlayers {
            leased: Vec::new(),
            unwritten: self.saver.unwritten.clone(),
            kicks: self.saver.kicks.clone(),
            kicked: self.kicked.iter().map(|id| id.to_string()).collect(),
            actions: self.saver.actions.clone(),
        };
        for (id, &fence) in self.status.players().iter() {
            if server.holds_player(id) {
                players.leased.push((id.clone(), fence));
            }
        }
        let mut parts = server.backup();
        parts.push((PLAYERS_PART.into(), players.to_bytes().into()));
        RoomBackup { parts: Arc::new(parts), lease_changes: self.saver.lease_changes }
    }

    pub(super) fn restore_players(&mut self, players: &RoomPlayers) {
        for (id, fence) in &players.leased {
            self.status.players().insert(id.clone(), *fence);
        }
        self.saver.kicks.clone_from(&players.kicks);
        self.kicked = players.kicked.iter().map(|id| id.as_str().into()).collect();
    }

    /// Call it once the server has the packets that have arrived, which may hold a local player's last commands.
    pub(super) fn continue_backups(&mut self, server: &mut Server) {
        if self.can_answer_backup(server)
            && let Some(request) = self.awaited_backup.take()
        {
            self.answer_backup(server, request);
        }
        let LastBackup::Due(request) = self.last_backup else { return };
        server.dismiss_local_players(SHUT_DOWN);
        if !server.has_leaving_players() && self.can_answer_backup(server) {
            self.answer_backup(server, request);
            self.drop_remote_connections(server);
            self.last_backup = LastBackup::Taken;
        }
    }

    /// They get no goodbye, so their clients look for the next host.
    pub(super) fn drop_remote_connections(&mut self, server: &mut Server) {
        self.connections.retain(|&seat, connection| {
            if !connection.is_local() {
                server.disconnect(seat);
            }
            connection.is_local()
        });
    }
}
