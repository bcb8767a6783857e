//! Replays recorded ticks, and seats spectators to watch them.

use std::time::Duration;

use gaggle_world::EntityId;

use super::Server;
use crate::roster::Presence;
use crate::{Arrivals, PlayerTicket, SeatId};

impl Server {
    /// Adds a seat for a client in this process that sees what `player` saw, during [`Server::replay_tick`].
    pub fn connect_spectator(&mut self, now: Duration, player: EntityId) -> SeatId {
        let id = self.connect_local(now);
        let number = self.roster.add(PlayerTicket::default(), "spectator", id, None);
        if let Some(guest) = self.roster.guests.get_mut(&number) {
            guest.player = Some(player);
        }
        if let Some(seat) = self.seats.get_mut(&id) {
            seat.guest = Some(number);
        }
        self.settings.game = [0; 32];
        id
    }

    /// Runs a tick with only these arrivals. Input and commands from the connected clients are ignored.
    pub fn replay_tick(&mut self, now: Duration, arrivals: Arrivals) {
        self.waits_until = Duration::ZERO;
        self.tick_with(now, |server| {
            server.roster.guests.retain(|_, guest| matches!(guest.presence, Presence::Seated(_)));
            for guest in server.roster.guests.values_mut() {
                guest.commands.clear();
                guest.commands_applied = guest.commands_received;
            }
            server.saving.requests.clear();
            server.kicked_bots.clear();
            server.world.outside.requests.clear();
            arrivals
        });
    }

    /// Closes the seats of spectators whose player has left. In live play, a seat has always closed before that.
    pub(super) fn disconnect_spectators(&mut self) {
        for seat in self.seats.values_mut().filter(|seat| seat.is_local) {
            let player = seat.guest.and_then(|guest| self.roster.guests.get(&guest)?.player);
            if player.is_some_and(|player| self.world.slot(player).is_none()) {
                seat.end("the player has left");
            }
        }
    }
}
