//! Worlds that are stopped, edited and started again.

mod maps;
mod migrations;
mod scenes;
mod spawned;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use gaggle_runtime::Game;
use gaggle_saves::{SaveParts, SavePlan};
use gaggle_server::{Arrivals, Join, Server};
use gaggle_world::{Draws, EntityId, RandomKey, Slot, Value};

use super::{SCHEMA, collect_errors, game, passes};

/// The standard game, in which `Stats`, `Bag` and `Round.count` are saved too.
fn saving_game(files: &[(&str, &str)]) -> Game {
    let mut section = "";
    let lines = SCHEMA.lines().map(|line| {
        section = if line.starts_with('[') { line } else { section };
        let is_saved =
            ["[components.Stats]", "[components.Bag]"].contains(&section) || line == "count = \"u32\"";
        match line.split_once(" = ").filter(|_| is_saved) {
            Some((name, ty)) if ty.starts_with('"') => format!("{name} = {{ type = {ty}, saved = true }}\n"),
            Some(_) => line.replace(" }", ", saved = true }\n"),
            None => format!("{line}\n"),
        }
    });
    let schema = String::from_iter(lines);
    let own = [("schema.toml", &*schema)]
        .into_iter()
        .filter(|(path, _)| files.iter().all(|(other, _)| path != other));
    game(&Vec::from_iter(own.chain(files.iter().copied())))
}

/// The saves, as a store would hold them.
#[derive(Clone, Default)]
struct FakeStore {
    parts: SaveParts,
    players: BTreeMap<Arc<str>, Arc<str>>,
}

struct Run<'a> {
    server: Server,
    store: &'a mut FakeStore,
}

impl FakeStore {
    /// With this script as `server/it.luau`, in which `say` logs a line.
    fn start(&mut self, files: &[(&str, &str)], script: &str) -> Result<Run<'_>, String> {
        let mut server = scripted(files, script).server().unwrap();
        server.rules.on_error = Box::new(|error| panic!("{error}"));
        self.players.values().try_for_each(|text| SavePlan::of(server.world.schema()).verify(text))?;
        server.open("main", self.parts.clone())?;
        server.start();
        Ok(Run { server, store: self })
    }

    /// Starts a world, runs `body` as its first scene starts, and saves it a tick later. Returns the lines that were logged.
    #[track_caller]
    fn visit(&mut self, files: &[(&str, &str)], body: &str) -> String {
        let mut run = self.start(files, &format!("on.SceneStarted(function(event) {body} end)")).unwrap();
        run.step(1).save();
        run.said()
    }
}

fn scripted(files: &[(&str, &str)], script: &str) -> Game {
    let script = format!(
        "local function say(...) local log, words = table.clone(world.Round.log), table.pack(...) \
         for at = 1, words.n do words[at] = tostring(words[at]) end table.insert(log, table.concat(words, ' ')) world.Round.log = log end {script}"
    );
    saving_game(&[files, &[("server/it.luau", &script)]].concat())
}

impl Run<'_> {
    fn step(&mut self, ticks: u32) -> &mut Self {
        (0..ticks).for_each(|_| self.server.replay_tick(Duration::ZERO, Arrivals::default()));
        self
    }

    fn join(&mut self, id: &str) -> EntityId {
        let join = Join {
            name: id.into(),
            id: id.into(),
            saved: self.store.players.get(id).cloned(),
            from: String::new(),
        };
        let player = self.server.world.next_id();
        self.server.replay_tick(Duration::ZERO, Arrivals { joins: vec![join], ..Arrivals::default() });
        player
    }

    fn leave(&mut self, player: EntityId) -> &mut Self {
        self.server.replay_tick(
            Duration::ZERO,
            Arrivals { leaves: vec![(player, gaggle_server::Leave::Quit)], ..Arrivals::default() },
        );
        self
    }

    /// Returns the names of the parts that were written.
    fn save(&mut self) -> Vec<String> {
        let mut checkpoint = std::iter::repeat_with(|| self.server.take_checkpoint(Duration::ZERO, true))
            .flatten()
            .next()
            .unwrap();
        let changes = checkpoint.take_changes();
        self.server.confirm(checkpoint);
        for (name, text) in &changes.parts {
            self.store.parts.remove(name);
            self.store.parts.extend(text.as_ref().map(|text| (name.clone(), text.joined())));
        }
        self.store.players.extend(changes.players.into_iter().map(|(id, text)| (id, text.joined())));
        changes.parts.into_iter().map(|(name, _)| name).collect()
    }

    fn said(&self) -> String {
        let world = &self.server.world;
        let lines: Arc<[Value]> =
            world.field(Slot::RESOURCES, world.schema().find_field("Round.log").unwrap()).unwrap();
        Vec::from_iter(
            lines.iter().filter_map(|line| if let Value::Text(text) = line { Some(&**text) } else { None }),
        )
        .join("; ")
    }
}

#[test]
fn every_kind_of_value_comes_back_exactly_and_what_is_not_saved_does_not() {
    let (mut store, values) = (
        FakeStore::default(),
        "local stats = { flag = true, byte = 255, short = 65535, long = 4294967295, signed = -2147483648, single = 0.10000000149011612,
            double = 0.1 + 0.2, vector = vec2(1e-30, -0.7), color = '#01020304', mood = 'asleep' }
         local bag = { label = 'gås \\0 \"\\n', picture = 'b.png', breed = 'raft' }",
    );
    let fill = "local e = world.spawn('chest', vec2(5, 5)) for name, value in stats do e.Stats[name] = value end for name, value in bag do e.Bag[name] = value end
        e.Bag.friend, e.Bag.friends, e.Bag.items, e.Hand.card = e, { e, world.spawn('ghost') }, { { kind = 'apple', count = 7, from = e } }, 'ace'
        world.Round.count, world.Round.speed = 3, 9 say(event.restored)";
    assert_eq!(store.visit(&[], &format!("{values} {fill}")), "false");
    let check = "local e = world.all({ 'Bag' })[1] for name, value in stats do assert(e.Stats[name] == value, name) end for name, value in bag do assert(e.Bag[name] == value, name) end
        local item = e.Bag.items[1] assert(e.Bag.friend == e and e.Bag.friends[1] == e and item.from == e and not e.Bag.friends[2].alive)
        say(event.restored, e.class, item.kind, item.count, e.Hand.card == '', e.Transform.position.x, world.Round.count, world.Round.speed, world.count({ 'Transform' }))";
    for _ in 0..2 {
        assert_eq!(store.visit(&[], &format!("{values} {check}")), "true chest apple 7 true 5 3 2 1");
    }
}

#[test]
fn timers_go_on_from_where_they_were() {
    let (mut store, script) = (
        FakeStore::default(),
        "on.SceneStarted(function(event) if not event.restored then world.spawn('chest'):start_timer('chest', 500, { repeats = true }) world.start_timer('world', 600) end end)
         on.PlayerJoined(function(event) if not event.restored then event.player:start_timer('player', 700) end end)
         on.TimerFired(function(event) say(event.name, time.tick) end)",
    );
    let mut run = store.start(&[], script).unwrap();
    run.join("ann");
    run.step(19).save();
    let mut run = store.start(&[], script).unwrap();
    run.join("ann");
    assert_eq!(run.step(45).said(), "chest 10; world 16; player 24; chest 40");
}

#[test]
fn a_reference_to_a_player_waits_for_them_however_often_it_is_saved() {
    let (mut store, script) = (
        FakeStore::default(),
        "on.PlayerJoined(function(event) local me = event.player
            if world.count({ 'Hand' }) == 0 then local pet = world.spawn('chest') pet.Bag.friend, pet.owner, me.Bag.friend = me, me, pet end
            local pet = world.all({ 'Hand' })[1] say(me.Player.id, pet.Bag.friend == me, pet.owner == me, me.Bag.friend == pet) end)",
    );
    let mut run = store.start(&[], script).unwrap();
    let ann = run.join("ann");
    run.leave(ann).save();
    run.join("ann");
    assert_eq!(run.said(), "ann true true true; ann true true true");
    for (player, expected) in [("bo", "bo false false false"), ("ann", "ann true true true")] {
        let mut run = store.start(&[], script).unwrap();
        run.join(player);
        run.save();
        assert_eq!(run.said(), expected);
    }
}

#[test]
fn components_stay_added_or_removed_and_fields_wait_for_theirs() {
    let mut store = FakeStore::default();
    let make = "local a, b, c = world.spawn('ghost'), world.spawn('note'), world.spawn('chest') a:add('Purse') a.Purse.coins = 4 b:remove('Bag') c.Purse.coins = 8 c:become('ghost')";
    store.visit(&[], make);
    store.visit(&[], "");
    let look = "local a, c = table.unpack(world.all({ 'Tag' })) say(a.Purse.coins, world.count({ 'Bag' }), c:has('Purse')) c:add('Purse') say(c.Purse.coins)";
    assert_eq!(store.visit(&[], look), "4 0 false; 8");
}

#[test]
fn in_a_test_a_player_comes_back_as_they_left_and_gets_saved_events() {
    let script = "on.Saved(function(event) event.entity.Bag.label = event.name end) on.PlayerJoined(function(event) event.player.Stats.flag = event.restored end)";
    passes(
        &[("server/it.luau", script), ("scenes/cave.toml", ""), ("game.toml", "game = { player = 'hero', scene = 'main' }")],
        "local ann, bo = t.join('Ann'), t.join('Ann') local id = ann.player.Player.id
         assert(id ~= bo.player.Player.id and ann.world.me().Player.id == id and bo.world.get(ann.player.id).Player.id == '' and bo.world.Room.name == 'main')
         ann.player.Purse.coins = 9 world.save('paid', ann.player) t.step(2) assert(ann.player.Bag.label == 'paid')
         ann.leave() t.step(1) ann.reconnect() assert(ann.player.Purse.coins == 9 and ann.player.Player.id == id and ann.player.Stats.flag)
         fails('no scene `cve`', function() bo.player:send_to('cve/1') end)
         bo.player:send_to('cave') t.step(3) assert(bo.ended == 'sent to the room cave' and world.count({ 'Player' }) == 1)",
    );
}

#[test]
fn a_checkpoint_writes_only_the_parts_that_have_changed() {
    let script = "on.SceneStarted(function() for _ = 1, 2000 do world.spawn('note') end end)
        each_tick('it', function() if time.tick == 2 then world.get(700).Bag.label = 'new' end end)";
    let mut store = FakeStore::default();
    let mut run = store.start(&[], script).unwrap();
    assert_eq!(run.step(1).save().len(), 6);
    assert_eq!(run.step(1).save(), ["main/1", "main/state"]);
}

/// The save snapshot is updated incrementally, through undone calls and reused slots.
#[test]
fn a_world_that_keeps_changing_is_restored_as_it_was_at_each_checkpoint() {
    let script = "local classes = { 'chest', 'note', 'ghost', 'thing' }
        local function pick() local all = world.all({}) return all[math.random(math.max(#all, 1))] or world.spawn('note') end
        each_tick('spawn', function() world.spawn(classes[math.random(4)]) end)
        for n = 1, 6 do each_tick(`stir {n}`, function()
            local e, luck = pick(), math.random(8)
            if luck == 1 then e:despawn() elseif luck == 2 then e:become(classes[math.random(4)]) elseif luck == 3 then e:remove('Bag')
            elseif luck == 4 then e:add('Stats') e.Stats.long = time.tick else e:add('Bag') e.Bag.label, e.Bag.friend = `{time.tick}`, pick() end
            assert(math.random(5) > 1)
        end) end";
    let summary = |server: &Server| {
        let (world, field) = (&server.world, |name| server.world.schema().find_field(name).unwrap());
        let [long, label, friend] = ["Stats.long", "Bag.label", "Bag.friend"].map(field);
        let label_of = |slot| {
            world
                .field::<Option<EntityId>>(slot, friend)
                .flatten()
                .and_then(|id| world.value(world.slot(id)?, label))
        };
        let mut slots = Vec::from_iter(
            world
                .entities()
                .filter(|&slot| world.has(slot, long.component) || world.has(slot, label.component)),
        );
        slots.sort_by_key(|&slot| world.id(slot));
        Vec::from_iter(slots.into_iter().map(|slot| {
            (world.class(slot), world.value(slot, long), world.value(slot, label), label_of(slot))
        }))
    };
    let (mut store, mut draws) = (FakeStore::default(), Draws::new(RandomKey::from_seed(5), 0, 0));
    for _ in 0..3 {
        let mut run = store.start(&[], script).unwrap();
        collect_errors(&mut run.server.rules);
        for _ in 0..8 {
            run.step(1 + (draws.unit() * 20.0) as u32).save();
            assert_eq!(summary(&run.store.clone().start(&[], "").unwrap().server), summary(&run.server));
        }
        assert!(summary(&run.server).len() > 20);
    }
}
