//! Loads a game from the files that the page has downloaded.

use std::sync::Arc;

use gaggle_assets::{ASSET_INDEX_FILE, Entry, Manifest, Memory};
use gaggle_present::Bindings;
use gaggle_runtime::EngineVersion;
use gaggle_server::ServerSettings;
use wasm_bindgen::prelude::*;

/// Fails unless this player is compatible with the server that sent this version.
#[wasm_bindgen(js_name = checkVersion)]
pub fn check_version(json: &[u8]) -> Result<(), JsError> {
    EngineVersion::check_server_version(json).map_err(|cause| {
        tracing::error!("{cause}");
        JsError::new("this page and its server are not of the same Gaggle; tell whoever runs them")
    })
}

/// What a host gives its guests for `checkVersion`.
#[wasm_bindgen(js_name = engineVersion)]
pub fn engine_version() -> Vec<u8> {
    EngineVersion::ours_as_json()
}

/// A download of a server's game, in progress.
#[wasm_bindgen]
pub struct Download {
    manifest: Manifest,
    /// The files that are needed to start.
    wanted: Vec<Entry>,
    files: Memory,
}

#[wasm_bindgen(getter_with_clone)]
pub struct WantedFile {
    pub hash: String,
    pub size: usize,
}

#[wasm_bindgen]
impl Download {
    #[wasm_bindgen(constructor)]
    pub fn new(manifest: &[u8]) -> Result<Self, JsError> {
        let manifest = Manifest::parse(manifest)?;
        let wanted = manifest.entries().iter().filter(|entry| entry.is_needed_first()).cloned().collect();
        Ok(Self { manifest, wanted, files: Memory::default() })
    }

    /// The hash by which a host names this version of the game.
    #[wasm_bindgen(getter)]
    pub fn hash(&self) -> Vec<u8> {
        self.manifest.hash().into()
    }

    pub fn wanted(&self) -> Vec<WantedFile> {
        self.wanted
            .iter()
            .map(|entry| WantedFile { hash: entry.hash.to_string(), size: entry.size })
            .collect()
    }

    /// `index` is the file's index in `wanted`.
    pub fn add(&mut self, index: usize, bytes: Vec<u8>) -> Result<(), JsError> {
        let entry = &self.wanted[index];
        if !entry.describes(&bytes) {
            return Err(JsError::new(&format!("`{}` was damaged on its way", entry.path)));
        }
        self.files = std::mem::take(&mut self.files).with(&entry.path, bytes);
        Ok(())
    }

    pub fn finish(self) -> Result<Game, JsError> {
        let mut loaded = gaggle_runtime::Game::load_compiled(Arc::new(self.files))?.distrusted();
        loaded.project.stamp_with(|path| self.manifest.stamp(path));
        Ok(Game { loaded, manifest: Some(self.manifest) })
    }
}

#[wasm_bindgen]
pub struct Game {
    pub(crate) loaded: gaggle_runtime::Game,
    /// Only a game from a server has one.
    pub(crate) manifest: Option<Manifest>,
}

/// An action that has a control of its own on a touch screen.
#[wasm_bindgen(getter_with_clone)]
pub struct TouchControl {
    pub action: usize,
    pub name: String,
    #[wasm_bindgen(js_name = isStick)]
    pub is_stick: bool,
}

/// The settings of `game.toml` that the page acts on.
#[wasm_bindgen(getter_with_clone)]
pub struct PageSettings {
    pub title: String,
    #[wasm_bindgen(js_name = hasStartScreen)]
    pub has_start_screen: bool,
    pub migrates: bool,
    #[wasm_bindgen(js_name = hasAccounts)]
    pub has_accounts: bool,
    #[wasm_bindgen(js_name = hidesAddresses)]
    pub hides_addresses: bool,
    #[wasm_bindgen(js_name = maxPlayers)]
    pub max_players: u32,
}

#[wasm_bindgen]
impl Game {
    #[wasm_bindgen(getter)]
    pub fn settings(&self) -> PageSettings {
        let settings = &self.loaded.project.settings;
        PageSettings {
            title: settings.title.clone(),
            has_start_screen: settings.start_screen,
            migrates: settings.migrate,
            has_accounts: settings.accounts.is_some(),
            hides_addresses: settings.hide_addresses,
            max_players: settings.max_players.unwrap_or(ServerSettings::MAX_PLAYERS as u32),
        }
    }

    /// Loads a whole game, including its server's side, as `gaggle export` packs it.
    pub fn unpack(pack: &[u8]) -> Result<Self, JsError> {
        let files = gaggle_assets::unpack(pack).ok_or_else(|| JsError::new("the game's file is damaged"))?;
        Ok(Self { loaded: gaggle_runtime::Game::load_compiled(Arc::new(files))?, manifest: None })
    }

    /// Where an exported game's assets are, as JSON.
    #[wasm_bindgen(js_name = bundleIndex)]
    pub fn bundle_index(&self) -> Result<String, JsError> {
        Ok(String::from_utf8(self.loaded.project.source.read(ASSET_INDEX_FILE, usize::MAX)?)?)
    }

    /// The name that its saves, player names, keys and settings are stored under.
    #[wasm_bindgen(getter)]
    pub fn identity(&self) -> String {
        self.loaded.project.settings.identity().to_owned()
    }

    #[wasm_bindgen(getter, js_name = hasSound)]
    pub fn has_sound(&self) -> bool {
        self.loaded.project.audio_setup().is_some()
    }

    #[wasm_bindgen(js_name = touchControls)]
    pub fn touch_controls(&self) -> Vec<TouchControl> {
        let actions = self.loaded.project.settings.actions.iter().enumerate();
        (actions.filter(|(_, action)| action.bindings != Bindings::Pointer))
            .map(|(number, action)| TouchControl {
                action: number,
                name: action.name.clone(),
                is_stick: matches!(action.bindings, Bindings::Axes(_)),
            })
            .collect()
    }

    /// The outcome of a seeded run with no players, to compare with a native one.
    pub fn rehearse(&self, seed: u32, ticks: u32) -> Result<String, JsError> {
        Ok(self.loaded.clone().with_seed(seed.into()).run_headless(ticks)?)
    }
}
