//! Checks values that may be missing: the result of a search, and an entity's component.

use luau_syntax::ast::Expression;

use super::ScriptChecker;
use crate::definitions::Declaration;
use crate::scripts::syntax::{global_call, member};
use gaggle_world::Folder;

/// The searches that can return nil in ordinary play. About any other nil, the author knows more than the types do.
const SEARCHES: [(&str, &str); 6] = [
    ("world", "nearest"),
    ("world", "get"),
    ("physics", "ray"),
    ("physics", "cast"),
    ("paths", "find"),
    ("paths", "next_step"),
];

impl<'ast> ScriptChecker<'_, 'ast> {
    /// Checks a value that must not be nil where it is used. In a test, a nil just fails the test.
    pub(super) fn check_is_present(&self, value: Expression<'ast>) {
        let search = self.tree.resolve(value);
        let is_search = global_call(search).is_some_and(|(owner, name, _)| SEARCHES.contains(&(owner, name)));
        if !is_search || self.folder == Folder::Tests || self.is_mentioned_before(value, search) {
            return;
        }
        let message = match self.written(value).filter(|_| value.as_call().is_none()) {
            Some(name) => format!("`{name}` may be nil here; check it first, as in `if {name} then`"),
            None => {
                format!("{} may be nil here; keep it in a local, and check that first", self.quoted(value))
            }
        };
        self.error(value.location(), message);
    }

    /// An earlier mention of the same search may be a test that Luau cannot follow, or else has been reported.
    fn is_mentioned_before(&self, value: Expression<'ast>, search: Expression<'ast>) -> bool {
        let outermost =
            |expression| self.tree.functions_around(expression).last().map(|expression| expression.as_ptr());
        let earlier =
            self.tree.expressions.iter().take_while(|expression| expression.as_ptr() != value.as_ptr());
        earlier.filter(|expression| expression.as_ptr() != search.as_ptr()).any(|&expression| {
            let other = self.tree.resolve(expression);
            other.as_call().is_some()
                && self.source.text(other.location()) == self.source.text(search.location())
                && outermost(expression) == outermost(value)
        })
    }

    /// Reading a component that an entity does not have is an error, so a test of one is never false.
    pub(super) fn check_component_tests(&self) {
        for &expression in
            self.tree.expressions.iter().filter(|&&expression| self.tree.is_condition(expression))
        {
            let Some((owner, name, location)) = member(expression) else { continue };
            let is_component = self
                .types
                .shape_of(expression)
                .is_some_and(|shape| matches!(shape.declaration, Some(Declaration::Component(_))));
            if is_component && self.types.shape_of(owner).is_some_and(|shape| shape.is_entity()) {
                let owner = self.written(owner).unwrap_or("e");
                let message = format!(
                    "`{owner}.{name}` is never nil: it fails without the component; test {owner}:has(\"{name}\")"
                );
                self.error(location, message);
            }
        }
    }
}
