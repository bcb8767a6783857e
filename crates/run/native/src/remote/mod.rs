//! Downloads a game from its host into the cache: its assets on demand, and everything else up front.

mod origin;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{io, thread};

use gaggle_assets::{DownloadCache, Entry, Manifest};
use gaggle_host::{Clock, GameLink, Home, ListenServer, STACK_BYTES, StartError};
use gaggle_peer::Succession;
use gaggle_protocol::{Identity, Queue};
use gaggle_relay_client::{FileSource, GuestOptions, Migration, RelaySocket};
use gaggle_runtime::Game;
use gaggle_session::NetworkTransport;
use gaggle_transport::{NativeSocket, Transport};

use self::origin::Origin;
pub use self::origin::RemoteSocket;

/// Several downloads run at once, so that many small files do not cost a round trip each.
pub(crate) const PARALLEL_DOWNLOADS: usize = 6;
/// The seconds to wait before each retry of an asset, so that a short outage does not cost the player their art.
const RETRY_PAUSES: [f32; 6] = [0.5, 2.0, 5.0, 15.0, 30.0, 60.0];

pub(crate) type FetchThread = thread::JoinHandle<Result<RemoteGame, StartError>>;

#[derive(Clone)]
pub struct RemoteGame {
    /// The game is untrusted, so it has passed every check that a game in a folder does.
    pub game: Game,
    pub(crate) hash: [u8; 32],
    manifest: Arc<Manifest>,
    cache: DownloadCache,
    origin: Origin,
    transport: Option<Transport>,
}

impl RemoteGame {
    /// With no `transport`, it uses UDP if that gets through, and otherwise a WebSocket.
    pub fn fetch(link: GameLink, transport: Option<Transport>, home: &Home) -> Result<Self, StartError> {
        Self::download(Origin::of(link)?, home.open_cache()?, transport)
    }

    /// Runs `fetch` on a thread whose stack is large enough to load a game.
    pub(crate) fn spawn(
        fetch: impl FnOnce() -> Result<Self, StartError> + Send + 'static,
    ) -> Result<FetchThread, StartError> {
        thread::Builder::new()
            .name("fetcher".into())
            .stack_size(STACK_BYTES)
            .spawn(fetch)
            .map_err(StartError::Thread)
    }

    /// Starts to fetch the host's current version, and returns it once it has arrived.
    pub(crate) fn poll_next(&self, fetching: &mut Option<FetchThread>) -> Result<Option<Self>, StartError> {
        if fetching.is_none() {
            let old = self.clone();
            *fetching = Some(Self::spawn(move || old.fetch_again())?);
        }
        let finished = fetching.take_if(|thread| thread.is_finished());
        finished.map(|thread| thread.join().expect("a bug aborts")).transpose()
    }

    fn fetch_again(&self) -> Result<Self, StartError> {
        let download = || Self::download(self.origin.clone(), self.cache.clone(), self.transport);
        // The host may replace a version while it is being fetched.
        let retry = |_| {
            thread::sleep(Duration::from_millis(250));
            download()
        };
        let mut next = download().or_else(retry).or_else(retry)?;
        next.game.plugins = self.game.plugins.clone();
        Ok(next)
    }

    fn download(
        mut origin: Origin,
        cache: DownloadCache,
        transport: Option<Transport>,
    ) -> Result<Self, StartError> {
        let manifest = Manifest::parse(&origin.fetch_manifest()?).map_err(|error| origin.failure(error))?;
        download_needed(&origin, &manifest, &cache).map_err(|cause| origin.failure(cause))?;
        let for_assets = origin.clone();
        let source =
            cache.clone().into_source(manifest.clone(), Box::new(move |entry| stream(&for_assets, entry)));
        let mut game = Game::load_compiled(Arc::new(source))?.distrusted();
        game.project.stamp_with(|path| manifest.stamp(path));
        Ok(Self { game, hash: manifest.hash(), manifest: manifest.into(), cache, origin, transport })
    }

    /// The link with which others can join the same game.
    pub fn link(&self) -> GameLink {
        self.origin.link()
    }

    /// What a guest's key is derived from. Through a relay it is the game's id, since a guest proves the key there without
    /// revealing it.
    pub(crate) fn server_identity(&self) -> Vec<u8> {
        match &self.origin {
            Origin::Server(dialer) => dialer.link().identity().into(),
            Origin::Relay(..) => format!("relay\n{}", self.game.project.settings.identity()).into(),
        }
    }

    /// The key that identifies this user. If they were this game's first host, they come back as the player that they were,
    /// and the lock keeps their other windows from doing so too.
    pub(crate) fn guest_key(&self, name: &str, home: &Home) -> Result<([u8; 32], Option<File>), StartError> {
        let identity = self.game.project.settings.identity();
        if let Origin::Relay(client, invitation) = &self.origin
            && let Some(secret) = home.last_host_secret(identity, &client.url)
            && invitation.pin == Some(secret.public_key())
            && let Some(lock) = home.lock_first_host(identity, &client.url)?
        {
            return Ok((secret.first_host_key(), Some(lock)));
        }
        Ok((home.guest_key(&self.server_identity(), name)?, None))
    }

    /// Starts to connect as the guest who has this key, and returns what their client must say in its hello. With `migration`,
    /// they may be asked to take the game over.
    pub fn dial(
        &self,
        name: &str,
        key: [u8; 32],
        clock: Clock,
        migration: Option<Queue<Migration>>,
    ) -> (Identity, NetworkTransport<RemoteSocket>) {
        let (socket, key) = match &self.origin {
            Origin::Server(dialer) => {
                (RemoteSocket::Server(NativeSocket::new(dialer.clone(), self.transport, clock.epoch())), key)
            }
            Origin::Relay(client, invitation) => {
                let options = GuestOptions {
                    private_key: key,
                    tries_paths: self.transport != Some(Transport::WebSocket),
                    migration,
                };
                // The link proves who the guest is, so the host never sees the key.
                (
                    RemoteSocket::Relay(RelaySocket::new(client.clone(), invitation, options, clock.epoch())),
                    [0; 32],
                )
            }
        };
        let [room, token] = self.link().room_and_token().map(str::to_owned);
        (Identity { name: name.into(), key, game: self.hash, room, token }, NetworkTransport::new(socket))
    }

    /// Downloads the rest of the game in the background, since a successor must serve all of it. It stops once this version is
    /// no longer played.
    pub(crate) fn fetch_everything(&self) {
        let manifest = Arc::downgrade(&self.manifest);
        let source = self.game.project.source.clone();
        let paths = Vec::from_iter(self.manifest.entries().iter().map(|entry| entry.path.clone()));
        let fetch = move || {
            for path in paths.iter().take_while(|_| Weak::strong_count(&manifest) > 0) {
                source.read(path, usize::MAX).ok();
            }
        };
        thread::Builder::new().name("standby".into()).spawn(fetch).ok();
    }

    /// Takes the game over from its host. `key` is the one with which this player has joined.
    pub(crate) fn take_over(
        &self,
        succession: Succession,
        key: [u8; 32],
    ) -> Result<(Game, ListenServer), StartError> {
        let Origin::Relay(client, _) = &self.origin else {
            return Err(self.origin.failure("it has no relay"));
        };
        if succession.config.info.manifest != self.hash {
            return Err(self.origin.failure("the host's backup is of another version of the game"));
        }
        let entries = HashMap::<_, _>::from_iter(
            self.manifest.entries().iter().map(|entry| (entry.hash, entry.clone())),
        );
        let Self { hash: manifest_hash, manifest, cache, .. } = self.clone();
        let files: FileSource = Arc::new(move |hash| {
            let bytes = if *hash == manifest_hash {
                manifest.to_json()
            } else {
                cache.read(entries.get(hash)?).ok()?
            };
            Some(bytes.into())
        });
        let (mut game, listen_server) = ListenServer::take_over(client.clone(), succession, files, key)?;
        game.plugins = self.game.plugins.clone();
        Ok((game, listen_server))
    }
}

/// Downloads the files without which the game cannot start.
fn download_needed(origin: &Origin, manifest: &Manifest, cache: &DownloadCache) -> Result<(), String> {
    let mut seen = HashSet::new();
    let missing: Vec<_> = manifest
        .entries()
        .iter()
        .filter(|entry| entry.is_needed_first() && seen.insert(entry.hash) && !cache.has(entry))
        .collect();
    if !missing.is_empty() {
        let bytes: usize = missing.iter().map(|entry| entry.size).sum();
        tracing::info!("downloading {} of the game's files, {} KiB", missing.len(), bytes.div_ceil(1024));
    }
    let fetch = |entry: &&Entry| {
        let bytes = origin.fetch_file(entry).map_err(|error| origin.explain(error));
        let stored = bytes.and_then(|bytes| cache.store(entry, &bytes).map_err(|error| error.to_string()));
        stored.map_err(|cause| format!("`{}` was not downloaded: {cause}", entry.path))
    };
    thread::scope(|scope| {
        let batches = missing.chunks(missing.len().div_ceil(PARALLEL_DOWNLOADS).max(1));
        let threads = batches
            .map(|batch| thread::Builder::new().spawn_scoped(scope, || batch.iter().try_for_each(fetch)));
        for thread in Vec::from_iter(threads) {
            thread.map_err(|error| error.to_string())?.join().expect("a download does not panic")?;
        }
        Ok(())
    })
}

fn stream(origin: &Origin, entry: &Entry) -> io::Result<Vec<u8>> {
    let mut pauses = RETRY_PAUSES.into_iter();
    loop {
        match (origin.fetch_file(entry), pauses.next()) {
            (Err(error), Some(seconds)) if error.is_transient() => {
                thread::sleep(Duration::from_secs_f32(seconds))
            }
            (outcome, _) => return outcome.map_err(|error| io::Error::other(origin.explain(error))),
        }
    }
}
