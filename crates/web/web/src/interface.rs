//! What a game's UI needs from the page. Offsets in a text count UTF-16 units here, as in JavaScript.

use gaggle_present::{ButtonSource, Edit, InputCapture, PadButton, Request, Signal};
use glam::vec2;
use wasm_bindgen::prelude::*;

use crate::player::Player;

/// The text input that has the focus. `x` and `y` are the caret's position, as fractions of the canvas's size.
#[wasm_bindgen(getter_with_clone)]
pub struct FocusedField {
    pub text: String,
    pub anchor: usize,
    pub caret: usize,
    pub x: f32,
    pub y: f32,
    /// Whether the engine has applied every edit so far.
    #[wasm_bindgen(js_name = isCurrent)]
    pub is_current: bool,
}

/// Something that the UI asks the page to do.
#[wasm_bindgen]
pub enum PageRequest {
    EnterFullscreen,
    LeaveFullscreen,
    KeyLabels,
    /// The text is in `Player.copied`.
    Copy,
}

#[wasm_bindgen]
impl Player {
    pub fn field(&self) -> Option<FocusedField> {
        let field = self.canvas.mapping.claims().field.as_ref()?;
        let [anchor, caret] = field.selection.map(|byte| field.text[..byte].encode_utf16().count());
        let [x, y] = self.canvas.place_of(field.caret).min.into();
        Some(FocusedField { text: field.text.clone(), anchor, caret, x, y, is_current: field.is_current })
    }

    /// The page's own field now has this text and this selection.
    pub fn edit(&mut self, text: String, anchor: usize, caret: usize) {
        let bytes =
            text.char_indices().flat_map(|(byte, letter)| std::iter::repeat_n(byte, letter.len_utf16()));
        let selection = [anchor, caret].map(|unit| bytes.clone().nth(unit).unwrap_or(text.len()));
        self.canvas.mapping.signal(Signal::Edit(Edit::Replace { text, selection }));
    }

    /// Sets the label that is printed on the key with this `code`.
    pub fn label(&mut self, code: &str, label: String) {
        self.canvas.label(code, label);
    }

    /// The position is in fractions of the canvas's size.
    #[wasm_bindgen(js_name = isOnUi)]
    pub fn is_on_ui(&self, x: f32, y: f32) -> bool {
        self.canvas.is_on_ui(vec2(x, y))
    }

    #[wasm_bindgen(getter, js_name = isInMenu)]
    pub fn is_in_menu(&self) -> bool {
        self.canvas.mapping.claims().capture >= InputCapture::Menu
    }

    #[wasm_bindgen(getter, js_name = listensForMenu)]
    pub fn listens_for_menu(&self) -> bool {
        self.canvas.mapping.claims().listens_for_menu
    }

    #[wasm_bindgen(js_name = pressMenu)]
    pub fn press_menu(&mut self) {
        for is_down in [true, false] {
            self.canvas.mapping.signal(Signal::Button(ButtonSource::Pad(PadButton::Start), is_down));
        }
    }

    #[wasm_bindgen(js_name = setFullscreen)]
    pub fn set_fullscreen(&mut self, is_fullscreen: bool) {
        self.canvas.is_fullscreen = is_fullscreen;
    }

    #[wasm_bindgen(js_name = takeRequest)]
    pub fn take_request(&mut self) -> Option<PageRequest> {
        while let Some(request) = self.canvas.mapping.take_request(&mut self.players) {
            match request {
                Request::Fullscreen(true) => return Some(PageRequest::EnterFullscreen),
                Request::Fullscreen(false) => return Some(PageRequest::LeaveFullscreen),
                Request::KeyLabels => return Some(PageRequest::KeyLabels),
                Request::Copy(text) => {
                    self.copied = text;
                    return Some(PageRequest::Copy);
                }
                Request::Rebind(_) | Request::Volumes(_) => {}
            }
        }
        None
    }

    #[wasm_bindgen(getter)]
    pub fn copied(&self) -> String {
        self.copied.clone()
    }

    /// Call it once the player has joined. The requests that it causes are dropped, so that a page never starts in full screen.
    #[wasm_bindgen(js_name = restoreSettings)]
    pub fn restore_settings(&mut self, json: &str) {
        if let Err(cause) = self.players.restore_settings(json) {
            tracing::warn!("the stored settings cannot be read, so the game has its usual ones: {cause}");
        }
        while self.take_request().is_some() {}
    }

    #[wasm_bindgen(js_name = takeUnsavedSettings)]
    pub fn take_unsaved_settings(&mut self) -> Option<String> {
        self.players.take_unsaved_settings()
    }
}
