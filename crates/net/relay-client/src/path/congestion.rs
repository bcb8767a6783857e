//! Limits what waits in a data channel. SCTP slows down on a lossy link even if the channel is unreliable, and then queues
//! packets for seconds.

use std::time::{Duration, Instant};

/// The channel may hold as much as it has delivered in this time.
const PERIOD: Duration = Duration::from_millis(300);
const MIN_BYTES: usize = 8 << 10;

pub(super) struct SendWindow {
    max_bytes: usize,
    period_start: Instant,
    /// What was outstanding at the start of the period, and all that has been sent since.
    offered_bytes: usize,
}

impl SendWindow {
    pub fn new(now: Instant) -> Self {
        Self { max_bytes: MIN_BYTES, period_start: now, offered_bytes: 0 }
    }

    /// Whether a packet of `len` bytes may be sent while `outstanding` bytes are queued or in flight.
    pub fn admits(&mut self, now: Instant, outstanding: usize, len: usize) -> bool {
        if now >= self.period_start + PERIOD {
            self.max_bytes = MIN_BYTES.max(self.offered_bytes.saturating_sub(outstanding));
            self.period_start = now;
            self.offered_bytes = outstanding;
        }
        let has_room = outstanding < self.max_bytes;
        if has_room {
            self.offered_bytes += len;
        }
        has_room
    }
}
