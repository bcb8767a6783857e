//! The scripts' syntax trees, parsed when first needed.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use luau_syntax::ast::{
    AstVisitor, Expression, ExpressionKind, Function, IndexNameOp, Local, Statement, StatementView, UnaryOp,
};
use luau_syntax::parser::{ParseOptions, ParsedSource};
use rustc_hash::{FxHashMap, FxHashSet};

/// Distinguishes locals that have the same name.
pub(crate) type LocalId = usize;

pub(crate) fn local_id(local: &Local) -> LocalId {
    std::ptr::from_ref(local).addr()
}

pub(crate) struct Sources<'vm>(BTreeMap<&'vm str, (&'vm str, OnceCell<Option<ParsedSource>>)>);

impl<'vm> Sources<'vm> {
    pub fn new(texts: &'vm BTreeMap<String, String>) -> Self {
        Self(texts.iter().map(|(path, text)| (path.as_str(), (text.as_str(), OnceCell::new()))).collect())
    }

    pub fn script(&self, path: &str) -> Option<Rc<ScriptInfo<'_>>> {
        let (text, parsed) = self.0.get(path)?;
        let parsed = parsed.get_or_init(|| ParsedSource::parse(text, ParseOptions::default()).ok());
        let parsed = parsed.as_ref().filter(|parsed| parsed.metadata().errors.is_empty())?;
        let mut script = ScriptInfo { path: path.to_owned(), ..ScriptInfo::default() };
        parsed.root().visit(&mut script);
        Some(Rc::new(script))
    }
}

/// What lowering needs to know about a whole script.
#[derive(Default)]
pub(crate) struct ScriptInfo<'ast> {
    pub path: String,
    /// The functions by their first line, which is all that the VM reports. The value is `None` if several share
    /// a line.
    pub functions: FxHashMap<u32, Option<&'ast Function<'ast>>>,
    /// The locals that are assigned after their declaration.
    pub variables: FxHashSet<LocalId>,
    pub initialisers: FxHashMap<LocalId, Expression<'ast>>,
    /// How often each local is used, not counting reads of its elements, loops over it and uses as a query.
    other_uses: FxHashMap<LocalId, i32>,
}

impl<'ast> ScriptInfo<'ast> {
    /// Whether the local is a table literal that nothing can change, even if it is not frozen.
    pub fn is_only_read(&self, local: LocalId) -> bool {
        let is_literal = self
            .initialisers
            .get(&local)
            .is_some_and(|value| matches!(value.kind(), ExpressionKind::Table { .. }));
        is_literal && self.other_uses.get(&local) == Some(&0)
    }

    fn count_use(&mut self, expression: Expression, count: i32) {
        if let ExpressionKind::Local { local, .. } = expression.kind() {
            *self.other_uses.entry(local_id(local)).or_default() += count;
        }
    }

    fn note_assignment(&mut self, target: Expression<'ast>) {
        match target.kind() {
            ExpressionKind::Local { local, .. } => {
                self.variables.insert(local_id(local));
            }
            ExpressionKind::IndexName { expr, .. } | ExpressionKind::IndexExpr { expr, .. } => {
                self.count_use(expr, 1)
            }
            _ => {}
        }
    }
}

impl<'ast> AstVisitor<'ast> for ScriptInfo<'ast> {
    fn visit_statement(&mut self, statement: Statement<'ast>) -> bool {
        match statement.view() {
            StatementView::Assign(assign) => {
                for &target in assign.vars {
                    self.note_assignment(target);
                }
            }
            StatementView::CompoundAssign(assign) => self.note_assignment(assign.var),
            StatementView::FunctionDeclaration(declaration) => self.note_assignment(declaration.name),
            StatementView::Local(locals) => {
                self.initialisers.extend(
                    locals.bindings.iter().map(|local| local_id(local)).zip(locals.values.iter().copied()),
                );
            }
            StatementView::GenericFor(tree) if let &[table] = tree.values => self.count_use(table, -1),
            _ => {}
        }
        true
    }

    fn visit_local_expression(&mut self, expression: Expression<'ast>) -> bool {
        self.count_use(expression, 1);
        true
    }

    fn visit_expression(&mut self, expression: Expression<'ast>) -> bool {
        match expression.kind() {
            ExpressionKind::IndexName { expr: table, op: IndexNameOp::Dot, .. }
            | ExpressionKind::IndexExpr { expr: table, .. }
            | ExpressionKind::Unary { op: UnaryOp::Length, rhs: table } => self.count_use(table, -1),
            _ => {}
        }
        true
    }

    fn visit_call_expression(&mut self, expression: Expression<'ast>) -> bool {
        if let ExpressionKind::Call { func, args, .. } = expression.kind() {
            let owner = if let ExpressionKind::IndexName { expr, .. } = func.kind() { expr } else { func };
            if matches!(owner.kind(), ExpressionKind::Global(name) if name == "world" || name == "rule") {
                for &argument in args {
                    self.count_use(argument, -1);
                }
            }
        }
        true
    }

    fn visit_function_literal_expression(&mut self, expression: Expression<'ast>) -> bool {
        if let ExpressionKind::FunctionLiteral(function) = expression.kind() {
            let entry = self.functions.entry(function.location.begin.line + 1);
            entry.and_modify(|only| *only = None).or_insert(Some(function));
        }
        true
    }
}
