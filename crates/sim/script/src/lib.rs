//! Runs Luau scripts as rules: the sandbox, the script API, the lowering of simple rules to column
//! arithmetic, and the compiling of others to closures.

mod api;
mod compile;
mod driver;
mod handle;
mod hook_table;
mod host;
mod lag_compensation;
mod lower;
mod maps;
mod names;
mod native;
mod paths;
mod random;
mod scripts;
mod suite;
mod syntax;
mod values;
#[allow(unsafe_code, reason = "the one module that uses Luau's C API")]
mod vm;
mod world_access;

pub use api::function_names;
pub use driver::TestDriver;
pub use scripts::{LoadError, Options, Scripts};
pub use suite::TestSuite;
