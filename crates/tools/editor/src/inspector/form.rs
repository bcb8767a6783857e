//! The model of an inspector form: sections of keys, each with the kind of value that it takes.

use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

use gaggle_catalog::AssetKind;
use gaggle_splice::{Edit, Path};
use gaggle_world::{
    ChoiceKind, Choices, Color, Constant, Field, NumberType, Schema, Type, TypedValue, Value,
};

#[derive(Clone)]
pub enum WidgetKind {
    Flag,
    Number(NumberScale),
    /// Two numbers, which a file may give as one for both.
    Pair(NumberScale),
    Color,
    Text,
    Choice(Arc<Choices>),
    /// One of the game's assets, among those that pass this filter.
    Asset(fn(&AssetKind) -> bool),
    /// The entry describes an element, and its default is what a new one starts as. A file may give a lone element for a list.
    List(Box<FormEntry>),
    /// The type of the keys, and an entry that describes a value.
    Map(Type, Box<FormEntry>),
    /// A file may give just the first key's value for the whole.
    Record(Vec<FormEntry>),
    /// Any value, typed as TOML.
    Literal,
    /// A value that no file can set, with the reason.
    Fixed(&'static str),
}

#[derive(Clone)]
pub struct NumberScale {
    pub range: RangeInclusive<f64>,
    /// How much the number changes for each point that the mouse is dragged.
    pub step: f64,
    pub is_whole: bool,
    /// It is radians in the file, and degrees on the screen.
    pub is_angle: bool,
}

#[derive(Clone)]
pub struct FormEntry {
    pub key: String,
    pub kind: WidgetKind,
    pub default: Constant,
    /// Whether it shows only once it is set. `default` is then what it starts as.
    pub is_optional: bool,
    /// Whether changing it removes the table's other keys, which then no longer apply.
    pub replaces_table: bool,
    /// The fields that it can name in place of a value.
    pub can_follow: Vec<String>,
}

/// One table of the file.
#[derive(Clone)]
pub struct TableRef {
    pub at: Path,
    /// The tables that it inherits from, nearest first, each with its owner's name.
    pub ancestors: Rc<[(String, Constant)]>,
}

pub struct Section {
    pub title: String,
    /// The first is shown, and a change goes to all.
    pub targets: Vec<TableRef>,
    pub entries: Vec<FormEntry>,
    /// Whether the table matters even when it is empty, as a component's does.
    pub is_kept_empty: bool,
    /// Whether the author can add keys with any name.
    pub is_open: bool,
    pub removal: Option<Vec<Edit>>,
    /// The table of `schema.toml` that declares its fields.
    pub declaration: Option<Path>,
}

/// A menu item's name, and the edits that it makes.
pub type Addition = (String, Vec<Edit>);

pub struct Form {
    pub sections: Vec<Section>,
    /// A menu's name, and its items.
    pub additions: Option<(&'static str, Vec<Addition>)>,
}

pub fn is_image(kind: &AssetKind) -> bool {
    matches!(kind, AssetKind::Image(_))
}

pub fn is_sound(kind: &AssetKind) -> bool {
    matches!(kind, AssetKind::Sound(_))
}

pub fn is_font(kind: &AssetKind) -> bool {
    matches!(kind, AssetKind::Font)
}

pub fn text(text: &str) -> Constant {
    Constant::Text(text.to_owned())
}

pub fn table<const N: usize>(entries: [(&str, Constant); N]) -> Constant {
    Constant::Table(entries.map(|(key, value)| (key.to_owned(), value)).into())
}

/// Widens an `f32` to the `f64` with the fewest decimal digits that still reads back as it.
pub fn shortest_f64(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

impl NumberScale {
    pub const ANY: Self = Self { range: f64::MIN..=f64::MAX, step: 1.0, is_whole: false, is_angle: false };
    pub const ANGLE: Self = Self { range: -1e6..=1e6, is_angle: true, ..Self::ANY };
    pub const FINE: Self = Self { step: 0.01, ..Self::ANY };

    pub fn within(min: f64, max: f64) -> Self {
        Self { range: min..=max, step: if max - min <= 20.0 { 0.01 } else { 1.0 }, ..Self::ANY }
    }

    pub fn whole(min: f64, max: f64) -> Self {
        Self { range: min..=max, step: 0.25, is_whole: true, is_angle: false }
    }

    /// The scale for a field. One that looks like a factor, by its name or a default near 1, gets a small step.
    fn of(field: &Field, kind: NumberType) -> Self {
        let (min, max) = field.bounds.range(kind);
        let is_small =
            field.default.numbers().into_iter().flatten().any(|number| number != 0.0 && number.abs() <= 2.0)
                || ["rotation", "angle", "spin", "bounce", "damping", "pan"]
                    .iter()
                    .any(|suffix| field.name.ends_with(suffix));
        match Self::within(min, max) {
            _ if kind.is_integer() => Self::whole(min, max),
            scale if is_small => Self { step: 0.01, ..scale },
            scale => scale,
        }
    }
}

impl FormEntry {
    pub fn new(key: &str, kind: WidgetKind, default: Constant) -> Self {
        Self {
            key: key.to_owned(),
            kind,
            default,
            is_optional: false,
            replaces_table: false,
            can_follow: Vec::new(),
        }
    }

    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    pub fn flag(key: &str) -> Self {
        Self::new(key, WidgetKind::Flag, Constant::Bool(false))
    }

    pub fn number(key: &str, scale: NumberScale, default: f64) -> Self {
        Self::new(key, WidgetKind::Number(scale), Constant::Number(default))
    }

    pub fn pair(key: &str, scale: NumberScale, default: [f64; 2]) -> Self {
        Self::new(key, WidgetKind::Pair(scale), Constant::List(default.map(Constant::Number).into()))
    }

    pub fn color(key: &str, default: &str) -> Self {
        Self::new(key, WidgetKind::Color, text(default))
    }

    /// A choice whose default is the first name. `None` if there are no names.
    pub fn choice<'a>(key: &str, names: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let names = Vec::from_iter(names.into_iter().filter(|name| !name.is_empty()));
        let default = text(names.first()?);
        Some(Self::new(key, WidgetKind::Choice(Choices::new(ChoiceKind::Enum, names)), default))
    }

    /// A choice among space-separated words.
    pub fn word(key: &str, words: &str) -> Self {
        Self::choice(key, words.split(' ')).expect("there is a word")
    }

    /// An optional entry that starts as the first matching asset. `None` if the game has no such asset.
    pub fn asset(key: &str, fits: fn(&AssetKind) -> bool, schema: &Schema) -> Option<Self> {
        let (_, first) = schema.catalog().files().find(|(_, entry)| fits(&entry.kind))?;
        Some(Self::new(key, WidgetKind::Asset(fits), text(&first.name)).optional())
    }

    /// Makes this entry the element of a list that starts with `count` elements.
    pub fn list(self, count: usize) -> Self {
        let list =
            Self::new(&self.key, WidgetKind::Literal, Constant::List(vec![self.default.clone(); count]));
        Self { is_optional: self.is_optional, kind: WidgetKind::List(self.into()), ..list }
    }

    pub fn of_field(field: &Field) -> Self {
        Self::new(&field.name, WidgetKind::of(field, &field.ty), constant(&field.default, &field.ty))
    }

    /// An entry for an undeclared key, with a widget guessed from its value.
    pub fn like(key: &str, value: &Constant) -> Self {
        let scale = |numbers: &[Constant]| {
            let is_whole =
                |value: &Constant| matches!(value, Constant::Number(number) if number.fract() == 0.0);
            if numbers.iter().all(is_whole) { NumberScale::ANY } else { NumberScale::FINE }
        };
        let kind = match value {
            Constant::Bool(_) => WidgetKind::Flag,
            Constant::Number(_) => WidgetKind::Number(scale(value.one_or_many())),
            Constant::Text(text) if Color::parse(text).is_some() => WidgetKind::Color,
            Constant::Text(_) => WidgetKind::Text,
            Constant::List(elements) => match &elements[..] {
                [Constant::Number(_), Constant::Number(_)] => WidgetKind::Pair(scale(elements)),
                [.., last] => WidgetKind::List(Self::like("", last).into()),
                [] => WidgetKind::Literal,
            },
            Constant::Table(entries) => {
                WidgetKind::Record(entries.iter().map(|(key, value)| Self::like(key, value)).collect())
            }
        };
        Self::new(key, kind, value.clone()).optional()
    }
}

impl WidgetKind {
    fn of(field: &Field, ty: &Type) -> Self {
        match ty {
            Type::Bool => Self::Flag,
            Type::Number(kind) => Self::Number(NumberScale::of(field, *kind)),
            Type::Vec2 => Self::Pair(NumberScale::of(field, NumberType::F32)),
            Type::Color => Self::Color,
            Type::Text => Self::Text,
            Type::Entity => Self::Fixed("set by scripts"),
            Type::Choice(choices) if choices.kind == ChoiceKind::Asset => Self::Asset(|_| true),
            Type::Choice(choices) => Self::Choice(choices.clone()),
            Type::Record(record) => Self::Record(record.fields.iter().map(FormEntry::of_field).collect()),
            Type::Array(element) | Type::List(element) | Type::Map(_, element) => {
                let zero = Field::new("", Type::clone(element)).bounds(field.bounds).default;
                let entry = |kind| FormEntry::new("", kind, constant(&zero, element)).into();
                match (Self::of(field, element), ty.key()) {
                    (fixed @ Self::Fixed(_), _) => fixed,
                    (kind, Some(key)) => Self::Map(key.clone(), entry(kind)),
                    (kind, None) => Self::List(entry(kind)),
                }
            }
        }
    }
}

/// As a file would give it. A record is left empty where it is as its fields' defaults say.
pub fn constant(value: &Value, ty: &Type) -> Constant {
    match ty.view(value) {
        TypedValue::Bool(flag) => Constant::Bool(flag),
        TypedValue::Number(NumberType::F32, number) => Constant::Number(shortest_f64(number as f32)),
        TypedValue::Number(_, number) => Constant::Number(number),
        TypedValue::Vec2(vector) => {
            Constant::List(vector.to_array().map(|it| Constant::Number(shortest_f64(it))).into())
        }
        TypedValue::Color(color) => Constant::Text(color.to_string()),
        TypedValue::Text(own) => text(own),
        TypedValue::Choice(choices, index) => text(choices.name(index)),
        TypedValue::List(element, items) => {
            Constant::List(items.iter().map(|it| constant(it, element)).collect())
        }
        TypedValue::Map(key_type, element, map) => Constant::Table(
            map.iter().map(|(key, it)| (key_type.key_text(key), constant(it, element))).collect(),
        ),
        TypedValue::Record(record, items) => {
            let own = record.fields.iter().zip(items.iter()).filter(|(field, item)| field.default != **item);
            Constant::Table(
                own.map(|(field, item)| (field.name.clone(), constant(item, &field.ty))).collect(),
            )
        }
        TypedValue::Entity(_) => text(""),
    }
}

impl TableRef {
    /// The inherited value, with the name of the ancestor that sets it.
    pub fn inherited(&self, key: &str) -> Option<(&str, &Constant)> {
        self.ancestors.iter().find_map(|(name, table)| Some((name.as_str(), table.get(key)?)))
    }

    /// The file's own value, or else the inherited one.
    pub fn value<'a>(&'a self, key: &str, file: &'a Constant) -> Option<&'a Constant> {
        self.at.key(key).find(file).or_else(|| self.inherited(key).map(|(_, value)| value))
    }
}

impl Section {
    pub fn new(title: &str, at: Path, entries: impl IntoIterator<Item = FormEntry>) -> Self {
        Self {
            title: title.to_owned(),
            targets: vec![TableRef { at, ancestors: Rc::default() }],
            entries: entries.into_iter().collect(),
            is_kept_empty: false,
            is_open: false,
            removal: None,
            declaration: None,
        }
    }

    /// Adds the other keys that the file has here, so that even a misspelt one can be seen and removed.
    pub fn with_other_keys(mut self, file: &Constant, is_elsewhere: impl Fn(&str) -> bool) -> Self {
        for (key, value) in self.targets[0].at.find(file).map_or(&[][..], Constant::entries) {
            if !is_elsewhere(key) && self.entries.iter().all(|entry| entry.key != *key) {
                self.entries.push(FormEntry::like(key, value));
            }
        }
        self
    }

    /// A section that has just the keys in the file, and accepts new ones.
    pub fn open(title: &str, at: Path, file: &Constant) -> Self {
        Self { is_open: true, ..Self::new(title, at, []).with_other_keys(file, |_| false) }
    }
}

impl Form {
    pub fn of(sections: impl IntoIterator<Item = Section>) -> Self {
        Self { sections: sections.into_iter().collect(), additions: None }
    }
}
