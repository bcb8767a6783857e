//! `scenes/NAME.toml`: a background, a map, and the entities placed on it.

use gaggle_world::{ClassId, ComponentSet, Placement, Scene, limits};

use crate::classes::find_class;
use crate::components::ComponentReader;
use crate::document::{Content, Node};
use crate::layout::Named;
use crate::maps::place_map;
use crate::values::color;
use crate::wants::Want;

const KEYS: [&str; 5] = ["background", "entities", "map", "level", "preload"];

pub fn read_scene(name: &str, root: &Node, classes: &[Named], reader: &mut ComponentReader) -> Scene {
    root.has_only(&KEYS);
    let mut scene = Scene::empty(name);
    match (root.get("map"), root.get("level")) {
        (Some(map), level) => drop(place_map(map, level, reader.schema, reader.values, &mut scene)),
        (None, Some(level)) => level.key_error("`level` needs a `map` beside it"),
        (None, None) => {}
    }
    if let Some(background) = root.get("background").and_then(color) {
        scene.background = background;
    }
    let entities = root.get("entities").and_then(entity_list).unwrap_or_default();
    scene.entities.extend(entities.iter().filter_map(|entity| read_placement(entity, classes, reader)));
    scene
}

/// The classes and assets that scripts will use in the scene. A name with a dot is an asset's.
pub fn read_preload(root: &Node, classes: &[Named], reader: &mut ComponentReader) -> Vec<Want> {
    let read = |node: &Node| match node.text()? {
        path if path.contains('.') => {
            reader.values.asset(node, path, reader.schema.assets()).map(Want::Asset)
        }
        _ => find_class(node, classes).map(Want::Class),
    };
    root.get("preload").map(Node::one_or_many).unwrap_or_default().iter().filter_map(read).collect()
}

fn entity_list(node: &Node) -> Option<&[Node]> {
    match &node.content {
        Content::List(entities) if entities.len() <= limits::ENTITIES => Some(entities),
        Content::List(_) => node.refuse(format_args!("has more than the limit of {}", limits::ENTITIES)),
        _ => node.expected("a list: start each entity with `[[entities]]`"),
    }
}

fn read_placement(entity: &Node, classes: &[Named], reader: &mut ComponentReader) -> Option<Placement> {
    let mut placement =
        Placement { class: ClassId::EMPTY, components: ComponentSet::EMPTY, values: Vec::new() };
    for entry in entity.table()? {
        match entry.key() {
            "class" => placement.class = find_class(entry, classes).unwrap_or(ClassId::EMPTY),
            key if KEYS.contains(&key) => {
                entry.key_error(format_args!(
                    "`{key}` is read as part of an entity; move it above the entities"
                ));
            }
            _ => {
                if let Some((component, values)) = reader.read(entry, &["class"]) {
                    placement.components.insert(component);
                    placement.values.extend(values);
                }
            }
        }
    }
    Some(placement)
}
