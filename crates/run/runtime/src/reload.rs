//! Loads and checks the next version of a game for a hot reload.

use std::sync::Arc;

use gaggle_assets::{
    ASSET_FOLDER, AssetFiles, DecodeSpec, MAX_FILE_BYTES, Source, check_sound_is_whole, decode,
};
use gaggle_catalog::AssetKind;
use gaggle_project::{Diagnostic, Diagnostics, GAME_FILE, MIGRATIONS_FILE, Project, Severity};

use gaggle_saves::SavePlan;

use crate::Game;

impl Game {
    /// Loads the files as they are now. Besides the usual errors, it refuses settings that cannot change during play, and
    /// assets that have become unusable, such as an image that is half written.
    pub fn load_next(&self, source: Arc<dyn Source>) -> Result<Self, Diagnostics> {
        let project = Project::load_after(source, Some(&self.project))?;
        let next = Self { key: self.key, plugins: self.plugins.clone(), ..Self::of(project) };
        let old = &self.project.settings;
        let new = &next.project.settings;
        let [saves, new_saves] = [self, &next].map(|game| SavePlan::of(&game.project.schema).settings);
        let fixed = [
            ("migrations", saves.migrations != new_saves.migrations),
            ("id", old.id != new.id),
            ("[saves] name", saves.name != new_saves.name),
            ("[saves] scenes", saves.scenes != new_saves.scenes),
            ("[accounts]", old.accounts != new.accounts),
            ("tick_rate", old.tick_rate != new.tick_rate),
            ("size", old.window_size != new.window_size),
        ];
        let changed = fixed.into_iter().filter(|&(_, has_changed)| has_changed).map(|(key, _)| {
            let message = format!("`{key}` cannot change during play; start the game again");
            Diagnostic::in_file(
                Severity::Error,
                if key == "migrations" { MIGRATIONS_FILE } else { GAME_FILE },
                message,
            )
        });
        let refusals = Diagnostics::from_iter(changed.chain(next.broken_assets(&self.project)));
        if !refusals.is_empty() {
            return Err(refusals);
        }
        next.check_servers()?;
        next.client("")?;
        Ok(next)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|game| (&game.project.source_files, &game.project.stamps));
        own == others
    }

    fn broken_assets(&self, earlier: &Project) -> impl Iterator<Item = Diagnostic> {
        let catalog = self.project.schema.catalog();
        let files = AssetFiles::of_game(self.project.source.clone());
        let was_usable = move |name: &str| {
            let asset = earlier.schema.assets().find(name);
            asset.is_some_and(|asset| !matches!(earlier.schema.catalog().kind(asset), AssetKind::Unusable(_)))
        };
        let changed = catalog.files().filter(move |(_, entry)| {
            was_usable(&entry.name) && earlier.stamps.get(&entry.name) != self.project.stamps.get(&entry.name)
        });
        changed.filter_map(move |(_, entry)| {
            let read = || files.read(&entry.name, MAX_FILE_BYTES);
            let decode_error = |spec| read().and_then(|bytes| decode(bytes, spec)).err();
            let why = match &entry.kind {
                AssetKind::Unusable(why) => why.clone(),
                AssetKind::Image(image) => {
                    decode_error(DecodeSpec::Image { size: image.size, color_key: None })?
                }
                AssetKind::Font => decode_error(DecodeSpec::Font)?,
                AssetKind::Sound(_) => read().and_then(check_sound_is_whole).err()?,
                _ => return None,
            };
            let path = format!("{ASSET_FOLDER}/{}", entry.name);
            Some(Diagnostic::in_file(Severity::Error, &path, format_args!("this file {why}")))
        })
    }
}
