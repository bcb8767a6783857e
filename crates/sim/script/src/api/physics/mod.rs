//! `physics` and `paths`: raycasts, shape casts, overlap tests, impulses and pathfinding.

mod arguments;
mod paths;

use arguments::{filter, probe};
use gaggle_physics::{Hit, Probe};
use gaggle_world::{EntityId, Fault};

use crate::handle::{Handle, WorldId};
use crate::native::Native;
use crate::vm::Stack;

pub(super) const NATIVES: &[Native] = &[
    Native::function(c"physics.ray", ray),
    Native::function(c"physics.cast", cast),
    Native::function(c"physics.overlapping", overlapping),
    Native::function(c"physics.touching", touching),
    Native::function(c"physics.impulse", impulse),
    Native::function(c"paths.find", paths::find),
    Native::function(c"paths.next_step", paths::next_step),
];

fn ray(stack: Stack) -> Result<i32, Fault> {
    let from = stack.vec2_argument(1, "the start")?;
    let to = stack.vec2_argument(2, "the end")?;
    let filter = filter(stack, 3)?;
    let hit = stack.with_call(WorldId::MAIN, |call| gaggle_physics::ray(call, from, to, &filter))?;
    Ok(push_hit(stack, WorldId::MAIN, hit))
}

fn cast(stack: Stack) -> Result<i32, Fault> {
    let (world_id, probe) = probe(stack, 1, false)?;
    let from = stack.vec2_argument(2, "the start")?;
    let to = stack.vec2_argument(3, "the end")?;
    let filter = filter(stack, 4)?;
    let hit = stack.with_call(world_id, |call| gaggle_physics::cast(call, &probe, from, to, &filter))?;
    Ok(push_hit(stack, world_id, hit))
}

fn overlapping(stack: Stack) -> Result<i32, Fault> {
    let (world_id, probe) = probe(stack, 1, true)?;
    let filter = filter(stack, 2)?;
    let position = match probe {
        Probe::Entity(_) => None,
        Probe::Shape { .. } => Some(stack.vec2_argument(stack.push_field(1, "position"), "`position`")?),
    };
    let found =
        stack.with_call(world_id, |call| gaggle_physics::overlapping(call, &probe, position, &filter))?;
    Ok(push_entities(stack, world_id, found))
}

fn touching(stack: Stack) -> Result<i32, Fault> {
    let Handle { world_id, id } = stack.entity_argument(1, "the entity")?;
    let filter = filter(stack, 2)?;
    Ok(push_entities(
        stack,
        world_id,
        stack.with_call(world_id, |call| gaggle_physics::touching(call, id, &filter))?,
    ))
}

fn impulse(stack: Stack) -> Result<i32, Fault> {
    let Handle { world_id, id } = stack.entity_argument(1, "the entity")?;
    let impulse = stack.vec2_argument(2, "the impulse")?;
    let point = stack.optional(3, |index| stack.vec2_argument(index, "the point"))?;
    stack.with_call(world_id, |call| gaggle_physics::impulse(call, id, impulse, point)).map(|()| 0)
}

fn push_entities(stack: Stack, world_id: WorldId, ids: Vec<EntityId>) -> i32 {
    stack.push_list(ids, |id| world_id.push_entity(stack, Some(id)));
    1
}

fn push_hit(stack: Stack, world_id: WorldId, hit: Option<Hit>) -> i32 {
    let Some(Hit { entity, position, normal, fraction }) = hit else {
        stack.push_nil();
        return 1;
    };
    let table = stack.push_table(0, 4);
    world_id.push_entity(stack, Some(entity));
    stack.set_field(table, "entity");
    for (name, vector) in [("position", position), ("normal", normal)] {
        stack.push_vec2(vector);
        stack.set_field(table, name);
    }
    stack.set_number(table, "fraction", fraction);
    1
}
