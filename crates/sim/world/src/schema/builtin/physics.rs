//! Colliders, movers, bodies and joints.

use glam::Vec2;

use super::fields::*;
use crate::{Bounds, Component, EventType, Field, NameKind, SeenBy, Type, limits};

/// The top speed of a mover or a body along each axis, in pixels a second.
pub const MAX_SPEED: f64 = 100_000.0;
/// The largest size, offset or point of a collider, in pixels.
pub const MAX_EXTENT: f64 = 1_000_000.0;
pub const MAX_COLLIDER_POINTS: usize = 256;
/// The contact points whose impulses one body remembers.
pub const MAX_STORED_IMPULSES: usize = 64;
/// Two of the choices of `Body.kind`.
pub const DYNAMIC: u32 = 0;
pub const STATIC: u32 = 2;

components! {
    from super::logic::COMPONENTS_END, with schema;
    COLLIDER = Component::new("Collider", []) => {
        COLLIDER_SHAPE = choice("shape", &["rect", "circle", "capsule", "polygon", "tiles"]),
        COLLIDER_SIZE = vec2("size").default(Vec2::splat(16.0)).bounds(within(0.0, MAX_EXTENT)),
        COLLIDER_OFFSET = vec2("offset").bounds(either_way(MAX_EXTENT)),
        COLLIDER_POINTS = list("points", Type::Vec2, 0)
            .bounds(Bounds { max_len: MAX_COLLIDER_POINTS, ..either_way(MAX_EXTENT) }),
        COLLIDER_SENSOR = flag("sensor"),
        COLLIDER_ONE_WAY = flag("one_way"),
        COLLIDER_LAYER = named(schema, "layer", NameKind::CollisionLayer),
        COLLIDER_IGNORES = list("ignores", Type::Choice(schema.names_by_kind(NameKind::CollisionLayer).clone()), 32),
        /// Server-only, because it names entities that a client does not predict. Sending it would cause a
        /// correction whenever an enemy touches a player.
        COLLIDER_TOUCHING = list("touching", Type::Entity, limits::MAX_LEN).readonly().seen_by(SeenBy::Server),
    }
    MOVER = Component::new("Mover", []) => {
        MOVER_VELOCITY = velocity(),
        MOVER_GRAVITY_SCALE = gravity_scale(),
        MOVER_MAX_SLOPE = number("max_slope").default(0.87).bounds(within(0.0, 1.5)),
        MOVER_STEP = number("step").default(2.0).bounds(within(0.0, 1000.0)),
        MOVER_SNAP = number("snap").default(2.0).bounds(within(0.0, 1000.0)),
        MOVER_DROPS = flag("drops"),
        MOVER_BLOCKS = flag("blocks"),
        MOVER_MASS = mass(),
        MOVER_ON_FLOOR = flag("on_floor").readonly(),
        MOVER_ON_WALL = flag("on_wall").readonly(),
        MOVER_ON_CEILING = flag("on_ceiling").readonly(),
        MOVER_FLOOR = entity("floor").readonly(),
        MOVER_FLOOR_NORMAL = vec2("floor_normal").readonly(),
        MOVER_WALL_NORMAL = vec2("wall_normal").readonly(),
        MOVER_CRUSHED = flag("crushed").readonly(),
    }
    BODY = Component::new("Body", []) => {
        BODY_KIND = choice("kind", &["dynamic", "kinematic", "static"]),
        BODY_VELOCITY = velocity(),
        BODY_SPIN = number("spin").bounds(Bounds { clamp: true, ..either_way(1000.0) }),
        BODY_MASS = mass(),
        BODY_FRICTION = number("friction").default(0.5).bounds(within(0.0, 100.0)),
        BODY_BOUNCE = number("bounce").bounds(within(0.0, 1.0)),
        BODY_DAMPING = number("damping").bounds(within(0.0, 1000.0)),
        BODY_SPIN_DAMPING = number("spin_damping").bounds(within(0.0, 1000.0)),
        BODY_GRAVITY_SCALE = gravity_scale(),
        BODY_FIXED_ROTATION = flag("fixed_rotation"),
        BODY_ASLEEP = flag("asleep").readonly(),
    }
    JOINT = Component::new("Joint", []) => {
        JOINT_KIND = choice("kind", &["fixed", "hinge", "slider", "rope", "spring"]),
        JOINT_A = entity("a"),
        JOINT_B = entity("b"),
        JOINT_ANCHOR_A = vec2("anchor_a").bounds(either_way(MAX_EXTENT)),
        JOINT_ANCHOR_B = vec2("anchor_b").bounds(either_way(MAX_EXTENT)),
        JOINT_AXIS = vec2("axis").default(Vec2::X).bounds(either_way(MAX_EXTENT)),
        JOINT_LIMITED = flag("limited"),
        JOINT_MIN = number("min").bounds(either_way(MAX_EXTENT)),
        JOINT_MAX = number("max").bounds(either_way(MAX_EXTENT)),
        JOINT_MOTOR_SPEED = number("motor_speed").bounds(either_way(MAX_SPEED)),
        JOINT_MOTOR_FORCE = number("motor_force").bounds(within(0.0, 1e12)),
        JOINT_LENGTH = number("length").bounds(within(0.0, MAX_EXTENT)),
        JOINT_STIFFNESS = number("stiffness").default(100.0).bounds(within(0.0, 1e9)),
        JOINT_DAMPING = number("damping").default(2.0).bounds(within(0.0, 1e9)),
        JOINT_COLLIDES = flag("collides"),
    }
    /// What the solver remembers about a body of a `predicted` class.
    PUBLIC_BODY_STATE = Component::new("public body state", []) => {
        BODY_STATE_RESTING_TICKS = word("resting ticks"),
        /// A hash of all that held the body in place when it fell asleep.
        BODY_STATE_SIGNATURE = word("signature"),
        BODY_STATE_IMPULSES = list("impulses", Type::U32, MAX_STORED_IMPULSES),
        /// Whether it has just moved near a mover. The next two fields then say from where.
        BODY_STATE_HAS_MOVED = flag("has moved"),
        BODY_STATE_POSITION = vec2("position"),
        BODY_STATE_ROTATION = number("rotation"),
    }
    /// The same for any other body.
    OWNER_BODY_STATE = Component::new("owner's body state", schema.component(PUBLIC_BODY_STATE).fields.clone())
        .seen_by(SeenBy::Owner) => {}
    /// How a joint was attached.
    JOINT_STATE = Component::new("joint state", []) => {
        JOINT_STATE_A = entity("a"),
        JOINT_STATE_B = entity("b"),
        /// A hash of the joint's kind, anchors and axis.
        JOINT_STATE_LAYOUT = word("layout"),
        JOINT_STATE_ANCHOR_B = vec2("anchor on b"),
        JOINT_STATE_ANGLE = number("angle"),
        JOINT_STATE_LENGTH = number("length"),
        /// Where an end that is not a body was in the last tick.
        JOINT_STATE_POSITION_A = vec2("position of a"),
        JOINT_STATE_POSITION_B = vec2("position of b"),
    }
}

events! {
    from super::logic::EVENTS_END, with schema;
    TOUCHED = EventType::of_engine("Touched", [entity("entity"), entity("other"), vec2("normal")]);
    PARTED = EventType::of_engine("Parted", [entity("entity"), entity("other")]);
}

fn either_way(max: f64) -> Bounds {
    within(-max, max)
}

fn word(name: &str) -> Field {
    Field::new(name, Type::U32)
}

fn velocity() -> Field {
    vec2("velocity").bounds(Bounds { clamp: true, ..either_way(MAX_SPEED) })
}

fn gravity_scale() -> Field {
    number("gravity_scale").default(1.0).bounds(either_way(1000.0))
}

fn mass() -> Field {
    number("mass").default(1.0).bounds(within(0.001, 1e6))
}
