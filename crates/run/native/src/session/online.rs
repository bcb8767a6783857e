//! What a game's scripts ask for with `session`, and host migration: everything that changes whose server a session plays on.

use std::fs::File;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use gaggle_assets::AssetFiles;
use gaggle_client::Client;
use gaggle_host::{GameLink, Home, HostThread, Hosting, ListenServer, StartError, Tools, wall_clock};
use gaggle_peer::{Failure, Succession};
use gaggle_present::{SessionError, SessionRequest, SessionState, SessionStatus};
use gaggle_protocol::LinkConditions;
use gaggle_relay_client::Migration;
use gaggle_rooms::{LocalListener, SHUT_DOWN};
use gaggle_runtime::Game;
use gaggle_session::{MemoryTransport, PendingPlayer};
use gaggle_transport::ListenError;

use super::{Backend, JoinedGame, Pacing, Session, start_own_server};
use crate::host_events::HostEvents;
use crate::public_games::PublicGames;
use crate::remote::{FetchThread, RemoteGame};

/// The game that this machine has all of, and can play alone.
pub(super) struct OwnGame {
    pub game: Game,
    pub names: Vec<String>,
    pub conditions: LinkConditions,
    pub tools: Tools,
}

pub(super) struct Online {
    pub status: SessionStatus,
    pub own: Option<OwnGame>,
    /// Without them, the game's own relay or else a port on the local network is used.
    hosting: Option<Hosting>,
    home: Option<Home>,
    /// The link of the game that is hosted or joined.
    link: Option<GameLink>,
    /// The key with which this host's player joins a guest who has taken over.
    guest_key: Option<[u8; 32]>,
    /// Whether a script has joined the game that is being played, so that its end leads back to this machine's own.
    returns_to_own: bool,
    /// Whether a script has left a game, with none of this machine's own to go back to.
    pub has_left: bool,
    task: Option<Task>,
    games: PublicGames,
    /// Why the last list of games did not arrive. The next one that does clears it.
    list_error: Option<SessionError>,
    /// Those of the joined game that this player has taken over.
    locks: Vec<File>,
}

/// What goes on in the background, while the game on the screen is played.
enum Task {
    /// It has the request, and the version of the game that it is for.
    Opening(JoinHandle<Result<ListenServer, StartError>>, SessionRequest, Box<Game>),
    Fetching {
        thread: FetchThread,
        name: String,
        key: Option<[u8; 32]>,
    },
    Entering(Box<(JoinedGame, PendingPlayer)>),
}

impl Online {
    pub fn alone() -> Self {
        Self {
            status: SessionStatus::default(),
            own: None,
            hosting: None,
            home: None,
            link: None,
            guest_key: None,
            returns_to_own: false,
            has_left: false,
            task: None,
            games: PublicGames::default(),
            list_error: None,
            locks: Vec::new(),
        }
    }

    pub fn as_guest(joined: &JoinedGame, home: &Home) -> Self {
        let mut online = Self { home: Some(home.clone()), ..Self::alone() };
        online.enter(SessionState::Joined, Some(joined.remote.link()));
        online
    }

    pub fn start_hosting(&mut self, listen_server: &ListenServer) {
        self.enter(SessionState::Hosting, Some(listen_server.link.clone()));
        self.status.is_locked = listen_server.is_locked();
        self.guest_key = listen_server.guest_key();
    }

    fn enter(&mut self, state: SessionState, link: Option<GameLink>) {
        self.status = SessionStatus {
            state,
            code: link.as_ref().and_then(GameLink::code).unwrap_or_default(),
            link: link.as_ref().map(GameLink::with_room).unwrap_or_default(),
            games: self.status.games.take(),
            ..SessionStatus::default()
        };
        self.link = link;
        self.task = None;
        self.locks.clear();
    }

    fn home(&self) -> Result<Home, StartError> {
        self.home.clone().map_or_else(Home::of_user, Ok)
    }
}

fn error_of(error: StartError) -> SessionError {
    let kind = match &error {
        StartError::Relay(failure) => failure.kind(),
        StartError::NeedsRelay => "no_relay",
        StartError::Link(_) => "bad_code",
        StartError::Version { .. } => "version",
        StartError::Join { .. } => "refused",
        _ => "other",
    };
    SessionError::new(kind, &error.to_string())
}

impl Session {
    /// Sets how the game's scripts host, and at which relay they look codes up.
    pub fn with_hosting(mut self, hosting: Hosting, home: Option<Home>) -> Self {
        self.online.hosting = Some(hosting);
        self.online.home = home;
        self
    }

    /// What the game's scripts read from `session`.
    pub fn status(&self) -> &SessionStatus {
        &self.online.status
    }

    fn hosting(&self) -> Hosting {
        // A joined game is a stranger's, and does not get to choose a relay.
        let own_relay = || self.online.own.as_ref()?.game.project.settings.relay.clone();
        self.online.hosting.clone().unwrap_or_else(|| Hosting::of_player(own_relay()))
    }

    fn relay_url(&self) -> Option<String> {
        match &self.online.link {
            Some(GameLink::Relay(invitation)) => Some(invitation.relay.clone()),
            _ => self.hosting().relay.map(|relay| relay.url),
        }
    }

    /// Call it once a frame. An error ends the session.
    pub(super) fn advance_online(&mut self) -> Result<(), String> {
        while let Some(request) = self.players.take_session_request() {
            if request == SessionRequest::Leave {
                self.leave_by_script()?;
            } else if let Err(error) = self.perform(request) {
                self.online.status.error = Some(error);
            }
        }
        match self.online.games.poll() {
            Some(Ok(games)) => {
                self.online.status.games = Some(games);
                let list_error = self.online.list_error.take();
                self.online.status.error.take_if(|error| Some(&*error) == list_error.as_ref());
            }
            Some(Err(failure)) => {
                self.online.status.games = Some(Vec::new());
                self.online.list_error = Some(error_of(failure.into()));
                self.online.status.error.clone_from(&self.online.list_error);
            }
            None => {}
        }
        self.follow_migration();
        if let Some(task) = self.online.task.take()
            && let Err(error) = self.continue_task(task)
        {
            tracing::warn!("{}", error.message);
            if self.online.status.state == SessionState::Reconnecting {
                return self.return_to_own(Some(error));
            }
            self.online.enter(SessionState::Alone, None);
            self.online.status.error = Some(error);
        }
        if let Backend::Remote(_) = self.backend {
            let is_away = self.players.is_reconnecting();
            self.online.status.state =
                if is_away { SessionState::Reconnecting } else { SessionState::Joined };
        }
        self.players.set_session_status(&self.online.status);
        Ok(())
    }

    fn perform(&mut self, request: SessionRequest) -> Result<(), SessionError> {
        match (&request, self.online.status.state, &self.backend) {
            (SessionRequest::ListGames, ..) => {
                let relay = self.relay_url().ok_or_else(|| {
                    SessionError::new("no_relay", "this game has no relay, so it has no public games")
                })?;
                self.online.games.request(&relay, self.players.game().project.settings.identity());
            }
            (&SessionRequest::Lock(is_locked), SessionState::Hosting, Backend::Thread(host)) => {
                host.set_locked(is_locked);
                self.online.status.is_locked = is_locked;
            }
            (SessionRequest::Lock(_) | SessionRequest::Leave, ..) => {}
            (.., Backend::InStep(_)) => {
                return Err(SessionError::new("other", "a run that must repeat exactly cannot host or join"));
            }
            (SessionRequest::Host { .. }, SessionState::Alone, _) => {
                self.start_opening(request).map_err(error_of)?
            }
            (SessionRequest::Join { .. }, SessionState::Alone, _) if self.players.clients().count() > 1 => {
                return Err(SessionError::new(
                    "other",
                    "only one player at a screen can join; start the game for one player",
                ));
            }
            (SessionRequest::Join { code, name }, SessionState::Alone, _) => {
                let link = GameLink::parse(code, self.relay_url().as_deref()).map_err(error_of)?;
                self.start_fetching(link, name, None, SessionState::Joining).map_err(error_of)?;
            }
            (SessionRequest::Host { .. }, SessionState::Opening | SessionState::Hosting, _)
            | (_, SessionState::Joining, _) => {}
            // This also keeps a stranger's scripts from choosing where this machine connects.
            _ => return Err(SessionError::new("other", "you are in a game with others; leave it first")),
        }
        Ok(())
    }

    fn start_opening(&mut self, request: SessionRequest) -> Result<(), StartError> {
        let mut hosting = self.hosting();
        if let (Some(relay), SessionRequest::Host { title, is_public, hides_addresses }) =
            (&mut hosting.relay, &request)
        {
            relay.public_title = is_public.then(|| title.clone());
            relay.hides_addresses |= hides_addresses;
        } else if let SessionRequest::Host { is_public: true, .. }
        | SessionRequest::Host { hides_addresses: true, .. } = request
        {
            return Err(StartError::NeedsRelay);
        }
        let game = self.players.game().clone();
        let home = self.online.home()?;
        let saves = self.online.own.as_ref().and_then(|own| own.tools.saves.clone());
        let opened = game.clone();
        let open = move || match ListenServer::open(&opened, hosting.clone(), &home, saves.as_deref()) {
            // A player in a menu cannot choose another port.
            Err(StartError::Listen(ListenError::Bind { mut address, .. })) => {
                address.set_port(0);
                ListenServer::open(&opened, Hosting { address, ..hosting }, &home, saves.as_deref())
            }
            outcome => outcome,
        };
        let thread = thread::Builder::new().name("opener".into()).spawn(open).map_err(StartError::Thread)?;
        self.online.enter(SessionState::Opening, None);
        self.online.task = Some(Task::Opening(thread, request, game.into()));
        Ok(())
    }

    fn start_fetching(
        &mut self,
        link: GameLink,
        name: &str,
        key: Option<[u8; 32]>,
        state: SessionState,
    ) -> Result<(), StartError> {
        let home = self.online.home()?;
        let thread = RemoteGame::spawn(move || RemoteGame::fetch(link, None, &home))?;
        self.online.enter(state, None);
        self.online.task = Some(Task::Fetching { thread, name: name.trim().into(), key });
        Ok(())
    }

    fn continue_task(&mut self, task: Task) -> Result<(), SessionError> {
        match task {
            Task::Opening(thread, request, game) if thread.is_finished() => {
                let opened = thread.join().expect("a bug aborts");
                self.finish_opening(opened, request, &game).map_err(error_of)?;
            }
            Task::Fetching { thread, name, key } if thread.is_finished() => {
                let mut remote = thread.join().expect("a bug aborts").map_err(error_of)?;
                let ours = self.players.game();
                if remote.game.project.settings.identity() != ours.project.settings.identity() {
                    return Err(SessionError::new(
                        "other",
                        "that code or link is for another game; check it with its host",
                    ));
                }
                remote.game.plugins = ours.plugins.clone();
                let name = Some(&*name).filter(|name| !name.is_empty());
                let dialled = self
                    .online
                    .home()
                    .and_then(|home| JoinedGame::dial(remote, name, key, &home, self.clock));
                self.online.task = Some(Task::Entering(dialled.map_err(error_of)?.into()));
            }
            Task::Entering(mut entering) => {
                if entering.1.advance(self.now)? {
                    let (joined, player) = *entering;
                    self.switch_to(joined, player);
                } else {
                    self.online.task = Some(Task::Entering(entering));
                }
            }
            unfinished => self.online.task = Some(unfinished),
        }
        Ok(())
    }

    fn finish_opening(
        &mut self,
        opened: Result<ListenServer, StartError>,
        request: SessionRequest,
        game: &Game,
    ) -> Result<(), StartError> {
        let listen_server = match opened {
            Err(StartError::TakenOver(invitation)) => {
                self.toast("Your last game is still being played, so you join it as a guest.");
                let name = self.client(0).identity().name.clone();
                return self.start_fetching(GameLink::Relay(*invitation), &name, None, SessionState::Joining);
            }
            opened => opened?,
        };
        let latest = self.host_events.as_mut().and_then(|events| events.latest.as_mut());
        if let Some((latest, hash)) = latest {
            // The game has been hot reloaded meanwhile.
            if !Arc::ptr_eq(&latest.project.schema, &game.project.schema) {
                drop(listen_server);
                return self.start_opening(request);
            }
            *hash = listen_server.game_hash();
            for seat in 0..self.players.clients().count() {
                self.players.client_mut(seat).set_game_hash(listen_server.game_hash());
            }
        }
        if let Backend::Thread(host) = &self.backend {
            self.online.start_hosting(&listen_server);
            host.listen(listen_server);
        }
        Ok(())
    }

    fn switch_to(&mut self, joined: JoinedGame, player: PendingPlayer) {
        self.online.returns_to_own |= self.online.status.state == SessionState::Joining;
        self.remember_own_version();
        if !self.stop_backend() {
            self.players.show_toast("Your own game could not be saved.");
        }
        self.players.switch_to(player);
        self.online.enter(SessionState::Joined, Some(joined.remote.link()));
        self.replace_backend(Backend::Remote(joined.into()), None);
    }

    /// The game may have been hot reloaded since it started.
    fn remember_own_version(&mut self) {
        let latest = self.host_events.as_mut().and_then(|events| events.latest.take());
        if let (Some(own), Some((game, _))) = (&mut self.online.own, latest) {
            own.game = game;
        }
    }

    fn replace_backend(&mut self, backend: Backend, host_events: Option<HostEvents>) {
        self.backend = backend;
        self.host_events = host_events;
        self.follow_host();
        self.players.set_wall_clock(wall_clock);
        self.workers.read_from(AssetFiles::of_game(self.players.game().project.source.clone()));
    }

    fn leave_by_script(&mut self) -> Result<(), String> {
        match self.online.status.state {
            SessionState::Alone | SessionState::Opening | SessionState::Joining => {
                self.online.enter(SessionState::Alone, None)
            }
            _ if self.online.own.is_some() => return self.return_to_own(None),
            _ => {
                self.online.has_left = true;
                return Err(Self::LEFT_FOR_MENU.into());
            }
        }
        Ok(())
    }

    /// A game that a script has joined leads back to this machine's own when it ends. Any other end is the session's.
    pub(super) fn handle_end(&mut self, reason: String) -> Result<(), String> {
        if reason == Client::LEFT || !self.online.returns_to_own {
            return Err(reason);
        }
        let reason = if reason == SHUT_DOWN { Failure::Ended.to_string() } else { reason };
        self.return_to_own(Some(SessionError::new("ended", &reason)))
    }

    /// Leaves the game that is hosted or joined, and starts this machine's own from its saves.
    fn return_to_own(&mut self, error: Option<SessionError>) -> Result<(), String> {
        self.remember_own_version();
        self.stop_backend();
        let Some(own) = &self.online.own else {
            return Err(error.map_or(Self::LEFT_FOR_MENU.into(), |error| error.message));
        };
        self.players.restart(own.game.clone());
        let (backend, host_events) = start_own_server(own, &mut self.players, Pacing::RealTime, None)
            .map_err(|error| error.to_string())?;
        self.players.restore_controls_and_volumes();
        self.replace_backend(backend, Some(host_events));
        self.online.returns_to_own = false;
        self.online.enter(SessionState::Alone, None);
        if let Some(error) = &error {
            self.toast(&error.message);
        }
        self.online.status.error = error;
        Ok(())
    }

    fn follow_migration(&mut self) {
        if let Backend::Remote(joined) = &mut self.backend {
            match joined.migration.pop() {
                Some(Migration::Standby) if !std::mem::replace(&mut joined.is_standby, true) => {
                    joined.remote.fetch_everything()
                }
                Some(Migration::Promoted(succession)) => {
                    if let Err(error) = self.take_over(*succession) {
                        tracing::warn!("this player cannot take the game over: {error}");
                    }
                }
                _ => {}
            }
        }
        let Some(events) = &mut self.host_events else { return };
        if let Some(trouble) = events.relay_trouble.take() {
            self.online.status.error = trouble.map(|failure| error_of(failure.into()));
        }
        if let (true, Some(link)) = (std::mem::take(&mut events.is_superseded), self.online.link.clone()) {
            self.toast("Another player has taken over as the host, so you join them as a guest.");
            let name = self.client(0).identity().name.clone();
            if let Err(error) =
                self.start_fetching(link, &name, self.online.guest_key, SessionState::Reconnecting)
            {
                self.online.status.error = Some(error_of(error));
            }
        }
    }

    fn take_over(&mut self, succession: Succession) -> Result<(), StartError> {
        let Backend::Remote(joined) = &mut self.backend else { return Ok(()) };
        let (game, listen_server) = joined.remote.take_over(succession, joined.key)?;
        let listener = LocalListener::default();
        let (host_events, local) = HostEvents::new(&self.players, listener.clone());
        self.online.start_hosting(&listen_server);
        let host = HostThread::spawn(game, Some(listen_server), Tools::default(), Some(local))?;
        self.online.locks = std::mem::take(&mut joined.locks);
        self.players.reconnect_locally(MemoryTransport::new(0, LinkConditions::default(), listener));
        self.replace_backend(Backend::Thread(host), Some(host_events));
        tracing::info!("the host has gone, so this player hosts the game now");
        self.toast("The host has left, so you are the host now.");
        Ok(())
    }

    /// A game with no start screen says these things itself, in its own language.
    fn toast(&mut self, text: &str) {
        if self.players.game().project.settings.start_screen {
            self.players.show_toast(text);
        }
    }
}
