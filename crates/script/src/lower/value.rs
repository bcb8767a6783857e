//! What an expression is known to be.

use gaggle_world::ComponentId;

use super::calls::Intrinsic;
use super::program::{Builder, Function, Reg};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Val {
    Nil,
    Bool(Reg),
    Number(Reg),
    Vector([Reg; 3]),
    /// The register holds an index into the translator's strings.
    Text(Reg),
    /// The rule's own entity.
    Subject,
    Component(ComponentId),
    Resource(ComponentId),
    Time,
    Intrinsic(Intrinsic),
    /// A frozen table or a Luau function, by its index on the VM's stack.
    Table(i32),
    Function(i32),
    /// One or the other, of different kinds, as in `ready and speed`.
    Either(Reg, Box<[Val; 2]>),
}

impl Builder {
    pub fn select(&mut self, condition: Reg, a: Val, b: Val) -> Val {
        let mut pick = |a, b| self.apply(Function::Select, &[condition, a, b]);
        match (a, b) {
            (a, b) if a == b => a,
            (Val::Bool(a), Val::Bool(b)) => Val::Bool(pick(a, b)),
            (Val::Number(a), Val::Number(b)) => Val::Number(pick(a, b)),
            (Val::Text(a), Val::Text(b)) => Val::Text(pick(a, b)),
            (Val::Vector(a), Val::Vector(b)) => {
                Val::Vector(std::array::from_fn(|axis| pick(a[axis], b[axis])))
            }
            (a, b) => Val::Either(condition, Box::new([a, b])),
        }
    }

    pub fn truth(&mut self, value: &Val) -> Reg {
        match value {
            Val::Nil => self.constant(0.0),
            Val::Bool(reg) => *reg,
            Val::Either(condition, both) => {
                let (a, b) = (self.truth(&both[0]), self.truth(&both[1]));
                self.apply(Function::Select, &[*condition, a, b])
            }
            _ => self.constant(1.0),
        }
    }

    /// The value, for the entities for which it is true, or for those for which it is not.
    pub fn narrow(&mut self, value: Val, is_true: bool) -> Val {
        match value {
            Val::Bool(_) => Val::Bool(self.constant(is_true.into())),
            Val::Either(condition, both) => {
                let can_be = both.each_ref().map(|value| {
                    let truth = self.truth(value);
                    self.as_constant(truth) != Some((!is_true).into())
                });
                let [a, b] = both.map(|value| self.narrow(value, is_true));
                match can_be {
                    [true, true] => self.select(condition, a, b),
                    [true, false] => a,
                    [false, _] => b,
                }
            }
            value => value,
        }
    }
}

impl Val {
    /// How many alternatives it has.
    pub fn breadth(&self) -> usize {
        if let Self::Either(_, both) = self { both[0].breadth() + both[1].breadth() } else { 1 }
    }
}
