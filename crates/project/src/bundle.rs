//! What a joining player downloads.

use std::collections::BTreeMap;

use gaggle_assets::{Entry, MAX_FILE_BYTES, Manifest, ManifestError};
use gaggle_world::Choices;

use crate::layout::{ASSET_FOLDER, GAME_FILE};
use crate::report::Report;
use crate::{Diagnostics, Project};

/// The folders whose files go out as they are.
const PUBLIC_FOLDERS: [&str; 3] = [ASSET_FOLDER, "client", "shared"];

/// A game without its secrets. It loads as any other does, and gives the same ids as the whole game.
pub struct Bundle {
    pub manifest: Manifest,
    /// The bytes of each of the manifest's entries, in its order.
    pub files: Vec<Vec<u8>>,
    pub warnings: Diagnostics,
}

impl Project {
    /// Reads the assets, so that what is served stays what was hashed however the folder changes.
    pub fn bundle(&self) -> Result<Bundle, Diagnostics> {
        let report = Report::default();
        let mut files = BTreeMap::new();
        files.extend(self.public_toml.iter().map(|(path, text)| (path.clone(), text.clone().into_bytes())));
        for script in self.scripts.iter().filter(|script| is_public(&script.path)) {
            self.check_origin(&script.path, &report);
            files.insert(script.path.clone(), script.text.clone().into_bytes());
        }
        for name in self.schema.assets().names().skip(Choices::MISSING_ASSET as usize + 1) {
            let path = format!("{ASSET_FOLDER}/{name}");
            self.check_origin(&path, &report);
            // An asset that cannot be read keeps its place, which the later ones' numbers depend on.
            let bytes = self.source.read(&path, MAX_FILE_BYTES).unwrap_or_else(|error| {
                report.warn(&path, format_args!("{error}, so players get an empty file"));
                Vec::new()
            });
            files.insert(path, bytes);
        }

        let manifest = Manifest::new(files.iter().map(|(path, bytes)| Entry::of(path, bytes)).collect());
        match manifest.map_err(|error| report.error(culprit(&error), &error)) {
            Ok(manifest) if !report.has_errors() => {
                Ok(Bundle { manifest, files: files.into_values().collect(), warnings: report.finish() })
            }
            _ => Err(report.finish()),
        }
    }

    /// A link could give a private file a public name.
    fn check_origin(&self, path: &str, report: &Report) {
        if let Some(target) = self.source.link_target(path).filter(|target| !is_public(target)) {
            let advice = "which players do not get; put the file itself here";
            report.error(path, format_args!("`{path}` is a link to `{target}`, {advice}"));
        }
    }
}

fn is_public(path: &str) -> bool {
    let is_hidden = path.split('/').any(|name| name.starts_with('.'));
    path.split_once('/').is_some_and(|(folder, _)| PUBLIC_FOLDERS.contains(&folder)) && !is_hidden
}

fn culprit(error: &ManifestError) -> &str {
    match error {
        ManifestError::Path(path) | ManifestError::LargeFile(path) => path,
        _ => GAME_FILE,
    }
}
