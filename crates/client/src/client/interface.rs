//! The HUD's texts.

use gaggle_catalog::{Catalog, Kind};
use gaggle_present::{Align, AssetId, Text};
use gaggle_world::{Event, Value};

pub(super) fn text(catalog: &Catalog, event: &Event) -> Option<Text> {
    let [
        Value::Text(text),
        Value::Vec2(position),
        Value::Number(size),
        Value::Color(color),
        Value::Choice(align),
        Value::Choice(font),
    ] = &*event.fields
    else {
        return None;
    };
    let align = [Align::Left, Align::Center, Align::Right][*align as usize];
    let font = matches!(catalog.kind(*font), Kind::Font).then_some(AssetId(*font));
    Some(Text { text: text.clone(), position: *position, size: *size as f32, color: color.0, align, font })
}
