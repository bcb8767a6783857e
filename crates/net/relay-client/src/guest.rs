//! A native guest: the [`Socket`] of a client that plays through a relay.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use gaggle_peer::{
    Failure, GameInfo, GuestConfig, GuestEvent, GuestPeer, Invitation, Peer, PublicKey, Purpose, Succession,
    random_bytes,
};
use gaggle_present::{Socket, SocketEvent};
use gaggle_protocol::Queue;
use gaggle_transport::limits::CLIENT_INBOX;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::RelayClient;
use crate::driver::{PeerTask, drive};
use crate::network::NativeNetwork;

pub struct GuestOptions {
    /// Whoever has the same one is the same player.
    pub private_key: [u8; 32],
    /// It is off to stay on the relay's WebSocket.
    pub tries_paths: bool,
    /// Where the guest reports its part in host migration. Without it, it never takes over.
    pub migration: Option<Queue<Migration>>,
}

pub enum Migration {
    /// The guest may have to take over, and so needs all of the game's files.
    Standby,
    Promoted(Box<Succession>),
}

enum Command {
    /// It has the number of the dial.
    Dial(u64),
    HangUp,
    Send(Vec<u8>),
}

struct GuestTask {
    peer: GuestPeer<NativeNetwork>,
    dial: u64,
    /// Each event has the number of the dial that it belongs to, and its time.
    events: mpsc::SyncSender<(u64, Duration, GuestEvent)>,
    migration: Option<Queue<Migration>>,
    uses_path: Arc<AtomicBool>,
}

impl PeerTask for GuestTask {
    type Command = Command;

    fn peer(&mut self) -> &mut dyn Peer {
        &mut self.peer
    }

    fn network(&self) -> &NativeNetwork {
        &self.peer.network
    }

    fn perform(&mut self, now: Duration, command: Command) {
        match command {
            Command::Dial(number) => {
                self.dial = number;
                self.peer.dial();
            }
            Command::HangUp => self.peer.hang_up(),
            Command::Send(packet) => self.peer.send(now, &packet),
        }
    }

    fn deliver(&mut self, now: Duration) -> bool {
        while let Some(event) = self.peer.poll() {
            match (event, &self.migration) {
                (GuestEvent::Standby, Some(migration)) => migration.push(Migration::Standby),
                (GuestEvent::Promoted(succession), Some(migration)) => {
                    migration.push(Migration::Promoted(succession))
                }
                (event, _) => _ = self.events.try_send((self.dial, now, event)),
            }
        }
        self.uses_path.store(self.peer.uses_path(now), Relaxed);
        true
    }

    fn abandon(&mut self, _now: Duration) {
        self.peer.close();
    }
}

pub struct RelaySocket {
    commands: UnboundedSender<Command>,
    events: mpsc::Receiver<(u64, Duration, GuestEvent)>,
    dial: u64,
    uses_path: Arc<AtomicBool>,
    /// After the commands, so that its thread is still there to close the sockets.
    _client: Arc<RelayClient>,
}

impl RelaySocket {
    /// Packets' times of arrival count from `epoch`.
    pub fn new(
        client: Arc<RelayClient>,
        invitation: &Invitation,
        options: GuestOptions,
        epoch: Instant,
    ) -> Self {
        let purpose =
            Purpose::Play { tries_paths: options.tries_paths, can_host: options.migration.is_some() };
        Self::start(client, invitation, purpose, options, epoch)
    }

    /// Asks the host which game it has, and blocks until it has answered. It also returns the key that the host has proved.
    pub fn ask(client: Arc<RelayClient>, invitation: &Invitation) -> Result<(GameInfo, PublicKey), Failure> {
        let options = GuestOptions { private_key: random_bytes(), tries_paths: false, migration: None };
        match Self::start(client, invitation, Purpose::Ask, options, Instant::now()).events.recv() {
            Ok((.., GuestEvent::Info(info, key))) => Ok((info, key)),
            Ok((.., GuestEvent::Failed(failure))) => Err(failure),
            _ => Err(Failure::HostSilent),
        }
    }

    fn start(
        client: Arc<RelayClient>,
        invitation: &Invitation,
        purpose: Purpose,
        options: GuestOptions,
        epoch: Instant,
    ) -> Self {
        let Invitation { code, pin, .. } = *invitation;
        let config = GuestConfig { code, pin, private_key: options.private_key, purpose, is_native: true };
        let (network, reports) = NativeNetwork::new(client.http.clone(), client.thread.open.clone());
        let (commands, receiver) = unbounded_channel();
        let (sender, events) = mpsc::sync_channel(CLIENT_INBOX);
        let uses_path = Arc::<AtomicBool>::default();
        let task = GuestTask {
            peer: GuestPeer::new(network, config),
            dial: 0,
            events: sender,
            migration: options.migration,
            uses_path: uses_path.clone(),
        };
        client.thread.runtime().spawn(drive(task, receiver, reports, epoch));
        Self { commands, events, dial: 0, uses_path, _client: client }
    }

    /// Whether packets go over WebRTC, and not over the relay's WebSocket.
    pub fn uses_path(&self) -> bool {
        self.uses_path.load(Relaxed)
    }
}

impl Socket for RelaySocket {
    /// A relay leads to one server, so there is no other address to go to.
    fn dial(&mut self, _address: Option<&str>) {
        self.dial += 1;
        self.commands.send(Command::Dial(self.dial)).ok();
    }

    fn hang_up(&mut self) {
        self.dial += 1;
        self.commands.send(Command::HangUp).ok();
    }

    fn poll(&mut self) -> Option<SocketEvent> {
        self.events.try_iter().filter(|&(dial, ..)| dial == self.dial).find_map(|(_, arrived, event)| {
            match event {
                GuestEvent::Opened => Some(SocketEvent::Opened),
                GuestEvent::Packet(bytes) => Some(SocketEvent::Packet { arrived, bytes }),
                GuestEvent::Closed(reason) => Some(SocketEvent::Closed(reason)),
                GuestEvent::Failed(failure) => {
                    Some(SocketEvent::Failed { cause: failure.to_string(), is_final: failure.is_final() })
                }
                GuestEvent::Info(..) | GuestEvent::Standby | GuestEvent::Promoted(_) => None,
            }
        })
    }

    fn send(&mut self, packet: &[u8]) {
        self.commands.send(Command::Send(packet.to_vec())).ok();
    }
}
