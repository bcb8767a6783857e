//! Widgets, menus and the window.
