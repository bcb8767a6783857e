//! A WebAssembly wrapper of `gaggle-peer`. It is a module of its own, so that a page that uses no relay does not download it.
//! Times are milliseconds. What it throws is the kind of a failure, a line break and a sentence.
#![cfg(target_family = "wasm")]

mod invitation;
mod network;
mod peer;
