//! Gaggle, a 2D game engine in which every game is multiplayer from its first line.
//!
//! This is the entry point for Rust programs. [`Game`] loads a game's folder; a game written in Rust needs
//! only [`world`], [`server`] and [`client`]. See `examples/fog.rs`.

pub use gaggle_assets as assets;
#[cfg(feature = "player")]
pub use gaggle_audio as audio;
pub use gaggle_catalog as catalog;
#[cfg(feature = "player")]
pub use gaggle_check as check;
pub use gaggle_client as client;
#[cfg(feature = "player")]
pub use gaggle_devtools as devtools;
#[cfg(feature = "player")]
pub use gaggle_editor as editor;
#[cfg(feature = "player")]
pub use gaggle_export as export;
pub use gaggle_harness as harness;
pub use gaggle_peer as peer;
#[cfg(feature = "player")]
pub use gaggle_player as player;
pub use gaggle_present as present;
pub use gaggle_project as project;
pub use gaggle_protocol as protocol;
pub use gaggle_relay as relay;
pub use gaggle_rooms as rooms;
pub use gaggle_runtime::{AssetPreview, Game, Playback, PluginResult, Plugins, Recorder, Recording};
pub use gaggle_saves as saves;
pub use gaggle_server as server;
pub use gaggle_store as store;
pub use gaggle_transport as transport;
pub use gaggle_world as world;
pub use glam::Vec2;

/// Runs a game natively: [`host::HostThread`] serves it, and [`host::Session`] plays it.
pub mod host {
    pub use gaggle_host::*;
    pub use gaggle_native::*;
}
