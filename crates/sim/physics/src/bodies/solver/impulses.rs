//! Packs a contact point's impulses into 32 bits, since they are sent to clients. The bits hold the point's key, then
//! the speed that it gave the body as a small float, then its friction as a share of the most that it could have.

pub(super) const KEY_BITS: u32 = 10;
const SPEED_BITS: u32 = 14;
const GRIP_BITS: u32 = 8;
/// The bits of an `f32` that are dropped from a speed.
const DROPPED_BITS: u32 = 14;
pub(super) const MIN_STORED_SPEED: f64 = 1.0 / 1024.0;
const FULL_GRIP: f64 = 127.0;

pub(super) fn pack(key: u32, speed: f64, grip: f64) -> u32 {
    let bits = (speed as f32).to_bits() - (MIN_STORED_SPEED as f32).to_bits() + (1 << (DROPPED_BITS - 1));
    let speed = (bits >> DROPPED_BITS).min((1 << SPEED_BITS) - 1);
    let grip = (grip * FULL_GRIP + 0.5_f64.copysign(grip)) as i8;
    (key << SPEED_BITS | speed) << GRIP_BITS | u32::from(grip as u8)
}

/// The impulses of one body from the last tick that no point has taken yet.
#[derive(Default)]
pub(super) struct StoredImpulses(Vec<u32>);

impl StoredImpulses {
    pub fn load(&mut self, packed: impl Iterator<Item = u32>) {
        self.0.clear();
        self.0.extend(packed);
    }

    /// Returns the speed and the grip. Points come in the same order in each tick, so two may share a key.
    pub fn take(&mut self, key: u32) -> Option<(f64, f64)> {
        let at = self.0.iter().position(|packed| packed >> (SPEED_BITS + GRIP_BITS) == key)?;
        let packed = self.0.remove(at);
        let speed = packed >> GRIP_BITS & ((1 << SPEED_BITS) - 1);
        let speed = f32::from_bits((speed << DROPPED_BITS) + (MIN_STORED_SPEED as f32).to_bits());
        Some((speed.into(), f64::from(packed as u8 as i8) / FULL_GRIP))
    }
}
