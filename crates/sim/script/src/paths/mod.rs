//! Paths into lists, maps and records, such as `e.Journal.quests.wolves.kills`.
//!
//! Reading a field gives a frozen copy, so the VM alone could neither write through a path nor read one element
//! cheaply. A script's text is therefore rewritten before it is compiled, and each path becomes one call that
//! takes all its keys. The syntax cannot tell a component from a table with a field of the same name, so those
//! calls index anything else as Luau would.

mod natives;
mod rewrite;
mod splices;
#[cfg(test)]
mod tests;

pub(crate) use natives::install;
pub(crate) use rewrite::PathNames;
