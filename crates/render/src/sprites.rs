//! Draws each view's shapes and sprites.

use bytemuck::{Pod, Zeroable};
use gaggle_present::{Batch, DrawList, ImageId, Instance, Pixels};
use glam::Vec2;

use crate::buffer::InstanceBuffer;
use crate::gpu::Gpu;
use crate::images::Images;
use crate::pipeline::{QuadPipeline, Uniforms};
use crate::{Layout, RenderError};

/// `View` in the shader.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Projection {
    picture: Vec2,
    centre: Vec2,
    camera: Vec2,
    scale: Vec2,
}

/// A draw list on the GPU.
struct View {
    projection: Uniforms,
    instances: InstanceBuffer<Instance>,
    batches: Vec<Batch>,
}

pub struct SpritePainter {
    quads: QuadPipeline,
    images: Images,
    views: Vec<View>,
}

impl SpritePainter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let attributes = wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32, 3 => Unorm8x4, 4 => Uint32];
        let quads =
            QuadPipeline::new::<Instance>(gpu, format, wgpu::include_wgsl!("sprites.wgsl"), &attributes);
        Self { images: Images::new(gpu, &quads), quads, views: Vec::new() }
    }

    pub fn upload<'a>(
        &mut self,
        gpu: &Gpu,
        layout: &Layout,
        lists: impl Fn(usize) -> &'a DrawList,
    ) -> Result<(), RenderError> {
        self.views.resize_with(layout.seats(), || View {
            projection: self.quads.uniforms::<Projection>(gpu),
            instances: InstanceBuffer::new(gpu),
            batches: Vec::new(),
        });
        for (seat, view) in self.views.iter_mut().enumerate() {
            let (list, viewport) = (lists(seat), layout.viewport(seat));
            let projection = Projection {
                picture: layout.picture().as_vec2(),
                centre: viewport.centre(),
                camera: list.camera.position,
                scale: Vec2::splat(viewport.scale * list.camera.zoom),
            };
            view.projection.write(gpu, &projection);
            view.instances.write(gpu, &list.instances)?;
            view.batches.clone_from(&list.batches);
        }
        Ok(())
    }

    /// Fetches the images that the uploaded views are the first to use.
    pub fn load_images(&mut self, gpu: &Gpu, mut fetch: impl FnMut(ImageId) -> Option<Pixels>) {
        for image in self.views.iter().flat_map(|view| &view.batches).filter_map(|batch| batch.image) {
            self.images.load(gpu, &self.quads, image, &mut fetch);
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, seat: usize) {
        let view = &self.views[seat];
        pass.set_pipeline(&self.quads.pipeline);
        pass.set_bind_group(0, &view.projection.group, &[]);
        for batch in &view.batches {
            pass.set_bind_group(1, self.images.get(batch.image), &[]);
            view.instances.draw(pass, batch.instances.clone());
        }
    }
}
