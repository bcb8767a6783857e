//! Which saves a game gets when `--saves` names none, and when it gets only a copy of them.

use super::*;

/// Says how often the game has started, by its saves.
const COUNT: &str = "on.SceneStarted(function() world.Bank.turns += 1 print(`start {world.Bank.turns}`) end)";

impl Bank {
    fn counting() -> Self {
        let bank = Self::in_sqlite();
        bank.write("server/it.luau", COUNT);
        bank
    }

    /// In place of the line with the title.
    fn name(&self, lines: &str) {
        self.write("game.toml", &SETTINGS.replace("title = 'Bank'", lines));
    }

    fn serve_folder(&self, folder: &str) -> Server {
        Server::start(self.machine.command(&["serve", folder, "--bind", "127.0.0.1:0"]))
    }

    /// Serves and stops the game in this folder. Gives its count, and its link's secret.
    fn start_with_secret(&self, folder: &str) -> (u32, String) {
        let mut server = self.serve_folder(folder);
        server.process.signal("TERM");
        assert_eq!(server.process.exit_status(), Some(0), "{}", server.process.log());
        (count_in(&server.process.log()), server.link.split_once("secret=").unwrap().1.into())
    }

    fn start(&self, folder: &str) -> u32 {
        self.start_with_secret(folder).0
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.machine.path(from), self.machine.path(to)).unwrap();
    }

    fn copy(&self, from: &str, to: &str) {
        assert_eq!(finish(self.machine.confine(Command::new("cp")).args(["-r", from, to])).status, 0);
    }

    /// With `gaggle new`.
    fn make(&self, folder: &str) {
        assert_eq!(self.machine.run(&["new", folder]).status, 0);
        let folder = self.machine.path(folder);
        edit(folder.join("schema.toml"), |it| {
            it + "\n[resources.Bank]\nturns = { type = 'u32', saved = true }"
        });
        fs::write(folder.join("server/count.luau"), COUNT).unwrap();
    }
}

#[track_caller]
fn count_in(log: &str) -> u32 {
    log.lines().find_map(|line| line.split_once(": start ")?.1.parse().ok()).expect(log)
}

#[test]
fn a_new_game_has_saves_and_a_link_of_its_own_whatever_it_is_called_and_wherever_it_is() {
    let bank = Bank::counting();
    ["one/game", "two/game"].into_iter().for_each(|folder| bank.make(folder));
    let [one, two] = ["one/game", "two/game"].map(|folder| bank.start_with_secret(folder));
    assert!(one.0 == 1 && two.0 == 1 && one.1 != two.1);

    edit(bank.machine.path("one/game/game.toml"), |it| it.replace("title = \"game\"", "title = \"Better\""));
    bank.rename("one", "moved");
    assert_eq!(bank.start_with_secret("moved/game"), (2, one.1));

    assert_eq!(bank.start("game"), 1);
    fs::remove_dir_all(bank.machine.path("game")).unwrap();
    bank.make("game");
    assert_eq!(bank.start("game"), 1, "it does not inherit from the game that had its folder");
}

#[test]
fn the_saves_of_a_game_with_no_id_follow_its_title() {
    let bank = Bank::counting();
    bank.copy("game", "twin");
    let (_, secret) = bank.start_with_secret("game");
    for (lines, count) in [("title = 'Better'", 2), ("", 3), ("title = 'Best'", 4), ("title = 'Better'", 5)] {
        bank.name(lines);
        assert_eq!(bank.start("game"), count, "{lines}");
    }
    bank.name("title = 'Better'\nid = 'Bank'");
    assert_eq!(bank.start_with_secret("game"), (6, secret));
    bank.name("title = 'Better'\nid = 'another game'");
    assert_eq!(bank.start("game"), 1);

    assert_eq!(bank.start("twin"), 7, "it has had that title all along");
}

#[test]
fn a_new_title_takes_no_saves_from_another_game_and_none_that_do_not_fit() {
    let bank = Bank::counting();
    bank.copy("game", "twin");
    assert_eq!([bank.start("game"), bank.start("twin")], [1, 2]);
    bank.name("title = 'Better'");
    assert_eq!([bank.start("game"), bank.start("game"), bank.start("twin")], [3, 4, 3]);
    bank.name("title = 'Bank'");
    assert_eq!(bank.start("twin"), 4);
    assert_eq!([bank.start("game"), bank.start("twin")], [5, 6]);

    bank.name("title = 'Chess'");
    bank.write("schema.toml", &SCHEMA.replace("gold", "pawns"));
    assert_eq!(bank.start("game"), 1);
}

#[test]
fn a_title_that_changes_under_a_running_server_loses_nothing() {
    let bank = Bank::counting();
    let mut server = bank.serve_folder("game");
    wait_until(|| metric(&server, "checkpoints_total") > 0.0);
    bank.name("title = 'Better'");
    assert_eq!(count_in(&bank.machine.run(&["run", "game", "--headless", "--frames", "1"]).stderr), 2);
    bank.write("server/more.luau", "each_tick('it', function() if world.Bank.turns < 50 then world.Bank.turns = 50 print('done') end end)");
    server.process.signal("HUP");
    server.process.wait_for(": done");
    stop(server);
    assert_eq!(bank.start("game"), 51);
}

#[test]
fn the_saves_of_a_game_with_no_title_follow_its_folder() {
    let bank = Bank::counting();
    bank.name("");
    assert_eq!(bank.start("game"), 1);
    bank.copy("game", "copy");
    assert_eq!(bank.start("copy"), 1, "a copy is another game");
    edit(bank.machine.path("copy/game.toml"), |it| it + "# It differs now.");
    assert_eq!(bank.start("copy"), 2);

    bank.rename("game", "moved");
    assert_eq!(bank.start("moved"), 2);
    // As a move to another disk is.
    bank.copy("moved", "far");
    fs::remove_dir_all(bank.machine.path("moved")).unwrap();
    assert_eq!(bank.start("far"), 3);
    bank.rename("far", "game");
    assert_eq!(bank.start("game"), 4);
}

#[test]
fn check_pins_an_id_that_moves_nothing_and_a_reload_cannot_change_it() {
    let bank = Bank::counting();
    let (_, secret) = bank.start_with_secret("game");
    assert_eq!(bank.machine.run(&["check", "game", "--fix"]).status, 0);
    fs::remove_dir_all(bank.machine.path("data/gaggle/games")).unwrap();
    edit(bank.machine.path("game/game.toml"), |it| it.replace("title = 'Bank'", "title = 'Better'"));
    assert_eq!(bank.start_with_secret("game"), (2, secret));

    let mut server = bank.serve_folder("game");
    bank.name("id = 'other'");
    server.process.signal("HUP");
    server.process.wait_for("`id` cannot change during play");
}

#[test]
fn an_experiment_plays_on_a_copy_of_the_saves() {
    let bank = Bank::counting();
    assert_eq!(bank.start("game"), 1);
    for command in [&["run"][..], &["host", "--bind", "127.0.0.1:0"]] {
        let log = bank.machine.run(&[command, &["game", "--headless", "--frames", "3"]].concat()).stderr;
        assert!(count_in(&log) == 2 && log.contains("throwaway copy"), "{log}");
    }
    let mut cheat =
        Process::start(bank.machine.command(&["run", "game", "--headless", "--set", "Bank.turns=998"]));
    cheat.wait_for("start 999");
    assert_eq!(bank.start("game"), 2, "a server starts beside it");
    cheat.signal("TERM");
    assert_eq!((cheat.exit_status(), bank.start("game")), (Some(0), 3));

    let counts = [(); 2].map(|()| count_in(&bank.play_alone().stderr));
    assert_eq!(counts, [1, 2], "saves that are named are written");
}

#[test]
fn a_run_beside_a_server_plays_on_a_copy_and_one_alone_does_not() {
    let bank = Bank::counting();
    let run = || {
        let mut run = Process::start(bank.machine.command(&["run", "game", "--headless"]));
        run.wait_for("(Player 1 is in)");
        run
    };
    bank.write(
        "client/it.luau",
        "each_frame('it', function() if time.tick % 10 == 0 then print('(Player 1 is in)') end end)",
    );
    let server = bank.serve_folder("game");
    wait_until(|| metric(&server, "checkpoints_total") > 0.0);
    for (server, is_copy) in [(Some(server), true), (None, false)] {
        let mut run = run();
        server.into_iter().for_each(stop);
        run.signal("TERM");
        assert_eq!((run.exit_status(), count_in(&run.log())), (Some(0), 2));
        assert_eq!(run.log().contains("throwaway copy"), is_copy);
    }
    assert_eq!(bank.start("game"), 3);
}

/// The names of the files and the secrets are those that Gaggle 0.1.0 made, with this `link.secret`.
#[test]
fn what_the_first_release_kept_is_found_where_it_put_it() {
    const LINK_SECRET: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f\n";
    const TITLED: (&str, &str) = ("format1-9c009a4229da012e.sqlite", "RnszF9l0mOODXYLQ4uwRqQ");
    for (lines, (file, secret)) in [
        ("game.title = 'Format 1'", TITLED),
        ("game.title = 'New'\ngame.id = 'Format 1'", TITLED),
        ("game.title = 'Format 1'\nsaves.name = 'My saves'", ("mysaves-0d2272a0b2c93681.sqlite", TITLED.1)),
        ("", ("", "SmBxsYCRFyuVjZ1RB6WWPg")),
    ] {
        let bank = Bank::in_sqlite();
        fs::remove_dir_all(bank.machine.path("game")).unwrap();
        bank.copy(repository().join("crates/gaggle/tests/format-1").to_str().unwrap(), "game");
        bank.write("game.toml", &format!("{lines}\ngame.player = 'hero'\nwindow.size = [16, 16]"));
        let home = Home { data: bank.machine.path("data/gaggle"), cache: PathBuf::new() };
        let file = if file.is_empty() {
            home.file_of(
                "saves",
                bank.machine.path("game").canonicalize().unwrap().to_str().unwrap(),
                "sqlite",
            )
        } else {
            home.data.join("saves").join(file)
        };
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        rusqlite::Connection::open(&file)
            .unwrap()
            .execute_batch(include_str!("../../format-1/saves.sql"))
            .unwrap();
        fs::write(home.data.join("link.secret"), LINK_SECRET).unwrap();

        let copy = bank.machine.run(&["run", "game", "--headless", "--frames", "60"]).stderr;
        assert!(copy.contains("all is as it was") && !copy.contains("ERROR"), "{lines}: {copy}");
        let mut host =
            Server::start(bank.machine.command(&["host", "game", "--headless", "--bind", "127.0.0.1:0"]));
        wait_until(|| {
            host.process.log().contains("all is as it was") || host.process.log().contains("ERROR")
        });
        host.process.signal("TERM");
        assert_eq!(host.process.exit_status(), Some(0));
        let log = host.process.log();
        assert!(
            log.contains(&format!("the saves are in {}", file.display())) && !log.contains("ERROR"),
            "{lines}: {log}"
        );
        assert!(host.link.ends_with(&format!("secret={secret}")), "{lines}: {}", host.link);
    }
}

#[test]
fn the_log_names_an_entity_that_starts_fresh_and_the_one_that_it_may_be() {
    let bank = Bank::counting();
    bank.write("classes/chest.toml", "saved = ['Shape.layer']\n[Transform]\n[Shape]");
    bank.write("scenes/main.toml", "[[entities]]\nclass = 'chest'");
    bank.start("game");
    bank.write(
        "scenes/main.toml",
        "[[entities]]\nclass = 'chest'\nTransform.position = [9, 9]\nShape.kind = 'circle'",
    );
    let mut server = bank.serve_folder("game");
    server.process.wait_for("start 2");
    let log = server.process.log();
    assert!(
        log.contains("the `chest` at [9, 9] starts fresh") && log.contains("the `chest` at [0, 0]"),
        "{log}"
    );
}
