//! Helpers that declare the fields of built-in components and events.

use crate::{Bounds, ChoiceKind, Choices, Color, Field, NameKind, NumberType, Schema, Type, limits};

pub fn flag(name: &str) -> Field {
    Field::new(name, Type::Bool)
}

pub fn number(name: &str) -> Field {
    Field::new(name, Type::F32)
}

/// An `f64`, for ticks, ids and times, which outgrow an `f32`.
pub fn count(name: &str) -> Field {
    Field::new(name, Type::Number(NumberType::F64))
}

pub fn vec2(name: &str) -> Field {
    Field::new(name, Type::Vec2)
}

/// A colour that defaults to white.
pub fn color(name: &str) -> Field {
    Field::new(name, Type::Color).default(Color::WHITE)
}

pub fn text(name: &str) -> Field {
    Field::new(name, Type::Text)
}

pub fn long_text(name: &str) -> Field {
    text(name).bounds(Bounds { max_len: limits::MAX_LEN, ..Bounds::default() })
}

pub fn entity(name: &str) -> Field {
    Field::new(name, Type::Entity)
}

pub fn layer() -> Field {
    Field::new("layer", Type::I32)
}

pub fn choice(name: &str, choices: &[&str]) -> Field {
    Field::new(name, Type::Choice(Choices::new(ChoiceKind::Enum, choices.iter().copied())))
}

pub fn asset(schema: &Schema, name: &str) -> Field {
    Field::new(name, Type::Choice(schema.assets().clone()))
}

pub fn named(schema: &Schema, name: &str, name_kind: NameKind) -> Field {
    Field::new(name, Type::Choice(schema.names_by_kind(name_kind).clone()))
}

pub fn list(name: &str, element: Type, max_len: usize) -> Field {
    Field::new(name, Type::array(element)).bounds(Bounds { max_len, ..Bounds::default() })
}

pub fn within(min: f64, max: f64) -> Bounds {
    Bounds { min, max, ..Bounds::default() }
}
