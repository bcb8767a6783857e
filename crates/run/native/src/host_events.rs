//! Shows players what a host in their own process reports: hot reloads, mistakes and trouble with saving.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};

use gaggle_host::{HostEvent, LocalClients};
use gaggle_peer::Failure;
use gaggle_project::Diagnostics;
use gaggle_rooms::LocalListener;
use gaggle_runtime::Game;
use gaggle_session::LocalPlayers;
use gaggle_world::Folder;

pub(crate) struct HostEvents {
    events: Receiver<HostEvent>,
    /// The last version that the host has reloaded, with its hash.
    pub latest: Option<(Game, [u8; 32])>,
    /// Whether the relay has been lost or found since this was last taken, and why it is lost.
    pub relay_trouble: Option<Option<Failure>>,
    /// Whether a guest has taken the game over.
    pub is_superseded: bool,
    findings: Option<Diagnostics>,
    has_errors: Arc<AtomicBool>,
}

impl HostEvents {
    /// Also returns the host's side of the channels.
    pub fn new(players: &LocalPlayers, listener: LocalListener) -> (Self, LocalClients) {
        let (sender, events) = channel();
        let has_errors = Arc::<AtomicBool>::default();
        let reporter = players.reporter();
        let local = LocalClients {
            listener,
            events: sender,
            on_error: Arc::new(move |error| reporter.report(error)),
            has_errors: has_errors.clone(),
        };
        (
            Self {
                events,
                latest: None,
                relay_trouble: None,
                is_superseded: false,
                findings: None,
                has_errors,
            },
            local,
        )
    }

    pub fn poll(&mut self, players: &mut LocalPlayers) {
        for event in self.events.try_iter() {
            match event {
                HostEvent::Reloaded(game, hash) => {
                    self.latest = Some((*game, hash));
                    self.findings = None;
                }
                HostEvent::ReloadRefused(mistakes) => {
                    players.show_diagnostics(&mistakes, "the old version plays on")
                }
                HostEvent::Findings(findings) => self.findings = Some(findings),
                HostEvent::RelayTrouble(trouble) => self.relay_trouble = Some(trouble),
                HostEvent::Superseded => self.is_superseded = true,
                HostEvent::SaveTrouble(trouble) => players.show_save_error(trouble),
            }
        }
        // A reload would wipe the findings from the screen, so they wait for the version that they are about.
        let is_current = match &self.latest {
            Some((_, hash)) => players.clients().all(|client| client.identity().game == *hash),
            None => true,
        };
        if is_current && let Some(findings) = self.findings.take() {
            let in_play =
                findings.into_iter().filter(|finding| Folder::of(&finding.path) != Some(Folder::Tests));
            players.show_diagnostics(&Vec::from_iter(in_play), "found by `gaggle check`");
        }
    }

    /// Lets the host know if a script has failed, so that it keeps its recording.
    pub fn report_errors(&self, players: &LocalPlayers) {
        self.has_errors.fetch_or(players.has_script_errors(), Ordering::Relaxed);
    }
}
