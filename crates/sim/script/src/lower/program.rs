//! A lowered rule is a list of operations. Each fills one register with an `f64` for every entity of a batch.
//!
//! A boolean is 0 or 1, and an entity is its slot's index. A vector is three registers whose results are rounded
//! to `f32`, which gives the same bits as `f32` arithmetic.

use gaggle_world::{ComponentId, FieldId, Query, cell};
use rustc_hash::FxHashMap;

/// The value that stands for no entity. Any other entity value is a slot's index.
pub(super) const NO_ENTITY: f64 = -1.0;

/// The result of the operation at this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Reg(pub u32);

/// Declares each pure function once, for both constant folding and the loops over a batch.
macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident |$a:pat_param, $b:pat_param, $c:pat_param| $body:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Function { $($(#[$doc])* $name),* }

        impl Function {
            #[inline]
            pub fn apply(self, a: f64, b: f64, c: f64) -> f64 {
                match self { $(Self::$name => { let ($a, $b, $c) = (a, b, c); $body })* }
            }

            /// One tight loop for each function, which the compiler vectorises.
            #[inline(always)]
            pub fn apply_all(self, out: &mut [f64], a: &[f64], b: &[f64], c: &[f64]) {
                let lanes = out.iter_mut().zip(a).zip(b).zip(c);
                match self { $(Self::$name => for (((out, &$a), &$b), &$c) in lanes { *out = $body; },)* }
            }
        }
    };
}

#[inline(always)]
fn flag(condition: bool) -> f64 {
    if condition { 1.0 } else { 0.0 }
}

#[inline(always)]
fn single(number: f64) -> f64 {
    (number as f32).into()
}

/// `f64::floor` is a library call on baseline x86-64, which would stop the loop around it from being vectorised.
#[inline(always)]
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
    /// These three take a cell, whose bits the register holds.
    CellX |a, _, _| cell::to_vec2(a.to_bits()).x.into(),
    CellY |a, _, _| cell::to_vec2(a.to_bits()).y.into(),
    CellInteger |a, _, _| a.to_bits() as i64 as f64,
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
    HasFraction |a, _, _| flag(floor(a) != a),
    Outside |a, min, max| flag(!((a >= min) & (a <= max))),
    Abs |a, _, _| a.abs(),
    Sign |a, _, _| flag(a > 0.0) - flag(a < 0.0),
    Floor |a, _, _| floor(a),
    Ceil |a, _, _| -floor(-a),
    Sqrt |a, _, _| a.sqrt(),
    Min |a, b, _| if b < a { b } else { a },
    Max |a, b, _| if b > a { b } else { a },
    Lerp |a, b, t| if t == 1.0 { b } else { a + (b - a) * t },
    LerpSingle |a, b, t| if t == 1.0 { b } else { single(a + single(single(b - a) * t)) },
    Fmod |a, b, _| a % b,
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
    RandomBetween |unit, min, max| crate::random::random_between(unit, min, max),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SearchKind {
    All,
    Count,
    Near,
    Nearest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Search {
    pub kind: SearchKind,
    pub query: Query,
}

/// An operation with a `when` is computed only for the entities where that is true. For the others its result is
/// arbitrary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    /// An `f64`'s bits.
    Constant(u64),
    Dt,
    Tick,
    SceneMs,
    /// The bits of a resource's cell. `Field` and `FieldOf` also give a cell's bits.
    Resource(FieldId),
    /// The number of matches of one of the program's searches.
    Count(usize),
    /// The rule's own entity, and its id, components and fields.
    Subject,
    Id,
    Has(ComponentId),
    Field(FieldId),
    Apply(Function, [Reg; 3]),
    ApplyWhen(Function, [Reg; 3], Reg),
    /// The call's random number with this index.
    Draw {
        number: Reg,
        when: Reg,
    },
    /// An element of one of the program's tables, or NaN.
    Lookup {
        table: usize,
        index: Reg,
    },
    /// A loop variable. It is `initial` in the first iteration, and then the previous iteration's `next`.
    Carry {
        initial: Reg,
        next: Reg,
    },
    /// Advances the carries that start at `first_carry`, and jumps back to `body` if any entity is active.
    Repeat {
        first_carry: usize,
        body: usize,
        active: Reg,
    },
    /// A carry's last value.
    After(Reg),
    Find {
        id: Reg,
        when: Reg,
    },
    IdOf(Reg),
    /// The owner's id.
    OwnerOf(Reg),
    HasOf(ComponentId, Reg),
    FieldOf {
        field: FieldId,
        entity: Reg,
        when: Reg,
    },
    /// The inputs are x, y, the radius, the entity's own x and y, and a `when`. The result is the number of
    /// matches, or the nearest match, or NaN for invalid arguments.
    Search {
        search: usize,
        inputs: [Reg; 6],
    },
    /// One of the `count` matches of a search, by its index from 0.
    Found {
        search: usize,
        count: Reg,
        index: Reg,
    },
}

impl Op {
    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut Reg> {
        let (first, last): (&mut [Reg], _) = match self {
            Self::Apply(_, inputs) => (inputs, None),
            Self::ApplyWhen(_, inputs, when) => (inputs, Some(when)),
            Self::Search { inputs, .. } => (inputs, None),
            Self::Draw { number: a, when: b }
            | Self::Carry { initial: a, next: b }
            | Self::Find { id: a, when: b }
            | Self::FieldOf { entity: a, when: b, .. }
            | Self::Found { count: a, index: b, .. } => (std::slice::from_mut(a), Some(b)),
            Self::Lookup { index: a, .. }
            | Self::Repeat { active: a, .. }
            | Self::After(a)
            | Self::IdOf(a)
            | Self::OwnerOf(a)
            | Self::HasOf(_, a) => (&mut [], Some(a)),
            _ => (&mut [], None),
        };
        first.iter_mut().chain(last)
    }

    /// Whether its result is the same for every entity when its inputs are.
    fn keeps_uniform(self) -> bool {
        matches!(
            self,
            Self::Constant(_)
                | Self::Dt
                | Self::Tick
                | Self::SceneMs
                | Self::Resource(_)
                | Self::Count(_)
                | Self::Apply(..)
                | Self::ApplyWhen(..)
                | Self::Lookup { .. }
        )
    }
}

/// A field's value, in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FieldRegs {
    Number(Reg),
    Integer(Reg),
    Vec2([Reg; 2]),
}

impl FieldRegs {
    pub fn regs_mut(&mut self) -> &mut [Reg] {
        match self {
            Self::Number(reg) | Self::Integer(reg) => std::slice::from_mut(reg),
            Self::Vec2(regs) => regs,
        }
    }
}

pub(super) struct Program {
    pub ops: Vec<Op>,
    /// Whether each operation's result is the same for every entity, so that batches can share it.
    pub is_uniform: Vec<bool>,
    pub reads_other_entities: bool,
    pub tables: Vec<Vec<f64>>,
    pub searches: Vec<Search>,
    /// True for the entities that the VM must run.
    pub bail: Reg,
    pub stores: Vec<(FieldId, FieldRegs)>,
}

/// Builds a program, folding constants and reusing common subexpressions.
#[derive(Default)]
pub(super) struct ProgramBuilder {
    ops: Vec<Op>,
    known: FxHashMap<Op, Reg>,
    tables: Vec<Vec<f64>>,
    searches: Vec<Search>,
}

impl ProgramBuilder {
    pub fn len(&self) -> usize {
        self.ops.len()
    }

    pub fn push(&mut self, op: Op) -> Reg {
        *self.known.entry(op).or_insert_with(|| {
            self.ops.push(op);
            Reg(self.ops.len() as u32 - 1)
        })
    }

    /// Adds a loop variable. [`ProgramBuilder::close_carry`] sets its next value later.
    pub fn carry(&mut self, initial: Reg) -> Reg {
        self.ops.push(Op::Carry { initial, next: initial });
        Reg(self.ops.len() as u32 - 1)
    }

    pub fn close_carry(&mut self, carry: Reg, value: Reg) {
        if let Op::Carry { next, .. } = &mut self.ops[carry.0 as usize] {
            *next = value;
        }
    }

    pub fn search(&mut self, search: Search) -> usize {
        self.searches.push(search);
        self.searches.len() - 1
    }

    pub fn constant(&mut self, number: f64) -> Reg {
        self.push(Op::Constant(number.to_bits()))
    }

    pub fn as_constant(&self, reg: Reg) -> Option<f64> {
        if let Op::Constant(bits) = self.ops[reg.0 as usize] { Some(f64::from_bits(bits)) } else { None }
    }

    /// `inputs` must have as many registers as the function takes.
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
        matches!(
            self.ops[reg.0 as usize],
            Op::Apply(CellX | CellY | Single | AddSingle | SubtractSingle | MultiplySingle | DivideSingle, _)
        )
    }

    pub fn lookup(&mut self, table: Vec<f64>, index: Reg) -> Reg {
        if let Some(index) = self.as_constant(index) {
            return self.constant(table.get(index as usize).copied().unwrap_or(f64::NAN));
        }
        self.tables.push(table);
        self.push(Op::Lookup { table: self.tables.len() - 1, index })
    }

    /// Drops every operation whose result is not used.
    pub fn finish(mut self, mut bail: Reg, mut stores: Vec<(FieldId, FieldRegs)>) -> Program {
        let mut is_used = vec![false; self.ops.len()];
        let outputs = stores.iter_mut().flat_map(|(_, stored)| stored.regs_mut()).chain([&mut bail]);
        let mut outputs: Vec<&mut Reg> = outputs.collect();
        let jumps =
            (0..).zip(&self.ops).filter(|(_, op)| matches!(op, Op::Repeat { .. })).map(|(at, _)| Reg(at));
        let mut needed: Vec<Reg> = outputs.iter().map(|reg| **reg).chain(jumps).collect();
        while let Some(Reg(at)) = needed.pop() {
            if !std::mem::replace(&mut is_used[at as usize], true) {
                needed.extend(self.ops[at as usize].inputs_mut().map(|input| *input));
            }
        }
        let mut renamed = Vec::new();
        let mut kept = 0;
        for &is_used in &is_used {
            renamed.push(kept);
            kept += usize::from(is_used);
        }
        let rename = |reg: &mut Reg| *reg = Reg(renamed[reg.0 as usize] as u32);
        let mut ops = Vec::new();
        let mut is_uniform = Vec::<bool>::new();
        for (mut op, _) in self.ops.into_iter().zip(is_used).filter(|&(_, is_used)| is_used) {
            for input in op.inputs_mut() {
                rename(input);
            }
            if let Op::Repeat { first_carry, body, .. } = &mut op {
                *first_carry = renamed[*first_carry];
                *body = renamed[*body];
            }
            is_uniform.push(op.keeps_uniform() && op.inputs_mut().all(|input| is_uniform[input.0 as usize]));
            ops.push(op);
        }
        for output in &mut outputs {
            rename(output);
        }
        let reads_other_entities =
            ops.iter().any(|op| matches!(op, Op::Search { .. } | Op::Find { .. } | Op::Count(_)));
        Program {
            ops,
            is_uniform,
            reads_other_entities,
            tables: self.tables,
            searches: self.searches,
            bail,
            stores,
        }
    }
}
