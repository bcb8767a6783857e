//! Limits how many wrong codes one address may try.

use std::collections::{HashMap, VecDeque};
use std::net::IpAddr;
use std::time::Duration;

use gaggle_peer::Code;

/// An address that has tried this many wrong codes within the window is refused, even with a right one.
const MAX_WRONG_CODES: usize = 10;
const WINDOW: Duration = Duration::from_secs(60);

/// The same wrong code counts once, since guests keep asking for a game whose host is on its way back.
#[derive(Default)]
pub(crate) struct Guesses(HashMap<IpAddr, VecDeque<(Duration, Code)>>);

impl Guesses {
    pub fn is_blocked(&self, origin: IpAddr) -> bool {
        self.0.get(&origin).is_some_and(|wrong| wrong.len() >= MAX_WRONG_CODES)
    }

    pub fn note_wrong(&mut self, now: Duration, origin: IpAddr, code: Code) {
        let wrong = self.0.entry(origin).or_default();
        if wrong.iter().all(|&(_, known)| known != code) {
            wrong.push_back((now, code));
        }
    }

    pub fn sweep(&mut self, now: Duration) {
        self.0.retain(|_, wrong| {
            wrong.retain(|&(at, _)| now < at + WINDOW);
            !wrong.is_empty()
        });
    }
}
