//! What Luau's checker itself has found, in the author's words, and without what it merely failed to prove.

use std::collections::HashMap;

use gaggle_project::Severity;
use gaggle_world::did_you_mean;
use luau_analysis::diagnostics::error::types::{TypeMismatch, UnknownSymbolContext};
use luau_analysis::diagnostics::{TypeError, TypeErrorData};
use luau_analysis::types::TypeId;
use luau_syntax::ast::{BinaryOp, Expression, ExpressionKind, IndexNameOp, StatementView};
use luau_syntax::location::Location;

use super::Script;
use super::globals::is_library;
use crate::scripts::conflict::Sort;
use crate::scripts::source::reworded;
use crate::scripts::syntax::{global, global_call, keyed_items, member, string};

impl<'ast> Script<'_, 'ast> {
    pub(super) fn explain_luaus_findings(&self) {
        let module = self.types.model.module();
        let key = |Location { begin, end }| [begin.line, begin.column, end.line, end.column];
        let by_place =
            HashMap::<_, _>::from_iter(self.outline.expressions.iter().map(|&it| (key(it.location()), it)));
        for error in module.errors().iter().take(20 * super::MOST) {
            if let Some((location, message)) =
                self.explain(error, by_place.get(&key(error.location)).copied())
            {
                self.error(location, message);
            }
        }
        for lint in &module.lint_result().warnings {
            self.report(Severity::Warning, lint.location, reworded(&lint.text.to_string()));
        }
    }

    fn explain(&self, error: &TypeError, at: Option<Expression<'ast>>) -> Option<(Location, String)> {
        let own_words = || reworded(&self.types.model.error_message(error).to_string());
        let message = match &error.data {
            TypeErrorData::TypeMismatch(mismatch) => return self.mismatch(mismatch, at?),
            TypeErrorData::OptionalValueAccess(_) => {
                self.check_is_present(match at?.kind() {
                    ExpressionKind::IndexName { expr, .. }
                    | ExpressionKind::IndexExpr { expr, .. }
                    | ExpressionKind::Call { func: expr, .. }
                        if self.may_be_nil(expr) =>
                    {
                        expr
                    }
                    _ => at?,
                });
                return None;
            }
            TypeErrorData::UnknownProperty(it) => return self.no_key(it.table, at?),
            TypeErrorData::UnknownPropButFoundLikeProp(it) => return self.no_key(it.table, at?),
            TypeErrorData::CannotCallNonFunction(it) => self.not_callable(it.ty, at?)?,
            TypeErrorData::NotATable(it) => {
                self.types.only_sort(it.ty).filter(|sort| ![Sort::Table, Sort::Nil].contains(sort))?;
                // `e[name]` is how a script reaches a component whose name it has worked out.
                self.types.shape(it.ty).is_none_or(|shape| !shape.is_defined).then_some(())?;
                format!("this is {}, and not a list or a table", self.types.describe(it.ty))
            }
            TypeErrorData::UnknownSymbol(it) if it.context == UnknownSymbolContext::Type => {
                format!("there is no type `{}`", it.name)
            }
            TypeErrorData::IllegalRequire(it) => {
                let is_used =
                    !matches!(self.outline.parent_statement(at?), Some(StatementView::Expression(_)));
                is_used.then(|| format!("{} returns nothing; end it with `return`", it.module_name))?
            }
            TypeErrorData::SyntaxError(_)
            | TypeErrorData::IncorrectGenericParameterCount(_)
            | TypeErrorData::DuplicateGenericParameter(_) => own_words(),
            TypeErrorData::DuplicateTypeDefinition(it) if it.previous_location.is_some() => own_words(),
            _ => return None,
        };
        Some((error.location, message))
    }

    fn not_callable(&self, ty: TypeId, at: Expression<'ast>) -> Option<String> {
        let sort = self.types.only_sort(ty).filter(|sort| ![Sort::Function, Sort::Nil].contains(sort))?;
        let what = self.types.describe(ty);
        match self.outline.parent_statement(at) {
            Some(StatementView::GenericFor(_)) => (sort != Sort::Table)
                .then(|| format!("{} is {what}, and not a list or a table", self.quoted(at))),
            _ => Some(format!(
                "{} is {what}, and not a function",
                self.quoted(at.as_call().map_or(at, |it| it.func))
            )),
        }
    }

    fn mismatch(&self, mismatch: &TypeMismatch, at: Expression<'ast>) -> Option<(Location, String)> {
        let role = self.role(at).filter(|_| !self.is_told_within(self.outline.resolve(at).location()))?;
        if let Some(text) = string(at) {
            self.check_text(&text, at.location(), mismatch.wanted_type, &role);
        }
        let why = self.conflict_of(at, mismatch.given_type, mismatch.wanted_type)?;
        Some((self.heading(at), format!("{role} {why}")))
    }

    /// `None` for what another pass has held to its type, or what has no type to keep to.
    fn role(&self, value: Expression<'ast>) -> Option<String> {
        let is_it = |other: &Expression| other.as_ptr() == value.as_ptr();
        if let Some(parent) = self.outline.parent_expression(value) {
            return match parent.kind() {
                ExpressionKind::Call { func, .. } if self.engine_function(func).is_some() => None,
                // A list that has no annotation may hold anything.
                ExpressionKind::Call { args, .. }
                    if matches!(global_call(parent), Some(("table", "insert", _)))
                        && !args.first().is_some_and(is_it) =>
                {
                    None
                }
                ExpressionKind::Call { func, args, .. } => {
                    Some(format!("argument {} of {}", args.iter().position(is_it)? + 1, self.quoted(func)))
                }
                ExpressionKind::Table { .. } => {
                    let key =
                        keyed_items(parent).find(|(.., it)| is_it(it)).map(|(key, ..)| format!("`{key}`"));
                    let whole = self.role(parent)?;
                    Some(key.unwrap_or_else(|| format!("each of {whole}")))
                }
                ExpressionKind::Grouped(_) | ExpressionKind::If { .. } => self.role(parent),
                ExpressionKind::IndexExpr { expr, index } if is_it(&index) => self
                    .types
                    .shape_of(expr)
                    .filter(|it| it.is_defined && self.types.is_list(it))
                    .map(|_| "a list's index".into()),
                _ => None,
            };
        }
        match self.outline.parent_statement(value)? {
            StatementView::Assign(it) => {
                let target = *it.vars.get(it.values.iter().position(is_it)?)?;
                let is_annotated = self
                    .outline
                    .path(target)
                    .any(|it| it.as_local().is_some_and(|it| it.local.annotation.is_some()));
                (is_annotated && self.declared_type(target).is_none()).then(|| self.quoted(target))
            }
            StatementView::Local(it) => Some(format!(
                "`{}`",
                self.source.text(it.bindings.get(it.values.iter().position(is_it)?)?.location)
            )),
            StatementView::Return(_) => {
                let function = self.outline.functions_around(value).next()?.as_function()?;
                function.return_annotation.map(|_| "the result".into())
            }
            StatementView::NumericFor(_) => Some("each bound of a `for`".into()),
            _ => None,
        }
    }

    /// A script's own table may get a key anywhere, so only one that it never sets is wrong.
    fn no_key(&self, table: TypeId, at: Expression<'ast>) -> Option<(Location, String)> {
        let (owner, name, location) = member(at)?;
        let sort = self.types.only_sort(table).filter(|sort| !matches!(sort, Sort::Nil | Sort::Extern(_)))?;
        if sort != Sort::Table {
            let is_method = at.as_index_name().is_some_and(|it| it.op == IndexNameOp::Colon);
            let (what, kind) = (self.types.describe(table), if is_method { "method " } else { "" });
            return Some((
                location,
                format!("{} is {what}, which has no {kind}`{name}`", self.quoted(owner)),
            ));
        }
        let shape = self.types.shape(table).filter(|it| !it.is_defined && !it.members.is_empty())?;
        let is_set = self.outline.expressions.iter().any(|&it| {
            self.outline.is_written(it) && member(it).is_some_and(|(_, key, _)| key == name)
                || keyed_items(it).any(|(key, ..)| key == name)
        });
        let parent = self.outline.parent_expression(at).map(|it| it.kind());
        let is_tested = matches!(self.outline.parent_statement(at), Some(StatementView::If(_)))
            || matches!(parent, Some(ExpressionKind::Binary { op: BinaryOp::Or | BinaryOp::And, .. }));
        let advice = did_you_mean(&name, shape.member_names());
        let is_optional = is_set || is_tested && !advice.contains("did you mean");
        (global(owner).is_some_and(is_library) || !is_optional)
            .then(|| (location, format!("{} has no `{name}`{advice}", self.quoted(owner))))
    }
}
