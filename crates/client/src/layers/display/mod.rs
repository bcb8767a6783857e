//! The world, to a draw list.

mod order;
mod poses;

use std::time::Duration;

use gaggle_present::{Align, Batch, Camera, DrawList, Form, ImageId, Instance, Text};
use gaggle_protocol::Snapshot;
use gaggle_world::builtin::*;
use gaggle_world::{Choices, EntityId, Event, Value, World, cell};
use order::DrawOrder;
use poses::{PoseColumns, Poses};

use crate::Correction;

/// When a frame is, on the client's two clocks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub now: Duration,
    /// From 0 at the client's last tick to 1 at its next.
    pub phase: f32,
    /// The server's tick to show, with its fraction.
    pub server_tick: f64,
}

pub trait Display {
    /// Runs after a snapshot has been merged, and the prediction corrected.
    fn merged(&mut self, _world: &World, _snapshot: &Snapshot, _corrections: &[Correction]) {}

    /// The connection is new, and the server's entities are gone.
    fn reset(&mut self) {}

    /// Runs before each of the client's ticks.
    fn before_tick(&mut self, _world: &mut World) {}

    /// Fills `list`, whose background is set. The world's changes are those that this frame's rules made,
    /// and `hud` holds the `hud.text` events to show.
    fn draw(&mut self, world: &mut World, moment: Moment, hud: &[Event], list: &mut DrawList);
}

/// Shapes and sprites by layer, each drawn between two of its known poses.
#[derive(Default)]
pub struct SmoothDisplay {
    order: DrawOrder,
    poses: Poses,
}

impl Display for SmoothDisplay {
    fn merged(&mut self, world: &World, snapshot: &Snapshot, corrections: &[Correction]) {
        self.poses.correct(world, corrections);
        self.poses.follow_server(world, snapshot);
    }

    fn reset(&mut self) {
        self.poses = Poses::default();
    }

    fn before_tick(&mut self, world: &mut World) {
        self.poses.remember_local(world);
    }

    fn draw(&mut self, world: &mut World, moment: Moment, hud: &[Event], list: &mut DrawList) {
        self.poses.start_frame(world, moment);
        self.order.refresh(world);
        while !self.fill(world, moment, list) {
            self.order.sort(world);
        }
        list.camera = self.aim_camera(world, moment);
        list.hud.clear();
        list.hud.extend(hud.iter().filter_map(text));
    }
}

impl SmoothDisplay {
    /// Returns false, giving up, if a layer has changed since the order was sorted.
    fn fill(&self, world: &World, moment: Moment, list: &mut DrawList) -> bool {
        let columns = PoseColumns::of(world);
        let [image, tint, sprite_layer, kind, size, color, shape_layer] =
            [SPRITE_IMAGE, SPRITE_COLOR, SPRITE_LAYER, SHAPE_KIND, SHAPE_SIZE, SHAPE_COLOR, SHAPE_LAYER]
                .map(|field| world.cells(field));
        list.instances.clear();
        list.batches.clear();
        let mut batch = Batch { image: None, instances: 0..0 };
        for item in self.order.items() {
            let (layer, color) = if item.is_sprite { (sprite_layer, tint) } else { (shape_layer, color) };
            let Some(row) = layer.row(item.slot).filter(|&row| layer.at(row) == item.layer) else {
                return false;
            };
            let pose = self.poses.at(&columns, item.id, item.slot, moment);
            let (form, size) = if item.is_sprite {
                let image = ImageId(image.at(row) as u32);
                if image.0 == Choices::NO_ASSET {
                    continue;
                }
                if batch.image.is_some_and(|current| current != image) {
                    let end = list.instances.len() as u32;
                    list.batches.push(Batch { image: batch.image, instances: batch.instances.start..end });
                    batch.instances.start = end;
                }
                batch.image = Some(image);
                (Form::SPRITE, pose.scale)
            } else {
                let form = if kind.at(row) == u64::from(CIRCLE) { Form::ELLIPSE } else { Form::RECT };
                (form, cell::to_vec2(size.at(row)) * pose.scale)
            };
            let color = cell::to_color(color.at(row)).0;
            list.instances.push(Instance {
                position: pose.position,
                size,
                rotation: pose.rotation,
                color,
                form,
            });
        }
        batch.instances.end = list.instances.len() as u32;
        list.batches.extend(Some(batch).filter(|batch| !batch.instances.is_empty()));
        true
    }

    /// The camera follows its target as drawn, and stays where it is when the target goes.
    fn aim_camera(&self, world: &mut World, moment: Moment) -> Camera {
        let target = world.get::<Option<EntityId>>(EntityId::RESOURCES, CAMERA_TARGET).flatten();
        let target = target.and_then(|id| world.slot(id)).filter(|&slot| world.has(slot, TRANSFORM));
        let pose = target.map(|slot| self.poses.at(&PoseColumns::of(world), world.id(slot), slot, moment));
        if let Some(pose) = pose.filter(|pose| pose.position.is_finite()) {
            world.store(gaggle_world::Slot::RESOURCES, CAMERA_POSITION, pose.position.into());
        }
        let position = world.get(EntityId::RESOURCES, CAMERA_POSITION).unwrap_or_default();
        Camera { position, zoom: world.get(EntityId::RESOURCES, CAMERA_ZOOM).unwrap_or(1.0) as f32 }
    }
}

fn text(event: &Event) -> Option<Text> {
    let [
        Value::Text(text),
        Value::Vec2(position),
        Value::Number(size),
        Value::Color(color),
        Value::Choice(align),
    ] = &*event.fields
    else {
        return None;
    };
    let align = [Align::Left, Align::Center, Align::Right][*align as usize];
    Some(Text { text: text.clone(), position: *position, size: *size as f32, color: color.0, align })
}
