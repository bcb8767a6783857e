//! Admits players to the room, and kicks, bans and transfers them.

use std::net::IpAddr;
use std::sync::Arc;

use gaggle_protocol::{Identity, ServerMessage};
use gaggle_world::builtin::{KICK, PLAYER_IS_BOT, ROOM_REFUSAL, SEND_TO};
use gaggle_world::{Event, Slot, Value};

use super::Server;
use crate::Leave;
use crate::roster::Presence;
use crate::seat::SeatState;
use crate::{Kick, PendingConnection, PlayerTicket, SeatId};

const ELSEWHERE: &str = "you have joined from somewhere else";
pub const BANNED: &str = "you are banned from this server";

impl Server {
    /// Seats a player who has been routed to this room, even if it is full.
    pub fn accept(
        &mut self,
        PendingConnection { mut seat, .. }: PendingConnection,
        ticket: PlayerTicket,
    ) -> SeatId {
        seat.ticket = Some(ticket);
        self.add_seat(seat)
    }

    /// The persistent ids of the players who are in the room, or are joining it.
    pub fn player_ids(&self) -> impl Iterator<Item = &Arc<str>> {
        let joining = self.seats.values().filter(|seat| seat.guest.is_none() && !seat.is_closed());
        let joining = joining.filter_map(|seat| seat.ticket.as_ref()).filter(|ticket| !ticket.is_back);
        self.roster.guests.values().map(|guest| &guest.ticket).chain(joining).map(|ticket| &ticket.id)
    }

    /// The room that a player who is still leaving has been sent to.
    pub fn destination_of(&self, id: &str) -> Option<&str> {
        self.roster.guests.values().find(|guest| *guest.ticket.id == *id)?.destination.as_deref()
    }

    /// Whether the player with this persistent id has an entity here.
    pub fn has_joined(&self, id: &str) -> bool {
        self.roster.guests.values().any(|guest| *guest.ticket.id == *id && guest.player.is_some())
    }

    /// The address that a ban of this player covers, if they are here.
    pub fn address_to_ban(&mut self, id: &str) -> Option<IpAddr> {
        self.roster.find(id)?.1.address_to_ban()
    }

    /// Kicks the player with this persistent id, if they are here.
    pub fn kick(&mut self, id: &str, message: &str) {
        let Some((_, guest)) = self.roster.find(id) else { return };
        if let Some(seat) = guest.force_leave(Leave::Kicked).and_then(|seat| self.seats.get_mut(&seat)) {
            seat.end(message);
        }
    }

    /// Removes a player who has logged in somewhere else.
    pub fn evict(&mut self, id: &str) {
        let seat = self.roster.find(id).and_then(|(_, guest)| guest.force_leave(Leave::Sent));
        if let Some(seat) = seat.and_then(|seat| self.seats.get_mut(&seat)) {
            seat.end(ELSEWHERE);
        }
    }

    /// Sends the players, now and as they join, the servers to try if this one goes down. `addresses` has one on each line.
    pub fn set_peers(&mut self, addresses: &str) {
        let message = self.peers.insert(ServerMessage::Peers(addresses).to_bytes());
        for seat in self.seats.values_mut().filter(|seat| matches!(seat.state, SeatState::Playing(_))) {
            seat.channel.send_message(message);
        }
    }

    /// Answers a seat's hello, unless it has to wait.
    pub(super) fn admit(&mut self, id: SeatId, identity: &Identity) {
        let Some(seat) = self.seats.get_mut(&id) else { return };
        if identity.game != self.settings.game && !(seat.is_local && self.earlier_games.is_empty()) {
            let can_reload = self.earlier_games.contains(&identity.game)
                || self.is_in_fleet && !std::mem::replace(&mut seat.was_outdated, true);
            if can_reload {
                seat.ask_to_reload(None);
            } else {
                seat.end("the server has another version of the game now; join again");
            }
            return;
        }
        let max_players = self.settings.max_players;
        let mut replaced = None;
        if seat.guest.is_none() {
            let ticket =
                seat.ticket.clone().unwrap_or_else(|| PlayerTicket::of_guest(identity, seat.is_local));
            let is_full = seat.ticket.is_none() && self.roster.count_staying() >= max_players;
            let refusal = self.world.field::<Arc<str>>(Slot::RESOURCES, ROOM_REFUSAL).unwrap_or_default();
            let is_refused = !refusal.is_empty() && !seat.is_local && !ticket.has_place;
            seat.guest = Some(match self.roster.find(&ticket.id) {
                _ if self.bans.contains(&ticket.id, seat.address) => return seat.end(BANNED),
                // Wait until they have left, so that they rejoin with the state that they left with.
                Some((_, guest)) if guest.presence == Presence::Leaving => return,
                Some((number, guest)) => {
                    tracing::info!("{:?} is back", guest.name);
                    replaced = Some(std::mem::replace(&mut guest.presence, Presence::Seated(id)));
                    guest.address = seat.address;
                    number
                }
                None if ticket.is_back => return seat.redirect(""),
                None if is_refused => {
                    if self.saving.has_store {
                        // As after a kick, their lease is given up, and the store forgets that they were routed here.
                        self.saving.departures.insert(ticket.id.clone(), None);
                        self.kicks.push(Kick { id: ticket.id, banned: Vec::new(), is_refusal: true });
                    }
                    return seat.end(&refusal);
                }
                None if is_full => {
                    return seat.end(&format!("the server is full: it takes {max_players} players"));
                }
                None => self.roster.add(ticket, &identity.name, id, seat.address),
            });
        }
        let guest = seat.guest.and_then(|guest| self.roster.guests.get(&guest));
        seat.state = SeatState::Admitted { is_back: guest.is_some_and(|guest| guest.player.is_some()) };
        if let Some(Presence::Seated(old)) = replaced
            && let Some(old_seat) = self.seats.get_mut(&old)
        {
            old_seat.end(ELSEWHERE);
        }
    }

    /// Does what a rule's `kick`, `ban` or `send_to` asks.
    pub(super) fn kick_or_transfer(&mut self, request: &Event) {
        let Some(player) = request.entity(0) else { return };
        if self.world.get(player, PLAYER_IS_BOT) == Some(true) && !self.kicked_bots.contains(&player) {
            self.kicked_bots.push(player);
        }
        let Some(guest) = self.roster.find_by_player(player) else { return };
        let reason = match (request.kind, &request.fields[1..]) {
            (KICK, [Value::Text(reason), Value::Bool(bans)]) => {
                let banned = if *bans { self.bans.add(guest) } else { Vec::new() };
                if self.saving.has_store {
                    self.kicks.push(Kick { id: guest.ticket.id.clone(), banned, is_refusal: false });
                }
                let headline = if *bans { BANNED } else { "you were kicked" };
                Some(if reason.is_empty() { headline.to_owned() } else { format!("{headline}: {reason}") })
            }
            (SEND_TO, [Value::Text(room)]) if guest.presence != Presence::Leaving => {
                guest.destination = Some(room.clone());
                (!self.saving.has_store).then(|| format!("sent to the room {room}"))
            }
            _ => return,
        };
        let why = if request.kind == KICK { Leave::Kicked } else { Leave::Sent };
        match (guest.force_leave(why).and_then(|seat| self.seats.get_mut(&seat)), reason) {
            (Some(seat), Some(reason)) => seat.end(&reason),
            (Some(seat), None) => seat.redirect(""),
            (None, _) => {}
        }
    }
}
