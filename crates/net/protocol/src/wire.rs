//! Numbers and strings as bytes. Integers are LEB128, zigzagged if signed, so no counter ever wraps.

/// The peer sent something that no honest peer of this version would.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub &'static str);

/// The inverse of [`Reader`].
pub trait Write {
    fn uint(&mut self, number: u64);
    fn int(&mut self, number: i64);
    fn f32(&mut self, number: f32);
    fn sized(&mut self, bytes: &[u8]);
    fn text(&mut self, text: &str);
    fn optional_text(&mut self, text: Option<&str>);
}

impl Write for Vec<u8> {
    #[inline]
    fn uint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    #[inline]
    fn int(&mut self, number: i64) {
        self.uint((number << 1 ^ number >> 63) as u64);
    }

    #[inline]
    fn f32(&mut self, number: f32) {
        self.extend(number.to_le_bytes());
    }

    fn sized(&mut self, bytes: &[u8]) {
        self.uint(bytes.len() as u64);
        self.extend_from_slice(bytes);
    }

    fn text(&mut self, text: &str) {
        self.sized(text.as_bytes());
    }

    fn optional_text(&mut self, text: Option<&str>) {
        self.push(text.is_some().into());
        if let Some(text) = text {
            self.text(text);
        }
    }
}

const CUT_SHORT: Malformed = Malformed("a message ends too soon");

#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn finish(self) -> Result<(), Malformed> {
        if self.is_empty() { Ok(()) } else { Err(Malformed("a message goes on past its end")) }
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8, Malformed> {
        self.0.split_off_first().copied().ok_or(CUT_SHORT)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        let (array, rest) = self.0.split_first_chunk().ok_or(CUT_SHORT)?;
        self.0 = rest;
        Ok(*array)
    }

    #[inline]
    pub fn uint(&mut self) -> Result<u64, Malformed> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Malformed("a number is too long"))
    }

    /// A tick, an offset or a sequence number: far enough from overflow to do arithmetic with.
    pub fn counter(&mut self) -> Result<u64, Malformed> {
        self.below(1 << 52)
    }

    #[inline]
    pub fn below(&mut self, limit: u64) -> Result<u64, Malformed> {
        Some(self.uint()?).filter(|&number| number < limit).ok_or(Malformed("a number is out of range"))
    }

    #[inline]
    pub fn int(&mut self) -> Result<i64, Malformed> {
        self.uint().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    pub fn f32(&mut self) -> Result<f32, Malformed> {
        self.array().map(f32::from_le_bytes)
    }

    /// Reads a count of items that take at least a byte each, so a false count cannot cause a large allocation.
    pub fn count(&mut self) -> Result<usize, Malformed> {
        let count = self.uint()?;
        if count <= self.0.len() as u64 { Ok(count as usize) } else { Err(CUT_SHORT) }
    }

    pub fn sized(&mut self) -> Result<&'a [u8], Malformed> {
        let len = self.count()?;
        self.0.split_off(..len).ok_or(CUT_SHORT)
    }

    pub fn text(&mut self) -> Result<&'a str, Malformed> {
        str::from_utf8(self.sized()?).map_err(|_| Malformed("a string is not UTF-8"))
    }

    pub fn flag(&mut self) -> Result<bool, Malformed> {
        Ok(self.below(2)? == 1)
    }

    pub fn optional_text(&mut self) -> Result<Option<&'a str>, Malformed> {
        if self.flag()? { self.text().map(Some) } else { Ok(None) }
    }
}
