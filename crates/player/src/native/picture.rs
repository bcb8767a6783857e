//! From a game to the renderer, and from the renderer to a file.

use std::path::Path;

use gaggle_present::{Pixels, Play};
use gaggle_render::{Layout, RenderError, Renderer, Screen};
use image::{ColorType, ImageFormat};

use crate::PlayError;

pub fn prepare(
    renderer: &mut Renderer,
    game: &dyn Play,
    layout: Layout,
    keyboard_seat: Option<usize>,
) -> Result<(), RenderError> {
    renderer.prepare(&Screen {
        layout,
        views: &|seat| game.view(seat),
        keyboard_seat,
        notices: game.notices(),
    })
}

pub fn save_png(path: &Path, Pixels { width, height, rgba }: &Pixels) -> Result<(), PlayError> {
    image::save_buffer_with_format(path, rgba, *width, *height, ColorType::Rgba8, ImageFormat::Png)
        .map_err(|cause| PlayError::Screenshot { path: path.into(), cause: cause.to_string() })
}
