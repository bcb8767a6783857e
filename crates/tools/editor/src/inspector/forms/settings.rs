//! `game.toml`, the schema, data tables, and what a scene has beside its entities.

use gaggle_catalog::AssetKind;
use gaggle_project::keys::settings::{self as keys, buses, game, input, network, window};
use gaggle_project::{Project, SCHEMA_FILE};
use gaggle_splice::{Edit, Path};
use gaggle_world::builtin::ATMOSPHERE;
use gaggle_world::{Constant, NameKind, Schema};

use super::declared::{DeclaredEntries, NameSources, pair};
use super::{name_in, names};
use crate::inspector::form::*;
use crate::workspace::identity::new_id;
use crate::workspace::{FileKind, Workspace};

pub fn scene(tree: &Constant, schema: &Schema) -> Form {
    let is_overlay = tree.get("overlay") == Some(&Constant::Bool(true));
    let map = name_in(tree, "map").and_then(|name| schema.catalog().map(schema.assets().find(&name)?));
    let levels = map.iter().flat_map(|map| &map.levels).map(|level| level.name.as_str());
    let classes = schema.classes().iter().map(|class| class.name.as_str());
    let preloadable = classes
        .chain(schema.names_by_kind(NameKind::Particles).names())
        .chain(schema.catalog().files().map(|file| &*file.1.name));
    let is_map = |kind: &AssetKind| matches!(kind, AssetKind::Map(map) if !map.levels.is_empty());
    let entries = [
        Some(FormEntry::color("background", "#1b1f2a").optional()),
        FormEntry::asset("map", is_map, schema).filter(|_| !is_overlay),
        FormEntry::choice("level", levels).filter(|_| map.is_some_and(|map| map.levels.len() > 1)),
        Some(FormEntry::flag("overlay")),
        is_overlay.then(|| FormEntry::flag("pauses")),
    ];
    let atmosphere = schema.fields(ATMOSPHERE).filter(|(_, field)| !is_overlay || field.name == "post");
    let entries =
        entries.into_iter().flatten().chain(atmosphere.map(|(_, field)| FormEntry::of_field(field)));
    let entries = entries.chain(FormEntry::choice("preload", preloadable).map(|entry| entry.list(0)));
    Form::of([Section::new("Scene", Path::default(), entries).with_other_keys(tree, |key| key == "entities")])
}

pub fn game(tree: &Constant, project: &Project) -> Form {
    let always_shown = [game::TABLE, window::TABLE, network::TABLE, input::TABLE];
    let others =
        tree.entries().iter().map(|(name, _)| name.as_str()).filter(|name| !always_shown.contains(name));
    Form::of(always_shown.into_iter().chain(others).map(|name| {
        let entries = setting_entries(name, project);
        // The keys of `[input]` and `[buses]` are names that the author chooses.
        let is_open = entries.is_empty();
        let mut section = Section::new(name, Path::of([name]), entries).with_other_keys(tree, |_| false);
        if name == buses::TABLE {
            let bus_entries = DeclaredEntries::new(buses::specs(), &NameSources::of(&project.schema));
            let bus_entries = Vec::from_iter(bus_entries.0.into_iter().map(FormEntry::optional));
            for bus in section.entries.iter_mut().filter(|bus| matches!(bus.kind, WidgetKind::Record(_))) {
                bus.kind = WidgetKind::Record(bus_entries.clone());
            }
        }
        Section { is_open, ..section }
    }))
}

fn setting_entries(table: &str, project: &Project) -> Vec<FormEntry> {
    let settings = &project.settings;
    let mut entries = DeclaredEntries::new(keys::specs_of(table), &NameSources::of(&project.schema));
    match table {
        game::TABLE => {
            entries.start_with(&[game::ID.name], text(&new_id(settings.identity())));
            // The id may appear while the title is typed. A new row above the title would take the keyboard from it.
            entries.move_to_front(&[game::TITLE.name]);
            // A game that has just one scene need not name it.
            if let Some(scene) = entries.get(game::SCENE.name) {
                scene.is_optional = false;
            }
        }
        window::TABLE => entries.set_step(&[window::SIZE.name], 1.0),
        network::TABLE => {
            let tick_rate = f64::from(settings.tick_rate);
            entries.set_max(network::SNAPSHOT_RATE.name, tick_rate);
            entries.start_with(&[network::SNAPSHOT_RATE.name], Constant::Number(tick_rate));
            entries.start_with(
                &[network::VIEW.name],
                pair(settings.window_size.map(|side| f64::from(side) * 1.5)),
            );
            entries.start_with(&[network::MAX_PLAYERS.name], Constant::Number(4.0));
            entries.start_with(&[network::BYTES_PER_SECOND.name], Constant::Number(100_000.0));
            entries.start_with(&[network::RELAY.name], text("https://relay.example.com"));
            entries.start_with(&[network::GRACE_MS.name], Constant::Number(10_000.0));
        }
        keys::physics::TABLE => entries.start_with(&[keys::physics::GRAVITY.name], pair([0.0, 1000.0])),
        _ => {}
    }
    entries.0
}

pub fn data(tree: &Constant) -> Form {
    let is_table = |key: &str| matches!(tree.get(key), Some(Constant::Table(_)));
    let top = Section {
        is_open: true,
        ..Section::new("Values", Path::default(), []).with_other_keys(tree, is_table)
    };
    let tables = tree.entries().iter().filter(|entry| is_table(&entry.0)).map(|(key, _)| Section {
        removal: Some(vec![Edit::Remove(Path::of([key]))]),
        is_kept_empty: true,
        ..Section::open(key, Path::of([key]), tree)
    });
    Form::of(tables.chain([top]))
}

/// The names of all field types, except lists.
pub fn type_names(workspace: &mut Workspace) -> Vec<String> {
    let plain =
        "f32 i32 bool vec2 color string enum entity asset class material effect particles u8 u16 u32 f64";
    let records =
        workspace.drafts.tree(SCHEMA_FILE).and_then(|tree| Some(tree.get("records")?.entries().to_vec()));
    let keys = names(workspace, FileKind::Data, None).map(|table| format!("key<{table}>"));
    plain
        .split(' ')
        .map(str::to_owned)
        .chain(keys)
        .chain(records.into_iter().flatten().map(|record| record.0))
        .collect()
}

pub fn schema(tree: &Constant, workspace: &mut Workspace) -> Form {
    let plain = type_names(workspace);
    let types = Vec::from_iter(plain.iter().cloned().chain(plain.iter().map(|name| format!("list<{name}>"))));
    let keys = [
        FormEntry::new("of", WidgetKind::Text, text("one")).list(1),
        FormEntry::new("default", WidgetKind::Literal, Constant::Number(0.0)),
        FormEntry::number("min", NumberScale::ANY, 0.0),
        FormEntry::number("max", NumberScale::ANY, 100.0),
        FormEntry::number("max_len", NumberScale::whole(1.0, 65_536.0), 256.0),
        FormEntry::word("seen_by", "owner server all"),
    ];
    let flags = ["clamp", "readonly", "saved"]
        .map(|key| FormEntry { default: Constant::Bool(true), ..FormEntry::flag(key) });
    let ty = FormEntry::choice("type", types.iter().map(String::as_str).chain(["hook"]));
    let keys = Vec::from_iter(ty.into_iter().chain(keys.into_iter().chain(flags).map(FormEntry::optional)));
    let is_field = |value: &Constant| {
        value.get("type").is_some()
            || value.as_text().is_some_and(|name| name == "hook" || types.iter().any(|ty| ty == name))
    };

    let declarations = tree
        .entries()
        .iter()
        .flat_map(|(group, all)| all.entries().iter().map(move |declaration| (group, &declaration.0)));
    Form::of(declarations.map(|(group, name)| {
        let at = Path::of([group, name]);
        let mut section = Section::new(&format!("{name} ({})", group.trim_end_matches('s')), at.clone(), [])
            .with_other_keys(tree, |_| false);
        for entry in section.entries.iter_mut().filter(|entry| is_field(&entry.default)) {
            entry.kind = WidgetKind::Record(keys.clone());
        }
        Section {
            removal: Some(vec![Edit::Remove(at.clone())]),
            declaration: Some(at),
            is_kept_empty: true,
            ..section
        }
    }))
}
