//! What happens between a draw list's batches.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;

use super::{Blend, VARYING};
use crate::{Align, AssetId, Rgba};

#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    /// From here on, what has no material is blended so.
    Blend(Blend),
    /// From here on, everything has this material.
    Material(Option<(Applied, Frame)>),
    /// What follows is drawn apart, up to `EndGroup`, and goes through some of the list's `effects`.
    Group {
        effects: Range<u32>,
        frame: Frame,
        margin: f32,
    },
    EndGroup,
    /// The list's lights fall on all that is drawn so far.
    Light,
    /// All that is drawn so far goes through some of the list's `effects`.
    Post(Range<u32>),
    /// From here on, positions are virtual pixels from the view's top left corner.
    Screen,
    Text(WorldText),
}

/// A material or an effect, on one thing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Applied {
    /// From 0, among the materials or the effects.
    pub look: u32,
    /// Those of the parameters that follow fields, one after another.
    pub values: [f32; VARYING],
}

/// The rectangle that a thing fills.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Frame {
    pub center: Vec2,
    /// A negative axis mirrors.
    pub size: Vec2,
    pub rotation: f32,
}

/// Its lines are centred on the position from top to bottom.
#[derive(Clone, Debug, PartialEq)]
pub struct WorldText {
    pub text: Arc<str>,
    pub fonts: Vec<AssetId>,
    pub size: f32,
    pub color: Rgba,
    pub align: Align,
    /// At which it wraps.
    pub width: Option<f32>,
    pub position: Vec2,
    pub scale: Vec2,
    pub rotation: f32,
}
