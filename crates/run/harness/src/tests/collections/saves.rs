//! Collections in saves, checkpoints and migrations.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use gaggle_saves::{SaveParts, SaveText};
use gaggle_server::{Arrivals, Server};
use gaggle_world::Slot;

use super::{SCHEMA, game};

/// Opens a room from its save. `body` runs when its scene starts, and `each_tick` in every tick after the first.
fn open(parts: &SaveParts, files: &[(&str, &str)], body: &str, each_tick: &str) -> Result<Server, String> {
    let script = format!(
        "on.SceneStarted(function() local e = world.all({{ 'Journal' }})[1] {body} end)
         each_tick('it', function() if time.tick > 1 then {each_tick} end end)"
    );
    let mut server = game(&[files, &[("server/it.luau", &script)]].concat()).server().unwrap();
    server.rules.on_error = Box::new(|error| panic!("{error}"));
    server.open("main", parts.clone())?;
    server.start();
    Ok(server)
}

/// Runs a tick, and returns the parts that its checkpoint writes.
fn checkpoint(server: &mut Server) -> BTreeMap<String, SaveText> {
    server.replay_tick(Duration::ZERO, Arrivals::default());
    let mut checkpoint = server.take_checkpoint_at_once(Duration::ZERO).unwrap();
    let changes = checkpoint.take_changes();
    server.confirm(checkpoint);
    changes.parts.into_iter().filter_map(|(name, text)| Some((name, text?))).collect()
}

fn joined(parts: &BTreeMap<String, SaveText>) -> SaveParts {
    parts.iter().map(|(name, text)| (name.clone(), text.joined())).collect()
}

fn played() -> SaveParts {
    let fill = "e = world.spawn('note')
        e.Journal.quests['$map'] = { kills = { grey = 200 }, giver = e, steps = { { reward = 'apple', breed = 'thing' } } }
        e.Journal.moods = { calm = 1, angry = 2 }";
    joined(&checkpoint(&mut open(&SaveParts::new(), &[], fill, "").unwrap()))
}

#[test]
fn nested_maps_come_back_from_a_save() {
    let parts = played();
    assert!(parts["main/0"].contains(r#""Journal.ranks":{"$map":{"-1":["low"]}}"#), "{parts:?}");
    let check = "local quest = e.Journal.quests['$map']
        assert(quest.kills.grey == 200 and quest.giver == e and quest.steps[1].reward == 'apple')
        assert(e.Journal.moods.angry == 2 and e.Journal.ranks[-1][1] == 'low' and #e.Journal.quests == 2)";
    open(&parts, &[], check, "").unwrap();
}

#[test]
fn migrations_reach_any_depth() {
    let parts = played();
    let schema = SCHEMA
        .replace("steps =", "stages =")
        .replace("reward =", "prize =")
        .replace("place = \"vec2\"\n", "")
        .replace("\"angry\"", "\"cross\"")
        .replace("kills = \"map<string, u8>\"", "kills = { type = \"map<string, u8>\", max = 99 }");
    let steps = [
        "remove = ['Journal.quests.steps.place']",
        "rename = { 'Journal.quests.steps' = 'Journal.quests.stages', 'Journal.quests.steps.reward' = 'Journal.quests.stages.prize' }",
        "rename_values.'Journal.moods[key]' = { angry = 'cross' }",
        "fit = ['Journal.quests']",
    ];
    let optional = "rename_classes = { thing = 'ghost' }
        rename_values.'Journal.quests.stages.prize' = { apple = 'sword' }
        rename_values.'Journal.quests.kills[key]' = { grey = 'gray' }
        rename_values.'Journal.ranks' = { low = 'last' }";
    let migrate = |steps: &[&str], check| {
        let migrations = format!("[[migrations]]\n{}\n{optional}", steps.join("\n"));
        open(&parts, &[("schema.toml", &schema), ("migrations.toml", &migrations)], check, "").map(drop)
    };
    let check = "local quest = e.Journal.quests['$map']
        assert(quest.kills.gray == 99 and quest.stages[1].prize == 'sword' and quest.stages[1].breed == 'ghost')
        assert(e.Journal.moods.cross == 2 and e.Journal.ranks[-1][1] == 'last' and quest.giver == e)";
    assert_eq!(migrate(&steps, check), Ok(()));
    for (count, why) in
        [(2, "cannot have the key `angry`"), (3, "entry `gray` must be from 0 to 99, not 200")]
    {
        let refusal = migrate(&steps[..count], "").unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }
}

#[test]
fn a_checkpoint_writes_anew_only_the_segments_that_have_changed() {
    // The first key and the first line look like the placeholder of a large value.
    let fill = r#"world.Chat.scores["$large"], world.Chat.lines, world.Chat.zones = 0, { '[{"$large":0}]' }, { {}, {} }
        for at = 1, 30000 do
            world.Chat.scores[`player {at}`] = at
            table.insert(world.Chat.lines, `line {at}`)
            table.insert(world.Chat.zones[2], at)
        end
        e = world.spawn('note')
        for at = 1, 250 do e.Journal.diary[`{at}`], e.Journal.ranks[at] = '', { 'some', 'words' } end"#;
    let edit = "world.Chat.scores[`player {time.tick * 997}`] += 1
        table.insert(world.Chat.lines, table.remove(world.Chat.lines, 2))
        world.Chat.zones[2][time.tick * 997] = 0
        if time.tick == 4 then world.all({ 'Journal' })[1].Journal.ranks[9][1] = 'other' end";
    let mut server = open(&SaveParts::new(), &[], fill, edit).unwrap();
    let mut stored = checkpoint(&mut server);
    let mut page_writes = 0;
    for _ in 0..6 {
        let changed = checkpoint(&mut server);
        let known = BTreeSet::from_iter(stored["head"].segments.iter().map(|segment| segment.hash));
        let new = changed["head"].segments.iter().filter(|segment| !known.contains(&segment.hash));
        let bytes: usize = new.map(|segment| segment.text.len()).sum();
        assert!((1..20_000).contains(&bytes) && changed["head"].joined().len() > 1_000_000, "{bytes}");
        page_writes += usize::from(changed.contains_key("main/0"));
        stored.extend(changed);
    }
    assert!(page_writes == 1 && stored["main/0"].segments.len() > 1);

    let restored = open(&joined(&stored), &[], "assert(e.Journal.ranks[9][1] == 'other')", "").unwrap();
    for name in ["Chat.scores", "Chat.lines", "Chat.zones"] {
        let field = server.world.schema().find_field(name).unwrap();
        assert!(
            restored.world.value(Slot::RESOURCES, field) == server.world.value(Slot::RESOURCES, field),
            "{name}"
        );
    }
}
