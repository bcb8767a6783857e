//! Parses the type names in `schema.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gaggle_world::{
    ChoiceKind, Choices, NameKind, NumberType, Record, Schema, Type, did_you_mean, limits, nearest_name,
};

use super::declaration::DeclarationKind;
use crate::document::{Node, lazily, read_all};
use crate::layout::NamedFile;
use crate::names::Broken;

/// The types that need more than a name, as they are listed in messages.
const GENERIC_NAMES: [&str; 4] = ["enum", "key<DATA>", "list<TYPE>", "map<KEY, TYPE>"];

/// The types that one game's fields can have.
pub struct Types {
    plain: Vec<(String, Type)>,
    records: BTreeMap<String, RecordState>,
    keys: BTreeMap<String, Keys>,
}

/// A record is read before those that use it.
pub(super) enum RecordState {
    Unread,
    /// It waits for the records that it uses.
    Reading,
    /// A record that has no fields only because of its mistakes does not count as empty.
    Read {
        record: Arc<Record>,
        is_empty: bool,
    },
}

/// What `key<NAME>` stands for.
enum Keys {
    Some(Arc<Choices>),
    Empty,
    Unreadable,
}

impl Types {
    /// `data` has each data table's name and, if it could be read, its content.
    pub fn new(schema: &Schema, classes: &[NamedFile], data: &[(&str, Option<Node>)]) -> Self {
        let classes = Choices::new(ChoiceKind::Class, classes.iter().map(|class| &class.name));
        let mut plain = vec![Type::Bool];
        plain.extend(NumberType::ALL.map(Type::Number));
        plain.extend([Type::Vec2, Type::Color, Type::Text, Type::Entity]);
        plain.extend([schema.assets().clone(), classes].map(Type::Choice));
        for kind in [NameKind::Material, NameKind::Effect, NameKind::Particles] {
            plain.push(Type::Choice(schema.names_by_kind(kind).clone()));
        }
        let plain = plain.into_iter().map(|ty| (ty.name(), ty)).collect();
        let keys = data.iter().map(|&(name, ref root)| {
            let keys = match root.as_ref().map(Node::entries) {
                None => Keys::Unreadable,
                Some([]) => Keys::Empty,
                Some(entries) => {
                    Keys::Some(Choices::new(ChoiceKind::Key(name.to_owned()), entries.iter().map(Node::key)))
                }
            };
            (name.to_owned(), keys)
        });
        Self { plain, records: BTreeMap::new(), keys: keys.collect() }
    }

    pub(super) fn set_record(&mut self, name: &str, state: RecordState) {
        self.records.insert(name.to_owned(), state);
    }

    pub(super) fn is_unread(&self, record: &str) -> bool {
        matches!(self.records.get(record), Some(RecordState::Unread))
    }

    pub(super) fn looks_like_type(&self, text: &str) -> bool {
        text.contains('<') || self.names().any(|name| name == text)
    }

    /// The type that `node` names, for a field of this kind of declaration. `of` has an enum's choices.
    pub(super) fn read(
        &self,
        node: &Node,
        of: Option<&Node>,
        kind: DeclarationKind,
        broken: &Broken,
    ) -> Option<Type> {
        let text = node.text()?.trim();
        let ty = self.parse(text, 0, node, of, broken)?;
        if let Some(of) = of.filter(|_| !text.split(['<', '>', ',']).any(|name| name.trim() == "enum")) {
            of.key_error("`of` applies only to an `enum`");
        }
        let mut fields = 0;
        ty.walk(&mut |ty| fields += if let Type::Record(record) = ty { record.fields.len() } else { 0 });
        let is_in_record = kind == DeclarationKind::Record;
        if ty.depth() + usize::from(is_in_record) > limits::NESTING {
            return too_deep(node);
        }
        if fields > limits::NESTED_FIELDS {
            return node.refuse(format_args!(
                "has {fields} fields, with those of its nested records: the limit is {}",
                limits::NESTED_FIELDS
            ));
        }
        // An empty record takes no bytes in a packet, so nesting it would let a few bytes stand for a huge value.
        if let Type::Record(record) = ty.innermost()
            && let Some(RecordState::Read { is_empty: true, .. }) = self.records.get(&record.name)
            && (is_in_record || ty.depth() > 2 || ty.key().is_some())
        {
            node.error(format_args!("`{}` has no fields, so it cannot be nested; give it one", record.name));
            return None;
        }
        Some(ty)
    }

    fn parse(
        &self,
        text: &str,
        depth: usize,
        node: &Node,
        of: Option<&Node>,
        broken: &Broken,
    ) -> Option<Type> {
        if depth > limits::NESTING {
            return too_deep(node);
        }
        let parse = |text: &str| self.parse(text.trim(), depth + 1, node, of, broken);
        if let Some(element) = argument("list", text) {
            return parse(element).map(Type::list);
        }
        let Some(arguments) = argument("map", text) else {
            return if text == "enum" { read_enum(node, of) } else { self.find(text, node, broken) };
        };
        let Some((key, value)) = arguments.split_once(',') else {
            node.error("a map needs the types of its keys and of its values, as in `map<string, u32>`");
            return None;
        };
        let key = parse(key)?;
        if !key.is_key() {
            node.error(format_args!(
                "a map's keys are a `string`, an integer type, an `enum` or a `key<DATA>`, not `{}`",
                key.name()
            ));
            return None;
        }
        Some(Type::map(key, parse(value)?))
    }

    fn find(&self, name: &str, node: &Node, broken: &Broken) -> Option<Type> {
        if let Some(table) = argument("key", name) {
            return self.keys_of(table, node);
        }
        if let Some((_, ty)) = self.plain.iter().find(|(plain, _)| plain == name) {
            return Some(ty.clone());
        }
        match self.records.get(name) {
            Some(RecordState::Read { record, .. }) => return Some(Type::Record(record.clone())),
            Some(RecordState::Reading) => {
                node.error(format_args!("the record `{name}` cannot contain itself"))
            }
            Some(RecordState::Unread) => return too_deep(node),
            None if broken.has(name) => {}
            None => node.error(lazily(|| format!("there is no type `{name}`; {}", self.advice(name)))),
        }
        None
    }

    fn keys_of(&self, table: &str, node: &Node) -> Option<Type> {
        match self.keys.get(table) {
            Some(Keys::Some(choices)) => return Some(Type::Choice(choices.clone())),
            Some(Keys::Empty) => node.error(format_args!("`data/{table}.toml` has no keys to choose from")),
            Some(Keys::Unreadable) => {}
            None => node.error(lazily(|| {
                let advice = did_you_mean(table, self.keys.keys().map(String::as_str));
                format!("there is no `data/{table}.toml`{advice}")
            })),
        }
        None
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.plain
            .iter()
            .map(|(name, _)| name.as_str())
            .chain(GENERIC_NAMES)
            .chain(self.records.keys().map(String::as_str))
    }

    fn advice(&self, wrong: &str) -> String {
        // Other languages' names for these types are too different to be found as typos.
        let translated = match wrong.to_lowercase().as_str() {
            "int" | "integer" | "i8" | "i16" | "i64" => Some("i32"),
            "uint" | "u64" => Some("u32"),
            "float" | "number" => Some("f32"),
            "double" => Some("f64"),
            "vector" | "vector2" => Some("vec2"),
            "text" => Some("string"),
            _ => None,
        };
        match translated.or_else(|| nearest_name(wrong, self.names())) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("the types are `{}`", self.names().collect::<Vec<_>>().join("`, `")),
        }
    }
}

fn too_deep(node: &Node) -> Option<Type> {
    node.error(format_args!("lists, maps and records nest at most {} deep", limits::NESTING));
    None
}

/// The name inside any lists and maps of a type.
pub(super) fn innermost_name(mut text: &str) -> &str {
    loop {
        text = text.trim();
        let value = || Some(argument("map", text)?.split_once(',')?.1);
        let Some(inner) = argument("list", text).or_else(value) else { return text };
        text = inner;
    }
}

/// The `T` of `generic<T>`.
fn argument<'a>(generic: &str, text: &'a str) -> Option<&'a str> {
    Some(text.strip_prefix(generic)?.trim_start().strip_prefix('<')?.strip_suffix('>')?.trim())
}

fn read_enum(node: &Node, of: Option<&Node>) -> Option<Type> {
    let Some(of) = of else {
        node.error(r#"an enum needs its choices, as in { type = "enum", of = ["red", "blue"] }"#);
        return None;
    };
    let mut seen = BTreeSet::new();
    let names = read_all(of.list()?, |choice| {
        let name = choice.text()?;
        if seen.insert(name) { Some(name) } else { choice.refuse(format_args!("repeats `{name}`")) }
    })?;
    if names.is_empty() {
        return of.refuse("needs at least one choice");
    }
    Some(Type::Choice(Choices::new(ChoiceKind::Enum, names)))
}
