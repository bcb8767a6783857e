//! A test writes a whole game as one text, in which `== PATH` starts each file. An empty `game.toml` and an
//! empty `scenes/main.toml` are there unless it says otherwise.

mod assets;
mod bundle;
mod classes;
mod files;
mod looks;
mod scenes;
mod schema;
mod settings;
mod sound;

use std::sync::Arc;

use gaggle_assets::Memory;
use gaggle_world::{Field, Type, TypedValue, Value};

use crate::{Diagnostics, Project, Severity};

/// The header of a PNG of 40 by 20, which is all that a load reads.
const PNG: &[u8] =
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x28\0\0\0\x14\x08\x06\0\0\0\xff\x46\x7f\xbb\0\0\0\0IDAT";

/// A file whose text starts with `PNG` is an image.
fn game(text: &str) -> Memory {
    let files = text.split("== ").skip(1).map(|file| file.split_once('\n').unwrap_or((file.trim(), "")));
    let files = [("game.toml", ""), ("scenes/main.toml", "")].into_iter().chain(files);
    files.fold(Memory::default(), |game, (path, text)| match text.strip_prefix("PNG") {
        Some(rest) => game.with(path, [PNG, rest.as_bytes()].concat()),
        None => game.with(path, text),
    })
}

fn diagnose(source: Memory) -> Diagnostics {
    Project::load(Arc::new(source)).map_or_else(|mistakes| mistakes, |project| project.warnings)
}

/// Loads a game that has no errors and no warnings.
#[track_caller]
fn load(text: &str) -> Project {
    let project = Project::load(Arc::new(game(text))).unwrap_or_else(|mistakes| panic!("{mistakes}"));
    assert!(project.warnings.is_empty(), "{}", project.warnings);
    project
}

/// Each line that ends in `#! TEXT` must get one error with that text in it, and each with `#? TEXT` one
/// warning. There must be no others.
#[track_caller]
fn check(text: &str) {
    let mut expected = Vec::new();
    for (path, content) in text.split("== ").skip(1).filter_map(|file| file.split_once('\n')) {
        for (line, number) in content.lines().zip(1..) {
            for (mark, severity) in [("#! ", Severity::Error), ("#? ", Severity::Warning)] {
                expected.extend(line.split(mark).skip(1).map(|part| (severity, path, number, part.trim())));
            }
        }
    }
    expected.sort_by_key(|&(severity, path, line, _)| (severity, path, line));
    let found = diagnose(game(text));
    for (at, &(severity, path, line, part)) in expected.iter().enumerate() {
        let is_match = found.get(at).is_some_and(|one| {
            (one.severity, &*one.path, one.line) == (severity, path, Some(line)) && one.message.contains(part)
        });
        assert!(is_match, "expected {part:?} at {path}:{line}, as number {} of:\n{found}", at + 1);
    }
    assert_eq!(found.len(), expected.len(), "{found}");
}

/// The path and the message of each diagnostic.
fn messages(source: Memory) -> Vec<String> {
    diagnose(source).iter().map(|one| format!("{}: {}", one.path, one.message)).collect()
}

fn field<'a>(project: &'a Project, path: &str) -> &'a Field {
    project.schema.field(project.schema.find_field(path).unwrap())
}

/// A value much as an author would write it.
fn show(ty: &Type, value: &Value) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match ty.view(value) {
        TypedValue::Bool(flag) => flag.to_string(),
        TypedValue::Number(_, number) => number.to_string(),
        TypedValue::Vec2(vector) => vector.to_string(),
        TypedValue::Color(color) => color.to_string(),
        TypedValue::Entity(None) => "nil".to_owned(),
        TypedValue::Entity(Some(id)) => panic!("a file cannot name entity {id}"),
        TypedValue::Text(text) => format!("'{text}'"),
        TypedValue::Choice(choices, index) => format!("{index}:{}", choices.name(index)),
        TypedValue::List(element, items) => {
            format!("[{}]", join(items.iter().map(|item| show(element, item)).collect()))
        }
        TypedValue::Map(key_type, element, map) => {
            let entry = |(key, item)| format!("{} = {}", key_type.key_text(key), show(element, item));
            format!("{{{}}}", join(map.iter().map(entry).collect()))
        }
        TypedValue::Record(record, items) => {
            let items = record.fields.iter().zip(items.iter());
            format!("{{{}}}", join(items.map(|(field, item)| show(&field.ty, item)).collect()))
        }
    }
}
