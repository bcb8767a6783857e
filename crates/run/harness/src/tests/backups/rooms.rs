//! Backups of several rooms, of the saves of closed ones, and of players on their way between them.

use super::*;
use crate::tests::{SCHEMA, SETTINGS, game};

/// A player goes to the room in their `Bag.label`. Each arrival pays a coin, and takes one from the room's chest.
const TRAVEL: &str = "
    on.PlayerJoined(function(event)
        event.player.Purse.coins += 1
        for _, chest in world.all({ 'Hand' }) do chest.Purse.coins -= 1 end
    end)
    rule('go', { 'Player', 'Bag' }, function(e)
        if e.Bag.label ~= '' then e:send_to(e.Bag.label) e.Bag.label = '' end
    end)
    each_tick('show', function()
        for _, chest in world.all({ 'Hand' }) do world.Round.count = chest.Purse.coins end
        if world.Round.answer ~= '' then world.change_scene(world.Round.answer) world.Round.answer = '' end
    end)";

fn travelling_game() -> Game {
    let chest = "[[entities]]\nclass = 'chest'\nPurse.coins = 100";
    let mut game = game(&[
        ("game.toml", &SETTINGS.replace("[network]", "scene = \"main\"\n[network]")),
        ("scenes/main.toml", chest),
        ("scenes/cave.toml", chest),
        ("schema.toml", &format!("{SCHEMA}[resources.Here]\nseen_by = 'client'\nscene = 'string'")),
        ("server/it.luau", TRAVEL),
        ("client/it.luau", "on.SceneStarted(function(event) world.Here.scene = event.name end)"),
    ]);
    game.project.settings.idle_ms = 500;
    game
}

/// The open rooms that have the player.
fn rooms_of(session: &Session, id: &str) -> Vec<String> {
    let rooms = session.host.manager.inline_rooms.iter();
    let rooms = rooms.filter(|room| room.server.player_ids().any(|other| **other == *id));
    rooms.map(|room| room.name().to_owned()).collect()
}

fn room_of(session: &Session, guest: usize) -> String {
    session.seen::<Arc<str>>(guest, "Room.name").to_string()
}

fn send(session: &mut Session, guest: usize, to: &str) {
    let (me, room) = (session.me(guest), room_of(session, guest));
    set(&mut session.room(&room).unwrap().world, me, "Bag.label", to);
}

fn travel(session: &mut Session, guest: usize, to: &str) {
    send(session, guest, to);
    session.run(90);
    assert_eq!(room_of(session, guest), to);
}

/// The player's coins, and those in their room's chest.
fn coins(session: &Session, guest: usize) -> [u32; 2] {
    ["Purse.coins", "Round.count"].map(|field| session.seen(guest, field))
}

#[test]
fn two_open_rooms_a_closed_one_and_a_left_scene_come_through_two_migrations() {
    let mut session =
        Session::start(&travelling_game(), &["Ann", "Bo", "Cy", "Di"], LinkConditions::default());
    session.backup();
    travel(&mut session, 2, "cave/1");
    travel(&mut session, 2, "cave/2");
    assert!(session.room("cave/1").is_none());
    set(session.main(), EntityId::RESOURCES, "Round.answer", "cave");
    session.run(5);

    for successor in [1, 3] {
        let backup = session.backup();
        session.migrate(&backup, successor);
        assert_eq!(session.host.manager.inline_rooms.len(), 2);
        session.run(30);
    }
    assert_eq!((room_of(&session, 2), coins(&session, 2)), ("cave/2".into(), [6, 99]));
    travel(&mut session, 2, "cave/1");
    assert_eq!(coins(&session, 2), [7, 98]);
    // A restored room writes its save to the new store.
    assert!(session.room("cave/2").is_none());
    travel(&mut session, 2, "cave/2");
    assert_eq!(coins(&session, 2), [8, 98]);

    assert_eq!(coins(&session, 3), [4, 100]);
    set(session.main(), EntityId::RESOURCES, "Round.answer", "main");
    session.run(5);
    assert_eq!(coins(&session, 3), [4, 96]);
}

#[test]
fn a_player_who_is_changing_rooms_ends_in_exactly_one_whenever_the_backup_is_taken() {
    let game = travelling_game();
    let mut outcomes = Vec::new();
    for delay in 0..24 {
        let mut session = Session::start(&game, &["Ann", "Bo"], LinkConditions::default());
        // With Cy there first, Bo has the same id in both rooms.
        if delay % 2 == 0 {
            let cy = session.join("Cy");
            travel(&mut session, cy, "cave");
        }
        let [_, cave_coins] = if delay % 2 == 0 { coins(&session, 2) } else { [0, 100] };
        let mut backup = session.backup();
        send(&mut session, 1, "cave");
        if delay > 0 {
            session.run(delay / 2);
            backup = session.backup();
        }
        session.run(60);

        session.migrate(&backup, 1);
        session.run(90);
        let room = room_of(&session, 1);
        assert_eq!(rooms_of(&session, "Bo"), std::slice::from_ref(&room), "{delay}");
        let expected = if room == "cave" { [5, cave_coins - 1] } else { [4, 97] };
        assert_eq!(coins(&session, 1), expected, "{delay}");
        assert_eq!(*session.seen::<Arc<str>>(1, "Here.scene"), *room);
        outcomes.push(room);
    }
    assert!(outcomes[0] == "main" && outcomes[1..].iter().all(|room| room == "cave"), "{outcomes:?}");
}

#[test]
fn a_player_who_is_changing_rooms_arrives_once_whenever_the_host_quits() {
    let game = travelling_game();
    for delay in 0..16 {
        let mut session = Session::start(&game, &["Ann", "Bo"], LinkConditions::default());
        send(&mut session, 1, "cave");
        session.run(delay);
        session.host.manager.stop_with_backup(session.now());
        session.run_until(|session| session.stopped.is_some());
        let backup = session.host.manager.take_last_backup().unwrap();
        session.migrate(&backup, 1);
        session.run(90);
        assert_eq!((rooms_of(&session, "Bo"), coins(&session, 1)), (vec!["cave".into()], [5, 99]), "{delay}");
    }
}

#[test]
fn a_stalled_room_is_backed_up_as_it_last_answered_without_a_player_who_has_moved_on() {
    let mut session = Session::start(&travelling_game(), &["Ann", "Bo", "Cy"], LinkConditions::default());
    session.backup();
    travel(&mut session, 2, "cave");
    let _stalled = session.host.manager.inline_rooms.remove(0);
    let backup = session.backup();

    session.migrate(&backup, 1);
    session.run(60);
    assert_eq!([rooms_of(&session, "Bo"), rooms_of(&session, "Cy")], [["main"], ["cave"]]);
    assert_eq!([coins(&session, 1), coins(&session, 2)], [[4, 97], [5, 99]]);
}
