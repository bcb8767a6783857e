//! What stands in for the date and for HTTP in a test.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gaggle_rooms::{HttpCallback, Services};
use gaggle_world::http::{HttpRequest, HttpResponse};

/// Noon on 1 January 2030, in UTC.
const FIRST_DATE_MS: i64 = 1_893_499_200_000;

/// A request, until it is taken, and its callback, until it is answered.
type PendingRequest = (Option<HttpRequest>, Option<HttpCallback>);

pub struct SimulatedOutside {
    /// The date when the harness's clock read zero.
    start_ms: i64,
    utc_ms: Arc<AtomicI64>,
    requests: Arc<Mutex<Vec<PendingRequest>>>,
}

impl Default for SimulatedOutside {
    fn default() -> Self {
        Self { start_ms: FIRST_DATE_MS, utc_ms: Arc::new(FIRST_DATE_MS.into()), requests: Arc::default() }
    }
}

impl SimulatedOutside {
    pub(crate) fn connect(&self, services: &mut Services) {
        let (utc_ms, requests) = (self.utc_ms.clone(), self.requests.clone());
        services.date = Arc::new(move || utc_ms.load(Relaxed));
        services.http =
            Some(Arc::new(move |_, request, done| lock(&requests).push((Some(request), Some(done)))));
    }

    pub(crate) fn advance(&self, now: Duration) {
        self.utc_ms.store(self.start_ms + now.as_millis() as i64, Relaxed);
    }

    pub(crate) fn set_date(&mut self, utc_ms: i64, now: Duration) {
        self.start_ms = utc_ms - now.as_millis() as i64;
        self.advance(now);
    }

    /// The requests that have been made since the last call, each with its number.
    pub fn take_requests(&self) -> Vec<(usize, HttpRequest)> {
        lock(&self.requests)
            .iter_mut()
            .enumerate()
            .filter_map(|(number, (request, _))| Some((number, request.take()?)))
            .collect()
    }

    pub fn answer(&self, number: usize, outcome: Result<HttpResponse, String>) -> Result<(), String> {
        let done = lock(&self.requests).get_mut(number).and_then(|(_, done)| done.take());
        done.map(|done| done(outcome)).ok_or_else(|| "that request has been answered already".into())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
