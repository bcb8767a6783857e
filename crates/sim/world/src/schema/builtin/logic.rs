//! Built-ins for parents, animations, overlays, pausing and schedules.

use std::sync::Arc;

use glam::Vec2;

use super::fields::*;
use crate::schedule::schedule_fields;
use crate::{Audience, Component, EventType, Field, NameKind, Record, SeenBy, Type};

components! {
    from super::basics::COMPONENTS_END, with schema;
    PARENT = Component::new("Parent", []) => {
        PARENT_ENTITY = entity("entity"),
        PARENT_POSITION = vec2("position"),
        PARENT_ROTATION = number("rotation"),
        PARENT_SCALE = vec2("scale").default(Vec2::ONE),
    }
    ANIMATION = Component::new("Animation", []) => {
        ANIMATION_TAG = text("tag"),
        ANIMATION_SPEED = number("speed").default(1.0).bounds(within(0.0, 1000.0)),
        ANIMATION_NEXT = text("next"),
        ANIMATION_EVENTS = list("events", frame_event(), 256),
    }
    /// The entity's position is in screen space. If the entity is local, it keeps running while the scene is
    /// paused.
    SCREEN = Component::new("Screen", []) => {}
    /// A scene that a client shows on top of the current one.
    OVERLAY = Component::new("overlay", []).seen_by(SeenBy::Client) => {
        OVERLAY_SCENE = text("scene"),
        OVERLAY_PAUSES = flag("pauses"),
        OVERLAY_BACKGROUND = color("background"),
        OVERLAY_POST = list("post", named(schema, "", NameKind::Effect).ty, super::MAX_EFFECTS),
    }
    OVERLAID = Component::new("overlaid", []).seen_by(SeenBy::Client) => {
        OVERLAID_BY = entity("by"),
    }
    PAUSE = Component::resource("pause", []) => {
        /// The last tick before the pause, or 0 if the world is not paused.
        PAUSED_AFTER = count("after"),
        /// The total length of all finished pauses.
        PAUSED_TICKS = count("ticks"),
    }
    TELEPORT = Component::new("teleport", []) => {
        /// The tick in which a rule last teleported the entity.
        TELEPORT_TICK = count("tick"),
    }
    PUBLIC_SCHEDULE = Component::new("public schedule", schedule_fields()) => {}
    OWNER_SCHEDULE = Component::new("owner's schedule", schedule_fields()).seen_by(SeenBy::Owner) => {}
    SERVER_SCHEDULE = Component::new("server's schedule", schedule_fields()).seen_by(SeenBy::Server) => {}
    CLIENT_SCHEDULE = Component::new("client's schedule", schedule_fields()).seen_by(SeenBy::Client) => {}
    SERVER_WORLD_SCHEDULE = Component::resource("server's world schedule", schedule_fields()).seen_by(SeenBy::Server) => {}
    CLIENT_WORLD_SCHEDULE = Component::resource("client's world schedule", schedule_fields()).seen_by(SeenBy::Client) => {}
}

events! {
    from super::basics::EVENTS_END, with schema;
    TIMER_FIRED = EventType::of_engine("TimerFired", [entity("entity"), text("name")]);
    TWEEN_FINISHED = EventType::of_engine("TweenFinished", [entity("entity"), text("name")]);
    ANIMATION_EVENT = EventType {
        reliable: false,
        ..EventType::new("AnimationEvent", Audience::Viewers(0), [entity("entity"), text("name")])
    };
    ANIMATION_FINISHED = EventType::new("AnimationFinished", Audience::Viewers(0), [entity("entity"), text("tag")]);
    /// This event and `REMOVED` each carry a [`crate::ComponentChange`].
    ADDED = EventType::of_engine("added", []);
    REMOVED = EventType::of_engine("removed", []);
    /// A player asks to pause the scene with this number, or with 0 to resume.
    ASK_PAUSE = EventType::new("pause", Audience::Server, [count("scene")]);
}

fn frame_event() -> Type {
    let fields = vec![Field::new("frame", Type::U32).bounds(within(1.0, f64::INFINITY)), text("name")];
    Type::Record(Arc::new(Record { name: "FrameEvent".into(), fields }))
}
