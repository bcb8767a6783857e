//! Creates a VM, runs a function in it, and turns Luau's errors into faults.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use gaggle_world::{Budget, CallState, Fault};
use mlua_sys as ffi;

use super::callbacks;
use super::compile::split_place;
use super::shared::Shared;
use super::stack::{Stack, Tag};
use super::watchdog::Watchdog;
use crate::host::{HostState, ScriptPhase};
use crate::native::Ref;

pub(crate) struct Vm {
    pub(super) state: *mut ffi::lua_State,
    shared: NonNull<Shared>,
    error_handler: Ref,
}

impl Vm {
    pub fn new(host: HostState, memory_limit: usize, budget: Budget) -> Self {
        #[cfg(target_family = "wasm")]
        super::wasm::prepare();
        let shared = Shared {
            host,
            state: Cell::default(),
            phase: Cell::default(),
            memory: Cell::default(),
            memory_limit,
            protected_depth: Cell::default(),
            is_out_of_memory: Cell::default(),
            watchdog: Watchdog::new(budget),
            trace: RefCell::default(),
            task: Cell::default(),
            pins: RefCell::default(),
            pin_count: Cell::new(0),
        };
        let shared = NonNull::from(Box::leak(Box::new(shared)));
        // SAFETY: `drop` frees `shared` only after it closes the state, and the callbacks cast the pointer back
        // to a `Shared`.
        let state = unsafe {
            let state = ffi::lua_newstate(callbacks::allocate, shared.as_ptr().cast());
            assert!(!state.is_null(), "no memory for a Luau VM");
            let registered = &mut *ffi::lua_callbacks(state);
            registered.userdata = shared.as_ptr().cast();
            registered.interrupt = Some(callbacks::interrupt);
            registered.useratom = Some(callbacks::atom);
            ffi::luaL_openlibs(state);
            for tag in [Tag::Entity, Tag::Component] {
                ffi::lua_setlightuserdataname(state, tag as i32, tag.name().as_ptr());
            }
            state
        };
        let mut vm = Self { state, shared, error_handler: Ref::NONE };
        vm.stack().push_native(c"error handler", callbacks::record_trace);
        vm.error_handler = vm.stack().pop_ref();
        vm
    }

    pub fn stack(&self) -> Stack<'_> {
        // SAFETY: both live as long as `self`.
        unsafe { Stack::new(self.state, self.shared.as_ref()) }
    }

    /// Calls a Luau function. `push` pushes the function and then its arguments, and returns the number of
    /// arguments. During the call, native functions can reach `phase`, and steps are charged to `state`.
    #[inline]
    pub fn enter(
        &self,
        state: &CallState,
        phase: &mut ScriptPhase,
        push: impl FnOnce(Stack) -> i32,
    ) -> Result<(), Fault> {
        let stack = self.stack();
        let base = stack.top();
        stack.push_ref(self.error_handler);
        let arguments = push(stack);
        let is_ok = self.run_metered(state, phase, || stack.call_protected(arguments, base + 1));
        let result =
            if is_ok && state.steps.get() >= 0 { Ok(()) } else { Err(self.take_fault(is_ok, state)) };
        stack.truncate(base);
        result
    }

    pub fn watchdog(&self) -> &Watchdog {
        &self.stack().shared().watchdog
    }

    /// Calls `run` with the limits in force. It must catch Luau's errors, and return true if there was none.
    #[inline]
    pub(super) fn run_metered(
        &self,
        state: &CallState,
        phase: &mut ScriptPhase,
        run: impl FnOnce() -> bool,
    ) -> bool {
        let shared = self.stack().shared();
        let outer_state = shared.state.replace(Some(state.into()));
        let outer_phase = shared.phase.replace(Some(NonNull::from(phase).cast()));
        shared.watchdog.enter(state, 1);
        let pins = self.stack().pin_count();
        let is_ok = run();
        // SAFETY: only native functions that an error has unwound can have left pins, and they have ended.
        unsafe { self.stack().unpin_from(pins) };
        if !is_ok {
            shared.watchdog.allow_for_unwinding(state);
        }
        if !is_ok || !state.timing.is_followed {
            shared.watchdog.check(state);
        }
        shared.watchdog.leave(state);
        shared.state.set(outer_state);
        shared.phase.set(outer_phase);
        is_ok
    }

    #[cold]
    pub(super) fn take_fault(&self, was_caught: bool, state: &CallState) -> Fault {
        let stack = self.stack();
        let shared = self.stack().shared();
        let trace = shared.trace.take();
        let shorten = |bytes: &[u8]| String::from_utf8_lossy(&bytes[..bytes.len().min(2000)]).into_owned();
        let text = match stack.with_bytes(-1, shorten).filter(|_| !was_caught) {
            Some(text) => text,
            None => format!("raised {} as its error", stack.describe(-1)),
        };
        let (place, message) = split_place(&text);
        let innermost = || trace.first().and_then(|frame| frame.split(" in function ").next());
        let place = place.or_else(innermost).map(str::to_owned);
        let message = if shared.is_out_of_memory.take() {
            // SAFETY: the state is live, and a collection raises no error.
            unsafe { ffi::lua_gc(self.state, ffi::LUA_GCCOLLECT, 0) };
            format!("ran over the scripts' limit of {} MiB of memory", shared.memory_limit >> 20)
        } else if state.steps.get() < 0 {
            CallState::overrun().message
        } else if message == "attempt to modify a readonly table" {
            format!(
                "{message}; data, modules, globals and values read from fields are frozen: write through the \
                 field, as in e.Bag.items[1] = x, or change a table.clone"
            )
        } else if message.starts_with("attempt to index vector with") {
            format!("{message}; a vector has x and y, and cannot be changed: assign a new vec2(x, y)")
        } else {
            message.to_owned()
        };
        Fault { message, place, trace }
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        // SAFETY: no `Stack` outlives `self`, and closing the state is the last use of `shared`.
        unsafe {
            ffi::lua_close(self.state);
            drop(Box::from_raw(self.shared.as_ptr()));
        }
    }
}
