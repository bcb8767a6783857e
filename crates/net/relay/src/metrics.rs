//! The relay's `/metrics`, in Prometheus's format. They name no game and no address.

use std::fmt::Write;

use crate::state::State;

#[derive(Default)]
pub(crate) struct Counters {
    pub joins: u64,
    pub refusals: u64,
    pub migrations: u64,
    pub websocket_packets: u64,
    pub websocket_bytes: u64,
    pub turn_packets: u64,
    pub turn_bytes: u64,
    pub dropped_packets: u64,
    pub download_bytes: u64,
    pub turn_allocations: usize,
}

pub(crate) fn to_text(state: &State) -> String {
    let counters = &state.counters;
    let guests: usize = state.games.values().map(|game| game.guests.len()).sum();
    let all = [
        ("games", state.games.len() as u64, "Games that have a code"),
        ("guests", guests as u64, "Guests who are connected to the relay"),
        ("turn_allocations", counters.turn_allocations as u64, "Ports that TURN has handed out"),
        ("cache_bytes", state.files.bytes as u64, "The size of the cached files"),
        ("joins_total", counters.joins, "Guests who gave a right code"),
        ("refusals_total", counters.refusals, "Connections that were closed with a reason"),
        ("migrations_total", counters.migrations, "Guests who were made the host"),
        (
            "websocket_packets_total",
            counters.websocket_packets,
            "Packets that were passed on over WebSockets",
        ),
        ("websocket_bytes_total", counters.websocket_bytes, "Their size"),
        ("turn_packets_total", counters.turn_packets, "Packets that were passed on by TURN"),
        ("turn_bytes_total", counters.turn_bytes, "Their size"),
        ("dropped_packets_total", counters.dropped_packets, "Packets that were over a quota"),
        ("download_bytes_total", counters.download_bytes, "The size of the files that were served"),
    ];
    let mut text = String::new();
    for (name, value, help) in all {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let name = format!("gaggle_relay_{name}");
        writeln!(text, "# HELP {name} {help}.\n# TYPE {name} {kind}\n{name} {value}").ok();
    }
    text
}
