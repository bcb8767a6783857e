//! Runs one tick, layer by layer.

use std::collections::BTreeMap;
use std::time::Duration;

use gaggle_protocol::{Frame, PREFETCH_BATCH, RateLimiter, ServerMessage, Welcome};
use gaggle_world::builtin::{ASK_PAUSE, ASK_SAVE, KICK, SEND_TO};
use gaggle_world::{EntityId, Event, EventId, FromValue, MessageKind, Value};

use super::Server;
use crate::roster::{Guest, Presence};
use crate::seat::{Playing, Seat, SeatState};
use crate::{Arrivals, Join, LayerTimes, Leave, PlayerInput, SeatId};

/// How many of one player's commands the rules get in a second. The rest wait, so that a flood does not slow other players.
const COMMANDS_PER_SECOND: u32 = 4000;
/// The events that are for the server itself.
const REQUESTS: [EventId; 3] = [KICK, SEND_TO, ASK_SAVE];

impl Server {
    /// Runs one tick, due or not, and sends a snapshot if one is due.
    pub fn tick(&mut self, now: Duration) {
        self.tick_with(now, Self::validate);
    }

    pub(super) fn tick_with(&mut self, now: Duration, collect_arrivals: impl FnOnce(&mut Self) -> Arrivals) {
        self.start();
        self.now = now;
        if std::mem::take(&mut self.is_just_restored) {
            self.start_grace_periods();
        }
        let stopwatch = self.stopwatch.unwrap_or(|| Duration::ZERO);
        let mut last = stopwatch();
        let mut spent = LayerTimes::default();
        let mut lap = || {
            let start = std::mem::replace(&mut last, stopwatch());
            last - start
        };
        self.decode();
        spent.decode = lap();
        if self.awaits_reloads() {
            return;
        }
        self.world.tick += 1;
        let mut arrivals = collect_arrivals(self);
        spent.validate = lap();
        let transfers = self.simulate(&arrivals);
        self.finish_messages(&mut arrivals.messages);
        self.arrivals = Some(arrivals);
        spent.simulate = lap();
        let tick_rate = self.world.tick_rate();
        let snapshots_per_tick = f64::from(self.settings.snapshot_rate.min(tick_rate)) / f64::from(tick_rate);
        let has_snapshot = self.pace.take_snapshot(snapshots_per_tick) || !transfers.is_empty();
        if has_snapshot {
            self.frame_players();
            spent.frame = lap();
            self.encode();
            spent.encode = lap();
        }
        for request in &transfers {
            self.kick_or_transfer(request);
        }
        if self.sheds_load {
            self.pace.record_times(spent, has_snapshot);
        }
        self.times = self.times.zip(spent, Duration::saturating_add);
    }

    pub(super) fn decode(&mut self) {
        let mut hellos = Vec::new();
        for batch in Vec::from_iter(&mut self.seats).chunks_mut(PREFETCH_BATCH) {
            for (_, seat) in batch.iter() {
                seat.prefetch();
            }
            for (id, seat) in batch {
                seat.decode_inbox(self.now, &mut self.world, &mut self.roster, self.layers.decode.as_mut());
                if let SeatState::HelloReceived(identity) = &seat.state {
                    hellos.push((**id, identity.clone()));
                }
            }
        }
        for (id, identity) in hellos {
            self.admit(id, &identity);
        }
        for (&id, seat) in &mut self.seats {
            seat.update_status(id, self.now, &mut self.roster);
            if seat.is_closed() {
                self.layers.encode.forget(id);
            }
        }
    }

    fn validate(&mut self) -> Arrivals {
        let world = &mut self.world;
        let validate = &mut self.layers.validate;
        let mut arrivals = Arrivals { inputs: Vec::with_capacity(self.seats.len()), ..Arrivals::default() };
        self.roster.guests.retain(|_, guest| {
            let Some(player) = guest.player else {
                if !matches!(guest.presence, Presence::Seated(_)) {
                    return false;
                }
                let id = guest.ticket.id.clone();
                let saved = if self.saving.has_store {
                    guest.ticket.saved.take()
                } else {
                    self.save_state.departed.remove(&id)
                };
                arrivals.joins.push(Join {
                    name: guest.name.clone(),
                    id,
                    saved,
                    from: guest.ticket.from.clone(),
                });
                return true;
            };
            for _ in 0..COMMANDS_PER_SECOND.div_ceil(world.tick_rate()) {
                let Some(mut command) = guest.take_command(world.tick) else { break };
                world.net.stamps.received(MessageKind::Event(command.kind), self.now);
                match validate.command(world, &mut command) {
                    Ok(()) if command.kind == ASK_PAUSE => {
                        guest.paused_scene =
                            f64::from_value(command.fields[0].clone()).unwrap_or_default() as u64
                    }
                    Ok(()) => arrivals.commands.push(command),
                    Err(why) => tracing::trace!("a command is refused: {why}"),
                }
            }
            let seat = if let Presence::Seated(id) = guest.presence { self.seats.get_mut(&id) } else { None };
            // A client that is still reloading when the world continues counts as disconnected.
            let is_connected =
                seat.as_ref().is_some_and(|seat| !matches!(seat.state, SeatState::Reloading(_)));
            if std::mem::replace(&mut guest.is_connected, is_connected) != is_connected {
                arrivals.connections.push((player, is_connected));
            }
            let (mut fields, lag_ms) = seat.map_or_else(Default::default, |seat| {
                seat.inputs.take(world.tick, world.tick_rate(), &mut guest.input_reader)
            });
            validate.input(world, player, &mut fields);
            arrivals.inputs.push(PlayerInput { player, fields, lag_ms });

            let has_left = guest.commands.is_empty()
                && match guest.presence {
                    Presence::Seated(_) => false,
                    Presence::Away(since) => {
                        self.closing.is_some()
                            || self.now >= since + self.settings.grace
                            || guest.events.is_too_long()
                    }
                    Presence::Leaving => true,
                };
            if has_left {
                let destination = guest.destination.as_ref().map(|room| format!(" for the room {room:?}"));
                tracing::info!("{:?} has left{}", guest.name, destination.unwrap_or_default());
                let why = match guest.presence {
                    _ if let Some(why) = guest.forced_leave => why,
                    _ if self.closing.is_some() => Leave::Stopped,
                    Presence::Away(_) => Leave::Lost,
                    _ => Leave::Quit,
                };
                arrivals.leaves.push((player, why));
                if self.saving.has_store {
                    self.saving.departures.insert(guest.ticket.id.clone(), guest.destination.take());
                }
            }
            !has_left
        });
        arrivals.leaves.extend(self.kicked_bots.drain(..).map(|bot| (bot, Leave::Kicked)));
        arrivals.saved = std::mem::take(if self.saving.has_store {
            &mut self.saving.confirmed
        } else {
            &mut self.saving.requests
        });
        // Players can pause the world only if all of them are local.
        let guests = || self.roster.guests.values();
        arrivals.is_paused = self.is_frozen
            || guests().all(|guest| is_local(guest, &self.seats))
                && guests().any(|guest| guest.paused_scene == world.scene_number());
        arrivals.surroundings = self.surroundings.clone();
        arrivals.answers = std::mem::take(&mut self.answers);
        arrivals.messages = self.take_messages();
        if !self.saving.has_store {
            // No room takes them.
            self.world.outside.requests.clear();
        }
        arrivals
    }

    /// Returns the `send_to` requests that must wait for a snapshot, so that those players get their last events first.
    fn simulate(&mut self, arrivals: &Arrivals) -> Vec<Event> {
        let past_events = self.world.outbox.iter().filter(|event| !REQUESTS.contains(&event.kind)).count();
        let joined =
            self.layers.simulate.tick(&mut self.world, &mut self.rules, &mut self.save_state, arrivals);
        self.disconnect_spectators();
        for (player, guest) in
            joined.into_iter().zip(self.roster.guests.values_mut().filter(|guest| guest.player.is_none()))
        {
            guest.player = Some(player);
            guest.past_events = past_events;
            if !is_local(guest, &self.seats) {
                tracing::info!("{:?} has joined as entity {player}", guest.name);
            }
        }
        let mut transfers = Vec::new();
        for request in
            Vec::from_iter(self.world.outbox.extract_if(.., |event| REQUESTS.contains(&event.kind)))
        {
            match (request.kind, &request.fields[0]) {
                (ASK_SAVE, Value::Text(name)) => self.saving.requests.push((name.clone(), request.entity(1))),
                (SEND_TO, _) if request.entity(0).is_some_and(|player| self.is_playing(player)) => {
                    transfers.push(request)
                }
                _ => self.kick_or_transfer(&request),
            }
        }
        self.welcome();
        transfers
    }

    fn is_playing(&mut self, player: EntityId) -> bool {
        let Some(Guest { presence: Presence::Seated(seat), .. }) = self.roster.find_by_player(player) else {
            return false;
        };
        self.seats.get(seat).is_some_and(|seat| matches!(seat.state, SeatState::Playing(_)))
    }

    fn welcome(&mut self) {
        for seat in self.seats.values_mut() {
            let (&SeatState::Admitted { is_back }, Some(guest)) = (&seat.state, seat.guest) else { continue };
            let Some(guest) = self.roster.guests.get_mut(&guest) else { continue };
            let Some(player) = guest.player else { continue };
            let slot = self.world.slot(player).expect("a player lives until they leave");

            let welcome = Welcome {
                player,
                tick: self.world.tick,
                resumed: is_back.then_some(guest.commands_received),
                events: guest.events.restart(),
                public_key: self.world.keys.public,
            };
            guest.frame_while_away = None;
            seat.channel.send_message(&ServerMessage::Welcome(welcome).to_bytes());
            if let Some(message) = &self.peers {
                seat.channel.send_message(message);
            }
            if let Some(toast) = guest.ticket.toast.take() {
                seat.channel.send_message(&ServerMessage::Toast(&toast).to_bytes());
            }
            seat.channel.send(&[]);
            self.world.net.stamps.queued(MessageKind::Welcome, self.now);
            let rate = if seat.is_local { usize::MAX } else { self.settings.bytes_per_second };
            seat.state = SeatState::Playing(Box::new(Playing {
                frame: Frame::new(player, slot),
                bytes: RateLimiter::new(rate, rate),
                overhead: 0,
                last_snapshot: 0,
                last_load_report: Duration::ZERO,
            }));
        }
    }
}

fn is_local(guest: &Guest, seats: &BTreeMap<SeatId, Seat>) -> bool {
    let Presence::Seated(id) = guest.presence else { return false };
    seats.get(&id).is_some_and(|seat| seat.is_local)
}
