//! `window`, and the wall clock.

use std::time::Duration;

use gaggle_world::builtin::{WINDOW_COPY, WINDOW_FULLSCREEN, WINDOW_QUIT};
use gaggle_world::{EventId, Fault, Value};

use super::frame::with_ui;
use crate::api::tables::{freeze_with_metatable, unknown_member};
use crate::handle::WorldId;
use crate::native::Native;
use crate::vm::Stack;

const MEMBERS: [&str; 4] = ["size", "resolution", "focused", "fullscreen"];

pub(in crate::api) const NATIVES: &[Native] = &[
    Native::function(c"window.quit", |stack| ask(stack, WINDOW_QUIT, Vec::new())),
    Native::function(c"window.copy", |stack| {
        ask(stack, WINDOW_COPY, vec![stack.text_argument(1, "the text")?.into()])
    }),
];

pub(in crate::api) fn push_window(stack: Stack) {
    let window = stack.push_natives("window", WorldId::MAIN);
    let metatable = stack.push_table(0, 3);
    stack.set_function(metatable, c"__index", |stack| {
        let (state, resolution) = with_ui(stack, "window", |ui| (ui.window.state, ui.window.resolution))?;
        match stack.text(2) {
            Some("size") => stack.push_vec2(state.size.as_vec2()),
            Some("resolution") => stack.push_vec2(resolution.as_vec2()),
            Some("focused") => stack.push_bool(state.is_focused),
            Some("fullscreen") => stack.push_bool(state.is_fullscreen),
            _ => return Err(unknown_member(stack, "window", &MEMBERS)),
        }
        Ok(1)
    });
    stack.set_function(metatable, c"__newindex", |stack| match (stack.text(2), stack.boolean(3)) {
        (Some("fullscreen"), Some(is_wanted)) => ask(stack, WINDOW_FULLSCREEN, vec![is_wanted.into()]),
        (Some("fullscreen"), None) => {
            Err(Fault::new(format!("window.fullscreen must be true or false, not {}", stack.describe(3))))
        }
        (Some(name), _) if MEMBERS.contains(&name) => Err(Fault::new(format!("window.{name} is read-only"))),
        _ => Err(unknown_member(stack, "window", &MEMBERS)),
    });
    freeze_with_metatable(stack, window, metatable);
}

/// The request is an event, so it is dropped if the call is rolled back.
pub(super) fn ask(stack: Stack, request: EventId, fields: Vec<Value>) -> Result<i32, Fault> {
    stack.with_call(WorldId::MAIN, |call| call.emit(request, fields, None)).map(|()| 0)
}

/// The time since 1970.
pub(in crate::api) fn wall_time(stack: Stack) -> Result<Duration, Fault> {
    with_ui(stack, "the wall clock", |ui| ui.wall_time())
}
