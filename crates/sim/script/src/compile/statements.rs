//! Compiles statements. One that is not supported becomes code that bails when it is reached.

use gaggle_world::{FieldId, cost};
use luau_syntax::ast::{
    Block, Expression, ExpressionKind, Statement, StatementGenericFor, StatementNumericFor, StatementView,
};

use super::compiler::Compiler;
use super::frame::{Action, Code, CodeList, Flow, Frame};
use super::library::Builtin;
use super::operators::{Operator, with_operator};
use super::value::{Kind, Val};
use crate::lower::{Intrinsic, local_id};

/// What an assignment changes.
enum Target {
    Local(usize),
    /// A field of the entity that the code gives.
    Field(Code, FieldId),
    Index(Code, Code),
}

/// A target whose expressions have been evaluated.
type Place = [Val; 2];

impl Target {
    #[inline(always)]
    fn place(&self, frame: &mut Frame) -> Option<Place> {
        Some(match self {
            Self::Local(_) => [Val::NIL; 2],
            Self::Field(entity, field) => {
                let entity = entity.run(frame)?;
                frame.call.require(entity.entity()?, field.component).ok()?;
                [entity, Val::NIL]
            }
            Self::Index(object, key) => [object.run(frame)?, key.run(frame)?],
        })
    }

    #[inline(always)]
    fn write(&self, frame: &mut Frame, [object, key]: Place, value: Val) -> Option<Flow> {
        match *self {
            Self::Local(local) => *frame.local(local) = value,
            Self::Field(_, field) => frame.write_field(object.entity()?, field, value)?,
            Self::Index(..) => frame.assign(object, key, value)?,
        }
        Some(Flow::Next)
    }
}

/// Ends one iteration of a loop, given how its body ended.
macro_rules! end_iteration {
    ($frame:expr, $flow:expr) => {
        match $flow {
            Flow::Next | Flow::Continue => $frame.count_steps(1)?,
            Flow::Break => return Some(Flow::Next),
            Flow::Return => return Some(Flow::Return),
        }
    };
}

impl<'ast> Compiler<'ast, '_> {
    pub fn block(&mut self, block: Block<'ast>) -> Action {
        let actions = Vec::from_iter(block.as_slice().iter().map(|&statement| self.statement(statement)));
        match <[Action; 1]>::try_from(actions) {
            Ok([only]) => only,
            Err(actions) => Box::new(move |frame| {
                for action in &actions {
                    match action(frame)? {
                        Flow::Next => {}
                        flow => return Some(flow),
                    }
                }
                Some(Flow::Next)
            }),
        }
    }

    fn statement(&mut self, statement: Statement<'ast>) -> Action {
        self.node(|this| this.try_statement(statement)).unwrap_or_else(|| Box::new(|_| None))
    }

    fn try_statement(&mut self, statement: Statement<'ast>) -> Option<Action> {
        Some(match statement.view() {
            StatementView::Block(block) => self.block(block),
            StatementView::If(branch) if branch.condition_local.is_none() => {
                let (condition, yes) = (self.expression(branch.condition), self.block(branch.then_body));
                let no = branch.else_body.map(|body| self.statement(body));
                Box::new(move |frame| match (condition.run(frame)?.is_truthy(), &no) {
                    (true, _) => yes(frame),
                    (false, Some(no)) => no(frame),
                    (false, None) => Some(Flow::Next),
                })
            }
            StatementView::Return(exit) => return_values(self.list(exit.expressions)),
            StatementView::Break => Box::new(|_| Some(Flow::Break)),
            StatementView::Continue => Box::new(|_| Some(Flow::Continue)),
            StatementView::Local(locals) => {
                let targets =
                    locals.bindings.iter().map(|local| Target::Local(self.declare(local))).collect();
                assignment(targets, self.list(locals.values))?
            }
            StatementView::Assign(assign) => {
                let targets = assign.vars.iter().map(|&target| self.target(target)).collect::<Option<_>>()?;
                assignment(targets, self.list(assign.values))?
            }
            StatementView::CompoundAssign(assign) => {
                let (target, operand) = (self.target(assign.var)?, self.expression(assign.value));
                with_operator!(assign.op, compound_assignment(target, operand))
            }
            StatementView::Expression(call) => {
                let call = self.expression(call.expr);
                Box::new(move |frame| call.run(frame).map(|_| Flow::Next))
            }
            StatementView::TypeAlias(_) => Box::new(|_| Some(Flow::Next)),
            StatementView::NumericFor(tree) => self.numeric_for(tree),
            StatementView::GenericFor(tree) => self.generic_for(tree)?,
            StatementView::While(tree) => {
                let (condition, body) = (self.expression(tree.condition), self.block(tree.body));
                Box::new(move |frame| {
                    while condition.run(frame)?.is_truthy() {
                        end_iteration!(frame, body(frame)?);
                    }
                    Some(Flow::Next)
                })
            }
            StatementView::Repeat(tree) => {
                let (body, condition) = (self.block(tree.body), self.expression(tree.condition));
                Box::new(move |frame| {
                    loop {
                        end_iteration!(frame, body(frame)?);
                        if condition.run(frame)?.is_truthy() {
                            return Some(Flow::Next);
                        }
                    }
                })
            }
            _ => return None,
        })
    }

    fn target(&mut self, target: Expression<'ast>) -> Option<Target> {
        Some(match target.kind() {
            ExpressionKind::Local { local, .. } => Target::Local(*self.locals.get(&local_id(local))?),
            ExpressionKind::IndexName { expr, index, .. } => {
                let key = self.text(index.bytes())?;
                match self.field(expr, key) {
                    Some((entity, field)) => Target::Field(self.expression(entity), field),
                    None => Target::Index(self.expression(expr), Code::Constant(key)),
                }
            }
            ExpressionKind::IndexExpr { expr, index } => {
                Target::Index(self.expression(expr), self.expression(index))
            }
            _ => return None,
        })
    }

    fn numeric_for(&mut self, tree: &'ast StatementNumericFor<'ast>) -> Action {
        let (start, limit) = (self.expression(tree.start), self.expression(tree.limit));
        let step = tree.step.map_or(Code::Constant(1.0.into()), |step| self.expression(step));
        let (local, body) = (self.declare(tree.name), self.block(tree.body));
        Box::new(move |frame| {
            let mut index = start.run(frame)?.number()?;
            let (limit, step) = (limit.run(frame)?.number()?, step.run(frame)?.number()?);
            while if step > 0.0 { index <= limit } else { limit <= index } {
                *frame.local(local) = index.into();
                end_iteration!(frame, body(frame)?);
                index += step;
            }
            Some(Flow::Next)
        })
    }

    /// Only over a list, because the order of any other keys is the VM's own.
    fn generic_for(&mut self, tree: &'ast StatementGenericFor<'ast>) -> Option<Action> {
        let &[mut head] = tree.values else { return None };
        if let ExpressionKind::Call { func, args: &[list], self_call: false, .. } = head.kind()
            && self.builtin(func) == Some(Builtin::Lowered(Intrinsic::Iterate))
        {
            head = list;
        }
        let head = self.list(&[head]).closed().pop()?;
        let (position, element) = match Vec::from_iter(tree.names.iter().map(|local| self.declare(local)))[..]
        {
            [position] => (position, None),
            [position, element] => (position, Some(element)),
            _ => return None,
        };
        let body = self.block(tree.body);
        Some(Box::new(move |frame| {
            let table = head.run(frame)?;
            let mut index = 0;
            while let Some(&value) = frame.heap.table(table)?.as_list()?.get(index) {
                index += 1;
                *frame.local(position) = (index as f64).into();
                if let Some(element) = element {
                    *frame.local(element) = (value.kind != Kind::Opaque).then_some(value)?;
                }
                end_iteration!(frame, body(frame)?);
            }
            Some(Flow::Next)
        }))
    }
}

fn return_values(mut values: CodeList) -> Action {
    if values.codes.len() > 1 {
        return Box::new(move |frame| {
            let mut results = Vec::new();
            values.each(frame, |_, value| results.push(value))?;
            frame.result = results.remove(0);
            frame.more_results = results;
            Some(Flow::Return)
        });
    }
    let value = values.codes.pop().unwrap_or(Code::Constant(Val::NIL));
    Box::new(move |frame| {
        frame.result = value.run(frame)?;
        if !values.is_open {
            frame.more_results.clear();
        }
        Some(Flow::Return)
    })
}

fn assignment(mut targets: Vec<Target>, mut values: CodeList) -> Option<Action> {
    const MAX_TARGETS: usize = 8;
    if targets.len() == 1 && values.codes.len() == 1 {
        let value = values.codes.pop()?;
        return Some(match targets.pop()? {
            Target::Local(local) => Box::new(move |frame| {
                *frame.local(local) = value.run(frame)?;
                Some(Flow::Next)
            }),
            target => Box::new(move |frame| {
                let (place, value) = (target.place(frame)?, value.run(frame)?);
                target.write(frame, place, value)
            }),
        });
    }
    (targets.len() <= MAX_TARGETS).then_some(Box::new(move |frame| {
        let mut writes = [([Val::NIL; 2], Val::NIL); MAX_TARGETS];
        for (target, (place, _)) in targets.iter().zip(&mut writes) {
            *place = target.place(frame)?;
        }
        let mut unset = writes.iter_mut();
        values.each(frame, |_, value| unset.next().into_iter().for_each(|write| write.1 = value))?;
        for (target, (place, value)) in targets.iter().zip(writes) {
            target.write(frame, place, value)?;
        }
        Some(Flow::Next)
    }))
}

fn compound_assignment(target: Target, operand: Code, operator: impl Operator) -> Action {
    match target {
        Target::Local(local) => Box::new(move |frame| {
            let (old, operand) = (*frame.local(local), operand.run(frame)?);
            *frame.local(local) = operator(frame, old, operand)?;
            Some(Flow::Next)
        }),
        Target::Field(entity, field) => Box::new(move |frame| {
            let id = entity.run(frame)?.entity()?;
            frame.charge(cost::FIELD)?;
            let (old, operand) = (frame.read_field(id, field)?, operand.run(frame)?);
            let new = operator(frame, old, operand)?;
            frame.write_field(id, field, new).map(|()| Flow::Next)
        }),
        Target::Index(object, key) => Box::new(move |frame| {
            let (object, key) = (object.run(frame)?, key.run(frame)?);
            let (old, operand) = (frame.index(object, key)?, operand.run(frame)?);
            let new = operator(frame, old, operand)?;
            frame.assign(object, key, new).map(|()| Flow::Next)
        }),
    }
}
