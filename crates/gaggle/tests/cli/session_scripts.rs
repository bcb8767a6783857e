//! What a game's scripts see of playing with friends, and who gets into which room.

use std::sync::Arc;

use gaggle::assets::Memory;
use gaggle::client::Client;
use gaggle::harness::Harness;
use gaggle::present::{
    ButtonSource, Key, Request, SessionError, SessionRequest, SessionState, SessionStatus, Signal, UiShape,
};
use gaggle::protocol::Identity;
use gaggle::world::Slot;
use gaggle::world::builtin::ROOM_NAME;
use gaggle::{Game, Vec2};

use super::*;

/// A game that saves its players. `settings` is added to its `game.toml`.
fn load(settings: &str, path: &str, script: &str) -> Game {
    let settings = format!("[game]\nplayer = 'hero'\nscene = 'main'\n{settings}");
    let files = [
        ("game.toml", settings.as_str()),
        ("schema.toml", "[components.Purse]\ncoins = { type = 'u32', saved = true }"),
        ("classes/hero.toml", "[Purse]"),
        ("scenes/main.toml", ""),
        ("scenes/cave.toml", ""),
        (path, script),
    ];
    Game::load(Arc::new(Memory::new(files))).unwrap_or_else(|errors| panic!("{errors}"))
}

fn client(game: &Game, name: &str, code: &str) -> Client {
    game.client(Identity { room: code.into(), ..Identity::local(name, name.as_bytes()[0].into()) }).unwrap()
}

/// One player, whose frames run `body`.
fn each_frame(body: &str) -> Harness {
    let game = load("", "client/it.luau", &format!("each_frame('it', function() {body} end)"));
    let mut harness = Harness::new(game.server().unwrap(), 0);
    harness.join(client(&game, "Ann", "")).unwrap();
    harness.run(2);
    harness
}

fn take_requests(harness: &mut Harness) -> Vec<SessionRequest> {
    harness.guests[0].client.with_ui(|ui| Vec::from_iter(std::iter::from_fn(|| ui.session.take_request())))
}

/// The guest's room, and what they were told on arrival.
fn arrival(harness: &mut Harness, guest: usize) -> (String, Option<String>) {
    let client = &mut harness.guests[guest].client;
    (client.world.field::<Arc<str>>(Slot::RESOURCES, ROOM_NAME).unwrap().to_string(), client.toast.take())
}

fn leave(harness: &mut Harness, guest: usize) {
    harness.guests[guest].client.leave();
    harness.run(30);
}

#[test]
fn requests_leave_only_a_call_that_commits_and_do_not_pile_up() {
    let calls = "session.host({ title = 'Pond', public = true }) session.lock(true)
        session.join(' abc ', { name = 'Bo' }) session.leave()";
    let mut harness = each_frame(calls);
    harness.run(100);
    let expected = [
        SessionRequest::Host { title: "Pond".into(), is_public: true, hides_addresses: false },
        SessionRequest::Lock(true),
        SessionRequest::Join { code: " abc ".into(), name: "Bo".into() },
        SessionRequest::Leave,
    ];
    assert_eq!(take_requests(&mut harness), expected);
    assert_eq!(take_requests(&mut each_frame(&format!("{calls} session.games() error('no')"))), []);
}

#[test]
fn the_list_of_games_is_asked_for_every_three_seconds() {
    let mut harness = each_frame("assert(#session.games() == 0)");
    let mut requests = Vec::new();
    for _ in 0..7 * 60 {
        requests.extend(take_requests(&mut harness));
        harness.step();
    }
    assert_eq!(requests, vec![SessionRequest::ListGames; 3]);
}

#[test]
fn scripts_read_the_status_as_it_changes_and_after_a_reload() {
    let body = "ui.label(`{session.state} {session.code} {session.link} {session.locked} {session.error and session.error.kind}`)";
    let mut harness = each_frame(body);
    let text = |harness: &mut Harness| harness.guests[0].client.with_ui(|ui| String::from_iter(ui.texts()));
    assert_eq!(text(&mut harness), "alone nil nil false nil");
    let status = SessionStatus {
        state: SessionState::Hosting,
        link: "link".into(),
        is_locked: true,
        error: Some(SessionError { kind: "no_relay".into(), message: String::new() }),
        ..SessionStatus::default()
    };
    harness.guests[0].client.with_ui(|ui| ui.session.status = status.clone());
    harness.step();
    assert_eq!(text(&mut harness), "hosting nil link true no_relay");

    let reloaded = &mut harness.guests[0].client;
    reloaded.reload(client(&load("", "client/it.luau", ""), "Ann", ""), true);
    assert_eq!(reloaded.with_ui(|ui| ui.session.status.clone()), status);
}

#[test]
fn a_script_copies_only_after_a_press() {
    let mut harness = each_frame("window.copy('the link')");
    assert_eq!(harness.guests[0].client.with_ui(|ui| ui.take_request()), None);
    harness.guests[0].client.with_ui(|ui| ui.signal(Signal::Button(ButtonSource::Key(Key::Enter), true)));
    harness.step();
    assert_eq!(
        harness.guests[0].client.with_ui(|ui| ui.take_request()),
        Some(Request::Copy("the link".into()))
    );
}

#[test]
fn a_qr_code_has_whole_modules_and_a_quiet_zone() {
    let harness = each_frame("ui.qr_code('hello', { width = 100 })");
    let panels = harness.guests[0].client.view().interface.shapes.iter().map(|(_, shape)| match *shape {
        UiShape::Panel { rect, color, .. } => (rect, color),
        _ => panic!("a code has only panels"),
    });
    let panels = Vec::from_iter(panels);
    let ((paper, paper_color), runs) = (panels[0], &panels[1..]);
    // The smallest code has 21 modules, and 4 more on each side. Three pixels for each are the most that fit.
    assert_eq!((paper.size(), paper_color), (Vec2::splat(87.0), [255; 4]));
    assert_eq!((runs[0].0.min - paper.min, runs[0].0.size()), (Vec2::splat(12.0), Vec2::new(21.0, 3.0)));
    for &(run, color) in runs {
        assert_eq!((run.within(paper.grown(-12.0)), color), (run, [0, 0, 0, 255]));
        assert_eq!([(run.min - paper.min) % 3.0, run.size() % 3.0], [Vec2::ZERO; 2]);
    }
}

#[test]
fn wrong_calls_are_script_errors() {
    for (call, message) in [
        ("session.code = 'A'", "session.code is read-only"),
        ("local _ = session.stat", "did you mean `state`?"),
        ("session.host({ pubic = true })", "did you mean `public`?"),
        ("session.join(nil)", "the code must be a string"),
        ("session.lock()", "must be true or false"),
        ("world.refuse_joins()", "only server/ can refuse"),
        ("ui.qr_code(string.rep('a', 1025))", "at most 1024 bytes"),
        ("for i = 1, 17 do ui.qr_code(`{i}`) end", "the limit of 16 QR codes"),
    ] {
        let mut harness = each_frame(&format!("ui.label(select(2, pcall(function() {call} end)))"));
        let shown = harness.guests[0].client.with_ui(|ui| String::from_iter(ui.texts()));
        assert!(shown.contains(message), "{call}: {shown}");
    }
}

#[test]
fn a_room_that_refuses_joins_lets_in_only_those_who_have_a_place() {
    let script = "on.PlayerJoined(function(event)
        local name = event.player.Player.name
        if name == 'Ann' then world.refuse_joins('the round is on') end
        if name == 'Sue' and world.Room.name == 'main' then event.player:send_to('club') end
    end)
    on.PlayerLeft(function(event) if event.player.Player.name == 'Ann' then world.allow_joins() end end)";
    let game = load("", "server/it.luau", script);
    let mut harness = Harness::with_rooms(&game, 0).unwrap();
    let ann = harness.join(client(&game, "Ann", "club")).unwrap();
    for _ in 0..2 {
        assert!(harness.join(client(&game, "Bo", "club")).unwrap_err().ends_with(": the round is on"));
    }
    let sue = harness.add(client(&game, "Sue", ""));
    harness.reconnect(ann);
    harness.run(60);
    assert!(harness.guests[ann].client.is_playing());
    assert_eq!(arrival(&mut harness, sue), ("club".into(), None));
    let local = harness.seat(client(&game, "Lee", "club"), true);
    harness.step_until_playing(local).unwrap();

    leave(&mut harness, ann);
    let bo = harness.join(client(&game, "Bo", "club")).unwrap();
    assert_eq!(arrival(&mut harness, bo).0, "club");
}

#[test]
fn a_refused_player_is_not_routed_to_that_room_again() {
    let script = "on.PlayerJoined(function(event)
        if world.Room.name == 'cave' then world.refuse_joins()
        elseif not event.restored then event.player:send_to('cave') end
    end)";
    let game = load("", "server/it.luau", script);
    let mut harness = Harness::with_rooms(&game, 0).unwrap();
    let ann = harness.add(client(&game, "Ann", ""));
    harness.run(60);
    assert_eq!(arrival(&mut harness, ann).0, "cave");
    leave(&mut harness, ann);
    assert!(harness.join(client(&game, "Ann", "")).unwrap_err().contains("already started; ask its host"));
    let ann = harness.join(client(&game, "Ann", "")).unwrap();
    assert_eq!(arrival(&mut harness, ann).0, "main");
}

#[test]
fn a_refusal_is_undone_with_its_call_and_outlasts_a_reload_and_a_scene() {
    let game = load("", "server/it.luau", "each_tick('it', function() world.refuse_joins() error('no') end)");
    let mut harness = Harness::new(game.server().unwrap(), 0);
    harness.run(2);
    harness.join(client(&game, "Ann", "")).unwrap();

    let script = "on.SceneStarted(function(event)
        if event.name == 'main' then world.refuse_joins('closed') world.change_scene('cave') end
    end)";
    let mut harness = Harness::new(load("", "server/it.luau", script).server().unwrap(), 0);
    harness.run(2);
    let next = load("", "server/it.luau", "");
    harness.server.reload(next.server().unwrap());
    assert!(harness.join(client(&next, "Bo", "")).unwrap_err().ends_with(": closed"));
}

/// Bo finds `main` full, leaves, and comes back once it has space. Returns the harness and Bo's new client.
fn overflow_and_come_back(game: &Game, way_on: &str) -> (Harness, usize) {
    let mut harness = Harness::with_rooms(game, 0).unwrap();
    let [ann, bo] = ["Ann", "Bo"].map(|name| harness.join(client(game, name, "")).unwrap());
    assert_eq!(arrival(&mut harness, ann), ("main".into(), None));
    let (room, toast) = arrival(&mut harness, bo);
    let toast = toast.unwrap();
    assert!(
        room == "main-2" && toast.starts_with("The first room is full") && toast.contains(way_on),
        "{toast}"
    );
    leave(&mut harness, ann);
    leave(&mut harness, bo);
    let bo = harness.join(client(game, "Bo", "")).unwrap();
    (harness, bo)
}

#[test]
fn a_player_who_overflowed_is_told_and_gets_the_first_room_later() {
    let game = load("[network]\nmax_players = 1\n[saves]\nscenes = false", "server/it.luau", "");
    let (mut harness, bo) = overflow_and_come_back(&game, "Join again later");
    assert_eq!(arrival(&mut harness, bo), ("main".into(), None));
    let cy = harness.join(client(&game, "Cy", "main-2")).unwrap();
    assert_eq!(arrival(&mut harness, cy), ("main-2".into(), None));
}

#[test]
fn a_player_whose_overflow_room_is_saved_returns_to_it_and_is_told_the_way_out() {
    let game = load("[network]\nmax_players = 1", "server/it.luau", "");
    let (mut harness, bo) = overflow_and_come_back(&game, ",room=main\"");
    let (room, toast) = arrival(&mut harness, bo);
    assert!(room == "main-2" && toast.unwrap().starts_with("You are back in the room main-2"));
    for code in ["main", ""] {
        let last = harness.guests.len() - 1;
        leave(&mut harness, last);
        let bo = harness.join(client(&game, "Bo", code)).unwrap();
        assert_eq!(arrival(&mut harness, bo), ("main".into(), None));
    }
}

#[test]
fn every_template_hosts_from_its_menu() {
    let parent = TempDir::new().unwrap();
    for template in ["arena", "geese", "platformer", "sandbox", "soccer", "village"] {
        assert_eq!(gaggle(parent.path(), &["new", template, "--template", template]).status, 0);
        let game = parent.path().join(template);
        let test = "test('hosts', function(t)
            local ann = t.join('Ann')
            t.step(5)
            ann.ui.press('menu')
            ann.ui.click('Host or join')
            ann.ui.click('Code')
            ann.ui.type('NOPE')
            ann.ui.click('Join')
            assert(ann.ui.find('No game has that code. Check it, or ask the host for a new one.'))
            ann.ui.click('Host')
            ann.ui.click('Copy code')
            assert(ann.ui.find('TEST1') and ann.ui.find('Copied'))
            ann.ui.click('Stop hosting')
            assert(ann.ui.find('NOPE'))
        end)";
        fs::write(game.join("tests/hosting.luau"), test).unwrap();
        let tested = gaggle(&game, &["test", "--only", "hosting.luau"]);
        assert!(
            tested.stdout.ends_with("1 passed, 0 failed\n"),
            "{template}: {}{}",
            tested.stdout,
            tested.stderr
        );
    }
}

#[test]
fn a_games_own_session_hides_the_built_in_one() {
    let (_parent, game) = new_game();
    edit(game.join("schema.toml"), |text| {
        text + "\n[components.Session]\nstate = 'u8'\n[events.SessionError]\n"
    });
    for (name, script) in [
        ("session", "return { state = 1 }"),
        ("module", "local session = require('./session')\nassert(session.state + 1 == 2)"),
        (
            "table",
            "session = { state = 1, score = 2 }\neach_frame('a', function() assert(session.state + session.score == 3) end)",
        ),
        ("call", "function session(n: number) return n end\nassert(session(1) == 1)"),
    ] {
        fs::write(game.join(format!("client/{name}.luau")), script).unwrap();
    }
    for command in ["check", "test"] {
        let outcome = gaggle(&game, &[command]);
        assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
    }
}

#[test]
fn the_checker_knows_session_and_the_relay_setting() {
    let (_parent, game) = new_game();
    let report = || {
        let outcome = gaggle(&game, &["check"]);
        (outcome.status, outcome.stdout + &outcome.stderr)
    };
    let settings = fs::read_to_string(game.join("game.toml")).unwrap();
    for (url, problem) in [
        ("https://example.com/relay", None),
        ("http://[::1]:8080", None),
        ("example.com", Some("must be an http or https URL")),
        ("https://", Some("must be an http or https URL")),
        ("https://example.com:https", Some("must be an http or https URL")),
        ("https://example.com/#CODE", Some("must have no `?` or `#`")),
    ] {
        fs::write(game.join("game.toml"), format!("{settings}\n[network]\nrelay = '{url}'")).unwrap();
        let (status, text) = report();
        assert!(problem.map_or(status == 0, |problem| text.contains(problem)), "{url}: {text}");
    }
    fs::write(game.join("game.toml"), settings).unwrap();
    fs::write(game.join("server/it.luau"), "each_tick('a', function() session.leave() end)").unwrap();
    fs::write(
        game.join("client/it.luau"),
        "each_frame('a', function() session.hots() world.allow_joins() end)",
    )
    .unwrap();
    let (_, text) = report();
    for problem in
        ["`session` is for client/ only", "did you mean `host`?", "`world.allow_joins` is for server/ only"]
    {
        assert!(text.contains(problem), "{text}");
    }
}
