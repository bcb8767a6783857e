//! A backup's roster: who is which entity, and how far their commands, events and presses have got.

use std::time::Duration;

use gaggle_protocol::{EventDelivery, InputReader, Malformed, Reader, Write, read_entity, write_entity};
use gaggle_world::builtin::PLAYER;

use super::entities::TOO_LARGE;
use super::events::{EventReader, write_whole_event};
use super::read_id;
use crate::backlog::EventBacklog;
use crate::roster::Presence;
use crate::roster::QueuedCommand;
use crate::{Leave, PlayerTicket, SeatId, Server, ServerSettings};

/// The time that players have to find a new host, even in a game whose own grace period is shorter.
const MIN_GRACE: Duration = Duration::from_secs(10);
/// Players who are sent to a room get in even if it is full.
const MAX_GUESTS: usize = 4 * ServerSettings::MAX_PLAYERS;

impl Server {
    /// Whether the player's state is this room's to save: they have an entity, or have left since the last checkpoint.
    /// A player who is still joining is not in a backup.
    pub fn holds_player(&self, id: &str) -> bool {
        self.saving.departures.contains_key(id)
            || self.roster.guests.values().any(|guest| *guest.ticket.id == *id && guest.player.is_some())
    }

    /// Says goodbye to the players in this process. They leave over the next ticks, after their last commands.
    pub fn dismiss_local_players(&mut self, reason: &str) {
        for seat in self.seats.values_mut().filter(|seat| seat.is_local) {
            seat.decode_inbox(self.now, &mut self.world, &mut self.roster, self.layers.decode.as_mut());
            seat.end(reason);
        }
    }

    /// Whether a player has been given a goodbye, or has said one, and `PlayerLeft` has not run for them yet.
    pub fn has_leaving_players(&self) -> bool {
        self.roster.guests.values().any(|guest| match guest.presence {
            Presence::Seated(seat) => self.seats.get(&seat).is_some_and(|seat| seat.is_closed()),
            Presence::Away(_) => false,
            Presence::Leaving => true,
        })
    }

    /// A restored server learns the time at its first tick.
    pub(in crate::server) fn start_grace_periods(&mut self) {
        let start = self.now + MIN_GRACE.saturating_sub(self.settings.grace);
        for guest in self.roster.guests.values_mut() {
            if let Presence::Away(since) = &mut guest.presence {
                *since = start;
            }
        }
    }

    pub(super) fn write_players(&self, out: &mut Vec<u8>) {
        let schema = self.world.schema();
        for guest in self.roster.guests.values().filter(|guest| guest.player.is_some()) {
            write_entity(out, guest.player);
            out.text(&guest.ticket.id);
            out.text(&guest.name);
            out.push((guest.presence == Presence::Leaving).into());
            out.push(guest.is_connected.into());
            out.uint(guest.forced_leave.map_or(0, |why| why as u64 + 1));
            out.optional_text(guest.destination.as_deref());
            out.uint(guest.paused_scene.min(u32::MAX.into()));
            out.uint(guest.past_events as u64);
            guest.input_reader.write_backup(out);

            out.uint(guest.commands_received);
            out.uint(guest.commands.len() as u64);
            for command in &guest.commands {
                write_whole_event(out, schema, &command.event);
            }

            let (confirmed, sent, deliveries) = guest.events.backup();
            out.uint(confirmed);
            out.uint(sent as u64);
            out.uint(deliveries.len() as u64);
            for delivery in deliveries {
                out.push(delivery.is_some().into());
                if let Some(EventDelivery { event, tick, predicted_from }) = delivery {
                    write_whole_event(out, schema, &event);
                    out.uint(tick);
                    write_entity(out, predicted_from);
                }
            }
        }
    }

    pub(super) fn read_players(
        &mut self,
        mut reader: Reader,
        events: &mut EventReader,
    ) -> Result<(), Malformed> {
        while !reader.is_empty() {
            if self.roster.guests.len() == MAX_GUESTS {
                return Err(TOO_LARGE);
            }
            self.read_player(&mut reader, events)?;
        }
        Ok(())
    }

    fn read_player(&mut self, reader: &mut Reader, events: &mut EventReader) -> Result<(), Malformed> {
        let player = read_id(reader)?;
        let id = reader.text()?;
        let is_player = self.world.slot(player).is_some_and(|slot| self.world.has(slot, PLAYER));
        if !is_player || self.roster.find(id).is_some() || self.roster.find_by_player(player).is_some() {
            return Err(Malformed("a player has no entity of their own"));
        }
        let ticket = PlayerTicket { id: id.into(), ..PlayerTicket::default() };
        let number = self.roster.add(ticket, reader.text()?, SeatId(0), None);
        let guest = self.roster.guests.get_mut(&number).expect("they were just added");
        guest.player = Some(player);
        guest.presence = if reader.flag()? { Presence::Leaving } else { Presence::Away(Duration::ZERO) };
        guest.is_connected = reader.flag()?;
        let forced_leave = reader.below(Leave::ALL.len() as u64 + 1)?.checked_sub(1);
        guest.forced_leave = forced_leave.map(|index| Leave::ALL[index as usize]);
        guest.destination = reader.optional_text()?.map(Into::into);
        guest.paused_scene = reader.counter()?;
        guest.past_events = reader.below(u32::MAX.into())? as usize;
        guest.input_reader = InputReader::read_backup(reader)?;

        guest.commands_received = reader.counter()?;
        for _ in 0..reader.count()? {
            let mut command = events.read_command(reader)?;
            command.sender = Some(player);
            guest.commands.push_back(QueuedCommand { event: command, prediction: None });
        }

        let confirmed = reader.counter()?;
        let sent = reader.count()?;
        let mut deliveries = Vec::new();
        for _ in 0..reader.count()? {
            events.spend(size_of::<EventDelivery>())?;
            deliveries.push(if reader.flag()? {
                Some(EventDelivery {
                    event: events.read_event(reader)?,
                    tick: events.read_past_tick(reader)?,
                    predicted_from: read_entity(reader)?,
                })
            } else {
                None
            });
        }
        guest.events = EventBacklog::from_backup(confirmed, sent, &deliveries);
        Ok(())
    }
}
