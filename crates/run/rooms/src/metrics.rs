//! The counters and gauges that a server publishes.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

/// A count, or a time in nanoseconds.
#[derive(Default)]
pub struct Metric(AtomicU64);

impl Metric {
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub(crate) fn set(&self, number: usize) {
        self.0.store(number as u64, Relaxed);
    }

    pub(crate) fn increment(&self) {
        self.0.fetch_add(1, Relaxed);
    }

    pub(crate) fn add_time(&self, time: Duration) {
        self.0.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    pub(crate) fn raise_to(&self, time: Duration) {
        self.0.fetch_max(time.as_nanos() as u64, Relaxed);
    }
}

#[derive(Default)]
pub struct Metrics {
    pub rooms: Metric,
    pub players: Metric,
    pub unsaved_rooms: Metric,
    pub stalled_rooms: Metric,
    pub joins: Metric,
    pub redirects: Metric,
    pub lost_rooms: Metric,
    pub ticks: Metric,
    pub tick_time: Metric,
    pub checkpoints: Metric,
    pub checkpoint_time: Metric,
    /// The most that taking a checkpoint has added to one tick.
    pub longest_hold: Metric,
    pub store_failures: Metric,
    /// The stored messages that have been handled.
    pub messages: Metric,
    pub set_aside: Metric,
    /// The stopwatch's reading when the room manager last ran.
    pub last_advance: Metric,
    pub is_draining: AtomicBool,
}
