//! Reads a texture back from the GPU.

use std::fmt::Display;

use gaggle_present::Pixels;

use crate::RenderError;
use crate::gpu::Gpu;

/// Waits for what has been drawn into `texture`, whose format is RGBA or BGRA in bytes.
pub fn read_back(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Pixels, RenderError> {
    let (width, height) = (texture.width(), texture.height());
    let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let bytes = u64::from(stride) * u64::from(height);
    if bytes > gpu.device.limits().max_buffer_size {
        return Err(RenderError::OutOfMemory);
    }
    let buffer = gpu.buffer("capture", bytes, wgpu::BufferUsages::MAP_READ);

    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    gpu.queue.submit([encoder.finish()]);
    gpu.check()?;

    // A mapping that failed shows when its range is asked for.
    buffer.map_async(wgpu::MapMode::Read, .., |_| {});
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(unreadable)?;
    gpu.check()?;
    let padded = buffer.get_mapped_range(..).map_err(unreadable)?;

    let rows: Vec<_> = padded.chunks(stride as usize).map(|row| &row[..width as usize * 4]).collect();
    let mut rgba = rows.concat();
    if texture.format() == wgpu::TextureFormat::Bgra8Unorm {
        rgba.chunks_exact_mut(4).for_each(|pixel| pixel.swap(0, 2));
    }
    Ok(Pixels { width, height, rgba })
}

fn unreadable(cause: impl Display) -> RenderError {
    RenderError::Device(format!("the picture could not be read back: {cause}"))
}
