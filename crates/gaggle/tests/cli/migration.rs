//! Host migration between real processes.

use std::thread;
use std::time::{Duration, Instant};

use super::processes::{BOUND, Machine, Process, Relay, RelayedHost};
use super::*;

/// In each tick, the server says a count that is hidden and unsaved, and the id of each player who is connected.
const COUNTER: &str = "each_tick('count', function()
    world.Vault.count += 1
    local here = {}
    for _, e in world.all({ 'Player' }) do
        if e.Player.connected then table.insert(here, `{e.Player.name}={e.id}`) end
    end
    table.sort(here)
    print(`count {world.Vault.count}; {#here} here: {table.concat(here, ' ')}.`)
end)";
const TOOK_OVER: &str = "hosts the game now";

struct Party {
    machine: Machine,
    relay: Relay,
    host: RelayedHost,
    /// Each has a machine of its own.
    guests: Vec<(Machine, Process)>,
    /// The players, the host first, as the server lists them.
    roster: String,
}

fn host_command(machine: &Machine, relay: &Relay) -> Command {
    machine.command(&["host", "game", "--headless", "--name", "Ann", "--relay", &relay.url])
}

fn count_in(line: &str) -> u32 {
    line.split("count ").nth(1).unwrap().split(';').next().unwrap().parse().unwrap()
}

/// A room that is closing ticks on for a moment after all its players have gone, and those last counts are left out.
fn counts(process: &Process) -> Vec<u32> {
    let log = process.log();
    let lines = Vec::from_iter(log.lines().filter(|line| line.contains(" here: ")));
    let played = lines.iter().rposition(|line| !line.contains("; 0 here")).map_or(0, |last| last + 1);
    lines[..played].iter().copied().map(count_in).collect()
}

impl Party {
    fn start(guests: &[&str]) -> Self {
        let machine = Machine::new();
        edit(machine.path("game/game.toml"), |text| text.replace("[network]", "[network]\nmigrate = true"));
        edit(machine.path("game/schema.toml"), |text| {
            text + "\n[resources.Vault]\nseen_by = 'server'\ncount = 'u32'"
        });
        fs::write(machine.path("game/server/count.luau"), COUNTER).unwrap();
        let relay = Relay::start(&machine, &[]);
        let mut host = RelayedHost::start(host_command(&machine, &relay));
        let join = |name: &&str| {
            let machine = Machine::new();
            let process = machine.join(&host.link, &["--name", name]);
            (machine, process)
        };
        let guests = Vec::from_iter(guests.iter().map(join));
        let everyone = format!("{} here: ", guests.len() + 1);
        let roster = host.process.wait_for(&everyone).split_once(&everyone).unwrap().1.to_owned();
        // A few backups later, one holds them all.
        for _ in 0..60 {
            host.process.wait_for(&everyone);
        }
        Self { machine, relay, host, guests, roster }
    }

    fn wait_for_successor(&mut self) -> &mut Process {
        let start = Instant::now();
        let index = loop {
            let logs = Vec::from_iter(self.guests.iter().map(|(_, guest)| guest.log()));
            if let Some(index) = logs.iter().position(|log| log.contains(TOOK_OVER)) {
                break index;
            }
            assert!(
                start.elapsed() < BOUND,
                "nobody took over from:\n{}\n{}",
                self.host.process.log(),
                logs.join("\n")
            );
            thread::sleep(Duration::from_millis(10));
        };
        &mut self.guests[index].1
    }
}

#[test]
fn when_the_host_is_killed_a_guest_takes_over_and_the_host_returns_as_a_guest() {
    let mut party = Party::start(&["Bo", "Cy", "Di"]);
    assert!(party.guests.iter().all(|(_, guest)| counts(guest).is_empty()));
    party.host.process.signal("KILL");
    party.host.process.exit_status();
    let last = *counts(&party.host.process).last().unwrap();

    let roster = party.roster.clone();
    let successor = party.wait_for_successor();
    successor.wait_for(&format!("3 here: {}", roster.split_once(' ').unwrap().1));
    assert!((2..=last + 1).contains(&counts(successor)[0]), "{last}: {}", successor.log());

    let mut returned = Process::start(host_command(&party.machine, &party.relay));
    party.wait_for_successor().wait_for(&format!("4 here: {roster}"));
    returned.player();
    assert!(counts(&returned).is_empty(), "{}", returned.log());

    let _ed = party.machine.join(&party.host.code, &["--name", "Ed", "--relay", &party.relay.url]);
    party.wait_for_successor().wait_for("5 here: ");
    assert_eq!((party.relay.metric("games"), party.relay.metric("migrations_total")), (1, 1));
    for (machine, _) in &party.guests {
        assert!(!machine.path("data/gaggle/saves").exists());
    }
}

#[test]
fn hosts_that_quit_one_after_another_lose_no_tick() {
    let mut party = Party::start(&["Bo", "Cy"]);
    party.host.process.signal("TERM");
    assert_eq!(party.host.process.exit_status(), Some(0));
    let mut all = counts(&party.host.process);
    assert_ne!(RelayedHost::start(host_command(&party.machine, &party.relay)).code, party.host.code);

    for players in [2, 1] {
        let successor = party.wait_for_successor();
        for _ in 0..60 {
            successor.wait_for(&format!("{players} here: "));
        }
        successor.signal("TERM");
        assert_eq!(successor.exit_status(), Some(0), "{}", successor.log());
        all.extend(counts(successor));
        party.guests.retain(|(_, guest)| !guest.log().contains(TOOK_OVER));
    }
    assert_eq!(all, Vec::from_iter(1..=all.len() as u32));
}

#[test]
fn without_migration_the_guests_are_told_that_the_game_is_over() {
    let machine = Machine::new();
    let relay = Relay::start(&machine, &[]);
    let mut host = RelayedHost::start(host_command(&machine, &relay));
    let mut bo = machine.join(&host.link, &["--name", "Bo"]);
    bo.player();
    host.process.signal("TERM");
    assert_eq!(bo.exit_status(), Some(0), "{}", bo.log());
    assert_eq!(host.process.exit_status(), Some(0));
    assert!(!bo.log().contains(TOOK_OVER) && machine.refusal(&host.link).contains("no game has this code"));
}
