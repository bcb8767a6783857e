//! The queue of commands for the server. Each arrives exactly once, even across a reconnection.

use std::collections::VecDeque;
use std::time::Duration;

use gaggle_protocol::{PacketChannel, RateLimiter};
use gaggle_world::{EventId, MessageKind, Net};

struct PendingCommand {
    kind: EventId,
    message: Vec<u8>,
    /// Where it ends in the connection's reliable stream, once it has been sent.
    end_offset: u64,
}

pub(crate) struct CommandQueue {
    waiting: VecDeque<PendingCommand>,
    /// How many of `waiting` have been passed to the connection.
    sent: usize,
    /// How many commands the server had received before the first of `waiting`. `None` until the welcome.
    delivered: Option<u64>,
    /// These limits stay well within the server's, even when an outage makes seconds of commands arrive at once.
    count: RateLimiter,
    bytes: RateLimiter,
}

impl CommandQueue {
    pub fn new() -> Self {
        let count = RateLimiter::new(500, 1000);
        let bytes = RateLimiter::new(128 << 10, 256 << 10);
        Self { waiting: VecDeque::new(), sent: 0, delivered: None, count, bytes }
    }

    pub fn push(&mut self, kind: EventId, message: Vec<u8>) {
        self.waiting.push_back(PendingCommand { kind, message, end_offset: 0 });
    }

    /// How many commands the server will have had once it has all that are queued. `None` until the welcome.
    pub fn count(&self) -> Option<u64> {
        Some(self.delivered? + self.waiting.len() as u64)
    }

    pub fn is_all_sent(&self) -> bool {
        self.sent == self.waiting.len()
    }

    /// Starts a new connection. `received` is how many commands the server has from the player. A new host may have
    /// fewer than the old one had acknowledged, and the rest are lost with the play that followed them.
    pub fn restart(&mut self, received: u64, is_resuming: bool) {
        let arrived = match self.delivered {
            Some(before) if is_resuming => self.sent.min(received.saturating_sub(before) as usize),
            // The queued commands belonged to another player.
            Some(_) => self.waiting.len(),
            None => 0,
        };
        self.waiting.drain(..arrived);
        self.sent = 0;
        self.delivered = Some(received);
    }

    /// Sends all remaining commands before a reload, since they cannot be resent under another schema.
    pub fn send_all(&self, channel: &mut PacketChannel) {
        for command in self.waiting.iter().skip(self.sent) {
            channel.send_message(&command.message);
        }
    }

    pub fn flush(&mut self, now: Duration, channel: &mut PacketChannel, net: &mut Net) {
        while let Some(done) =
            self.waiting.pop_front_if(|first| self.sent > 0 && channel.is_delivered(first.end_offset))
        {
            self.sent -= 1;
            self.delivered = self.delivered.map(|delivered| delivered + 1);
            net.stamps.received(MessageKind::Event(done.kind), now);
        }
        while let Some(next) =
            self.waiting.get_mut(self.sent).filter(|_| self.bytes.left(now) > 0 && self.count.take(now))
        {
            next.end_offset = channel.send_message(&next.message);
            self.bytes.spend(next.message.len());
            self.sent += 1;
        }
        net.commands_waiting = self.waiting.len();
    }
}
