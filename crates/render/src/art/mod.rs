//! The game's images and fonts: taking them from a supply, and keeping them where they can be drawn.

mod atlas;
mod uploader;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use gaggle_present::{AssetId, Supply};
use glam::UVec2;
use rustc_hash::FxHashMap;
use web_time::Instant;

use self::uploader::Uploader;
use crate::RenderError;
use crate::gpu::Gpu;
use crate::overlay::Font;
use crate::pipeline::QuadPipeline;

/// No upload starts later than this into a frame's turn.
const FRAME_BUDGET: Duration = Duration::from_millis(1);

/// An asset that can be drawn.
pub enum Resident {
    /// In one piece, unless it is larger than a texture can be.
    Image(Vec<Piece>),
    Font(Font),
    Failed,
}

#[derive(Clone)]
pub struct Piece {
    pub texture: wgpu::BindGroup,
    /// The texels of the image that this piece draws. Its texture has one more to the right and below, if the image does.
    pub first: UVec2,
    pub end: UVec2,
    /// Where `first` is in the texture.
    pub corner: UVec2,
}

#[derive(Clone, Default)]
pub struct Shelf(Arc<Mutex<FxHashMap<AssetId, Resident>>>);

impl Shelf {
    pub fn lock(&self) -> MutexGuard<'_, FxHashMap<AssetId, Resident>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Fills a shelf.
pub enum Intake {
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    Background { thread: Option<JoinHandle<()>>, stops: Arc<AtomicBool> },
    /// OpenGL has one lock for everything, and a browser one thread.
    InFrames(Box<Uploader>),
}

impl Intake {
    pub fn start(
        gpu: &Gpu,
        quads: &QuadPipeline,
        shelf: &Shelf,
        supply: Arc<dyn Supply>,
    ) -> Result<Self, RenderError> {
        let uploader = Uploader::new(gpu.clone(), quads.clone(), shelf.clone(), supply.clone());
        #[cfg(not(target_family = "wasm"))]
        if gpu.adapter.get_info().backend != wgpu::Backend::Gl {
            let stops = Arc::new(AtomicBool::new(false));
            let stop = stops.clone();
            let thread =
                std::thread::Builder::new().name("uploader".into()).spawn(move || uploader.run(&stop));
            let thread = thread.map_err(|cause| RenderError::Thread(cause.to_string()))?;
            supply.restart(Some(thread.thread().clone()));
            thread.thread().unpark();
            return Ok(Self::Background { thread: Some(thread), stops });
        }
        supply.restart(None);
        Ok(Self::InFrames(uploader.into()))
    }

    /// Does a frame's share of the work, and says whether there was any.
    pub fn take_turn(&mut self) -> bool {
        let (Self::InFrames(uploader), start) = (self, Instant::now()) else { return false };
        let has_work = uploader.step(Uploader::SMALL_STEP);
        while has_work && start.elapsed() < FRAME_BUDGET && uploader.step(Uploader::SMALL_STEP) {}
        has_work
    }
}

impl Drop for Intake {
    fn drop(&mut self) {
        if let Self::Background { thread, stops } = self {
            stops.store(true, Ordering::Relaxed);
            thread.take().inspect(|thread| thread.thread().unpark()).map(JoinHandle::join);
        }
    }
}
