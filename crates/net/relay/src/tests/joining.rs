use gaggle_peer::signal::ToRelay;
use gaggle_peer::{Failure, HostSecret};

use super::simulation::*;
use crate::RelayLimits;

#[test]
fn play_moves_to_a_path_falls_back_to_the_relay_and_is_never_readable() {
    let mut sim = Simulation::with_guests(1, false);
    for has_udp in [true, false, true] {
        sim.has_udp = has_udp;
        sim.run(600);
        let before = sim.relay.counters.websocket_packets;
        assert!(sim.echoes(1, b"the secret plan"));
        assert_eq!(sim.relay.counters.websocket_packets == before, has_udp);
        assert_eq!(sim.nodes[1].guest().uses_path(sim.now), has_udp);
    }
    assert!(!sim.has_carried(b"secret plan"));
}

#[test]
fn play_goes_on_while_the_relay_restarts_and_the_code_comes_back() {
    let mut sim = Simulation::with_guests(1, true);
    sim.nodes[0].host().set_backup(sim.now, Vec::new());
    let players = sim.nodes[0].players.clone();
    sim.stop_relay();
    for is_up in [false, true] {
        sim.is_relay_up = is_up;
        for _ in 0..20 {
            sim.run(1000);
            assert!(sim.echoes(1, b"still here"));
        }
    }
    assert_eq!(sim.nodes[0].players, players);
    assert!(sim.nodes[1].succession.is_none());
    let late = sim.add_guest(SECRET, None, [9; 32]);
    assert!(sim.echoes(late, b"by the same code"));
}

#[test]
fn a_guest_without_a_path_comes_back_after_the_relay() {
    let mut sim = Simulation::with_guests(1, false);
    sim.has_udp = false;
    sim.stop_relay();
    sim.run(15_000);
    sim.is_relay_up = true;
    sim.run(5000);
    assert!(sim.echoes(1, b"back"));
}

#[test]
fn a_pin_keeps_the_relay_from_putting_in_another_host() {
    let impostor = HostSecret([2; 32]);
    for lies_about_the_key in [false, true] {
        let mut sim = Simulation::new(RelayLimits::default());
        let host = sim.add_host(host_config(impostor, false), address(0));
        if lies_about_the_key {
            sim.relay.games.get_mut(&impostor.code()).unwrap().key = SECRET.public_key();
        }
        let guest = sim.add_guest(impostor, Some(SECRET.public_key()), [9; 32]);
        assert_eq!(sim.nodes[guest].failures, [Failure::WrongHost]);
        assert!(sim.nodes[host].players.is_empty());
    }
}

#[test]
fn a_host_that_hides_addresses_has_both_ends_use_only_turn() {
    let mut sim = Simulation::new(RelayLimits::default());
    let mut config = host_config(SECRET, false);
    config.settings.hides_addresses = true;
    sim.add_host(config, address(0));
    sim.add_guest(SECRET, None, [9; 32]);
    sim.run(200);
    assert!(sim.nodes[0].host().network.configs[&1].is_relay_only);
    assert!(sim.nodes[1].guest().network.configs[&1].is_relay_only);
    let (_, seen) = sim.nodes[0].players[&1];
    assert!(seen.is_some_and(|seen| seen != address(1)));
}

#[test]
fn a_full_relay_refuses_a_new_game_and_keeps_the_others() {
    let mut sim = Simulation::new(RelayLimits { games: 2, games_per_address: 1, ..RelayLimits::default() });
    for (secret, origin) in [(1, 0), (2, 0), (3, 1), (4, 2)] {
        sim.add_host(host_config(HostSecret([secret; 32]), false), address(origin));
    }
    let failures = Vec::from_iter(sim.nodes.iter().map(|node| node.failures.first()));
    assert_eq!(failures, [None, Some(&Failure::TooManyGames), None, Some(&Failure::RelayFull)]);
    let guest = sim.add_guest(SECRET, None, [9; 32]);
    assert!(sim.echoes(guest, b"unharmed"));
}

#[test]
fn an_address_that_guesses_codes_must_wait_a_minute() {
    let mut sim = Simulation::with_guests(0, false);
    let try_code = |sim: &mut Simulation, origin, secret| {
        let join = ToRelay::Join { code: HostSecret([secret; 32]).code(), guest: 1 };
        refusal(&mut sim.raw_socket(address(origin), &join).1)
    };
    for wrong in 10..20 {
        assert_eq!(try_code(&mut sim, 7, wrong), Some(Failure::UnknownCode));
    }
    assert_eq!(try_code(&mut sim, 7, 1), Some(Failure::TooManyTries));
    assert_eq!(try_code(&mut sim, 8, 1), None);
    sim.run(61_000);
    assert_eq!(try_code(&mut sim, 7, 1), None);
}

#[test]
fn a_game_that_has_used_its_bytes_is_told_so_and_another_plays_on() {
    let limits = RelayLimits { address_bytes_per_day: 100_000, ..RelayLimits::default() };
    let mut sim = Simulation::new(limits);
    sim.has_udp = false;
    let [greedy, modest] = [1, 2].map(|number| {
        let secret = HostSecret([number; 32]);
        sim.add_host(host_config(secret, false), address(100 + number));
        sim.add_guest(secret, None, [9; 32])
    });
    for _ in 0..60 {
        sim.echoes(greedy, &[0; 1000]);
    }
    assert_eq!(sim.nodes[greedy].reasons, [Failure::OverQuota.to_string()]);
    assert!(sim.echoes(modest, b"unharmed"));
}

#[test]
fn guests_are_told_when_the_host_ends_the_game() {
    let mut sim = Simulation::with_guests(1, false);
    sim.nodes[0].host().leave(sim.now, None);
    sim.run(100);
    assert_eq!(sim.nodes[1].reasons, [Failure::Ended.to_string()]);
    assert!(sim.relay.games.is_empty() && sim.relay.sockets.is_empty());
}
