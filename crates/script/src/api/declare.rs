//! `rule`, `each_tick`, `each_frame` and `test`.

use gaggle_world::builtin::{PLAYER_JOINED, PLAYER_LEFT};
use gaggle_world::{Fault, Schema, Side, Trigger};

use crate::host::{Declaration, Folder, Stage};
use crate::vm::{Kind, Stack};

pub(super) fn install(stack: Stack, globals: i32) {
    stack.push_native(c"rule", |stack| {
        add(stack, name(stack)?, Some(Trigger::Each(stack.query_argument(2)?)), 3)
    });
    stack.set_field(globals, "rule");
    stack.push_native(c"each_tick", |stack| add(stack, name(stack)?, Some(Trigger::Tick), 2));
    stack.set_field(globals, "each_tick");
    stack.push_native(c"each_frame", |stack| add(stack, name(stack)?, Some(Trigger::Frame), 2));
    stack.set_field(globals, "each_frame");
    stack.push_native(c"test", |stack| add(stack, name(stack)?, None, 2));
    stack.set_field(globals, "test");
}

fn name(stack: Stack) -> Result<String, Fault> {
    stack.text_argument(1, "the name").map(str::to_owned)
}

/// Declares the function at `index` as a rule, or with no trigger, as a test.
pub(super) fn add(stack: Stack, name: String, trigger: Option<Trigger>, index: i32) -> Result<i32, Fault> {
    const MOST: usize = 10_000;
    let host = stack.host();
    let script = host
        .loading
        .borrow()
        .last()
        .cloned()
        .filter(|_| stack.with_stage(|stage| matches!(stage, Stage::Loading)));
    let script = script.ok_or_else(|| {
        Fault::new("rules, handlers and tests are declared as a script loads, not while it runs")
    })?;
    if stack.kind(index) != Kind::Function {
        return Err(stack.wrong(index, "the last argument", "a function"));
    }
    if host.declarations.borrow().len() == MOST {
        return Err(Fault::new(format!("a game has at most {MOST} rules, handlers or tests")));
    }
    match (Folder::of(&script), trigger) {
        (Some(Folder::Rules(side)), Some(trigger)) => check(stack, &host.schema, side, trigger)?,
        (Some(Folder::Tests), None) => {}
        (_, None) => return Err(Fault::new("a test belongs in tests/")),
        (_, Some(_)) => return Err(Fault::new("a rule or a handler belongs in shared/, server/ or client/")),
    }
    stack.push_copy(index);
    let (function, place) = (stack.pop_ref(), stack.caller_place());
    host.declarations.borrow_mut().push(Declaration { name, trigger, script, place, function });
    Ok(0)
}

fn check(stack: Stack, schema: &Schema, side: Side, trigger: Trigger) -> Result<(), Fault> {
    match trigger {
        Trigger::Each(query) | Trigger::System(query) => side.check_query(schema, &query),
        Trigger::Frame => side.require_client("each_frame"),
        Trigger::On(kind) if side == Side::Client => {
            let event = schema.event(kind);
            if event.is_command() || [PLAYER_JOINED, PLAYER_LEFT].contains(&kind) {
                tracing::warn!(
                    "{}: only the server hears of {}, so this handler never runs",
                    stack.caller_place(),
                    event.name()
                );
            }
            Ok(())
        }
        Trigger::On(_) | Trigger::Tick => Ok(()),
    }
}
