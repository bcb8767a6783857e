//! Playing together over real sockets.

use super::processes::{Machine, Process, RED, Server};
use super::*;

fn a_crowd_plays_and_a_killed_client_comes_back(transport: &str) {
    let machine = Machine::new();
    let mut server = machine.serve(&[]);
    let join = |name| machine.join(&server.link, &["--name", name, "--transport", transport]);
    let (mut ann, mut bo) = (join("Ann"), join("Bo"));
    let players = [ann.player(), bo.player()];
    assert_ne!(players[0], players[1]);

    let bots =
        ["bots", &server.link, "--count", "50", "--seconds", "600", "--json", "--transport", transport];
    let mut bots = Process::start(machine.command(&bots));
    ann.wait_for("52 players; 50 moved");
    bo.wait_for("52 players; 50 moved");

    drop(ann);
    let mut ann = join("Ann");
    assert_eq!(ann.player(), players[0]);
    ann.wait_for("52 players");
    server.process.wait_for("\"Ann\" is back");

    bots.signal("TERM");
    let report: serde_json::Value = serde_json::from_str(&bots.next_line_of_output()).unwrap();
    assert_eq!((&report["joined"], &report["stayed"]), (&50.into(), &50.into()), "{report}");
    assert_eq!(report["transport"], transport);
    for figure in ["snapshots_per_second", "bytes_per_second", "round_trip_ms"] {
        assert!(report[figure].as_f64().unwrap() > 0.0, "{report}");
    }
    ann.wait_for("; 2 players");
}

#[test]
fn a_crowd_plays_over_quic() {
    a_crowd_plays_and_a_killed_client_comes_back("quic");
}

#[test]
fn a_crowd_plays_over_websockets() {
    a_crowd_plays_and_a_killed_client_comes_back("websocket");
}

#[test]
fn a_guest_of_a_host_sees_the_games_art_and_learns_when_it_ends() {
    let machine = Machine::new();
    let mut host = Server::start(machine.command(&["host", "game", "--headless", "--bind", "127.0.0.1:0"]));
    let outcome =
        machine.run(&["join", &host.link, "--headless", "--frames", "10", "--screenshot", "shot.png"]);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert_eq!(count_pixels(&image::open(machine.path("shot.png")).unwrap().into_rgba8(), RED), 64);
    host.process.wait_for("\"Guest 1\" has left");

    let mut guest = machine.join(&host.link, &[]);
    guest.wait_for("2 players");
    host.process.signal("INT");
    assert_eq!([host.process.exit_status(), guest.exit_status()], [Some(0); 2]);
    guest.wait_for("the server has shut down");
}

#[test]
fn sigterm_tells_the_players_of_the_dedicated_server() {
    let machine = Machine::new();
    let mut command = machine.confine(Command::new(env!("CARGO_BIN_EXE_gaggle-server")));
    command.args(["game", "--bind", "127.0.0.1:0"]);
    let mut server = Server::start(command);
    let mut guests =
        ["quic", "websocket"].map(|transport| machine.join(&server.link, &["--transport", transport]));
    // They give no name, and are two players all the same.
    guests.iter_mut().for_each(|guest| drop(guest.wait_for("2 players")));

    server.process.signal("TERM");
    assert_eq!(server.process.exit_status(), Some(0));
    for mut guest in guests {
        guest.wait_for("the server has shut down");
        assert_eq!(guest.exit_status(), Some(0));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_dedicated_server_links_no_library_for_devices() {
    let libraries = finish(Command::new("ldd").arg(env!("CARGO_BIN_EXE_gaggle-server"))).stdout;
    assert!(libraries.contains("libc."), "{libraries}");
    for name in ["udev", "X11", "xkb", "wayland", "vulkan", "EGL"] {
        assert!(!libraries.contains(name), "{libraries}");
    }
}

#[test]
fn a_link_outlasts_a_crash_and_its_client_dials_again() {
    let machine = Machine::new();
    let Server { process, link, address } = machine.serve(&[]);
    let mut ann = machine.join(&link, &["--name", "Ann"]);
    ann.player();
    drop(process);

    let mut again = machine.serve(&["--bind", &address.to_string()]);
    assert_eq!(again.link, link);
    again.process.wait_for("welcome Ann");
    drop(again);

    edit(machine.path("game/shared/walk.luau"), |text| text + " -- changed");
    let _changed = machine.serve(&["--bind", &address.to_string()]);
    ann.wait_for("another version of the game");
    assert_eq!(ann.exit_status(), Some(1));
}

#[test]
fn a_full_server_says_so() {
    let machine = Machine::new();
    let server = machine.serve(&["--max-players", "1", "--max-rooms", "1"]);
    let mut ann = machine.join(&server.link, &["--name", "Ann"]);
    ann.player();
    assert!(machine.refusal(&server.link).contains("the server is full"));

    let bots = machine.run(&["bots", &server.link, "--count", "2"]);
    assert!(bots.status == 1 && bots.stdout.contains("2 ended: the server is full"), "{}", bots.stdout);
}

#[test]
fn run_plays_through_latency_and_loss() {
    let machine = Machine::new();
    let run = |loss| {
        machine.run(&["run", "game", "--headless", "--frames", "40", "--latency-ms", "100", "--loss", loss])
    };
    let outcome = run("0.2");
    assert!(outcome.status == 0 && outcome.stderr.contains("1 players"), "{}", outcome.stderr);
    assert_eq!(run("10").status, 2);
    assert!(!machine.path("data").exists());
}
