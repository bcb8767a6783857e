//! The draw list: everything that one view shows in one frame.

mod commands;
mod looks;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
pub use commands::*;
use glam::Vec2;
pub use looks::*;

use crate::{AssetId, Interface, Rgba};

/// What fills an instance's quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Primitive(pub u32);

impl Primitive {
    pub const RECT: Self = Self(0);
    pub const ELLIPSE: Self = Self(1);
    /// The image of the instance's batch, multiplied by the instance's colour.
    pub const SPRITE: Self = Self(2);
    /// A sprite with the image's axes swapped.
    pub const TRANSPOSED: Self = Self(3);
    /// Drawn in place of a missing image.
    pub const PLACEHOLDER: Self = Self(4);
    /// See [`Instance::triangle`].
    pub const TRIANGLE: Self = Self(6);
    pub const FRINGE: Self = Self(7);
}

/// A shape or a sprite, laid out as the GPU reads it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// The centre, in world pixels, y down.
    pub position: Vec2,
    /// A negative axis mirrors.
    pub size: Vec2,
    /// Radians, clockwise.
    pub rotation: f32,
    pub color: Rgba,
    pub primitive: Primitive,
    /// The part of its image that a sprite shows: left, top, width and height.
    pub texels: [u16; 4],
}

impl Instance {
    /// A triangle, and then a fringe that smooths each of its outer edges. Edge `n` starts at corner `n`.
    pub fn triangle(
        mut corners: [Vec2; 3],
        mut is_outer: [bool; 3],
        color: Rgba,
    ) -> impl Iterator<Item = Self> {
        // The shader needs the corners in clockwise order.
        if (corners[1] - corners[0]).perp_dot(corners[2] - corners[0]) < 0.0 {
            corners.swap(1, 2);
            is_outer.swap(0, 2);
        }
        let rotation = f32::from(is_outer.iter().rev().fold(0, |bits, &is| bits << 1 | u8::from(is)));
        let [position, size, third] = corners;
        let whole = Self {
            position,
            size,
            rotation,
            color,
            primitive: Primitive::TRIANGLE,
            texels: bytemuck::cast(third),
        };
        let fringe = move |edge: usize| Self {
            position: corners[edge],
            size: corners[(edge + 1) % 3],
            primitive: Primitive::FRINGE,
            ..whole
        };
        [whole].into_iter().chain((0..3).filter(move |&edge| is_outer[edge]).map(fringe))
    }

    /// The triangles of a polygon, which need not be convex, once `place` has moved its corners.
    pub fn polygon(points: &[Vec2], place: impl Fn(Vec2) -> Vec2, color: Rgba, out: &mut Vec<Self>) {
        let mut corners = Vec::<u32>::new();
        let last = points.len().saturating_sub(1) as u32;
        earcut::Earcut::new().earcut(points.iter().map(|point| point.to_array()), &[], &mut corners);
        for triangle in corners.as_chunks::<3>().0 {
            let is_outer =
                [0, 1, 2].map(|edge| [1, last].contains(&triangle[edge].abs_diff(triangle[(edge + 1) % 3])));
            out.extend(Self::triangle(
                triangle.map(|corner| place(points[corner as usize])),
                is_outer,
                color,
            ));
        }
    }

    /// A light. `cone` is the angle that it covers, or 0 for a full circle.
    pub fn light(position: Vec2, radius: f32, rotation: f32, cone: f32, color: Rgba, intensity: f32) -> Self {
        let texels = [cone, intensity, 0.0, 0.0].map(|number| (number * 4096.0) as u16);
        Self {
            position,
            size: Vec2::splat(2.0 * radius),
            rotation,
            color,
            primitive: Primitive::ELLIPSE,
            texels,
        }
    }

    /// The minimum and maximum corners of its axis-aligned bounding box.
    pub fn bounds(&self) -> [Vec2; 2] {
        let Self { position, size, rotation, .. } = *self;
        if self.primitive == Primitive::TRIANGLE || self.primitive == Primitive::FRINGE {
            let third = bytemuck::cast(self.texels);
            return [position.min(size).min(third), position.max(size).max(third)];
        }
        let half = size.abs() / 2.0;
        let turn = Vec2::from_angle(rotation).abs();
        let reach = Vec2::new(half.dot(turn), half.x * turn.y + half.y * turn.x);
        [position - reach, position + reach]
    }
}

/// Consecutive instances whose sprites share an image. Shapes can join any batch.
/// A batch with no instances only requests that its asset be loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch {
    /// `None` when the batch holds only shapes.
    pub image: Option<AssetId>,
    pub instances: Range<u32>,
    /// The class of the first entity that shows the image. It is named in the log if the image fails to load.
    pub class: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point of the world at the centre of the view.
    pub position: Vec2,
    /// Virtual pixels for each world pixel; 1 is usual.
    pub zoom: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: Vec2::ZERO, zoom: 1.0 }
    }
}

/// Everything in one player's view, back to front.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DrawList {
    pub background: Rgba,
    pub camera: Camera,
    pub instances: Vec<Instance>,
    pub batches: Vec<Batch>,
    /// The commands between batches, in order. Each has the number of batches that come before it.
    pub commands: Vec<(u32, DrawCommand)>,
    pub effects: Vec<AppliedEffect>,
    pub looks: Option<Arc<Visuals>>,
    pub lights: Vec<Instance>,
    pub ambient: Rgba,
    /// Two clocks for shaders: the world's, which can be paused, and the screen's.
    pub seconds: [f32; 2],
    pub interface: Interface,
    /// A message for the player, such as that the connection is lost.
    pub banner: Option<String>,
    /// A message for the player that shows for a few seconds, while play goes on.
    pub toast: Option<String>,
    /// The lines of the network overlay.
    pub stats: Vec<String>,
}
