//! What a server offers over HTTP: the page, the web runtime and the game's files.

use std::collections::HashMap;
use std::sync::Arc;

use gaggle_assets::{ASSET_FOLDER, Entry};
use gaggle_project::{Bundle, Diagnostics, Project};
use gaggle_runtime::EngineVersion;
use gaggle_transport::Resource;

use crate::web_player::{PAGE, Page, WebPlayer};

/// The path of the list of the game's files.
pub const MANIFEST: &str = "manifest";

const HTML: &str = "text/html; charset=utf-8";

/// One version of a game, ready to be served.
pub(crate) struct Publication {
    /// The hash by which clients know it.
    pub hash: [u8; 32],
    pub resources: HashMap<String, Resource>,
    /// A pack of what its server runs, if a guest may have to take over.
    pub server_files: Option<Arc<[u8]>>,
}

/// A hot reload reads and packs only the files that have changed.
#[derive(Default)]
pub(crate) struct Site {
    /// Whether players reach it only through a relay, which has its own page.
    pub is_relay_only: bool,
    pub packs_server_files: bool,
    resources: HashMap<String, Resource>,
    /// Each asset's change stamp and manifest entry, by its name.
    assets: HashMap<String, (u64, Entry)>,
}

impl Site {
    pub fn publish(&mut self, project: &Project) -> Result<Publication, Diagnostics> {
        let unchanged =
            |name: &str| self.assets.get(name).filter(|(stamp, _)| project.stamps.get(name) == Some(stamp));
        let Bundle { manifest, files, warnings } =
            project.bundle_after(|name| Some(unchanged(name)?.1.clone()))?;
        for warning in warnings.iter() {
            tracing::warn!("{}", warning.message);
        }

        let player = WebPlayer::built_in().filter(|_| !self.is_relay_only);
        let page = Page { title: &project.settings.title, ..Page::default() };
        let page = player.map_or_else(|| page.without_player(), |player| player.page(&page));
        let fixed = [
            ("", Resource::new(page.clone(), HTML)),
            (PAGE, Resource::new(page, HTML)),
            (EngineVersion::RESOURCE, Resource::new(EngineVersion::ours_as_json(), "application/json")),
            (MANIFEST, Resource::new(manifest.to_json(), "application/json").secret()),
        ];
        let mut old = std::mem::replace(
            &mut self.resources,
            fixed.map(|(name, resource)| (name.to_owned(), resource)).into(),
        );
        let mut keep = |name: String, make: &mut dyn FnMut() -> Resource| {
            let known = old.remove(&name);
            self.resources.entry(name).or_insert_with(|| known.unwrap_or_else(|| make().immutable()));
        };
        if let Some(player) = player {
            for (name, bytes) in player.files() {
                keep(format!("{}/{name}", player.folder().display()), &mut || {
                    Resource::new(bytes, content_type(name))
                });
            }
        }
        for (entry, mut bytes) in manifest.entries().iter().zip(files) {
            keep(entry.hash.to_string(), &mut || {
                Resource::new(std::mem::take(&mut bytes), "application/octet-stream").secret()
            });
        }
        let entry = |name: &str| manifest.find(&format!("{ASSET_FOLDER}/{name}")).cloned();
        self.assets = project
            .stamps
            .iter()
            .filter_map(|(name, &stamp)| Some((name.clone(), (stamp, entry(name)?))))
            .collect();
        let server_files = self.packs_server_files.then(|| project.whole_without_art()).transpose()?;
        Ok(Publication {
            hash: manifest.hash(),
            resources: self.resources.clone(),
            server_files: server_files.map(|files| gaggle_assets::pack(&files).into()),
        })
    }
}

/// A relay's invitation page, and the web runtime behind it.
pub fn player_resources() -> HashMap<String, Resource> {
    let page = Page { title: "Join a game", relay: "./", ..Page::default() };
    let player = WebPlayer::built_in();
    let page = Resource::new(player.map_or_else(|| page.without_player(), |player| player.page(&page)), HTML);
    let mut resources = HashMap::from([(String::new(), page.clone()), (PAGE.to_owned(), page)]);
    if let Some(player) = player {
        for (name, bytes) in player.files() {
            let resource = Resource::new(bytes, content_type(name)).immutable();
            resources.insert(format!("{}/{name}", player.folder().display()), resource);
        }
    }
    resources
}

fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        _ => "application/octet-stream",
    }
}
