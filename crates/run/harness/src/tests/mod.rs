//! The engine as a whole: games in memory, played through the real pipelines.

mod across_rooms;
mod backups;
mod collections;
mod compiling;
mod display;
mod guards;
mod hooks;
mod limits;
mod lowering;
mod maps;
mod memory;
mod online;
mod overlays;
mod packing;
mod physics;
mod prediction;
mod presses;
mod recordings;
mod reliable_events;
mod reloads;
mod replication;
mod rooms;
mod saves;
mod schedules;
mod scripts;
mod secrets;
mod soak;
mod tasks;
mod ui;
mod visibility;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use gaggle_assets::Memory;
use gaggle_runtime::Game;
use gaggle_world::{RuleError, Rules};
use proptest::test_runner::{Config, RngSeed};

use crate::run_tests;

/// The header of an image, which is all that the simulation reads.
const PNG: &[u8] =
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x28\0\0\0\x14\x08\x06\0\0\0\xff\x46\x7f\xbb\0\0\0\0IDAT";

const SETTINGS: &str = r#"
[game]
player = "hero"

[network]
view = [400, 300]

[input]
move = { axes = ["wasd"] }
aim = { pointer = ["mouse"] }
fire = { button = ["space"] }
"#;

const SCHEMA: &str = r#"
[records.Item]
kind = "key<items>"
count = { type = "u8", default = 1 }
from = "entity"

[components.Stats]
flag = "bool"
byte = "u8"
short = "u16"
long = "u32"
signed = "i32"
single = "f32"
double = "f64"
vector = "vec2"
color = "color"
mood = { type = "enum", of = ["calm", "angry", "asleep"] }
level = { type = "u8", default = 1, min = 1, max = 9, clamp = true }
reach = { type = "vec2", min = -50, max = 50 }
fixed = { type = "f32", default = 7, readonly = true }

[components.Bag]
label = { type = "string", max_len = 2000 }
friend = "entity"
picture = "asset"
breed = "class"
held = "Item"
items = "list<Item>"
numbers = { type = "list<u32>", max_len = 1000 }
friends = "list<entity>"

[components.Purse]
coins = { type = "u32", seen_by = "owner", saved = true }
plan = { type = "string", seen_by = "server" }

[components.Hand]
seen_by = "owner"
card = "string"

[components.Traitor]
seen_by = "server"
word = "string"

[components.Tag]

[resources.Round]
count = "u32"
speed = { type = "f32", default = 2 }
log = "list<string>"
answer = { type = "string", seen_by = "server" }

[events.Inner]
text = "string"
who = "entity"

[events.Shout]
seen_by = "all"
text = "string"
who = "entity"

[events.Gesture]
seen_by = "viewers"
about = "who"
text = "string"
who = "entity"

[events.Whisper]
seen_by = "owner"
about = "who"
text = "string"
who = "entity"

[events.Spark]
seen_by = "all"
reliable = false
text = "string"

[commands.Say]
text = { type = "string", max_len = 2000 }
volume = { type = "u8", min = 1, max = 5 }
"#;

/// A game with every kind of field, and these files as well.
fn game(files: &[(&str, &str)]) -> Game {
    let standard = [
        ("game.toml", SETTINGS),
        ("schema.toml", SCHEMA),
        ("data/items.toml", "[sword]\ndamage = 3\n[apple]\nheals = [1, 2]"),
        ("classes/hero.toml", "[Transform]\n[Stats]\n[Bag]\n[Purse]\ncoins = 3"),
        ("classes/ghost.toml", "[Transform]\n[Tag]"),
        ("classes/thing.toml", "[Transform]\n[Stats]\n[Shape]"),
        ("classes/chest.toml", "extends = \"thing\"\n[Bag]\nnumbers = [1, 2, 3]\n[Purse]\n[Hand]"),
        ("classes/note.toml", "[Bag]"),
        ("classes/raft.toml", "extends = \"thing\"\npredicted = true"),
        ("scenes/main.toml", "background = \"#102030\""),
    ];
    let kept = standard.into_iter().filter(|(path, _)| files.iter().all(|(other, _)| path != other));
    let source =
        Memory::new(kept.chain(files.iter().copied())).with("assets/a.png", PNG).with("assets/b.png", PNG);
    Game::load(Arc::new(source)).unwrap_or_else(|errors| panic!("{errors}")).with_seed(1)
}

/// The game as a player who joins has it.
fn downloaded(whole: &Game) -> Game {
    let bundle = whole.project.bundle().unwrap();
    let files = bundle.manifest.entries().iter().zip(&bundle.files);
    let download = files.fold(Memory::default(), |memory, (entry, bytes)| memory.with(&entry.path, &**bytes));
    Game::load_compiled(Arc::new(download)).unwrap()
}

/// Runs `body` as a game's test. In it, `fails(text, f)` asserts an error, and `reported(text, ...)` that
/// the scripts have had just these errors.
#[track_caller]
fn passes(files: &[(&str, &str)], body: &str) {
    let test = format!(
        "test('it', function(t) \
         local function fails(text, f) local ok, why = pcall(f) \
         if ok or not why:find(text, 1, true) then error(`wanted '{{text}}', got {{why}}`, 2) end end \
         local function reported(...) local errors = t.errors() \
         local ok = #errors == select('#', ...) \
         for i, text in {{ ... }} do ok = ok and errors[i]:find(text, 1, true) end \
         if not ok then error(`got [{{table.concat(errors, ' | ')}}]`, 2) end end {body}\nend)"
    );
    let mut outcomes = Vec::new();
    let game = game(&[files, &[("tests/it.luau", &test)]].concat());
    run_tests(&game, "", |outcome| outcomes.push(outcome.failures))
        .unwrap_or_else(|errors| panic!("{errors}"));
    assert!(outcomes == [[""; 0]], "{}", outcomes.concat().join("\n"));
}

fn collect_errors(rules: &mut Rules) -> Rc<RefCell<Vec<RuleError>>> {
    let errors = Rc::new(RefCell::new(Vec::new()));
    let sink = errors.clone();
    rules.on_error = Box::new(move |error| sink.borrow_mut().push(error.clone()));
    errors
}

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 16,
        ..Config::default()
    }
}
