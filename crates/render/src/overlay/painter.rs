//! Draws a canvas's marks, a quad each.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use gaggle_present::Rgba;
use glam::{UVec2, Vec2};

use super::canvas::{Canvas, Mark};
use super::glyphs::{Full, GlyphCache};
use crate::RenderError;
use crate::buffer::InstanceBuffer;
use crate::gpu::Gpu;
use crate::pipeline::{QuadPipeline, Uniforms, per_instance};

/// Larger letters are stretched from glyphs of this size.
const LARGEST_GLYPH: u16 = 512;
/// How long glyphs stay smaller than that after a picture's would not fit in the cache.
const CROWDED_PICTURES: u32 = 300;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Quad {
    corner: Vec2,
    size: Vec2,
    texel_corner: Vec2,
    /// Zero for a solid colour.
    texel_size: Vec2,
    color: Rgba,
}

pub struct OverlayPainter {
    pipeline: QuadPipeline,
    picture: Uniforms,
    glyphs: GlyphCache,
    glyph_group: wgpu::BindGroup,
    largest_glyph: u16,
    crowded_pictures_left: u32,
    quads: Vec<Quad>,
    buffer: InstanceBuffer<Quad>,
}

impl OverlayPainter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let attributes = wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Float32x2, 4 => Unorm8x4];
        let pipeline = QuadPipeline::new(
            gpu,
            format,
            (&gpu.device.create_shader_module(wgpu::include_wgsl!("painter.wgsl")), "fill"),
            &[per_instance::<Quad>(&attributes)],
        );
        let glyphs = GlyphCache::new(gpu);
        Self {
            picture: pipeline.uniforms::<[f32; 4]>(gpu),
            glyph_group: pipeline.bind_texture(gpu, &glyphs.texture),
            pipeline,
            glyphs,
            largest_glyph: LARGEST_GLYPH,
            crowded_pictures_left: 0,
            quads: Vec::new(),
            buffer: InstanceBuffer::new(gpu),
        }
    }

    pub fn upload(&mut self, gpu: &Gpu, canvas: &Canvas, picture: UVec2) -> Result<(), RenderError> {
        self.crowded_pictures_left = self.crowded_pictures_left.saturating_sub(1);
        if self.crowded_pictures_left == 0 {
            self.largest_glyph = LARGEST_GLYPH;
        }
        // A full cache first loses the glyphs of earlier pictures. If this one's alone are too much, they
        // get coarser, not fewer.
        if self.make_quads(gpu, canvas).is_err() {
            self.glyphs.clear();
            while self.make_quads(gpu, canvas).is_err() && self.largest_glyph > 1 {
                self.glyphs.clear();
                self.largest_glyph /= 2;
                self.crowded_pictures_left = CROWDED_PICTURES;
            }
        }
        self.picture.write(gpu, &[picture.as_vec2(), Vec2::ZERO]);
        self.buffer.write(gpu, &self.quads)
    }

    fn make_quads(&mut self, gpu: &Gpu, canvas: &Canvas) -> Result<(), Full> {
        self.quads.clear();
        for mark in &canvas.marks {
            self.quads.push(match *mark {
                Mark::Fill { corner, size, color } => Quad { corner, size, color, ..Quad::zeroed() },
                Mark::Letter { font, glyph, pen, size, color } => {
                    let cached_size = (size.round() as u16).min(self.largest_glyph);
                    let slot = self.glyphs.slot(gpu, &canvas.fonts[font], glyph, cached_size)?;
                    let stretch = size.round() / f32::from(cached_size);
                    Quad {
                        corner: pen + slot.bearing * stretch,
                        size: slot.size * stretch,
                        texel_corner: slot.corner,
                        texel_size: slot.size,
                        color,
                    }
                }
            });
        }
        Ok(())
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, marks: Range<u32>) {
        pass.set_pipeline(&self.pipeline.pipeline);
        pass.set_bind_group(0, &self.picture.group, &[]);
        pass.set_bind_group(1, &self.glyph_group, &[]);
        self.buffer.draw(pass, marks);
    }
}
