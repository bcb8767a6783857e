//! Sends a list, a map or a record as the edits that a client lacks.
//!
//! ```text
//! update = 0  value  |  (count + 1)  (age  edits)*
//! ```
//!
//! The client may be ahead of the baseline that the server knows of. Each patch has its tick, so the client skips
//! those that it has already applied.

use std::collections::VecDeque;

use gaggle_world::{Edit, Operation, Type, Value};

use crate::values::{read_edits, read_value, write_edits, write_value};
use crate::wire::{Malformed, Reader, Write};

/// A value up to this weight is encoded to learn its size. A larger one's size is estimated.
const SMALL_WEIGHT: usize = 2048;
/// Bounds the log's memory when the patches are tiny.
const MAX_PATCHES: usize = 1 << 14;

/// One field's latest patches. They never add up to more than the whole value would take.
#[derive(Default)]
pub(super) struct PatchLog {
    /// The tick of the last patch that was dropped. An earlier baseline needs the whole value.
    complete_after: u64,
    patches: VecDeque<(u64, Box<[u8]>)>,
    bytes: usize,
}

impl PatchLog {
    /// `value` is the result of the edits.
    pub fn push(&mut self, tick: u64, ty: &Type, edits: &[Edit], value: &Value) {
        let mut encoded = Vec::new();
        let max_bytes = match value.weight() {
            ..=SMALL_WEIGHT => {
                write_value(&mut encoded, ty, value);
                encoded.len()
            }
            weight => weight / 4,
        };
        encoded.clear();
        write_edits(&mut encoded, ty, edits);
        // Each patch is also sent with its age.
        self.bytes += 1 + encoded.len();
        self.patches.push_back((tick, encoded.into()));
        while (self.bytes > max_bytes || self.patches.len() > MAX_PATCHES)
            && let Some((tick, dropped)) = self.patches.pop_front()
        {
            self.bytes -= 1 + dropped.len();
            self.complete_after = tick;
        }
    }
}

/// Writes the patches after `baseline` if the log has them all, and otherwise the value.
pub(super) fn write_update(
    out: &mut Vec<u8>,
    ty: &Type,
    value: &Value,
    log: Option<&PatchLog>,
    baseline: Option<u64>,
    tick: u64,
) {
    let Some((log, baseline)) = log.zip(baseline).filter(|(log, baseline)| *baseline >= log.complete_after)
    else {
        out.push(0);
        return write_value(out, ty, value);
    };
    let patches = log.patches.range(log.patches.partition_point(|&(at, _)| at <= baseline)..);
    out.uint(patches.len() as u64 + 1);
    for (at, edits) in patches {
        out.uint(tick - at);
        out.extend_from_slice(edits);
    }
}

/// A field's edits, with the tick of each group. A whole value is one edit with an empty path.
pub(super) struct Patches(Vec<(u64, Vec<Edit>)>);

impl Patches {
    pub fn read(reader: &mut Reader, ty: &Type, tick: u64) -> Result<Self, Malformed> {
        let Some(count) = reader.uint()?.checked_sub(1) else {
            let operation = Operation::Set(read_value(reader, ty)?);
            return Ok(Self(vec![(tick, vec![Edit { path: Vec::new(), operation }])]));
        };
        let patches = (0..count).map(|_| Ok((tick - reader.below(tick + 1)?, read_edits(reader, ty)?)));
        patches.collect::<Result<_, _>>().map(Self)
    }

    /// `known_tick` is the tick that `value` is of, unless it is the class's value.
    pub fn apply(&self, value: &mut Value, known_tick: Option<u64>) -> Result<(), Malformed> {
        for edit in self.0.iter().filter(|(tick, _)| Some(*tick) > known_tick).flat_map(|(_, edits)| edits) {
            value.apply(edit).map_err(|_| Malformed("an edit's path does not exist"))?;
        }
        Ok(())
    }
}
