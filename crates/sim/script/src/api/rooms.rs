//! The calls that reach other rooms and their players: lists of rooms, parties, lasting bans and bots.

use gaggle_world::{Fault, RoomListing, cost};

use crate::handle::Handle;
use crate::native::Native;
use crate::vm::Stack;

pub(super) const NATIVES: &[Native] = &[
    Native::function(c"world.rooms", rooms),
    Native::function(c"world.find_room", find_room),
    Native::function(c"world.create_room", create_room),
    Native::function(c"world.delete_room", delete_room),
    Native::function(c"world.send_party", send_party),
    Native::function(c"world.ban", ban),
    Native::function(c"world.unban", unban),
    Native::function(c"world.add_bot", add_bot),
];

fn push_listing(stack: Stack, room: &RoomListing) {
    let table = stack.push_table(0, 7);
    for (key, text) in [("name", &room.name), ("scene", &room.scene)] {
        stack.push_text(text);
        stack.set_field(table, key);
    }
    stack.set_number(table, "players", room.players);
    stack.set_number(table, "max_players", room.max_players);
    for (key, flag) in [("is_full", room.players >= room.max_players), ("is_locked", room.is_locked)] {
        stack.push_bool(flag);
        stack.set_field(table, key);
    }
    let details = stack.push_table(0, room.details.len());
    for (key, text) in &room.details {
        stack.push_text(text);
        stack.set_field(details, key);
    }
    stack.set_field(table, "details");
}

fn rooms(stack: Stack) -> Result<i32, Fault> {
    let rooms = stack.with_call(stack.captured_world_id(), |call| call.rooms("world.rooms"))?;
    stack.charge(rooms.len() * cost::EVENT as usize)?;
    stack.push_list(rooms.iter(), |room| push_listing(stack, room));
    Ok(1)
}

fn find_room(stack: Stack) -> Result<i32, Fault> {
    let name = stack.text_argument(1, "the room")?;
    match stack.with_call(stack.captured_world_id(), |call| call.find_room(name))? {
        Some(room) => push_listing(stack, &room),
        None => stack.push_nil(),
    }
    Ok(1)
}

fn create_room(stack: Stack) -> Result<i32, Fault> {
    let name = stack.optional(1, |index| stack.text_argument(index, "the name"))?.unwrap_or_default();
    let entity =
        stack.optional(2, |index| stack.entity_argument(index, "the entity"))?.map(|handle| handle.id);
    stack.with_call(stack.captured_world_id(), |call| call.create_room(name, entity)).map(|()| 0)
}

fn delete_room(stack: Stack) -> Result<i32, Fault> {
    // A nil that was meant to be a name must not delete this room.
    let room = (stack.top() > 0).then(|| stack.text_argument(1, "the room")).transpose()?;
    stack.with_call(stack.captured_world_id(), |call| call.delete_room(room)).map(|()| 0)
}

fn send_party(stack: Stack) -> Result<i32, Fault> {
    let mut players = Vec::new();
    stack.each_pair(stack.table_argument(1, "the party")?, |_, player| {
        players.push(stack.entity_argument(player, "everyone in the party")?.id);
        stack.charge(1)
    })?;
    let room = stack.text_argument(2, "the room")?;
    stack.push_bool(stack.with_call(stack.captured_world_id(), |call| call.send_party(&players, room))?);
    Ok(1)
}

/// Reads a player's persistent id, or takes that of their entity.
pub(super) fn player_argument(stack: Stack, index: i32, role: &str) -> Result<String, Fault> {
    match Handle::entity_at(stack, index) {
        Some(Handle { world_id, id }) => {
            Ok(stack.with_call(world_id, |call| call.player_id(id))?.to_string())
        }
        None => stack
            .text(index)
            .map(str::to_owned)
            .ok_or_else(|| stack.argument_error(index, role, "a player or their id")),
    }
}

fn ban(stack: Stack) -> Result<i32, Fault> {
    let player = player_argument(stack, 1, "the player")?;
    let options = stack.options(2, &["reason", "ms"])?;
    let reason = options.read("reason", Stack::text_argument)?.unwrap_or_default();
    let ms = options.read("ms", Stack::number_argument)?;
    stack.with_call(stack.captured_world_id(), |call| call.ban(&player, reason, ms)).map(|()| 0)
}

fn unban(stack: Stack) -> Result<i32, Fault> {
    let player = player_argument(stack, 1, "the player")?;
    stack.with_call(stack.captured_world_id(), |call| call.unban(&player)).map(|()| 0)
}

fn add_bot(stack: Stack) -> Result<i32, Fault> {
    let world_id = stack.captured_world_id();
    let name = stack.text_argument(1, "the name")?;
    world_id.push_entity(stack, Some(stack.with_call(world_id, |call| call.add_bot(name))?));
    Ok(1)
}
