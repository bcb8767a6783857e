//! The players at one screen, each with a client and a line.

use std::sync::Arc;
use std::time::Duration;

use gaggle_assets::Loader;
use gaggle_client::Client;
use gaggle_present::{Controls, DrawList, Notice, Play, Supply};
use gaggle_project::Diagnostics;
use gaggle_protocol::Identity;
use gaggle_runtime::Game;

use crate::notices::Notices;
use crate::stock::Stock;
use crate::{Line, Reporter};

pub struct Party {
    game: Game,
    seats: Vec<(Client, Box<dyn Line>)>,
    notices: Notices,
    reporter: Reporter,
    stock: Stock,
}

impl Party {
    pub fn new(game: Game) -> Self {
        let (notices, reporter) = Notices::new();
        Self { stock: Stock::new(&game.project), game, seats: Vec::new(), notices, reporter }
    }

    /// Someone has to do its jobs.
    pub fn loader(&self) -> &Loader {
        &self.stock.loader
    }

    /// For a server in this process, whose script errors are shown with the clients'.
    pub fn reporter(&self) -> Reporter {
        self.reporter.clone()
    }

    /// Adds a player, and lends their client so that it can be set up.
    pub fn seat(
        &mut self,
        identity: Identity,
        line: impl Line + 'static,
    ) -> Result<&mut Client, Diagnostics> {
        let mut client = self.game.client(identity)?;
        client.rules.on_error = self.reporter().into_handler();
        Ok(&mut self.seats.push_mut((client, Box::new(line))).0)
    }

    pub fn clients(&self) -> impl Iterator<Item = &Client> {
        self.seats.iter().map(|(client, _)| client)
    }

    pub fn is_playing(&self) -> bool {
        self.clients().all(Client::is_playing)
    }

    /// Fails once any player's connection is over for good.
    pub fn exchange(&mut self, now: Duration, controls: &[Controls]) -> Result<(), String> {
        self.stock.inform(self.seats.iter_mut().map(|(client, _)| client));
        for (seat, (client, line)) in self.seats.iter_mut().enumerate() {
            line.exchange(client, now, controls.get(seat).map_or(&[], Vec::as_slice));
        }
        self.clients().find_map(Client::ended).map_or(Ok(()), |reason| Err(reason.to_owned()))
    }

    pub fn draw(&mut self, now: Duration) {
        for (client, _) in &mut self.seats {
            client.draw(now);
        }
        self.stock.follow(&self.game.project, self.seats.iter().map(|(client, _)| client));
        self.notices.collect();
    }

    /// Says goodbye. Exchanges repeat it until every client is settled.
    pub fn leave(&mut self) {
        self.seats.iter_mut().for_each(|(client, _)| client.leave());
    }
}

impl Play for Party {
    fn advance(&mut self, now: Duration, seats: &[Controls]) -> Result<(), String> {
        self.exchange(now, seats).map(|()| self.draw(now))
    }

    fn view(&self, seat: usize) -> &DrawList {
        self.seats[seat].0.view()
    }

    fn notices(&self) -> &[Notice] {
        &self.notices.list
    }

    fn toggle_stats(&mut self) {
        self.seats.iter_mut().for_each(|(client, _)| client.shows_stats ^= true);
    }

    fn supply(&self) -> Arc<dyn Supply> {
        Arc::new(self.stock.loader.clone())
    }
}

impl Drop for Party {
    fn drop(&mut self) {
        self.notices.collect();
        self.clients().take(1).for_each(|client| client.rules.log_failure_counts());
    }
}
