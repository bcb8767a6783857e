//! Checks rules, handlers, hooks, machines and tasks: what they name, and when they are declared.

use gaggle_project::Severity;
use gaggle_world::builtin::{PLAYER_JOINED, PLAYER_LEFT};
use gaggle_world::{ChoiceKind, Type, did_you_mean};
use luau_syntax::ast::Expression;

use super::ScriptChecker;
use crate::scripts::syntax::{global, global_call, keyed_items, member, string};
use gaggle_world::Folder;

/// Each takes a function, which the engine calls later.
const DECLARERS: [&str; 9] =
    ["rule", "each_tick", "each_frame", "on", "default", "hook", "machine", "task", "test"];
const NEED_A_WORLD: [&str; 17] = [
    "world",
    "session",
    "time",
    "emit",
    "post",
    "http",
    "send",
    "tweens",
    "tasks",
    "physics",
    "paths",
    "tiles",
    "camera",
    "hud",
    "draw",
    "audio",
    "particles",
];

impl<'ast> ScriptChecker<'_, 'ast> {
    pub(super) fn check_declarations(&self) {
        for &expression in &self.tree.expressions {
            self.check_has_world(expression);
            let Some((declarer, name, arguments)) = global_call(expression) else { continue };
            match (declarer, arguments) {
                ("hook", &[class, name, _]) => {
                    self.check_name(class, |class| {
                        self.schema.find_class(class).err().map(|fault| fault.message)
                    });
                    self.check_name(name, |name| self.no_hook(name));
                }
                ("hook", &[name, _]) => self.check_name(name, |name| self.no_hook(name)),
                ("machine", &[field, states]) => self.check_machine(field, states),
                ("on" | "default", _) if self.folder == Folder::CLIENT => {
                    self.check_reaches_client(expression, name)
                }
                ("post", &[] | &[_]) if !self.has_hub && self.schema.find_event(name).is_ok() => {
                    let message = format!("{name} is posted to the hub, and the game has no script in hub/");
                    self.error(callee(expression).location(), message);
                }
                ("wait_ms" | "after", _) => self.check_is_in_task(expression, declarer),
                _ => {}
            }
            if DECLARERS.contains(&declarer) && self.declarer_around(expression).is_some() {
                let message = "rules, handlers and tests are declared as a script loads, not while it runs";
                self.error(callee(expression).location(), message.into());
            }
        }
    }

    /// The declaration whose function the expression is in.
    fn declarer_around(&self, expression: Expression<'ast>) -> Option<&'ast str> {
        let mut calls = self
            .tree
            .functions_around(expression)
            .filter_map(|function| self.tree.parent_expression(function));
        calls.find_map(|call| Some(global_call(call)?.0).filter(|name| DECLARERS.contains(name)))
    }

    fn check_has_world(&self, expression: Expression<'ast>) {
        let Some((owner, name, location)) = member(expression) else { return };
        let Some(owner) = global(owner).filter(|owner| NEED_A_WORLD.contains(owner)) else { return };
        let parent = self.tree.parent_expression(expression);
        let is_called = parent.is_some_and(|parent| {
            parent.as_call().is_some() && callee(parent).as_ptr() == expression.as_ptr()
        });
        let is_field = match owner {
            "world" => name.starts_with(char::is_uppercase) && parent.and_then(member).is_some(),
            _ => owner == "time" || self.tree.is_written(expression),
        };
        if (is_called || is_field) && self.tree.functions_around(expression).next().is_none() {
            let place = if self.folder == Folder::Tests { "a test" } else { "on.SceneStarted" };
            self.error(
                location,
                format!("there is no world yet as a script loads; use `{owner}.{name}` in {place}"),
            );
        }
    }

    fn check_name(&self, name: Expression<'ast>, find_error: impl FnOnce(&str) -> Option<String>) {
        if let Some(message) = string(self.tree.resolve(name)).and_then(|text| find_error(&text)) {
            self.error(name.location(), message);
        }
    }

    fn no_hook(&self, name: &str) -> Option<String> {
        let Some((component, hook)) = name.split_once('.') else {
            let fault = self.schema.find_event(name).err()?;
            return Some(format!("a hook is \"Component.name\" or an event's name, and {fault}"));
        };
        let id = self.schema.find_component(component);
        let id = match id.and_then(|id| self.folder.check_component(self.schema, id).map(|()| id)) {
            Ok(id) => id,
            Err(fault) => return Some(fault.message),
        };
        let hooks =
            || self.schema.component(id).hooks.iter().map(String::as_str).chain(["on_added", "on_removed"]);
        hooks()
            .all(|known| known != hook)
            .then(|| format!("{component} has no hook `{hook}`{}", did_you_mean(hook, hooks())))
    }

    fn check_machine(&self, field: Expression<'ast>, states: Expression<'ast>) {
        self.check_name(field, |path| {
            let id = self.schema.find_field(path);
            let choices = match id
                .and_then(|id| self.folder.check_field(self.schema, id).map(|()| &self.schema.field(id).ty))
            {
                Ok(Type::Choice(choices))
                    if matches!(choices.kind, ChoiceKind::Enum | ChoiceKind::Key(_)) =>
                {
                    choices
                }
                Ok(_) => return Some(format!("a machine's state is an enum, which {path} is not")),
                Err(fault) => return Some(fault.message),
            };
            for (name, location, _) in keyed_items(self.tree.resolve(states)) {
                if choices.find(&name).is_none() {
                    self.error(
                        location,
                        format!("{path} has no state `{name}`{}", did_you_mean(&name, choices.names())),
                    );
                }
            }
            None
        });
    }

    fn check_reaches_client(&self, call: Expression<'ast>, name: &str) {
        let Ok(id) = self.schema.find_event(name) else { return };
        if self.schema.event(id).is_command() || [PLAYER_JOINED, PLAYER_LEFT].contains(&id) {
            let message = format!("only the server receives {name}, so this handler never runs");
            self.report(Severity::Warning, callee(call).location(), message);
        }
    }

    fn check_is_in_task(&self, call: Expression<'ast>, name: &str) {
        if self.declarer_around(call).is_some_and(|declarer| declarer != "task") {
            self.error(
                callee(call).location(),
                format!("only a task can use `{name}`; in a rule, start a timer"),
            );
        }
    }
}

fn callee(call: Expression<'_>) -> Expression<'_> {
    call.as_call().map_or(call, |call| call.func)
}
