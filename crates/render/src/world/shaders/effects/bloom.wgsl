fn pass_0(in: Input) -> vec4f {
    return blurred(vec2f(params.radius, 0.0), params.threshold);
}

fn pass_1(in: Input) -> vec4f {
    return original_color() + vec4f(blurred(vec2f(0.0, params.radius), -1.0).rgb * params.amount, 0.0);
}
