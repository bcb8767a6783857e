//! `scenes/NAME.toml`: a background, and the entities placed on it.

use gaggle_world::{ClassId, ComponentSet, Placement, Scene, limits};

use crate::classes::find_class;
use crate::components::ComponentReader;
use crate::document::{Content, Node};
use crate::layout::Named;
use crate::values::color;

const KEYS: [&str; 3] = ["background", "entities", "map"];

pub fn read_scene(name: &str, root: &Node, classes: &[Named], reader: &mut ComponentReader) -> Scene {
    root.has_only(&KEYS);
    if let Some(map) = root.get("map") {
        map.key_error("maps are not supported yet; place entities with `[[entities]]`");
    }
    let mut scene = Scene::empty(name);
    if let Some(background) = root.get("background").and_then(color) {
        scene.background = background;
    }
    let entities = root.get("entities").and_then(entity_list).unwrap_or_default();
    scene.entities = entities.iter().filter_map(|entity| read_placement(entity, classes, reader)).collect();
    scene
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
