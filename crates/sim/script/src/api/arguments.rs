//! Reads a native function's arguments, with error messages that a game's author can act on.

use gaggle_world::builtin::CHUNK;
use gaggle_world::{ClassId, ComponentId, ComponentSet, Fault, Query, did_you_mean};
use glam::Vec2;

use crate::handle::{Handle, WorldId};
use crate::vm::{Stack, ValueKind};

/// A table of options, which the script may have left out.
#[derive(Clone, Copy)]
pub(super) struct OptionTable<'vm>(Stack<'vm>, Option<i32>);

impl<'vm> OptionTable<'vm> {
    /// Reads one option. `read` is one of the stack's argument readers, such as [`Stack::number_argument`].
    pub fn read<T>(
        self,
        key: &str,
        read: impl FnOnce(Stack<'vm>, i32, &str) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        let Self(stack, Some(table)) = self else { return Ok(None) };
        stack.optional(stack.push_field(table, key), |index| read(stack, index, key))
    }
}

impl<'vm> Stack<'vm> {
    /// The error for an argument of the wrong type. `role` names the argument: "the radius".
    #[cold]
    pub(super) fn argument_error(self, index: i32, role: &str, wanted: &str) -> Fault {
        Fault::new(format!("{}: {role} must be {wanted}, not {}", self.native_name(), self.describe(index)))
    }

    /// The name of the running native function.
    pub(crate) fn native_name(self) -> String {
        self.frame(0).and_then(|frame| frame.function).unwrap_or_default()
    }

    pub(super) fn number_argument(self, index: i32, role: &str) -> Result<f64, Fault> {
        self.number(index).ok_or_else(|| self.argument_error(index, role, "a number"))
    }

    pub(super) fn bool_argument(self, index: i32, role: &str) -> Result<bool, Fault> {
        self.boolean(index).ok_or_else(|| self.argument_error(index, role, "true or false"))
    }

    pub(super) fn vec2_argument(self, index: i32, role: &str) -> Result<Vec2, Fault> {
        self.vector(index)
            .map(|[x, y, _]| Vec2::new(x, y))
            .ok_or_else(|| self.argument_error(index, role, "a vec2"))
    }

    pub(super) fn text_argument(self, index: i32, role: &str) -> Result<&'vm str, Fault> {
        self.text(index).ok_or_else(|| self.argument_error(index, role, "a string"))
    }

    pub(super) fn entity_argument(self, index: i32, role: &str) -> Result<Handle, Fault> {
        Handle::entity_at(self, index).ok_or_else(|| self.argument_error(index, role, "an entity"))
    }

    pub(super) fn table_argument(self, index: i32, role: &str) -> Result<i32, Fault> {
        (self.kind(index) == ValueKind::Table)
            .then_some(index)
            .ok_or_else(|| self.argument_error(index, role, "a table"))
    }

    /// Reads an argument that may be left out.
    pub(super) fn optional<T>(
        self,
        index: i32,
        read: impl FnOnce(i32) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        (self.kind(index) != ValueKind::Nil).then(|| read(index)).transpose()
    }

    pub(super) fn class_argument(self, index: i32) -> Result<ClassId, Fault> {
        let schema = &self.host().schema;
        self.with_text(index, |name| schema.find_class(name))
            .unwrap_or_else(|| Err(self.argument_error(index, "the class", "a string")))
    }

    /// Returns the index among the schema's actions of the action that the argument names.
    pub(super) fn action_argument(self, index: i32) -> Result<usize, Fault> {
        let schema = &self.host().schema;
        let name = self.text(index).unwrap_or("?");
        let names = || schema.actions().iter().map(|&(_, field)| schema.field(field).name.as_str());
        let unknown = || Fault::new(format!("there is no action `{name}`{}", did_you_mean(name, names())));
        names().position(|action| action == name).ok_or_else(unknown)
    }

    #[inline]
    pub(super) fn component_argument(self, index: i32) -> Result<ComponentId, Fault> {
        match self.atom(index).and_then(|atom| self.host().names.component(atom)) {
            Some(component) => Ok(component),
            None => self.host().schema.find_component(self.text_argument(index, "a component's name")?),
        }
    }

    pub(super) fn query_argument(self, index: i32) -> Result<Query, Fault> {
        self.query_in(self.table_argument(index, "the query")?)
    }

    pub(crate) fn query_in(self, table: i32) -> Result<Query, Fault> {
        let mut query = Query::default().without([CHUNK]);
        self.each_pair(table, |key, value| match self.with_text(key, |key| key == "without") {
            None => self.add_component(&mut query.with, value),
            Some(true) => self.each_pair(self.table_argument(value, "`without`")?, |_, name| {
                self.add_component(&mut query.without, name)
            }),
            Some(false) => {
                let wrong = self.text(key).unwrap_or_default();
                Err(Fault::new(format!("a query has no `{wrong}`{}", did_you_mean(wrong, ["without"]))))
            }
        })?;
        Ok(query)
    }

    /// A query may not name a component twice, which also bounds the work.
    fn add_component(self, set: &mut ComponentSet, name: i32) -> Result<(), Fault> {
        let component = self.component_argument(name)?;
        if set.contains(component) {
            return Err(Fault::new(format!(
                "a query names {} twice",
                self.host().schema.component(component).name
            )));
        }
        set.insert(component);
        Ok(())
    }

    /// Reads a table of options that may be left out, and may have only the `valid` keys.
    pub(super) fn options(self, index: i32, valid: &[&str]) -> Result<OptionTable<'vm>, Fault> {
        Ok(OptionTable(self, self.optional(index, |table| self.check_options(table, valid).map(|()| table))?))
    }

    /// Fails if the table of options has any key but these.
    pub(super) fn check_options(self, table: i32, valid: &[&str]) -> Result<(), Fault> {
        self.each_pair(self.table_argument(table, "the options")?, |key, _| {
            if self.with_text(key, |name| valid.contains(&name)) == Some(true) {
                return Ok(());
            }
            let wrong = self.text(key).unwrap_or("?");
            let advice = did_you_mean(wrong, valid.iter().copied());
            Err(Fault::new(format!("there is no option `{wrong}`{advice}")))
        })
    }

    /// Reads a number from one of the running native function's upvalues.
    #[inline]
    pub(super) fn captured_number(self, number: i32) -> usize {
        self.number(self.captured(number)).expect("the native captured a number") as usize
    }

    /// The world that the running native function works on, which is its first upvalue.
    #[inline]
    pub(super) fn captured_world_id(self) -> WorldId {
        WorldId(self.captured_number(0) as u16)
    }
}
