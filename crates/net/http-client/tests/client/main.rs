//! Sends requests to mock servers on the loopback address.

mod limits;
mod mock;
mod redirects;
mod requests;
mod secrets;

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use gaggle_http_client::{HttpClient, HttpEnvironment};
use gaggle_world::http::{HttpRequest, HttpResponse, HttpSettings, HttpText, http_limits};
use mock::*;

type Answer = Result<HttpResponse, String>;

const PATIENCE: Duration = Duration::from_secs(60);

struct Setup {
    settings: HttpSettings,
    environment: HttpEnvironment,
}

impl Setup {
    /// The game lists these servers, and the operator allows and trusts them.
    fn allowing(mocks: &[&Mock]) -> Self {
        let hosts: Vec<_> = mocks.iter().map(|mock| mock.host.clone()).collect();
        let roots = mocks.iter().filter_map(|mock| mock.certificate.clone()).collect();
        Self {
            settings: HttpSettings { hosts: hosts.clone(), secrets: Vec::new() },
            environment: HttpEnvironment {
                private_hosts: hosts,
                root_certificates: Some(roots),
                ..Default::default()
            },
        }
    }

    fn with_secret(mut self, name: &str, value: &str, mock: &Mock) -> Self {
        self.settings.secrets.push((name.into(), mock.host.clone()));
        self.environment.secrets.insert(name.into(), value.into());
        self
    }

    fn start(&self, client: &HttpClient, request: HttpRequest) -> mpsc::Receiver<Answer> {
        let (sender, receiver) = mpsc::channel();
        let caller = thread::current().id();
        let done = move |answer| {
            assert_ne!(thread::current().id(), caller);
            sender.send(answer).unwrap();
        };
        client.send(Arc::new(self.settings.clone()), request, Box::new(done));
        receiver
    }

    fn send(&self, request: HttpRequest) -> Answer {
        let answer = self.start(&HttpClient::new(self.environment.clone()), request);
        answer.recv_timeout(PATIENCE).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, request: HttpRequest, expected: &str) {
        let error = self.send(request).unwrap_err();
        assert!(error.contains(expected), "expected `{expected}` in: {error}");
    }
}

fn plain(text: &str) -> HttpText {
    HttpText::Plain(text.into())
}

fn secret(name: &str, prefix: &str) -> HttpText {
    HttpText::Secret { name: name.into(), prefix: prefix.into() }
}

fn get(url: &str) -> HttpRequest {
    HttpRequest {
        method: "GET".into(),
        url: plain(url),
        query: Vec::new(),
        headers: Vec::new(),
        body: None,
        timeout_ms: http_limits::MAX_TIMEOUT_MS,
    }
}

fn post(url: &str, body: &str) -> HttpRequest {
    HttpRequest { method: "POST".into(), body: Some(body.into()), ..get(url) }
}

fn with_header(mut request: HttpRequest, name: &str, value: HttpText) -> HttpRequest {
    request.headers.push((name.into(), value));
    request
}
