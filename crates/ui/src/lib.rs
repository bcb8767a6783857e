//! Widgets, styles, layout and focus.
