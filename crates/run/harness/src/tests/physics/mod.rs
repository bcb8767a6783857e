//! Colliders, movers, bodies and paths.

mod bodies;
mod carrying;
mod contacts;
mod crowds;
mod fast;
mod flow_fields;
mod joints;
mod movers;
mod online;
mod path_caches;
mod paths;
mod predicted_bodies;
mod queries;
mod random;
mod shoving;
mod stability;

use gaggle_runtime::Game;
use gaggle_world::{ClassId, World};

use super::{game, passes};

const SETTINGS: &str = r#"
game = { player = "hero" }
physics = { gravity = [0, 900], layers = ["player", "enemy"] }
input = { move = { axes = ["wasd"] }, fire = { button = ["space"] } }
"#;

/// A block, a slope that rises to the right, a one-way, a cup that is concave, and a bush.
const TILESET: &str = r#"<tileset firstgid="1" tilewidth="16" tileheight="16"><image source="gone.png" width="80" height="16"/>
 <tile id="1"><objectgroup><object x="0" y="16"><polygon points="0,0 16,0 16,-16"/></object></objectgroup></tile>
 <tile id="2"><properties><property name="one_way" type="bool" value="true"/></properties></tile>
 <tile id="3"><objectgroup><object><polygon points="0,0 2,0 2,12 14,12 14,0 16,0 16,16 0,16"/></object></objectgroup></tile>
 <tile id="4"><properties><property name="solid" type="bool" value="false"/></properties></tile>
</tileset>"#;

const CLASSES: [(&str, &str); 8] = [
    ("classes/hero.toml", "extends = 'walker'\nTransform.position = [24, 0]"),
    (
        "classes/walker.toml",
        "Transform = {}\nStats = {}\nMover = {}\nCollider = { size = [10, 14], layer = 'player' }",
    ),
    ("classes/block.toml", "Transform = {}\nStats = {}\nCollider = {}"),
    ("classes/zone.toml", "extends = 'block'\nTag = {}\nCollider.sensor = true"),
    ("classes/lift.toml", "extends = 'block'\npredicted = true\nShape = {}\nCollider.size = [48, 8]"),
    ("classes/crate.toml", "extends = 'block'\nBody = {}"),
    ("classes/ball.toml", "extends = 'crate'\nCollider.shape = 'circle'"),
    ("classes/joint.toml", "[Joint]"),
];

/// Moves each lift by its `Stats.vector`, in pixels a second.
const LIFTS: (&str, &str) = (
    "shared/lifts.luau",
    "rule('lift', { 'Shape' }, function(e, dt) e.Transform.position += e.Stats.vector * dt end)",
);

/// Logs contacts as `+entity:other` and `-entity:other`.
const LOG: (&str, &str) = (
    "server/log.luau",
    "local function log(sign) return function(event)
         local log = table.clone(world.Round.log)
         table.insert(log, `{sign}{event.entity.id}:{event.other.id}`)
         world.Round.log = log
     end end
     on.Touched(log('+')) on.Parted(log('-'))",
);

/// For a test's body: `run` holds a mover's sideways speed, and `logged` takes the log so far.
const HELPERS: &str = "\
    local ground = world.tilemap('Ground') \
    local function at(e) return e.Transform.position end \
    local function near(a, b, within) \
        if vector.magnitude(a - b) > (within or 0.001) then error(`wanted {b}, got {a}`, 2) end end \
    local function run(e, speed, ticks, check) for tick = 1, ticks do \
        e.Mover.velocity = vec2(speed, e.Mover.velocity.y) t.step(1) if check then check(tick) end end end \
    local function logged(wanted) local log = table.concat(world.Round.log, ' ') world.Round.log = {} \
        if log ~= wanted then error(`wanted '{wanted}', got '{log}'`, 2) end end ";

/// Tiled's map of rows of `#` block, `/` and `\` slopes, `-` one-way, `U` cup and `*` bush, 16 pixels each.
fn map(rows: &[&str]) -> String {
    let width = rows.iter().map(|row| row.len()).max().unwrap_or(1);
    let tile = |letter| match letter {
        '\\' => 2 | 1_u32 << 31,
        _ => " #/-U*".find(letter).expect("it is a tile") as u32,
    };
    let cells = rows.iter().flat_map(|row| row.chars().chain(std::iter::repeat(' ')).take(width));
    let (cells, height) =
        (Vec::from_iter(cells.map(|letter| tile(letter).to_string())).join(","), rows.len());
    format!(
        r#"<map orientation="orthogonal" width="{width}" height="{height}" tilewidth="16" tileheight="16">{TILESET}
         <layer name="Ground" width="{width}" height="{height}">
          <properties><property name="Collider.shape" value="tiles"/></properties><data encoding="csv">{cells}</data>
         </layer></map>"#
    )
}

/// The files of a game on a map, whose layer is entity 1. `files` replace the usual ones.
fn files_with<'a>(map: &'a str, files: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    let usual =
        [("game.toml", SETTINGS), ("assets/a.tmx", map), ("scenes/main.toml", "map = 'a.tmx'"), LIFTS];
    let kept =
        usual.into_iter().chain(CLASSES).filter(|(path, _)| files.iter().all(|(other, _)| path != other));
    kept.chain(files.iter().copied()).collect()
}

fn game_on(rows: &[&str], files: &[(&str, &str)]) -> Game {
    game(&files_with(&map(rows), files))
}

#[track_caller]
fn plays(rows: &[&str], files: &[(&str, &str)], body: &str) {
    passes(&files_with(&map(rows), files), &format!("{HELPERS} {body}"));
}

/// The ids are the same either way, but the free slots come in another order.
fn free_some_slots(world: &mut World, shuffles: bool) {
    let mut spare = Vec::from_iter((0..500).map(|_| world.spawn(ClassId::EMPTY)));
    if shuffles {
        spare.reverse();
    }
    world.forget_changes();
    spare.into_iter().for_each(|slot| world.despawn(slot));
    world.forget_changes();
}

const FLAT: [&str; 5] = ["", "", "", "", "########################################"];

const TOP_DOWN: (&str, &str) = ("game.toml", "physics.layers = ['player']");

#[test]
fn mistakes_in_the_settings_are_named() {
    let many = Vec::from_iter((0..32).map(|number| format!("'l{number}'"))).join(",");
    for (table, message) in [
        ("gravity = 900", "`gravity` must be two numbers"),
        ("gravity = [0, 1e9]", "`gravity` must be from"),
        ("gravty = [0, 9]", "did you mean `gravity`"),
        ("layers = ['a', 'a']", "the layer `a` is named twice"),
        ("layers = ['']", "is the default layer"),
        ("layers = 'a'", "`layers` must be a list"),
        (&format!("layers = [{many}]"), "at most 31 collision layers"),
    ] {
        let files = [("game.toml", &*format!("[physics]\n{table}")), ("scenes/main.toml", "")];
        let loaded = Game::load(std::sync::Arc::new(gaggle_assets::Memory::new(files)));
        let errors = loaded.err().expect(table).to_string();
        assert!(errors.contains(message), "{errors}");
    }
}
