// Shapes and sprites. All lengths past the camera are real pixels.

struct View {
    picture: vec2f,
    centre: vec2f,
    camera: vec2f,
    scale: vec2f,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var blended: sampler;

const RECT = 0u;
const ELLIPSE = 1u;
const SPRITE = 2u;

struct Instance {
    @location(0) position: vec2f,
    @location(1) size: vec2f,
    @location(2) rotation: f32,
    @location(3) color: vec4f,
    @location(4) form: u32,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    // From the centre, before rotating and mirroring.
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat, either) radii: vec2f,
    @location(2) @interpolate(flat, either) color: vec4f,
    @location(3) @interpolate(flat, either) form: u32,
}

// The threshold is just off the half, where odd sizes put edges and rounding errors would split them.
fn snap(point: vec2f) -> vec2f {
    return floor(point + 0.49);
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, instance: Instance) -> Fragment {
    let own_size = select(vec2f(1.0), vec2f(textureDimensions(image)), instance.form == SPRITE);
    let size = instance.size * own_size * view.scale;
    var centre = view.centre + (instance.position - view.camera) * view.scale;
    var radii = abs(size) / 2.0;

    // An upright edge lies between pixels, so that it is sharp and neighbours meet with no seam.
    // Any other edge of a shape gets a pixel in which to fade.
    var margin = 0.0;
    if instance.form != ELLIPSE && instance.rotation == 0.0 {
        let low = snap(centre - radii);
        radii = (snap(centre + radii) - low) / 2.0;
        centre = low + radii;
    } else if instance.form != SPRITE {
        margin = 1.0;
    }

    let offset = (vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0 - 1.0) * (radii + margin);
    let turn = vec2f(cos(instance.rotation), sin(instance.rotation));
    let point = centre + mat2x2f(turn, vec2f(-turn.y, turn.x)) * (offset * sign(size));
    let clip = (point / view.picture * 2.0 - 1.0) * vec2f(1.0, -1.0);
    let color = vec4f(instance.color.rgb * instance.color.a, instance.color.a);
    return Fragment(vec4f(clip, 0.0, 1.0), offset, radii, color, instance.form);
}

fn rect_coverage(offset: vec2f, radii: vec2f) -> f32 {
    let along = clamp(radii - abs(offset) + 0.5, vec2f(0.0), min(2.0 * radii, vec2f(1.0)));
    return along.x * along.y;
}

fn ellipse_coverage(offset: vec2f, radii: vec2f) -> f32 {
    let unit = offset / radii;
    let reach = length(unit);
    // Dividing by the slope turns a fraction of the radius into a distance from the edge.
    let inside = select(1.0, (1.0 - reach) * reach / length(unit / radii), reach > 0.001);
    return min(saturate(inside + 0.5), rect_coverage(offset, radii));
}

fn sprite_color(offset: vec2f, radii: vec2f) -> vec4f {
    let texels = vec2f(textureDimensions(image));
    let texel = (offset / radii + 1.0) / 2.0 * texels;
    // Enlarged, an image keeps its square pixels. Shrunk, it is blended so that it does not shimmer.
    let at = select(texel, floor(texel) + 0.5, 2.0 * radii >= texels);
    return textureSampleLevel(image, blended, at / texels, 0.0);
}

@fragment
fn fill(in: Fragment) -> @location(0) vec4f {
    if in.form == SPRITE {
        return in.color * sprite_color(in.offset, in.radii);
    }
    if in.form == ELLIPSE {
        return in.color * ellipse_coverage(in.offset, in.radii);
    }
    return in.color * rect_coverage(in.offset, in.radii);
}
