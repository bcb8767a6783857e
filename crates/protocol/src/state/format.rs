//! The parts of the layout that the encoder and the decoder share.

use gaggle_world::{EntityId, FieldId, Schema};

use crate::wire::{Malformed, Reader, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Item {
    Update,
    Appear,
    /// An `Appear` with no field that differs from the class.
    AppearAsClass,
    OutOfView,
    Despawned,
    Event,
}

impl Item {
    const ALL: [Self; 6] =
        [Self::Update, Self::Appear, Self::AppearAsClass, Self::OutOfView, Self::Despawned, Self::Event];

    #[inline]
    pub fn write(self, out: &mut Vec<u8>, id: EntityId) {
        out.uint((id.0 as u64) << 3 | self as u64);
    }

    pub fn read(reader: &mut Reader) -> Result<(Self, EntityId), Malformed> {
        let head = reader.uint()?;
        let item = Self::ALL.get((head & 7) as usize).ok_or(Malformed("an item is of no known kind"))?;
        Ok((*item, EntityId((head >> 3) as i64)))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Header {
    pub tick: u64,
    pub is_exact: bool,
    pub input_tick: Option<u64>,
}

impl Header {
    pub const MAX_BYTES: usize = 20;
    const EXACT: u8 = 1;
    const INPUT: u8 = 2;

    pub fn write(&self, out: &mut Vec<u8>) {
        out.uint(self.tick);
        let flag = |is_set, flag| if is_set { flag } else { 0 };
        out.push(flag(self.is_exact, Self::EXACT) | flag(self.input_tick.is_some(), Self::INPUT));
        if let Some(input_tick) = self.input_tick {
            out.int(input_tick as i64 - self.tick as i64);
        }
    }

    pub fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        let (tick, flags) = (reader.counter()?, reader.byte()?);
        let lead = (flags & Self::INPUT != 0).then(|| reader.int()).transpose()?;
        let input_tick = lead.map(|lead| tick.saturating_add_signed(lead).min(1 << 52));
        Ok(Self { tick, is_exact: flags & Self::EXACT != 0, input_tick })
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
        let mut numbers = Self { firsts: Vec::new(), fields: Vec::new() };
        for (component, _) in schema.components() {
            numbers.firsts.push(numbers.fields.len() as u64);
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
