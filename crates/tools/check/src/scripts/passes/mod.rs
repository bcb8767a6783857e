//! The passes that search a typed script for mistakes.

mod calls;
mod declarations;
mod globals;
mod helpers;
mod implied;
mod links;
mod loading;
mod luau;
mod members;
mod operators;
mod paths;
mod presence;
mod state;
mod summaries;
mod values;
mod widgets;

use std::cell::RefCell;
use std::collections::BTreeSet;

use gaggle_project::{Project, Severity};
use gaggle_saves::SavePlan;
use gaggle_world::Schema;
pub use implied::{ImpliedType, MissingField, is_typo};
use luau_analysis::SemanticModel;
use luau_syntax::ast::Expression;
use luau_syntax::location::Location;
use luau_syntax::parser::Mode;

use super::Findings;
use super::functions::Functions;
use super::links::ScriptLinks;
use super::source::ScriptSource;
use super::syntax_tree::SyntaxTree;
use super::types::Types;
use crate::definitions::Definitions;
use gaggle_world::Folder;

/// The limit for one script, since nobody reads more.
const MAX_FINDINGS: usize = 100;

#[derive(Clone, Copy)]
pub struct CheckContext<'a, 'game> {
    pub project: &'a Project,
    pub plan: &'a SavePlan,
    pub folder: Folder,
    pub definitions: &'a Definitions,
    pub paths: &'a BTreeSet<&'game str>,
}

struct Finding {
    severity: Severity,
    location: Location,
    message: String,
}

struct ScriptChecker<'a, 'ast> {
    schema: &'a Schema,
    folder: Folder,
    has_hub: bool,
    source: &'a ScriptSource<'a>,
    tree: SyntaxTree<'ast>,
    functions: Functions<'ast>,
    types: Types<'a, 'ast>,
    found: RefCell<Vec<Finding>>,
    missing: RefCell<Vec<MissingField>>,
}

pub fn run<'game>(
    CheckContext { project, plan, folder, definitions, paths }: CheckContext<'_, 'game>,
    source: &ScriptSource,
    model: &SemanticModel,
    findings: &mut Findings,
) -> ScriptLinks<'game> {
    let Some(root) = model.module().root().filter(|_| model.module().mode() != Mode::NoCheck) else {
        return ScriptLinks { may_declare_any_task: true, ..ScriptLinks::default() };
    };
    let tree = SyntaxTree::of(root);
    let types = Types::new(model, definitions);
    let functions = Functions::of(&tree);
    let script = ScriptChecker {
        schema: &project.schema,
        folder,
        has_hub: paths.iter().any(|path| Folder::of(path) == Some(Folder::HUB)),
        source,
        tree,
        functions,
        types,
        found: RefCell::default(),
        missing: RefCell::default(),
    };
    let links = ScriptLinks { summaries: script.summaries(plan, paths), ..script.links(paths) };
    // More specific passes come first, since a later pass reports nothing at the same place.
    script.check_globals();
    script.check_paths();
    script.check_members();
    script.check_component_tests();
    script.check_declarations();
    script.check_calls();
    script.check_assignments();
    script.check_comparisons();
    script.check_operators();
    script.check_state();
    script.explain_luaus_findings();
    let found = script.found.into_inner().into_iter();
    findings
        .diagnostics
        .extend(found.map(|finding| source.diagnostic(finding.severity, finding.location, &finding.message)));
    findings.missing.extend(script.missing.into_inner());
    links
}

impl<'ast> ScriptChecker<'_, 'ast> {
    fn error(&self, location: Location, message: String) {
        self.report(Severity::Error, location, message);
    }

    /// Adds a finding, unless it overlaps an earlier one or repeats one on the same line.
    fn report(&self, severity: Severity, location: Location, message: String) {
        let mut found = self.found.borrow_mut();
        let repeats = |earlier: &Finding| {
            let is_same = earlier.location.begin.line == location.begin.line && earlier.message == message;
            is_same
                || earlier.severity <= severity
                    && (earlier.location.encloses(location) || location.encloses(earlier.location))
        };
        if found.len() < MAX_FINDINGS && !found.iter().any(repeats) {
            found.push(Finding { severity, location, message });
        }
    }

    /// An expression as it is written, if that is short enough for a message.
    fn written(&self, expression: Expression) -> Option<&str> {
        Some(self.source.text(expression.location())).filter(|text| text.len() <= 60 && !text.contains('\n'))
    }

    fn quoted(&self, expression: Expression) -> String {
        self.written(expression).map_or_else(|| "this".into(), |text| format!("`{text}`"))
    }
}
