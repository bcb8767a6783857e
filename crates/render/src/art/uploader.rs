//! Copies images to the GPU, a few rows at a time.

use std::sync::Arc;

use gaggle_present::{Art, AssetId, Delivery, Pixels, Supply};
use glam::{UVec2, uvec2};

use super::atlas::{Atlas, Sheet};
use super::{Piece, Resident, Shelf};
use crate::gpu::Gpu;
use crate::overlay::Font;
use crate::pipeline::QuadPipeline;

/// Larger textures are slow to make, and hard to find room for.
const LARGEST_TEXTURE: u32 = 4096;

pub struct Uploader {
    gpu: Gpu,
    quads: QuadPipeline,
    shelf: Shelf,
    supply: Arc<dyn Supply>,
    atlas: Atlas,
    current: Option<Upload>,
}

struct Upload {
    image: AssetId,
    pixels: Pixels,
    /// The first texel of each piece that has not been started.
    waiting: Vec<UVec2>,
    pieces: Vec<Piece>,
    /// The last piece's texture and its next row, until it is full.
    filling: Option<(wgpu::Texture, u32)>,
}

impl Uploader {
    /// Bytes, for a step on a frame's own thread.
    pub const SMALL_STEP: u32 = 128 << 10;

    pub fn new(gpu: Gpu, quads: QuadPipeline, shelf: Shelf, supply: Arc<dyn Supply>) -> Self {
        Self { gpu, quads, shelf, supply, atlas: Atlas::default(), current: None }
    }

    /// Works on a thread of its own until told to stop, or the device fails.
    #[cfg(not(target_family = "wasm"))]
    pub fn run(mut self, stops: &std::sync::atomic::AtomicBool) {
        use std::sync::atomic::Ordering;
        use std::time::Duration;
        /// Frames wait in the same queue, so it is given little at a time.
        const STEP: u32 = 1 << 20;
        const POLL: Duration = Duration::from_micros(200);

        // The supply is not this renderer's until then.
        std::thread::park();
        let is_running = |gpu: &Gpu| !stops.load(Ordering::Relaxed) && gpu.check().is_ok();
        while is_running(&self.gpu) {
            let gpu = self.gpu.clone();
            let turn = gpu.exclusively();
            if !self.step(STEP) {
                drop(turn);
                std::thread::park();
                continue;
            }
            let (report, finished) = std::sync::mpsc::channel();
            gpu.queue.submit([]);
            gpu.queue.on_submitted_work_done(move || _ = report.send(()));
            drop(turn);
            // Waiting inside wgpu would hold a lock that presenting a frame needs.
            while finished.recv_timeout(POLL).is_err() && is_running(&gpu) {
                gpu.device.poll(wgpu::PollType::Poll).ok();
            }
        }
    }

    /// Writes about so many bytes, and says whether there was anything to do.
    pub fn step(&mut self, bytes: u32) -> bool {
        if let Some(upload) = self.current.take() {
            self.advance(upload, bytes);
            return true;
        }
        match self.supply.take() {
            None => return false,
            Some(Delivery::Loaded(image, Art::Image(pixels))) if is_whole(&pixels) => {
                let (size, side) = (uvec2(pixels.width, pixels.height), self.piece_side(&pixels));
                let rows = (0..size.y).step_by(side.y as usize);
                let waiting = rows
                    .flat_map(|y| (0..size.x).step_by(side.x as usize).map(move |x| uvec2(x, y)))
                    .collect();
                self.advance(Upload { image, pixels, waiting, pieces: Vec::new(), filling: None }, bytes);
            }
            Some(Delivery::Loaded(font, Art::Font(file))) => {
                self.shelve(font, Font::of_asset(font, file).map_or(Resident::Failed, Resident::Font));
            }
            Some(Delivery::Loaded(asset, _) | Delivery::Failed(asset)) => {
                self.shelve(asset, Resident::Failed)
            }
            Some(Delivery::Released(asset)) => {
                // It is freed once the lock is.
                let _gone = self.shelf.lock().remove(&asset);
                self.atlas.remove(asset);
            }
        }
        true
    }

    /// The texels that each piece draws, which leaves room for those that it shares with the next.
    fn piece_side(&self, pixels: &Pixels) -> UVec2 {
        let limit = self.gpu.largest_side().min(LARGEST_TEXTURE);
        uvec2(pixels.width, pixels.height).map(|side| if side <= limit { side } else { limit - 1 })
    }

    fn advance(&mut self, mut upload: Upload, bytes: u32) {
        let size = uvec2(upload.pixels.width, upload.pixels.height);
        let (texture, row) = upload.filling.take().unwrap_or_else(|| {
            let first = upload.waiting.pop().expect("an unfinished upload has a piece left");
            let end = (first + self.piece_side(&upload.pixels)).min(size);
            let new_sheet = |size| new_sheet(&self.gpu, &self.quads, size);
            let shared = self.atlas.place(upload.image, size, new_sheet);
            let ((texture, group), corner) =
                shared.unwrap_or_else(|| (new_sheet((end + 1).min(size) - first), UVec2::ZERO));
            upload.pieces.push(Piece { texture: group, first, end, corner });
            (texture, 0)
        });
        let &Piece { first, end, corner, .. } = upload.pieces.last().expect("a piece has been started");
        let held = (end + 1).min(size) - first;
        let strip = uvec2(held.x, (bytes / 4 / held.x).clamp(1, held.y - row));
        let start = ((first.y + row) as usize * size.x as usize + first.x as usize) * 4;
        self.gpu.write_texels(
            &texture,
            corner + uvec2(0, row),
            strip,
            &upload.pixels.rgba[start..],
            size.x * 4,
        );

        upload.filling = Some((texture, row + strip.y)).filter(|&(_, row)| row < held.y);
        if upload.filling.is_none() && upload.waiting.is_empty() {
            self.shelve(upload.image, Resident::Image(upload.pieces));
        } else {
            self.current = Some(upload);
        }
    }

    fn shelve(&self, asset: AssetId, resident: Resident) {
        self.shelf.lock().insert(asset, resident);
        self.supply.confirm(asset);
    }
}

fn is_whole(pixels: &Pixels) -> bool {
    !pixels.rgba.is_empty()
        && pixels.rgba.len() as u64 == u64::from(pixels.width) * u64::from(pixels.height) * 4
}

fn new_sheet(gpu: &Gpu, quads: &QuadPipeline, size: UVec2) -> Sheet {
    use wgpu::TextureUsages as Usage;
    // wgpu clears a new texture, which is quickest as a render target.
    let usage = Usage::TEXTURE_BINDING | Usage::COPY_DST | Usage::RENDER_ATTACHMENT;
    let texture = gpu.texture("image", size, wgpu::TextureFormat::Rgba8Unorm, usage);
    let group = quads.bind_texture(gpu, &texture);
    (texture, group)
}
