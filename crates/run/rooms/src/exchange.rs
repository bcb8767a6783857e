//! What the rooms of one process show and tell each other.

use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard};

use gaggle_protocol::Queue;
use gaggle_store_api::{Ban, Inbox};
use gaggle_world::{EntityId, GameValues, RoomListing, Schema};
use serde::{Deserialize, Serialize};

use crate::lock::lock;
use crate::room::RoomStatus;

/// News for the rooms of the whole game. Losing one loses nothing that is stored.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Notice {
    /// The inbox has new messages.
    Mail(Inbox),
    /// A message to all rooms.
    Broadcast(Arc<str>),
    Banned(Ban),
}

/// A rule's call of `world.create_room`.
pub(crate) struct RoomOrder {
    pub asker: Arc<RoomStatus>,
    pub name: Arc<str>,
    pub entity: Option<EntityId>,
}

#[derive(Default)]
pub(crate) struct GameView {
    pub rooms: Arc<[RoomListing]>,
    /// The fields of the game-wide resources, and the schema that their ids belong to.
    pub values: Option<(Arc<Schema>, GameValues)>,
}

#[derive(Default)]
pub struct Exchange {
    view: Mutex<GameView>,
    pub(crate) notices: Queue<Notice>,
    pub(crate) orders: Queue<RoomOrder>,
    /// Whether [`GameView::rooms`] is out of date.
    pub(crate) has_new_listings: AtomicBool,
    /// The number of the backup for which the store must stand still, or 0.
    pub(crate) held_for_backup: AtomicU64,
}

impl Exchange {
    pub(crate) fn view(&self) -> MutexGuard<'_, GameView> {
        lock(&self.view)
    }
}
