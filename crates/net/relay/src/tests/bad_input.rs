use gaggle_peer::signal::{Payload, ToRelay, VERSION};
use gaggle_peer::{Failure, HostSecret, NetworkEvent};
use gaggle_transport::message_queue;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::simulation::*;

fn join() -> ToRelay<'static> {
    ToRelay::Join { code: SECRET.code(), guest: 77 }
}

#[test]
fn a_flooding_a_silent_and_a_senseless_peer_each_end_with_a_reason() {
    let mut sim = Simulation::with_guests(1, false);
    sim.has_udp = false;

    let (id, mut queue) = sim.raw_socket(address(9), &join());
    let sent = (0..10_000).take_while(|_| sim.relay.receive(sim.now, id, &ToRelay::Ping.to_bytes())).count();
    assert!(sent < 5000);
    assert_eq!(refusal(&mut queue), Some(Failure::Flood));

    let (id, mut queue) = sim.raw_socket(address(9), &join());
    sim.relay.receive(sim.now, id, &ToRelay::Packet { guest: 0, payload: Payload(b"\xff") }.to_bytes());
    sim.run(50);
    assert_eq!(refusal(&mut queue), Some(Failure::Malformed));

    let (_, mut joined) = sim.raw_socket(address(9), &join());
    let (sender, mut mute) = message_queue(8);
    sim.relay.add_socket(sim.now, sender, address(9));
    sim.run(6100);
    assert_eq!(refusal(&mut mute), Some(Failure::Silent));
    sim.run(10_000);
    assert_eq!(refusal(&mut joined), Some(Failure::Silent));
    assert!(sim.echoes(1, b"unharmed"));
}

#[test]
fn a_guest_who_floods_its_path_is_sent_away() {
    let mut sim = Simulation::with_guests(2, false);
    for _ in 0..4000 {
        sim.nodes[1].guest().send(sim.now, b"flood");
    }
    sim.run(100);
    assert_eq!(sim.nodes[1].reasons, [Failure::Flood.to_string()]);
    assert!(sim.echoes(2, b"unharmed"));
}

#[test]
fn another_version_is_told_which_side_is_behind() {
    let mut sim = Simulation::with_guests(0, false);
    for (version, failure) in [(VERSION - 1, Failure::NewerRelay), (VERSION + 1, Failure::OlderRelay)] {
        let (sender, mut queue) = message_queue(8);
        let id = sim.relay.add_socket(sim.now, sender, address(9));
        sim.relay.receive(sim.now, id, &ToRelay::Version(version).to_bytes());
        assert_eq!(refusal(&mut queue), Some(failure));
    }
}

#[derive(Clone, Debug)]
enum Damage {
    /// Small bytes are the likeliest to be tags and lengths.
    Invent(Vec<u8>),
    Change(Index, Vec<(Index, u8)>),
    Cut(Index, Index),
}

fn damage() -> impl Strategy<Value = Damage> {
    let byte = || prop_oneof![0..12u8, any::<u8>()];
    prop_oneof![
        prop::collection::vec(byte(), 0..120).prop_map(Damage::Invent),
        (any::<Index>(), prop::collection::vec((any::<Index>(), byte()), 0..3))
            .prop_map(|(message, changes)| Damage::Change(message, changes)),
        any::<(Index, Index)>().prop_map(|(message, len)| Damage::Cut(message, len)),
    ]
}

impl Damage {
    fn bytes(self, real: &[Vec<u8>]) -> Vec<u8> {
        match self {
            Self::Invent(bytes) => bytes,
            Self::Change(message, changes) => {
                let mut bytes = message.get(real).clone();
                for (at, byte) in changes {
                    *at.get_mut(&mut bytes) = byte;
                }
                bytes
            }
            Self::Cut(message, len) => {
                let bytes = message.get(real);
                bytes[..len.index(bytes.len())].into()
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(18), failure_persistence: None, ..Default::default()
    })]

    /// The damaged messages go to the relay from a host, its guests and new sockets, and to those peers from the relay and
    /// from their paths.
    #[test]
    fn no_message_breaks_the_relay_a_peer_or_another_game(
        steps in prop::collection::vec((damage(), 0..3usize, 0..4u8), 1..60),
    ) {
        let mut sim = Simulation::with_guests(2, true);
        sim.nodes[0].host().set_backup(sim.now, Vec::new());
        let real = sim.traffic.clone();
        let other = HostSecret([2; 32]);
        sim.has_udp = false;
        sim.add_host(host_config(other, false), address(100));
        let bystander = sim.add_guest(other, None, [9; 32]);
        let sockets = [0, 1, 2].map(|node| sim.socket_of(node));

        for (damage, node, route) in steps {
            let bytes = damage.bytes(&real);
            match route {
                0 => _ = sim.relay.receive(sim.now, sockets[node], &bytes),
                1 => _ = ToRelay::read(&bytes).map(|greeting| sim.raw_socket(address(200), &greeting)),
                2 => sim.nodes[node].peer().handle(sim.now, NetworkEvent::RelayMessage(&bytes)),
                _ => sim.nodes[node].peer().handle(sim.now, NetworkEvent::PathPacket(1, &bytes)),
            }
            sim.run(30);
        }
        prop_assert!(sim.echoes(bystander, b"unharmed"));
    }
}
