//! Applies the migrations from `migrations.toml` to a record. This happens whenever an older record is read.

use serde_json::{Map, Value as Json};

use crate::plan::SavePlan;
use crate::record::{Entity, Record};
use crate::settings::{KEYS, SaveMigration};
use crate::values::{self, MAP};

pub(crate) fn migrate(
    record: &mut Record,
    migrations: &[SaveMigration],
    plan: &SavePlan,
) -> Result<(), String> {
    // Only the current field types are known, so values are converted last, once each field has its current
    // name.
    let mut to_fit = Vec::<String>::new();
    for migration in migrations {
        migration.apply(record, plan)?;
        to_fit = to_fit
            .iter()
            .map(|name| renamed(&migration.rename, name))
            .chain(migration.fit.iter().cloned())
            .collect();
    }
    for entity in record.own.iter_mut().chain(&mut record.entities) {
        for (name, &field) in to_fit.iter().filter_map(|name| plan.fields.get_key_value(name)) {
            let fitted =
                entity.fields.remove(name).and_then(|json| values::fit(plan.schema.field(field), &json));
            if let Some(json) = fitted {
                entity.fields.insert(name.clone(), json);
            }
        }
    }
    Ok(())
}

/// Applies a list of renames to a name. Renaming a component also renames its `Component.field` paths.
fn renamed(pairs: &[[String; 2]], name: &str) -> String {
    let whole = pairs.iter().find(|[from, _]| from == name).map(|[_, to]| to.clone());
    let by_component = || {
        let (component, field) = name.split_once('.')?;
        pairs.iter().find(|[from, _]| from == component).map(|[_, to]| format!("{to}.{field}"))
    };
    whole.or_else(by_component).unwrap_or_else(|| name.into())
}

impl SaveMigration {
    fn apply(&self, record: &mut Record, plan: &SavePlan) -> Result<(), String> {
        record.scene = renamed(&self.rename_scenes, &record.scene);
        for placed in &mut record.placed {
            placed.2 = renamed(&self.rename_classes, &placed.2);
        }
        record.gone.extend(
            record
                .entities
                .extract_if(.., |entity| self.remove_classes.contains(&entity.class))
                .map(|entity| entity.id),
        );
        for entity in record.own.iter_mut().chain(&mut record.entities) {
            self.change(entity, plan)?;
        }
        Ok(())
    }

    fn change(&self, entity: &mut Entity, plan: &SavePlan) -> Result<(), String> {
        for (_, fields) in self.remove_for_class.iter().filter(|(class, _)| *class == entity.class) {
            entity.fields.retain(|name, _| !fields.contains(name));
        }
        entity.class = renamed(&self.rename_classes, &entity.class);
        for components in [&mut entity.added, &mut entity.removed] {
            components.retain(|name| !self.remove.contains(name));
            for name in components.iter_mut() {
                *name = renamed(&self.rename, name);
            }
        }
        let is_removed =
            |name: &str| self.remove.iter().any(|path| path == name || name.split('.').next() == Some(path));
        entity.fields.retain(|name, _| !is_removed(name));
        for (name, json) in &mut entity.fields {
            self.change_members(name, json)?;
        }
        rename_keys(&mut entity.fields, |name| renamed(&self.rename, name))?;

        let class_paths = if self.rename_classes.is_empty() { Vec::new() } else { plan.paths_of_classes() };
        let of_classes = class_paths.into_iter().map(|path| (path, &self.rename_classes));
        for (path, pairs) in
            self.rename_values.iter().map(|(path, pairs)| (path.clone(), pairs)).chain(of_classes)
        {
            let field_path = path.trim_end_matches(KEYS);
            let key_depth = (path.len() - field_path.len()) / KEYS.len();
            let name_len = field_path.match_indices('.').nth(1).map_or(field_path.len(), |(at, _)| at);
            let (name, members) = field_path.split_at(name_len);
            let mut found = Vec::from_iter(entity.fields.get_mut(name));
            for member in members.split('.').skip(1) {
                found = found
                    .into_iter()
                    .flat_map(innermost)
                    .filter_map(|record| record.get_mut(member))
                    .collect();
            }
            for json in found {
                rename_values(json, key_depth, pairs)?;
            }
        }
        Ok(())
    }

    /// Removes and renames the members of the records in the value at this path, at any depth.
    fn change_members(&self, path: &str, json: &mut Json) -> Result<(), String> {
        let below = |other: &String| Some(other.strip_prefix(path)?.strip_prefix('.')?.to_owned());
        let removed = Vec::from_iter(self.remove.iter().filter_map(below));
        let last = |path: &str| path.rsplit('.').next().unwrap_or_default().to_owned();
        let pairs =
            Vec::from_iter(self.rename.iter().filter_map(|[from, to]| Some([below(from)?, last(to)])));
        if removed.is_empty() && pairs.is_empty() {
            return Ok(());
        }
        for members in innermost(json).into_iter().filter_map(Json::as_object_mut) {
            members.retain(|name, _| !removed.contains(name));
            for (name, member) in members.iter_mut() {
                self.change_members(&format!("{path}.{name}"), member)?;
            }
            rename_keys(members, |name| renamed(&pairs, name))?;
        }
        Ok(())
    }
}

/// Renames the strings inside any lists and maps. With a `key_depth`, it renames the keys of the maps that are
/// that many maps deep instead.
fn rename_values(json: &mut Json, key_depth: usize, pairs: &[[String; 2]]) -> Result<(), String> {
    let renamed =
        |name: &str| pairs.iter().find(|[from, _]| from == name).map_or(name, |[_, to]| to).to_owned();
    match json {
        Json::String(text) if key_depth == 0 => *text = renamed(text),
        Json::Array(items) => {
            for item in items {
                rename_values(item, key_depth, pairs)?;
            }
        }
        _ => match json.get_mut(MAP).and_then(Json::as_object_mut) {
            Some(entries) if key_depth == 1 => rename_keys(entries, renamed)?,
            Some(entries) => {
                for item in entries.values_mut() {
                    rename_values(item, key_depth.saturating_sub(1), pairs)?;
                }
            }
            None => {}
        },
    }
    Ok(())
}

/// Renames all keys at once, so that two can swap names.
fn rename_keys(map: &mut Map<String, Json>, renamed: impl Fn(&str) -> String) -> Result<(), String> {
    for (old, json) in std::mem::take(map) {
        let new = renamed(&old);
        if map.insert(new.clone(), json).is_some() {
            return Err(format!(
                "migrations.toml renames something to `{new}`, which is saved too; add that to its `remove`"
            ));
        }
    }
    Ok(())
}

/// The values inside any lists and maps, or else the value itself.
fn innermost(json: &mut Json) -> Vec<&mut Json> {
    if json[MAP].is_object() {
        let entries = json[MAP].as_object_mut().into_iter().flat_map(Map::values_mut);
        return entries.flat_map(innermost).collect();
    }
    match json {
        Json::Array(items) => items.iter_mut().flat_map(innermost).collect(),
        _ => vec![json],
    }
}
