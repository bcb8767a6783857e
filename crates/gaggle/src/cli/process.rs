//! Setup for the whole process: logging, printing results, and aborting on a panic.

use std::backtrace::Backtrace;
use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr, stdout};

use gaggle::assets::is_reading_a_sound;
use gaggle::transport::{is_network_thread, limits};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{Layer, Registry};

/// A panic is a broken invariant. Unwinding could leave it for a script's `pcall` or a dead thread to hide.
pub fn abort_on_bugs(is_analysing: fn() -> bool) {
    std::panic::set_hook(Box::new(move |panic| {
        // A peer's bytes can make a library panic on that thread, which must end only that connection.
        if is_network_thread() {
            return tracing::error!("a connection has failed: {panic}");
        }
        if is_reading_a_sound() {
            return tracing::debug!("a sound cannot be decoded: {panic}");
        }
        if is_analysing() {
            return tracing::debug!("Luau's checker has failed on a script: {panic}");
        }
        let backtrace = Backtrace::force_capture();
        writeln!(
            stderr(),
            "This is a bug in Gaggle {}, not in the game.\n{panic}\n{backtrace}",
            env!("CARGO_PKG_VERSION")
        )
        .ok();
        std::process::abort();
    }));
}

/// The usual limit of 1,024 open files is too low for a full server.
pub fn allow_many_sockets() {
    rlimit::increase_nofile_limit(4 * limits::CONNECTIONS as u64).ok();
}

/// `with_players` also logs players who join and leave.
pub fn log_to_stderr(with_debug: bool, with_players: bool) {
    let format =
        tracing_subscriber::fmt::layer().without_time().with_target(false).log_internal_errors(false);
    log_to(format.with_writer(stderr).with_ansi(stderr().is_terminal()), with_debug, with_players);
}

pub fn log_to(sink: impl Layer<Registry> + Send + Sync, with_debug: bool, with_players: bool) {
    let own_level = if with_debug { Level::DEBUG } else { Level::INFO };
    let server_level = if with_players { own_level } else { Level::WARN };
    let filter = Targets::new()
        .with_default(Level::ERROR)
        .with_targets([("gaggle", own_level), ("gaggle_server::server", server_level)]);
    tracing_subscriber::registry().with(sink).with(filter).init();
}

/// Prints a line of results. A closed pipe, such as `head` leaves, is not an error.
pub fn print_line(line: impl Display) {
    writeln!(stdout(), "{line}").ok();
}
