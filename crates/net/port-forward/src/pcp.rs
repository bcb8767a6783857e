//! Maps ports by PCP and by its predecessor NAT-PMP, which share a port on the router.

use std::net::SocketAddrV4;
use std::num::NonZeroU16;
use std::time::Duration;

use crab_nat::{
    InternetProtocol, PortMapping, PortMappingOptions, PortMappingType, TimeoutConfig, natpmp, pcp,
};

use crate::ForwardError;
use crate::gateway::Gateway;
use crate::router::{LEASE_SECONDS, Lease, Protocol, public_ip};

/// A request is sent three times, and given up after 1.25 seconds.
const TIMEOUTS: Option<TimeoutConfig> = Some(TimeoutConfig {
    initial_timeout: Duration::from_millis(250),
    max_retries: 2,
    max_retry_timeout: Some(Duration::from_millis(500)),
});

pub(crate) struct NatPmpClient {
    pub gateway: Gateway,
    pub local_port: NonZeroU16,
}

impl NatPmpClient {
    pub async fn map(&self, protocol: Protocol, port: Option<NonZeroU16>) -> Result<Lease, ForwardError> {
        let router = self.gateway.ip.into();
        let ip = natpmp::external_address(router, TIMEOUTS).await.map_err(nat_pmp_error)?;
        let ip = public_ip(ip.into())?;
        let mapping = natpmp::port_mapping(router, protocol.into(), self.local_port, options(port))
            .await
            .map_err(nat_pmp_error)?;
        Ok(Lease {
            address: SocketAddrV4::new(ip, mapping.external_port().get()),
            seconds: mapping.lifetime(),
        })
    }

    pub async fn unmap(&self, protocol: Protocol) {
        let router = self.gateway.ip.into();
        _ = natpmp::try_drop_mapping(router, protocol.into(), Some(self.local_port), TIMEOUTS).await;
    }
}

pub(crate) struct PcpClient {
    gateway: Gateway,
    local_port: NonZeroU16,
    /// The last mapping for each `Protocol`. The router lets only a request with its nonce renew or remove it.
    mappings: [Option<PortMapping>; 2],
}

impl PcpClient {
    pub fn new(gateway: Gateway, local_port: NonZeroU16) -> Self {
        Self { gateway, local_port, mappings: [None, None] }
    }

    pub async fn map(&mut self, protocol: Protocol, port: Option<NonZeroU16>) -> Result<Lease, ForwardError> {
        let nonce = match self.mappings[protocol as usize].as_ref().map(PortMapping::mapping_type) {
            Some(PortMappingType::Pcp { nonce, .. }) => Some(nonce),
            _ => None,
        };
        let Gateway { ip, client, .. } = self.gateway;
        let request = pcp::BaseMapRequest::new(ip.into(), client.into(), protocol.into(), self.local_port);
        let mapping = pcp::port_mapping(request, nonce, None, options(port)).await.map_err(pcp_error)?;
        let PortMappingType::Pcp { external_ip, .. } = mapping.mapping_type() else {
            return Err(ForwardError::NoAnswer);
        };
        let (port, seconds) = (mapping.external_port().get(), mapping.lifetime());
        self.mappings[protocol as usize] = Some(mapping);
        // PCP tells the router's address only with a mapping, so a useless one has to be removed again.
        match public_ip(external_ip) {
            Ok(ip) => Ok(Lease { address: SocketAddrV4::new(ip, port), seconds }),
            Err(error) => {
                self.unmap(protocol).await;
                Err(error)
            }
        }
    }

    pub async fn unmap(&self, protocol: Protocol) {
        if let Some(mapping) = self.mappings[protocol as usize].clone() {
            _ = mapping.try_drop().await;
        }
    }
}

impl From<Protocol> for InternetProtocol {
    fn from(protocol: Protocol) -> Self {
        match protocol {
            Protocol::Udp => Self::Udp,
            Protocol::Tcp => Self::Tcp,
        }
    }
}

fn options(external_port: Option<NonZeroU16>) -> PortMappingOptions {
    PortMappingOptions { external_port, lifetime_seconds: Some(LEASE_SECONDS), timeout_config: TIMEOUTS }
}

fn nat_pmp_error(failure: natpmp::Failure) -> ForwardError {
    use natpmp::Failure::*;
    match failure {
        Socket(_) | Timeout | InvalidResponse(_) | UnsupportedVersion(_) => ForwardError::NoAnswer,
        NetworkFailure => ForwardError::NoPublicAddress,
        OutOfResources => ForwardError::PortTaken,
        NotAuthorized | UnsupportedOpcode => ForwardError::Refused,
    }
}

fn pcp_error(failure: pcp::Failure) -> ForwardError {
    use pcp::Failure::*;
    match failure {
        Socket(_) | Timeout | Nonce | InvalidResponse(_) | UnsupportedVersion(_) => ForwardError::NoAnswer,
        NetworkFailure(_) => ForwardError::NoPublicAddress,
        CannotProvideExternal(_) => ForwardError::PortTaken,
        _ => ForwardError::Refused,
    }
}
