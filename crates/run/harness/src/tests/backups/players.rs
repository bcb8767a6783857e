//! Clients follow a game to its new host.

use gaggle_present::ActionState;
use gaggle_world::Query;
use gaggle_world::builtin::PLAYER;
use glam::Vec2;

use super::*;
use crate::tests::reloads::LOSSY;
use crate::tests::{SCHEMA, SETTINGS, game};

const HERE: &str = "[resources.Here]\nseen_by = 'client'\nscenes = 'u32'\nsent = 'u32'\nheard = 'u32'\nlast = 'u32'\nrepeats = 'u32'\ngaps = 'u32'";

/// While `Round.speed` is not 0, the server shouts and the clients speak in every tick.
const SERVER: &str = "
    on.SceneStarted(function() world.Round.answer ..= 'S' end)
    on.PlayerJoined(function(event) world.Round.answer ..= `+{event.player.Player.name}` end)
    on.PlayerLeft(function(event) world.Round.answer ..= `-{event.player.Player.name}:{event.reason}` end)
    on.Say(function(event, player)
        player.Purse.coins += 1
        if tonumber(event.text) <= player.Stats.long then player.Stats.flag = true end
        player.Stats.long = tonumber(event.text)
    end)
    rule('presses', { 'Input' }, function(e) if e.Input.fire_pressed then e.Stats.short += 1 end end)
    each_tick('shout', function()
        if world.Round.speed > 0 then world.Round.count += 1 emit.Shout({ text = `{world.Round.count}` }) end
    end)";
const CLIENT: &str = "
    on.SceneStarted(function() world.Here.scenes += 1 end)
    on.Shout(function(event)
        local here, number = world.Here, tonumber(event.text)
        if here.heard > 0 and number <= here.last then here.repeats += 1 end
        if here.heard > 0 and number > here.last + 1 then here.gaps += 1 end
        here.heard += 1
        here.last = number
    end)
    each_tick('say', function()
        if world.Round.speed > 0 then world.Here.sent += 1 send.Say({ text = `{world.Here.sent}`, volume = 1 }) end
    end)";
const WALK: &str =
    "rule('walk', { 'Input' }, function(e, dt) e.Transform.position += e.Input.move * 60 * dt end)";

fn talking_game() -> Game {
    game(&[
        ("game.toml", &SETTINGS.replace("[network]", "[network]\ngrace_ms = 1000\nsnapshot_rate = 30")),
        ("schema.toml", &format!("{SCHEMA}{HERE}")),
        ("server/it.luau", SERVER),
        ("client/it.luau", CLIENT),
        ("shared/it.luau", WALK),
    ])
}

fn log(session: &mut Session) -> String {
    get::<Arc<str>>(session.main(), EntityId::RESOURCES, "Round.answer").to_string()
}

fn hold(session: &mut Session, guest: usize, axes: Vec2, presses: u8) {
    session.guests[guest].controls = vec![
        ActionState::Axes(axes),
        ActionState::Pointer(Vec2::ZERO),
        ActionState::Button { down: false, presses },
    ];
}

/// Stops the talking, and lets all that is under way arrive.
fn settle(session: &mut Session) {
    set(session.main(), EntityId::RESOURCES, "Round.speed", 0_u32);
    session.run(240);
}

#[test]
fn after_a_crash_clients_go_on_as_the_same_entities_with_a_server_that_has_gone_back() {
    let mut session = Session::start(&talking_game(), &["Ann", "Bo", "Cy"], LOSSY);
    let ids = [0, 1, 2].map(|guest| session.me(guest));
    hold(&mut session, 2, Vec2::X, 2);
    session.run(60);
    let backup = session.backup();
    hold(&mut session, 2, Vec2::X, 5);
    session.run(120);
    let late = session.join("Di");
    let lost_id = session.me(late);

    session.migrate(&backup, 1);
    session.run(120);
    // The client has heard more events than this host has sent, which must not count for those that it misses now.
    session.guests[2].is_cut = true;
    session.run(20);
    session.reconnect(2);
    hold(&mut session, 2, Vec2::ZERO, 6);
    session.run(60);
    assert_eq!(log(&mut session), "S+Ann+Bo+Cy+Di");
    assert!(session.me(late) > lost_id);
    assert!(!get::<bool>(session.main(), ids[0], "Player.connected"));
    settle(&mut session);

    for guest in [1, 2] {
        assert_eq!(session.me(guest), ids[guest]);
        let seen = |field| session.seen::<u32>(guest, field);
        assert_eq!([seen("Here.scenes"), seen("Here.repeats"), seen("Here.gaps")], [1, 1, 0]);
        assert_eq!([seen("Here.last"), seen("Stats.long")], [seen("Round.count"), seen("Here.sent")]);
        assert!(!session.seen::<bool>(guest, "Stats.flag"), "a command came twice");
    }
    assert_eq!(session.seen::<u32>(2, "Stats.short"), 6);
    let predicted: Vec2 = session.seen(2, "Transform.position");
    assert!(predicted.x > 100.0);
    assert_eq!(predicted, get::<Vec2>(session.main(), ids[2], "Transform.position"));

    // The game's grace period is one second, and over seven have passed. The old host comes back as a guest.
    session.reconnect(0);
    session.run(120);
    assert!(session.guests[0].client.is_playing() && session.me(0) == ids[0]);
    assert_eq!(log(&mut session), "S+Ann+Bo+Cy+Di");
}

#[test]
fn a_player_who_does_not_follow_leaves_after_ten_seconds() {
    let mut session = Session::start(&talking_game(), &["Ann", "Bo"], LinkConditions::default());
    let backup = session.backup();
    session.migrate(&backup, 1);
    session.run(595);
    assert_eq!(log(&mut session), "S+Ann+Bo");
    session.run(10);
    assert_eq!(log(&mut session), "S+Ann+Bo-Ann:lost");
}

#[test]
fn two_clean_quits_in_a_row_lose_no_command_and_no_event() {
    for delay in 0..4 {
        let mut session = Session::start(&talking_game(), &["Ann", "Bo", "Cy", "Di"], LOSSY);
        for (successor, name) in [(1, "Ann"), (2, "Bo")] {
            session.run(60 + delay);
            session.host.manager.request_backup();
            session.run(delay);
            session.host.manager.stop_with_backup(session.now());
            session.run(delay);
            // A client that connects to a host that is quitting gets no refusal.
            session.reconnect(3);
            session.run_until(|session| session.stopped.is_some());
            assert_eq!(session.stopped, Some(true));
            assert!(session.host.store.to_json().contains(&format!("player {name}")));
            let backup = session.host.manager.take_last_backup().unwrap();
            session.migrate(&backup, successor);
        }
        session.run(60);
        settle(&mut session);
        assert_eq!(log(&mut session), "S+Ann+Bo+Cy+Di-Ann:quit-Bo:quit");
        assert_eq!(session.main().count(&Query::with([PLAYER])), 2);
        for guest in [2, 3] {
            let seen = |field| session.seen::<u32>(guest, field);
            assert_eq!([seen("Here.scenes"), seen("Here.repeats"), seen("Here.gaps")], [1, 0, 0]);
            assert_eq!(
                [seen("Here.last"), seen("Purse.coins")],
                [seen("Round.count"), 3 + seen("Here.sent")]
            );
        }

        // The first host's save has come through both backups.
        let ann = session.join("Ann");
        assert!(session.seen::<u32>(ann, "Purse.coins") > 60);
    }
}

#[test]
fn a_ban_holds_under_the_new_host() {
    let ban = "on.PlayerJoined(function(event)
        if event.player.Player.name == 'Cy' and world.Round.count == 0 then world.Round.count = 1 event.player:ban() end
    end)";
    let mut session =
        Session::start(&game(&[("server/it.luau", ban)]), &["Ann", "Bo", "Cy"], LinkConditions::default());
    let backup = session.backup();
    session.migrate(&backup, 1);
    let again = session.join("Cy");
    assert_eq!(session.guests[again].client.ended(), Some(gaggle_server::BANNED));
}
