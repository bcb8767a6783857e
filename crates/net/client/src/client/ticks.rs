//! Runs the client's ticks, and sends their input and commands.

use std::time::Duration;

use gaggle_present::ActionState;
use gaggle_protocol::{ClientMessage, PacketChannel};
use gaggle_world::{Event, MessageKind, Value};

use super::{Client, GoodbyeState, Status};
use crate::session::ServerSession;

/// One update runs the local rules for at most this many ticks. Any earlier ticks are only predicted.
const CATCH_UP: u64 = 8;
/// How often a client that runs no tick still sends its acks and repeats its messages.
const HEARTBEAT: Duration = Duration::from_millis(50);
const STREAM_BYTES_PER_SEND: usize = 8 << 10;

impl Client {
    /// Merges what has arrived, runs the ticks that are due, and makes the packets to send.
    pub fn update(&mut self, now: Duration, controls: &[ActionState]) {
        let mut channel = self.open(now);
        self.apply_snapshots(now);
        channel.advance(now);
        while channel.poll_receipt().is_some() {}
        let timeout = self.timeout.map(|timeout| if self.is_playing() { timeout } else { 2 * timeout });
        if self.ended().is_none() && timeout.is_some_and(|timeout| now > channel.last_received() + timeout) {
            self.status = Status::Lost;
        }
        let has_ticked = self.timed(|times| &mut times.simulate, |this| this.run_due_ticks(now, controls));
        if has_ticked || self.last_sent.is_none_or(|last| now >= last + HEARTBEAT) {
            self.send(now, &mut channel, has_ticked);
        }
        self.world.net.round_trip = channel.round_trip().unwrap_or_default();
        self.world.net.loss = channel.loss();
        self.channel = Some(channel);
    }

    /// Replaces [`Client::update`] where there is no server, as in the editor. All entities are then local.
    pub fn update_alone(&mut self, now: Duration) {
        let due = (now.as_secs_f64() * f64::from(self.world.tick_rate())) as u64;
        self.status = Status::Playing;
        self.now = now;
        for tick in self.world.tick.max(due.saturating_sub(CATCH_UP)) + 1..=due {
            self.world.tick = tick;
            self.run_local();
            self.world.forget_changes();
        }
    }

    pub(super) fn run_local(&mut self) {
        self.input.for_ticks.apply_next(&mut self.world);
        self.layers.simulate.run_local(&mut self.world, &mut self.rules, &self.events);
        self.events.clear();
        self.hud.clear();
        self.drain_outbox();
    }

    /// Returns whether there is new input to send.
    fn run_due_ticks(&mut self, now: Duration, controls: &[ActionState]) -> bool {
        let has_player = self.world.me.is_some_and(|me| self.world.slot(me).is_some());
        let is_ready = has_player && matches!(self.status, Status::Joining | Status::Playing);
        if !is_ready || self.session.as_ref().is_none_or(|session| !session.has_resources) {
            return false;
        }
        for command in self.world.take_commands() {
            self.queue_command(command);
        }
        let Some(mut session) = self.session.take() else { return false };
        let ticks = self.take_input(now, &mut session, controls);
        self.session = Some(session);
        let Some(ticks) = ticks else { return false };
        let last = ticks.last().map_or(0, |&(tick, _)| tick);
        for (tick, input) in ticks {
            self.run_tick(tick, input, tick + CATCH_UP > last);
        }
        true
    }

    /// Takes the input of the ticks that are due, if there are any. Returns the ticks to predict now, with their input.
    fn take_input(
        &mut self,
        now: Duration,
        session: &mut ServerSession,
        controls: &[ActionState],
    ) -> Option<Vec<(u64, Vec<Value>)>> {
        let due = session.input_clock.advance(now);
        let tick_rate = self.world.tick_rate();
        session.note_update(now, tick_rate);
        if due < session.input_tick {
            session.input_tick = due.saturating_sub(1);
            session.delayed.clear();
            self.world.tick = self.world.tick.min(session.input_tick);
            self.layers.simulate.forget_ticks();
            session.input.start_epoch();
        }
        let ticks = session.input_tick.max(due.saturating_sub(u64::from(tick_rate).max(CATCH_UP))) + 1..=due;
        if ticks.is_empty() {
            return None;
        }
        self.status = Status::Playing;
        self.outdated_at = None;
        self.moved_at = None;
        let sample = self.input.sample(self.world.schema(), controls);
        for tick in ticks {
            session.input_clock.sent(tick);
            session.input.push(tick, &sample);
            let input = match &self.autopilot {
                Some(autopilot) => autopilot(tick),
                None => self.input.reader.read(&sample),
            };
            session.delayed.push_back((tick, input));
        }
        session.input_tick = due;
        let delay = session.input_delay(self.input_delay, self.world.net.round_trip, tick_rate);
        let last = due.saturating_sub(delay).max(due.min(self.snapshot.tick + 1));
        let ticks =
            Vec::from_iter(std::iter::from_fn(|| session.delayed.pop_front_if(|(tick, _)| *tick <= last)));
        let ms = |ticks: f64| ticks * 1000.0 / f64::from(tick_rate);
        session.input.client_report.lag_ms = ms(due as f64 - session.view_clock.advance(now)).round() as u8;
        session.input.client_report.wants_layer_times = self.shows_stats;
        self.world.net.delay = Duration::from_secs_f64(ms(session.view_clock.delay()) / 1000.0);
        Some(ticks)
    }

    fn run_tick(&mut self, tick: u64, input: Vec<Value>, runs_local: bool) {
        if runs_local {
            self.layers.display.before_tick(&mut self.world);
        }
        self.world.tick = tick;
        self.input.queue_presses(self.world.schema(), &input);
        self.layers.simulate.predict(&mut self.world, &mut self.rules, input);
        if runs_local {
            self.run_local();
        }
        self.world.forget_changes();
    }

    /// Queues commands for the server, and passes all other events to the display.
    pub(super) fn drain_outbox(&mut self) {
        for event in std::mem::take(&mut self.world.outbox) {
            if self.world.schema().event(event.kind).is_command() {
                self.queue_command(event);
            } else {
                self.handle_request(&event);
                self.hud.push(event);
            }
        }
    }

    /// A command that `shared/` handles is for the next tick, both here and on the server.
    fn queue_command(&mut self, command: Event) {
        let session = self.session.as_ref().filter(|_| self.rules.predicts(command.kind));
        let tick = session.map(|session| session.input_tick + 1);
        let mut bytes = Vec::new();
        self.layers.encode.command(self.world.schema(), &command, &mut bytes);
        self.commands
            .push(command.kind, ClientMessage::Command { tick: tick.unwrap_or(0), bytes: &bytes }.to_bytes());
        self.world.net.stamps.queued(MessageKind::Event(command.kind), self.now);
        self.world.net.commands_waiting += 1;
        if let Some((tick, count)) = tick.zip(self.commands.count()) {
            self.layers.simulate.add_command(Event { sender: self.world.me, ..command }, tick, count);
        }
    }

    fn send(&mut self, now: Duration, channel: &mut PacketChannel, with_input: bool) {
        let mut payload = Vec::new();
        if let Some(session) = &self.session {
            self.event_acks.send_ack(channel);
            self.commands.flush(now, channel, &mut self.world.net);
            if with_input {
                self.layers.encode.input(&session.input, &mut payload);
                self.world.net.stamps.queued(MessageKind::Input, now);
            }
        }
        if self.goodbye == GoodbyeState::Due && (self.session.is_none() || self.commands.is_all_sent()) {
            self.goodbye =
                GoodbyeState::Sent { end_offset: channel.send_message(&ClientMessage::Goodbye.to_bytes()) };
        }
        channel.send(&payload);
        channel.flush(STREAM_BYTES_PER_SEND);
        self.last_sent = Some(now);
    }

    /// Hands over the packets made so far.
    pub fn drain_packets(&mut self, transmit: impl FnMut(&[u8])) {
        if let Some(channel) = &mut self.channel {
            channel.drain_packets(transmit);
        }
    }
}
