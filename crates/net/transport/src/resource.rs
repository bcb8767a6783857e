//! A file that a listener serves, and its compression on the way.

use std::io::{self, Read};

use bytes::Bytes;
use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};

pub(crate) const GZIP: &str = "gzip";
/// A sample of this size shows whether a file is already compressed, as most images and sounds are.
const SAMPLE_BYTES: usize = 16 << 10;

#[derive(Clone)]
pub struct Resource {
    pub(crate) content_type: &'static str,
    pub(crate) needs_secret: bool,
    pub(crate) is_immutable: bool,
    pub(crate) body: Bytes,
    /// The compressed body, if compressing saves enough.
    pub(crate) gzipped: Option<Bytes>,
}

impl Resource {
    /// A resource that needs no secret and is never cached.
    pub fn new(body: impl Into<Bytes>, content_type: &'static str) -> Self {
        let body = body.into();
        let sample = &body[..body.len().min(SAMPLE_BYTES)];
        let gzipped = (gzip(sample).len() < sample.len() * 9 / 10).then(|| gzip(&body).into());
        Self { content_type, needs_secret: false, is_immutable: false, body, gzipped }
    }

    pub fn body(&self) -> &Bytes {
        &self.body
    }

    /// The memory that it takes.
    pub fn stored_bytes(&self) -> usize {
        self.body.len() + self.gzipped.as_ref().map_or(0, Bytes::len)
    }

    pub fn secret(self) -> Self {
        Self { needs_secret: true, ..self }
    }

    /// For a resource whose name changes with its bytes, so that it may be cached forever.
    pub fn immutable(self) -> Self {
        Self { is_immutable: true, ..self }
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut gzipped = Vec::new();
    GzEncoder::new(bytes, Compression::default()).read_to_end(&mut gzipped).expect("memory can be read");
    gzipped
}

/// Stops after `max_bytes`, however much more there would be.
pub(crate) fn gunzip(gzipped: &[u8], max_bytes: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    GzDecoder::new(gzipped).take(max_bytes as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
