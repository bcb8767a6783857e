//! Lays out rectangles and text in real pixels, with no GPU.

use std::ops::Range;

use ab_glyph::GlyphId;
use gaggle_present::{Align, Rgba, Text};
use glam::{Vec2, vec2};

use super::font::{Font, Metrics};
use crate::Viewport;

/// More than can be read on any screen. A runaway script's text stops here, and its error still shows.
const MOST_LETTERS_IN_A_LAYER: usize = 100_000;

/// One quad to draw, in the picture's pixels.
pub enum Mark {
    Fill {
        corner: Vec2,
        size: Vec2,
        color: Rgba,
    },
    /// `pen` is the left end of the letter's baseline.
    Letter {
        glyph: GlyphId,
        pen: Vec2,
        size: f32,
        color: Rgba,
    },
}

pub struct Canvas {
    pub(super) font: Font,
    pub(super) marks: Vec<Mark>,
}

impl Canvas {
    pub fn new() -> Self {
        Self { font: Font::new(), marks: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.marks.clear();
    }

    /// Lets `paint` add marks within `area`, and says which they are.
    pub fn layer(&mut self, area: Viewport, paint: impl FnOnce(&mut Layer)) -> Range<u32> {
        let start = self.marks.len() as u32;
        paint(&mut Layer {
            metrics: self.font.metrics(),
            canvas: self,
            corner: area.corner.as_vec2(),
            size: area.size.as_vec2(),
            letters: 0,
        });
        start..self.marks.len() as u32
    }
}

/// An area of the canvas. Positions are from its top left corner.
pub struct Layer<'a> {
    canvas: &'a mut Canvas,
    metrics: Metrics,
    corner: Vec2,
    size: Vec2,
    letters: usize,
}

impl Layer<'_> {
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// The width and height that one letter takes.
    pub fn cell(&self, font_size: f32) -> Vec2 {
        vec2(self.metrics.advance, self.metrics.line_height) * font_size
    }

    pub fn cover(&mut self, color: Rgba) {
        self.fill(Vec2::ZERO, self.size, color);
    }

    pub fn fill(&mut self, corner: Vec2, size: Vec2, color: Rgba) {
        self.canvas.marks.push(Mark::Fill { corner: self.corner + corner, size, color });
    }

    /// `scale` is real pixels for each virtual one.
    pub fn hud_text(&mut self, text: &Text, scale: f32) {
        let size = text.size * scale;
        let cell = self.cell(size);
        let share_on_the_left = match text.align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        };
        for (row, line) in text.text.lines().enumerate() {
            let cells = vec2(-share_on_the_left * line.chars().count() as f32, row as f32);
            self.line(line, text.position * scale + cells * cell, size, text.color);
        }
    }

    /// Writes the visible part of one line, from its top left corner.
    pub fn line(&mut self, text: &str, corner: Vec2, size: f32, color: Rgba) {
        let cell = self.cell(size);
        // Accents and tails reach outside their cells.
        let visible =
            |start: f32, length: f32, limit: f32| start + 2.0 * length > 0.0 && start - length < limit;
        if !(size >= 0.5 && cell.is_finite() && visible(corner.y, cell.y, self.size.y)) {
            return;
        }
        let baseline = corner.y + self.metrics.ascent * size;
        for (column, letter) in text.chars().enumerate() {
            let left = corner.x + column as f32 * cell.x;
            if left - cell.x >= self.size.x || self.letters == MOST_LETTERS_IN_A_LAYER {
                break;
            }
            if visible(left, cell.x, self.size.x)
                && let Some(glyph) = self.canvas.font.glyph(letter)
            {
                // On whole pixels a glyph is copied, not blurred.
                let pen = self.corner + vec2(left, baseline).round();
                self.canvas.marks.push(Mark::Letter { glyph, pen, size, color });
                self.letters += 1;
            }
        }
    }
}
