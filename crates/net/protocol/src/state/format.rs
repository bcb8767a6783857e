//! The parts of the layout that the encoder and the decoder share.

use gaggle_world::builtin::{BUILT_IN_COMPONENTS, SPRITE, TRANSFORM};
use gaggle_world::{EntityId, FieldId, Schema};

use crate::wire::{Malformed, Reader, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ItemKind {
    Update,
    Appear,
    BodyDelta,
    OutOfView,
    Despawned,
    Event,
    PositionDelta,
    WidePositionDelta,
}

impl ItemKind {
    pub const MAX_HEAD: usize = 8;
    pub const TYPICAL_HEAD: usize = 2;
    const ALL: [Self; 8] = [
        Self::Update,
        Self::Appear,
        Self::BodyDelta,
        Self::OutOfView,
        Self::Despawned,
        Self::Event,
        Self::PositionDelta,
        Self::WidePositionDelta,
    ];

    /// `step` is the item's id minus the previous item's.
    #[inline]
    pub fn write(self, out: &mut Vec<u8>, step: i64) {
        out.int(step << 3 | self as i64);
    }

    /// Moves `id` on to the item's.
    pub fn read(reader: &mut Reader, id: &mut EntityId) -> Result<Self, Malformed> {
        let head = reader.int()?;
        id.0 = Some(id.0 + (head >> 3))
            .filter(|id| (0..1 << 44).contains(id))
            .ok_or(Malformed("an id is out of range"))?;
        Ok(Self::ALL[(head & 7) as usize])
    }
}

/// The data that a client sets its clocks by. It is in the first packet of each snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockReport {
    /// The newest tick that the player's input has reached.
    pub input_tick: Option<u64>,
    /// The server's speed, as a percentage of real time.
    pub speed: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Header {
    pub tick: u64,
    pub is_exact: bool,
    /// Whether the rest is a fragment of another payload, and not items.
    pub is_fragment: bool,
    pub report: Option<ClockReport>,
    /// See [`crate::Frame::commands_applied`]. Only an exact payload has it.
    pub commands_applied: u64,
}

impl Header {
    pub const MAX_BYTES: usize = 28;
    const EXACT: u8 = 1;
    const REPORT: u8 = 2;
    const INPUT: u8 = 4;
    const SLOW: u8 = 8;
    const COMMANDS: u8 = 16;
    const FRAGMENT: u8 = 32;

    pub fn write(&self, out: &mut Vec<u8>) {
        let input_tick = self.report.and_then(|report| report.input_tick);
        let speed = self.report.map(|report| report.speed).filter(|&speed| speed != 100);
        let has_commands = self.is_exact && self.commands_applied > 0;
        let flags = [
            (self.is_exact, Self::EXACT),
            (self.report.is_some(), Self::REPORT),
            (input_tick.is_some(), Self::INPUT),
            (speed.is_some(), Self::SLOW),
            (has_commands, Self::COMMANDS),
            (self.is_fragment, Self::FRAGMENT),
        ];
        out.uint(self.tick);
        out.push(flags.iter().map(|&(is_set, flag)| u8::from(is_set) * flag).sum());
        if let Some(input_tick) = input_tick {
            out.int(input_tick as i64 - self.tick as i64);
        }
        out.extend(speed);
        if has_commands {
            out.uint(self.commands_applied);
        }
    }

    pub fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        let tick = reader.counter()?;
        let flags = reader.byte()?;
        let lead = (flags & Self::INPUT != 0).then(|| reader.int()).transpose()?;
        let input_tick = lead.map(|lead| tick.saturating_add_signed(lead).min(1 << 52));
        let speed = if flags & Self::SLOW != 0 { reader.byte()?.clamp(1, 100) } else { 100 };
        let report = (flags & Self::REPORT != 0).then_some(ClockReport { input_tick, speed });
        let commands_applied = if flags & Self::COMMANDS != 0 { reader.counter()? } else { 0 };
        Ok(Self {
            tick,
            is_exact: flags & Self::EXACT != 0,
            is_fragment: flags & Self::FRAGMENT != 0,
            report,
            commands_applied,
        })
    }
}

/// Numbers every field of a schema, so that most take one byte to name.
pub(super) struct FieldNumbers {
    firsts: Vec<u64>,
    fields: Vec<FieldId>,
}

impl FieldNumbers {
    pub const KEY: u64 = 2;
    pub const MORE: u64 = 1;

    pub fn new(schema: &Schema) -> Self {
        let mut numbers = Self { firsts: vec![0; schema.components().len()], fields: Vec::new() };
        let mut components: Vec<_> = schema.components().map(|(id, _)| id).collect();
        // Only 32 numbers fit in one byte. They go to the components that change most.
        components.sort_by_key(|&id| id != TRANSFORM && id != SPRITE && id.0 < BUILT_IN_COMPONENTS);
        for component in components {
            numbers.firsts[usize::from(component.0)] = numbers.fields.len() as u64;
            numbers.fields.extend(schema.fields(component).map(|(id, _)| id));
        }
        numbers
    }

    pub fn tag(&self, field: FieldId) -> u64 {
        (self.firsts[usize::from(field.component.0)] + u64::from(field.index)) << 2
    }

    pub fn field(&self, tag: u64) -> Result<FieldId, Malformed> {
        let field = usize::try_from(tag >> 2).ok().and_then(|number| self.fields.get(number));
        field.copied().ok_or(Malformed("a field is not in the schema"))
    }
}
