//! The WGSL of a material or an effect. An author's comes first, so that its lines keep their numbers.

use std::error::Error;
use std::fmt::Write;

use gaggle_present::{Look, LookKind};
use wgpu::naga;
use wgpu::naga::front::wgsl::{ParseError, parse_str};
use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};

const LARGEST_TYPE: u32 = 8192;

pub const SPRITES: &str = concat!(include_str!("shaders/view.wgsl"), include_str!("shaders/sprites.wgsl"));
pub const LIGHTS: &str = concat!(include_str!("shaders/view.wgsl"), include_str!("shaders/lights.wgsl"));
pub const PASSES: &str = include_str!("shaders/passes.wgsl");

const MORE_INSTANCE: &str =
    "@location(9) frame: vec4f, @location(10) turn: f32, @location(11) values_0: vec4f,
    @location(12) values_1: vec4f, @location(13) values_2: vec4f, @location(14) values_3: vec4f,";
const MORE_FRAGMENT: &str = "@location(7) place: vec4f, @location(8) @interpolate(flat, either) size: vec2f,
    @location(9) @interpolate(flat, either) values_0: vec4f, @location(10) @interpolate(flat, either) values_1: vec4f,
    @location(11) @interpolate(flat, either) values_2: vec4f, @location(12) @interpolate(flat, either) values_3: vec4f,";

pub struct Source {
    pub wgsl: String,
    /// The fragment stage of each pass.
    pub passes: Vec<String>,
}

impl Source {
    pub fn of(look: &Look) -> Self {
        let authors = look.shader.as_ref().map_or("", |shader| &shader.source);
        let mut wgsl = format!("{authors}\n{}{}", include_str!("shaders/authors.wgsl"), params(look));
        let passes = match look.kind {
            LookKind::Material { stops, is_radial } => {
                wgsl += &material(look, stops, is_radial);
                return Self { wgsl, passes: vec!["fill_material".into()] };
            }
            LookKind::Custom => {
                "fn pass_0(in: Input) -> vec4f { return mix(source_at(vec2f(0.0)), premultiplied(shade(in)), saturate(params.amount)); }\n"
            }
            LookKind::Outline => include_str!("shaders/effects/outline.wgsl"),
            LookKind::Glow => include_str!("shaders/effects/glow.wgsl"),
            LookKind::Flash => include_str!("shaders/effects/flash.wgsl"),
            LookKind::Dissolve => include_str!("shaders/effects/dissolve.wgsl"),
            LookKind::Blur => include_str!("shaders/effects/blur.wgsl"),
            LookKind::Bloom => include_str!("shaders/effects/bloom.wgsl"),
            LookKind::Vignette => include_str!("shaders/effects/vignette.wgsl"),
            LookKind::Grade => include_str!("shaders/effects/grade.wgsl"),
        };
        wgsl.extend([PASSES, include_str!("shaders/effect.wgsl"), passes]);
        let passes = (0..passes.matches("fn pass_").count()).map(|pass| {
            _ = writeln!(wgsl, "@fragment fn fill_{pass}(in: Passing) -> @location(0) vec4f {{ return pass_{pass}(begin_pass(in)); }}");
            format!("fill_{pass}")
        });
        Self { passes: passes.collect(), wgsl }
    }

    /// An error is `path:line: message`.
    pub fn check(&self, look: &Look) -> Result<(), String> {
        let Some(shader) = &look.shader else { return Ok(()) };
        let blame = |spans: Vec<naga::Span>, message: &str| {
            let starts = || spans.iter().filter_map(|span| span.to_range()).map(|span| span.start);
            let Some(start) = starts().filter(|&start| start <= shader.source.len()).max() else {
                return format!("{}:1: {message}; has it `fn shade(in: Input) -> vec4f`?", shader.path);
            };
            let is_engines =
                message.starts_with("redefinition") && starts().any(|start| start > shader.source.len());
            let line = shader.source.bytes().take(start).filter(|&byte| byte == b'\n').count() + 1;
            format!(
                "{}:{line}: {message}{}",
                shader.path,
                if is_engines { ", which is one of the engine's names" } else { "" }
            )
        };
        let explain = |error: ParseError| {
            blame(error.labels().map(|(span, _)| span).take(2).collect(), error.message())
        };
        parse_str(&params(look)).map_err(|error| {
            format!("{}: among the `params` of `{}`, {}", shader.path, look.name, error.message())
        })?;
        // Alone it lacks the engine's names, but its syntax must be whole.
        if let Some(error) =
            parse_str(&shader.source).err().filter(|error| error.message().starts_with("expected"))
        {
            return Err(explain(error));
        }
        let module = parse_str(&self.wgsl).map_err(explain)?;
        Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).map_err(|error| {
            let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source());
            let cause = causes.last().map(|cause| cause.to_string()).unwrap_or_default();
            let cause = if cause.contains("can't work with") {
                "the two sides of this operation are of types that do not go together"
            } else {
                &cause
            };
            blame(error.spans().map(|&(span, _)| span).collect(), cause)
        })?;
        // A driver may take minutes over a huge variable.
        match module.types.iter().any(|(_, ty)| ty.inner.size(module.to_ctx()) > LARGEST_TYPE) {
            true => Err(format!(
                "{}: an array or a struct takes more than the limit of {LARGEST_TYPE} bytes",
                shader.path
            )),
            false => Ok(()),
        }
    }
}

/// Those that follow no field are constants.
fn params(look: &Look) -> String {
    let (mut members, mut values, mut varying) = (String::new(), String::new(), 0..);
    for param in &look.params {
        let ty = ["f32", "vec2f", "vec3f", "vec4f"][param.value.len() - 1];
        let numbers = param.value.iter().map(|number| match param.field.and_then(|_| varying.next()) {
            Some(at) => format!("values[{}][{}]", at / 4, at % 4),
            None => format!("{number:e}"),
        });
        _ = write!(values, "{ty}({}), ", Vec::from_iter(numbers).join(", "));
        _ = write!(members, "{}: {ty}, ", param.name);
    }
    format!(
        "struct Params {{ {members} }}\nfn read_params(values: array<vec4f, 4>) -> Params {{ return Params({values}); }}\n"
    )
}

fn material(look: &Look, stops: usize, is_radial: bool) -> String {
    let mut wgsl = SPRITES
        .replace("// A material adds to the instance here.", MORE_INSTANCE)
        .replace("// A material adds to the fragment here.", MORE_FRAGMENT);
    wgsl.extend([
        include_str!("shaders/material.wgsl"),
        "fn run_look(plain: Input) -> vec4f { var in = plain; in.color *= params.color;\n",
    ]);
    if stops > 0 {
        _ = writeln!(
            wgsl,
            "let part = gradient_part(in, {is_radial}) * {}.0; var paint = premultiplied(params.stop_0);",
            stops - 1
        );
        for stop in 1..stops {
            _ = writeln!(
                wgsl,
                "paint = mix(paint, premultiplied(params.stop_{stop}), saturate(part - {}.0));",
                stop - 1
            );
        }
        wgsl += "in.color *= straightened(paint);\n";
    }
    wgsl + match (&look.shader, look.texture) {
        (Some(_), _) => "return shade(in); }\n",
        (None, Some(_)) => "return in.color * tiled_pattern(in); }\n",
        (None, None) => "return in.color; }\n",
    }
}
