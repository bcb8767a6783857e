//! The players at this machine: alone, hosting or joined. Only the transport to the server differs.

mod online;

use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use gaggle_assets::{AssetFiles, DecodeWorkers};
use gaggle_client::Client;
use gaggle_host::{
    Clock, Home, Host, HostThread, ListenServer, StartError, Stopper, Tools, stopwatch, wall_clock,
};
use gaggle_present::{AssetSupplier, Controls, DrawList, Notice, Play, Request, Signal, SoundCommand};
use gaggle_protocol::{Identity, LinkConditions, Queue};
use gaggle_relay_client::Migration;
use gaggle_rooms::{LocalListener, SHUT_DOWN};
use gaggle_runtime::Game;
use gaggle_session::{LocalPlayers, MemoryTransport, PendingPlayer};

use self::online::{Online, OwnGame};
use crate::host_events::HostEvents;
use crate::overlay::ToolOverlay;
use crate::remote::{FetchThread, PARALLEL_DOWNLOADS, RemoteGame};
use crate::settings::SettingsFile;

/// The time between exchanges, while there are no frames to set the pace.
const POLL: Duration = Duration::from_millis(2);
/// How long a leaving client keeps resending its goodbye message.
pub const GOODBYE_TIME: Duration = Duration::from_secs(1);

/// Where the time comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pacing {
    /// From the wall clock. The server has a thread, and a frame that comes early waits.
    RealTime,
    /// From the caller, in whose loop the server runs, so that a run can be repeated.
    InStep,
}

enum Backend {
    InStep(Box<Host>),
    Thread(HostThread),
    Remote(Box<JoinedGame>),
}

struct JoinedGame {
    remote: RemoteGame,
    /// The download of the host's next version.
    next: Option<FetchThread>,
    /// The key with which the player has joined.
    key: [u8; 32],
    migration: Queue<Migration>,
    /// Whether this player holds the host's backups.
    is_standby: bool,
    /// They keep this user's other processes from joining as the same player.
    locks: Vec<File>,
}

impl JoinedGame {
    /// Without a name, it takes one that is free on this machine. Without a key, it derives one from the name.
    fn dial(
        remote: RemoteGame,
        name: Option<&str>,
        key: Option<[u8; 32]>,
        home: &Home,
        clock: Clock,
    ) -> Result<(Self, PendingPlayer), StartError> {
        let (name, name_lock) = match name {
            Some(name) => (name.to_owned(), None),
            None => home.take_free_name(&remote.server_identity()).map(|(name, lock)| (name, Some(lock)))?,
        };
        let (key, key_lock) = match key {
            Some(key) => (key, None),
            None => remote.guest_key(&name, home)?,
        };
        let locks = name_lock.into_iter().chain(key_lock).collect();
        let migration = Queue::default();
        let (identity, transport) = remote.dial(&name, key, clock, Some(migration.clone()));
        let mut player = PendingPlayer::new(remote.game.clone(), identity, transport)?;
        player.client.stopwatch = Some(stopwatch);
        Ok((Self { remote, next: None, key, migration, is_standby: false, locks }, player))
    }

    /// Starts to fetch the host's current version, and returns it with its hash once it has arrived.
    fn poll_next_version(&mut self) -> Result<Option<(Game, [u8; 32])>, StartError> {
        let Some(next) = self.remote.poll_next(&mut self.next)? else { return Ok(None) };
        self.remote = next;
        if self.is_standby {
            self.remote.fetch_everything();
        }
        Ok(Some((self.remote.game.clone(), self.remote.hash)))
    }
}

/// Stops whichever server a session has on a thread of this process, from where the session cannot be reached.
#[derive(Clone, Default)]
pub struct SessionStopper(Arc<Mutex<Option<Stopper>>>);

impl SessionStopper {
    /// Returns once the rooms are saved, or the host has given up.
    pub fn stop(&self) {
        let stopper = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some(stopper) = stopper {
            stopper.stop();
        }
    }
}

/// A running game and its local players. Each constructor returns once every player has joined, so that the first
/// frame shows the game. Dropping it leaves the game.
pub struct Session {
    /// Setting this flag, from any thread or a signal handler, ends the game at the next frame.
    pub stops: Arc<AtomicBool>,
    backend: Backend,
    players: LocalPlayers,
    /// It is present only if the host is in this process.
    host_events: Option<HostEvents>,
    online: Online,
    /// It follows the host of this process, which a script can replace.
    stopper: SessionStopper,
    overlay: Option<Box<dyn ToolOverlay>>,
    workers: DecodeWorkers,
    clock: Clock,
    now: Duration,
    first_frame: Option<Duration>,
    settings: Option<SettingsFile>,
    /// Whether everything was saved. It is `None` until the session has ended.
    is_saved: Option<bool>,
}

impl Session {
    /// The reason that is given when a script leaves a joined game, and there is no game of this machine's own to go back to.
    pub const LEFT_FOR_MENU: &str = "you left the host's game";

    /// Plays without opening a socket. `conditions` apply in each direction.
    pub fn alone(
        game: Game,
        players: usize,
        pacing: Pacing,
        conditions: LinkConditions,
        tools: Tools,
    ) -> Result<Self, StartError> {
        let names = Vec::from_iter((1..=players).map(|number| format!("Player {number}")));
        Self::with_own_server(OwnGame { game, names, conditions, tools }, pacing, None)
    }

    pub fn host(
        game: Game,
        name: &str,
        listen_server: ListenServer,
        tools: Tools,
    ) -> Result<Self, StartError> {
        let own = OwnGame { game, names: vec![name.into()], conditions: LinkConditions::default(), tools };
        Self::with_own_server(own, Pacing::RealTime, Some(listen_server))
    }

    /// The same user with the same name is the same player. Without a name, it takes one that is free on this machine.
    pub fn join(remote: &RemoteGame, name: Option<&str>, home: &Home) -> Result<Self, StartError> {
        let clock = Clock::start();
        let (joined, player) = JoinedGame::dial(remote.clone(), name, None, home, clock)?;
        let mut players = LocalPlayers::new(remote.game.clone());
        players.seat_pending(player);
        let online = Online::as_guest(&joined, home);
        Self::enter(Backend::Remote(joined.into()), players, None, online, clock)
    }

    /// The client of the local player with this number, from 0.
    pub fn client(&self, seat: usize) -> &Client {
        self.players.clients().nth(seat).expect("there is such a player")
    }

    pub fn with_overlay(mut self, overlay: impl ToolOverlay + 'static) -> Self {
        self.overlay = Some(Box::new(overlay));
        self
    }

    /// Changes the simulated network conditions that [`Session::alone`] was given.
    pub fn set_conditions(&mut self, conditions: LinkConditions) {
        self.players.set_conditions(conditions);
    }

    /// Whether the player or the host ended the game on purpose.
    pub fn has_ended_well(&self) -> bool {
        self.stops.load(Ordering::Relaxed)
            || self.online.has_left
            || self.players.clients().any(|client| matches!(client.ended(), Some(SHUT_DOWN | Client::LEFT)))
    }

    /// Returns a way to stop the server, whenever one runs on a thread of this process.
    pub fn stopper(&self) -> SessionStopper {
        self.stopper.clone()
    }

    pub fn show_toast(&mut self, text: &str) {
        self.players.show_toast(text);
    }

    /// Restores what the user last chose in the settings of the game with this identity, and saves what they choose now.
    pub fn keep_settings(&mut self, home: &Home, identity: &str) {
        self.settings.insert(SettingsFile::of(home, identity)).restore(&mut self.players);
    }

    fn with_own_server(
        own: OwnGame,
        pacing: Pacing,
        listen_server: Option<ListenServer>,
    ) -> Result<Self, StartError> {
        let mut players = LocalPlayers::new(own.game.clone());
        let mut online = Online::alone();
        if let Some(listen_server) = &listen_server {
            online.start_hosting(listen_server);
        }
        let (backend, host_events) = start_own_server(&own, &mut players, pacing, listen_server)?;
        // A recording is of one run.
        online.own = Some(OwnGame { tools: Tools { record: None, ..own.tools }, ..own });
        Self::enter(backend, players, Some(host_events), online, Clock::start())
    }

    /// Returns once every player is in the game.
    fn enter(
        backend: Backend,
        mut players: LocalPlayers,
        host_events: Option<HostEvents>,
        online: Online,
        clock: Clock,
    ) -> Result<Self, StartError> {
        let project = players.game().project.clone();
        let tick = Duration::from_secs(1) / project.settings.tick_rate;
        if !matches!(backend, Backend::InStep(_)) {
            players.set_wall_clock(wall_clock);
        }
        let downloads = if let Backend::Remote(_) = backend { PARALLEL_DOWNLOADS } else { 0 };
        let workers = DecodeWorkers::start(players.loader(), AssetFiles::of_game(project.source), downloads);
        players.set_session_status(&online.status);
        let mut session = Self {
            stops: Arc::default(),
            backend,
            players,
            host_events,
            online,
            stopper: SessionStopper::default(),
            overlay: None,
            workers: workers.map_err(StartError::Thread)?,
            clock,
            now: Duration::ZERO,
            first_frame: None,
            settings: None,
            is_saved: None,
        };
        session.follow_host();
        while !session.players.is_playing() {
            let step = if matches!(session.backend, Backend::InStep(_)) { tick } else { POLL };
            session.exchange(session.now + step, &[]).map_err(StartError::Refused)?;
        }
        Ok(session)
    }

    fn follow_host(&self) {
        let stopper = if let Backend::Thread(host) = &self.backend { Some(host.stopper()) } else { None };
        *self.stopper.0.lock().unwrap_or_else(PoisonError::into_inner) = stopper;
    }

    /// Exchanges packets with the server at `time`. In real time it first waits until then, and may be later.
    fn exchange(&mut self, time: Duration, controls: &[Controls]) -> Result<(), String> {
        self.now = if let Backend::InStep(_) = self.backend {
            time
        } else {
            self.clock.sleep_until(time);
            self.clock.now()
        };
        let outcome = self.players.exchange(self.now, controls).and_then(|()| self.follow_reloads());
        if let Backend::InStep(host) = &mut self.backend {
            host.advance(self.now);
        }
        outcome
    }

    fn follow_reloads(&mut self) -> Result<(), String> {
        if let Some(host_events) = &mut self.host_events {
            host_events.poll(&mut self.players);
        }
        if !self.players.is_outdated() {
            return Ok(());
        }
        let unloadable =
            |cause: String| format!("the server's new version of the game cannot be loaded: {cause}");
        let next = match &mut self.backend {
            Backend::Remote(joined) => {
                joined.poll_next_version().map_err(|error| unloadable(error.to_string()))?
            }
            _ => self.host_events.as_ref().and_then(|host_events| host_events.latest.clone()),
        };
        let Some((game, hash)) = next else { return Ok(()) };
        self.workers.read_from(AssetFiles::of_game(game.project.source.clone()));
        self.players.reload(game, hash).map_err(|mistakes| unloadable(mistakes.to_string()))
    }

    /// Leaves the game, and returns whether everything that this process had to save was saved.
    pub fn end(&mut self) -> bool {
        if let Some(is_saved) = self.is_saved {
            return is_saved;
        }
        let is_saved = self.stop_backend();
        self.is_saved = Some(is_saved);
        is_saved
    }

    /// Leaves the joined game, or stops this process's server. Returns whether everything was saved.
    fn stop_backend(&mut self) -> bool {
        match &mut self.backend {
            Backend::Remote(_) => {
                self.leave();
                true
            }
            Backend::Thread(host) => host.stop(Duration::ZERO),
            Backend::InStep(host) => {
                host.stop(self.now, Duration::ZERO);
                (1..).find_map(|step| host.advance(self.now + step * POLL)).unwrap_or_default()
            }
        }
    }

    fn leave(&mut self) {
        self.players.leave();
        let deadline = self.clock.now() + GOODBYE_TIME;
        while self.now < deadline && !self.players.clients().all(Client::is_settled) {
            self.exchange(self.now + POLL, &[]).ok();
        }
    }
}

/// Seats the players, and starts a server for them.
fn start_own_server(
    OwnGame { game, names, conditions, tools }: &OwnGame,
    players: &mut LocalPlayers,
    pacing: Pacing,
    listen_server: Option<ListenServer>,
) -> Result<(Backend, HostEvents), StartError> {
    let listener = LocalListener::default();
    for (name, seed) in names.iter().zip(0..) {
        let transport = MemoryTransport::new(seed, *conditions, listener.clone());
        let client = players.seat(Identity::local(name, seed + 1), transport)?;
        client.timeout = None;
        client.stopwatch = (pacing == Pacing::RealTime).then_some(stopwatch);
    }
    let (host_events, local) = HostEvents::new(players, listener);
    let backend = match pacing {
        Pacing::RealTime => {
            Backend::Thread(HostThread::spawn(game.clone(), listen_server, tools.clone(), Some(local))?)
        }
        Pacing::InStep => Backend::InStep(Host::inline(game.clone(), tools.clone(), local)?.into()),
    };
    Ok((backend, host_events))
}

impl Play for Session {
    fn advance(&mut self, now: Duration, seats: &[Controls]) -> Result<(), String> {
        if self.stops.load(Ordering::Relaxed) {
            return Err("the game is stopped".into());
        }
        let start = if let Backend::InStep(_) = self.backend { self.now } else { self.clock.now() };
        let time = *self.first_frame.get_or_insert(start) + now;
        self.exchange(time, seats).or_else(|reason| self.handle_end(reason))?;
        self.advance_online()?;
        if let Some(overlay) = &mut self.overlay {
            overlay.before_frame(&mut self.players);
        }
        self.players.draw(self.now);
        if let Some(overlay) = &mut self.overlay {
            overlay.after_frame(&mut self.players, self.now);
        }
        if let Some(host_events) = &self.host_events {
            host_events.report_errors(&self.players);
        }
        Ok(())
    }

    fn view(&self, seat: usize) -> &DrawList {
        self.players.view(seat)
    }

    fn notices(&self) -> &[Notice] {
        self.players.notices()
    }

    fn toggle_stats(&mut self) {
        self.players.toggle_stats();
    }

    fn signal(&mut self, seat: usize, signal: Signal) {
        if let Some(overlay) = &mut self.overlay
            && overlay.handle_signal(&mut self.players, seat, &signal)
        {
            return;
        }
        self.players.signal(seat, signal);
    }

    fn take_request(&mut self) -> Option<(usize, Request)> {
        let request = self.players.take_request();
        if let Some((file, json)) = self.settings.as_ref().zip(self.players.take_unsaved_settings()) {
            file.save(&json);
        }
        request
    }

    fn take_sounds(&mut self) -> Vec<SoundCommand> {
        self.players.take_sounds()
    }

    fn supply(&self) -> Arc<dyn AssetSupplier> {
        self.players.supply()
    }

    fn shut_down(&mut self) {
        self.end();
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.end();
    }
}
