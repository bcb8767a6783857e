//! Sends a built-in list, such as a chunk of tiles, as the elements that a client lacks.
//!
//! ```text
//! update = length  count * 2 + has_palette  places  values
//! places = nothing if all are sent, a bit for each element if over an eighth are, or else the number skipped before each
//! values = value*  |  size  value*  index*    each index into the palette takes as few bits as it can, but at least one
//! ```

use gaggle_world::{Type, Value};
use smallvec::SmallVec;

use crate::bits::{BitReader, BitWriter};
use crate::values::{read_value, write_value};
use crate::wire::{Malformed, Reader, Write};

const MAX_PALETTE: usize = 64;
/// A palette pays for itself if its values are used this many times on average.
const MIN_USES: usize = 3;

/// Writes the elements at the `changed` places, which are in order, or all of them if that is shorter.
pub(super) fn write_update(out: &mut Vec<u8>, ty: &Type, items: &[Value], changed: &[usize]) {
    let start = out.len();
    write_elements(out, ty, items, changed);
    if changed.len() < items.len() && is_dense(changed.len(), items.len()) {
        let end = out.len();
        write_elements(out, ty, items, &Vec::from_iter(0..items.len()));
        let longer = if out.len() - end < end - start { start..end } else { end..out.len() };
        out.drain(longer);
    }
}

fn write_elements(out: &mut Vec<u8>, ty: &Type, items: &[Value], places: &[usize]) {
    let values = places.iter().map(|&at| &items[at]);
    let palette = Palette::of(values.clone());
    out.uint(items.len() as u64);
    out.uint((places.len() as u64) << 1 | u64::from(palette.is_some()));
    write_places(out, items.len(), places);
    match palette {
        Some(palette) => palette.write(out, ty),
        None => values.for_each(|value| write_value(out, ty, value)),
    }
}

fn is_dense(count: usize, len: usize) -> bool {
    count > len.div_ceil(8)
}

fn write_places(out: &mut Vec<u8>, len: usize, places: &[usize]) {
    if places.len() == len {
        return;
    }
    if is_dense(places.len(), len) {
        let start = out.len();
        out.resize(start + len.div_ceil(8), 0);
        for at in places {
            out[start + at / 8] |= 1 << (at % 8);
        }
    } else {
        let mut next = 0;
        for at in places {
            out.uint((at - next) as u64);
            next = at + 1;
        }
    }
}

fn read_places(reader: &mut Reader, len: usize, count: usize) -> Result<Vec<usize>, Malformed> {
    if count == len {
        return Ok((0..len).collect());
    }
    let mut places = Vec::new();
    if is_dense(count, len) {
        let mut bits = BitReader::new(reader);
        for at in 0..len {
            places.extend((bits.read(1)? == 1).then_some(at));
        }
    } else {
        let mut next = 0;
        for _ in 0..count {
            let at = next + reader.below((len - next) as u64)? as usize;
            places.push(at);
            next = at + 1;
        }
    }
    if places.len() == count { Ok(places) } else { Err(Malformed("a list's count is wrong")) }
}

struct Palette<'a> {
    values: SmallVec<[(u64, &'a Value); 8]>,
    indices: Vec<u8>,
}

impl<'a> Palette<'a> {
    /// `None` if the values repeat too little, or are stored out of line.
    fn of(values: impl ExactSizeIterator<Item = &'a Value>) -> Option<Self> {
        let max_size = Some(MAX_PALETTE.min(values.len() / MIN_USES)).filter(|&size| size > 0)?;
        let mut palette = Self { values: SmallVec::new(), indices: Vec::with_capacity(values.len()) };
        for value in values {
            let cell = value.cell()?;
            let index = palette.values.iter().position(|&(known, _)| known == cell).or_else(|| {
                palette.values.push((cell, value));
                Some(palette.values.len() - 1).filter(|&index| index < max_size)
            })?;
            palette.indices.push(index as u8);
        }
        Some(palette)
    }

    fn write(&self, out: &mut Vec<u8>, ty: &Type) {
        out.uint(self.values.len() as u64);
        for (_, value) in &self.values {
            write_value(out, ty, value);
        }
        let width = index_width(self.values.len());
        let mut bits = BitWriter::new(out);
        for &index in &self.indices {
            bits.write(index.into(), width);
        }
        bits.finish();
    }
}

/// It is never zero, so that a few bytes cannot stand for a huge list.
fn index_width(size: usize) -> u32 {
    size.next_power_of_two().ilog2().max(1)
}

fn read_palette_values(reader: &mut Reader, ty: &Type, count: usize) -> Result<Vec<Value>, Malformed> {
    let size = reader.below(MAX_PALETTE as u64 + 1)?;
    let palette = (0..size).map(|_| read_value(reader, ty)).collect::<Result<Vec<_>, _>>()?;
    let width = index_width(palette.len());
    let mut bits = BitReader::new(reader);
    let mut next = || {
        let value = palette.get(bits.read(width)? as usize).filter(|value| value.cell().is_some());
        value.cloned().ok_or(Malformed("a value is not in its palette"))
    };
    (0..count).map(|_| next()).collect()
}

/// A built-in list's new length, and some of its elements.
pub(super) struct ArrayUpdate {
    len: usize,
    places: Vec<usize>,
    values: Vec<Value>,
}

impl ArrayUpdate {
    pub fn read(reader: &mut Reader, ty: &Type, max_len: usize) -> Result<Self, Malformed> {
        let len = reader.below(max_len as u64 + 1)? as usize;
        // Each element that is sent takes at least a bit.
        let head = reader.below((len.min(reader.0.len().saturating_mul(8)) as u64 + 1) << 1)?;
        let count = (head >> 1) as usize;
        let places = read_places(reader, len, count)?;
        let values = if head & 1 == 1 {
            read_palette_values(reader, ty, count)?
        } else {
            (0..count).map(|_| read_value(reader, ty)).collect::<Result<_, _>>()?
        };
        Ok(Self { len, places, values })
    }

    pub fn apply(self, old: &[Value]) -> Result<Value, Malformed> {
        let mut sent = self.places.into_iter().zip(self.values).peekable();
        let element =
            |at| sent.next_if(|(next, _)| *next == at).map(|(_, new)| new).or_else(|| old.get(at).cloned());
        (0..self.len)
            .map(element)
            .collect::<Option<_>>()
            .map(Value::Items)
            .ok_or(Malformed("a list has a hole"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn values(numbers: &[u32]) -> Vec<Value> {
        numbers.iter().map(|&number| f64::from(number).into()).collect()
    }

    fn encode(old: &[u32], new: &[u32]) -> Vec<u8> {
        let changed: Vec<usize> = (0..new.len()).filter(|&at| old.get(at) != new.get(at)).collect();
        let mut bytes = Vec::new();
        write_update(&mut bytes, &Type::U32, &values(new), &changed);
        bytes
    }

    fn decode(old: &[u32], bytes: &[u8]) -> Result<Value, Malformed> {
        let mut reader = Reader(bytes);
        let update = ArrayUpdate::read(&mut reader, &Type::U32, 256)?;
        reader.finish()?;
        update.apply(&values(old))
    }

    #[test]
    fn the_shortest_layout_is_chosen() {
        let size = |element: fn(u32) -> u32| encode(&[0; 256], &Vec::from_iter((0..256).map(element))).len();
        // The length and the count take three or four bytes.
        assert_eq!(size(|at| u32::from(at == 9)), 3 + 1 + 1);
        assert_eq!(size(|at| at % 2), 4 + 3 + 32);
        assert_eq!(size(|at| if at % 4 == 0 { 1 + at / 4 % 4 } else { 0 }), 4 + 32 + 5 + 16);
        assert_eq!(size(|at| 1 + at % 127), 4 + 256);
    }

    #[test]
    fn impossible_updates_are_refused() {
        let why = |bytes: &[u8]| decode(&[], bytes).unwrap_err().0;
        assert_eq!(why(&[2, 3 << 1, 0, 0, 0]), "a number is out of range");
        assert_eq!(why(&[8, 2 << 1, 0b111, 0, 0, 0]), "a list's count is wrong");
        assert_eq!(why(&[3, 3 << 1 | 1, 1, 7, 0b010]), "a value is not in its palette");
        assert_eq!(why(&[3, 3 << 1 | 1, 0, 0]), "a value is not in its palette");
        assert_eq!(why(&[3, 1 << 1, 0, 7]), "a list has a hole");
        assert_eq!(why(&[100, 100, 1, 7]), "a number is out of range");
    }

    proptest! {
        #[test]
        fn an_update_gives_the_new_list(
            old in vec(0..3u32, 0..=256),
            edits in vec((0..256usize, any::<u32>()), 0..300),
            kinds in prop_oneof![1..9u32, 60..70u32, Just(u32::MAX)],
            len in 0..=256usize,
        ) {
            let mut new = old.clone();
            new.resize(256, 0);
            for (at, number) in edits {
                new[at] = number % kinds;
            }
            new.truncate(len);
            prop_assert_eq!(decode(&old, &encode(&old, &new)), Ok(Value::Items(values(&new).into())));
        }

        #[test]
        fn any_bytes_give_a_list_within_its_bounds_or_an_error(bytes in vec(prop_oneof![0..20u8, any::<u8>()], 0..40)) {
            if let Ok(list) = decode(&[0; 16], &bytes) {
                prop_assert!(list.elements().unwrap().len() <= 256);
            }
        }
    }
}
