//! A native host: its guests' connections, which rooms on any thread can use, and the uploads of its files.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use bytes::Bytes;
use data_encoding::HEXLOWER;
use gaggle_peer::signal::FileHash;
use gaggle_peer::{ConnectionId, Failure, HostConfig, HostEvent, HostPeer, Peer};
use gaggle_transport::Packet;
use gaggle_transport::limits::SERVER_INBOX;
use tokio::sync::Semaphore;
use tokio::sync::mpsc::{UnboundedSender, WeakUnboundedSender, unbounded_channel};

use crate::RelayClient;
use crate::driver::{PeerTask, drive};
use crate::network::NativeNetwork;

const PARALLEL_UPLOADS: usize = 8;

/// Gives the game's file that has this hash, if players may download it. It may block.
pub type FileSource = Arc<dyn Fn(&blake3::Hash) -> Option<Bytes> + Send + Sync>;

pub enum RelayHostEvent {
    /// Guests can join. It comes again after each `RelayLost`.
    Registered,
    RelayLost(Failure),
    /// The game is not hosted at the relay, and will not be.
    Failed(Failure),
    Connected(RelayConnection),
}

type Change = Box<dyn FnOnce(&mut HostPeer<NativeNetwork>, Duration) + Send>;

enum Command {
    Send(ConnectionId, Vec<u8>),
    Change(Change),
}

/// What the host's owner can read at any time.
#[derive(Default)]
struct Flags {
    wants_backup: AtomicBool,
    has_successor: AtomicBool,
}

struct HostTask {
    peer: HostPeer<NativeNetwork>,
    code: String,
    files: FileSource,
    upload_turns: Arc<Semaphore>,
    commands: WeakUnboundedSender<Command>,
    events: mpsc::Sender<RelayHostEvent>,
    inboxes: HashMap<ConnectionId, mpsc::SyncSender<Packet>>,
    flags: Arc<Flags>,
}

impl HostTask {
    fn upload(&self, hash: FileHash, ticket: [u8; 16]) {
        let token = format!("{}.{}", self.code, HEXLOWER.encode(&ticket));
        let http = self.peer.network.http.clone();
        let files = self.files.clone();
        let turns = self.upload_turns.clone();
        let commands = self.commands.clone();
        tokio::spawn(async move {
            let _turn = turns.acquire().await;
            let name = blake3::Hash::from(hash);
            if let Ok(Some(bytes)) = tokio::task::spawn_blocking(move || files(&name)).await {
                if let Err(cause) = http.put(&format!("files/{name}"), &token, bytes).await {
                    tracing::warn!(
                        "the relay did not take one of the game's files: {}",
                        crate::client::cause_of(&cause)
                    );
                }
            } else if let Some(commands) = commands.upgrade() {
                change(&commands, move |peer, _| peer.lacks_file(hash));
            }
        });
    }
}

impl PeerTask for HostTask {
    type Command = Command;

    fn peer(&mut self) -> &mut dyn Peer {
        &mut self.peer
    }

    fn network(&self) -> &NativeNetwork {
        &self.peer.network
    }

    fn perform(&mut self, now: Duration, command: Command) {
        match command {
            Command::Send(connection, packet) => self.peer.send(now, connection, &packet),
            Command::Change(change) => change(&mut self.peer, now),
        }
    }

    fn deliver(&mut self, now: Duration) -> bool {
        while let Some(event) = self.peer.poll() {
            match event {
                HostEvent::Packet(connection, bytes) => {
                    if let Some(inbox) = self.inboxes.get(&connection) {
                        inbox.try_send(Packet { arrived: Instant::now(), bytes }).ok();
                    }
                }
                HostEvent::Connected { connection, player_id, address } => {
                    let Some(commands) = self.commands.upgrade() else { continue };
                    let (sender, inbox) = mpsc::sync_channel(SERVER_INBOX);
                    self.inboxes.insert(connection, sender);
                    let player_id = player_id.into();
                    let opened = RelayConnection {
                        id: connection,
                        player_id,
                        address,
                        inbox,
                        commands,
                        reason: String::new(),
                    };
                    self.events.send(RelayHostEvent::Connected(opened)).ok();
                }
                HostEvent::Disconnected(connection) => _ = self.inboxes.remove(&connection),
                HostEvent::FileWanted { hash, ticket } => self.upload(hash, ticket),
                HostEvent::Registered => _ = self.events.send(RelayHostEvent::Registered),
                HostEvent::RelayLost(failure) => _ = self.events.send(RelayHostEvent::RelayLost(failure)),
                HostEvent::Failed(failure) => _ = self.events.send(RelayHostEvent::Failed(failure)),
            }
        }
        self.flags.wants_backup.store(self.peer.wants_backup(now), Relaxed);
        self.flags.has_successor.store(self.peer.has_successor(), Relaxed);
        !self.peer.is_closed()
    }

    fn abandon(&mut self, now: Duration) {
        self.peer.leave(now, None);
    }
}

fn change(
    commands: &UnboundedSender<Command>,
    work: impl FnOnce(&mut HostPeer<NativeNetwork>, Duration) + Send + 'static,
) {
    commands.send(Command::Change(Box::new(work))).ok();
}

/// The game is hosted until this and all its connections are dropped, or until it leaves.
pub struct RelayHost {
    commands: UnboundedSender<Command>,
    events: mpsc::Receiver<RelayHostEvent>,
    flags: Arc<Flags>,
    /// After the commands, so that its thread is still there to close the sockets.
    _client: Arc<RelayClient>,
}

impl RelayHost {
    /// The first event says whether the relay has taken the game.
    pub fn start(client: Arc<RelayClient>, config: HostConfig, files: FileSource) -> Self {
        let (network, reports) = NativeNetwork::new(client.http.clone(), client.thread.open.clone());
        let (commands, receiver) = unbounded_channel();
        let (sender, events) = mpsc::channel();
        let flags = Arc::<Flags>::default();
        let task = HostTask {
            code: config.secret.code().to_string(),
            peer: HostPeer::new(network, config, true),
            files,
            upload_turns: Semaphore::new(PARALLEL_UPLOADS).into(),
            commands: commands.downgrade(),
            events: sender,
            inboxes: HashMap::new(),
            flags: flags.clone(),
        };
        client.thread.runtime().spawn(drive(task, receiver, reports, Instant::now()));
        Self { commands, events, flags, _client: client }
    }

    /// Blocks until the relay has taken the game, or has not. Call it before [`RelayHost::poll`].
    pub fn wait_until_registered(&self) -> Result<(), Failure> {
        match self.events.recv() {
            Ok(RelayHostEvent::Failed(failure)) => Err(failure),
            Ok(_) => Ok(()),
            Err(_) => Err(Failure::Ended),
        }
    }

    pub fn poll(&self) -> Option<RelayHostEvent> {
        self.events.try_recv().ok()
    }

    /// Has the host's own task do `work`, in order with the packets that have been sent.
    pub fn with_peer(&self, work: impl FnOnce(&mut HostPeer<NativeNetwork>, Duration) + Send + 'static) {
        change(&self.commands, work);
    }

    /// See [`HostPeer::wants_backup`].
    pub fn wants_backup(&self) -> bool {
        self.flags.wants_backup.load(Relaxed)
    }

    pub fn has_successor(&self) -> bool {
        self.flags.has_successor.load(Relaxed)
    }

    /// Whether it has left or failed, and does nothing more.
    pub fn is_closed(&self) -> bool {
        self.commands.is_closed()
    }
}

/// One guest's connection. No call blocks. Dropping it closes it, and lets the guest connect again.
pub struct RelayConnection {
    id: ConnectionId,
    /// The guest has proved it.
    pub player_id: Arc<str>,
    /// A pseudonym, which is the same for guests who share an IP address.
    pub address: Option<IpAddr>,
    inbox: mpsc::Receiver<Packet>,
    commands: UnboundedSender<Command>,
    reason: String,
}

impl RelayConnection {
    pub fn send(&self, packet: &[u8]) {
        self.commands.send(Command::Send(self.id, packet.to_vec())).ok();
    }

    /// Calls `take` with each packet that has arrived, and returns whether the connection is still open.
    pub fn receive(&self, mut take: impl FnMut(Packet)) -> bool {
        loop {
            match self.inbox.try_recv() {
                Ok(packet) => take(packet),
                Err(error) => return error == mpsc::TryRecvError::Empty,
            }
        }
    }

    /// See [`HostPeer::mark_playing`].
    pub fn mark_playing(&self) {
        let id = self.id;
        change(&self.commands, move |peer, _| peer.mark_playing(id));
    }

    /// Ends it for good.
    pub fn close(mut self, reason: &str) {
        self.reason = reason.into();
    }
}

impl Drop for RelayConnection {
    fn drop(&mut self) {
        let id = self.id;
        let reason = std::mem::take(&mut self.reason);
        change(&self.commands, move |peer, _| peer.close(id, &reason));
    }
}
