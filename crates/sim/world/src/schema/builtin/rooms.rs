//! Rooms, saves, bots, and the answers to requests.

use super::fields::*;
use crate::http::http_limits::MAX_BODY_BYTES;
use crate::{Audience, Bounds, Component, EventType, Field, SeenBy, Type};

/// The room that players come to when they name none.
pub const FIRST_ROOM: &str = "main";
/// The name of the hub. No script or player can give a room this name.
pub const HUB: &str = "/hub";
/// The most characters in a room's name.
pub const MAX_ROOM_CHARS: usize = 64;

components! {
    from super::sound::COMPONENTS_END, with schema;
    ROOM = Component::resource("Room", []) => {
        ROOM_NAME = text("name").default(FIRST_ROOM).readonly(),
        /// What new players are told while the room refuses them. It is empty while they may join.
        ROOM_REFUSAL = text("refusal").bounds(Bounds { clamp: true, ..Bounds::default() }).readonly().seen_by(SeenBy::Server),
        /// What the room shows of itself in `world.rooms()`.
        ROOM_DETAILS = texts_by_name("details", 16).seen_by(SeenBy::Server),
    }
    /// A bit for each button: whether it was down in the last tick, and whether it was pressed.
    BOT = Component::new("bot", []).seen_by(SeenBy::Server) => {
        BOT_DOWN = Field::new("down", Type::U32),
        BOT_PRESSED = Field::new("pressed", Type::U32),
    }
}

events! {
    from super::sound::EVENTS_END, with schema;
    SAVED = EventType::of_engine("Saved", [text("name"), entity("entity")]);
    ASK_SAVE = EventType { audience: Audience::Engine, ..EventType::of_engine("world.save", [text("name"), entity("entity")]) };
    SEND_TO = EventType { audience: Audience::Engine, ..EventType::of_engine("send_to", [entity("player"), text("room")]) };
    ROOM_CREATED = EventType::of_engine("RoomCreated", [text("name"), entity("entity"), text("room"), text("error")]);
    HTTP_ANSWERED = EventType::of_engine("HttpAnswered", [
        text("name"),
        entity("entity"),
        flag("ok"),
        Field::new("status", Type::U32),
        text("body").bounds(Bounds { max_len: MAX_BODY_BYTES, ..Bounds::default() }),
        texts_by_name("headers", 64),
        long_text("error"),
    ]);
}

fn texts_by_name(name: &str, max_len: usize) -> Field {
    Field::new(name, Type::map(Type::Text, Type::Text)).bounds(Bounds { max_len, ..Bounds::default() })
}
