//! Compiles calls: of the game's own functions, of entities' methods, and of the engine's API.

use gaggle_catalog::CellRange;
use gaggle_world::builtin::CHUNK;
use gaggle_world::{Area, ClassId, ComponentSet, EntityId, EventId, Query};
use luau_syntax::ast::{Expression, ExpressionKind, TableItem};

use super::compiler::Compiler;
use super::frame::{Code, Frame};
use super::library::{Builtin, function, mathematics};
use super::value::{Kind, Val};
use crate::api::{to_cell, to_tile};
use crate::lower::{Intrinsic, SearchKind};

/// The most values in a call that follows a path.
const MAX_PATH: usize = 16;

impl<'ast> Compiler<'ast, '_> {
    pub fn builtin(&self, expression: Expression<'ast>) -> Option<Builtin> {
        self.builtins.get(&self.stack.identity(self.known(expression)?.index)).copied()
    }

    /// Also returns whether the call may give several values.
    pub fn call(
        &mut self,
        callee: Expression<'ast>,
        arguments: &[Expression<'ast>],
        is_method: bool,
    ) -> Option<(Code, bool)> {
        let mut arguments = arguments.to_vec();
        if is_method {
            let ExpressionKind::IndexName { expr, index, .. } = callee.kind() else { return None };
            arguments.insert(0, expr);
            if self.known(callee).is_none() {
                // A receiver gives one value, even if it is a call.
                let mut list = self.list(&arguments);
                list.is_open &= arguments.len() > 1;
                return Some((method(index.bytes(), list.closed())?, false));
            }
        }
        let code = match self.builtin(callee) {
            None => {
                let (helper, arguments) = (self.helper(self.known(callee)?.index)?, self.list(&arguments));
                let code = Code::new(move |frame| {
                    frame.invoke(helper, |frame, parameters| {
                        arguments.each(frame, |frame, value| parameters.push(frame, value))
                    })
                });
                return Some((code, true));
            }
            Some(Builtin::Lowered(Intrinsic::Assert)) => return assertion(self.list(&arguments).closed()),
            Some(Builtin::Lowered(Intrinsic::Search(kind))) => {
                let query = arguments.pop().and_then(|query| self.query(query))?;
                search(kind, query, arguments.iter().map(|&argument| self.expression(argument)).collect())
            }
            Some(Builtin::Lowered(intrinsic)) => mathematics(intrinsic, self.list(&arguments).closed()),
            Some(Builtin::Named(name @ ("__path_insert" | "__path_remove" | "__path_clear"))) => {
                // These are also passed the library's function, and the number of keys.
                let [_, key_count, rest @ ..] = &arguments[..] else { return None };
                let Code::Constant(key_count) = self.expression(*key_count) else { return None };
                table_function(name, key_count.index()? + 1, self.list(rest).closed())
            }
            Some(Builtin::Named(name)) => named(name, self.list(&arguments).closed()),
            Some(Builtin::Emit(kind)) => emit(kind, self.list(&arguments).closed()),
            Some(Builtin::Time) => None,
        };
        Some((code?, false))
    }

    /// A query that is a constant, or a literal of constants.
    fn query(&mut self, expression: Expression<'ast>) -> Option<Query> {
        let without = self.heap.intern("without");
        let mut query = Query::default().without([CHUNK]);
        let ExpressionKind::Table { items } = expression.kind() else {
            let Code::Constant(table) = self.expression(expression) else { return None };
            let table = self.heap.table(table).filter(|table| table.metatable == Default::default())?;
            self.add_components(&mut query.with, &table.list)?;
            match table.fields[..] {
                [] => {}
                [(key, names)] if key == without => {
                    self.add_components(&mut query.without, self.heap.table(names)?.as_list()?)?
                }
                _ => return None,
            }
            return Some(query);
        };
        let mut has_without = false;
        for item in items {
            match *item {
                TableItem::List { value } => self.add_component(&mut query.with, value)?,
                TableItem::Record { key, value } if !std::mem::replace(&mut has_without, true) => {
                    let ExpressionKind::Table { items } = value.kind() else { return None };
                    self.constant(key)?.text().filter(|&key| key == without)?;
                    for item in items {
                        let TableItem::List { value } = *item else { return None };
                        self.add_component(&mut query.without, value)?;
                    }
                }
                _ => return None,
            }
        }
        Some(query)
    }

    fn constant(&mut self, expression: Expression<'ast>) -> Option<Val> {
        if let Code::Constant(value) = self.expression(expression) { Some(value) } else { None }
    }

    fn add_component(&mut self, set: &mut ComponentSet, name: Expression<'ast>) -> Option<()> {
        let name = self.constant(name)?;
        self.add_components(set, &[name])
    }

    fn add_components(&self, set: &mut ComponentSet, names: &[Val]) -> Option<()> {
        for &name in names {
            set.insert(self.heap.component(name).filter(|&component| !set.contains(component))?);
        }
        Some(())
    }
}

/// A call of one of the engine's functions, which costs a step as it does in the VM.
fn native<const N: usize, R: Into<Val>>(
    arguments: Vec<Code>,
    body: impl Fn(&mut Frame, [Val; N]) -> Option<R> + 'static,
) -> Option<Code> {
    function(arguments, move |frame, values| frame.charge(1).and_then(|()| body(frame, values)))
}

/// The result of a function that returns nothing.
impl From<()> for Val {
    fn from((): ()) -> Self {
        Self::NIL
    }
}

fn assertion(arguments: Vec<Code>) -> Option<(Code, bool)> {
    if arguments.len() == 1 {
        return Some((function(arguments, |_, [value]| value.is_truthy().then_some(value))?, false));
    }
    let code = function(arguments, |frame, [value, message]| {
        frame.more_results.clear();
        frame.more_results.push(message);
        value.is_truthy().then_some(value)
    });
    Some((code?, true))
}

fn method(name: &[u8], arguments: Vec<Code>) -> Option<Code> {
    match name {
        b"has" => native(arguments, |frame, [e, name]| {
            frame.call.has(e.entity()?, frame.heap.component(name)?).ok()
        }),
        b"add" => native(arguments, |frame, [e, name]| {
            frame.call.add(e.entity()?, frame.heap.component(name)?).ok()
        }),
        b"remove" => native(arguments, |frame, [e, name]| {
            frame.call.remove(e.entity()?, frame.heap.component(name)?).ok()
        }),
        b"despawn" => native(arguments, |frame, [e]| frame.call.despawn(e.entity()?).ok()),
        b"become" => native(arguments, |frame, [e, name]| {
            frame.call.change_class(e.entity()?, frame.class(name)?).ok()
        }),
        b"teleport" => {
            native(arguments, |frame, [e, to]| frame.call.teleport(e.entity()?, to.vector()?).ok())
        }
        _ => None,
    }
}

fn search(kind: SearchKind, query: Query, arguments: Vec<Code>) -> Option<Code> {
    let area = |[center, radius]: [Val; 2]| Some(Area::new(center.vector()?, radius.number()?));
    match kind {
        SearchKind::Count => native(arguments, move |frame, []| Some(frame.call.count(&query).ok()? as f64)),
        SearchKind::Nearest => {
            native(arguments, move |frame, values| frame.call.nearest(area(values)?, &query).ok())
        }
        SearchKind::All => native(arguments, move |frame, []| {
            let found = frame.call.all(&query).ok()?;
            frame.entities(&found)
        }),
        SearchKind::Near => native(arguments, move |frame, values| {
            let found = frame.call.near(area(values)?, &query).ok()?;
            frame.entities(&found)
        }),
    }
}

fn emit(kind: EventId, mut arguments: Vec<Code>) -> Option<Code> {
    if arguments.is_empty() {
        arguments.push(Code::new(|frame| Some(Val::in_heap(Kind::Table, frame.new_table(0)?))));
    }
    native(arguments, move |frame, [fields]| {
        let fields = frame.export_record(&frame.schema.event(kind).record, fields)?;
        frame.call.emit(kind, fields, None).ok()
    })
}

fn named(name: &str, arguments: Vec<Code>) -> Option<Code> {
    match (name, arguments.len()) {
        ("tostring", _) => function(arguments, |frame, [value]| {
            let mut text = String::new();
            // A function that returns nothing gives nil here, and `tostring` tells the two apart.
            frame.write_text(&mut text, Some(value).filter(|value| !value.is_nil())?)?;
            frame.new_text(text.into())
        }),
        ("table.clone", _) => native(arguments, |frame, [table]| frame.clone_table(table)),
        ("table.insert", 2) => native(arguments, |frame, [table, value]| frame.insert(table, None, value)),
        ("table.insert", _) => {
            native(arguments, |frame, [table, at, value]| frame.insert(table, Some(at), value))
        }
        ("table.remove", 1) => native(arguments, |frame, [table]| frame.remove(table, None)),
        ("table.remove", _) => native(arguments, |frame, [table, at]| frame.remove(table, Some(at))),
        ("world.spawn", 1) => {
            native(arguments, |frame, [class]| frame.call.spawn(frame.class(class)?, None).ok())
        }
        ("world.spawn", _) => native(arguments, |frame, [class, at]| {
            frame.call.spawn(frame.class(class)?, Some(at.vector()?)).ok()
        }),
        ("world.tilemap", _) => {
            native(arguments, |frame, [name]| frame.call.find_tilemap(frame.heap.text(name)?).ok())
        }
        ("world.me", _) => native(arguments, |frame, []| frame.call.me().ok()),
        ("tiles.get", _) => native(arguments, |frame, [layer, cell]| {
            Some(f64::from(frame.call.tile(layer.entity()?, to_cell(cell.vector()?)?).ok()?.number()))
        }),
        ("tiles.set", _) => native(arguments, |frame, [layer, cell, tile]| {
            let cell = to_cell(cell.vector()?)?;
            frame
                .call
                .fill_tiles(layer.entity()?, CellRange::between(cell, cell), to_tile(tile.number()?)?)
                .ok()
        }),
        ("tiles.cell_at", _) => native(arguments, |frame, [layer, point]| {
            let point = point.vector().filter(|point| point.is_finite())?;
            Some(frame.call.cell_at(layer.entity()?, point).ok()?.as_vec2())
        }),
        ("tiles.center_of", _) => native(arguments, |frame, [layer, cell]| {
            frame.call.cell_center(layer.entity()?, to_cell(cell.vector()?)?).ok()
        }),
        ("__path_get", _) => path(arguments, |frame, root, keys| frame.path_get(root, keys)),
        ("__path_len", _) => path(arguments, |frame, root, keys| frame.path_len(root, keys)),
        ("__path_set", _) => path(arguments, |frame, root, rest| {
            let (&value, keys) = rest.split_last()?;
            frame.path_set(root, keys, value)
        }),
        _ => None,
    }
}

fn table_function(name: &str, key_count: usize, arguments: Vec<Code>) -> Option<Code> {
    match name {
        "__path_insert" => {
            path(arguments, move |frame, root, rest| match rest.split_at_checked(key_count)? {
                (keys, &[value]) => frame.path_insert(root, keys, None, value),
                (keys, &[at, value]) => frame.path_insert(root, keys, Some(at), value),
                _ => None,
            })
        }
        "__path_remove" => path(arguments, move |frame, root, rest| {
            let (keys, position) = rest.split_at_checked(key_count)?;
            frame.path_remove(root, keys, position.first().copied())
        }),
        _ => path(arguments, move |frame, root, rest| frame.path_clear(root, rest.get(..key_count)?)),
    }
}

/// A call that takes a root, and then any number of values.
fn path<R: Into<Val>>(
    arguments: Vec<Code>,
    body: impl Fn(&mut Frame, Val, &[Val]) -> Option<R> + 'static,
) -> Option<Code> {
    (2..=MAX_PATH).contains(&arguments.len()).then_some(Code::new(move |frame| {
        let mut values = [Val::NIL; MAX_PATH];
        for (value, argument) in values.iter_mut().zip(&arguments) {
            *value = argument.run(frame)?;
        }
        frame.charge(1)?;
        body(frame, values[0], &values[1..arguments.len()]).map(Into::into)
    }))
}

impl Frame<'_> {
    fn class(&self, name: Val) -> Option<ClassId> {
        self.schema.find_class(self.heap.text(name)?).ok()
    }

    fn entities(&mut self, ids: &[EntityId]) -> Option<Val> {
        let table = self.new_table(ids.len())?;
        self.heap.tables[table].list.extend(ids.iter().copied().map(Val::from));
        Some(Val::in_heap(Kind::Table, table))
    }
}
