//! What ignores the camera: backgrounds, HUD text, seat labels and script errors.

mod canvas;
mod errors;
mod font;
mod glyphs;
mod interface;
mod labels;
mod painter;
mod status;

pub use canvas::Canvas;
pub use errors::ErrorPanel;
pub use font::Font;
pub use interface::draw_interface;
pub use labels::SeatLabels;
pub use painter::OverlayPainter;
pub use status::draw_status;
