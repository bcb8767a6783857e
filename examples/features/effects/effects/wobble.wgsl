fn shade(in: Input) -> vec4f {
    return sample(vec2f(4.0 * sin(in.uv.y * 12.0 + in.time * 6.0), 0.0));
}
