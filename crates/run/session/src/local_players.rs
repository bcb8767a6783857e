//! The players at one screen, each with a client and a transport.

use std::sync::Arc;
use std::time::Duration;

use gaggle_assets::Loader;
use gaggle_client::{Client, Status};
use gaggle_present::{
    AssetSupplier, Controls, DrawList, Notice, Play, Request, SessionRequest, SessionStatus, Signal,
    SoundCommand,
};
use gaggle_project::{Diagnostic, Diagnostics, Severity};
use gaggle_protocol::{Identity, LinkConditions};
use gaggle_runtime::Game;

use crate::asset_tracker::AssetTracker;
use crate::notices::Notices;
use crate::preferences::Preferences;
use crate::sounds::SoundQueue;
use crate::toasts::Toasts;
use crate::{ClientTransport, PendingPlayer, Reporter};

pub struct LocalPlayers {
    game: Game,
    seats: Vec<(Client, Box<dyn ClientTransport>)>,
    notices: Notices,
    toasts: Toasts,
    reporter: Reporter,
    assets: AssetTracker,
    sounds: SoundQueue,
    preferences: Preferences,
    /// The requests that restoring the preferences or reloading has made, each with its seat.
    requests: Vec<(usize, Request)>,
}

impl LocalPlayers {
    pub fn new(game: Game) -> Self {
        let (notices, reporter) = Notices::new();
        Self {
            assets: AssetTracker::new(&game.project),
            sounds: SoundQueue::new(&game.project),
            game,
            seats: Vec::new(),
            notices,
            toasts: Toasts::default(),
            reporter,
            preferences: Preferences::default(),
            requests: Vec::new(),
        }
    }

    /// The asset loader. The caller must run its jobs.
    pub fn loader(&self) -> &Loader {
        &self.assets.loader
    }

    /// For a server in this process, whose script errors are shown with the clients'.
    pub fn reporter(&self) -> Reporter {
        self.reporter.clone()
    }

    /// Adds a player, and returns their client so that it can be set up.
    pub fn seat(
        &mut self,
        identity: Identity,
        transport: impl ClientTransport + 'static,
    ) -> Result<&mut Client, Diagnostics> {
        let mut client = self.game.client(identity)?;
        client.rules.on_error = self.reporter().into_handler();
        Ok(&mut self.seats.push_mut((client, Box::new(transport))).0)
    }

    /// Sets the latency and loss of each simulated network, in both directions.
    pub fn set_conditions(&mut self, conditions: LinkConditions) {
        for (_, transport) in &mut self.seats {
            transport.set_conditions(conditions);
        }
    }

    /// `clock` gives the time since 1970. It reaches the scripts of the players who are already seated.
    pub fn set_wall_clock(&mut self, clock: fn() -> Duration) {
        for (client, _) in &mut self.seats {
            client.with_ui(|ui| ui.window.wall_clock = Some(clock));
        }
    }

    /// Takes what [`LocalPlayers::take_unsaved_settings`] gave, once everyone is seated. A failure changes nothing.
    pub fn restore_settings(&mut self, json: &str) -> Result<(), String> {
        self.preferences = serde_json::from_str(json).map_err(|cause| cause.to_string())?;
        self.restore_controls_and_volumes();
        if self.preferences.fullscreen {
            self.requests.push((0, Request::Fullscreen(true)));
        }
        Ok(())
    }

    /// Gives the players who have just been seated the controls and the volumes that were chosen at this screen.
    pub fn restore_controls_and_volumes(&mut self) {
        for (seat, (client, _)) in self.seats.iter_mut().enumerate() {
            if let Some(saved) = self.preferences.controls.get(seat) {
                client.with_ui(|ui| ui.keymap.restore(saved));
            }
            self.requests.push((seat, Request::Rebind(client.with_ui(|ui| ui.keymap.actions()))));
        }
        self.restore_volumes();
    }

    /// The settings as JSON, if a request that has been taken since the last call changed them.
    pub fn take_unsaved_settings(&mut self) -> Option<String> {
        let is_unsaved = std::mem::take(&mut self.preferences.is_unsaved);
        is_unsaved.then(|| serde_json::to_string(&self.preferences).expect("they are plain data"))
    }

    fn restore_volumes(&mut self) {
        let saved = |bus| self.preferences.volumes.get(bus).map_or(1.0, |volume| volume.clamp(0.0, 1.0));
        self.set_volumes(&Vec::from_iter(self.sounds.buses.iter().map(saved)));
    }

    /// Whether the server has a new version of the game, which is to be fetched for [`LocalPlayers::reload`].
    pub fn is_outdated(&self) -> bool {
        self.clients().all(|client| *client.status() == Status::Outdated)
    }

    /// `hash` is what the server knows this version by. A failure changes nothing.
    pub fn reload(&mut self, game: Game, hash: [u8; 32]) -> Result<(), Diagnostics> {
        let fresh =
            self.clients().map(|client| game.client(Identity { game: hash, ..client.identity().clone() }));
        let fresh = fresh.collect::<Result<Vec<_>, _>>()?;
        let keeps_sounds = self.change_game(game);
        for (seat, ((client, _), fresh)) in self.seats.iter_mut().zip(fresh).enumerate() {
            client.reload(fresh, keeps_sounds);
            self.requests.push((seat, Request::Rebind(client.with_ui(|ui| ui.keymap.actions()))));
        }
        self.restore_volumes();
        Ok(())
    }

    /// Removes every player, so that others can be seated for `game`. Loaded assets stay loaded.
    pub fn restart(&mut self, game: Game) {
        self.change_game(game);
        self.seats.clear();
        if let Some(setup) = self.game.project.audio_setup() {
            self.sounds.queue(&[SoundCommand::Setup(setup.clone())]);
        }
    }

    /// Replaces every player with one who has joined another game.
    pub fn switch_to(&mut self, player: PendingPlayer) {
        self.restart(player.game.clone());
        self.seat_pending(player);
        self.restore_controls_and_volumes();
    }

    /// Adds a player of this game, who may still be joining.
    pub fn seat_pending(&mut self, PendingPlayer { mut client, transport, .. }: PendingPlayer) {
        client.rules.on_error = self.reporter().into_handler();
        self.seats.push((client, transport));
    }

    /// Has the one player of a joined game go on as the same player, on a server in this process that has taken it over.
    pub fn reconnect_locally(&mut self, transport: impl ClientTransport + 'static) {
        if let Some((client, old)) = self.seats.first_mut() {
            *old = Box::new(transport);
            client.timeout = None;
            client.destination = None;
            client.reconnect();
        }
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Whether the players are in a game, and are waiting for its server to come back.
    pub fn is_reconnecting(&self) -> bool {
        let is_away = |client: &Client| matches!(client.status(), Status::Joining | Status::Lost);
        self.clients().any(|client| is_away(client) && !client.is_changing_rooms())
    }

    /// Returns whether the new game's sounds are the same as the old one's.
    fn change_game(&mut self, game: Game) -> bool {
        let old = std::mem::replace(&mut self.game, game);
        self.notices.clear();
        self.assets.reload(&old.project, &self.game.project);
        self.sounds.reload(&old.project, &self.game.project)
    }

    /// Shows the errors among the diagnostics over the game, each with the remark. They replace those that were shown before.
    pub fn show_diagnostics(&mut self, diagnostics: &[Diagnostic], remark: &str) {
        self.notices.show_diagnostics(diagnostics, remark);
    }

    /// Shows why the game cannot be saved. `None` clears the message.
    pub fn show_save_error(&mut self, cause: Option<String>) {
        let error = cause.map(|why| {
            Diagnostic::in_file(Severity::Error, "saves", format_args!("the game cannot be saved: {why}"))
        });
        self.show_diagnostics(error.as_slice(), "play goes on");
    }

    /// Shows a sentence over the first player's view for several seconds. It outlasts [`LocalPlayers::restart`].
    pub fn show_toast(&mut self, text: &str) {
        self.toasts.add(text);
    }

    /// Takes a request to host, join or leave that a script of any player has made.
    pub fn take_session_request(&mut self) -> Option<SessionRequest> {
        self.seats.iter_mut().find_map(|(client, _)| client.with_ui(|ui| ui.session.take_request()))
    }

    /// Sets what the scripts of the players who are already seated read from `session`.
    pub fn set_session_status(&mut self, status: &SessionStatus) {
        for (client, _) in &mut self.seats {
            client.with_ui(|ui| {
                if ui.session.status != *status {
                    ui.session.status = status.clone();
                }
            });
        }
    }

    pub fn has_script_errors(&self) -> bool {
        self.notices.has_errors()
    }

    pub fn client_mut(&mut self, seat: usize) -> &mut Client {
        &mut self.seats[seat].0
    }

    /// The volumes belong to the screen, so they are set for every player at it.
    fn set_volumes(&mut self, volumes: &[f32]) {
        self.sounds.set_volumes(volumes);
        for (client, _) in &mut self.seats {
            client.with_ui(|ui| {
                for ((_, old), &new) in ui.volumes.iter_mut().zip(volumes) {
                    *old = new;
                }
            });
        }
    }

    pub fn clients(&self) -> impl Iterator<Item = &Client> {
        self.seats.iter().map(|(client, _)| client)
    }

    pub fn is_playing(&self) -> bool {
        self.clients().all(Client::is_playing)
    }

    /// Updates each client, and exchanges its packets. Fails once any player's connection has ended for good.
    pub fn exchange(&mut self, now: Duration, controls: &[Controls]) -> Result<(), String> {
        if self.assets.update_clients(self.seats.iter_mut().map(|(client, _)| client)) {
            self.sounds.sync_loaded(&self.assets.loader, &self.game.project);
        }
        for (seat, (client, transport)) in self.seats.iter_mut().enumerate() {
            transport.exchange(client, now, controls.get(seat).map_or(&[], Vec::as_slice));
        }
        match self.clients().find_map(Client::ended) {
            Some(reason) => Err(reason.to_owned()),
            None => Ok(()),
        }
    }

    pub fn draw(&mut self, now: Duration) {
        for (client, _) in &mut self.seats {
            client.draw(now);
            if let Some(text) = client.toast.take() {
                self.toasts.add(&text);
            }
        }
        // Only the first player's sounds play. Otherwise the music would play once for each player.
        if let Some((client, _)) = self.seats.first_mut() {
            self.sounds.queue(client.sound_commands());
            client.view_mut().toast = self.toasts.advance(now);
        }
        self.assets.track_frames(&self.game.project, self.seats.iter().map(|(client, _)| client));
        self.notices.collect();
    }

    /// Has every player leave. [`LocalPlayers::exchange`] repeats the goodbye until every client is settled.
    pub fn leave(&mut self) {
        for (client, _) in &mut self.seats {
            client.leave();
        }
    }
}

impl Play for LocalPlayers {
    fn advance(&mut self, now: Duration, seats: &[Controls]) -> Result<(), String> {
        self.exchange(now, seats)?;
        self.draw(now);
        Ok(())
    }

    fn view(&self, seat: usize) -> &DrawList {
        self.seats[seat].0.view()
    }

    fn notices(&self) -> &[Notice] {
        &self.notices.list
    }

    fn toggle_stats(&mut self) {
        for (client, _) in &mut self.seats {
            client.shows_stats = !client.shows_stats;
        }
    }

    fn signal(&mut self, seat: usize, signal: Signal) {
        self.seats[seat].0.with_ui(|ui| ui.signal(signal));
    }

    fn take_request(&mut self) -> Option<(usize, Request)> {
        if let Some(restored) = self.requests.pop() {
            return Some(restored);
        }
        let mut seats = self.seats.iter_mut().map(|(client, _)| client).enumerate();
        let (seat, request) =
            seats.find_map(|(seat, client)| Some((seat, client.with_ui(|ui| ui.take_request())?)))?;
        match &request {
            Request::Rebind(_) => {
                self.preferences.set_controls(seat, self.seats[seat].0.with_ui(|ui| ui.keymap.save()))
            }
            &Request::Fullscreen(is_wanted) => {
                self.preferences.fullscreen = is_wanted;
                self.preferences.is_unsaved = true;
            }
            Request::Volumes(volumes) => {
                self.set_volumes(volumes);
                self.preferences
                    .volumes
                    .extend(self.sounds.buses.iter().cloned().zip(volumes.iter().copied()));
                self.preferences.is_unsaved = true;
            }
            Request::Copy(_) | Request::KeyLabels => {}
        }
        Some((seat, request))
    }

    fn take_sounds(&mut self) -> Vec<SoundCommand> {
        std::mem::take(&mut self.sounds.commands)
    }

    fn supply(&self) -> Arc<dyn AssetSupplier> {
        Arc::new(self.assets.loader.clone())
    }
}

impl Drop for LocalPlayers {
    fn drop(&mut self) {
        self.notices.collect();
        if let Some((client, _)) = self.seats.first() {
            client.rules.log_failure_counts();
        }
    }
}
