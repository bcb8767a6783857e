//! Who is in the game. A guest outlasts a connection, and is known by a key alone.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::IpAddr;
use std::time::Duration;

use gaggle_protocol::Identity;
use gaggle_world::{EntityId, Event};

use crate::SeatId;

const MAX_NAME_CHARS: usize = 32;

/// The hash of a guest's key. The key itself is not kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct GuestId([u8; 32]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Seated(SeatId),
    /// The link was lost at this time.
    Away(Duration),
    Leaving,
}

pub(crate) struct Guest {
    pub id: GuestId,
    pub name: String,
    /// `None` until the tick that they join in.
    pub player: Option<EntityId>,
    pub presence: Presence,
    /// What the world was last told.
    pub is_connected: bool,
    pub address: Option<IpAddr>,
    /// Those that the rules have not had yet.
    pub commands: VecDeque<Event>,
    pub commands_received: u64,
    /// The number of the scene that they want to stand still, or 0.
    pub pauses: u64,
}

#[derive(Default)]
pub(crate) struct Roster {
    /// By the order of their coming, which decides the order of their commands within a tick.
    pub guests: BTreeMap<u64, Guest>,
    next: u64,
    banned_guests: BTreeSet<GuestId>,
    banned_addresses: BTreeSet<IpAddr>,
}

impl Roster {
    /// Seats a guest, new or known. Returns their number and the seat that they had, or a refusal.
    pub fn admit(
        &mut self,
        identity: &Identity,
        seat: SeatId,
        address: Option<IpAddr>,
        max_players: usize,
    ) -> Result<(u64, Option<SeatId>), String> {
        let id = GuestId(blake3::derive_key("gaggle guest", &identity.key));
        if self.banned_guests.contains(&id)
            || address.is_some_and(|address| self.banned_addresses.contains(&address))
        {
            return Err("you are banned from this server".into());
        }
        let known =
            self.guests.iter_mut().find(|(_, guest)| guest.id == id && guest.presence != Presence::Leaving);
        if let Some((&number, guest)) = known {
            let old = std::mem::replace(&mut guest.presence, Presence::Seated(seat));
            guest.address = address;
            tracing::info!("{:?} is back", guest.name);
            return Ok((number, if let Presence::Seated(old) = old { Some(old) } else { None }));
        }
        if self.guests.values().filter(|guest| guest.presence != Presence::Leaving).count() >= max_players {
            return Err(format!("the server is full: it takes {max_players} players"));
        }
        let name: String = identity.name.chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS).collect();
        let (presence, commands) = (Presence::Seated(seat), VecDeque::new());
        self.next += 1;
        let guest = Guest {
            id,
            name,
            player: None,
            presence,
            is_connected: true,
            address,
            commands,
            commands_received: 0,
            pauses: 0,
        };
        self.guests.insert(self.next, guest);
        Ok((self.next, None))
    }

    /// Sends a player away. Returns their seat, if they have one.
    pub fn expel(&mut self, player: EntityId, bans: bool) -> Option<SeatId> {
        let guest = self.guests.values_mut().find(|guest| guest.player == Some(player))?;
        if bans {
            self.banned_guests.insert(guest.id);
            // Everyone behind a tunnel or a proxy on this machine comes from loopback.
            self.banned_addresses
                .extend(guest.address.filter(|address| !address.to_canonical().is_loopback()));
        }
        guest.commands.clear();
        match std::mem::replace(&mut guest.presence, Presence::Leaving) {
            Presence::Seated(seat) => Some(seat),
            _ => None,
        }
    }
}
