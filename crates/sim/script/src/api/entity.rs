//! Entities in scripts: their methods, and the metamethods behind `e.Component.field`.

use gaggle_world::{Call, ComponentId, EntityId, Fault, FieldId, did_you_mean, nearest_name};

use crate::handle::{Handle, WorldId};
use crate::names::Member;
use crate::native::Native;
use crate::values::{push_value, read_value};
use crate::vm::{Stack, ValueKind};

pub(super) const NATIVES: &[Native] = &[
    Native::method(c"has", has),
    Native::method(c"add", |stack| with_component(stack, |call, id, added| call.add(id, added))),
    Native::method(c"remove", |stack| with_component(stack, |call, id, removed| call.remove(id, removed))),
    Native::method(c"despawn", despawn),
    Native::method(c"become", change_class),
    Native::method(c"teleport", teleport),
    Native::method(c"kick", |stack| kick(stack, false)),
    Native::method(c"ban", |stack| kick(stack, true)),
    Native::method(c"send_to", send_to),
];

/// Entities and components share one metatable, because Luau has only one for all light userdata.
pub(super) fn install(stack: Stack) {
    for native in stack.host().natives_of(Native::ENTITY) {
        stack.push_declared(native, 0);
        let method = stack.pop_ref();
        stack.host().methods.borrow_mut().push(method);
    }

    WorldId::MAIN.push_entity(stack, Some(EntityId::RESOURCES));
    let metatable = stack.push_table(0, 4);
    stack.set_function(metatable, c"__index", index);
    stack.set_function(metatable, c"__newindex", assign);
    stack.set_function(metatable, c"__tostring", to_string);
    stack.push_bool(false);
    stack.set_field(metatable, "__metatable");
    stack.set_metatable(metatable - 1);
    stack.pop();
}

fn index(stack: Stack) -> Result<i32, Fault> {
    let names = &stack.host().names;
    let atom = stack.atom(2);
    if let Some((handle, component)) = Handle::component_at(stack, 1) {
        return match atom.and_then(|atom| names.field(component, atom)) {
            Some(index) => read_field(stack, handle, component.field(index)),
            None if super::hooks::push_caller(stack, component) => Ok(1),
            None => read_field(stack, handle, field(stack, component, None)?),
        };
    }
    let handle @ Handle { world_id, id } = stack.entity_argument(1, "the entity")?;
    if let Some(component) = atom.and_then(|atom| names.component(atom)) {
        stack.with_call(world_id, |call| call.require(id, component))?;
        handle.push_component(stack, component);
        return Ok(1);
    }
    match atom.and_then(|atom| names.member(atom)).ok_or_else(|| unknown_member(stack))? {
        Member::Id => stack.push_number(id.0 as f64),
        Member::Alive => stack.push_bool(stack.with_call(world_id, |call| Ok(call.is_alive(id)))?),
        Member::Owner => world_id.push_entity(stack, stack.with_call(world_id, |call| call.owner(id))?),
        Member::Class => stack
            .push_text(&stack.host().schema.class(stack.with_call(world_id, |call| call.class(id))?).name),
        Member::Method(method) => stack.push_ref(stack.host().methods.borrow()[method]),
    }
    Ok(1)
}

#[inline]
pub(super) fn read_field(
    stack: Stack,
    Handle { world_id, id }: Handle,
    field: FieldId,
) -> Result<i32, Fault> {
    let value = stack.with_call(world_id, |call| call.value(id, field))?;
    push_value(stack, world_id, &stack.host().schema.field(field).ty, &value);
    Ok(1)
}

/// Writes the value that `__newindex` was given.
#[inline]
pub(super) fn write_field(
    stack: Stack,
    Handle { world_id, id }: Handle,
    field: FieldId,
) -> Result<i32, Fault> {
    let schema = &stack.host().schema;
    let value = read_value(stack, 3, &schema.field(field).ty);
    let value = value.map_err(|why| Fault::new(format!("{} {why}", schema.field_name(field))))?;
    stack.with_call(world_id, |call| call.set(id, field, value)).map(|()| 0)
}

fn assign(stack: Stack) -> Result<i32, Fault> {
    let names = &stack.host().names;
    let atom = stack.atom(2);
    if let Some((handle, component)) = Handle::component_at(stack, 1) {
        return write_field(stack, handle, field(stack, component, atom)?);
    }
    let Handle { world_id, id } = stack.entity_argument(1, "the entity")?;
    let name = || stack.text(2).unwrap_or_default();
    match atom.and_then(|atom| names.member(atom)) {
        Some(Member::Owner) => {
            let owner = Handle::entity_at(stack, 3).map(|owner| owner.id);
            if owner.is_none() && stack.kind(3) != ValueKind::Nil {
                return Err(Fault::new(format!(
                    "an owner must be a player or nil, not {}",
                    stack.describe(3)
                )));
            }
            stack.with_call(world_id, |call| call.set_owner(id, owner)).map(|()| 0)
        }
        Some(Member::Class) => Err(Fault::new("an entity's `class` is read-only; use e:become(class)")),
        Some(_) => Err(Fault::new(format!("an entity's `{}` is read-only", name()))),
        None if atom.and_then(|atom| names.component(atom)).is_some() => Err(Fault::new(format!(
            "{} cannot be assigned whole; set its fields, or use e:add and e:remove",
            name()
        ))),
        None => Err(unknown_member(stack)),
    }
}

#[inline]
fn field(stack: Stack, component: ComponentId, atom: Option<usize>) -> Result<FieldId, Fault> {
    match atom.and_then(|atom| stack.host().names.field(component, atom)) {
        Some(index) => Ok(component.field(index)),
        None => find_field(stack, component),
    }
}

#[cold]
fn find_field(stack: Stack, id: ComponentId) -> Result<FieldId, Fault> {
    let component = stack.host().schema.component(id);
    let name = key(stack);
    component.find_field(&name).map(|index| id.field(index)).map_err(|fault| {
        match nearest_name(&name, component.hooks.iter().map(String::as_str)) {
            Some(hook) if hook == name => Fault::new(format!(
                "{}.{name} is a hook: a script fills it in with hook(...)",
                component.name
            )),
            Some(hook) => Fault::new(format!(
                "{} has no field or hook `{name}`; did you mean `{hook}`?",
                component.name
            )),
            None => fault,
        }
    })
}

#[cold]
fn key(stack: Stack) -> String {
    let shorten = |bytes: &[u8]| String::from_utf8_lossy(bytes).chars().take(60).collect::<String>();
    stack.with_bytes(stack.push_display(2), shorten).unwrap_or_default()
}

#[cold]
fn unknown_member(stack: Stack) -> Fault {
    let schema = &stack.host().schema;
    let wrong = key(stack);
    if schema.find_resource(&wrong).is_ok() && wrong.starts_with(char::is_uppercase) {
        return Fault::new(format!("{wrong} is a resource: use world.{wrong}"));
    }
    let components = || schema.components().map(|(_, component)| component).filter(|c| !c.is_resource);
    let holder = components().find(|component| component.find_field(&wrong).is_ok());
    let names = || components().map(|component| &*component.name).chain(stack.host().names.member_names());
    let hint = match (holder, nearest_name(&wrong, names())) {
        (Some(component), _) => format!("; did you mean `{}.{wrong}`?", component.name),
        (None, nearest) => did_you_mean(&wrong, nearest),
    };
    Fault::new(format!("an entity has no `{wrong}`{hint}"))
}

fn to_string(stack: Stack) -> Result<i32, Fault> {
    stack.push_text(&match Handle::component_at(stack, 1) {
        Some((Handle { id: EntityId::RESOURCES, .. }, resource)) => {
            stack.host().schema.component(resource).name.clone()
        }
        Some((handle, component)) => {
            format!("{} of entity {}", stack.host().schema.component(component).name, handle.id)
        }
        None => format!("entity {}", stack.entity_argument(1, "the entity")?.id),
    });
    Ok(1)
}

/// The entity whose method is being called.
pub(super) fn receiver(stack: Stack) -> Result<Handle, Fault> {
    Handle::entity_at(stack, 1).ok_or_else(|| {
        let method = stack.native_name();
        Fault::new(format!("`{method}` is called with a colon: e:{method}(...)"))
    })
}

fn has(stack: Stack) -> Result<i32, Fault> {
    let Handle { world_id, id } = receiver(stack)?;
    let component = stack.component_argument(2)?;
    stack.push_bool(stack.with_call(world_id, |call| call.has(id, component))?);
    Ok(1)
}

fn with_component(
    stack: Stack,
    change: fn(&mut Call, EntityId, ComponentId) -> Result<(), Fault>,
) -> Result<i32, Fault> {
    let Handle { world_id, id } = receiver(stack)?;
    let component = stack.component_argument(2)?;
    if stack.kind(3) != ValueKind::Nil {
        return Err(Fault::new("e:add and e:remove take only a name; set the fields afterward"));
    }
    stack.with_call(world_id, |call| change(call, id, component)).map(|()| 0)
}

fn despawn(stack: Stack) -> Result<i32, Fault> {
    let Handle { world_id, id } = receiver(stack)?;
    stack.with_call(world_id, |call| call.despawn(id)).map(|()| 0)
}

fn kick(stack: Stack, bans: bool) -> Result<i32, Fault> {
    let Handle { world_id, id } = receiver(stack)?;
    let reason = stack.optional(2, |index| stack.text_argument(index, "the reason"))?;
    stack.with_call(world_id, |call| call.kick(id, reason.unwrap_or_default(), bans)).map(|()| 0)
}

fn send_to(stack: Stack) -> Result<i32, Fault> {
    let Handle { world_id, id } = receiver(stack)?;
    let room = stack.text_argument(2, "the room")?;
    stack.with_call(world_id, |call| call.send_to(id, room)).map(|()| 0)
}

fn teleport(stack: Stack) -> Result<i32, Fault> {
    let Handle { world_id, id } = receiver(stack)?;
    let position = stack.vec2_argument(2, "the position")?;
    stack.with_call(world_id, |call| call.teleport(id, position)).map(|()| 0)
}

fn change_class(stack: Stack) -> Result<i32, Fault> {
    let Handle { world_id, id } = receiver(stack)?;
    let class = stack.class_argument(2)?;
    stack.with_call(world_id, |call| call.change_class(id, class)).map(|()| 0)
}
