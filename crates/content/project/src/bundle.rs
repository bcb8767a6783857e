//! What a player downloads: to join a server, or to play alone.

use std::collections::{BTreeMap, BTreeSet};

use gaggle_assets::{ASSET_FOLDER, CATALOG_FILE, Entry, MAX_FILE_BYTES, Manifest, ManifestError};
use gaggle_catalog::{AssetKind, Catalog};

use crate::paths::{GAME_FILE, TOML_FOLDERS, TOP_FILES};
use crate::report::Report;
use crate::{Diagnostics, Project};

/// The folders whose scripts, images, fonts and sounds are sent to players unchanged.
const PUBLIC_FOLDERS: [&str; 3] = [ASSET_FOLDER, "client", "shared"];

/// A game without its secrets. It loads as any other does, and gives the same ids as the whole game.
pub struct Bundle {
    pub manifest: Manifest,
    /// The bytes of each of the manifest's entries, in its order.
    pub files: Vec<Vec<u8>>,
    pub warnings: Diagnostics,
}

impl Project {
    /// Reads the assets into memory, so that the served bytes match their hashes even if the folder changes.
    pub fn bundle(&self) -> Result<Bundle, Diagnostics> {
        self.bundle_after(|_| None)
    }

    /// Like [`Project::bundle`], but an asset for which `known` gives an entry is not read, and has no bytes in it.
    pub fn bundle_after(&self, known: impl Fn(&str) -> Option<Entry>) -> Result<Bundle, Diagnostics> {
        let report = Report::default();
        let mut files = BTreeMap::new();
        let is_shader = |path: &str| path.ends_with(".wgsl") && !is_hidden(path);
        let shaders = self.public_toml.iter().filter(|(path, _)| is_shader(path));
        for (path, _) in shaders {
            self.check_origin(path, is_shader, &report);
        }
        files.extend(self.public_toml.iter().map(|(path, text)| (path.clone(), text.clone().into_bytes())));
        for script in self.scripts.iter().filter(|script| is_public(&script.path)) {
            self.check_origin(&script.path, is_public, &report);
            files.insert(script.path.clone(), script.text.clone().into_bytes());
        }
        files.extend(self.asset_files(is_public, |name| known(name).is_some(), &report));
        files.insert(CATALOG_FILE.into(), self.public_catalog().to_bytes());

        let entry = |(path, bytes): (&String, &Vec<u8>)| {
            let name = path.strip_prefix(ASSET_FOLDER).and_then(|rest| rest.strip_prefix('/'));
            name.and_then(&known).unwrap_or_else(|| Entry::of(path, bytes))
        };
        let manifest = Manifest::new(files.iter().map(entry).collect());
        match manifest.map_err(|error| report.error(path_of_error(&error), &error)) {
            Ok(manifest) if !report.has_errors() => {
                Ok(Bundle { manifest, files: files.into_values().collect(), warnings: report.finish() })
            }
            _ => Err(report.finish()),
        }
    }

    /// Every file that a server of the game needs, including secrets. `tests/` is left out.
    pub fn whole(&self) -> Result<Vec<(String, Vec<u8>)>, Diagnostics> {
        self.server_files(true)
    }

    /// Like [`Project::whole`], without the images, fonts and sounds. A server runs without them.
    pub fn whole_without_art(&self) -> Result<Vec<(String, Vec<u8>)>, Diagnostics> {
        self.server_files(false)
    }

    fn server_files(&self, has_art: bool) -> Result<Vec<(String, Vec<u8>)>, Diagnostics> {
        let report = Report::default();
        let folders = || TOML_FOLDERS.into_iter().chain(PUBLIC_FOLDERS).chain(["hub", "server"]);
        let is_part = |path: &str| {
            let is_listed =
                path.split_once('/').is_some_and(|(top, _)| folders().any(|folder| folder == top));
            (is_listed || TOP_FILES.contains(&path)) && !is_hidden(path)
        };
        let mut paths = report.check(self.source.top_level()).unwrap_or_default();
        paths.retain(|path| is_part(path));
        paths.extend(folders().filter_map(|folder| report.check(self.source.list(folder))).flatten());
        // Other files beside the scripts and the classes, such as notes, are not part of the game.
        paths.retain(|path| {
            (path.ends_with(".toml") || path.ends_with(".luau") || path.ends_with(".wgsl"))
                && !path.starts_with(ASSET_FOLDER)
        });

        let read = |path: String| {
            self.check_origin(&path, is_part, &report);
            report.check(self.source.read(&path, MAX_FILE_BYTES)).map(|bytes| (path, bytes))
        };
        let mut files = Vec::from_iter(paths.into_iter().filter_map(read));
        files.push((CATALOG_FILE.into(), self.catalog().to_bytes()));
        if has_art {
            files.extend(self.asset_files(is_part, |_| false, &report));
        }
        if report.has_errors() { Err(report.finish()) } else { Ok(files) }
    }

    /// Reads the images, fonts and sounds, starting with the first scene's. Map files are never sent, since they
    /// hold the maps' objects.
    fn asset_files(
        &self,
        is_sent: impl Fn(&str) -> bool,
        is_known: impl Fn(&str) -> bool,
        report: &Report,
    ) -> Vec<(String, Vec<u8>)> {
        let catalog = self.schema.catalog();
        for (_, entry) in catalog.files() {
            self.check_origin(&format!("{ASSET_FOLDER}/{}", entry.name), &is_sent, report);
        }
        let mut asset_files = Vec::from_iter(catalog.files().filter(|(_, entry)| entry.kind.is_loaded()));
        let first = BTreeSet::from_iter(
            self.wanted
                .get(&self.settings.scene)
                .into_iter()
                .flatten()
                .map(|wanted| catalog.name(wanted.asset)),
        );
        asset_files.sort_by_key(|(_, entry)| !first.contains(&*entry.name));
        let read = |name: &str| {
            let path = format!("{ASSET_FOLDER}/{name}");
            let bytes = if is_known(name) { Ok(Vec::new()) } else { self.source.read(&path, MAX_FILE_BYTES) };
            bytes
                .inspect_err(|error| report.warn(&path, format_args!("{error}, so players lack it")))
                .ok()
                .map(|bytes| (path, bytes))
        };
        asset_files.into_iter().filter_map(|(_, entry)| read(&entry.name)).collect()
    }

    fn catalog(&self) -> Catalog {
        let mut catalog = Catalog::clone(self.schema.catalog());
        catalog.scenes.clone_from(&self.wanted);
        catalog
    }

    /// The catalog that players get. It omits the maps' objects and hidden tiles, the properties that set fields,
    /// and any message that could quote one.
    fn public_catalog(&self) -> Catalog {
        let mut catalog = self.catalog();
        for entry in catalog.entries_mut() {
            entry.notes.clear();
            match &mut entry.kind {
                AssetKind::Unusable(why) => *why = "cannot be used, as the server's log explains".into(),
                AssetKind::Map(map) => {
                    map.levels.clear();
                    for layer in &mut map.layers {
                        layer.properties.clear();
                    }
                    for kind in map.tilesets.iter_mut().flat_map(|tileset| tileset.kinds.values_mut()) {
                        kind.properties
                            .retain(|property| self.schema.split_property(&property.name).is_none());
                    }
                }
                _ => {}
            }
        }
        for &(asset, index) in self.schema.secret_layers() {
            if let AssetKind::Map(map) = &mut catalog.entries_mut()[asset as usize].kind {
                map.layers[index as usize].clear_tiles();
            }
        }
        catalog
    }

    /// Checks where a symbolic link leads, since it could give a private file a public name.
    fn check_origin(&self, path: &str, is_sent: impl Fn(&str) -> bool, report: &Report) {
        if let Some(target) = self.source.link_target(path).filter(|target| !is_sent(target)) {
            let advice = "which players do not get; put the file itself here";
            report.error(path, format_args!("`{path}` is a link to `{target}`, {advice}"));
        }
    }
}

fn is_public(path: &str) -> bool {
    path.split_once('/').is_some_and(|(folder, _)| PUBLIC_FOLDERS.contains(&folder)) && !is_hidden(path)
}

fn is_hidden(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with('.'))
}

fn path_of_error(error: &ManifestError) -> &str {
    match error {
        ManifestError::Path(path) | ManifestError::LargeFile(path) => path,
        _ => GAME_FILE,
    }
}
