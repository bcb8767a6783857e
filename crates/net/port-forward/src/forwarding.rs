//! Gets one external port for both UDP and TCP, renews it and removes it.

use std::num::NonZeroU16;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::ForwardError;
use crate::gateway::Gateway;
use crate::pcp::{NatPmpClient, PcpClient};
use crate::router::{Lease, Protocol, Router};
use crate::upnp::UpnpClient;

const OPEN_TIMEOUT: Duration = Duration::from_secs(6);
const REMOVE_TIMEOUT: Duration = Duration::from_secs(2);
/// Renewing far more often than the lease needs brings the mappings back soon after the router restarts.
const MAX_RENEWAL_SECONDS: u32 = 60;
const FALLBACK_PORTS: u16 = 8;
const FIRST_DYNAMIC_PORT: u16 = 49152;

pub(crate) struct Forwarding {
    router: Router,
    /// The external port that is mapped for each `Protocol`.
    mapped: [Option<u16>; 2],
}

impl Forwarding {
    /// Tries each protocol until one gives a port. If none does, the error is the first answer that came.
    pub async fn open(gateway: Gateway, local_port: NonZeroU16) -> Result<(Self, Lease), ForwardError> {
        let deadline = Instant::now() + OPEN_TIMEOUT;
        // The search is slow, so it runs while the other two protocols are tried.
        let search = tokio::spawn(UpnpClient::find(gateway, local_port));
        let mut first_error = ForwardError::NoAnswer;

        // NAT-PMP has no nonce, so unlike PCP it lets a restarted host take over the mappings that it left.
        let nat_pmp = Router::NatPmp(NatPmpClient { gateway, local_port });
        for router in [nat_pmp, Router::Pcp(Box::new(PcpClient::new(gateway, local_port)))] {
            match Self::open_on(router, local_port.get(), deadline).await {
                Ok(opened) => {
                    search.abort();
                    return Ok(opened);
                }
                Err(error @ (ForwardError::PrivateAddress(_) | ForwardError::CarrierGradeNat(_))) => {
                    return Err(error);
                }
                Err(error) if Instant::now() >= deadline => return Err(first_error.or(error)),
                Err(error) => first_error = first_error.or(error),
            }
        }
        let Ok(Ok(client)) = search.await else { return Err(first_error) };
        let result = Self::open_on(Router::Upnp(Box::new(client)), local_port.get(), deadline).await;
        result.map_err(|error| first_error.or(error))
    }

    async fn open_on(
        router: Router,
        local_port: u16,
        deadline: Instant,
    ) -> Result<(Self, Lease), ForwardError> {
        let mut forwarding = Self { router, mapped: [None, None] };
        let result = timeout_at(deadline, forwarding.map_free_port(local_port)).await;
        match result.unwrap_or(Err(ForwardError::NoAnswer)) {
            Ok(lease) => Ok((forwarding, lease)),
            Err(error) => {
                forwarding.remove().await;
                Err(error)
            }
        }
    }

    async fn map_free_port(&mut self, local_port: u16) -> Result<Lease, ForwardError> {
        // Each local port has its own fallbacks, because UPnP lets a machine overwrite its own mappings, and
        // two hosts on it must not. They are not random, so that a host keeps its address from run to run.
        let blocks = (u16::MAX - FIRST_DYNAMIC_PORT + 1) / FALLBACK_PORTS;
        let first = FIRST_DYNAMIC_PORT + local_port % blocks * FALLBACK_PORTS;
        for port in [local_port].into_iter().chain(first..=first + (FALLBACK_PORTS - 1)) {
            match self.map_both(port).await {
                Err(ForwardError::PortTaken) => self.remove().await,
                result => return result,
            }
        }
        Err(ForwardError::PortTaken)
    }

    /// The router may choose another port for UDP, and is then asked for that one for TCP.
    async fn map_both(&mut self, port: u16) -> Result<Lease, ForwardError> {
        let udp = self.map(Protocol::Udp, port).await?;
        let tcp = self.map(Protocol::Tcp, udp.address.port()).await?;
        if tcp.address != udp.address {
            return Err(ForwardError::PortTaken);
        }
        Ok(Lease { address: udp.address, seconds: udp.seconds.min(tcp.seconds) })
    }

    async fn map(&mut self, protocol: Protocol, port: u16) -> Result<Lease, ForwardError> {
        let lease = self.router.map(protocol, port).await?;
        // In NAT-PMP and PCP, a lifetime of zero means that there is no mapping.
        if lease.seconds == 0 {
            return Err(ForwardError::Refused);
        }
        self.mapped[protocol as usize] = Some(lease.address.port());
        Ok(lease)
    }

    /// Never returns. It logs a failure once, and keeps trying.
    pub async fn keep_renewing(&mut self, mut lease: Lease) {
        let mut failing = false;
        loop {
            // A third of the lease leaves time for a second try.
            sleep(Duration::from_secs((lease.seconds / 3).clamp(1, MAX_RENEWAL_SECONDS).into())).await;
            let result = self.map_both(lease.address.port()).await;
            match &result {
                Ok(renewed) => {
                    if renewed.address != lease.address {
                        tracing::warn!(
                            "the router moved the forwarded port from {} to {}; put the new address in the \
                             link, or host again",
                            lease.address,
                            renewed.address
                        );
                    }
                    lease = *renewed;
                }
                Err(error) if !failing => tracing::warn!("the forwarded port was not renewed: {error}"),
                Err(_) => {}
            }
            failing = result.is_err();
        }
    }

    pub async fn remove(&mut self) {
        // One request at a time suits small routers, and each has its own timeout so that both are sent.
        for protocol in [Protocol::Udp, Protocol::Tcp] {
            if let Some(port) = self.mapped[protocol as usize] {
                _ = timeout(REMOVE_TIMEOUT / 2, self.router.unmap(protocol, port)).await;
                self.mapped[protocol as usize] = None;
            }
        }
    }
}
