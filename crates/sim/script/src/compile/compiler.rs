//! The state of a compilation: finds functions' syntax trees, and takes constants from the VM.

use std::rc::Rc;

use gaggle_world::EntityId;
use glam::Vec2;
use luau_syntax::ast::{Expression, ExpressionKind, Local};
use rustc_hash::FxHashMap;

use super::frame::{Code, Function, LOCALS};
use super::heap::{Heap, Metatable, Table};
use super::library::{self, Builtin};
use super::value::{Kind, Val};
use crate::handle::Handle;
use crate::lower::{LocalId, ScriptInfo, Sources, local_id};
use crate::native::Ref;
use crate::vm::{Stack, ValueKind};

/// How deeply statements and expressions may nest, and constant tables.
const MAX_DEPTH: usize = 40;
/// Closures can make any number of functions from one piece of source, so the work has its own limit.
const MAX_NODES: usize = 500_000;
const BYTES_PER_NODE: usize = 64;

pub(super) struct Compiler<'ast, 'vm> {
    pub stack: Stack<'vm>,
    pub heap: Heap,
    /// The library's functions, by their identity in the VM.
    pub builtins: FxHashMap<usize, Builtin>,
    sources: &'ast Sources<'ast>,
    scripts: FxHashMap<String, Option<Rc<ScriptInfo<'ast>>>>,
    /// The functions to compile, and the index of each helper by its identity.
    queue: Vec<Ref>,
    helpers: FxHashMap<usize, usize>,
    tables: FxHashMap<usize, Val>,
    /// The function that is being compiled: its index on the VM's stack, its script and its locals.
    function: i32,
    script: Rc<ScriptInfo<'ast>>,
    pub locals: FxHashMap<LocalId, usize>,
    /// Whether a folded constant is being compiled, whose names are not those of the function.
    is_folding: bool,
    depth: usize,
    nodes: usize,
}

/// A value on the VM's stack that a name will always have.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub index: i32,
    /// Whether it is a table whose own entries never change.
    pub is_fixed: bool,
}

impl<'ast, 'vm> Compiler<'ast, 'vm> {
    pub fn new(stack: Stack<'vm>, sources: &'ast Sources<'ast>, heap: Heap) -> Self {
        Self {
            stack,
            heap,
            builtins: library::builtins(stack),
            sources,
            scripts: FxHashMap::default(),
            queue: Vec::new(),
            helpers: FxHashMap::default(),
            tables: FxHashMap::default(),
            function: 0,
            script: Rc::default(),
            locals: FxHashMap::default(),
            is_folding: false,
            depth: 0,
            nodes: 0,
        }
    }

    /// The entries come first in the result.
    pub fn compile(mut self, entries: &[Ref]) -> (Vec<Function>, Heap) {
        self.queue = entries.to_vec();
        let mut functions = Vec::new();
        while let Some(&function) = self.queue.get(functions.len()) {
            self.stack.push_ref(function);
            self.function = self.stack.top();
            let bail = || Function { parameters: 0, locals: 0, body: Box::new(|_| None) };
            functions.push(self.compile_function().unwrap_or_else(bail));
            self.stack.truncate(self.function - 1);
        }
        self.heap.keep_tables();
        (functions, self.heap)
    }

    fn compile_function(&mut self) -> Option<Function> {
        let info = self.stack.function_info(self.function)?;
        let script = self.scripts.entry(info.file.clone()).or_insert_with(|| self.sources.script(&info.file));
        self.script = script.clone()?;
        let tree = (*self.script.functions.get(&info.line?)?)?;
        self.locals.clear();
        for parameter in tree.self_parameter.iter().chain(tree.args) {
            self.declare(parameter);
        }
        let parameters = self.locals.len();
        let body = self.block(tree.body);
        (self.locals.len() <= LOCALS).then_some(Function { parameters, locals: self.locals.len(), body })
    }

    pub fn declare(&mut self, local: &Local) -> usize {
        let index = self.locals.len();
        *self.locals.entry(local_id(local)).or_insert(index)
    }

    /// The index that the Luau function at this index of the stack will have.
    pub fn helper(&mut self, function: i32) -> Option<usize> {
        self.stack
            .function_info(function)
            .filter(|_| self.stack.kind(function) == ValueKind::Function)?
            .line?;
        Some(*self.helpers.entry(self.stack.identity(function)).or_insert_with(|| {
            self.stack.push_copy(function);
            self.queue.push(self.stack.pop_ref());
            self.queue.len() - 1
        }))
    }

    /// Compiles one node of the tree, within the limits, and leaves the VM's stack as it was.
    pub fn node<T>(&mut self, compile: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let base = self.stack.top();
        self.depth += 1;
        self.nodes = self.nodes.saturating_add(1);
        let result = if self.depth <= MAX_DEPTH && self.nodes <= MAX_NODES { compile(self) } else { None };
        self.depth -= 1;
        self.stack.truncate(base);
        result
    }

    /// Pushes the value of a global, a constant upvalue, or a name in a fixed table.
    pub fn known(&self, mut expression: Expression<'ast>) -> Option<Known> {
        let stack = self.stack;
        let mut names = Vec::new();
        let mut known = loop {
            match expression.kind() {
                _ if self.is_folding => return None,
                ExpressionKind::IndexName { expr, index, .. } if names.len() < MAX_DEPTH => {
                    names.push(index);
                    expression = expr;
                }
                ExpressionKind::Global(name) => {
                    names.push(name);
                    break self.pushed(stack.push_globals_of(self.function));
                }
                ExpressionKind::Local { local, .. } if self.is_constant_upvalue(local) => {
                    let known = self.pushed(stack.push_upvalue(self.function, local.name.bytes())?);
                    let is_only_read = self.script.is_only_read(local_id(local));
                    break Known { is_fixed: known.is_fixed || is_only_read, ..known };
                }
                _ => return None,
            }
        };
        for name in names.into_iter().rev() {
            let name = str::from_utf8(name.bytes()).ok().filter(|_| known.is_fixed)?;
            known = self.pushed(stack.push_field(known.index, name));
            // It may come from a metatable.
            if stack.kind(known.index) == ValueKind::Nil {
                return None;
            }
        }
        Some(known)
    }

    fn pushed(&self, index: i32) -> Known {
        Known { index, is_fixed: self.stack.kind(index) == ValueKind::Table && self.stack.is_frozen(index) }
    }

    fn is_constant_upvalue(&self, local: &Local) -> bool {
        !self.locals.contains_key(&local_id(local)) && !self.script.variables.contains(&local_id(local))
    }

    /// Compiles a constant that Luau's compiler has folded, and that is therefore no upvalue.
    pub fn folded(&mut self, local: &Local) -> Option<Code> {
        let is_upvalue =
            !self.is_folding && self.stack.push_upvalue(self.function, local.name.bytes()).is_some();
        let initialiser = *self.script.initialisers.get(&local_id(local))?;
        if is_upvalue || !self.is_constant_upvalue(local) {
            return None;
        }
        let was_folding = std::mem::replace(&mut self.is_folding, true);
        let code = self.expression(initialiser);
        self.is_folding = was_folding;
        Some(code)
    }

    pub fn text(&mut self, bytes: &[u8]) -> Option<Val> {
        Some(Val::in_heap(Kind::Text, self.heap.intern(str::from_utf8(bytes).ok()?)))
    }

    /// Copies a constant from the VM.
    pub fn import(&mut self, Known { index, is_fixed }: Known) -> Option<Val> {
        let stack = self.stack;
        match stack.kind(index) {
            ValueKind::Nil => Some(Val::NIL),
            ValueKind::Bool => stack.boolean(index).map(Val::from),
            ValueKind::Number => stack.number(index).map(Val::from),
            ValueKind::Vector => {
                stack.vector(index).filter(|&[.., z]| z == 0.0).map(|[x, y, _]| Vec2::new(x, y).into())
            }
            ValueKind::String => self.import_text(index).map(|text| Val::in_heap(Kind::Text, text)),
            ValueKind::Table if is_fixed => self.node(|this| this.import_table(index)),
            _ => match Handle::component_at(stack, index)? {
                (Handle { id: id @ EntityId::RESOURCES, .. }, resource) => {
                    Some(Val::of_component(id, resource))
                }
                _ => None,
            },
        }
    }

    /// A table can hold one long string any number of times, so its length counts as work.
    fn import_text(&mut self, index: i32) -> Option<usize> {
        self.nodes = self.nodes.saturating_add(self.stack.with_bytes(index, <[u8]>::len)? / BYTES_PER_NODE);
        let text = (self.nodes <= MAX_NODES).then(|| self.stack.with_text(index, str::to_owned))??;
        Some(self.heap.intern(&text))
    }

    fn import_table(&mut self, index: i32) -> Option<Val> {
        let stack = self.stack;
        if let Some(&known) = self.tables.get(&stack.identity(index)) {
            return Some(known);
        }
        let table = self.heap.add_table();
        self.tables.insert(stack.identity(index), Val::in_heap(Kind::Table, table));
        let (mut list, mut fields) = (Vec::new(), Vec::new());
        let mut is_plain = stack.push_metatable(index).is_none();
        let copied = stack.each_pair(index, |key, value| {
            let value =
                self.node(|this| Some(this.import(this.pushed(value)))).ok_or(())?.unwrap_or(Val::OPAQUE);
            if stack.number(key) == Some(list.len() as f64 + 1.0) {
                list.push(value);
            } else if let Some(key) = self.import_text(key) {
                fields.push((key, value));
            } else {
                is_plain = false;
            }
            Ok::<(), ()>(())
        });
        fields.sort_unstable_by_key(|&(key, _)| key);
        let metatable = if is_plain && copied.is_ok() { Metatable::None } else { Metatable::Unknown };
        self.heap.tables[table] = Table { list, fields, is_frozen: true, metatable };
        Some(Val::in_heap(Kind::Table, table))
    }
}
