//! Compiles expressions. One that is not supported becomes code that bails when it is reached.

use gaggle_world::{FieldId, cost};
use luau_syntax::ast::{BinaryOp, Expression, ExpressionKind, TableItem, UnaryOp};

use super::compiler::Compiler;
use super::frame::{Code, CodeList, Frame};
use super::library::Builtin;
use super::operators;
use super::value::{Kind, Val};
use crate::lower::local_id;

impl<'ast> Compiler<'ast, '_> {
    pub fn expression(&mut self, expression: Expression<'ast>) -> Code {
        self.node(|this| this.try_expression(expression)).unwrap_or_else(Code::bail)
    }

    pub fn list(&mut self, expressions: &[Expression<'ast>]) -> CodeList {
        let mut list = CodeList { codes: Vec::new(), is_open: false };
        for &expression in expressions {
            let (code, is_open) = match expression.kind() {
                ExpressionKind::Call { func, args, self_call, .. } => {
                    self.node(|this| this.call(func, args, self_call)).unwrap_or((Code::bail(), false))
                }
                _ => (self.expression(expression), false),
            };
            list.codes.push(code);
            list.is_open = is_open;
        }
        list
    }

    fn try_expression(&mut self, expression: Expression<'ast>) -> Option<Code> {
        if let Some(known) = self.known(expression) {
            return self.import(known).map(Code::Constant);
        }
        Some(match expression.kind() {
            ExpressionKind::Nil => Code::Constant(Val::NIL),
            ExpressionKind::Boolean(flag) => Code::Constant(flag.into()),
            ExpressionKind::Number { value, .. } => Code::Constant(value.into()),
            ExpressionKind::String { value, .. } => Code::Constant(self.text(value.as_bytes())?),
            ExpressionKind::Grouped(inner) => self.expression(inner),
            // Luau gives only the first value of a call in a cast.
            ExpressionKind::TypeAssertion { expr, .. } => self.expression(expr),
            ExpressionKind::Local { local, .. } => match self.locals.get(&local_id(local)) {
                Some(&index) => Code::Local(index),
                None => self.folded(local)?,
            },
            ExpressionKind::IndexName { expr, index, .. } => self.member(expr, index.bytes())?,
            ExpressionKind::IndexExpr { expr, index } => {
                let (object, key) = (self.expression(expr), self.expression(index));
                Code::new(move |frame| {
                    let (object, key) = (object.run(frame)?, key.run(frame)?);
                    frame.index(object, key)
                })
            }
            ExpressionKind::Call { func, args, self_call, .. } => self.call(func, args, self_call)?.0,
            ExpressionKind::Unary { op, rhs } => unary(op, self.expression(rhs)),
            ExpressionKind::Binary { lhs, op, rhs } => binary(op, self.expression(lhs), self.expression(rhs)),
            ExpressionKind::If {
                condition, then_expression, else_expression, condition_local: None, ..
            } => {
                let [condition, yes, no] =
                    [condition, then_expression, else_expression].map(|part| self.expression(part));
                Code::new(
                    move |frame| {
                        if condition.run(frame)?.is_truthy() { yes.run(frame) } else { no.run(frame) }
                    },
                )
            }
            ExpressionKind::Table { items } => self.table(items)?,
            ExpressionKind::InterpString { strings, expressions } => {
                let mut parts = Vec::new();
                for (at, text) in strings.iter().enumerate() {
                    parts.push(Code::Constant(self.text(text.as_bytes())?));
                    parts.extend(expressions.get(at).map(|&part| self.expression(part)));
                }
                interpolation(parts)
            }
            _ => return None,
        })
    }

    /// If `component.name` is written as `entity.Component.field`, returns the entity's expression and that field.
    pub fn field(&mut self, component: Expression<'ast>, name: Val) -> Option<(Expression<'ast>, FieldId)> {
        let ExpressionKind::IndexName { expr, index, .. } = component.kind() else { return None };
        let component_name = self.text(index.bytes())?;
        let field = self.heap.field(self.heap.component(component_name)?, name)?;
        self.known(component).is_none().then_some((expr, field))
    }

    fn member(&mut self, object: Expression<'ast>, name: &[u8]) -> Option<Code> {
        let key = self.text(name)?;
        if self.builtin(object) == Some(Builtin::Time) {
            return match name {
                b"tick" => Some(Code::new(|frame| Some((frame.call.world().scene_tick() as f64).into()))),
                b"scene_ms" => Some(Code::new(|frame| Some(frame.call.world().scene_ms().into()))),
                _ => None,
            };
        }
        if let Some((entity, field)) = self.field(object, key) {
            let entity = self.expression(entity);
            return Some(Code::new(move |frame| {
                let id = entity.run(frame)?.entity()?;
                // The VM checks for the component first, and pays for that too.
                frame.charge(cost::FIELD)?;
                frame.read_field(id, field)
            }));
        }
        let object = self.expression(object);
        Some(match name {
            b"x" => property(object, key, Kind::Vector, |_, value| Some(f64::from(value.vector()?.x).into())),
            b"y" => property(object, key, Kind::Vector, |_, value| Some(f64::from(value.vector()?.y).into())),
            b"id" => property(object, key, Kind::Entity, |_, value| Some((value.entity()?.0 as f64).into())),
            b"alive" => property(object, key, Kind::Entity, |frame, value| {
                Some(frame.call.is_alive(value.entity()?).into())
            }),
            b"owner" => property(object, key, Kind::Entity, |frame, value| {
                Some(frame.call.owner(value.entity()?).ok()?.into())
            }),
            b"class" => {
                let schema = &self.stack.host().schema;
                let names =
                    Vec::from_iter(schema.classes().iter().map(|class| self.heap.intern(&class.name)));
                property(object, key, Kind::Entity, move |frame, value| {
                    let class = frame.call.class(value.entity()?).ok()?;
                    Some(Val::in_heap(Kind::Text, *names.get(class.0 as usize)?))
                })
            }
            _ => Code::new(move |frame| {
                let object = object.run(frame)?;
                frame.index(object, key)
            }),
        })
    }

    fn table(&mut self, items: &[TableItem<'ast>]) -> Option<Code> {
        let mut entries = Vec::new();
        for (at, item) in items.iter().enumerate() {
            entries.push(match *item {
                TableItem::List { value } if at + 1 == items.len() => {
                    (None, self.list(&[value]).closed().pop()?)
                }
                TableItem::List { value } => (None, self.expression(value)),
                TableItem::Record { key, value } | TableItem::General { key, value } => {
                    let Code::Constant(key) = self.expression(key) else { return None };
                    (Some(key.text()?), self.expression(value))
                }
            });
        }
        Some(Code::new(move |frame| {
            let table = frame.new_table(entries.len())?;
            for (key, code) in &entries {
                let value = code.run(frame)?;
                match *key {
                    Some(key) => frame.heap.tables[table].set_field(key, value),
                    None if value.is_nil() => return None,
                    None => frame.heap.tables[table].list.push(value),
                }
            }
            Some(Val::in_heap(Kind::Table, table))
        }))
    }
}

/// A name that one kind of value has built in, and that a table or a component may have too.
fn property(object: Code, key: Val, kind: Kind, read: impl Fn(&Frame, Val) -> Option<Val> + 'static) -> Code {
    Code::new(move |frame| {
        let object = object.run(frame)?;
        if object.kind == kind { read(frame, object) } else { frame.index(object, key) }
    })
}

fn unary(op: UnaryOp, operand: Code) -> Code {
    match (op, &operand) {
        (UnaryOp::Negate, Code::Constant(value)) if let Some(number) = value.number() => {
            Code::Constant((-number).into())
        }
        (UnaryOp::Negate, _) => Code::new(move |frame| {
            let value = operand.run(frame)?;
            value.number().map(|number| (-number).into()).or_else(|| Some((-value.vector()?).into()))
        }),
        (UnaryOp::Not, _) => Code::new(move |frame| Some((!operand.run(frame)?.is_truthy()).into())),
        (UnaryOp::Length, _) => Code::new(move |frame| {
            let value = operand.run(frame)?;
            frame.length(value)
        }),
    }
}

fn binary(op: BinaryOp, left: Code, right: Code) -> Code {
    match op {
        BinaryOp::And => Code::new(move |frame| {
            let value = left.run(frame)?;
            if value.is_truthy() { right.run(frame) } else { Some(value) }
        }),
        BinaryOp::Or => Code::new(move |frame| {
            let value = left.run(frame)?;
            if value.is_truthy() { Some(value) } else { right.run(frame) }
        }),
        op => operators::binary(op, left, right),
    }
}

fn interpolation(parts: Vec<Code>) -> Code {
    Code::new(move |frame| {
        let mut text = String::with_capacity(64);
        for part in &parts {
            let value = part.run(frame)?;
            frame.write_text(&mut text, value)?;
        }
        frame.new_text(text.into())
    })
}
