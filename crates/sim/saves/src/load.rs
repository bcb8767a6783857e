//! Reads save records, and checks them against the current version of the game.

use gaggle_catalog::MAX_CELL;
use gaggle_world::builtin::{CHUNK, INPUT, PLAYER};
use gaggle_world::{ClassId, ComponentSet, EntityId, FieldId, Value};

use crate::migration::migrate;
use crate::plan::SavePlan;
use crate::record::{Entity, Record};
use crate::values;

const ADVICE: &str = "declare the change in migrations.toml";

impl SavePlan {
    /// Fails unless this part of a room, or this player, can be loaded in full.
    pub fn verify(&self, text: &str) -> Result<(), String> {
        Record::read(text, self).and_then(|record| record.verify(self))
    }
}

impl Record {
    /// An empty record that needs none of the game's migrations.
    pub fn new(plan: &SavePlan) -> Self {
        Self { version: plan.settings.migrations.len(), ..Self::default() }
    }

    /// Parses a record, and applies the migrations that it has not had yet.
    pub fn read(text: &str, plan: &SavePlan) -> Result<Self, String> {
        let mut record: Self =
            serde_json::from_slice(text.as_bytes()).map_err(|cause| format!("it is damaged: {cause}"))?;
        let migrations = &plan.settings.migrations;
        let due = migrations.get(record.version..).ok_or_else(|| {
            format!(
                "it has had {} migrations, and migrations.toml has only {}",
                record.version,
                migrations.len()
            )
        })?;
        migrate(&mut record, due, plan)?;
        Ok(Self { version: migrations.len(), ..record })
    }

    /// Fails unless everything in the record can be restored in this version of the game.
    pub fn verify(&self, plan: &SavePlan) -> Result<(), String> {
        const MAX_ID: u64 = 1 << 52;
        let mut mismatch = None;
        for (entity, is_own) in
            self.own.iter().map(|own| (own, true)).chain(self.entities.iter().map(|entity| (entity, false)))
        {
            let mut note = |why| {
                mismatch.get_or_insert(why);
            };
            let values = entity.values(plan, &mut |_| EntityId(1), &mut note);
            for (field, _) in
                values.iter().filter(|(field, _)| plan.schema.field(*field).is_game_wide && !self.is_hub)
            {
                note(format!(
                    "`{}` is saved with a room, and is now game-wide",
                    plan.schema.field_name(*field)
                ));
            }
            let class = entity.class(plan);
            if let Ok(class) = class {
                let components = entity.components(plan, plan.schema.class(class).components());
                let other_class = if is_own { plan.settings.player } else { class };
                let is_dropped = |field: &FieldId| {
                    components.contains(field.component)
                        && ![class, other_class].iter().any(|&class| plan.schema.saves(class, *field))
                };
                for field in values.into_iter().map(|(field, _)| field).filter(is_dropped) {
                    note(format!(
                        "`{}` is saved for the class `{}`, which no longer saves it",
                        plan.schema.field_name(field),
                        entity.class
                    ));
                }
            }
            if !is_own && let Err(why) = class {
                note(why);
            }
            if entity.tiles.iter().any(|&(x, y, _)| x.unsigned_abs().max(y.unsigned_abs()) > MAX_CELL as u32)
            {
                return Err("it is damaged: a tile is too far out".into());
            }
        }
        if self.next_id > MAX_ID {
            return Err("it is damaged: an id is too large".into());
        }
        mismatch.map_or(Ok(()), |why| Err(format!("{why}; {ADVICE}")))
    }
}

impl Entity {
    pub fn class(&self, plan: &SavePlan) -> Result<ClassId, String> {
        let found =
            if self.class.is_empty() { Ok(ClassId::EMPTY) } else { plan.schema.find_class(&self.class) };
        found.map_err(|_| format!("the class `{}` is saved, and the game no longer has it", self.class))
    }

    /// The entity's components. `usual` are those that a new entity of its class or placement has.
    pub fn components(&self, plan: &SavePlan, usual: ComponentSet) -> ComponentSet {
        let find = |names: &[String]| {
            names.iter().filter_map(|name| plan.schema.find_component(name).ok()).collect()
        };
        let added: ComponentSet = find(&self.added);
        self.with_builtins(&plan.schema, usual)
            .union(added.difference([PLAYER, INPUT, CHUNK].into_iter().collect()))
            .difference(find(&self.removed))
    }

    /// Reads the saved values, and passes each error to `on_mismatch`. `find` returns the entity for a persistent
    /// name.
    pub fn values(
        &self,
        plan: &SavePlan,
        find: &mut dyn FnMut(&str) -> EntityId,
        on_mismatch: &mut dyn FnMut(String),
    ) -> Vec<(FieldId, Value)> {
        let mut read = |name: &String, json| {
            let &field = plan
                .fields
                .get(name)
                .ok_or_else(|| format!("`{name}` is saved, and the game no longer saves it"))?;
            values::read(plan.schema.field(field), json, find)
                .map(|value| (field, value))
                .map_err(|why| format!("the saved `{name}` {why}"))
        };
        self.fields
            .iter()
            .filter_map(|(name, json)| read(name, json).map_err(&mut *on_mismatch).ok())
            .collect()
    }
}
