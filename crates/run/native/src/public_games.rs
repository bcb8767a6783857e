//! Fetches a relay's list of public games, without holding up a frame.

use std::thread::{self, JoinHandle};

use gaggle_peer::Failure;
use gaggle_present::PublicGame;
use gaggle_relay_client::RelayClient;

#[derive(Default)]
pub struct PublicGames(Option<JoinHandle<Result<Vec<PublicGame>, Failure>>>);

impl PublicGames {
    /// Asks for the games with this id, unless an answer is still to come.
    pub fn request(&mut self, relay: &str, game: &str) {
        if self.0.is_none() {
            let [relay, game] = [relay, game].map(str::to_owned);
            let fetch = move || RelayClient::new(&relay)?.list_games(&game);
            self.0 = thread::Builder::new().name("public games".into()).spawn(fetch).ok();
        }
    }

    /// Gives each answer once.
    pub fn poll(&mut self) -> Option<Result<Vec<PublicGame>, Failure>> {
        Some(self.0.take_if(|thread| thread.is_finished())?.join().expect("a bug aborts"))
    }
}
