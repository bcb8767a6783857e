//! The library's functions that compiled code has, and the pure ones among them.

use gaggle_world::{EventId, cost};
use glam::Vec2;
use rustc_hash::FxHashMap;

use super::frame::{Code, Frame};
use super::operators::scale;
use super::value::Val;
use crate::lower::{Function, Intrinsic, LIBRARY};
use crate::random::random_between;
use crate::vm::Stack;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Builtin {
    /// One that lowering has too.
    Lowered(Intrinsic),
    /// One of [`NAMED`].
    Named(&'static str),
    Emit(EventId),
    /// The table `time`.
    Time,
}

const NAMED: [&str; 17] = [
    "tostring",
    "table.clone",
    "table.insert",
    "table.remove",
    "world.spawn",
    "world.tilemap",
    "world.me",
    "tiles.get",
    "tiles.set",
    "tiles.cell_at",
    "tiles.center_of",
    "__path_get",
    "__path_len",
    "__path_set",
    "__path_insert",
    "__path_remove",
    "__path_clear",
];

/// They are found by identity, so that `local abs = math.abs` is compiled, and a game's own `math` is not mistaken.
pub(super) fn builtins(stack: Stack) -> FxHashMap<usize, Builtin> {
    stack.push_ref(stack.host().globals.get());
    let globals = stack.top();
    let identity = |path: &str| {
        let identity =
            stack.identity(path.split('.').fold(globals, |table, name| stack.push_field(table, name)));
        stack.truncate(globals);
        identity
    };
    let mut builtins = FxHashMap::default();
    builtins.extend(LIBRARY.iter().map(|&(path, intrinsic)| (identity(path), Builtin::Lowered(intrinsic))));
    builtins.extend(NAMED.map(|path| (identity(path), Builtin::Named(path))));
    builtins.insert(identity("time"), Builtin::Time);
    let schema = &stack.host().schema;
    for (id, event) in schema.events().filter(|(id, event)| schema.find_event(event.name()) == Ok(*id)) {
        builtins.insert(identity(&format!("emit.{}", event.name())), Builtin::Emit(id));
    }
    stack.truncate(globals - 1);
    builtins
}

/// A call of a function of exactly `N` values.
pub(super) fn function<const N: usize, R: Into<Val>>(
    arguments: Vec<Code>,
    body: impl Fn(&mut Frame, [Val; N]) -> Option<R> + 'static,
) -> Option<Code> {
    let arguments = <[Code; N]>::try_from(arguments).ok()?;
    Some(Code::new(move |frame| {
        let mut values = [Val::NIL; N];
        for (value, argument) in values.iter_mut().zip(&arguments) {
            *value = argument.run(frame)?;
        }
        body(frame, values).map(Into::into)
    }))
}

pub(super) fn mathematics(intrinsic: Intrinsic, mut arguments: Vec<Code>) -> Option<Code> {
    match (intrinsic, arguments.len()) {
        (Intrinsic::Cheap(f, 1) | Intrinsic::Costly(f, 1), _) => {
            function(arguments, move |_, [a]| Some(f.apply(a.number()?, 0.0, 0.0)))
        }
        (Intrinsic::Cheap(f, 2) | Intrinsic::Costly(f, 2) | Intrinsic::Fold(f), 2) => {
            function(arguments, move |_, [a, b]| Some(f.apply(a.number()?, b.number()?, 0.0)))
        }
        (Intrinsic::Cheap(f, 3), _) => {
            function(arguments, move |_, [a, b, c]| Some(f.apply(a.number()?, b.number()?, c.number()?)))
        }
        (Intrinsic::Fold(_), 3..=8) => {
            let last = arguments.pop()?;
            mathematics(intrinsic, vec![mathematics(intrinsic, arguments)?, last])
        }
        (Intrinsic::Degrees(f), _) => {
            function(arguments, move |_, [a]| Some(f.apply(a.number()?, std::f64::consts::PI / 180.0, 0.0)))
        }
        (Intrinsic::Clamp, _) => {
            function(arguments, |_, [a, min, max]| clamp(a.number()?, min.number()?, max.number()?))
        }
        (Intrinsic::Random, 0) => function(arguments, |frame, []| draw(frame)),
        (Intrinsic::Random, 1) => function(arguments, |frame, [max]| draw_between(frame, 1.0, max.number()?)),
        (Intrinsic::Random, _) => {
            function(arguments, |frame, [min, max]| draw_between(frame, min.number()?, max.number()?))
        }
        (Intrinsic::Vec2, _) => {
            function(arguments, |_, [x, y]| Some(Vec2::new(x.number()? as f32, y.number()? as f32)))
        }
        (Intrinsic::Magnitude, _) => function(arguments, |_, [a]| Some(f64::from(a.vector()?.length()))),
        (Intrinsic::Normalize, _) => {
            function(arguments, |_, [a]| scale(a.vector()?, 1.0 / a.vector()?.length()))
        }
        // A sum of zero has the sign that the operands' z gives it.
        (Intrinsic::Dot, _) => function(arguments, |_, [a, b]| {
            let dot = a.vector()?.dot(b.vector()?);
            (dot != 0.0 || dot.is_sign_positive()).then_some(f64::from(dot))
        }),
        (Intrinsic::PerAxis(&Intrinsic::Cheap(f, 1)), _) => {
            function(arguments, move |_, [a]| per_axis([a], |[a]| Some(f.apply(a, 0.0, 0.0))))
        }
        (Intrinsic::PerAxis(&Intrinsic::Fold(f)), _) => {
            function(arguments, move |_, [a, b]| per_axis([a, b], |[a, b]| Some(f.apply(a, b, 0.0))))
        }
        (Intrinsic::PerAxis(Intrinsic::Clamp), _) => {
            function(arguments, |_, vectors| per_axis(vectors, |[a, min, max]| clamp(a, min, max)))
        }
        (Intrinsic::VectorLerp, _) => function(arguments, |_, [a, b, part]| {
            let part = Some(part.number()? as f32).filter(|part| part.is_finite())?;
            per_axis([a, b], |[a, b]| Some(Function::LerpSingle.apply(a, b, part.into())))
        }),
        _ => None,
    }
}

fn clamp(number: f64, min: f64, max: f64) -> Option<f64> {
    (min <= max).then(|| Function::Min.apply(Function::Max.apply(number, min, 0.0), max, 0.0))
}

fn draw(frame: &mut Frame) -> Option<f64> {
    frame.charge(1 + cost::FIELD)?;
    Some(frame.call.random())
}

fn draw_between(frame: &mut Frame, min: f64, max: f64) -> Option<f64> {
    Some(random_between(draw(frame)?, min, max)).filter(|number| !number.is_nan())
}

fn per_axis<const N: usize>(vectors: [Val; N], apply: impl Fn([f64; N]) -> Option<f64>) -> Option<Vec2> {
    let (mut x, mut y) = ([0.0; N], [0.0; N]);
    for (at, vector) in vectors.into_iter().enumerate() {
        (x[at], y[at]) = vector.vector()?.as_dvec2().into();
    }
    Some(Vec2::new(apply(x)? as f32, apply(y)? as f32))
}
