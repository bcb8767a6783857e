//! Number types, and the limits that a field puts on its values.

use super::{Type, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberType {
    U8,
    U16,
    U32,
    I32,
    F32,
    F64,
}

impl NumberType {
    pub const ALL: [Self; 6] = [Self::U8, Self::U16, Self::U32, Self::I32, Self::F32, Self::F64];

    pub fn name(self) -> &'static str {
        ["u8", "u16", "u32", "i32", "f32", "f64"][self as usize]
    }

    #[inline]
    pub fn is_integer(self) -> bool {
        !matches!(self, Self::F32 | Self::F64)
    }

    #[inline]
    pub fn range(self) -> (f64, f64) {
        match self {
            Self::U8 => (0.0, u8::MAX.into()),
            Self::U16 => (0.0, u16::MAX.into()),
            Self::U32 => (0.0, u32::MAX.into()),
            Self::I32 => (i32::MIN.into(), i32::MAX.into()),
            Self::F32 => (f32::MIN.into(), f32::MAX.into()),
            Self::F64 => (f64::MIN, f64::MAX),
        }
    }

    #[inline]
    fn round(self, number: f64) -> f64 {
        match self {
            Self::F32 => (number as f32).into(),
            Self::F64 => number,
            // An integer has no negative zero.
            _ => number + 0.0,
        }
    }
}

/// `min` and `max` hold for a number, each axis of a `vec2`, and each of those in a list or a map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: f64,
    pub max: f64,
    /// Characters of a string, or elements of each list and map in the field.
    pub max_len: usize,
    pub clamp: bool,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { min: f64::NEG_INFINITY, max: f64::INFINITY, max_len: limits::DEFAULT_MAX_LEN, clamp: false }
    }
}

impl Bounds {
    /// Whether there is neither a `min` nor a `max`.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.min == f64::NEG_INFINITY && self.max == f64::INFINITY
    }

    /// The bounds of a list's elements or a map's values. A string there has the default length.
    pub fn for_element(&self, element: &Type) -> Self {
        if let Type::Text = element { Self { max_len: limits::DEFAULT_MAX_LEN, ..*self } } else { *self }
    }

    /// The least and the greatest number that can be stored.
    #[inline]
    pub fn range(&self, kind: NumberType) -> (f64, f64) {
        let (least, greatest) = kind.range();
        (kind.round(self.min).max(least), kind.round(self.max).min(greatest))
    }

    /// Rounds and perhaps clamps a number for storage. Returns `None` if it is refused.
    #[inline]
    pub fn admit_number(&self, kind: NumberType, number: f64) -> Option<f64> {
        if !number.is_finite() || kind.is_integer() && has_fraction(number) {
            return None;
        }
        let number = kind.round(number);
        let (least, greatest) = self.range(kind);
        if number < least {
            self.clamp.then_some(least)
        } else if number > greatest {
            self.clamp.then_some(greatest)
        } else {
            Some(number)
        }
    }

    /// Like [`Bounds::admit_number`], but says why a number is refused.
    pub(super) fn check_number(&self, kind: NumberType, number: f64) -> Result<f64, String> {
        self.admit_number(kind, number).ok_or_else(|| {
            let (least, greatest) = self.range(kind);
            let show = |number: f64| match kind {
                NumberType::F32 if (number as f32).is_finite() => format!("{:?}", number as f32),
                _ => format!("{number:?}"),
            };
            let [number_text, least, greatest] =
                [number, least, greatest].map(|number| show(number).trim_end_matches(".0").to_owned());
            if !number.is_finite() {
                format!("must be finite, not {number_text}")
            } else if kind.is_integer() && has_fraction(number) {
                format!("must be a whole number, not {number_text}")
            } else {
                format!("must be from {least} to {greatest}, not {number_text}")
            }
        })
    }

    pub(super) fn too_long(&self, things: &str, len: usize) -> String {
        format!("holds at most {} {things}, not {len}", self.max_len)
    }
}

#[inline]
fn has_fraction(number: f64) -> bool {
    // Cheaper than `fract`, which is a library call on the x86-64 baseline. Every float this big is whole.
    number.abs() < 4e15 && number as i64 as f64 != number
}
