//! A safe wrapper for Luau's value stack.
//!
//! Every `unsafe` block here is sound for the same reasons: `state` is a live thread of the VM, a push grows the
//! stack by itself, and a positive index beyond the top reads as nil. Callers must pass a negative index only
//! for a value that they pushed, and a table's index only if they have made or checked that table.
#![allow(clippy::undocumented_unsafe_blocks, reason = "argued once, above")]

use std::ffi::{CStr, c_char, c_int};
use std::ptr::NonNull;

use gaggle_world::{CallState, Fault};
use mlua_sys as ffi;

use super::shared::Shared;
use crate::host::{HostState, ScriptPhase};
use crate::native::{Native, Ref};

/// How many of a handle's bits are kept in a browser.
pub(crate) const BROWSER_HANDLE_BITS: u32 = 49;

/// The type of a Luau value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueKind {
    Nil,
    Bool,
    Number,
    Vector,
    String,
    Table,
    Function,
    Buffer,
    Other,
}

/// The kinds of light userdata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    Entity = 1,
    Component = 2,
}

impl Tag {
    /// The name that `typeof` returns.
    pub(super) fn name(self) -> &'static CStr {
        match self {
            Self::Entity => c"Entity",
            Self::Component => c"Component",
        }
    }
}

/// Debug information about a function.
pub(crate) struct FunctionInfo {
    pub file: String,
    /// The current line, or the first line if the function is not running. A native function has none.
    pub line: Option<u32>,
    pub function: Option<String>,
}

/// A native function gets a `Stack` whose lifetime ends when that function returns.
#[derive(Clone, Copy)]
pub(crate) struct Stack<'vm> {
    pub(super) state: *mut ffi::lua_State,
    shared: &'vm Shared,
}

impl<'vm> Stack<'vm> {
    /// # Safety
    /// `state` is a thread of the VM that owns `shared`, and lives as long.
    pub(super) unsafe fn new(state: *mut ffi::lua_State, shared: &'vm Shared) -> Self {
        Self { state, shared }
    }

    /// # Safety
    /// `state` is a thread of a [`super::Vm`], and lives for `'vm`.
    #[inline]
    pub(super) unsafe fn of(state: *mut ffi::lua_State) -> Self {
        Self { state, shared: unsafe { &*(*ffi::lua_callbacks(state)).userdata.cast() } }
    }

    pub(super) fn shared(self) -> &'vm Shared {
        self.shared
    }

    #[inline]
    pub fn host(self) -> &'vm HostState {
        &self.shared.host
    }

    #[inline]
    pub(super) fn pin_count(self) -> usize {
        self.shared.pin_count.get()
    }

    /// Releases the strings that [`Stack::bytes`] has pinned since there were `count` pins.
    ///
    /// # Safety
    /// Those strings must no longer be borrowed.
    #[inline]
    pub(super) unsafe fn unpin_from(self, count: usize) {
        #[cold]
        fn unpin(stack: Stack, count: usize) {
            for pin in stack.shared.pins.borrow_mut().drain(count..) {
                stack.release(pin);
            }
            stack.shared.pin_count.set(count);
        }
        if self.pin_count() > count {
            unpin(self, count);
        }
    }

    /// Stops the watchdog from charging for the time between its last check and its next.
    pub fn exempt_time(self) {
        self.with_state(|state| state.timing.started.set(None));
    }

    /// Calls `action` with the running call's state.
    #[inline]
    pub fn with_state<T>(self, action: impl FnOnce(&CallState) -> T) -> T {
        action(self.shared.metered_call().expect("natives run within `enter`"))
    }

    /// Calls `action` with the current phase. Calls must not be nested.
    #[inline]
    pub fn with_phase<T>(self, action: impl FnOnce(&mut ScriptPhase) -> T) -> T {
        struct PhaseGuard<'a>(&'a Shared, NonNull<ScriptPhase<'static>>);
        impl Drop for PhaseGuard<'_> {
            fn drop(&mut self) {
                self.0.phase.set(Some(self.1));
            }
        }
        let guard = PhaseGuard(
            self.shared,
            self.shared.phase.take().expect("natives run within `enter`, one at a time"),
        );
        // `Vm::enter` keeps the phase borrowed, and the pointer stays out of its cell until the loan is dropped.
        action(unsafe { guard.1.cast::<ScriptPhase>().as_mut() })
    }

    #[inline]
    pub fn top(self) -> i32 {
        unsafe { ffi::lua_gettop(self.state) }
    }

    #[inline]
    pub fn truncate(self, len: i32) {
        unsafe { ffi::lua_settop(self.state, len) }
    }

    pub fn pop(self) {
        unsafe { ffi::lua_pop(self.state, 1) }
    }

    #[inline]
    pub fn kind(self, index: i32) -> ValueKind {
        match unsafe { ffi::lua_type(self.state, index) } {
            ffi::LUA_TNONE | ffi::LUA_TNIL => ValueKind::Nil,
            ffi::LUA_TBOOLEAN => ValueKind::Bool,
            ffi::LUA_TNUMBER => ValueKind::Number,
            ffi::LUA_TVECTOR => ValueKind::Vector,
            ffi::LUA_TSTRING => ValueKind::String,
            ffi::LUA_TTABLE => ValueKind::Table,
            ffi::LUA_TFUNCTION => ValueKind::Function,
            ffi::LUA_TBUFFER => ValueKind::Buffer,
            _ => ValueKind::Other,
        }
    }

    /// Names a value's type for an error message: "nil", "a number", "an Entity".
    pub fn describe(self, index: i32) -> String {
        if self.kind(index) == ValueKind::Nil {
            return "nil".into();
        }
        let name = unsafe { CStr::from_ptr(ffi::luaL_typename(self.state, index)) }.to_string_lossy();
        format!("{} {name}", if name.starts_with('E') { "an" } else { "a" })
    }

    pub fn boolean(self, index: i32) -> Option<bool> {
        (self.kind(index) == ValueKind::Bool).then(|| unsafe { ffi::lua_toboolean(self.state, index) } != 0)
    }

    #[inline]
    pub fn number(self, index: i32) -> Option<f64> {
        (self.kind(index) == ValueKind::Number).then(|| unsafe { ffi::lua_tonumber(self.state, index) })
    }

    /// Reads a number as Luau's standard library does, which also accepts a string of digits.
    pub fn coerced_number(self, index: i32) -> Option<f64> {
        let mut is_number = 0;
        let number = unsafe { ffi::lua_tonumberx(self.state, index, &mut is_number) };
        (is_number != 0).then_some(number)
    }

    #[inline]
    pub fn vector(self, index: i32) -> Option<[f32; 3]> {
        unsafe { ffi::lua_tovector(self.state, index).cast::<[f32; 3]>().as_ref().copied() }
    }

    /// Pushes what `tostring` returns for the value, and returns its index.
    pub fn push_display(self, index: i32) -> i32 {
        unsafe { ffi::luaL_tolstring_(self.state, index, std::ptr::null_mut()) };
        self.top()
    }

    /// The atom that [`crate::names::Names`] gave a string, if it has one.
    #[inline]
    pub fn atom(self, index: i32) -> Option<usize> {
        let mut atom = -1;
        unsafe { ffi::lua_tostringatom(self.state, index, &mut atom) };
        usize::try_from(atom).ok()
    }

    /// A handle's bits are never zero.
    #[cfg(not(target_family = "wasm"))]
    #[inline]
    pub fn handle(self, index: i32, tag: Tag) -> Option<u64> {
        Some(unsafe { ffi::lua_tolightuserdatatagged(self.state, index, tag as c_int) }.addr() as u64)
            .filter(|&bits| bits != 0)
    }

    /// The address of a table or function, which identifies it.
    pub fn identity(self, index: i32) -> usize {
        unsafe { ffi::lua_topointer(self.state, index) }.addr()
    }

    /// The length of a table, string or buffer, without metamethods.
    pub fn len(self, index: i32) -> usize {
        unsafe { ffi::lua_objlen(self.state, index) }
    }

    #[inline]
    pub fn push_nil(self) {
        unsafe { ffi::lua_pushnil(self.state) }
    }

    #[inline]
    pub fn push_bool(self, flag: bool) {
        unsafe { ffi::lua_pushboolean(self.state, flag.into()) }
    }

    #[inline]
    pub fn push_number(self, number: f64) {
        unsafe { ffi::lua_pushnumber(self.state, number) }
    }

    #[inline]
    pub fn push_vector(self, [x, y, z]: [f32; 3]) {
        unsafe { ffi::lua_pushvector(self.state, x, y, z) }
    }

    pub fn push_text(self, text: &str) {
        unsafe { ffi::lua_pushlstring_(self.state, text.as_ptr().cast(), text.len()) }
    }

    #[cfg(not(target_family = "wasm"))]
    #[inline]
    pub fn push_handle(self, tag: Tag, bits: u64) {
        const { assert!(usize::BITS == 64, "a handle needs 64 bits") };
        let pointer = std::ptr::without_provenance_mut(bits as usize);
        unsafe { ffi::lua_pushlightuserdatatagged(self.state, pointer, tag as c_int) }
    }

    pub fn push_copy(self, index: i32) {
        unsafe { ffi::lua_pushvalue(self.state, index) }
    }

    /// Pushes Luau's own globals, and returns their index.
    pub fn push_standard_globals(self) -> i32 {
        self.push_copy(ffi::LUA_GLOBALSINDEX);
        self.top()
    }

    #[inline]
    pub fn push_ref(self, value: Ref) {
        unsafe { ffi::lua_rawgeti_(self.state, ffi::LUA_REGISTRYINDEX, value.0) };
    }

    pub fn pop_ref(self) -> Ref {
        let value = Ref(unsafe { ffi::lua_ref(self.state, -1) });
        self.pop();
        value
    }

    /// Frees a reference, which must not be used again.
    pub(super) fn release(self, value: Ref) {
        unsafe { ffi::lua_unref(self.state, value.0) };
    }

    /// Returns the new table's index.
    pub fn push_table(self, elements: usize, fields: usize) -> i32 {
        unsafe { ffi::lua_createtable(self.state, elements as c_int, fields as c_int) };
        self.top()
    }

    /// Pushes a shallow copy that is not frozen, and returns its index.
    pub fn push_clone(self, table: i32) -> i32 {
        unsafe { ffi::lua_clonetable(self.state, table) };
        self.top()
    }

    /// Pushes `table[key]` without metamethods, and returns its index.
    pub fn push_field(self, table: i32, key: &str) -> i32 {
        self.push_text(key);
        self.push_at_key(table)
    }

    /// Replaces the key on top with `table[key]`, and returns its index.
    pub fn push_at_key(self, table: i32) -> i32 {
        unsafe { ffi::lua_rawget(self.state, table) };
        self.top()
    }

    /// Pushes `object[key]` as a script would read it, and returns its index. It may run script code or raise an
    /// error, like [`Stack::call`].
    pub fn push_indexed(self, object: i32, key: i32) -> i32 {
        self.push_copy(key);
        unsafe { ffi::lua_gettable(self.state, object) };
        self.top()
    }

    /// Runs `object[key] = value` as a script would. It may run script code or raise an error.
    pub fn assign(self, object: i32, key: i32, value: i32) {
        self.push_copy(key);
        self.push_copy(value);
        unsafe { ffi::lua_settable(self.state, object) }
    }

    /// Pushes `#value` as a script would read it, or returns false if the value has no length. It may run script
    /// code or raise an error.
    pub fn push_length(self, index: i32) -> bool {
        if unsafe { ffi::luaL_callmeta(self.state, index, c"__len".as_ptr()) } != 0 {
            return true;
        }
        let has_length = matches!(self.kind(index), ValueKind::Table | ValueKind::String);
        if has_length {
            self.push_number(self.len(index) as f64);
        }
        has_length
    }

    /// Pops a value and the key below it into the table, without metamethods. The key must not be nil or NaN.
    pub fn set_at_key(self, table: i32) {
        unsafe { ffi::lua_rawset(self.state, table) }
    }

    /// Pushes `table[position]`, counting from 1, and returns its index.
    pub fn push_element(self, table: i32, position: usize) -> i32 {
        unsafe { ffi::lua_rawgeti_(self.state, table, position as c_int) };
        self.top()
    }

    /// Pops a value into `table[key]`.
    pub fn set_field(self, table: i32, key: &str) {
        self.push_text(key);
        unsafe {
            ffi::lua_insert(self.state, -2);
            ffi::lua_rawset(self.state, table);
        }
    }

    /// Pops a value into `table[position]`, counting from 1.
    #[inline]
    pub fn set_element(self, table: i32, position: usize) {
        unsafe { ffi::lua_rawseti_(self.state, table, position as c_int) }
    }

    /// Calls `visit` with the indexes of each key and value.
    pub fn each_pair<E>(self, table: i32, mut visit: impl FnMut(i32, i32) -> Result<(), E>) -> Result<(), E> {
        let base = self.top();
        let mut cursor = 0;
        loop {
            cursor = unsafe { ffi::lua_rawiter(self.state, table, cursor) };
            if cursor < 0 {
                return Ok(());
            }
            visit(base + 1, base + 2)?;
            self.truncate(base);
        }
    }

    pub fn freeze(self, table: i32) {
        unsafe { ffi::lua_setreadonly(self.state, table, 1) }
    }

    pub fn is_frozen(self, table: i32) -> bool {
        unsafe { ffi::lua_getreadonly(self.state, table) != 0 }
    }

    /// Compares as `rawequal` does.
    pub fn are_same(self, a: i32, b: i32) -> bool {
        unsafe { ffi::lua_rawequal(self.state, a, b) != 0 }
    }

    /// Pushes the value's metatable if it has one, and returns its index.
    pub fn push_metatable(self, index: i32) -> Option<i32> {
        (unsafe { ffi::lua_getmetatable(self.state, index) } != 0).then(|| self.top())
    }

    /// Pops a table, and makes it the metatable of the table at `index`. For any other value there, it becomes
    /// the metatable of all values of that type.
    pub fn set_metatable(self, index: i32) {
        unsafe { ffi::lua_setmetatable(self.state, index) };
    }

    /// Pushes a native function, which must return the number of results that it pushed.
    pub fn push_native<F: Fn(Stack) -> Result<i32, Fault> + Copy + 'static>(
        self,
        name: &'static CStr,
        native: F,
    ) {
        self.push_closure(name, 0, native);
    }

    /// Pushes a native function with upvalues. It pops `captured` values, which the function reads through
    /// [`Stack::captured`].
    pub fn push_closure<F: Fn(Stack) -> Result<i32, Fault> + Copy + 'static>(
        self,
        name: &'static CStr,
        captured: i32,
        native: F,
    ) {
        self.push_declared(&Native::function(name, native), captured);
    }

    /// Like [`Stack::push_closure`], for a function that is already declared.
    pub fn push_declared(self, native: &Native, captured: i32) {
        unsafe { ffi::lua_pushcclosurek(self.state, native.function, native.name.as_ptr(), captured, None) }
    }

    /// The index of one of the running native function's upvalues, which are numbered from 0.
    pub fn captured(self, number: i32) -> i32 {
        ffi::lua_upvalueindex(number + 1)
    }

    /// Raises an error that names the line at `level` of the call stack.
    #[cold]
    pub(super) fn raise(self, fault: Fault, level: c_int) -> ! {
        match fault.place {
            Some(_) => self.push_text(""),
            None => unsafe { ffi::luaL_where(self.state, level) },
        }
        self.push_text(&fault.to_string());
        drop(fault);
        unsafe {
            ffi::lua_concat(self.state, 2);
            ffi::lua_error(self.state)
        }
    }

    /// Calls the function that is below its arguments on the stack. An error unwinds through the caller.
    pub fn call(self, arguments: i32, results: Option<i32>) {
        unsafe { ffi::lua_call(self.state, arguments, results.unwrap_or(ffi::LUA_MULTRET)) }
    }

    /// Returns false on failure, with the error on top of the stack.
    #[inline]
    pub(super) fn call_protected(self, arguments: i32, handler: i32) -> bool {
        self.shared.protected_depth.update(|depth| depth + 1);
        let status = unsafe { ffi::lua_pcall(self.state, arguments, 0, handler) };
        self.shared.protected_depth.update(|depth| depth - 1);
        status == ffi::LUA_OK
    }

    /// The function at `level` of the call stack, where 0 is the running one.
    pub fn frame(self, level: i32) -> Option<FunctionInfo> {
        let text = |text: *const c_char| {
            (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy())
        };
        let mut debug: ffi::lua_Debug = unsafe { std::mem::zeroed() };
        (unsafe { ffi::lua_getinfo(self.state, level, c"sln".as_ptr(), &mut debug) } != 0).then(|| {
            FunctionInfo {
                file: text(debug.source).unwrap_or_default().trim_start_matches('=').to_owned(),
                line: u32::try_from(debug.currentline).ok(),
                function: text(debug.name).map(Into::into),
            }
        })
    }

    pub fn function_info(self, function: i32) -> Option<FunctionInfo> {
        // A negative level is an index from the top.
        self.frame(function - self.top() - 1)
    }

    /// Pushes the Luau function's upvalue of that name, and returns its index.
    pub fn push_upvalue(self, function: i32, name: &[u8]) -> Option<i32> {
        for number in 1.. {
            let found =
                NonNull::new(unsafe { ffi::lua_getupvalue(self.state, function, number) }.cast_mut())?;
            if unsafe { CStr::from_ptr(found.as_ptr()) }.to_bytes() == name {
                break;
            }
            self.pop();
        }
        Some(self.top())
    }

    /// Pushes the function's globals, and returns their index.
    pub fn push_globals_of(self, function: i32) -> i32 {
        unsafe { ffi::lua_getfenv(self.state, function) };
        self.top()
    }
}

impl Native {
    /// Declares a global function such as `rule`, or a function in a table such as `tiles.get`.
    pub const fn function<F: Fn(Stack) -> Result<i32, Fault> + Copy + 'static>(
        name: &'static CStr,
        _: F,
    ) -> Self {
        Self { owner: None, name, function: run_native::<F> }
    }

    /// Declares an entity method, which scripts call as `e:name(...)`.
    pub const fn method<F: Fn(Stack) -> Result<i32, Fault> + Copy + 'static>(
        name: &'static CStr,
        native: F,
    ) -> Self {
        Self::function(name, native).owned_by(Self::ENTITY)
    }

    pub const fn owned_by(self, owner: &'static str) -> Self {
        Self { owner: Some(owner), ..self }
    }
}

/// The C function through which Luau calls `F`.
unsafe extern "C-unwind" fn run_native<F: Fn(Stack) -> Result<i32, Fault> + Copy>(
    state: *mut ffi::lua_State,
) -> c_int {
    const { assert!(size_of::<F>() == 0, "a native captures nothing") };
    // A value of `F` exists, has no bytes and is `Copy`, so this is that same function.
    let native = unsafe { std::mem::zeroed::<F>() };
    let stack = unsafe { Stack::of(state) };
    let pins = stack.pin_count();
    let result = native(stack);
    // `F` accepts a `Stack` of any lifetime, so it cannot have kept a string that it borrowed.
    unsafe { stack.unpin_from(pins) };
    result.unwrap_or_else(|fault| stack.raise(fault, 1))
}
