//! One component's storage: a column for each field, a row for each entity that has it.

use std::ops::Range;
use std::sync::Arc;

use crate::value::VALUE_BYTES;
use crate::{BadPath, Component, Edit, Field, Operation, SeenBy, Slot, Type, Value};

const NO_ROW: u32 = u32::MAX;

enum Column {
    Inline(Vec<u64>),
    OutOfLine(Vec<Value>),
}

/// Rows never move, so an undo entry can name one.
pub(crate) struct Table {
    row_of: Vec<u32>,
    free_rows: Vec<u32>,
    rows: u32,
    columns: Vec<Column>,
    /// The total [`Value::weight`] of the out-of-line values.
    pub weight: usize,
    /// The bytes of one row, without its out-of-line values.
    pub row_bytes: usize,
}

impl Table {
    pub fn new(component: &Component) -> Self {
        let column =
            |ty: &Type| if ty.is_inline() { Column::Inline(vec![]) } else { Column::OutOfLine(vec![]) };
        let columns = component.fields.iter().map(|field| column(&field.ty)).collect();
        let cells = component.fields.iter().map(|field| if field.ty.is_inline() { 8 } else { VALUE_BYTES });
        let row_bytes = 8 + cells.sum::<usize>();
        Self { row_of: Vec::new(), free_rows: Vec::new(), rows: 0, columns, weight: 0, row_bytes }
    }

    #[inline]
    pub fn row(&self, slot: Slot) -> Option<u32> {
        self.row_of.get(slot.index()).copied().filter(|&row| row != NO_ROW)
    }

    pub fn is_unused(&self) -> bool {
        self.rows == 0
    }

    /// Allocates and fills a row that is not linked to an entity yet.
    pub fn allocate(&mut self, values: &[Value]) -> u32 {
        let row = self.free_rows.pop().unwrap_or_else(|| {
            for column in &mut self.columns {
                match column {
                    Column::Inline(cells) => cells.push(0),
                    Column::OutOfLine(values) => values.push(Value::Bool(false)),
                }
            }
            self.rows += 1;
            self.rows - 1
        });
        for (column, value) in values.iter().enumerate() {
            self.write(column, row, value.clone());
        }
        row
    }

    pub fn free(&mut self, row: u32) {
        for column in &mut self.columns {
            if let Column::OutOfLine(values) = column {
                self.weight -= std::mem::replace(&mut values[row as usize], Value::Bool(false)).weight();
            }
        }
        self.free_rows.push(row);
    }

    pub fn link(&mut self, slot: Slot, row: u32) {
        if slot.index() >= self.row_of.len() {
            self.row_of.resize(slot.index() + 1, NO_ROW);
        }
        self.row_of[slot.index()] = row;
    }

    /// Detaches the row from its entity. The row keeps its values.
    pub fn unlink(&mut self, slot: Slot) -> u32 {
        std::mem::replace(&mut self.row_of[slot.index()], NO_ROW)
    }

    #[inline]
    pub fn read(&self, column: usize, row: u32, ty: &Type) -> Value {
        match &self.columns[column] {
            Column::Inline(cells) => ty.value_in(cells[row as usize]),
            Column::OutOfLine(values) => values[row as usize].clone(),
        }
    }

    /// Copies an entity's fields, other than the client's own, to the end of `cells` or of `values`.
    #[inline]
    pub fn append_row(&self, slot: Slot, fields: &[Field], cells: &mut Vec<u64>, values: &mut Vec<Value>) {
        let Some(row) = self.row(slot) else { return };
        for (column, field) in self.columns.iter().zip(fields) {
            match column {
                _ if field.seen_by == SeenBy::Client => {}
                Column::Inline(column) => cells.push(column[row as usize]),
                Column::OutOfLine(column) => values.push(column[row as usize].clone()),
            }
        }
    }

    #[inline]
    pub fn write(&mut self, column: usize, row: u32, value: Value) {
        match &mut self.columns[column] {
            Column::Inline(cells) => cells[row as usize] = value.cell().expect("the value fits its field"),
            Column::OutOfLine(values) => {
                self.weight += value.weight();
                self.weight -= std::mem::replace(&mut values[row as usize], value).weight();
            }
        }
    }

    /// Borrows a value that is stored out of line.
    #[inline]
    pub fn stored(&self, column: usize, slot: Slot) -> Option<&Value> {
        let Column::OutOfLine(values) = &self.columns[column] else { return None };
        Some(&values[self.row(slot)? as usize])
    }

    /// Edits a value in place, and returns the operation that undoes the edit.
    pub fn edit(&mut self, column: usize, slot: Slot, edit: &Edit) -> Result<Operation, BadPath> {
        let row = self.row(slot).ok_or(BadPath)?;
        let Column::OutOfLine(values) = &mut self.columns[column] else { return Err(BadPath) };
        let value = &mut values[row as usize];
        let before = value.weight();
        let inverse = value.apply_at(&edit.path, &edit.operation)?;
        self.weight = self.weight - before + value.weight();
        Ok(inverse)
    }

    /// Borrows a built-in list's elements, without cloning the `Arc`.
    #[inline]
    pub fn elements(&self, column: usize, slot: Slot) -> Option<&[Value]> {
        let Column::OutOfLine(values) = &self.columns[column] else { return None };
        if let Value::Items(items) = &values[self.row(slot)? as usize] { Some(items) } else { None }
    }

    /// Replaces an element of a list with one of the same weight. Returns the old one, if it differs.
    pub fn swap_element(&mut self, column: usize, slot: Slot, index: usize, value: Value) -> Option<Value> {
        let row = self.row(slot)?;
        if *self.elements(column, slot)?.get(index)? == value {
            return None;
        }
        let Column::OutOfLine(values) = &mut self.columns[column] else { return None };
        let Value::Items(items) = &mut values[row as usize] else { return None };
        Some(std::mem::replace(&mut Arc::make_mut(items)[index], value))
    }

    #[inline]
    pub fn cells(&self, column: usize) -> Cells<'_> {
        let Column::Inline(cells) = &self.columns[column] else { panic!("the field is stored out of line") };
        Cells { row_of: &self.row_of, cells }
    }

    /// Copies these columns of an entity's row from another table of the same component.
    pub fn copy_row(&mut self, from: &Self, slot: Slot, columns: &[u8]) {
        if self.row(slot) != from.row(slot) {
            self.link(slot, from.row(slot).unwrap_or(NO_ROW));
        }
        let Some(row) = from.row(slot).map(|row| row as usize) else { return };
        fn copy<T: Clone>(to: &mut Vec<T>, from: &[T], row: usize, blank: T) {
            // Reserve the full size now, since growing later would move all the data within one tick.
            to.reserve(from.len().saturating_sub(to.len()));
            to.resize(to.len().max(row + 1), blank);
            to[row] = from[row].clone();
        }
        for &column in columns {
            match (&mut self.columns[usize::from(column)], &from.columns[usize::from(column)]) {
                (Column::Inline(to), Column::Inline(from)) => copy(to, from, row, 0),
                (Column::OutOfLine(to), Column::OutOfLine(from)) => copy(to, from, row, Value::Bool(false)),
                _ => unreachable!("the tables are of one component"),
            }
        }
    }

    /// Copies all rows of those of the columns that are inline.
    pub fn copy_cells(&mut self, from: &Self, columns: &[u8]) {
        for &column in columns {
            if let (Column::Inline(to), Column::Inline(from)) =
                (&mut self.columns[usize::from(column)], &from.columns[usize::from(column)])
            {
                to.clone_from(from);
            }
        }
    }

    /// Stores cells for many entities, and calls `changed` for each entity whose value differs.
    #[inline]
    pub fn scatter(
        &mut self,
        column: usize,
        slots: &[Slot],
        new: &[u64],
        mut changed: Option<impl FnMut(Slot)>,
    ) {
        let Column::Inline(cells) = &mut self.columns[column] else {
            panic!("the field is stored out of line")
        };
        if changed.is_none()
            && let Some(rows) = adjacent_rows(&self.row_of, slots)
        {
            cells[rows].copy_from_slice(new);
            return;
        }
        for (&slot, &new) in slots.iter().zip(new) {
            let cell = self.row_of.get(slot.index()).and_then(|&row| cells.get_mut(row as usize));
            if let Some(cell) = cell.filter(|cell| **cell != new) {
                *cell = new;
                if let Some(changed) = &mut changed {
                    changed(slot);
                }
            }
        }
    }
}

/// The rows of these entities, if they are contiguous and in order, as they are for entities that were spawned
/// together.
#[inline]
fn adjacent_rows(row_of: &[u32], slots: &[Slot]) -> Option<Range<usize>> {
    let first = slots.first()?.0;
    let last = slots.last()?.0;
    let rows = row_of
        .get(first as usize..=last as usize)
        .filter(|rows| rows.len() == slots.len() && rows[0] != NO_ROW)?;
    let pairs = slots.iter().zip(rows).zip(0..);
    let mismatches = pairs.fold(0, |mismatches, ((slot, row), at)| {
        mismatches | (slot.0 ^ (first + at)) | (row ^ (rows[0] + at))
    });
    (mismatches == 0).then_some(rows[0] as usize..rows[0] as usize + rows.len())
}

/// One fixed-size field of every entity, for loops that cannot afford a [`Value`] each. See [`crate::cell`].
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    row_of: &'a [u32],
    cells: &'a [u64],
}

impl Cells<'_> {
    /// Fills `out` with the entities' cells, taking 0 for one that lacks the component.
    #[inline]
    pub fn gather<T>(&self, slots: &[Slot], out: &mut [T], convert: impl Fn(u64) -> T) {
        match adjacent_rows(self.row_of, slots) {
            Some(rows) => {
                for (out, &cell) in out.iter_mut().zip(&self.cells[rows]) {
                    *out = convert(cell);
                }
            }
            None => {
                for (out, &slot) in out.iter_mut().zip(slots) {
                    *out = convert(self.get(slot).unwrap_or(0));
                }
            }
        }
    }

    /// The entity's row, for reading several fields of one component with [`Cells::at`].
    #[inline]
    pub fn row(&self, slot: Slot) -> Option<usize> {
        self.row_of.get(slot.index()).map(|&row| row as usize).filter(|&row| row < self.cells.len())
    }

    #[inline]
    pub fn at(&self, row: usize) -> u64 {
        self.cells[row]
    }

    /// `None` if the entity lacks the component.
    #[inline]
    pub fn get(&self, slot: Slot) -> Option<u64> {
        self.cells.get(*self.row_of.get(slot.index())? as usize).copied()
    }
}
