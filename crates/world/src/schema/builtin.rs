//! The built-in components, resources and events. They are declared as a game's own are, at fixed ids.

use glam::Vec2;

use super::{
    Audience, Bounds, ChoiceKind, Choices, Component, EventType, Field, NumberType, Schema, SeenBy, Type,
    limits,
};
use crate::{Color, ComponentId, EventId, FieldId};

/// The names that a game may not declare. It may shadow any other built-in.
pub const RESERVED_NAMES: [&str; 8] =
    ["Transform", "Shape", "Sprite", "Player", "Input", "PlayerJoined", "PlayerLeft", "SceneStarted"];

pub const TRANSFORM: ComponentId = ComponentId(0);
pub const POSITION: FieldId = TRANSFORM.field(0);
pub const ROTATION: FieldId = TRANSFORM.field(1);
pub const SCALE: FieldId = TRANSFORM.field(2);

pub const SHAPE: ComponentId = ComponentId(1);
pub const SHAPE_KIND: FieldId = SHAPE.field(0);
pub const SHAPE_SIZE: FieldId = SHAPE.field(1);
pub const SHAPE_COLOR: FieldId = SHAPE.field(2);
pub const SHAPE_LAYER: FieldId = SHAPE.field(3);
/// The choice of `Shape.kind` that is not a rectangle.
pub const CIRCLE: u32 = 1;

pub const SPRITE: ComponentId = ComponentId(2);
pub const SPRITE_IMAGE: FieldId = SPRITE.field(0);
pub const SPRITE_COLOR: FieldId = SPRITE.field(1);
pub const SPRITE_LAYER: FieldId = SPRITE.field(2);
pub const SPRITE_FRAME: FieldId = SPRITE.field(3);

pub const PLAYER: ComponentId = ComponentId(3);
pub const PLAYER_NAME: FieldId = PLAYER.field(0);
pub const PLAYER_CONNECTED: FieldId = PLAYER.field(1);
/// How old the world is that the player sees. It is kept up only in a world that keeps its past.
pub const PLAYER_LAG_MS: FieldId = PLAYER.field(2);

pub const INPUT: ComponentId = ComponentId(4);

pub const CAMERA: ComponentId = ComponentId(5);
pub const CAMERA_POSITION: FieldId = CAMERA.field(0);
pub const CAMERA_ZOOM: FieldId = CAMERA.field(1);
pub const CAMERA_TARGET: FieldId = CAMERA.field(2);

pub const VISIBILITY: ComponentId = ComponentId(6);
pub const SHOWN_TO: FieldId = VISIBILITY.field(0);
pub const HIDDEN_FROM: FieldId = VISIBILITY.field(1);
pub const HIDDEN: FieldId = VISIBILITY.field(2);

pub const TILEMAP: ComponentId = ComponentId(7);
pub const TILEMAP_SOURCE: FieldId = TILEMAP.field(0);
/// Which of the source's layers it is.
pub const TILEMAP_INDEX: FieldId = TILEMAP.field(1);
pub const TILEMAP_NAME: FieldId = TILEMAP.field(2);
pub const TILEMAP_COLOR: FieldId = TILEMAP.field(3);
pub const TILEMAP_LAYER: FieldId = TILEMAP.field(4);
pub const TILEMAP_VISIBLE: FieldId = TILEMAP.field(5);
pub const TILEMAP_PARALLAX: FieldId = TILEMAP.field(6);

/// The changes to a square of one layer's cells. Scripts never see these entities.
pub const CHUNK: ComponentId = ComponentId(8);
pub(crate) const CHUNK_TILES: FieldId = CHUNK.field(0);
pub(crate) const CHUNK_ROW: FieldId = CHUNK.field(1);
pub(crate) const CHUNK_COLUMN: FieldId = CHUNK.field(2);
pub(crate) const CHUNK_LAYER: FieldId = CHUNK.field(3);

pub const MAP_OBJECT: ComponentId = ComponentId(9);
pub const MAP_OBJECT_NAME: FieldId = MAP_OBJECT.field(0);
pub const MAP_OBJECT_SIZE: FieldId = MAP_OBJECT.field(1);
pub const MAP_OBJECT_POINTS: FieldId = MAP_OBJECT.field(2);

const SCENE: ComponentId = ComponentId(10);
pub(crate) const SCENE_NAME: FieldId = SCENE.field(0);
pub(crate) const SCENE_BACKGROUND: FieldId = SCENE.field(1);
pub(crate) const SCENE_NUMBER: FieldId = SCENE.field(2);
/// The tick at which it started, and the first id that it gave.
pub(crate) const SCENE_START: FieldId = SCENE.field(3);
pub(crate) const SCENE_FIRST_ID: FieldId = SCENE.field(4);
pub(crate) const SCENE_NEXT: FieldId = SCENE.field(5);

pub const LOADER: ComponentId = ComponentId(11);
/// The scene whose assets a client loads ahead of time.
pub const NEXT_TO_LOAD: FieldId = LOADER.field(0);

/// A game's own components have the ids from here on.
pub const BUILT_IN_COMPONENTS: u8 = 12;

pub const PLAYER_JOINED: EventId = EventId(0);
pub const PLAYER_LEFT: EventId = EventId(1);
pub const SCENE_STARTED: EventId = EventId(2);
/// One text on the HUD. Its fields are `text`, `position`, `size`, `color`, `align` and `font`.
pub const HUD_TEXT: EventId = EventId(3);
/// A client has lost an entity. Its fields are `entity`, `despawned`, `class` and `position`.
pub const VANISHED: EventId = EventId(4);
/// Its fields are `player`, `reason` and `bans`.
pub const KICK: EventId = EventId(5);

/// Whether the engine alone raises this event.
pub fn is_raised_by_engine(event: EventId) -> bool {
    [PLAYER_JOINED, PLAYER_LEFT, SCENE_STARTED, VANISHED, KICK].contains(&event)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    Axes,
    Pointer,
    Button,
}

pub(super) fn declare(schema: &mut Schema, actions: &[(&str, ActionKind)]) {
    let choice = |names: &[&str]| Type::Choice(Choices::new(ChoiceKind::Enum, names.iter().copied()));
    let within = |min, max| Bounds { min, max, ..Bounds::default() };
    let color = || Field::new("color", Type::Color).default(Color::WHITE);
    let layer = || Field::new("layer", Type::I32);
    let position = || Field::new("position", Type::Vec2);

    let transform =
        [position(), Field::new("rotation", Type::F32), Field::new("scale", Type::Vec2).default(Vec2::ONE)];
    let size = Field::new("size", Type::Vec2).default(Vec2::splat(16.0));
    let shape = [Field::new("kind", choice(&["rect", "circle"])), size, color(), layer()];
    let assets = schema.assets.clone();
    let asset = |name| Field::new(name, Type::Choice(assets.clone()));
    let frame = Field::new("frame", Type::U32).bounds(within(1.0, f64::INFINITY));
    let sprite = [asset("image"), color(), layer(), frame];
    let name = || Field::new("name", Type::Text);
    let list = |name, element, max_len| {
        Field::new(name, Type::List(Box::new(element))).bounds(Bounds { max_len, ..Bounds::default() })
    };
    let tilemap = [
        asset("source"),
        Field::new("index", Type::U32),
        name(),
        color(),
        layer(),
        Field::new("visible", Type::Bool).default(true),
        Field::new("parallax", Type::Vec2).default(Vec2::ONE),
    ];
    let chunk = [
        list("tiles", Type::U32, gaggle_catalog::CHUNK_CELLS),
        Field::new("row", Type::I32),
        Field::new("column", Type::I32),
        Field::new("layer", Type::Entity),
    ];
    let map_object = [name(), Field::new("size", Type::Vec2), list("points", Type::Vec2, limits::MAX_LEN)];
    let count = |name| Field::new(name, Type::Number(NumberType::F64));
    let playing = [
        name(),
        Field::new("background", Type::Color).default(Color::BLACK),
        count("number"),
        count("start"),
        count("first_id"),
        Field::new("next", Type::Text).seen_by(SeenBy::Server),
    ];
    let lag = Field::new("lag_ms", Type::Number(NumberType::U8)).readonly().seen_by(SeenBy::Server);
    let player = [Field::new("name", Type::Text), Field::new("connected", Type::Bool).readonly(), lag];
    let players = |name| list(name, Type::Entity, 4096);
    let visibility = [players("shown_to"), players("hidden_from"), Field::new("hidden", Type::Bool)];
    let zoom = Field::new("zoom", Type::F32).default(1.0).bounds(within(0.001, 1000.0));
    let camera = [position(), zoom, Field::new("target", Type::Entity)];
    let components = [
        (TRANSFORM, Component::new("Transform", transform)),
        (SHAPE, Component::new("Shape", shape)),
        (SPRITE, Component::new("Sprite", sprite)),
        (PLAYER, Component::new("Player", player)),
        (INPUT, Component::new("Input", input_fields(schema, actions)).seen_by(SeenBy::Owner)),
        (CAMERA, Component::resource("camera", camera).seen_by(SeenBy::Client)),
        (VISIBILITY, Component::new("Visibility", visibility).seen_by(SeenBy::Server)),
        (TILEMAP, Component::new("Tilemap", tilemap)),
        (CHUNK, Component::new("chunk", chunk)),
        (MAP_OBJECT, Component::new("MapObject", map_object)),
        (SCENE, Component::resource("scene", playing)),
        (LOADER, Component::resource("loader", [Field::new("next", Type::Text)]).seen_by(SeenBy::Client)),
    ];
    for (id, component) in components {
        assert_eq!(schema.add_component(component), id);
    }
    assert_eq!(schema.components().len(), usize::from(BUILT_IN_COMPONENTS));

    let player = || [Field::new("player", Type::Entity)];
    let scene = [Field::new("name", Type::Text), Field::new("restored", Type::Bool)];
    let text = [
        Field::new("text", Type::Text).bounds(Bounds { max_len: limits::MAX_LEN, ..Bounds::default() }),
        position(),
        Field::new("size", Type::F32).default(16.0).bounds(within(1.0, 512.0)),
        color(),
        Field::new("align", choice(&["left", "center", "right"])),
        asset("font"),
    ];
    let vanished = [
        Field::new("entity", Type::Entity),
        Field::new("despawned", Type::Bool),
        Field::new("class", Type::Text),
        position(),
    ];
    let reason = Field::new("reason", Type::Text).bounds(Bounds { clamp: true, ..Bounds::default() });
    let kick = [Field::new("player", Type::Entity), reason, Field::new("bans", Type::Bool)];
    let events = [
        (PLAYER_JOINED, EventType::new("PlayerJoined", Audience::Nobody, player())),
        (PLAYER_LEFT, EventType::new("PlayerLeft", Audience::Nobody, player())),
        (SCENE_STARTED, EventType::new("SceneStarted", Audience::Nobody, scene)),
        (HUD_TEXT, EventType::new("hud.text", Audience::Engine, text)),
        (VANISHED, EventType::new("Vanished", Audience::Nobody, vanished)),
        (KICK, EventType::new("kick", Audience::Engine, kick)),
    ];
    for (id, event) in events {
        assert_eq!(schema.add_event(event), id);
    }
}

fn input_fields(schema: &mut Schema, actions: &[(&str, ActionKind)]) -> Vec<Field> {
    let mut fields = Vec::new();
    for &(name, kind) in actions {
        schema.actions.push((kind, INPUT.field(fields.len() as u8)));
        match kind {
            ActionKind::Axes | ActionKind::Pointer => fields.push(Field::new(name, Type::Vec2)),
            ActionKind::Button => {
                fields.extend([name, &format!("{name}_pressed")].map(|name| Field::new(name, Type::Bool)));
            }
        }
    }
    fields
}
