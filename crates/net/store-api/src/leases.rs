//! The reads and writes with which a player is given a room.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::bans::Ban;
use crate::error::StoreError;

/// Who is asking for a room.
#[derive(Clone, Debug, Default)]
pub struct Login {
    /// The player's persistent id.
    pub id: String,
    pub name: String,
    /// Their IP address. Empty if it is not known.
    pub address: String,
    /// The room code that they gave. Empty for any room with space.
    pub code: String,
    /// A hash of their key and token, which stays the same while one client keeps reconnecting.
    pub credentials: String,
}

/// A room that is leased to some process.
#[derive(Clone, Debug)]
pub struct OpenRoom {
    pub name: String,
    /// The id of the server that has it, unless that is this process.
    pub other_server: Option<String>,
    pub fence: i64,
    pub players: usize,
}

/// Where a player is, or last was.
#[derive(Clone, Debug, Default)]
pub struct PlayerRecord {
    /// The room that they are in, were last in, or have been sent to. Empty after a kick.
    pub room: String,
    /// The [`Login::code`] that they last joined with.
    pub code: String,
    /// The [`Login::credentials`] that they last joined with.
    pub credentials: String,
    /// The fence of the room that has them, or 0 once it has let them go.
    pub room_fence: i64,
    pub fence: i64,
    /// Whether a script has sent them to `room`, and they have not been saved there yet.
    pub is_sent: bool,
    /// The time since they last joined, left or were saved.
    pub idle_ms: i64,
}

/// A new lease of a room, with the room's save.
#[derive(Debug)]
pub struct RoomLease {
    pub fence: i64,
    pub parts: BTreeMap<String, Arc<str>>,
}

/// A new lease of a player, with their save.
#[derive(Debug, Default)]
pub struct PlayerLease {
    pub fence: i64,
    pub saved: Option<Arc<str>>,
    /// The room that they were last in, if it is another.
    pub came_from: String,
}

/// A store's leases, within one transaction. The provided methods suit a store that no other server shares.
pub trait Leases {
    fn open_rooms(&mut self) -> Result<Vec<OpenRoom>, StoreError>;

    fn player(&mut self, id: &str) -> Result<Option<PlayerRecord>, StoreError>;

    fn is_banned(&mut self, login: &Login) -> Result<bool, StoreError>;

    /// Of the lasting bans of this player or this address, the one that ends last. It may have ended.
    fn lasting_ban(&mut self, login: &Login) -> Result<Option<Ban>, StoreError>;

    /// Whether a room of this name is open, is saved, or has messages.
    fn has_room(&mut self, room: &str) -> Result<bool, StoreError>;

    /// Leases a room to this process, in place of any earlier lease.
    fn lease_room(&mut self, room: &str) -> Result<RoomLease, StoreError>;

    /// Leases a player to a room, in place of any earlier lease.
    fn lease_player(&mut self, login: &Login, room: &str, room_fence: i64)
    -> Result<PlayerLease, StoreError>;

    /// Notes that a player who is still leased to a room has connected again.
    fn set_credentials(&mut self, login: &Login) -> Result<(), StoreError>;

    /// Asks the server that has a player to let them go. It learns of that in its next heartbeat.
    fn request_eviction(&mut self, _id: &str) -> Result<(), StoreError> {
        Ok(())
    }

    /// `None` if that server is gone. The address is empty if players cannot reach it.
    fn address_of(&mut self, _server: &str) -> Result<Option<String>, StoreError> {
        Ok(None)
    }

    /// The address of the least busy other server that is below its limit of rooms.
    fn peer_with_space(&mut self) -> Result<Option<String>, StoreError> {
        Ok(None)
    }

    /// The address of another server that could make space by closing an empty room.
    fn peer_with_empty_room(&mut self) -> Result<Option<String>, StoreError> {
        Ok(None)
    }
}
