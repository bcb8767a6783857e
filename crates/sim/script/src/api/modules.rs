//! Loads scripts as modules, and provides `require`.

use gaggle_world::{Fault, Folder, resolve_require};
use rustc_hash::FxHashSet;

use crate::vm::{Stack, ValueKind, holding};

/// A native function that runs the script whose path is its argument, unless that script has already run.
pub(crate) fn load_script(stack: Stack) -> Result<i32, Fault> {
    push_module(stack, stack.text_argument(1, "the path")?)
}

/// Each script has its own `require`, whose upvalue is that script's path.
fn require(stack: Stack) -> Result<i32, Fault> {
    let from = stack.text(stack.captured(0)).expect("`require` captured a path");
    let paths = stack.host().sources.keys().map(String::as_str);
    push_module(stack, resolve_require(paths, from, stack.text_argument(1, "the path")?).map_err(Fault::new)?)
}

fn push_module(stack: Stack, path: &str) -> Result<i32, Fault> {
    let loaded = stack.host().modules.borrow().get(path).copied();
    match loaded {
        Some(module) => stack.push_ref(module),
        None => holding(Loading::start(stack, path)?, |_| run_module(stack, path))?,
    }
    Ok(1)
}

fn run_module(stack: Stack, path: &str) -> Result<(), Fault> {
    let host = stack.host();
    stack.push_ref(host.globals.get());
    let globals = stack.push_clone(stack.top());
    stack.push_text(path);
    stack.push_closure(c"require", 1, require);
    stack.set_field(globals, "require");
    // The machine's clocks would make the simulation differ from run to run.
    match Folder::of(path) {
        Some(Folder::CLIENT) => _ = stack.push_field(globals, "os"),
        Some(Folder::SHARED) => stack.freeze(stack.push_table(0, 0)),
        folder => super::date::push_os(stack, stack.push_field(globals, "os"), folder == Some(Folder::Tests)),
    }
    stack.set_field(globals, "os");
    let source = &host.sources[path];
    stack.push_script(path, host.path_names.rewrite(source).as_ref().unwrap_or(source), globals)?;
    stack.call(0, Some(1));
    // Globals are constant from now on, because a rollback could not undo a change to one.
    stack.freeze(globals);
    freeze_deeply(stack, stack.top());
    stack.push_copy(-1);
    let module = stack.pop_ref();
    host.modules.borrow_mut().insert(path.to_owned(), module);
    Ok(())
}

/// Marks a script as loading until it is done, or an error unwinds through it.
struct Loading<'vm>(Stack<'vm>);

impl<'vm> Loading<'vm> {
    fn start(stack: Stack<'vm>, path: &str) -> Result<Self, Fault> {
        let mut loading = stack.host().loading.borrow_mut();
        if let Some(first) = loading.iter().position(|other| other == path) {
            return Err(Fault::new(format!(
                "scripts require each other: {} -> {path}",
                loading[first..].join(" -> ")
            )));
        }
        loading.push(path.to_owned());
        Ok(Self(stack))
    }
}

impl Drop for Loading<'_> {
    fn drop(&mut self) {
        self.0.host().loading.borrow_mut().pop();
    }
}

/// Freezes a table and all that it contains. The pending tables are kept in a Luau table, so deep nesting
/// overflows neither Luau's stack nor Rust's.
fn freeze_deeply(stack: Stack, root: i32) {
    let base = stack.top();
    let mut seen = FxHashSet::default();
    let mut waiting = 0;
    let to_do = stack.push_table(0, 0);
    let mut add = |index: i32, waiting: &mut usize| {
        if stack.kind(index) == ValueKind::Table && seen.insert(stack.identity(index)) {
            *waiting += 1;
            stack.push_copy(index);
            stack.set_element(to_do, *waiting);
        }
        Ok::<_, std::convert::Infallible>(())
    };
    let Ok(()) = add(root, &mut waiting);
    while waiting > 0 {
        let table = stack.push_element(to_do, waiting);
        waiting -= 1;
        stack.freeze(table);
        let Ok(()) = stack.each_pair(table, |_, value| add(value, &mut waiting));
        stack.pop();
    }
    stack.truncate(base);
}
