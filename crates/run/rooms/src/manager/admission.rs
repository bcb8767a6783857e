//! From a new connection to its room: checks the hello, asks the store, and acts on the answer.

use std::sync::Arc;
use std::time::Duration;

use gaggle_protocol::Identity;
use gaggle_saves::SavePlan;
use gaggle_server::{PlayerTicket, plain_name};
use gaggle_store_api::{Login, StoreError};
use gaggle_world::builtin::FIRST_ROOM;

use super::RoomManager;
use crate::connection::RoomConnection;
use crate::executor::Task;
use crate::join_attempt::JoinAttempt;
use crate::room::{CloseReason, NewPlayer, Occupancy, RoomCommand, SHUT_DOWN};
use crate::routing::{self, Admission, Applicant, Load, Route};

/// The pauses before the store is asked again about a player who has to wait.
const SHORT_PAUSE: Duration = Duration::from_millis(30);
const EVICTION_PAUSE: Duration = Duration::from_millis(120);
const FAILURE_PAUSE: Duration = Duration::from_secs(1);
/// A player who has waited this long for a room is refused.
const TIMEOUT: Duration = Duration::from_secs(120);
const MAX_CODE_CHARS: usize = 32;
const MAX_KNOWN_PLAYERS: usize = 10_000;
pub const LOCKED: &str = "the game is locked; ask its host to unlock it";

/// The question that the store is working on. There is one at a time.
pub(super) struct RouteQuery {
    /// The number of the join attempt that it is about.
    attempt: u64,
    player: Arc<str>,
    answer: Task<Result<Route, StoreError>>,
}

impl<C: RoomConnection> RoomManager<C> {
    pub(super) fn route_connections(&mut self, now: Duration) {
        while let Some(mut attempt) = self.turned_away.pop() {
            attempt.retry_at = attempt.retry_at.max(now + SHORT_PAUSE);
            self.add_attempt(attempt);
        }
        let mut attempts = std::mem::take(&mut self.attempts);
        attempts.retain_mut(|(_, attempt)| attempt.receive(now));
        // A refusal would keep their clients from looking for the next host.
        if self.is_quitting && (self.query.is_none() || self.close_reason().is_some()) {
            attempts.retain(|(_, attempt)| attempt.connection.is_local());
        }
        for (_, attempt) in &mut attempts {
            self.check_hello(attempt, now);
        }
        self.attempts = attempts;

        loop {
            if self.query.is_none() && !self.backups.holds_routing() && !self.messaging.is_leasing() {
                self.query = self.start_query(now);
            }
            let Some(answer) = self.query.as_ref().and_then(|query| query.answer.poll()) else { break };
            if let Some(query) = self.query.take() {
                self.note_store_result(answer.as_ref().err(), now);
                self.finish_query(query, answer, now);
                // A stream of players must not keep rooms from opening for their messages.
                self.lease_wanted_rooms(now);
            }
        }
        for (number, attempt) in std::mem::take(&mut self.attempts) {
            if let Some(attempt) = attempt.send(now) {
                self.attempts.push((number, attempt));
            }
        }
    }

    fn check_hello(&self, attempt: &mut JoinAttempt<C>, now: Duration) {
        let Some(identity) = attempt.pending.identity() else { return };
        match self.close_reason() {
            Some(CloseReason::ShutDown) => attempt.pending.refuse(SHUT_DOWN),
            Some(_) => attempt.pending.redirect(self.fleet.random_peer().unwrap_or_default()),
            None if now > attempt.started + TIMEOUT => {
                attempt.pending.refuse("the server cannot get at your save; try again later");
            }
            None if attempt.applicant.is_some() => {}
            None => match self.identify(identity, &attempt.connection) {
                Ok(applicant) => attempt.applicant = Some(applicant),
                Err(why) => attempt.pending.refuse(&why),
            },
        }
    }

    /// An error is a sentence for the player.
    fn identify(&self, identity: &Identity, connection: &C) -> Result<Applicant, String> {
        let is_local = connection.is_local();
        let is_known_version =
            identity.game == self.version.hash || self.version.earlier.contains(&identity.game);
        // A fleet's client may come from a server with any version, and its room asks it to load this one.
        if !is_known_version && !is_local && !self.services.is_in_fleet() {
            return Err("the server has another version of the game now; join again".into());
        }
        let code = self.check_code(&identity.room)?;
        let account = match &self.policy.authenticator {
            Some(authenticate) if !is_local => authenticate(&identity.token)?,
            _ => None,
        };
        let (id, account_name, has_expired_token) = match account {
            Some(account) => (account.id, account.name, account.has_expired),
            None => {
                let id =
                    connection.player_id().unwrap_or_else(|| PlayerTicket::of_guest(identity, is_local).id);
                (id.to_string(), None, false)
            }
        };
        let max_players = self.policy.max_players.unwrap_or(self.version.max_players);
        Ok(Applicant {
            login: Login {
                id,
                name: plain_name(account_name.as_ref().unwrap_or(&identity.name)),
                address: connection.address().map(|address| address.to_string()).unwrap_or_default(),
                code,
                credentials: blake3::keyed_hash(&identity.key, identity.token.as_bytes()).to_string(),
            },
            account_name,
            has_expired_token,
            zones: self.version.schema.scenes().iter().map(|scene| scene.name.clone()).collect(),
            has_more_public_rooms: self.policy.players_open_rooms
                && self.policy.max_rooms > 1
                && !self.policy.has_one_public_room,
            saves_rooms: SavePlan::of(&self.version.schema).saves_rooms(),
            max_players: if is_local { usize::MAX } else { max_players },
        })
    }

    /// Returns a room code in its normal form.
    fn check_code(&self, typed: &str) -> Result<String, String> {
        let code = typed.trim().to_lowercase();
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || letter == '-' || letter == '_';
        if code.is_empty() || code == FIRST_ROOM {
            Ok(code)
        } else if code.len() > MAX_CODE_CHARS || !code.chars().all(is_plain) {
            Err(format!("a room's code has up to {MAX_CODE_CHARS} letters, digits, `-` and `_`"))
        } else if !matches!(self.version.schema.scene_of_room(&code), Ok(None)) {
            Err(format!("only the game sends players to `{code}`; choose another code"))
        } else if !self.policy.players_open_rooms {
            Err("this game is hosted by a player, and has no rooms with codes".into())
        } else {
            Ok(code)
        }
    }

    /// Asks the store about the player whose turn has been due for longest.
    fn start_query(&self, now: Duration) -> Option<RouteQuery> {
        let due = self.attempts.iter().filter(|(_, attempt)| attempt.is_waiting() && now >= attempt.retry_at);
        let (number, attempt) = due.min_by_key(|(_, attempt)| attempt.retry_at)?;
        let applicant = attempt.applicant.clone()?;
        let load = Load {
            running: self.rooms.iter().filter(|room| !room.is_hub()).map(|room| room.status.fence).collect(),
            empty_rooms: self.rooms.iter().filter(|room| room.occupancy() != Occupancy::Needed).count(),
            max_rooms: self.max_rooms(),
            utc_ms: (self.services.date)(),
        };
        Some(RouteQuery {
            attempt: *number,
            player: applicant.login.id.as_str().into(),
            answer: self.services.with_store(move |store| routing::route(store, &applicant, &load)),
        })
    }

    fn finish_query(&mut self, query: RouteQuery, answer: Result<Route, StoreError>, now: Duration) {
        let Some(index) = self.attempts.iter().position(|(number, _)| *number == query.attempt) else {
            if let Ok(Route::Here(admission)) = answer {
                self.cancel(admission, query.player);
            }
            return;
        };
        let attempt = &mut self.attempts[index].1;
        attempt.retry_at = now + SHORT_PAUSE;
        attempt.needs_space = matches!(answer, Ok(Route::MakeSpace));
        match answer {
            Ok(Route::Here(admission)) => self.admit(index, query.player, admission),
            Ok(Route::Elsewhere(address)) => {
                self.services.metrics.redirects.increment();
                attempt.pending.redirect(&address);
            }
            Ok(Route::Refused(why)) => attempt.pending.refuse(&why),
            Ok(Route::MakeSpace) => self.make_space(),
            Ok(Route::Wait(room)) => {
                attempt.retry_at = now + EVICTION_PAUSE;
                if let Some(room) = room.and_then(|name| self.room(&name)) {
                    room.commands.push(RoomCommand::Evict(query.player.to_string()));
                }
            }
            Err(_) => {
                attempt.retry_at = now + FAILURE_PAUSE;
                self.readmit_without_store(index, query.player);
            }
        }
    }

    /// Hands the attempt with this index to its room, which is opened if it is not running.
    fn admit(&mut self, index: usize, id: Arc<str>, admission: Admission) {
        let is_closing = self.close_reason().is_some();
        let attempt = &mut self.attempts[index].1;
        if let Some(saved) = &admission.player.saved
            && let Err(why) = SavePlan::of(&self.version.schema).verify(saved)
        {
            tracing::error!("the player {id:?} cannot be loaded, and their save is left as it is: {why}");
            attempt.pending.refuse("your save cannot be loaded, as the server's log explains");
        }
        let is_known = self.known_players.contains(&id);
        if self.policy.is_locked && !is_known && !admission.has_place && !attempt.connection.is_local() {
            attempt.pending.refuse(LOCKED);
        }
        if is_closing || !attempt.is_waiting() {
            return self.cancel(admission, id);
        }
        if !is_known && !self.policy.players_open_rooms && self.known_players.len() < MAX_KNOWN_PLAYERS {
            self.known_players.push(id.clone());
        }
        let name = attempt.applicant.as_ref().and_then(|applicant| applicant.account_name.clone());

        let Admission { room, room_fence, room_lease, player, is_back, is_by_code, has_place, toast } =
            admission;
        let config = room_lease.map(|lease| self.add_room(&room, lease));
        // If the room has closed since the question was asked, the player is routed again.
        let Some(handle) = self.room_with_fence(&room, room_fence) else { return };
        let commands = handle.commands.clone();
        commands.push(RoomCommand::Admit(NewPlayer {
            attempt: self.attempts.remove(index).1,
            ticket: PlayerTicket {
                id,
                name,
                is_back,
                saved: player.saved,
                from: player.came_from,
                has_place,
                toast,
            },
            fence: player.fence,
            is_by_code,
        }));
        if let Some(config) = config {
            self.inline_rooms.extend((self.launcher)(config));
        }
    }

    /// A player whose connection was lost can come back to their room while the store is down.
    fn readmit_without_store(&mut self, index: usize, id: Arc<str>) {
        if self.attempts[index].1.applicant.as_ref().is_none_or(|applicant| applicant.has_expired_token) {
            return;
        }
        for room in &self.rooms {
            let fence = room.status.players().get(&id).copied();
            if let Some(fence) = fence {
                return room.commands.push(RoomCommand::Admit(NewPlayer {
                    attempt: self.attempts.remove(index).1,
                    ticket: PlayerTicket { id, is_back: true, ..PlayerTicket::default() },
                    fence,
                    is_by_code: false,
                }));
            }
        }
    }

    /// Gives up the leases that were made for a player who will not use them.
    fn cancel(&self, admission: Admission, id: Arc<str>) {
        if admission.room_lease.is_some() {
            self.services.release_room(admission.room, admission.room_fence);
        } else if !admission.is_back
            && let Some(room) = self.room(&admission.room)
        {
            room.commands.push(RoomCommand::Release { id, fence: admission.player.fence });
        }
    }

    /// Closes as many empty rooms as the waiting players need. The room that has been empty for longest goes first, and
    /// `main` goes last.
    fn make_space(&self) {
        let mut codes = Vec::new();
        for (_, attempt) in &self.attempts {
            if let Some(applicant) = &attempt.applicant
                && attempt.needs_space
                && !codes.contains(&&applicant.login.code)
            {
                codes.push(&applicant.login.code);
            }
        }
        let mut staying = 0;
        let mut empty = Vec::new();
        for room in self.rooms.iter().filter(|room| !room.is_hub()) {
            let occupancy = room.occupancy();
            staying += usize::from(occupancy != Occupancy::Closing);
            if let Occupancy::EmptySince(since) = occupancy {
                let order = (room.status.name == FIRST_ROOM, since);
                empty.insert(empty.partition_point(|&(other, _)| other <= order), (order, room));
            }
        }
        let excess = (staying + codes.len()).saturating_sub(self.policy.max_rooms);
        for (_, room) in empty.into_iter().take(excess) {
            room.commands.push(RoomCommand::CloseIfEmpty);
        }
    }
}
