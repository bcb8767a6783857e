//! The game's images as textures.

use gaggle_present::{ImageId, Pixels};
use glam::UVec2;
use rustc_hash::FxHashMap;

use crate::gpu::Gpu;
use crate::pipeline::QuadPipeline;

pub struct Images {
    /// `None` marks an image that failed, so that it is not fetched again.
    loaded: FxHashMap<ImageId, Option<wgpu::BindGroup>>,
    placeholder: wgpu::BindGroup,
}

impl Images {
    pub fn new(gpu: &Gpu, quads: &QuadPipeline) -> Self {
        Self { loaded: FxHashMap::default(), placeholder: upload(gpu, quads, placeholder()) }
    }

    /// Fetches an image unless that has been tried.
    pub fn load(
        &mut self,
        gpu: &Gpu,
        quads: &QuadPipeline,
        image: ImageId,
        fetch: impl FnOnce(ImageId) -> Option<Pixels>,
    ) {
        self.loaded.entry(image).or_insert_with(|| {
            let pixels = fetch(image)?;
            if let Some(flaw) = flaw(&pixels, gpu.largest_side()) {
                let Pixels { width, height, .. } = pixels;
                tracing::warn!("image {} ({width}x{height}) shows as a placeholder: {flaw}", image.0);
                return None;
            }
            Some(upload(gpu, quads, pixels))
        });
    }

    /// The image, or else the placeholder.
    pub fn get(&self, image: Option<ImageId>) -> &wgpu::BindGroup {
        image.and_then(|image| self.loaded.get(&image)?.as_ref()).unwrap_or(&self.placeholder)
    }
}

/// Why `pixels` cannot be a texture.
fn flaw(pixels: &Pixels, limit: u32) -> Option<String> {
    if ![pixels.width, pixels.height].iter().all(|side| (1..=limit).contains(side)) {
        Some(format!("this graphics device needs each side to be from 1 to {limit} pixels"))
    } else if pixels.rgba.len() as u64 != u64::from(pixels.width) * u64::from(pixels.height) * 4 {
        Some(format!("its {} bytes do not match its size", pixels.rgba.len()))
    } else {
        None
    }
}

fn upload(gpu: &Gpu, quads: &QuadPipeline, mut pixels: Pixels) -> wgpu::BindGroup {
    // Premultiplied, or filtering would bleed the colour of invisible texels into their neighbours.
    for [red, green, blue, alpha] in pixels.rgba.as_chunks_mut().0 {
        for channel in [red, green, blue] {
            *channel = ((u16::from(*channel) * u16::from(*alpha) + 127) / 255) as u8;
        }
    }
    let size = UVec2::new(pixels.width, pixels.height);
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let texture = gpu.texture("image", size, wgpu::TextureFormat::Rgba8Unorm, usage);
    gpu.write_texels(&texture, UVec2::ZERO, size, &pixels.rgba);
    quads.bind_texture(gpu, &texture)
}

/// Magenta and black checks.
fn placeholder() -> Pixels {
    const SIDE: u32 = 32;
    const CHECK: u32 = 8;
    let color = |x: u32, y: u32| {
        if (x / CHECK + y / CHECK).is_multiple_of(2) { [255, 0, 255, 255] } else { [0, 0, 0, 255] }
    };
    let rgba = (0..SIDE * SIDE).flat_map(|index| color(index % SIDE, index / SIDE)).collect();
    Pixels { width: SIDE, height: SIDE, rgba }
}
