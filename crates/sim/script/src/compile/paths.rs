//! The calls that [`crate::paths`] puts in a script, which read and edit a field's collections in place.

use gaggle_world::{Edit, EntityId, FieldId, Operation, Type, Value};

use super::frame::Frame;
use super::value::Val;

/// A place inside a container field.
struct Place<'a> {
    id: EntityId,
    field: FieldId,
    path: Vec<Value>,
    /// The types of the last container and of the path's end.
    parent: &'a Type,
    ty: &'a Type,
}

impl<'a> Frame<'a> {
    /// Follows the keys to a container field, and returns it with the keys after it. If there is none, it returns what
    /// they lead to.
    fn find_field<'k>(
        &mut self,
        mut object: Val,
        keys: &'k [Val],
    ) -> Option<Result<(Place<'a>, &'k [Val]), Val>> {
        for (at, &key) in keys.iter().enumerate() {
            if let Some((id, component)) = object.component()
                && let Some(field) = self.heap.field(component, key)
                && let ty = &self.schema.field(field).ty
                && ty.is_container()
            {
                return Some(Ok((Place { id, field, path: Vec::new(), parent: ty, ty }, &keys[at + 1..])));
            }
            object = self.index(object, key)?;
        }
        Some(Err(object))
    }

    fn step(&self, place: &mut Place<'a>, key: Val) -> Option<()> {
        let step = match place.ty {
            Type::Record(record) => {
                let name = self.heap.constant(key.text()?)?;
                Value::step(self.heap.names_in(&**record)?.iter().position(|&field| field == name)?)
            }
            Type::Map(key_type, _) => self.export(key_type, key)?,
            _ => Value::step(key.index()?),
        };
        (place.parent, place.ty) = (place.ty, place.ty.child(&step)?);
        place.path.push(step);
        Some(())
    }

    /// The place that all the keys lead to, or else the value outside any field that they lead to.
    fn find_place(&mut self, root: Val, keys: &[Val]) -> Option<Result<Place<'a>, Val>> {
        let (mut place, keys) = match self.find_field(root, keys)? {
            Ok(found) => found,
            Err(object) => return Some(Err(object)),
        };
        keys.iter().try_for_each(|&key| self.step(&mut place, key))?;
        Some(Ok(place))
    }

    fn value_at(&self, place: &Place) -> Option<Result<Value, usize>> {
        self.call.value_at(place.id, place.field, &place.path).ok()
    }

    fn len_at(&self, place: &Place) -> Option<usize> {
        place.ty.content().and(self.value_at(place)?.ok()?.child_count())
    }

    fn edit(&mut self, Place { id, field, path, .. }: Place, operation: Operation) -> Option<()> {
        self.call.edit(id, field, Edit { path, operation }).ok()
    }

    pub(super) fn path_get(&mut self, mut object: Val, mut keys: &[Val]) -> Option<Val> {
        // A path may go on through an entity, and into one of its fields.
        loop {
            let mut place;
            (place, keys) = match self.find_field(object, keys)? {
                Ok(found) => found,
                Err(value) => return Some(value),
            };
            while place.ty.is_container()
                && let Some(&key) = keys.split_off_first()
            {
                self.step(&mut place, key)?;
            }
            object = match self.value_at(&place)? {
                Ok(value) => self.import(place.ty, &value)?,
                Err(depth) => (depth + 1 == place.path.len()).then_some(Val::NIL)?,
            };
        }
    }

    pub(super) fn path_len(&mut self, root: Val, keys: &[Val]) -> Option<Val> {
        match self.find_place(root, keys)? {
            Ok(place) => Some((self.len_at(&place)? as f64).into()),
            Err(object) => self.length(object),
        }
    }

    pub(super) fn path_set(&mut self, root: Val, keys: &[Val], value: Val) -> Option<()> {
        let (&last, keys) = keys.split_last()?;
        let mut place = match self.find_place(root, keys)? {
            Ok(place) => place,
            Err(object) => return self.assign(object, last, value),
        };
        self.step(&mut place, last)?;
        let operation = match place.parent {
            Type::Map(..) if value.is_nil() => Operation::Remove,
            Type::Array(_) | Type::List(_) if value.is_nil() => return None,
            _ => Operation::Set(self.export(place.ty, value)?),
        };
        self.edit(place, operation)
    }

    pub(super) fn path_insert(
        &mut self,
        root: Val,
        keys: &[Val],
        position: Option<Val>,
        value: Val,
    ) -> Option<()> {
        let mut place = match self.find_place(root, keys)? {
            Ok(place) => place,
            Err(table) => return self.insert(table, position, value),
        };
        let element = place.ty.element().filter(|_| !value.is_nil())?;
        let index = position.map_or_else(|| self.len_at(&place), Val::index)?;
        place.path.push(Value::step(index));
        let value = self.export(element, value)?;
        self.edit(place, Operation::Insert(value))
    }

    pub(super) fn path_remove(&mut self, root: Val, keys: &[Val], position: Option<Val>) -> Option<Val> {
        let mut place = match self.find_place(root, keys)? {
            Ok(place) => place,
            Err(table) => return self.remove(table, position),
        };
        let (element, len) = (place.ty.element()?, self.len_at(&place)?);
        let index = position.map_or(Some(len.wrapping_sub(1)), Val::index)?;
        if index >= len {
            return Some(Val::NIL);
        }
        place.path.push(Value::step(index));
        let removed = self.value_at(&place)?.ok()?;
        self.edit(place, Operation::Remove)?;
        self.import(element, &removed)
    }

    pub(super) fn path_clear(&mut self, root: Val, keys: &[Val]) -> Option<()> {
        let place = self.find_place(root, keys)?.ok()?;
        self.len_at(&place)?;
        let empty = place.ty.zero();
        self.edit(place, Operation::Set(empty))
    }
}
