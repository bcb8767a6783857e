//! `/healthz`, and `/metrics` in Prometheus's format.

use std::fmt::Write;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use gaggle_rooms::{Metrics, STALL};
use gaggle_transport::StatusPort;

use crate::clock::stopwatch;

/// Whether the room manager and all the rooms are running. A store that is down does not count, since a restart would
/// lose the checkpoints that are waiting for it.
pub(crate) fn is_alive(metrics: &Metrics) -> bool {
    metrics.stalled_rooms.get() == 0 && stopwatch() < Duration::from_nanos(metrics.last_advance.get()) + STALL
}

/// Serves both pages until the result is dropped.
pub fn publish_metrics(metrics: Arc<Metrics>, address: SocketAddr) -> io::Result<StatusPort> {
    let answer = move |path: &str| match path {
        "/healthz" if !is_alive(&metrics) => (503, "stalled\n".into()),
        "/healthz" if metrics.is_draining.load(Relaxed) => (503, "draining\n".into()),
        "/healthz" => (200, "ok\n".into()),
        "/metrics" => (200, to_text(&metrics)),
        _ => (404, "there are /healthz and /metrics\n".into()),
    };
    StatusPort::open(address, Arc::new(answer))
}

fn to_text(metrics: &Metrics) -> String {
    let all = [
        ("rooms", &metrics.rooms, "Rooms that are open"),
        ("players", &metrics.players, "Players in them, and those who are waited for"),
        ("unsaved_rooms", &metrics.unsaved_rooms, "Rooms whose checkpoint is failing or overdue"),
        ("stalled_rooms", &metrics.stalled_rooms, "Rooms that have not finished a tick for five seconds"),
        ("joins_total", &metrics.joins, "Players who have entered a room"),
        ("redirects_total", &metrics.redirects, "Players who were sent to another server"),
        ("lost_rooms_total", &metrics.lost_rooms, "Rooms that were stopped because their lease was gone"),
        ("ticks_total", &metrics.ticks, "Ticks of all rooms"),
        ("tick_seconds_total", &metrics.tick_time, "The time that they took"),
        ("checkpoints_total", &metrics.checkpoints, "Checkpoints that are durable"),
        ("checkpoint_seconds_total", &metrics.checkpoint_time, "The time from taking them until then"),
        (
            "checkpoint_longest_hold_seconds",
            &metrics.longest_hold,
            "The most that saving has added to one tick",
        ),
        ("store_failures_total", &metrics.store_failures, "Failed tries to use the store"),
        ("messages_total", &metrics.messages, "Messages from other rooms that have been handled"),
        (
            "messages_set_aside_total",
            &metrics.set_aside,
            "Messages that were set aside because they could not be handled",
        ),
    ];
    let mut text = String::new();
    for (name, number, help) in all {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let value = number.get() as f64 / if name.contains("seconds") { 1e9 } else { 1.0 };
        writeln!(text, "# HELP gaggle_{name} {help}.\n# TYPE gaggle_{name} {kind}\ngaggle_{name} {value}")
            .ok();
    }
    text
}
