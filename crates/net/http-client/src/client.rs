//! Runs requests on threads of their own.

use std::sync::mpsc::{self, Receiver, SendError, Sender};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::Instant;
use std::{env, thread};

use gaggle_world::http::{HttpRequest, HttpResponse, HttpSettings};
use ureq::Agent;

use crate::environment::HttpEnvironment;
use crate::error::HttpError;
use crate::limiter::{Permit, RequestLimiter};
use crate::policy::Policy;
use crate::{agent, exchange};

type Done = Box<dyn FnOnce(Result<HttpResponse, String>) + Send>;

/// Clones share their limits and connections. Requests that were sent still finish after the last clone is dropped.
#[derive(Clone)]
pub struct HttpClient {
    shared: Arc<Shared>,
    /// Leads to the dispatching thread, once there is one.
    jobs: Arc<Mutex<Option<Sender<Box<Job>>>>>,
}

struct Shared {
    environment: HttpEnvironment,
    agent: OnceLock<Agent>,
}

struct Job {
    settings: Arc<HttpSettings>,
    request: HttpRequest,
    sent: Instant,
    done: Done,
}

impl HttpClient {
    /// Every call gives a clone of one client, so that the limits hold for the whole process.
    pub fn from_environment() -> Self {
        static CLIENT: LazyLock<HttpClient> = LazyLock::new(|| {
            let variables = env::vars_os()
                .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
            HttpClient::new(HttpEnvironment::from_variables(variables))
        });
        CLIENT.clone()
    }

    /// Makes a client with limits of its own, for tests.
    pub fn new(environment: HttpEnvironment) -> Self {
        Self { shared: Arc::new(Shared { environment, agent: OnceLock::new() }), jobs: Arc::default() }
    }

    /// An error for each of a game's secrets that has no value.
    pub fn missing_secrets(&self, settings: &HttpSettings) -> Vec<String> {
        let policy = Policy { settings, environment: &self.shared.environment };
        settings.secrets.iter().filter_map(|(name, _)| Some(policy.secret(name).err()?.to_string())).collect()
    }

    /// Returns at once. `done` is called exactly once and must not block. It runs on another thread, unless the
    /// system refuses to start any.
    pub fn send(&self, settings: Arc<HttpSettings>, request: HttpRequest, done: Done) {
        if let Err(job) = self.enqueue(Box::new(Job { settings, request, sent: Instant::now(), done })) {
            job.fail(HttpError::NoThread);
        }
    }

    fn enqueue(&self, job: Box<Job>) -> Result<(), Box<Job>> {
        let mut jobs = self.jobs.lock().expect("nothing panics while it is locked");
        let sender = jobs.get_or_insert_with(|| {
            let shared = self.shared.clone();
            spawn_receiver("http", move |jobs| dispatch(&shared, jobs))
        });
        sender.send(job).map_err(|SendError(job)| {
            *jobs = None;
            job
        })
    }
}

impl Job {
    fn run(self, shared: &Shared, permit: Permit) {
        let agent = shared.agent.get_or_init(|| agent::build(&shared.environment));
        let policy = Policy { settings: &self.settings, environment: &shared.environment };
        let result = exchange::run(agent, &policy, self.request, self.sent);
        // Whoever gets the answer may send another request in its place.
        drop(permit);
        (self.done)(result);
    }

    fn fail(self, error: HttpError) {
        (self.done)(Err(error.to_string()));
    }
}

/// Refusals are answered from this one thread, so a flood of requests starts no more threads than the limits allow.
fn dispatch(shared: &Arc<Shared>, jobs: Receiver<Box<Job>>) {
    let (mut limiter, started) = (RequestLimiter::new(), Instant::now());
    for job in jobs {
        match limiter.acquire(started.elapsed()) {
            Ok(permit) => start_worker(shared.clone(), job, permit),
            Err(error) => job.fail(error),
        }
    }
}

fn start_worker(shared: Arc<Shared>, job: Box<Job>, permit: Permit) {
    let worker = spawn_receiver("http request", move |jobs: Receiver<Box<Job>>| {
        if let Ok(job) = jobs.recv() {
            job.run(&shared, permit);
        }
    });
    if let Err(SendError(job)) = worker.send(job) {
        job.fail(HttpError::NoThread);
    }
}

/// A thread that cannot start drops its receiver, so sending gives the job back, and it can still be answered.
fn spawn_receiver(name: &str, run: impl FnOnce(Receiver<Box<Job>>) + Send + 'static) -> Sender<Box<Job>> {
    let (sender, receiver) = mpsc::channel();
    let _ = thread::Builder::new().name(name.to_owned()).spawn(move || run(receiver));
    sender
}
