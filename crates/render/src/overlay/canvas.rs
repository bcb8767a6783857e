//! Lays out rectangles and text in real pixels, with no GPU.

use std::ops::Range;

use ab_glyph::GlyphId;
use gaggle_present::{Align, Rgba, Text};
use glam::{Vec2, vec2};

use super::font::{Font, Metrics};
use crate::Viewport;

/// More than can be read on any screen. A runaway script's text stops here, and its error still shows.
const MOST_LETTERS_IN_A_LAYER: usize = 100_000;

const BUILT_IN: usize = 0;

/// One quad to draw, in the picture's pixels.
pub enum Mark {
    Fill {
        corner: Vec2,
        size: Vec2,
        color: Rgba,
    },
    /// `pen` is the left end of the letter's baseline.
    Letter {
        /// Among the canvas's.
        font: usize,
        glyph: GlyphId,
        pen: Vec2,
        size: f32,
        color: Rgba,
    },
}

pub struct Canvas {
    /// The built-in one, and those that the marks use.
    pub(super) fonts: Vec<Font>,
    pub(super) marks: Vec<Mark>,
}

impl Canvas {
    pub fn new() -> Self {
        Self { fonts: vec![Font::built_in()], marks: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.marks.clear();
        self.fonts.truncate(1);
    }

    /// Lets `paint` add marks within `area`, and says which they are.
    pub fn layer(&mut self, area: Viewport, paint: impl FnOnce(&mut Layer)) -> Range<u32> {
        let start = self.marks.len() as u32;
        paint(&mut Layer {
            metrics: self.fonts[BUILT_IN].metrics(),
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
    pub fn hud_text(&mut self, text: &Text, font: Option<Font>, scale: f32) {
        let fonts = &mut self.canvas.fonts;
        let font = font.map_or(BUILT_IN, |font| {
            fonts.iter().position(|known| known.asset == font.asset).unwrap_or_else(|| {
                fonts.push(font);
                fonts.len() - 1
            })
        });
        let (size, line_height) = (text.size * scale, fonts[font].metrics().line_height);
        let share_on_the_left = match text.align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        };
        for (row, line) in text.text.lines().enumerate() {
            let width = typeset(&self.canvas.fonts, font, line).last().map_or(0.0, |letter| letter.right);
            let start = vec2(-share_on_the_left * width, row as f32 * line_height);
            self.write(font, line, text.position * scale + start * size, size, text.color);
        }
    }

    /// Writes the visible part of one line in the built-in font, from its top left corner.
    pub fn line(&mut self, text: &str, corner: Vec2, size: f32, color: Rgba) {
        self.write(BUILT_IN, text, corner, size, color);
    }

    fn write(&mut self, font: usize, text: &str, corner: Vec2, size: f32, color: Rgba) {
        let Canvas { fonts, marks } = &mut *self.canvas;
        // Accents and tails reach outside their letters' boxes.
        let reach = 3.0 * size;
        let visible = |start: f32, limit: f32| start + reach > 0.0 && start - reach < limit;
        if !(size >= 0.5 && reach.is_finite() && visible(corner.y, self.size.y)) {
            return;
        }
        let baseline = corner.y + fonts[font].metrics().ascent * size;
        for Letter { font, glyph, left, .. } in typeset(fonts, font, text).filter(|letter| letter.has_ink) {
            let left = corner.x + left * size;
            if left - reach >= self.size.x || self.letters == MOST_LETTERS_IN_A_LAYER {
                break;
            }
            if visible(left, self.size.x) {
                // On whole pixels a glyph is copied, not blurred.
                marks.push(Mark::Letter {
                    font,
                    glyph,
                    pen: self.corner + vec2(left, baseline).round(),
                    size,
                    color,
                });
                self.letters += 1;
            }
        }
    }
}

/// Its edges are from the start of its line, at a size of 1.
#[derive(Clone, Copy)]
struct Letter {
    font: usize,
    glyph: GlyphId,
    has_ink: bool,
    left: f32,
    right: f32,
}

/// What the font lacks is taken from the built-in one.
fn typeset(fonts: &[Font], wanted: usize, line: &str) -> impl Iterator<Item = Letter> {
    line.chars().scan(None, move |last: &mut Option<Letter>, letter| {
        let has_ink = !letter.is_whitespace() && !letter.is_control();
        let letter = if has_ink { letter } else { ' ' };
        let font = if fonts[wanted].glyph(letter).0 == 0 { BUILT_IN } else { wanted };
        let glyph = fonts[font].glyph(letter);
        let kerning =
            last.filter(|last| last.font == font).map_or(0.0, |last| fonts[font].kerning(last.glyph, glyph));
        let left = last.map_or(0.0, |last| last.right) + kerning;
        Some(*last.insert(Letter { font, glyph, has_ink, left, right: left + fonts[font].advance(glyph) }))
    })
}
