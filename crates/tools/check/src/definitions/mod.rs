//! A game's Luau definitions: the engine's API, with the game's own names and schema filled in.

pub mod api;
mod api_parser;
mod data;
mod names;
mod schema;

use std::collections::BTreeMap;
use std::fmt::Write;

use gaggle_project::Project;
pub use names::Names;
pub use schema::{Declaration, type_name};

use gaggle_world::Folder;

/// The package name under which Luau's checker knows the definitions.
pub const PACKAGE: &str = "@gaggle";

pub struct Definitions {
    pub text: String,
    /// The game's components and records, by the names of their Luau types.
    pub declarations: BTreeMap<String, Declaration>,
}

impl Definitions {
    /// The definitions that one folder's scripts may use, or those of all folders for `None`.
    pub fn new(project: &Project, folder: Option<Folder>) -> Self {
        let mut text = "-- Made by `gaggle check`, which overwrites it.\n\n".to_owned();
        for names in Names::ALL {
            let known = names.list(&project.schema, folder.unwrap_or(Folder::Tests));
            // A script may compute a name, so the type accepts any string. A literal name is checked separately.
            _ = writeln!(text, "export type {} = {} | string", names.alias(), union(known));
        }
        text += "export type Component = any\nexport type Event = { [string]: any }\n\n";
        let game = schema::Generated::new(&project.schema, folder.unwrap_or(Folder::Tests));
        text += &game.types;
        let writer = ApiWriter { project, folder, game: &game };
        for item in api::items() {
            writer.write(&mut text, "", item);
        }
        Self { text, declarations: game.declarations }
    }
}

/// Writes the API for one folder, and replaces its placeholders with the game's own types.
struct ApiWriter<'a> {
    project: &'a Project,
    folder: Option<Folder>,
    game: &'a schema::Generated,
}

impl ApiWriter<'_> {
    fn write(&self, text: &mut String, owner: &str, item: &api::Item) {
        if self.folder.is_some_and(|folder| !item.is_for(folder)) {
            return;
        }
        if !item.doc.is_empty() {
            let indent = if owner.is_empty() { "" } else { "\t" };
            _ = writeln!(text, "{indent}--- {}", item.doc);
        }
        let game = self.game;
        _ = match (owner, item.name) {
            ("", "data") => writeln!(text, "declare data: {}", data::type_of(&self.project.data)),
            ("", "emit") => writeln!(text, "declare emit: {{\n{}}}", game.emitters),
            ("", "post") => writeln!(text, "declare post: {{\n{}}}", game.posters),
            ("", "send") => writeln!(text, "declare send: {{\n{}}}", game.senders),
            ("", name @ ("on" | "default")) => writeln!(text, "declare {name}: {{\n{}}}", game.handlers),
            ("Entity", "ComponentName") => write!(text, "{}", game.components),
            ("World", "string") => write!(text, "{}", game.resources),
            ("Client", "input") => writeln!(text, "\tinput: {{\n{}\t}},", game.actions),
            ("Client", "send") => writeln!(text, "\tsend: {{\n{}\t}},", game.senders),
            _ if item.members.is_empty() => write!(text, "{}", item.source),
            _ => {
                let mut lines = item.source.lines();
                _ = writeln!(text, "{}", lines.next().unwrap_or_default());
                for member in &item.members {
                    self.write(text, item.name, member);
                }
                writeln!(text, "{}\n", lines.last().unwrap_or_default())
            }
        };
    }
}

fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{{{:x}}}", u32::from(letter)),
        _ => letter.into(),
    });
    format!("\"{}\"", String::from_iter(escaped))
}

/// Luau's parser accepts at most a thousand alternatives in a union type.
const MAX_CHOICES: usize = 500;

fn union<'a>(choices: impl IntoIterator<Item = &'a str>) -> String {
    let choices = Vec::from_iter(choices.into_iter().take(MAX_CHOICES).map(quoted));
    if choices.is_empty() { quoted("") } else { choices.join(" | ") }
}
