//! The players of a room, and bans. A guest outlives a connection, and is known by a persistent id.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gaggle_protocol::{Frame, InputReader};
use gaggle_world::{EntityId, Event};

use crate::backlog::EventBacklog;
use crate::layers::Leave;
use crate::seat_id::SeatId;
use crate::ticket::PlayerTicket;

pub const MAX_NAME_CHARS: usize = 32;

/// A player's name as the game gets it: limited in length, and without control characters.
pub fn plain_name(name: &str) -> String {
    name.chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Seated(SeatId),
    /// The link was lost at this time.
    Away(Duration),
    Leaving,
}

pub(crate) struct Guest {
    pub ticket: PlayerTicket,
    pub name: String,
    /// `None` until the tick that they join in.
    pub player: Option<EntityId>,
    pub presence: Presence,
    /// The value that `Player.connected` was last given.
    pub is_connected: bool,
    pub address: Option<IpAddr>,
    /// The commands that the rules have not seen yet.
    pub commands: VecDeque<QueuedCommand>,
    pub commands_received: u64,
    /// See [`Frame::commands_applied`].
    pub commands_applied: u64,
    pub events: EventBacklog,
    /// How many of the world's outgoing events were raised before the player joined.
    pub past_events: usize,
    /// What they would see while they are disconnected. It decides which reliable events are kept for them.
    pub frame_while_away: Option<Frame>,
    pub input_reader: InputReader,
    /// The number of the scene that they have asked to pause, or 0.
    pub paused_scene: u64,
    /// The room that they have been sent to.
    pub destination: Option<Arc<str>>,
    /// The reason, if the server has made them leave.
    pub forced_leave: Option<Leave>,
}

pub(crate) struct QueuedCommand {
    pub event: Event,
    /// If its sender has predicted it, the tick that it waits for, and how many of their commands it completes.
    pub prediction: Option<(u64, u64)>,
}

impl Guest {
    /// The next command for the rules. It runs in the tick for which it was predicted, or as soon after that as it can.
    pub fn take_command(&mut self, tick: u64) -> Option<Event> {
        let is_seated = matches!(self.presence, Presence::Seated(_));
        let is_due =
            |command: &mut QueuedCommand| !is_seated || command.prediction.is_none_or(|(due, _)| due <= tick);
        let QueuedCommand { event, prediction } = self.commands.pop_front_if(is_due)?;
        if let Some((_, count)) = prediction {
            self.commands_applied = count;
        }
        Some(event)
    }

    /// Everyone behind a tunnel or a proxy on this machine comes from loopback, so that is never banned.
    pub fn address_to_ban(&self) -> Option<IpAddr> {
        self.address.filter(|address| !address.to_canonical().is_loopback())
    }

    /// Makes them leave. Returns their seat, if they have one.
    pub fn force_leave(&mut self, why: Leave) -> Option<SeatId> {
        self.forced_leave.get_or_insert(why);
        self.commands.clear();
        if let Presence::Seated(seat) = std::mem::replace(&mut self.presence, Presence::Leaving) {
            Some(seat)
        } else {
            None
        }
    }
}

/// A player whom a rule has kicked or banned, or whom the room has refused.
#[derive(Clone)]
pub struct Kick {
    pub id: Arc<str>,
    /// For a ban, their id and any address that it covers.
    pub banned: Vec<String>,
    /// Whether they were only refused as a new player, and may try the same code again.
    pub is_refusal: bool,
}

/// The banned players and addresses. Clones share one list, so that a ban holds in every room of the process.
#[derive(Clone, Default)]
pub struct Bans(Arc<Mutex<Banned>>);

#[derive(Default)]
struct Banned {
    guests: BTreeSet<Arc<str>>,
    addresses: BTreeSet<IpAddr>,
}

impl Bans {
    fn lock(&self) -> MutexGuard<'_, Banned> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the id and the address that it has added.
    pub(crate) fn add(&self, guest: &Guest) -> Vec<String> {
        let mut banned = self.lock();
        banned.guests.insert(guest.ticket.id.clone());
        let address = guest.address_to_ban();
        banned.addresses.extend(address);
        [guest.ticket.id.to_string()].into_iter().chain(address.map(|address| address.to_string())).collect()
    }

    /// The banned ids and addresses.
    pub fn to_list(&self) -> Vec<String> {
        let banned = self.lock();
        let ids = banned.guests.iter().map(|id| id.to_string());
        ids.chain(banned.addresses.iter().map(IpAddr::to_string)).collect()
    }

    /// Adds the bans in a list from [`Bans::to_list`].
    pub fn extend(&self, list: &[String]) {
        let mut banned = self.lock();
        for subject in list {
            match subject.parse() {
                Ok(address) => banned.addresses.insert(address),
                Err(_) => banned.guests.insert(subject.as_str().into()),
            };
        }
    }

    pub(crate) fn contains(&self, id: &str, address: Option<IpAddr>) -> bool {
        let banned = self.lock();
        banned.guests.contains(id) || address.is_some_and(|address| banned.addresses.contains(&address))
    }
}

#[derive(Default)]
pub(crate) struct Roster {
    /// Keyed by the order in which they joined, which decides the order of their commands within a tick.
    pub guests: BTreeMap<u64, Guest>,
    next: u64,
}

impl Roster {
    pub fn find(&mut self, id: &str) -> Option<(u64, &mut Guest)> {
        self.guests
            .iter_mut()
            .find(|(_, guest)| *guest.ticket.id == *id)
            .map(|(&number, guest)| (number, guest))
    }

    pub fn find_by_player(&mut self, player: EntityId) -> Option<&mut Guest> {
        self.guests.values_mut().find(|guest| guest.player == Some(player))
    }

    pub fn count_staying(&self) -> usize {
        self.guests.values().filter(|guest| guest.presence != Presence::Leaving).count()
    }

    /// Seats a new guest, and returns their number.
    pub fn add(&mut self, ticket: PlayerTicket, name: &str, seat: SeatId, address: Option<IpAddr>) -> u64 {
        let name = plain_name(ticket.name.as_deref().unwrap_or(name));
        self.next += 1;
        let guest = Guest {
            ticket,
            name,
            player: None,
            presence: Presence::Seated(seat),
            is_connected: true,
            address,
            commands: VecDeque::new(),
            commands_received: 0,
            commands_applied: 0,
            events: EventBacklog::default(),
            past_events: 0,
            frame_while_away: None,
            input_reader: InputReader::default(),
            paused_scene: 0,
            destination: None,
            forced_leave: None,
        };
        self.guests.insert(self.next, guest);
        self.next
    }
}
