//! Splits an exact payload over a few packets, and joins it again. It counts only if all of them arrive.
//!
//! ```text
//! fragment = tick  flags  index  count  bytes
//! ```

use std::collections::BTreeMap;

use super::format::Header;
use super::packer::Packer;
use crate::channel::REORDER_WINDOW;
use crate::wire::{Malformed, Reader};

/// With more, too many payloads would lose one, so a larger payload uses the reliable stream.
const MAX_FRAGMENTS: usize = 8;
const FRAGMENT_BYTES: usize = Packer::ROOM - 2;
/// The most bytes of items that can be sent in fragments.
pub(super) const MAX_FRAGMENTED: usize = MAX_FRAGMENTS * FRAGMENT_BYTES - Header::MAX_BYTES;

pub(super) fn split(tick: u64, payload: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let count = payload.len().div_ceil(FRAGMENT_BYTES) as u8;
    (0..).zip(payload.chunks(FRAGMENT_BYTES)).map(move |(index, bytes)| {
        let mut fragment = Vec::with_capacity(Header::MAX_BYTES + Packer::ROOM);
        Header { tick, is_fragment: true, ..Header::default() }.write(&mut fragment);
        fragment.extend([index, count]);
        fragment.extend_from_slice(bytes);
        fragment
    })
}

struct PartialPayload {
    /// The connection's newest packet when the first fragment came.
    packet: u64,
    fragments: Vec<Option<Vec<u8>>>,
}

/// By tick.
#[derive(Default)]
pub(super) struct PartialPayloads(BTreeMap<u64, PartialPayload>);

impl PartialPayloads {
    /// Reads the rest of a fragment, and returns the payload if that completes it.
    pub fn add(&mut self, tick: u64, mut reader: Reader, packet: u64) -> Result<Option<Vec<u8>>, Malformed> {
        let (index, count) = (usize::from(reader.byte()?), usize::from(reader.byte()?));
        // Its missing fragments would be refused as too old.
        self.0.retain(|_, partial| partial.packet + REORDER_WINDOW + MAX_FRAGMENTS as u64 >= packet);
        if count > MAX_FRAGMENTS
            || reader.0.len() > FRAGMENT_BYTES
            || self.0.len() as u64 > 4 * REORDER_WINDOW
        {
            return Err(Malformed("a payload has too many fragments"));
        }
        let partial =
            self.0.entry(tick).or_insert_with(|| PartialPayload { packet, fragments: vec![None; count] });
        *partial.fragments.get_mut(index).ok_or(Malformed("a fragment is out of range"))? =
            Some(reader.0.to_vec());
        if partial.fragments.contains(&None) {
            return Ok(None);
        }
        Ok(self.0.remove(&tick).map(|whole| whole.fragments.into_iter().flatten().flatten().collect()))
    }
}
