//! Runs a lowered rule over its entities batch by batch, and stops at each entity that bails.

use gaggle_world::builtin::INPUT;
use gaggle_world::{CallState, FieldId, Query, Role, Schema, SeenBy, Slot, World, cell};
use glam::Vec2;
use multiversion::multiversion;

use super::executor::BatchExecutor;
use super::program::{FieldRegs, Op, Program};
use super::registers::{LANES, Register};
use crate::vm::Watchdog;

pub(crate) struct LoweredRule {
    executor: BatchExecutor,
    query: Query,
    bails: Box<Register>,
    /// The batch that is in the registers: how many entities were left when it started, and how many it has.
    batch: (usize, usize),
    /// The size of the next batch. It adapts to how much of the last batch was used.
    width: usize,
    /// How many entities were left at the last sweep.
    left: usize,
    /// Whether the world has changed since the registers were computed.
    is_stale: bool,
    /// Whether entities may have stopped matching since this tick's list was made.
    may_have_stale_matches: bool,
}

impl LoweredRule {
    pub(super) fn new(program: Program, query: Query) -> Self {
        let executor = BatchExecutor::new(program);
        let bails = Box::new([0.0; LANES]);
        Self {
            executor,
            query,
            bails,
            batch: (0, 0),
            width: LANES,
            left: 0,
            is_stale: true,
            may_have_stale_matches: false,
        }
    }

    /// See [`gaggle_world::Body::is_self_contained`].
    pub fn is_self_contained(&self, schema: &Schema) -> bool {
        let program = &self.executor.program;
        let is_public =
            |field: FieldId| schema.field(field).seen_by == SeenBy::All && field.component != INPUT;
        let is_own = |op: &Op| match *op {
            Op::Field(field) => is_public(field),
            Op::Has(component) => schema.component(component).seen_by == SeenBy::All,
            Op::Constant(_) | Op::Dt | Op::Tick | Op::Subject | Op::Id => true,
            Op::Apply(..) | Op::ApplyWhen(..) | Op::Draw { .. } | Op::Lookup { .. } => true,
            _ => false,
        };
        program.ops.iter().all(is_own)
            && !program.stores.is_empty()
            && program.stores.iter().all(|&(field, _)| is_public(field))
    }

    /// See [`gaggle_world::Body::sweep`].
    pub fn sweep(
        &mut self,
        world: &mut World,
        state: &CallState,
        watchdog: &Watchdog,
        slots: &[Slot],
        is_stale: bool,
    ) -> usize {
        if slots.len() >= self.left {
            // If the VM has already run in this tick, it may have changed which entities match.
            self.batch = (0, 0);
            self.may_have_stale_matches = state.has_called();
        } else {
            self.may_have_stale_matches |= is_stale;
        }
        self.is_stale |= is_stale || self.executor.program.reads_other_entities;
        let mut rest = slots;
        while !rest.is_empty() {
            let used = self.batch.0.checked_sub(rest.len());
            // The VM gives the right result in any case, so a stale entity that was going to bail needs no new
            // batch.
            let lane = match used
                .filter(|&lane| lane < self.batch.1 && (!self.is_stale || self.bails[lane] != 0.0))
            {
                Some(lane) => lane,
                None => {
                    self.width = used.map_or(self.width, |used| (2 * used + 4).min(LANES));
                    self.compute(world, state, watchdog, rest);
                    0
                }
            };
            let bails = &self.bails[lane..self.batch.1];
            let has_bails = bails.iter().fold(false, |any, &bails| any | (bails != 0.0));
            let plain =
                if has_bails { bails.iter().take_while(|&&bails| bails == 0.0).count() } else { bails.len() };
            let (done, after) = rest.split_at(plain);
            store(&self.executor, world, done, lane);
            rest = after;
            if has_bails || plain == 0 {
                break;
            }
        }
        self.left = rest.len();
        slots.len() - rest.len()
    }

    fn compute(&mut self, world: &mut World, state: &CallState, watchdog: &Watchdog, rest: &[Slot]) {
        let is_stale = std::mem::take(&mut self.is_stale);
        let tried = &rest[..rest.len().min(self.width)];
        let slots = &rest[..self.executor.run(world, state, watchdog, tried, is_stale)];
        let BatchExecutor { program, registers, .. } = &self.executor;
        self.batch = (rest.len(), slots.len());
        self.bails[..slots.len()].copy_from_slice(&registers.get(program.bail)[..slots.len()]);
        let needs_authority_check = world.role() == Role::Client
            && !world.is_extrapolating()
            && !program.stores.is_empty()
            && !world.simulates_all(slots);
        if self.may_have_stale_matches || needs_authority_check {
            for (bails, &slot) in self.bails.iter_mut().zip(slots) {
                if self.may_have_stale_matches && !world.matches(slot, &self.query)
                    || needs_authority_check && !world.simulates(slot)
                {
                    *bails = 1.0;
                }
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn store(executor: &BatchExecutor, world: &mut World, slots: &[Slot], first_lane: usize) {
    if slots.is_empty() {
        return;
    }
    let lanes = |reg| executor.registers.get(reg)[first_lane..][..slots.len()].iter();
    let mut cells = [0; LANES];
    for &(field, stored) in &executor.program.stores {
        let out = cells.iter_mut();
        match stored {
            FieldRegs::Number(reg) => out.zip(lanes(reg)).for_each(|(cell, number)| *cell = number.to_bits()),
            FieldRegs::Integer(reg) => {
                out.zip(lanes(reg)).for_each(|(cell, &number)| *cell = number as i64 as u64)
            }
            FieldRegs::Vec2([x, y]) => {
                out.zip(lanes(x).zip(lanes(y)))
                    .for_each(|(cell, (&x, &y))| *cell = cell::from_vec2(Vec2::new(x as f32, y as f32)));
            }
        }
        world.store_cells(field, slots, &cells[..slots.len()]);
    }
}
