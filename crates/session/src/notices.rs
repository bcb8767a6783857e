//! Gathers the script errors of a server and its local clients, to show over the game.

use std::sync::mpsc::{Receiver, Sender, channel};

use gaggle_present::Notice;
use gaggle_world::{FaultHandler, RuleError, log_rule_error};

#[derive(Clone)]
pub struct Reporter(Sender<RuleError>);

impl Reporter {
    pub fn into_handler(self) -> FaultHandler {
        Box::new(move |error| drop(self.0.send(error.clone())))
    }
}

pub(crate) struct Notices {
    reports: Receiver<RuleError>,
    errors: Vec<RuleError>,
    pub list: Vec<Notice>,
}

impl Notices {
    pub fn new() -> (Self, Reporter) {
        let (sender, reports) = channel();
        (Self { reports, errors: Vec::new(), list: Vec::new() }, Reporter(sender))
    }

    /// Several players' clients may each report the same error.
    pub fn collect(&mut self) {
        for error in self.reports.try_iter() {
            if !self.errors.iter().any(|known| known.is_like(&error)) {
                log_rule_error(&error);
                self.list
                    .push(Notice { headline: error.fault.to_string(), details: error.details().collect() });
                self.errors.push(error);
            }
        }
    }
}
