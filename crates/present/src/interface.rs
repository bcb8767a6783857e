//! What is drawn over a view's world: its HUD and its UI.

use std::sync::Arc;

use glam::Vec2;

use crate::{AssetId, Rgba};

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
    /// The built-in font stands in for it until it has loaded, and for the letters that it lacks.
    pub font: Option<AssetId>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Interface {
    pub hud: Vec<Text>,
}

impl Interface {
    /// The images and fonts that it shows.
    pub fn assets(&self) -> impl Iterator<Item = AssetId> {
        self.hud.iter().filter_map(|text| text.font)
    }
}
