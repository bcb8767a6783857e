//! Gives a type to each parameter that has none.
//!
//! Without annotations, Luau makes a helper generic: it rejects some that work, and blames a mistake in one
//! on its callers. So a parameter gets the type that the engine passes it, or `Entity` if it is used as one,
//! or else `any`. A script's own global that hides one of the engine's gets a suffix, so that it has its own type.

use std::collections::{HashMap, HashSet};

use gaggle_world::Schema;
use luau_syntax::ast::{Expression, ExpressionKind, Function};
use luau_syntax::location::Position;

use super::functions::Functions;
use super::syntax::{global, global_call, keyed_items, member, string};
use super::syntax_tree::{LocalId, SyntaxTree, local_id};
use crate::definitions::{api, type_name};

/// Returns each annotation with its position, in order.
pub fn annotations(tree: &SyntaxTree, schema: &Schema) -> Vec<(Position, String)> {
    let passed = passed_types(tree, schema);
    let (entities, tested) = uses(tree, schema);
    let mut annotations = hidden_globals(tree);
    for &expression in &tree.expressions {
        let Some(function) = expression.as_function() else { continue };
        // Generic results that are inferred from one another can double in depth with each function.
        let is_generic = !function.generics.is_empty() || !function.generic_packs.is_empty();
        if let Some(parameters) =
            function.arg_location.filter(|_| is_generic && function.return_annotation.is_none())
        {
            annotations.push((parameters.end, ": (...any) ".into()));
        }
        let passed = passed.get(&std::ptr::from_ref(function));
        if passed.is_none() && has_context(tree, expression) {
            continue;
        }
        for (index, local) in function.args.iter().enumerate().filter(|(_, local)| local.annotation.is_none())
        {
            let ty = match passed.and_then(|types| types.get(index)) {
                Some(ty) => ty,
                None if !entities.contains(&local_id(local)) => "any",
                None if tested.contains(&local_id(local)) => "Entity?",
                None => "Entity",
            };
            annotations.push((local.location.end, format!(": {ty} ")));
        }
        if function.vararg && function.vararg_annotation.is_none() {
            annotations.push((function.vararg_location.end, ": any ".into()));
        }
    }
    annotations.sort_by_key(|(at, _)| (at.line, at.column));
    annotations
}

/// A suffix for each use of `session`, if the script sets that global as it loads.
fn hidden_globals(tree: &SyntaxTree) -> Vec<(Position, String)> {
    let uses =
        || tree.expressions.iter().copied().filter(|&expression| global(expression) == Some("session"));
    if !uses().any(|name| tree.is_written(name) && tree.functions_around(name).next().is_none()) {
        return Vec::new();
    }
    uses().map(|name| (name.location().end, "__".into())).collect()
}

/// Whether the function is written within a call whose own type says what it is passed.
fn has_context(tree: &SyntaxTree, function: Expression) -> bool {
    let call = tree.parent_expression(function).and_then(global_call);
    call.is_some_and(|(owner, name, _)| api::is_global(owner) || (owner, name) == ("table", "sort"))
}

/// The types of the first parameters of the functions that the engine calls.
fn passed_types<'ast>(
    tree: &SyntaxTree<'ast>,
    schema: &Schema,
) -> HashMap<*const Function<'ast>, Vec<String>> {
    let mut passed = HashMap::<_, Vec<String>>::new();
    let mut record = |body: Expression<'ast>, types: &[&str]| {
        let Some(function) = tree.resolve(body).as_function() else { return };
        let types = Vec::from_iter(types.iter().map(|&ty| ty.to_owned()));
        // A function that is used twice keeps the types that both uses share.
        let known = passed.entry(std::ptr::from_ref(function)).or_insert_with(|| types.clone());
        known.truncate(known.iter().zip(&types).take_while(|(a, b)| a == b).count());
    };
    let event = |name: &str| {
        let is_plain = schema.find_event(name).is_ok();
        let is_shadowed = schema.find_component(name).is_ok() || schema.find_resource(name).is_ok();
        if is_plain && !is_shadowed { type_name(name) } else { "any".into() }
    };
    for call in tree.expressions.iter().filter_map(|&expression| global_call(expression)) {
        match call {
            ("rule", "", &[_, _, body]) if body.as_function().is_none() => {
                record(body, &["Entity", "number"])
            }
            ("on" | "default", name, &[body]) if body.as_function().is_none() => {
                record(body, &[&event(name)])
            }
            ("hook", "", &[.., name, body]) => match string(name).filter(|name| !name.contains('.')) {
                Some(name) => record(body, &["Entity", &event(&name)]),
                None => record(body, &["Entity"]),
            },
            ("machine", "", &[field, states]) => {
                let field = string(tree.resolve(field)).and_then(|path| schema.find_field(&path).ok());
                let is_of_entity = field.is_some_and(|field| !schema.component(field.component).is_resource);
                let subject = if is_of_entity { "Entity" } else { "any" };
                let states = keyed_items(tree.resolve(states));
                for (name, _, body) in states.flat_map(|(_, _, state)| keyed_items(tree.resolve(state))) {
                    match name.as_str() {
                        "update" => record(body, &[subject, "number", "number"]),
                        _ => record(body, &[subject]),
                    }
                }
            }
            _ => {}
        }
    }
    passed
}

/// The locals that are used as entities and as nothing else, and those that are tested for nil.
fn uses(tree: &SyntaxTree, schema: &Schema) -> (HashSet<LocalId>, HashSet<LocalId>) {
    let mut entities = HashSet::new();
    let mut others = HashSet::new();
    let mut tested = HashSet::new();
    let functions = Functions::of(tree);
    for &expression in &tree.expressions {
        for (parameter, argument) in
            functions.called_by(expression).into_iter().flat_map(|called| called.parameters)
        {
            let is_fake_entity = argument.is_some_and(|argument| {
                keyed_items(tree.resolve(argument)).any(|(key, ..)| is_of_entity(&key, schema))
            });
            if is_fake_entity {
                others.insert(local_id(parameter));
            }
        }
        let ExpressionKind::Local { local, .. } = expression.kind() else { continue };
        let parent = tree.parent_expression(expression);
        let read =
            parent.filter(|&parent| member(parent).is_some_and(|(_, name, _)| is_of_entity(&name, schema)));
        if read.is_some() {
            entities.insert(local_id(local));
        }
        // A table can be tested for a key in this way, but an entity cannot be tested for a component.
        let may_be_table =
            read.is_some_and(|read| tree.is_condition(read)) || tree.is_type_tested(expression);
        if may_be_table {
            others.insert(local_id(local));
        }
        if tree.is_condition(expression) {
            tested.insert(local_id(local));
        }
    }
    (&entities - &others, tested)
}

/// Whether a key is one that nothing but an entity is likely to have.
pub fn is_of_entity(key: &str, schema: &Schema) -> bool {
    api::implies_entity(key) || key.starts_with(char::is_uppercase) && schema.find_component(key).is_ok()
}
