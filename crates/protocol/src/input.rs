//! A player's input: one sample for each tick, sent again until the server has it.
//!
//! ```text
//! payload = tick  count  (age  action*)*    the samples that differ from the one before, oldest first
//! action  = x y | down presses              as the schema's actions say
//! ```

use std::collections::VecDeque;

use gaggle_world::{ActionKind, Schema, Value};
use glam::Vec2;

use crate::MAX_PAYLOAD;
use crate::values::{read_vec2, write_vec2};
use crate::wire::{Malformed, Reader, Write};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ActionValue {
    Vector(Vec2),
    /// Presses are counted, so that a lost or late sample loses none.
    Button {
        down: bool,
        presses: u8,
    },
}

/// One value for each of the schema's actions.
pub type Sample = Vec<ActionValue>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputPacket {
    /// The last tick that the packet speaks for.
    pub tick: u64,
    /// Each sample holds from its tick until the next one's.
    pub samples: VecDeque<(u64, Sample)>,
}

impl InputPacket {
    /// Adds the sample of the next tick.
    pub fn push(&mut self, tick: u64, sample: &Sample) {
        // A tick, a count, and for each sample an age and at most eight bytes an action.
        let fit = ((MAX_PAYLOAD - 32) / (8 + 8 * sample.len())).min(32);
        self.tick = tick;
        if self.samples.back().is_none_or(|(_, last)| last != sample) {
            self.samples.drain(..(self.samples.len() + 1).saturating_sub(fit));
            self.samples.push_back((tick, sample.clone()));
        }
    }

    /// Stops repeating what the server has: all up to `tick`.
    pub fn forget_until(&mut self, tick: u64) {
        while self.samples.get(1).is_some_and(|(next, _)| *next <= tick + 1) {
            self.samples.pop_front();
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.uint(self.tick);
        out.uint(self.samples.len() as u64);
        for (tick, sample) in &self.samples {
            out.uint(self.tick - tick);
            for action in sample {
                match *action {
                    ActionValue::Vector(vector) => write_vec2(out, vector),
                    ActionValue::Button { down, presses } => out.extend([down.into(), presses]),
                }
            }
        }
    }

    pub fn read(bytes: &[u8], schema: &Schema) -> Result<Self, Malformed> {
        let mut reader = Reader(bytes);
        let (tick, mut samples) = (reader.counter()?, VecDeque::new());
        for _ in 0..reader.count()? {
            let age = reader.below(tick + 1)?;
            let sample = schema.actions().iter().map(|(kind, _)| match kind {
                ActionKind::Axes | ActionKind::Pointer => read_vec2(&mut reader).map(ActionValue::Vector),
                ActionKind::Button => {
                    Ok(ActionValue::Button { down: reader.below(2)? == 1, presses: reader.byte()? })
                }
            });
            samples.push_back((tick - age, sample.collect::<Result<_, _>>()?));
        }
        reader.finish().map(|()| Self { tick, samples })
    }
}

/// Turns successive samples into the fields of `Input`, in the same way on both sides.
#[derive(Clone, Debug, Default)]
pub struct InputReader {
    counted: Vec<u8>,
}

impl InputReader {
    /// Presses that arrive together take a tick each.
    pub fn read(&mut self, sample: &Sample) -> Vec<Value> {
        self.counted.resize(sample.len(), 0);
        let mut fields = Vec::new();
        for (action, counted) in sample.iter().zip(&mut self.counted) {
            match *action {
                ActionValue::Vector(vector) => fields.push(Value::Vec2(vector)),
                ActionValue::Button { down, presses } => {
                    let is_pressed = *counted != presses;
                    *counted = counted.wrapping_add(is_pressed.into());
                    fields.extend([down, is_pressed].map(Value::Bool));
                }
            }
        }
        fields
    }
}

/// The server's end: hands out one sample a tick, however many arrive.
#[derive(Default)]
pub struct InputQueue {
    newest: Option<u64>,
    waiting: VecDeque<(u64, Sample)>,
    current: Sample,
    reader: InputReader,
}

impl InputQueue {
    const CAPACITY: usize = 512;

    /// The last tick that the client has spoken for.
    pub fn newest(&self) -> Option<u64> {
        self.newest
    }

    pub fn push(&mut self, packet: InputPacket) {
        for (tick, sample) in packet.samples {
            if self.newest.is_none_or(|newest| tick > newest) {
                if self.waiting.len() == Self::CAPACITY {
                    self.waiting.pop_front();
                }
                self.waiting.push_back((tick, sample));
                self.newest = Some(tick);
            }
        }
        self.newest = self.newest.max(Some(packet.tick));
    }

    /// The fields of `Input` for a tick. While a sample is late, the one before it holds.
    pub fn take(&mut self, tick: u64) -> Vec<Value> {
        while let Some((_, sample)) = self.waiting.pop_front_if(|(due, _)| *due <= tick) {
            self.current = sample;
        }
        self.reader.read(&self.current)
    }
}
