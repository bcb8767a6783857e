//! Whatever the link does, clients converge, and events and commands arrive once and in order.

use std::time::Duration;

use gaggle_protocol::LinkConditions;
use gaggle_world::{EntityId, Slot, Value};
use proptest::prelude::*;

use super::{collect_errors, game, passes, seeded};
use crate::Harness;

/// Does a bit of everything while `Round.speed` is above zero.
pub(super) const CHAOS: &str = r#"
local classes = { "thing", "chest", "note", "raft", "ghost" }
local parts = { "Transform", "Stats", "Bag", "Purse", "Hand", "Traitor", "Tag" }
local function any(list) return list[math.random(math.max(#list, 1))] end
local function place() return vec2(math.random() * 900 - 450, math.random() * 700 - 350) end

local edits = {
	function() world.spawn(any(classes)) end,
	function() world.spawn("chest", place()) end,
	function(e) e:despawn() end,
	function(e) e:add(any(parts)) end,
	function(e) e:remove(any(parts)) end,
	function(e) e:become(any(classes)) end,
	function(e) e.owner = if math.random() < 0.7 then any(world.all({ "Player" })) else nil end,
	function(e) e.Transform.position = place() end,
	function(e) e.Transform.position = place() * 10 ^ math.random(0, 30) end,
	function(e) e.Stats.vector = place() / 50 end,
	function(e) e.Stats.vector = vec2(0, 0) end,
	function(e) e.Stats.signed, e.Stats.double = math.random(-9e5, 9e5), math.random() end,
	function(e) e.Stats.mood, e.Stats.flag = any({ "calm", "angry" }), not e.Stats.flag end,
	function(e) e.Purse.coins, e.Purse.plan = math.random(0, 9), "hidden" end,
	function(e) e.Hand.card = `{math.random(9)}` end,
	function(e) e.Bag.label = string.rep("é", any({ 0, 5, 1500 })) end,
	function(e) e.Bag.friend, e.Bag.held = any(world.all({})), { kind = "apple", from = e } end,
	function(e) e.Bag.numbers = table.create(any({ 0, 2, 900 }), math.random(1e6)) end,
	function(e)
		local numbers = table.clone(e.Bag.numbers)
		numbers[math.random(#numbers + 1)] = math.random(9)
		e.Bag.numbers = numbers
	end,
	function(e)
		local numbers = table.clone(e.Bag.numbers)
		table.remove(numbers)
		e.Bag.numbers = numbers
	end,
	function(e)
		world.Round.count += 1
		emit.Shout({ text = `{world.Round.count}`, who = e })
	end,
	function() emit.Spark({}) end,
}

each_tick("chaos", function()
	for _ = 1, if world.Round.speed > 0 then 12 else 0 do
		pcall(any(edits), any(world.all({})))
	end
end)

rule("drift", { "Transform", "Stats" }, function(e)
	e.Transform.position += e.Stats.vector * world.Round.speed
end)

on.Say(function(command, player)
	player.Player.name ..= command.text
end)
"#;

const LISTENER: &str = r#"
on.SceneStarted(function() world.spawn("thing").Stats.flag = true end)
on.Shout(function(event)
	local heard = world.all({ "Stats" })[1].Stats
	assert(heard.long == 0 or heard.long + 1 == tonumber(event.text), "a shout is lost, doubled or out of order")
	heard.long = tonumber(event.text)
end)
each_tick("talk", function()
	local said = world.all({ "Stats" })[1].Stats
	if said.short < 26 then
		send.Say({ text = string.char(97 + said.short) })
		said.short += 1
	end
end)
"#;

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn clients_converge_once_writes_stop_and_the_link_heals(
        seed: u64,
        (loss, duplication) in (0.0..0.7, 0.0..0.4),
        (latency_ms, jitter_ms) in (0..200u64, 0..200u64),
        snapshot_rate in prop_oneof![Just(60), 7..60u32],
        budget in prop_oneof![Just(usize::MAX), 40_000..200_000usize],
        has_view: bool,
    ) {
        let mut game = game(&[("server/chaos.luau", CHAOS), ("client/listener.luau", LISTENER)]).with_seed(seed);
        game.project.settings.view.take_if(|_| !has_view);
        let mut server = game.server().unwrap();
        (server.settings.snapshot_rate, server.settings.bytes_per_second) = (snapshot_rate, budget);
        let mut errors = vec![collect_errors(&mut server.rules)];
        let mut harness = Harness::new(server, seed);
        let (latency, jitter) = (Duration::from_millis(latency_ms), Duration::from_millis(jitter_ms));
        harness.set_conditions(LinkConditions { latency, jitter, loss, duplication });
        for name in ["A", "B", "C"] {
            let mut client = game.client(name).unwrap();
            errors.push(collect_errors(&mut client.rules));
            harness.join(client).unwrap();
            harness.run(60);
        }
        harness.guests[1].client.leave();
        harness.run(60);

        let field = |path| game.project.schema.find_field(path).unwrap();
        harness.server.world.store(Slot::RESOURCES, field("Round.speed"), 0.0.into());
        harness.set_conditions(LinkConditions::default());
        harness.run(300);
        for (guest, name) in [(0, "A"), (2, "C")] {
            prop_assert_eq!(harness.difference(guest), None);
            let (server, client) = (&harness.server.world, &harness.guests[guest].client.world);
            let said = server.get::<Value>(client.me.unwrap(), field("Player.name"));
            prop_assert_eq!(said, Some(format!("{name}abcdefghijklmnopqrstuvwxyz").as_str().into()));
            let ear = client.entities().map(|slot| client.id(slot)).min().unwrap();
            let heard = client.get::<f64>(ear, field("Stats.long"));
            prop_assert_eq!(heard, server.get(EntityId::RESOURCES, field("Round.count")));
        }
        prop_assert_eq!(errors.iter().flat_map(|errors| errors.take()).collect::<Vec<_>>(), []);
    }

    #[test]
    fn on_a_perfect_link_a_client_holds_its_frame_after_every_tick(seed: u64) {
        // What is too big for a packet waits for the ack of the last such item.
        let game = game(&[("server/chaos.luau", &CHAOS.replace("1500", "9").replace("900 }", "9 }"))]).with_seed(seed);
        let mut harness = Harness::new(game.server().unwrap(), seed);
        let guests = ["A", "B"].map(|name| harness.join(game.bot(name)).unwrap());
        for _ in 0..150 {
            harness.step();
            prop_assert_eq!(guests.map(|guest| harness.difference(guest)), [None, None]);
        }
    }
}

/// The bytes that one player gets in a second in which `rule` runs for a hundred chests.
fn bytes_per_second(rule: &str) -> u64 {
    let script = format!(
        "on.SceneStarted(function() for i = 1, 100 do \
         world.spawn('chest', vec2(i, i)).Bag.numbers = table.create(200, 1e9) end end)
         rule('it', {{ 'Hand' }}, function(e, dt) {rule} end)"
    );
    let game = game(&[("server/it.luau", &script)]);
    let mut harness = Harness::new(game.server().unwrap(), 0);
    harness.join(game.bot("A")).unwrap();
    harness.run(10);
    let before = harness.guests[0].bytes_received;
    harness.run(60);
    assert_eq!(harness.difference(0), None);
    harness.guests[0].bytes_received - before
}

#[test]
fn bytes_follow_what_changed() {
    let idle = bytes_per_second("");
    assert!(idle < 60 * 12, "{idle}");
    assert_eq!(bytes_per_second("e.Stats.long += 1; e.Stats.long -= 1"), idle);
    assert_eq!(bytes_per_second("e.Purse.coins += 1"), idle);
    let walking = bytes_per_second("e.Transform.position += vec2(13.3, -7.1) * dt");
    assert!(walking < idle + 100 * 15, "{walking}");
    let one_element =
        bytes_per_second("local n = table.clone(e.Bag.numbers); n[150] = time.tick; e.Bag.numbers = n");
    assert!(one_element < 60 * 100 * 12, "{one_element}");
}

#[test]
fn under_a_budget_nothing_starves() {
    let script = "on.SceneStarted(function() for _ = 1, 300 do world.spawn('thing') end end)
                  rule('count', { 'Shape' }, function(e) e.Stats.long = time.tick end)";
    let game = game(&[("server/it.luau", script)]);
    let mut server = game.server().unwrap();
    server.settings.bytes_per_second = 12_000;
    let mut harness = Harness::new(server, 0);
    harness.join(game.bot("A")).unwrap();
    harness.run(200);
    let (client, long) =
        (&harness.guests[0].client.world, game.project.schema.find_field("Stats.long").unwrap());
    let oldest = (1..=300).map(|id| client.get::<f64>(EntityId(id), long).unwrap()).fold(f64::MAX, f64::min);
    assert!(oldest > 175.0, "{oldest}");
    assert!(harness.guests[0].bytes_received < 12_000 * 5);
}

#[test]
fn what_cannot_wait_never_starves_the_rest() {
    let busy = "rule('count', { 'Shape' }, function(e) e.Stats.double = math.random(); emit.Shout({}) end)";
    passes(
        &[
            ("server/it.luau", busy),
            ("game.toml", &super::SETTINGS.replace("[network]", "[network]\nbytes_per_second = 2000")),
        ],
        "local ann = t.join('Ann')
         for _ = 1, 20 do world.spawn('thing').owner = ann.player end
         t.step(600)
         local ghost = world.spawn('ghost')
         t.step(3)
         assert(ann.world.get(ghost.id))",
    );
}

#[test]
fn an_event_follows_the_entities_that_it_names() {
    let server = "each_tick('spawn', function() local e = world.spawn('thing'); e.Stats.long = e.id
                  emit.Shout({ who = e }) end)";
    let client =
        "on.Shout(function(event) assert(event.who.Stats.long == event.who.id); world.spawn('ghost') end)";
    passes(
        &[("server/it.luau", server), ("client/it.luau", client)],
        "local ann = t.join('Ann')
         t.network({ latency_ms = 50, jitter_ms = 50, loss = 0.4 })
         t.step(300)
         assert(ann.world.count({ 'Tag' }) > 200)",
    );
}

#[test]
fn each_press_counts_once_however_short_and_however_bad_the_link() {
    let count =
        "rule('count', { 'Input' }, function(e) if e.Input.fire_pressed then e.Stats.long += 1 end end)";
    passes(
        &[("server/it.luau", count)],
        "local ann = t.join('Ann')
         t.network({ latency_ms = 120, jitter_ms = 100, loss = 0.5 })
         for i = 1, 300 do
             ann.input.fire = true
             t.step(i % 3)
             ann.input.fire = false
             t.step(1)
         end
         t.step(200)
         assert(ann.player.Stats.long == 300, `{ann.player.Stats.long}`)",
    );
}

#[test]
fn what_a_server_sends_changes_only_with_the_version() {
    let script = "rule('it', { 'Player' }, function(e)
                    local chest = world.spawn('chest', vec2(time.tick * 9, 0))
                    chest.Bag.label, chest.Bag.friend = 'gold', e
                    e.Purse.coins += 1
                    emit.Gesture({ text = 'hello', who = chest })
                    emit.Spark({ text = 'fizz' })
                  end)
                  rule('drift', { 'Hand' }, function(e)
                    e.Transform.position += vec2(3, e.id % 3 * time.tick)
                    if (e.id + time.tick) % 17 == 0 then e:despawn() end
                  end)";
    let game = game(&[("server/it.luau", script)]);
    let mut harness = Harness::new(game.server().unwrap(), 0);
    harness.add(game.bot(gaggle_protocol::Identity::local("A", 1)));
    harness.guests[0].wiretap = Some(Vec::new());
    harness.run(40);
    let sent = harness.guests[0].wiretap.iter().flatten();
    let checksum = sent.fold(0u32, |sum, &byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    assert_eq!(
        (gaggle_protocol::VERSION, checksum),
        (6, 2_165_456_834),
        "if an older player would misread the new bytes, raise the version; then pin both here"
    );
}
