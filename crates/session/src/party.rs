//! The players at one screen, each with a client and a line.

use std::sync::Arc;
use std::time::Duration;

use gaggle_assets::Loader;
use gaggle_client::Client;
use gaggle_present::{Controls, DrawList, Notice, Play, Request, Signal, Supply};
use gaggle_project::Diagnostics;
use gaggle_protocol::Identity;
use gaggle_runtime::Game;

use crate::notices::Notices;
use crate::preferences::Preferences;
use crate::stock::Stock;
use crate::{Line, Reporter};

pub struct Party {
    game: Game,
    seats: Vec<(Client, Box<dyn Line>)>,
    notices: Notices,
    reporter: Reporter,
    stock: Stock,
    preferences: Preferences,
    /// What restoring those has come to.
    requests: Vec<(usize, Request)>,
}

impl Party {
    pub fn new(game: Game) -> Self {
        let (notices, reporter) = Notices::new();
        let (seats, preferences, requests) = Default::default();
        Self { stock: Stock::new(&game.project), game, seats, notices, reporter, preferences, requests }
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

    /// `clock` gives the time since 1970, for the scripts of those who are seated.
    pub fn set_wall_clock(&mut self, clock: fn() -> Duration) {
        for (client, _) in &mut self.seats {
            client.with_ui(|ui| ui.window.wall_clock = Some(clock));
        }
    }

    /// Takes what [`Party::take_unsaved_settings`] gave, once everyone is seated. A failure changes nothing.
    pub fn restore_settings(&mut self, json: &str) -> Result<(), String> {
        self.preferences = serde_json::from_str(json).map_err(|cause| cause.to_string())?;
        for (seat, ((client, _), saved)) in self.seats.iter_mut().zip(&self.preferences.controls).enumerate()
        {
            client.with_ui(|ui| ui.keymap.restore(saved));
            self.requests.push((seat, Request::Rebind(client.with_ui(|ui| ui.keymap.actions()))));
        }
        self.requests.extend(self.preferences.fullscreen.then_some((0, Request::Fullscreen(true))));
        Ok(())
    }

    /// The settings as JSON, if a request that has been taken since the last call changed them.
    pub fn take_unsaved_settings(&mut self) -> Option<String> {
        let is_unsaved = std::mem::take(&mut self.preferences.is_unsaved);
        is_unsaved.then(|| serde_json::to_string(&self.preferences).expect("they are plain data"))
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

    fn signal(&mut self, seat: usize, signal: Signal) {
        self.seats[seat].0.with_ui(|ui| ui.signal(signal));
    }

    fn take_request(&mut self) -> Option<(usize, Request)> {
        self.requests.pop().or_else(|| {
            self.seats.iter_mut().enumerate().find_map(|(seat, (client, _))| {
                let request = client.with_ui(|ui| ui.take_request())?;
                match request {
                    Request::Rebind(_) => {
                        self.preferences.set_controls(seat, client.with_ui(|ui| ui.keymap.save()))
                    }
                    Request::Fullscreen(is_wanted) => {
                        (self.preferences.fullscreen, self.preferences.is_unsaved) = (is_wanted, true);
                    }
                    Request::Copy(_) | Request::KeyLabels => {}
                }
                Some((seat, request))
            })
        })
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
