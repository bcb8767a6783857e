//! A record's JSON, in pieces that stay the same while the values that they hold do.

use std::sync::Arc;

use siphasher::sip128::SipHasher13;

/// The JSON of a room's part or of a player. It is the concatenation of its segments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveText {
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug)]
pub struct Segment {
    /// The SipHash-128 of the text. It may be zero if this is a record's only segment.
    pub hash: u128,
    pub text: Arc<str>,
}

impl Segment {
    pub fn new(text: &str) -> Self {
        Self { hash: SipHasher13::new().hash(text.as_bytes()).as_u128(), text: text.into() }
    }
}

/// A checkpoint compares all the segments with the last one's, so those that it has reused are not read.
impl PartialEq for Segment {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && (Arc::ptr_eq(&self.text, &other.text) || self.text == other.text)
    }
}

impl Eq for Segment {}

impl SaveText {
    pub fn joined(&self) -> Arc<str> {
        match &self.segments[..] {
            [only] => only.text.clone(),
            segments => String::from_iter(segments.iter().map(|segment| &*segment.text)).into(),
        }
    }
}

impl From<Arc<str>> for SaveText {
    fn from(text: Arc<str>) -> Self {
        Self { segments: vec![Segment { hash: 0, text }] }
    }
}

impl From<&str> for SaveText {
    fn from(text: &str) -> Self {
        Arc::<str>::from(text).into()
    }
}
