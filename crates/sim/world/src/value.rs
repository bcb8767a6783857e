//! The value of one field.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::Vec2;

use crate::{Elements, EntityId, List, Map};

/// An sRGB colour with straight alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color(pub [u8; 4]);

impl Color {
    pub const WHITE: Self = Self([255; 4]);
    pub const BLACK: Self = Self([0, 0, 0, 255]);

    /// Reads `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('#')?.chars().map(|c| c.to_digit(16).map(|digit| digit as u8));
        let digits = digits.take(9).collect::<Option<Vec<u8>>>()?;
        let width = match digits.len() {
            3 | 4 => 1,
            6 | 8 => 2,
            _ => return None,
        };
        let mut rgba = [255; 4];
        for (channel, digits) in rgba.iter_mut().zip(digits.chunks(width)) {
            *channel = digits[0] * 16 + digits[width - 1];
        }
        Some(Self(rgba))
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [r, g, b, a] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")?;
        if a < 255 { write!(f, "{a:02x}") } else { Ok(()) }
    }
}

/// The size of a [`Value`] on a 64-bit machine.
pub(crate) const VALUE_BYTES: usize = 24;

/// Values compare bit for bit, because that is what replication and the world's hash must tell apart.
#[derive(Clone, Debug)]
pub enum Value {
    Bool(bool),
    /// Any of the number types, all of which an `f64` holds exactly.
    Number(f64),
    Vec2(Vec2),
    Color(Color),
    Entity(Option<EntityId>),
    /// An enum, a key, a class or an asset, as an index into the type's [`crate::Choices`].
    Choice(u32),
    Text(Arc<str>),
    /// A built-in list's elements, or a record's fields in their declared order.
    Items(Arc<[Value]>),
    List(List),
    Map(Map),
}

impl Value {
    /// The 64 bits that a column stores, unless the value lives out of line.
    #[inline]
    pub fn cell(&self) -> Option<u64> {
        Some(match *self {
            Self::Bool(flag) => flag.into(),
            Self::Number(number) => number.to_bits(),
            Self::Vec2(vector) => cell::from_vec2(vector),
            Self::Color(color) => u32::from_le_bytes(color.0).into(),
            Self::Entity(id) => id.map_or(0, |id| id.0 as u64),
            Self::Choice(index) => index.into(),
            Self::Text(_) | Self::Items(_) | Self::List(_) | Self::Map(_) => return None,
        })
    }

    /// The value as shader inputs: one number, two for a `vec2`, or four from 0 to 1 for a colour.
    pub fn numbers(&self) -> Option<impl Iterator<Item = f32> + use<>> {
        let (numbers, count) = match *self {
            Self::Bool(flag) => ([u8::from(flag).into(); 4], 1),
            Self::Number(number) => ([(number as f32).clamp(f32::MIN, f32::MAX); 4], 1),
            Self::Choice(index) => ([index as f32; 4], 1),
            Self::Vec2(vector) => ([vector.x, vector.y, 0.0, 0.0], 2),
            Self::Color(color) => (color.0.map(|channel| f32::from(channel) / 255.0), 4),
            Self::Entity(_) | Self::Text(_) | Self::Items(_) | Self::List(_) | Self::Map(_) => return None,
        };
        Some(numbers.into_iter().take(count))
    }

    /// Roughly the bytes that the value holds out of line.
    pub fn weight(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Items(items) => items.iter().map(|item| VALUE_BYTES + item.weight()).sum(),
            Self::List(list) => list.weight(),
            Self::Map(map) => map.weight(),
            _ => 0,
        }
    }

    /// The elements of either kind of list, or a record's fields.
    pub fn elements(&self) -> Option<Elements<'_>> {
        match self {
            Self::Items(items) => Some(Elements::Flat(items)),
            Self::List(list) => Some(Elements::Tree(list)),
            _ => None,
        }
    }

    /// Returns a copy in which `change` has replaced each entity reference.
    pub fn with_entities(&self, change: &dyn Fn(EntityId) -> Option<EntityId>) -> Self {
        match self {
            Self::Entity(Some(id)) => change(*id).into(),
            Self::Items(items) => Self::Items(items.iter().map(|item| item.with_entities(change)).collect()),
            Self::List(list) => Self::List(list.iter().map(|item| item.with_entities(change)).collect()),
            Self::Map(map) => {
                Self::Map(map.iter().map(|(key, item)| (key.clone(), item.with_entities(change))).collect())
            }
            value => value.clone(),
        }
    }

    /// Calls `visit` with each entity that the value names, however deep.
    pub fn each_entity(&self, visit: &mut impl FnMut(EntityId)) {
        match self {
            Self::Entity(Some(id)) => visit(*id),
            Self::Items(items) => {
                for item in items.iter() {
                    item.each_entity(visit);
                }
            }
            Self::List(list) => {
                for item in list.iter() {
                    item.each_entity(visit);
                }
            }
            Self::Map(map) => {
                for (_, item) in map.iter() {
                    item.each_entity(visit);
                }
            }
            _ => {}
        }
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => Arc::ptr_eq(a, b) || a == b,
            (Self::Items(a), Self::Items(b)) => Arc::ptr_eq(a, b) || a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other) && self.cell() == other.cell(),
        }
    }
}

impl Eq for Value {}

/// The same bytes on every machine, whatever its pointer width and byte order.
impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let mut word = |word: u64| state.write(&word.to_le_bytes());
        match self {
            Self::Text(text) => {
                word(text.len() as u64);
                state.write(text.as_bytes());
            }
            Self::Items(items) => {
                word(items.len() as u64);
                for item in items.iter() {
                    item.hash(state);
                }
            }
            Self::List(list) => {
                word(list.len() as u64);
                for item in list.iter() {
                    item.hash(state);
                }
            }
            Self::Map(map) => {
                word(map.len() as u64);
                for entry in map.iter() {
                    entry.hash(state);
                }
            }
            _ => {
                if let Some(cell) = self.cell() {
                    word(cell);
                }
            }
        }
    }
}

/// Converts between values and a column's 64-bit cells. A number is stored as its `f64` bits.
pub mod cell {
    use glam::Vec2;

    use super::Color;

    #[inline]
    pub fn from_vec2(vector: Vec2) -> u64 {
        u64::from(vector.x.to_bits()) | u64::from(vector.y.to_bits()) << 32
    }

    #[inline]
    pub fn to_vec2(cell: u64) -> Vec2 {
        Vec2::new(f32::from_bits(cell as u32), f32::from_bits((cell >> 32) as u32))
    }

    #[inline]
    pub fn to_color(cell: u64) -> Color {
        Color((cell as u32).to_le_bytes())
    }
}

/// A Rust type that a field can be read as.
pub trait FromValue: Sized {
    fn from_value(value: Value) -> Option<Self>;
}

impl FromValue for Value {
    fn from_value(value: Value) -> Option<Self> {
        Some(value)
    }
}

macro_rules! conversions {
    ($($variant:ident($rust:ty)),*) => {$(
        impl From<$rust> for Value {
            fn from(inner: $rust) -> Self {
                Self::$variant(inner)
            }
        }

        impl FromValue for $rust {
            #[inline]
            fn from_value(value: Value) -> Option<Self> {
                if let Value::$variant(inner) = value { Some(inner) } else { None }
            }
        }
    )*};
}

conversions!(
    Bool(bool),
    Number(f64),
    Vec2(Vec2),
    Color(Color),
    Entity(Option<EntityId>),
    Text(Arc<str>),
    List(List),
    Map(Map)
);

impl From<Arc<[Value]>> for Value {
    fn from(items: Arc<[Value]>) -> Self {
        Self::Items(items)
    }
}

/// Reads a record's fields or a list's elements. A game's list is copied.
impl FromValue for Arc<[Value]> {
    #[inline]
    fn from_value(value: Value) -> Option<Self> {
        match value {
            Value::Items(items) => Some(items),
            Value::List(list) => Some(list.iter().cloned().collect()),
            _ => None,
        }
    }
}

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::Number(number.into())
    }
}

impl From<u32> for Value {
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl FromValue for f32 {
    #[inline]
    fn from_value(value: Value) -> Option<Self> {
        f64::from_value(value).map(|number| number as f32)
    }
}

/// Reads a choice's index, or a whole number.
impl FromValue for u32 {
    #[inline]
    fn from_value(value: Value) -> Option<Self> {
        if let Value::Choice(index) = value {
            Some(index)
        } else {
            f64::from_value(value).map(|number| number as u32)
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<EntityId> for Value {
    fn from(id: EntityId) -> Self {
        Self::Entity(Some(id))
    }
}
