//! `machine`: state machines over an enum field.

use std::rc::Rc;
use std::sync::Arc;

use gaggle_behaviour::machines::{MachineStatus, step};
use gaggle_world::{
    Body, Call, ChoiceKind, Choices, EntityId, Fault, FieldId, Query, Schema, Trigger, Type, Value,
    did_you_mean,
};

use super::declare;
use crate::compile::{Compilation, Compiled, Val};
use crate::handle::{Handle, WorldId};
use crate::host::{DeclarationKind, ScriptPhase};
use crate::native::{Native, Ref};
use crate::vm::{Stack, ValueKind, Vm};

const CALLBACKS: [&str; 3] = ["enter", "update", "leave"];
const ENTER: usize = 0;
const UPDATE: usize = 1;
const LEAVE: usize = 2;
/// The limit on one entity's state changes in one tick.
const MAX_CHANGES: usize = 16;

pub(super) const NATIVES: &[Native] = &[Native::function(c"machine", declare_machine)];

fn declare_machine(stack: Stack) -> Result<i32, Fault> {
    let schema = &stack.host().schema;
    let path = stack.text_argument(1, "the field")?;
    let field = schema.find_field(path)?;
    declare::side(stack)?.check_field(schema, field)?;
    let states = states_of(schema, field)
        .ok_or_else(|| Fault::new(format!("a machine's state is an enum, which {path} is not")))?;
    stack.each_pair(stack.table_argument(2, "the states")?, |key, hooks| {
        check_state(stack, states, key, hooks)
    })?;
    declare::add(stack, format!("machine {path}"), DeclarationKind::Machine(field), 2)
}

fn states_of(schema: &Schema, field: FieldId) -> Option<&Arc<Choices>> {
    match &schema.field(field).ty {
        Type::Choice(choices) if matches!(choices.kind, ChoiceKind::Enum | ChoiceKind::Key(_)) => {
            Some(choices)
        }
        _ => None,
    }
}

fn check_state(stack: Stack, states: &Choices, key: i32, hooks: i32) -> Result<(), Fault> {
    let name = stack.text_argument(key, "a state's name")?;
    states.find(name).ok_or_else(|| {
        Fault::new(format!("there is no state `{name}`{}", did_you_mean(name, states.names())))
    })?;
    stack.check_options(stack.table_argument(hooks, "each state")?, &CALLBACKS)?;
    stack.each_pair(hooks, |_, hook| {
        (stack.kind(hook) == ValueKind::Function)
            .then_some(())
            .ok_or_else(|| stack.argument_error(hook, "each hook", "a function"))
    })
}

pub(crate) struct MachineBody {
    vm: Rc<Vm>,
    field: FieldId,
    names: Arc<Choices>,
    /// Each state's callbacks, in the order of [`CALLBACKS`].
    hooks: Vec<[Option<(Ref, Compiled)>; 3]>,
}

/// What a state's callback is passed after the entity.
#[derive(Clone, Copy)]
enum CallbackArgument {
    State(Option<u32>),
    Times { dt: f64, ms: f64 },
}

impl MachineBody {
    pub fn new(vm: Rc<Vm>, field: FieldId, states: Ref, compilation: &mut Compilation) -> Self {
        let stack = vm.stack();
        let base = vm.stack().top();
        let names = states_of(&stack.host().schema, field).expect("the declaration was checked").clone();
        stack.push_ref(states);
        let hooks_of = |name| {
            stack.truncate(base + 1);
            let state = stack.push_field(base + 1, name);
            let has = |hook| {
                stack.kind(state) == ValueKind::Table
                    && stack.kind(stack.push_field(state, hook)) == ValueKind::Function
            };
            CALLBACKS.map(|hook| {
                has(hook).then(|| stack.pop_ref()).map(|function| (function, compilation.add(function)))
            })
        };
        let hooks = names.names().map(hooks_of).collect();
        stack.truncate(base);
        Self { vm, field, names, hooks }
    }

    pub fn trigger(&self) -> Trigger {
        let component = self.field.component;
        if self.vm.stack().host().schema.component(component).is_resource {
            Trigger::Tick
        } else {
            Trigger::Each(Query::with([component]))
        }
    }

    fn run(&self, call: &mut Call, state: u32, hook: usize, argument: CallbackArgument) -> Result<(), Fault> {
        let Some((function, compiled)) =
            self.hooks.get(state as usize).and_then(|hooks| hooks[hook].as_ref())
        else {
            return Ok(());
        };
        let subject = call.subject();
        let is_done = compiled.run(call, self.vm.watchdog(), |frame| {
            let owner =
                subject.map_or(Val::of_component(EntityId::RESOURCES, self.field.component), Val::from);
            Some(match argument {
                CallbackArgument::Times { dt, ms } => [owner, dt.into(), ms.into()],
                CallbackArgument::State(None) => [owner, Val::NIL, Val::NIL],
                CallbackArgument::State(Some(other)) => {
                    let ty = &self.vm.stack().host().schema.field(self.field).ty;
                    [owner, frame.import(ty, &Value::Choice(other))?, Val::NIL]
                }
            })
        });
        if is_done {
            return Ok(());
        }
        self.vm.enter(call.state, &mut ScriptPhase::Rule(call.reborrow()), |stack| {
            stack.push_ref(*function);
            match subject {
                Some(_) => WorldId::MAIN.push_entity(stack, subject),
                None => Handle { world_id: WorldId::MAIN, id: EntityId::RESOURCES }
                    .push_component(stack, self.field.component),
            }
            match argument {
                CallbackArgument::State(Some(other)) if (other as usize) < self.hooks.len() => {
                    stack.push_text(self.names.name(other))
                }
                CallbackArgument::State(_) => stack.push_nil(),
                CallbackArgument::Times { dt, ms } => {
                    stack.push_number(dt);
                    stack.push_number(ms);
                    return 3;
                }
            }
            2
        })
    }
}

impl Body for MachineBody {
    /// Handles any state change, calls `update` once, and then handles any change that `update` made.
    fn call(&mut self, call: &mut Call) -> Result<(), Fault> {
        let id = call.subject().unwrap_or(EntityId::RESOURCES);
        let mut has_updated = false;
        for _ in 0..MAX_CHANGES + 2 {
            match step(call, id, self.field)? {
                Some(MachineStatus::Changed { from, to }) => {
                    if let Some(from) = from {
                        self.run(call, from, LEAVE, CallbackArgument::State(Some(to)))?;
                    }
                    if call.world().slot(id).is_some() {
                        self.run(call, to, ENTER, CallbackArgument::State(from))?;
                    }
                }
                Some(MachineStatus::In { state, ms }) if !has_updated => {
                    has_updated = true;
                    self.run(call, state, UPDATE, CallbackArgument::Times { dt: call.dt(), ms })?;
                }
                _ => return Ok(()),
            }
        }
        let name = call.schema().field_name(self.field);
        Err(Fault::new(format!(
            "{name} changed over {MAX_CHANGES} times in one tick; do two states enter each other?"
        )))
    }

    fn why_not_lowered(&self) -> Option<&str> {
        Some("it is a state machine")
    }
}
