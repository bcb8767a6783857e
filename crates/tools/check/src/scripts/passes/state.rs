//! Finds changes that cannot last: to frozen tables, and to variables that outlive a rule's call.

use std::collections::HashSet;

use luau_syntax::ast::{Expression, ExpressionKind};

use super::ScriptChecker;
use super::loading::Literals;
use crate::definitions::{Declaration, api};
use crate::scripts::syntax::{global, global_call};

const FROZEN_MODULE: &str = "what a module returns is frozen; keep what changes in a field";
pub(super) const TABLE_CHANGERS: [&str; 4] = ["insert", "remove", "sort", "clear"];

impl<'ast> ScriptChecker<'_, 'ast> {
    pub(super) fn check_state(&self) {
        let at_load = self.functions_run_at_load();
        let mut reported = HashSet::new();
        for &expression in &self.tree.expressions {
            let (target, table) = match (expression.kind(), global_call(expression)) {
                (_, Some(("table", name, &[table, ..]))) if TABLE_CHANGERS.contains(&name) => {
                    (table, Some(table))
                }
                (_, Some(("rawset", "", &[table, ..]))) => (table, Some(table)),
                _ if !self.tree.is_written(expression) => continue,
                (ExpressionKind::IndexName { expr, .. } | ExpressionKind::IndexExpr { expr, .. }, _) => {
                    (expression, Some(expr))
                }
                _ => (expression, None),
            };
            let is_raw = matches!(global_call(expression), Some(("rawset", ..)));
            if !is_raw && table.is_some_and(|table| self.editable(table).is_some()) {
                continue;
            }
            if let Some(message) = table.and_then(|table| self.frozen(table)) {
                self.error(target.location(), message);
            } else if let Some((variable, message)) = self.persistent_variable(target, table, &at_load)
                && reported.insert(variable)
            {
                self.error(target.location(), message);
            }
        }
    }

    fn frozen(&self, table: Expression<'ast>) -> Option<String> {
        for step in self.tree.path(table) {
            let shape = self.types.shape_of(step).unwrap_or_default();
            match shape.declaration {
                // What a handle leads to is in the world, wherever the handle was kept.
                _ if shape.is_extern => return None,
                _ if let Some(field) = self.field(step) => {
                    let name = self.schema.field_name(field);
                    return self.schema.field(field).ty.is_container().then(|| {
                        format!("{name} reads as a frozen copy: write through a path that starts at the field, or change a `table.clone` and assign it")
                    });
                }
                Some(Declaration::Record { section: "events" | "commands" | "messages", name })
                    if step.as_local().is_some() && self.tree.constant(step).is_none() =>
                {
                    return Some(format!("a handler cannot change the fields of {name}"));
                }
                _ if global(step) == Some("data") => {
                    return Some("`data` is constant; keep what changes in a field".into());
                }
                _ if matches!(global_call(step), Some(("require", "", _))) => {
                    return Some(FROZEN_MODULE.into());
                }
                _ => {}
            }
        }
        None
    }

    /// Finds a variable that is created while the script loads and changed later. Returns its name and line,
    /// and a message.
    fn persistent_variable(
        &self,
        target: Expression<'ast>,
        table: Option<Expression<'ast>>,
        at_load: &Literals,
    ) -> Option<((&str, u32), String)> {
        let around = Vec::from_iter(self.tree.functions_around(target));
        let runs_at_load =
            |functions: &[Expression]| functions.iter().all(|function| at_load.contains(&function.as_ptr()));
        if runs_at_load(&around) {
            return None;
        }
        let steps = table.map_or_else(|| vec![target], |table| self.tree.path(table).collect());
        let is_engines = |&step: &Expression<'ast>| {
            global(step).is_some_and(api::is_global)
                || self.types.shape_of(step).is_some_and(|shape| shape.is_extern)
        };
        if table.is_some() && steps.iter().any(is_engines) {
            return None;
        }
        let (variable, line) = steps.iter().rev().find_map(|&step| match step.kind() {
            ExpressionKind::Global(_) => Some((step, 0)),
            ExpressionKind::Local { local, .. } => {
                let outer = around.get(around.len().checked_sub(local.function_depth)?..)?;
                runs_at_load(outer).then_some((step, local.location.begin.line))
            }
            _ => None,
        })?;
        let name = self.source.text(variable.location());
        let message = if table.is_none() && global(variable).is_some() {
            format!(
                "`{name}` is a global, and those are frozen once a script has loaded; keep it in a resource's field"
            )
        } else if self.folder.is_simulation() {
            let for_cache = if table.is_some() {
                ". A cache can be filled as the script loads, and a scratch table made within the function"
            } else {
                ""
            };
            format!(
                "`{name}` keeps its value between calls, where rollback, reloading and saving cannot see it; \
                 keep it in a field of a component or a resource{for_cache}"
            )
        } else if table.is_some() && self.tree.is_returned(variable) {
            FROZEN_MODULE.into()
        } else {
            return None;
        };
        Some(((name, line), message))
    }
}
