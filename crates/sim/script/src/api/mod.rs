//! The script API: the globals that scripts see.
//!
//! To add a call, write its Rust function, and add a [`Native`] for it to the `NATIVES` of the same file. That
//! installs it in the table that its name says, or as an entity method. Then declare its Luau signature in
//! `api/*.d.luau`, from which the checker and the reference page are made. A test fails if one of the two is
//! missing.

mod arguments;
mod assets;
mod audio;
mod behaviour;
mod date;
mod declare;
mod display;
mod drawing;
mod entity;
mod events;
mod hooks;
mod http;
mod json;
mod library;
mod machines;
mod modules;
mod net;
mod physics;
mod print;
mod results;
mod rooms;
mod sandbox;
mod tables;
mod tasks;
mod testing;
mod testing_rooms;
mod tiles;
mod time;
mod ui;
mod world;

use gaggle_world::Constant;
pub(crate) use hooks::HookBody;
pub(crate) use machines::MachineBody;
pub(crate) use modules::load_script;
pub(crate) use tasks::TaskBody;
pub(crate) use testing::push_tester;
pub(crate) use tiles::{to_cell, to_tile};

use crate::handle::WorldId;
use crate::native::{Native, NativeLists};
use crate::values::{install_records, push_constants};
use crate::vm::Stack;
use crate::{maps, paths};

pub(crate) const NATIVES: NativeLists = &[
    entity::NATIVES,
    assets::NATIVES,
    audio::NATIVES,
    behaviour::NATIVES,
    declare::NATIVES,
    display::NATIVES,
    drawing::NATIVES,
    hooks::NATIVES,
    http::NATIVES,
    json::NATIVES,
    machines::NATIVES,
    net::NATIVES,
    physics::NATIVES,
    rooms::NATIVES,
    sandbox::NATIVES,
    tasks::NATIVES,
    tiles::NATIVES,
    ui::menu::NATIVES,
    ui::session::NATIVES,
    ui::widgets::NATIVES,
    ui::window::NATIVES,
    world::NATIVES,
    world::SEEN_WORLD_NATIVES,
];

/// The calls that only tests have. They are listed apart so that a browser, which runs no tests, does not download them.
pub(crate) const TEST_NATIVES: NativeLists =
    &[testing::NATIVES, testing_rooms::NATIVES, ui::testing::NATIVES];

/// The global tables that hold only functions.
const FUNCTION_TABLES: [&str; 11] =
    ["audio", "draw", "http", "hud", "json", "particles", "paths", "physics", "tasks", "tiles", "tweens"];

/// The owner and the name of each function of the script API, such as `("tiles", "get")`. The owner is `""` for a
/// global, and `"e"` for an entity method.
pub fn function_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    NATIVES.iter().chain(TEST_NATIVES).copied().flatten().map(|native| (native.owner(), native.key()))
}

/// Builds the table that each script's globals are copied from.
pub(crate) fn install(stack: Stack, data: &[(String, Constant)]) {
    let base = stack.top();
    let globals = sandbox::push_globals(stack);
    entity::install(stack);
    install_records(stack);
    maps::install_pairs(stack, globals);
    paths::install(stack, globals);
    events::install(stack, globals);
    stack.set_natives(globals, Native::GLOBAL, WorldId::MAIN);
    for name in FUNCTION_TABLES {
        tables::freeze_strict(stack, stack.push_natives(name, WorldId::MAIN), name);
        stack.set_field(globals, name);
    }
    world::push_world(stack, WorldId::MAIN);
    stack.set_field(globals, "world");
    net::push_net(stack, WorldId::MAIN);
    stack.set_field(globals, "net");
    assets::push_assets(stack);
    stack.set_field(globals, "assets");
    display::push_camera(stack);
    stack.set_field(globals, "camera");
    ui::push_ui(stack);
    stack.set_field(globals, "ui");
    ui::window::push_window(stack);
    stack.set_field(globals, "window");
    ui::session::push_session(stack);
    stack.set_field(globals, "session");
    time::push_time(stack);
    stack.set_field(globals, "time");
    push_constants(stack, data);
    stack.set_field(globals, "data");
    stack.push_copy(globals);
    stack.host().globals.set(stack.pop_ref());
    stack.truncate(base);
}
