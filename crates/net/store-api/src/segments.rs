//! A large save is stored in segments, so that a small edit of it is a small write.
//!
//! The save's own row then holds a *manifest*: the word "segments", and the id of each segment after a space.

use std::sync::Arc;

const MANIFEST: &str = "segments ";

/// The text of a part or of a player. Each segment comes with a hash of it, which is its id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SegmentedText(pub Vec<(u128, Arc<str>)>);

impl<T: Into<Arc<str>>> From<T> for SegmentedText {
    fn from(text: T) -> Self {
        Self(vec![(0, text.into())])
    }
}

impl SegmentedText {
    pub fn joined(&self) -> Arc<str> {
        match &self.0[..] {
            [(_, text)] => text.clone(),
            all => String::from_iter(all.iter().map(|(_, text)| &**text)).into(),
        }
    }

    /// The segments that are stored apart from the row, by their ids. A text of one segment has none.
    pub fn stored_apart(&self) -> impl Iterator<Item = (String, &Arc<str>)> {
        self.0.iter().filter(|_| self.0.len() > 1).map(|(hash, text)| (format!("{hash:032x}"), text))
    }

    /// What the save's own row holds.
    pub fn row(&self) -> Arc<str> {
        if self.0.len() < 2 {
            return self.joined();
        }
        format!("{MANIFEST}{}", Vec::from_iter(self.stored_apart().map(|(id, _)| id)).join(" ")).into()
    }
}

/// The ids that a row lists. There are none unless it is a manifest.
pub fn segment_ids(row: &str) -> impl Iterator<Item = &str> {
    row.strip_prefix(MANIFEST).into_iter().flat_map(|ids| ids.split(' '))
}

/// The text that a row stands for. A manifest whose segments are missing is returned as it is, and reads as a damaged save.
pub fn join_segments<'a>(row: &str, find: impl Fn(&str) -> Option<&'a str>) -> Arc<str> {
    match segment_ids(row).map(find).collect::<Option<String>>() {
        Some(text) if !text.is_empty() => text.into(),
        _ => row.into(),
    }
}
