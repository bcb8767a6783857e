//! All that a store holds, as a backup for another host takes it.

use std::sync::Arc;

use crate::bans::Ban;
use crate::leases::PlayerRecord;
use crate::messages::StoredMessage;

#[derive(Debug, Default)]
pub struct StoreContents {
    pub parts: Vec<StoredPart>,
    pub players: Vec<StoredPlayer>,
    pub messages: Vec<StoredMessage>,
    pub bans: Vec<Ban>,
}

/// One part of a room's save.
#[derive(Debug)]
pub struct StoredPart {
    pub room: String,
    pub name: String,
    pub data: Arc<str>,
}

#[derive(Debug)]
pub struct StoredPlayer {
    pub id: String,
    /// Empty if the store does not know it.
    pub name: String,
    /// Its `idle_ms` is left at 0, so that a player who has not changed reads the same each time.
    pub record: PlayerRecord,
    /// The room that they were in before, until they are saved in the next. It may be empty.
    pub came_from: String,
    pub saved: Option<Arc<str>>,
}
