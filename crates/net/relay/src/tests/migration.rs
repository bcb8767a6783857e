use gaggle_peer::signal::ToRelay;
use gaggle_peer::{Failure, HostEvent};
use gaggle_protocol::Backup;

use super::simulation::*;

fn backup(text: &str) -> Backup {
    vec![("room".into(), text.as_bytes().into())]
}

fn backed_up_game() -> Simulation {
    let mut sim = Simulation::with_guests(3, true);
    sim.nodes[0].host().game_files = b"server/hidden.luau"[..].into();
    sim.nodes[0].host().set_backup(sim.now, backup("the traitor is Bea"));
    sim.run(200);
    sim
}

fn promoted(sim: &Simulation) -> Vec<usize> {
    (0..sim.nodes.len()).filter(|&at| sim.nodes[at].succession.is_some()).collect()
}

/// Returns the new host's node, and the backup that it has got.
fn succeed(sim: &mut Simulation, guest: usize) -> (usize, Backup) {
    let succession = sim.nodes[guest].succession.take().unwrap();
    assert_eq!(&*succession.game_files, b"server/hidden.luau");
    sim.kill(guest);
    (sim.add_host(succession.config, address(guest as u8)), succession.parts)
}

fn player_ids(node: &Node) -> Vec<String> {
    let mut players = Vec::from_iter(node.players.iter());
    players.sort();
    players.into_iter().map(|(_, (id, _))| id.clone()).collect()
}

#[test]
fn when_the_host_dies_one_guest_takes_over_and_the_others_follow_as_themselves() {
    let mut sim = backed_up_game();
    let before = player_ids(&sim.nodes[0]);
    sim.kill(0);
    sim.run(1200);
    assert_eq!(promoted(&sim), [1]);
    let (successor, parts) = succeed(&mut sim, 1);
    assert_eq!(parts, backup("the traitor is Bea"));
    assert!(sim.echoes(2, b"two") && sim.echoes(3, b"three"));
    assert_eq!(player_ids(&sim.nodes[successor]), before[1..]);

    sim.run(10_000);
    assert!(promoted(&sim).is_empty());
    assert!(!sim.has_carried(b"traitor") && !sim.has_carried(b"hidden.luau"));
}

#[test]
fn a_host_that_quits_hands_over_its_last_state_at_once() {
    let mut sim = backed_up_game();
    sim.nodes[0].host().start_leaving();
    sim.nodes[0].host().leave(sim.now, Some(backup("the last tick")));
    sim.run(400);
    assert!(sim.nodes[0].host().is_closed());
    assert_eq!(promoted(&sim), [1]);
    assert_eq!(succeed(&mut sim, 1).1, backup("the last tick"));
}

#[test]
fn the_second_standby_takes_over_if_the_first_goes_with_the_host() {
    let mut sim = backed_up_game();
    sim.kill(0);
    sim.kill(1);
    sim.run(2800);
    assert_eq!(promoted(&sim), [2]);
}

#[test]
fn a_host_that_wakes_up_has_been_replaced_and_joins_as_its_own_player() {
    let mut sim = backed_up_game();
    sim.nodes[0].is_frozen = true;
    sim.run(2800);
    assert_eq!(promoted(&sim), [1]);
    let (successor, _) = succeed(&mut sim, 1);
    sim.nodes[0].is_frozen = false;
    sim.run(100);
    assert_eq!(sim.nodes[0].failures, [Failure::Superseded]);
    assert!(sim.nodes[0].players.is_empty());

    let restarted = sim.add_host(host_config(SECRET, true), address(0));
    assert_eq!(sim.nodes[restarted].failures, [Failure::Superseded]);
    sim.add_guest(SECRET, None, SECRET.first_host_key());
    assert!(player_ids(&sim.nodes[successor]).contains(&"local:1".into()));
}

#[test]
fn a_guest_gets_no_key_while_the_host_is_there_or_once_it_has_been_kicked() {
    let mut sim = backed_up_game();
    let take_over = |sim: &mut Simulation| {
        sim.relay.receive(sim.now, sim.socket_of(1), &ToRelay::TakeOver.to_bytes());
        sim.run(50);
    };
    take_over(&mut sim);
    assert!(promoted(&sim).is_empty());

    sim.nodes[0].host().close(1, "you are banned");
    assert!(matches!(sim.nodes[0].host().poll(), Some(HostEvent::Disconnected(1))));
    sim.run(100);
    sim.kill(0);
    sim.run(800);
    take_over(&mut sim);
    sim.run(2000);
    assert_eq!(promoted(&sim), [2]);
}

#[test]
fn without_migration_guests_are_told_that_the_host_is_gone() {
    let mut sim = Simulation::with_guests(1, false);
    sim.kill(0);
    sim.run(20_000);
    assert!(promoted(&sim).is_empty());
    assert_eq!(sim.nodes[1].failures, [Failure::HostSilent]);
}
