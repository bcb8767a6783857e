//! A texture of the glyphs in use, each drawn at the size at which it is shown.

use ab_glyph::{GlyphId, OutlinedGlyph};
use etagere::{AtlasAllocator, size2};
use gaggle_present::AssetId;
use glam::{UVec2, Vec2, uvec2, vec2};
use rustc_hash::FxHashMap;

use super::font::Font;
use crate::gpu::Gpu;

/// The most that WebGL2 promises.
const SIDE: u32 = 2048;

/// A glyph's rectangle in the texture. It is empty for a glyph with no ink.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub corner: Vec2,
    pub size: Vec2,
    /// From the pen to the rectangle's corner.
    pub bearing: Vec2,
}

#[derive(Debug)]
pub struct Full;

pub struct GlyphCache {
    pub texture: wgpu::Texture,
    space: AtlasAllocator,
    slots: FxHashMap<(Option<AssetId>, GlyphId, u16), Slot>,
}

impl GlyphCache {
    pub fn new(gpu: &Gpu) -> Self {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        Self {
            texture: gpu.texture("glyphs", UVec2::splat(SIDE), wgpu::TextureFormat::R8Unorm, usage),
            space: AtlasAllocator::new(size2(SIDE as i32, SIDE as i32)),
            slots: FxHashMap::default(),
        }
    }

    pub fn clear(&mut self) {
        self.space.clear();
        self.slots.clear();
    }

    pub fn slot(&mut self, gpu: &Gpu, font: &Font, glyph: GlyphId, size: u16) -> Result<Slot, Full> {
        if let Some(&slot) = self.slots.get(&(font.asset, glyph, size)) {
            return Ok(slot);
        }
        let slot = match font.outline(glyph, size.into()) {
            Some(outline) => self.rasterise(gpu, &outline)?,
            None => Slot::default(),
        };
        self.slots.insert((font.asset, glyph, size), slot);
        Ok(slot)
    }

    fn rasterise(&mut self, gpu: &Gpu, outline: &OutlinedGlyph) -> Result<Slot, Full> {
        let bounds = outline.px_bounds();
        let ink = uvec2(bounds.width() as u32, bounds.height() as u32);
        // A clear border keeps neighbours out of a glyph that is stretched.
        let size = ink + 2;
        let place = self.space.allocate(size2(size.x as i32, size.y as i32)).ok_or(Full)?.rectangle.min;
        let corner = uvec2(place.x as u32, place.y as u32);

        let mut texels = vec![0; size.element_product() as usize];
        outline.draw(|x, y, coverage| {
            texels[((y + 1) * size.x + x + 1) as usize] = (coverage * 255.0).round() as u8;
        });
        gpu.write_texels(&self.texture, corner, size, &texels, size.x);
        Ok(Slot {
            corner: (corner + 1).as_vec2(),
            size: ink.as_vec2(),
            bearing: vec2(bounds.min.x, bounds.min.y),
        })
    }
}
