//! A view's HUD and UI.

use gaggle_present::Interface;

use super::canvas::Layer;
use crate::art::{Resident, Shelf};

pub fn draw_interface(layer: &mut Layer, interface: &Interface, shelf: &Shelf, scale: f32) {
    for text in &interface.hud {
        let font = text.font.and_then(|font| match shelf.get(&font) {
            Some(Resident::Font(font)) => Some(font.clone()),
            _ => None,
        });
        layer.hud_text(text, font, scale);
    }
}
