//! `gaggle relay`, and hosts and guests who meet at one.

use super::processes::{Machine, Relay, RelayedHost, unused_address, wait_until};
use super::routes::{nginx, nginx_recipe, spoil};
use super::*;

fn serve_at(machine: &Machine, relay: &str, options: &[&str]) -> RelayedHost {
    RelayedHost::start(machine.command(&[&["serve", "game", "--relay", relay], options].concat()))
}

#[test]
fn a_friend_joins_by_link_or_by_code_and_is_the_same_player() {
    let (host, friend) = (Machine::new(), Machine::new());
    let relay = Relay::start(&host, &[]);
    let mut game = serve_at(&host, &relay.url, &[]);
    assert!(game.link.starts_with(&format!("{}#code=", relay.url)), "{}", game.link);

    let by_link = friend.join(&game.link, &["--name", "Ann"]).player();
    let typed = format!(" {} ", game.code.to_lowercase());
    assert_eq!(friend.join(&typed, &["--name", "Ann", "--relay", &relay.url]).player(), by_link);
    assert_ne!(friend.join(&game.link, &["--name", "Bo"]).player(), by_link);
    game.process.wait_for("welcome Bo");

    assert_eq!(friend.bots(&game.link, &["--transport", "websocket"])["transport"], "websocket");
    assert!(relay.metric("websocket_packets_total") > 20);
    assert_eq!(relay.metric("games"), 1);
    assert!(relay.ask("GET /healthz", "", "").ends_with("\r\n\r\nok\n"));
    assert!(!relay.process.log().contains(&game.code), "{}", relay.process.log());
}

#[test]
fn each_way_of_not_getting_in_is_a_sentence() {
    let machine = Machine::new();
    let relay = Relay::start(&machine, &["--max-games", "1"]);
    let game = serve_at(&machine, &relay.url, &[]);
    let nowhere = format!("http://{}/", unused_address());
    for (link, sentence) in [
        (spoil(&game.link, "pin="), "not the one that the link names"),
        (spoil(&game.link, "code="), "no game has this code"),
        (game.link[..game.link.len() - 5].to_owned(), "the link is damaged"),
        (game.link.replace(&relay.url, &nowhere), "the relay cannot be reached"),
        (game.code.clone(), "a code works only with a relay"),
    ] {
        let Outcome { status, stderr, .. } = machine.run(&["join", &link, "--headless", "--frames", "1"]);
        assert!(status != 0 && stderr.contains(sentence), "{link}: {stderr}");
    }

    let second = Machine::new().run(&["serve", "game", "--relay", &relay.url]);
    assert!(second.status == 1 && second.stderr.contains("the relay is full"), "{}", second.stderr);
    machine.join(&game.link, &[]).player();
}

#[test]
fn the_code_comes_back_when_the_relay_or_a_server_restarts() {
    let machine = Machine::new();
    let address = unused_address().to_string();
    let relay = Relay::start(&machine, &["--bind", &address]);
    let mut game = serve_at(&machine, &relay.url, &[]);
    let mut ann = machine.join(&game.link, &["--name", "Ann"]);
    ann.player();

    drop(relay);
    let relay = Relay::start(&machine, &["--bind", &address]);
    wait_until(|| relay.metric("games") == 1);
    let _bo = machine.join(&game.code, &["--name", "Bo", "--relay", &relay.url]);
    ann.wait_for("2 players");

    game.process.signal("TERM");
    assert_eq!(game.process.exit_status(), Some(0));
    assert_eq!(ann.exit_status(), Some(0), "{}", ann.log());
    assert_eq!(serve_at(&machine, &relay.url, &[]).link, game.link);
}

#[test]
fn only_public_games_are_listed_and_their_titles_stay_text() {
    let (one, two) = (Machine::new(), Machine::new());
    let relay = Relay::start(&one, &[]);
    let (_private, public) = (serve_at(&one, &relay.url, &[]), serve_at(&two, &relay.url, &["--public"]));
    wait_until(|| relay.ask("GET /games", "", "").contains("code"));
    let response = relay.ask("GET /games", "", "");
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    let games: Vec<serde_json::Value> = serde_json::from_str(body).unwrap();
    assert_eq!(games.len(), 1);
    assert_eq!((&games[0]["code"], &games[0]["title"]), (&public.code.into(), &"<script>A & B".into()));
    assert!(head.contains("application/json") && head.contains("nosniff"), "{head}");
    assert!(relay.ask("GET /games?game=another", "", "").ends_with("[]"));
}

#[test]
fn the_relay_serves_no_file_as_a_page_and_takes_none_that_it_did_not_ask_for() {
    let machine = Machine::new();
    let script = "-- <html><script>alert(1)</script>";
    fs::write(machine.path("game/client/page.luau"), script).unwrap();
    let relay = Relay::start(&machine, &[]);
    let game = serve_at(&machine, &relay.url, &[]);
    let path = |text: &str| format!("/files/{}", blake3::hash(text.as_bytes()));
    let with_code = format!("Authorization: Bearer {}\r\n", game.code);

    let served = relay.ask(&format!("GET {}", path(script)), &with_code, "");
    assert!(served.ends_with(script), "{served}");
    assert!(served.contains("application/octet-stream") && served.contains("nosniff"), "{served}");
    assert!(relay.ask(&format!("GET {}", path(script)), "", "").contains(" 403 "));

    let cached = relay.metric("cache_bytes");
    let upload = relay.ask(&format!("PUT {}", path("<html>")), &with_code, "<html>");
    assert!(upload.contains(" 403 "), "{upload}");
    let hidden = fs::read_to_string(machine.path("game/server/HIDDEN.luau")).unwrap();
    assert!(relay.ask(&format!("GET {}", path(&hidden)), &with_code, "").contains(" 404 "));
    assert_eq!(relay.metric("cache_bytes"), cached);
}

#[test]
#[cfg(target_os = "linux")]
fn nginx_with_tls_can_stand_in_front_of_a_relay_and_pass_large_files() {
    let machine = Machine::new();
    machine.certify();
    // Noise does not compress, so the picture is larger than nginx takes by default.
    let mut noise = vec![0; 3 << 20];
    blake3::Hasher::new().finalize_xof().fill(&mut noise);
    image::RgbImage::from_raw(1024, 1024, noise).unwrap().save(machine.path("game/assets/red.png")).unwrap();
    let front = unused_address();
    let url = format!("https://localhost:{}/play/", front.port());
    let relay = Relay::start(&machine, &["--public-url", &url]);
    assert_eq!(relay.url, url);
    let recipe = nginx_recipe("relay.md").replace("127.0.0.1:7470", &relay.address.to_string());
    let _nginx = nginx(&machine, front, &recipe);

    let game = serve_at(&machine, &url, &[]);
    machine.join(&game.link, &[]).player();
    let outcome =
        machine.run(&["join", &game.link, "--headless", "--frames", "9", "--screenshot", "seen.png"]);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert!(relay.metric("cache_bytes") > 3 << 20);
    let log = fs::read_to_string(machine.path("access.log")).unwrap();
    assert!(log.contains("/play/files/") && !log.contains(&game.code), "{log}");
}

#[test]
fn a_wrong_path_or_an_escaped_fragment_leads_to_the_page() {
    let machine = Machine::new();
    let relay = Relay::start(&machine, &[]);
    for (path, location) in [("/%23code%3DAB%2Cpin%3DCD", "./#code=AB,pin=CD"), ("/geese", "./")] {
        let response = relay.ask(&format!("GET {path}"), "Accept: text/html\r\n", "");
        assert!(response.contains(&format!("location: {location}\r\n")), "{response}");
    }
}
