//! Tests that send nothing beyond this machine, and so never call `ForwardedPort::open`.

// The mock routers need many loopback addresses, and macOS has only 127.0.0.1.
#[cfg(not(target_os = "macos"))]
mod forwarding;
#[cfg(not(target_os = "macos"))]
mod mock_router;

use std::net::Ipv4Addr;

use crate::ForwardError;
use crate::gateway::Gateway;
use crate::router::public_ip;

#[test]
fn only_a_public_address_is_accepted() {
    let check = |ip: &str| public_ip(ip.parse().unwrap());
    for ip in ["203.0.113.7", "100.63.255.255", "100.128.0.0", "172.32.0.1"] {
        assert_eq!(check(ip).unwrap().to_string(), ip);
    }
    for ip in ["10.0.0.2", "172.16.0.2", "192.168.1.2"] {
        assert!(matches!(check(ip), Err(ForwardError::PrivateAddress(_))), "{ip}");
    }
    for ip in ["100.64.0.0", "100.127.255.255", "192.0.0.2"] {
        assert!(matches!(check(ip), Err(ForwardError::CarrierGradeNat(_))), "{ip}");
    }
    for ip in ["0.0.0.0", "127.0.0.1", "169.254.1.1", "224.0.0.1", "255.255.255.255", "2001:db8::1"] {
        assert!(matches!(check(ip), Err(ForwardError::NoPublicAddress)), "{ip}");
    }
}

#[test]
fn the_gateway_is_the_first_that_reaches_the_server() {
    let gateways = [1, 2].map(|network| Gateway {
        ip: Ipv4Addr::new(127, 0, network, 1),
        search_address: (Ipv4Addr::LOCALHOST, 0).into(),
        client: Ipv4Addr::new(127, 0, network, 9),
    });
    assert_eq!(Gateway::choose(&gateways, Ipv4Addr::UNSPECIFIED).unwrap().ip, gateways[0].ip);
    assert_eq!(Gateway::choose(&gateways, gateways[1].client).unwrap().ip, gateways[1].ip);
    assert!(matches!(
        Gateway::choose(&gateways, Ipv4Addr::LOCALHOST),
        Err(ForwardError::UnreachableAddress(_))
    ));
    assert!(matches!(Gateway::choose(&[], Ipv4Addr::UNSPECIFIED), Err(ForwardError::NoGateway)));
}
