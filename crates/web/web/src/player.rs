//! A game that runs in a canvas. Times are milliseconds since the page started to play.

use std::sync::LazyLock;
use std::time::Duration;

use gaggle_assets::{AssetFiles, Manifest};
use gaggle_player::{CanvasPlayer, GpuDisplay, InputMapping};
use gaggle_present::{Play, SessionStatus};
use gaggle_protocol::{Identity, pack_backup};
use gaggle_server::PlayerTicket;
use gaggle_session::{InlineServer, LocalPlayers, PendingPlayer};
use glam::{uvec2, vec2};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use wasm_bindgen_futures::js_sys::Promise;
use web_sys::HtmlCanvasElement;
use web_time::{Instant, SystemTime};

use crate::game::Game;
use crate::jobs::Job;
use crate::saves::Saves;
use crate::socket::from_ms;

#[wasm_bindgen]
pub struct Player {
    pub(crate) canvas: CanvasPlayer,
    pub(crate) players: LocalPlayers,
    /// The rooms of a game that is played alone or hosted.
    pub(crate) server: Option<InlineServer>,
    pub(crate) files: AssetFiles,
    pub(crate) manifest: Option<Manifest>,
    /// A player who is joining another game, and that game's list of files.
    pub(crate) pending: Option<(PendingPlayer, Option<Manifest>)>,
    pub(crate) status: SessionStatus,
    /// The text of the last request to copy.
    pub(crate) copied: String,
}

/// What draws in a canvas.
#[wasm_bindgen]
pub struct Graphics(GpuDisplay);

#[wasm_bindgen]
impl Player {
    /// After this, call `setGraphics`, and then `playAlone` or `startJoining`.
    #[wasm_bindgen(constructor)]
    pub fn new(game: &Game) -> Self {
        let project = &game.loaded.project;
        Self {
            canvas: CanvasPlayer::new(project.settings.window_size.into(), &project.settings.actions),
            players: LocalPlayers::new(game.loaded.clone()),
            server: None,
            pending: None,
            status: SessionStatus::default(),
            copied: String::new(),
            files: AssetFiles::of_game(project.source.clone()),
            manifest: game.manifest.clone(),
        }
    }

    /// It is not an `async` method, because that would keep the player borrowed until the graphics were open.
    #[wasm_bindgen(js_name = openGraphics, unchecked_return_type = "Promise<Graphics>")]
    pub fn open_graphics(&self, canvas: HtmlCanvasElement) -> Promise {
        let supply = self.players.supply();
        future_to_promise(async move {
            let monitor =
                GpuDisplay::open(canvas, supply).await.inspect_err(|cause| tracing::error!("{cause}"));
            let refusal = |_| JsError::new("this browser cannot draw the game, which needs WebGL2 or WebGPU");
            Ok(Graphics(monitor.map_err(refusal)?).into())
        })
    }

    #[wasm_bindgen(js_name = setGraphics)]
    pub fn set_graphics(&mut self, graphics: Option<Graphics>) {
        self.canvas.display = graphics.map(|graphics| graphics.0);
    }

    /// It is false once the graphics device is lost.
    #[wasm_bindgen(getter, js_name = hasGraphics)]
    pub fn has_graphics(&self) -> bool {
        self.canvas.display.is_some()
    }

    #[wasm_bindgen(js_name = nextJob)]
    pub fn next_job(&self) -> Option<Job> {
        let find = |path: &str| self.manifest.as_ref()?.find(path).cloned();
        self.players.loader().next_job().map(|job| Job::new(job, self.files.clone(), find))
    }

    /// A second call restarts the game. `last_name` is the name of whoever played here last, or empty. It returns
    /// the id of the player.
    #[wasm_bindgen(js_name = playAlone)]
    pub fn play_alone(
        &mut self,
        game: &Game,
        name: &str,
        last_name: &str,
        saves: &Saves,
    ) -> Result<String, JsError> {
        let number = saves.store.choose_player(name, last_name);
        let server =
            InlineServer::start(game.loaded.clone(), saves.store.clone(), self.players.reporter(), CLOCKS)?;
        if self.players.clients().next().is_some() {
            self.players.restart(game.loaded.clone());
            self.canvas.mapping = InputMapping::new(&game.loaded.project.settings.actions, 1);
        }
        let identity = Identity::local(name, number);
        let id = PlayerTicket::of_guest(&identity, true).id.to_string();
        let client = self.players.seat(identity, server.connect())?;
        client.timeout = None;
        client.stopwatch = Some(stopwatch);
        self.server = Some(server);
        self.files = AssetFiles::of_game(game.loaded.project.source.clone());
        self.manifest = None;
        self.players.set_wall_clock(wall_clock);
        Ok(id)
    }

    /// Leaves the game. If it runs here, its saves have the last checkpoint when this returns, and if it `hands_over`, this
    /// returns the backup from which a guest goes on.
    pub fn leave(&mut self, now: f64, hands_over: bool) -> Option<Vec<u8>> {
        let Some(mut server) = self.server.take() else {
            self.players.leave();
            // It sends the goodbye, and its error only says that the player has left.
            self.players.exchange(from_ms(now), &[]).ok();
            return None;
        };
        server.finish(&mut self.players, from_ms(now), hands_over).map(|backup| pack_backup(&backup))
    }

    /// Takes a checkpoint of a game that is played alone, at once.
    pub fn checkpoint(&mut self, now: f64) {
        if let Some(server) = &mut self.server {
            server.flush(from_ms(now));
        }
    }

    /// Whether the server has a new version of the game, which is to be fetched for `reload`.
    #[wasm_bindgen(getter, js_name = isOutdated)]
    pub fn is_outdated(&self) -> bool {
        self.players.is_outdated()
    }

    pub fn reload(&mut self, game: &Game) -> Result<(), JsError> {
        self.players.reload(game.loaded.clone(), game.manifest.as_ref().map_or([0; 32], Manifest::hash))?;
        self.files = AssetFiles::of_game(game.loaded.project.source.clone());
        self.manifest = game.manifest.clone();
        Ok(())
    }

    #[wasm_bindgen(getter, js_name = isPlaying)]
    pub fn is_playing(&self) -> bool {
        self.players.is_playing()
    }

    /// An error ends the game.
    pub fn advance(&mut self, now: f64) -> Result<(), JsError> {
        self.players.set_session_status(&self.status);
        let outcome = self.canvas.advance(from_ms(now), &mut self.players);
        if let Some(server) = &mut self.server {
            server.advance(from_ms(now));
        }
        outcome.map_err(|reason| JsError::new(&reason))
    }

    /// Returns the serialized commands for the mixer's worker, if there are any.
    #[wasm_bindgen(js_name = takeSounds)]
    pub fn take_sounds(&mut self) -> Option<Vec<u8>> {
        let commands = Some(self.players.take_sounds()).filter(|commands| !commands.is_empty())?;
        Some(postcard::to_stdvec(&commands).expect("commands are plain data"))
    }

    /// Returns whether a frame was shown.
    pub fn draw(&mut self) -> Result<bool, JsError> {
        Ok(self.canvas.draw(&self.players)?)
    }

    /// The size is in physical pixels.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.canvas.resize(uvec2(width, height));
    }

    pub fn focus(&mut self, focused: bool) {
        self.canvas.mapping.focus(focused);
    }

    /// Returns whether the game uses the key.
    pub fn key(&mut self, code: &str, down: bool, is_repeat: bool) -> bool {
        self.canvas.key(code, down, is_repeat, &mut self.players)
    }

    /// The position is in fractions of the canvas's size.
    pub fn pointer(&mut self, x: f32, y: f32, buttons: u16, is_finger: bool) {
        self.canvas.pointer(vec2(x, y), buttons, is_finger);
    }

    #[wasm_bindgen(js_name = losePointer)]
    pub fn lose_pointer(&mut self) {
        self.canvas.lose_pointer();
    }

    /// Returns whether the position is on the UI.
    pub fn wheel(&mut self, x: f32, y: f32, notches: f32) -> bool {
        self.canvas.wheel(vec2(x, y), notches)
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

pub(crate) fn stopwatch() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

/// A browser's date has only whole milliseconds, so it is read once, and the stopwatch measures from there.
pub(crate) fn wall_clock() -> Duration {
    static START: LazyLock<Duration> =
        LazyLock::new(|| SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(stopwatch()));
    *START + stopwatch()
}

/// The date is read anew each time, since a stopwatch may stand still while the computer sleeps.
pub(crate) const CLOCKS: gaggle_session::Clocks = gaggle_session::Clocks {
    stopwatch: Some(stopwatch),
    utc_ms: || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64,
};
