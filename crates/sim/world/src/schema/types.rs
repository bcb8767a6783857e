//! Fields and their types, with every operation that depends on how a type nests.
//!
//! To add a container type, give it a variant in [`Type`] and [`TypedValue`], and handle it in each method here
//! that handles lists. The compiler then asks for an arm in each external format (Luau, TOML, JSON, packets,
//! the editor's forms), since those match one of the two enums exhaustively. All other code uses the methods
//! here.

use std::sync::Arc;

use gaggle_catalog::Catalog;
use glam::Vec2;

use super::{Bounds, ChoiceKind, Choices, NameKind, NumberType};
use crate::{Color, Elements, EntityId, List, Map, Value, cell};

/// The type of a field. Records, lists and maps are *containers*, and all other types are *leaves*.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Bool,
    Number(NumberType),
    Vec2,
    Color,
    Text,
    Entity,
    Choice(Arc<Choices>),
    Record(Arc<Record>),
    /// One of the engine's own lists. It is flat, so that systems can read it as a slice.
    Array(Box<Type>),
    List(Box<Type>),
    /// The types of the keys and of the values.
    Map(Box<Type>, Box<Type>),
}

/// A value together with what its type says about it. Code that writes a value in some format matches on this.
#[derive(Clone, Copy)]
pub enum TypedValue<'a> {
    Bool(bool),
    Number(NumberType, f64),
    Vec2(Vec2),
    Color(Color),
    Text(&'a str),
    Entity(Option<EntityId>),
    Choice(&'a Choices, u32),
    /// Has one value for each of the record's fields.
    Record(&'a Record, &'a [Value]),
    /// The type of the elements, and the elements.
    List(&'a Type, Elements<'a>),
    /// The types of the keys and of the values, and the entries.
    Map(&'a Type, &'a Type, &'a Map),
}

/// A group of fields, used as a field's type.
#[derive(Debug, PartialEq)]
pub struct Record {
    pub name: String,
    pub fields: Vec<Field>,
}

impl Record {
    /// The default of each field, in order.
    pub fn defaults(&self) -> Vec<Value> {
        self.fields.iter().map(|field| field.default.clone()).collect()
    }
}

/// Questions about a type.
impl Type {
    pub const F32: Self = Self::Number(NumberType::F32);
    pub const I32: Self = Self::Number(NumberType::I32);
    pub const U32: Self = Self::Number(NumberType::U32);

    pub fn list(element: Self) -> Self {
        Self::List(Box::new(element))
    }

    pub fn array(element: Self) -> Self {
        Self::Array(Box::new(element))
    }

    /// `key` must pass [`Type::is_key`].
    pub fn map(key: Self, value: Self) -> Self {
        assert!(key.is_key(), "{} cannot be a map's key", key.name());
        Self::Map(Box::new(key), Box::new(value))
    }

    /// Whether a map's keys can have this type.
    pub fn is_key(&self) -> bool {
        match self {
            Self::Text => true,
            Self::Number(kind) => kind.is_integer(),
            Self::Choice(choices) => matches!(choices.kind, ChoiceKind::Enum | ChoiceKind::Key(_)),
            _ => false,
        }
    }

    /// Whether its values hold other values.
    #[inline]
    pub fn is_container(&self) -> bool {
        match self {
            Self::Record(_) | Self::Array(_) | Self::List(_) | Self::Map(..) => true,
            Self::Bool
            | Self::Number(_)
            | Self::Vec2
            | Self::Color
            | Self::Text
            | Self::Entity
            | Self::Choice(_) => false,
        }
    }

    /// Whether values fit in a column's 64 bits.
    #[inline]
    pub fn is_inline(&self) -> bool {
        !self.is_container() && !matches!(self, Self::Text)
    }

    /// The type of the elements, if this is a list.
    #[inline]
    pub fn element(&self) -> Option<&Self> {
        if let Self::Array(element) | Self::List(element) = self { Some(element) } else { None }
    }

    /// The type of the keys, if this is a map.
    pub fn key(&self) -> Option<&Self> {
        if let Self::Map(key, _) = self { Some(key) } else { None }
    }

    /// The type of a list's elements or of a map's values.
    pub fn content(&self) -> Option<&Self> {
        if let Self::Map(_, value) = self { Some(value) } else { self.element() }
    }

    /// The leaf or record inside any lists and maps: `u8` for `list<u8>`, and for `u8` itself.
    pub fn innermost(&self) -> &Self {
        self.content().map_or(self, Self::innermost)
    }

    /// How many containers deep it is. A leaf's depth is zero.
    pub fn depth(&self) -> usize {
        match self {
            Self::Record(record) => 1 + record.fields.iter().map(|field| field.ty.depth()).max().unwrap_or(0),
            _ => self.content().map_or(0, |content| 1 + content.depth()),
        }
    }

    /// Whether `max_len` applies to it.
    pub fn has_len(&self) -> bool {
        matches!(self, Self::Text) || self.content().is_some()
    }

    /// The kind of number that `min` and `max` apply to, if they apply.
    pub fn number_type(&self) -> Option<NumberType> {
        match self.innermost() {
            Self::Number(kind) => Some(*kind),
            Self::Vec2 => Some(NumberType::F32),
            _ => None,
        }
    }

    /// Visits this type and every type inside it.
    pub fn walk(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        match self {
            Self::Record(record) => {
                for field in &record.fields {
                    field.ty.walk(visit);
                }
            }
            Self::Array(element) | Self::List(element) => element.walk(visit),
            Self::Map(key, value) => {
                key.walk(visit);
                value.walk(visit);
            }
            Self::Bool
            | Self::Number(_)
            | Self::Vec2
            | Self::Color
            | Self::Text
            | Self::Entity
            | Self::Choice(_) => {}
        }
    }

    /// Whether this type, or any type inside it, passes the test.
    pub fn contains(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |ty| found |= test(ty));
        found
    }

    /// Its name in `schema.toml`, such as `list<u8>`.
    pub fn name(&self) -> String {
        self.name_with(&|_| None)
    }

    /// Like [`Type::name`], but `custom` may supply the name of this type or of any type inside it.
    pub fn name_with(&self, custom: &dyn Fn(&Self) -> Option<String>) -> String {
        custom(self).unwrap_or_else(|| match self {
            Self::Bool => "bool".into(),
            Self::Number(kind) => kind.name().into(),
            Self::Vec2 => "vec2".into(),
            Self::Color => "color".into(),
            Self::Text => "string".into(),
            Self::Entity => "entity".into(),
            Self::Choice(choices) => match &choices.kind {
                ChoiceKind::Enum => "enum".into(),
                ChoiceKind::Key(table) => format!("key<{table}>"),
                ChoiceKind::Class => "class".into(),
                ChoiceKind::Asset => "asset".into(),
                ChoiceKind::NameKind(NameKind::Particles) => "particles".into(),
                ChoiceKind::NameKind(kind) => kind.noun().into(),
            },
            Self::Record(record) => record.name.clone(),
            Self::Array(element) | Self::List(element) => format!("list<{}>", element.name_with(custom)),
            Self::Map(key, value) => format!("map<{}, {}>", key.name_with(custom), value.name_with(custom)),
        })
    }

    /// What a value must be, in an author's words: "a number".
    pub fn describe(&self) -> String {
        match self {
            Self::Bool => "true or false".into(),
            Self::Number(kind) if kind.is_integer() => "a whole number".into(),
            Self::Number(_) => "a number".into(),
            Self::Vec2 => "a vec2".into(),
            Self::Color => format!("a colour such as \"{}\"", Color([250, 192, 94, 255])),
            Self::Text => "a string".into(),
            Self::Entity => "an entity".into(),
            Self::Choice(choices) => match &choices.kind {
                ChoiceKind::Enum => "one of its choices, as a string".into(),
                ChoiceKind::Key(table) => format!("a key of data.{table}"),
                ChoiceKind::Class => "a class's name".into(),
                ChoiceKind::Asset => "an asset's path".into(),
                ChoiceKind::NameKind(name_kind) => format!("a {}'s name", name_kind.noun()),
            },
            Self::Record(record) => format!("a {} record", record.name),
            Self::Array(_) | Self::List(_) => "a list".into(),
            Self::Map(..) => "a map".into(),
        }
    }

    /// What is wrapped around [`Type::innermost`], in words: "list of ", or nothing. Saves store this text.
    pub fn describe_nesting(&self) -> String {
        match self {
            Self::Array(element) | Self::List(element) => format!("list of {}", element.describe_nesting()),
            Self::Map(key, value) => format!("map from {} to {}", key.name(), value.describe_nesting()),
            _ => String::new(),
        }
    }
}

/// Operations on a type's values.
impl Type {
    /// The value of a field that declares no default: zero, empty or the first choice.
    pub fn zero(&self) -> Value {
        match self {
            Self::Text => "".into(),
            Self::Record(record) => Value::Items(record.defaults().into()),
            Self::Array(_) => Value::Items([].into()),
            Self::List(_) => List::default().into(),
            Self::Map(..) => Map::default().into(),
            Self::Bool | Self::Number(_) | Self::Vec2 | Self::Color | Self::Entity | Self::Choice(_) => {
                self.value_in(0)
            }
        }
    }

    /// The value of this list type that has these elements.
    pub fn list_of(&self, elements: Vec<Value>) -> Value {
        if let Self::List(_) = self {
            List::from_iter(elements).into()
        } else {
            Value::Items(elements.into())
        }
    }

    /// The inverse of [`Value::cell`].
    #[inline]
    pub fn value_in(&self, bits: u64) -> Value {
        match self {
            Self::Bool => Value::Bool(bits != 0),
            Self::Number(_) => Value::Number(f64::from_bits(bits)),
            Self::Vec2 => Value::Vec2(cell::to_vec2(bits)),
            Self::Color => Value::Color(cell::to_color(bits)),
            Self::Entity => Value::Entity((bits != 0).then_some(EntityId(bits as i64))),
            Self::Choice(_) => Value::Choice(bits as u32),
            _ => unreachable!("{self:?} is stored out of line"),
        }
    }

    /// Pairs a value with this type. The value must be of this type.
    #[inline]
    pub fn view<'a>(&'a self, value: &'a Value) -> TypedValue<'a> {
        match (self, value) {
            (_, &Value::Bool(flag)) => TypedValue::Bool(flag),
            (&Self::Number(kind), &Value::Number(number)) => TypedValue::Number(kind, number),
            (_, &Value::Vec2(vector)) => TypedValue::Vec2(vector),
            (_, &Value::Color(color)) => TypedValue::Color(color),
            (_, Value::Text(text)) => TypedValue::Text(text),
            (_, &Value::Entity(id)) => TypedValue::Entity(id),
            (Self::Choice(choices), &Value::Choice(index)) => TypedValue::Choice(choices, index),
            (Self::Record(record), Value::Items(items)) => TypedValue::Record(record, items),
            (Self::Array(element) | Self::List(element), _) if let Some(items) = value.elements() => {
                TypedValue::List(element, items)
            }
            (Self::Map(key, element), Value::Map(map)) => TypedValue::Map(key, element, map),
            _ => unreachable!("{value:?} does not fit {self:?}"),
        }
    }

    /// Visits every leaf in a value of this type, in order.
    pub fn each_leaf(&self, value: &Value, visit: &mut dyn FnMut(TypedValue)) {
        match self.view(value) {
            TypedValue::Record(record, items) => {
                for (field, item) in record.fields.iter().zip(items) {
                    field.ty.each_leaf(item, visit);
                }
            }
            TypedValue::List(element, items) => {
                for item in items.iter() {
                    element.each_leaf(item, visit);
                }
            }
            TypedValue::Map(key_type, element, map) => {
                for (key, item) in map.iter() {
                    key_type.each_leaf(key, visit);
                    element.each_leaf(item, visit);
                }
            }
            leaf => visit(leaf),
        }
    }

    /// See [`Field::admit`].
    pub(super) fn admit(&self, bounds: &Bounds, value: Value) -> Result<Value, String> {
        Ok(match (self, value) {
            (Self::Bool, value @ Value::Bool(_))
            | (Self::Color, value @ Value::Color(_))
            | (Self::Entity, value @ Value::Entity(_)) => value,
            (Self::Number(kind), Value::Number(number)) => Value::Number(bounds.check_number(*kind, number)?),
            (Self::Vec2, Value::Vec2(vector)) => {
                let axis =
                    |axis: f32| bounds.check_number(NumberType::F32, axis.into()).map(|axis| axis as f32);
                Value::Vec2(Vec2::new(axis(vector.x)?, axis(vector.y)?))
            }
            (Self::Choice(choices), Value::Choice(index)) if (index as usize) < choices.names().len() => {
                Value::Choice(index)
            }
            (Self::Text, Value::Text(text)) => match text.char_indices().nth(bounds.max_len) {
                None => Value::Text(text),
                Some((end, _)) if bounds.clamp => text[..end].into(),
                Some(_) => return Err(bounds.too_long("characters", text.chars().count())),
            },
            (Self::Record(record), Value::Items(items)) if items.len() == record.fields.len() => {
                let fields = record.fields.iter().zip(items.iter());
                let admitted = fields.map(|(field, item)| {
                    field.admit(item.clone()).map_err(|why| format!("has a `{}` that {why}", field.name))
                });
                Value::Items(admitted.collect::<Result<_, _>>()?)
            }
            (Self::Array(element) | Self::List(element), ref value) if let Some(items) = value.elements() => {
                if items.len() > bounds.max_len && !bounds.clamp {
                    return Err(self.too_long(bounds, items.len()));
                }
                let inner = bounds.for_element(element);
                let admitted = items.iter().take(bounds.max_len).zip(1..).map(|(item, at)| {
                    element.admit(&inner, item.clone()).map_err(|why| format!("element {at} {why}"))
                });
                self.list_of(admitted.collect::<Result<_, _>>()?)
            }
            (Self::Map(key_type, element), Value::Map(map)) => {
                if map.len() > bounds.max_len && !bounds.clamp {
                    return Err(self.too_long(bounds, map.len()));
                }
                let inner = bounds.for_element(element);
                let admitted = map.iter().take(bounds.max_len).map(|(key, item)| {
                    let key = key_type.admit_key(key.clone())?;
                    let refused = |why| format!("entry `{}` {why}", key_type.key_text(&key));
                    let item = element.admit(&inner, item.clone()).map_err(refused)?;
                    Ok((key, item))
                });
                Value::Map(admitted.collect::<Result<_, String>>()?)
            }
            (ty, value) => return Err(format!("must be {}, not {value:?}", ty.describe())),
        })
    }

    pub(super) fn too_long(&self, bounds: &Bounds, len: usize) -> String {
        match self {
            Self::Map(..) => {
                format!("{}; raise its `max_len` in schema.toml", bounds.too_long("entries", len))
            }
            _ => bounds.too_long("elements", len),
        }
    }

    /// Converts a value of the type `from` to this type, without checking bounds. A list or a map drops what
    /// cannot be converted.
    fn convert(&self, from: &Self, value: &Value) -> Option<Value> {
        Some(match (from, self, value) {
            (_, Self::Number(kind), Value::Number(number)) if kind.is_integer() => number.round().into(),
            (Self::Choice(from), Self::Text, &Value::Choice(choice)) => from.name(choice).into(),
            (_, Self::Choice(to), Value::Text(name)) => Value::Choice(to.find(name)?),
            (Self::Choice(from), Self::Choice(to), &Value::Choice(choice)) => {
                let missing = (to.kind == ChoiceKind::Asset).then_some(Catalog::MISSING);
                Value::Choice(to.find(from.name(choice)).or(missing)?)
            }
            (Self::Record(from), Self::Record(to), Value::Items(items)) => {
                Value::Items(convert_fields(&from.fields, &to.fields, items).into())
            }
            (Self::Array(from) | Self::List(from), Self::Array(to) | Self::List(to), _) => {
                self.list_of(value.elements()?.iter().filter_map(|item| to.convert(from, item)).collect())
            }
            (Self::Map(from_key, from), Self::Map(to_key, to), Value::Map(map)) => {
                let convert = |(key, item)| {
                    let key = to_key.parse_key(&from_key.key_text(key))?;
                    Some((key, to.convert(from, item)?))
                };
                Value::Map(map.iter().filter_map(convert).collect())
            }
            _ if std::mem::discriminant(self) == std::mem::discriminant(from) => value.clone(),
            _ => return None,
        })
    }
}

/// Who may read a field, or know of a component. Later variants hide more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SeenBy {
    All,
    Owner,
    Server,
    /// Each client has its own, as with the camera. It is never sent.
    Client,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub default: Value,
    pub bounds: Bounds,
    /// Only a class or a scene sets it.
    pub readonly: bool,
    pub seen_by: SeenBy,
    pub saved: bool,
    /// It is of a resource that only the hub writes, and that every room reads.
    pub is_game_wide: bool,
}

impl Field {
    pub fn new(name: &str, ty: Type) -> Self {
        Self {
            name: name.to_owned(),
            default: ty.zero(),
            ty,
            bounds: Bounds::default(),
            readonly: false,
            seen_by: SeenBy::All,
            saved: false,
            is_game_wide: false,
        }
    }

    pub fn default(self, value: impl Into<Value>) -> Self {
        let default = self.admit(value.into()).unwrap_or_else(|why| panic!("`{}` {why}", self.name));
        Self { default, ..self }
    }

    /// Sets the bounds, and moves the default inside them.
    pub fn bounds(self, bounds: Bounds) -> Self {
        let default = self.ty.admit(&Bounds { clamp: true, ..bounds }, self.default);
        Self { default: default.expect("clamping admits a valid value"), bounds, ..self }
    }

    pub fn seen_by(self, seen_by: SeenBy) -> Self {
        Self { seen_by, ..self }
    }

    pub fn readonly(self) -> Self {
        Self { readonly: true, ..self }
    }

    pub fn saved(self) -> Self {
        Self { saved: true, ..self }
    }

    /// Checks, rounds and perhaps clamps a value for storage. Every write goes through this. The error is
    /// worded to follow the field's name: "must be from 0 to 255, not 300".
    #[inline]
    pub fn admit(&self, value: Value) -> Result<Value, String> {
        match (&self.ty, value) {
            // A fast path for the most common writes.
            (Type::Vec2, Value::Vec2(vector)) if vector.is_finite() && self.bounds.is_open() => {
                Ok(vector.into())
            }
            (Type::Number(kind), Value::Number(number)) => match self.bounds.admit_number(*kind, number) {
                Some(number) => Ok(number.into()),
                None => self.ty.admit(&self.bounds, number.into()),
            },
            (ty, value) => ty.admit(&self.bounds, value),
        }
    }

    /// Whether the value could be stored as it is.
    pub fn holds(&self, value: &Value) -> bool {
        if self.ty.is_container() {
            return self.ty.holds(&self.bounds, value);
        }
        self.admit(value.clone()).is_ok_and(|admitted| admitted == *value)
    }

    /// Visits this field and every record field inside it, each with its dotted path. `path` is this field's.
    pub fn each_member(&self, path: &str, visit: &mut dyn FnMut(&str, &Self)) {
        visit(path, self);
        if let Type::Record(record) = self.ty.innermost() {
            for member in &record.fields {
                member.each_member(&format!("{path}.{}", member.name), visit);
            }
        }
    }

    /// Converts a value of the field `from` for this field, and clamps it to the bounds. Returns `None` if it
    /// cannot be converted.
    pub(crate) fn convert(&self, from: &Self, value: &Value) -> Option<Value> {
        let value = self.ty.convert(&from.ty, value)?;
        if self.holds(&value) {
            return Some(value);
        }
        self.ty.admit(&Bounds { clamp: true, ..self.bounds }, value).ok()
    }
}

/// Converts values from one set of fields to another, by name. A field with no usable old value gets its default.
pub(crate) fn convert_fields(from: &[Field], to: &[Field], values: &[Value]) -> Vec<Value> {
    let convert = |new: &Field| {
        let (old, value) = from.iter().zip(values).find(|(old, _)| old.name == new.name)?;
        new.convert(old, value)
    };
    to.iter().map(|new| convert(new).unwrap_or_else(|| new.default.clone())).collect()
}
