//! The validate layer, which checks snapshots. A server is trusted no more than a player is.

use gaggle_protocol::{Change, EntityState, EventDelivery, Snapshot};
use gaggle_world::{Audience, ClassId, EntityId, FieldId, Schema, SeenBy, Value, World, limits};

pub trait Validate {
    /// May fix the snapshot. An error, which gives the reason, ends the connection.
    fn validate(&mut self, world: &World, snapshot: &mut Snapshot) -> Result<(), String>;
}

/// The standard validation, which checks a snapshot against the schema and the world's limits.
pub struct Bounded;

impl Validate for Bounded {
    fn validate(&mut self, world: &World, snapshot: &mut Snapshot) -> Result<(), String> {
        let schema = world.schema();
        if world.population() > 2 * limits::ENTITIES
            || world.out_of_line_bytes() > 2 * limits::OUT_OF_LINE_BYTES
        {
            return Err("it sent more than a world can hold".into());
        }
        for change in &snapshot.changes {
            match change {
                Change::Appear(state) => check_entity(schema, state)?,
                Change::Set { id, field, value } => {
                    let is_container = schema.field(*field).ty.is_container();
                    let stored = if is_container {
                        world.slot(*id).and_then(|slot| world.stored(slot, *field))
                    } else {
                        None
                    };
                    check_value(schema, *field, stored, value)?;
                }
                Change::Leave { id: EntityId::RESOURCES, .. } => {
                    return Err("it removed the resources".into());
                }
                Change::Leave { .. } => {}
            }
        }
        snapshot.events.iter().try_for_each(|EventDelivery { event, .. }| {
            let declared = schema.event(event.kind);
            let is_sendable =
                !matches!(declared.audience, Audience::Server | Audience::Engine | Audience::Rooms);
            let fits =
                declared.fields().iter().zip(event.fields.iter()).all(|(field, value)| field.holds(value));
            let is_valid = is_sendable && fits && !declared.is_raised_by_engine;
            is_valid.then_some(()).ok_or_else(|| format!("it sent an impossible {}", declared.name()))
        })
    }
}

fn check_entity(schema: &Schema, state: &EntityState) -> Result<(), String> {
    let wants_resources = state.id == EntityId::RESOURCES;
    let is_known = state.components.difference(schema.visible_to(SeenBy::Owner)).is_empty();
    let is_plain = state.class == ClassId::EMPTY && state.owner.is_none();
    if !is_known
        || wants_resources && !is_plain
        || state.components.iter().any(|id| schema.component(id).is_resource != wants_resources)
    {
        return Err(format!("it gave entity {} an impossible component", state.id));
    }
    state.values.iter().try_for_each(|(field, value)| check_value(schema, *field, None, value))
}

/// Only what differs from the value that is `stored` now needs checking.
fn check_value(schema: &Schema, id: FieldId, stored: Option<&Value>, value: &Value) -> Result<(), String> {
    let field = schema.field(id);
    let fits = stored.map_or_else(|| field.holds(value), |stored| field.holds_after(stored, value));
    let is_valid = field.seen_by <= SeenBy::Owner && fits;
    is_valid.then_some(()).ok_or_else(|| format!("it sent an impossible {}", schema.field_name(id)))
}
