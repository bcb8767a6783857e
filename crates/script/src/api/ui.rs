//! `ui` and `window`.

use crate::vm::Stack;

pub(super) fn install(_stack: Stack, _globals: i32) {}
