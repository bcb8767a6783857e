//! The saves of a game that is played alone. `page/saves.js` stores them.

use std::sync::Arc;

use gaggle_rooms::MemoryStore;
use gaggle_saves::SavePlan;
use wasm_bindgen::prelude::*;

use crate::game::Game;

#[wasm_bindgen]
#[derive(Default)]
pub struct Saves {
    pub(crate) store: Arc<MemoryStore>,
    /// Whether the stored saves will be migrated, and so need a backup.
    #[wasm_bindgen(readonly)]
    pub migrates: bool,
}

fn plan_of(game: &Game) -> SavePlan {
    SavePlan::of(&game.loaded.project.schema)
}

#[wasm_bindgen]
impl Saves {
    /// `stored` is a JSON object of everything that has been written. Without it, nothing will be written.
    #[wasm_bindgen(constructor)]
    pub fn new(game: &Game, stored: Option<String>) -> Result<Self, JsError> {
        let Some(stored) = stored else { return Ok(Self::default()) };
        let opened = MemoryStore::open(&stored, &plan_of(game));
        let refusal = |why| JsError::new(&format!("your save cannot be loaded, and is left as it is: {why}"));
        opened.map(|(store, migrates)| Self { store: Arc::new(store), migrates }).map_err(refusal)
    }

    /// The name that a game's saves are stored under, if it saves anything.
    #[wasm_bindgen(js_name = nameFor)]
    pub fn name_for(game: &Game) -> Option<String> {
        let plan = plan_of(game);
        plan.needs_store().then(|| plan.settings.name.unwrap_or_else(|| game.identity()))
    }

    /// Converts stored saves to the text of a save file.
    #[wasm_bindgen(js_name = toFile)]
    pub fn to_file(stored: &str, name: &str) -> Result<String, JsError> {
        MemoryStore::export(stored, name).map_err(|why| JsError::new(&why))
    }

    /// Converts the text of a save file to what is stored.
    #[wasm_bindgen(js_name = fromFile)]
    pub fn from_file(game: &Game, file: &str, name: &str) -> Result<String, JsError> {
        MemoryStore::import(file, name, &plan_of(game)).map_err(|why| JsError::new(&why))
    }

    /// What the database will hold once every write has finished.
    pub fn contents(&self) -> String {
        self.store.to_json()
    }

    /// The names of the saved players.
    pub fn names(&self) -> Vec<String> {
        self.store.names()
    }

    #[wasm_bindgen(js_name = takeWrites)]
    pub fn take_writes(&self) -> Option<String> {
        self.store.take_writes()
    }

    pub fn confirm(&self) {
        self.store.confirm_writes();
    }
}
