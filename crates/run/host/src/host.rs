//! A room manager with a real port, store and clock. Playing alone has one too, with no port.

use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::Duration;

use gaggle_http_client::HttpClient;
use gaggle_peer::Failure;
use gaggle_relay_client::RelayHostEvent;
use gaggle_rooms::{
    GameVersion, Metrics, Policy, RestoredGame, RoomConfig, RoomManager, RoomStore, Services,
};
use gaggle_runtime::Game;
use gaggle_world::http::HttpSettings;

use crate::clock::{Clock, stopwatch, wall_clock};
use crate::connection::ClientConnection;
use crate::error::StartError;
use crate::events::{HostEvent, LocalClients};
use crate::listen_server::{ListenServer, OpenPort};
use crate::relay_listener::RelayListener;
use crate::reloader::{NewVersion, ReloadEvent, Reloader};
use crate::room_launcher::RoomLauncher;
use crate::saves::Saves;
use crate::thread_pool::ThreadPool;
use crate::tools::Tools;

pub struct Host {
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) clock: Clock,
    pub(crate) manager: RoomManager<ClientConnection>,
    reloader: Reloader,
    /// Whether the last hot reload was refused.
    has_refused: bool,
    local: Option<LocalClients>,
    /// The id of the local player, if they joined as a guest and have taken the game over.
    local_player_id: Option<Arc<str>>,
    /// Whether everything was saved, once the rooms have closed.
    is_saved: Option<bool>,
    /// These two come after the manager, so that they are still there to close its connections.
    port: Option<OpenPort>,
    relay: Option<RelayListener>,
}

impl Host {
    /// A host for local players only, whose rooms run in [`Host::advance`] on the caller's thread and by its clock.
    pub fn inline(game: Game, tools: Tools, local: LocalClients) -> Result<Self, StartError> {
        Self::open(game, None, tools, Some(local), None)
    }

    /// Starts the first room, unless another server has it.
    pub(crate) fn open(
        game: Game,
        mut listen_server: Option<ListenServer>,
        tools: Tools,
        local: Option<LocalClients>,
        pool: Option<Arc<ThreadPool>>,
    ) -> Result<Self, StartError> {
        let saves = match &tools.saves {
            Some(saves) => saves.clone(),
            None => Arc::new(Saves::in_memory(&game)?),
        };
        let policy = Policy {
            players_open_rooms: local.is_none(),
            // A recording is of one run of a room.
            keeps_first_room_open: tools.record.is_some(),
            ..Policy::default()
        };
        let reloader = Reloader::start(&game, &tools, &saves)?;

        let (restored, local_player_id) =
            listen_server.as_mut().and_then(|server| server.restored.take()).unzip();
        let mut services = match &restored {
            Some(restored) => Services::inline(restored.store.clone()),
            None => Services::inline(saves.store.clone()),
        };
        services.date = Arc::new(|| wall_clock().as_millis() as i64);
        // A game that is taken over from its host is a stranger's.
        if restored.is_none() && !game.is_distrusted {
            let client = HttpClient::from_environment();
            if let Some(settings) = game.project.schema.attached::<Arc<HttpSettings>>() {
                client.missing_secrets(settings).iter().for_each(|error| tracing::warn!("{error}"));
            }
            services.http =
                Some(Arc::new(move |settings, request, done| client.send(settings, request, done)));
        }
        if let Some(pool) = &pool {
            services.executor = pool.clone();
            services.stopwatch = Some(stopwatch);
        }
        if let Some(LocalClients { events, .. }) = local.clone() {
            services.on_save_trouble =
                Box::new(move |cause| _ = events.send(HostEvent::SaveTrouble(cause.map(str::to_owned))));
        }
        let metrics = services.metrics.clone();
        let clock = Clock::start();
        let launcher = RoomLauncher { saves, tools, local: local.clone(), clock, pool };
        let launch_later_room = {
            let launcher = launcher.clone();
            move |config| launcher.launch(config, log_failure)
        };
        let version = GameVersion::of_game(game.clone(), [0; 32]);
        let manager = RoomManager::new(services, policy, version, Box::new(launch_later_room));

        let mut host = Self {
            metrics,
            clock,
            manager,
            reloader,
            has_refused: false,
            local,
            local_player_id,
            is_saved: None,
            port: None,
            relay: None,
        };
        if let Some(listen_server) = listen_server {
            host.listen(listen_server);
        }
        let started = match restored {
            Some(restored) => host.start_restored_rooms(restored, &launcher),
            None => host.start_first_room(&game, &launcher),
        };
        if let Err(error) = started {
            launcher.saves.store.retire().ok();
            return Err(error);
        }
        Ok(host)
    }

    /// Lets in the players who come through `listen_server`, which must be of the version that is playing.
    pub(crate) fn listen(&mut self, listen_server: ListenServer) {
        let ListenServer { port, relay, site, game_hash, policy, .. } = listen_server;
        let Policy { players_open_rooms, keeps_first_room_open, .. } = self.manager.policy;
        self.manager.policy = Policy { players_open_rooms, keeps_first_room_open, ..policy };
        self.manager.open_to_guests(game_hash);
        self.reloader.new_site.push(site);
        self.port = port;
        self.relay = relay;
    }

    pub(crate) fn set_locked(&mut self, is_locked: bool) {
        self.manager.policy.is_locked = is_locked;
        if let Some(relay) = &self.relay {
            relay.host.with_peer(move |peer, _| peer.config.settings.is_locked = is_locked);
        }
    }

    fn start_first_room(&mut self, game: &Game, launcher: &RoomLauncher) -> Result<(), StartError> {
        // The hub opens a moment later, and a mistake in its scripts must be reported now.
        game.check_hub()?;
        match self.manager.lease_first_room().map_err(|cause| launcher.saves.failure(cause))? {
            Some(config) => self.start_room(config, launcher),
            // Another server has the room, but a game that cannot load must still fail now.
            None => Ok(game.server().map(drop)?),
        }
    }

    fn start_restored_rooms(
        &mut self,
        restored: RestoredGame,
        launcher: &RoomLauncher,
    ) -> Result<(), StartError> {
        let configs =
            self.manager.lease_restored_rooms(restored).map_err(|cause| launcher.saves.failure(cause))?;
        configs.into_iter().try_for_each(|config| self.start_room(config, launcher))
    }

    fn start_room(
        &mut self,
        config: RoomConfig<ClientConnection>,
        launcher: &RoomLauncher,
    ) -> Result<(), StartError> {
        let (report, outcome) = channel();
        self.manager.inline_rooms.extend(launcher.launch(config, move |result| _ = report.send(result)));
        outcome.recv().expect("a room reports before it ends")
    }

    /// Once a [`Host::stop`] has finished, it returns whether everything was saved.
    pub fn advance(&mut self, now: Duration) -> Option<bool> {
        if self.is_saved.is_none() {
            while let Some(event) = self.reloader.poll() {
                self.handle(event);
            }
            self.accept_connections(now);
            self.is_saved = self.manager.advance(now);
        }
        let Some(relay) = &mut self.relay else { return self.is_saved };
        relay.advance(&mut self.manager);
        self.is_saved?;
        relay.leave(None);
        self.is_saved.filter(|_| relay.host.is_closed())
    }

    fn accept_connections(&mut self, now: Duration) {
        let clock = self.clock;
        while let Some((socket, address)) = self.port.as_ref().and_then(|port| port.listener.accept()) {
            self.manager.accept(ClientConnection::Remote { socket, address, clock }, now);
        }
        while let Some(link) = self.local.as_ref().and_then(|local| local.listener.accept()) {
            self.manager
                .accept(ClientConnection::Local { link, player_id: self.local_player_id.clone() }, now);
        }
        while let Some(event) = self.relay.as_ref().and_then(|relay| relay.host.poll()) {
            match event {
                RelayHostEvent::Connected(connection) => {
                    self.manager.accept(ClientConnection::Relayed { connection, clock }, now)
                }
                RelayHostEvent::Registered => {
                    tracing::info!("the relay has the game");
                    self.report(HostEvent::RelayTrouble(None));
                }
                RelayHostEvent::Failed(Failure::Superseded) => {
                    tracing::warn!("{}", Failure::Superseded);
                    self.report(HostEvent::Superseded);
                }
                RelayHostEvent::RelayLost(failure) | RelayHostEvent::Failed(failure) => {
                    tracing::warn!("nobody can join for now, and play goes on: {failure}");
                    self.report(HostEvent::RelayTrouble(Some(failure)));
                }
            }
        }
    }

    /// Opens no more rooms, and gives players up to `drain` to leave by themselves. In a game that migrates, a guest takes over.
    pub fn stop(&mut self, now: Duration, drain: Duration) {
        match self.relay.as_ref().filter(|relay| relay.host.has_successor()) {
            Some(relay) => {
                relay.host.with_peer(|peer, _| peer.start_leaving());
                self.manager.stop_with_backup(now);
            }
            None => self.manager.stop(now, drain),
        }
    }

    fn report(&self, event: HostEvent) {
        if let Some(local) = &self.local {
            local.events.send(event).ok();
        }
    }

    fn handle(&mut self, event: ReloadEvent) {
        let event = match event {
            ReloadEvent::Loaded(version) => {
                let NewVersion { game, hash, publication } = *version;
                self.has_refused = false;
                if let Some((relay, publication)) = self.relay.as_ref().zip(publication.as_ref()) {
                    relay.publish(publication);
                }
                if let Some((port, publication)) = self.port.as_ref().zip(publication) {
                    port.listener.serve(publication.resources);
                }
                self.manager.reload(game.clone(), hash);
                for warning in game.project.warnings.iter() {
                    tracing::warn!("{warning}");
                }
                HostEvent::Reloaded(game.into(), hash)
            }
            ReloadEvent::Refused(mistakes) => {
                self.has_refused = true;
                tracing::error!("the old version plays on, since this one has mistakes:\n{mistakes}");
                HostEvent::ReloadRefused(mistakes)
            }
            // The refusal says more than what is then found in the files.
            ReloadEvent::Checked(_) if self.has_refused => return,
            ReloadEvent::Checked(findings) => {
                if !findings.is_empty() {
                    tracing::warn!("`gaggle check` finds:\n{findings}");
                }
                HostEvent::Findings(findings)
            }
        };
        self.report(event);
    }
}

fn log_failure(result: Result<(), StartError>) {
    if let Err(error) = result {
        tracing::error!("{error}");
    }
}
