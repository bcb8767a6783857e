//! A rule's reads and writes inside a list, a map or a record.

use super::{Call, cost};
use crate::value::VALUE_BYTES;
use crate::{Edit, EntityId, Fault, FieldId, Growth, Map, Operation, SeenBy, Slot, Type, Value, World};

impl Call<'_> {
    /// Reads what a path leads to inside a field. The inner error is the index of the first step that leads
    /// nowhere.
    pub fn value_at(
        &self,
        id: EntityId,
        field: FieldId,
        path: &[Value],
    ) -> Result<Result<Value, usize>, Fault> {
        self.state.charge(cost::FIELD * (1 + path.len() as i64))?;
        self.state.side.check_field(self.schema(), field)?;
        let mut value = self.container(id, self.slot(id)?, field)?;
        // Only a field and its records' fields read a despawned entity as nil, since a list cannot have gaps.
        let mut ty = Some(&self.schema().field(field).ty);
        for (depth, step) in path.iter().enumerate() {
            let Some(child) = value.child(step) else { return Ok(Err(depth)) };
            value = child;
            ty = ty.filter(|ty| matches!(ty, Type::Record(_))).and_then(|record| record.child(step));
        }
        Ok(Ok(ty.map_or_else(|| value.clone(), |ty| self.nil_if_despawned(ty, value.clone()))))
    }

    /// Changes a part of a field, with the checks of [`Call::set`]. Setting the element after a list's last
    /// appends it, and removing a key that a map does not have does nothing.
    pub fn edit(&mut self, id: EntityId, field: FieldId, edit: Edit) -> Result<(), Fault> {
        if edit.path.is_empty()
            && let Operation::Set(value) = edit.operation
        {
            return self.set(id, field, value);
        }
        self.state.side.check_write(self.schema(), field)?;
        let slot = self.slot(id)?;
        let declared = self.schema().field(field);
        let current = self.container(id, slot, field)?;
        // A built-in list is flat, so an edit reads all of it.
        let flat_len = if let Value::Items(items) = current { items.len() / 4 } else { 0 };
        self.state.charge(cost::FIELD * (1 + edit.path.len() as i64) + flat_len as i64)?;
        let refused = |why| Fault::new(format!("{}{why}", self.schema().field_name(field)));
        let edits = declared.admit_edit(current, edit).map_err(refused)?;
        let Some(edit) = &edits[0] else { return Ok(()) };
        self.charge_for_edit(current, edit)?;
        let apply = |world: &mut World, slot| {
            for edit in edits.into_iter().flatten() {
                world.edit(slot, field, edit).expect("an admitted edit has a valid path");
            }
        };
        if declared.seen_by == SeenBy::Client {
            self.state.changed_others.update(|changed| changed || self.subject() != Some(id));
            apply(self.world, slot);
            return Ok(());
        }
        self.change(id, slot, apply)
    }

    fn container(&self, id: EntityId, slot: Slot, field: FieldId) -> Result<&Value, Fault> {
        self.world.stored(slot, field).ok_or_else(|| match self.schema().field(field) {
            declared if declared.ty.is_inline() => Fault::new(format!(
                "{} is {}, which has no parts",
                self.schema().field_name(field),
                declared.ty.describe()
            )),
            _ => self.missing_component(id, field.component),
        })
    }

    /// A full world still accepts an edit that does not make the field larger.
    fn charge_for_edit(&self, current: &Value, edit: &Edit) -> Result<(), Fault> {
        let Some(value) = edit.operation.value() else {
            return self.world.check_memory(0, Growth::Transient);
        };
        let bytes = value.weight();
        let is_insert = matches!(edit.operation, Operation::Insert(_));
        let place = if is_insert {
            VALUE_BYTES
        } else {
            Map::ENTRY_BYTES + edit.path.last().map_or(0, Value::weight)
        };
        let is_no_larger = || {
            let old = edit.path.iter().try_fold(current, |value, step| value.child(step));
            !is_insert && old.is_some_and(|old| bytes <= old.weight())
        };
        match self.charge_for_memory(place + bytes) {
            Err(_) if is_no_larger() => {
                self.world.check_memory(0, Growth::Transient)?;
                self.state.charge((bytes / cost::BYTES_PER_STEP) as i64)
            }
            outcome => outcome,
        }
    }
}
