//! The engine's script API, as `api/*.d.luau` declares it.

use std::sync::LazyLock;

use gaggle_world::Folder;

pub use super::api_parser::{Item, ItemKind, Section};

const FILES: [&str; 7] = [
    include_str!("../../../../../api/rules.d.luau"),
    include_str!("../../../../../api/rooms.d.luau"),
    include_str!("../../../../../api/art.d.luau"),
    include_str!("../../../../../api/physics.d.luau"),
    include_str!("../../../../../api/ui.d.luau"),
    include_str!("../../../../../api/sound.d.luau"),
    include_str!("../../../../../api/tests.d.luau"),
];

/// The top-level declarations of all the files, in order.
pub fn items() -> &'static [Item] {
    static ITEMS: LazyLock<Vec<Item>> =
        LazyLock::new(|| FILES.into_iter().flat_map(super::api_parser::parse).collect());
    &ITEMS
}

fn members_of(owner: &str) -> impl Iterator<Item = &'static Item> {
    items().iter().filter(move |item| item.name == owner).flat_map(|item| &item.members)
}

/// The globals of all folders.
pub fn globals() -> impl Iterator<Item = &'static Item> {
    items().iter().filter(|item| item.kind != ItemKind::Type)
}

pub fn is_global(name: &str) -> bool {
    globals().any(|item| item.name == name)
}

pub fn has_type(name: &str) -> bool {
    items().iter().any(|item| item.name == name && item.kind == ItemKind::Type)
}

/// Whether a value that has this method is very likely an entity.
pub fn implies_entity(method: &str) -> bool {
    members_of("Entity").any(|member| member.name == method && member.implies_entity)
}

/// Whether a widget's option takes a `Length`.
pub fn is_length(key: &str) -> bool {
    members_of("Widget").any(|member| member.name == key && member.signature == ": Length?")
}

/// Explains that a name is only for other folders, if it is. `owner` is empty for a global, and `shown` is how the
/// script wrote the name.
pub fn other_side(owner: &str, name: &str, shown: &str, folder: Folder) -> Option<String> {
    let is_it = |item: &&Item| item.name == name && !item.is_for(folder);
    let item = if owner.is_empty() { globals().find(is_it) } else { members_of(owner).find(is_it) }?;
    let mut folders = Vec::from_iter(item.folders?.split(' ').map(|name| format!("{name}/")));
    if folders.len() > 1 {
        folders.retain(|name| name != "tests/");
    }
    let last = folders.pop()?;
    let all = if folders.is_empty() {
        format!("{last} only")
    } else {
        format!("{} and {last}", folders.join(", "))
    };
    Some(format!("`{shown}` is for {all}, so {}/ cannot use it", folder.name()))
}
