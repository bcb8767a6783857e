//! The multiplayer session as scripts see it: its status, and the requests that wait for the program.

use std::collections::VecDeque;
use std::mem::discriminant;
use std::time::Duration;

use gaggle_present::{SessionRequest, SessionStatus};

use crate::Ui;
use crate::widgets::MultiplayerForm;

/// The least time between two requests for the list of public games.
const LIST_INTERVAL: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Session {
    pub status: SessionStatus,
    pub(crate) form: MultiplayerForm,
    requests: VecDeque<SessionRequest>,
    listed_at: Option<Duration>,
}

impl Session {
    pub fn take_request(&mut self) -> Option<SessionRequest> {
        self.requests.pop_front()
    }
}

impl Ui {
    /// Queues a request. Only the latest of each kind is kept, which bounds the queue.
    pub fn request_session(&mut self, request: SessionRequest) {
        let session = &mut self.session;
        if matches!(request, SessionRequest::ListGames) {
            if session.listed_at.is_some_and(|at| self.now < at + LIST_INTERVAL) {
                return;
            }
            session.listed_at = Some(self.now);
        }
        session.requests.retain(|older| discriminant(older) != discriminant(&request));
        session.requests.push_back(request);
    }
}
