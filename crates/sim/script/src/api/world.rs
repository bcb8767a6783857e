//! `world`: spawning, queries, scenes and lag compensation.

use gaggle_world::{Area, EntityId, Fault, Query};

use super::tables::freeze_strict;
use crate::handle::{Handle, WorldId};
use crate::native::Native;
use crate::vm::{Stack, ValueKind};

pub(super) const NATIVES: &[Native] = &[
    Native::function(c"world.spawn", spawn),
    Native::function(c"world.all", all),
    Native::function(c"world.count", count),
    Native::function(c"world.near", near),
    Native::function(c"world.nearest", nearest),
    Native::function(c"world.get", get),
    Native::function(c"world.me", me),
    Native::function(c"world.as_seen_by", as_seen_by),
    Native::function(c"world.tilemap", tilemap),
    Native::function(c"world.change_scene", change_scene),
    Native::function(c"world.scene", scene),
    Native::function(c"world.save", save),
    Native::function(c"world.refuse_joins", refuse_joins),
    Native::function(c"world.allow_joins", allow_joins),
];

/// The functions of the table that `world.as_seen_by` returns. Their second upvalue is the player.
pub(super) const SEEN_WORLD_NATIVES: &[Native] = &[
    Native::function(c"near", near).owned_by("SeenWorld"),
    Native::function(c"nearest", nearest).owned_by("SeenWorld"),
    Native::function(c"position", seen_position).owned_by("SeenWorld"),
];

pub(super) fn push_world(stack: Stack, world_id: WorldId) {
    let world = stack.push_natives("world", world_id);
    let schema = &stack.host().schema;
    for (id, resource) in schema.components() {
        if resource.name.starts_with(char::is_uppercase) && schema.find_resource(&resource.name) == Ok(id) {
            Handle { world_id, id: EntityId::RESOURCES }.push_component(stack, id);
            stack.set_field(world, &resource.name);
        }
    }
    freeze_strict(stack, world, "world");
}

fn spawn(stack: Stack) -> Result<i32, Fault> {
    let world_id = stack.captured_world_id();
    let class = stack.class_argument(1)?;
    let position = stack.optional(2, |index| stack.vec2_argument(index, "the position"))?;
    if stack.kind(3) != ValueKind::Nil {
        return Err(Fault::new("world.spawn takes a class and a position; set other fields afterward"));
    }
    world_id.push_entity(stack, Some(stack.with_call(world_id, |call| call.spawn(class, position))?));
    Ok(1)
}

fn push_entities(stack: Stack, world_id: WorldId, ids: &[EntityId]) -> i32 {
    stack.push_list(ids, |&id| world_id.push_entity(stack, Some(id)));
    1
}

fn all(stack: Stack) -> Result<i32, Fault> {
    let world_id = stack.captured_world_id();
    let query = stack.query_argument(1)?;
    Ok(push_entities(stack, world_id, &stack.with_call(world_id, |call| call.all(&query))?))
}

fn count(stack: Stack) -> Result<i32, Fault> {
    let query = stack.query_argument(1)?;
    stack.push_number(stack.with_call(stack.captured_world_id(), |call| call.count(&query))? as f64);
    Ok(1)
}

/// A search of `world` itself has no second upvalue, so its `seen_by` is `None`.
fn search_arguments(stack: Stack) -> Result<(Area, Query), Fault> {
    let area = Area::new(stack.vec2_argument(1, "the position")?, stack.number_argument(2, "the radius")?);
    let seen_by = Handle::entity_at(stack, stack.captured(1)).map(|player| player.id);
    Ok((Area { seen_by, ..area }, stack.query_argument(3)?))
}

fn near(stack: Stack) -> Result<i32, Fault> {
    let world_id = stack.captured_world_id();
    let (area, query) = search_arguments(stack)?;
    Ok(push_entities(stack, world_id, &stack.with_call(world_id, |call| call.near(area, &query))?))
}

fn nearest(stack: Stack) -> Result<i32, Fault> {
    let world_id = stack.captured_world_id();
    let (area, query) = search_arguments(stack)?;
    world_id.push_entity(stack, stack.with_call(world_id, |call| call.nearest(area, &query))?);
    Ok(1)
}

fn as_seen_by(stack: Stack) -> Result<i32, Fault> {
    stack.entity_argument(1, "the viewer")?;
    let view = stack.push_table(0, 3);
    for native in SEEN_WORLD_NATIVES {
        stack.push_copy(stack.captured(0));
        stack.push_copy(1);
        stack.push_declared(native, 2);
        stack.set_field(view, native.key());
    }
    freeze_strict(stack, view, "a player's view");
    Ok(1)
}

fn seen_position(stack: Stack) -> Result<i32, Fault> {
    let player = stack.entity_argument(stack.captured(1), "the viewer")?;
    let entity = stack.entity_argument(1, "the entity")?;
    match stack.with_call(stack.captured_world_id(), |call| call.position_seen_by(player.id, entity.id))? {
        Some(position) => stack.push_vec2(position),
        None => stack.push_nil(),
    }
    Ok(1)
}

fn get(stack: Stack) -> Result<i32, Fault> {
    let world_id = stack.captured_world_id();
    let number = stack.number_argument(1, "the id")?;
    let id = Some(EntityId(number as i64)).filter(|id| id.0 as f64 == number);
    world_id.push_entity(stack, stack.with_call(world_id, |call| Ok(id.filter(|&id| call.is_known(id))))?);
    Ok(1)
}

fn me(stack: Stack) -> Result<i32, Fault> {
    let world_id = stack.captured_world_id();
    world_id.push_entity(stack, stack.with_call(world_id, |call| call.me())?);
    Ok(1)
}

fn tilemap(stack: Stack) -> Result<i32, Fault> {
    let world_id = stack.captured_world_id();
    let name = stack.text_argument(1, "the layer's name")?;
    world_id.push_entity(stack, stack.with_call(world_id, |call| call.find_tilemap(name))?);
    Ok(1)
}

fn change_scene(stack: Stack) -> Result<i32, Fault> {
    let name = stack.text_argument(1, "the scene")?;
    stack.with_call(stack.captured_world_id(), |call| call.change_scene(name)).map(|()| 0)
}

fn save(stack: Stack) -> Result<i32, Fault> {
    let name = stack.optional(1, |index| stack.text_argument(index, "the name"))?.unwrap_or_default();
    let entity =
        stack.optional(2, |index| stack.entity_argument(index, "the entity"))?.map(|handle| handle.id);
    stack.with_call(stack.captured_world_id(), |call| call.save(name, entity)).map(|()| 0)
}

fn refuse_joins(stack: Stack) -> Result<i32, Fault> {
    let reason = stack.optional(1, |index| stack.text_argument(index, "the reason"))?.unwrap_or_default();
    stack.with_call(stack.captured_world_id(), |call| call.refuse_joins(reason)).map(|()| 0)
}

fn allow_joins(stack: Stack) -> Result<i32, Fault> {
    stack.with_call(stack.captured_world_id(), |call| call.allow_joins()).map(|()| 0)
}

fn scene(stack: Stack) -> Result<i32, Fault> {
    stack.push_text(&stack.with_call(stack.captured_world_id(), |call| Ok(call.world().scene_name()))?);
    Ok(1)
}
