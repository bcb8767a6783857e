//! Runs the `frame` and `encode` layers for every player.

use std::time::Duration;

use gaggle_protocol::{ClockReport, Frame, PREFETCH_BATCH, ServerMessage};
use gaggle_world::MessageKind;

use super::Server;
use crate::roster::{Guest, Presence};
use crate::seat::{OVERLOADED, Seat, SeatState};
use crate::{Framing, Outgoing, SeatId};

/// A second's worth of bytes goes out in no fewer snapshots than this.
const BURSTS_PER_SECOND: usize = 4;
const LOAD_REPORT_INTERVAL: Duration = Duration::from_millis(500);

impl Server {
    pub(super) fn frame_players(&mut self) {
        for event in &self.world.outbox {
            self.world.net.stamps.queued(MessageKind::Event(event.kind), self.now);
        }
        self.audiences.gather(&mut self.world);
        self.layers.frame.prepare(&mut self.world);
        let Self { world, layers, audiences, roster, seats, .. } = self;
        let mut overloaded = Vec::new();
        let mut complete = |framing: &dyn Framing, guest: &mut Guest, frame: &mut Frame, is_listening| {
            frame.commands_applied = guest.commands_applied;
            audiences.complete(world, framing, frame, std::mem::take(&mut guest.past_events));
            guest.events.exchange(world.schema(), &mut frame.events, is_listening);
            if let Presence::Seated(id) = guest.presence
                && guest.events.is_too_long()
            {
                overloaded.push(id);
            }
        };

        let mut frames = Vec::with_capacity(seats.len());
        frames.extend(seats.iter_mut().filter_map(|(&id, seat)| match &mut seat.state {
            SeatState::Playing(playing) => Some((id, Some(&mut playing.frame))),
            _ => None,
        }));
        let mut listening = Vec::with_capacity(frames.len());
        for guest in roster.guests.values_mut().filter(|guest| guest.presence != Presence::Leaving) {
            let frame = match guest.presence {
                Presence::Seated(id) => take_frame(&mut frames, id, listening.len()),
                _ => None,
            };
            if let Some(frame) = frame {
                listening.push((guest, frame));
            } else if let Some((player, slot)) = guest.player.and_then(|id| Some((id, world.slot(id)?))) {
                let mut frame = guest.frame_while_away.take().unwrap_or_else(|| Frame::new(player, slot));
                layers.frame.frame(world, &mut frame);
                complete(layers.frame.as_ref(), guest, &mut frame, false);
                frame.advance();
                guest.frame_while_away = Some(frame);
            }
        }
        for batch in listening.chunks_mut(PREFETCH_BATCH) {
            batch.iter().for_each(|(_, frame)| frame.prefetch());
            for (_, frame) in batch.iter_mut() {
                layers.frame.frame(world, frame);
            }
            batch.iter_mut().for_each(|(_, frame)| frame.prefetch_for_sealing());
            for (guest, frame) in batch {
                complete(layers.frame.as_ref(), guest, frame, true);
            }
        }
        for id in overloaded {
            if let Some(seat) = seats.get_mut(&id) {
                seat.end(OVERLOADED);
            }
        }
    }

    pub(super) fn encode(&mut self) {
        self.world.net.stamps.queued(MessageKind::Snapshot, self.now);
        self.layers.encode.prepare(&self.world);
        self.last_snapshot = Some(self.world.tick);
        let mut seats = std::mem::take(&mut self.seats);
        for batch in Vec::from_iter(&mut seats).chunks_mut(PREFETCH_BATCH) {
            let mut frames = Vec::with_capacity(batch.len());
            for (id, seat) in batch.iter_mut() {
                if let SeatState::Playing(playing) = &seat.state {
                    seat.channel.prefetch_for_sending();
                    playing.frame.prefetch();
                    frames.push((**id, &playing.frame));
                }
            }
            self.layers.encode.prefetch(&self.world, &frames);
            for (id, seat) in batch {
                self.encode_seat(**id, seat);
            }
        }
        self.seats = seats;
        self.world.forget_changes();
    }

    fn encode_seat(&mut self, id: SeatId, Seat { state, channel, inputs, is_local, .. }: &mut Seat) {
        let SeatState::Playing(playing) = state else { return };
        let tick = self.world.tick;
        let speed = (self.pace.speed() * 100.0 + 0.5) as u8;
        if inputs.client_report().wants_layer_times
            && self.now >= playing.last_load_report + LOAD_REPORT_INTERVAL
        {
            playing.last_load_report = self.now;
            channel.send_message(&ServerMessage::LayerTimes(self.pace.recent().in_order()).to_bytes());
        }
        let burst = if *is_local { usize::MAX } else { self.settings.bytes_per_second / BURSTS_PER_SECOND };
        let left = playing.bytes.left(self.now).min(burst);
        // On a tight budget snapshots get rarer, so that what each must hold never starves the rest.
        let is_affordable = left >= (2 * playing.overhead).clamp(1, burst.max(1));
        let is_wanted = tick >= playing.last_snapshot + u64::from(inputs.client_report().snapshot_interval);
        let budget = (is_wanted && is_affordable).then(|| left - playing.overhead.min(left / 2));
        let report = ClockReport { input_tick: inputs.newest(), speed };
        let sent = channel.bytes_sent();
        let outgoing = Outgoing { seat: id, frame: &playing.frame, report, budget, channel };
        let used = self.layers.encode.encode(&self.world, outgoing);
        let sent = (channel.bytes_sent() - sent) as usize;
        playing.bytes.spend(sent);
        if budget.is_some() {
            playing.last_snapshot = tick;
            playing.overhead = sent.saturating_sub(used);
        }
        playing.frame.advance();
    }
}

/// `frames` is in the order of the seats. Guests usually are too, so the seat is likely to be at `guess`.
fn take_frame<'a>(
    frames: &mut [(SeatId, Option<&'a mut Frame>)],
    seat: SeatId,
    guess: usize,
) -> Option<&'a mut Frame> {
    let at = match frames.get(guess) {
        Some(&(id, _)) if id == seat => guess,
        _ => frames.binary_search_by_key(&seat, |&(id, _)| id).ok()?,
    };
    frames[at].1.take()
}
