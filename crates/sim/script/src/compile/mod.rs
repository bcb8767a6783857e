//! Compiles a rule, a handler or a machine's callback, with the helpers that it calls, to a tree of Rust closures.
//!
//! Names, constants and library functions are resolved once, and the closures use [`Call`] directly, so they pass the
//! same checks as a script in the VM. A call that reaches anything else, or that would fail, *bails*: it is undone,
//! and the VM runs it from the start. So errors and their lines all come from the VM.

mod calls;
mod compiler;
mod convert;
mod expressions;
mod frame;
mod heap;
mod library;
mod operators;
mod paths;
mod statements;
mod value;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use gaggle_world::{Call, Schema};

use self::compiler::Compiler;
pub(crate) use self::frame::Frame;
use self::frame::{Function, LOCALS};
use self::heap::Heap;
pub(crate) use self::value::Val;
use crate::lower::Sources;
use crate::native::Ref;
use crate::vm::{Stack, Watchdog};

/// All the compiled functions of one VM.
struct Program {
    schema: Arc<Schema>,
    functions: Vec<Function>,
    memory: RefCell<Memory>,
}

type Memory = (Heap, Box<[Val; LOCALS]>);

/// Collects the functions to compile, so that they share their helpers and constants.
#[derive(Default)]
pub(crate) struct Compilation {
    entries: Vec<Ref>,
    program: Rc<OnceCell<Program>>,
}

impl Compilation {
    pub fn add(&mut self, function: Ref) -> Compiled {
        self.entries.push(function);
        Compiled { program: self.program.clone(), function: self.entries.len() - 1, penalty: Cell::new(0) }
    }

    /// Until this is called, every call goes to the VM. The scripts must have loaded, so that their constants have
    /// their values.
    pub fn finish(self, stack: Stack, memory_bytes: usize) {
        let host = stack.host();
        let rewrite = |text: &String| host.path_names.rewrite(text).unwrap_or_else(|| text.clone());
        let texts =
            BTreeMap::from_iter(host.sources.iter().map(|(path, text)| (path.clone(), rewrite(text))));
        let sources = Sources::new(&texts);
        // The heap has no collector, so a call with much garbage is left to the VM.
        let heap = Heap::new(&host.schema, memory_bytes / 16);
        let (functions, heap) = Compiler::new(stack, &sources, heap).compile(&self.entries);
        let memory = RefCell::new((heap, Box::new([Val::NIL; LOCALS])));
        self.program.get_or_init(|| Program { schema: host.schema.clone(), functions, memory });
    }
}

pub(crate) struct Compiled {
    program: Rc<OnceCell<Program>>,
    function: usize,
    /// Grows with the work that bailing has wasted, and shrinks with every call.
    penalty: Cell<i64>,
}

impl Compiled {
    /// While the penalty is higher, calls go straight to the VM.
    const MAX_PENALTY: i64 = 200;
    const BAIL_PENALTY: i64 = 20;

    /// Returns false, with nothing changed, if the VM must make the call.
    #[inline]
    pub fn run<const N: usize>(
        &self,
        call: &mut Call,
        watchdog: &Watchdog,
        arguments: impl FnOnce(&mut Frame) -> Option<[Val; N]>,
    ) -> bool {
        let penalty = self.penalty.replace((self.penalty.get() - 1).max(0));
        let Some(program) = self.program.get().filter(|_| penalty <= Self::MAX_PENALTY) else { return false };
        let state = call.state;
        let steps = state.steps.get();
        let mut used = 0;
        let memory = &mut *program.memory.borrow_mut();
        let is_done = call.attempt(|call| {
            watchdog.enter(state, 1);
            let mut frame = Frame::new(call.reborrow(), watchdog, program, memory);
            let result = frame.invoke(self.function, |frame, parameters| {
                arguments(frame)?.into_iter().for_each(|value| parameters.push(frame, value));
                Some(())
            });
            if result.is_some() && !state.timing.is_followed {
                watchdog.check(state);
            }
            watchdog.leave(state);
            used = steps.saturating_sub(state.steps.get());
            result.is_some()
        });
        memory.0.clear();
        if !is_done {
            self.penalty.set(penalty + Self::BAIL_PENALTY + used.min(steps) / 1000);
        }
        is_done
    }
}
