//! What both shaders have in common: instanced quads, one block of uniforms and one texture.

use bytemuck::Pod;

use crate::gpu::Gpu;

/// A buffer with a `T` for each quad.
pub fn per_instance<T>(attributes: &[wgpu::VertexAttribute]) -> Option<wgpu::VertexBufferLayout<'_>> {
    let (array_stride, step_mode) = (size_of::<T>() as u64, wgpu::VertexStepMode::Instance);
    Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
}

#[derive(Clone)]
pub struct QuadPipeline {
    pub pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
}

impl QuadPipeline {
    /// `module` has its uniforms in group 0 and its texture and sampler in group 1. Its function `fill` returns
    /// premultiplied colours.
    pub fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        (module, fill): (&wgpu::ShaderModule, &str),
        buffers: &[Option<wgpu::VertexBufferLayout>],
    ) -> Self {
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fill),
            layout: Some(&layout(gpu)),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers,
            },
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fill),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    format,
                    blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                    write_mask: wgpu::ColorWrites::ALL,
                })],
            }),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Self { pipeline, sampler }
    }

    /// Room for a `T`, as group 0.
    pub fn uniforms<T>(&self, gpu: &Gpu) -> Uniforms {
        let buffer = gpu.buffer("uniforms", size_of::<T>() as u64, wgpu::BufferUsages::UNIFORM);
        let group =
            self.bind(gpu, 0, &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }]);
        Uniforms { buffer, group }
    }

    /// `texture` as group 1.
    pub fn bind_texture(&self, gpu: &Gpu, texture: &wgpu::Texture) -> wgpu::BindGroup {
        let view = texture.create_view(&Default::default());
        let entries = [
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&self.sampler) },
        ];
        self.bind(gpu, 1, &entries)
    }

    fn bind(&self, gpu: &Gpu, group: u32, entries: &[wgpu::BindGroupEntry]) -> wgpu::BindGroup {
        let layout = &self.pipeline.get_bind_group_layout(group);
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }
}

/// Spelt out, so that both shaders take the same groups.
fn layout(gpu: &Gpu) -> wgpu::PipelineLayout {
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        ty,
        count: None,
    };
    let group = |entries: &[_]| {
        gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
    };
    let uniforms = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let texture = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let groups = [group(&[entry(0, uniforms)]), group(&[entry(0, texture), entry(1, sampler)])];
    gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &groups.each_ref().map(Some),
        ..Default::default()
    })
}

pub struct Uniforms {
    buffer: wgpu::Buffer,
    pub group: wgpu::BindGroup,
}

impl Uniforms {
    pub fn write(&self, gpu: &Gpu, value: &impl Pod) {
        gpu.queue.write_buffer(&self.buffer, 0, bytemuck::bytes_of(value));
    }
}
