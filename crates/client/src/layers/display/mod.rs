//! The world, to a draw list.

mod order;
mod poses;
mod sketch;

use std::time::Duration;

use gaggle_catalog::{Area, Catalog};
use gaggle_present::{Camera, DrawList, Form};
use gaggle_protocol::Snapshot;
use gaggle_world::builtin::*;
use gaggle_world::{EntityId, Event, World, cell};
use glam::Vec2;
use order::{DrawOrder, Part};
use poses::{Pose, PoseColumns, Poses};
use sketch::{Scraps, Sketch};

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
    /// and `hud` holds the events that ask for something to be shown, such as `hud.text`.
    fn draw(&mut self, world: &mut World, moment: Moment, hud: &[Event], list: &mut DrawList);
}

/// Tiles, shapes and sprites by layer, each drawn between two of its known poses.
pub struct SmoothDisplay {
    /// In virtual pixels. Sprites and tiles beyond it are left out, and so are not loaded for their own sake.
    resolution: Vec2,
    order: DrawOrder,
    poses: Poses,
    scraps: Scraps,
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

    fn draw(&mut self, world: &mut World, moment: Moment, _hud: &[Event], list: &mut DrawList) {
        self.poses.start_frame(world, moment);
        self.order.refresh(world);
        list.camera = self.aim_camera(world, moment);
        while !self.fill(world, moment, list) {
            self.order.sort(world);
        }
    }
}

impl SmoothDisplay {
    pub const USUAL_RESOLUTION: Vec2 = Vec2::new(1280.0, 720.0);

    pub fn new(resolution: Vec2) -> Self {
        Self { resolution, order: DrawOrder::default(), poses: Poses::default(), scraps: Scraps::default() }
    }

    /// Returns false, giving up, if a layer has changed since the order was sorted.
    fn fill(&mut self, world: &World, moment: Moment, list: &mut DrawList) -> bool {
        let (columns, layers) = (PoseColumns::of(world), Part::LAYERS.map(|(_, field)| world.cells(field)));
        let [image, frame, tint, kind, size, color] =
            [SPRITE_IMAGE, SPRITE_FRAME, SPRITE_COLOR, SHAPE_KIND, SHAPE_SIZE, SHAPE_COLOR]
                .map(|field| world.cells(field));
        // The margin is for the renderer's rounding.
        let view = Area::around(list.camera.position, (self.resolution + 4.0) / list.camera.zoom);
        let mut sketch = Sketch::new(world, view, list, &mut self.scraps);
        for item in self.order.items() {
            let (slot, layer) = (item.slot, &layers[item.part as usize]);
            let Some(row) = layer.row(slot).filter(|&row| layer.at(row) == item.layer) else { return false };
            let pose = self.poses.at(&columns, item.id, slot, moment);
            match item.part {
                Part::Sprite if image.at(row) == u64::from(Catalog::NONE) => {}
                Part::Sprite => {
                    sketch.sprite(slot, pose, (image.at(row), frame.at(row)), cell::to_color(tint.at(row)).0)
                }
                Part::Shape => {
                    let form = if kind.at(row) == u64::from(CIRCLE) { Form::ELLIPSE } else { Form::RECT };
                    sketch.shape(pose, form, cell::to_vec2(size.at(row)), cell::to_color(color.at(row)).0);
                }
                Part::Tiles => {
                    let pose = if world.has(slot, TRANSFORM) { pose } else { Pose::ORIGIN };
                    sketch.tile_layer(slot, pose, world.scene_ms() as u64);
                }
            }
        }
        sketch.end_batch();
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
