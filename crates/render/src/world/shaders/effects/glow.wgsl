fn pass_0(in: Input) -> vec4f {
    return blurred(vec2f(params.radius, 0.0), -1.0);
}

fn pass_1(in: Input) -> vec4f {
    let halo = saturate(blurred(vec2f(0.0, params.radius), -1.0).a * 2.0 * params.amount);
    return original_color() + premultiplied(params.color) * halo * (1.0 - original_color().a);
}
