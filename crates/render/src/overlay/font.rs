//! A game's fonts, and the built-in one: Hack, whose letters all have one width. A size is the em, in pixels.

use ab_glyph::{Font as _, FontArc, GlyphId, OutlinedGlyph};
use gaggle_present::AssetId;

#[derive(Clone)]
pub struct Font {
    /// `None` for the built-in one.
    pub asset: Option<AssetId>,
    face: FontArc,
    units_per_em: f32,
}

impl Font {
    pub fn built_in() -> Self {
        let face = FontArc::try_from_slice(epaint_default_fonts::HACK_REGULAR).ok();
        face.and_then(|face| Self::new(None, face)).expect("the built-in font is valid")
    }

    pub fn of_asset(asset: AssetId, file: Vec<u8>) -> Option<Self> {
        Self::new(Some(asset), FontArc::try_from_vec(file).ok()?)
    }

    fn new(asset: Option<AssetId>, face: FontArc) -> Option<Self> {
        Some(Self { asset, units_per_em: face.units_per_em()?, face })
            .filter(|font| font.face.height_unscaled() > 0.0)
    }

    /// A letter that the font lacks has the glyph 0, which is usually a box.
    pub fn glyph(&self, letter: char) -> GlyphId {
        self.face.glyph_id(letter)
    }

    pub fn advance(&self, glyph: GlyphId) -> f32 {
        self.face.h_advance_unscaled(glyph) / self.units_per_em
    }

    pub fn kerning(&self, first: GlyphId, second: GlyphId) -> f32 {
        self.face.kern_unscaled(first, second) / self.units_per_em
    }

    /// `None` for a glyph with no ink, or with far more than any honest font's.
    pub fn outline(&self, glyph: GlyphId, size: f32) -> Option<OutlinedGlyph> {
        let outline = self
            .face
            .outline_glyph(glyph.with_scale(self.face.height_unscaled() / self.units_per_em * size))?;
        let bounds = outline.px_bounds();
        (bounds.width().max(bounds.height()) <= 8.0 * size).then_some(outline)
    }

    pub fn metrics(&self) -> Metrics {
        Metrics {
            advance: self.advance(self.glyph(' ')),
            ascent: self.face.ascent_unscaled() / self.units_per_em,
            line_height: (self.face.height_unscaled() + self.face.line_gap_unscaled()) / self.units_per_em,
        }
    }
}

/// Lengths at a size of 1.
#[derive(Clone, Copy)]
pub struct Metrics {
    /// Of a space.
    pub advance: f32,
    /// From the top of a line to its baseline.
    pub ascent: f32,
    pub line_height: f32,
}
