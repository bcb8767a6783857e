//! Runs a program over batches of entities.

use gaggle_world::{CallState, NumberType, Query, Role, Slot, Type, World, cell};
use glam::Vec2;

use super::program::{Op, Part, Program, Reg, Stored};

/// Enough to spread an operation's dispatch thin, and few enough for the registers to stay in the cache.
const LANES: usize = 64;

type Register = [f64; LANES];

pub(crate) struct Lowered {
    program: Program,
    query: Query,
    /// Whether each operation gives the same for every entity, so that batches can share it.
    is_uniform: Vec<bool>,
    registers: Vec<Register>,
    /// The batch in the registers: how many entities were left at its start, and how many it has.
    batch: (usize, usize),
    /// How many entities were left at the last sweep.
    left: usize,
    /// Whether the world has changed under the registers.
    is_stale: bool,
    /// Whether entities may have ceased to match since the tick's list was made.
    is_disturbed: bool,
}

impl Lowered {
    pub(super) fn new(program: Program, query: Query) -> Self {
        let mut is_uniform: Vec<bool> = Vec::new();
        for mut op in program.ops.iter().copied() {
            let is_own = matches!(op, Op::Id | Op::Has(_) | Op::Field(..) | Op::Draw { .. });
            is_uniform.push(!is_own && op.inputs_mut().all(|input| is_uniform[input.0 as usize]));
        }
        let registers = vec![[0.0; LANES]; program.ops.len()];
        Self {
            program,
            query,
            is_uniform,
            registers,
            batch: (0, 0),
            left: 0,
            is_stale: true,
            is_disturbed: false,
        }
    }

    /// See [`gaggle_world::Body::sweep`].
    pub fn sweep(&mut self, world: &mut World, state: &CallState, slots: &[Slot], is_stale: bool) -> usize {
        if slots.len() >= self.left {
            // A tick that starts in the VM may have disturbed its list before the first sweep.
            (self.batch, self.is_disturbed) = ((0, 0), state.has_called());
        } else {
            self.is_disturbed |= is_stale;
        }
        self.is_stale |= is_stale;
        let mut rest = slots;
        while !rest.is_empty() {
            let lane = self.batch.0.checked_sub(rest.len()).filter(|&lane| lane < self.batch.1);
            // The VM is always right, so an entity that was going to bail is not worth a fresh batch.
            let lane = match lane.filter(|&lane| !self.is_stale || self.bails()[lane] != 0.0) {
                Some(lane) => lane,
                None => {
                    self.compute(world, state, rest);
                    0
                }
            };
            let bails = &self.bails()[lane..self.batch.1];
            let plain = bails.iter().position(|&bails| bails != 0.0);
            let (done, after) = rest.split_at(plain.unwrap_or(bails.len()));
            self.store(world, done, lane);
            rest = after;
            if plain.is_some() {
                break;
            }
        }
        self.left = rest.len();
        slots.len() - rest.len()
    }

    fn bails(&self) -> &Register {
        self.registers.last().expect("a program ends with its bails")
    }

    fn compute(&mut self, world: &World, state: &CallState, rest: &[Slot]) {
        let slots = &rest[..rest.len().min(LANES)];
        self.batch = (rest.len(), slots.len());
        self.registers.resize(self.program.ops.len() + 1, [0.0; LANES]);
        let is_stale = std::mem::take(&mut self.is_stale);
        for (at, (&op, &is_uniform)) in self.program.ops.iter().zip(&self.is_uniform).enumerate() {
            if is_stale || !is_uniform {
                let (inputs, outputs) = self.registers.split_at_mut(at);
                let out = &mut outputs[0][..if is_uniform { LANES } else { slots.len() }];
                run(op, out, inputs, &Batch { world, state, slots, tables: &self.program.tables });
            }
        }
        let mut bails = self.registers[self.program.bail.0 as usize];
        let needs_right = world.role() == Role::Client && !self.program.stores.is_empty();
        if self.is_disturbed || needs_right {
            for (bails, &slot) in bails.iter_mut().zip(slots) {
                if self.is_disturbed && !world.matches(slot, &self.query)
                    || needs_right && !world.simulates(slot)
                {
                    *bails = 1.0;
                }
            }
        }
        self.registers[self.program.ops.len()] = bails;
    }

    fn store(&self, world: &mut World, slots: &[Slot], first_lane: usize) {
        let lanes = |reg: Reg| self.registers[reg.0 as usize][first_lane..][..slots.len()].iter();
        let mut cells = [0; LANES];
        for &(field, stored) in &self.program.stores {
            match stored {
                Stored::Number(reg) => fill(&mut cells, lanes(reg).map(|number| number.to_bits())),
                Stored::Integer(reg) => fill(&mut cells, lanes(reg).map(|&number| (number as u32).into())),
                Stored::Vec2([x, y]) => {
                    let vectors = lanes(x).zip(lanes(y)).map(|(&x, &y)| Vec2::new(x as f32, y as f32));
                    fill(&mut cells, vectors.map(cell::from_vec2));
                }
            }
            world.store_cells(field, slots, &cells);
        }
    }
}

#[inline]
fn fill<T>(out: &mut [T], values: impl Iterator<Item = T>) {
    out.iter_mut().zip(values).for_each(|(out, value)| *out = value);
}

struct Batch<'a> {
    world: &'a World,
    state: &'a CallState,
    slots: &'a [Slot],
    tables: &'a [Vec<f64>],
}

impl Part {
    #[inline]
    fn of(self, bits: u64) -> f64 {
        match self {
            Self::Number => f64::from_bits(bits),
            Self::Integer => (bits as u32).into(),
            Self::X => cell::to_vec2(bits).x.into(),
            Self::Y => cell::to_vec2(bits).y.into(),
        }
    }
}

fn run(op: Op, out: &mut [f64], registers: &[Register], batch: &Batch) {
    let Batch { world, state, slots, tables } = *batch;
    let get = |reg: Reg| &registers[reg.0 as usize];
    match op {
        Op::Constant(bits) => out.fill(f64::from_bits(bits)),
        Op::Dt => out.fill(state.dt),
        Op::Tick => out.fill(world.tick as f64),
        Op::SceneMs => out.fill(world.scene_ms()),
        Op::Resource(field, part) => {
            out.fill(part.of(world.cells(field).get(Slot::RESOURCES).unwrap_or_default()))
        }
        Op::Id => fill(out, slots.iter().map(|&slot| world.id(slot).0 as f64)),
        Op::Has(component) => fill(out, slots.iter().map(|&slot| world.has(slot, component).into())),
        Op::Field(field, part) => {
            let column = world.cells(field);
            let cells = slots.iter().map(|&slot| column.get(slot).unwrap_or_default());
            // A loop for each part, so that none has a branch in it.
            match part {
                Part::Number => fill(out, cells.map(|bits| Part::Number.of(bits))),
                Part::Integer => fill(out, cells.map(|bits| Part::Integer.of(bits))),
                Part::X => fill(out, cells.map(|bits| Part::X.of(bits))),
                Part::Y => fill(out, cells.map(|bits| Part::Y.of(bits))),
            }
        }
        Op::Apply(function, [a, b, c]) => function.apply_all(out, get(a), get(b), get(c)),
        Op::ApplyWhen(function, [a, b, c], when) => {
            fill_when(out, get(when), |lane| function.apply(get(a)[lane], get(b)[lane], get(c)[lane]));
        }
        Op::Draw { number, when } => {
            fill_when(out, get(when), |lane| {
                state.key.unit(world.tick, world.id(slots[lane]).0, get(number)[lane] as u64)
            });
        }
        Op::Admit { field, number, when } => {
            let field = world.schema().field(field);
            let kind = if let Type::Number(kind) = field.ty { kind } else { NumberType::F32 };
            fill_when(out, get(when), |lane| {
                field.bounds.admit_number(kind, get(number)[lane]).unwrap_or(f64::NAN)
            });
        }
        Op::Lookup { table, index } => {
            fill(
                out,
                get(index)
                    .iter()
                    .map(|&index| tables[table].get(index as usize).copied().unwrap_or(f64::NAN)),
            );
        }
    }
}

/// Leaves the other lanes as they are: nothing that an entity on another path keeps depends on them.
#[inline]
fn fill_when(out: &mut [f64], when: &Register, mut compute: impl FnMut(usize) -> f64) {
    for (lane, (out, &when)) in out.iter_mut().zip(when).enumerate() {
        if when != 0.0 {
            *out = compute(lane);
        }
    }
}
