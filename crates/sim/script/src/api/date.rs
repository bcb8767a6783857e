//! The `os` of `server/`, `hub/` and `tests/`. It follows `time.utc_ms`, and is in UTC on every machine.

use gaggle_world::Fault;

use crate::handle::WorldId;
use crate::vm::{Stack, ValueKind};

/// Pushes the table. `standard` is the index of Luau's own `os`.
pub(super) fn push_os(stack: Stack, standard: i32, has_cpu_clock: bool) {
    let os = stack.push_table(0, 4);
    if has_cpu_clock {
        stack.push_field(standard, "clock");
        stack.set_field(os, "clock");
    }
    stack.push_field(standard, "time");
    stack.push_closure(c"os.time", 1, time);
    stack.set_field(os, "time");
    stack.push_field(standard, "date");
    stack.push_closure(c"os.date", 1, date);
    stack.set_field(os, "date");
    stack.push_field(standard, "difftime");
    stack.set_field(os, "difftime");
    stack.freeze(os);
}

fn utc_seconds(stack: Stack, what: &str) -> Result<f64, Fault> {
    Ok(stack.with_call(WorldId::MAIN, |call| call.utc_ms(what))?.div_euclid(1000) as f64)
}

fn time(stack: Stack) -> Result<i32, Fault> {
    if stack.kind(1) == ValueKind::Nil {
        stack.push_number(utc_seconds(stack, "os.time")?);
    } else {
        // Luau reads a table as UTC.
        stack.push_copy(stack.captured(0));
        stack.push_copy(1);
        stack.call(1, Some(1));
    }
    Ok(1)
}

fn date(stack: Stack) -> Result<i32, Fault> {
    let format = stack.optional(1, |index| stack.text_argument(index, "the format"))?.unwrap_or("%c");
    let seconds = match stack.optional(2, |index| stack.number_argument(index, "the time"))? {
        Some(seconds) => seconds,
        None => utc_seconds(stack, "os.date")?,
    };
    stack.push_copy(stack.captured(0));
    stack.push_text(&format!("!{}", format.trim_start_matches('!')));
    stack.push_number(seconds);
    stack.call(2, Some(1));
    Ok(1)
}
