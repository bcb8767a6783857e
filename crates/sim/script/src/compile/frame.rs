//! What compiled code runs in. Throughout, a result of `None` means that the call bails.

use std::sync::Arc;

use gaggle_world::{Call, Schema, cost};

use super::heap::Heap;
use super::value::Val;
use super::{Memory, Program};
use crate::vm::Watchdog;

/// The locals of all the functions that are running.
pub(super) const LOCALS: usize = 1024;
/// With the compiler's limit on nesting, this bounds the native stack.
const MAX_DEPTH: usize = 24;
/// As in the VM, a call and its return each cost a step.
const CALL_STEPS: i64 = 2;
const OBJECT_BYTES: usize = 48;

type Closure<T> = Box<dyn Fn(&mut Frame) -> Option<T>>;

/// An expression.
pub(super) enum Code {
    Local(usize),
    Constant(Val),
    Closure(Closure<Val>),
}

impl Code {
    pub fn new(closure: impl Fn(&mut Frame) -> Option<Val> + 'static) -> Self {
        Self::Closure(Box::new(closure))
    }

    pub fn bail() -> Self {
        Self::new(|_| None)
    }

    #[inline(always)]
    pub fn run(&self, frame: &mut Frame) -> Option<Val> {
        match self {
            Self::Closure(closure) => closure(frame),
            Self::Local(local) => Some(*frame.local(*local)),
            Self::Constant(value) => Some(*value),
        }
    }
}

/// How a statement has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return,
}

pub(super) type Action = Closure<Flow>;

pub(super) struct Function {
    pub parameters: usize,
    pub locals: usize,
    pub body: Action,
}

pub(crate) struct Frame<'a> {
    pub(super) call: Call<'a>,
    pub(super) schema: &'a Schema,
    pub(super) heap: &'a mut Heap,
    /// The first value that the last function returned, and the others.
    pub(super) result: Val,
    pub(super) more_results: Vec<Val>,
    watchdog: &'a Watchdog,
    functions: &'a [Function],
    locals: &'a mut [Val; LOCALS],
    /// Where the running function's locals start, and where the free ones do.
    base: usize,
    top: usize,
    depth: usize,
}

impl<'a> Frame<'a> {
    #[inline]
    pub(super) fn new(
        call: Call<'a>,
        watchdog: &'a Watchdog,
        program: &'a Program,
        (heap, locals): &'a mut Memory,
    ) -> Self {
        let Program { schema, functions, .. } = program;
        let (result, more_results) = (Val::NIL, Vec::new());
        Self {
            call,
            schema,
            heap,
            result,
            more_results,
            watchdog,
            functions,
            locals,
            base: 0,
            top: 0,
            depth: 0,
        }
    }

    /// Counts a loop's iteration or a call. Only the watchdog can tell that the code between two of them is slow.
    #[inline(always)]
    pub(super) fn count_steps(&self, steps: i64) -> Option<()> {
        self.watchdog.step(self.call.state);
        self.charge(steps)
    }

    #[inline(always)]
    pub(super) fn local(&mut self, index: usize) -> &mut Val {
        &mut self.locals[(self.base + index) % LOCALS]
    }

    #[inline(always)]
    pub(super) fn charge(&self, steps: i64) -> Option<()> {
        let left = self.call.state.steps.get() - steps;
        self.call.state.steps.set(left);
        (left >= 0).then_some(())
    }

    /// Charges for memory, as the VM's allocator does.
    #[inline]
    pub(super) fn allocate(&mut self, bytes: usize) -> Option<()> {
        self.heap.grow(bytes)?;
        self.charge((bytes / cost::BYTES_PER_STEP) as i64)
    }

    /// Returns the index of an empty table, which is to get this many entries.
    #[inline]
    pub(super) fn new_table(&mut self, entries: usize) -> Option<usize> {
        self.allocate(OBJECT_BYTES + entries * size_of::<Val>())?;
        Some(self.heap.add_table())
    }

    #[inline]
    pub(super) fn new_text(&mut self, text: Arc<str>) -> Option<Val> {
        self.allocate(OBJECT_BYTES + text.len())?;
        Some(self.heap.add_text(text))
    }

    /// Calls a function. `pass` runs in the caller's frame, and gives each argument to [`Arguments::push`].
    #[inline(always)]
    pub(super) fn invoke(
        &mut self,
        function: usize,
        pass: impl FnOnce(&mut Self, &mut Arguments) -> Option<()>,
    ) -> Option<Val> {
        let Function { parameters, locals, body } = &self.functions[function];
        let base = self.top;
        self.top += locals;
        if self.top > LOCALS || self.depth == MAX_DEPTH {
            return None;
        }
        let mut arguments = Arguments { next: base, end: base + parameters };
        pass(self, &mut arguments)?;
        while arguments.next < arguments.end {
            arguments.push(self, Val::NIL);
        }
        self.count_steps(CALL_STEPS)?;
        let outer = std::mem::replace(&mut self.base, base);
        self.depth += 1;
        if body(self)? != Flow::Return {
            self.result = Val::NIL;
            self.more_results.clear();
        }
        self.depth -= 1;
        (self.base, self.top) = (outer, base);
        Some(self.result)
    }
}

/// The parameters that have no value yet.
pub(super) struct Arguments {
    next: usize,
    end: usize,
}

impl Arguments {
    #[inline(always)]
    pub fn push(&mut self, frame: &mut Frame, value: Val) {
        if self.next < self.end {
            frame.locals[self.next % LOCALS] = value;
            self.next += 1;
        }
    }
}

/// A list of expressions.
pub(super) struct CodeList {
    pub codes: Vec<Code>,
    /// Whether the last is a call that leaves further values in [`Frame::more_results`].
    pub is_open: bool,
}

impl CodeList {
    #[inline(always)]
    pub fn each(&self, frame: &mut Frame, mut take: impl FnMut(&mut Frame, Val)) -> Option<()> {
        for code in &self.codes {
            let value = code.run(frame)?;
            take(frame, value);
        }
        if self.is_open {
            for at in 0..frame.more_results.len() {
                take(frame, frame.more_results[at]);
            }
        }
        Some(())
    }

    /// For a use that cannot take further values, and so bails if there are any.
    pub fn closed(mut self) -> Vec<Code> {
        if let Some(last) = self.codes.pop_if(|_| self.is_open) {
            self.codes
                .push(Code::new(move |frame| last.run(frame).filter(|_| frame.more_results.is_empty())));
        }
        self.codes
    }
}
