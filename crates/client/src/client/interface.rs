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
    let fonts = matches!(catalog.kind(*font), Kind::Font).then_some(AssetId(*font)).into_iter().collect();
    let align = Align::NAMED[*align as usize].1;
    Some(Text { color: color.0, align, fonts, ..Text::plain(text.clone(), *position, *size as f32) })
}
