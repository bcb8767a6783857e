//! The schema: a game's components, events, classes and scenes. It does not change during play.

mod bounds;
pub mod builtin;
mod choices;
mod class;
mod diff;
mod game_names;
mod paths;
mod types;

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::Arc;

pub use bounds::{Bounds, NumberType};
pub use builtin::ActionKind;
pub use choices::{ChoiceKind, Choices};
pub use class::Class;
use gaggle_catalog::Catalog;
pub use game_names::{GameNames, NameKind};
pub(crate) use types::convert_fields;
pub use types::{Field, Record, SeenBy, Type, TypedValue};

use crate::{ClassId, ComponentId, ComponentSet, EventId, Fault, FieldId, Scene, Value, did_you_mean};

pub mod limits {
    /// Components and resources together, the built-in ones included.
    pub const COMPONENTS: usize = 256;
    /// Fields of one component, resource, event, command or record.
    pub const FIELDS: usize = 64;
    pub const DEFAULT_MAX_LEN: usize = 256;
    /// The greatest `max_len` of a string or a built-in list.
    pub const MAX_LEN: usize = 65_536;
    /// The greatest `max_len` of a game's list or map.
    pub const MAX_COLLECTION_LEN: usize = 1_000_000;
    /// How deep lists, maps and records may nest in one field.
    pub const NESTING: usize = 8;
    /// The fields of all the records in one field's type, counting a record each time that it is used.
    pub const NESTED_FIELDS: usize = 4096;
    /// One value, as a script or a file gives it.
    pub const VALUE_BYTES: usize = 128 << 20;
    pub const ENTITIES: usize = 2_000_000;
    /// All the strings and lists of one world.
    pub const OUT_OF_LINE_BYTES: usize = 512 << 20;
    /// The strings and lists of one command.
    pub const COMMAND_BYTES: usize = 32 << 10;
    /// The strings and collections of one message between rooms.
    pub const MESSAGE_BYTES: usize = 64 << 10;
    /// Events emitted by the handlers of events, and so on.
    pub const EVENT_CHAIN: u32 = 100;
    /// The most events that may wait for handlers. Beyond it, timers and animations are delayed.
    pub const EVENTS_WAITING: usize = 250_000;
    /// Calls of `world.save` whose `Saved` has not come yet.
    pub const SAVES_WAITING: usize = 100_000;
    /// Commands that a client has sent and the server does not have yet.
    pub const COMMANDS_WAITING: usize = 10_000;
    /// How far back a server rule can see the world as a player saw it.
    pub const REWIND_MS: u32 = 250;
    /// The most ancestors that an entity may have.
    pub const PARENTS: usize = 32;
    /// A step of more pixels than this in one tick is a teleport.
    pub const TELEPORT: f32 = 128.0;
}

/// A component, or a resource: a component that only the world itself has.
#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    pub name: String,
    pub is_resource: bool,
    pub seen_by: SeenBy,
    pub fields: Vec<Field>,
    /// The names of the functions that classes may fill in.
    pub hooks: Vec<String>,
}

impl Component {
    pub fn new(name: &str, fields: impl Into<Vec<Field>>) -> Self {
        Self {
            name: name.to_owned(),
            is_resource: false,
            seen_by: SeenBy::All,
            fields: fields.into(),
            hooks: Vec::new(),
        }
    }

    pub fn resource(name: &str, fields: impl Into<Vec<Field>>) -> Self {
        Self { is_resource: true, ..Self::new(name, fields) }
    }

    pub fn seen_by(self, seen_by: SeenBy) -> Self {
        Self { seen_by, ..self }
    }

    pub fn find_field(&self, name: &str) -> Result<u8, Fault> {
        find_field(&self.name, &self.fields, name)
    }
}

fn find_field(owner: &str, fields: &[Field], name: &str) -> Result<u8, Fault> {
    let names = || fields.iter().map(|field| field.name.as_str());
    let unknown = || Fault::new(format!("{owner} has no field `{name}`{}", did_you_mean(name, names())));
    names().position(|field| field == name).map(|index| index as u8).ok_or_else(unknown)
}

impl Record {
    pub fn find_field(&self, name: &str) -> Result<u8, Fault> {
        find_field(&self.name, &self.fields, name)
    }
}

/// Where an event goes after the side that emitted it has handled it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Nowhere, unless `emit` names players.
    Nobody,
    All,
    /// The players who see the entity in the field with this index.
    Viewers(u8),
    /// The owner of the entity in the field with this index.
    Owner(u8),
    /// It is a command: a client sends it, and only the server handles it.
    Server,
    /// It goes to the engine on the same side, as a HUD text does.
    Engine,
    /// It is a message: a room posts it, and another handles it. Each is followed in the schema by the event of its refusal.
    Rooms,
}

/// An event or a command.
#[derive(Clone, Debug, PartialEq)]
pub struct EventType {
    pub record: Arc<Record>,
    pub audience: Audience,
    pub reliable: bool,
    /// No rule may emit it, and no server send it.
    pub is_raised_by_engine: bool,
}

impl EventType {
    pub fn new(name: &str, audience: Audience, fields: impl Into<Vec<Field>>) -> Self {
        let record = Arc::new(Record { name: name.to_owned(), fields: fields.into() });
        Self { record, audience, reliable: true, is_raised_by_engine: false }
    }

    /// An event that the engine raises on each side, for that side's handlers.
    pub fn of_engine(name: &str, fields: impl Into<Vec<Field>>) -> Self {
        Self { is_raised_by_engine: true, ..Self::new(name, Audience::Nobody, fields) }
    }

    pub fn name(&self) -> &str {
        &self.record.name
    }

    pub fn fields(&self) -> &[Field] {
        &self.record.fields
    }

    /// The index of the field that holds the event's entity: the one that its audience names, or else the first
    /// entity field.
    pub fn about(&self) -> Option<usize> {
        match self.audience {
            Audience::Viewers(field) | Audience::Owner(field) => Some(field.into()),
            _ => self.fields().iter().position(|field| field.ty == Type::Entity),
        }
    }

    pub fn is_command(&self) -> bool {
        self.audience == Audience::Server
    }

    /// Whether it is a message between rooms, or the refusal of one.
    pub fn is_message(&self) -> bool {
        self.audience == Audience::Rooms
    }

    pub fn can_be_posted(&self) -> bool {
        self.is_message() && !self.is_raised_by_engine
    }
}

#[derive(Debug)]
pub struct Schema {
    components: Vec<Component>,
    defaults: Vec<Vec<Value>>,
    /// By `SeenBy`: the components that are no more hidden than that.
    visible: [ComponentSet; 4],
    events: Vec<EventType>,
    classes: Vec<Class>,
    scenes: Vec<Scene>,
    secret_layers: BTreeSet<(u32, u32)>,
    catalog: Arc<Catalog>,
    assets: Arc<Choices>,
    actions: Vec<(ActionKind, FieldId)>,
    game_names: GameNames,
    names_by_kind: [Arc<Choices>; NameKind::ALL.len()],
    attachments: Vec<Box<dyn Any + Send + Sync>>,
}

impl Schema {
    /// Creates a schema that has only the built-ins, for a game with these assets and names.
    pub fn new(catalog: Arc<Catalog>, game_names: GameNames) -> Self {
        let names = |name_kind| game_names.names_by_kind.get(&name_kind).into_iter().flatten();
        let mut schema = Self {
            components: Vec::new(),
            defaults: Vec::new(),
            visible: Default::default(),
            events: Vec::new(),
            classes: Vec::new(),
            scenes: Vec::new(),
            secret_layers: BTreeSet::new(),
            assets: Choices::new(ChoiceKind::Asset, catalog.files().map(|(_, entry)| &entry.name)),
            catalog,
            actions: Vec::new(),
            names_by_kind: NameKind::ALL
                .map(|name_kind| Choices::new(ChoiceKind::NameKind(name_kind), names(name_kind))),
            game_names,
            attachments: Vec::new(),
        };
        schema.add_class(Class::new(""));
        builtin::declare(&mut schema);
        schema
    }

    /// Stores data that another crate has loaded from the game's files, such as its materials.
    pub fn attach<T: Any + Send + Sync>(&mut self, attachment: T) {
        self.attachments.push(Box::new(attachment));
    }

    pub fn attached<T: Any>(&self) -> Option<&T> {
        self.attachments.iter().rev().find_map(|attachment| attachment.downcast_ref())
    }

    /// Whether every class is predicted, and players see each other's input.
    pub fn predicts_all(&self) -> bool {
        self.game_names.predicts_all
    }

    pub fn names_by_kind(&self, name_kind: NameKind) -> &Arc<Choices> {
        &self.names_by_kind[name_kind as usize]
    }

    /// A later declaration shadows an earlier one of the same name.
    pub fn add_component(&mut self, mut component: Component) -> ComponentId {
        assert!(self.components.len() < limits::COMPONENTS, "too many components");
        assert!(component.fields.len() <= limits::FIELDS, "{} has too many fields", component.name);
        let id = ComponentId(self.components.len() as u8);
        for field in &mut component.fields {
            field.seen_by = field.seen_by.max(component.seen_by);
        }
        for set in &mut self.visible[component.seen_by as usize..] {
            set.insert(id);
        }
        self.defaults.push(component.fields.iter().map(|field| field.default.clone()).collect());
        self.components.push(component);
        id
    }

    pub fn add_event(&mut self, event: EventType) -> EventId {
        assert!(event.fields().len() <= limits::FIELDS, "{} has too many fields", event.name());
        self.events.push(event);
        EventId(self.events.len() as u32 - 1)
    }

    /// Classes are numbered from 1, in the order of these calls, as a `class` field's choices must be.
    pub fn add_class(&mut self, mut class: Class) -> ClassId {
        class.predicted |= self.predicts_all();
        self.classes.push(class);
        ClassId(self.classes.len() as u32 - 1)
    }

    /// Adds a scene that rules can change to.
    pub fn add_scene(&mut self, scene: Scene) {
        for (placement, label) in scene.entities.iter().zip(&scene.labels) {
            if let Some(&Value::Choice(source)) = placement.value(builtin::TILEMAP_SOURCE)
                && let Some(&Value::Number(index)) = placement.value(builtin::TILEMAP_INDEX)
                && label.level.is_some()
                && !self.catalog.layer(source, index as u32).layer.has_stamps()
                && scene.starts_hidden(placement, self)
            {
                self.secret_layers.insert((source, index as u32));
            }
        }
        self.scenes.push(scene);
    }

    /// The tile layers that start hidden, each as an asset and a layer index. Their tiles are left out of
    /// players' downloads.
    #[inline]
    pub fn secret_layers(&self) -> &BTreeSet<(u32, u32)> {
        &self.secret_layers
    }

    #[inline]
    pub fn component(&self, id: ComponentId) -> &Component {
        &self.components[usize::from(id.0)]
    }

    pub fn components(&self) -> impl ExactSizeIterator<Item = (ComponentId, &Component)> {
        self.components.iter().enumerate().map(|(id, component)| (ComponentId(id as u8), component))
    }

    /// The components that are no more hidden than `seen_by`.
    pub fn visible_to(&self, seen_by: SeenBy) -> ComponentSet {
        self.visible[seen_by as usize]
    }

    #[inline]
    pub fn field(&self, id: FieldId) -> &Field {
        &self.component(id.component).fields[usize::from(id.index)]
    }

    pub fn fields(&self, component: ComponentId) -> impl Iterator<Item = (FieldId, &Field)> {
        let fields = self.component(component).fields.iter().enumerate();
        fields.map(move |(index, field)| (component.field(index as u8), field))
    }

    /// The fields of the resources that all rooms share.
    pub fn game_wide_fields(&self) -> impl Iterator<Item = FieldId> {
        let resources = self.components().filter(|(_, component)| component.is_resource);
        resources
            .flat_map(|(id, _)| self.fields(id))
            .filter(|(_, field)| field.is_game_wide)
            .map(|(id, _)| id)
    }

    /// `Component.field`.
    pub fn field_name(&self, id: FieldId) -> String {
        format!("{}.{}", self.component(id.component).name, self.field(id).name)
    }

    pub fn event(&self, id: EventId) -> &EventType {
        &self.events[id.0 as usize]
    }

    pub fn events(&self) -> impl ExactSizeIterator<Item = (EventId, &EventType)> {
        self.events.iter().enumerate().map(|(id, event)| (EventId(id as u32), event))
    }

    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes[id.0 as usize]
    }

    /// The class, then the one that it extends, and so on.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.class(class).parent)
    }

    /// Like [`Schema::field`], for an id that may be invalid.
    pub fn checked_field(&self, id: FieldId) -> Option<&Field> {
        self.components.get(usize::from(id.component.0))?.fields.get(usize::from(id.index))
    }

    /// The components that each client has for itself.
    pub fn client_only_components(&self) -> ComponentSet {
        self.visible_to(SeenBy::Client).difference(self.visible_to(SeenBy::Server))
    }

    pub fn classes(&self) -> &[Class] {
        &self.classes
    }

    pub fn scenes(&self) -> &[Scene] {
        &self.scenes
    }

    #[inline]
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    pub fn assets(&self) -> &Arc<Choices> {
        &self.assets
    }

    /// Each input action, with its field of `Input`. A button's `_pressed` field is the next one.
    pub fn actions(&self) -> &[(ActionKind, FieldId)] {
        &self.actions
    }

    pub fn defaults(&self, component: ComponentId) -> &[Value] {
        &self.defaults[usize::from(component.0)]
    }

    /// Whether the field is saved for entities of this class.
    pub fn saves(&self, class: ClassId, field: FieldId) -> bool {
        self.field(field).saved || self.class(class).saved.contains(&field)
    }

    /// The values that a component starts with on an entity of this class.
    pub fn initial(&self, class: ClassId, component: ComponentId) -> &[Value] {
        self.class(class).values(component).unwrap_or_else(|| self.defaults(component))
    }

    pub fn find_component(&self, name: &str) -> Result<ComponentId, Fault> {
        self.find_by_name(name, false)
    }

    pub fn find_resource(&self, name: &str) -> Result<ComponentId, Fault> {
        self.find_by_name(name, true)
    }

    fn find_by_name(&self, name: &str, is_resource: bool) -> Result<ComponentId, Fault> {
        let [wanted, other] = if is_resource { ["resource", "component"] } else { ["component", "resource"] };
        match self.components.iter().rposition(|component| component.name == name && is_public(&name)) {
            Some(id) if self.components[id].is_resource == is_resource => Ok(ComponentId(id as u8)),
            Some(_) => Err(Fault::new(format!("`{name}` is a {other}, not a {wanted}"))),
            None => {
                let alike = self.components.iter().filter(|component| component.is_resource == is_resource);
                Err(unknown(wanted, name, alike.map(|component| &*component.name).filter(is_public)))
            }
        }
    }

    /// Finds `Component.field` or `Resource.field`.
    pub fn find_field(&self, path: &str) -> Result<FieldId, Fault> {
        let malformed = || Fault::new(format!("`{path}` should have the form `Name.field`"));
        let (name, field) = path.split_once('.').ok_or_else(malformed)?;
        let component = self.find_resource(name).or_else(|_| self.find_component(name))?;
        Ok(component.field(self.component(component).find_field(field)?))
    }

    /// Splits a map property's name into a component or resource and the rest. LDtk allows no dots in a name,
    /// so `_` works as a separator too.
    pub fn split_property<'a>(&self, name: &'a str) -> Option<(ComponentId, &'a str)> {
        name.rmatch_indices(['.', '_']).filter(|_| is_public(&name)).find_map(|(at, _)| {
            let id = self.components.iter().rposition(|component| component.name == name[..at])?;
            Some((ComponentId(id as u8), &name[at + 1..]))
        })
    }

    /// Finds an event or a command.
    pub fn find_event(&self, name: &str) -> Result<EventId, Fault> {
        let names = || self.events.iter().map(EventType::name);
        let found = names().rposition(|event| event == name && is_public(&event));
        found
            .map(|id| EventId(id as u32))
            .ok_or_else(|| unknown("event or command", name, names().filter(is_public)))
    }

    pub fn find_scene(&self, name: &str) -> Result<&Scene, Fault> {
        let found = self.scenes.iter().find(|scene| scene.name == name);
        found.ok_or_else(|| unknown("scene", name, self.scenes.iter().map(|scene| &*scene.name)))
    }

    pub fn find_class(&self, name: &str) -> Result<ClassId, Fault> {
        let names = || self.classes.iter().map(|class| class.name.as_str());
        let found = names().position(|class| class == name && !name.is_empty());
        found.map(|id| ClassId(id as u32)).ok_or_else(|| unknown("class", name, names()))
    }
}

/// The engine's private components, resources and events have lower-case names, which a game's cannot have.
fn is_public(name: &&str) -> bool {
    !name.starts_with(char::is_lowercase)
}

fn unknown<'a>(kind: &str, name: &str, valid: impl Iterator<Item = &'a str>) -> Fault {
    Fault::new(format!("there is no {kind} `{name}`{}", did_you_mean(name, valid)))
}
