//! The ways in which a process is told to stop, and a room that does not answer.

use super::*;

const PLAYING: &str = "each_frame('it', function() if time.tick % 10 == 0 then print('playing') end end)";

#[test]
fn closing_the_terminal_takes_the_last_save_and_nohup_plays_on() {
    let bank = Bank::in_sqlite();
    bank.write("game.toml", &format!("{SETTINGS}[saves]\ninterval_ms = 600000"));
    bank.write("server/it.luau", "on.PlayerLeft(function() world.Bank.turns += 1 end)");
    bank.write("client/it.luau", PLAYING);
    let arguments = ["run", "game", "--headless", "--saves", &bank.saves];
    // Whatever runs the tests may itself ignore the signal.
    let start = |disposition: &str| {
        let mut command = bank.machine.confine(Command::new("env"));
        command.arg(disposition).arg(env!("CARGO_BIN_EXE_gaggle")).args(arguments);
        let mut run = Process::start(command);
        run.wait_for("playing");
        run.signal("HUP");
        run
    };
    assert_eq!(start("--default-signal=HUP").exit_status(), Some(0));
    assert_eq!(total(&bank.export(), "Bank.turns"), 1);

    let mut run = start("--ignore-signal=HUP");
    let heard = run.log().matches("playing").count();
    (0..heard + 2).for_each(|_| drop(run.wait_for("playing")));
}

/// The room hangs as it writes its recording, to a pipe that is full. Until then no checkpoint of its can be written.
#[test]
fn a_room_that_hangs_is_reported_and_keeps_no_other_from_being_saved() {
    let bank = Bank::in_postgres();
    bank.write("game.toml", &format!("{SETTINGS}[saves]\ninterval_ms = 600000"));
    bank.write("server/more.luau", "on.PlayerLeft(function(event) event.player.Purse.gold += 1 end)");
    let pipe = bank.machine.path("it-1-stuck.recording");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let unread = fs::File::options().read(true).write(true).open(&pipe).unwrap();
    let mut server = bank.serve(&["--record", "it.recording"]);
    let [ann, _bo, _cy] = [("stuck", "Ann"), ("stuck", "Bo"), ("", "Cy")]
        .map(|(code, name)| bank.join(&in_room(&server, code), name).unwrap());
    wait_until(|| ["Bo is in stuck", "Cy is in main"].iter().all(|it| server.process.log().contains(it)));
    assert!(ask(&server, "/healthz").starts_with("HTTP/1.1 200"));

    let postgres = bank.postgres.as_ref().unwrap();
    postgres.execute("ALTER TABLE gaggle_leases ADD CONSTRAINT jam CHECK (room <> 'stuck') NOT VALID");
    drop(ann);
    server.process.wait_for("the room \"stuck\" cannot be saved");
    let mut fill = Command::new("sh");
    fill.args(["-c", "exec head -c 10000000 /dev/zero >\"$0\""]).arg(&pipe);
    let _fill = Process::start(fill);
    server.process.wait_for("the room \"stuck\" has not finished a tick");
    wait_until(|| metric(&server, "stalled_rooms") == 1.0);
    assert!(ask(&server, "/healthz").starts_with("HTTP/1.1 503"));
    assert_eq!(total(&bank.export(), "Purse.gold"), 0);

    postgres.execute("ALTER TABLE gaggle_leases DROP CONSTRAINT jam");
    server.process.signal("TERM");
    assert_eq!(server.process.exit_status(), Some(1));
    let saved = bank.export();
    let gold = |name| {
        total(
            saved["players"].as_object().unwrap().values().find(|it| it["name"] == name).unwrap(),
            "Purse.gold",
        )
    };
    assert_eq!(["Ann", "Bo", "Cy"].map(gold), [1, 0, 1]);
    assert!(postgres.holds("count(*) = 0 FROM gaggle_leases"));
    drop(unread);
}
