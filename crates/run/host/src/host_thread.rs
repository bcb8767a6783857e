//! A host on a thread of its own, which follows the wall clock and gives each room a thread too.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gaggle_rooms::Metrics;
use gaggle_runtime::Game;

use crate::error::StartError;
use crate::events::LocalClients;
use crate::host::Host;
use crate::listen_server::ListenServer;
use crate::thread_pool::{ThreadPool, spawn_thread};
use crate::tools::Tools;

/// The time between runs of the room manager, while someone is joining and while no one is.
const BUSY_POLL: Duration = Duration::from_millis(2);
const IDLE_POLL: Duration = Duration::from_millis(10);

/// Dropping this saves the rooms, tells their players, and stops the host.
pub struct HostThread {
    pub metrics: Arc<Metrics>,
    stopper: Stopper,
    thread: Option<JoinHandle<bool>>,
}

enum HostRequest {
    /// It carries the time that players get to leave.
    Stop(Duration),
    Listen(Box<ListenServer>),
    Lock(bool),
}

/// Stops a host from where its owner cannot be reached, such as an exit handler.
#[derive(Clone)]
pub struct Stopper {
    requests: Sender<HostRequest>,
    /// The host's thread holds the other end until it has finished.
    running: Weak<()>,
}

impl Stopper {
    /// Returns once the rooms are saved, or the host has given up.
    pub fn stop(&self) {
        self.requests.send(HostRequest::Stop(Duration::ZERO)).ok();
        while self.running.strong_count() > 0 {
            thread::sleep(BUSY_POLL);
        }
    }
}

impl HostThread {
    /// Starts a dedicated server. It returns once the first room has started.
    pub fn serve(game: Game, listen_server: ListenServer, tools: Tools) -> Result<Self, StartError> {
        Self::spawn(game, Some(listen_server), tools, None)
    }

    /// Starts a host for players on the network, in this process, or both.
    pub fn spawn(
        game: Game,
        listen_server: Option<ListenServer>,
        tools: Tools,
        local: Option<LocalClients>,
    ) -> Result<Self, StartError> {
        let pool = Arc::new(ThreadPool::new().map_err(StartError::Thread)?);
        let (requests, received) = channel();
        let (report, started) = channel();
        let running = Arc::new(());
        let stopper = Stopper { requests, running: Arc::downgrade(&running) };
        let work = move || {
            let _running = running;
            match Host::open(game, listen_server, tools, local, Some(pool)) {
                Ok(mut host) => {
                    // Its health is judged by when it last ran.
                    host.advance(host.clock.now());
                    report.send(Ok(host.metrics.clone())).ok();
                    run(host, &received)
                }
                Err(error) => {
                    report.send(Err(error)).ok();
                    false
                }
            }
        };
        let thread = spawn_thread("host", work).map_err(StartError::Thread)?;
        let metrics = started.recv().expect("the thread reports before it ends")?;
        Ok(Self { metrics, stopper, thread: Some(thread) })
    }

    /// Opens a game that has been played alone so far. `listen_server` must be of the version that is playing.
    pub fn listen(&self, listen_server: ListenServer) {
        self.stopper.requests.send(HostRequest::Listen(listen_server.into())).ok();
    }

    /// While it is locked, only those who have played in this game can join.
    pub fn set_locked(&self, is_locked: bool) {
        self.stopper.requests.send(HostRequest::Lock(is_locked)).ok();
    }

    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// Opens no more rooms, and gives players up to `drain` to leave by themselves. Returns whether everything was saved.
    pub fn stop(&mut self, drain: Duration) -> bool {
        self.stopper.requests.send(HostRequest::Stop(drain)).ok();
        self.thread.take().is_none_or(|thread| thread.join().unwrap_or_default())
    }
}

impl Drop for HostThread {
    fn drop(&mut self) {
        self.stop(Duration::ZERO);
    }
}

/// Returns whether everything was saved.
fn run(mut host: Host, requests: &Receiver<HostRequest>) -> bool {
    let clock = host.clock;
    loop {
        for request in requests.try_iter() {
            match request {
                HostRequest::Stop(drain) => host.stop(clock.now(), drain),
                HostRequest::Listen(listen_server) => host.listen(*listen_server),
                HostRequest::Lock(is_locked) => host.set_locked(is_locked),
            }
        }
        if let Some(is_saved) = host.advance(clock.now()) {
            return is_saved;
        }
        thread::park_timeout(if host.manager.has_pending_connections() { BUSY_POLL } else { IDLE_POLL });
    }
}
