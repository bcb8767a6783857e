//! A lowered rule: operations that each fill one register with an `f64` for every entity of a batch.
//!
//! A boolean is 0 or 1. A vector is three registers whose arithmetic is rounded to `f32`, which gives the
//! same bits as `f32` arithmetic does.

use gaggle_world::{ComponentId, FieldId};
use rustc_hash::FxHashMap;

/// The result of the operation at this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Reg(pub u32);

/// Declares the pure functions once, for constant folding and for the loops over a batch alike.
macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident |$a:pat_param, $b:pat_param, $c:pat_param| $body:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Function { $($(#[$doc])* $name),* }

        impl Function {
            #[inline]
            pub fn apply(self, a: f64, b: f64, c: f64) -> f64 {
                match self { $(Self::$name => { let ($a, $b, $c) = (a, b, c); $body })* }
            }

            /// One tight loop for each function, which the compiler vectorises.
            pub fn apply_all(self, out: &mut [f64], a: &[f64], b: &[f64], c: &[f64]) {
                let lanes = out.iter_mut().zip(a).zip(b).zip(c);
                match self { $(Self::$name => for (((out, &$a), &$b), &$c) in lanes { *out = $body; },)* }
            }
        }
    };
}

#[inline]
fn flag(condition: bool) -> f64 {
    if condition { 1.0 } else { 0.0 }
}

#[inline]
fn single(number: f64) -> f64 {
    (number as f32).into()
}

/// `f64::floor` is a library call on the x86-64 baseline, which no loop around it survives.
#[inline]
fn floor(number: f64) -> f64 {
    const WHOLE: f64 = (1u64 << 52) as f64;
    let nearest = ((number.abs() + WHOLE) - WHOLE).copysign(number);
    let floored = (nearest - flag(nearest > number)).copysign(number);
    if number.abs() < WHOLE { floored } else { number }
}

functions! {
    Add |a, b, _| a + b,
    Subtract |a, b, _| a - b,
    Multiply |a, b, _| a * b,
    Divide |a, b, _| a / b,
    FloorDivide |a, b, _| floor(a / b),
    Modulo |a, b, _| a - floor(a / b) * b,
    Negate |a, _, _| -a,
    Single |a, _, _| single(a),
    AddSingle |a, b, _| single(a + b),
    SubtractSingle |a, b, _| single(a - b),
    MultiplySingle |a, b, _| single(a * b),
    DivideSingle |a, b, _| single(a / b),
    Less |a, b, _| flag(a < b),
    LessOrEqual |a, b, _| flag(a <= b),
    Equal |a, b, _| flag(a == b),
    Not |a, _, _| 1.0 - a,
    And |a, b, _| a * b,
    Or |a, b, _| if a > b { a } else { b },
    Select |condition, a, b| if condition != 0.0 { a } else { b },
    EitherNotFinite |a, b, _| flag(a * 0.0 + b * 0.0 != 0.0),
    Abs |a, _, _| a.abs(),
    Sign |a, _, _| flag(a > 0.0) - flag(a < 0.0),
    Floor |a, _, _| floor(a),
    Ceil |a, _, _| -floor(-a),
    Sqrt |a, _, _| a.sqrt(),
    Min |a, b, _| if b < a { b } else { a },
    Max |a, b, _| if b > a { b } else { a },
    Lerp |a, b, t| if t == 1.0 { b } else { a + (b - a) * t },
    Round |a, _, _| a.round(),
    Sin |a, _, _| libm::sin(a),
    Cos |a, _, _| libm::cos(a),
    Tan |a, _, _| libm::tan(a),
    Asin |a, _, _| libm::asin(a),
    Acos |a, _, _| libm::acos(a),
    Atan |a, _, _| libm::atan(a),
    Atan2 |a, b, _| libm::atan2(a, b),
    Exp |a, _, _| libm::exp(a),
    Log |a, _, _| libm::log(a),
    Power |a, b, _| libm::pow(a, b),
    RandomBetween |unit, least, greatest| crate::api::random_between(unit, least, greatest),
}

/// How a column's cell becomes a register, and back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Number,
    /// A boolean, a choice or a colour.
    Integer,
    X,
    Y,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    /// An `f64`'s bits.
    Constant(u64),
    Dt,
    Tick,
    SceneMs,
    Resource(FieldId, Part),
    Id,
    Has(ComponentId),
    Field(FieldId, Part),
    Apply(Function, [Reg; 3]),
    /// For a costly function: only where `when` holds. Elsewhere the result is some number.
    ApplyWhen(Function, [Reg; 3], Reg),
    /// The call's random draw of this number.
    Draw {
        number: Reg,
        when: Reg,
    },
    /// A number as the field stores it, or NaN if the field refuses it.
    Admit {
        field: FieldId,
        number: Reg,
        when: Reg,
    },
    /// An element of one of the program's tables, or NaN.
    Lookup {
        table: usize,
        index: Reg,
    },
}

impl Op {
    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut Reg> {
        let (first, last): (&mut [Reg], _) = match self {
            Self::Apply(_, inputs) => (inputs, None),
            Self::ApplyWhen(_, inputs, when) => (inputs, Some(when)),
            Self::Draw { number, when } | Self::Admit { number, when, .. } => {
                (std::slice::from_mut(number), Some(when))
            }
            Self::Lookup { index, .. } => (&mut [], Some(index)),
            _ => (&mut [], None),
        };
        first.iter_mut().chain(last)
    }
}

/// What a field holds, in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stored {
    Number(Reg),
    Integer(Reg),
    Vec2([Reg; 2]),
}

impl Stored {
    pub fn regs_mut(&mut self) -> &mut [Reg] {
        match self {
            Self::Number(reg) | Self::Integer(reg) => std::slice::from_mut(reg),
            Self::Vec2(regs) => regs,
        }
    }
}

pub(super) struct Program {
    pub ops: Vec<Op>,
    pub tables: Vec<Vec<f64>>,
    /// True for the entities that the VM must run.
    pub bail: Reg,
    pub stores: Vec<(FieldId, Stored)>,
}

/// Folds constants, and computes nothing twice.
#[derive(Default)]
pub(super) struct Builder {
    ops: Vec<Op>,
    known: FxHashMap<Op, Reg>,
    tables: Vec<Vec<f64>>,
}

impl Builder {
    pub fn len(&self) -> usize {
        self.ops.len()
    }

    pub fn push(&mut self, op: Op) -> Reg {
        *self.known.entry(op).or_insert_with(|| {
            self.ops.push(op);
            Reg(self.ops.len() as u32 - 1)
        })
    }

    pub fn constant(&mut self, number: f64) -> Reg {
        self.push(Op::Constant(number.to_bits()))
    }

    pub fn as_constant(&self, reg: Reg) -> Option<f64> {
        if let Op::Constant(bits) = self.ops[reg.0 as usize] { Some(f64::from_bits(bits)) } else { None }
    }

    /// `inputs` holds as many as the function takes.
    pub fn apply(&mut self, function: Function, inputs: &[Reg]) -> Reg {
        self.apply_when(function, inputs, None)
    }

    pub fn apply_when(&mut self, function: Function, inputs: &[Reg], when: Option<Reg>) -> Reg {
        let regs @ [a, b, c] = std::array::from_fn(|at| *inputs.get(at).unwrap_or(&inputs[0]));
        let when = when.filter(|&when| self.as_constant(when) != Some(1.0));
        match (function, regs.map(|reg| self.as_constant(reg))) {
            (_, [Some(a), Some(b), Some(c)]) => self.constant(function.apply(a, b, c)),
            (Function::Select, [Some(condition), ..]) => {
                if condition != 0.0 {
                    b
                } else {
                    c
                }
            }
            (Function::Select, _) if b == c => b,
            (Function::And, [Some(0.0), ..] | [_, Some(1.0), _])
            | (Function::Or, [Some(1.0), ..] | [_, Some(0.0), _]) => a,
            (Function::And, [Some(1.0), ..] | [_, Some(0.0), _])
            | (Function::Or, [Some(0.0), ..] | [_, Some(1.0), _]) => b,
            (Function::Single, _) if self.is_single(a) => a,
            _ => {
                self.push(when.map_or(Op::Apply(function, regs), |when| Op::ApplyWhen(function, regs, when)))
            }
        }
    }

    fn is_single(&self, reg: Reg) -> bool {
        use Function::*;
        let op = self.ops[reg.0 as usize];
        matches!(op, Op::Field(_, Part::X | Part::Y) | Op::Resource(_, Part::X | Part::Y))
            || matches!(op, Op::Apply(Single | AddSingle | SubtractSingle | MultiplySingle | DivideSingle, _))
    }

    pub fn lookup(&mut self, table: Vec<f64>, index: Reg) -> Reg {
        if let Some(index) = self.as_constant(index) {
            return self.constant(table.get(index as usize).copied().unwrap_or(f64::NAN));
        }
        self.tables.push(table);
        self.push(Op::Lookup { table: self.tables.len() - 1, index })
    }

    /// Drops every operation whose result is not used.
    pub fn finish(mut self, mut bail: Reg, mut stores: Vec<(FieldId, Stored)>) -> Program {
        let mut is_used = vec![false; self.ops.len()];
        let outputs = stores.iter_mut().flat_map(|(_, stored)| stored.regs_mut()).chain([&mut bail]);
        let mut outputs: Vec<&mut Reg> = outputs.collect();
        outputs.iter().for_each(|reg| is_used[reg.0 as usize] = true);
        for at in (0..self.ops.len()).rev() {
            if is_used[at] {
                self.ops[at].inputs_mut().for_each(|input| is_used[input.0 as usize] = true);
            }
        }
        let (mut ops, mut renamed) = (Vec::new(), Vec::new());
        for (mut op, is_used) in self.ops.into_iter().zip(is_used) {
            renamed.push(Reg(ops.len() as u32));
            if is_used {
                op.inputs_mut().for_each(|input| *input = renamed[input.0 as usize]);
                ops.push(op);
            }
        }
        outputs.iter_mut().for_each(|reg| **reg = renamed[reg.0 as usize]);
        Program { ops, tables: self.tables, bail, stores }
    }
}
