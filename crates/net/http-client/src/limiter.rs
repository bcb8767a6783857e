//! Limits how many requests are in flight, and how often they start.

use std::sync::Arc;
use std::time::Duration;

use gaggle_protocol::RateLimiter;

use crate::error::HttpError;

pub(crate) const MAX_IN_FLIGHT: usize = 32;
pub(crate) const PER_SECOND: usize = 20;
pub(crate) const BURST: usize = 100;

/// Counts as a request in flight until it is dropped.
pub(crate) struct Permit {
    _counted: Arc<()>,
}

pub(crate) struct RequestLimiter {
    rate: RateLimiter,
    permits: Arc<()>,
}

impl RequestLimiter {
    pub fn new() -> Self {
        Self { rate: RateLimiter::new(PER_SECOND, BURST), permits: Arc::new(()) }
    }

    pub fn acquire(&mut self, now: Duration) -> Result<Permit, HttpError> {
        let in_flight = Arc::strong_count(&self.permits) - 1;
        if in_flight >= MAX_IN_FLIGHT {
            return Err(HttpError::TooManyInFlight);
        }
        if !self.rate.take(now) {
            return Err(HttpError::TooFrequent);
        }
        Ok(Permit { _counted: self.permits.clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_of_100_is_followed_by_20_a_second() {
        let mut limiter = RequestLimiter::new();
        let allowed = [0, 1, 60]
            .map(|second| (0..200).filter(|_| limiter.acquire(Duration::from_secs(second)).is_ok()).count());
        assert_eq!(allowed, [100, 20, 100]);
    }
}
