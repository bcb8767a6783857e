//! Finds members that are undeclared, hidden from this side or read-only.

use gaggle_project::Severity;
use gaggle_world::{ComponentId, SeenBy, did_you_mean, nearest_name};
use luau_analysis::types::PrimitiveTypeKind;
use luau_syntax::ast::{BinaryOp, Expression, ExpressionKind};
use luau_syntax::location::Location;

use super::ScriptChecker;
use super::implied::is_typo;
use crate::definitions::{Declaration, api};
use crate::scripts::syntax::{global, global_call, member, number};
use crate::scripts::types::TableShape;
use gaggle_world::Folder;

impl<'ast> ScriptChecker<'_, 'ast> {
    pub(super) fn check_members(&self) {
        for &expression in &self.tree.expressions {
            self.check_index(expression);
            let Some((owner, name, location)) = member(expression) else { continue };
            let Some(shape) = self.types.shape_of(owner).filter(|shape| shape.is_defined || shape.is_extern)
            else {
                continue;
            };
            let is_written = self.tree.is_written(expression);
            match shape.members.get(&name) {
                None if self.is_open(owner, &shape) => {}
                None if is_data(&shape) && self.is_optional_key(&name) => {
                    self.check_optional_key(expression, &shape)
                }
                None => {
                    self.error(location, self.no_member(owner, &shape, &name));
                    self.record_missing(&shape, &name, || self.implied_by_use(expression));
                }
                Some(member) if is_written && member.write_ty.is_none() => {
                    self.error(location, self.read_only(owner, &shape, &name))
                }
                Some(_)
                    if is_written
                        && shape.is_entity()
                        && self.folder == Folder::CLIENT
                        && name == "owner" =>
                {
                    self.error(location, "only the server can set an entity's owner".into())
                }
                Some(_) if is_written => self.check_is_not_servers_player(owner, &shape, location),
                Some(_) => {}
            }
        }
    }

    /// Whether the script shows, anywhere, that it expects some tables not to have the key.
    pub(super) fn is_optional_key(&self, name: &str) -> bool {
        let is_tested = |read: Expression<'ast>| {
            use BinaryOp::{And, Equal, NotEqual, Or};
            let parent = self.tree.parent_expression(read).map(|parent| parent.kind());
            matches!(parent, Some(ExpressionKind::Binary { op: And | Or | Equal | NotEqual, .. }))
                || self.tree.is_condition(read)
                || self.tree.is_type_tested(read)
        };
        let mut reads = self.tree.expressions.iter().filter(|&&read| is_tested(read));
        reads.any(|&read| member(self.tree.resolve(read)).is_some_and(|(_, key, _)| key == name))
    }

    /// Only warns about a likely typo, since an optional key that resembles another may still be intended.
    pub(super) fn check_optional_key(&self, expression: Expression<'ast>, shape: &TableShape) {
        if let Some((owner, name, location)) = member(expression)
            && let Some(known) = shape.member_names().find(|known| is_typo(&name, known))
        {
            let message = format!("{} has no `{name}`; did you mean `{known}`?", self.quoted(owner));
            self.report(Severity::Warning, location, message);
        }
    }

    pub(super) fn check_is_not_servers_player(
        &self,
        component: Expression<'ast>,
        shape: &TableShape,
        location: Location,
    ) {
        if self.is_servers_player(component, shape) {
            let message = "client/ cannot change the player's entity; do it in shared/, or send a command";
            self.error(location, message.into())
        }
    }

    /// Whether it is a component of `world.me()` that is not the client's own.
    fn is_servers_player(&self, component: Expression<'ast>, shape: &TableShape) -> bool {
        let Some(&Declaration::Component(id)) = shape.declaration else { return false };
        let Some((entity, ..)) = member(self.tree.resolve(component)) else { return false };
        let entity = match global_call(self.tree.resolve(entity)) {
            Some(("assert", "", &[entity, ..])) => entity,
            _ => entity,
        };
        self.folder == Folder::CLIENT
            && self.schema.component(id).seen_by != SeenBy::Client
            && matches!(global_call(self.tree.resolve(entity)), Some(("world", "me", _)))
    }

    fn check_index(&self, expression: Expression<'ast>) {
        let ExpressionKind::IndexExpr { expr: list, index } = expression.kind() else { return };
        if number(index).is_some_and(|index| index < 1.0)
            && self.types.shape_of(list).is_some_and(|shape| shape.is_defined && self.types.is_list(&shape))
            && !self.may_be_map(list)
        {
            self.error(index.location(), "a list counts from 1".into());
        }
    }

    /// Whether it can have more members than its type lists, like a map or a clone.
    fn is_open(&self, owner: Expression<'ast>, shape: &TableShape) -> bool {
        // A test of one of a map's keys gives it that key as a read-only member.
        let is_tested =
            shape.name.is_empty() && shape.members.values().all(|member| member.write_ty.is_none());
        let is_map = (shape.members.is_empty() || is_tested)
            && shape.indexer.is_some_and(|indexer| {
                !self.types.is_primitive(indexer.index_type, PrimitiveTypeKind::Number)
            });
        is_map || matches!(global_call(self.tree.resolve(owner)), Some(("table", "clone", _)))
    }

    pub(super) fn no_member(&self, owner: Expression<'ast>, shape: &TableShape, name: &str) -> String {
        let advice = did_you_mean(name, shape.member_names());
        let label = global(self.tree.resolve(owner)).or(self.written(owner)).unwrap_or("this");
        let shown = if shape.is_entity() { name.to_owned() } else { format!("{label}.{name}") };
        let api_name = if ["Entity", "World"].contains(&&*shape.name) { &shape.name } else { label };
        if let Some(message) = api::other_side(api_name, name, &shown, self.folder) {
            return message;
        }
        match shape.declaration {
            Some(&Declaration::Component(id)) => self.no_field(id, name, &advice),
            Some(Declaration::Record { name: record, .. }) => {
                format!("{record} has no field `{name}`{advice}")
            }
            None if shape.is_entity() => self.not_of_entity(shape, name),
            None if shape.name == "World" => self.not_of_world(shape, name),
            None if shape.name == "vector" => format!("a vec2 has only `x` and `y`{}", vector_advice(name)),
            None if self.types.is_list(shape) && shape.members.is_empty() => {
                let advice = if ["length", "len", "count", "size", "n"].contains(&name) {
                    "; `#` before it gives its length"
                } else {
                    ""
                };
                format!("{} is a list, which has no `{name}`{advice}", self.quoted(owner))
            }
            None => match label.rsplit('.').next().unwrap_or_default() {
                verb @ ("emit" | "send" | "post" | "on" | "default") => self.no_event(verb, name, &advice),
                "input" => format!("there is no action `{name}`{advice}"),
                _ => format!("`{label}` has no `{name}`{advice}"),
            },
        }
    }

    fn no_field(&self, id: ComponentId, name: &str, advice: &str) -> String {
        let component = self.schema.component(id);
        let hidden = component
            .find_field(name)
            .ok()
            .and_then(|index| self.folder.check_field(self.schema, id.field(index)).err());
        hidden.map_or_else(
            || format!("{} has no field `{name}`{advice}", component.name),
            |fault| fault.message,
        )
    }

    fn hidden(&self, id: ComponentId) -> Option<String> {
        self.folder.check_component(self.schema, id).err().map(|fault| fault.message)
    }

    fn not_of_entity(&self, shape: &TableShape, name: &str) -> String {
        if let Some(message) = self.schema.find_component(name).ok().and_then(|id| self.hidden(id)) {
            return message;
        }
        if self.schema.find_resource(name).is_ok() {
            return format!("{name} is a resource: use world.{name}");
        }
        let components = shape.member_names().filter_map(|member| self.schema.find_component(member).ok());
        let holder =
            components.filter(|&id| self.schema.component(id).find_field(name).is_ok()).min_by_key(|id| id.0);
        let nearest = nearest_name(name, shape.member_names());
        match holder.filter(|_| nearest.is_none_or(|nearest| !nearest.eq_ignore_ascii_case(name))) {
            Some(id) => format!(
                "an entity has no `{name}`; did you mean `{}.{name}`?",
                self.schema.component(id).name
            ),
            None => format!("an entity has no `{name}`{}", did_you_mean(name, nearest)),
        }
    }

    fn not_of_world(&self, shape: &TableShape, name: &str) -> String {
        match self.schema.find_resource(name).ok().and_then(|id| self.hidden(id)) {
            Some(message) => message,
            None if self.schema.find_component(name).is_ok() => {
                format!("{name} is a component: an entity has it, and not the world")
            }
            None => format!("`world` has no `{name}`{}", did_you_mean(name, shape.member_names())),
        }
    }

    fn no_event(&self, verb: &str, name: &str, advice: &str) -> String {
        match self.schema.find_event(name).map(|id| self.schema.event(id)) {
            Ok(event) if event.is_message() && [Folder::SHARED, Folder::CLIENT].contains(&self.folder) => {
                format!("{name} is a message between rooms, which only server/ and hub/ have")
            }
            Ok(event) if event.can_be_posted() => {
                format!("{name} is a message between rooms: use post.{name}")
            }
            Ok(event) if verb == "post" && !event.is_message() => {
                format!("only a message can be posted, and {name} is not under [messages]")
            }
            Err(_) if verb == "post" => format!("there is no message `{name}`{advice}"),
            Ok(event) if event.is_command() => {
                format!("{name} is a command: a client sends it with send.{name}")
            }
            Ok(_) if verb == "send" => format!("{name} is an event, not a command: use emit.{name}"),
            Ok(_) => format!("only the engine raises {name}"),
            Err(_) => {
                format!("there is no {} `{name}`{advice}", if verb == "send" { "command" } else { "event" })
            }
        }
    }

    pub(super) fn read_only(&self, owner: Expression<'ast>, shape: &TableShape, name: &str) -> String {
        match shape.declaration {
            Some(&Declaration::Component(id)) => {
                let component = self.schema.component(id);
                match component.find_field(name).map(|index| self.schema.field(id.field(index))) {
                    Ok(field) if field.readonly => format!("{}.{name} is read-only", component.name),
                    Ok(field) if field.is_game_wide => {
                        format!(
                            "{}.{name} is game-wide, so only hub/ can change it; post a message",
                            component.name
                        )
                    }
                    Ok(_) => {
                        format!("a client cannot change the resource {}; send a command", component.name)
                    }
                    Err(_) => {
                        format!("{}.{name} is a hook: a script fills it in with hook(...)", component.name)
                    }
                }
            }
            _ if shape.name == "vector" => {
                "a vec2 cannot be changed in part; assign a whole vec2(x, y)".into()
            }
            _ if name.starts_with(char::is_uppercase) => {
                format!("{name} cannot be assigned whole; set its fields")
            }
            _ if shape.is_entity() && name == "class" => {
                "an entity's `class` is read-only; use e:become(class)".into()
            }
            _ if shape.is_entity() => format!("an entity's `{name}` is read-only"),
            _ => format!("`{}.{name}` is read-only", self.written(owner).unwrap_or("this")),
        }
    }
}

/// Whether it is a table of `data`. No other defined table has named keys, an indexer and no name.
fn is_data(shape: &TableShape) -> bool {
    shape.name.is_empty() && shape.indexer.is_some() && !shape.members.is_empty()
}

/// Other engines' vectors have methods.
fn vector_advice(name: &str) -> String {
    let lower = name.to_lowercase();
    let function = match lower.as_str() {
        "length" | "len" | "magnitude" => "magnitude",
        "unit" | "normalized" | "normalize" => "normalize",
        "dot" | "lerp" | "abs" | "floor" | "ceil" | "sign" | "clamp" => &lower,
        _ => return String::new(),
    };
    format!("; did you mean `vector.{function}`?")
}
