//! The encrypted backups that a host keeps with some of its guests, so that one of them can take over.
//!
//! A backup is a list of named parts. A part that has not changed encrypts to the same bytes, and is not sent again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use chacha20poly1305::ChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit};

use gaggle_protocol::Backup;

use crate::link::{Control, Link};
use crate::random_bytes;
use crate::signal::Payload;
use crate::wire::{decode, encode};

/// The most that a guest stores for its host, counting the last whole backup and the next.
pub(crate) const MAX_HELD_BYTES: usize = 256 << 20;
/// What holding a part costs beyond its bytes.
const PART_OVERHEAD: usize = 64;

/// A keyed hash of the part, which is also its nonce.
pub(crate) type PartId = [u8; 12];

struct SealedPart {
    plain: Arc<[u8]>,
    id: PartId,
    sealed: Vec<u8>,
}

/// The host's latest backup.
pub(crate) struct BackupSource {
    pub key: [u8; 32],
    id_key: [u8; 32],
    parts: BTreeMap<String, SealedPart>,
    /// How many backups there have been.
    pub count: u64,
}

/// What the host knows of a guest who holds backups.
#[derive(Default)]
pub(crate) struct Standby {
    parts: BTreeSet<PartId>,
    /// The number of the last backup that was queued, and of its last message.
    sent: u64,
    last_message: u64,
}

impl Standby {
    pub fn has_received_all(&self, link: &Link) -> bool {
        link.is_delivered(self.last_message)
    }

    pub fn is_current(&self, link: &Link, source: &BackupSource) -> bool {
        self.sent == source.count && self.has_received_all(link)
    }
}

impl BackupSource {
    pub fn new() -> Self {
        Self { key: random_bytes(), id_key: random_bytes(), parts: BTreeMap::new(), count: 0 }
    }

    pub fn replace(&mut self, parts: Backup) {
        let mut old = std::mem::take(&mut self.parts);
        for (name, plain) in parts {
            let unchanged =
                old.remove(&name).filter(|part| Arc::ptr_eq(&part.plain, &plain) || part.plain == plain);
            let part = unchanged.unwrap_or_else(|| self.seal(&name, plain));
            self.parts.insert(name, part);
        }
        self.count += 1;
    }

    fn seal(&self, name: &str, plain: Arc<[u8]>) -> SealedPart {
        let named = encode(&(name, Payload(&plain)));
        let hash = blake3::keyed_hash(&self.id_key, &named);
        let id: PartId = std::array::from_fn(|at| hash.as_bytes()[at]);
        let cipher = ChaCha20Poly1305::new(&self.key.into());
        let sealed = cipher.encrypt(&id.into(), &*named).expect("a part is far below the cipher's limit");
        SealedPart { plain, id, sealed }
    }

    /// Queues the parts that the guest lacks, unless it has been sent this backup.
    pub fn send(&self, link: &mut Link, standby: &mut Standby, rank: u8, is_last: bool) {
        if standby.sent == self.count {
            return;
        }
        let mut parts = Vec::new();
        let mut held = BTreeSet::new();
        for part in self.parts.values() {
            if !standby.parts.contains(&part.id) {
                link.queue(&Control::BackupPart(part.id, Payload(&part.sealed)));
            }
            parts.push(part.id);
            held.insert(part.id);
        }
        standby.parts = held;
        standby.sent = self.count;
        standby.last_message = link.queue(&Control::BackupComplete { parts, rank, is_last });
    }
}

/// A guest's copy, which it cannot read.
#[derive(Default)]
pub(crate) struct HeldBackup {
    parts: BTreeMap<PartId, Vec<u8>>,
    bytes: usize,
    /// The parts of the last whole backup.
    complete: Vec<PartId>,
    /// This guest's place among the standbys. It is `None` until a backup is whole.
    pub rank: Option<u8>,
    /// Whether the host has said that it is leaving.
    pub is_last: bool,
}

impl HeldBackup {
    /// A part past the limit is dropped, so that the last whole backup stays the one that counts.
    pub fn add(&mut self, id: PartId, sealed: &[u8]) {
        if self.bytes + sealed.len() < MAX_HELD_BYTES && !self.parts.contains_key(&id) {
            self.bytes += sealed.len() + PART_OVERHEAD;
            self.parts.insert(id, sealed.to_vec());
        }
    }

    pub fn complete(&mut self, ids: Vec<PartId>, rank: u8) {
        if !ids.iter().all(|id| self.parts.contains_key(id)) {
            return;
        }
        let mut old = std::mem::take(&mut self.parts);
        self.complete.clear();
        self.bytes = 0;
        for id in ids {
            if let Some(sealed) = old.remove(&id) {
                self.bytes += sealed.len() + PART_OVERHEAD;
                self.parts.insert(id, sealed);
                self.complete.push(id);
            }
        }
        self.rank = Some(rank);
    }

    /// `None` if the key is wrong or a part is damaged.
    pub fn open(&self, key: &[u8; 32]) -> Option<Backup> {
        let cipher = ChaCha20Poly1305::new(key.into());
        let mut parts = Vec::new();
        for id in &self.complete {
            let named = cipher.decrypt(id.into(), &**self.parts.get(id)?).ok()?;
            let (name, plain): (&str, Payload) = decode(&named)?;
            parts.push((name.to_owned(), plain.0.into()));
        }
        Some(parts)
    }
}
