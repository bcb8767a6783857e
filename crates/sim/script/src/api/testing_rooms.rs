//! The calls with which a test crosses rooms and restarts, sets the date, and answers HTTP requests.

use gaggle_world::Fault;
use gaggle_world::http::{HttpResponse, HttpText};

use super::json;
use super::testing::{with_client, with_test};
use super::world::push_world;
use crate::handle::WorldId;
use crate::native::Native;
use crate::vm::{Stack, ValueKind};

pub(super) const NATIVES: &[Native] = &[
    Native::function(c"t.room", |stack| push_room(stack, Some(stack.text_argument(1, "the room")?))),
    Native::function(c"t.hub", |stack| push_room(stack, None)),
    Native::function(c"t.restart", restart),
    Native::function(c"t.set_time", set_time),
    Native::function(c"t.requests", requests),
    Native::function(c"client.follow", |stack| {
        with_client(stack, |test, client| test.follow(client))?.map(|()| 0).map_err(Fault::new)
    }),
    Native::function(c"respond", respond).owned_by(REQUEST),
    Native::function(c"fail", fail).owned_by(REQUEST),
];

const REQUEST: &str = "request";

/// The id of a room's world, or of the hub's for `None`.
pub(super) fn world_of_room(stack: Stack, name: Option<&str>) -> Result<WorldId, Fault> {
    let room = with_test(stack, |test| Ok(test.room_number(name)))?;
    WorldId::of_room(room).ok_or_else(|| Fault::new("this test has looked at too many rooms"))
}

fn push_room(stack: Stack, name: Option<&str>) -> Result<i32, Fault> {
    let world_id = world_of_room(stack, name)?;
    stack.with_call(world_id, |_| Ok(()))?;
    push_world(stack, world_id);
    Ok(1)
}

fn restart(stack: Stack) -> Result<i32, Fault> {
    let is_crash = stack.options(1, &["crash"])?.read("crash", Stack::bool_argument)?.unwrap_or(false);
    with_test(stack, |test| test.restart(is_crash)).map(|()| 0)
}

fn set_time(stack: Stack) -> Result<i32, Fault> {
    /// The end of the year 9999.
    const MAX_MS: f64 = 253_402_300_800_000.0;
    let utc_ms = stack.number_argument(1, "the time")?;
    if !(0.0..MAX_MS).contains(&utc_ms) {
        return Err(Fault::new(format!(
            "t.set_time: the time must be in milliseconds since 1970, not {utc_ms}"
        )));
    }
    with_test(stack, |test| {
        test.set_time(utc_ms as i64);
        Ok(0)
    })
}

fn requests(stack: Stack) -> Result<i32, Fault> {
    let push_text = |text: &HttpText| match text {
        HttpText::Plain(text) => stack.push_text(text),
        HttpText::Secret { name, prefix } => stack.push_text(&format!("{prefix}[secret {name}]")),
    };
    stack.push_list(with_test(stack, |test| Ok(test.take_requests()))?, |(number, request)| {
        let table = stack.push_table(0, 7);
        push_text(&request.url);
        stack.set_field(table, "url");
        for (key, text) in
            [("method", &*request.method), ("body", request.body.as_deref().unwrap_or_default())]
        {
            stack.push_text(text);
            stack.set_field(table, key);
        }
        for (key, pairs) in [("query", &request.query), ("headers", &request.headers)] {
            let texts = stack.push_table(0, pairs.len());
            for (name, text) in pairs {
                push_text(text);
                stack.set_field(texts, name);
            }
            stack.set_field(table, key);
        }
        for native in stack.host().natives_of(REQUEST) {
            stack.push_number(number as f64);
            stack.push_declared(native, 1);
            stack.set_field(table, native.key());
        }
    });
    Ok(1)
}

fn respond(stack: Stack) -> Result<i32, Fault> {
    let status = stack.number_argument(1, "the status")?;
    if !(100.0..1000.0).contains(&status) {
        return Err(Fault::new(format!("respond: the status must be from 100 to 999, not {status}")));
    }
    let body = match stack.kind(2) {
        ValueKind::Nil => String::new(),
        ValueKind::String => stack.text_argument(2, "the body")?.into(),
        _ => json::encode(stack, 2)?,
    };
    let mut headers = Vec::new();
    stack.optional(3, |index| {
        stack.each_pair(stack.table_argument(index, "the headers")?, |name, value| {
            headers.push((
                stack.text_argument(name, "a header's name")?.to_lowercase(),
                stack.text_argument(value, "a header")?.into(),
            ));
            Ok(())
        })
    })?;
    answer(stack, Ok(HttpResponse { status: status as u16, headers, body }))
}

fn fail(stack: Stack) -> Result<i32, Fault> {
    answer(stack, Err(stack.text_argument(1, "the error")?.into()))
}

fn answer(stack: Stack, outcome: Result<HttpResponse, String>) -> Result<i32, Fault> {
    let number = stack.captured_number(0);
    with_test(stack, |test| test.answer_request(number, outcome)).map(|()| 0)
}
