//! Maps ports by UPnP's Internet Gateway Device protocol.

use std::net::{IpAddr, SocketAddr, SocketAddrV4};
use std::num::NonZeroU16;
use std::time::Duration;

use igd_next::aio::tokio::{Tokio, search_gateway};
use igd_next::{AddPortError, GetExternalIpError, PortMappingProtocol, RequestError, SearchOptions};

use crate::ForwardError;
use crate::gateway::Gateway;
use crate::router::{LEASE_SECONDS, Lease, Protocol, public_ip};

/// The search allows a router to delay its answer by up to three seconds.
const SEARCH_TIMEOUT: Duration = Duration::from_millis(3500);
/// The name of the mappings on the router's settings page.
const DESCRIPTION: &str = "Gaggle";
const PERMANENT: u32 = 0;

type Device = igd_next::aio::Gateway<Tokio>;

pub(crate) struct UpnpClient {
    gateway: Gateway,
    local_port: NonZeroU16,
    device: Device,
    lease_seconds: u32,
}

impl UpnpClient {
    pub async fn find(gateway: Gateway, local_port: NonZeroU16) -> Result<Self, ForwardError> {
        Ok(Self { gateway, local_port, device: search(gateway).await?, lease_seconds: LEASE_SECONDS })
    }

    pub async fn map(&mut self, protocol: Protocol, port: u16) -> Result<Lease, ForwardError> {
        let mut ip = self.external_ip().await;
        if matches!(ip, Err(ForwardError::NoAnswer)) {
            // A router that has restarted often listens on another port.
            self.device = search(self.gateway).await?;
            ip = self.external_ip().await;
        }
        let address = SocketAddrV4::new(public_ip(ip?)?, port);

        let mut result = self.add_port(protocol, port).await;
        if matches!(result, Err(AddPortError::OnlyPermanentLeasesSupported)) {
            self.lease_seconds = PERMANENT;
            result = self.add_port(protocol, port).await;
        }
        match result {
            // A permanent mapping is renewed like any other, because a router may lose it when it restarts.
            Ok(()) => Ok(Lease { address, seconds: LEASE_SECONDS }),
            // Codes 728 and 729 mean that the table is full, and that another mechanism holds the port.
            Err(
                AddPortError::PortInUse
                | AddPortError::SamePortValuesRequired
                | AddPortError::RequestError(RequestError::ErrorCode(728 | 729, _)),
            ) => Err(ForwardError::PortTaken),
            Err(AddPortError::RequestError(error)) => Err(request_error(&error)),
            Err(_) => Err(ForwardError::Refused),
        }
    }

    pub async fn unmap(&self, protocol: Protocol, port: u16) {
        _ = self.device.remove_port(protocol.into(), port).await;
    }

    async fn add_port(&self, protocol: Protocol, port: u16) -> Result<(), AddPortError> {
        let local = SocketAddr::from((self.gateway.client, self.local_port.get()));
        self.device.add_port(protocol.into(), port, local, self.lease_seconds, DESCRIPTION).await
    }

    async fn external_ip(&self) -> Result<IpAddr, ForwardError> {
        self.device.get_external_ip().await.map_err(|error| match error {
            GetExternalIpError::ActionNotAuthorized => ForwardError::Refused,
            // A router without a public address gives an empty one, or "action failed".
            GetExternalIpError::RequestError(
                RequestError::InvalidResponse(_) | RequestError::ErrorCode(501, _),
            ) => ForwardError::NoPublicAddress,
            GetExternalIpError::RequestError(error) => request_error(&error),
        })
    }
}

impl From<Protocol> for PortMappingProtocol {
    fn from(protocol: Protocol) -> Self {
        match protocol {
            Protocol::Udp => Self::UDP,
            Protocol::Tcp => Self::TCP,
        }
    }
}

async fn search(gateway: Gateway) -> Result<Device, ForwardError> {
    let mut options = SearchOptions::default();
    options.bind_addr = (gateway.client, 0).into();
    options.broadcast_address = gateway.search_address;
    options.timeout = Some(SEARCH_TIMEOUT);
    // The library follows a device's URLs only to the device itself, and to these addresses.
    options.allowed_gateway_ips = vec![gateway.ip.into()];
    search_gateway(options).await.map_err(|_| ForwardError::NoAnswer)
}

fn request_error(error: &RequestError) -> ForwardError {
    match error {
        RequestError::ErrorCode(..) | RequestError::UnsupportedAction(_) => ForwardError::Refused,
        _ => ForwardError::NoAnswer,
    }
}
