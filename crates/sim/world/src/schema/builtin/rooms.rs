//! Rooms and saves.

use super::fields::*;
use crate::{Audience, Bounds, Component, EventType, SeenBy};

/// The room that players come to when they name none.
pub const FIRST_ROOM: &str = "main";
/// The most characters in a room's name.
pub const MAX_ROOM_CHARS: usize = 64;

components! {
    from super::sound::COMPONENTS_END, with schema;
    ROOM = Component::resource("Room", []) => {
        ROOM_NAME = text("name").default(FIRST_ROOM).readonly(),
        /// What new players are told while the room refuses them. It is empty while they may join.
        ROOM_REFUSAL = text("refusal").bounds(Bounds { clamp: true, ..Bounds::default() }).readonly().seen_by(SeenBy::Server),
    }
}

events! {
    from super::sound::EVENTS_END, with schema;
    SAVED = EventType::of_engine("Saved", [text("name"), entity("entity")]);
    ASK_SAVE = EventType { audience: Audience::Engine, ..EventType::of_engine("world.save", [text("name"), entity("entity")]) };
    SEND_TO = EventType { audience: Audience::Engine, ..EventType::of_engine("send_to", [entity("player"), text("room")]) };
}
