//! Works out from the schema which fields and entities a game saves.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gaggle_world::builtin::{FIRST_ROOM, TILEMAP};
use gaggle_world::{
    ChoiceKind, ClassId, ComponentSet, Field, FieldId, ReadWorld, Schema, SeenBy, Slot, Type,
};

use crate::settings::{KEYS, SaveSettings};

/// The save settings and the saved fields of one version of a game.
pub struct SavePlan {
    pub settings: SaveSettings,
    pub(crate) schema: Arc<Schema>,
    /// Every field that any class saves, by its `Component.field` name.
    pub(crate) fields: BTreeMap<String, FieldId>,
    /// By class: the saved fields, and their components.
    classes: Vec<(Vec<FieldId>, ComponentSet)>,
}

impl SavePlan {
    pub fn of(schema: &Arc<Schema>) -> Self {
        let is_servers = |field: &FieldId| schema.field(*field).seen_by != SeenBy::Client;
        let all = schema.components().flat_map(|(component, _)| schema.fields(component));
        let marked = Vec::from_iter(all.filter(|(_, field)| field.saved).map(|(id, _)| id));
        let classes = Vec::from_iter(schema.classes().iter().map(|class| {
            let own = class.saved.iter().filter(|field| !marked.contains(field));
            let fields = Vec::from_iter(marked.iter().chain(own).copied().filter(is_servers));
            let components = fields.iter().map(|field| field.component).collect();
            (fields, components)
        }));
        let mut fields = BTreeMap::new();
        for &field in classes.iter().flat_map(|(fields, _)| fields) {
            fields.insert(schema.field_name(field), field);
        }
        Self {
            settings: schema.attached::<SaveSettings>().cloned().unwrap_or_default(),
            schema: schema.clone(),
            fields,
            classes,
        }
    }

    pub fn saves_anything(&self) -> bool {
        !self.fields.is_empty() || self.saves_scenes()
    }

    /// Whether the game has anything that must outlast its process.
    pub fn needs_store(&self) -> bool {
        self.saves_anything() || self.settings.crosses_rooms
    }

    /// Whether anything of a room is saved, apart from its players.
    pub fn saves_rooms(&self) -> bool {
        self.saves_scenes()
            || self.fields.values().any(|&field| {
                self.schema.component(field.component).is_resource && !self.schema.field(field).is_game_wide
            })
    }

    pub(crate) fn saves_scenes(&self) -> bool {
        self.settings.scenes.unwrap_or(!self.fields.is_empty())
    }

    /// Whether an entity that is spawned from this class is saved with its scene.
    pub fn saves_spawns_of(&self, class: ClassId) -> bool {
        let components = self.schema.class(class).components();
        self.saves_scenes()
            && (components.contains(TILEMAP) || !self.saved_among(class, components).is_empty())
    }

    /// Whether the entity has a saved field, or its class has one.
    pub(crate) fn saves_entity(&self, world: &dyn ReadWorld, slot: Slot) -> bool {
        let (class, components, _) = world.shape(slot);
        !self.saved_among(class, components.union(self.schema.class(class).components())).is_empty()
            || !world.inactive_fields(slot).is_empty()
    }

    pub(crate) fn fields_of(&self, class: ClassId) -> &[FieldId] {
        &self.classes[class.0 as usize].0
    }

    /// Selects the components that have a field that this class saves.
    pub fn saved_among(&self, class: ClassId, components: ComponentSet) -> ComponentSet {
        self.classes[class.0 as usize].1.intersection(components)
    }

    /// The paths of the saved fields, and of their record fields, that hold a class.
    pub(crate) fn paths_of_classes(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for (name, &id) in &self.fields {
            self.schema.field(id).each_member(name, &mut |path, member| {
                if matches!(member.ty.innermost(), Type::Choice(choices) if choices.kind == ChoiceKind::Class)
                {
                    paths.push(path.to_owned());
                }
            });
        }
        paths
    }

    /// The saved fields that can name an entity.
    pub(crate) fn references(&self) -> impl Iterator<Item = FieldId> {
        self.fields
            .values()
            .copied()
            .filter(|&field| self.schema.field(field).ty.contains(|ty| *ty == Type::Entity))
    }

    /// Lists everything that a save may depend on, one item a line. A store keeps this text to detect schema
    /// changes. A line that starts with `+` can be added without a migration.
    pub fn shape(&self) -> String {
        let mut lines = BTreeSet::new();
        for (name, &field) in &self.fields {
            self.schema
                .field(field)
                .each_member(name, &mut |path, member| describe(path, member, &mut lines));
        }
        let game_wide = self.fields.iter().filter(|&(_, &field)| self.schema.field(field).is_game_wide);
        lines.extend(game_wide.map(|(name, _)| format!("{name} is game-wide")));
        lines.extend((1..=self.settings.migrations.len()).map(|number| format!("migration {number}")));
        lines.extend(self.schema.classes().iter().skip(1).map(|class| format!("+ class {}", class.name)));
        for class in self.schema.classes() {
            lines.extend(
                class
                    .saved
                    .iter()
                    .map(|&field| format!("+ class {} saves {}", class.name, self.schema.field_name(field))),
            );
        }
        lines.into_iter().map(|line| line + "\n").collect()
    }

    /// The name that a room gets when saves of this `shape` are migrated. A zone is renamed with its scene.
    pub fn rename_room(&self, shape: &str, room: &str) -> String {
        let applied = shape.lines().filter(|line| line.starts_with("migration ")).count();
        let end = room.find('/').unwrap_or(room.len());
        let due = self.settings.migrations.iter().skip(applied).filter(|_| room != FIRST_ROOM);
        let scene = due.fold(&room[..end], |scene, migration| {
            migration.rename_scenes.iter().find(|[from, _]| from == scene).map_or(scene, |[_, to]| to)
        });
        format!("{scene}{}", &room[end..])
    }

    /// Whether saves of this `shape` need migrating. New classes and choices do not require it.
    pub fn migrates(&self, shape: &str) -> bool {
        let own = self.shape();
        let old = BTreeSet::from_iter(shape.lines());
        let own = BTreeSet::from_iter(own.lines());
        !old.is_subset(&own) || own.difference(&old).any(|line| !line.starts_with('+'))
    }
}

/// Adds one field's lines to [`SavePlan::shape`].
fn describe(path: &str, field: &Field, lines: &mut BTreeSet<String>) {
    let ty = field.ty.innermost();
    let nesting = field.ty.describe_nesting();
    let kind = match ty {
        Type::Number(kind) => kind.name().into(),
        Type::Choice(choices) => {
            let names = choices.names().filter(|_| choices.kind != ChoiceKind::Class);
            lines.extend(names.map(|name| format!("+ {path} = {name:?}")));
            ty.describe()
        }
        Type::Record(_) => "a record".into(),
        _ => ty.describe(),
    };
    let mut keys = path.to_owned();
    for key in std::iter::successors(Some(&field.ty), |ty| ty.content()).filter_map(Type::key) {
        keys += KEYS;
        if let Type::Choice(choices) = key {
            lines.extend(choices.names().map(|name| format!("+ {keys} = {name:?}")));
        }
    }
    let bounds = field.bounds;
    lines.insert(format!(
        "{path}: {nesting}{kind}, {:?} to {:?}, {} long",
        bounds.min, bounds.max, bounds.max_len
    ));
}
