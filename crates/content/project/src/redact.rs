//! Rewrites a game's TOML files for players, without the values that only the server may know.
//!
//! Everything that is numbered keeps its position, so ids and choices are the same on both sides.

use gaggle_world::{Component, Field, Schema, SeenBy, Type};
use toml_writer::{ToTomlKey, ToTomlValue};

use crate::document::{Content, Node};

/// Replaces every hidden field, since even a type's choices or bounds can reveal a value.
const HIDDEN_FIELD: &str = r#"{ type = "bool", seen_by = "server" }"#;

/// Rewrites a file with all its values. Only its comments are dropped.
pub fn whole(root: &Node) -> String {
    lines(root.entries().iter().map(entry))
}

/// Rewrites `game.toml` without the hosts that the server reaches.
pub fn settings(root: &Node) -> String {
    lines(root.entries().iter().filter(|node| node.key() != crate::keys::settings::http::TABLE).map(entry))
}

/// Rewrites a data table with empty entries. Unless `are_seen` is set, each key is replaced by a number, except
/// those that the players' `schema` uses as a default.
pub fn keys(root: &Node, are_seen: bool, schema: &str) -> String {
    lines(root.entries().iter().enumerate().map(|(at, node)| {
        let is_map_key =
            || ['{', ','].iter().any(|before| schema.contains(&format!("{before}{}", assign(node, ""))));
        let is_needed = are_seen || schema.contains(&node.key().to_toml_value()) || is_map_key();
        if is_needed { assign(node, "{}") } else { format!("\"#{at}\"={{}}") }
    }))
}

/// Rewrites a class. A secret class keeps only the values of client-only components, since the server never
/// sends those.
pub fn class(root: &Node, schema: &Schema, is_secret: bool) -> String {
    let component = |name: &str| schema.find_component(name).ok().map(|id| schema.component(id));
    let is_hidden = |name: &str| component(name).is_some_and(|one| one.seen_by == SeenBy::Server);
    lines(root.entries().iter().filter_map(|node| match node.key() {
        "saved" => None,
        "without" => {
            let names = node.one_or_many().iter().filter(|name| !name.as_text().is_some_and(is_hidden));
            Some(assign(node, &list(names.map(value))))
        }
        name if is_hidden(name) => None,
        name => Some(component(name).map_or_else(
            || entry(node),
            |component| {
                let has_values = !is_secret || component.seen_by == SeenBy::Client;
                let fields = node.entries().iter().filter(|field| has_values && !hides(component, field));
                assign(node, &table(fields.map(entry)))
            },
        )),
    }))
}

pub fn schema(root: &Node, schema: &Schema) -> String {
    let sections = root.entries().iter();
    let mut declarations: Vec<_> =
        sections.flat_map(|section| section.entries().iter().map(move |node| (section, node))).collect();
    declarations.sort_by_key(|(_, node)| node.offset());
    declarations.retain(|(section, node)| section.key() != "records" || is_record_seen(node.key(), schema));
    let declare = |(section, node): (&Node, &Node)| {
        let id = schema.find_component(node.key()).or_else(|_| schema.find_resource(node.key()));
        let fields = node.entries().iter().map(|field| match id {
            Ok(id) if hides(schema.component(id), field) => assign(field, HIDDEN_FIELD),
            _ => entry(field),
        });
        format!("[{}.{}]\n{}", section.key(), node.key(), lines(fields))
    };
    declarations.into_iter().map(declare).collect()
}

fn hides(component: &Component, node: &Node) -> bool {
    component.fields.iter().any(|field| field.name == node.key() && field.seen_by == SeenBy::Server)
}

/// Whether any field that players see uses the record. If none does, the record's defaults are secret too.
fn is_record_seen(name: &str, schema: &Schema) -> bool {
    let is_the_record = |ty: &Type| matches!(ty, Type::Record(record) if record.name == name);
    let stored = schema.components().flat_map(|(_, component)| &component.fields);
    let mut fields = stored.chain(schema.events().flat_map(|(_, event)| event.fields()));
    fields.any(|field: &Field| field.seen_by != SeenBy::Server && field.ty.contains(is_the_record))
}

fn value(node: &Node) -> String {
    match &node.content {
        Content::Bool(flag) => flag.to_toml_value(),
        Content::Number(number) => format!("{number:?}"),
        Content::Text(text) => text.to_toml_value(),
        Content::List(elements) => list(elements.iter().map(value)),
        Content::Table(entries) => table(entries.iter().map(entry)),
        // A game with such a value fails to load, so this is never used.
        Content::Unusable(_) => String::new(),
    }
}

fn entry(node: &Node) -> String {
    assign(node, &value(node))
}

fn assign(node: &Node, value: &str) -> String {
    format!("{}={value}", node.key().to_toml_key())
}

fn list(values: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(values).join(","))
}

fn table(entries: impl Iterator<Item = String>) -> String {
    format!("{{{}}}", Vec::from_iter(entries).join(","))
}

fn lines(entries: impl IntoIterator<Item = String>) -> String {
    entries.into_iter().map(|entry| entry + "\n").collect()
}
