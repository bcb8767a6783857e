//! Finds globals that do not exist, belong to another side, or are not in the sandbox.

use std::collections::BTreeSet;

use gaggle_world::{Folder, did_you_mean, nearest_name};
use luau_syntax::ast::{Expression, ExpressionKind, StatementView};

use super::ScriptChecker;
use crate::definitions::api;
use crate::scripts::syntax::{global, member, text_of};

/// What the sandbox keeps of Luau's own.
const LIBRARY: &str = "assert error getmetatable ipairs next pairs pcall print rawequal rawget rawlen rawset require \
    select setmetatable tonumber tostring type typeof unpack xpcall _VERSION bit32 buffer coroutine debug integer math os \
    string table utf8 vector";
const REMOVED: [&str; 6] = ["_G", "getfenv", "setfenv", "loadstring", "newproxy", "gcinfo"];

pub fn is_library(name: &str) -> bool {
    LIBRARY.split_whitespace().any(|known| known == name)
}

impl<'ast> ScriptChecker<'_, 'ast> {
    pub(super) fn check_globals(&self) {
        let uses =
            || self.tree.expressions.iter().filter_map(|&expression| Some((expression, global(expression)?)));
        let is_defining = |expression| {
            let is_compound =
                matches!(self.tree.parent_statement(expression), Some(StatementView::CompoundAssign(_)));
            self.tree.is_written(expression)
                && !is_compound
                && self.tree.functions_around(expression).next().is_none()
        };
        let own = BTreeSet::from_iter(
            uses().filter(|&(expression, _)| is_defining(expression)).map(|(_, name)| name),
        );
        let engines = api::globals().filter(|line| line.is_for(self.folder)).map(|line| line.name);
        let known = BTreeSet::from_iter(engines.chain(LIBRARY.split_whitespace()));
        let mut reported = BTreeSet::new();
        for (expression, name) in uses().filter(|(_, name)| !own.contains(name)) {
            if known.contains(name) {
                self.check_library(expression, name);
            } else if reported.len() < super::MAX_FINDINGS && reported.insert(name) {
                let names = known.iter().chain(&own).copied();
                self.error(expression.location(), self.unknown_global(expression, name, names));
            }
        }
    }

    fn check_library(&self, expression: Expression<'ast>, library: &str) {
        let Some((_, name, location)) = self.tree.parent_expression(expression).and_then(member) else {
            return;
        };
        let message = match (library, name.as_str()) {
            ("os", _) if self.folder == Folder::SHARED => {
                "`os` is empty in shared/, which must run alike everywhere; use `time.scene_ms`".into()
            }
            ("os", "clock") if self.folder.is_simulation() => {
                format!(
                    "{}/ must run alike in a replay, so it has no `os.clock`; use `time.scene_ms`",
                    self.folder.name()
                )
            }
            ("math", "randomseed") => "the engine seeds math.random; use --seed to repeat a run".into(),
            _ => return,
        };
        self.error(location, message);
    }

    fn unknown_global<'a>(
        &'a self,
        expression: Expression<'ast>,
        name: &str,
        globals: impl Iterator<Item = &'a str>,
    ) -> String {
        if let Some(message) = api::other_side("", name, name, self.folder) {
            return message;
        }
        if REMOVED.contains(&name) {
            return format!("`{name}` is not in Gaggle's sandbox");
        }
        let locals = self.tree.expressions.iter().flat_map(|expression| match expression.kind() {
            ExpressionKind::FunctionLiteral(function) => function.args,
            _ => &[],
        });
        let declared = self.tree.statements.iter().flat_map(|statement| match statement.view() {
            StatementView::Local(statement) => statement.bindings,
            StatementView::LocalFunction(statement) => std::slice::from_ref(&statement.name),
            StatementView::GenericFor(statement) => statement.names,
            StatementView::NumericFor(statement) => std::slice::from_ref(&statement.name),
            _ => &[],
        });
        let locals =
            Vec::from_iter(locals.chain(declared).map(|local| (text_of(local.name), local.location)));
        if let Some((_, at)) = locals.iter().find(|(local, _)| *local == name) {
            return format!(
                "`{name}` is not known here: the local of that name on line {} is not in scope",
                at.begin.line + 1
            );
        }
        let nearest = nearest_name(name, locals.iter().map(|&(local, _)| local).chain(globals));
        match nearest {
            None if self.tree.is_written(expression) => {
                format!("there is no variable `{name}`; declare it with `local`")
            }
            _ => format!("there is no `{name}`{}", did_you_mean(name, nearest)),
        }
    }
}
