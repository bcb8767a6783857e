//! Generates the Luau types of a game's components, resources, events, commands and records.

use std::collections::BTreeMap;
use std::fmt::Write;

use gaggle_world::builtin::{ANIMATION_NEXT, ANIMATION_TAG, BUILT_IN_EVENTS};
use gaggle_world::{
    Audience, ChoiceKind, Component, ComponentId, EventId, EventType, Record, Schema, SeenBy, Type,
};

use super::{MAX_CHOICES, Names, api, union};
use gaggle_world::Folder;

/// What a generated type stands for.
#[derive(Clone, Debug)]
pub enum Declaration {
    Component(ComponentId),
    /// An event, a command or a record, with the table of `schema.toml` that has such things.
    Record {
        section: &'static str,
        name: String,
    },
}

/// The generated types, and the members to insert into the API's own types.
#[derive(Default)]
pub struct Generated {
    pub types: String,
    pub declarations: BTreeMap<String, Declaration>,
    pub components: String,
    pub resources: String,
    pub emitters: String,
    pub senders: String,
    pub posters: String,
    pub handlers: String,
    pub actions: String,
}

/// The Luau type name for a declaration. It is changed if the API already has a type of that name, such as
/// `State`.
pub fn type_name(name: &str) -> String {
    let is_taken = api::has_type(name)
        || ["Component", "Event"].contains(&name)
        || Names::ALL.iter().any(|names| names.alias() == name);
    if is_taken { format!("Game{name}_") } else { name.to_owned() }
}

/// The components that scripts can name: not the private ones, nor built-ins that the game has shadowed.
pub fn public_components(schema: &Schema) -> impl Iterator<Item = (ComponentId, &Component)> {
    schema.components().filter(|(id, component)| {
        let find = if component.is_resource { Schema::find_resource } else { Schema::find_component };
        component.name.starts_with(char::is_uppercase) && find(schema, &component.name) == Ok(*id)
    })
}

pub fn public_events(schema: &Schema) -> impl Iterator<Item = (EventId, &EventType)> {
    let public = schema.events().filter(|(_, event)| event.name().starts_with(char::is_uppercase));
    public.filter(|(id, event)| schema.find_event(event.name()) == Ok(*id))
}

impl Generated {
    pub fn new(schema: &Schema, folder: Folder) -> Self {
        let mut generated = Self::default();
        for (id, _) in public_components(schema).filter(|&(id, _)| folder.check_component(schema, id).is_ok())
        {
            generated.add_component(schema, id, folder);
        }
        let has_messages = ![Folder::SHARED, Folder::CLIENT].contains(&folder);
        for (id, event) in public_events(schema).filter(|(_, event)| has_messages || !event.is_message()) {
            generated.add_event(id, event);
        }
        for &(_, id) in schema.actions() {
            let ty = generated.type_of(&schema.field(id).ty);
            _ = writeln!(generated.actions, "\t\t{}: {ty},", schema.field(id).name);
        }
        generated
    }

    /// Reserves a unique type name. A component, an event and a record may all have the same name.
    fn declare(&mut self, name: &str, declaration: Declaration) -> String {
        let mut name = type_name(name);
        while self.declarations.contains_key(&name) {
            name.push('_');
        }
        self.declarations.insert(name.clone(), declaration);
        name
    }

    fn add_component(&mut self, schema: &Schema, id: ComponentId, folder: Folder) {
        let component = schema.component(id);
        let mut members = String::new();
        let is_servers =
            folder == Folder::CLIENT && component.is_resource && component.seen_by != SeenBy::Client;
        for (id, field) in schema.fields(id).filter(|&(id, _)| folder.check_field(schema, id).is_ok()) {
            let ty = match id {
                ANIMATION_TAG | ANIMATION_NEXT => Names::Tag.alias().into(),
                _ => self.type_of(&field.ty),
            };
            let access = if field.readonly
                || is_servers
                || field.is_game_wide && ![Folder::HUB, Folder::Tests].contains(&folder)
            {
                "read "
            } else {
                ""
            };
            _ = writeln!(members, "\t{access}{}: {ty}", field.name);
        }
        for hook in &component.hooks {
            _ = writeln!(members, "\tfunction {hook}(self, ...: any): ...any");
        }
        let ty = self.declare(&component.name, Declaration::Component(id));
        _ = writeln!(self.types, "declare extern type {ty} with\n{members}end\n");
        if component.is_resource {
            _ = writeln!(self.resources, "\tread {}: {ty},", component.name);
        } else {
            _ = writeln!(self.components, "\tread {}: {ty}", component.name);
        }
    }

    fn add_event(&mut self, id: EventId, event: &EventType) {
        let name = event.name();
        let mut read = String::new();
        let mut given = String::new();
        for field in event.fields() {
            let ty = match (name, field.name.as_str(), &field.ty) {
                ("Vanished", "class", _) if id.0 < BUILT_IN_EVENTS => Names::Class.alias().into(),
                ("SceneStarted", "name", _) => Names::Scene.alias().into(),
                // An event's entity is not optional: it stays a handle even after the entity is despawned.
                (_, _, Type::Entity) => "Entity".into(),
                (_, _, ty) => self.type_of(ty),
            };
            _ = writeln!(read, "\t{}: {ty},", field.name);
            _ = writeln!(given, "\t{}: ({ty})?,", field.name);
        }
        let section = match event.audience {
            Audience::Server => "commands",
            Audience::Rooms => "messages",
            _ => "events",
        };
        let declaration = Declaration::Record { section, name: name.into() };
        let ty = self.declare(name, declaration.clone());
        _ = writeln!(self.types, "export type {ty} = {{\n{read}}}\n");
        let parameters = if event.is_command() {
            format!("command: {ty}, player: Entity")
        } else if event.can_be_posted() {
            format!("message: {ty}, player: Entity")
        } else {
            format!("event: {ty}")
        };
        _ = writeln!(self.handlers, "\t{name}: (handler: ({parameters}) -> ()) -> (),");
        if event.is_raised_by_engine {
            return;
        }
        let fields = self.declare(&format!("{name}Fields"), declaration);
        _ = writeln!(self.types, "export type {fields} = {{\n{given}}}\n");
        if event.is_command() {
            _ = writeln!(self.senders, "\t{name}: (fields: {fields}?) -> (),");
        } else if event.is_message() {
            _ = writeln!(self.posters, "\t{name}: (fields: {fields}?, options: PostOptions?) -> (),");
        } else {
            _ = writeln!(
                self.emitters,
                "\t{name}: (fields: {fields}?, options: {{ to: {{ Entity }}? }}?) -> (),"
            );
        }
    }

    fn record(&mut self, record: &Record) -> String {
        let is_this_record = |known: &Declaration| matches!(known, Declaration::Record { section: "records", name } if *name == record.name);
        if let Some((ty, _)) = self.declarations.iter().find(|(_, known)| is_this_record(known)) {
            return ty.clone();
        }
        let fields =
            record.fields.iter().map(|field| format!("\t{}: {},\n", field.name, self.type_of(&field.ty)));
        let fields = String::from_iter(fields);
        let ty =
            self.declare(&record.name, Declaration::Record { section: "records", name: record.name.clone() });
        _ = writeln!(self.types, "export type {ty} = {{\n{fields}}}\n");
        ty
    }

    fn type_of(&mut self, ty: &Type) -> String {
        match ty {
            Type::Bool => "boolean".into(),
            Type::Number(_) => "number".into(),
            Type::Vec2 => "vector".into(),
            Type::Color => Names::Color.alias().into(),
            Type::Text => "string".into(),
            Type::Entity => "Entity?".into(),
            Type::Choice(choices) => match choices.kind {
                ChoiceKind::Class => Names::Class.alias().into(),
                ChoiceKind::Asset => Names::Asset.alias().into(),
                ChoiceKind::NameKind(name_kind) => Names::NameKind(name_kind).alias().into(),
                _ if choices.names().len() > MAX_CHOICES => "string".into(),
                ChoiceKind::Enum | ChoiceKind::Key(_) => union(choices.names()),
            },
            Type::Record(record) => self.record(record),
            Type::Map(key, element) => match &**element {
                Type::Entity => format!("{{ [{}]: Entity }}", self.type_of(key)),
                element => format!("{{ [{}]: {} }}", self.type_of(key), self.type_of(element)),
            },
            Type::Array(element) | Type::List(element) => match &**element {
                Type::Entity => "{ Entity }".into(),
                element => format!("{{ {} }}", self.type_of(element)),
            },
        }
    }
}
