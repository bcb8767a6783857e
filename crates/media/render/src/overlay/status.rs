//! Draws the connection's status: the network statistics, toasts, and a banner while disconnected.

use gaggle_present::{DrawList, Rgba};
use glam::{Vec2, vec2};

use super::canvas::CanvasLayer;

const BACKGROUND: Rgba = [10, 14, 24, 215];
const TEXT_COLOR: Rgba = [235, 240, 250, 255];

pub fn draw_status(layer: &mut CanvasLayer, view: &DrawList) {
    let size = layer.size();
    let font_size = (size / vec2(90.0, 48.0)).min_element().clamp(11.0, 28.0).round();
    if !view.stats.is_empty() {
        panel(layer, &view.stats.join("\n"), font_size, vec2(1.0, 0.15));
    }
    if let Some(toast) = &view.toast {
        panel(layer, toast, (1.2 * font_size).round(), vec2(0.5, 0.08));
    }
    if let Some(banner) = &view.banner {
        panel(layer, banner, (1.4 * font_size).round(), Vec2::splat(0.5));
    }
}

/// `anchor` places the panel within the view, from 0 to 1 along each axis.
fn panel(layer: &mut CanvasLayer, text: &str, font_size: f32, anchor: Vec2) {
    let block = layer.layout_text(text, Some(0.9 * layer.size().x / font_size));
    let padding = (font_size / 2.0).floor();
    let size = (block.size() * font_size + 2.0 * padding).ceil();
    let corner = ((layer.size() - size) * anchor).max(Vec2::ZERO).floor();
    layer.fill(corner, size, BACKGROUND);
    layer.block(&block, corner + padding, font_size, TEXT_COLOR);
}
