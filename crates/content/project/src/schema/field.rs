//! One field's declaration: `name = "type"` or `name = { type = "...", ... }`.

use std::fmt::Display;

use gaggle_world::{Bounds, Field, FromValue, SeenBy, Type, limits};

use super::declaration::DeclarationKind;
use super::types::Types;
use crate::document::{Content, Node};
use crate::values::ValueReader;

const KEYS: [&str; 10] =
    ["type", "of", "default", "min", "max", "max_len", "clamp", "readonly", "seen_by", "saved"];

/// The declaration that a field belongs to.
#[derive(Clone, Copy)]
pub struct FieldOwner {
    pub kind: DeclarationKind,
    pub seen_by: SeenBy,
}

/// Returns the field as long as its type is valid, even if its other keys have errors.
pub fn read_field(node: &Node, owner: FieldOwner, types: &Types, values: &mut ValueReader) -> Option<Field> {
    let ty = read_type(node, owner.kind, types, values)?;
    let bounds = read_bounds(node, &ty, values);
    let mut field = Field::new(node.key(), ty).bounds(Bounds { clamp: false, ..bounds });
    // Clamping is for writes during play. A default that needs it is a mistake.
    if let Some(default) = node.get("default").and_then(|default| values.read(default, &field)) {
        field.default = default;
    }
    field.bounds = bounds;

    let storage = |key| {
        let places = format_args!("the fields of components and resources, not of {}", owner.kind.in_words());
        key_if(node, key, owner.kind.is_stored(), places)
    };
    field.readonly = storage("readonly").and_then(Node::boolean).unwrap_or(false);
    field.saved = storage("saved").and_then(Node::boolean).unwrap_or(false);
    if let Some(node) = node.get("saved").filter(|_| field.saved && owner.seen_by == SeenBy::Client) {
        node.warn("this is each client's own, so it will not outlast the game: only the server saves");
    }
    if let Some(node) = storage("seen_by")
        && let Some(seen_by) = read_seen_by(node, owner.kind)
    {
        if (seen_by == SeenBy::Client) != (owner.seen_by == SeenBy::Client) {
            node.error(r#""client" is for a whole table: put `seen_by = "client"` among its fields, and on none of them"#);
        } else if seen_by < owner.seen_by {
            node.warn("this has no effect: the `seen_by` of the whole table hides the field more");
        }
        field.seen_by = seen_by;
    }
    Some(field)
}

/// Reads the `seen_by` of a component, a resource or one of their fields.
pub fn read_seen_by(node: &Node, kind: DeclarationKind) -> Option<SeenBy> {
    match node.pick(
        "audience",
        [
            ("all", SeenBy::All),
            ("owner", SeenBy::Owner),
            ("server", SeenBy::Server),
            ("client", SeenBy::Client),
        ],
    )? {
        SeenBy::Owner if kind == DeclarationKind::Resource => {
            node.refuse(r#"must be "all", "server" or "client" here: a resource has no owner"#)
        }
        seen_by => Some(seen_by),
    }
}

fn read_type(node: &Node, kind: DeclarationKind, types: &Types, values: &ValueReader) -> Option<Type> {
    match node.content {
        Content::Text(_) => types.read(node, None, kind, &values.broken),
        Content::Table(_) => {
            let are_keys_known = node.has_only(&KEYS);
            match (node.get("type"), node.get("of")) {
                // The key that is missing may be the one that was misspelt.
                (Some(name), None) if !are_keys_known && name.as_text()?.contains("enum") => None,
                (None, _) if !are_keys_known => None,
                (Some(name), of) => types.read(name, of, kind, &values.broken),
                (None, _) => node.refuse(r#"needs a type, as in { type = "f32", default = 1 }"#),
            }
        }
        Content::Bool(_) if KEYS.contains(&node.key()) => node
            .refuse(format_args!(r#"goes on each field, as in {{ type = "f32", {} = true }}"#, node.key())),
        _ => node.expected(r#"a type, as in "f32" or { type = "f32", default = 1 }"#),
    }
}

fn read_bounds(node: &Node, ty: &Type, values: &mut ValueReader) -> Bounds {
    let number_type = ty.number_type();
    let has_len = ty.has_len();
    let mut bound = |key| {
        let node = key_if(node, key, number_type.is_some(), "numbers, `vec2`, and lists and maps of those")?;
        f64::from_value(values.read(node, &Field::new(key, Type::Number(number_type?)))?)
    };
    let min = bound("min");
    let max = bound("max");
    let max_len = key_if(node, "max_len", has_len, "strings, lists and maps");
    // A packet cannot hold a longer list of what takes no bytes.
    let is_of_nothing = matches!(ty.innermost(), Type::Record(record) if record.fields.is_empty());
    let longest =
        if ty.is_container() && !is_of_nothing { limits::MAX_COLLECTION_LEN } else { limits::MAX_LEN };
    let max_len = max_len.and_then(|node| node.whole_number(1..=longest as u32));
    let clamp =
        key_if(node, "clamp", number_type.is_some() || has_len, "numbers, `vec2`, strings, lists and maps");

    let open = Bounds::default();
    let bounds = Bounds {
        min: min.unwrap_or(open.min),
        max: max.unwrap_or(open.max),
        max_len: max_len.map_or(open.max_len, |len| len as usize),
        clamp: clamp.and_then(Node::boolean).unwrap_or(false),
    };
    match node.get("min") {
        Some(min) if bounds.min > bounds.max => {
            min.error("`min` is greater than `max`");
            Bounds { min: open.min, max: open.max, ..bounds }
        }
        _ => bounds,
    }
}

/// Returns the entry with this key. Unless it `applies`, reports an error that says it applies only to `fit`.
fn key_if<'a>(table: &'a Node, key: &str, applies: bool, fit: impl Display) -> Option<&'a Node> {
    let entry = table.get(key)?;
    if !applies {
        entry.key_error(format_args!("`{key}` applies only to {fit}"));
    }
    applies.then_some(entry)
}
