//! Luau's operators and indexing, with results that match the VM's bit for bit.

use std::fmt::Write;

use gaggle_world::cost;
use glam::Vec2;
use luau_syntax::ast::BinaryOp;

use super::frame::{Code, Frame};
use super::heap::Metatable;
use super::value::{Kind, Val};
use crate::lower::Function;

/// Calls `$make` with the operator as a function of its own type, so that each use is compiled for each operator.
macro_rules! with_operator {
    ($op:expr, $make:ident($($argument:expr),*)) => {{
        use luau_syntax::ast::BinaryOp as B;
        use $crate::compile::operators as ops;
        match $op {
            B::Add => $make($($argument,)* |_, a, b| ops::add(a, b)),
            B::Subtract => $make($($argument,)* |_, a, b| ops::subtract(a, b)),
            B::Multiply => $make($($argument,)* |_, a, b| ops::multiply(a, b)),
            B::Divide => $make($($argument,)* |_, a, b| ops::divide(a, b)),
            B::Modulo => $make($($argument,)* |_, a, b| ops::modulo(a, b)),
            op => $make($($argument,)* move |frame, a, b| frame.apply(op, a, b)),
        }
    }};
}
pub(super) use with_operator;

pub(super) trait Operator: Fn(&mut Frame, Val, Val) -> Option<Val> + 'static {}
impl<F: Fn(&mut Frame, Val, Val) -> Option<Val> + 'static> Operator for F {}

/// `and` and `or` are not among these, since they may skip an operand.
pub(super) fn binary(op: BinaryOp, left: Code, right: Code) -> Code {
    fn make(left: Code, right: Code, operator: impl Operator) -> Code {
        Code::new(move |frame| {
            let (a, b) = (left.run(frame)?, right.run(frame)?);
            operator(frame, a, b)
        })
    }
    match op {
        BinaryOp::Equal => make(left, right, |frame, a, b| frame.are_equal(a, b).map(Val::from)),
        BinaryOp::NotEqual => {
            make(left, right, |frame, a, b| frame.are_equal(a, b).map(|same| (!same).into()))
        }
        BinaryOp::Less => make(left, right, |_, a, b| Some((a.number()? < b.number()?).into())),
        BinaryOp::LessEqual => make(left, right, |_, a, b| Some((a.number()? <= b.number()?).into())),
        BinaryOp::Greater => make(left, right, |_, a, b| Some((a.number()? > b.number()?).into())),
        BinaryOp::GreaterEqual => make(left, right, |_, a, b| Some((a.number()? >= b.number()?).into())),
        op => with_operator!(op, make(left, right)),
    }
}

#[inline(always)]
pub(super) fn add(a: Val, b: Val) -> Option<Val> {
    Some(match a.number() {
        Some(a) => (a + b.number()?).into(),
        None => (a.vector()? + b.vector()?).into(),
    })
}

#[inline(always)]
pub(super) fn subtract(a: Val, b: Val) -> Option<Val> {
    Some(match a.number() {
        Some(a) => (a - b.number()?).into(),
        None => (a.vector()? - b.vector()?).into(),
    })
}

#[inline(always)]
pub(super) fn multiply(a: Val, b: Val) -> Option<Val> {
    match (a.number(), b.number()) {
        (Some(a), Some(b)) => Some((a * b).into()),
        (Some(factor), None) => scale(b.vector()?, factor as f32),
        (None, Some(factor)) => scale(a.vector()?, factor as f32),
        (None, None) => Some((a.vector()? * b.vector()?).into()),
    }
}

#[inline(always)]
pub(super) fn scale(vector: Vec2, factor: f32) -> Option<Val> {
    factor.is_finite().then(|| (vector * factor).into())
}

#[inline(always)]
pub(super) fn divide(a: Val, b: Val) -> Option<Val> {
    let divisor = b.number()?;
    match a.number() {
        Some(a) => Some((a / divisor).into()),
        None => a.vector().filter(|_| (divisor as f32).abs() > 0.0).map(|a| (a / divisor as f32).into()),
    }
}

#[inline(always)]
pub(super) fn modulo(a: Val, b: Val) -> Option<Val> {
    Some(Function::Modulo.apply(a.number()?, b.number()?, 0.0).into())
}

/// Luau has shortcuts for three exponents, but only where its compiler can see them. So this bails where it matters.
fn power(base: f64, exponent: f64) -> Option<Val> {
    let result = Function::Power.apply(base, exponent, 0.0);
    let shortcut = match exponent {
        0.5 => base.sqrt(),
        2.0 => base * base,
        3.0 => base * base * base,
        _ => result,
    };
    (shortcut.to_bits() == result.to_bits()).then(|| result.into())
}

impl Frame<'_> {
    /// The rarer operators.
    pub(super) fn apply(&mut self, op: BinaryOp, a: Val, b: Val) -> Option<Val> {
        match op {
            BinaryOp::FloorDivide => Some(Function::FloorDivide.apply(a.number()?, b.number()?, 0.0).into()),
            BinaryOp::Power => power(a.number()?, b.number()?),
            BinaryOp::Concat if [a, b].iter().all(|part| matches!(part.kind, Kind::Text | Kind::Number)) => {
                let mut text = String::new();
                self.write_text(&mut text, a)?;
                self.write_text(&mut text, b)?;
                self.new_text(text.into())
            }
            _ => None,
        }
    }

    /// Appends what `tostring` gives. Luau's format for fractions is left to the VM.
    pub(super) fn write_text(&mut self, text: &mut String, value: Val) -> Option<()> {
        match value.kind {
            Kind::Nil => text.push_str("nil"),
            Kind::False => text.push_str("false"),
            Kind::True => text.push_str("true"),
            Kind::Text => {
                self.heap.grow(self.heap.text(value)?.len())?;
                text.push_str(self.heap.text(value)?);
            }
            _ => {
                let whole = value.number()? as i64;
                let is_plain = whole.unsigned_abs() < 1 << 48 && Val::from(whole as f64) == value;
                write!(text, "{}", is_plain.then_some(whole)?).ok()?;
            }
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn are_equal(&self, a: Val, b: Val) -> Option<bool> {
        match a.kind {
            _ if a.kind != b.kind => Some(false),
            Kind::Number => Some(a.number() == b.number()),
            Kind::Vector => Some(a.vector() == b.vector()),
            Kind::Text | Kind::Table => self.are_objects_equal(a, b),
            _ => Some(a.bits == b.bits),
        }
    }

    fn are_objects_equal(&self, a: Val, b: Val) -> Option<bool> {
        if let (Some(one), Some(other)) = (self.heap.table(a), self.heap.table(b)) {
            return (one.metatable == Metatable::None || other.metatable == Metatable::None)
                .then_some(a == b);
        }
        if a == b || self.heap.is_constant(a.text()?) && self.heap.is_constant(b.text()?) {
            return Some(a == b);
        }
        let (one, other) = (self.heap.text(a)?, self.heap.text(b)?);
        self.charge((one.len().min(other.len()) / cost::BYTES_PER_STEP) as i64)?;
        Some(one == other)
    }

    pub(super) fn length(&self, value: Val) -> Option<Val> {
        let len = match self.heap.table(value) {
            Some(table) => (table.metatable != Metatable::Unknown).then_some(table.list.len())?,
            None => self.heap.text(value)?.len(),
        };
        Some((len as f64).into())
    }

    /// `object[key]`, for a table, a component, a vector or an entity.
    #[inline]
    pub(super) fn index(&mut self, object: Val, key: Val) -> Option<Val> {
        if let Some(table) = self.heap.table(object) {
            let found = match key.text() {
                Some(text) => self.key(text)?.and_then(|key| table.field(key)),
                None => key.index().and_then(|index| table.list.get(index).copied()),
            };
            return match found {
                Some(value) => (value.kind != Kind::Opaque).then_some(value),
                None => (table.metatable != Metatable::Unknown).then_some(Val::NIL),
            };
        }
        if let Some((id, component)) = object.component() {
            return self.read_field(id, self.heap.field(component, key)?);
        }
        if let Some(vector) = object.vector() {
            let axis =
                ["x", "y"].iter().position(|&axis| self.heap.text(key).is_some_and(|key| **key == *axis))?;
            return Some(f64::from(vector[axis]).into());
        }
        let (id, component) = (object.entity()?, self.heap.component(key)?);
        self.call.require(id, component).ok()?;
        Some(Val::of_component(id, component))
    }

    /// The constant that equals a string. Only constants are keys, and finding one hashes the string.
    #[inline]
    fn key(&self, text: usize) -> Option<Option<usize>> {
        if !self.heap.is_constant(text) {
            let len = self.heap.text(Val::in_heap(Kind::Text, text))?.len();
            self.charge((len / cost::BYTES_PER_STEP) as i64)?;
        }
        Some(self.heap.constant(text))
    }

    /// `object[key] = value`.
    #[inline]
    pub(super) fn assign(&mut self, object: Val, key: Val, value: Val) -> Option<()> {
        if let Some((id, component)) = object.component() {
            return self.write_field(id, self.heap.field(component, key)?, value);
        }
        let Some(text) = key.text() else {
            let index = key.index()?;
            let list = self.list_to_change(object)?;
            match (list.len().checked_sub(index)?, value.is_nil()) {
                (0, true) => {}
                (0, false) => return self.insert(object, None, value),
                (1, true) => _ = list.pop(),
                (_, true) => return None,
                (_, false) => list[index] = value,
            }
            return Some(());
        };
        let key = self.key(text)??;
        self.list_to_change(object)?;
        self.allocate(size_of::<Val>() + self.heap.table(object)?.fields.len())?;
        self.heap.tables[object.table()?].set_field(key, value);
        Some(())
    }

    fn list_to_change(&mut self, table: Val) -> Option<&mut Vec<Val>> {
        let table = self.heap.tables.get_mut(table.table()?)?;
        (!table.is_frozen).then_some(&mut table.list)
    }

    /// `table.insert`.
    pub(super) fn insert(&mut self, table: Val, position: Option<Val>, value: Val) -> Option<()> {
        let list = self.list_to_change(table).filter(|_| !value.is_nil())?;
        let index = position.map_or(Some(list.len()), Val::index)?;
        let moved = list.len().checked_sub(index)?;
        list.insert(index, value);
        self.allocate(size_of::<Val>())?;
        self.charge(moved as i64 / 4)
    }

    /// `table.remove`.
    pub(super) fn remove(&mut self, table: Val, position: Option<Val>) -> Option<Val> {
        let list = self.list_to_change(table)?;
        let Some(position) = position else { return Some(list.pop().unwrap_or(Val::NIL)) };
        let index = position.index().filter(|&index| index < list.len())?;
        let (removed, moved) = (list.remove(index), list.len() - index);
        self.charge(moved as i64 / 4)?;
        Some(removed)
    }

    /// `table.clone`.
    pub(super) fn clone_table(&mut self, table: Val) -> Option<Val> {
        let original = self.heap.table(table).filter(|table| table.metatable != Metatable::Unknown)?;
        let copy = self.new_table(original.list.len() + original.fields.len())?;
        let [original, clone] = self.heap.tables.get_disjoint_mut([table.table()?, copy]).ok()?;
        clone.list.extend(&original.list);
        clone.fields.extend(&original.fields);
        clone.metatable = original.metatable;
        // So that no table that can change holds something opaque.
        let mut values = clone.list.iter().chain(clone.fields.iter().map(|(_, value)| value));
        values.all(|value| value.kind != Kind::Opaque).then(|| Val::in_heap(Kind::Table, copy))
    }
}
