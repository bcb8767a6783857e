//! Finds the paths in a script, and turns them into calls.
//!
//! ```text
//! e.Bag.items[i].name            __path_get(e.Bag, "items", (i), "name")
//! #e.Bag.items                   __path_len(e.Bag, "items")
//! e.Bag.items[i] = x             do __path_set(e.Bag, "items", (i), (x)) end
//! table.insert(e.Bag.items, x)   __path_insert(table.insert, 1, e.Bag, "items", x)
//! ```

use std::fmt::Write;

use gaggle_world::Schema;
use luau_syntax::ast::{
    BinaryOp, Expression, ExpressionKind, IndexNameOp, Local, Statement, StatementView, UnaryOp,
};
use luau_syntax::parser::{ParseOptions, ParsedSource};
use rustc_hash::FxHashSet;

use super::splices::{Span, Splices};
use crate::syntax::Nodes;

/// The names that a path can start with.
#[derive(Default)]
pub(crate) struct PathNames {
    /// The fields that are lists, maps or records.
    fields: FxHashSet<String>,
    /// The components and resources that have such a field.
    components: FxHashSet<String>,
}

impl PathNames {
    pub fn new(schema: &Schema) -> Self {
        let mut names = Self::default();
        for (_, component) in schema.components() {
            // Only a game's own names and the engine's public ones can be found by a script.
            let is_public = schema.find_component(&component.name).is_ok()
                || schema.find_resource(&component.name).is_ok();
            for field in component.fields.iter().filter(|field| is_public && field.ty.is_container()) {
                names.fields.insert(field.name.clone());
                names.components.insert(component.name.clone());
            }
        }
        names
    }

    /// Returns `None` if the script has no paths, or has a syntax error, which the compiler then reports.
    pub fn rewrite(&self, source: &str) -> Option<String> {
        let parsed = ParsedSource::parse(source, ParseOptions::default()).ok()?;
        if !parsed.metadata().errors.is_empty() {
            return None;
        }
        let nodes = Nodes::of(&parsed);
        let mut rewriter = Rewriter {
            names: self,
            tables: constant_tables(&nodes.statements),
            handled: FxHashSet::default(),
            splices: Splices::new(source),
        };
        for &statement in &nodes.statements {
            rewriter.statement(statement);
        }
        for &expression in &nodes.expressions {
            rewriter.expression(expression);
        }
        rewriter.splices.finish()
    }
}

fn identity(local: &Local) -> usize {
    std::ptr::from_ref(local).addr()
}

fn is_global(expression: Expression, name: &str) -> bool {
    matches!(expression.kind(), ExpressionKind::Global(global) if global == name)
}

/// The locals that only ever hold the table or the module that they were declared with.
fn constant_tables(statements: &[Statement]) -> FxHashSet<usize> {
    let is_table = |value: &Expression| match value.kind() {
        ExpressionKind::Call { func, .. } => is_global(func, "require"),
        kind => matches!(kind, ExpressionKind::Table { .. }),
    };
    let mut tables = FxHashSet::default();
    let mut targets = Vec::new();
    for statement in statements {
        match statement.view() {
            StatementView::Local(locals) => {
                let declared = locals.bindings.iter().zip(locals.values);
                tables
                    .extend(declared.filter(|(_, value)| is_table(value)).map(|(local, _)| identity(local)));
            }
            StatementView::Assign(assign) => targets.extend(assign.vars.iter().copied()),
            StatementView::CompoundAssign(assign) => targets.push(assign.var),
            _ => {}
        }
    }
    for target in targets {
        if let ExpressionKind::Local { local, .. } = target.kind() {
            tables.remove(&identity(local));
        }
    }
    tables
}

/// What `a.b` or `a[b]` indexes.
fn indexed(step: Expression<'_>) -> Option<Expression<'_>> {
    match step.kind() {
        ExpressionKind::IndexName { expr, op: IndexNameOp::Dot, .. }
        | ExpressionKind::IndexExpr { expr, .. } => Some(expr),
        _ => None,
    }
}

/// The `b` of `a.b` or `a["b"]`.
fn key_name(step: Expression) -> Option<String> {
    let text = |bytes: &[u8]| Some(String::from_utf8_lossy(bytes).into_owned());
    match step.kind() {
        ExpressionKind::IndexName { index, .. } => text(index.bytes()),
        ExpressionKind::IndexExpr { index, .. } => match index.kind() {
            ExpressionKind::String { value, .. } => text(value.as_bytes()),
            _ => None,
        },
        _ => None,
    }
}

fn operator(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Subtract => "-",
        BinaryOp::Multiply => "*",
        BinaryOp::Divide => "/",
        BinaryOp::FloorDivide => "//",
        BinaryOp::Modulo => "%",
        BinaryOp::Power => "^",
        BinaryOp::Concat => "..",
        other => unreachable!("{other:?} has no compound assignment"),
    }
}

/// The names of some temporary locals, with commas between them.
fn temporaries(numbers: std::ops::Range<usize>) -> String {
    Vec::from_iter(numbers.map(|number| format!("__path{number}"))).join(",")
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
}

struct Rewriter<'a> {
    names: &'a PathNames,
    tables: FxHashSet<usize>,
    /// The index expressions that belong to a chain that has been dealt with.
    handled: FxHashSet<Span>,
    splices: Splices<'a>,
}

impl Rewriter<'_> {
    fn span(&self, expression: Expression) -> Span {
        self.splices.span(expression.location())
    }

    /// The steps of an index chain from the first that may be a container field. There are none if no step
    /// may be.
    fn path<'ast>(&mut self, chain: Expression<'ast>, access: Access) -> Vec<Expression<'ast>> {
        let mut steps = Vec::new();
        let mut root = chain;
        while let Some(inner) = indexed(root) {
            self.handled.insert(self.span(root));
            steps.push(root);
            root = inner;
        }
        steps.reverse();
        if is_global(root, "data") {
            return Vec::new();
        }
        let is_table = matches!(root.kind(), ExpressionKind::Local { local, .. } if self.tables.contains(&identity(local)));
        let mut follows_component = false;
        let first = steps.iter().enumerate().position(|(depth, &step)| {
            // Reads of a script's own tables keep their speed, since a frozen copy would give the same result. A
            // write must still find a component that such a table holds.
            let may_be_field = !is_table || follows_component || access == Access::Write && depth > 0;
            let name = key_name(step);
            let name = name.as_deref();
            let is_field =
                name.map_or(follows_component, |name| may_be_field && self.names.fields.contains(name));
            follows_component = name.is_some_and(|name| self.names.components.contains(name));
            is_field
        });
        steps.split_off(first.unwrap_or(steps.len()))
    }

    /// Turns `.a[b]` into `,"a",(b)`.
    fn list_keys(&mut self, steps: &[Expression]) {
        for &step in steps {
            let span = self.span(step);
            match step.kind() {
                ExpressionKind::IndexName { expr, index, .. } => {
                    let key = format!(",\"{}\"", String::from_utf8_lossy(index.bytes()));
                    self.splices.follow(&span, self.span(expr).end..span.end, key);
                }
                ExpressionKind::IndexExpr { expr, index } => {
                    let key = self.span(index);
                    self.splices.follow(&span, self.span(expr).end..key.start, ",(");
                    self.splices.follow(&span, key.end..span.end, ")");
                }
                _ => unreachable!("a step is an index expression"),
            }
        }
    }

    fn expression(&mut self, expression: Expression) {
        let span = self.span(expression);
        match expression.kind() {
            ExpressionKind::Unary { op: UnaryOp::Length, rhs } => {
                let steps = self.path(rhs, Access::Read);
                if !steps.is_empty() {
                    self.splices.open(&span, self.span(rhs).start, " __path_len(");
                    self.list_keys(&steps);
                    self.splices.close(&span, ")");
                }
            }
            ExpressionKind::Call { func, args: &[list, ..], .. }
                if indexed(func).is_some_and(|library| is_global(library, "table"))
                    && let Some(name @ ("insert" | "remove" | "clear" | "sort")) =
                        key_name(func).as_deref() =>
            {
                let steps = self.path(list, Access::Write);
                if !steps.is_empty() {
                    self.splices.open(&span, span.start, format!(" __path_{name}("));
                    self.splices.follow(
                        &span,
                        self.span(func).end..self.span(list).start,
                        format!(",{},", steps.len()),
                    );
                    self.list_keys(&steps);
                }
            }
            _ if indexed(expression).is_some() && !self.handled.contains(&span) => {
                let steps = self.path(expression, Access::Read);
                if steps.len() > 1 {
                    self.splices.open(&span, span.start, " __path_get(");
                    self.list_keys(&steps);
                    self.splices.close(&span, ")");
                }
            }
            _ => {}
        }
    }

    fn statement(&mut self, statement: Statement) {
        match statement.view() {
            StatementView::FunctionDeclaration(declaration) => {
                let name = declaration.name;
                self.path(
                    if let ExpressionKind::IndexName { expr, .. } = name.kind() { expr } else { name },
                    Access::Write,
                );
                self.handled.insert(self.span(name));
            }
            StatementView::CompoundAssign(assign) => {
                self.compound_assignment(assign.var, assign.op, assign.value)
            }
            StatementView::Assign(assign) => self.assignment(assign.vars, assign.values),
            _ => {}
        }
    }

    fn compound_assignment(&mut self, target: Expression, op: BinaryOp, value: Expression) {
        let steps = self.path(target, Access::Write);
        if steps.len() < 2 {
            return;
        }
        let (target, value) = (self.span(target), self.span(value));
        let span = target.start..value.end;
        let path = temporaries(0..steps.len() + 1);
        self.splices.open(&span, span.start, format!(" do local {path}="));
        self.list_keys(&steps);
        let write = format!(";__path_set({path},__path_get({path}){}(", operator(op));
        self.splices.follow(&span, target.end..value.start, write);
        self.splices.close(&span, ")) end ");
    }

    fn assignment(&mut self, targets: &[Expression], values: &[Expression]) {
        let paths = Vec::from_iter(targets.iter().map(|&target| self.path(target, Access::Write)));
        if paths.iter().all(|steps| steps.len() < 2) {
            return;
        }
        let span = self.span(targets[0]).start..self.span(values[values.len() - 1]).end;
        let equals = self.span(targets[targets.len() - 1]).end..self.span(values[0]).start;
        if let ([steps], [_]) = (&paths[..], values) {
            self.splices.open(&span, span.start, " do __path_set(");
            self.list_keys(steps);
            self.splices.follow(&span, equals, ",(");
            self.splices.close(&span, ")) end ");
            return;
        }

        // Every key and value is evaluated before the first write, as in Luau.
        let mut writes = String::new();
        let mut next = targets.len();
        for ((&target, steps), value) in targets.iter().zip(&paths).zip(0..) {
            let first = next;
            _ = if steps.len() > 1 {
                self.list_keys(steps);
                next += 1 + steps.len();
                write!(writes, ";__path_set({},__path{value})", temporaries(first..next))
            } else if indexed(target).is_some() {
                self.list_keys(&[target]);
                next += 2;
                write!(writes, ";__path{first}[__path{}]=__path{value}", first + 1)
            } else {
                let name = self.span(target);
                self.splices.open(&name, name.end, "nil");
                next += 1;
                write!(writes, ";{}=__path{value}", self.splices.text(name))
            };
        }
        self.splices.open(&span, span.start, format!(" do local {}=", temporaries(targets.len()..next)));
        self.splices.follow(&span, equals, format!(";local {}=", temporaries(0..targets.len())));
        self.splices.close(&span, writes + " end ");
    }
}
