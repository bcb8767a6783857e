//! The HUD, the UI, the window and the session.

use super::fields::*;
use crate::{Audience, Bounds, EventType};

components! {
    from super::rendering::COMPONENTS_END, with schema;
}

events! {
    from super::rendering::EVENTS_END, with schema;
    /// One text on the HUD.
    HUD_TEXT = EventType::new("hud.text", Audience::Engine, [
        long_text("text"),
        vec2("position"),
        number("size").default(16.0).bounds(within(1.0, 512.0)),
        color("color"),
        choice("align", &["left", "center", "right"]),
        number("width").bounds(within(0.0, f64::INFINITY)),
        asset(schema, "font"),
    ]);
    /// Shows a top-level widget, given by its index in the frame. As an event, it is undone if its rule fails.
    UI_ROOT = EventType::new("ui.root", Audience::Engine, [number("index")]);
    WINDOW_QUIT = EventType::new("window.quit", Audience::Engine, []);
    WINDOW_FULLSCREEN = EventType::new("window.fullscreen", Audience::Engine, [flag("wanted")]);
    WINDOW_COPY = EventType::new("window.copy", Audience::Engine, [long_text("text")]);
    SESSION_HOST = EventType::new("session.host", Audience::Engine, [
        text("title").bounds(Bounds { clamp: true, ..Bounds::default() }),
        flag("public"),
        flag("hide_addresses"),
    ]);
    SESSION_JOIN = EventType::new("session.join", Audience::Engine, [
        long_text("code"),
        text("name").bounds(Bounds { clamp: true, ..Bounds::default() }),
    ]);
    SESSION_LEAVE = EventType::new("session.leave", Audience::Engine, []);
    SESSION_LOCK = EventType::new("session.lock", Audience::Engine, [flag("locked")]);
    SESSION_GAMES = EventType::new("session.games", Audience::Engine, []);
    WINDOW_RESIZED = EventType::of_engine("WindowResized", [vec2("size")]);
    WINDOW_FOCUSED = EventType::of_engine("WindowFocused", []);
    WINDOW_UNFOCUSED = EventType::of_engine("WindowUnfocused", []);
}
