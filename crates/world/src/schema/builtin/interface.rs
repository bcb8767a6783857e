//! The HUD, the UI and the window.

use super::fields::*;
use crate::{Audience, Bounds, EventType, limits};

components! {
    from super::looks::COMPONENTS_END, with schema;
}

events! {
    from super::looks::EVENTS_END, with schema;
    /// One text on the HUD.
    HUD_TEXT = EventType::new("hud.text", Audience::Engine, [
        text("text").bounds(Bounds { max_len: limits::MAX_LEN, ..Bounds::default() }),
        vec2("position"),
        number("size").default(16.0).bounds(within(1.0, 512.0)),
        color("color"),
        choice("align", &["left", "center", "right"]),
        asset(schema, "font"),
    ]);
}
