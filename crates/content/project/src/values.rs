//! Converts TOML values to field values.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::Arc;

use gaggle_assets::check_path;
use gaggle_catalog::Catalog;
use gaggle_world::{ChoiceKind, Choices, Color, Field, Record, Type, Value, did_you_mean, limits};
use glam::Vec2;

use crate::document::{Content, Node, lazily, read_all};
use crate::names::Broken;

#[derive(Default)]
pub struct ValueReader {
    pub broken: Broken,
    catalog: Arc<Catalog>,
    /// The subjects of earlier warnings. Each is reported once, however many entities have it.
    warned: BTreeSet<String>,
    /// The weight of the containers in all records so far. Defaults let a short file stand for huge values.
    record_bytes: usize,
}

impl ValueReader {
    pub fn new(catalog: Arc<Catalog>) -> Self {
        Self { catalog, ..Self::default() }
    }

    /// Returns true the first time that it is called with this subject, so that a warning is given only once.
    pub fn is_new(&mut self, subject: &str) -> bool {
        self.warned.insert(subject.to_owned())
    }

    /// Reads a value and checks it against the field's bounds.
    pub fn read(&mut self, node: &Node, field: &Field) -> Option<Value> {
        match field.admit(self.of_type(node, &field.ty)?) {
            Ok(value) => Some(value),
            Err(why) => node.refuse(why),
        }
    }

    /// The index of the field with this name. `report_error` reports that there is none.
    pub fn find_field(
        &self,
        owner: &str,
        fields: &[Field],
        name: &str,
        report_error: impl FnOnce(&dyn Display),
    ) -> Option<u8> {
        let names = || fields.iter().map(|field| field.name.as_str());
        let index = names().position(|field| field == name);
        if index.is_none() && !self.broken.has_field(owner, name) {
            report_error(&lazily(|| {
                format!("`{owner}` has no field `{name}`{}", did_you_mean(name, names()))
            }));
        }
        index.map(|index| index as u8)
    }

    fn of_type(&mut self, node: &Node, ty: &Type) -> Option<Value> {
        let wrong_type = || node.expected(ty.describe());
        match ty {
            Type::Bool => {
                let Content::Bool(flag) = node.content else { return wrong_type() };
                Some(flag.into())
            }
            Type::Number(_) => {
                let Content::Number(number) = node.content else { return wrong_type() };
                Some(number.into())
            }
            Type::Vec2 => {
                let axes = node.pair("[x, y]", Node::number)?;
                Some(Vec2::from(axes.map(|axis| axis as f32)).into())
            }
            Type::Color => color(node).map(Value::Color),
            Type::Text => node.as_text().map(Value::from).or_else(wrong_type),
            Type::Entity => node.refuse("is an entity, which only a script can set"),
            Type::Choice(choices) => {
                let Some(name) = node.as_text() else { return wrong_type() };
                self.choice(node, name, choices).map(Value::Choice)
            }
            Type::Record(record) => {
                let Content::Table(entries) = &node.content else { return wrong_type() };
                let value = self.record(entries, record)?;
                self.record_bytes = self.record_bytes.saturating_add(nested_weight(&value));
                if self.record_bytes > limits::VALUE_BYTES {
                    let max = limits::VALUE_BYTES >> 20;
                    return node.refuse(format_args!(
                        "is too much: the lists and maps in a game's records hold at most {max} MiB"
                    ));
                }
                Some(value)
            }
            Type::Array(element) | Type::List(element) => {
                let Content::List(elements) = &node.content else { return wrong_type() };
                Some(ty.list_of(read_all(elements, |node| self.of_type(node, element))?))
            }
            Type::Map(key, element) => {
                let Content::Table(entries) = &node.content else { return wrong_type() };
                let entries =
                    read_all(entries, |entry| Some((map_key(entry, key)?, self.of_type(entry, element)?)))?;
                Some(Value::Map(entries.into_iter().collect()))
            }
        }
    }

    /// Fields that are left out take their defaults.
    fn record(&mut self, entries: &[Node], record: &Record) -> Option<Value> {
        let mut items = record.defaults();
        read_all(entries, |entry| {
            let report_error = |message: &dyn Display| entry.key_error(message);
            let index =
                usize::from(self.find_field(&record.name, &record.fields, entry.key(), report_error)?);
            items[index] = self.read(entry, &record.fields[index])?;
            Some(())
        })?;
        Some(Value::Items(items.into()))
    }

    fn choice(&mut self, node: &Node, name: &str, choices: &Choices) -> Option<u32> {
        if let Some(index) = choices.find(name).filter(|_| choices.kind != ChoiceKind::Asset) {
            return Some(index);
        }
        let problem = match &choices.kind {
            ChoiceKind::Asset => return self.asset(node, name, choices),
            ChoiceKind::Enum => format!("`{name}` is not one of the choices"),
            ChoiceKind::Key(table) => format!("`data/{table}.toml` has no key `{name}`"),
            ChoiceKind::NameKind(name_kind) => format!("there is no {} `{name}`", name_kind.noun()),
            ChoiceKind::Class => format!("there is no class `{name}`"),
        };
        node.error(lazily(|| format!("{problem}{}", did_you_mean(name, choices.names()))));
        None
    }

    /// Finds an asset by its path, and warns if it is missing or broken.
    pub fn asset(&mut self, node: &Node, path: &str, assets: &Choices) -> Option<u32> {
        if let Some(asset) = assets.find(path) {
            for problem in self.catalog.take_problems(asset) {
                node.warn(format_args!("`assets/{path}` {problem}"));
            }
            return Some(asset);
        }
        if let Err(error) = check_path(path) {
            node.error(error);
            return None;
        }
        if self.is_new(&format!("asset {path}")) {
            node.warn(lazily(|| format!("there is no file `assets/{path}`{}", assets.asset_advice(path))));
        }
        Some(Catalog::MISSING)
    }
}

fn nested_weight(record: &Value) -> usize {
    let fields = record.elements().into_iter().flat_map(|fields| fields.iter());
    fields.filter(|field| field.child_count().is_some()).map(Value::weight).fold(0, usize::saturating_add)
}

fn map_key(entry: &Node, ty: &Type) -> Option<Value> {
    let name = entry.key();
    let key = ty.parse_key(name);
    if key.is_none() {
        entry.key_error(lazily(|| match ty {
            Type::Choice(choices) => {
                format!("`{name}` is not one of this map's keys{}", did_you_mean(name, choices.names()))
            }
            Type::Number(kind) => {
                format!("this map's keys are whole numbers that fit `{}`, and `{name}` is not", kind.name())
            }
            _ => format!("a map's key holds at most {} characters", limits::DEFAULT_MAX_LEN),
        }));
    }
    key
}

pub fn color(node: &Node) -> Option<Color> {
    node.as_text().and_then(Color::parse).or_else(|| node.expected(Type::Color.describe()))
}
