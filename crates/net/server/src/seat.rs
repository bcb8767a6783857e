//! A seat: the server's end of one connection, from its hello to its goodbye.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use gaggle_protocol::{
    ClientMessage, Frame, Identity, InputQueue, MAX_PACKET, Malformed, PacketChannel, RateLimiter,
    ServerMessage, TIMEOUT, VERSION, prefetch,
};
use gaggle_world::{Event, MessageKind, Migration, Schema, World};

use crate::layers::Decode;
use crate::roster::{Presence, QueuedCommand, Roster};
use crate::seat_id::SeatId;
use crate::settings::guards;
use crate::ticket::PlayerTicket;

pub(crate) const OVERLOADED: &str = "the game sends more than the link can carry";

/// How long a goodbye is repeated.
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(1);

pub(crate) enum SeatState {
    AwaitingHello,
    HelloReceived(Box<Identity>),
    /// The guest has this seat, and is welcomed once the tick has made or found their player.
    Admitted {
        is_back: bool,
    },
    Playing(Box<Playing>),
    /// The client is loading a new version of the game. Until its next hello, its commands are in this schema.
    Reloading(Option<Arc<Schema>>),
    /// With no reason, the connection was lost, and the client may come back.
    Closed {
        reason: Option<String>,
        /// The player leaves this room, and the client is to connect again.
        is_redirect: bool,
        /// Identifies the goodbye message, to tell when it has been delivered.
        goodbye_id: u64,
        /// When the seat started to repeat its goodbye.
        since: Option<Duration>,
    },
}

pub(crate) struct Playing {
    pub frame: Frame,
    pub bytes: RateLimiter,
    /// What the last snapshot took for its headers and the predicted entities.
    pub overhead: usize,
    pub last_snapshot: u64,
    pub last_load_report: Duration,
}

struct InboxPacket {
    at: Duration,
    stamp: Duration,
    packet: Vec<u8>,
}

pub(crate) struct Seat {
    pub channel: PacketChannel,
    pub state: SeatState,
    /// The guest's number in the roster.
    pub guest: Option<u64>,
    /// Set if the seat came from a [`crate::PendingConnection`].
    pub ticket: Option<PlayerTicket>,
    pub address: Option<IpAddr>,
    /// A client in this process is trusted, and may stall.
    pub is_local: bool,
    /// It has been asked once to load the game that this server has.
    pub was_outdated: bool,
    pub inputs: InputQueue,
    inbox: Vec<InboxPacket>,
    opened: Duration,
    packets: RateLimiter,
    commands: RateLimiter,
}

impl Seat {
    pub fn new(now: Duration, address: Option<IpAddr>, is_local: bool) -> Self {
        Self {
            channel: PacketChannel::new(now, ClientMessage::MAX_BYTES),
            state: SeatState::AwaitingHello,
            guest: None,
            ticket: None,
            address,
            is_local,
            was_outdated: false,
            inputs: InputQueue::default(),
            inbox: Vec::new(),
            opened: now,
            packets: guards::PACKETS,
            commands: guards::COMMANDS,
        }
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.state, SeatState::Closed { .. })
    }

    pub fn queue(&mut self, at: Duration, stamp: Duration, packet: Vec<u8>) {
        if packet.len() > MAX_PACKET {
            self.end(&format!("this client sent a packet of over {MAX_PACKET} bytes"));
        } else if !self.is_local && (!self.packets.take(at) || self.inbox.len() == guards::INBOX) {
            self.inbox.clear();
            self.end("this client sent packets too fast");
        } else {
            self.inbox.push(InboxPacket { at, stamp, packet });
        }
    }

    /// Decodes the inbox of a seat that is not in a room yet.
    pub fn read_hello(&mut self) {
        let read = |seat: &mut Self, arrived: InboxPacket| {
            seat.channel.receive(arrived.at, &arrived.packet)?;
            while let Some(message) = seat.channel.poll_message()? {
                match (ClientMessage::read(&message)?, &seat.state) {
                    (ClientMessage::Hello(identity), SeatState::AwaitingHello) => seat.accept_hello(identity),
                    (message, _) => seat.handle_final_message(&message)?,
                }
            }
            Ok(())
        };
        for arrived in std::mem::take(&mut self.inbox) {
            if let Err(error) = read(self, arrived) {
                self.end_as_malformed(error);
            }
        }
    }

    fn accept_hello(&mut self, identity: Identity) {
        self.channel.start_epoch();
        self.state = SeatState::HelloReceived(Box::new(identity));
    }

    /// Handles a goodbye, another version's hello, or a message that is out of turn. Each ends the connection.
    fn handle_final_message(&mut self, message: &ClientMessage) -> Result<(), Malformed> {
        match *message {
            ClientMessage::OtherVersionHello { version } => {
                let side = if version < VERSION { "your Gaggle" } else { "the server's Gaggle" };
                self.end(&format!("the versions differ: {side} needs an update"));
            }
            ClientMessage::Goodbye => self.end("you left the game"),
            _ => return Err(Malformed("a message is out of turn")),
        }
        Ok(())
    }

    fn end_as_malformed(&mut self, error: Malformed) {
        self.end(&format!("the server could not understand this client: {error}"));
    }

    /// Brings what `decode_inbox` reads into the CPU cache.
    #[inline]
    pub fn prefetch(&self) {
        prefetch(self.inbox.first().and_then(|arrived| arrived.packet.first()));
        self.channel.prefetch();
    }

    pub fn decode_inbox(
        &mut self,
        now: Duration,
        world: &mut World,
        roster: &mut Roster,
        decode: &mut dyn Decode,
    ) {
        let mut inbox = std::mem::take(&mut self.inbox);
        for arrived in inbox.drain(..) {
            if let Err(error) = self.decode(now, &arrived, world, roster, decode) {
                self.end_as_malformed(error);
            }
        }
        self.inbox = inbox;
    }

    fn decode(
        &mut self,
        now: Duration,
        arrived: &InboxPacket,
        world: &mut World,
        roster: &mut Roster,
        decode: &mut dyn Decode,
    ) -> Result<(), Malformed> {
        let payload = self.channel.receive(arrived.at, &arrived.packet)?;
        let stamp = |world: &mut World, kind| {
            world.net.stamps.queued_at(kind, arrived.stamp);
            world.net.stamps.received(kind, now);
        };
        while let Some(message) = self.channel.poll_message()? {
            let guest = self.guest.and_then(|guest| roster.guests.get_mut(&guest));
            match (ClientMessage::read(&message)?, &self.state, guest) {
                (_, SeatState::Closed { .. }, _) => {}
                (ClientMessage::Hello(identity), SeatState::AwaitingHello | SeatState::Reloading(_), _) => {
                    stamp(world, MessageKind::Hello);
                    self.accept_hello(identity);
                }
                (ClientMessage::Goodbye, ..) => {
                    stamp(world, MessageKind::Goodbye);
                    self.handle_final_message(&ClientMessage::Goodbye)?;
                }
                (
                    ClientMessage::Command { tick, bytes },
                    state @ (SeatState::Playing(_) | SeatState::Reloading(Some(_))),
                    Some(guest),
                ) => {
                    let command = match state {
                        SeatState::Reloading(Some(old)) => {
                            Migration::new(old, world.schema()).event(&decode.command(old, bytes)?)
                        }
                        _ => Some(decode.command(world.schema(), bytes)?),
                    };
                    let Some(command) = command.map(|command| Event { sender: guest.player, ..command })
                    else {
                        continue;
                    };
                    if self.is_local || self.commands.take(arrived.at) && guest.commands.len() < guards::INBOX
                    {
                        world.net.stamps.queued_at(MessageKind::Event(command.kind), arrived.stamp);
                        guest.commands_received += 1;
                        // No honest client is further ahead than this.
                        let due = tick.min(world.tick + u64::from(world.tick_rate()));
                        let prediction = (tick > 0).then_some((due, guest.commands_received));
                        guest.commands.push_back(QueuedCommand { event: command, prediction });
                    } else {
                        guest.commands.clear();
                        self.end("this client sent commands too fast");
                    }
                }
                (
                    ClientMessage::EventAck(count),
                    SeatState::Playing(_) | SeatState::Reloading(_),
                    Some(guest),
                ) => guest.events.confirm(count),
                (message, ..) => self.handle_final_message(&message)?,
            }
        }
        if !payload.is_empty() && matches!(self.state, SeatState::Playing(_)) {
            stamp(world, MessageKind::Input);
            let input = decode.input(world.schema(), payload)?;
            if !self.is_local
                && input.tick > world.tick + guards::INPUT_LEAD.as_secs() * u64::from(world.tick_rate())
            {
                self.end("this client sent input faster than time");
            }
            self.inputs.push(input);
        }
        Ok(())
    }

    /// Ends a connection that is silent or does not read.
    pub fn check_timeouts(&mut self, now: Duration) {
        self.channel.advance(now);
        let since = |then: Duration| now.saturating_sub(then);
        match self.state {
            SeatState::Playing(_) if self.channel.backlog() > guards::BACKLOG => {
                self.end(OVERLOADED);
            }
            _ if self.is_local => {}
            SeatState::AwaitingHello if since(self.opened) > guards::HANDSHAKE => self.close_as_lost(),
            SeatState::Reloading(_) if self.guest.is_none() && since(self.opened) > guards::LOADING => {
                self.close_as_lost()
            }
            SeatState::Playing(_) | SeatState::Reloading(_) | SeatState::HelloReceived(_)
                if since(self.channel.last_received()) > TIMEOUT =>
            {
                self.close_as_lost()
            }
            SeatState::Playing(_) if since(self.channel.last_acked()) > guards::UNREAD => {
                self.close_as_lost()
            }
            _ => {}
        }
    }

    pub fn keep_alive(&mut self) {
        while self.channel.poll_receipt().is_some() {}
        self.channel.send(&[]);
    }

    /// Notes when a closed seat started to repeat its goodbye. Returns whether that is now.
    pub fn start_goodbye_timer(&mut self, now: Duration) -> bool {
        let SeatState::Closed { since: since @ None, .. } = &mut self.state else { return false };
        since.replace(now).is_none()
    }

    /// Checks the timeouts, keeps the connection alive, and updates the roster if the connection has closed.
    pub fn update_status(&mut self, id: SeatId, now: Duration, roster: &mut Roster) {
        self.check_timeouts(now);
        self.start_goodbye_timer(now);
        if matches!(
            self.state,
            SeatState::Reloading(_)
                | SeatState::Admitted { is_back: true }
                | SeatState::Closed { reason: Some(_), .. }
        ) {
            self.keep_alive();
        }
        let SeatState::Closed { reason, .. } = &self.state else { return };
        let guest = self.guest.take().and_then(|guest| roster.guests.get_mut(&guest));
        if let Some(guest) = guest.filter(|guest| guest.presence == Presence::Seated(id)) {
            guest.presence = if reason.is_some() { Presence::Leaving } else { Presence::Away(now) };
            if !self.is_local {
                tracing::info!(
                    "{:?} is disconnected: {}",
                    guest.name,
                    reason.as_deref().unwrap_or("the link is lost")
                );
            }
        }
    }

    /// `Some` once the seat has closed and has nothing more to send. It holds the reason, unless the client may reconnect.
    pub fn final_reason(&self, now: Duration) -> Option<Option<&str>> {
        let SeatState::Closed { reason, is_redirect, goodbye_id, since: Some(since) } = &self.state else {
            return None;
        };
        (self.channel.is_delivered(*goodbye_id) || now > *since + GOODBYE_TIMEOUT)
            .then_some(reason.as_deref().filter(|_| !is_redirect))
    }

    /// Ends the connection for good, and tells the client why.
    pub fn end(&mut self, reason: &str) {
        self.close_with(&ServerMessage::Goodbye(reason), reason);
    }

    /// Tells the client to reconnect, so that it is routed again. An empty address means this server.
    pub fn redirect(&mut self, address: &str) {
        self.close_with(&ServerMessage::Move(address), "they are sent on");
    }

    /// Ends the connection with the reason or, if there is none, redirects the client.
    pub fn end_or_redirect(&mut self, reason: Option<&str>) {
        match reason {
            Some(reason) => self.end(reason),
            None => self.redirect(""),
        }
    }

    fn close_with(&mut self, message: &ServerMessage, reason: &str) {
        if !self.is_closed() {
            let goodbye_id = self.channel.send_message(&message.to_bytes());
            let is_redirect = matches!(message, ServerMessage::Move(_));
            self.state =
                SeatState::Closed { reason: Some(reason.to_owned()), is_redirect, goodbye_id, since: None };
        }
    }

    /// `schema` is the one in which the client may still send commands.
    pub fn ask_to_reload(&mut self, schema: Option<Arc<Schema>>) {
        self.channel.send_message(&ServerMessage::Reload.to_bytes());
        self.state = SeatState::Reloading(schema);
        self.inputs = InputQueue::default();
    }

    /// Closes the connection as lost, without a goodbye.
    pub fn close_as_lost(&mut self) {
        if !self.is_closed() {
            self.state = SeatState::Closed { reason: None, is_redirect: false, goodbye_id: 0, since: None };
        }
    }
}
