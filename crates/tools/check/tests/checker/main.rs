//! Tests of the checker, on games in memory.

mod completion;
mod fix;
mod games;
mod mistakes;
mod odd_scripts;
mod respawns;
mod sound_scripts;

use std::sync::Arc;

use gaggle_assets::Memory;
use gaggle_project::{Diagnostics, Project};

const SCHEMA: &str = r#"
[records.Slot]
item = "key<items>"
count = "u8"

[components.Purse]
coins = "u16"
luck = { type = "f32", seen_by = "server" }
slots = "list<Slot>"
best = "Slot"

[components.Journal]
quests = "map<string, Quest>"
owned = "map<key<items>, u16>"
notes = "map<u8, string>"
rules = { type = "list<string>", readonly = true }

[records.Quest]
kills = "map<string, u8>"

[components.Walker]
speed = { type = "f32", readonly = true }
target = "entity"
mood = { type = "enum", of = ["calm", "angry"] }
on_bump = "hook"

[components.Brain]
seen_by = "server"
plan = "string"

[components.State]
seen_by = "client"
glow = "f32"

[resources.Round]
score = "u32"
scores = "map<string, u32>"
phase = { type = "enum", of = ["lobby", "playing"] }

[resources.Board]
scope = "game"
best = "map<string, u32>"

[messages.Scored]
name = "string"
points = "u32"

[events.Hit]
victim = "entity"
damage = "u8"

[commands.Buy]
item = "key<items>"
"#;

const GAME: [(&str, &str); 11] = [
    (
        "game.toml",
        "[game]\nscene = \"arena\"\n[input]\nmove = { axes = \"wasd\" }\njump = { button = \"space\" }",
    ),
    ("schema.toml", SCHEMA),
    ("scenes/arena.toml", ""),
    ("scenes/paused.toml", "overlay = true"),
    ("classes/hero.toml", "[Transform]\n[Purse]\n[Walker]"),
    ("classes/coin.toml", "[Transform]"),
    ("data/items.toml", "[sword]\nprice = 120\n[potion]\nprice = 5\nheals = 2\nspawns = [\"coin\"]"),
    ("styles/panel.toml", ""),
    ("assets/hero.png.toml", "frame = [1, 1]\n[tags]\nwalk = [1, 1]"),
    ("shared/tuning.luau", "return { SPEED = 170, scale = function(size) return size * 2 end }"),
    ("server/secrets.luau", "return { ODDS = 0.1 }"),
];

const IMAGE: &[u8] = include_bytes!("../../../../../benchmarks/bunnies/assets/bunny.png");

/// The game above, with these files added or replaced.
fn load(files: &[(&str, &str)]) -> Result<Project, Diagnostics> {
    let kept = GAME.into_iter().filter(|(path, _)| files.iter().all(|(other, _)| other != path));
    Project::load(Arc::new(Memory::new(kept.chain(files.iter().copied())).with("assets/hero.png", IMAGE)))
}

fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(gaggle_check::STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

fn findings(files: &[(&str, &str)]) -> Diagnostics {
    with_stack(|| load(files).map_or_else(|errors| errors, |project| gaggle_check::check(&project)))
}
