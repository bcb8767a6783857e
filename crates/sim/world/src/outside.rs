//! What a room's rules see of the world outside it, and what they ask of it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::builtin::{ROOM_DETAILS, ROOM_NAME, ROOM_REFUSAL};
use crate::http::HttpRequest;
use crate::{ClassId, EntityId, Event, FieldId, FromValue, Slot, Value, World};

/// The value of each field of the game-wide resources.
pub type GameValues = Arc<[(FieldId, Value)]>;

/// What other rooms see of an open room.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomListing {
    pub name: Arc<str>,
    pub scene: Arc<str>,
    /// Without bots.
    pub players: u32,
    pub max_players: u32,
    /// Whether it refuses new players.
    pub is_locked: bool,
    pub details: Vec<(Arc<str>, Arc<str>)>,
}

impl RoomListing {
    /// The room's manager sets `max_players`.
    pub fn of(world: &World, players: u32) -> Self {
        let text = |field| world.field::<Arc<str>>(Slot::RESOURCES, field).unwrap_or_default();
        let mut details = Vec::new();
        if let Some(Value::Map(map)) = world.value(Slot::RESOURCES, ROOM_DETAILS) {
            let text = |value: &Value| Arc::<str>::from_value(value.clone()).unwrap_or_default();
            details.extend(map.iter().map(|(key, value)| (text(key), text(value))));
        }
        let is_locked = !text(ROOM_REFUSAL).is_empty();
        Self { name: text(ROOM_NAME), scene: world.scene_name(), players, max_players: 0, is_locked, details }
    }
}

/// All that rules can read of the outside. It is the same throughout a tick.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Surroundings {
    /// Milliseconds since 1970.
    pub utc_ms: i64,
    /// Sorted by name.
    pub rooms: Arc<[RoomListing]>,
    /// Empty in the hub, and while they are not known.
    pub game_values: GameValues,
    /// Whether too many messages are waiting for the store.
    pub is_outbox_full: bool,
}

/// A message from another room. Its event's `sender` is the player whom it is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub event: Event,
    /// Whether the messages behind it are handled even if it fails.
    pub is_last_try: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Hub,
    Room(String),
    /// By their persistent id.
    Player(String),
    AllRooms,
}

/// Something that a call has asked for. It leaves the room only if the call succeeds.
#[derive(Debug)]
pub enum Request {
    Post {
        to: Address,
        message: Event,
    },
    /// `name` and `entity` come back in the answer.
    CreateRoom {
        name: Arc<str>,
        entity: Option<EntityId>,
    },
    DeleteRoom(String),
    Ban {
        player: String,
        reason: String,
        until_ms: i64,
    },
    Unban(String),
    Http {
        name: Arc<str>,
        entity: Option<EntityId>,
        request: Box<HttpRequest>,
    },
}

/// A world's ties to the rest of its game. None of it is simulation state.
#[derive(Default)]
pub struct Outside {
    pub is_hub: bool,
    /// Whether the game has any script in `hub/`.
    pub has_hub: bool,
    /// The class of bots.
    pub player_class: Option<ClassId>,
    pub(crate) surroundings: Surroundings,
    /// Whether a rule has read these since the flags were last cleared. A recording needs only what has been read.
    pub has_read_date: bool,
    pub has_read_rooms: bool,
    pub requests: Vec<Request>,
    /// For each message that the last tick has tried, the error of its handler.
    pub message_results: Vec<Result<(), String>>,
}

impl World {
    /// Call it before each tick, and before the first scene starts.
    pub fn observe(&mut self, surroundings: &Surroundings) {
        for (field, value) in surroundings.game_values.iter() {
            self.store(Slot::RESOURCES, *field, value.clone());
        }
        self.outside.surroundings.clone_from(surroundings);
    }

    /// The game-wide values as this world has them.
    pub fn game_values(&self) -> GameValues {
        let fields = self.schema().game_wide_fields();
        fields.filter_map(|field| Some((field, self.value(Slot::RESOURCES, field)?))).collect()
    }
}
