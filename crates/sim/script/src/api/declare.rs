//! `rule`, `each_tick`, `each_frame` and `test`, and the checks that all declarations share.

use gaggle_world::builtin::{PLAYER_JOINED, PLAYER_LEFT};
use gaggle_world::{Fault, Folder, Schema, Side, Trigger};

use crate::host::{Declaration, DeclarationKind, ScriptPhase};
use crate::native::Native;
use crate::vm::{Stack, ValueKind};

pub(super) const NATIVES: &[Native] = &[
    Native::function(c"rule", |stack| {
        add(stack, name(stack)?, DeclarationKind::Rule(Trigger::Each(stack.query_argument(2)?)), 3)
    }),
    Native::function(c"each_tick", |stack| add(stack, name(stack)?, DeclarationKind::Rule(Trigger::Tick), 2)),
    Native::function(c"each_frame", |stack| {
        add(stack, name(stack)?, DeclarationKind::Rule(Trigger::Frame), 2)
    }),
    Native::function(c"test", |stack| add(stack, name(stack)?, DeclarationKind::Test, 2)),
];

pub(super) fn name(stack: Stack) -> Result<String, Fault> {
    stack.text_argument(1, "the name").map(str::to_owned)
}

fn loading_script(stack: Stack) -> Result<String, Fault> {
    let script = stack.host().loading.borrow().last().cloned();
    script.filter(|_| stack.with_phase(|phase| matches!(phase, ScriptPhase::Loading))).ok_or_else(|| {
        Fault::new("rules, handlers and tests are declared as a script loads, not while it runs")
    })
}

/// The side of the script that is loading.
pub(super) fn side(stack: Stack) -> Result<Side, Fault> {
    match Folder::of(&loading_script(stack)?) {
        Some(Folder::Rules(side)) => Ok(side),
        _ => Err(Fault::new("a rule or a handler belongs in shared/, server/, client/ or hub/")),
    }
}

pub(super) fn require_function(stack: Stack, index: i32) -> Result<(), Fault> {
    if stack.kind(index) == ValueKind::Function {
        Ok(())
    } else {
        Err(stack.argument_error(index, "the last argument", "a function"))
    }
}

/// Declares the function at `index`.
pub(super) fn add(stack: Stack, name: String, declared: DeclarationKind, index: i32) -> Result<i32, Fault> {
    const MAX_DECLARATIONS: usize = 10_000;
    let host = stack.host();
    let script = loading_script(stack)?;
    if !matches!(declared, DeclarationKind::Machine(_)) {
        require_function(stack, index)?;
    }
    if host.declarations.borrow().len() == MAX_DECLARATIONS {
        return Err(Fault::new(format!("a game has at most {MAX_DECLARATIONS} rules, handlers or tests")));
    }
    match declared {
        DeclarationKind::Test if Folder::of(&script) == Some(Folder::Tests) => {}
        DeclarationKind::Test => return Err(Fault::new("a test belongs in tests/")),
        DeclarationKind::Rule(trigger) | DeclarationKind::Hooks(trigger) => {
            check(stack, &host.schema, side(stack)?, trigger)?
        }
        DeclarationKind::Machine(_) | DeclarationKind::Task => {}
    }
    let is_duplicate = |other: &&Declaration| match declared {
        DeclarationKind::Rule(Trigger::Default(_)) => other.declared == declared,
        DeclarationKind::Machine(_) => {
            other.declared == declared && Folder::of(&other.script) == Folder::of(&script)
        }
        DeclarationKind::Task => other.declared == declared && other.name == name,
        _ => false,
    };
    if let Some(duplicate) = host.declarations.borrow().iter().find(is_duplicate) {
        return Err(Fault::new(format!("`{name}` is declared already, at {}", duplicate.place)));
    }
    stack.push_copy(index);
    let function = stack.pop_ref();
    let place = stack.caller_place();
    host.declarations.borrow_mut().push(Declaration { name, declared, script, place, function });
    Ok(0)
}

fn check(stack: Stack, schema: &Schema, side: Side, trigger: Trigger) -> Result<(), Fault> {
    match trigger {
        Trigger::Each(query) | Trigger::System(query) => side.check_query(schema, &query),
        Trigger::Frame => side.require_client("each_frame"),
        Trigger::On(kind) | Trigger::Default(kind) | Trigger::Subscribed(kind) => {
            let event = schema.event(kind);
            if event.is_message() {
                side.require_server(&format!("a handler of the message {}", event.name()))?;
            }
            if side == Side::Client && (event.is_command() || [PLAYER_JOINED, PLAYER_LEFT].contains(&kind)) {
                let place = stack.caller_place();
                let name = event.name();
                tracing::warn!("{place}: only the server receives {name}, so this handler never runs");
            }
            Ok(())
        }
        Trigger::Added(component) | Trigger::Removed(component) => side.check_component(schema, component),
        Trigger::Tick => Ok(()),
    }
}
