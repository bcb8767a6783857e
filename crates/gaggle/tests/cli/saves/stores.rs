//! One suite, on both stores. `KILLS=100` sets how often a server is killed.

use gaggle::world::{Draws, RandomKey};

use super::*;

on_both_stores! {
    killing_a_server_loses_no_confirmed_trade_and_no_gold,
    leaving_and_stopping_save_at_once,
    a_change_is_refused_until_it_is_declared_and_then_backed_up,
    saves_are_listed_exported_reset_and_imported,
    play_goes_on_while_the_store_fails,
    a_store_of_format_1_opens_whole,
    reloads_make_one_backup_and_old_backups_are_deleted,
    visits_to_a_game_that_saves_nothing_leave_no_rows,
    a_room_with_nothing_saved_leaves_no_rows,
}

fn killing_a_server_loses_no_confirmed_trade_and_no_gold(bank: Bank) {
    bank.write("client/it.luau", "each_tick('act', function() send.Act({}) end)");
    bank.write(
        "server/it.luau",
        "on.SceneStarted(function(event) if not event.restored then world.all({ 'Purse' })[1].Purse.gold = 5000 end end)
         on.Act(function(_, player)
            local all = world.all({ 'Purse' })
            local other = if math.random(#all) == 1 then world.spawn('pouch') else all[math.random(#all)]
            local from, to = table.unpack(if math.random(2) == 1 then { player, other } else { other, player })
            local amount = if math.random(4) == 1 then from.Purse.gold else math.random(0, from.Purse.gold)
            from.Purse.gold -= amount
            to.Purse.gold += amount
            if other.Purse.gold == 0 and not other:has('Player') then other:despawn() end
            player.Purse.turns += 1
            world.Bank.turns += 1
            world.save(`{world.Bank.turns}`)
            if math.random(40) == 1 then player:send_to('main') end
         end)
         on.Saved(function(event) print(`confirmed {event.name}`) end)",
    );
    let mut server = bank.serve(&["--lease-seconds", "1"]);
    let (address, players) = (
        server.address.to_string(),
        ["Ann", "Bo", "Cy", "Di"].map(|name| bank.join(&server.link, name).unwrap()),
    );
    let mut draws = Draws::new(RandomKey::from_seed(1), 0, 0);
    for _ in 0..std::env::var("KILLS").map_or(8, |kills| kills.parse().unwrap()) {
        server.process.wait_for("confirmed");
        thread::sleep(Duration::from_secs_f64(draws.unit() * 0.7));
        server.process.signal("KILL");
        server.process.exit_status();
        let confirmed = server
            .process
            .log()
            .lines()
            .filter_map(|line| line.split("confirmed ").nth(1)?.parse::<u64>().ok())
            .max()
            .unwrap();
        let saved = bank.export();
        assert_eq!(total(&saved, "Purse.gold"), 5000);
        assert_eq!(total(&saved, "Bank.turns"), total(&saved, "Purse.turns"));
        assert!(total(&saved, "Bank.turns") >= confirmed);
        server = bank.serve(&["--bind", &address, "--lease-seconds", "1"]);
    }
    assert!(players.iter().all(Player::is_playing));
}

fn leaving_and_stopping_save_at_once(bank: Bank) {
    bank.write("game.toml", &format!("{SETTINGS}[saves]\ninterval_ms = 600000"));
    bank.write(
        "server/it.luau",
        "on.PlayerLeft(function(event) event.player.Purse.gold += 1 world.Bank.turns += 1 end)",
    );
    let server = bank.serve(&[]);
    let [ann, bo] = ["Ann", "Bo"].map(|name| bank.join(&server.link, name).unwrap());
    drop(ann);
    wait_until(|| total(&bank.export(), "Purse.gold") == 1);
    assert!(bank.run(&["saves", "reset", "game"]).stderr.contains("another server has them open"));
    stop(server);
    assert_eq!(bo.ending(), "the server has shut down");
    assert_eq!(["Purse.gold", "Bank.turns"].map(|field| total(&bank.export(), field)), [2, 2]);
}

fn a_change_is_refused_until_it_is_declared_and_then_backed_up(bank: Bank) {
    assert!(bank.play_alone().stderr.contains("visit 1 of 1"));
    bank.write("schema.toml", &SCHEMA.replace("u32", "f64"));
    assert!(bank.play_alone().stderr.contains("visit 2 of 2"));
    let before = bank.export();

    bank.write("schema.toml", &SCHEMA.replace("gold", "coins"));
    let refused = bank.play_alone();
    assert!(refused.status == 1 && refused.stderr.contains("`Purse.gold` is saved"), "{}", refused.stderr);
    assert_eq!(bank.export(), before);
    bank.write("migrations.toml", "[[migrations]]\nrename = { 'Purse.gold' = 'Purse.coins' }");
    let migrated = bank.play_alone().stderr;
    assert!(migrated.contains("backup 2 has been made") && migrated.contains("visit 3 of 3"), "{migrated}");
    assert_eq!(
        serde_json::from_str::<Json>(&bank.succeed(&["saves", "export", "game", "--backup", "2"]).stdout)
            .unwrap(),
        before
    );

    let mut server = bank.serve(&[]);
    bank.write("schema.toml", SCHEMA);
    server.process.signal("HUP");
    server.process.wait_for("`Purse.coins` is saved");
}

fn saves_are_listed_exported_reset_and_imported(bank: Bank) {
    bank.play_alone();
    let (before, list) = (bank.export(), bank.succeed(&["saves", "list", "game"]).stdout);
    assert!(
        list.contains("room    main  in the scene \"main\", with 1 entities")
            && list.contains("local:1  \"Player 1\""),
        "{list}"
    );
    bank.succeed(&["saves", "export", "game", "-o", "all.json"]);
    bank.write("tests/it.luau", "test('it', function(t) t.join('Ann') assert(world.Bank.turns == 1) end)");
    bank.succeed(&["test", "game"]);
    bank.succeed(&["bench", "game", "--players", "2", "--ticks", "2"]);
    assert_eq!(bank.export(), before);

    for (reset, expected) in [
        (&["--room", "main"][..], "visit 2 of 1"),
        (&["--player", "local:1"], "visit 1 of 2"),
        (&[], "visit 1 of 1"),
    ] {
        bank.succeed(&[&["saves", "reset", "game"], reset].concat());
        assert!(bank.play_alone().stderr.contains(expected), "{reset:?}");
    }
    fs::write(bank.machine.path("wrong.json"), before.to_string().replace("Purse.gold", "Purse.golf"))
        .unwrap();
    assert!(bank.run(&["saves", "import", "wrong.json", "game"]).stderr.contains("`Purse.golf`"));
    assert!(bank.succeed(&["saves", "import", "all.json", "game"]).stdout.contains("backup 4"));
    assert_eq!(bank.export(), before);
}

/// PostgreSQL is stopped. For SQLite, the server may write no file, as on a full disk, and gets SIGXFSZ when it tries.
fn play_goes_on_while_the_store_fails(mut bank: Bank) {
    bank.write("server/tick.luau", "each_tick('it', function() if time.tick % 10 == 0 then world.Bank.turns += 1 print('ticking') world.save(`durable {time.tick}`) end end)");
    let mut server = bank.serve(&[]);
    let (ann, id) = (bank.join(&server.link, "Ann").unwrap(), server.process.id().to_string());
    let limit =
        |size: &str| assert!(Command::new("prlimit").args(["--pid", &id, size]).status().unwrap().success());
    bank.postgres.as_mut().map_or_else(|| limit("--fsize=1:"), Postgres::stop);

    server.process.wait_for("cannot be saved");
    (0..3).for_each(|_| drop(server.process.wait_for("ticking")));
    let again = bank.join(&server.link, "Ann").unwrap();
    assert_eq!(ann.ending(), "you have joined from somewhere else");
    assert!(!server.process.log().split("cannot be saved").nth(1).unwrap().contains("durable"));
    assert!(metric(&server, "unsaved_rooms") == 1.0 && ask(&server, "/healthz").starts_with("HTTP/1.1 200"));

    bank.postgres.as_mut().map_or_else(|| limit("--fsize=unlimited:"), Postgres::start);
    server.process.wait_for("is saved again");
    server.process.wait_for("durable");
    assert!(again.is_playing() && metric(&server, "lost_rooms_total") == 0.0);
    stop(server);
}

fn reloads_make_one_backup_and_old_backups_are_deleted(bank: Bank) {
    let backups = || {
        let list = bank.succeed(&["saves", "list", "game"]).stdout;
        Vec::from_iter(
            list.lines()
                .filter_map(|line| line.strip_prefix("backup  ")?.split(' ').next()?.parse::<u32>().ok()),
        )
    };
    let mut server = bank.serve(&[]);
    for count in 1..=3 {
        let more =
            String::from_iter((0..count).map(|it| format!("\nfield{it} = {{ type = 'u8', saved = true }}")));
        bank.write("schema.toml", &format!("{SCHEMA}\n[resources.More]{more}"));
        server.process.signal("HUP");
        server.process.wait_for("reloaded");
    }
    stop(server);
    assert_eq!(backups(), [1]);

    bank.succeed(&["saves", "export", "game", "-o", "all.json"]);
    // The first of a day would be kept for a week.
    bank.execute("UPDATE gaggle_backups SET made_at = 0");
    for _ in 0..10 {
        bank.succeed(&["saves", "import", "all.json", "game"]);
    }
    assert_eq!(backups(), Vec::from_iter(2..=11));
    assert_eq!(bank.count("gaggle_settings WHERE name LIKE 'shape of backup%'"), 10);
}

/// Each of two players passes through a room with a code and a zone. One then leaves, and the other is there when the server stops.
fn visit_rooms(bank: &Bank) {
    let script = "on.PlayerJoined(function(event)
        if world.scene() == 'main' then event.player:send_to(`cave/{world.Room.name}`) else print('arrived') end end)";
    bank.write("server/it.luau", script);
    let mut server = bank.serve(&[]);
    let [ann, _bo] = ["ann", "bo"].map(|name| bank.join(&in_room(&server, name), name).unwrap());
    (0..2).for_each(|_| drop(server.process.wait_for("arrived")));
    drop(ann);
    stop(server);
}

fn visits_to_a_game_that_saves_nothing_leave_no_rows(bank: Bank) {
    bank.write("schema.toml", &SCHEMA.replace(", saved = true", ""));
    visit_rooms(&bank);
    let tables = ["gaggle_parts", "gaggle_players", "gaggle_leases", "gaggle_servers"];
    assert_eq!(tables.map(|table| bank.count(table)), [0; 4]);

    // A crash leaves such rows, and they tell where their players are to go back to.
    bank.execute(
        "INSERT INTO gaggle_players (id, seen_at) VALUES ('long ago', 0), ('just now', 9000000000000)",
    );
    stop(bank.serve(&[]));
    assert_eq!([bank.count("gaggle_players"), bank.count("gaggle_players WHERE id = 'just now'")], [1, 1]);
}

fn a_room_with_nothing_saved_leaves_no_rows(bank: Bank) {
    bank.write("schema.toml", "[components.Purse]\ngold = { type = 'u32', saved = true }");
    ["scenes/main.toml", "scenes/cave.toml"].into_iter().for_each(|scene| bank.write(scene, ""));
    visit_rooms(&bank);
    assert_eq!(["gaggle_players", "gaggle_leases", "gaggle_parts"].map(|table| bank.count(table)), [2, 0, 0]);
}

/// What a release has written must open in every later one. A new format gets a new fixture, and this one stays.
fn a_store_of_format_1_opens_whole(bank: Bank) {
    let (fixture, sql) =
        (repository().join("crates/gaggle/tests/format-1"), include_str!("../../format-1/saves.sql"));
    bank.execute(sql);
    let log = bank.succeed(&["run", fixture.to_str().unwrap(), "--headless", "--frames", "60"]).stderr;
    assert!(log.contains("all is as it was") && !log.contains("ERROR"), "{log}");
}

#[test]
fn by_default_a_game_is_saved_in_the_home_and_only_one_server_opens_it() {
    let bank = Bank::in_sqlite();
    let mut server = bank.machine.serve(&[]);
    let file =
        server.process.log().split("the saves are in ").nth(1).unwrap().lines().next().unwrap().to_owned();
    assert!(Path::new(&file).starts_with(bank.machine.path("data/gaggle/saves")));
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&fs::metadata(&file).unwrap().permissions()) & 0o777,
        0o600
    );
    let second = bank.machine.run(&["serve", "game", "--bind", "127.0.0.1:0"]);
    assert!(
        second.status == 1 && second.stderr.contains("another server has them open"),
        "{}",
        second.stderr
    );
    let _ann = bank.join(&server.link, "Ann").unwrap();
    server.process.wait_for("visit 1 of 1");
    stop(server);

    fs::write(&file, "not a database, but someone's notes").unwrap();
    assert_eq!(bank.machine.run(&["serve", "game", "--bind", "127.0.0.1:0"]).status, 1);
    assert_eq!(fs::read_to_string(&file).unwrap(), "not a database, but someone's notes");
}

#[test]
fn a_game_that_gains_its_first_saved_field_during_play_is_saved_from_then_on() {
    let bank = Bank::in_sqlite();
    bank.write("schema.toml", &SCHEMA.replace(", saved = true", ""));
    let mut server = bank.machine.serve(&[]);
    let _ann = bank.join(&server.link, "Ann").unwrap();
    assert!(!bank.machine.path("data/gaggle/saves").exists());
    bank.write("schema.toml", SCHEMA);
    server.process.signal("HUP");
    server.process.wait_for("reloaded");
    stop(server);
    bank.write("game.toml", &SETTINGS.replace("Bank", "A new title"));
    let mut server = bank.machine.serve(&[]);
    let _ann = bank.join(&server.link, "Ann").unwrap();
    server.process.wait_for("visit 2 of 2");
}

#[test]
fn a_reload_is_checked_against_what_is_not_saved_yet_too() {
    let bank = Bank::in_sqlite();
    bank.write("game.toml", &format!("{SETTINGS}[saves]\ninterval_ms = 600000"));
    bank.write("server/it.luau", "on.SceneStarted(function() world.Bank.turns = 5000 end)");
    let mut server = bank.serve(&[]);
    bank.write("schema.toml", &SCHEMA.replace("u32", "u8"));
    server.process.signal("HUP");
    server.process.wait_for("the saved `Bank.turns` must be from 0 to 255, not 5000");
}

#[test]
fn what_is_nearly_a_url_is_not_taken_for_a_file() {
    for saves in [
        "host=127.0.0.1 password=PASSWORD",
        "postgres:/me:PASSWORD@127.0.0.1",
        "postgres://me:x@PASSWORD@127.0.0.1/it",
        "mysql://me:PASSWORD@127.0.0.1",
    ] {
        assert_eq!(Bank { saves: saves.into(), ..Bank::in_sqlite() }.play_alone().status, 2, "{saves}");
    }
}

#[test]
fn a_recording_starts_from_the_save_that_its_room_did() {
    let bank = Bank::in_sqlite();
    bank.play_alone();
    bank.succeed(&["run", "game", "--headless", "--frames", "9", "--record", "it.recording"]);
    let before = bank.export();
    assert!(bank.succeed(&["replay", "it.recording", "--verify"]).stderr.contains("visit 2 of 2"));
    assert_eq!(bank.export(), before);
}
