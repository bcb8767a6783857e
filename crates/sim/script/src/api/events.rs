//! `emit`, `send`, `post`, `on` and `default`: tables that have one function for each event.

use std::ffi::CStr;

use gaggle_world::{Address, EntityId, EventId, Fault, Trigger, Value};

use super::declare;
use super::tables::freeze_strict;
use crate::handle::WorldId;
use crate::host::DeclarationKind;
use crate::values::read_record;
use crate::vm::{Stack, ValueKind};

pub(super) fn install(stack: Stack, globals: i32) {
    push_by_event(stack, WorldId::MAIN, c"emit", emit);
    stack.set_field(globals, "emit");
    push_by_event(stack, WorldId::MAIN, c"on", |stack| handle(stack, "on", Trigger::On));
    stack.set_field(globals, "on");
    push_by_event(stack, WorldId::MAIN, c"default", |stack| handle(stack, "default", Trigger::Default));
    stack.set_field(globals, "default");
    push_by_event(stack, WorldId::MAIN, c"post", post);
    stack.set_field(globals, "post");
    push_send(stack, WorldId::MAIN);
    stack.set_field(globals, "send");
}

pub(super) fn push_send(stack: Stack, world_id: WorldId) {
    push_by_event(stack, world_id, c"send", send);
}

/// Each table has every event and command, so that using the wrong table gives an explanation.
fn push_by_event<F>(stack: Stack, world_id: WorldId, name: &'static CStr, native: F)
where
    F: Fn(Stack) -> Result<i32, Fault> + Copy + 'static,
{
    let table = stack.push_table(0, 0);
    let schema = &stack.host().schema;
    for (id, event) in schema.events().filter(|(id, event)| schema.find_event(event.name()) == Ok(*id)) {
        stack.push_number(world_id.0.into());
        stack.push_number(id.0.into());
        stack.push_closure(name, 2, native);
        stack.set_field(table, event.name());
    }
    freeze_strict(stack, table, &name.to_string_lossy());
}

fn captured_event(stack: Stack) -> EventId {
    EventId(stack.captured_number(1) as u32)
}

/// Reads an event's fields. The table may be left out, and then every field takes its default.
fn fields(stack: Stack, kind: EventId) -> Result<Vec<Value>, Fault> {
    let table = match stack.kind(1) {
        ValueKind::Nil => stack.push_table(0, 0),
        _ => stack.table_argument(1, "the fields")?,
    };
    read_record(stack, table, &stack.host().schema.event(kind).record).map_err(Fault::new)
}

fn emit(stack: Stack) -> Result<i32, Fault> {
    let kind = captured_event(stack);
    let to = stack.optional(2, |options| recipients(stack, options))?.flatten();
    let fields = fields(stack, kind)?;
    stack.with_call(stack.captured_world_id(), |call| call.emit(kind, fields, to)).map(|()| 0)
}

fn recipients(stack: Stack, options: i32) -> Result<Option<Vec<EntityId>>, Fault> {
    stack.check_options(options, &["to"])?;
    let players = stack.optional(stack.push_field(options, "to"), |list| {
        let mut players = Vec::new();
        stack.each_pair(stack.table_argument(list, "`to`")?, |_, player| {
            players.push(stack.entity_argument(player, "everyone in `to`")?.id);
            stack.charge(1)
        })?;
        Ok(players)
    });
    stack.pop();
    players
}

fn send(stack: Stack) -> Result<i32, Fault> {
    let kind = captured_event(stack);
    let fields = fields(stack, kind)?;
    stack.with_call(stack.captured_world_id(), |call| call.send(kind, fields)).map(|()| 0)
}

fn post(stack: Stack) -> Result<i32, Fault> {
    let kind = captured_event(stack);
    let to = stack.optional(2, |options| address(stack, options))?.unwrap_or(Address::Hub);
    let fields = fields(stack, kind)?;
    stack.with_call(stack.captured_world_id(), |call| call.post(kind, fields, to)).map(|()| 0)
}

/// An empty table is refused, since it is what `{ player = nil }` gives.
fn address(stack: Stack, index: i32) -> Result<Address, Fault> {
    let options = stack.options(index, &["room", "player", "all"])?;
    let room = options.read("room", Stack::text_argument)?;
    let player = options.read("player", super::rooms::player_argument)?;
    match (room, player, options.read("all", Stack::bool_argument)?.unwrap_or(false)) {
        (Some(room), None, false) => Ok(Address::Room(room.into())),
        (None, Some(id), false) => Ok(Address::Player(id)),
        (None, None, true) => Ok(Address::AllRooms),
        _ => Err(Fault::new(
            "post: give exactly one of `room`, `player` and `all = true`, or no options for the hub",
        )),
    }
}

fn handle(stack: Stack, how: &str, trigger: fn(EventId) -> Trigger) -> Result<i32, Fault> {
    let kind = captured_event(stack);
    declare::add(
        stack,
        format!("{how}.{}", stack.host().schema.event(kind).name()),
        DeclarationKind::Rule(trigger(kind)),
        1,
    )
}
