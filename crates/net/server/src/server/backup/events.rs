//! A backup's events and commands.
//!
//! ```text
//! event  = kind  field*  [entity component class value*]  to  sender  origin     the brackets are for a hook's event
//! to     = 0 | count + 1  player*
//! origin = 0 | 1  entity  tick  owner  is_predicted  serial
//! ```

use std::sync::Arc;

use gaggle_protocol::{
    Malformed, Reader, Write, read_entity, read_event, read_fields, write_entity, write_event, write_fields,
};
use gaggle_world::builtin::{ADDED, REMOVED};
use gaggle_world::{ComponentChange, ComponentId, EntityId, Event, Field, Origin, Schema, Value, World};

use super::entities::{MISFIT, TOO_LARGE};
use super::read_id;

pub(super) fn write_events(out: &mut Vec<u8>, schema: &Schema, events: &[Event]) {
    out.uint(events.len() as u64);
    for event in events {
        write_whole_event(out, schema, event);
    }
}

pub(super) fn write_whole_event(out: &mut Vec<u8>, schema: &Schema, event: &Event) {
    write_event(out, schema, event);
    if let Some(change) = ComponentChange::of(event) {
        write_entity(out, Some(change.entity));
        out.uint(change.component.0.into());
        out.uint(change.class.0.into());
        write_fields(out, &schema.component(change.component).fields, &change.values);
    }
    out.uint(event.to.as_ref().map_or(0, |players| players.len() as u64 + 1));
    for &player in event.to.iter().flatten() {
        write_entity(out, Some(player));
    }
    write_entity(out, event.sender);
    out.push(event.origin.is_some().into());
    if let Some(origin) = event.origin {
        out.uint(origin.entity.0 as u64);
        out.uint(origin.tick);
        write_entity(out, origin.owner);
        out.push(origin.is_predicted.into());
        out.int(origin.serial);
    }
}

/// Reads all the events of one backup, which together may use as much memory as its world may.
pub(super) struct EventReader {
    schema: Arc<Schema>,
    tick: u64,
    bytes_left: usize,
}

impl EventReader {
    pub fn new(world: &World) -> Self {
        Self { schema: world.schema().clone(), tick: world.tick, bytes_left: world.limits.memory_bytes }
    }

    pub fn read_events(&mut self, reader: &mut Reader) -> Result<Vec<Event>, Malformed> {
        let mut events = Vec::new();
        for _ in 0..reader.count()? {
            events.push(self.read_event(reader)?);
        }
        Ok(events)
    }

    pub fn read_event(&mut self, reader: &mut Reader) -> Result<Event, Malformed> {
        let event = self.read_command(reader)?;
        check_values(self.schema.event(event.kind).fields(), &event.fields)?;
        Ok(event)
    }

    /// A waiting command is as its client sent it, and the `validate` layer has yet to check its values.
    pub fn read_command(&mut self, reader: &mut Reader) -> Result<Event, Malformed> {
        let mut event = read_event(reader, &self.schema)?;
        if event.kind == ADDED || event.kind == REMOVED {
            event.fields = self.read_component_change(reader, event.kind == REMOVED)?;
        }
        self.spend(size_of::<Event>() + Value::Items(event.fields.clone()).weight())?;
        if let Some(count) = reader.counter()?.checked_sub(1) {
            let mut players = Vec::new();
            for _ in 0..count {
                self.spend(size_of::<EntityId>())?;
                players.push(read_id(reader)?);
            }
            event.to = Some(players);
        }
        event.sender = read_entity(reader)?;
        if reader.flag()? {
            event.origin = Some(Origin {
                entity: EntityId(reader.counter()? as i64),
                tick: self.read_past_tick(reader)?,
                owner: read_entity(reader)?,
                is_predicted: reader.flag()?,
                serial: reader.int()?,
            });
        }
        Ok(event)
    }

    pub fn read_past_tick(&self, reader: &mut Reader) -> Result<u64, Malformed> {
        reader.below(self.tick + 1)
    }

    fn read_component_change(
        &self,
        reader: &mut Reader,
        has_values: bool,
    ) -> Result<Arc<[Value]>, Malformed> {
        let entity = read_id(reader)?;
        let component = reader.below(self.schema.components().len() as u64)? as u32;
        let class = reader.below(self.schema.classes().len() as u64)? as u32;
        let fields = &self.schema.component(ComponentId(component as u8)).fields;
        let values = if has_values { read_fields(reader, fields)? } else { Vec::new() };
        check_values(fields, &values)?;
        Ok([entity.into(), component.into(), class.into(), Value::Items(values.into())].into())
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Malformed> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(TOO_LARGE)?;
        Ok(())
    }
}

fn check_values(fields: &[Field], values: &[Value]) -> Result<(), Malformed> {
    if fields.iter().zip(values).all(|(field, value)| field.holds(value)) { Ok(()) } else { Err(MISFIT) }
}
