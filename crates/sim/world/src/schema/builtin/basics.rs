//! Built-ins for transforms, players, sprites, maps and scenes.

use glam::Vec2;

use super::fields::*;
use crate::{Audience, Bounds, Color, Component, EventType, Field, NumberType, Schema, SeenBy, Type, limits};

/// The choice of `Shape.kind` that is not a rectangle.
pub const CIRCLE: u32 = 1;

components! {
    from 0, with schema;
    TRANSFORM = Component::new("Transform", []) => {
        POSITION = vec2("position"),
        ROTATION = number("rotation"),
        SCALE = vec2("scale").default(Vec2::ONE),
    }
    SHAPE = Component::new("Shape", []) => {
        SHAPE_KIND = choice("kind", &["rect", "circle"]),
        SHAPE_SIZE = vec2("size").default(Vec2::splat(16.0)),
        SHAPE_COLOR = color("color"),
        SHAPE_LAYER = layer(),
    }
    SPRITE = Component::new("Sprite", []) => {
        SPRITE_IMAGE = asset(schema, "image"),
        SPRITE_COLOR = color("color"),
        SPRITE_LAYER = layer(),
        SPRITE_FRAME = Field::new("frame", Type::U32).bounds(within(1.0, f64::INFINITY)),
    }
    PLAYER = Component::new("Player", []) => {
        PLAYER_NAME = text("name"),
        PLAYER_CONNECTED = flag("connected").readonly(),
        /// How far behind the server the player's view is. It is updated only if the world records position
        /// history.
        PLAYER_LAG_MS = Field::new("lag_ms", Type::Number(NumberType::U8)).readonly().seen_by(SeenBy::Server),
        /// Identifies the player in every room and on every visit.
        PLAYER_ID = text("id").readonly().seen_by(SeenBy::Owner),
        PLAYER_IS_BOT = flag("is_bot").readonly(),
    }
    INPUT = Component::new("Input", input_fields(schema)).seen_by(input_seen_by(schema)) => {}
    CAMERA = Component::resource("camera", []).seen_by(SeenBy::Client) => {
        CAMERA_POSITION = vec2("position"),
        CAMERA_ZOOM = number("zoom").default(1.0).bounds(within(0.001, 1000.0)),
        CAMERA_TARGET = entity("target"),
    }
    VISIBILITY = Component::new("Visibility", []).seen_by(SeenBy::Server) => {
        SHOWN_TO = list("shown_to", Type::Entity, 4096),
        HIDDEN_FROM = list("hidden_from", Type::Entity, 4096),
        HIDDEN = flag("hidden"),
    }
    TILEMAP = Component::new("Tilemap", []) => {
        TILEMAP_SOURCE = asset(schema, "source"),
        /// The index of the layer in the source map.
        TILEMAP_INDEX = Field::new("index", Type::U32),
        TILEMAP_NAME = text("name"),
        TILEMAP_COLOR = color("color"),
        TILEMAP_LAYER = layer(),
        TILEMAP_VISIBLE = flag("visible").default(true),
        TILEMAP_PARALLAX = vec2("parallax").default(Vec2::ONE),
    }
    /// The changed tiles in one square of a layer. Scripts never see these entities.
    CHUNK = Component::new("chunk", []) => {
        CHUNK_TILES = list("tiles", Type::U32, gaggle_catalog::CHUNK_CELLS),
        CHUNK_ROW = Field::new("row", Type::I32),
        CHUNK_COLUMN = Field::new("column", Type::I32),
        CHUNK_LAYER = entity("layer"),
    }
    MAP_OBJECT = Component::new("MapObject", []) => {
        MAP_OBJECT_NAME = text("name"),
        MAP_OBJECT_SIZE = vec2("size"),
        MAP_OBJECT_POINTS = list("points", Type::Vec2, limits::MAX_LEN),
    }
    SCENE = Component::resource("scene", []) => {
        SCENE_NAME = text("name"),
        SCENE_BACKGROUND = color("background").default(Color::BLACK),
        SCENE_NUMBER = count("number"),
        /// The clock's tick when the scene started.
        SCENE_START = count("start"),
        /// The first entity id that was given out in the scene.
        SCENE_FIRST_ID = count("first_id"),
        SCENE_RESTORED = flag("restored"),
        SCENE_NEXT = text("next").seen_by(SeenBy::Server),
    }
    LOADER = Component::resource("loader", []).seen_by(SeenBy::Client) => {
        /// The scene whose assets a client loads ahead of time.
        NEXT_TO_LOAD = text("next"),
    }
}

events! {
    from 0, with schema;
    PLAYER_JOINED = EventType::of_engine("PlayerJoined", [entity("player"), flag("restored"), text("from")]);
    PLAYER_LEFT = EventType::of_engine("PlayerLeft", [entity("player"), choice("reason", &["quit", "lost", "kicked", "sent", "stopped"])]);
    SCENE_STARTED = EventType::of_engine("SceneStarted", [text("name"), flag("restored")]);
    /// An entity was despawned, or has left the client's view.
    VANISHED = EventType::of_engine("Vanished", [entity("entity"), flag("despawned"), text("class"), vec2("position")]);
    KICK = EventType {
        audience: Audience::Engine,
        ..EventType::of_engine("kick", [
            entity("player"),
            text("reason").bounds(Bounds { clamp: true, ..Bounds::default() }),
            flag("bans"),
        ])
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    Axes,
    Pointer,
    Button,
}

fn input_seen_by(schema: &Schema) -> SeenBy {
    if schema.predicts_all() { SeenBy::All } else { SeenBy::Owner }
}

fn input_fields(schema: &mut Schema) -> Vec<Field> {
    let mut fields = Vec::new();
    for (name, kind) in &schema.game_names.actions {
        schema.actions.push((*kind, INPUT.field(fields.len() as u8)));
        match kind {
            ActionKind::Axes | ActionKind::Pointer => fields.push(vec2(name)),
            ActionKind::Button => fields.extend([flag(name), flag(&format!("{name}_pressed"))]),
        }
    }
    fields
}
