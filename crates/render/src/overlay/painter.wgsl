// Rectangles and glyphs, placed in real pixels.

// The picture's size, padded as WebGL2 requires.
@group(0) @binding(0) var<uniform> picture: vec4f;
@group(1) @binding(0) var glyphs: texture_2d<f32>;
@group(1) @binding(1) var blended: sampler;

struct Quad {
    @location(0) corner: vec2f,
    @location(1) size: vec2f,
    @location(2) texel_corner: vec2f,
    @location(3) texel_size: vec2f,
    @location(4) color: vec4f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) color: vec4f,
    @location(2) @interpolate(flat, either) solid: u32,
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, quad: Quad) -> Fragment {
    let across = vec2f(vec2u(vertex & 1u, vertex >> 1u));
    let clip = ((quad.corner + across * quad.size) / picture.xy * 2.0 - 1.0) * vec2f(1.0, -1.0);
    let uv = (quad.texel_corner + across * quad.texel_size) / vec2f(textureDimensions(glyphs));
    let color = vec4f(quad.color.rgb * quad.color.a, quad.color.a);
    return Fragment(vec4f(clip, 0.0, 1.0), uv, color, u32(quad.texel_size.x == 0.0));
}

@fragment
fn fill(in: Fragment) -> @location(0) vec4f {
    if in.solid != 0u {
        return in.color;
    }
    return in.color * textureSampleLevel(glyphs, blended, in.uv, 0.0).r;
}
