//! Reads `schema.toml`: components, resources, events, commands, messages and records.

mod body;
mod declaration;
mod event;
mod field;
mod records;
mod types;

use gaggle_world::{Audience, Component, EventType, Schema, limits};

use self::body::DeclarationBody;
use self::declaration::{Declaration, DeclarationKind};
pub use self::types::Types;
use crate::document::Node;
use crate::values::ValueReader;

/// Adds what the file declares to the built-ins.
pub fn read_schema(root: &Node, schema: &mut Schema, mut types: Types, values: &mut ValueReader) {
    let declarations = Declaration::all(root, &mut values.broken);
    let of_kinds =
        |kinds: &'static [DeclarationKind]| declarations.iter().filter(|one| kinds.contains(&one.kind));

    records::read_records(&Vec::from_iter(of_kinds(&[DeclarationKind::Record])), &mut types, values);

    let mut components = of_kinds(&[DeclarationKind::Component, DeclarationKind::Resource]);
    let free_ids = limits::COMPONENTS - schema.components().len();
    for component in components.by_ref().take(free_ids) {
        let DeclarationBody { seen_by, fields, hooks, .. } = DeclarationBody::read(component, &types, values);
        let name = component.name().to_owned();
        let is_resource = component.kind == DeclarationKind::Resource;
        schema.add_component(Component { name, is_resource, seen_by, fields, hooks });
    }
    if let Some(extra) = components.clone().next() {
        let limit = format!("the limit is {}, with the built-in ones", limits::COMPONENTS);
        extra.node.key_error(format_args!("too many components and resources: {limit}"));
        for extra in components {
            values.broken.add(extra.name());
        }
    }

    for message in of_kinds(&[DeclarationKind::Event, DeclarationKind::Command]) {
        let body = DeclarationBody::read(message, &types, values);
        schema.add_event(match message.kind {
            DeclarationKind::Command => EventType::new(message.name(), Audience::Server, body.fields),
            _ => event::read_event(message.name(), body, values),
        });
    }

    for message in of_kinds(&[DeclarationKind::Message]) {
        let fields = DeclarationBody::read(message, &types, values).fields;
        let refusal = format!("{}Refused", message.name());
        if let Some(taken) = declarations.iter().find(|other| other.name() == refusal) {
            taken.node.key_error(format_args!(
                "`{refusal}` is the event for a refused `{}`; choose another name",
                message.name()
            ));
        }
        schema.add_event(EventType::new(message.name(), Audience::Rooms, fields.clone()));
        schema.add_event(EventType {
            is_raised_by_engine: true,
            ..EventType::new(&refusal, Audience::Rooms, fields)
        });
    }
}
