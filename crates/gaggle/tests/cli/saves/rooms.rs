//! Many rooms in one server.

use super::*;

#[test]
fn players_fill_the_public_rooms_or_go_by_a_code() {
    let bank = Bank::in_sqlite();
    let mut server = bank.serve(&["--max-players", "2", "--max-rooms", "3"]);
    let mut players = Vec::new();
    for (name, code, room) in [
        ("A", "", "main "),
        ("B", "Geese", "geese "),
        ("C", "", "main "),
        ("D", "", "main-2"),
        ("E", "geese", "geese "),
    ] {
        players.push(bank.join(&in_room(&server, code), name).unwrap());
        server.process.wait_for(&format!("{name} is in {room}"));
    }
    for (code, why) in [
        ("geese", "the room is full: it takes 2"),
        ("ducks", "no more rooms"),
        ("cave", "only the game sends"),
        ("a/b", "a room's code has"),
    ] {
        assert!(bank.join(&in_room(&server, code), "F").err().unwrap().contains(why), "{code}");
    }
    assert_eq!([metric(&server, "rooms"), metric(&server, "players")], [3.0, 5.0]);
}

#[test]
fn a_second_login_takes_over_even_from_another_room() {
    let bank = Bank::in_sqlite();
    let mut server = bank.serve(&[]);
    let [first, second, _third] =
        ["one", "one", "two"].map(|code| bank.join(&in_room(&server, code), "Ann").unwrap());
    assert_eq!([first.ending(), second.ending()], ["you have joined from somewhere else"; 2]);
    server.process.wait_for("Ann is in two (main) from <one>, visit 2 of 1");
}

#[test]
fn a_player_is_sent_on_with_their_fields_and_an_idle_room_saves_and_stops() {
    let bank = Bank::in_sqlite();
    bank.write("game.toml", &format!("{SETTINGS}[network]\nidle_ms = 1000"));
    bank.write("server/go.luau", "on.Saved(function() for _, e in world.all({ 'Player' }) do if e.Purse.turns == 1 then e:send_to('cave/7') end end end)");
    let mut server = bank.serve(&[]);
    let ann = bank.join(&server.link, "Ann").unwrap();
    server.process.wait_for("Ann is in cave/7 (cave) from <main>, visit 2 of 1");
    drop(ann);
    wait_until(|| metric(&server, "rooms") == 0.0);
    let _players = ["Ann", "Bo"].map(|name| bank.join(&server.link, name).unwrap());
    wait_until(|| {
        ["Ann is in cave/7 (cave) from <>, visit 3 of 2", "Bo is in main (main) from <>, visit 1 of 2"]
            .iter()
            .all(|it| server.process.log().contains(it))
    });
    stop(server);

    let alone = bank
        .succeed(&["run", "game", "--headless", "--frames", "60", "--players", "2", "--loss", "0.2"])
        .stderr;
    assert!(alone.contains("Player 1 is in cave/7") && alone.contains("Player 2 is in cave/7"), "{alone}");
    assert!(bank.play_alone().stderr.contains("Player 1 is in cave/7 (cave) from <>, visit 3"));
}

#[test]
fn a_room_that_never_ends_a_tick_holds_up_no_other() {
    let bank = Bank::in_sqlite();
    bank.write("game.toml", &format!("{SETTINGS}[limits]\nsteps = 4000000000"));
    let script = "on.PlayerJoined(function() world.start_timer('it', 500) end)
        on.TimerFired(function() if world.Room.name == 'stuck' then print('looping') while true do end end print('fired') end)";
    bank.write("server/it.luau", script);
    let mut server = bank.serve(&[]);
    let _ann = bank.join(&in_room(&server, "stuck"), "Ann").unwrap();
    server.process.wait_for("looping");
    let _bo = bank.join(&server.link, "Bo").unwrap();
    server.process.wait_for("fired");
    assert!(!server.process.log().split("fired").next().unwrap().contains("budget"));
}

#[test]
fn a_ban_holds_in_every_room() {
    let bank = Bank::in_sqlite();
    bank.write(
        "server/it.luau",
        "on.PlayerJoined(function(event) if world.Room.name == 'strict' then event.player:ban() end end)",
    );
    let server = bank.serve(&[]);
    for code in ["strict", ""] {
        assert!(
            bank.join(&in_room(&server, code), "Mal")
                .map_or_else(|why| why, Player::ending)
                .contains("banned")
        );
    }
}

#[test]
fn a_zone_follows_its_scene_and_no_player_is_left_in_a_room_that_leads_nowhere() {
    let bank = Bank::in_sqlite();
    let send = |room: &str| {
        bank.write("server/go.luau", &format!("on.PlayerJoined(function(event) if event.from == '' then event.player:send_to({room}) end end)"))
    };
    let play = || bank.succeed(&["run", "game", "--headless", "--frames", "20"]).stderr;
    send("'cave/1'");
    play();
    fs::rename(bank.machine.path("game/scenes/cave.toml"), bank.machine.path("game/scenes/grotto.toml"))
        .unwrap();
    bank.write("migrations.toml", "[[migrations]]\nrename_scenes.cave = 'grotto'");
    bank.write("server/go.luau", "");
    assert!(play().contains("is in grotto/1 (grotto) from <>, visit 3 of 2"));

    send("'groto'");
    assert!(bank.run(&["check", "game"]).stdout.contains("did you mean `grotto`"));
    send("'Lost'");
    assert!(play().contains("is in lost (main)"));
    bank.write("server/go.luau", "");
    assert!(play().contains("is in main (main) from <lost>"));
}

/// A player is sent from the first scene to the zone `cave/den`, and kicked wherever they have come to by their second visit.
const KICK: &str = "on.PlayerJoined(function(event) local player = event.player
    if player.Player.name == 'Mal' and player.Purse.turns == 1 and world.Room.name == 'main' then player:send_to('cave/den') end
    if player.Player.name == 'Mal' and player.Purse.turns == 2 then DISMISS end end)";

#[test]
fn a_kicked_player_is_not_put_back_in_their_zone() {
    let own_room = "player:send_to(world.Room.name) player:kick()";
    for dismissal in ["player:kick()", "player:ban()", own_room] {
        let bank = Bank::in_sqlite();
        bank.write("server/kick.luau", &KICK.replace("DISMISS", dismissal));
        let mut server = bank.serve(&[]);
        let first = bank.join(&server.link, "Mal");
        server.process.wait_for("Mal is in cave/den");
        if dismissal.contains("ban") {
            stop(server);
            server = bank.serve(&[]);
        }
        // One who was sent on as well comes back by themselves.
        let _again = if dismissal == own_room { first } else { bank.join(&server.link, "Mal") }.unwrap();
        let visit = server.process.wait_for("visit 3");
        assert!(visit.contains("Mal is in main (main) from <cave/den>"), "{dismissal}: {visit}");
    }
}

#[test]
fn a_rooms_code_does_not_undo_a_kick_but_a_public_room_and_a_script_do() {
    let bank = Bank::in_sqlite();
    let invite = "on.PlayerJoined(function(event) if world.Room.name == 'gate' then event.player:send_to('club') end end)";
    bank.write(
        "server/kick.luau",
        &(KICK.replace("DISMISS", "player:kick()").replace("== 2", "<= 2") + invite),
    );
    let mut server = bank.serve(&[]);
    let _ann = bank.join(&in_room(&server, "club"), "Ann").unwrap();
    let ending = |code| bank.join(&in_room(&server, code), "Mal").map_or_else(|why| why, Player::ending);
    assert!(ending("club").ends_with("you were kicked"));
    assert!(ending("club").ends_with("cannot join it again while it is open"));
    assert!(ending("main").ends_with("you were kicked"));
    let _back = bank.join(&in_room(&server, "main"), "Mal").unwrap();
    server.process.wait_for("Mal is in main (main) from <>, visit 3");
    let _invited = bank.join(&in_room(&server, "gate"), "Mal").unwrap();
    server.process.wait_for("Mal is in club (main) from <gate>, visit 5");
}

#[test]
fn empty_rooms_close_to_make_space_and_are_saved() {
    let bank = Bank::in_sqlite();
    bank.write("game.toml", &format!("{SETTINGS}[network]\nidle_ms = 600000"));
    let mut server = bank.serve(&["--max-rooms", "3"]);
    let ann = bank.join(&in_room(&server, "kept"), "Ann").unwrap();
    for (code, visit) in [("a", "1 of 1"), ("b", "2 of 1"), ("c", "3 of 1"), ("a", "4 of 2")] {
        let bo = bank.join(&in_room(&server, code), "Bo").unwrap();
        assert!(server.process.wait_for(&format!("Bo is in {code} ")).contains(visit));
        drop(bo);
        wait_until(|| metric(&server, "players") == 1.0);
        assert_eq!(metric(&server, "rooms"), 3.0);
    }
    assert!(!server.process.log().contains("\"main\"}: the room is empty"), "the first room goes last");
    let _others = ["x", "y"].map(|code| bank.join(&in_room(&server, code), code).unwrap());
    assert!(bank.join(&in_room(&server, "z"), "z").err().unwrap().contains("no more rooms"));
    assert!(ann.is_playing());
}

#[test]
fn errors_prints_and_joins_name_their_room() {
    let bank = Bank::in_sqlite();
    bank.write(
        "server/it.luau",
        "on.SceneStarted(function() print('started') end)
         on.PlayerJoined(function(event) if world.Room.name == 'main' then event.player:send_to('cave') else error('oops') end end)",
    );
    let server = bank.serve(&[]);
    let _ann = bank.join(&in_room(&server, "geese"), "Ann").unwrap();
    wait_until(|| server.process.log().contains("has joined"));
    for text in ["started", "oops", "\"Ann\" has joined"] {
        let log = server.process.log();
        assert!(
            log.lines().any(|line| line.contains(text) && line.contains("room{name=\"geese\"}: ")),
            "{text}: {log}"
        );
    }
    stop(server);
    let alone = bank.succeed(&["run", "game", "--headless", "--frames", "20"]).stderr;
    assert!(alone.contains("ERROR room{name=\"cave\"}: server/it.luau:2: oops"), "{alone}");
}
