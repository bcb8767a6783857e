//! The engine's side of `page/session.js`: what scripts ask for with `session`, what they read from it, and joining.

use gaggle_assets::{AssetFiles, Manifest};
use gaggle_present::{PublicGame, SessionError, SessionRequest, SessionState};
use gaggle_protocol::Identity;
use gaggle_session::{NetworkTransport, PendingPlayer, qr_modules};
use wasm_bindgen::prelude::*;

use crate::game::Game;
use crate::player::{Player, stopwatch, wall_clock};
use crate::socket::{PageSocket, from_ms};

#[wasm_bindgen(getter_with_clone)]
#[derive(Default)]
pub struct PageSessionRequest {
    /// `host`, `join`, `leave`, `lock`, `unlock` or `games`.
    pub kind: String,
    /// The title of a hosted game, or the code to join.
    pub text: String,
    pub name: String,
    #[wasm_bindgen(js_name = isPublic)]
    pub is_public: bool,
    #[wasm_bindgen(js_name = hidesAddresses)]
    pub hides_addresses: bool,
}

/// The modules of a QR code, row by row, with 1 for a dark one.
#[wasm_bindgen(js_name = qrCode)]
pub fn qr_code(text: &str) -> Option<Vec<u8>> {
    Some(qr_modules(text)?.1.into_iter().map(u8::from).collect())
}

#[wasm_bindgen]
impl Player {
    #[wasm_bindgen(js_name = takeSessionRequest)]
    pub fn take_session_request(&mut self) -> Option<PageSessionRequest> {
        let of_kind = |kind: &str| PageSessionRequest { kind: kind.into(), ..PageSessionRequest::default() };
        Some(match self.players.take_session_request()? {
            SessionRequest::Host { title, is_public, hides_addresses } => {
                PageSessionRequest { text: title, is_public, hides_addresses, ..of_kind("host") }
            }
            SessionRequest::Join { code, name } => PageSessionRequest { text: code, name, ..of_kind("join") },
            SessionRequest::Leave => of_kind("leave"),
            SessionRequest::Lock(is_locked) => of_kind(if is_locked { "lock" } else { "unlock" }),
            SessionRequest::ListGames => of_kind("games"),
        })
    }

    #[wasm_bindgen(js_name = setSessionState)]
    pub fn set_session_state(&mut self, state: &str, code: String, link: String, is_locked: bool) {
        let named = SessionState::NAMED.iter().find(|(name, _)| *name == state);
        self.status.state = named.map(|&(_, state)| state).unwrap_or_default();
        self.status.code = code;
        self.status.link = link;
        self.status.is_locked = is_locked;
    }

    /// With no `kind`, it clears the error.
    #[wasm_bindgen(js_name = setSessionError)]
    pub fn set_session_error(&mut self, kind: Option<String>, message: &str) {
        self.status.error = kind.map(|kind| SessionError::new(&kind, message));
    }

    /// Starts a new list of public games, for `addPublicGame`.
    #[wasm_bindgen(js_name = clearPublicGames)]
    pub fn clear_public_games(&mut self) {
        self.status.games = Some(Vec::new());
    }

    #[wasm_bindgen(js_name = addPublicGame)]
    pub fn add_public_game(&mut self, code: String, title: String, players: u32, max_players: u32) {
        self.status.games.get_or_insert_default().push(PublicGame { code, title, players, max_players });
    }

    #[wasm_bindgen(getter, js_name = isReconnecting)]
    pub fn is_reconnecting(&self) -> bool {
        self.players.is_reconnecting()
    }

    #[wasm_bindgen(js_name = showToast)]
    pub fn show_toast(&mut self, text: &str) {
        self.players.show_toast(text);
    }

    /// Any game on the screen goes on until `switchToJoined`. Whoever sends the same `key` of 32 bytes is the same player.
    #[wasm_bindgen(js_name = startJoining)]
    pub fn start_joining(
        &mut self,
        game: &Game,
        name: String,
        key: &[u8],
        room: String,
        token: String,
        socket: PageSocket,
    ) -> Result<(), JsError> {
        let hash = game.manifest.as_ref().map_or([0; 32], Manifest::hash);
        let identity = Identity { name, room, token, key: key.try_into()?, game: hash };
        let mut player = PendingPlayer::new(game.loaded.clone(), identity, NetworkTransport::new(socket))?;
        player.client.stopwatch = Some(stopwatch);
        self.pending = Some((player, game.manifest.clone()));
        Ok(())
    }

    /// Returns whether the player has joined. What it throws is the kind of the failure, a line break and a sentence.
    #[wasm_bindgen(js_name = continueJoining)]
    pub fn continue_joining(&mut self, now: f64) -> Result<bool, String> {
        let Some((player, _)) = &mut self.pending else { return Ok(false) };
        player.advance(from_ms(now)).map_err(|SessionError { kind, message }| format!("{kind}\n{message}"))
    }

    #[wasm_bindgen(js_name = cancelJoining)]
    pub fn cancel_joining(&mut self) {
        self.pending = None;
    }

    /// The player need not have joined yet.
    #[wasm_bindgen(js_name = switchToJoined)]
    pub fn switch_to_joined(&mut self) {
        let Some((player, manifest)) = self.pending.take() else { return };
        if self.players.clients().next().is_none() && self.manifest == manifest {
            self.players.seat_pending(player);
        } else {
            self.players.switch_to(player);
        }
        self.server = None;
        self.files = AssetFiles::of_game(self.players.game().project.source.clone());
        self.manifest = manifest;
        self.players.set_wall_clock(wall_clock);
    }
}
