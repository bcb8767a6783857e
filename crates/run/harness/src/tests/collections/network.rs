//! Collections between a server and its clients.

use std::collections::BTreeMap;
use std::time::Duration;

use gaggle_protocol::LinkConditions;
use gaggle_world::{
    Call, CallState, Edit, EntityId, List, Map, Operation, RandomKey, Side, Slot, Value, World,
};
use proptest::prelude::*;

use super::super::reloads::{LOSSY, follow, reload_server, start};
use super::super::{downloaded, seeded};
use super::{SCHEMA, game, passes};

fn resource(world: &World, name: &str) -> Value {
    world.value(Slot::RESOURCES, world.schema().find_field(name).unwrap()).unwrap()
}

#[test]
fn a_hidden_collection_reaches_only_those_who_may_see_it() {
    passes(
        &[("shared/it.luau", "on.Note(function(_, player) table.insert(player.Journal.plans, 'x') end)")],
        "local ann, bo = t.join('Ann'), t.join('Bo')
         t.step(10)
         ann.player.Journal.diary.monday = 'secret'
         ann.player.Journal.few.open = true
         t.step(10)
         local seen = bo.world.get(ann.player.id).Journal
         assert(ann.world.me().Journal.diary.monday == 'secret' and seen.few.open and #seen.diary == 0)
         fails('seen by the server only', function() return seen.plans[1] end)
         fails('a client cannot change', function() seen.few.open = false end)",
    );
}

#[test]
fn a_download_keeps_the_hidden_keys_that_a_maps_default_names() {
    let schema =
        format!("{SCHEMA}[events.Drop]\nodds = {{ type = 'map<key<loot>, u8>', default = {{ gem = 1 }} }}");
    let download = downloaded(&game(&[("schema.toml", &schema), ("data/loot.toml", "[crown]\n[gem]")]));
    let schema = &download.project.schema;
    let odds = &schema.event(schema.find_event("Drop").unwrap()).fields()[0];
    assert_eq!(
        ["crown", "gem"].map(|name| odds.ty.key().unwrap().parse_key(name)),
        [None, Some(Value::Choice(1))]
    );
}

#[test]
fn an_edit_is_predicted_and_made_once_whatever_is_lost() {
    let handler = "on.Note(function(command, player)
        for title, numbers in command.pages do
            table.insert(world.Chat.lines, title)
            player.Journal.diary[title] = table.concat(numbers)
        end
    end)";
    passes(
        &[("shared/it.luau", handler)],
        "t.network({ latency_ms = 100, jitter_ms = 30, loss = 0.2 })
         local ann = t.join('Ann')
         t.step(200)
         for count = 1, 20 do
             ann.send.Note({ pages = { [`page {count}`] = { 1, count } } })
             t.step(2)
             assert(ann.world.me().Journal.diary[`page {count}`] == `1{count}` and #ann.world.Chat.lines == count, count)
             assert(#world.Chat.lines < count)
         end
         t.step(200)
         assert(#world.Chat.lines == 20 and table.concat(ann.world.Chat.lines) == table.concat(world.Chat.lines))
         assert(#ann.player.Journal.diary == 20 and #ann.world.me().Journal.diary == 20)",
    );
}

#[test]
fn rolling_a_long_log_costs_a_few_bytes_for_each_line() {
    let by_path = "table.remove(world.Chat.lines, 1) table.insert(world.Chat.lines, line)";
    let by_clone = "local all = table.clone(world.Chat.lines) table.remove(all, 1) table.insert(all, line) world.Chat.lines = all";
    let bytes_per_roll = |roll: &str| {
        let script = format!(
            "on.SceneStarted(function() for at = 1, 10000 do table.insert(world.Chat.lines, `Ann: this is line {{at}}`) end end)
             each_tick('roll', function() local line = `Bo: it is now tick {{time.tick}}` if time.tick % 6 == 0 and time.tick < 900 then {roll} end end)"
        );
        let link = LinkConditions { latency: Duration::from_millis(20), ..LinkConditions::default() };
        let mut harness = start(&game(&[("server/it.luau", &script)]), 1, link);
        harness.run(600 - harness.server.world.tick);
        let before = harness.guests[0].client.world.net.bytes_received;
        harness.run(300);
        let bytes = harness.guests[0].client.world.net.bytes_received - before;
        harness.run(30);
        assert_eq!(harness.difference(0), None);
        bytes / 50
    };
    let idle = bytes_per_roll("");
    for roll in [by_path, by_clone] {
        let bytes = bytes_per_roll(roll) - idle;
        assert!((23..80).contains(&bytes), "{bytes}");
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_client_on_a_bad_link_only_ever_has_values_that_the_server_had(
        len in prop_oneof![0..4_u32, 0..3000_u32],
        ticks in prop::collection::vec(prop::collection::vec((0..8_u8, 0..3_u8, 0..4000_usize), 0..4), 100..200),
    ) {
        let link = LinkConditions { jitter: Duration::from_millis(55), loss: 0.25, ..LOSSY };
        let mut harness = start(&game(&[]), 2, link);
        let field = harness.server.world.schema().find_field("Chat.zones").unwrap();
        let list = |numbers: &Vec<u32>| Value::from(List::from_iter(numbers.iter().map(|&number| number.into())));
        let mut model = BTreeMap::<u32, Vec<u32>>::new();
        let mut history = vec![Value::from(Map::default())];
        for (edits, number) in ticks.into_iter().zip(0_u32..) {
            for (kind, zone, place) in edits {
                let zone = u32::from(zone);
                let (index, operation) = match (model.get_mut(&zone), kind) {
                    (None, _) => (None, Operation::Set(list(model.entry(zone).or_insert(Vec::from_iter(0..len))))),
                    (Some(_), 0) if place < 400 => { model.remove(&zone); (None, Operation::Remove) }
                    (Some(own), 1..4) if !own.is_empty() => {
                        let at = place % own.len();
                        own.remove(at);
                        (Some(at), Operation::Remove)
                    }
                    (Some(own), 4) if !own.is_empty() => {
                        let at = place % own.len();
                        own[at] = number;
                        (Some(at), Operation::Set(number.into()))
                    }
                    (Some(own), _) => {
                        let at = place % (own.len() + 1);
                        own.insert(at, number);
                        (Some(at), Operation::Insert(number.into()))
                    }
                };
                let edit = Edit { path: [zone.into()].into_iter().chain(index.map(Value::step)).collect(), operation };
                let state = CallState::new(Side::Server, RandomKey::default(), 1 << 40);
                Call::new(&mut harness.server.world, &state).edit(EntityId::RESOURCES, field, edit).unwrap();
            }
            history.push(Value::Map(model.iter().map(|(&zone, own)| (zone.into(), list(own))).collect()));
            harness.step();
            for guest in &harness.guests {
                prop_assert!(history.contains(&resource(&guest.client.world, "Chat.zones")));
            }
        }
        harness.run(400);
        for (index, guest) in harness.guests.iter().enumerate() {
            prop_assert_eq!(harness.difference(index), None);
            prop_assert!(Some(&resource(&guest.client.world, "Chat.zones")) == history.last());
        }
    }
}

#[test]
fn a_reload_converts_a_maps_keys_and_values() {
    let fill = "on.SceneStarted(function() world.Chat.scores = { bo = 300, ann = 1, cy = 2 } end)";
    let mut harness = start(&game(&[("server/it.luau", fill)]), 1, LOSSY);
    let schema = SCHEMA.replace(r#""map<string, u32>""#, r#""map<enum, u8>", of = ["bo", "ann"]"#);
    let next = game(&[("schema.toml", &schema)]);
    reload_server(&mut harness, &next);
    for _ in 0..240 {
        harness.step();
        follow(&mut harness, &next);
    }
    let converted = Map::from_iter([(Value::Choice(0), 255.0.into()), (Value::Choice(1), 1.0.into())]);
    assert_eq!(resource(&harness.guests[0].client.world, "Chat.scores"), converted.into());
}
