//! One view of one frame.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

/// An sRGB colour with straight alpha.
pub type Rgba = [u8; 4];

/// An image, by its number among the game's assets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageId(pub u32);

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
}

/// A shape or a sprite, laid out as the GPU reads it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// The centre, in world pixels, y down.
    pub position: Vec2,
    /// A shape's size in pixels, or the factor on a sprite's own size. A negative axis mirrors.
    pub size: Vec2,
    /// Radians, clockwise.
    pub rotation: f32,
    pub color: Rgba,
    pub form: Form,
}

/// Consecutive instances whose sprites share an image. Shapes join any batch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch {
    /// `None` when the batch holds only shapes.
    pub image: Option<ImageId>,
    pub instances: Range<u32>,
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

/// Which point of each line's top edge a text's position names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Align {
    #[default]
    Left,
    Center,
    Right,
}

/// HUD text. It ignores the camera, and `\n` starts a new line.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub text: Arc<str>,
    /// Virtual pixels from the view's top left corner.
    pub position: Vec2,
    /// The font's size in virtual pixels; 16 is usual.
    pub size: f32,
    pub color: Rgba,
    pub align: Align,
}

/// Everything in one player's view, back to front.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DrawList {
    pub background: Rgba,
    pub camera: Camera,
    pub instances: Vec<Instance>,
    pub batches: Vec<Batch>,
    pub hud: Vec<Text>,
    /// What the player must know, such as that the connection is lost.
    pub banner: Option<String>,
    /// The lines of the network overlay.
    pub stats: Vec<String>,
}
