//! Lowering runs a simple rule outside the VM, as arithmetic on columns, for a batch of entities at a time.
//!
//! The rule's syntax tree is translated to a [`program`] whose only jumps are loops. Both arms of a branch are
//! computed, and each entity selects its own result. An entity that would do anything else, such as fail, emit,
//! spawn or change another entity, *bails*: its results are discarded, and the VM runs the rule for it in the
//! usual order. So errors, their lines and their order all come from the VM, and bailing too often costs only
//! time.

mod calls;
mod executor;
mod expressions;
mod fields;
mod intrinsics;
mod loops;
mod others;
mod program;
mod registers;
mod sources;
mod statements;
mod sweep;
mod tables;
mod translator;
mod value;

use gaggle_world::{Query, Side};
pub(crate) use intrinsics::{Intrinsic, LIBRARY};
pub(crate) use program::{Function, SearchKind};
pub(crate) use sources::{LocalId, ScriptInfo, Sources, local_id};
pub(crate) use sweep::LoweredRule;
use translator::Translator;

use crate::native::Ref;
use crate::vm::Stack;

pub(crate) struct Lowering<'vm> {
    stack: Stack<'vm>,
    sources: Sources<'vm>,
}

impl<'vm> Lowering<'vm> {
    /// The scripts must have loaded, so that their constants have their values.
    pub fn new(stack: Stack<'vm>) -> Self {
        Self { stack, sources: Sources::new(&stack.host().sources) }
    }

    /// An error says why every entity would need the VM.
    pub fn lower(&self, function: Ref, side: Side, query: Query) -> Result<LoweredRule, String> {
        let base = self.stack.top();
        self.stack.push_ref(function);
        let program = Translator::new(self.stack, &self.sources, side, query).rule(base + 1);
        self.stack.truncate(base);
        program.map(|program| LoweredRule::new(program, query)).map_err(|unsupported| unsupported.to_string())
    }
}
