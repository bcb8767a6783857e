//! The script API, as a game's own tests see it.

use super::{game, passes};

#[test]
fn every_type_reads_back_and_reaches_the_client() {
    passes(
        &[],
        r##"local ann = t.join("Ann")
        local e = world.spawn("chest", vec2(1, 2))
        local s, b = e.Stats, e.Bag
        assert(s.mood == "calm" and b.picture == "" and b.breed == "" and b.held.kind == "sword" and b.friend == nil)
        s.flag, s.byte, s.short, s.long, s.signed = true, 255, 65535, 2 ^ 32 - 1, -2 ^ 31
        s.single, s.double, s.vector, s.color, s.mood = 0.1, 0.1, vec2(3, -4), "#FA0", "angry"
        b.label, b.friend, b.picture, b.breed = "héllo", ann.player, "b.png", "ghost"
        b.held, b.items, b.friends = { kind = "apple" }, { { count = 2 }, { from = e } }, { e, ann.player }
        t.step(1)
        for _, w in { world, ann.world } do
            local e, me = w.get(e.id), w.get(ann.player.id)
            local s, b = e.Stats, e.Bag
            assert(s.flag and s.byte == 255 and s.short == 65535 and s.long == 2 ^ 32 - 1 and s.signed == -2 ^ 31)
            assert(s.single == vec2(0.1, 0).x and s.double == 0.1 and s.vector == vec2(3, -4))
            assert(s.color == "#ffaa00" and s.mood == "angry" and e.class == "chest")
            assert(b.label == "héllo" and b.friend == me and b.picture == "b.png" and b.breed == "ghost")
            assert(b.held.kind == "apple" and b.held.count == 1 and b.items[1].count == 2 and b.items[2].from == e)
            assert(#b.numbers == 3 and b.friends[2] == me and data.items[b.held.kind].heals[2] == 2)
        end"##,
    );
}

#[test]
fn mistakes_are_named_in_the_authors_words() {
    passes(
        &[],
        r#"local ann, e = t.join("Ann"), world.spawn("chest")
        fails("Purse has no field `coin`; did you mean `coins`?", function() e.Purse.coin = 1 end)
        fails("did you mean `Transform`?", function() return e.Transfrom end)
        fails("did you mean `Transform.position`?", function() return e.position end)
        fails("has no Tag", function() return e.Tag end)
        fails("Stats.byte must be from 0 to 255, not 256", function() e.Stats.byte = 256 end)
        fails("must be a whole number, not 0.5", function() e.Stats.byte = 0.5 end)
        fails("must be a whole number, not a string", function() e.Stats.byte = "1" end)
        fails("must be finite", function() e.Stats.single = 0 / 0 end)
        fails("must be finite", function() e.Transform.position = vec2(math.huge, 0) end)
        fails("must be from -50 to 50", function() e.Stats.reach = vec2(0, 51) end)
        fails("Stats.fixed is read-only", function() e.Stats.fixed = 1 end)
        fails("did you mean `angry`?", function() e.Stats.mood = "angy" end)
        fails("must be a colour", function() e.Stats.color = "red" end)
        fails("at most 2000 characters", function() e.Bag.label = string.rep("x", 2001) end)
        fails("valid UTF-8", function() e.Bag.label = "\255" end)
        fails("stays below assets/", function() e.Bag.picture = "../game.toml" end)
        fails("element 2 must be a whole number", function() e.Bag.numbers = { 1, true } end)
        fails("no gaps", function() e.Bag.numbers = { 1, nil, 3 } end)
        fails("no named keys", function() e.Bag.numbers = { a = 1 } end)
        fails("Item has no field `cont`", function() e.Bag.held = { cont = 1 } end)
        fails("readonly", function() local numbers = e.Bag.numbers table.remove(numbers) end)
        fails("readonly", function() local held = e.Bag.held held.count = 2 end)
        fails("readonly", function() data.items.sword.damage = 9 end)
        fails("no class `thign`; did you mean `thing`?", function() world.spawn("thign") end)
        fails("no Transform to take a position", function() world.spawn("note", vec2(0, 0)) end)
        fails("world has no `spwan`; did you mean `spawn`?", function() world.spwan("thing") end)
        fails("the radius must be a number, not nil", function() world.near(vec2(0, 0)) end)
        fails("did you mean `without`?", function() world.all({ witout = { "Tag" } }) end)
        fails("is a resource, not a component", function() world.all({ "Round" }) end)
        fails("with a colon", function() e.despawn() end)
        fails("use e:become", function() ann.player:despawn() end)
        fails("cannot be added to or removed", function() ann.player:remove("Input") end)
        fails("an owner must be a player", function() e.owner = e end)
        fails("client only", function() world.me() end)
        fails("client only", function() hud.text("hi", vec2(0, 0)) end)
        fails("client only", function() camera.follow(e) end)
        fails("is a command", function() emit.Say({}) end)
        fails("only the engine raises", function() emit.PlayerLeft({}) end)
        fails("Say.volume must be from 1 to 5", function() ann.send.Say({ volume = 6 }) end)
        fails("no action `mvoe`; did you mean `move`?", function() ann.input.mvoe = vec2(0, 0) end)
        fails("seen by the server only", function() return ann.world.me().Purse.plan end)
        fails("seen by the server only", function() return ann.world.me():has("Traitor") end)
        fails("a client cannot change", function() ann.world.me().Stats.byte = 1 end)
        fails("a client cannot change a resource", function() ann.world.Round.count = 1 end)
        e.Stats.level = 99
        e.Bag.picture = "missing.png"
        assert(e.Stats.level == 9)
        e:despawn()
        fails("is gone", function() return e.Stats end)"#,
    );
}

#[test]
fn a_failed_call_is_undone_whole_and_reported_once_with_its_trace() {
    let rule = "local function check(e)
                    assert(e.id % 2 == 0, `entity {e.id} is odd`)
                end
                rule('risky', { 'Shape' }, function(e)
                    e.Stats.long += 1
                    world.spawn('ghost')
                    emit.Inner({})
                    world.all({ 'Bag' })[1]:despawn()
                    check(e)
                end)
                on.Inner(function() world.Round.count += 1 end)";
    passes(
        &[("server/it.luau", rule)],
        r#"local things = { world.spawn("thing"), world.spawn("thing"), world.spawn("thing") }
        for _ = 1, 9 do world.spawn("note") end
        t.step(3)
        assert(things[1].Stats.long == 0 and things[2].Stats.long == 3 and things[3].Stats.long == 0)
        assert(world.count({ "Tag" }) == 3 and world.count({ "Bag" }) == 6 and world.Round.count == 3)
        reported('server/it.luau:2: entity 1 is odd\n  at server/it.luau:2 in function check\n  at server/it.luau:9\n  in rule "risky"')"#,
    );
}

#[test]
fn rules_and_handlers_run_in_the_promised_order() {
    let log = "return function(text) local log = table.clone(world.Round.log); table.insert(log, text); world.Round.log = log end";
    let first = "local log = require('../shared/lib/log'); require('./b')
                 rule('a', { 'Tag' }, function(e) log(`a{e.id}`); emit.Inner({ who = e }); world.spawn('ghost'); e:despawn() end)
                 on.Inner(function(event) log(`inner{event.who.id}{event.who.alive}`); emit.Shout({}) end)
                 on.Shout(function() log('shout') end)";
    passes(
        &[
            ("shared/lib/log.luau", log),
            (
                "shared/z.luau",
                "each_tick('z', function(dt) require('./lib/log')(`z{time.tick},{1 / dt}`) end)",
            ),
            ("server/a.luau", first),
            (
                "server/b.luau",
                "rule('b', { 'Tag' }, function(e) require('../shared/lib/log')(`b{e.id}`) end)",
            ),
        ],
        r#"world.spawn("ghost"); world.spawn("ghost")
        t.step(1)
        local log = table.concat(world.Round.log, " ")
        assert(log == "z1,60 a1 a2 inner1false inner2false shout shout b3 b4", log)"#,
    );
}

#[test]
fn searches_are_in_id_order_and_see_moves_at_once() {
    passes(
        &[],
        r#"local far, near, ghost = world.spawn("thing", vec2(30, 40)), world.spawn("thing", vec2(5, 0)), world.spawn("ghost")
        local found = world.near(vec2(0, 0), 50, { "Transform", without = { "Tag" } })
        assert(#found == 2 and found[1] == far and found[2] == near)
        assert(world.nearest(vec2(0, 0), math.huge, { "Stats" }) == near and world.nearest(vec2(0, 0), 4, { "Stats" }) == nil)
        far.Transform.position = vec2(900, 900)
        assert(#world.near(vec2(0, 0), 50, { "Stats" }) == 1 and world.nearest(vec2(899, 900), 2, {}) == far)
        assert(world.get(ghost.id) == ghost and world.get(0) == nil and world.get(1.5) == nil and world.get(99) == nil)"#,
    );
}

#[test]
fn references_ownership_and_becoming() {
    let shoot = "rule('shoot', { 'Input' }, function(e) if e.Input.fire_pressed then world.spawn('chest', vec2(9000, 0)) end end)";
    passes(
        &[("shared/it.luau", shoot)],
        r#"local ann, bo = t.join("Ann"), t.join("Bo")
        ann.input.fire = true
        t.step(2)
        local chest = world.all({ "Hand" })[1]
        assert(ann.player.owner == ann.player and chest.owner == ann.player)
        assert(ann.world.get(chest.id):has("Hand") and bo.world.get(chest.id) == nil)

        bo.player.Bag.friend, bo.player.Bag.friends = chest, { chest }
        t.step(1)
        assert(bo.world.me().Bag.friend == nil and not bo.world.me().Bag.friends[1].alive)
        chest.owner = bo.player
        t.step(1)
        assert(bo.world.me().Bag.friend:has("Hand") and ann.world.get(chest.id) == nil)

        ann.player.Purse.coins, ann.player.Stats.long = 40, 5
        ann.player:become("chest")
        t.step(1)
        local me = ann.world.me()
        assert(me.class == "chest" and me.Purse.coins == 40 and me.Stats.long == 0 and me.Player.name == "Ann" and me.Input.fire)
        assert(bo.world.get(me.id).Purse.coins == 0 and not bo.world.get(me.id):has("Input"))"#,
    );
}

#[test]
fn viewers_get_events_about_an_entity_that_did_not_outlive_its_tick() {
    passes(
        &[("client/it.luau", "on.Gesture(function() world.spawn('ghost') end)")],
        "local ann = t.join('Ann')
         for _, case in { { 5 }, { 5000 }, { 5, true } } do
             local e = world.spawn('thing', vec2(case[1], 0))
             if case[2] then e:add('Visibility'); e.Visibility.hidden = true end
             emit.Gesture({ who = e })
             e:despawn()
         end
         t.step(2)
         assert(ann.world.count({ 'Tag' }) == 1)",
    );
}

#[test]
fn players_come_and_go() {
    let server = "local function log(text) local log = table.clone(world.Round.log); table.insert(log, text); world.Round.log = log end
                  on.SceneStarted(function(event) log(`{event.name} {event.restored}`); emit.Shout({}) end)
                  on.PlayerJoined(function(event) log(`+{event.player.Player.name} {event.player.Player.connected}`) end)
                  on.Say(function(command, player) log(`{player.Player.name}: {command.text} {command.volume}`) end)
                  on.PlayerLeft(function(event) log(`-{event.player.Player.name} {event.player.Player.connected}`) end)";
    let client =
        "on.SceneStarted(function() assert(#world.Round.log > 0 and world.me()); world.spawn('ghost') end)
                  on.Shout(function() error('a late joiner heard the past') end)";
    passes(
        &[("server/it.luau", server), ("client/it.luau", client)],
        r#"local ann, bo = t.join("Ann"), t.join("Bo")
        ann.send.Say({ text = "bye" })
        ann.leave()
        t.step(3)
        local log = table.concat(bo.world.Round.log, "|")
        assert(log == "main false|+Ann true|+Bo true|Ann: bye 1|-Ann false", log)
        assert(not ann.player.alive and bo.world.count({ "Player" }) == 1)
        assert(bo.world.count({ "Tag" }) == 1 and bo.world.all({ "Tag" })[1].id < 0 and world.count({ "Tag" }) == 0)"#,
    );
}

#[test]
fn the_game_is_told_why_each_player_has_left() {
    let settings = super::SETTINGS.replace("[network]", "[network]\ngrace_ms = 100");
    let server = "on.PlayerLeft(function(event) world.Round.answer ..= `{event.player.Player.name} {event.reason};` end)";
    passes(
        &[("game.toml", &settings), ("server/it.luau", server)],
        r#"local ann, bo, cy, di = t.join("Ann"), t.join("Bo"), t.join("Cy"), t.join("Di")
        ann.leave() t.step(5) bo.player:kick() t.step(5) cy.player:send_to("cave") t.step(5) di.drop() t.step(400)
        assert(world.Round.answer == "Ann quit;Bo kicked;Cy sent;Di lost;", world.Round.answer)"#,
    );
}

#[test]
fn records_are_equal_if_their_fields_are() {
    passes(
        &[],
        r#"local bag = t.join("Ann").player
        bag.Bag.items = { { kind = "apple" }, { kind = "sword", from = bag }, { kind = "sword" } }
        local items = bag.Bag.items
        assert(table.find(items, bag.Bag.held) == 3 and items[2] == bag.Bag.items[2])
        assert(items[2] ~= items[3] and items[3] ~= items[2] and items[1] ~= items[3])
        local copy = table.clone(items[1])
        copy.kind = "sword"
        assert(copy == items[3] and not getmetatable(copy).__eq(1, copy))
        fails("readonly", function() getmetatable(copy).__eq = nil end)"#,
    );
}

#[test]
fn shared_rules_run_for_a_clients_local_entities_and_change_nothing_of_the_servers() {
    let shared = "rule('grow', { 'Shape' }, function(e) e.Stats.long += 1; world.Round.count += 1 end)
                  rule('peek', { 'Hand' }, function(e) return e.Purse.plan end)";
    passes(
        &[
            ("shared/it.luau", shared),
            ("client/it.luau", "on.SceneStarted(function() world.spawn('thing') end)"),
        ],
        r#"local ann = t.join("Ann")
        t.step(4)
        assert(ann.world.all({ "Shape" })[1].Stats.long == 5 and ann.world.Round.count == 0)
        world.spawn("chest")
        t.step(1)
        reported("shared/it.luau:2: Purse.plan is seen by the server only, so shared/ cannot use it")"#,
    );
}

#[test]
fn the_sandbox_has_no_way_out_and_no_hidden_state() {
    let server = "count = 0
                  local module = require('../shared/lib/module')
                  each_tick('global', function() count += 1 end)
                  each_tick('module', function() module.inner.value = 2 end)
                  each_tick('library', function() math.floor = nil end)
                  each_tick('late', function() each_tick('more', print) end)
                  assert(not (io or loadstring or getfenv or setfenv or _G or os.clock or getmetatable(world)))";
    passes(
        &[("server/it.luau", server), ("shared/lib/module.luau", "return { inner = { value = 1 } }")],
        "t.step(2); reported(':3: attempt to modify', ':4: attempt to modify', ':5: attempt to modify', 'as a script loads')",
    );
}

#[test]
fn a_game_that_cannot_load_says_where_and_why() {
    for (path, text, expected) in [
        ("server/a.luau", "local x = \nlocal y", "server/a.luau:2"),
        ("server/unused/a.luau", "local = 1", "server/unused/a.luau:1"),
        ("client/a.luau", "\n\nrequire('../server/secret')", "server/ never reaches a player"),
        ("shared/a.luau", "require('./../client/secret.luau')", "only its own folder and shared/"),
        ("shared/a.luau", "require('../../elsewhere')", "outside the game's folder"),
        ("server/a.luau", "require('./secrte')", "did you mean `server/secret.luau`?"),
        ("shared/a.luau", "require('./a')", "shared/a.luau -> shared/a.luau"),
        ("shared/a.luau", "rule('r', { 'Traitor' }, print)", "seen by the server only"),
        ("server/a.luau", "each_frame('f', print)", "each_frame is client only"),
        ("server/a.luau", "on.Shuot(print)", "did you mean `Shout`?"),
        ("server/a.luau", "world.spawn('thing')", "no world while scripts load"),
        ("server/a.luau", "while true do end", "endless loop"),
    ] {
        let game = game(&[(path, text), ("server/secret.luau", "return 1")]);
        let error = game.server().map(drop).and_then(|()| game.client("").map(drop)).unwrap_err().to_string();
        assert!(error.contains(expected) && error.contains(path), "{error}");
    }
}

#[test]
fn draws_follow_the_seed_and_a_failed_call_shifts_no_others() {
    let draws = |seed, extra: &str| {
        let script = format!(
            "on.SceneStarted(function() for _ = 1, 3 do world.spawn('thing') end end) {extra}
             rule('draw', {{ 'Stats' }}, function(e) e.Stats.double = math.random() end)"
        );
        let mut server = game(&[("server/it.luau", &script)]).with_seed(seed).server().unwrap();
        super::collect_errors(&mut server.rules);
        server.tick(Default::default());
        server.world.hash()
    };
    assert_eq!(draws(1, ""), draws(1, "each_tick('noise', function() math.random(); error() end)"));
    assert_ne!(draws(1, ""), draws(2, ""));
}

#[test]
fn transcendental_functions_are_the_libm_crates() {
    let mut checks = String::new();
    for step in 1..200 {
        let x = f64::from(step) * 0.737;
        let expected =
            [libm::sin(x), libm::cos(x), libm::tan(x), libm::exp(x), libm::log(x), libm::pow(x, 1.37)];
        checks += &format!("check({x:?}, {})\n", expected.map(|number| format!("{number:?}")).join(", "));
    }
    passes(
        &[],
        &format!(
            "local function check(x, sin, cos, tan, exp, log, pow) assert(math.sin(x) == sin and math.cos(x) == cos \
             and math.tan(x) == tan and math.exp(x) == exp and math.log(x) == log and x ^ 1.37 == pow) end {checks}"
        ),
    );
}
