//! Checks the keys of maps, and writes through a path into a list, a map or a record.

use gaggle_world::{Field, Type, Value, did_you_mean};
use luau_syntax::ast::{Expression, ExpressionKind};

use super::ScriptChecker;
use super::state::TABLE_CHANGERS;
use crate::scripts::syntax::{global_call, member, number};

/// Longer than any path into a field.
const MAX_STEPS: usize = 2 * gaggle_world::limits::NESTING;

/// A container field, or a part of one.
pub(super) struct Part<'a, 'ast> {
    /// The expression that names the field, such as `e.Bag.items`.
    root: Expression<'ast>,
    /// The field, or the record's field, whose bounds apply.
    bounded_by: &'a Field,
    pub ty: &'a Type,
    /// Whether it is reached through a local or brackets, and so is a frozen copy.
    pub is_copy: bool,
}

fn indexed(step: Expression<'_>) -> Option<Expression<'_>> {
    match step.kind() {
        ExpressionKind::IndexName { expr, .. } | ExpressionKind::IndexExpr { expr, .. } => Some(expr),
        _ => None,
    }
}

impl<'a, 'ast> ScriptChecker<'a, 'ast> {
    pub(super) fn part(&self, expression: Expression<'ast>) -> Option<Part<'a, 'ast>> {
        self.part_within(expression, MAX_STEPS)
    }

    fn part_within(&self, written: Expression<'ast>, steps: usize) -> Option<Part<'a, 'ast>> {
        let expression = self.tree.resolve(written);
        let is_copy = expression.as_ptr() != written.as_ptr();
        if let Some(id) = self.field(expression) {
            let field = self.schema.field(id);
            return field.ty.is_container().then_some(Part {
                root: expression,
                bounded_by: field,
                ty: &field.ty,
                is_copy,
            });
        }
        let parent = self.part_within(indexed(expression)?, steps.checked_sub(1)?)?;
        let (bounded_by, ty) = match parent.ty {
            Type::Record(record) => {
                let field = &record.fields[usize::from(record.find_field(&member(expression)?.1).ok()?)];
                (field, &field.ty)
            }
            ty => (parent.bounded_by, ty.content()?),
        };
        Some(Part { bounded_by, ty, is_copy: is_copy || parent.is_copy, ..parent })
    }

    /// The container that an expression edits in place, if it is changed.
    pub(super) fn editable(&self, table: Expression<'ast>) -> Option<Part<'a, 'ast>> {
        self.part(table).filter(|part| !part.is_copy && part.ty.is_container())
    }

    /// Whether a table that Luau takes for a list may be a map with whole numbers as its keys.
    pub(super) fn may_be_map(&self, table: Expression<'ast>) -> bool {
        if self.tree.resolve(table).as_call().is_some_and(|call| self.engine_function(call.func).is_some()) {
            return false;
        }
        let has_number_keys = |ty: &Type| matches!(ty.key(), Some(Type::Number(_)));
        let mut fields = self
            .schema
            .components()
            .flat_map(|(_, component)| &component.fields)
            .chain(self.schema.events().flat_map(|(_, event)| event.fields()));
        self.part(table).map_or_else(
            || fields.any(|field| field.ty.contains(has_number_keys)),
            |part| part.ty.key().is_some(),
        )
    }

    pub(super) fn check_paths(&self) {
        for &expression in &self.tree.expressions {
            if let Some(table) = indexed(expression) {
                self.check_key(table, expression);
                if self.tree.is_written(expression)
                    && let Some(part) = self.editable(table)
                {
                    self.check_is_writable(&part);
                }
            } else if let Some(("table", name, arguments @ &[table, ..])) = global_call(expression)
                && TABLE_CHANGERS.contains(&name)
                && let Some(part) = self.editable(table)
            {
                self.check_is_writable(&part);
                if part.ty.element().is_none() && (name != "clear" || part.ty.key().is_none()) {
                    let advice =
                        if part.ty.key().is_some() { "; assign a key, or set it to nil" } else { "" };
                    let message = format!(
                        "{} is {}, and table.{name} takes a list{advice}",
                        self.quoted(table),
                        part.ty.describe()
                    );
                    self.error(table.location(), message);
                } else if let ("insert", &[_, .., value]) = (name, arguments) {
                    self.check_element(table, &part, value);
                }
            }
        }
    }

    fn check_is_writable(&self, part: &Part<'a, 'ast>) {
        let Some((owner, name, location)) = member(part.root) else { return };
        let Some(shape) = self.types.shape_of(owner) else { return };
        if shape.members.get(&name).is_some_and(|member| member.write_ty.is_none()) {
            self.error(location, self.read_only(owner, &shape, &name));
        } else {
            self.check_is_not_servers_player(owner, &shape, location);
        }
    }

    fn check_key(&self, table: Expression<'ast>, step: Expression<'ast>) {
        let Some(part) = self.part(table) else { return };
        let Some(key_type) = part.ty.key() else { return };
        let role = format!("a key of {}", self.quoted(table));
        match (member(step), key_type, step.kind()) {
            (Some((_, name, location)), Type::Choice(choices), _) if choices.find(&name).is_none() => {
                self.error(
                    location,
                    format!("{role} cannot be \"{name}\"{}", did_you_mean(&name, choices.names())),
                );
            }
            (Some((.., location)), Type::Number(_), _) => {
                self.error(location, format!("{role} must be a whole number, not a string"))
            }
            (None, _, ExpressionKind::IndexExpr { index, .. }) => {
                if let Some(indexer) = self.types.shape_of(table).and_then(|shape| shape.indexer) {
                    self.check_type(index, indexer.index_type, &role);
                }
                self.check_number(index, &Field::new("", key_type.clone()), &role);
            }
            _ => {}
        }
    }

    /// Checks a value that is assigned through a path. Returns false if the target is no element or entry.
    pub(super) fn check_path_assignment(&self, target: Expression<'ast>, value: Expression<'ast>) -> bool {
        let Some((table, parent)) = indexed(target).and_then(|table| Some((table, self.editable(table)?)))
        else {
            return false;
        };
        if parent.ty.content().is_none() {
            if let Some(part) = self.part(target) {
                self.check_number(value, part.bounded_by, &self.quoted(target));
            }
            return false;
        }
        // Nil removes the element.
        if !self.types.of(value).is_some_and(|ty| self.types.is_nil(ty)) {
            self.check_element(table, &parent, value);
        }
        true
    }

    fn check_element(&self, table: Expression<'ast>, part: &Part, value: Expression<'ast>) {
        let role = format!("each of {}", self.quoted(table));
        if let Some(indexer) = self.types.shape_of(table).and_then(|shape| shape.indexer) {
            self.check_literal(value, indexer.index_result_type, &role, 0);
            self.check_type(value, indexer.index_result_type, &role);
        }
        if let Some(element @ Type::Number(_)) = part.ty.content() {
            self.check_number(value, &Field::new("", element.clone()).bounds(part.bounded_by.bounds), &role);
        }
    }

    /// Checks a constant against the bounds of a number field.
    fn check_number(&self, value: Expression<'ast>, field: &Field, role: &str) {
        if let Type::Number(_) = field.ty
            && let Some(Err(why)) =
                number(self.tree.resolve(value)).map(|number| field.admit(Value::Number(number)))
        {
            self.error(value.location(), format!("{role} {why}"));
        }
    }
}
