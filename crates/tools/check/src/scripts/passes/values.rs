//! Checks a value against the type that the engine wants, including the contents of table and string literals.

use gaggle_world::{FieldId, Type, Value, did_you_mean};
use luau_analysis::types::{PrimitiveTypeKind, TypeId};
use luau_syntax::ast::{BinaryOp, Expression, ExpressionKind, Local, StatementView, TableItem};
use luau_syntax::location::Location;

use super::{ImpliedType, ScriptChecker};
use crate::definitions::Declaration;
use crate::scripts::conflict::TypeCategory;
use crate::scripts::functions::ValueName;
use crate::scripts::syntax::{global_call, member, number, string};
use crate::scripts::types::TableShape;

/// Constants can name one another many times over.
pub const MAX_DEPTH: usize = 8;

impl<'ast> ScriptChecker<'_, 'ast> {
    pub(super) fn check_assignments(&self) {
        for statement in &self.tree.statements {
            match statement.view() {
                StatementView::Assign(assign) => {
                    for (&target, &value) in assign.vars.iter().zip(assign.values) {
                        self.check_assignment(target, value);
                    }
                }
                StatementView::CompoundAssign(assign)
                    if matches!(assign.op, BinaryOp::Add | BinaryOp::Subtract) =>
                {
                    self.check_step(assign.var, assign.value)
                }
                _ => {}
            }
        }
    }

    fn check_assignment(&self, target: Expression<'ast>, value: Expression<'ast>) {
        if self.check_path_assignment(target, value) {
            return;
        }
        let Some((owner, name, _)) = member(target) else { return };
        let Some(shape) = self.types.shape_of(owner).filter(|shape| shape.is_defined) else { return };
        let Some(wanted) = shape.members.get(&name).and_then(|member| member.write_ty) else { return };
        let Some(field) = self.field(target) else {
            return self.check_value(value, wanted, &self.quoted(target));
        };
        let role = self.schema.field_name(field);
        self.check_inserted(value, wanted, &role);
        self.check_value(value, wanted, &role);
        let admitted = number(self.tree.resolve(value))
            .map(|number| self.schema.field(field).admit(Value::Number(number)));
        if let Some(Err(why)) = admitted {
            self.error(value.location(), format!("{role} {why}"));
        }
    }

    /// The field of a component or a resource that the expression refers to.
    pub(super) fn field(&self, expression: Expression<'ast>) -> Option<FieldId> {
        let (owner, name, _) = member(expression)?;
        let &Declaration::Component(id) = self.types.shape_of(owner)?.declaration? else { return None };
        self.schema.component(id).find_field(&name).ok().map(|index| id.field(index))
    }

    /// Reports a fraction that is added to or subtracted from an integer field.
    fn check_step(&self, target: Expression<'ast>, step: Expression<'ast>) {
        if let Some((field, by)) = self.field(target).zip(number(self.tree.resolve(step)))
            && matches!(self.schema.field(field).ty, Type::Number(kind) if kind.is_integer())
            && by.fract() != 0.0
        {
            let name = self.schema.field_name(field);
            self.error(
                step.location(),
                format!("{name} must be a whole number, so it cannot change by {by}"),
            );
        }
    }

    /// Checks what `table.insert` has put into a local list that is now assigned to a field.
    fn check_inserted(&self, list: Expression<'ast>, wanted: TypeId, role: &str) {
        let local = list.as_local().map(|read| read.local).filter(|local| !self.tree.is_variable(local));
        let Some((local, element)) = local.zip(self.types.shape(wanted).and_then(|shape| shape.indexer))
        else {
            return;
        };
        for &read in self
            .functions
            .reads(&ValueName::of_local(local))
            .iter()
            .take_while(|read| read.as_ptr() != list.as_ptr())
        {
            if let Some(("table", "insert", &[into, .., value])) =
                self.tree.parent_expression(read).and_then(global_call)
                && into.as_ptr() == read.as_ptr()
            {
                self.check_literal(value, element.index_result_type, &format!("each of {role}"), 0);
            }
        }
    }

    /// Reports a comparison with a string that the other side can never be.
    pub(super) fn check_comparisons(&self) {
        for expression in &self.tree.expressions {
            let ExpressionKind::Binary { lhs, op: BinaryOp::Equal | BinaryOp::NotEqual, rhs } =
                expression.kind()
            else {
                continue;
            };
            for (value, literal) in [(lhs, rhs), (rhs, lhs)] {
                if let Some((text, ty)) = string(literal).zip(self.declared_type(self.tree.resolve(value))) {
                    self.check_text(&text, literal.location(), ty, &self.quoted(value));
                }
            }
        }
    }

    /// The declared type of one of the engine's members or results, ignoring any refinement by earlier tests.
    pub(super) fn declared_type(&self, expression: Expression<'ast>) -> Option<TypeId> {
        if let ExpressionKind::Call { func, .. } = expression.kind() {
            let function = self.types.function(self.declared_type(func)?)?;
            return self.types.model.graph().flatten_type_pack(function.ret_types).0.first().copied();
        }
        let (owner, name, _) = member(expression)?;
        self.types.shape_of(owner).filter(|shape| shape.is_defined)?.members.get(&name)?.read_ty
    }

    /// `role` is what a message calls the value.
    pub(super) fn check_value(&self, value: Expression<'ast>, wanted: TypeId, role: &str) {
        self.check_literal(value, wanted, role, 0);
        self.check_type(value, wanted, role);
        if self.types.is_needed(wanted) {
            self.check_is_present(value);
        }
    }

    pub(super) fn check_type(&self, value: Expression<'ast>, wanted: TypeId, role: &str) {
        if let Some(why) = self.types.of(value).and_then(|given| self.conflict_of(value, given, wanted))
            && !self.is_reported_within(self.tree.resolve(value).location())
        {
            self.error(self.heading(value), format!("{role} {why}"));
        }
    }

    pub(super) fn conflict_of(
        &self,
        value: Expression<'ast>,
        given: TypeId,
        wanted: TypeId,
    ) -> Option<String> {
        let why = self.types.conflict(given, wanted)?;
        // A variable that Luau believes to be nil has been set since, somewhere that it cannot see.
        let is_stale =
            self.types.is_nil(given) && !matches!(self.tree.resolve(value).kind(), ExpressionKind::Nil);
        (!is_stale).then_some(why)
    }

    pub(super) fn is_reported_within(&self, location: Location) -> bool {
        self.found.borrow().iter().any(|finding| location.encloses(finding.location))
    }

    /// A value's location. For a function it leaves out the body, which may have mistakes of its own.
    pub(super) fn heading(&self, value: Expression) -> Location {
        value.as_function().and_then(|function| function.arg_location).unwrap_or(value.location())
    }

    pub(super) fn check_literal(&self, value: Expression<'ast>, wanted: TypeId, role: &str, depth: usize) {
        let value = self.tree.resolve(value);
        match value.kind() {
            _ if depth > MAX_DEPTH => {}
            _ if let Some(text) = string(value) => self.check_text(&text, value.location(), wanted, role),
            ExpressionKind::If { then_expression: first, else_expression: second, .. }
            | ExpressionKind::Binary { lhs: first, op: BinaryOp::Or, rhs: second } => {
                for branch in [first, second] {
                    self.check_literal(branch, wanted, role, depth + 1);
                }
            }
            ExpressionKind::Binary { op: BinaryOp::And, rhs, .. } => {
                self.check_literal(rhs, wanted, role, depth + 1)
            }
            ExpressionKind::FunctionLiteral(function) => {
                let [wanted] = self.types.truthy(wanted)[..] else { return };
                let Some((passed, false)) =
                    self.types.function(wanted).map(|function| self.types.parameters(function))
                else {
                    return;
                };
                if let Some(extra) =
                    function.args.get(passed.len()).filter(|parameter| !self.is_optional(parameter, value))
                {
                    let name = self.source.text(extra.location);
                    let count = arguments(passed.len());
                    self.error(extra.location, format!("`{name}` is always nil: {role} is passed {count}"));
                }
            }
            ExpressionKind::Table { items } => {
                let mut shapes = self
                    .types
                    .options(wanted)
                    .into_iter()
                    .filter_map(|ty| self.types.shape(ty))
                    .filter(|shape| !shape.is_extern);
                if let Some(shape) = shapes.next().filter(|_| shapes.next().is_none()) {
                    for item in items {
                        self.check_item(item, &shape, role, depth + 1);
                    }
                }
            }
            _ => {}
        }
    }

    /// A named function may have other callers, which pass it more.
    fn is_optional(&self, parameter: &Local, function: Expression<'ast>) -> bool {
        parameter.name.bytes().starts_with(b"_") || self.tree.parent_expression(function).is_none()
    }

    pub(super) fn check_item(&self, item: &TableItem<'ast>, shape: &TableShape, role: &str, depth: usize) {
        let element = shape.indexer.map(|indexer| indexer.index_result_type);
        let (value, wanted, role) = match *item {
            TableItem::List { value } if let Some(element) = element => {
                (value, element, format!("each of {role}"))
            }
            TableItem::List { value } => {
                let example = shape.member_names().next().map(|name| format!(", as in `{name} = ...`"));
                return self.error(
                    self.heading(value),
                    format!("each value in {role} needs its name{}", example.unwrap_or_default()),
                );
            }
            TableItem::Record { key, value } | TableItem::General { key, value } => {
                let Some(name) = string(key) else { return };
                let wanted = shape.members.get(&name).and_then(|member| member.read_ty);
                let Some(wanted) = wanted.or(element.filter(|_| !self.types.is_list(shape))) else {
                    self.record_missing(shape, &name, || ImpliedType::Written(self.field_type_for(value)));
                    return self.error(key.location(), unknown_key(shape, &name));
                };
                self.check_length(shape, &name, value);
                match shape.declaration {
                    Some(Declaration::Record { name: record, .. }) => {
                        (value, wanted, format!("{record}.{name}"))
                    }
                    _ => (value, wanted, format!("`{name}`")),
                }
            }
        };
        self.check_literal(value, wanted, &role, depth);
        // A key that is nil is one that is left out.
        let given = self.types.of(value).map(|ty| self.types.options(ty)).unwrap_or_default();
        if given.iter().any(|&ty| !self.types.is_nil(ty) && self.types.conflict(ty, wanted).is_some()) {
            self.check_type(value, wanted, &role);
        }
    }

    pub(super) fn check_text(&self, text: &str, location: Location, wanted: TypeId, role: &str) {
        let options = self.types.options(wanted);
        let is_free = |&ty: &TypeId| {
            self.types.value_kind(ty).is_none() || self.types.is_primitive(ty, PrimitiveTypeKind::String)
        };
        if options.iter().any(is_free)
            || options.iter().all(|&ty| self.types.value_kind(ty) != Some(TypeCategory::Text))
        {
            return;
        }
        if let Some(names) = options.iter().find_map(|&ty| self.types.names(ty)) {
            if let Some((severity, message)) = names.judge(text, self.schema, self.folder) {
                self.report(severity, location, message);
            }
            return;
        }
        let choices = Vec::from_iter(options.iter().filter_map(|&ty| self.types.text(ty)));
        if !choices.iter().any(|choice| choice == text) {
            let advice = did_you_mean(text, choices.iter().map(String::as_str));
            self.error(location, format!("{role} cannot be \"{text}\"{advice}"));
        }
    }
}

pub(super) fn arguments(count: usize) -> String {
    match count {
        0 => "no arguments".into(),
        1 => "1 argument".into(),
        _ => format!("{count} arguments"),
    }
}

pub(super) fn unknown_key(shape: &TableShape, name: &str) -> String {
    let advice = did_you_mean(name, shape.member_names());
    match shape.declaration {
        Some(Declaration::Record { name: record, .. }) => format!("{record} has no field `{name}`{advice}"),
        _ if shape.name == "Query" => format!("a query has no `{name}`{advice}"),
        _ if shape.members.is_empty() => format!("a list has no keys, such as `{name}`"),
        _ => format!("there is no option `{name}`{advice}"),
    }
}
