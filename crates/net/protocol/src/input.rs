//! A player's input: one sample for each tick, sent again until the server has it.
//!
//! ```text
//! payload = tick  epoch  series  lag_ms  (interval * 2 + wants_load)  count  (age  action*)*
//!                                           the samples that differ from the one before, oldest first
//! series  = start * 2 + is_resumed
//! action  = x y | down presses              as the schema's actions say
//! ```

use std::collections::VecDeque;

use gaggle_world::{ActionKind, Schema, Value};
use glam::Vec2;

use crate::channel::MAX_PAYLOAD;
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
pub type InputSample = Vec<ActionValue>;

/// What a client reports about itself along with its input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClientReport {
    /// How far the world that it draws is behind its input.
    pub lag_ms: u8,
    /// The fewest ticks that it wants between two snapshots.
    pub snapshot_interval: u8,
    /// Whether it shows the server's layer times.
    pub wants_layer_times: bool,
}

/// Presses are counted from zero in each series. A series outlives a connection and a reload, so that a press
/// in flight counts exactly once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PressSeries {
    /// The tick of the welcome that it began with.
    pub start: u64,
    /// Whether there has been another welcome since.
    pub is_resumed: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputPacket {
    /// Increases when the client's clock goes back, which cancels the input that it sent before.
    pub epoch: u64,
    pub series: PressSeries,
    pub client_report: ClientReport,
    /// The last tick that the packet covers.
    pub tick: u64,
    /// Each sample holds from its tick until the next one's.
    pub samples: VecDeque<(u64, InputSample)>,
}

impl InputPacket {
    pub fn start_epoch(&mut self) {
        self.epoch += 1;
        self.samples.clear();
    }

    /// Adds the sample of the next tick.
    pub fn push(&mut self, tick: u64, sample: &InputSample) {
        // A tick, a count, and for each sample an age and at most eight bytes an action.
        let fit = ((MAX_PAYLOAD - 40) / (8 + 8 * sample.len())).min(32);
        self.tick = tick;
        if self.samples.back().is_none_or(|(_, last)| last != sample) {
            self.samples.drain(..(self.samples.len() + 1).saturating_sub(fit));
            self.samples.push_back((tick, sample.clone()));
        }
    }

    /// Stops resending the samples up to `tick`, which the server has acked.
    pub fn forget_until(&mut self, tick: u64) {
        while self.samples.get(1).is_some_and(|(next, _)| *next <= tick + 1) {
            self.samples.pop_front();
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.uint(self.tick);
        out.uint(self.epoch);
        out.uint(self.series.start << 1 | u64::from(self.series.is_resumed));
        out.push(self.client_report.lag_ms);
        out.uint(
            u64::from(self.client_report.snapshot_interval) << 1
                | u64::from(self.client_report.wants_layer_times),
        );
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
        let tick = reader.counter()?;
        let epoch = reader.counter()?;
        let series = reader.uint()?;
        let series = PressSeries { start: series >> 1, is_resumed: series & 1 == 1 };
        let lag_ms = reader.byte()?;
        let flags = reader.below(512)?;
        let client_report =
            ClientReport { lag_ms, snapshot_interval: (flags >> 1) as u8, wants_layer_times: flags & 1 == 1 };
        let mut samples = VecDeque::new();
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
        reader.finish().map(|()| Self { epoch, series, client_report, tick, samples })
    }
}

/// Turns successive samples into the fields of `Input`, in the same way on both sides.
#[derive(Clone, Debug, Default)]
pub struct InputReader {
    /// The start of the series that it has counted in.
    series: Option<u64>,
    counted: Vec<u8>,
}

impl InputReader {
    pub fn write_backup(&self, out: &mut Vec<u8>) {
        out.uint(self.series.map_or(0, |start| start + 1));
        out.sized(&self.counted);
    }

    pub fn read_backup(reader: &mut Reader) -> Result<Self, Malformed> {
        Ok(Self { series: reader.below((1 << 63) + 1)?.checked_sub(1), counted: reader.sized()?.to_vec() })
    }

    fn follow(&mut self, series: PressSeries, sample: &InputSample) {
        if self.series.replace(series.start) == Some(series.start) {
            return;
        }
        self.counted.clear();
        // Another client has controlled this player meanwhile, so it is unknown which presses are new.
        if series.is_resumed {
            self.counted.extend(sample.iter().map(|action| match *action {
                ActionValue::Button { presses, .. } => presses,
                ActionValue::Vector(_) => 0,
            }));
        }
    }

    /// Presses that arrive together take a tick each.
    pub fn read(&mut self, sample: &InputSample) -> Vec<Value> {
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

/// The server's input buffer for one player. It returns one sample a tick, however many arrive.
#[derive(Default)]
pub struct InputQueue {
    epoch: u64,
    series: PressSeries,
    client_report: ClientReport,
    newest: Option<u64>,
    waiting: VecDeque<(u64, InputSample)>,
    current: InputSample,
    /// Ticks since the last packet.
    silence: u32,
}

impl InputQueue {
    const CAPACITY: usize = 512;

    /// The last tick that the client has sent input for.
    pub fn newest(&self) -> Option<u64> {
        self.newest
    }

    pub fn client_report(&self) -> ClientReport {
        self.client_report
    }

    pub fn push(&mut self, packet: InputPacket) {
        if packet.epoch > self.epoch {
            self.epoch = packet.epoch;
            self.newest = None;
            self.waiting.clear();
        }
        if packet.epoch < self.epoch || Some(packet.tick) <= self.newest {
            return;
        }
        self.series = packet.series;
        self.client_report = packet.client_report;
        self.silence = 0;
        for (tick, sample) in packet.samples {
            if self.newest.is_none_or(|newest| tick > newest) {
                if self.waiting.len() == Self::CAPACITY {
                    self.waiting.pop_front();
                }
                self.waiting.push_back((tick, sample));
                self.newest = Some(tick);
            }
        }
        self.newest = Some(packet.tick);
    }

    /// Returns the fields of `Input` for a tick, and the player's lag. While a sample is late, the one before
    /// it repeats. After a second there are no fields, so that a disconnected player stops moving. `reader`
    /// belongs to the player and outlives this connection.
    pub fn take(&mut self, tick: u64, tick_rate: u32, reader: &mut InputReader) -> (Vec<Value>, u8) {
        while let Some((_, sample)) = self.waiting.pop_front_if(|(due, _)| *due <= tick) {
            self.current = sample;
        }
        self.silence = self.silence.saturating_add(1);
        if self.silence > tick_rate.max(4) || self.current.is_empty() {
            return (Vec::new(), self.client_report.lag_ms);
        }
        reader.follow(self.series, &self.current);
        (reader.read(&self.current), self.client_report.lag_ms)
    }
}
