//! The functions that a rewritten script calls. Each takes a root and then a path's keys.
//!
//! Indexing a table can run script code, so a function holds a converted path only while it does not index one.

use std::cmp::Ordering;
use std::ops::Range;

use gaggle_world::{Edit, Fault, FieldId, Operation, Type, Value};

use crate::handle::Handle;
use crate::native::Native;
use crate::values::{push_value, read_value};
use crate::vm::{Stack, ValueKind};

/// These are no part of the script API, and so are not declared in it.
const NATIVES: [(&str, Native); 7] = [
    ("__path_get", Native::function(c"index", get)),
    ("__path_len", Native::function(c"length", len)),
    ("__path_set", Native::function(c"assignment", set)),
    ("__path_insert", Native::function(c"table.insert", |stack| table_function(stack, insert))),
    ("__path_remove", Native::function(c"table.remove", |stack| table_function(stack, remove))),
    ("__path_clear", Native::function(c"table.clear", |stack| table_function(stack, clear))),
    ("__path_sort", Native::function(c"table.sort", |stack| table_function(stack, sort))),
];

/// A step that no list, map or record has.
const NOWHERE: Value = Value::Bool(false);

pub(crate) fn install(stack: Stack, globals: i32) {
    for (name, native) in &NATIVES {
        stack.push_declared(native, 0);
        stack.set_field(globals, name);
    }
}

/// A value with its type, or `None` for nil.
type Found<'vm> = Option<(&'vm Type, Value)>;

/// A container field, and the keys on the stack that lead into it.
struct Place<'vm> {
    stack: Stack<'vm>,
    handle: Handle,
    field: FieldId,
    keys: Range<i32>,
}

/// Indexes the value at `object` with each key until one is a container field. If none is, the error is the
/// index of the last result.
fn find_field(stack: Stack, mut object: i32, keys: Range<i32>) -> Result<Place, i32> {
    let host = stack.host();
    for key in keys.clone() {
        if let Some((handle, component)) = Handle::component_at(stack, object)
            && let Some(index) = stack.atom(key).and_then(|atom| host.names.field(component, atom))
            && host.schema.field(component.field(index)).ty.is_container()
        {
            return Ok(Place { stack, handle, field: component.field(index), keys: key + 1..keys.end });
        }
        object = stack.push_indexed(object, key);
    }
    Err(object)
}

/// Converts a key to a step into a container. The error is worded to follow the container's name.
fn read_step(stack: Stack, key: i32, ty: &Type) -> Result<Value, String> {
    match ty {
        Type::Record(record) => match stack.with_text(key, |name| record.find_field(name)) {
            Some(Ok(index)) => Ok(Value::step(index.into())),
            Some(Err(fault)) => Err(format!("cannot take that: {}", fault.message)),
            None => Err(format!("takes its fields by name, not by {}", stack.describe(key))),
        },
        Type::Map(key_type, _) => {
            read_value(stack, key, key_type).map_err(|why| format!("has a key that {why}"))
        }
        Type::Array(_) | Type::List(_) => {
            let step = stack.number(key).map(|position| Value::Number(position - 1.0));
            step.filter(|step| step.as_index().is_some()).ok_or_else(|| {
                let found =
                    stack.number(key).map_or_else(|| stack.describe(key), |number| number.to_string());
                format!("is a list, whose positions are whole numbers from 1, not {found}")
            })
        }
        Type::Vec2 => Err("is a vec2, which cannot be changed: assign a new vec2(x, y)".into()),
        _ => Err(format!("is {}, which has no parts", ty.describe())),
    }
}

/// Like [`read_step`], but a wrong key is no error, and no time is spent on describing it.
fn find_step(stack: Stack, key: i32, ty: &Type) -> Option<Value> {
    match (ty, ty.key()) {
        (Type::Record(record), _) => stack
            .with_text(key, |name| record.fields.iter().position(|field| field.name == name))?
            .map(Value::step),
        (_, Some(Type::Choice(choices))) => {
            stack.with_text(key, |name| choices.find(name))?.map(Value::Choice)
        }
        _ => read_step(stack, key, ty).ok(),
    }
}

impl<'vm> Place<'vm> {
    fn ty(&self) -> &'vm Type {
        &self.stack.host().schema.field(self.field).ty
    }

    #[cold]
    fn fault(&self, path: &[Value], why: &str) -> Fault {
        let field = self.stack.host().schema.field_name(self.field);
        Fault::new(format!("{field}{} {why}", self.ty().describe_path(path)))
    }

    fn value_at(&self, path: &[Value]) -> Result<Result<Value, usize>, Fault> {
        self.stack.with_call(self.handle.world_id, |call| call.value_at(self.handle.id, self.field, path))
    }

    /// Follows the keys for as long as they lead into containers. It returns what they lead to, and the keys
    /// that are left.
    fn read(&self) -> Result<(Found<'vm>, Range<i32>), Fault> {
        let mut ty = self.ty();
        let mut path = Vec::with_capacity(self.keys.len());
        for key in self.keys.clone() {
            if !ty.is_container() {
                break;
            }
            let Some(step) = find_step(self.stack, key, ty) else {
                path.push(NOWHERE);
                break;
            };
            ty = ty.child(&step).expect("the step was read for this type");
            path.push(step);
        }
        let (found, used) = match self.value_at(&path)? {
            Ok(value) => (Some((ty, value)), path.len()),
            Err(depth) => (None, depth + 1),
        };
        Ok((found, self.keys.start + used as i32..self.keys.end))
    }

    /// If the keys lead to or through an entity, pushes it and returns the keys that are left. What they lead to
    /// is then no part of this field.
    fn push_entity_on_path(&self) -> Result<Option<Range<i32>>, Fault> {
        let mut ty = self.ty();
        for key in self.keys.clone() {
            let child = if let Type::Record(_) = ty {
                find_step(self.stack, key, ty).and_then(|step| ty.child(&step))
            } else {
                ty.content()
            };
            let Some(child) = child else { break };
            ty = child;
        }
        let Type::Entity = ty else { return Ok(None) };
        let (found, rest) = self.read()?;
        self.push(found);
        Ok(Some(rest))
    }

    fn push(&self, found: Found) {
        match found {
            Some((ty, value)) => push_value(self.stack, self.handle.world_id, ty, &value),
            None => self.stack.push_nil(),
        }
    }

    /// Converts all the keys for a write, and returns the types of the last container and of the path's end.
    fn path(&self) -> Result<(Vec<Value>, &'vm Type, &'vm Type), Fault> {
        let (mut parent, mut ty) = (self.ty(), self.ty());
        let mut path = Vec::with_capacity(self.keys.len() + 1);
        for key in self.keys.clone() {
            let step = read_step(self.stack, key, ty).map_err(|why| self.fault(&path, &why))?;
            parent = ty;
            ty = ty.child(&step).expect("the step was read for this type");
            path.push(step);
        }
        Ok((path, parent, ty))
    }

    fn existing(&self, path: &[Value]) -> Result<Value, Fault> {
        self.value_at(path)?.map_err(|depth| self.fault(&path[..=depth], "is nil; assign it first"))
    }

    fn len(&self, path: &[Value]) -> Result<usize, Fault> {
        Ok(self.existing(path)?.child_count().unwrap_or_default())
    }

    /// The path to a list, with the list's type and its elements' type.
    fn list(&self) -> Result<(Vec<Value>, &'vm Type, &'vm Type), Fault> {
        let (path, _, ty) = self.path()?;
        match ty.element() {
            Some(element) => Ok((path, ty, element)),
            None => Err(self.fault(
                &path,
                &format!("is {}, and {} takes a list", ty.describe(), self.stack.native_name()),
            )),
        }
    }

    fn argument(&self, path: &[Value], index: i32, ty: &Type) -> Result<Value, Fault> {
        read_value(self.stack, index, ty).map_err(|why| self.fault(path, &why))
    }

    fn edit(&self, path: Vec<Value>, operation: Operation) -> Result<(), Fault> {
        self.stack.with_call(self.handle.world_id, |call| {
            call.edit(self.handle.id, self.field, Edit { path, operation })
        })
    }
}

/// Pushes what the keys lead to from the value at index 1. With `counts`, it pushes the length instead of a list or
/// a map that they lead to, and returns true.
fn push_end(stack: Stack, counts: bool) -> Result<bool, Fault> {
    let mut object = 1;
    let mut keys = 2..stack.top() + 1;
    // A path may go on through an entity, and into one of its fields.
    while let Ok(place) = find_field(stack, object, keys) {
        let (found, rest) = place.read()?;
        match found {
            Some((ty, value)) if counts && rest.is_empty() && ty.content().is_some() => {
                stack.push_number(value.child_count().unwrap_or_default() as f64);
                return Ok(true);
            }
            found => place.push(found),
        }
        object = stack.top();
        keys = rest;
    }
    Ok(false)
}

fn get(stack: Stack) -> Result<i32, Fault> {
    push_end(stack, false).map(|_| 1)
}

fn len(stack: Stack) -> Result<i32, Fault> {
    if !push_end(stack, true)? && !stack.push_length(stack.top()) {
        return Err(Fault::new(format!("attempt to get length of {}", stack.describe(-1))));
    }
    Ok(1)
}

fn set(stack: Stack) -> Result<i32, Fault> {
    let value = stack.top();
    let last_key = value - 1;
    if last_key < 2 {
        return Err(Fault::new("an assignment needs a key and a value"));
    }
    let mut object = 1;
    let mut keys = 2..last_key;
    // The last key is left out of the search, because assigning a whole field is an ordinary write.
    let place = loop {
        let place = match find_field(stack, object, keys) {
            Ok(place) => place,
            Err(object) => {
                stack.assign(object, last_key, value);
                return Ok(0);
            }
        };
        let Some(rest) = place.push_entity_on_path()? else {
            break Place { keys: place.keys.start..value, ..place };
        };
        object = stack.top();
        keys = rest;
    };
    let (path, parent, ty) = place.path()?;
    let operation = match parent {
        Type::Map(..) if stack.kind(value) == ValueKind::Nil => Operation::Remove,
        Type::Array(_) | Type::List(_) if stack.kind(value) == ValueKind::Nil => {
            let (index, list) = path.split_last().expect("the path has the last key");
            match (index.as_index().unwrap_or_default() + 1).cmp(&place.len(list)?) {
                Ordering::Less => {
                    return Err(
                        place.fault(&path, "cannot be nil, since a list has no gaps; use table.remove")
                    );
                }
                Ordering::Equal => Operation::Remove,
                Ordering::Greater => return Ok(0),
            }
        }
        _ => Operation::Set(place.argument(&path, value, ty)?),
    };
    place.edit(path, operation).map(|()| 0)
}

/// The arguments are the library's own function, the number of keys, the root, the keys, and then the call's other
/// arguments. `edit` gets the indexes of the last.
fn table_function(stack: Stack, edit: fn(&Place, Range<i32>) -> Result<i32, Fault>) -> Result<i32, Fault> {
    let end = stack.top() + 1;
    let key_count = stack.number(2).map(|count| count as i32).filter(|count| (1..=end - 4).contains(count));
    let mut keys = 4..4 + key_count.ok_or_else(|| Fault::new("a path has the wrong number of keys"))?;
    let arguments = keys.end..end;
    let mut object = 3;
    let table = loop {
        let place = match find_field(stack, object, keys) {
            Ok(place) => place,
            Err(table) => break table,
        };
        let Some(rest) = place.push_entity_on_path()? else { return edit(&place, arguments) };
        object = stack.top();
        keys = rest;
    };
    let base = stack.top();
    for index in [1, table].into_iter().chain(arguments.clone()) {
        stack.push_copy(index);
    }
    stack.call(1 + arguments.len() as i32, None);
    Ok(stack.top() - base)
}

fn insert(place: &Place, arguments: Range<i32>) -> Result<i32, Fault> {
    let (mut path, ty, element) = place.list()?;
    let step = match arguments.len() {
        1 => Value::step(place.len(&path)?),
        2 => read_step(place.stack, arguments.start, ty).map_err(|why| place.fault(&path, &why))?,
        _ => return Err(Fault::new("wrong number of arguments to 'insert'")),
    };
    path.push(step);
    if place.stack.kind(arguments.end - 1) == ValueKind::Nil {
        return Err(place.fault(&path, &format!("must be {}, not nil", element.describe())));
    }
    let value = place.argument(&path, arguments.end - 1, element)?;
    place.edit(path, Operation::Insert(value)).map(|()| 0)
}

/// As in Luau, a position outside the list removes nothing.
fn remove(place: &Place, arguments: Range<i32>) -> Result<i32, Fault> {
    let stack = place.stack;
    let (mut path, _, element) = place.list()?;
    let len = place.len(&path)? as f64;
    let position = match arguments.clone().next().filter(|&index| stack.kind(index) != ValueKind::Nil) {
        Some(index) => stack.number(index).map(f64::trunc).ok_or_else(|| {
            Fault::new(format!("table.remove: the position must be a number, not {}", stack.describe(index)))
        })?,
        None => len,
    };
    if !(1.0..=len).contains(&position) {
        return Ok(0);
    }
    path.push(Value::Number(position - 1.0));
    let removed = place.existing(&path)?;
    place.edit(path, Operation::Remove)?;
    push_value(stack, place.handle.world_id, element, &removed);
    Ok(1)
}

fn clear(place: &Place, _: Range<i32>) -> Result<i32, Fault> {
    let (path, _, ty) = place.path()?;
    if ty.content().is_none() {
        return Err(
            place.fault(&path, &format!("is {}, and table.clear takes a list or a map", ty.describe()))
        );
    }
    place.existing(&path)?;
    place.edit(path, Operation::Set(ty.zero())).map(|()| 0)
}

/// Sorts a copy with Luau's own function, and assigns it.
fn sort(place: &Place, arguments: Range<i32>) -> Result<i32, Fault> {
    let stack = place.stack;
    let copy = {
        let (path, ty, _) = place.list()?;
        push_value(stack, place.handle.world_id, ty, &place.existing(&path)?);
        stack.push_clone(stack.top())
    };
    for index in [1, copy].into_iter().chain(arguments.clone()) {
        stack.push_copy(index);
    }
    stack.call(1 + arguments.len() as i32, Some(0));
    let (path, ty, _) = place.list()?;
    let sorted = place.argument(&path, copy, ty)?;
    place.edit(path, Operation::Set(sorted)).map(|()| 0)
}
