//! Decides which room a player belongs in, and leases both, in one transaction of the store.

use gaggle_server::BANNED;
use gaggle_store_api::{
    Ban, Leases, Login, OpenRoom, PlayerLease, PlayerRecord, RoomLease, RoomStore, StoreError,
};
use gaggle_world::builtin::FIRST_ROOM;

/// How long after they were last seen a player may come back with an expired token.
const EXPIRED_TOKEN_GRACE_MS: i64 = 180_000;

/// A player whose hello has been checked, and what they may ask for.
#[derive(Clone)]
pub(crate) struct Applicant {
    pub login: Login,
    /// The name that their account gives, in place of the one in their hello.
    pub account_name: Option<String>,
    pub has_expired_token: bool,
    /// The game's scenes, after which its zones are named.
    pub zones: Vec<String>,
    /// Whether a full public room is followed by `main-2`, `main-3` and so on.
    pub has_more_public_rooms: bool,
    /// Whether the game saves anything of a room, apart from its players.
    pub saves_rooms: bool,
    /// The limit for each room.
    pub max_players: usize,
}

/// The rooms of this process, at the time of asking.
pub(crate) struct Load {
    /// The fences of the rooms that it runs.
    pub running: Vec<i64>,
    /// How many of those are empty and can close, or are closing.
    pub empty_rooms: usize,
    pub max_rooms: usize,
    /// Milliseconds since 1970.
    pub utc_ms: i64,
}

pub(crate) enum Route {
    Here(Admission),
    /// The address of the server to go to.
    Elsewhere(String),
    /// Ask again soon. If a room is named, it has the player and must let them go first.
    Wait(Option<String>),
    /// Ask again once an empty room has closed.
    MakeSpace,
    /// A sentence for the player.
    Refused(String),
}

pub(crate) struct Admission {
    pub room: String,
    pub room_fence: i64,
    /// The room's new lease, if it is not running yet.
    pub room_lease: Option<RoomLease>,
    pub player: PlayerLease,
    /// Whether the room has the player already, who is only reconnecting.
    pub is_back: bool,
    /// Whether the room is not a public one, and they get in only because they gave its code.
    pub is_by_code: bool,
    /// Whether they were in the room already, or have been sent to it.
    pub has_place: bool,
    /// What they are told if they did not ask for this room.
    pub toast: Option<String>,
}

/// A process must ask about one player at a time, or `load` would be out of date.
pub(crate) fn route(store: &dyn RoomStore, applicant: &Applicant, load: &Load) -> Result<Route, StoreError> {
    let mut route = Route::Wait(None);
    store.with_leases(&mut |leases| {
        route = decide(leases, applicant, load)?;
        Ok(())
    })?;
    Ok(route)
}

fn decide(leases: &mut dyn Leases, applicant: &Applicant, load: &Load) -> Result<Route, StoreError> {
    let login = &applicant.login;
    if leases.is_banned(login)? {
        return Ok(Route::Refused(BANNED.into()));
    }
    if let Some(ban) = leases.lasting_ban(login)?.filter(|ban| ban.until_ms > load.utc_ms) {
        return Ok(Route::Refused(ban_message(&ban, load.utc_ms)));
    }
    let record = leases.player(&login.id)?;
    if applicant.has_expired_token && !record.as_ref().is_some_and(|record| is_same_session(record, login)) {
        return Ok(Route::Refused("your token has run out; log in again".into()));
    }
    let record = record.unwrap_or_default();
    let mut rooms = leases.open_rooms()?;
    // A room that this process has lost track of is as good as free.
    rooms.retain(|room| room.other_server.is_some() || load.running.contains(&room.fence));

    // The same code leads to wherever play has taken them since.
    let is_same_code = record.code == login.code || record.room == login.code;
    // A player who is in a room, or has been sent to one, gets in however full it is.
    let has_place = is_same_code && (record.room_fence != 0 || record.is_sent);
    // Friends who share a link meet in the first room, so only a room's save keeps a player in an overflow room.
    let prefers_first_room =
        applicant.is_overflow(&record.room) && !applicant.saves_rooms && applicant.fits(&rooms, FIRST_ROOM);
    let is_returning =
        has_place || is_same_code && applicant.may_return_to(&record.room) && !prefers_first_room;

    if let Some(current) = find(&rooms, &record.room).filter(|room| room.fence == record.room_fence) {
        if !is_returning {
            leases.request_eviction(&login.id)?;
            return Ok(Route::Wait(Some(record.room)));
        }
        if current.other_server.is_none() {
            leases.set_credentials(login)?;
            return Ok(Route::Here(Admission {
                room: record.room,
                room_fence: current.fence,
                room_lease: None,
                player: PlayerLease { fence: record.fence, ..PlayerLease::default() },
                is_back: true,
                is_by_code: false,
                has_place,
                toast: None,
            }));
        }
    }

    let name =
        if is_returning && !record.room.is_empty() && (has_place || applicant.fits(&rooms, &record.room)) {
            record.room.clone()
        } else if let Some(name) = applicant.choose_room(&rooms) {
            name
        } else {
            let place = if login.code.is_empty() { "server" } else { "room" };
            return Ok(Route::Refused(format!(
                "the {place} is full: it takes {} players",
                applicant.max_players
            )));
        };

    let open = find(&rooms, &name);
    if let Some(server) = open.and_then(|room| room.other_server.as_ref()) {
        return route_to_server(leases, server);
    }
    if open.is_none() && load.running.len() >= load.max_rooms {
        if let Some(peer) = leases.peer_with_space()? {
            return Ok(Route::Elsewhere(peer));
        }
        // The limit is on the rooms that players open, and not on those that scripts send them to.
        let is_where_play_led = is_returning && name == record.room && name != login.code;
        if !has_place && !is_where_play_led && name != FIRST_ROOM {
            return find_space(leases, load);
        }
    }

    let (room_fence, room_lease) = match open {
        Some(room) => (room.fence, None),
        None => {
            let lease = leases.lease_room(&name)?;
            (lease.fence, Some(lease))
        }
    };
    Ok(Route::Here(Admission {
        player: leases.lease_player(login, &name, room_fence)?,
        is_back: false,
        is_by_code: name == login.code && !has_place && !is_public(&name),
        has_place,
        toast: (applicant.is_overflow(&name) && !has_place)
            .then(|| applicant.explain_overflow(&name, is_returning && name == record.room)),
        room: name,
        room_fence,
        room_lease,
    }))
}

/// What a banned player is told.
pub(crate) fn ban_message(ban: &Ban, utc_ms: i64) -> String {
    let minutes = (ban.until_ms.saturating_sub(utc_ms).max(1) as u64).div_ceil(60_000);
    let length = match minutes {
        _ if ban.until_ms == i64::MAX => String::new(),
        1 => " for another minute".into(),
        ..120 => format!(" for another {minutes} minutes"),
        120..2880 => format!(" for another {} hours", minutes.div_ceil(60)),
        _ => format!(" for another {} days", minutes.div_ceil(1440)),
    };
    format!("{BANNED}{length}{}{}", if ban.reason.is_empty() { "" } else { ": " }, ban.reason)
}

/// Whether the client is the one that was playing, or that left only a moment ago.
fn is_same_session(record: &PlayerRecord, login: &Login) -> bool {
    record.credentials == login.credentials
        && (record.room_fence != 0 || record.idle_ms < EXPIRED_TOKEN_GRACE_MS)
}

fn route_to_server(leases: &mut dyn Leases, server: &str) -> Result<Route, StoreError> {
    Ok(match leases.address_of(server)? {
        Some(address) if address.is_empty() => {
            Route::Refused("the room is open in a game that is played alone".into())
        }
        Some(address) => Route::Elsewhere(address),
        None => Route::Wait(None),
    })
}

/// Finds space for a new room when every server has as many rooms as it may.
fn find_space(leases: &mut dyn Leases, load: &Load) -> Result<Route, StoreError> {
    if load.running.len() - load.empty_rooms < load.max_rooms {
        return Ok(Route::MakeSpace);
    }
    Ok(match leases.peer_with_empty_room()? {
        Some(peer) => Route::Elsewhere(peer),
        None => Route::Refused("the server is full: it can open no more rooms".into()),
    })
}

fn find<'a>(rooms: &'a [OpenRoom], name: &str) -> Option<&'a OpenRoom> {
    rooms.iter().find(|room| room.name == name)
}

/// The public rooms are `main`, `main-2`, `main-3` and so on.
fn is_public(room: &str) -> bool {
    let Some(suffix) = room.strip_prefix(FIRST_ROOM) else { return false };
    suffix.is_empty() || suffix.strip_prefix('-').is_some_and(|number| number.parse::<u32>().is_ok())
}

impl Applicant {
    /// Any other room that a script has sent a player to was for that visit only.
    fn may_return_to(&self, room: &str) -> bool {
        let scene = room.split('/').next().unwrap_or_default();
        let is_zone = room != FIRST_ROOM && self.zones.iter().any(|zone| zone == scene);
        is_zone || room == self.login.code || is_public(room) && self.login.code.is_empty()
    }

    /// Whether the room is a public one after the first, which they have not asked for.
    fn is_overflow(&self, room: &str) -> bool {
        self.login.code.is_empty() && is_public(room) && room != FIRST_ROOM
    }

    /// Says why they are in an overflow room, and how to meet their friends.
    fn explain_overflow(&self, room: &str, is_returning: bool) -> String {
        let why = if is_returning && self.saves_rooms {
            format!("You are back in the room {room}, where your world is saved.")
        } else {
            format!("The first room is full, so you are in the room {room}.")
        };
        let way_on = if self.saves_rooms {
            format!(
                "To go to the first room when it has space, add \",room={FIRST_ROOM}\" to the end of your link."
            )
        } else {
            "Join again later to get the first room when it has space.".into()
        };
        format!("{why} {way_on} Friends can come here by adding \",room={room}\" to their link.")
    }

    fn fits(&self, rooms: &[OpenRoom], name: &str) -> bool {
        find(rooms, name).is_none_or(|room| room.players < self.max_players)
    }

    /// The room with their code or, if they gave none, the first public room with space.
    fn choose_room(&self, rooms: &[OpenRoom]) -> Option<String> {
        let code = &self.login.code;
        let mut name = if code.is_empty() { FIRST_ROOM.to_owned() } else { code.clone() };
        let mut number = 1;
        while !self.fits(rooms, &name) {
            if !code.is_empty() || !self.has_more_public_rooms {
                return None;
            }
            number += 1;
            name = format!("{FIRST_ROOM}-{number}");
        }
        Some(name)
    }
}
