//! The built-in font: Hack, whose letters all have one width. A size is the em, in pixels.

use ab_glyph::{Font as _, FontRef, GlyphId, OutlinedGlyph};

pub struct Font {
    face: FontRef<'static>,
    units_per_em: f32,
}

impl Font {
    pub fn new() -> Self {
        let face =
            FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the built-in font is valid");
        Self { units_per_em: face.units_per_em().expect("the built-in font has a size"), face }
    }

    /// `None` for a blank. A letter that the font lacks is a box.
    pub fn glyph(&self, letter: char) -> Option<GlyphId> {
        (!letter.is_whitespace() && !letter.is_control()).then(|| self.face.glyph_id(letter))
    }

    pub fn outline(&self, glyph: GlyphId, size: f32) -> Option<OutlinedGlyph> {
        self.face.outline_glyph(glyph.with_scale(self.face.height_unscaled() / self.units_per_em * size))
    }

    pub fn metrics(&self) -> Metrics {
        Metrics {
            advance: self.face.h_advance_unscaled(self.face.glyph_id(' ')) / self.units_per_em,
            ascent: self.face.ascent_unscaled() / self.units_per_em,
            line_height: self.face.height_unscaled() / self.units_per_em,
        }
    }
}

/// Lengths at a size of 1.
#[derive(Clone, Copy)]
pub struct Metrics {
    pub advance: f32,
    /// From the top of a line to its baseline.
    pub ascent: f32,
    pub line_height: f32,
}
