//! Limits the number of connections, in total and for each address.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::limits;

#[derive(Default)]
pub struct ConnectionLimiter(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    all: usize,
    by_origin: HashMap<IpAddr, usize>,
}

/// Counts as one connection until it is dropped.
pub struct ConnectionPermit {
    limiter: Arc<ConnectionLimiter>,
    origin: Option<IpAddr>,
}

impl ConnectionLimiter {
    pub fn acquire(self: &Arc<Self>, address: Option<IpAddr>) -> Option<ConnectionPermit> {
        let origin = address.filter(|address| !address.is_loopback()).map(origin_of);
        let mut counts = self.counts();
        let from_there = origin.and_then(|origin| counts.by_origin.get(&origin).copied()).unwrap_or(0);
        if counts.all >= limits::CONNECTIONS || from_there >= limits::CONNECTIONS_PER_ADDRESS {
            return None;
        }
        counts.all += 1;
        if let Some(origin) = origin {
            counts.by_origin.insert(origin, from_there + 1);
        }
        Some(ConnectionPermit { limiter: self.clone(), origin })
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for ConnectionPermit {
    fn drop(&mut self) {
        let mut counts = self.limiter.counts();
        counts.all -= 1;
        if let Some(origin) = self.origin
            && let Some(count @ 2..) = counts.by_origin.remove(&origin)
        {
            counts.by_origin.insert(origin, count - 1);
        }
    }
}

/// One IPv6 subscriber has a whole /64.
pub fn origin_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_address_cannot_take_every_permit_and_permits_are_returned() {
        let limiter = Arc::<ConnectionLimiter>::default();
        let acquire = |address: &str| limiter.acquire(address.parse().ok());
        let mut permits: Vec<_> = (1..1000).map_while(|host| acquire(&format!("2001:db8::{host}"))).collect();
        assert_eq!(permits.len(), limits::CONNECTIONS_PER_ADDRESS);
        assert!(acquire("2001:db8:0:1::1").is_some());

        permits.extend(std::iter::from_fn(|| acquire("127.0.0.1")));
        assert_eq!(permits.len(), limits::CONNECTIONS);
        assert!(acquire("192.0.2.1").is_none());

        drop(permits);
        assert!(limiter.counts().all == 0 && limiter.counts().by_origin.is_empty());
    }
}
