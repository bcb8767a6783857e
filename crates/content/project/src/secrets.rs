//! Works out which data tables and classes players do not need, so that downloads can leave them out.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use gaggle_world::{Audience, ChoiceKind, Class, Constant, EventType, Folder, Schema, SeenBy, Side, Type};

use crate::ScriptFile;
use crate::mentions::Mentions;

#[derive(Default)]
pub struct Secrets {
    /// The data tables that no client's script reads.
    pub tables: BTreeSet<String>,
    /// The tables that a `key<NAME>` field in the players' schema refers to, each with whether players see such
    /// a field. If they do not, as with a server-only event, they need only the number of keys.
    pub keyed_tables: BTreeMap<String, bool>,
    /// The classes that start hidden, and that no client spawns by itself.
    classes: BTreeSet<String>,
}

impl Secrets {
    /// `overlaid` are the classes that overlays place.
    pub fn of(
        schema: &Schema,
        classes: &[Class],
        data: &[(String, Constant)],
        scripts: &[ScriptFile],
        overlaid: &BTreeSet<&str>,
    ) -> Self {
        let hidden = || classes.iter().filter(|class| class.starts_hidden());
        if data.is_empty() && hidden().next().is_none() {
            return Self::default();
        }
        let in_folders = |sides: &'static [Side]| {
            let is_in = |script: &&ScriptFile| matches!(Folder::of(&script.path), Some(Folder::Rules(side)) if sides.contains(&side));
            Mentions::of(scripts.iter().filter(is_in))
        };
        let mut public = in_folders(&[Side::Shared, Side::Client]);
        let servers = LazyCell::new(|| in_folders(&[Side::Server, Side::Hub]));

        let mut keyed_tables = BTreeMap::new();
        let mut choices_seen = Vec::new();
        let is_received = |event: &EventType| {
            !event.is_message() && (event.audience != Audience::Nobody || public.words.contains(event.name()))
        };
        let stored =
            schema.components().flat_map(|(_, component)| &component.fields).map(|field| (field, true));
        let sent = schema
            .events()
            .flat_map(|(_, event)| event.fields().iter().map(move |field| (field, is_received(event))));
        for (field, is_seen) in stored.chain(sent).filter(|(field, _)| field.seen_by != SeenBy::Server) {
            field.ty.walk(&mut |ty| {
                let Type::Choice(choices) = ty else { return };
                if let ChoiceKind::Key(table) = &choices.kind {
                    *keyed_tables.entry(table.clone()).or_default() |= is_seen;
                }
                if is_seen && matches!(choices.kind, ChoiceKind::Key(_) | ChoiceKind::Enum) {
                    choices_seen.extend(choices.names().map(str::to_owned));
                }
            });
        }
        public.words.extend(choices_seen);
        for (_, table) in data.iter().filter(|(name, _)| public.tables.contains(name)) {
            add_words(table, &mut public.words);
        }

        // If client scripts compute table names, players get the tables that those scripts could name, and
        // those that the server does not use.
        let may_be_computed = |name: &String| {
            let has_part_of_name = || {
                let is_part =
                    |word: &String| word.len() > 2 && (name.starts_with(word) || name.ends_with(word));
                public.words.iter().any(is_part)
            };
            public.computes_tables
                && (public.words.contains(name)
                    || !servers.tables.contains(name) && (!servers.computes_tables || has_part_of_name()))
        };
        let is_secret = |name: &&String| !public.tables.contains(*name) && !may_be_computed(name);
        let tables = BTreeSet::from_iter(data.iter().map(|(name, _)| name).filter(is_secret).cloned());

        for (_, table) in data.iter().filter(|(name, _)| !tables.contains(name)) {
            add_words(table, &mut public.words);
        }
        let is_spawned_by_clients = |name: &String| {
            overlaid.contains(name.as_str())
                || public.spawned.contains(name)
                || public.computes_classes && public.words.contains(name)
        };
        // A client that spawns a class needs the values that it inherits too.
        let needed = classes.iter().filter(|class| is_spawned_by_clients(&class.name));
        let needed =
            BTreeSet::from_iter(needed.flat_map(|class| lineage(classes, class)).map(|class| &class.name));
        let classes =
            hidden().map(|class| &class.name).filter(|name| !needed.contains(name)).cloned().collect();
        Self { tables, keyed_tables, classes }
    }

    /// Whether the class's file is sent without its values.
    pub fn hides_file_of(&self, class: &Class) -> bool {
        self.classes.contains(&class.name)
    }

    /// Whether any of the class's own or inherited values are withheld from players.
    pub fn hides_values_of(&self, classes: &[Class], class: &Class) -> bool {
        lineage(classes, class).any(|ancestor| self.hides_file_of(ancestor))
    }
}

/// The class and its ancestors. Class ids start at 1.
fn lineage<'a>(classes: &'a [Class], class: &'a Class) -> impl Iterator<Item = &'a Class> {
    std::iter::successors(Some(class), |class| classes.get(class.parent?.0 as usize - 1))
}

fn add_words(constant: &Constant, words: &mut BTreeSet<String>) {
    words.extend(constant.as_text().map(str::to_owned));
    for element in constant.elements().iter() {
        add_words(element, words);
    }
    for (key, value) in constant.entries() {
        words.insert(key.clone());
        add_words(value, words);
    }
}
