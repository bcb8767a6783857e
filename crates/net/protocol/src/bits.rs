//! Numbers of a few bits each, packed into bytes from the lowest bit up.

use crate::wire::{Malformed, Reader};

pub(crate) struct BitWriter<'a> {
    out: &'a mut Vec<u8>,
    pending: u64,
    len: u32,
}

impl<'a> BitWriter<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, pending: 0, len: 0 }
    }

    /// Writes the lowest `width` bits of the number.
    #[inline]
    pub fn write(&mut self, number: u32, width: u32) {
        self.pending |= (u64::from(number) & ((1 << width) - 1)) << self.len;
        self.len += width;
        while self.len >= 8 {
            self.out.push(self.pending as u8);
            self.pending >>= 8;
            self.len -= 8;
        }
    }

    /// Pads the last byte.
    pub fn finish(mut self) {
        self.write(0, 7);
    }
}

/// It takes whole bytes, so dropping it skips the padding.
pub(crate) struct BitReader<'a, 'b> {
    reader: &'a mut Reader<'b>,
    pending: u64,
    len: u32,
}

impl<'a, 'b> BitReader<'a, 'b> {
    pub fn new(reader: &'a mut Reader<'b>) -> Self {
        Self { reader, pending: 0, len: 0 }
    }

    pub fn read(&mut self, width: u32) -> Result<u32, Malformed> {
        while self.len < width {
            self.pending |= u64::from(self.reader.byte()?) << self.len;
            self.len += 8;
        }
        let number = self.pending & ((1 << width) - 1);
        self.pending >>= width;
        self.len -= width;
        Ok(number as u32)
    }
}
