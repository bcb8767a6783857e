//! Loads a game's scripts, and turns what they declare into rules.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use gaggle_world::{
    Body, Budget, Call, CallState, Constant, Fault, Folder, RandomKey, Role, Rule, Schema, Side, Slot,
    Trigger, World,
};

use crate::api::{HookBody, MachineBody, TaskBody};
use crate::compile::{Compilation, Compiled, Val};
use crate::handle::WorldId;
use crate::host::{Declaration, DeclarationKind, HostState, ScriptPhase};
use crate::lower::{LoweredRule, Lowering};
use crate::native::Native;
use crate::native::Ref;
use crate::suite::TestSuite;
use crate::values::push_record;
use crate::vm::Vm;
use crate::{api, lag_compensation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub budget: Budget,
    /// The memory limit of each VM.
    pub memory_bytes: usize,
    /// Whether rules are lowered or compiled, rather than run in the VM. Only their speed differs.
    pub lowers: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { budget: Budget::default(), memory_bytes: 256 << 20, lowers: true }
    }
}

/// A script has a syntax error, or failed as it loaded.
pub type LoadError = Fault;

/// A game's scripts, ready to be loaded for any number of worlds.
#[derive(Clone)]
pub struct Scripts {
    pub schema: Arc<Schema>,
    /// Each script's text by its path, such as `shared/walk.luau`.
    pub sources: BTreeMap<String, String>,
    pub data: Arc<[(String, Constant)]>,
    /// The data tables that players download. A client in the server's process gets no others, so that it
    /// behaves like a remote one.
    pub client_data: Arc<[(String, Constant)]>,
    pub options: Options,
}

impl Scripts {
    /// Loads `shared/`, and `server/` or `client/`, into a VM of their own. For the hub it loads only `hub/`.
    pub fn rules(&self, world: &World) -> Result<Vec<Rule>, LoadError> {
        let own_side = match world.role() {
            Role::Server if world.outside.is_hub => Side::Hub,
            Role::Server => Side::Server,
            Role::Client => Side::Client,
        };
        // The hub may require a shared module, but runs none of its rules.
        let is_run = |side| side == own_side || own_side != Side::Hub;
        // Random numbers that a shared script draws as it loads must be the same on every machine, and no key
        // has been agreed yet.
        let keys = [(Side::Shared, RandomKey::default()), (own_side, world.keys.private)];
        let paths = |side| self.paths_in(Folder::Rules(side)).filter(move |_| is_run(side));
        if keys.iter().all(|&(side, _)| paths(side).next().is_none()) {
            return Ok(Vec::new());
        }
        let vm = self.new_vm(
            if own_side == Side::Client { &self.client_data } else { &self.data },
            api::NATIVES.to_vec(),
        );
        for (side, key) in keys {
            // A script in a subfolder runs only when it is required, but its syntax is always checked.
            let (own, nested): (Vec<&str>, _) = paths(side).partition(|path| path.matches('/').count() == 1);
            for path in nested {
                self.check_syntax(&vm, path)?;
            }
            for path in own {
                self.load(&vm, path, side, key)?;
            }
        }
        let mut declarations = vm.stack().host().declarations.take();
        declarations.sort_by(|a, b| a.script.cmp(&b.script));
        let lowering = Lowering::new(vm.stack());
        let mut compilation = Compilation::default();
        let mut rules = Vec::new();
        for Declaration { name, declared, script, place, function } in declarations {
            let Some(Folder::Rules(side)) = Folder::of(&script) else { continue };
            if !is_run(side) {
                continue;
            }
            let vm = vm.clone();
            let (trigger, body): (_, Box<dyn Body>) = match declared {
                DeclarationKind::Rule(trigger) => {
                    let lowered = match trigger {
                        Trigger::Each(query) if self.options.lowers => lowering.lower(function, side, query),
                        _ => Err("lowering is off".to_owned()),
                    };
                    (
                        trigger,
                        Box::new(ScriptBody {
                            vm,
                            function,
                            trigger,
                            lowered,
                            compiled: compilation.add(function),
                        }),
                    )
                }
                DeclarationKind::Hooks(trigger) => (trigger, Box::new(HookBody { vm, trigger })),
                DeclarationKind::Machine(field) => {
                    let machine = MachineBody::new(vm, field, function, &mut compilation);
                    (machine.trigger(), Box::new(machine))
                }
                DeclarationKind::Task => (Trigger::Tick, Box::new(TaskBody::new(vm, name.clone(), function))),
                DeclarationKind::Test => continue,
            };
            rules.push(Rule { name, side, trigger, place, body });
        }
        if self.options.lowers {
            compilation.finish(vm.stack(), self.options.memory_bytes);
        }
        rules.sort_by_key(|rule| rule.side);
        Ok(rules)
    }

    /// Whether a script uses lag compensation. If so, the world must record positions from its first tick.
    pub fn uses_lag_compensation(&self) -> bool {
        self.sources.values().any(|source| lag_compensation::is_used_by(source))
    }

    pub fn has_hub(&self) -> bool {
        self.paths_in(Folder::HUB).next().is_some()
    }

    pub fn test_files(&self) -> impl Iterator<Item = &str> {
        self.paths_in(Folder::Tests)
    }

    pub fn tests(&self, path: &str) -> Result<TestSuite, LoadError> {
        let vm = self.new_vm(&self.data, [api::NATIVES, api::TEST_NATIVES].concat());
        self.load(&vm, path, Side::Server, RandomKey::default())?;
        let mut tests = vm.stack().host().declarations.take();
        tests.retain(|test| test.script == path);
        Ok(TestSuite { vm, tests })
    }

    fn paths_in(&self, folder: Folder) -> impl Iterator<Item = &str> {
        let paths = self.sources.keys().map(String::as_str);
        paths.filter(move |path| Folder::of(path) == Some(folder))
    }

    fn new_vm(&self, data: &[(String, Constant)], natives: Vec<&'static [Native]>) -> Rc<Vm> {
        let host = HostState::new(self.schema.clone(), self.sources.clone(), natives);
        let vm = Vm::new(host, self.options.memory_bytes, self.options.budget);
        api::install(vm.stack(), data);
        Rc::new(vm)
    }

    fn check_syntax(&self, vm: &Vm, path: &str) -> Result<(), LoadError> {
        let stack = vm.stack();
        let base = vm.stack().top();
        let compiled = stack.push_script(path, &self.sources[path], stack.push_table(0, 0));
        stack.truncate(base);
        compiled
    }

    fn load(&self, vm: &Vm, path: &str, side: Side, key: RandomKey) -> Result<(), LoadError> {
        let state = CallState::new(side, key.derive(path), self.options.budget.one_off_steps());
        let loaded = vm.enter(&state, &mut ScriptPhase::Loading, |stack| {
            stack.push_native(c"load", api::load_script);
            stack.push_text(path);
            1
        });
        loaded.map_err(|fault| Fault { place: fault.place.or_else(|| Some(format!("{path}:1"))), ..fault })
    }
}

struct ScriptBody {
    vm: Rc<Vm>,
    function: Ref,
    trigger: Trigger,
    /// The lowered rule, or the reason why it could not be lowered.
    lowered: Result<LoweredRule, String>,
    compiled: Compiled,
}

impl Body for ScriptBody {
    fn call(&mut self, call: &mut Call) -> Result<(), Fault> {
        let state = call.state;
        let subject = call.subject();
        let event = call.event();
        let is_for_entity = matches!(self.trigger, Trigger::Each(_));
        let is_done = self.compiled.run(call, self.vm.watchdog(), |frame| match event {
            Some(event) => {
                let record = &self.vm.stack().host().schema.event(event.kind).record;
                Some([frame.import_record(record, &event.fields)?, event.sender.into()])
            }
            None if is_for_entity => Some([subject.into(), state.dt.into()]),
            None => Some([state.dt.into(), Val::NIL]),
        });
        if is_done {
            return Ok(());
        }
        self.vm.enter(state, &mut ScriptPhase::Rule(call.reborrow()), |stack| {
            stack.push_ref(self.function);
            if let Some(event) = event {
                push_record(
                    stack,
                    WorldId::MAIN,
                    &stack.host().schema.event(event.kind).record,
                    &event.fields,
                );
                WorldId::MAIN.push_entity(stack, event.sender);
                return 2;
            }
            if is_for_entity {
                WorldId::MAIN.push_entity(stack, subject);
            }
            stack.push_number(state.dt);
            1 + i32::from(is_for_entity)
        })
    }

    fn sweep(&mut self, world: &mut World, state: &CallState, slots: &[Slot], is_stale: bool) -> usize {
        let Ok(lowered) = &mut self.lowered else { return 0 };
        lowered.sweep(world, state, self.vm.watchdog(), slots, is_stale)
    }

    fn is_self_contained(&self, schema: &Schema) -> bool {
        self.lowered.as_ref().is_ok_and(|lowered| lowered.is_self_contained(schema))
    }

    fn why_not_lowered(&self) -> Option<&str> {
        self.lowered.as_ref().err().map(String::as_str)
    }
}
