//! How many bytes the relay carries for a game: in a second, and in a day.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

use gaggle_protocol::RateLimiter;

use crate::RelayLimits;

const DAY_SECONDS: u64 = 24 * 60 * 60;

/// A day's bytes, which come back evenly over a day.
fn daily(bytes: u64) -> RateLimiter {
    RateLimiter::new((bytes / DAY_SECONDS) as usize, bytes as usize)
}

pub(crate) struct DailyQuotas {
    total: RateLimiter,
    /// By the address of the games' hosts, so that hosting a game again gains nothing.
    by_origin: HashMap<IpAddr, RateLimiter>,
    address_bytes: u64,
}

impl DailyQuotas {
    pub fn new(limits: &RelayLimits) -> Self {
        Self {
            total: daily(limits.total_bytes_per_day),
            by_origin: HashMap::new(),
            address_bytes: limits.address_bytes_per_day,
        }
    }

    /// Returns whether there were that many bytes left.
    pub fn spend(&mut self, now: Duration, origin: Option<IpAddr>, bytes: usize) -> bool {
        let mut own =
            origin.map(|origin| self.by_origin.entry(origin).or_insert_with(|| daily(self.address_bytes)));
        if self.total.left(now) < bytes || own.as_mut().is_some_and(|own| own.left(now) < bytes) {
            return false;
        }
        self.total.spend(bytes);
        if let Some(own) = own {
            own.spend(bytes);
        }
        true
    }

    /// Forgets the addresses whose quotas are whole again.
    pub fn sweep(&mut self, now: Duration) {
        self.by_origin.retain(|_, quota| (quota.left(now) as u64) < self.address_bytes);
    }
}
