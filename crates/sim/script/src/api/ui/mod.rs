//! `ui`, `window` and `session`: the immediate-mode UI, and what a menu controls.

mod frame;
pub(super) mod menu;
mod options;
pub(super) mod session;
pub(super) mod testing;
pub(super) mod widgets;
pub(super) mod window;

use super::tables::freeze_strict;
use crate::handle::WorldId;
use crate::vm::Stack;

pub(super) fn push_ui(stack: Stack) {
    let ui = stack.push_natives("ui", WorldId::MAIN);
    stack.host().settings_page.set(stack.identity(stack.push_field(ui, "settings")));
    stack.pop();
    stack.host().multiplayer_page.set(stack.identity(stack.push_field(ui, "multiplayer")));
    stack.pop();
    freeze_strict(stack, ui, "ui");
}
