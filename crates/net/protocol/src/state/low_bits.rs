//! A fixed-point pair, sent as only its low bits. The bytes are the same for every viewer, who takes the pair with those
//! bits that is nearest to the last one they had.

use glam::Vec2;

use crate::bits::{BitReader, BitWriter};
use crate::wire::Malformed;

/// Beyond this many steps, fixed-point saves nothing and the `f32` is sent as it is.
pub(super) const MAX_STEPS: f32 = 8_000_000.0;

/// The nearest whole steps, of which `per_unit` make one.
#[inline]
pub(super) fn to_steps(vector: Vec2, per_unit: f32) -> [i32; 2] {
    (vector * per_unit).to_array().map(|scaled| (scaled + 0.5f32.copysign(scaled)) as i32)
}

#[inline]
pub(super) fn from_steps(steps: [i32; 2], per_unit: f32) -> Vec2 {
    Vec2::from(steps.map(|axis| axis as f32 / per_unit))
}

/// Rounds each axis to whole steps, unless it is too large.
#[inline]
pub(super) fn quantise(vector: Vec2, per_unit: f32) -> Vec2 {
    let is_small = (vector * per_unit).abs().cmplt(Vec2::splat(MAX_STEPS));
    Vec2::select(is_small, from_steps(to_steps(vector, per_unit), per_unit), vector)
}

/// A pair in steps, with how far along an axis it may be from the one that a viewer has.
#[derive(Clone, Copy)]
pub(super) struct Moved {
    pub steps: [i32; 2],
    farthest: u32,
}

impl Moved {
    pub fn to(steps: [i32; 2]) -> Self {
        Self { steps, farthest: 0 }
    }

    /// Adds a pair that the viewer may have.
    #[inline]
    pub fn include(&mut self, [x, y]: [i32; 2]) {
        self.farthest = self.farthest.max(self.steps[0].abs_diff(x)).max(self.steps[1].abs_diff(y));
    }

    /// Whether this many low bits are unambiguous.
    #[inline]
    pub fn fits(self, width: u32) -> bool {
        self.farthest < (1 << width) / 2
    }

    /// Writes the first one or two axes.
    #[inline]
    pub fn write(self, bits: &mut BitWriter, width: u32, axes: usize) {
        for &axis in &self.steps[..axes] {
            bits.write(axis as u32, width);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct LowBits {
    width: u32,
    low: [u32; 2],
}

impl LowBits {
    pub fn read(bits: &mut BitReader, width: u32, axes: usize) -> Result<Self, Malformed> {
        Ok(Self { width, low: [bits.read(width)?, if axes == 2 { bits.read(width)? } else { 0 }] })
    }

    pub fn nearest(self, last: [i32; 2]) -> [i32; 2] {
        let unused = 32 - self.width;
        let offset = |axis: usize| (self.low[axis] as i32).wrapping_sub(last[axis]) << unused >> unused;
        [0, 1].map(|axis| last[axis].wrapping_add(offset(axis)))
    }
}
