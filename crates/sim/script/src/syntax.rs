//! Lists the nodes of a script's syntax tree.

use luau_syntax::ast::{AstVisitor, Expression, Statement};
use luau_syntax::parser::ParsedSource;

/// All of a script's statements and expressions. An expression comes before those that it contains.
#[derive(Default)]
pub(crate) struct Nodes<'ast> {
    pub statements: Vec<Statement<'ast>>,
    pub expressions: Vec<Expression<'ast>>,
    /// Whether the next expression to be visited is the one whose children are wanted.
    is_at_parent: bool,
}

impl<'ast> Nodes<'ast> {
    /// It does not recurse into expressions, because `a + b + c` is as deep as it is long.
    pub fn of(parsed: &'ast ParsedSource) -> Self {
        let mut nodes = Self::default();
        parsed.root().visit(&mut nodes);
        let mut opened = 0;
        while let Some(&expression) = nodes.expressions.get(opened) {
            nodes.is_at_parent = true;
            expression.visit(&mut nodes);
            opened += 1;
        }
        nodes
    }
}

impl<'ast> AstVisitor<'ast> for Nodes<'ast> {
    fn visit_statement(&mut self, statement: Statement<'ast>) -> bool {
        self.statements.push(statement);
        true
    }

    fn visit_expression(&mut self, expression: Expression<'ast>) -> bool {
        if std::mem::take(&mut self.is_at_parent) {
            return true;
        }
        self.expressions.push(expression);
        false
    }
}
