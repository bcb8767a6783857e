//! Describes an entity's fields as lines of text.

use gaggle_present::Rgba;
use gaggle_world::builtin::{BUILT_IN_COMPONENTS, PLAYER_NAME};
use gaggle_world::{EntityId, SeenBy, Slot, Type, TypedValue, Value, World};

use crate::panel::{ACCENT_COLOR, DIM_COLOR, TEXT_COLOR};

pub(super) type PanelLine = (String, Rgba);

/// With no entity, it describes the game's resources. A value that equals its class's default is dimmed.
pub(super) fn describe(world: &World, entity: Option<EntityId>) -> Vec<PanelLine> {
    let schema = world.schema();
    let id = entity.unwrap_or(EntityId::RESOURCES);
    let Some(slot) = world.slot(id) else { return vec![(format!("entity {id} is gone"), DIM_COLOR)] };
    let mut lines = Vec::from_iter(entity.map(|_| (title(world, slot), ACCENT_COLOR)));
    let components = world.components(slot).iter().map(|id| (id, schema.component(id)));
    let is_shown = |id: u8, name: &str| {
        name.starts_with(char::is_uppercase) && (entity.is_some() || id >= BUILT_IN_COMPONENTS)
    };
    for (id, component) in components
        .filter(|(id, component)| is_shown(id.0, &component.name) && component.seen_by != SeenBy::Client)
    {
        lines.push((component.name.clone(), ACCENT_COLOR));
        for ((field, declared), initial) in schema.fields(id).zip(schema.initial(world.class(slot), id)) {
            let Some(value) = world.value(slot, field) else { continue };
            lines.push((
                format!("  {} = {}", declared.name, show(&declared.ty, &value)),
                if value == *initial { DIM_COLOR } else { TEXT_COLOR },
            ));
        }
    }
    lines
}

fn title(world: &World, slot: Slot) -> String {
    let id = world.id(slot);
    let class = &world.schema().class(world.class(slot)).name;
    let owner = world.owner(slot).and_then(|owner| world.get::<std::sync::Arc<str>>(owner, PLAYER_NAME));
    let entity = if id.is_local() { "local entity".into() } else { format!("entity {id}") };
    format!("{class} {entity}{}", owner.map(|name| format!(", of {name}")).unwrap_or_default()).trim().into()
}

fn show(ty: &Type, value: &Value) -> String {
    const MAX_ITEMS: usize = 8;
    let number = |number: f64| ((number * 1000.0).round() / 1000.0 + 0.0).to_string();
    match ty.view(value) {
        TypedValue::Bool(flag) => flag.to_string(),
        TypedValue::Number(_, value) => number(value),
        TypedValue::Vec2(vector) => format!("{}, {}", number(vector.x.into()), number(vector.y.into())),
        TypedValue::Color(color) => color.to_string(),
        TypedValue::Text(text) => format!("{:?}", &text[..text.floor_char_boundary(200)]),
        TypedValue::Entity(id) => id.map_or("nil".into(), |id| format!("entity {id}")),
        TypedValue::Choice(choices, choice) => format!("{:?}", choices.name(choice)),
        TypedValue::Record(record, items) => {
            let fields = record
                .fields
                .iter()
                .zip(items.iter())
                .map(|(field, item)| format!("{} = {}", field.name, show(&field.ty, item)));
            format!("{{{}}}", Vec::from_iter(fields).join(", "))
        }
        TypedValue::Map(key_type, element, map) => {
            let entry = |(key, item)| format!("{} = {}", show(key_type, key), show(element, item));
            let shown = Vec::from_iter(map.iter().take(MAX_ITEMS).map(entry)).join("; ");
            format!("{}: {{{shown}{}}}", map.len(), if map.len() > MAX_ITEMS { "; …" } else { "" })
        }
        TypedValue::List(element, items) => {
            let shown =
                Vec::from_iter(items.iter().take(MAX_ITEMS).map(|item| show(element, item))).join("; ");
            format!("{}: [{shown}{}]", items.len(), if items.len() > MAX_ITEMS { "; …" } else { "" })
        }
    }
}
