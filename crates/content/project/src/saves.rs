//! `[saves]` of `game.toml`, and `migrations.toml`.

use std::time::Duration;

use gaggle_saves::{SaveMigration, SaveSettings};
use gaggle_world::{ClassId, Folder, Schema};

use crate::ScriptFile;
use crate::document::{Content, Node, read_all};
use crate::keys::settings::saves::{INTERVAL_MS, NAME, SCENES};

const STEPS: [&str; 8] = [
    "remove",
    "remove_for_class",
    "remove_classes",
    "rename",
    "rename_classes",
    "rename_scenes",
    "rename_values",
    "fit",
];

/// See [`SaveSettings::crosses_rooms`]. A call that is only mentioned counts too, which costs no more than an empty file.
pub fn crosses_rooms(schema: &Schema, scripts: &[ScriptFile]) -> bool {
    let has_call = |text: &str, name: &str| {
        text.match_indices(name).any(|(at, _)| {
            !text[at + name.len()..].starts_with(|next: char| next.is_alphanumeric() || next == '_')
        })
    };
    schema.events().any(|(_, event)| event.is_message())
        || scripts.iter().any(|script| match Folder::of(&script.path) {
            Some(Folder::SERVER | Folder::SHARED) => {
                has_call(&script.text, ".ban") || has_call(&script.text, ".delete_room")
            }
            folder => folder == Some(Folder::HUB),
        })
}

pub fn read_saves(
    table: Option<&Node>,
    migrations: Option<&Node>,
    player: ClassId,
    crosses_rooms: bool,
) -> SaveSettings {
    let list =
        migrations.filter(|root| root.has_only(&["migrations"])).and_then(|root| root.get("migrations"));
    let list = list.and_then(|node| match &node.content {
        Content::List(migrations) => Some(migrations),
        _ => node.expected("a list: start each with `[[migrations]]`"),
    });
    SaveSettings {
        name: NAME.read(table),
        scenes: SCENES.read(table),
        interval: Duration::from_millis(INTERVAL_MS.read(table).into()),
        player,
        crosses_rooms,
        migrations: list.into_iter().flatten().filter_map(read_migration).collect(),
    }
}

fn read_migration(node: &Node) -> Option<SaveMigration> {
    node.table()?;
    node.has_only(&STEPS);
    let names = |key, is_good: fn(&str) -> bool, form: &str| {
        let name = |node: &Node| {
            Some(node.text()?).filter(|name| is_good(name)).map(str::to_owned).or_else(|| node.expected(form))
        };
        node.get(key).map_or(Some(Vec::new()), |node| read_all(node.one_or_many(), name))
    };
    let pairs = |key| node.get(key).map_or(Some(Vec::new()), read_pairs);
    let mut rename_values = Vec::new();
    if let Some(table) = node.get("rename_values") {
        for (path, leaf) in leaves(table)? {
            let (field, from) = path.split_at(path.len() - leaf.key().len());
            match field.strip_suffix('.').filter(|field| depth(field) >= 2) {
                Some(field) => {
                    let pair = [from.to_owned(), leaf.text()?.to_owned()];
                    match rename_values.last_mut() {
                        Some((last, pairs)) if last == field => Vec::push(pairs, pair),
                        _ => rename_values.push((field.to_owned(), vec![pair])),
                    }
                }
                None => table
                    .expected(r#"fields with their values, as in { "Bag.item" = { sword = "blade" } }"#)?,
            }
        }
    }
    let of_class = |entry: &Node| {
        Some((
            entry.key().to_owned(),
            read_all(entry.one_or_many(), |field| field.text().map(str::to_owned))?,
        ))
    };
    let remove_for_class =
        node.get("remove_for_class").map_or(Some(Vec::new()), |table| read_all(table.table()?, of_class))?;
    let rename = pairs("rename")?;
    if let Some([from, to]) = rename.iter().find(|[from, to]| depth(from) != depth(to)) {
        node.get("rename")?.refuse::<()>(format_args!(
            "cannot turn `{from}` into `{to}`: write both in full, as in \"Purse.coins\" = \"Purse.gold\""
        ));
    }
    Some(SaveMigration {
        remove: names(
            "remove",
            |name| name.starts_with(char::is_uppercase),
            r#"a component or a field, as in "Purse.debt""#,
        )?,
        remove_for_class,
        remove_classes: names("remove_classes", |_| true, "")?,
        rename,
        rename_classes: pairs("rename_classes")?,
        rename_scenes: pairs("rename_scenes")?,
        rename_values,
        fit: names("fit", |name| depth(name) == 2, r#"a field, as in "Health.points""#)?,
    })
}

fn depth(path: &str) -> usize {
    path.split('.').count()
}

fn read_pairs(table: &Node) -> Option<Vec<[String; 2]>> {
    leaves(table)?.into_iter().map(|(from, to)| Some([from, to.text()?.to_owned()])).collect()
}

/// The values in nested tables, with their dotted paths, so that a key with dots means the same with quotes and without.
fn leaves(table: &Node) -> Option<Vec<(String, &Node)>> {
    let mut all = Vec::new();
    for entry in table.table()? {
        match entry.content {
            Content::Table(_) => all.extend(
                leaves(entry)?.into_iter().map(|(path, leaf)| (format!("{}.{path}", entry.key()), leaf)),
            ),
            _ => all.push((entry.key().to_owned(), entry)),
        }
    }
    Some(all)
}
