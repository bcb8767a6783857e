//! A Luau VM with limits on steps and memory. All of the crate's `unsafe` is in this module.
//!
//! Luau's errors are C++ exceptions. They unwind through the Rust frames of native functions, run their
//! destructors, and stop at [`Stack::call_protected`]. In a browser the destructors do not run. So a native
//! function that calls script code must own nothing during that call, except through [`holding`]. Indexing with
//! metamethods counts as such a call. No other call into Luau raises an error.

mod callbacks;
mod compile;
mod coroutine;
mod instance;
mod libm;
mod shared;
mod stack;
mod strings;
#[cfg(target_family = "wasm")]
mod wasm;
mod watchdog;

pub(crate) use coroutine::Coroutine;
pub(crate) use instance::Vm;
pub(crate) use stack::{BROWSER_HANDLE_BITS, Stack, Tag, ValueKind};
#[cfg(target_family = "wasm")]
pub(crate) use wasm::holding;
pub(crate) use watchdog::Watchdog;

/// Runs `work`, and drops `held` even if a Luau error passes through.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn holding<H, T>(held: H, mut work: impl FnMut(&H) -> T) -> T {
    work(&held)
}
