//! A backup's entities and their values.
//!
//! ```text
//! page   = (id_step  class  owner  count toggled_component*  values*)*   in id order, with values for each component
//! values = mask  value*                                                   the fields that differ from the class's
//! ```

use std::sync::Arc;

use gaggle_protocol::{Malformed, Reader, Write, read_entity, read_value, write_entity, write_value};
use gaggle_world::{
    ClassId, ComponentId, ComponentSet, EntityId, Field, FieldId, Query, ReadWorld, Slot, Value, World,
    limits,
};

use super::{Backup, read_id};

pub(super) const PAGE_PREFIX: &str = "entities/";
pub(super) const TOO_LARGE: Malformed = Malformed("it holds more than the game's limits allow");
pub(super) const MISFIT: Malformed = Malformed("a value does not fit its field");

type InactiveFields = Vec<(Slot, Vec<(FieldId, Value)>)>;

/// The pages of the last backup, in the order of their numbers.
#[derive(Default)]
pub(in crate::server) struct PageCache(Vec<(u64, Arc<[u8]>)>);

impl PageCache {
    pub(super) fn write(&mut self, world: &mut World, backup: &mut Backup) {
        let changed = world.take_changed_pages();
        let all = world.matching(&Query::default());
        let old_pages = std::mem::take(&mut self.0);
        let mut out = Vec::new();
        for slots in all.chunk_by(|&a, &b| world.page_of(a) == world.page_of(b)) {
            let number = world.page_of(slots[0]);
            let old = old_pages.binary_search_by_key(&number, |page| page.0).ok().map(|at| &old_pages[at].1);
            let bytes = match old {
                Some(old) if changed.as_ref().is_some_and(|changed| !changed.contains(&number)) => {
                    old.clone()
                }
                _ => {
                    out.clear();
                    write_page(&mut out, world, slots);
                    out.as_slice().into()
                }
            };
            backup.push((format!("{PAGE_PREFIX}{number}"), bytes.clone()));
            self.0.push((number, bytes));
        }
    }
}

fn write_page(out: &mut Vec<u8>, world: &World, slots: &[Slot]) {
    let mut last_id = 0;
    let mut scratch = Vec::new();
    for &slot in slots {
        let id = world.id(slot).0;
        out.uint((id - last_id) as u64);
        last_id = id;
        let class = world.class(slot);
        out.uint(class.0.into());
        write_entity(out, world.owner(slot));
        let toggled = world.components(slot).toggled(world.schema().class(class).components());
        out.uint(toggled.len() as u64);
        out.extend(toggled.iter().map(|component| component.0));
        write_values(out, &mut scratch, world, slot);
    }
}

pub(super) fn read_page(mut reader: Reader, world: &mut World) -> Result<(), Malformed> {
    let schema = world.schema().clone();
    let next_id = world.next_id();
    let mut id = EntityId::RESOURCES;
    while !reader.is_empty() {
        id.0 += reader.below((next_id.0 - id.0) as u64)? as i64;
        if world.slot(id).is_some() {
            return Err(Malformed("two entities have the same id"));
        }
        let class = ClassId(reader.below(schema.classes().len() as u64)? as u32);
        let owner = read_entity(&mut reader)?;
        let toggled = ComponentSet::from_iter(reader.sized()?.iter().map(|&index| ComponentId(index)));
        let components = toggled.toggled(schema.class(class).components());
        let is_component = |id: ComponentId| {
            usize::from(id.0) < schema.components().len() && !schema.component(id).is_resource
        };
        if !components.iter().all(is_component) {
            return Err(Malformed("an entity has an impossible component"));
        }
        let slot = world.insert(id, class, components);
        check_limits(world, 0)?;
        world.set_owner(slot, owner);
        read_values(&mut reader, world, slot)?;
    }
    Ok(())
}

pub(super) fn write_resources(out: &mut Vec<u8>, world: &World) {
    write_values(out, &mut Vec::new(), world, Slot::RESOURCES);
}

pub(super) fn read_resources(mut reader: Reader, world: &mut World) -> Result<(), Malformed> {
    // This host's own presets do not apply to a game that is under way.
    let schema = world.schema().clone();
    for component in world.components(Slot::RESOURCES).iter() {
        for (field, declared) in schema.fields(component) {
            world.store(Slot::RESOURCES, field, declared.default.clone());
        }
    }
    read_values(&mut reader, world, Slot::RESOURCES)?;
    reader.finish()
}

/// `scratch` holds one component's values until their mask is known.
fn write_values(out: &mut Vec<u8>, scratch: &mut Vec<u8>, world: &World, slot: Slot) {
    let schema = world.schema();
    for component in world.components(slot).iter() {
        let mut mask = 0;
        scratch.clear();
        for ((field, declared), initial) in
            schema.fields(component).zip(schema.initial(world.class(slot), component))
        {
            // Most values are the class's, and comparing a cell is much cheaper than reading a value.
            if initial.cell().is_some_and(|cell| world.cells(field).get(slot) == Some(cell)) {
                continue;
            }
            if let Some(value) = world.value(slot, field).filter(|value| value != initial) {
                mask |= 1 << field.index;
                write_value(scratch, &declared.ty, &value);
            }
        }
        out.uint(mask);
        out.extend_from_slice(scratch);
    }
}

fn read_values(reader: &mut Reader, world: &mut World, slot: Slot) -> Result<(), Malformed> {
    let schema = world.schema().clone();
    for component in world.components(slot).iter() {
        let mask = reader.uint()?;
        for (field, declared) in schema.fields(component) {
            if mask >> field.index & 1 == 1 {
                world.store(slot, field, read_field(reader, declared)?);
                check_limits(world, 0)?;
            }
        }
    }
    Ok(())
}

fn read_field(reader: &mut Reader, field: &Field) -> Result<Value, Malformed> {
    field.admit(read_value(reader, &field.ty)?).map_err(|_| MISFIT)
}

/// Only rules are held to the limits, and the engine can add a little to a full world, so there is a margin.
fn check_limits(world: &World, more_bytes: usize) -> Result<(), Malformed> {
    let with_margin = |limit: usize| limit.saturating_add(limit / 8);
    let fits = world.population() <= with_margin(limits::ENTITIES)
        && world.memory_bytes() + more_bytes <= with_margin(world.limits.memory_bytes);
    if fits { Ok(()) } else { Err(TOO_LARGE) }
}

pub(super) fn write_placed(out: &mut Vec<u8>, world: &World) {
    for &id in world.placed() {
        write_entity(out, Some(id));
    }
}

pub(super) fn read_placed(mut reader: Reader) -> Result<Vec<EntityId>, Malformed> {
    let mut placed = Vec::new();
    while !reader.is_empty() {
        if placed.len() == limits::ENTITIES {
            return Err(TOO_LARGE);
        }
        placed.push(read_id(&mut reader)?);
    }
    Ok(placed)
}

pub(super) fn write_inactive_fields(out: &mut Vec<u8>, world: &World) {
    for slot in world.with_inactive_fields() {
        let fields = world.inactive_fields(slot);
        out.uint(world.id(slot).0 as u64);
        out.uint(fields.len() as u64);
        for (field, value) in fields {
            out.uint(field.to_bits().into());
            write_value(out, &world.schema().field(*field).ty, value);
        }
    }
}

pub(super) fn read_inactive_fields(mut reader: Reader, world: &World) -> Result<InactiveFields, Malformed> {
    let mut all = Vec::new();
    let mut bytes = 0;
    while !reader.is_empty() {
        let slot = world.slot(EntityId(reader.counter()? as i64)).ok_or(Malformed("an entity is missing"))?;
        let mut fields = Vec::new();
        for _ in 0..reader.count()? {
            let field = FieldId::from_bits(reader.below(1 << 16)? as u32);
            let value = read_field(&mut reader, world.schema().checked_field(field).ok_or(MISFIT)?)?;
            bytes += size_of::<(FieldId, Value)>() + value.weight();
            check_limits(world, bytes)?;
            fields.push((field, value));
        }
        if all.len() > world.population() {
            return Err(TOO_LARGE);
        }
        all.push((slot, fields));
    }
    Ok(all)
}
