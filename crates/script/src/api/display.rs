//! `camera`, `hud` and `rgb`.

use gaggle_catalog::{Catalog, Kind as AssetKind};
use gaggle_world::builtin::{CAMERA_POSITION, CAMERA_TARGET, CAMERA_ZOOM, HUD_TEXT};
use gaggle_world::{Color, EntityId, Fault, FieldId, Value};

use super::entity::{read_field, write_field};
use super::{attach, close, unknown_member};
use crate::handle::{Handle, Realm};
use crate::values::read_record;
use crate::vm::{Kind, Stack};

const RESOURCES: Handle = Handle { realm: Realm::HOME, id: EntityId::RESOURCES };

pub(super) fn install(stack: Stack, globals: i32) {
    let camera = stack.push_table(0, 1);
    stack.push_native(c"camera.follow", follow);
    stack.set_field(camera, "follow");
    let metatable = stack.push_table(0, 3);
    stack.push_native(c"__index", |stack| read_field(stack, RESOURCES, camera_field(stack)?));
    stack.set_field(metatable, "__index");
    stack.push_native(c"__newindex", assign_camera);
    stack.set_field(metatable, "__newindex");
    attach(stack, camera, metatable);
    stack.set_field(globals, "camera");

    let hud = stack.push_table(0, 1);
    stack.push_native(c"hud.text", text);
    stack.set_field(hud, "text");
    close(stack, hud, "hud");
    stack.set_field(globals, "hud");

    stack.push_native(c"rgb", rgb);
    stack.set_field(globals, "rgb");
}

fn camera_field(stack: Stack) -> Result<FieldId, Fault> {
    match stack.text(2) {
        Some("position") => Ok(CAMERA_POSITION),
        Some("zoom") => Ok(CAMERA_ZOOM),
        _ => Err(unknown_member(stack, "camera", &["position", "zoom"])),
    }
}

/// Placing the camera ends any following, which would take it away again at once.
fn assign_camera(stack: Stack) -> Result<i32, Fault> {
    let field = camera_field(stack)?;
    write_field(stack, RESOURCES, field)?;
    if field == CAMERA_POSITION { set_target(stack, None) } else { Ok(0) }
}

fn follow(stack: Stack) -> Result<i32, Fault> {
    set_target(
        stack,
        stack.optional(1, |index| stack.entity_argument(index, "the target"))?.map(|target| target.id),
    )
}

fn set_target(stack: Stack, target: Option<EntityId>) -> Result<i32, Fault> {
    stack.with_call(Realm::HOME, |call| {
        call.state.side.require_client("camera")?;
        call.set(EntityId::RESOURCES, CAMERA_TARGET, target).map(|()| 0)
    })
}

fn text(stack: Stack) -> Result<i32, Fault> {
    let position = stack.vec2_argument(2, "the position")?;
    if !matches!(stack.kind(1), Kind::String | Kind::Number) {
        return Err(stack.wrong(1, "the text", "a string"));
    }
    let options = stack.optional(3, |options| {
        stack.check_options(options, &["size", "color", "align", "font"]).map(|()| options)
    })?;
    let options = options.unwrap_or_else(|| stack.push_table(0, 0));
    let mut fields =
        read_record(stack, options, &stack.host().schema.event(HUD_TEXT).record).map_err(Fault::new)?;
    fields[0] = Value::Text(String::from_utf8_lossy(stack.push_display(1)).into());
    fields[1] = position.into();
    if let Some(&Value::Choice(font)) = fields.last().filter(|font| **font != Value::Choice(Catalog::NONE)) {
        let catalog = stack.host().schema.catalog();
        if !matches!(catalog.kind(font), AssetKind::Font | AssetKind::Unusable(_)) {
            return Err(Fault::new(format!("hud.text: `{}` is not a TTF or OTF font", catalog.name(font))));
        }
    }
    stack.with_call(Realm::HOME, |call| call.emit(HUD_TEXT, fields, None)).map(|()| 0)
}

fn rgb(stack: Stack) -> Result<i32, Fault> {
    let channel = |index| stack.number_argument(index, "each channel").map(|channel| (channel + 0.5) as u8);
    let color = Color([channel(1)?, channel(2)?, channel(3)?, stack.optional(4, channel)?.unwrap_or(255)]);
    stack.push_text(&color.to_string());
    Ok(1)
}
