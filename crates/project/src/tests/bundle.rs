use gaggle_world::SeenBy;

use super::*;
use crate::Bundle;

/// Whatever holds `SECRET` is the server's alone.
const GAME: &str = r##"
== game.toml
[game] # SECRET
title = "Line one\nand \"two\""
player = "hero"
tick_rate = 30
[input]
walk = { axes = "wasd" }
jump = { button = ["space"] }
== schema.toml
[records.Slot]
item = "key<items>"
count = { type = "u8", default = 2 }
[records.Riddle]
answer = { type = "string", default = "SECRET" }
[components.Traitor]
seen_by = "server"
word = { type = "string", default = "SECRET" }
[resources.Round]
riddle = { type = "Riddle", seen_by = "server" }
twist = { type = "enum", of = ["SECRET"], seen_by = "server" }
phase = { type = "enum", of = ["lobby", "play"], default = "play" }
[events.Hit]
seen_by = "viewers"
about = "who"
who = "entity"
[components.All]
plan = { type = "string", default = "SECRET", seen_by = "server" }
flag = { type = "bool", default = true }
small = { type = "u8", min = 3, max = 9, clamp = true }
medium = { type = "u16", seen_by = "owner", default = 7 }
large = { type = "u32", default = 4294967295 }
signed = { type = "i32", default = -5, readonly = true }
single = { type = "f32", default = 0.1 }
double = { type = "f64", default = 1e-300 }
place = { type = "vec2", default = [-0.0, 1e30] }
tint = { type = "color", default = "#1234" }
text = { type = "string", max_len = 9, default = "'''\t\\" }
target = "entity"
art = { type = "asset", default = "b.png" }
kind = { type = "class", default = "hero" }
item = { type = "key<items>", default = "an axe" }
slot = { type = "Slot", default = { item = "an axe" } }
slots = "list<Slot>"
[commands.Buy]
item = "key<items>"
== data/items.toml
sword = { price = 1.5, tags = ["a", { b = inf }] } # SECRET
"an axe" = {}
== classes/base.toml
predicted = true
saved = ["Traitor.word"]
Traitor = { word = "SECRET" }
Shape = {}
All = { plan = "SECRET", slots = [{ count = 1 }], art = "a.png" }
== classes/hero.toml
extends = "base"
without = ["Traitor", "Shape"]
[Player]
== scenes/main.toml
background = "#123"
[[entities]]
All = { text = "SECRET" }
== assets/a.png
PNG a
== assets/b.png
PNG b
== assets/.SECRET
== shared/walk.luau
== client/hud.luau
== server/SECRET.luau
== tests/SECRET.luau
== saves/SECRET
"##;

fn unpack(bundle: &Bundle) -> Project {
    let files = bundle.manifest.entries().iter().zip(&bundle.files);
    let source = files.fold(Memory::default(), |memory, (entry, bytes)| memory.with(&entry.path, &**bytes));
    Project::load_compiled(Arc::new(source)).unwrap_or_else(|mistakes| panic!("{mistakes}"))
}

#[test]
fn no_secret_is_in_any_byte() {
    let bundle = load(GAME).bundle().unwrap();
    for bytes in bundle.files.iter().chain([&bundle.manifest.to_json()]) {
        let text = String::from_utf8_lossy(bytes);
        assert!(!text.contains("SECRET"), "{text}");
    }
}

#[test]
fn a_player_gets_the_same_ids_choices_and_public_values() {
    let whole = load(GAME);
    let public = unpack(&whole.bundle().unwrap());
    assert!(public.warnings.is_empty(), "{}", public.warnings);
    assert_eq!((&public.settings, &public.data), (&whole.settings, &whole.data));
    assert_eq!(public.scripts.len(), 2);

    let (ours, theirs) = (&whole.schema, &public.schema);
    assert!(ours.events().eq(theirs.events()));
    assert_eq!(ours.components().len(), theirs.components().len());
    for (id, component) in ours.components() {
        let other = theirs.component(id);
        assert_eq!((&component.name, component.seen_by), (&other.name, other.seen_by));
        for (id, field) in ours.fields(id) {
            let other = theirs.field(id);
            assert_eq!((&field.name, field.seen_by), (&other.name, other.seen_by));
            assert!(field.seen_by == SeenBy::Server || field == other, "{field:?} became {other:?}");
        }
    }

    assert_eq!(ours.classes().len(), theirs.classes().len());
    for (class, other) in ours.classes().iter().zip(theirs.classes()) {
        assert_eq!((&class.name, class.predicted), (&other.name, other.predicted));
        for (id, component) in ours.components() {
            let is_seen = class.components().contains(id) && component.seen_by != SeenBy::Server;
            assert_eq!(other.components().contains(id), is_seen);
            let values = class.values(id).into_iter().flatten().zip(other.values(id).into_iter().flatten());
            for (field, (value, other)) in component.fields.iter().zip(values) {
                assert!(field.seen_by == SeenBy::Server || value == other, "{}", field.name);
            }
        }
    }
}

#[test]
fn a_change_of_secrets_leaves_the_hash_as_it_was() {
    let hash = |text: &str| load(text).bundle().unwrap().manifest.hash();
    assert_eq!(hash(GAME), hash(&GAME.replace("SECRET", "OTHER")));
    assert_ne!(hash(GAME), hash(&GAME.replace("price = 1.5", "price = 2")));
}
