//! A game that runs in a canvas. Times are milliseconds since the player was seated.

use std::sync::LazyLock;
use std::time::Duration;

use gaggle_player::Canvas;
use gaggle_protocol::Identity;
use gaggle_session::{DirectLine, NetworkLine, Party};
use glam::{uvec2, vec2};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;
use web_time::Instant;

use crate::game::Game;
use crate::wire::{PageWire, from_ms};

#[wasm_bindgen]
pub struct Player {
    canvas: Canvas,
    party: Party,
}

#[wasm_bindgen]
impl Player {
    /// Next comes `playAlone` or `join`.
    pub async fn open(game: &Game, canvas: HtmlCanvasElement) -> Result<Self, JsError> {
        let settings = &game.loaded.project.settings;
        let canvas =
            Canvas::open(canvas, settings.window_size.into(), &settings.actions).await.map_err(|cause| {
                tracing::error!("{cause}");
                JsError::new("this browser cannot draw the game, which needs WebGL2 or WebGPU")
            })?;
        Ok(Self { canvas, party: Party::new(game.loaded.clone()) })
    }

    #[wasm_bindgen(js_name = playAlone)]
    pub fn play_alone(&mut self, game: &Game, name: &str) -> Result<(), JsError> {
        let mut server = game.loaded.server()?;
        server.rules.on_error = self.party.reporter().into_handler();
        server.stopwatch = Some(stopwatch);
        let client = self.party.seat(name.into(), DirectLine::new(server))?;
        client.timeout = None;
        client.stopwatch = Some(stopwatch);
        Ok(())
    }

    /// Whoever shows the same `key` of 32 bytes is the same player.
    pub fn join(&mut self, game: &Game, name: String, key: &[u8], wire: PageWire) -> Result<(), JsError> {
        let identity = Identity { name, key: key.try_into()?, game: game.hash };
        self.party.seat(identity, NetworkLine::new(wire))?.stopwatch = Some(stopwatch);
        Ok(())
    }

    #[wasm_bindgen(getter, js_name = isPlaying)]
    pub fn is_playing(&self) -> bool {
        self.party.is_playing()
    }

    /// An error ends the game.
    pub fn advance(&mut self, now: f64) -> Result<(), JsError> {
        self.canvas.advance(from_ms(now), &mut self.party).map_err(|reason| JsError::new(&reason))
    }

    pub fn draw(&mut self) -> Result<(), JsError> {
        Ok(self.canvas.draw(&mut self.party)?)
    }

    /// In real pixels.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.canvas.resize(uvec2(width, height));
    }

    pub fn focus(&mut self, focused: bool) {
        self.canvas.mapping.focus(focused);
    }

    /// Says whether the key does anything here.
    pub fn key(&mut self, code: &str, down: bool, is_repeat: bool) -> bool {
        self.canvas.key(code, down, is_repeat, &mut self.party)
    }

    /// The place is a share of the canvas's size.
    pub fn pointer(&mut self, x: f32, y: f32, buttons: u16) {
        self.canvas.pointer(vec2(x, y), buttons);
    }

    pub fn gamepad(&mut self, pad: usize, buttons: u16, axes: &[f32]) {
        self.canvas.gamepad(pad, buttons, axes);
    }

    /// A finger is on an action's button, or tilts its stick.
    pub fn touch(&mut self, action: usize, x: f32, y: f32) {
        self.canvas.mapping.touch(action, Some(vec2(x, y)));
    }

    pub fn lift(&mut self, action: usize) {
        self.canvas.mapping.touch(action, None);
    }
}

fn stopwatch() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}
