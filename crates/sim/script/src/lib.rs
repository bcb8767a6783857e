//! Runs Luau scripts as rules: the sandbox, the script API, and the lowering of simple rules to column
//! arithmetic.

mod api;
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
