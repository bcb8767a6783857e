//! Answers the `session` calls of a test's clients as a relay would, so that menus can be tested.
//!
//! Only what scripts read from `session` changes. Every client stays in the test's one world.

use gaggle_present::{PublicGame, SessionError, SessionRequest, SessionState, SessionStatus};

use crate::guest::Guest;

#[derive(Default)]
struct Member {
    status: SessionStatus,
    /// The title of the public game that this client hosts.
    listing: Option<String>,
    /// The clients who have been in the game that this client hosts. A lock does not keep them out.
    past_guests: Vec<usize>,
}

pub(crate) struct FakeSessions {
    /// One for each client, in the same order.
    members: Vec<Member>,
    games_opened: u32,
    max_players: u32,
}

impl FakeSessions {
    pub fn new(max_players: u32) -> Self {
        Self { members: Vec::new(), games_opened: 0, max_players }
    }

    /// Carries out the clients' requests, and gives each client its new status.
    pub fn update(&mut self, guests: &mut [Guest]) {
        self.members.resize_with(guests.len(), Member::default);
        let mut has_changed = false;
        for (client, guest) in guests.iter_mut().enumerate() {
            while let Some(request) = guest.client.with_ui(|ui| ui.session.take_request()) {
                self.handle(client, request);
                has_changed = true;
            }
        }
        if has_changed {
            for (guest, member) in guests.iter_mut().zip(&self.members) {
                guest.client.with_ui(|ui| ui.session.status = member.status.clone());
            }
        }
    }

    fn handle(&mut self, client: usize, request: SessionRequest) {
        match (request, self.members[client].status.state) {
            (SessionRequest::Host { title, is_public, .. }, SessionState::Alone) => {
                self.games_opened += 1;
                self.enter(client, SessionState::Hosting, format!("TEST{}", self.games_opened));
                self.members[client].listing = is_public.then_some(title);
            }
            (SessionRequest::Join { code, .. }, _) => {
                if let Err(error) = self.join(client, &code) {
                    self.members[client].status.error = Some(error);
                }
            }
            (SessionRequest::Leave, _) => self.leave(client),
            (SessionRequest::Lock(is_locked), SessionState::Hosting) => {
                self.members[client].status.is_locked = is_locked
            }
            (SessionRequest::ListGames, _) => self.members[client].status.games = Some(self.public_games()),
            (SessionRequest::Host { .. } | SessionRequest::Lock(_), _) => {}
        }
    }

    fn enter(&mut self, client: usize, state: SessionState, code: String) {
        let status = &mut self.members[client].status;
        let link = format!("https://relay.test/{code}");
        *status = SessionStatus { state, code, link, games: status.games.take(), ..SessionStatus::default() };
    }

    fn join(&mut self, client: usize, typed: &str) -> Result<(), SessionError> {
        let typed = typed.trim();
        if typed.is_empty() {
            return Err(error("bad_code", "That is not a code or a link. Check it, and try again."));
        }
        let is_wanted = |Member { status, .. }: &Member| {
            status.state == SessionState::Hosting
                && (status.code.eq_ignore_ascii_case(typed) || status.link == typed)
        };
        let Some(host) = self.members.iter().position(is_wanted).filter(|&host| host != client) else {
            return Err(error(
                "unknown_code",
                "No game has that code. Check it, or ask the host for a new one.",
            ));
        };
        let host = &mut self.members[host];
        if !host.past_guests.contains(&client) {
            if host.status.is_locked {
                return Err(error("locked", "That game is locked. Ask the host to unlock it."));
            }
            host.past_guests.push(client);
        }
        let code = host.status.code.clone();
        self.leave(client);
        self.enter(client, SessionState::Joined, code);
        Ok(())
    }

    fn leave(&mut self, client: usize) {
        let left = std::mem::take(&mut self.members[client]).status;
        if left.state == SessionState::Hosting {
            for guest in self.members.iter_mut().filter(|member| member.status.code == left.code) {
                let error = Some(error("ended", "The host has ended the game, so you are playing alone."));
                guest.status = SessionStatus { error, ..SessionStatus::default() };
            }
        }
    }

    fn public_games(&self) -> Vec<PublicGame> {
        let mut games = Vec::new();
        for Member { status, listing, .. } in &self.members {
            if let Some(title) = listing.clone().filter(|_| !status.is_locked) {
                let players =
                    self.members.iter().filter(|member| member.status.code == status.code).count() as u32;
                games.push(PublicGame {
                    code: status.code.clone(),
                    title,
                    players,
                    max_players: self.max_players,
                });
            }
        }
        games
    }
}

fn error(kind: &str, message: &str) -> SessionError {
    SessionError { kind: kind.into(), message: message.into() }
}
