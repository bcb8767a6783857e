//! The saves of a game that is played alone, which `page/saves.js` keeps.

use gaggle_saves::Plan;
use gaggle_session::Vault;
use wasm_bindgen::prelude::*;

use crate::game::Game;

#[wasm_bindgen]
#[derive(Default)]
pub struct Saves {
    pub(crate) vault: Vault,
    /// Whether what was stored wants a backup.
    #[wasm_bindgen(readonly)]
    pub migrates: bool,
}

#[wasm_bindgen]
impl Saves {
    /// `stored` is a JSON object of all that has been written. Without it, nothing is.
    #[wasm_bindgen(constructor)]
    pub fn new(game: &Game, stored: Option<String>) -> Result<Self, JsError> {
        let Some(stored) = stored else { return Ok(Self::default()) };
        let opened = Vault::open(&stored, &Plan::of(&game.loaded.project.schema));
        let refusal = |why| JsError::new(&format!("your save cannot be loaded, and is left as it is: {why}"));
        opened.map(|(vault, migrates)| Self { vault, migrates }).map_err(refusal)
    }

    /// What a game's saves are filed under, if it has any.
    #[wasm_bindgen(js_name = nameFor)]
    pub fn name_for(game: &Game) -> Option<String> {
        let plan = Plan::of(&game.loaded.project.schema);
        plan.saves_anything().then(|| plan.settings.name.unwrap_or_else(|| game.title()))
    }

    #[wasm_bindgen(js_name = takeWrites)]
    pub fn take_writes(&self) -> Option<String> {
        self.vault.take_writes()
    }

    pub fn confirm(&self) {
        self.vault.confirm();
    }

    pub fn hurry(&self) {
        self.vault.hurry();
    }
}
