//! All that a relay knows. It takes messages and the time, and queues its answers on the peers' sockets.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use gaggle_peer::signal::{FromRelay, GuestId, Listing};
use gaggle_peer::{Code, Failure, PublicKey, random_bytes};
use gaggle_protocol::RateLimiter;
use gaggle_transport::MessageSender;

use crate::RelayLimits;
use crate::credentials::Credentials;
use crate::files::FileCache;
use crate::guesses::Guesses;
use crate::metrics::Counters;
use crate::quota::DailyQuotas;

/// A relay never uses the same one twice.
pub(crate) type SocketId = u64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    New,
    /// It has sent the right version.
    Compatible,
    Host(Code),
    Guest(Code, GuestId),
}

pub(crate) struct Socket {
    /// Dropping it closes the WebSocket.
    pub sender: MessageSender,
    /// The IPv4 address or IPv6 /64 that it comes from.
    pub origin: IpAddr,
    pub role: Role,
    pub messages: RateLimiter,
    pub last_heard: Duration,
    pub credentials_issued: Duration,
}

pub(crate) struct Game {
    /// It names the game in TURN's credentials.
    pub number: u64,
    pub claim: blake3::Hash,
    pub key: PublicKey,
    pub epoch: u32,
    pub instance: u64,
    pub host: HostState,
    /// The address that its bytes count against, unless that is loopback.
    pub origin: Option<IpAddr>,
    pub ticket: [u8; 16],
    pub guests: HashMap<GuestId, SocketId>,
    pub standbys: Vec<GuestId>,
    pub backup_key: Option<[u8; 32]>,
    pub listing: Option<Listing>,
    pub bytes: RateLimiter,
    /// Bytes beyond the game's rate. A host that uses these up too is closed.
    pub excess_bytes: RateLimiter,
    pub file_requests: RateLimiter,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum HostState {
    Present(SocketId),
    /// A standby may take over from `successor_at` on. That waits for a host who may reconnect, or for a standby who has been promoted.
    Away {
        since: Duration,
        successor_at: Duration,
    },
}

pub(crate) struct State {
    pub limits: RelayLimits,
    pub credentials: Credentials,
    pub sockets: HashMap<SocketId, Socket>,
    pub sockets_by_origin: HashMap<IpAddr, usize>,
    pub games: HashMap<Code, Game>,
    pub codes_by_number: HashMap<u64, Code>,
    pub last_number: u64,
    pub guesses: Guesses,
    pub quotas: DailyQuotas,
    pub files: FileCache,
    pub counters: Counters,
    /// The key of the pseudonyms that hosts get for their guests' addresses.
    pub pseudonym_key: [u8; 32],
}

impl State {
    pub fn new(limits: RelayLimits, credentials: Credentials) -> Self {
        Self {
            limits,
            credentials,
            sockets: HashMap::new(),
            sockets_by_origin: HashMap::new(),
            games: HashMap::new(),
            codes_by_number: HashMap::new(),
            last_number: 0,
            guesses: Guesses::default(),
            quotas: DailyQuotas::new(&limits),
            files: FileCache::new(limits.cache_bytes),
            counters: Counters::default(),
            pseudonym_key: random_bytes(),
        }
    }

    pub fn send(&self, socket: SocketId, message: &FromRelay) {
        if let Some(socket) = self.sockets.get(&socket) {
            socket.sender.send(message.to_bytes(), false);
        }
    }

    /// Every use of a code goes through here, so that none can be used to guess codes.
    pub fn find_game(&mut self, now: Duration, origin: IpAddr, code: Code) -> Result<&mut Game, Failure> {
        if self.guesses.is_blocked(origin) {
            return Err(Failure::TooManyTries);
        }
        self.games.get_mut(&code).ok_or_else(|| {
            self.guesses.note_wrong(now, origin, code);
            Failure::UnknownCode
        })
    }

    /// Counts a packet against its game's quotas. It returns whether the packet may pass, and fails once the day's are used up.
    pub fn charge_packet(&mut self, now: Duration, code: Code, bytes: usize) -> Result<bool, Failure> {
        let game = self.games.get_mut(&code).ok_or(Failure::Ended)?;
        if game.bytes.left(now) < bytes {
            self.counters.dropped_packets += 1;
            return Ok(false);
        }
        if !self.quotas.spend(now, game.origin, bytes) {
            self.counters.dropped_packets += 1;
            return Err(Failure::OverQuota);
        }
        game.bytes.spend(bytes);
        Ok(true)
    }
}

/// The state as the relay's tasks share it, with the clock that it follows.
pub(crate) struct SharedState {
    state: Mutex<State>,
    started: Instant,
}

impl SharedState {
    pub fn new(state: State) -> Self {
        Self { state: state.into(), started: Instant::now() }
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn now(&self) -> Duration {
        self.started.elapsed()
    }
}
