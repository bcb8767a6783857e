//! `net`: statistics of a client's connection.

use std::time::Duration;

use gaggle_world::{Call, Fault, MessageKind, Side};

use super::tables::{freeze_with_metatable, unknown_member};
use crate::handle::WorldId;
use crate::host::ScriptPhase;
use crate::native::Native;
use crate::vm::Stack;

const FIELDS: [&str; 9] = [
    "round_trip_ms",
    "loss",
    "delay_ms",
    "corrections",
    "correction_px",
    "max_correction_px",
    "rollback_ticks",
    "rollback_ms",
    "mispredicted",
];

pub(super) const NATIVES: &[Native] = &[Native::function(c"net.latest", latest)];

pub(super) fn push_net(stack: Stack, world_id: WorldId) {
    let net = stack.push_natives("net", world_id);
    let metatable = stack.push_table(0, 2);
    stack.set_native(metatable, &Native::function(c"__index", read), world_id);
    freeze_with_metatable(stack, net, metatable);
}

/// The statistics differ from run to run, so the simulation's rules may not read them.
fn with_net<T>(stack: Stack, read: impl FnOnce(&Call) -> T) -> Result<T, Fault> {
    let is_test = stack.with_phase(|phase| matches!(phase, ScriptPhase::Test(..)));
    stack.with_call(stack.captured_world_id(), |call| {
        let side = if is_test { Side::Client } else { call.state.side };
        side.require_client("net")?;
        Ok(read(call))
    })
}

fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

fn read(stack: Stack) -> Result<i32, Fault> {
    let number = |read: fn(&gaggle_world::Net) -> f64| with_net(stack, |call| read(&call.world().net));
    match stack.text(2) {
        Some("round_trip_ms") => stack.push_number(number(|net| ms(net.round_trip))?),
        Some("loss") => stack.push_number(number(|net| net.loss)?),
        Some("delay_ms") => stack.push_number(number(|net| ms(net.delay))?),
        Some("corrections") => stack.push_number(number(|net| net.corrections as f64)?),
        Some("correction_px") => stack.push_number(number(|net| net.correction_px.into())?),
        Some("max_correction_px") => stack.push_number(number(|net| net.max_correction_px.into())?),
        Some("rollback_ticks") => stack.push_number(number(|net| net.rollback_ticks as f64)?),
        Some("rollback_ms") => stack.push_number(number(|net| ms(net.rollback_time))?),
        Some("mispredicted") => match with_net(stack, |call| call.world().net.mispredicted)? {
            Some(wrong) => stack.push_text(&wrong.describe(&stack.host().schema)),
            None => stack.push_nil(),
        },
        _ => return Err(unknown_member(stack, "net", &FIELDS)),
    }
    Ok(1)
}

fn latest(stack: Stack) -> Result<i32, Fault> {
    let name = stack.text_argument(1, "the message's name")?;
    let kind = match MessageKind::NAMED.iter().find(|(known, _)| *known == name) {
        Some(&(_, kind)) => kind,
        None => MessageKind::Event(stack.host().schema.find_event(name)?),
    };
    let stamp = with_net(stack, |call| call.world().net.stamps.get(kind))?;
    let table = stack.push_table(0, 3);
    let fields = [
        ("queued_ms", stamp.queued.map(ms)),
        ("received_ms", stamp.received.map(ms)),
        ("count", Some(stamp.count as f64)),
    ];
    for (key, number) in fields {
        match number {
            Some(number) => stack.push_number(number),
            None => stack.push_nil(),
        }
        stack.set_field(table, key);
    }
    Ok(1)
}
