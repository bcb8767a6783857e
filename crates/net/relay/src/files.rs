//! The cache of games' files, by their hashes. A file that a guest asks for and the cache lacks is asked of the game's host.

use std::collections::HashMap;
use std::time::Duration;

use gaggle_peer::Code;
use gaggle_peer::signal::FileHash;
use gaggle_transport::Resource;
use lru::LruCache;
use tokio::sync::watch;

/// A host that has sent nothing of a file for this long is asked again.
const WANT_TIME: Duration = Duration::from_secs(15);
/// What a cached file costs beyond its bytes.
const FILE_OVERHEAD: usize = 256;

#[derive(Clone)]
pub(crate) enum FileAnswer {
    Pending,
    Found(Resource),
    Missing,
}

struct WantedFile {
    answer: watch::Sender<FileAnswer>,
    is_uploading: bool,
    last_progress: Duration,
}

pub(crate) struct FileCache {
    files: LruCache<FileHash, Resource>,
    pub bytes: usize,
    max_bytes: usize,
    /// By game too, so that one host cannot hold up a file that another has.
    wanted: HashMap<(Code, FileHash), WantedFile>,
}

impl FileCache {
    pub fn new(max_bytes: usize) -> Self {
        Self { files: LruCache::unbounded(), bytes: 0, max_bytes, wanted: HashMap::new() }
    }

    pub fn max_file_bytes(&self) -> usize {
        self.max_bytes / 2
    }

    pub fn get(&mut self, hash: &FileHash) -> Option<Resource> {
        self.files.get(hash).cloned()
    }

    /// The answer to come, if the game's host has been asked for the file.
    pub fn pending(&self, code: Code, hash: FileHash) -> Option<watch::Receiver<FileAnswer>> {
        self.wanted.get(&(code, hash)).map(|wanted| wanted.answer.subscribe())
    }

    pub fn want(&mut self, now: Duration, code: Code, hash: FileHash) -> watch::Receiver<FileAnswer> {
        let (answer, receiver) = watch::channel(FileAnswer::Pending);
        self.wanted.insert((code, hash), WantedFile { answer, is_uploading: false, last_progress: now });
        receiver
    }

    /// Returns whether the file is wanted, and is not being uploaded already. No other upload is taken.
    pub fn start_upload(&mut self, code: Code, hash: FileHash) -> bool {
        self.wanted
            .get_mut(&(code, hash))
            .is_some_and(|wanted| !std::mem::replace(&mut wanted.is_uploading, true))
    }

    pub fn note_progress(&mut self, now: Duration, code: Code, hash: FileHash) {
        if let Some(wanted) = self.wanted.get_mut(&(code, hash)) {
            wanted.last_progress = now;
        }
    }

    pub fn note_missing(&mut self, code: Code, hash: FileHash) {
        self.answer(code, hash, FileAnswer::Missing);
    }

    /// The caller has checked the hash. The files that were used least recently make room.
    pub fn insert(&mut self, code: Code, hash: FileHash, file: Resource) {
        self.answer(code, hash, FileAnswer::Found(file.clone()));
        self.bytes += cost(&file);
        self.bytes -= self.files.put(hash, file).as_ref().map_or(0, cost);
        while self.bytes > self.max_bytes
            && let Some((_, evicted)) = self.files.pop_lru()
        {
            self.bytes -= cost(&evicted);
        }
    }

    fn answer(&mut self, code: Code, hash: FileHash, answer: FileAnswer) {
        if let Some(wanted) = self.wanted.remove(&(code, hash)) {
            wanted.answer.send_replace(answer);
        }
    }

    /// The next guest to ask for the file has the host asked again.
    pub fn forget_want(&mut self, code: Code, hash: FileHash) {
        self.wanted.remove(&(code, hash));
    }

    pub fn sweep(&mut self, now: Duration) {
        self.wanted.retain(|_, wanted| now < wanted.last_progress + WANT_TIME);
    }
}

fn cost(file: &Resource) -> usize {
    file.stored_bytes() + FILE_OVERHEAD
}
