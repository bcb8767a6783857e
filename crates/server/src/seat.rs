//! One connection, from its hello to its goodbye.

use std::time::Duration;

use gaggle_protocol::{
    ClientMessage, Connection, Frame, Hello, InputQueue, Malformed, ServerMessage, VERSION,
};
use gaggle_world::{EntityId, Event, Schema};

use crate::Decode;

/// A connection's number. It is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SeatId(pub(crate) u64);

const MAX_NAME_CHARS: usize = 32;

pub(crate) enum Stage {
    Greeting,
    Joining {
        name: String,
    },
    Playing(Box<Playing>),
    /// The player, if there was one, leaves in the next tick.
    Over {
        player: Option<EntityId>,
    },
}

pub(crate) struct Playing {
    pub frame: Frame,
    /// How many of the world's outgoing events came before the player did.
    pub past_events: usize,
}

pub(crate) struct Seat {
    pub connection: Connection,
    pub stage: Stage,
    pub inbox: Vec<(Duration, Vec<u8>)>,
    pub inputs: InputQueue,
    pub commands: Vec<Event>,
}

impl Seat {
    pub fn new() -> Self {
        let (connection, inputs) = (Connection::new(ClientMessage::MAX_BYTES), InputQueue::default());
        Self { connection, stage: Stage::Greeting, inbox: Vec::new(), inputs, commands: Vec::new() }
    }

    pub fn player(&self) -> Option<EntityId> {
        match &self.stage {
            Stage::Playing(playing) => Some(playing.frame.player()),
            Stage::Over { player } => *player,
            Stage::Greeting | Stage::Joining { .. } => None,
        }
    }

    pub fn decode_inbox(&mut self, schema: &Schema, decode: &mut dyn Decode) {
        let mut inbox = std::mem::take(&mut self.inbox);
        for (at, packet) in inbox.drain(..) {
            if let Err(error) = self.decode(at, &packet, schema, decode) {
                self.end(&format!("the server could not understand this client: {error}"));
            }
        }
        self.inbox = inbox;
    }

    fn decode(
        &mut self,
        at: Duration,
        packet: &[u8],
        schema: &Schema,
        decode: &mut dyn Decode,
    ) -> Result<(), Malformed> {
        if matches!(self.stage, Stage::Over { .. }) {
            return Ok(());
        }
        let payload = self.connection.receive(at, packet)?;
        while let Some(message) = self.connection.poll_message()? {
            match (ClientMessage::read(&message)?, &self.stage) {
                (ClientMessage::Hello(hello), Stage::Greeting) => self.greet(&hello),
                (ClientMessage::Goodbye, _) => self.end("you left the game"),
                (ClientMessage::Command(bytes), Stage::Playing(playing)) => {
                    let sender = Some(playing.frame.player());
                    self.commands.push(Event { sender, ..decode.command(schema, bytes)? });
                }
                (_, Stage::Over { .. }) => return Ok(()),
                _ => return Err(Malformed("a message is out of turn")),
            }
        }
        if !payload.is_empty() && matches!(self.stage, Stage::Playing(_)) {
            self.inputs.push(decode.input(schema, payload)?);
        }
        Ok(())
    }

    fn greet(&mut self, hello: &Hello) {
        if hello.version != VERSION {
            let side = if hello.version < VERSION { "your Gaggle" } else { "the server's Gaggle" };
            return self.end(&format!("the versions differ: {side} needs an update"));
        }
        let name = hello.name.chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS).collect();
        self.stage = Stage::Joining { name };
    }

    /// Ends the connection, and tells the client why.
    pub fn end(&mut self, reason: &str) {
        if !matches!(self.stage, Stage::Over { .. }) {
            tracing::debug!("a connection ends: {reason}");
            self.stage = Stage::Over { player: self.player() };
            self.connection.send_message(&ServerMessage::Goodbye(reason).to_bytes());
            self.connection.send(&[]);
        }
    }
}
