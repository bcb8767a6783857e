//! `time`: the scene's clock, the date and the wall clock.

use gaggle_world::Fault;

use super::tables::{freeze_with_metatable, unknown_member};
use super::ui::window::wall_time;
use crate::handle::WorldId;
use crate::vm::Stack;

#[derive(Clone, Copy)]
enum TimeProperty {
    Tick,
    SceneMs,
    Paused,
    UtcMs,
    WallMs,
    WallNs,
}

const PROPERTIES: [(&str, TimeProperty); 6] = [
    ("tick", TimeProperty::Tick),
    ("scene_ms", TimeProperty::SceneMs),
    ("paused", TimeProperty::Paused),
    ("utc_ms", TimeProperty::UtcMs),
    ("wall_ms", TimeProperty::WallMs),
    ("wall_ns", TimeProperty::WallNs),
];

pub(super) fn push_time(stack: Stack) {
    let time = stack.push_table(0, 0);
    let metatable = stack.push_table(0, 2);
    stack.set_function(metatable, c"__index", read);
    freeze_with_metatable(stack, time, metatable);
}

fn read(stack: Stack) -> Result<i32, Fault> {
    let found = stack.with_bytes(2, |key| PROPERTIES.iter().find(|(name, _)| name.as_bytes() == key));
    let Some(&(_, property)) = found.flatten() else {
        return Err(unknown_member(stack, "time", &PROPERTIES.map(|(name, _)| name)));
    };
    match property {
        TimeProperty::Tick => {
            stack.push_number(stack.with_call(WorldId::MAIN, |call| Ok(call.world().scene_tick() as f64))?)
        }
        TimeProperty::SceneMs => {
            stack.push_number(stack.with_call(WorldId::MAIN, |call| Ok(call.world().scene_ms()))?)
        }
        TimeProperty::Paused => {
            stack.push_bool(stack.with_call(WorldId::MAIN, |call| Ok(call.world().is_paused()))?)
        }
        TimeProperty::UtcMs => {
            stack.push_number(stack.with_call(WorldId::MAIN, |call| call.utc_ms("time.utc_ms"))? as f64)
        }
        TimeProperty::WallMs => stack.push_number(wall_time(stack)?.as_millis() as f64),
        TimeProperty::WallNs => stack.push_number(wall_time(stack)?.as_nanos() as f64),
    }
    Ok(1)
}
