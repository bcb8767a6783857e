//! Servers that share a PostgreSQL.

use std::collections::BTreeMap;

use super::*;

const OPTIONS: [&str; 4] = ["--lease-seconds", "3", "--max-rooms", "2"];
const NAMES: [&str; 6] = ["A", "B", "C", "D", "E", "F"];

/// Each player comes with 100 gold, trades with each room's pouch, and goes on once that is durable.
const WANDER: &str = "local ROOMS = { 'main', 'cave', 'cave/2', 'cave/3', 'cave/4' }
    on.PlayerJoined(function(event)
        local player, pouch = event.player, world.all({ 'Purse', without = { 'Player' } })[1]
        local both = (if event.restored then player.Purse.gold else 100) + pouch.Purse.gold
        player.Purse.gold = math.random(0, both)
        pouch.Purse.gold = both - player.Purse.gold
        player.Purse.turns += 1
        world.Bank.turns += 1
        world.save(`confirmed {player.Player.name} {player.Purse.turns}`, player)
    end)
    on.Saved(function(event) print(event.name) if event.entity then event.entity:start_timer('go', math.random(100, 500)) end end)
    on.TimerFired(function(event) event.entity:send_to(ROOMS[math.random(#ROOMS)]) end)";

/// Each player's confirmed visits. One that is there twice would be two copies of a player, or a confirmed visit that was lost.
fn visits(servers: &[Server]) -> BTreeMap<String, Vec<u64>> {
    let mut visits = BTreeMap::<_, Vec<_>>::from_iter(NAMES.map(|name| (name.into(), Vec::new())));
    for line in String::from_iter(servers.iter().map(|server| server.process.log())).lines() {
        if let Some((name, visit)) = line.split("confirmed ").nth(1).and_then(|rest| rest.split_once(' ')) {
            let (known, visit) = (visits.get_mut(name).unwrap(), visit.parse().unwrap());
            assert!(!known.contains(&visit), "{name} has made visit {visit} twice");
            known.push(visit);
        }
    }
    visits
}

/// Waits until everyone has made three more visits, and audits the store all the while.
#[track_caller]
fn all_go_on(bank: &Bank, servers: &[Server], players: &mut Vec<Player>) {
    let before = visits(servers);
    wait_until(|| {
        assert_eq!(players.extract_if(.., |player| !player.is_playing()).next().map(Player::ending), None);
        let (now, saved) = (visits(servers), bank.export());
        let saved_players = saved["players"].as_object().unwrap();
        assert_eq!(total(&saved, "Purse.gold"), 100 * saved_players.len() as u64);
        assert_eq!(total(&saved, "Bank.turns"), total(&saved, "Purse.turns"));
        for (name, confirmed) in now.iter().filter_map(|(name, visits)| Some((name, *visits.iter().max()?))) {
            assert!(
                total(saved_players.values().find(|player| player["name"] == **name).unwrap(), "Purse.turns")
                    >= confirmed
            );
        }
        thread::sleep(Duration::from_millis(200));
        NAMES.iter().all(|&name| now[name].len() >= before[name].len() + 3)
    });
}

#[test]
fn players_are_neither_doubled_nor_lost_whatever_fails() {
    let mut bank = Bank::in_postgres();
    bank.write("server/it.luau", WANDER);
    let mut servers = [(); 3].map(|()| bank.serve(&OPTIONS));
    let mut players = Vec::from_iter(
        NAMES.iter().zip(servers.iter().cycle()).map(|(name, server)| bank.join(&server.link, name).unwrap()),
    );
    while servers.iter().any(|server| metric(server, "rooms") == 0.0) {
        all_go_on(&bank, &servers, &mut players);
    }

    servers[0].process.signal("KILL");
    all_go_on(&bank, &servers, &mut players);

    servers[1].process.signal("STOP");
    all_go_on(&bank, &servers, &mut players);
    servers[1].process.signal("CONT");
    servers[1].process.wait_for("is gone, so it goes on from its last checkpoint");
    all_go_on(&bank, &servers, &mut players);

    bank.postgres.as_mut().unwrap().stop();
    servers[2].process.wait_for("the store cannot be used");
    thread::sleep(Duration::from_secs(4));
    bank.postgres.as_mut().unwrap().start();
    all_go_on(&bank, &servers, &mut players);

    servers[2].process.signal("TERM");
    assert_eq!(servers[2].process.exit_status(), Some(0));
    all_go_on(&bank, &servers, &mut players);
}

#[test]
fn any_link_leads_to_the_one_server_that_has_the_room() {
    let bank = Bank::in_postgres();
    let mut first = bank.serve(&[]);
    fs::remove_dir_all(bank.machine.path("data")).unwrap();
    let mut second = bank.serve(&[]);
    assert_eq!(first.link.split_once('#').unwrap().1, second.link.split_once('#').unwrap().1);
    let ann = bank.join(&second.link, "Ann").unwrap();
    first.process.wait_for("Ann is in main");
    assert_eq!([metric(&second, "rooms"), metric(&second, "redirects_total")], [0.0, 1.0]);

    let _again = bank.join(&format!("{},room=own", second.link), "Ann").unwrap();
    assert_eq!(ann.ending(), "you have joined from somewhere else");
    second.process.wait_for("Ann is in own (main) from <main>, visit 2 of 1");
    let _native = bank.machine.join(&second.link, &["--name", "Bo", "--transport", "quic"]);
    first.process.wait_for("Bo is in main");

    bank.write("game.toml", &SETTINGS.replace("Bank", "Chess"));
    assert!(
        bank.run(&["serve", "game", "--bind", "127.0.0.1:0"])
            .stderr
            .contains("each game needs a database of its own")
    );
}

#[test]
fn players_follow_a_rolling_update_and_a_migration_waits_for_the_old_servers() {
    let bank = Bank::in_postgres();
    let mut old = bank.serve(&[]);
    bank.write("client/new.luau", "-- This makes another version.");
    let mut new = bank.serve(&[]);
    let ann = bank.join(&new.link, "Ann").unwrap();
    old.process.wait_for("Ann is in main");
    stop(old);
    new.process.wait_for("Ann is in main (main) from <>, visit 2 of 2");
    assert!(ann.is_playing());

    bank.write("schema.toml", &SCHEMA.replace("u32", "f64"));
    assert!(
        bank.run(&["serve", "game", "--bind", "127.0.0.1:0"])
            .stderr
            .contains("other servers have to be stopped first")
    );
}

#[test]
fn a_full_server_sends_a_player_to_one_that_has_an_empty_room() {
    let bank = Bank::in_postgres();
    bank.write("game.toml", &format!("{SETTINGS}[network]\nidle_ms = 600000"));
    let [mut first, mut second] = [(); 2].map(|()| bank.serve(&["--max-rooms", "1"]));
    let _ann = bank.join(&in_room(&second, "one"), "Ann").unwrap();
    second.process.wait_for("Ann is in one");
    let _bo = bank.join(&in_room(&second, "two"), "Bo").unwrap();
    first.process.wait_for("Bo is in two");
    assert!(bank.join(&in_room(&second, "three"), "Cy").err().unwrap().contains("no more rooms"));
}

#[test]
fn a_ban_holds_on_every_server_until_the_one_that_made_it_stops() {
    let bank = Bank::in_postgres();
    let ban = "on.PlayerJoined(function(event) if world.Room.name == 'main' then event.player:ban() end end)";
    bank.write("server/ban.luau", ban);
    let [mut first, second] = [(); 2].map(|()| bank.serve(&[]));
    assert!(bank.join(&first.link, "Mal").map_or_else(|why| why, Player::ending).contains("banned"));
    first.process.wait_for("Mal is in main");
    assert!(bank.join(&in_room(&second, "other"), "Mal").err().unwrap().contains("banned"));
    stop(first);
    assert!(bank.join(&in_room(&second, "other"), "Mal").is_ok());
}
