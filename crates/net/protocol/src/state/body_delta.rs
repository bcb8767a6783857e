//! The item for a body of which only the position and the fields that the solver writes have changed.
//!
//! ```text
//! body = position  rotation  velocity  spin    packed into bits
//! each = 3 bits that choose a width. Unless that is zero: [2 bits that choose a rotation's steps]  low bits of each axis
//! ```

use gaggle_world::builtin::{BODY_SPIN, BODY_VELOCITY, ROTATION};
use gaggle_world::{FieldId, Value};
use glam::Vec2;

use super::low_bits::{LowBits, Moved, from_steps, to_steps};
use crate::bits::{BitReader, BitWriter};
use crate::wire::{Malformed, Reader};

const WIDTHS: [u32; 8] = [0, 2, 3, 4, 5, 7, 9, 14];
const WIDTH_BITS: u32 = WIDTHS.len().ilog2();

#[derive(Clone, Copy)]
pub(super) struct BodyField {
    pub id: FieldId,
    axes: usize,
    /// The steps per unit that it may be rounded to, coarsest first. Their count is a power of two.
    pub grids: &'static [f32],
}

pub(super) const BODY_FIELDS: [BodyField; 3] = [
    BodyField { id: ROTATION, axes: 1, grids: &[128.0, 512.0, 2048.0, 8192.0] },
    BodyField { id: BODY_VELOCITY, axes: 2, grids: &[1.0] },
    BodyField { id: BODY_SPIN, axes: 1, grids: &[16.0] },
];

impl BodyField {
    /// The first of `grids` whose steps give the value bit for bit.
    pub fn grid_of(&self, pair: Vec2) -> Option<usize> {
        let bits = |pair: Vec2| pair.to_array().map(f32::to_bits);
        self.grids.iter().position(|&grid| bits(from_steps(to_steps(pair, grid), grid)) == bits(pair))
    }
}

pub(super) fn is_body_field(field: FieldId) -> bool {
    BODY_FIELDS.iter().any(|own| own.id == field)
}

/// A number is a pair whose second axis is zero.
pub(super) fn to_pair(value: &Value) -> Vec2 {
    match *value {
        Value::Vec2(pair) => pair,
        Value::Number(number) => Vec2::new(number as f32, 0.0),
        _ => unreachable!("{value:?} is of no body field"),
    }
}

pub(super) fn to_value(field: FieldId, pair: Vec2) -> Value {
    if field == BODY_VELOCITY { pair.into() } else { f64::from(pair.x).into() }
}

#[derive(Clone, Copy)]
pub(super) struct FieldDelta {
    pub grid: usize,
    pub moved: Moved,
}

/// `None` stands for what is unchanged.
pub(super) struct BodyDelta {
    position: Option<Moved>,
    fields: [Option<FieldDelta>; 3],
}

impl BodyDelta {
    /// `None` if something has changed by too much.
    pub fn new(position: Option<Moved>, fields: [Option<FieldDelta>; 3]) -> Option<Self> {
        let mut all = position.into_iter().chain(fields.iter().flatten().map(|field| field.moved));
        all.all(|moved| moved.fits(WIDTHS[WIDTHS.len() - 1])).then_some(Self { position, fields })
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        let mut bits = BitWriter::new(out);
        let width = write_width(&mut bits, self.position);
        if let Some(moved) = self.position {
            moved.write(&mut bits, width, 2);
        }
        for (field, delta) in BODY_FIELDS.iter().zip(self.fields) {
            let width = write_width(&mut bits, delta.map(|delta| delta.moved));
            if let Some(FieldDelta { grid, moved }) = delta {
                bits.write(grid as u32, field.grids.len().ilog2());
                moved.write(&mut bits, width, field.axes);
            }
        }
        bits.finish();
    }
}

fn write_width(bits: &mut BitWriter, moved: Option<Moved>) -> u32 {
    let code = moved.and_then(|moved| WIDTHS.iter().position(|&width| moved.fits(width))).unwrap_or(0);
    bits.write(code as u32, WIDTH_BITS);
    WIDTHS[code]
}

fn read_width(bits: &mut BitReader) -> Result<Option<u32>, Malformed> {
    Ok(Some(WIDTHS[bits.read(WIDTH_BITS)? as usize]).filter(|&width| width > 0))
}

/// One field of a delta, as a client has read it.
#[derive(Clone, Copy)]
pub(super) struct FieldBits {
    per_unit: f32,
    low: LowBits,
}

impl FieldBits {
    pub fn apply(self, field: FieldId, last: &Value) -> Value {
        let steps = self.low.nearest(to_steps(to_pair(last), self.per_unit));
        to_value(field, from_steps(steps, self.per_unit))
    }
}

/// Reads the position, and each of [`BODY_FIELDS`].
pub(super) fn read(reader: &mut Reader) -> Result<(Option<LowBits>, [Option<FieldBits>; 3]), Malformed> {
    let mut bits = BitReader::new(reader);
    let position = read_width(&mut bits)?.map(|width| LowBits::read(&mut bits, width, 2)).transpose()?;
    let mut fields = [None; 3];
    for (field, read) in BODY_FIELDS.iter().zip(&mut fields) {
        if let Some(width) = read_width(&mut bits)? {
            let per_unit = field.grids[bits.read(field.grids.len().ilog2())? as usize];
            *read = Some(FieldBits { per_unit, low: LowBits::read(&mut bits, width, field.axes)? });
        }
    }
    Ok((position, fields))
}
