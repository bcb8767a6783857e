//! `paths`: pathfinding on a tilemap layer.

use std::collections::BTreeMap;

use gaggle_catalog::Tile;
use gaggle_physics::{PathOptions, find_path};
use gaggle_world::Fault;
use glam::Vec2;

use super::arguments::{flag, option};
use crate::handle::Handle;
use crate::vm::Stack;

pub(super) fn find(stack: Stack) -> Result<i32, Fault> {
    let (Handle { world_id, id }, ends, options) = arguments(stack)?;
    match stack.with_call(world_id, |call| find_path(call, id, ends, &options))? {
        Some(path) => stack.push_list(path, |point| stack.push_vec2(point)),
        None => stack.push_nil(),
    }
    Ok(1)
}

pub(super) fn next_step(stack: Stack) -> Result<i32, Fault> {
    let (Handle { world_id, id }, ends, options) = arguments(stack)?;
    match stack.with_call(world_id, |call| gaggle_physics::next_step(call, id, ends, &options))? {
        Some(point) => stack.push_vec2(point),
        None => stack.push_nil(),
    }
    Ok(1)
}

fn arguments(stack: Stack) -> Result<(Handle, [Vec2; 2], PathOptions), Fault> {
    let layer = stack.entity_argument(1, "the layer")?;
    let ends = [stack.vec2_argument(2, "the start")?, stack.vec2_argument(3, "the goal")?];
    Ok((layer, ends, stack.optional(4, |table| options(stack, table))?.unwrap_or_default()))
}

fn options(stack: Stack, table: i32) -> Result<PathOptions, Fault> {
    stack.check_options(table, &["diagonal", "costs", "limit"])?;
    let default = PathOptions::default();
    let limit = option(stack, table, "limit", |at| whole(stack, at, "`limit`", u32::MAX))?;
    Ok(PathOptions {
        diagonal: flag(stack, table, "diagonal")?.unwrap_or(default.diagonal),
        costs: option(stack, table, "costs", |at| costs(stack, at))?.unwrap_or_default(),
        limit: limit.map_or(default.limit, |limit| limit as usize),
    })
}

fn costs(stack: Stack, index: i32) -> Result<BTreeMap<u32, f64>, Fault> {
    let mut costs = BTreeMap::new();
    stack.each_pair(stack.table_argument(index, "`costs`")?, |tile, cost| {
        let tile = whole(stack, tile, "a key of `costs`, which is a tile,", Tile::MAX_NUMBER)?;
        costs.insert(tile, stack.number_argument(cost, "a cost")?);
        stack.charge(gaggle_world::cost::FIELD as usize)
    })?;
    Ok(costs)
}

fn whole(stack: Stack, index: i32, role: &str, max: u32) -> Result<u32, Fault> {
    let number =
        stack.number(index).filter(|&number| f64::from(number as u32) == number && number as u32 <= max);
    number
        .map(|number| number as u32)
        .ok_or_else(|| stack.argument_error(index, role, "a whole number from 0"))
}
