//! One relay as a native program uses it, with the thread on which its sockets are served.

use std::sync::Arc;

use gaggle_peer::{Failure, relay_base};
use gaggle_present::PublicGame;
use gaggle_transport::{DialError, HttpClient, NetworkThread};

const MAX_LIST_BYTES: usize = 1 << 20;

pub struct RelayClient {
    /// It ends with `/`.
    pub url: String,
    pub(crate) http: Arc<HttpClient>,
    pub(crate) thread: NetworkThread,
}

impl RelayClient {
    /// This sends nothing yet.
    pub fn new(url: &str) -> Result<Arc<Self>, Failure> {
        let url = relay_base(url);
        let http = HttpClient::new(&url).map_err(unreachable)?.into();
        let thread = NetworkThread::start().map_err(DialError::Thread).map_err(unreachable)?;
        Ok(Arc::new(Self { url, http, thread }))
    }

    /// Downloads a file of the game with this code, and blocks until it is done. The caller checks its hash.
    pub fn fetch(
        &self,
        code: gaggle_peer::Code,
        hash: &blake3::Hash,
        max_bytes: usize,
    ) -> Result<Vec<u8>, DialError> {
        self.get(format!("files/{hash}"), Some(code.to_string()), max_bytes)
    }

    /// The public games that have this id. It blocks until the relay has answered.
    pub fn list_games(&self, game: &str) -> Result<Vec<PublicGame>, Failure> {
        let query = url::form_urlencoded::Serializer::new(String::new()).append_pair("game", game).finish();
        let json = self.get(format!("games?{query}"), None, MAX_LIST_BYTES).map_err(unreachable)?;
        serde_json::from_slice(&json)
            .map_err(|_| Failure::RelayUnreachable("it is not a Gaggle relay".into()))
    }

    fn get(&self, name: String, token: Option<String>, max_bytes: usize) -> Result<Vec<u8>, DialError> {
        let http = self.http.clone();
        let task =
            self.thread.runtime().spawn(async move { http.get(&name, token.as_deref(), max_bytes).await });
        self.thread.runtime().block_on(task).map_err(|cause| DialError::Broken(cause.to_string()))?
    }
}

fn unreachable(error: DialError) -> Failure {
    Failure::RelayUnreachable(cause_of(&error))
}

/// A dial's own advice is for a game's server.
pub(crate) fn cause_of(error: &DialError) -> String {
    match error {
        DialError::Silent => "it does not answer".into(),
        DialError::Status(status) => format!("it answers {status}"),
        DialError::WrongSecret => "it answers 403 Forbidden".into(),
        error => error.to_string(),
    }
}
