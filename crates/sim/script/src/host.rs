//! The state that native functions share within one VM.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use gaggle_world::{Call, CallState, FieldId, Schema, Trigger};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::driver::TestDriver;
use crate::hook_table::HookTable;
use crate::maps::MapOrder;
use crate::names::Names;
use crate::native::{Native, Ref};
use crate::paths::PathNames;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeclarationKind {
    Rule(Trigger),
    /// All of one side's hooks that the engine calls for this trigger.
    Hooks(Trigger),
    /// A state machine. Its `function` is the table of states.
    Machine(FieldId),
    Task,
    Test,
}

/// A rule, hook, state machine, task or test that a script has declared.
pub(crate) struct Declaration {
    pub name: String,
    pub declared: DeclarationKind,
    /// The script that was loading when it was declared.
    pub script: String,
    pub place: String,
    pub function: Ref,
}

pub(crate) struct HostState {
    natives: Vec<&'static [Native]>,
    pub schema: Arc<Schema>,
    pub names: Names,
    pub path_names: PathNames,
    /// Every script's source text, by its path.
    pub sources: BTreeMap<String, String>,
    /// Each script's globals start as a copy of this table.
    pub globals: Cell<Ref>,
    /// The metatable of records.
    pub records: Cell<Ref>,
    /// The metatables of maps, which are made as they are needed.
    pub map_orders: RefCell<Vec<MapOrder>>,
    /// The entity methods, indexed by [`crate::names::Member::Method`].
    pub methods: RefCell<Vec<Ref>>,
    pub hooks: HookTable,
    /// Each task's name, and the index of the task that it is waiting for.
    pub tasks: RefCell<Vec<(String, Option<usize>)>>,
    /// What the running task has asked to wait for.
    pub wait: Cell<Option<TaskWait>>,
    /// The identity of the table `camera`.
    pub camera: Cell<usize>,
    /// The identity of the function `ui.settings`.
    pub settings_page: Cell<usize>,
    /// The identity of the function `ui.multiplayer`.
    pub multiplayer_page: Cell<usize>,
    /// What each loaded script returned.
    pub modules: RefCell<FxHashMap<String, Ref>>,
    /// The scripts that are loading now. Each was required by the one before it.
    pub loading: RefCell<Vec<String>>,
    pub declarations: RefCell<Vec<Declaration>>,
    pub missing_assets: RefCell<FxHashSet<String>>,
    pub print_limiter: PrintLimiter,
}

impl HostState {
    pub fn new(
        schema: Arc<Schema>,
        sources: BTreeMap<String, String>,
        natives: Vec<&'static [Native]>,
    ) -> Self {
        let names = Names::new(&schema, Native::all_of(&natives, Native::ENTITY).map(Native::key));
        Self {
            natives,
            names,
            path_names: PathNames::new(&schema),
            schema,
            sources,
            globals: Cell::new(Ref::NONE),
            records: Cell::new(Ref::NONE),
            map_orders: RefCell::default(),
            methods: RefCell::default(),
            hooks: HookTable::default(),
            tasks: RefCell::default(),
            wait: Cell::default(),
            camera: Cell::default(),
            settings_page: Cell::default(),
            multiplayer_page: Cell::default(),
            modules: RefCell::default(),
            loading: RefCell::default(),
            declarations: RefCell::default(),
            missing_assets: RefCell::default(),
            print_limiter: PrintLimiter::default(),
        }
    }

    /// The native functions whose [`Native::owner`] this is, in the order of their declaration.
    pub fn natives_of(&self, owner: &str) -> impl Iterator<Item = &'static Native> {
        Native::all_of(&self.natives, owner)
    }
}

/// What a suspended task is waiting for.
#[derive(Clone, Copy)]
pub(crate) enum TaskWait {
    UntilMs(f64),
    /// The end of the task at this index of [`HostState::tasks`].
    After(usize),
}

/// How many bytes the rules have printed in the current period.
#[derive(Default)]
pub(crate) struct PrintLimiter {
    pub period: Cell<u64>,
    pub bytes: Cell<usize>,
}

/// Why a script is running.
pub(crate) enum ScriptPhase<'a> {
    Loading,
    Rule(Call<'a>),
    Test(&'a mut dyn TestDriver, &'a CallState),
}
