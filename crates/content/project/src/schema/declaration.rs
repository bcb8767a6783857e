//! The names that a schema declares, and what kind of thing each is.

use std::collections::BTreeMap;

use gaggle_world::builtin::RESERVED_NAMES;

use crate::document::Node;
use crate::names::{Broken, identifier};

const SECTIONS: [(&str, DeclarationKind); 6] = [
    ("components", DeclarationKind::Component),
    ("resources", DeclarationKind::Resource),
    ("events", DeclarationKind::Event),
    ("commands", DeclarationKind::Command),
    ("records", DeclarationKind::Record),
    ("messages", DeclarationKind::Message),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeclarationKind {
    Component,
    Resource,
    Event,
    Command,
    Record,
    Message,
}

impl DeclarationKind {
    pub fn in_words(self) -> &'static str {
        ["a component", "a resource", "an event", "a command", "a record", "a message"][self as usize]
    }

    /// Whether its fields are kept in the world.
    pub fn is_stored(self) -> bool {
        matches!(self, Self::Component | Self::Resource)
    }
}

pub struct Declaration<'a> {
    pub kind: DeclarationKind,
    /// A table, whose key is the name.
    pub node: &'a Node,
}

impl<'a> Declaration<'a> {
    /// Returns the declarations that have a valid name, in file order.
    pub fn all(root: &'a Node, broken: &mut Broken) -> Vec<Self> {
        let mut all = Vec::new();
        for section in root.entries() {
            if let Some(&(_, kind)) = SECTIONS.iter().find(|(name, _)| *name == section.key()) {
                let nodes = section.table().unwrap_or_default();
                all.extend(nodes.iter().map(|node| Self { kind, node }));
            } else {
                section.unknown_key(&SECTIONS.map(|(name, _)| name));
                // Either `[component.Name]` or a bare `[Name]`.
                for node in section.entries().iter().chain([section]) {
                    broken.add(node.key());
                }
            }
        }
        all.sort_by_key(|declaration| declaration.node.offset());

        let mut taken = BTreeMap::new();
        all.retain(|declaration| {
            let is_good = declaration.claim_name(&mut taken) && declaration.node.table().is_some();
            if !is_good {
                broken.add(declaration.name());
            }
            is_good
        });
        all
    }

    pub fn name(&self) -> &'a str {
        self.node.key()
    }

    fn claim_name(&self, taken: &mut BTreeMap<&'a str, DeclarationKind>) -> bool {
        let Some(name) = identifier(self.node) else { return false };
        let problem = if !name.starts_with(|first: char| first.is_ascii_uppercase()) {
            format!("must start with a capital letter, as the name of {}", self.kind.in_words())
        } else if RESERVED_NAMES.contains(&name) {
            "is built in; choose another name".to_owned()
        } else if let Some(earlier) = taken.get(name) {
            format!("is already the name of {}", earlier.in_words())
        } else {
            taken.insert(name, self.kind);
            return true;
        };
        self.node.key_error(format_args!("`{name}` {problem}"));
        false
    }
}
