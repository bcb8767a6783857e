//! Posts, inboxes and game-wide resources.

use super::*;
use crate::tests::{downloaded, game};

#[test]
fn a_score_reaches_the_hub_and_then_every_room_and_player_within_100_ms() {
    passes(
        &[],
        "local ann, bo = t.join('Ann'), t.join('Bo', { room = 'Club' })
        assert(bo.room == 'club')
        post.Scored({ name = 'Ann', points = 7 })
        t.step(6)
        assert(t.hub().Board.best.Ann == 7 and world.Board.best.Ann == 7 and t.room('club').Board.best.Ann == 7)
        assert(ann.world.Board.best.Ann == 7 and bo.world.Board.best.Ann == 7)
        assert(world.Board.secret == 'hidden')
        fails('seen by the server only', function() return bo.world.Board.secret end)
        fails('only hub/ can change it', function() world.Board.best.Ann = 9 end)
        t.hub().Board.count = 50
        t.step(3)
        assert(bo.world.Board.count == 50)",
    );
}

#[test]
fn the_first_room_starts_with_the_saved_game_wide_values() {
    passes(
        &[(
            "server/it.luau",
            "on.SceneStarted(function() world.Round.count = world.Board.best.Ann or 0 end)",
        )],
        "local ann = t.join('Ann')
        post.Scored({ name = 'Ann', points = 7 })
        t.step(10)
        t.restart()
        assert(world.Round.count == 7 and world.Board.count == 0)
        assert(ann.ended == 'the server has shut down', ann.ended)
        ann.reconnect()
        assert(ann.world.Board.best.Ann == 7)",
    );
}

#[test]
fn a_room_is_opened_for_its_messages_which_come_in_order_and_once() {
    passes(
        &[],
        "for number = 1, 5000 do post.Mail({ gold = 1, note = tostring(number) }, { room = 'cave/7' }) end
        t.step(60)
        local cave = t.room('cave/7')
        assert(cave.scene() == 'cave' and cave.Vault.gold == 5000, cave.Vault.gold)
        for number, note in cave.Vault.notes do assert(note == tostring(number)) end
        t.step(200)
        fails('is not open', function() t.room('cave/7') end)
        t.restart({ crash = true })
        post.Mail({ gold = 1 }, { room = 'cave/7' })
        t.step(10)
        assert(t.room('cave/7').Vault.gold == 5001)",
    );
}

#[test]
fn mail_waits_for_an_offline_player_and_follows_one_who_moves() {
    passes(
        &[],
        "local ann = t.join('Ann')
        local id = ann.player.Player.id
        ann.leave()
        t.step(20)
        post.Mail({ gold = 10 }, { player = id })
        t.step(20)
        t.restart({ crash = true })
        ann.reconnect()
        t.step(10)
        assert(ann.player.Purse.coins == 13)
        for delay = 0, 5 do
            post.Mail({ gold = 1 }, { player = id })
            t.step(delay)
            ann.player:send_to(if ann.room == 'main' then 'cave' else 'main')
            ann.follow()
        end
        t.step(10)
        assert(ann.room == 'main' and ann.player.Purse.coins == 19, ann.player.Purse.coins)",
    );
}

#[test]
fn gold_is_neither_lost_nor_doubled_by_a_crash_at_any_tick() {
    let pay = "each_tick('pay', function()
        if world.Vault.gold > 0 and math.random(3) == 1 and world.Round.answer == '' then
            local gold = math.random(world.Vault.gold)
            world.Vault.gold -= gold
            post.Mail({ gold = gold }, { room = ({ 'main', 'a', 'b' })[math.random(3)] })
        end
    end)
    on.Scored(function() world.Round.answer = 'stop' end)";
    passes(
        &[("server/pay.luau", pay)],
        "world.Vault.gold = 1000
        world.save()
        t.step(2)
        for ticks = 1, 25 do
            t.step(ticks)
            t.restart({ crash = true })
        end
        for _, room in { 'main', 'a', 'b' } do post.Scored({}, { room = room }) end
        t.step(100)
        assert(world.Vault.gold + t.room('a').Vault.gold + t.room('b').Vault.gold == 1000)
        assert(#t.room('a').Vault.notes > 5)",
    );
}

#[test]
fn a_call_that_fails_posts_nothing() {
    passes(
        &[(
            "server/it.luau",
            "on.Inner(function() post.Scored({ name = 'Ann', points = 1 }) error('no') end)",
        )],
        "emit.Inner() t.step(10) reported('no') assert(world.Board.count == 0)",
    );
}

#[test]
fn a_message_that_keeps_failing_is_set_aside_whole_and_tried_again_after_a_restart() {
    let picky =
        "on.Mail(function(message) assert(message.note ~= 'bad' or time.utc_ms < 1e9, 'bad mail') end)";
    passes(
        &[("server/picky.luau", picky)],
        "for _, note in { 'a', 'bad', 'b', 'bad', 'c' } do post.Mail({ gold = 1, note = note }, { room = 'main' }) end
        t.step(10)
        reported('bad mail')
        assert(table.concat(world.Vault.notes) == 'abc' and world.Vault.gold == 3)
        t.step(200)
        t.set_time(0)
        t.step(100)
        assert(world.Vault.gold == 3)
        t.restart()
        t.step(10)
        assert(table.concat(world.Vault.notes) == 'abcbadbad')",
    );
}

#[test]
fn a_message_that_fails_once_keeps_its_place() {
    let slow = "on.Mail(function(message) assert(message.note ~= 'b' or time.tick ~= world.Round.count, 'not yet') end)
        default.Mail(function(message) if message.note == 'a' then world.Round.count = time.tick end end)";
    passes(
        &[("server/slow.luau", slow)],
        "for _, note in { 'a', 'b', 'c' } do post.Mail({ note = note }, { room = 'main' }) end
        t.step(10)
        reported('not yet')
        assert(table.concat(world.Vault.notes) == 'abc')",
    );
}

#[test]
fn a_flood_that_is_over_a_ticks_budget_waits_and_is_not_set_aside() {
    passes(
        &[("server/heavy.luau", "on.Mail(function() for _ = 1, 200000 do end end)")],
        "for _ = 1, 100 do post.Mail({ gold = 1 }, { room = 'main' }) end
        t.step(40)
        assert(world.Vault.gold == 100, world.Vault.gold)",
    );
}

#[test]
fn the_sender_gets_back_what_a_full_inbox_refuses() {
    passes(
        &[("server/it.luau", "on.MailRefused(function(message) world.Round.count += message.gold end)")],
        "for _ = 1, 1003 do post.Mail({ gold = 2 }, { player = 'guest:away' }) end
        t.step(70)
        assert(world.Round.count == 6, world.Round.count)",
    );
}

#[test]
fn a_message_to_all_reaches_only_the_rooms_that_are_open() {
    passes(
        &[],
        "local bo = t.join('Bo', { room = 'club' })
        post.Mail({ gold = 4 }, { all = true })
        t.step(5)
        assert(world.Vault.gold == 4 and t.room('club').Vault.gold == 4)
        t.join('Cy', { room = 'late' })
        t.step(70)
        assert(t.room('late').Vault.gold == 0)",
    );
}

#[test]
fn mistakes_in_a_post_are_errors() {
    passes(
        &[],
        "fails('exactly one of', function() post.Mail({}, { player = nil }) end)
        fails('exactly one of', function() post.Mail({}, { room = 'a', all = true }) end)
        fails(\"is not a player's id\", function() post.Mail({}, { player = 'Ann' }) end)
        fails('there is no scene', function() post.Mail({}, { room = '/hub' }) end)
        fails('only a message can be posted', function() post.Shout({}) end)
        fails('use post.Mail', function() emit.Mail({}) end)",
    );
    let schema = format!("{SCHEMA}{MORE_SCHEMA}");
    let load = |path, script| {
        game(&[("schema.toml", &schema), (path, script)]).check_servers().unwrap_err().to_string()
    };
    assert!(load("shared/it.luau", "on.Mail(function() end)").contains("is for server/ and hub/"));
    assert!(load("hub/it.luau", "error('at once')").contains("at once"));
}

#[test]
fn players_download_neither_the_hubs_scripts_nor_the_hosts() {
    let whole = game(&[
        ("schema.toml", &format!("{SCHEMA}{MORE_SCHEMA}")),
        ("game.toml", &settings()),
        ("hub/it.luau", HUB),
    ]);
    let bytes = whole.project.bundle().unwrap().files.concat();
    let text = String::from_utf8_lossy(&bytes);
    assert!(!text.contains("hidden") && !text.contains("example.com"));
    assert_eq!(downloaded(&whole).project.schema.events().len(), whole.project.schema.events().len());
    assert!(whole.project.whole().unwrap().iter().any(|(path, _)| path == "hub/it.luau"));
}

#[test]
fn a_waiting_message_gets_the_games_migrations() {
    let plan = |schema: &str, migrations: &str| {
        let game = game(&[("schema.toml", &format!("{SCHEMA}{schema}")), ("migrations.toml", migrations)]);
        (gaggle_saves::SavePlan::of(&game.project.schema), game.project.schema)
    };
    let (old, schema) = plan("[messages.Mail]\ngold = 'u32'", "");
    let text =
        old.write_message(&gaggle_world::Event::new(schema.find_event("Mail").unwrap(), [5_u32.into()]));
    let renamed = "[messages.Parcel]\nnote = 'string'\ncoins = 'u32'";
    assert_eq!(plan(renamed, "").0.read_message(&text, false).unwrap_err(), "the game has no message `Mail`");
    let migrations = "[[migrations]]\nrename = { 'Mail.gold' = 'Mail.coins' }\n[[migrations]]\nrename = { Mail = 'Parcel' }";
    assert_eq!(
        *plan(renamed, migrations).0.read_message(&text, false).unwrap().fields,
        ["".into(), 5_u32.into()]
    );
}
