//! The engine's interface to the page. The page's JavaScript, in `page/`, downloads files, connects to servers,
//! reads input devices and keeps time. On any other target this crate is empty.
#![cfg(target_family = "wasm")]

mod console;
mod game;
mod hosting;
mod interface;
mod jobs;
mod player;
mod saves;
mod session;
mod socket;
