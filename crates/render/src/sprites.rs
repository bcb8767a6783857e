//! Draws each view's shapes and sprites.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use gaggle_present::{Batch, DrawList, Form, Instance};
use glam::{UVec2, Vec2, uvec2};

use crate::art::{Piece, Resident, Shelf};
use crate::buffer::InstanceBuffer;
use crate::gpu::Gpu;
use crate::pipeline::{QuadPipeline, Uniforms, per_instance};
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

/// Where an instance's image is. It has a buffer of its own, so that instances are copied just as they are.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
struct Source {
    /// A piece's `first` and `end`.
    window: [u16; 4],
    corner: [u16; 2],
    /// As the shader numbers them.
    state: u32,
}

impl Source {
    const STUB: Self = Self { window: [0; 4], corner: [0; 2], state: 0 };
    const FAILED: Self = Self { state: 2, ..Self::STUB };

    fn of(&Piece { first, end, corner, .. }: &Piece) -> Self {
        let window = [first.x, first.y, end.x, end.y].map(|texel| texel as u16);
        Self { window, corner: [corner.x as u16, corner.y as u16], state: 1 }
    }
}

/// One call to the GPU.
struct Draw {
    /// `None` where any will do.
    texture: Option<wgpu::BindGroup>,
    instances: Range<u32>,
    /// Where the instances' sources start.
    sources: u32,
}

/// What the batches of one view come to.
#[derive(Default)]
struct Plan {
    draws: Vec<Draw>,
    /// Each with the number of instances that share it.
    sources: Vec<(Source, u32)>,
    source_count: u32,
}

impl Plan {
    fn add(&mut self, instances: Range<u32>, texture: Option<&wgpu::BindGroup>, source: Source) {
        let joins = |last: &&mut Draw| {
            last.instances.end == instances.start
                && last.texture.as_ref().zip(texture).is_none_or(|(a, b)| a == b)
        };
        let count = instances.len() as u32;
        match self.draws.last_mut().filter(joins) {
            Some(last) => {
                last.instances.end = instances.end;
                last.texture = last.texture.take().or_else(|| texture.cloned());
            }
            None => {
                self.draws.push(Draw { texture: texture.cloned(), instances, sources: self.source_count })
            }
        }
        self.sources.push((source, count));
        self.source_count += count;
    }

    /// Each instance is drawn once for every piece that it shows any of.
    fn add_in_pieces(&mut self, range: Range<u32>, instances: &[Instance], pieces: &[Piece]) {
        for index in range {
            let Instance { form, texels: [left, top, width, height], .. } = instances[index as usize];
            if matches!(form, Form::RECT | Form::ELLIPSE) {
                self.add(index..index + 1, None, Source::STUB);
                continue;
            }
            let first = uvec2(left.into(), top.into());
            let end = first + uvec2(width.into(), height.into());
            for piece in
                pieces.iter().filter(|piece| first.cmplt(piece.end).all() && piece.first.cmplt(end).all())
            {
                self.add(index..index + 1, Some(&piece.texture), Source::of(piece));
            }
        }
    }
}

/// A draw list on the GPU.
struct View {
    projection: Uniforms,
    instances: InstanceBuffer<Instance>,
    sources: InstanceBuffer<Source>,
    plan: Plan,
}

pub struct SpritePainter {
    pub quads: QuadPipeline,
    /// For a draw with no texture.
    plain: QuadPipeline,
    blank: wgpu::BindGroup,
    views: Vec<View>,
    /// Kept for their room.
    spare_plan: Plan,
    spare_sources: Vec<Source>,
}

impl SpritePainter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let instance = wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32, 3 => Unorm8x4, 4 => Uint32, 5 => Uint16x4];
        let source = wgpu::vertex_attr_array![6 => Uint16x4, 7 => Uint16x2, 8 => Uint32];
        let buffers = [per_instance::<Instance>(&instance), per_instance::<Source>(&source)];
        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("sprites.wgsl"));
        let [quads, plain] =
            ["fill", "fill_plain"].map(|fill| QuadPipeline::new(gpu, format, (&module, fill), &buffers));
        let blank = gpu.texture(
            "blank",
            UVec2::ONE,
            wgpu::TextureFormat::Rgba8Unorm,
            wgpu::TextureUsages::TEXTURE_BINDING,
        );
        let (views, spare_plan, spare_sources) = Default::default();
        Self { blank: quads.bind_texture(gpu, &blank), quads, plain, views, spare_plan, spare_sources }
    }

    pub fn upload<'a>(
        &mut self,
        gpu: &Gpu,
        layout: &Layout,
        shelf: &Shelf,
        lists: impl Fn(usize) -> &'a DrawList,
    ) -> Result<(), RenderError> {
        self.views.resize_with(layout.seats(), || View {
            projection: self.quads.uniforms::<Projection>(gpu),
            instances: InstanceBuffer::new(gpu),
            sources: InstanceBuffer::new(gpu),
            plan: Plan::default(),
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

            let last = &mut self.spare_plan;
            std::mem::swap(&mut view.plan, last);
            last.draws.clear();
            plan(list, shelf, &mut view.plan);
            if view.plan.sources != last.sources {
                self.spare_sources.clear();
                for &(source, count) in &view.plan.sources {
                    self.spare_sources.extend(std::iter::repeat_n(source, count as usize));
                }
                view.sources.write(gpu, &self.spare_sources)?;
            }
        }
        Ok(())
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, seat: usize) {
        let view = &self.views[seat];
        pass.set_bind_group(0, &view.projection.group, &[]);
        for draw in &view.plan.draws {
            pass.set_pipeline(&if draw.texture.is_some() { &self.quads } else { &self.plain }.pipeline);
            pass.set_bind_group(1, draw.texture.as_ref().unwrap_or(&self.blank), &[]);
            view.sources.bind(pass, 1, draw.sources);
            view.instances.draw(pass, draw.instances.clone());
        }
    }
}

fn plan(list: &DrawList, shelf: &Shelf, plan: &mut Plan) {
    plan.sources.clear();
    plan.source_count = 0;
    for Batch { image, instances, .. } in &list.batches {
        let range = instances.start..instances.end.min(list.instances.len() as u32);
        match image.and_then(|image| shelf.get(&image)) {
            _ if range.is_empty() => {}
            Some(Resident::Image(pieces)) => match &pieces[..] {
                [piece] => plan.add(range, Some(&piece.texture), Source::of(piece)),
                _ => plan.add_in_pieces(range, &list.instances, pieces),
            },
            Some(Resident::Failed | Resident::Font(_)) => plan.add(range, None, Source::FAILED),
            None => plan.add(range, None, Source::STUB),
        }
    }
}
