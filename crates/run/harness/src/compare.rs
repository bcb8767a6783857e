//! Checks replication from the outside, with none of the encoder's code.

use gaggle_protocol::Frame;
use gaggle_world::builtin::{
    BODY_ASLEEP, BODY_KIND, BODY_SPIN, BODY_VELOCITY, DYNAMIC, INPUT, PLAYER, POSITION,
    PREDICTORS_COMPONENTS, ROTATION,
};
use gaggle_world::{SeenBy, Slot, Value, World};

/// The first way in which a client's world differs from its frame. Its own entities must match bit for
/// bit, others' positions to 1/16 px, and what is hidden must read as its class's value. An awake dynamic body
/// that it does not predict may have a rounded rotation, velocity and spin.
pub fn difference(server: &World, frame: &Frame, client: &World) -> Option<String> {
    difference_among(server, frame, client, |_| true)
}

/// Like [`difference`], for a client that runs no rules, and so does not extrapolate.
pub(crate) fn difference_without_rules(server: &World, frame: &Frame, client: &World) -> Option<String> {
    difference_among(server, frame, client, |slot| !server.is_extrapolated(slot))
}

fn difference_among(
    server: &World,
    frame: &Frame,
    client: &World,
    is_compared: impl Fn(Slot) -> bool,
) -> Option<String> {
    let is_framed = |slot| server.slot(client.id(slot)).is_some_and(|slot| frame.contains(slot));
    if let Some(slot) = client.entities().find(|&slot| !client.id(slot).is_local() && !is_framed(slot)) {
        return Some(format!("entity {} should not be there", client.id(slot)));
    }
    frame.visible().filter(|&slot| is_compared(slot)).find_map(|slot| {
        let why = entity_difference(server, frame, client, slot)?;
        Some(format!("entity {} {why}", server.id(slot)))
    })
}

fn entity_difference(server: &World, frame: &Frame, client: &World, slot: Slot) -> Option<String> {
    let schema = server.schema();
    let id = server.id(slot);
    let class = server.class(slot);
    let Some(copy) = client.slot(id) else { return Some("is missing".into()) };
    let is_own = server.owner(slot) == Some(frame.player());
    let sees = if is_own { SeenBy::Owner } else { SeenBy::All };
    let mut visible = schema.visible_to(sees);
    if !schema.class(class).predicted && server.is_predicted_by(slot, frame.player()) {
        visible = visible.union(PREDICTORS_COMPONENTS.into_iter().collect());
    }
    let components = server.components(slot).intersection(visible);
    let held = client.components(copy).intersection(schema.visible_to(SeenBy::Server));
    if (class, server.owner(slot), components) != (client.class(copy), client.owner(copy), held) {
        return Some("has another class, owner or set of components".into());
    }
    let is_rounded = !server.is_predicted_by(slot, frame.player())
        && server.field(slot, BODY_KIND) == Some(DYNAMIC)
        && server.field(slot, BODY_ASLEEP) == Some(false);
    let sent = components.iter().filter(|&component| component != INPUT || id != frame.player());
    sent.flat_map(|component| schema.fields(component)).find_map(|(field, declared)| {
        let is_press =
            field.component == INPUT && server.has(slot, PLAYER) && declared.name.ends_with("_pressed");
        let expected =
            if declared.seen_by <= sees && !is_press || PREDICTORS_COMPONENTS.contains(&field.component) {
                server.value(slot, field)?
            } else {
                schema.initial(class, field.component)[usize::from(field.index)].clone()
            };
        let actual = client.value(copy, field)?;
        let matches = match (&expected, &actual) {
            (Value::Vec2(expected), Value::Vec2(actual)) if field == POSITION && !is_own => {
                expected.distance(*actual) <= 1.0 / 16.0
            }
            (Value::Vec2(expected), Value::Vec2(actual)) if field == BODY_VELOCITY && is_rounded => {
                expected.abs_diff_eq(*actual, 0.5001)
            }
            (Value::Number(expected), Value::Number(actual)) if field == ROTATION && is_rounded => {
                (expected - actual).abs() <= 1.0001 / 256.0
            }
            (Value::Number(expected), Value::Number(actual)) if field == BODY_SPIN && is_rounded => {
                (expected - actual).abs() <= 1.0001 / 32.0
            }
            _ => expected == actual,
        };
        (!matches).then(|| format!("has {} = {actual:?}, not {expected:?}", schema.field_name(field)))
    })
}
