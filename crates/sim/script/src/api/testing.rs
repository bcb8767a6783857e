//! The script API of tests: the `t` that a test is passed, and the clients that it joins.

use std::sync::Arc;
use std::time::Duration;

use gaggle_world::builtin::ROOM_NAME;
use gaggle_world::{Fault, Slot};

use super::tables::{freeze_strict, freeze_with_metatable, unknown_member};
use super::world::push_world;
use super::{events, net};
use crate::driver::TestDriver;
use crate::handle::WorldId;
use crate::host::ScriptPhase;
use crate::native::Native;
use crate::values::{push_value, read_value};
use crate::vm::Stack;

pub(super) const NATIVES: &[Native] = &[
    Native::function(c"t.join", join),
    Native::function(c"t.step", step),
    Native::function(c"t.network", network),
    Native::function(c"t.errors", errors),
    Native::function(c"client.leave", |stack| {
        with_client(stack, |test, client| test.leave(client)).map(|()| 0)
    }),
    Native::function(c"client.drop", |stack| with_client(stack, |test, client| test.cut(client)).map(|()| 0)),
    Native::function(c"client.reconnect", |stack| {
        with_client(stack, |test, client| test.reconnect(client))?.map(|()| 0).map_err(Fault::new)
    }),
];

pub(crate) fn push_tester(stack: Stack) {
    freeze_strict(stack, stack.push_natives("t", WorldId::MAIN), "t");
}

pub(super) fn with_test<T>(
    stack: Stack,
    action: impl FnOnce(&mut dyn TestDriver) -> Result<T, String>,
) -> Result<T, Fault> {
    // The test is not charged for the time that the game takes.
    stack.exempt_time();
    stack.with_phase(|phase| match phase {
        ScriptPhase::Test(test, _) => action(*test).map_err(Fault::new),
        _ => Err(Fault::new("only a running test can do this")),
    })
}

pub(super) fn with_client<T>(
    stack: Stack,
    action: impl FnOnce(&mut dyn TestDriver, usize) -> T,
) -> Result<T, Fault> {
    let client = stack.captured_world_id().client().expect("a client's native captured its world");
    with_test(stack, |test| {
        test.world(Some(client)).ok_or("that client is of another test")?;
        Ok(action(test, client))
    })
}

fn join(stack: Stack) -> Result<i32, Fault> {
    let name = stack.text_argument(1, "the name")?;
    let options = stack.options(2, &["is_local", "room"])?;
    let is_local = options.read("is_local", Stack::bool_argument)?.unwrap_or(false);
    let room = options.read("room", Stack::text_argument)?.unwrap_or_default();
    let client = with_test(stack, |test| match test.world(Some(WorldId::MAX_CLIENTS - 1)) {
        Some(_) => Err(format!("a test has at most {} clients", WorldId::MAX_CLIENTS)),
        None => test.join(name, is_local, room),
    })?;
    let world_id = WorldId::of_client(client);
    let table = stack.push_natives("client", world_id);
    net::push_net(stack, world_id);
    stack.set_field(table, "net");
    push_world(stack, world_id);
    stack.set_field(table, "world");
    freeze_strict(stack, stack.push_natives("client.ui", world_id), "a client's ui");
    stack.set_field(table, "ui");
    events::push_send(stack, world_id);
    stack.set_field(table, "send");

    let input = stack.push_table(0, 0);
    let metatable = stack.push_table(0, 3);
    stack.set_native(metatable, &Native::function(c"__index", read_input), world_id);
    stack.set_native(metatable, &Native::function(c"__newindex", write_input), world_id);
    freeze_with_metatable(stack, input, metatable);
    stack.set_field(table, "input");
    let metatable = stack.push_table(0, 2);
    stack.set_native(metatable, &Native::function(c"__index", read_client), world_id);
    freeze_with_metatable(stack, table, metatable);
    Ok(1)
}

fn read_client(stack: Stack) -> Result<i32, Fault> {
    match stack.text(2) {
        Some("player") => {
            let world_id = super::testing_rooms::world_of_room(stack, Some(&room_of_client(stack)?))?;
            world_id.push_entity(stack, with_client(stack, |test, client| test.world(Some(client))?.me)?)
        }
        Some("room") => stack.push_text(&room_of_client(stack)?),
        Some("ended") => match with_client(stack, |test, client| test.ended(client))? {
            Some(reason) => stack.push_text(&reason),
            None => stack.push_nil(),
        },
        _ => return Err(unknown_member(stack, "a client", &["player", "room", "ended"])),
    }
    Ok(1)
}

fn room_of_client(stack: Stack) -> Result<Arc<str>, Fault> {
    let room =
        with_client(stack, |test, client| test.world(Some(client))?.field(Slot::RESOURCES, ROOM_NAME))?;
    Ok(room.unwrap_or_default())
}

fn read_input(stack: Stack) -> Result<i32, Fault> {
    let schema = &stack.host().schema;
    let action = stack.action_argument(2)?;
    let value = with_client(stack, |test, client| test.input(client, action))?;
    push_value(stack, WorldId::MAIN, &schema.field(schema.actions()[action].1).ty, &value);
    Ok(1)
}

fn write_input(stack: Stack) -> Result<i32, Fault> {
    let schema = &stack.host().schema;
    let action = stack.action_argument(2)?;
    let field = schema.field(schema.actions()[action].1);
    let value = read_value(stack, 3, &field.ty).and_then(|value| field.admit(value));
    let value = value.map_err(|why| Fault::new(format!("input.{} {why}", field.name)))?;
    with_client(stack, |test, client| test.set_input(client, action, value)).map(|()| 0)
}

fn step(stack: Stack) -> Result<i32, Fault> {
    /// The steps that a tick costs, so that a test that waits forever runs out of budget.
    const TICK: usize = 1000;
    let ticks = stack.optional(1, |index| stack.number_argument(index, "the ticks"))?.unwrap_or(1.0);
    if ticks < 0.0 || ticks.fract() != 0.0 {
        return Err(Fault::new(format!("t.step: the ticks must be a whole number from 0, not {ticks}")));
    }
    stack.charge((ticks as usize).saturating_mul(TICK))?;
    with_test(stack, |test| {
        test.step(ticks as u64);
        Ok(0)
    })
}

fn network(stack: Stack) -> Result<i32, Fault> {
    stack.check_options(1, &["latency_ms", "jitter_ms", "loss"])?;
    let option = |name: &str, max: f64| {
        let number = stack.optional(stack.push_field(1, name), |index| stack.number_argument(index, name))?;
        match number {
            None => Ok(0.0),
            Some(number) if (0.0..=max).contains(&number) => Ok(number),
            Some(number) => {
                Err(Fault::new(format!("t.network: {name} must be from 0 to {max}, not {number}")))
            }
        }
    };
    let duration = |name| option(name, 60_000.0).map(|ms| Duration::from_secs_f64(ms / 1000.0));
    let latency = duration("latency_ms")?;
    let jitter = duration("jitter_ms")?;
    let loss = option("loss", 1.0)?;
    with_test(stack, |test| {
        test.network(latency, jitter, loss);
        Ok(0)
    })
}

fn errors(stack: Stack) -> Result<i32, Fault> {
    let errors = with_test(stack, |test| Ok(test.take_errors()))?;
    stack.push_list(errors, |error| stack.push_text(&error.to_string()));
    Ok(1)
}
