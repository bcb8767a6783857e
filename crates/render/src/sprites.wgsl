// Shapes and sprites. All lengths past the camera are real pixels.

struct View {
    picture: vec2f,
    centre: vec2f,
    camera: vec2f,
    scale: vec2f,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var image: texture_2d<f32>;

const RECT = 0u;
const ELLIPSE = 1u;
const SPRITE = 2u;
const TRANSPOSED = 3u;
const PLACEHOLDER = 4u;
// A sprite whose image is on its way.
const STUB = 5u;

const WAITING = 0u;
const FAILED = 2u;

struct Instance {
    @location(0) position: vec2f,
    @location(1) size: vec2f,
    @location(2) rotation: f32,
    @location(3) color: vec4f,
    @location(4) form: u32,
    @location(5) texels: vec4u,
    @location(6) window: vec4u,
    @location(7) corner: vec2u,
    @location(8) state: u32,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    // From the centre, before rotating and mirroring.
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat, either) radii: vec2f,
    @location(2) @interpolate(flat, either) color: vec4f,
    @location(3) @interpolate(flat, either) form: u32,
    @location(4) @interpolate(flat, either) texels: vec4f,
    @location(5) @interpolate(flat, either) window: vec4f,
    // From the image's texels to the texture's.
    @location(6) @interpolate(flat, either) shift: vec2f,
}

// Odd sizes put edges on the half, where rounding errors would split them. They go up, as in Tiled.
fn snap(point: vec2f) -> vec2f {
    return floor(point + 0.51);
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, instance: Instance) -> Fragment {
    // The world moves by whole pixels, so that nothing in it wobbles against the rest. What the camera follows
    // stays where it is instead.
    let is_followed = all(instance.position == view.camera);
    let position = select(instance.position, vec2f(0.0), is_followed);
    let origin = select(snap(view.centre - view.camera * view.scale), view.centre, is_followed);
    let half = abs(instance.size) / 2.0;
    var centre = origin + position * view.scale;
    var radii = half * view.scale;

    // An upright edge lies between pixels, so that it is sharp and neighbours meet with no seam.
    // Any other edge of a shape gets a pixel in which to fade.
    var margin = 0.0;
    if instance.form != ELLIPSE && instance.rotation == 0.0 {
        let low = snap((position - half) * view.scale + fract(origin));
        radii = (snap((position + half) * view.scale + fract(origin)) - low) / 2.0;
        centre = floor(origin) + low + radii;
    } else if instance.form < SPRITE {
        margin = 1.0;
    }

    var form = instance.form;
    if (form == SPRITE || form == TRANSPOSED) && instance.state != 1u {
        form = select(PLACEHOLDER, STUB, instance.state == WAITING);
    }
    let offset = (vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0 - 1.0) * (radii + margin);
    let turn = vec2f(cos(instance.rotation), sin(instance.rotation));
    let point = centre + mat2x2f(turn, vec2f(-turn.y, turn.x)) * (offset * sign(instance.size));
    let clip = (point / view.picture * 2.0 - 1.0) * vec2f(1.0, -1.0);
    let color = vec4f(instance.color.rgb * instance.color.a, instance.color.a);
    let window = vec4f(instance.window);
    let shift = vec2f(instance.corner) - window.xy;
    return Fragment(vec4f(clip, 0.0, 1.0), offset, radii, color, form, vec4f(instance.texels), window, shift);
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

// Premultiplied, or blending would bleed the colour of invisible texels into their neighbours.
fn texel(at: vec2f) -> vec4f {
    let color = textureLoad(image, vec2i(at), 0);
    return vec4f(color.rgb * color.a, color.a);
}

// A sampler's blending would reach outside the rectangle, and round differently for each place in an atlas.
fn sprite_color(in: Fragment) -> vec4f {
    let offset = select(in.offset, in.offset.yx, in.form == TRANSPOSED);
    let radii = select(in.radii, in.radii.yx, in.form == TRANSPOSED);
    let size = in.texels.zw;
    let exact = (offset / radii + 1.0) / 2.0 * size;
    // Enlarged, an image keeps its square pixels. Shrunk, it is blended so that it does not shimmer.
    let at = in.texels.xy + clamp(select(exact - 0.5, floor(exact + 0.01), 2.0 * radii >= size), vec2f(0.0), size - 1.0);
    let first = floor(at);
    if any(first < in.window.xy) || any(first >= in.window.zw) {
        return vec4f(0.0);
    }
    let part = at - first;
    let near = first + in.shift;
    if all(part == vec2f(0.0)) {
        return texel(near);
    }
    let far = near + ceil(part);
    let above = mix(texel(near), texel(vec2f(far.x, near.y)), part.x);
    return mix(above, mix(texel(vec2f(near.x, far.y)), texel(far), part.x), part.y);
}

// Magenta and black checks.
fn placeholder(in: Fragment) -> vec4f {
    let check = floor((in.offset / in.radii + 1.0) / 2.0 * max(in.texels.zw / 8.0, vec2f(2.0)));
    let shade = 1.0 - (check.x + check.y) % 2.0;
    return vec4f(shade, 0.0, shade, 1.0);
}

@fragment
fn fill(in: Fragment) -> @location(0) vec4f {
    if in.form == SPRITE || in.form == TRANSPOSED {
        return in.color * sprite_color(in);
    }
    return plain_color(in);
}

// Software drivers pay for the branches that they do not take, so a draw with no image has a shader without that one.
@fragment
fn fill_plain(in: Fragment) -> @location(0) vec4f {
    return plain_color(in);
}

fn plain_color(in: Fragment) -> vec4f {
    if in.form == PLACEHOLDER {
        return in.color * placeholder(in);
    }
    if in.form == STUB {
        return in.color * vec4f(vec3f(0.0625), 0.125);
    }
    if in.form == ELLIPSE {
        return in.color * ellipse_coverage(in.offset, in.radii);
    }
    return in.color * rect_coverage(in.offset, in.radii);
}
