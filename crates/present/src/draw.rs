//! One view of one frame.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use crate::{AssetId, Interface};

/// An sRGB colour with straight alpha.
pub type Rgba = [u8; 4];

/// A decoded image: rows from the top, four bytes a pixel, sRGB with straight alpha.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pixels {
    pub width: u32,
    pub height: u32,
    pub rgba: Vec<u8>,
}

/// What fills an instance's quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Form(pub u32);

impl Form {
    pub const RECT: Self = Self(0);
    pub const ELLIPSE: Self = Self(1);
    /// The image of the instance's batch, multiplied by the instance's colour.
    pub const SPRITE: Self = Self(2);
    /// Likewise, with the image's axes swapped.
    pub const TRANSPOSED: Self = Self(3);
    /// Stands for an image that the game lacks.
    pub const PLACEHOLDER: Self = Self(4);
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
    pub form: Form,
    /// The part of its image that a sprite shows: left, top, width and height.
    pub texels: [u16; 4],
}

/// Consecutive instances whose sprites share an image. Shapes join any batch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch {
    /// `None` when the batch holds only shapes.
    pub image: Option<AssetId>,
    pub instances: Range<u32>,
    /// The class of the first entity that shows the image, to name should it fail.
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
    pub interface: Interface,
    /// What the player must know, such as that the connection is lost.
    pub banner: Option<String>,
    /// The lines of the network overlay.
    pub stats: Vec<String>,
}
