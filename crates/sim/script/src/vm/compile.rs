//! Compiles scripts, and reads the file and line from Luau's error messages.

use std::ffi::CString;
use std::ptr;

use gaggle_world::Fault;
use mlua_sys as ffi;

use super::stack::Stack;

impl Stack<'_> {
    /// Compiles a script with the table at `globals` as its globals, and pushes it as a function.
    pub fn push_script(self, path: &str, source: &str, globals: i32) -> Result<(), Fault> {
        let name = CString::new(format!("={path}")).unwrap_or_default();
        let code = compile(source);
        // SAFETY: the state is live, `globals` is a table, and the bytecode is from Luau's own compiler.
        let status = unsafe {
            ffi::lua_setsafeenv(self.state, globals, 1);
            ffi::luau_load(self.state, name.as_ptr(), code.as_ptr().cast(), code.len(), globals)
        };
        if status == 0 {
            return Ok(());
        }
        let text =
            self.with_bytes(-1, |bytes| String::from_utf8_lossy(bytes).into_owned()).unwrap_or_default();
        let (place, message) = split_place(&text);
        Err(Fault { place: place.map(str::to_owned), ..Fault::new(message) })
    }
}

/// Splits Luau's `file.luau:12: message` into the place and the message.
pub(super) fn split_place(text: &str) -> (Option<&str>, &str) {
    let split = text.find(".luau:").and_then(|at| {
        let (line, message) = text[at + ".luau:".len()..].split_once(": ")?;
        line.parse::<u32>().ok().map(|_| (&text[..text.len() - message.len() - 2], message))
    });
    split.map_or((None, text), |(place, message)| (Some(place), message))
}

fn compile(source: &str) -> Vec<u8> {
    // These globals have properties that change. For any other global, Luau reads `a.b.c` only once, when the
    // script loads.
    let changing =
        [c"world", c"time", c"camera", c"net", c"assets", c"window", c"ui", c"physics", c"session"]
            .map(|name| name.as_ptr());
    let changing = [&changing[..], &[ptr::null()]].concat();
    let mut options = ffi::lua_CompileOptions::default();
    // Level 2 would inline functions, which removes them from stack traces.
    options.optimizationLevel = 1;
    // Lowering finds upvalues by name.
    options.debugLevel = 2;
    options.vectorCtor = c"vec2".as_ptr();
    options.vectorType = c"vector".as_ptr();
    options.mutableGlobals = changing.as_ptr();
    // SAFETY: the options point to strings, and to a list of them that ends in null, which outlive the call.
    unsafe { ffi::luau_compile(source.as_bytes(), options) }
}
