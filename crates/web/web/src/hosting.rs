//! The engine's side of `page/host.js`: guests' connections, backups, and taking a game over.

use std::net::IpAddr;
use std::sync::Arc;

use gaggle_assets::Manifest;
use gaggle_protocol::{pack_backup, unpack_backup};
use gaggle_runtime::Game;
use gaggle_session::{GuestConnection, InlineServer};
use wasm_bindgen::prelude::*;

use crate::player::{CLOCKS, Player};
use crate::socket::from_ms;

#[wasm_bindgen]
extern "C" {
    pub type PageConnection;

    #[wasm_bindgen(method, js_name = nextPacket)]
    fn next_packet(this: &PageConnection) -> Option<Vec<u8>>;
    #[wasm_bindgen(method, getter, js_name = isOpen)]
    fn is_open(this: &PageConnection) -> bool;
    #[wasm_bindgen(method)]
    fn send(this: &PageConnection, packet: &[u8]);
    #[wasm_bindgen(method)]
    fn admitted(this: &PageConnection);
    /// Only the first call counts.
    #[wasm_bindgen(method)]
    fn close(this: &PageConnection, reason: &str);
}

struct Guest(PageConnection);

impl GuestConnection for Guest {
    fn next_packet(&mut self) -> Option<Vec<u8>> {
        self.0.next_packet()
    }

    fn is_open(&self) -> bool {
        self.0.is_open()
    }

    fn send(&mut self, packet: &[u8]) {
        self.0.send(packet);
    }

    fn admitted(&mut self) {
        self.0.admitted();
    }

    fn close(&mut self, reason: &str) {
        self.0.close(reason);
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.0.close("");
    }
}

#[wasm_bindgen]
impl Player {
    /// Lets guests into the game that is being played alone. They know it by `hash`.
    #[wasm_bindgen(js_name = openToGuests)]
    pub fn open_to_guests(&mut self, hash: &[u8], max_players: usize) -> Result<(), JsError> {
        if let Some(server) = &mut self.server {
            server.open_to_guests(hash.try_into()?, max_players);
        }
        Ok(())
    }

    #[wasm_bindgen(js_name = setLocked)]
    pub fn set_locked(&mut self, is_locked: bool) {
        if let Some(server) = &mut self.server {
            server.set_locked(is_locked);
        }
    }

    /// `address` is the 16 bytes of the guest's pseudonym, or empty.
    #[wasm_bindgen(js_name = acceptGuest)]
    pub fn accept_guest(&mut self, now: f64, connection: PageConnection, player_id: &str, address: &[u8]) {
        let guest = Box::new(Guest(connection));
        if let Some(server) = &mut self.server {
            server.accept(
                guest,
                player_id.into(),
                <[u8; 16]>::try_from(address).ok().map(IpAddr::from),
                from_ms(now),
            );
        }
    }

    #[wasm_bindgen(getter, js_name = playerCount)]
    pub fn player_count(&self) -> usize {
        self.server.as_ref().map_or(0, InlineServer::player_count)
    }

    /// Returns a backup of the whole game if one is ready. Otherwise it starts to gather one, if one `is_wanted`.
    #[wasm_bindgen(js_name = pollBackup)]
    pub fn poll_backup(&mut self, is_wanted: bool) -> Option<Vec<u8>> {
        Some(pack_backup(&self.server.as_mut()?.poll_backup(is_wanted)?))
    }

    /// Goes on with the joined game here. That game is a stranger's, so it gets the limits of a joined game, and is saved nowhere.
    #[wasm_bindgen(js_name = takeOver)]
    pub fn take_over(
        &mut self,
        game_files: &[u8],
        backup: &[u8],
        hash: &[u8],
        player_id: &str,
    ) -> Result<(), JsError> {
        if self.manifest.as_ref().map(Manifest::hash) != hash.try_into().ok() {
            return Err(JsError::new("the host's backup is of another version of the game"));
        }
        let files = gaggle_assets::unpack(game_files)
            .ok_or_else(|| JsError::new("the host's copy of the game is damaged"))?;
        let game = Game::load_compiled(Arc::new(files))?.distrusted();
        if game.project.settings.accounts.is_some() {
            return Err(JsError::new("a page cannot check the accounts of the game's players"));
        }
        let server = InlineServer::take_over(
            game,
            &unpack_backup(backup)?,
            player_id.into(),
            self.players.reporter(),
            CLOCKS,
        )?;
        self.players.reconnect_locally(server.connect());
        self.server = Some(server);
        Ok(())
    }
}
