//! `schema.toml`: components, resources, events, commands and records.

mod declaration;
mod event;
mod field;
mod types;

use gaggle_world::{Audience, Component, EventType, Field, Schema, SeenBy, limits};

use self::declaration::{Declaration, Kind};
pub use self::types::Types;
use crate::document::Node;
use crate::names::identifier;
use crate::values::ValueReader;

/// Adds what the file declares to the built-ins.
pub fn read_schema(root: &Node, schema: &mut Schema, mut types: Types, values: &mut ValueReader) {
    let declarations = Declaration::all(root, &mut values.broken);
    let (records, others): (Vec<_>, Vec<_>) = declarations.iter().partition(|one| one.kind == Kind::Record);

    // Every record has its name before any has its fields, so that one inside another is seen to be that.
    records.iter().for_each(|record| types.add_record(record.name(), Vec::new()));
    for record in records {
        let fields = Body::read(record, &types, values).fields;
        types.add_record(record.name(), fields);
    }

    let mut is_full = false;
    for declaration in others {
        let (name, body) = (declaration.name(), Body::read(declaration, &types, values));
        match declaration.kind {
            Kind::Event => _ = schema.add_event(event::read_event(name, body, values)),
            Kind::Command => _ = schema.add_event(EventType::new(name, Audience::Server, body.fields)),
            _ if schema.components().len() < limits::COMPONENTS => {
                let is_resource = declaration.kind == Kind::Resource;
                let Body { seen_by, fields, .. } = body;
                schema.add_component(Component { name: name.to_owned(), is_resource, seen_by, fields });
            }
            _ => {
                if !std::mem::replace(&mut is_full, true) {
                    let limit = format!("the limit is {}, with the built-in ones", limits::COMPONENTS);
                    declaration.node.key_error(format_args!("too many components and resources: {limit}"));
                }
                values.broken.add(name);
            }
        }
    }
}

/// What a declaration's table holds.
struct Body<'a> {
    fields: Vec<Field>,
    /// The entries that are about the whole, and not fields.
    options: Vec<&'a Node>,
    /// Of a component or a resource.
    seen_by: SeenBy,
}

impl<'a> Body<'a> {
    fn read(declaration: &Declaration<'a>, types: &Types, values: &mut ValueReader) -> Self {
        let (name, kind, table) = (declaration.name(), declaration.kind, declaration.node);
        let (mut options, entries): (Vec<_>, Vec<_>) =
            table.entries().iter().partition(|entry| is_option(entry, table, types));
        options.retain(|option| kind.allows_option(option));
        let mut body = Self { fields: Vec::new(), options, seen_by: SeenBy::All };
        if kind.is_stored() {
            let seen_by = body.option("seen_by").and_then(|node| field::read_seen_by(node, kind));
            body.seen_by = seen_by.unwrap_or(SeenBy::All);
        }

        if let Some(extra) = entries.get(limits::FIELDS) {
            extra.key_error(format_args!("`{name}` has too many fields: the limit is {}", limits::FIELDS));
            values.broken.add(name);
        }
        for entry in entries.into_iter().take(limits::FIELDS) {
            let place = field::Place { kind, seen_by: body.seen_by };
            match identifier(entry).and_then(|_| field::read_field(entry, place, types, values)) {
                Some(field) => body.fields.push(field),
                None => values.broken.add_field(name, entry.key()),
            }
        }
        body
    }

    fn option(&self, key: &str) -> Option<&'a Node> {
        self.options.iter().copied().find(|option| option.key() == key)
    }
}

/// A field may have an option's name, as long as its value is clearly a declaration.
fn is_option(entry: &Node, table: &Node, types: &Types) -> bool {
    let is_declaration = || match entry.as_text() {
        // A field may be called `entity`, too.
        Some(text) if entry.key() == "about" && table.get(text).is_some() => false,
        Some(text) => types.looks_like_type(text),
        None => !entry.entries().is_empty(),
    };
    declaration::OPTIONS.contains(&entry.key()) && !is_declaration()
}
