//! Reads the table of one declaration: its fields, hooks and options.

use gaggle_world::{Field, SeenBy, Type, limits, nearest_name};

use super::declaration::{Declaration, DeclarationKind};
use super::field::{FieldOwner, read_field, read_seen_by};
use super::types::Types;
use crate::document::{Content, Node};
use crate::names::identifier;
use crate::values::ValueReader;

const OPTIONS: [&str; 4] = ["seen_by", "about", "reliable", "scope"];

pub struct DeclarationBody<'a> {
    pub fields: Vec<Field>,
    pub hooks: Vec<String>,
    /// Who sees the whole component or resource.
    pub seen_by: SeenBy,
    options: Vec<(&'static str, &'a Node)>,
}

impl<'a> DeclarationBody<'a> {
    pub fn read(declaration: &Declaration<'a>, types: &Types, values: &mut ValueReader) -> Self {
        let name = declaration.name();
        let kind = declaration.kind;
        let table = declaration.node;
        let mut body =
            Self { fields: Vec::new(), hooks: Vec::new(), seen_by: SeenBy::All, options: Vec::new() };
        let mut fields = Vec::new();
        for entry in table.entries() {
            match option_meant(entry, table, types) {
                _ if entry.as_text() == Some("hook") => body.add_hook(entry, kind),
                Some(option) => body.add_option(option, entry, kind),
                None => fields.push(entry),
            }
        }
        if let Some(node) = body.option("seen_by").filter(|_| kind.is_stored()) {
            body.seen_by = read_seen_by(node, kind).unwrap_or(SeenBy::All);
        }

        if let Some(extra) = fields.get(limits::FIELDS) {
            extra.key_error(format_args!("`{name}` has too many fields: the limit is {}", limits::FIELDS));
            values.broken.add(name);
        }
        let scope = body.option("scope");
        let is_game_wide =
            scope.and_then(|node| node.pick("scope", [("room", false), ("game", true)])).unwrap_or(false);
        if let Some(scope) = scope.filter(|_| is_game_wide && body.seen_by == SeenBy::Client) {
            scope.error(
                r#"a resource with `seen_by = "client"` is each client's own, so it cannot be game-wide"#,
            );
        }
        let owner = FieldOwner { kind, seen_by: body.seen_by };
        for entry in fields.into_iter().take(limits::FIELDS) {
            match identifier(entry).and_then(|_| read_field(entry, owner, types, values)) {
                Some(field) => {
                    let crosses_rooms = is_game_wide || kind == DeclarationKind::Message;
                    if crosses_rooms && field.ty.contains(|ty| *ty == Type::Entity) {
                        entry.error("an entity means nothing in another room; for a player, use a string with their `Player.id`");
                    }
                    body.fields.push(Field { is_game_wide, ..field });
                }
                None => values.broken.add_field(name, entry.key()),
            }
        }
        body
    }

    pub fn option(&self, name: &str) -> Option<&'a Node> {
        self.options.iter().find(|(option, _)| *option == name).map(|&(_, node)| node)
    }

    fn add_hook(&mut self, entry: &Node, kind: DeclarationKind) {
        match identifier(entry) {
            _ if kind != DeclarationKind::Component => {
                entry.error(format_args!("only a component has hooks, not {}", kind.in_words()))
            }
            Some(name @ ("on_added" | "on_removed")) => {
                entry.key_error(format_args!("every component has `{name}` already"))
            }
            Some(_) if self.hooks.len() == limits::FIELDS => {
                entry.key_error(format_args!("too many hooks: the limit is {}", limits::FIELDS))
            }
            name => self.hooks.extend(name.map(str::to_owned)),
        }
    }

    fn add_option(&mut self, option: &'static str, entry: &'a Node, kind: DeclarationKind) {
        let applies = match option {
            "scope" => kind == DeclarationKind::Resource,
            _ => kind == DeclarationKind::Event || kind.is_stored() && option == "seen_by",
        };
        if !applies {
            let reason = if kind == DeclarationKind::Command {
                ", which always goes to the server, reliably"
            } else {
                ""
            };
            entry.key_error(format_args!("`{option}` does not apply to {}{reason}", kind.in_words()));
            return;
        }
        if entry.key() != option {
            entry.key_error(format_args!("unknown key `{}`; did you mean `{option}`?", entry.key()));
        }
        self.options.push((option, entry));
    }
}

/// The option that an entry sets, or is a typo of. A field may have an option's name if its value is clearly a
/// type.
fn option_meant(entry: &Node, table: &Node, types: &Types) -> Option<&'static str> {
    let key = entry.key();
    let is_near = |option| nearest_name(key, [option]).is_some();
    match &entry.content {
        // This comes first because a field may be called `entity`.
        Content::Text(text) if key == "about" && table.get(text).is_some() => Some("about"),
        Content::Text(text) if types.looks_like_type(text) => None,
        Content::Table(_) => None,
        _ if OPTIONS.contains(&key) => OPTIONS.into_iter().find(|option| *option == key),
        Content::Text(text) if ["all", "viewers", "owner", "server", "client"].contains(&&**text) => {
            Some("seen_by")
        }
        Content::Text(text) if is_near("about") && table.get(text).is_some() => Some("about"),
        Content::Bool(_) if is_near("reliable") => Some("reliable"),
        _ => None,
    }
}
