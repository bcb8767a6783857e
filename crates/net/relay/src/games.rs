//! Each game's host and guests, and which guest takes over when the host goes.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

use gaggle_peer::signal::{FromRelay, GuestId, Listing, MAX_TITLE_CHARS, Registration, ToRelay};
use gaggle_peer::{Code, Failure, random_bytes};
use gaggle_protocol::RateLimiter;

use crate::state::{Game, HostState, Role, SocketId, State};

const MAX_GUESTS: usize = 2000;
const MAX_STANDBYS: usize = 8;
const FILE_REQUESTS: RateLimiter = RateLimiter::new(300, 3000);
/// A host pings twice a second. One that has been silent for this long can be replaced.
const HOST_SILENCE: Duration = Duration::from_millis(2500);
/// How long a host whose socket has closed gets to reconnect, before a standby may take over.
const RECONNECT_TIME: Duration = Duration::from_millis(750);
/// How long a standby who has been promoted gets to register, before another may be.
const PROMOTION_TIME: Duration = Duration::from_secs(4);
/// How long the guests of a game with no host are kept waiting.
const HOSTLESS_TIME: Duration = Duration::from_secs(30);

impl State {
    pub fn register(
        &mut self,
        now: Duration,
        id: SocketId,
        registration: &Registration,
    ) -> Result<(), Failure> {
        let code = Code::of_claim(&registration.claim);
        let origin = Some(self.sockets[&id].origin).filter(|origin| !origin.is_loopback());
        match self.games.get(&code) {
            Some(_) => self.remove_old_host(now, code, registration)?,
            None => self.check_space(origin)?,
        }
        let rate = self.limits.game_bytes_per_second;
        let game = self.games.entry(code).or_insert_with(|| Game {
            number: id,
            claim: blake3::hash(&registration.claim),
            key: registration.key,
            epoch: 0,
            instance: 0,
            host: HostState::Present(id),
            origin,
            ticket: [0; 16],
            guests: HashMap::new(),
            standbys: Vec::new(),
            backup_key: None,
            listing: None,
            bytes: RateLimiter::new(rate, rate),
            excess_bytes: RateLimiter::new(rate, 2 * rate),
            file_requests: FILE_REQUESTS,
        });
        game.host = HostState::Present(id);
        game.key = registration.key;
        game.epoch = registration.epoch;
        game.instance = registration.instance;
        game.backup_key = registration.backup_key;
        game.standbys.clear();
        game.ticket = random_bytes();
        let ticket = game.ticket;
        let guests = Vec::from_iter(game.guests.keys().copied());
        self.codes_by_number.insert(game.number, code);

        self.set_role(now, id, Role::Host(code));
        self.send(id, &FromRelay::Hosting { ticket });
        for guest in guests {
            self.introduce(code, guest);
        }
        Ok(())
    }

    /// Decides between the host that the game has and one that registers, so that there are never two.
    fn remove_old_host(&mut self, now: Duration, code: Code, new: &Registration) -> Result<(), Failure> {
        let game = &self.games[&code];
        if game.claim != blake3::hash(&new.claim) {
            return Err(Failure::CodeTaken);
        }
        if new.epoch < game.epoch {
            return Err(Failure::Superseded);
        }
        let HostState::Present(old) = game.host else { return Ok(()) };
        let is_rival = new.epoch == game.epoch && new.instance != game.instance;
        if is_rival && !self.is_silent(now, old) {
            return Err(Failure::CodeTaken);
        }
        self.refuse(now, old, if new.epoch > game.epoch { Failure::Superseded } else { Failure::Silent });
        Ok(())
    }

    fn check_space(&self, origin: Option<IpAddr>) -> Result<(), Failure> {
        let from_there = self.games.values().filter(|game| origin.is_some() && game.origin == origin).count();
        if from_there >= self.limits.games_per_address {
            Err(Failure::TooManyGames)
        } else if self.games.len() >= self.limits.games {
            Err(Failure::RelayFull)
        } else {
            Ok(())
        }
    }

    fn is_silent(&self, now: Duration, id: SocketId) -> bool {
        self.sockets.get(&id).is_none_or(|socket| now > socket.last_heard + HOST_SILENCE)
    }

    fn set_role(&mut self, now: Duration, id: SocketId, role: Role) {
        if let Some(socket) = self.sockets.get_mut(&id) {
            socket.role = role;
        }
        self.issue_credentials(now, id);
    }

    pub fn join(&mut self, now: Duration, id: SocketId, code: Code, guest: GuestId) -> Result<(), Failure> {
        let game = self.find_game(now, self.sockets[&id].origin, code)?;
        if game.guests.len() >= MAX_GUESTS {
            return Err(Failure::RelayFull);
        }
        // A guest may be back before its old socket is known to be dead.
        if let Some(old) = game.guests.insert(guest, id) {
            self.set_role(now, old, Role::Compatible);
            self.remove_socket(now, old);
        }
        self.counters.joins += 1;
        self.set_role(now, id, Role::Guest(code, guest));
        self.introduce(code, guest);
        Ok(())
    }

    fn introduce(&self, code: Code, guest: GuestId) {
        let game = &self.games[&code];
        let id = game.guests[&guest];
        let HostState::Present(host) = game.host else { return self.send(id, &FromRelay::HostAway) };
        self.send(
            host,
            &FromRelay::GuestJoined { guest, address: self.pseudonym(code, self.sockets[&id].origin) },
        );
        self.send(id, &FromRelay::Joined { key: game.key, instance: game.instance });
    }

    /// A private IPv6 address that stands for `origin` in this one game.
    fn pseudonym(&self, code: Code, origin: IpAddr) -> Option<[u8; 16]> {
        let hash = blake3::keyed_hash(&self.pseudonym_key, format!("{code} {origin}").as_bytes());
        (!origin.is_loopback())
            .then(|| std::array::from_fn(|at| if at == 0 { 0xfd } else { hash.as_bytes()[at] }))
    }

    pub fn remove_guest(&mut self, code: Code, guest: GuestId) {
        let Some(game) = self.games.get_mut(&code) else { return };
        game.guests.remove(&guest);
        if let HostState::Present(host) = game.host {
            self.send(host, &FromRelay::GuestLeft(guest));
        }
    }

    pub fn lose_host(&mut self, now: Duration, code: Code) {
        let Some(game) = self.games.get_mut(&code) else { return };
        game.host = HostState::Away { since: now, successor_at: now + RECONNECT_TIME };
        game.listing = None;
        for &guest in self.games[&code].guests.values() {
            self.send(guest, &FromRelay::HostAway);
        }
    }

    pub fn handle_host(&mut self, now: Duration, code: Code, message: ToRelay) -> Result<(), Failure> {
        let game = self.games.get_mut(&code).ok_or(Failure::Ended)?;
        match message {
            // Its guest has just left.
            ToRelay::Packet { .. } => {}
            ToRelay::List(listing) => game.listing = listing.map(plain_listing),
            ToRelay::Standbys(standbys) if standbys.len() <= MAX_STANDBYS => game.standbys = standbys,
            ToRelay::NoFile(hash) => self.files.note_missing(code, hash),
            ToRelay::Kick(
                guest,
                failure @ (Failure::Flood | Failure::Silent | Failure::Malformed | Failure::WrongHost),
            ) => {
                if let Some(&id) = game.guests.get(&guest) {
                    self.refuse(now, id, failure);
                }
            }
            ToRelay::Leave { hands_over: false } => self.end_game(now, code, Failure::Ended),
            ToRelay::Leave { hands_over: true } => self.vacate(now, code, None, now),
            _ => return Err(Failure::Malformed),
        }
        Ok(())
    }

    /// Closes the host's socket, if it is open, and lets a standby take over from `successor_at` on.
    fn vacate(&mut self, now: Duration, code: Code, reason: Option<Failure>, successor_at: Duration) {
        match (self.games[&code].host, reason) {
            (HostState::Present(host), Some(failure)) => self.refuse(now, host, failure),
            (HostState::Present(host), None) => self.remove_socket(now, host),
            (HostState::Away { .. }, _) => {}
        }
        if let Some(game) = self.games.get_mut(&code) {
            game.host = HostState::Away { since: now, successor_at };
        }
    }

    /// Gives a standby the key of its backup, if the host is gone and no other standby has just been given it.
    pub fn promote(&mut self, now: Duration, code: Code, guest: GuestId) {
        let Some(game) = self.games.get(&code) else { return };
        let is_vacant = match game.host {
            HostState::Present(host) => self.is_silent(now, host),
            HostState::Away { successor_at, .. } => now >= successor_at,
        };
        let Some(backup_key) = game.backup_key.filter(|_| is_vacant && game.standbys.contains(&guest)) else {
            return;
        };
        let epoch = game.epoch.saturating_add(1);
        self.send(game.guests[&guest], &FromRelay::Promoted { backup_key, epoch });
        self.counters.migrations += 1;
        self.vacate(now, code, Some(Failure::Superseded), now + PROMOTION_TIME);
        if let Some(game) = self.games.get_mut(&code) {
            game.epoch = epoch;
            game.standbys.retain(|&standby| standby != guest);
        }
    }

    fn end_game(&mut self, now: Duration, code: Code, failure: Failure) {
        let Some(game) = self.games.remove(&code) else { return };
        self.codes_by_number.remove(&game.number);
        if let HostState::Present(host) = game.host {
            self.remove_socket(now, host);
        }
        for id in game.guests.into_values() {
            self.refuse(now, id, failure.clone());
        }
    }

    pub fn sweep_games(&mut self, now: Duration) {
        let is_abandoned = |game: &Game| match game.host {
            HostState::Present(_) => false,
            HostState::Away { since, successor_at } => {
                now > since + HOSTLESS_TIME || game.guests.is_empty() && now > successor_at
            }
        };
        let abandoned =
            Vec::from_iter(self.games.iter().filter(|(_, game)| is_abandoned(game)).map(|(&code, _)| code));
        for code in abandoned {
            self.end_game(now, code, Failure::HostSilent);
        }
    }
}

/// A title is a stranger's text, which other players see.
fn plain_listing(listing: Listing) -> Listing {
    Listing {
        title: listing.title.chars().filter(|letter| !letter.is_control()).take(MAX_TITLE_CHARS).collect(),
        ..listing
    }
}
