//! The library functions that lowering understands.

use super::program::{Function, SearchKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    /// A function of this many numbers, which is computed for every entity.
    Cheap(Function, usize),
    /// The same, but computed only for the entities on the current path.
    Costly(Function, usize),
    /// `math.min` or `math.max`.
    Fold(Function),
    /// Multiplies or divides by the radians in a degree.
    Degrees(Function),
    Clamp,
    Random,
    Vec2,
    /// Applies this function of numbers to each axis of a vector.
    PerAxis(&'static Intrinsic),
    VectorLerp,
    Magnitude,
    Normalize,
    Dot,
    Assert,
    Search(SearchKind),
    /// `pairs` or `ipairs`.
    Iterate,
}

pub(crate) const LIBRARY: &[(&str, Intrinsic)] = &[
    ("math.abs", Intrinsic::Cheap(Function::Abs, 1)),
    ("math.sign", Intrinsic::Cheap(Function::Sign, 1)),
    ("math.floor", Intrinsic::Cheap(Function::Floor, 1)),
    ("math.ceil", Intrinsic::Cheap(Function::Ceil, 1)),
    ("math.sqrt", Intrinsic::Cheap(Function::Sqrt, 1)),
    ("math.lerp", Intrinsic::Cheap(Function::Lerp, 3)),
    ("math.round", Intrinsic::Costly(Function::Round, 1)),
    ("math.sin", Intrinsic::Costly(Function::Sin, 1)),
    ("math.cos", Intrinsic::Costly(Function::Cos, 1)),
    ("math.tan", Intrinsic::Costly(Function::Tan, 1)),
    ("math.asin", Intrinsic::Costly(Function::Asin, 1)),
    ("math.acos", Intrinsic::Costly(Function::Acos, 1)),
    ("math.atan", Intrinsic::Costly(Function::Atan, 1)),
    ("math.atan2", Intrinsic::Costly(Function::Atan2, 2)),
    ("math.exp", Intrinsic::Costly(Function::Exp, 1)),
    ("math.log", Intrinsic::Costly(Function::Log, 1)),
    ("math.pow", Intrinsic::Costly(Function::Power, 2)),
    ("math.fmod", Intrinsic::Costly(Function::Fmod, 2)),
    ("math.min", Intrinsic::Fold(Function::Min)),
    ("math.max", Intrinsic::Fold(Function::Max)),
    ("math.rad", Intrinsic::Degrees(Function::Multiply)),
    ("math.deg", Intrinsic::Degrees(Function::Divide)),
    ("math.clamp", Intrinsic::Clamp),
    ("math.random", Intrinsic::Random),
    ("vec2", Intrinsic::Vec2),
    ("vector.create", Intrinsic::Vec2),
    ("vector.magnitude", Intrinsic::Magnitude),
    ("vector.normalize", Intrinsic::Normalize),
    ("vector.dot", Intrinsic::Dot),
    ("vector.abs", Intrinsic::PerAxis(&Intrinsic::Cheap(Function::Abs, 1))),
    ("vector.sign", Intrinsic::PerAxis(&Intrinsic::Cheap(Function::Sign, 1))),
    ("vector.floor", Intrinsic::PerAxis(&Intrinsic::Cheap(Function::Floor, 1))),
    ("vector.ceil", Intrinsic::PerAxis(&Intrinsic::Cheap(Function::Ceil, 1))),
    ("vector.min", Intrinsic::PerAxis(&Intrinsic::Fold(Function::Min))),
    ("vector.max", Intrinsic::PerAxis(&Intrinsic::Fold(Function::Max))),
    ("vector.clamp", Intrinsic::PerAxis(&Intrinsic::Clamp)),
    ("vector.lerp", Intrinsic::VectorLerp),
    ("assert", Intrinsic::Assert),
    ("world.all", Intrinsic::Search(SearchKind::All)),
    ("world.count", Intrinsic::Search(SearchKind::Count)),
    ("world.near", Intrinsic::Search(SearchKind::Near)),
    ("world.nearest", Intrinsic::Search(SearchKind::Nearest)),
    ("pairs", Intrinsic::Iterate),
    ("ipairs", Intrinsic::Iterate),
];
