//! Dead reckoning. Movement is sent as keys, and a key holds for every viewer until the entity strays from
//! it, so walking in a straight line costs no bandwidth.
//!
//! ```text
//! key = age * 2 + moves  x  y  [vx  vy]    each coordinate is fixed-point * 2, or 1 and then an f32
//! ```

use std::collections::VecDeque;

use gaggle_world::limits;
use glam::Vec2;

use super::format::ItemKind;
use super::low_bits::{LowBits, MAX_STEPS, Moved, from_steps, quantise};
use crate::bits::{BitReader, BitWriter};
use crate::wire::{Malformed, Reader, Write};

/// How far, in pixels, a position that a client does not predict may be from the truth.
pub(super) const TOLERANCE: f32 = 1.0 / 16.0;
const POSITION_STEPS: f32 = 16.0;
const VELOCITY_STEPS: f32 = 1024.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct MotionKey {
    pub tick: u64,
    pub position: Vec2,
    /// Pixels a tick.
    pub velocity: Vec2,
}

impl MotionKey {
    pub fn at_rest(tick: u64, position: Vec2) -> Self {
        Self { tick, position: quantise(position, POSITION_STEPS), velocity: Vec2::ZERO }
    }

    /// The key at rest that a delta stands for. Its tick does not matter.
    pub fn nearest(low: LowBits, last: [i32; 2]) -> Self {
        Self { tick: 0, position: from_steps(low.nearest(last), POSITION_STEPS), velocity: Vec2::ZERO }
    }

    pub fn steps(&self) -> Steps {
        let steps = self.position * POSITION_STEPS;
        steps.abs().cmplt(Vec2::splat(MAX_STEPS)).all().then_some([steps.x as i32, steps.y as i32])
    }

    pub fn moves(&self) -> bool {
        self.velocity != Vec2::ZERO
    }

    /// Both sides compute this in the same way, so the server knows exactly where a client has the entity.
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

/// A key's position in whole steps, unless it is too far out to have them.
pub(super) type Steps = Option<[i32; 2]>;

/// A key at rest, compressed to the low bits of its steps.
#[derive(Clone, Copy)]
pub(super) struct PositionDelta {
    pub item: ItemKind,
    bits: u32,
}

impl PositionDelta {
    pub const NARROW: Self = Self { item: ItemKind::PositionDelta, bits: 8 };
    pub const WIDE: Self = Self { item: ItemKind::WidePositionDelta, bits: 12 };

    pub fn that_fits(moved: Moved) -> Option<Self> {
        [Self::NARROW, Self::WIDE].into_iter().find(|delta| moved.fits(delta.bits))
    }

    pub fn write(self, out: &mut Vec<u8>, moved: Moved) {
        let mut bits = BitWriter::new(out);
        moved.write(&mut bits, self.bits, 2);
        bits.finish();
    }

    pub fn read(self, reader: &mut Reader) -> Result<LowBits, Malformed> {
        LowBits::read(&mut BitReader::new(reader), self.bits, 2)
    }
}

/// All that is needed to tell whether an entity still follows its key.
#[derive(Clone, Copy)]
pub(super) struct Track {
    pub key: MotionKey,
    /// The true position and velocity at the last snapshot.
    last: Vec2,
    last_velocity: Option<Vec2>,
}

impl Track {
    /// Takes the position `elapsed` ticks after the last snapshot, unless that needs a new key. Returns whether it has.
    #[inline]
    pub fn follow(&mut self, tick: u64, elapsed: f32, position: Vec2) -> bool {
        // Within 1/16 px as a distance, and not only along each axis.
        let is_close = self.key.position_at(tick).distance_squared(position) <= TOLERANCE * TOLERANCE;
        let follows = is_close && (position != self.last || !self.key.moves());
        if follows {
            self.advance(elapsed, position);
        }
        follows
    }

    /// Returns the velocity.
    #[inline]
    fn advance(&mut self, elapsed: f32, position: Vec2) -> Vec2 {
        let last = std::mem::replace(&mut self.last, position);
        *self.last_velocity.insert((position - last) / elapsed)
    }
}

/// The server's view of one entity's movement.
#[derive(Clone)]
pub(super) struct Motion {
    /// While the key moves, the rest of it is out of date, because the publisher follows a copy.
    pub track: Track,
    /// The keys before this one, newest first. A viewer may hold any since its last ack.
    earlier: VecDeque<(u64, Steps)>,
}

impl Motion {
    pub const EARLIER_KEYS: usize = 32;

    pub fn new(tick: u64, position: Vec2) -> Self {
        let track = Track { key: MotionKey::at_rest(tick, position), last: position, last_velocity: None };
        Self { track, earlier: VecDeque::new() }
    }

    #[inline]
    pub fn key(&self) -> MotionKey {
        self.track.key
    }

    /// Updates the motion with the position `elapsed` ticks after the last snapshot. Returns whether that
    /// needed a new key.
    #[inline]
    pub fn update_position(
        &mut self,
        tick: u64,
        elapsed: f32,
        position: Vec2,
        is_accelerating: bool,
    ) -> bool {
        if self.track.follow(tick, elapsed, position) {
            return false;
        }
        let last_velocity = self.track.last_velocity;
        let velocity = self.track.advance(elapsed, position);
        self.earlier.truncate(Self::EARLIER_KEYS - 1);
        self.earlier.push_front((self.track.key.tick, self.track.key.steps()));
        self.track.key = MotionKey::at_rest(tick, position);
        // A velocity is worth its bytes only if it is likely to hold for the next snapshot.
        let is_steady = last_velocity.is_none_or(|last| last.distance(velocity) * elapsed <= TOLERANCE / 2.0);
        if is_steady && !is_accelerating && velocity.abs().max_element() <= limits::TELEPORT {
            self.track.key.velocity = quantise(velocity, VELOCITY_STEPS);
        }
        true
    }

    /// How far a key at rest is from those that a viewer who has acked `baseline` may hold, if that is known.
    pub fn moved_since(&self, baseline: u64) -> Option<Moved> {
        let mut moved = Moved::to(self.track.key.steps().filter(|_| !self.track.key.moves())?);
        for &(tick, earlier) in &self.earlier {
            moved.include(earlier?);
            if tick <= baseline {
                return Some(moved);
            }
        }
        None
    }
}

fn write_fixed(out: &mut Vec<u8>, vector: Vec2, steps: f32) {
    for axis in vector.to_array() {
        if (axis * steps).abs() < MAX_STEPS {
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
