//! Opens, renews and removes ports on mock routers.

use std::net::{Ipv4Addr, SocketAddrV4};
use std::num::NonZeroU16;

use super::mock_router::Method::{self, NatPmp, Pcp, Upnp};
use super::mock_router::{LOCAL_PORT, Mapping, MockRouter, PUBLIC_IP};
use crate::ForwardError;
use crate::router::LEASE_SECONDS;
use crate::router::Protocol::{self, Tcp, Udp};
use crate::upnp::UpnpClient;

/// Runs a test against a router for each protocol, at once because some of them wait for timeouts.
fn with_each_method(test: impl Fn(Method, MockRouter) + Sync) {
    std::thread::scope(|scope| {
        for method in [NatPmp, Pcp, Upnp] {
            let test = &test;
            let thread = std::thread::Builder::new().name(format!("{method:?}"));
            thread.spawn_scoped(scope, move || test(method, MockRouter::new(&[method]))).unwrap();
        }
    });
}

fn both(port: u16, seconds: u32) -> [(Protocol, u16, u32); 2] {
    [(Udp, port, seconds), (Tcp, port, seconds)]
}

#[test]
fn both_protocols_are_leased_until_the_drop() {
    with_each_method(|_, router| {
        let port = router.open().unwrap();
        assert_eq!(port.public_address, (PUBLIC_IP, LOCAL_PORT).into());
        assert_eq!(router.mappings(), both(LOCAL_PORT, LEASE_SECONDS));
        drop(port);
        assert_eq!(router.mappings(), []);
    });
}

#[test]
fn a_port_that_is_taken_for_either_protocol_is_replaced_for_both() {
    let cases: [fn(Protocol, u16) -> bool; 2] = [
        |protocol, port| (protocol, port) == (Udp, LOCAL_PORT),
        |protocol, port| (protocol, port) == (Tcp, LOCAL_PORT),
    ];
    with_each_method(|_, router| {
        for taken in cases {
            router.set(|state| state.taken = taken);
            let port = router.open().unwrap();
            assert_ne!(port.public_address.port(), LOCAL_PORT);
            assert_eq!(router.mappings(), both(port.public_address.port(), LEASE_SECONDS));
            drop(port);
            assert_eq!(router.mappings(), []);
        }
    });
}

#[test]
fn a_router_with_no_free_port_is_left_as_it_was() {
    with_each_method(|_, router| {
        router.set(|state| state.taken = |protocol, _| protocol == Tcp);
        assert!(matches!(router.open(), Err(ForwardError::PortTaken)));
        assert_eq!(router.mappings(), []);
    });
}

#[test]
fn a_refusal_leaves_no_mapping_and_does_not_quote_the_router() {
    with_each_method(|method, router| {
        router.set(|state| state.refuses = vec![(method, Tcp)]);
        let error = router.open().unwrap_err();
        assert!(matches!(error, ForwardError::Refused), "{error}");
        assert!(!format!("{error} {error:?}").contains("router text"));
        assert_eq!(router.mappings(), []);
    });
}

#[test]
fn upnp_is_tried_after_the_others_refuse() {
    let router = MockRouter::new(&[NatPmp, Pcp, Upnp]);
    router.set(|state| state.refuses = vec![(NatPmp, Udp), (Pcp, Udp)]);
    let _port = router.open().unwrap();
    assert_eq!(router.mappings(), both(LOCAL_PORT, LEASE_SECONDS));
}

#[test]
fn a_router_behind_another_nat_is_reported() {
    with_each_method(|_, router| {
        let shared = Ipv4Addr::new(100, 64, 3, 4);
        router.set(|state| state.external_ip = shared);
        assert!(matches!(router.open(), Err(ForwardError::CarrierGradeNat(ip)) if ip == shared));
        assert_eq!(router.mappings(), []);
    });
}

#[test]
fn a_silent_router_is_reported() {
    assert!(matches!(MockRouter::new(&[]).open(), Err(ForwardError::NoAnswer)));
}

#[test]
fn a_drop_returns_when_the_router_has_gone_silent() {
    with_each_method(|_, router| {
        let port = router.open().unwrap();
        router.set(|state| state.speaks.clear());
        drop(port);
        assert_eq!(router.mappings(), both(LOCAL_PORT, LEASE_SECONDS));
    });
}

#[test]
fn malformed_answers_are_errors() {
    let router = MockRouter::new(&[NatPmp, Pcp, Upnp]);
    let nested = "<a>".repeat(10_000).into_bytes();
    for garbage in [Vec::new(), vec![2, 0x81, 0], vec![0xff; 60], b"\x1b[2Jrouter text".to_vec(), nested] {
        router.set(|state| state.garbage = Some(garbage));
        let error = router.open().unwrap_err();
        assert!(matches!(error, ForwardError::NoAnswer | ForwardError::NoPublicAddress), "{error}");
    }
}

#[test]
fn a_lease_of_no_time_is_a_refusal() {
    let router = MockRouter::new(&[NatPmp, Pcp]);
    router.set(|state| state.max_seconds = 0);
    assert!(matches!(router.open(), Err(ForwardError::Refused)));
}

#[test]
fn a_router_with_only_permanent_leases_gets_one() {
    let router = MockRouter::new(&[Upnp]);
    router.set(|state| state.only_permanent = true);
    let port = router.open().unwrap();
    assert_eq!(router.mappings(), both(LOCAL_PORT, 0));
    drop(port);
    assert_eq!(router.mappings(), []);
}

#[test]
fn a_host_takes_over_the_mappings_of_one_that_was_killed() {
    let router = MockRouter::new(&[NatPmp, Pcp]);
    let left = Mapping { local_port: LOCAL_PORT, seconds: 5, nonce: Vec::new() };
    router.set(|state| {
        state.mappings.extend([Udp, Tcp].map(|protocol| ((protocol, LOCAL_PORT), left.clone())))
    });
    let _port = router.open().unwrap();
    assert_eq!(router.mappings(), both(LOCAL_PORT, LEASE_SECONDS));
}

#[test]
fn a_short_lease_is_renewed_even_after_a_failure() {
    for method in [NatPmp, Pcp] {
        let router = MockRouter::new(&[method]);
        router.set(|state| state.max_seconds = 2);
        let _port = router.open().unwrap();

        // This renewal gets as far as UDP. Its new lifetime shows that it happened.
        router.set(|state| (state.max_seconds, state.refuses) = (3, vec![(method, Tcp)]));
        router.wait_for(|state| state.mappings[&(Udp, LOCAL_PORT)].seconds == 3);
        router.set(|state| state.max_seconds = 4);
        router.wait_for(|state| state.mappings[&(Udp, LOCAL_PORT)].seconds == 4);

        router.set(|state| state.refuses.clear());
        router.wait_for(|state| state.mappings[&(Tcp, LOCAL_PORT)].seconds == 4);
        assert_eq!(router.mappings(), both(LOCAL_PORT, 4));
    }
}

#[test]
fn a_upnp_router_is_found_again_after_it_restarts() {
    let router = MockRouter::new(&[Upnp]);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let local_port = NonZeroU16::new(LOCAL_PORT).unwrap();
    let mut client = runtime.block_on(UpnpClient::find(router.gateway(), local_port)).unwrap();
    router.restart();
    let lease = runtime.block_on(client.map(Udp, LOCAL_PORT)).unwrap();
    assert_eq!(lease.address, SocketAddrV4::new(PUBLIC_IP, LOCAL_PORT));
    assert_eq!(router.mappings(), [(Udp, LOCAL_PORT, LEASE_SECONDS)]);
}
