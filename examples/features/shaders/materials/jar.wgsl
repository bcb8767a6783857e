fn shade(in: Input) -> vec4f {
    let surface = 1.0 - params.level + 0.03 * sin(in.uv.x * params.waves + in.time * 4.0);
    return select(vec4f(in.color.rgb, 0.15), params.liquid, in.uv.y > surface);
}
