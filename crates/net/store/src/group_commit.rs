//! Writes the checkpoints of many rooms in one transaction.
//!
//! A room that posts takes a checkpoint at once, so a busy game takes thousands a second, and the disk cannot flush for each.
//! While one group is being written, the next one gathers.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, PoisonError};

use gaggle_store_api::{Journal, StoreError};

type Outcome = Result<i64, StoreError>;

#[derive(Default)]
pub(crate) struct GroupCommit {
    state: Mutex<State>,
    has_finished: Condvar,
}

#[derive(Default)]
struct State {
    last_ticket: u64,
    waiting: Vec<(u64, Journal)>,
    is_writing: bool,
    finished: BTreeMap<u64, (Journal, Outcome)>,
}

impl GroupCommit {
    /// Returns once some caller's `write_all` has taken the journal. That gives an outcome for each journal, in order.
    pub fn write(&self, journal: &mut Journal, write_all: impl Fn(&[&Journal]) -> Vec<Outcome>) -> Outcome {
        let lock = || self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let mut state = lock();
        state.last_ticket += 1;
        let ticket = state.last_ticket;
        state.waiting.push((ticket, std::mem::take(journal)));
        loop {
            if let Some((own, outcome)) = state.finished.remove(&ticket) {
                *journal = own;
                return outcome;
            }
            if state.is_writing {
                state = self.has_finished.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            }
            state.is_writing = true;
            let group = std::mem::take(&mut state.waiting);
            drop(state);
            let outcomes = write_all(&Vec::from_iter(group.iter().map(|(_, journal)| journal)));
            state = lock();
            for ((ticket, journal), outcome) in group.into_iter().zip(outcomes) {
                state.finished.insert(ticket, (journal, outcome));
            }
            state.is_writing = false;
            self.has_finished.notify_all();
        }
    }
}
