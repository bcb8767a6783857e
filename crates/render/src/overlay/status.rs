//! What a client says of its connection: the network overlay, and a banner when there is none.

use gaggle_present::{DrawList, Rgba};
use glam::{Vec2, vec2};

use super::canvas::Layer;

const PAPER: Rgba = [10, 14, 24, 215];
const INK: Rgba = [235, 240, 250, 255];

pub fn draw_status(layer: &mut Layer, view: &DrawList) {
    let size = layer.size();
    let font_size = (size / vec2(90.0, 48.0)).min_element().clamp(11.0, 28.0).round();
    panel(layer, &view.stats, font_size, vec2(1.0, 0.15));
    if let Some(banner) = &view.banner {
        let font_size = (1.4 * font_size).round();
        let columns = (0.9 * size.x / layer.cell(font_size).x) as usize;
        panel(layer, &textwrap::wrap(banner, columns.max(1)), font_size, Vec2::splat(0.5));
    }
}

/// `anchor` places the panel within the view, from 0 to 1 along each axis.
fn panel(layer: &mut Layer, lines: &[impl AsRef<str>], font_size: f32, anchor: Vec2) {
    let Some(columns) = lines.iter().map(|line| line.as_ref().chars().count()).max() else { return };
    let (cell, padding) = (layer.cell(font_size), (font_size / 2.0).floor());
    let size = (cell * vec2(columns as f32, lines.len() as f32) + 2.0 * padding).ceil();
    let corner = ((layer.size() - size) * anchor).max(Vec2::ZERO).floor();
    layer.fill(corner, size, PAPER);
    for (row, line) in lines.iter().enumerate() {
        layer.line(line.as_ref(), corner + padding + Vec2::Y * row as f32 * cell.y, font_size, INK);
    }
}
