//! Movement as keys. A key holds for every viewer until the entity strays from it, so that walking in a
//! straight line costs nothing.
//!
//! ```text
//! key = age * 2 + moves  x  y  [vx  vy]    each coordinate is fixed-point * 2, or 1 and then an f32
//! ```

use glam::Vec2;

use crate::wire::{Malformed, Reader, Write};

/// How far, in pixels, a position that a client does not predict may be from the truth.
const TOLERANCE: f32 = 1.0 / 16.0;
const POSITION_STEPS: f32 = 16.0;
const VELOCITY_STEPS: f32 = 1024.0;
/// Beyond this many steps an `f32` has no bits to spare, and travels as it is.
const MOST_STEPS: f32 = 8_000_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Key {
    pub tick: u64,
    pub position: Vec2,
    /// Pixels a tick.
    pub velocity: Vec2,
}

impl Key {
    pub fn at_rest(tick: u64, position: Vec2) -> Self {
        Self { tick, position: quantise(position, POSITION_STEPS), velocity: Vec2::ZERO }
    }

    pub fn moves(&self) -> bool {
        self.velocity != Vec2::ZERO
    }

    /// Both sides compute this alike, so the server knows just where a client has the entity.
    #[inline]
    pub fn position_at(&self, tick: u64) -> Vec2 {
        self.position + self.velocity * tick.saturating_sub(self.tick) as i64 as f32
    }

    pub fn write(&self, out: &mut Vec<u8>, tick: u64) {
        // The age of a key at rest does not matter.
        out.uint(if self.moves() { (tick - self.tick) << 1 | 1 } else { 0 });
        write_fixed(out, self.position, POSITION_STEPS);
        if self.moves() {
            write_fixed(out, self.velocity, VELOCITY_STEPS);
        }
    }

    pub fn read(reader: &mut Reader, tick: u64) -> Result<Self, Malformed> {
        let head = reader.below((tick + 1) << 1)?;
        let position = read_fixed(reader, POSITION_STEPS)?;
        let velocity = if head & 1 == 1 { read_fixed(reader, VELOCITY_STEPS)? } else { Vec2::ZERO };
        Ok(Self { tick: tick - (head >> 1), position, velocity })
    }
}

/// The server's view of one entity's movement.
#[derive(Clone, Copy)]
pub(super) struct Motion {
    pub key: Key,
    /// The true position at the last snapshot.
    last: Vec2,
}

impl Motion {
    pub fn new(tick: u64, position: Vec2) -> Self {
        Self { key: Key::at_rest(tick, position), last: position }
    }

    /// Follows the entity to where it is `elapsed` ticks after the last snapshot. Returns whether that
    /// took a new key.
    #[inline]
    pub fn follow(&mut self, tick: u64, elapsed: u64, position: Vec2) -> bool {
        let last = std::mem::replace(&mut self.last, position);
        // Within 1/16 px as a distance, and not only along each axis.
        let is_close = self.key.position_at(tick).distance_squared(position) <= TOLERANCE * TOLERANCE;
        if is_close && (position != last || !self.key.moves()) {
            return false;
        }
        let velocity = (position - last) / elapsed.max(1) as f32;
        self.key = Key::at_rest(tick, position);
        // A teleport says nothing about the next step.
        if velocity.abs().max_element() <= gaggle_world::limits::TELEPORT {
            self.key.velocity = quantise(velocity, VELOCITY_STEPS);
        }
        true
    }
}

fn quantise(vector: Vec2, steps: f32) -> Vec2 {
    vector.map(|axis| match axis * steps {
        scaled if scaled.abs() < MOST_STEPS => (scaled + 0.5f32.copysign(scaled)) as i32 as f32 / steps,
        _ => axis,
    })
}

fn write_fixed(out: &mut Vec<u8>, vector: Vec2, steps: f32) {
    for axis in vector.to_array() {
        if (axis * steps).abs() < MOST_STEPS {
            out.int(2 * (axis * steps) as i64);
        } else {
            out.int(1);
            out.f32(axis);
        }
    }
}

fn read_fixed(reader: &mut Reader, steps: f32) -> Result<Vec2, Malformed> {
    let mut axis = || match reader.int()? {
        1 => reader.f32(),
        doubled => Ok((doubled / 2) as f32 / steps),
    };
    Ok(Vec2::new(axis()?, axis()?))
}
