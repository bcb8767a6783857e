//! The scripts' syntax trees, parsed when first needed.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use luau_syntax::ast::{AstVisitor, Expression, ExpressionKind, Function, Local, Statement, StatementView};
use luau_syntax::parser::{ParseOptions, ParsedSource};
use rustc_hash::{FxHashMap, FxHashSet};

/// Tells apart locals of the same name.
pub(super) type LocalId = usize;

pub(super) fn local_id(local: &Local) -> LocalId {
    std::ptr::from_ref(local).addr()
}

pub(super) struct Sources<'vm>(BTreeMap<&'vm str, (&'vm str, OnceCell<Option<ParsedSource>>)>);

impl<'vm> Sources<'vm> {
    pub fn new(texts: &'vm BTreeMap<String, String>) -> Self {
        Self(texts.iter().map(|(path, text)| (path.as_str(), (text.as_str(), OnceCell::new()))).collect())
    }

    pub fn outline(&self, path: &str) -> Option<Rc<Outline<'_>>> {
        let (text, parsed) = self.0.get(path)?;
        let parsed = parsed.get_or_init(|| ParsedSource::parse(text, ParseOptions::default()).ok());
        let parsed = parsed.as_ref().filter(|parsed| parsed.metadata().errors.is_empty())?;
        let mut outline = Outline { path: path.to_owned(), ..Outline::default() };
        parsed.root().visit(&mut outline);
        Some(Rc::new(outline))
    }
}

/// What lowering must know of a whole script.
#[derive(Default)]
pub(super) struct Outline<'ast> {
    pub path: String,
    /// By first line, which is all that the VM tells of a function. `None` where several share a line.
    pub functions: FxHashMap<u32, Option<&'ast Function<'ast>>>,
    /// The locals that are assigned after their declaration.
    pub variables: FxHashSet<LocalId>,
    pub initialisers: FxHashMap<LocalId, Expression<'ast>>,
}

impl<'ast> Outline<'ast> {
    fn note_assignment(&mut self, target: Expression<'ast>) {
        if let ExpressionKind::Local { local, .. } = target.kind() {
            self.variables.insert(local_id(local));
        }
    }
}

impl<'ast> AstVisitor<'ast> for Outline<'ast> {
    fn visit_statement(&mut self, statement: Statement<'ast>) -> bool {
        match statement.view() {
            StatementView::Assign(assign) => {
                assign.vars.iter().for_each(|&target| self.note_assignment(target))
            }
            StatementView::CompoundAssign(assign) => self.note_assignment(assign.var),
            StatementView::FunctionDeclaration(declaration) => self.note_assignment(declaration.name),
            StatementView::Local(locals) => {
                self.initialisers.extend(
                    locals.bindings.iter().map(|local| local_id(local)).zip(locals.values.iter().copied()),
                );
            }
            _ => {}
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
